//! A [`World`](crate::World) as kernels see it: every placed volume by number, with its frame.
//!
//! A particle's volume is state. [`WorldView::trace`] finds the next face along its path, and
//! [`WorldView::cross`] what lies beyond that face. Points are `f64` in both precisions, and are
//! rounded only in the frame of the solid that they are tested against. In `f32`, a solid at a layer
//! that is too thin for that precision is tested in `f64`.

mod cross;
mod locate;
#[cfg(feature = "std")]
mod pack;
mod records;
mod trace;
mod view;

pub use cross::Interface;
#[cfg(feature = "std")]
pub use pack::{DeviceWorld, MAX_VOLUMES, PackError, PlacedVolume};
pub use trace::Stop;
pub use view::{Coating, WorldView};
