//! Makes optical photons, moves them through detectors, and reads them out.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

mod boundary;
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
mod photon;
pub mod process;
mod rays;
mod rules;
#[cfg(feature = "std")]
mod setup;
pub mod source;
mod stored;
mod tables;
mod transport;

pub use boundary::{Boundary, Side};
pub use flag::Flag;
pub use flight::{Flight, Straight};
#[cfg(feature = "std")]
pub use geometry::{DeviceGeometry, PhotonGeometry, Rays, Sensor};
pub use history::{BadHistory, History};
pub use navray_solids::NONE;
pub use opticks::OpticksPhoton;
pub use photon::Photon;
pub use process::{OpticalProcesses, Weighting};
pub use rays::Segment;
pub use rules::Rules;
#[cfg(feature = "std")]
pub use setup::{Setup, SetupError};
pub use source::Genstep;
pub use stored::StoredPhoton;
#[cfg(feature = "std")]
pub use tables::DeviceTables;
pub use tables::{Bulk, Tables};
pub use transport::{Records, TransportSettings};
