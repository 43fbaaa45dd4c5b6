//! Keeps in step with the other CUDA libraries in the process.

#![allow(unsafe_code)]

use cudarc::driver::result::ctx;
use cudarc::driver::{CudaContext, DriverError};
use navray::core::Space;
use navray::device::Device;

use crate::error::{Error, Result};

/// DLPack's number for CUDA's legacy default stream.
pub const DEFAULT_STREAM: u8 = 1;

/// It opens none of them, since a context takes memory on its GPU.
#[pyo3::pyfunction]
pub fn gpu_count() -> Result<u32> {
    Ok(Device::gpu_count()?)
}

/// The number of the GPU, or `None` for the CPU.
pub fn ordinal(device: &Device) -> Option<u32> {
    (0..).take_while(|_| device.is_gpu()).find(|&ordinal| device.space() == Space::gpu(ordinal))
}

/// Runs `work`, and then gives the thread its CUDA context back. CuPy and PyTorch take that for the
/// user's choice of GPU.
pub fn keeping_context<T>(work: impl FnOnce() -> T) -> T {
    let before = if Device::has_started_cuda() { ctx::get_current().ok().flatten() } else { None };
    let result = work();
    if let Some(context) = before {
        // SAFETY: it was this thread's context. If it has been lost, its owner will be told.
        let _ = unsafe { ctx::set_current(context) };
    }
    result
}

/// Waits for the [`DEFAULT_STREAM`]. navray's streams do not do so by themselves.
pub fn wait_for_default_stream(ordinal: u32) -> Result<()> {
    wait(ordinal, |context| context.default_stream().synchronize())
}

/// Waits for every library's streams.
pub fn wait_for_all_streams(ordinal: u32) -> Result<()> {
    wait(ordinal, |context| context.synchronize())
}

fn wait(
    ordinal: u32,
    how: impl FnOnce(std::sync::Arc<CudaContext>) -> Result<(), DriverError>,
) -> Result<()> {
    // What is on a GPU without that was inherited across a fork.
    if !Device::has_started_cuda() {
        return Err(navray::device::DeviceError::Inherited.into());
    }
    keeping_context(|| CudaContext::new(ordinal as usize).and_then(how)).map_err(|fault| {
        Error::device(format_args!("the CUDA driver could not wait for cuda:{ordinal}: {fault}"))
    })
}
