//! Where a curve crosses an unbounded surface.
//!
//! A surface is where a level function is zero. A step turns so little that the level has at most
//! one extremum along it, so the values and slopes at the two ends show every crossing.
//! Results mean nothing in the lanes that are not `wanted`.

use core::hint::cold_path;

use navray_core::algebra::{Componentwise, Vector3, dot, norm_l1};
use navray_core::either;
use navray_core::lanes::{Mask, Number};
use navray_geometry::flat::SurfaceFrame;
use navray_geometry::shape::Frame;

use crate::kernel::curve::{Curve, Sample};

/// Bisection alone would narrow any bracket to rounding within this many.
const MAX_ITERATIONS: u32 = 64;
/// A track that is on a surface and makes a smaller angle with it runs along it, and does not cross.
const GRAZING: f64 = 1.0 / 4096.0;

/// A level function at one point of a curve.
#[derive(Clone, Copy, Debug)]
pub struct Height<N> {
    pub fraction: N,
    pub value: N,
    /// By the fraction.
    pub slope: N,
}

navray_core::lanewise!(Height { fraction, value, slope });

pub trait Level<N: Number> {
    fn at(&self, curve: &Curve<N>, sample: &Sample<N>) -> Height<N>;

    /// At the curve's start and at `last`.
    #[inline(always)]
    fn ends(&self, curve: &Curve<N>, last: &Sample<N>) -> [Height<N>; 2] {
        [self.at(curve, &curve.first()), self.at(curve, last)]
    }
}

/// The zero between two points on opposite sides, to within `band` / 4 of the level.
#[inline(always)]
pub fn root<N: Number>(
    level: &impl Level<N>,
    curve: &Curve<N>,
    from: Height<N>,
    to: Height<N>,
    band: N,
    wanted: N::Mask,
) -> N {
    // Begin at the root of the parabola with both values and the first slope, in the form that
    // does not cancel. For a straight track that is the answer.
    let (span, rise) = (to.fraction - from.fraction, to.value - from.value);
    let linear = from.slope * span;
    let quadratic = rise - linear;
    let spread =
        linear.mul_add(linear, N::of(-4.0) * quadratic * from.value).moderate_sqrt().copysign(rise);
    let [above, below] = N::select(
        (linear * rise).above(N::ZERO),
        [-N::TWO * from.value, linear + spread],
        [spread - linear, N::TWO * quadratic],
    );
    let (mut low, mut high) = (from.fraction, to.fraction);
    let mut fraction = (above * below.moderate_recip()).mul_add(span, low).clamp(low, high);

    // After a Newton step of Δ, the level is within `bend` (Δ / span)² / 4 of zero.
    let bend = N::of(8.0) * (quadratic.abs() + (-span).mul_add(to.slope, rise).abs());
    let (mut found, mut open, mut iterations) = (fraction, wanted, 1);
    loop {
        let here = level.at(curve, &curve.sample(fraction));
        let change = here.value * here.slope.moderate_recip();
        let next = fraction - change;
        found = N::select(open, next.clamp(low, high), found);
        open &= !(bend * change * change).at_most(band * span * span);
        if !open.any() || iterations == MAX_ITERATIONS {
            return found;
        }
        cold_path();
        [low, high] =
            N::select((here.value * rise).above(N::ZERO), [low, fraction], [fraction, high]);
        let next = N::select(next.above(low) & next.below(high), next, N::HALF * (low + high));
        found = N::select(open, fraction, found);
        open &= !(next.equals(fraction) | here.value.equals(N::ZERO));
        if !open.any() {
            return found;
        }
        (fraction, iterations) = (next, iterations + 1);
    }
}

/// The extremum between two points with opposite slopes, by false position: the slope is nearly
/// linear.
#[inline(always)]
pub fn extremum<N: Number>(
    level: &impl Level<N>,
    curve: &Curve<N>,
    mut from: Height<N>,
    mut to: Height<N>,
    band: N,
    wanted: N::Mask,
) -> Height<N> {
    let (mut found, mut open, mut iterations) = (from, wanted, 1);
    loop {
        let run = (to.fraction - from.fraction) / (from.slope - to.slope);
        let here = level.at(
            curve,
            &curve.sample(from.slope.mul_add(run, from.fraction).clamp(from.fraction, to.fraction)),
        );
        found = N::select(open, here, found);
        open &= !(N::of(4.0) * here.slope * here.slope * run.abs()).at_most(band);
        if !open.any() || iterations == MAX_ITERATIONS / 4 {
            return found;
        }
        [from, to] = N::select((here.slope * from.slope).above(N::ZERO), [here, to], [from, here]);
        iterations += 1;
    }
}

/// Whether a level may have two extrema between a curve's start and `to`, as when a track that runs
/// nearly along a cylinder's axis curls just as the cylinder does. The cubic with these values and
/// slopes has none if it gains a third of what the two slopes together would.
#[inline(always)]
pub fn may_turn_twice<N: Number>(curve: &Curve<N>, [from, to]: [Height<N>; 2], band: N) -> N::Mask {
    let slopes = (from.slope + to.slope) * to.fraction;
    let surplus = N::of(3.0).mul_add(to.value - from.value, -slopes) * N::ONE.copysign(slopes);
    surplus.below(N::of(-8.0) * band)
        & (from.slope * to.slope).above(N::ZERO)
        & curve.length().abs().above(N::ONE)
}

/// The level of a facet's surface: the height over a plane, half of r² - R² for a cylinder, and for
/// a wire the derivative of half the squared distance, which rises through zero where it is least.
pub struct FacetLevel<N: Number> {
    surface: SurfaceFrame<N>,
    /// From the surface's origin to the curve's start.
    offset: Vector3<N>,
    plane: N::Mask,
    wire: N::Mask,
}

impl<N: Number> FacetLevel<N> {
    /// `wires` is false where the caller knows at compile time that there are none.
    #[inline(always)]
    pub fn new(surface: SurfaceFrame<N>, curve: &Curve<N>, wires: bool) -> Self {
        let (offset, wire) =
            (curve.start().minus(surface.transform.origin), surface.is(Frame::Line));
        Self { surface, offset, plane: surface.is_plane(), wire: wire & Mask::splat(wires) }
    }

    /// The change of the level when the track moves by about 1 mm off the surface.
    #[inline(always)]
    pub fn scale(&self, curve: &Curve<N>) -> N {
        either!(
            N,
            self.wire,
            norm_l1(self.surface.across(curve.first().velocity)),
            N::select(self.plane, N::ONE, self.surface.radius)
        )
    }

    /// Whether the level of a cylinder or a wire [`may_turn_twice`] between its `ends`.
    #[inline(always)]
    pub fn may_turn_twice(&self, curve: &Curve<N>, ends: [Height<N>; 2], band: N) -> N::Mask {
        if !(!self.plane).any() {
            return Mask::NONE;
        }
        !self.plane & may_turn_twice(curve, ends, band * self.scale(curve))
    }

    /// The least dip through the surface that rounding could not undo. Only the coordinates along a
    /// plane's normal matter to it, and on a wide plane they are far finer than the others.
    #[inline(always)]
    fn least_dip(&self, curve: &Curve<N>, turn: Height<N>, band: N) -> N {
        let normal = self.surface.transform.z_axis;
        let size = size_along(curve.start(), normal)
            + size_along(self.offset, normal)
            + size_along(curve.shift(turn.fraction), normal);
        N::select(self.plane, band.min(N::TWO * N::EPSILON * (size + N::of(32.0))), band)
    }

    /// The fraction of the first crossing up to `last`, or infinity.
    #[inline(always)]
    pub fn first_crossing(&self, curve: &Curve<N>, last: &Sample<N>, start: Start<N>) -> N {
        self.crossing(curve, self.ends(curve, last), start, Mask::NONE, Mask::ALL).0
    }

    /// The fraction of one crossing between the ends, or infinity, and whether to look for another.
    ///
    /// A step crosses a surface at most twice: on the two sides of a dip, or at its start and on
    /// its return. `second` asks for the later one.
    #[inline(always)]
    pub fn crossing(
        &self,
        curve: &Curve<N>,
        [mut from, mut to]: [Height<N>; 2],
        start: Start<N>,
        second: N::Mask,
        wanted: N::Mask,
    ) -> (N, N::Mask) {
        let scale = self.scale(curve);
        let (band, on) = (start.band * scale, from.value.abs().at_most(start.touching * scale));
        let above = N::select(on, from.slope, from.value).above(N::ZERO);
        let changes_side = to.value.above(N::ZERO) ^ above;
        let (mut crosses, mut another) = (wanted & !on & changes_side, N::Mask::NONE);
        let mut otherwise = N::INFINITY;
        if (wanted & !crosses).any() {
            let turns = (from.slope * to.slope).below(N::ZERO);
            let returns = on & turns & changes_side;
            let is_steep = from.slope.abs().above(N::of(GRAZING) * scale * curve.length().abs());
            let at_once = wanted & on & start.at_start & !second & (above | !self.wire) & is_steep;
            (otherwise, another) = (N::select(at_once, N::ZERO, N::INFINITY), at_once & returns);
            let approaches = from.slope.above(N::ZERO) ^ above;
            let dips = wanted & !at_once & (returns | !on & !changes_side & turns & approaches);
            if dips.any() {
                cold_path();
                let turn = extremum(self, curve, from, to, band, dips);
                // A dip that rounding could undo counts as none, so its crossings come in pairs.
                let is_deep = dips
                    & (turn.value.above(N::ZERO) ^ to.value.above(N::ZERO))
                    & (on | !turn.value.abs().at_most(self.least_dip(curve, turn, band)));
                let later = on | second | self.wire & above;
                from = N::select(is_deep & later, turn, from);
                to = N::select(is_deep & !later, turn, to);
                (crosses, another) = (crosses | is_deep, another | is_deep & !later & !self.wire);
            }
        }
        crosses &= !(self.wire & to.value.below(from.value));
        (either!(N, crosses, root(self, curve, from, to, band, crosses), otherwise), another)
    }
}

#[inline(always)]
fn size_along<N: Number>(vector: Vector3<N>, axis: Vector3<N>) -> N {
    norm_l1(Vector3::new(vector.x * axis.x, vector.y * axis.y, vector.z * axis.z))
}

/// How a surface near a curve's start is treated. Within `touching` mm it is crossed at once if
/// `at_start` allows it, and otherwise only after the curve has turned back.
#[derive(Clone, Copy)]
pub struct Start<N: Number> {
    pub band: N,
    pub touching: N,
    pub at_start: N::Mask,
}

impl<N: Number> Start<N> {
    /// For a surface that the track has not just crossed.
    #[inline(always)]
    pub fn ahead(band: N) -> Self {
        Self { band, touching: band, at_start: Mask::ALL }
    }

    /// For one that it has. Turning a track moves its closest approach to a wire, however slightly
    /// it is turned, and that must not count as another hit.
    #[inline(always)]
    pub fn behind(band: N, surface: &SurfaceFrame<N>) -> Self {
        let touching = N::select(surface.is(Frame::Line), N::of(1e9), N::of(super::WIDE) * band);
        Self { band, touching, at_start: Mask::NONE }
    }
}

impl<N: Number> Level<N> for FacetLevel<N> {
    #[inline(always)]
    fn at(&self, curve: &Curve<N>, sample: &Sample<N>) -> Height<N> {
        let (surface, offset, velocity) =
            (&self.surface, self.offset.plus(sample.shift), sample.velocity);
        let axis = surface.transform.z_axis;
        let [value, slope] = either!(N, self.plane, [dot(offset, axis), dot(velocity, axis)], {
            let (across, radius) = (surface.across(offset), surface.radius);
            either!(
                N,
                self.wire,
                {
                    let (sideways, bend) =
                        (surface.across(velocity), curve.acceleration(sample.fraction));
                    [dot(across, sideways), dot(sideways, sideways) + dot(across, bend)]
                },
                [N::HALF * (-radius).mul_add(radius, dot(across, across)), dot(across, velocity)]
            )
        });
        Height { fraction: sample.fraction, value, slope }
    }
}
