//! Makes optical photons, moves them through detectors, and reads them out.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

mod boundary;
mod flag;
mod flight;
mod photon;
mod stored;

pub use boundary::{Boundary, Side};
pub use flag::Flag;
pub use flight::{Flight, Straight};
pub use navray_solids::NONE;
pub use photon::Photon;
pub use stored::StoredPhoton;
