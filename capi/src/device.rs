//! The processor that does the work.

use std::ffi::{CString, c_char};

use navray_jobs::Compute;

use crate::arguments::{Out, Owned, create, required, text};
use crate::error::{Status, free, guard};
use crate::texts::c_string;

pub struct Device {
    pub inner: navray_device::Device,
    name: CString,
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
        let (inner, _) = compute.open_device()?;
        Ok(Device { name: c_string(inner.name()), inner })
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
extern "C" fn navray_device_free(device: Owned<Device>) {
    free(device);
}
