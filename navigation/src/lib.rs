//! Moves tracks through detectors.
//!
//! A [`Propagator`] runs the stock kernels on the CPU or a GPU:
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_device::Device;
//! use navray_geometry::builtin::ToyDetector;
//! use navray_navigation::{Propagator, Settings, Start, Status};
//!
//! let mut settings = Settings::default();
//! settings.field = "0,0,2".parse()?;
//! let propagator = Propagator::<f32>::new(&Device::cpu(1)?, &ToyDetector::default().build()?, settings)?;
//!
//! let muon = Start::free(0, Vector3::zeros(), 0.0, Vector3::new(1.0, 0.5, 0.3), -1.0);
//! let results = propagator.run(&vec![muon].into())?;
//! assert_eq!(results.outcomes[0].status(), Status::LeftWorld);
//! assert!(results.hits.row(0).len() >= 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A kernel of your own calls [`propagate`] with a [`Track`], a [`Stepper`], a [`Navigator`] and a
//! chain of [`Actor`]s.

#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(feature = "std")]
mod host;
#[cfg_attr(not(feature = "std"), allow(dead_code, unused_imports, reason = "the host uses them"))]
mod kernel;

pub mod field {
    //! Magnetic fields, in tesla at positions in mm.
    //!
    //! A kernel takes any [`Field`]. An [`AnyField`] is any of the stock ones, and comes from a
    //! `MagneticField` on the host.
    //!
    //! ```
    //! use navray_core::algebra::Vector3;
    //! use navray_device::Device;
    //! use navray_navigation::field::{Field, MagneticField};
    //!
    //! let solenoid: MagneticField = "solenoid:2,1200,3000".parse()?;
    //! let field = solenoid.upload::<f64>(&Device::cpu(1)?)?;
    //! assert_eq!(format!("{:.3} T", field.view().at(Vector3::new(0.0, 0.0, 3000.0)).z), "1.056 T");
    //! # Ok::<(), Box<dyn std::error::Error>>(())
    //! ```

    #[cfg(feature = "std")]
    pub use crate::host::field::*;
    pub use crate::kernel::field::{AnyField, ConstantField, Field, MapView, Outside, Solenoid};
}

#[cfg(feature = "std")]
pub use host::{
    files, generator,
    stock::{
        DeviceResults, MaterialEffects, PropagationError, Propagator, Results, Settings, Target,
        Tracks,
    },
    tally::Tally,
};
pub use kernel::actor::{Actor, Hit};
pub use kernel::curve::Curve;
pub use kernel::navigator::{Crossing, Navigator, Passage};
pub use kernel::parameters::{BoundParameters, Covariance};
pub use kernel::particle::{Particle, UnknownParticle};
pub use kernel::propagate::{propagate, take_step, visit_surface};
pub use kernel::status::Status;
pub use kernel::stepper::Stepper;
pub use kernel::stock::{Outcome, Start};
pub use kernel::track::Track;
pub use kernel::transport::{Variation, Variations};
pub use kernel::traveller::{MAX_STEPS, Traveller};
pub use kernel::{actor, interaction, navigator, stepper};

/// The parts of steppers and navigators that navray's track fit is built from. They may change in
/// any release.
#[doc(hidden)]
pub mod internals {
    #[cfg(feature = "std")]
    pub use crate::host::{
        files::{BOUND_COLUMNS, Species, SurfaceColumns, covariance_places},
        lanes::field::WideField,
        stock::{by_direction, horizon},
    };
    pub use crate::kernel::field::jump::{Departure, StepStart};
    pub use crate::kernel::kinematics::Kinematics;
    pub use crate::kernel::navigator::target::TargetNavigator;
    pub use crate::kernel::stepper::runge_kutta::departure;
    pub use crate::kernel::stepper::trial::Trial;
    pub use crate::kernel::stepper::variational::{Graded, Grading};
    pub use crate::kernel::stock::kernels::EvenMap;
}
