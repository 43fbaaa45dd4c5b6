//! Every optical process.

pub(crate) mod actor;
pub(crate) mod alone;
mod bulk;
mod complex;
pub(crate) mod directions;
pub(crate) mod facet;
pub(crate) mod film;
pub(crate) mod fresnel;
mod measured;
mod plan;
mod rough;
pub(crate) mod score;
pub(crate) mod surface;
pub(crate) mod wave;
pub(crate) mod weighting;
