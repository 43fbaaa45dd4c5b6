//! Whether a line passes through the face that it has reached.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, cast, dot};

use super::locate::Probe;
use super::{Stop, WorldView};
use crate::NONE;

/// What a line finds at a [`Stop`].
#[derive(Clone, Copy, Debug)]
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
const SETTLING_ROUNDS: u32 = 8;

impl<R: Real, const RARE: bool> WorldView<'_, R, RARE> {
    /// What is at `stop`, which [`trace`](Self::trace) gave for the same volume, start and direction.
    #[inline(always)]
    pub fn cross(
        &self,
        volume: u32,
        start: Vector3<f64>,
        direction: Vector3<R>,
        stop: Stop,
    ) -> Interface<R> {
        let reached = add_scaled(start, stop.distance, cast(direction));
        let frame = self.frame(stop.body);
        let local: Vector3<R> = cast(frame.to_local(reached));
        let face = self.solids.nearest::<RARE>(self.volumes.at(stop.body).solid, local);

        // From here on, "out" is out of the line's own volume.
        let sense = if stop.body == volume { R::ONE } else { -R::ONE };
        let outward = frame.vector_to_global(cast(face.normal * sense));
        let (past, blur) = (face.distance * sense, face.blur);
        let mut interface = Interface {
            point: reached,
            normal: cast(outward),
            beyond: volume,
            near_offset: -blur,
            far_offset: blur,
            height: local.z,
        };
        let heading_out = dot(interface.normal, direction) > R::ZERO;

        let rounding = (R::EPSILON * R::of(stop.distance)).mul_add(R::of(DEEP), R::of(DEEP) * blur);
        let crosses = if past > rounding {
            interface.normal *= if heading_out { R::ONE } else { -R::ONE };
            true
        } else {
            interface.point = add_scaled(reached, -past.to_f64(), outward);
            if face.alone & heading_out {
                true
            } else {
                self.settle(stop.body, sense, heading_out, &mut interface)
            }
        };
        if crosses {
            let probe = Probe {
                point: add_scaled(interface.point, -blur.to_f64(), cast(interface.normal)),
                direction: interface.normal,
                reach: R::TWO * blur,
            };
            let (beyond, advance) = self.volume_beyond(volume, stop.body, &probe);
            (interface.beyond, interface.far_offset) = (beyond, advance - blur);
        }
        interface
    }

    /// The careful way, for edges, seams and grazing lines. It finds a point that is truly on the
    /// line's own side, and says that the line crosses only if the point across the face from there
    /// is truly on the other.
    #[inline(always)]
    fn settle(&self, body: u32, sense: R, heading_out: bool, interface: &mut Interface<R>) -> bool {
        let (outward, blur) = (cast(interface.normal), interface.far_offset.to_f64());
        let mut point = add_scaled(interface.point, -blur, outward);
        let (mut cleared, mut is_across) = (outward, false);
        for round in 0..=SETTLING_ROUNDS {
            let face = self.nearest(body, point);
            let past = (face.distance * sense).to_f64();
            if is_across {
                // A seam that meets the true face leaves the point on that face, not clear of it.
                let crosses = past > 0.25 * blur;
                interface.point = if crosses { add_scaled(point, -blur, outward) } else { point };
                return crosses;
            }
            if past > 0.0 && round + 1 < SETTLING_ROUNDS {
                // Moving along the face that was cleared last gets out of a sharp corner at once.
                let normal = self.frame(body).vector_to_global(cast(face.normal * sense));
                let cosine = dot(normal, cleared).clamp(-0.999_999, 0.0);
                let along = add_scaled(normal, -cosine, cleared);
                let length = (past + blur) * Real::moderate_recip(1.0 - cosine * cosine);
                (point, cleared) = (add_scaled(point, -length, along), normal);
            } else if heading_out {
                (point, is_across) = (add_scaled(point, 2.0 * blur, outward), true);
            } else {
                break;
            }
        }
        interface.point = point;
        false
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
