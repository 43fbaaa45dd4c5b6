//! Allocators for GPU memory and for pinned host memory.

use std::ptr::NonNull;
use std::sync::Arc;

use cudarc::driver::{CudaContext, DriverError, result, sys};

use super::{Gpu, OrCannot, bind};
use crate::host::allocator::{Allocator, Block};
use crate::host::error::DeviceError;

pub struct GpuMemory(Arc<CudaContext>);

/// Host memory that the GPU can read and write directly, while the host does other work.
pub struct PinnedMemory(pub(super) Arc<CudaContext>);

impl Gpu {
    pub fn allocators(&self) -> (GpuMemory, PinnedMemory) {
        (GpuMemory(self.context.clone()), PinnedMemory(self.context.clone()))
    }
}

fn block(
    first: Result<*mut u8, DriverError>,
    memory: &'static str,
    bytes: usize,
) -> Result<Block, DeviceError> {
    let full = DeviceError::OutOfMemory { memory, bytes };
    if first.is_err_and(|fault| fault.0 == sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY) {
        return Err(full);
    }
    Ok(Block { first: NonNull::new(first.or_cannot("allocate memory")?).ok_or(full)?, bytes })
}

impl Allocator for GpuMemory {
    fn allocate(&self, bytes: usize) -> Result<Block, DeviceError> {
        bind(&self.0)?;
        // SAFETY: only `Pod` values are read from it.
        block(unsafe { result::malloc_sync(bytes) }.map(|first| first as *mut u8), "GPU", bytes)
    }

    unsafe fn release(&self, block: Block) {
        // If either call fails the context is lost, and the memory with it.
        if self.0.synchronize().is_ok() {
            // SAFETY: the block came from `allocate`, and no queued work is left to use it.
            let _ = unsafe { result::free_sync(block.first.as_ptr() as u64) };
        }
    }
}

impl Allocator for PinnedMemory {
    fn allocate(&self, bytes: usize) -> Result<Block, DeviceError> {
        bind(&self.0)?;
        // SAFETY: the bytes are initialised below.
        let block = block(
            unsafe { result::malloc_host(bytes, 0) }.map(<*mut _>::cast),
            "pinned host",
            bytes,
        )?;
        // SAFETY: the block has this many bytes.
        unsafe { block.first.write_bytes(0, bytes) };
        Ok(block)
    }

    unsafe fn release(&self, block: Block) {
        if self.0.synchronize().is_ok() {
            // SAFETY: the block came from `allocate`, and no queued work is left to use it.
            let _ = unsafe { result::free_host(block.first.as_ptr().cast()) };
        }
    }
}
