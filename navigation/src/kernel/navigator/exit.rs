//! Where a curve leaves its volume.

use core::hint::cold_path;

use navray_core::Real;
use navray_geometry::flat::{DetectorView, Layout, TubeFace, VolumeId, VolumeRecord};

use super::WIDE;
use super::roots::{FacetLevel, Height, Level, extremum, may_turn_twice, root};
use crate::kernel::curve::{Curve, Sample};

/// Portals that meet may leave a gap as wide as a file's last digit, in mm.
const SEAM: f64 = 1e-4;

/// A level with `offset` taken off, times a `sign` that makes it positive outside the volume.
struct Outward<'a, R, L> {
    level: &'a L,
    offset: R,
    sign: R,
}

impl<R: Real, L: Level<R>> Outward<'_, R, L> {
    #[inline(always)]
    fn of(&self, Height { fraction, value, slope }: Height<R>) -> Height<R> {
        Height { fraction, value: self.sign * (value - self.offset), slope: self.sign * slope }
    }

    /// Where the curve goes out, or infinity, given the unsigned level at its two ends.
    ///
    /// A track that is already outside and heading away leaves at once, as happens at corners. But
    /// it leaves only if it gets more than `band` beyond the face, or a tangent one could pass back
    /// and forth between two volumes without moving.
    #[inline(always)]
    fn exit(&self, curve: &Curve<R>, ends: [Height<R>; 2], band: R) -> R {
        let (mut from, mut to) = (self.of(ends[0]), self.of(ends[1]));
        let (beyond, starts_out) = (to.value > band, from.slope > R::ZERO);
        let peaks = !beyond && starts_out && to.slope < R::ZERO;
        if !(peaks || beyond && (starts_out || to.slope > R::ZERO)) {
            return R::INFINITY;
        }
        if peaks || from.value >= R::ZERO && from.slope < R::ZERO {
            cold_path();
            let turn = extremum(self, curve, from, to, band);
            if !peaks {
                from = turn;
            } else if turn.value > band {
                to = turn;
            } else {
                return R::INFINITY;
            }
        }
        if from.value >= R::ZERO { from.fraction } else { root(self, curve, from, to, band) }
    }
}

impl<R: Real, L: Level<R>> Level<R> for Outward<'_, R, L> {
    #[inline(always)]
    fn at(&self, curve: &Curve<R>, sample: &Sample<R>) -> Height<R> {
        self.of(self.level.at(curve, sample))
    }
}

/// z, from that of the curve's start.
struct Axial;

impl<R: Real> Level<R> for Axial {
    #[inline(always)]
    fn at(&self, _: &Curve<R>, sample: &Sample<R>) -> Height<R> {
        Height { fraction: sample.fraction, value: sample.shift.z, slope: sample.velocity.z }
    }
}

/// r²/2.
struct Radial;

impl<R: Real> Level<R> for Radial {
    #[inline(always)]
    fn at(&self, curve: &Curve<R>, sample: &Sample<R>) -> Height<R> {
        let (point, velocity) = (curve.start() + sample.shift, sample.velocity);
        let (squared, slope) = (
            point.x.mul_add(point.x, point.y * point.y),
            point.x.mul_add(velocity.x, point.y * velocity.y),
        );
        Height { fraction: sample.fraction, value: R::HALF * squared, slope }
    }
}

/// Where the level leaves the range between two `faces`, each with its band, and whether by the
/// higher one. The face that the curve first heads for is the first that it can cross.
#[inline(always)]
fn between<R: Real>(
    level: &impl Level<R>,
    curve: &Curve<R>,
    ends: [Height<R>; 2],
    faces: [(R, R); 2],
) -> (R, bool) {
    let mut high = ends[0].slope >= R::ZERO;
    loop {
        let ((offset, band), sign) = if high { (faces[1], R::ONE) } else { (faces[0], -R::ONE) };
        let fraction = Outward { level, offset, sign }.exit(curve, ends, band);
        // A second round ends here for certain, since the sign has changed.
        if fraction <= R::ONE || !(sign * ends[1].slope < R::ZERO) {
            return (fraction, high);
        }
        high = !high;
    }
}

/// The fraction, or infinity; the face; and whether the distance from the z axis [`may_turn_twice`].
#[inline(always)]
pub fn from_tube<R: Real>(
    tube: &VolumeRecord<R>,
    curve: &Curve<R>,
    band: R,
) -> (R, TubeFace, bool) {
    let [inner, outer] = tube.radii;
    let hole = if inner > R::ZERO { R::HALF * inner * inner } else { -R::ONE };
    let sides = [(hole, band * inner), (R::HALF * outer * outer, band * outer)];
    let ends = Radial.ends(curve, &curve.sample(R::ONE));
    let unsure = may_turn_twice(curve, ends, band * outer);
    let (side, is_outer) = between(&Radial, curve, ends, sides);

    let (ends, z) = (Axial.ends(curve, &curve.sample(side.min(R::ONE))), curve.start().z);
    let (end, is_high) =
        between(&Axial, curve, ends, [(tube.z[0] - z, band), (tube.z[1] - z, band)]);
    if end <= R::ONE {
        (end, if is_high { TubeFace::High } else { TubeFace::Low }, unsure)
    } else {
        (side, if is_outer { TubeFace::Outer } else { TubeFace::Inner }, unsure)
    }
}

/// The fraction, or infinity; the wall's place among the volume's; and whether any wall
/// [`may_turn_twice`].
///
/// A supporting wall bounds the volume wherever it is crossed; any other only within its mask.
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
        let level = FacetLevel::new(&facet, curve, false);
        let ends = level.ends(curve, &last);
        unsure |= level.may_turn_twice(curve, ends, band);
        let outward = Outward { level: &level, offset: R::ZERO, sign: R::of_i32(wall.outward) };
        let fraction = outward.exit(curve, ends, band * level.scale(curve));
        if fraction < first {
            let (point, near) = (curve.position(fraction), R::of(WIDE).mul_add(band, R::of(SEAM)));
            if wall.supporting == 1
                || facet.height(point).abs().max(detector.excess(&facet, point)) <= near
            {
                (first, place) = (fraction, index);
            }
        }
    }
    (first, place, unsure)
}
