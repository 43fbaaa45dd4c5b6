//! Photons in trees of volumes.

mod faces;
mod layers;
mod leaks;
mod rays;
mod sensors;
mod support;
mod transport;
