//! Photons in trees of volumes.

mod faces;
mod leaks;
mod rays;
mod support;
mod transport;
