//! Makes optical photons, moves them through detectors, and reads them out. Units are mm, ns and nm.
//!
//! A [`Setup`] is a geometry with its optical tables on a device. A [`Simulation`] streams the
//! photons of a [`Source`] through it, and [`Photons`] keeps a batch on the device.
//!
//! ```
//! use navray_device::Device;
//! use navray_optics::{Beam, Filter, Flag, Rules, Settings, Setup, Simulation, Source, builtin};
//!
//! let setup = Setup::<f32>::new(&Device::cpu(1)?, &builtin::tank().into(), Rules::Geant4)?;
//! let mut settings = Settings::default();
//! settings.hits = Some(Filter::DETECTED);
//!
//! let flash = |event| Source::beam(Beam::default(), 1000).in_event(event);
//! let results = Simulation::new(&setup, settings).run(flash(0).chain(flash(1)))?;
//! for hit in &results.hits {
//!     println!("event {}: sensor {:?} at {} ns", hit.event, hit.photon.sensor(), hit.time);
//! }
//! assert_eq!(results.hits.len() as u64, results.totals.tally.fate(Flag::Detected));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
static PTX: &[u8] = include_bytes!(env!("NAVRAY_PTX"));

#[cfg(not(test))]
macro_rules! kernels {
    ($($list:tt)+) => { navray_device::kernels!(@in crate::PTX; $($list)+); };
}

// The unit tests launch none of these, and need not wait for them to be compiled again.
#[cfg(test)]
macro_rules! kernels {
    ($($name:ident $(<$real:ident>)? = $kernel:ty;)+) => {
        $(impl$(<$real: navray_core::Real>)? navray_device::Launch for $kernel {})+
    };
}

mod batch;
mod boundary;
#[cfg(feature = "std")]
pub mod builtin;
pub mod charged;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
pub mod files;
mod flag;
mod flight;
#[cfg(feature = "std")]
mod geometry;
mod history;
#[cfg(feature = "std")]
pub mod model;
pub mod navigator;
mod opticks;
pub mod pdf;
mod photon;
pub mod process;
mod rays;
pub mod readout;
mod rules;
#[cfg(feature = "std")]
pub mod scene;
#[cfg(feature = "std")]
mod sensor;
#[cfg(feature = "std")]
mod setup;
#[cfg(feature = "std")]
mod simulation;
pub mod source;
mod stored;
mod streams;
mod tables;
mod transport;

pub use batch::{Filter, Hit};
#[cfg(feature = "std")]
pub use batch::{Photons, Tally};
pub use boundary::{Boundary, Side};
#[cfg(feature = "std")]
pub use error::PhotonError;
pub use flag::Flag;
pub use flight::{Flight, Straight};
#[cfg(feature = "std")]
pub use geometry::{DeviceGeometry, PhotonGeometry, Rays};
pub use history::{BadHistory, History};
#[cfg(feature = "std")]
pub use history::{Comparison, HistoryCounts, HistoryGroup};
pub use navray_solids::NONE;
pub use opticks::OpticksPhoton;
pub use photon::Photon;
pub use process::{OpticalProcesses, Weighting};
pub use rays::Segment;
pub use rules::Rules;
#[cfg(feature = "std")]
pub use sensor::Sensor;
#[cfg(feature = "std")]
pub use setup::{Setup, SetupError};
#[cfg(feature = "std")]
pub use simulation::{Batch, Point, Results, Settings, Simulation, Totals};
#[cfg(feature = "std")]
pub use source::Source;
pub use source::{Beam, Genstep};
pub use stored::StoredPhoton;
#[cfg(feature = "std")]
pub use tables::DeviceTables;
pub use tables::{Bulk, Tables};
pub use transport::{Records, TransportSettings};
