//! Where a photon meets another volume.

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_solids::NONE;

/// The place between two volumes that a photon has reached. Actors turn the photon or end it, and
/// it then goes on in the side that it points to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Boundary<R: Real> {
    /// The unit normal, which points to the far side.
    pub normal: Vector3<R>,
    /// The side that the photon comes from.
    pub near: Side<R>,
    /// The other side.
    pub far: Side<R>,
    /// The optical surface that the photon meets, or [`NONE`].
    pub surface: u32,
    /// The sensor that a detection here belongs to, or [`NONE`].
    pub sensor: u32,
    /// The number of this combination of materials and surfaces, below 2^15.
    pub index: u32,
    /// Whether the photon comes from outside the body that this face belongs to.
    pub entering: bool,
    /// Whether the point has z ≥ 0 in that body's frame.
    pub upper_half: bool,
}

/// One side of a [`Boundary`].
#[derive(Clone, Copy, Debug)]
pub struct Side<R> {
    /// The volume there; among meshes, its material.
    pub volume: u32,
    /// Its material.
    pub material: u32,
    /// How far along the normal, in mm, a point is in that volume despite rounding.
    pub offset: R,
}

impl<R: Real> Boundary<R> {
    /// A bare boundary between two materials, in no geometry.
    #[inline(always)]
    pub fn between(near_material: u32, far_material: u32, normal: Vector3<R>) -> Self {
        Self {
            normal,
            near: Side { volume: NONE, material: near_material, offset: R::ZERO },
            far: Side { volume: NONE, material: far_material, offset: R::ZERO },
            surface: NONE,
            sensor: NONE,
            index: 0,
            entering: true,
            upper_half: true,
        }
    }
}
