//! The workloads that `navray bench` and the criterion benchmarks share, and how they are timed.
//!
//! ```
//! use navray_benches::{BenchResult, Timing};
//! use navray_device::Device;
//!
//! let (device, mut sum) = (Device::cpu(1)?, 0.0);
//! let time = Timing::QUICK.on_device(&device, || {
//!     sum = (0..1000).map(f64::from).map(f64::sqrt).sum();
//!     Ok(())
//! })?;
//! println!("{}", BenchResult::new("roots", &device, 1000, time).with_checksum("sum", sum));
//! # Ok::<(), navray_device::DeviceError>(())
//! ```

#![forbid(unsafe_code)]

pub mod fits;
pub mod photons;
mod result;
pub mod splines;
mod timing;
pub mod tracks;

pub use result::BenchResult;
pub use timing::Timing;
