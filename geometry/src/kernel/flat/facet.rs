//! One mask of a surface, with all that a crossing needs.

use navray_core::algebra::{Vector2, Vector3, add_scaled, cross, dot, norm, perp};
use navray_core::{Real, Record};

use super::{NONE, SurfaceFrame, SurfaceId, VolumeId};
use crate::kernel::kind::SurfaceKind;
use crate::kernel::shape::{Frame, MAX_PARAMETERS};
use crate::kernel::transform::Transform;

/// The local region |x| <= `half_x` + `taper` y, |y| <= `half_y`, |z| <= `half_z`, which holds a mask.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Envelope<R> {
    pub half_x: R,
    /// From -1 to 1.
    pub taper: R,
    pub half_y: R,
    /// Zero for a plane, and positive for a wire.
    pub half_z: R,
}

impl<R: Real> Envelope<R> {
    /// Rules nothing out.
    #[inline(always)]
    pub fn everywhere() -> Self {
        Self { half_x: R::INFINITY, taper: R::ZERO, half_y: R::INFINITY, half_z: R::INFINITY }
    }
}

/// One mask of a surface. In `f32`, its first 64 bytes rule out most steps, and a GPU then loads no
/// more of it.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Facet<R: Real> {
    /// The surface's frame.
    pub transform: Transform<R>,
    pub(crate) envelope: Envelope<R>,
    /// The frame in the lowest 8 bits, and above them the shape's place in the layout.
    form: u32,
    surface: SurfaceId,
    /// The kind in the lowest 8 bits, and above them the volume.
    owner: u32,
    pub(crate) material: u32,
    pub(crate) parameters: [R; MAX_PARAMETERS],
}

impl<R: Real> Facet<R> {
    /// An unbounded, passive surface that belongs to no detector. Only a cylinder uses `radius`.
    #[inline(always)]
    pub fn unbounded(frame: Frame, transform: Transform<R>, radius: R) -> Self {
        let mut parameters = [R::ZERO; MAX_PARAMETERS];
        parameters[0] = radius;
        let owner = NONE << 8 | SurfaceKind::Passive as u32;
        let envelope = Envelope::everywhere();
        Self {
            transform,
            envelope,
            form: frame as u32,
            surface: SurfaceId::NONE,
            owner,
            material: NONE,
            parameters,
        }
    }

    /// The line through `point` along z. There `loc0` is a track's transverse impact parameter, and
    /// `loc1` its longitudinal one.
    #[inline(always)]
    pub fn perigee(point: Vector3<R>) -> Self {
        Self::unbounded(Frame::Line, Transform::at(point), R::ZERO)
    }

    /// The plane through `position` that is square to the unit vector `direction`. Its x axis is
    /// along z × `direction`, or along global y if that vanishes.
    #[inline(always)]
    pub fn curvilinear(position: Vector3<R>, direction: Vector3<R>) -> Self {
        let sin_theta = perp(direction);
        let x_axis = if sin_theta > R::of(1e-14) {
            Vector3::new(-direction.y, direction.x, R::ZERO) * (R::ONE / sin_theta)
        } else {
            Vector3::y()
        };
        let transform = Transform {
            origin: position,
            z_axis: direction,
            x_axis,
            y_axis: cross(direction, x_axis),
        };
        Self::unbounded(Frame::Cartesian, transform, R::ZERO)
    }

    pub(crate) fn placed(
        self,
        surface: SurfaceId,
        volume: VolumeId,
        kind: SurfaceKind,
        shape: u32,
    ) -> Self {
        Self {
            form: shape << 8 | self.form,
            surface,
            owner: volume.index() << 8 | kind as u32,
            ..self
        }
    }

    /// The surface's index in its detector, or [`NONE`].
    #[inline(always)]
    pub fn surface(&self) -> u32 {
        self.surface.index()
    }

    /// The same as a typed index.
    #[inline(always)]
    pub fn surface_id(&self) -> SurfaceId {
        self.surface
    }

    /// The index of the surface's volume, or [`NONE`].
    #[inline(always)]
    pub fn volume(&self) -> u32 {
        self.volume_id().index()
    }

    /// The same as a typed index.
    #[inline(always)]
    pub fn volume_id(&self) -> VolumeId {
        if self.surface.is_none() { VolumeId::NONE } else { VolumeId::new(self.owner >> 8) }
    }

    /// What the surface is for.
    #[inline(always)]
    pub fn kind(&self) -> SurfaceKind {
        SurfaceKind::from_code(self.owner & 0xff).unwrap_or(SurfaceKind::Passive)
    }

    /// The unbounded surface.
    #[inline(always)]
    pub fn frame(&self) -> Frame {
        match self.form & 0xff {
            0 => Frame::Cartesian,
            1 => Frame::Polar,
            2 => Frame::Cylinder,
            3 => Frame::ConcentricCylinder,
            _ => Frame::Line,
        }
    }

    /// The radius in mm, if the frame is a cylinder.
    #[inline(always)]
    pub fn radius(&self) -> R {
        self.parameters[0]
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> u32 {
        self.form >> 8
    }

    /// Its fields that are integers, for one load.
    #[inline(always)]
    pub(crate) fn words(&self) -> [i32; 4] {
        [self.form as i32, self.surface.index() as i32, self.owner as i32, self.material as i32]
    }

    /// The surface without its mask.
    #[doc(hidden)]
    #[inline(always)]
    pub fn surface_frame(&self) -> SurfaceFrame<R> {
        SurfaceFrame {
            transform: self.transform,
            radius: self.radius(),
            code: (self.form & 0xff) as i32,
        }
    }

    /// The part of a global `vector` that is square to the local z axis.
    #[inline(always)]
    pub fn across(&self, vector: Vector3<R>) -> Vector3<R> {
        self.surface_frame().across(vector)
    }

    /// How far a global point is above a plane or outside a cylinder, in mm.
    #[inline(always)]
    pub fn height(&self, point: Vector3<R>) -> R {
        let offset = point - self.transform.origin;
        if self.frame().is_plane() {
            dot(offset, self.transform.z_axis)
        } else {
            norm(self.across(offset)) - self.radius()
        }
    }

    /// The normal of a plane, or of a cylinder at a global point on it.
    #[inline(always)]
    pub fn normal(&self, point: Vector3<R>) -> Vector3<R> {
        self.surface_frame().normal(point)
    }

    /// The unit vector along which a wire measures `loc0` for a track with this direction, and the
    /// sine of their angle.
    #[inline(always)]
    pub fn drift_direction(&self, direction: Vector3<R>) -> (Vector3<R>, R) {
        self.surface_frame().drift_direction(direction)
    }

    /// `loc0` and `loc1` of a track that crosses at this global point.
    #[inline(always)]
    pub fn coordinates(&self, point: Vector3<R>, direction: Vector3<R>) -> Vector2<R> {
        self.surface_frame().coordinates(point, direction).into()
    }

    /// The global point of a track that crosses at `loc0` and `loc1`.
    #[inline(always)]
    pub fn point(&self, coordinates: Vector2<R>, direction: Vector3<R>) -> Vector3<R> {
        let (loc0, loc1, transform) = (coordinates.x, coordinates.y, &self.transform);
        let (radius, phi, z) = match self.frame() {
            Frame::Cartesian => return transform.to_global(Vector3::new(loc0, loc1, R::ZERO)),
            Frame::Line => {
                return transform.origin
                    + add_scaled(transform.z_axis * loc1, loc0, self.drift_direction(direction).0);
            }
            Frame::Polar => (loc0, loc1, R::ZERO),
            Frame::Cylinder => (self.radius(), loc0 / self.radius(), loc1),
            Frame::ConcentricCylinder => (self.radius(), loc0, loc1),
        };
        let (sin, cos) = phi.sin_cos();
        transform.to_global(Vector3::new(radius * cos, radius * sin, z))
    }
}
