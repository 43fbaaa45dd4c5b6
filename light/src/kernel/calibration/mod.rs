//! The scores of detected photons, and their sums.

pub(crate) mod replay;
pub(crate) mod yields;
