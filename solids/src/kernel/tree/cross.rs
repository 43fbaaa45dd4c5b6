//! Whether a line passes through the face that it has reached.

use navray_core::algebra::{Vector3, add_scaled, cast, cross, dot};
use navray_core::{Real, out_of_line};
use navray_geometry::flat::NONE;

use super::locate::{Probe, SIDEWAYS};
use super::trace::Stop;
use super::view::WorldView;
use crate::kernel::csg::flat::Side;
use crate::kernel::csg::grazing;
use crate::kernel::ids::VolumeId;

/// What a line finds at a [`Stop`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Interface<R: Real> {
    /// The point on the face, or the one to go on from if there is no crossing.
    pub point: Vector3<f64>,
    /// The unit normal, pointing out of the volume that the line is in.
    pub normal: Vector3<R>,
    /// The volume on the other side, or [`NONE`] outside the world. It is the line's own volume if
    /// the face is only a seam between parts of a solid, or if the line merely grazes it.
    pub beyond: u32,
    /// How far along the normal a point is in the line's own volume despite rounding; not positive.
    pub near_offset: R,
    /// The same for the volume beyond.
    pub far_offset: R,
    /// The point's z in the frame of the body that has the face.
    pub height: R,
}

/// A point that is this many blurs past a face did not get there by rounding: volumes overlap.
const DEEP: f64 = 64.0;
/// Each round of [`WorldView::settle`] clears one more face of a corner.
const SETTLING_ROUNDS: u32 = 5;
/// If that fails, each of these rounds goes further back along the line.
const RETREATING_ROUNDS: u32 = 6;

impl<R: Real, const RARE: bool, const THIN: bool> WorldView<'_, R, RARE, THIN> {
    /// What is at `stop`, which [`trace`](Self::trace) gave for the same volume, start and direction.
    #[inline(always)]
    pub fn cross(
        &self,
        volume: impl Into<VolumeId>,
        start: Vector3<f64>,
        direction: Vector3<R>,
        stop: Stop,
    ) -> Interface<R> {
        let volume = volume.into();
        if Self::IS_MIXED && self.is_at_thin_layer(VolumeId(stop.body)) {
            out_of_line!(self.wide().cross_face(volume, start, cast(direction), stop))
                .narrowed(direction)
        } else {
            self.cross_face(volume, start, direction, stop)
        }
    }

    #[inline(always)]
    fn cross_face(
        &self,
        volume: VolumeId,
        start: Vector3<f64>,
        direction: Vector3<R>,
        stop: Stop,
    ) -> Interface<R> {
        let reached = add_scaled(start, stop.distance, cast(direction));
        let body = VolumeId(stop.body);
        let local = self.local(body, reached);
        let (face, mut side) = self.nearest(body, local, R::INFINITY);

        // From here on, "out" is out of the line's own volume.
        let sense = if body == volume { R::ONE } else { -R::ONE };
        let outward = self.frame_of(body).vector_to_global(face.normal * sense);
        let (past, blur) = (face.distance * sense, face.blur);
        let mut interface = Interface {
            point: reached,
            normal: outward,
            beyond: volume.0,
            near_offset: -blur,
            far_offset: blur,
            height: local.z,
        };
        let climb = dot(interface.normal, direction);
        let heading_out = climb > grazing();
        // Between two daughters there may be no room for a line that runs along their seam.
        let is_squeezed = body != volume && stop.distance == 0.0 && climb.abs() <= grazing();

        let rounding = (R::EPSILON * R::of(stop.distance)).mul_add(R::of(DEEP), R::of(DEEP) * blur);
        if is_squeezed | (past > rounding) | !(face.alone & heading_out) {
            side = Side::UNKNOWN;
        }
        let crosses = if is_squeezed {
            interface.normal = direction;
            true
        } else if past > rounding {
            interface.normal *= if heading_out { R::ONE } else { -R::ONE };
            true
        } else {
            interface.point = add_scaled(reached, -past.to_f64(), cast(outward));
            if face.alone & heading_out {
                true
            } else {
                // Copies, so that the originals stay in a CPU's registers on the common way.
                let (world, mut settled) = (*self, interface);
                let crosses =
                    out_of_line!(world.settle(stop, sense, (reached, direction), &mut settled));
                interface = settled;
                crosses
            }
        };
        if crosses {
            let probe = Probe {
                point: add_scaled(interface.point, -blur.to_f64(), cast(interface.normal)),
                direction: interface.normal,
                reach: R::TWO * blur,
            };
            let (beyond, advance) = self.volume_beyond(volume, (body, side), &probe);
            (interface.beyond, interface.far_offset) = (beyond.0, advance - blur);
        }
        interface
    }

    /// The careful way, for edges, seams and grazing lines. It finds a point that is clearly on the
    /// line's own side, and says that the line crosses only if the point across the face from there
    /// is on the other.
    #[inline(always)]
    fn settle(
        &self,
        stop: Stop,
        sense: R,
        (reached, direction): (Vector3<f64>, Vector3<R>),
        interface: &mut Interface<R>,
    ) -> bool {
        let (mut outward, blur) = (cast(interface.normal), interface.far_offset.to_f64());
        let direction: Vector3<f64> = cast(direction);
        let (body, least) = (VolumeId(stop.body), grazing::<R>().to_f64());
        let mut point = add_scaled(interface.point, -blur, outward);
        let (mut cleared, mut margin, mut is_across) = (outward, blur, false);
        for round in 0..SETTLING_ROUNDS + RETREATING_ROUNDS {
            let (face, _) = self.nearest(body, self.local(body, point), R::INFINITY);
            let past = (face.distance * sense).to_f64();
            let normal = self.frame_of(body).vector_to_global(cast(face.normal * sense));
            if is_across {
                // A line that runs within a side face of a daughter enters it.
                let is_beside = sense < R::ZERO && dot(normal, outward).abs() < SIDEWAYS;
                let crosses = past > if is_beside { -0.5 * blur } else { 0.0 };
                interface.point = if crosses { add_scaled(point, -blur, outward) } else { point };
                return crosses;
            }
            if past >= -0.5 * blur
                && dot(outward, direction) <= least
                && dot(normal, direction) > least
            {
                (outward, interface.normal) = (normal, cast(normal));
            }
            if round > SETTLING_ROUNDS && past < 0.0 {
                break;
            } else if past < -0.5 * blur {
                if dot(outward, direction) <= least {
                    interface.point = point;
                    return false;
                }
                (point, is_across) = (add_scaled(point, 2.0 * blur, outward), true);
            } else if round < SETTLING_ROUNDS {
                // Moving along the face that was cleared last gets out of a sharp corner at once.
                let edge = cross(normal, cleared);
                let is_sharp = dot(normal, cleared) < 0.0 && dot(edge, edge) > 1e-10;
                let along = if is_sharp { cross(cleared, edge) } else { normal };
                let length = (past + margin) * dot(along, normal).moderate_recip();
                // A seam hides a true face until the point is further from the seam than from it.
                (point, cleared, margin) =
                    (add_scaled(point, -length, along), normal, 2.0 * margin);
            } else {
                // The corner is too tight, but the way here was free.
                let is_last = round + 1 == SETTLING_ROUNDS + RETREATING_ROUNDS;
                let back = if is_last { stop.distance } else { margin.min(stop.distance) };
                (point, margin) = (add_scaled(reached, -back, direction), 16.0 * margin);
            }
        }
        let outward = outward * 1f64.copysign(dot(outward, direction));
        (interface.point, interface.normal) = (add_scaled(point, blur, outward), cast(outward));
        true
    }
}

impl Interface<f64> {
    /// The same in the precision of the line's `direction`.
    #[inline(always)]
    fn narrowed<R: Real>(self, direction: Vector3<R>) -> Interface<R> {
        let normal: Vector3<R> = cast(self.normal);
        // A line that grazes the face must still head out once the normal is rounded.
        let lack = (grazing::<R>() - dot(normal, direction)).clamp(R::ZERO, R::TWO * grazing());
        Interface {
            point: self.point,
            normal: add_scaled(normal, lack, direction),
            beyond: self.beyond,
            near_offset: R::of(self.near_offset),
            far_offset: R::of(self.far_offset),
            height: R::of(self.height),
        }
    }
}

impl<R: Real> Interface<R> {
    /// A value to begin with.
    pub const NOWHERE: Self = Self {
        point: Vector3::new(0.0, 0.0, 0.0),
        normal: Vector3::new(R::ZERO, R::ZERO, R::ZERO),
        beyond: NONE,
        near_offset: R::ZERO,
        far_offset: R::ZERO,
        height: R::ZERO,
    };

    /// Whether the line leaves the world here.
    #[inline(always)]
    pub fn is_world_edge(&self) -> bool {
        self.beyond == NONE
    }

    /// A point of the volume beyond.
    #[inline(always)]
    pub fn far_point(&self) -> Vector3<f64> {
        add_scaled(self.point, self.far_offset.to_f64(), cast(self.normal))
    }
}
