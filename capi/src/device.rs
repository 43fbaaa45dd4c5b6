//! The processor that does the work.

use std::ffi::{CString, c_char};

use navray_device::ProcessBound;
use navray_jobs::Compute;

use crate::arguments::{Out, Owned, create, lend, required, text};
use crate::error::{Result, Status, free, guard};
use crate::texts::{Text, c_string};

pub struct Device {
    inner: ProcessBound<navray_device::Device>,
    pub warning: Option<String>,
    warnings: Vec<Text>,
    name: CString,
}

impl Device {
    pub fn inner(&self) -> Result<&navray_device::Device> {
        Ok(self.inner.get()?)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn navray_device_open(
    name: *const c_char,
    threads: u32,
    device: Out<Owned<Device>>,
) -> Status {
    create(device, "device", || {
        // SAFETY: the header asks for a C string.
        let name = required(unsafe { text(name, "name") }?, "name")?;
        let mut compute = Compute::default();
        (compute.device, compute.threads) = (Some(name.parse()?), threads);
        let (inner, warning) = compute.open_device()?;
        let (name, warnings) = (c_string(inner.name()), Text::list(warning.as_slice()));
        Ok(Device { inner: inner.into(), warning, warnings, name })
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_device_name(device: Option<&Device>, name: Out<*const c_char>) -> Status {
    guard(|| {
        required(name, "name")?.write(required(device, "device")?.name.as_ptr());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn navray_device_warnings(
    device: Option<&Device>,
    warnings: Out<*const Text>,
    count: Out<usize>,
) -> Status {
    guard(|| lend(&required(device, "device")?.warnings, warnings, "warnings", count))
}

#[unsafe(no_mangle)]
extern "C" fn navray_device_free(device: Owned<Device>) {
    free(device);
}
