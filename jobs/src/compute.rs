//! The options that every job takes.

use anyhow::{Result, ensure};
use clap::Args;
use navray_device::{Device, DeviceChoice};
use serde::{Deserialize, Serialize};

use crate::precision::Precision;
use crate::written::Written;

/// More is a mistake, such as a -1.
const MOST_THREADS: u32 = 4096;

/// Where and how a job computes.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Common options")]
#[serde(default)]
#[non_exhaustive]
pub struct Compute {
    /// Where to compute: auto, cpu, cuda or cuda:N [default: auto]
    #[arg(long, global = true, display_order = 900)]
    pub device: Option<Written<DeviceChoice>>,
    /// The floating-point type to compute in
    #[arg(long, global = true, value_enum, default_value_t, display_order = 901)]
    pub precision: Precision,
    /// CPU threads; 0 means one a core
    #[arg(long, global = true, value_name = "N", default_value_t, display_order = 902)]
    pub threads: u32,
    /// The seed of all random numbers
    #[arg(long, global = true, value_name = "N", default_value_t, display_order = 903)]
    pub seed: u64,
}

impl Compute {
    /// The number of threads, if it is in range.
    pub fn threads(&self) -> Result<usize> {
        let threads = self.threads;
        ensure!(
            threads <= MOST_THREADS,
            "--threads is {threads}, but must be from 0 to {MOST_THREADS}"
        );
        Ok(threads as usize)
    }

    /// The device, with a warning if `auto` passed over a GPU or a driver that is there: the run
    /// will be far slower.
    pub fn open_device(&self) -> Result<(Device, Option<String>)> {
        let choice = self.device.as_deref().copied().unwrap_or_default();
        let (device, fault) = Device::open_or_fall_back(choice, self.threads()?)?;
        Ok((device, fault.map(|cause| format!("running on the CPU: {cause}"))))
    }
}
