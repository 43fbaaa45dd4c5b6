//! Where a curve leaves its volume.

use core::hint::cold_path;

use navray_core::algebra::{Componentwise, Vector3};
use navray_core::lanes::{Mask, Number};
use navray_core::{Real, either};
use navray_geometry::flat::{
    DetectorView, Facet, Layout, PortalLink, SurfaceFrame, TubeFace, VolumeId, VolumeRecord,
};

use super::WIDE;
use super::roots::{FacetLevel, Height, Level, extremum, may_turn_twice, root};
use crate::kernel::curve::{Curve, Sample};

/// Portals that meet may leave a gap as wide as a file's last digit, in mm.
const SEAM: f64 = 1e-4;

/// A level with `offset` taken off, times a `sign` that makes it positive outside the volume.
struct Outward<'a, N, L> {
    level: &'a L,
    offset: N,
    sign: N,
}

impl<N: Number, L: Level<N>> Outward<'_, N, L> {
    #[inline(always)]
    fn of(&self, Height { fraction, value, slope }: Height<N>) -> Height<N> {
        Height { fraction, value: self.sign * (value - self.offset), slope: self.sign * slope }
    }

    /// Where the curve goes out, or infinity, given the unsigned level at its two ends.
    ///
    /// A track that is already outside and heading away leaves at once, as happens at corners. But
    /// it leaves only if it gets more than `band` beyond the face, or a tangent one could pass back
    /// and forth between two volumes without moving.
    #[inline(always)]
    fn exit(&self, curve: &Curve<N>, ends: [Height<N>; 2], band: N, wanted: N::Mask) -> N {
        let (mut from, mut to) = (self.of(ends[0]), self.of(ends[1]));
        let (beyond, starts_out) = (to.value.above(band), from.slope.above(N::ZERO));
        let peaks = !beyond & starts_out & to.slope.below(N::ZERO);
        let mut leaves = wanted & (peaks | beyond & (starts_out | to.slope.above(N::ZERO)));
        if !leaves.any() {
            return N::INFINITY;
        }
        let turns = leaves & (peaks | from.value.at_least(N::ZERO) & from.slope.below(N::ZERO));
        if turns.any() {
            cold_path();
            let turn = extremum(self, curve, from, to, band, turns);
            (from, to) = (N::select(turns & !peaks, turn, from), N::select(peaks, turn, to));
            leaves &= !peaks | turn.value.above(band);
        }
        let from_within = leaves & !from.value.at_least(N::ZERO);
        either!(
            N,
            from_within,
            root(self, curve, from, to, band, from_within),
            N::select(leaves, from.fraction, N::INFINITY)
        )
    }
}

impl<N: Number, L: Level<N>> Level<N> for Outward<'_, N, L> {
    #[inline(always)]
    fn at(&self, curve: &Curve<N>, sample: &Sample<N>) -> Height<N> {
        self.of(self.level.at(curve, sample))
    }
}

/// z, from that of the curve's start.
struct Axial;

impl<N: Number> Level<N> for Axial {
    #[inline(always)]
    fn at(&self, _: &Curve<N>, sample: &Sample<N>) -> Height<N> {
        Height { fraction: sample.fraction, value: sample.shift.z, slope: sample.velocity.z }
    }
}

/// r²/2.
struct Radial;

impl<N: Number> Level<N> for Radial {
    #[inline(always)]
    fn at(&self, curve: &Curve<N>, sample: &Sample<N>) -> Height<N> {
        let (point, velocity) = (curve.start().plus(sample.shift), sample.velocity);
        let (squared, slope) = (
            point.x.mul_add(point.x, point.y * point.y),
            point.x.mul_add(velocity.x, point.y * velocity.y),
        );
        Height { fraction: sample.fraction, value: N::HALF * squared, slope }
    }
}

/// Where the level leaves the range between two `faces`, each with its band, and whether by the
/// higher one. The face that the curve first heads for is the first that it can cross.
#[inline(always)]
fn between<N: Number>(
    level: &impl Level<N>,
    curve: &Curve<N>,
    ends: [Height<N>; 2],
    faces: [[N; 2]; 2],
    wanted: N::Mask,
) -> (N, N::Mask) {
    let (mut high, mut open, mut found) = (ends[0].slope.at_least(N::ZERO), wanted, N::INFINITY);
    loop {
        let ([offset, band], sign) =
            (N::select(high, faces[1], faces[0]), N::select(high, N::ONE, -N::ONE));
        let fraction = Outward { level, offset, sign }.exit(curve, ends, band, open);
        found = N::select(open, fraction, found);
        // A second round ends here for certain, since the sign has changed.
        open &= !fraction.at_most(N::ONE) & (sign * ends[1].slope).below(N::ZERO);
        if !open.any() {
            return (found, high);
        }
        high = high ^ open;
    }
}

/// Where a curve leaves a tube.
pub struct TubeExit<N: Number> {
    /// Infinity if it does not.
    pub fraction: N,
    /// Whether that is by a disc.
    pub at_end: N::Mask,
    /// Whether it is by the higher disc, or else by the outer cylinder.
    pub is_high: N::Mask,
    /// Whether the distance from the z axis [`may_turn_twice`].
    pub unsure: N::Mask,
}

/// The face of a [`TubeExit`].
#[inline(always)]
pub fn face(at_end: bool, is_high: bool) -> TubeFace {
    match (at_end, is_high) {
        (false, false) => TubeFace::Inner,
        (false, true) => TubeFace::Outer,
        (true, false) => TubeFace::Low,
        (true, true) => TubeFace::High,
    }
}

#[inline(always)]
pub fn from_tube<N: Number>(
    [inner, outer]: [N; 2],
    [low, high]: [N; 2],
    curve: &Curve<N>,
    band: N,
    wanted: N::Mask,
) -> TubeExit<N> {
    let hole = N::select(inner.above(N::ZERO), N::HALF * inner * inner, -N::ONE);
    let sides = [[hole, band * inner], [N::HALF * outer * outer, band * outer]];
    let ends = Radial.ends(curve, &curve.sample(N::ONE));
    let unsure = may_turn_twice(curve, ends, band * outer);
    let (side, is_outer) = between(&Radial, curve, ends, sides, wanted);

    let (ends, z) = (Axial.ends(curve, &curve.sample(side.min(N::ONE))), curve.start().z);
    let (end, is_high) = between(&Axial, curve, ends, [[low - z, band], [high - z, band]], wanted);
    let at_end = end.at_most(N::ONE);
    let is_high = at_end & is_high | !at_end & is_outer;
    TubeExit { fraction: N::select(at_end, end, side), at_end, is_high, unsure }
}

/// The fraction, or infinity; the wall's place among the volume's; and whether any wall
/// [`may_turn_twice`].
#[inline(always)]
pub fn from_walls<R: Real, L: Layout>(
    detector: &DetectorView<'_, R, L>,
    volume: VolumeId,
    curve: &Curve<R>,
    band: R,
) -> (R, u32, bool) {
    let (walls, last) = (detector.walls(volume), curve.sample(R::ONE));
    let (mut first, mut place, mut unsure) = (R::INFINITY, 0, false);
    for index in 0..walls.len() {
        let wall = walls.at(index);
        let facet = detector.facet_at(wall.facet);
        let (fraction, turns) =
            through_wall(facet.surface_frame(), wall.outward, curve, &last, band, true);
        unsure |= turns;
        if fraction < first && bounds_at(detector, &wall, &facet, curve.position(fraction), band) {
            (first, place) = (fraction, index);
        }
    }
    (first, place, unsure)
}

/// Where a curve goes out through a wall's unbounded surface, and whether it [`may_turn_twice`].
#[inline(always)]
pub fn through_wall<N: Number>(
    surface: SurfaceFrame<N>,
    outward: N::Integer,
    curve: &Curve<N>,
    last: &Sample<N>,
    band: N,
    wanted: N::Mask,
) -> (N, N::Mask) {
    let level = FacetLevel::new(surface, curve, false);
    let ends = level.ends(curve, last);
    let outward = Outward { level: &level, offset: N::ZERO, sign: N::of_integer(outward) };
    (
        outward.exit(curve, ends, band * level.scale(curve), wanted),
        level.may_turn_twice(curve, ends, band),
    )
}

/// Whether a wall bounds its volume at a point of its unbounded surface. A supporting wall does so
/// everywhere, and any other only within its mask.
#[inline(always)]
pub fn bounds_at<R: Real, L: Layout>(
    detector: &DetectorView<'_, R, L>,
    wall: &PortalLink,
    facet: &Facet<R>,
    point: Vector3<R>,
    band: R,
) -> bool {
    let near = R::of(WIDE).mul_add(band, R::of(SEAM));
    wall.supporting == 1 || facet.height(point).abs().max(detector.excess(facet, point)) <= near
}

/// Whether a track in a volume that is no tube has plainly slipped out of it.
#[inline(always)]
pub fn is_lost<R: Real>(volume: &VolumeRecord<R>, position: Vector3<R>) -> bool {
    volume.tube_excess(position) > R::ONE
}
