//! One kernel, loaded for one stream.

use std::ffi::CString;
use std::sync::Arc;

use cudarc::driver::{CudaStream, result, sys};

use super::{OrCannot, PinnedMemory, bind};
use crate::host::allocator::{Allocation, Pool};
use crate::host::error::DeviceError;
use crate::host::launch::Ptx;
use crate::kernel::panic_place::PanicPlace;

/// The panic handler finds its record through a global of the module. So that a panic is reported
/// to the stream that it happened on, no two streams share a module.
pub struct Module {
    pub name: &'static str,
    pub function: sys::CUfunction,
    handle: sys::CUmodule,
    /// A `PanicPlace` in pinned memory.
    panic_place: Allocation,
    stream: Arc<CudaStream>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}

impl Module {
    /// Has the driver compile the kernel, or take it from its cache.
    pub fn load(stream: &Arc<CudaStream>, ptx: Ptx) -> Result<Self, DeviceError> {
        let (name, context) = (ptx.name, stream.context());
        let text = |text: String| {
            CString::new(text).map_err(|_| DeviceError::StalePtx { kernel: name.into() })
        };
        let source = text(ptx.module()?)?;
        let panic_place =
            Allocation::of::<PanicPlace>(1, &Pool::new(PinnedMemory(context.clone())))?;
        bind(context)?;
        // SAFETY: the image is PTX that ends in a NUL.
        let handle = unsafe { result::module::load_data(source.as_ptr().cast()) };
        let handle = handle.or_cannot(format_args!("compile kernel {name}"))?;
        // SAFETY: the module is loaded.
        let function = unsafe { result::module::get_function(handle, text(name.into())?) };
        let function = function.or_cannot(format_args!("find kernel {name}"))?;
        let module = Self { name, function, handle, panic_place, stream: stream.clone() };
        module.await_panic()?;
        Ok(module)
    }

    /// Clears the record of a panic, and hands it to the module's panic handler.
    fn await_panic(&self) -> Result<(), DeviceError> {
        let place = self.panic_place.first::<PanicPlace>();
        let (address, stream) = ([place as u64], self.stream.cu_stream());
        // SAFETY: no thread of the GPU holds the record now. The global is one pointer, pinned
        // memory has the same address on the GPU, and `address` outlives the copy.
        unsafe {
            (&raw mut (*place).line).write_volatile(0);
            result::module::get_global(self.handle, c"NAVRAY_PANIC_PLACE".into())
                .and_then(|(global, _)| result::memcpy_htod_async(global, &address, stream))
                .and_then(|()| self.stream.synchronize())
                .or_cannot(format_args!("prepare kernel {}", self.name))
        }
    }

    pub fn has_panicked(&self) -> bool {
        // SAFETY: the record is initialised plain data.
        unsafe { (&raw const (*self.panic_place.first::<PanicPlace>()).line).read_volatile() != 0 }
    }

    /// Reports, once, a panic in an earlier launch. The stream must be idle.
    pub fn check(&self) -> Result<(), DeviceError> {
        // SAFETY: the record is initialised plain data.
        let PanicPlace { line, column, file_len, file } =
            unsafe { self.panic_place.first::<PanicPlace>().read_volatile() };
        if line == 0 {
            return Ok(());
        }
        self.await_panic()?;
        let file = String::from_utf8_lossy(file.get(..file_len as usize).unwrap_or_default());
        Err(DeviceError::KernelPanic {
            kernel: self.name.into(),
            place: format!("{file}:{line}:{column}"),
        })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if self.stream.synchronize().is_ok() {
            // SAFETY: no launch is left to use the module.
            let _ = unsafe { result::module::unload(self.handle) };
        }
    }
}
