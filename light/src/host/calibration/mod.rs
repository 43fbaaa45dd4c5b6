//! Yields, their derivatives, and stored runs.

pub(crate) mod parameter;
pub(crate) mod scorer;
pub(crate) mod stored;
pub(crate) mod yields;
