//! Runs real kernels on every executor. `NAVRAY_REQUIRE_GPU=1` makes a missing GPU a failure.

mod grid_cases;
mod grid_laws;
mod launches;
mod maths;
mod memory;
mod streams;

use navray_device::{Device, DeviceError};

/// Runs `test` on the CPU, and on the GPU if there is one.
fn on_every_device(test: impl Fn(&Device) -> Result<(), DeviceError>) {
    for device in Device::all_for_test() {
        println!("on {device}");
        test(&device).unwrap();
    }
}
