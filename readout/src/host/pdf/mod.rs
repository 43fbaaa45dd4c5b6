//! Histograms and likelihoods.

pub(crate) mod histograms;
pub(crate) mod likelihood;
pub(crate) mod settings;
