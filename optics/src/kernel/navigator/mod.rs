//! Navigators of photons.

mod mesh;
pub(crate) mod rays;
pub(crate) mod tree;

use navray_core::algebra::Vector3;
use navray_core::{DeviceCopy, Real, Record};
use navray_navigation::Navigator;
use navray_solids::NONE;

use crate::kernel::photon::state::Photon;

/// A view of a geometry that photons can go through.
pub trait Navigable<R: Real>: DeviceCopy {
    /// Whether a step's code is larger than a GPU's instruction cache. All the warps that share the
    /// cache then begin each step together, so that they fetch it once.
    const HAS_LONG_STEPS: bool = false;
    /// Whether it is only a faster form of another view, for some geometries.
    const IS_TUNED: bool = false;
    /// Whether a GPU moves its photons only with the kernels that regroup them.
    const IS_REGROUPED: bool = false;

    /// The arrays that its navigator needs. They are apart from it because a GPU holds in memory
    /// whatever contains an array.
    type Workspace: Default;

    /// A navigator for one photon after another.
    fn navigator(self, workspace: &mut Self::Workspace) -> impl Navigator<R, Photon<R>>;

    /// Where a point is.
    fn place(self, point: Vector3<f64>) -> Place;
}

/// Where in a geometry a point is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Record)]
pub struct Place {
    /// The volume; among meshes, its material.
    pub volume: u32,
    /// Its material.
    pub material: u32,
}

impl Place {
    /// Outside the geometry.
    pub const NOWHERE: Self = Self { volume: NONE, material: NONE };
}
