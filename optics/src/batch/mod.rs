//! Photons that stay on a device, and what can be done with them there.

mod kernels;
#[cfg(feature = "std")]
mod photons;
mod prefix;
#[cfg(feature = "std")]
mod rounds;
mod selection;
mod tally;

pub use kernels::Hit;
#[cfg(feature = "std")]
pub use photons::Photons;
#[cfg(feature = "std")]
pub(crate) use photons::enqueue_download;
#[cfg(feature = "std")]
pub(crate) use prefix::enqueue_prefix_sums;
#[cfg(feature = "std")]
pub(crate) use rounds::Rounds;
pub use selection::Filter;
#[cfg(feature = "std")]
pub(crate) use selection::Selection;
#[cfg(feature = "std")]
pub(crate) use tally::PendingTally;
#[cfg(feature = "std")]
pub use tally::Tally;
