//! Drivers, comparisons and checks, which need `std`.

pub mod compare;
pub mod geometry;
pub mod replay;
pub mod results;
pub mod settings;
#[cfg(feature = "proptest")]
pub mod strategies;
pub mod truth;
pub mod validator;
