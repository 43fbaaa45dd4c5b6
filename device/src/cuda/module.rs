//! One kernel, loaded on a GPU.

use std::ffi::CString;
use std::sync::Arc;

use cudarc::driver::{CudaContext, result, sys};

use super::{OrCannot, PinnedMemory, bind};
use crate::DeviceError;
use crate::allocator::{Allocation, Pool};
use crate::launch::Ptx;
use crate::panic_place::PanicPlace;

pub struct Module {
    pub name: &'static str,
    pub function: sys::CUfunction,
    handle: sys::CUmodule,
    /// A `PanicPlace` in pinned memory.
    panic_place: Allocation,
    context: Arc<CudaContext>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}
// SAFETY: as for `Send`.
unsafe impl Sync for Module {}

impl Module {
    pub fn load(context: &Arc<CudaContext>, ptx: Ptx) -> Result<Self, DeviceError> {
        let name = ptx.name;
        let text = |text: String| {
            CString::new(text).map_err(|_| DeviceError::StalePtx { kernel: name.into() })
        };
        let source = text(ptx.module()?)?;
        let panic_place =
            Allocation::of::<PanicPlace>(1, &Pool::new(PinnedMemory(context.clone())))?;
        // SAFETY: the image is PTX that ends in a NUL.
        let handle = unsafe { result::module::load_data(source.as_ptr().cast()) };
        let handle = handle.or_cannot(format_args!("compile kernel {name}"))?;
        // SAFETY: the module is loaded.
        let function = unsafe { result::module::get_function(handle, text(name.into())?) };
        let function = function.or_cannot(format_args!("find kernel {name}"))?;
        let module = Self { name, function, handle, panic_place, context: context.clone() };
        module.await_panic()?;
        Ok(module)
    }

    /// Clears the record of a panic, and hands it to the module's panic handler.
    fn await_panic(&self) -> Result<(), DeviceError> {
        let place = self.panic_place.first::<PanicPlace>();
        // SAFETY: no thread of the GPU holds the record now. The global is one pointer, and pinned
        // memory has the same address on the GPU.
        unsafe {
            (&raw mut (*place).line).write_volatile(0);
            result::module::get_global(self.handle, c"NAVRAY_PANIC_PLACE".into())
                .and_then(|(global, _)| result::memcpy_htod_sync(global, &[place as u64]))
                .and_then(|()| self.context.synchronize())
                .or_cannot(format_args!("prepare kernel {}", self.name))
        }
    }

    /// Reports, once, a panic in a launch that has ended.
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
        if bind(&self.context).is_ok() && self.context.synchronize().is_ok() {
            // SAFETY: no launch is left to use the module.
            let _ = unsafe { result::module::unload(self.handle) };
        }
    }
}
