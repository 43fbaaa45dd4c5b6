//! The processor that does the work.

use std::ffi::{CString, c_char};

use crate::arguments::{Out, Owned, create, required, text};
use crate::error::{Error, Status, free, guard};
use crate::texts::c_string;

/// More is a mistake, such as a -1.
const MOST_THREADS: u32 = 4096;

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
        let choice = required(unsafe { text(name, "name") }?, "name")?.parse()?;
        if threads > MOST_THREADS {
            let message = format!("`threads` is {threads}, but must be from 0 to {MOST_THREADS}");
            return Err(Error::argument(message));
        }
        let inner = navray_device::Device::open(choice, threads as usize)?;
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
