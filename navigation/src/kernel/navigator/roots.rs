//! Where a curve crosses an unbounded surface.
//!
//! A surface is where a level function is zero. A step turns so little that the level has at most
//! one extremum along it, so the values and slopes at the two ends show every crossing.

use core::hint::cold_path;

use navray_core::Real;
use navray_core::algebra::{Vector3, dot, norm_l1};
use navray_geometry::flat::Facet;
use navray_geometry::shape::Frame;

use crate::kernel::curve::{Curve, Sample};

/// Bisection alone would narrow any bracket to rounding within this many.
const MAX_ITERATIONS: u32 = 64;
/// A track that is on a surface and makes a smaller angle with it runs along it, and does not cross.
const GRAZING: f64 = 1.0 / 4096.0;

/// A level function at one point of a curve.
#[derive(Clone, Copy, Debug)]
pub struct Height<R> {
    pub fraction: R,
    pub value: R,
    /// By the fraction.
    pub slope: R,
}

pub trait Level<R: Real> {
    fn at(&self, curve: &Curve<R>, sample: &Sample<R>) -> Height<R>;

    /// At the curve's start and at `last`.
    #[inline(always)]
    fn ends(&self, curve: &Curve<R>, last: &Sample<R>) -> [Height<R>; 2] {
        [self.at(curve, &curve.first()), self.at(curve, last)]
    }
}

/// The zero between two points on opposite sides, to within `band` / 4 of the level.
#[inline(always)]
pub fn root<R: Real>(
    level: &impl Level<R>,
    curve: &Curve<R>,
    from: Height<R>,
    to: Height<R>,
    band: R,
) -> R {
    // Begin at the root of the parabola with both values and the first slope, in the form that
    // does not cancel. For a straight track that is the answer.
    let (span, rise) = (to.fraction - from.fraction, to.value - from.value);
    let linear = from.slope * span;
    let quadratic = rise - linear;
    let spread =
        linear.mul_add(linear, R::of(-4.0) * quadratic * from.value).moderate_sqrt().copysign(rise);
    let (above, below) = if linear * rise > R::ZERO {
        (-R::TWO * from.value, linear + spread)
    } else {
        (spread - linear, R::TWO * quadratic)
    };
    let (mut low, mut high) = (from.fraction, to.fraction);
    let mut fraction = (above * below.moderate_recip()).mul_add(span, low).clamp(low, high);

    // After a Newton step of Δ, the level is within `bend` (Δ / span)² / 4 of zero.
    let bend = R::of(8.0) * (quadratic.abs() + (-span).mul_add(to.slope, rise).abs());
    let mut iterations = 1;
    loop {
        let here = level.at(curve, &curve.sample(fraction));
        let change = here.value * here.slope.moderate_recip();
        let next = fraction - change;
        if bend * change * change <= band * span * span || iterations == MAX_ITERATIONS {
            return next.clamp(low, high);
        }
        cold_path();
        if here.value * rise > R::ZERO {
            high = fraction;
        } else {
            low = fraction;
        }
        let next = if next > low && next < high { next } else { R::HALF * (low + high) };
        if next == fraction || here.value == R::ZERO {
            return fraction;
        }
        (fraction, iterations) = (next, iterations + 1);
    }
}

/// The extremum between two points with opposite slopes, by false position: the slope is nearly
/// linear.
#[inline(always)]
pub fn extremum<R: Real>(
    level: &impl Level<R>,
    curve: &Curve<R>,
    mut from: Height<R>,
    mut to: Height<R>,
    band: R,
) -> Height<R> {
    let mut iterations = 1;
    loop {
        let run = (to.fraction - from.fraction) / (from.slope - to.slope);
        let here = level.at(
            curve,
            &curve.sample(from.slope.mul_add(run, from.fraction).clamp(from.fraction, to.fraction)),
        );
        if R::of(4.0) * here.slope * here.slope * run.abs() <= band
            || iterations == MAX_ITERATIONS / 4
        {
            return here;
        }
        if here.slope * from.slope > R::ZERO {
            from = here;
        } else {
            to = here;
        }
        iterations += 1;
    }
}

/// Whether a level may have two extrema between a curve's start and `to`, as when a track that runs
/// nearly along a cylinder's axis curls just as the cylinder does. The cubic with these values and
/// slopes has none if it gains a third of what the two slopes together would.
#[inline(always)]
pub fn may_turn_twice<R: Real>(curve: &Curve<R>, [from, to]: [Height<R>; 2], band: R) -> bool {
    let slopes = (from.slope + to.slope) * to.fraction;
    let surplus = R::of(3.0).mul_add(to.value - from.value, -slopes) * R::ONE.copysign(slopes);
    surplus < R::of(-8.0) * band && from.slope * to.slope > R::ZERO && curve.length().abs() > R::ONE
}

/// The level of a facet's surface: the height over a plane, half of r² - R² for a cylinder, and for
/// a wire the derivative of half the squared distance, which rises through zero where it is least.
pub struct FacetLevel<'a, R: Real> {
    facet: &'a Facet<R>,
    /// From the facet's origin to the curve's start.
    offset: Vector3<R>,
    plane: bool,
    wire: bool,
}

impl<'a, R: Real> FacetLevel<'a, R> {
    /// `wires` is false where the caller knows at compile time that there are none.
    #[inline(always)]
    pub fn new(facet: &'a Facet<R>, curve: &Curve<R>, wires: bool) -> Self {
        let (offset, frame) = (curve.start() - facet.transform.origin, facet.frame());
        Self { facet, offset, plane: frame.is_plane(), wire: wires && frame == Frame::Line }
    }

    /// The change of the level when the track moves by about 1 mm off the surface.
    #[inline(always)]
    pub fn scale(&self, curve: &Curve<R>) -> R {
        if self.plane {
            R::ONE
        } else if self.wire {
            norm_l1(self.facet.across(curve.first().velocity))
        } else {
            self.facet.radius()
        }
    }

    /// Whether the level of a cylinder or a wire [`may_turn_twice`] between its `ends`.
    #[inline(always)]
    pub fn may_turn_twice(&self, curve: &Curve<R>, ends: [Height<R>; 2], band: R) -> bool {
        !self.plane && may_turn_twice(curve, ends, band * self.scale(curve))
    }

    /// The least dip through the surface that rounding could not undo. Only the coordinates along a
    /// plane's normal matter to it, and on a wide plane they are far finer than the others.
    #[inline(always)]
    fn least_dip(&self, curve: &Curve<R>, turn: Height<R>, band: R) -> R {
        if !self.plane {
            return band;
        }
        let normal = self.facet.transform.z_axis;
        let size = norm_l1(curve.start().component_mul(&normal))
            + norm_l1(self.offset.component_mul(&normal))
            + norm_l1(curve.shift(turn.fraction).component_mul(&normal));
        band.min(R::TWO * R::EPSILON * (size + R::of(32.0)))
    }

    /// The fraction of the first crossing up to `last`, or infinity.
    #[inline(always)]
    pub fn first_crossing(&self, curve: &Curve<R>, last: &Sample<R>, start: Start<R>) -> R {
        self.crossing(curve, self.ends(curve, last), start, Which::First).0
    }

    /// The fraction of one crossing between the ends, or infinity, and whether to look for another.
    #[inline(always)]
    pub fn crossing(
        &self,
        curve: &Curve<R>,
        [mut from, mut to]: [Height<R>; 2],
        start: Start<R>,
        which: Which,
    ) -> (R, bool) {
        let (nothing, scale) = ((R::INFINITY, false), self.scale(curve));
        let (band, on) = (start.band * scale, from.value.abs() <= start.touching * scale);
        let turns = from.slope * to.slope < R::ZERO;
        let above = if on { from.slope } else { from.value } > R::ZERO;
        let changes_side = (to.value > R::ZERO) != above;
        let mut another = false;
        if on || !changes_side {
            let returns = on && turns && changes_side;
            if on
                && start.at_start
                && which == Which::First
                && (above || !self.wire)
                && from.slope.abs() > R::of(GRAZING) * scale * curve.length().abs()
            {
                return (R::ZERO, returns);
            }
            if !(returns || !on && turns && (from.slope > R::ZERO) != above) {
                return nothing;
            }
            cold_path();
            let turn = extremum(self, curve, from, to, band);
            // A dip that rounding could undo counts as none, so its crossings come in pairs.
            if (turn.value > R::ZERO) == (to.value > R::ZERO)
                || !on && turn.value.abs() <= self.least_dip(curve, turn, band)
            {
                return nothing;
            }
            if on || which == Which::Second || self.wire && above {
                from = turn;
            } else {
                (to, another) = (turn, !self.wire);
            }
        }
        if self.wire && to.value < from.value {
            return nothing;
        }
        (root(self, curve, from, to, band), another)
    }
}

/// A step crosses a surface at most twice: on the two sides of a dip, or at its start and on its
/// return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Which {
    First,
    Second,
}

/// How a surface near a curve's start is treated. Within `touching` mm it is crossed at once if
/// `at_start` allows it, and otherwise only after the curve has turned back.
#[derive(Clone, Copy)]
pub struct Start<R> {
    pub band: R,
    pub touching: R,
    pub at_start: bool,
}

impl<R: Real> Start<R> {
    /// For a surface that the track has not just crossed.
    #[inline(always)]
    pub fn ahead(band: R) -> Self {
        Self { band, touching: band, at_start: true }
    }

    /// For one that it has. Turning a track moves its closest approach to a wire, however slightly
    /// it is turned, and that must not count as another hit.
    #[inline(always)]
    pub fn behind(band: R, facet: &Facet<R>) -> Self {
        let touching =
            if facet.frame() == Frame::Line { R::of(1e9) } else { R::of(super::WIDE) * band };
        Self { band, touching, at_start: false }
    }
}

impl<R: Real> Level<R> for FacetLevel<'_, R> {
    #[inline(always)]
    fn at(&self, curve: &Curve<R>, sample: &Sample<R>) -> Height<R> {
        let (offset, axis, velocity) =
            (self.offset + sample.shift, self.facet.transform.z_axis, sample.velocity);
        let (value, slope) = if self.plane {
            (dot(offset, axis), dot(velocity, axis))
        } else {
            let across = self.facet.across(offset);
            if self.wire {
                let sideways = self.facet.across(velocity);
                (
                    dot(across, sideways),
                    dot(sideways, sideways) + dot(across, curve.acceleration(sample.fraction)),
                )
            } else {
                let radius = self.facet.radius();
                (R::HALF * (-radius).mul_add(radius, dot(across, across)), dot(across, velocity))
            }
        };
        Height { fraction: sample.fraction, value, slope }
    }
}
