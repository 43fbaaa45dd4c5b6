//! The files of photons.

pub mod npy;
