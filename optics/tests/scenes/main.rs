//! Mesh scenes: their files, and photons in them.

mod files;
mod leaks;
mod photons;
