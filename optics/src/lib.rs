//! Makes optical photons, moves them through detectors, and reads them out.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

mod boundary;
#[cfg(feature = "std")]
pub mod files;
mod flag;
mod flight;
mod history;
mod opticks;
mod photon;
pub mod source;
mod stored;

pub use boundary::{Boundary, Side};
pub use flag::Flag;
pub use flight::{Flight, Straight};
pub use history::{BadHistory, History};
pub use navray_solids::NONE;
pub use opticks::OpticksPhoton;
pub use photon::Photon;
pub use source::Genstep;
pub use stored::StoredPhoton;
