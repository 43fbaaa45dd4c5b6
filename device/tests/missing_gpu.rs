//! What a user is told when the NVIDIA driver is there but of no use. The driver is a stand-in.

#![cfg(target_os = "linux")]

use std::process::Command;
use std::{env, fs};

use navray_device::{Device, DeviceChoice, DeviceError};

/// Sees no GPU, and takes its start-up status and its version from the environment.
const DRIVER: &str = r#"
    fn setting(name: &str) -> i32 { std::env::var(name).unwrap().parse().unwrap() }
    #[no_mangle] extern "C" fn cuInit(_: u32) -> i32 { setting("DRIVER_STATUS") }
    #[no_mangle] extern "C" fn cuDriverGetVersion(out: &mut i32) -> i32 { *out = setting("DRIVER_VERSION"); 0 }
    #[no_mangle] extern "C" fn cuDeviceGetCount(out: &mut i32) -> i32 { *out = 0; 0 }
    #[no_mangle] extern "C" fn cuGetErrorString(_: i32, out: &mut *const u8) -> i32 { *out = b"no device\0".as_ptr(); 0 }
"#;

#[test]
fn cuda_says_what_is_missing_and_auto_takes_the_cpu() {
    // A process loads its driver once, so each case is this test again in a process of its own.
    if let Ok(expected) = env::var("EXPECTED_CAUSE") {
        let error = Device::cuda(0).unwrap_err();
        assert!(error.to_string().ends_with(&format!(" GPU: {expected}")), "{error}");
        assert_eq!(matches!(error, DeviceError::TooOld(_)), expected.contains("update"));
        assert_eq!(Device::open(DeviceChoice::Auto, 3).unwrap().threads(), Some(3));
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("cuda.rs");
    fs::write(&source, DRIVER).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.arg(source).args(["--crate-type=cdylib", "-o"]).arg(folder.path().join("libcuda.so.1"));
    assert!(rustc.status().unwrap().success());

    for (status, version, cause) in [
        ("100", "12000", "the NVIDIA driver did not start: no device"),
        ("0", "11080", "the NVIDIA driver supports CUDA 11.8; update it to one for 12.0 or later"),
        ("0", "12000", "there is no cuda:0; GPUs are numbered from 0, and the driver sees 0"),
    ] {
        let run = Command::new(env::current_exe().unwrap())
            .env("LD_LIBRARY_PATH", folder.path())
            .envs([
                ("DRIVER_STATUS", status),
                ("DRIVER_VERSION", version),
                ("EXPECTED_CAUSE", cause),
            ])
            .output()
            .unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
    }
}
