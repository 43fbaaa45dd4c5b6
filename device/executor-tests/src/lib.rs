//! The kernels of the tests in `tests/executors`, which run on the CPU and, if there is one, a GPU.
//!
//! ```
//! use navray_executor_tests::memory::Visit;
//!
//! let device = navray_device::Device::cpu(1)?;
//! let mut visits = device.zeroed(3)?;
//! device.launch(&Visit(visits.view_mut()), 2)?;
//! assert_eq!(visits.to_vec()?, [1, 1, 0]);
//! # Ok::<(), navray_device::DeviceError>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![allow(missing_docs, reason = "a test kernel's fields are plain from its few lines")]

mod kernel;

pub use kernel::{grids, launches, maths, memory};
