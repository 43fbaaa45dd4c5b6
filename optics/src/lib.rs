//! Makes optical photons, moves them through detectors, and reads them out.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

mod boundary;
#[cfg(feature = "std")]
pub mod files;
mod flag;
mod flight;
mod history;
#[cfg(feature = "std")]
pub mod model;
mod opticks;
pub mod pdf;
mod photon;
pub mod process;
pub mod readout;
mod rules;
pub mod source;
mod stored;
mod streams;
mod tables;

pub use boundary::{Boundary, Side};
pub use flag::Flag;
pub use flight::{Flight, Straight};
pub use history::{BadHistory, History};
pub use navray_solids::NONE;
pub use opticks::OpticksPhoton;
pub use photon::Photon;
pub use process::{OpticalProcesses, Weighting};
pub use rules::Rules;
pub use source::Genstep;
pub use stored::StoredPhoton;
#[cfg(feature = "std")]
pub use tables::DeviceTables;
pub use tables::{Bulk, Tables};
