//! Runs kernels on CPU threads or on an NVIDIA GPU, and owns the memory that they use.
//!
//! ```
//! use navray_core::{DeviceCopy, Kernel, View, ViewMut};
//! use navray_device::{Device, Launch};
//!
//! #[repr(C)]
//! #[derive(Clone, Copy, DeviceCopy)]
//! struct Sum<'a> {
//!     terms: View<'a, u64>,
//!     total: ViewMut<'a, u64>,
//! }
//!
//! impl Kernel for Sum<'_> {
//!     fn run(&self, index: u32) {
//!         self.total.fetch_add(0, self.terms.at(index));
//!     }
//! }
//!
//! // For the CPU alone. `kernels! { sum = Sum<'_>; }` would make it run on a GPU too.
//! impl Launch for Sum<'_> {}
//!
//! let device = Device::cpu(2)?;
//! let terms = device.upload(&[1, 2, 3])?;
//! let mut total = device.zeroed(1)?;
//! device.launch(&Sum { terms: terms.view(), total: total.view_mut() }, 3)?;
//! assert_eq!(total.to_vec()?, [6]);
//! # Ok::<(), navray_device::DeviceError>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
// The build of this crate's own kernels turns the feature on from outside.
#![cfg_attr(all(target_arch = "nvptx64", not(navray_entries)), feature(asm_experimental_arch))]

#[cfg(feature = "std")]
mod host;
mod kernel;

#[cfg(feature = "std")]
pub use host::{
    arena::{Arena, ArenaBuilder, GridSections, JaggedSections, Section},
    bins::{BinLayout, BinsBuffer},
    buffer::{Buffer, HostBuffer},
    capacity::{Capacity, RowBuffers},
    device::{Device, DeviceChoice},
    error::{Cause, CudaError, DeviceError},
    grid::GridBuffer,
    jagged::{DeviceJagged, JaggedBuffer},
    launch::Launch,
    process::ProcessBound,
    scan::PrefixSums,
    threads::Threads,
};

#[doc(hidden)]
pub mod macro_support {
    #[cfg(feature = "std")]
    pub use crate::host::launch::{Entry, Ptx};
    #[cfg(target_arch = "nvptx64")]
    pub use crate::kernel::gpu_runtime::run_thread;
    pub use navray_core::{Kernel, Precision, Real};
}
