//! The volume at a point, or just beyond a face.

use navray_core::algebra::{Vector3, add_scaled, cast, dot, norm_l1};
use navray_core::{Real, out_of_line};
use navray_geometry::flat::NONE;

use super::daughters::DaughtersNear;
use super::records::Neighbours;
use super::view::WorldView;
use crate::kernel::csg::flat::Side;
use crate::kernel::csg::grazing;
use crate::kernel::ids::VolumeId;

const TOP: VolumeId = VolumeId(0);

/// A face is not in doubt at this share of a point's coordinates: some 200 `f32` blurs.
const CLEARLY_AWAY: f64 = 1e-4;

/// A face is beside a probe, and not ahead of it, if the cosine between them is below this.
pub(crate) const SIDEWAYS: f64 = 0.5;

/// A lone face that a probe meets at a greater cosine than this needs no second look.
const HEAD_ON: f64 = 1.0 - 1e-6;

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
        if self.way_in::<false>(TOP, &probe).0 < R::INFINITY {
            let (volume, _) =
                self.descend::<false>(TOP, VolumeId::NONE, Neighbours::ANY, R::ZERO, &probe);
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
        (body, side): (VolumeId, Side<R>),
        probe: &Probe<R>,
    ) -> (VolumeId, R) {
        let (mut holder, mut left, mut advance) = (body, VolumeId::NONE, probe.reach);
        let mut across = self.neighbours(body, side).unwrap_or(Neighbours::of(&self.record(body)));
        let mut candidates = across.daughter;
        if body == volume {
            // The face may be one of its mother's too, and so on up.
            loop {
                (holder, left, candidates) = (self.record(holder).mother, holder, across.sibling);
                if across.mother == 0 {
                    break;
                }
                let (way_out, side) = self.passage::<true>(holder, -R::ONE, probe);
                if way_out == R::INFINITY {
                    break;
                }
                advance = advance.max(way_out);
                across =
                    self.neighbours(holder, side).unwrap_or(Neighbours::of(&self.record(holder)));
            }
        }
        self.descend::<true>(holder, left, candidates, advance, probe)
    }

    /// Goes down from `holder` for as long as the probe enters a daughter other than `left`. Of
    /// several it takes the first along the probe, so the thinnest film is never skipped.
    /// `candidates` says which of the first holder's may be there, as [`Neighbours::sibling`] does.
    #[inline(always)]
    fn descend<const AT_FACE: bool>(
        &self,
        mut holder: VolumeId,
        left: VolumeId,
        mut candidates: u32,
        mut advance: R,
        probe: &Probe<R>,
    ) -> (VolumeId, R) {
        while candidates != NONE && self.record(holder).trees != NONE {
            let record = self.record(holder);
            let mut daughters = if candidates == Neighbours::ANY {
                DaughtersNear::new(record.trees, self.local(holder, probe.point), probe.reach)
            } else {
                DaughtersNear::only(candidates)
            };
            let (mut first, mut least, mut side) = (VolumeId::NONE, R::INFINITY, Side::UNKNOWN);
            loop {
                let place = daughters.next(self.trees);
                if place == NONE {
                    break;
                }
                let daughter = record.daughter(place);
                if daughter != left {
                    let way_in = self.way_in::<AT_FACE>(daughter, probe);
                    if way_in.0 < least {
                        (first, (least, side)) = (daughter, way_in);
                    }
                }
            }
            self.counter.add(daughters.visits(), 0);
            if first == VolumeId::NONE {
                break;
            }
            (holder, advance) = (first, least);
            candidates = self.neighbours(holder, side).map_or(Neighbours::ANY, |it| it.daughter);
        }
        (holder, advance)
    }

    /// The [`passage`](Self::passage) into `body`. From a face, that face sets the precision.
    #[inline(always)]
    fn way_in<const AT_FACE: bool>(&self, body: VolumeId, probe: &Probe<R>) -> (R, Side<R>) {
        if !AT_FACE && Self::IS_MIXED && self.is_at_thin_layer(body) {
            let Probe { point, direction, reach } = *probe;
            let probe = Probe { point, direction: cast(direction), reach: reach.to_f64() };
            (R::of(out_of_line!(self.wide().passage::<false>(body, 1.0, &probe)).0), Side::UNKNOWN)
        } else {
            self.passage::<AT_FACE>(body, R::ONE, probe)
        }
    }

    /// How far the probe must go to be inside `body` (outside, if `sense` is -1) despite rounding;
    /// infinity if that is beyond its reach. Unless it is `AT_FACE`, it is seldom near one, and may
    /// graze any. The side is known if the probe goes straight through it.
    #[inline(always)]
    fn passage<const AT_FACE: bool>(
        &self,
        body: VolumeId,
        sense: R,
        probe: &Probe<R>,
    ) -> (R, Side<R>) {
        let (mut local, mut advance) = (self.local(body, probe.point), R::ZERO);
        let sight = R::of(CLEARLY_AWAY).mul_add(norm_l1(local) + R::ONE, probe.reach);
        // The second look is needed since a seam or the mouth of a hole seems a face from nearby,
        // and the third where several solids meet at a slant.
        for look in 0..3 {
            let (face, side) = self.nearest(body, local, sight);
            let gap = face.distance * sense;
            if look == 0 && gap.abs() > sight + face.blur {
                return (if gap < R::ZERO { probe.reach } else { R::INFINITY }, Side::UNKNOWN);
            }
            let normal = self.frame_of(body).vector_to_global(face.normal);
            let climb = dot(normal, probe.direction);
            let is_beside = AT_FACE && climb.abs() < R::of(SIDEWAYS);
            let mut ahead = probe.direction;
            if look > 0 {
                // On the seam of two daughters, rounding can put a point outside both.
                let allowed = if is_beside { R::HALF * face.blur } else { R::ZERO };
                let is_there = if sense > R::ZERO { gap <= allowed } else { gap < R::ZERO };
                if is_there {
                    return (advance, Side::UNKNOWN);
                }
                if !AT_FACE {
                    break;
                }
                advance = probe.reach.max(R::TWO * advance);
            } else if gap < -(probe.reach + face.blur) {
                return (probe.reach, Side::UNKNOWN);
            } else if gap <= probe.reach + face.blur {
                advance = gap.max(R::ZERO) + face.blur;
                if AT_FACE && face.alone && gap >= R::ZERO && climb * sense < R::of(-HEAD_ON) {
                    return (advance, side);
                }
                // A body that overlaps the probe's volume, or is beside it, must outlast the face.
                if gap < R::ZERO || is_beside {
                    advance = advance.max(probe.reach);
                }
                if !AT_FACE {
                    ahead = if climb > grazing() { normal } else { -normal };
                }
            } else {
                break;
            }
            local = self.local(body, add_scaled(probe.point, advance.to_f64(), cast(ahead)));
        }
        (R::INFINITY, Side::UNKNOWN)
    }
}
