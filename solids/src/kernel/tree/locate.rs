//! The volume at a point, or just beyond a face.

use navray_core::algebra::{Vector3, add_scaled, cast, dot, norm_l1};
use navray_core::{Real, out_of_line};
use navray_geometry::flat::NONE;

use super::records::contact;
use super::view::WorldView;
use crate::kernel::bvh::walk::PointWalk;
use crate::kernel::csg::grazing;
use crate::kernel::ids::VolumeId;

const TOP: VolumeId = VolumeId(0);

/// A face is not in doubt at this share of a point's coordinates: some 200 `f32` blurs.
const CLEARLY_AWAY: f64 = 1e-4;

/// A face is beside a probe, and not ahead of it, if the cosine between them is below this.
pub(crate) const SIDEWAYS: f64 = 0.5;

/// A look from a point for the faces that are just ahead of it.
#[derive(Clone, Copy)]
pub(crate) struct Probe<R: Real> {
    pub point: Vector3<f64>,
    pub direction: Vector3<R>,
    /// Faces within this many mm, and their own rounding, count as one.
    pub reach: R,
}

impl<R: Real, const RARE: bool, const THIN: bool> WorldView<'_, R, RARE, THIN> {
    /// The deepest volume at `point`, or [`NONE`] outside the world. On a face, it is the volume
    /// that the unit vector `direction` leads into.
    #[inline(always)]
    pub fn locate(&self, point: Vector3<f64>, direction: Vector3<R>) -> u32 {
        let probe = Probe { point, direction, reach: R::ZERO };
        if self.way_in::<false>(TOP, &probe) < R::INFINITY {
            let (volume, _) = self.descend::<false>(TOP, VolumeId::NONE, R::ZERO, &probe);
            volume.0
        } else {
            NONE
        }
    }

    /// The volume beyond the face of `body` that is ahead of the probe, which is in `volume`, and
    /// how far along the probe a point of it is.
    #[inline(always)]
    pub(crate) fn volume_beyond(
        &self,
        volume: VolumeId,
        body: VolumeId,
        probe: &Probe<R>,
    ) -> (VolumeId, R) {
        let (mut holder, mut left, mut advance) = (body, VolumeId::NONE, probe.reach);
        let mut may_enter = self.record(body).contacts & contact::DAUGHTER != 0;
        if body == volume {
            // The face may be one of its mother's too, and so on up.
            loop {
                let record = self.record(holder);
                (holder, left) = (record.mother, holder);
                may_enter = record.contacts & contact::SIBLING != 0;
                if record.contacts & contact::MOTHER == 0 {
                    break;
                }
                let way_out = self.passage::<true>(holder, -R::ONE, probe);
                if way_out == R::INFINITY {
                    break;
                }
                advance = advance.max(way_out);
            }
        }
        if may_enter {
            self.descend::<true>(holder, left, advance, probe)
        } else {
            (holder, advance)
        }
    }

    /// Goes down from `holder` for as long as the probe enters a daughter other than `left`. Of
    /// several it takes the first along the probe, so the thinnest film is never skipped.
    #[inline(always)]
    fn descend<const AT_FACE: bool>(
        &self,
        mut holder: VolumeId,
        left: VolumeId,
        mut advance: R,
        probe: &Probe<R>,
    ) -> (VolumeId, R) {
        loop {
            let record = self.record(holder);
            if record.root == NONE {
                return (holder, advance);
            }
            let local: Vector3<R> = cast(self.frame(holder).to_local(probe.point));
            let mut walk = PointWalk::new(record.root, local, probe.reach);
            let (mut first, mut least) = (VolumeId::NONE, R::INFINITY);
            loop {
                let leaf = walk.next(self.nodes);
                if leaf.count == 0 {
                    break;
                }
                let daughter = record.daughter(leaf.first);
                if daughter != left {
                    let way_in = self.way_in::<AT_FACE>(daughter, probe);
                    if way_in < least {
                        (first, least) = (daughter, way_in);
                    }
                }
            }
            if first == VolumeId::NONE {
                return (holder, advance);
            }
            (holder, advance) = (first, least);
        }
    }

    /// The [`passage`](Self::passage) into `body`. From a face, that face sets the precision.
    #[inline(always)]
    fn way_in<const AT_FACE: bool>(&self, body: VolumeId, probe: &Probe<R>) -> R {
        if !AT_FACE && Self::IS_MIXED && self.is_at_thin_layer(body) {
            let Probe { point, direction, reach } = *probe;
            let probe = Probe { point, direction: cast(direction), reach: reach.to_f64() };
            R::of(out_of_line!(self.wide().passage::<false>(body, 1.0, &probe)))
        } else {
            out_of_line!(if RARE && !AT_FACE, self.passage::<AT_FACE>(body, R::ONE, probe))
        }
    }

    /// How far the probe must go to be inside `body` (outside, if `sense` is -1) despite rounding;
    /// infinity if that is beyond its reach. Unless it is `AT_FACE`, it is seldom near one, and may
    /// graze any.
    #[inline(always)]
    fn passage<const AT_FACE: bool>(&self, body: VolumeId, sense: R, probe: &Probe<R>) -> R {
        if !AT_FACE {
            let local: Vector3<R> = cast(self.frame(body).to_local(probe.point));
            let gap = self.solids.signed_distance::<RARE>(self.record(body).solid, local);
            if gap.abs() > R::of(CLEARLY_AWAY) * (norm_l1(local) + R::ONE) {
                return if gap * sense < R::ZERO { R::ZERO } else { R::INFINITY };
            }
        }
        let (mut point, mut advance) = (probe.point, R::ZERO);
        // The second look is needed since a seam or the mouth of a hole seems a face from nearby,
        // and the third where several solids meet at a slant.
        for look in 0..3 {
            let face = self.nearest(body, point);
            let gap = face.distance * sense;
            let normal = self.frame(body).vector_to_global(cast(face.normal));
            let climb = dot(normal, cast(probe.direction));
            let is_beside = AT_FACE && climb.abs() < SIDEWAYS;
            let mut ahead = cast(probe.direction);
            if look > 0 {
                // On the seam of two daughters, rounding can put a point outside both.
                let allowed = if is_beside { R::HALF * face.blur } else { R::ZERO };
                let is_there = if sense > R::ZERO { gap <= allowed } else { gap < R::ZERO };
                if is_there {
                    return advance;
                }
                if !AT_FACE {
                    break;
                }
                advance = probe.reach.max(R::TWO * advance);
            } else if gap < -(probe.reach + face.blur) {
                return probe.reach;
            } else if gap <= probe.reach + face.blur {
                advance = gap.max(R::ZERO) + face.blur;
                // A body that overlaps the probe's volume, or is beside it, must outlast the face.
                if gap < R::ZERO || is_beside {
                    advance = advance.max(probe.reach);
                }
                if !AT_FACE {
                    ahead = if climb > grazing::<R>().to_f64() { normal } else { -normal };
                }
            } else {
                break;
            }
            point = add_scaled(probe.point, advance.to_f64(), ahead);
        }
        R::INFINITY
    }
}
