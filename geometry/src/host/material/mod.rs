//! Materials and their mixtures.

mod medium;
mod mixture;
mod properties;
mod table;

pub use properties::{DensityEffect, G_PER_CM3, Material, MaterialError, State};
