//! The executor that runs kernels on an NVIDIA GPU, through the driver alone.

mod forwarder;
mod library;
mod memory;
mod module;
mod stream;

use std::sync::Arc;

use cudarc::driver::{CudaContext, DriverError, result, sys};

pub use library::is_started;
use memory::PinnedMemory;
pub use stream::Stream;

use crate::host::error::{Cause, CudaError, DeviceError};

/// As the driver reports it: 1000 times the major version plus 10 times the minor.
const OLDEST_DRIVER: i32 = 12_000;
const OLDEST_COMPUTE_CAPABILITY: (i32, i32) = (7, 0);

/// One GPU's primary context, which other CUDA libraries in the process share.
pub struct Gpu {
    context: Arc<CudaContext>,
}

impl Gpu {
    pub fn count() -> Result<u32, DeviceError> {
        library::start()?;
        let mut version = 0;
        // SAFETY: the call only writes the version.
        unsafe { sys::cuDriverGetVersion(&mut version) }.result().or_cannot("tell its version")?;
        if version < OLDEST_DRIVER {
            let (major, minor) = (version / 1000, version % 1000 / 10);
            return Err(DeviceError::TooOld(format!(
                "the NVIDIA driver supports CUDA {major}.{minor}; update it to one for 12.0 or later"
            )));
        }
        Ok(CudaContext::device_count().or_cannot("count the GPUs")? as u32)
    }

    /// Opens a GPU, or says what is missing.
    pub fn open(ordinal: u32) -> Result<Arc<Self>, DeviceError> {
        let count = Self::count()?;
        if ordinal >= count {
            return Err(DeviceError::NoGpu(format!(
                "there is no cuda:{ordinal}; GPUs are numbered from 0, and the driver sees {count}"
            )));
        }
        let context = CudaContext::new(ordinal as usize).or_cannot("open the GPU")?;
        let (major, minor) = context.compute_capability().or_cannot("describe the GPU")?;
        if (major, minor) < OLDEST_COMPUTE_CAPABILITY {
            return Err(DeviceError::TooOld(format!(
                "cuda:{ordinal} has compute capability {major}.{minor}; 7.0 or later is needed"
            )));
        }
        Ok(Arc::new(Self { context }))
    }

    pub fn ordinal(&self) -> u32 {
        self.context.ordinal() as u32
    }

    pub fn name(&self) -> Result<String, DeviceError> {
        self.context.name().or_cannot("name the GPU")
    }

    pub fn multiprocessors(&self) -> Result<u32, DeviceError> {
        let count = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
        Ok(self.context.attribute(count).or_cannot("describe the GPU")? as u32)
    }

    pub fn free_memory(&self) -> Result<usize, DeviceError> {
        bind(&self.context)?;
        Ok(result::mem_get_info().or_cannot("measure free memory")?.0)
    }
}

/// Every driver call acts on the calling thread's current context.
fn bind(context: &CudaContext) -> Result<(), DeviceError> {
    context.bind_to_thread().or_cannot("select the GPU")
}

fn describe(fault: DriverError) -> String {
    fault
        .error_string()
        .map_or(format!("{:?}", fault.0), |text| text.to_string_lossy().into_owned())
}

trait OrCannot<T> {
    fn or_cannot(self, action: impl std::fmt::Display) -> Result<T, DeviceError>;
}

impl<T> OrCannot<T> for Result<T, DriverError> {
    fn or_cannot(self, action: impl std::fmt::Display) -> Result<T, DeviceError> {
        self.map_err(|fault| DeviceError::Driver {
            action: action.to_string(),
            cause: Cause::new(CudaError { code: fault.0 as u32, description: describe(fault) }),
        })
    }
}
