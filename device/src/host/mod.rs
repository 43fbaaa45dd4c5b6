//! The executors and the owners of their memory, which need `std`.

mod allocator;
pub mod arena;
mod batches;
pub mod bins;
pub mod buffer;
pub mod capacity;
mod cpu;
mod cuda;
mod declare;
pub mod device;
pub mod error;
pub mod grid;
pub mod jagged;
pub mod launch;
pub mod process;
pub mod scan;
pub mod threads;
