//! Arrays to and from NumPy, CuPy, PyTorch and others, on the host or a GPU, with no copy.
//!
//! All the package's `unsafe` code is here. Both sides use a GPU's primary context, but each has its
//! own streams, so an array changes hands only once the work on it is done.

#![allow(unsafe_code)]

mod abi;
mod export;
mod import;

pub use abi::Scalar;
pub use export::Memory;
pub use import::{Array, Form};
