//! Turns solids into the programs that kernels run.

pub(crate) mod sheet;
pub(crate) mod table;
