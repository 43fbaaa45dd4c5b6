//! What most kernels, and the programs that launch them, need: `use navray::prelude::*`.

pub use navray_core::algebra::{self, Matrix2, Matrix3, Matrix6, SMatrix};
pub use navray_core::algebra::{Vector2, Vector3, Vector6};
pub use navray_core::{DeviceCopy, JaggedView, JaggedViewMut, Kernel, Random, Real, Record};
pub use navray_core::{View, ViewMut, units};
pub use navray_geometry::flat::{Accelerators, DetectorView, Facet, Layout, Stock};
pub use navray_geometry::shape::{self, Shape};
pub use navray_geometry::{SurfaceKind, Transform};
pub use navray_navigation::field::{ConstantField, Field};
pub use navray_navigation::navigator::{DirectNavigator, NearMisses, VolumeNavigator};
pub use navray_navigation::stepper::RungeKutta;
pub use navray_navigation::{Actor, Crossing, Curve, Navigator, Passage, Stepper};
pub use navray_navigation::{BoundParameters, Covariance, Outcome, Particle, Start, Status, Track};
pub use navray_navigation::{actor, propagate};
#[cfg(feature = "std")]
pub use {
    navray_core::Jagged,
    navray_device::{Buffer, Device, DeviceError, Launch},
    navray_geometry::{Detector, DetectorBuilder, DeviceDetector, GeometryError, Surface, Volume},
    navray_navigation::{Propagator, Settings},
};
