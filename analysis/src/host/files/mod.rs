//! MaCh3's files, and the one that says what its trees' branches mean.

mod binning;
mod branches;
mod data;
mod expression;
mod fit;
mod handler;
mod node;
mod oscillator;

pub use binning::{Axis, bin_of};
pub use branches::{Branches, Quantity, Rows, Slot, Source};
pub use data::read_data;
pub use fit::Fit;
pub use handler::{Handler, Modes, Sample, Selection};
pub use node::Node;
