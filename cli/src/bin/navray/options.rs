//! The options that every subcommand takes.

use clap::{Args, ValueEnum};
use navray::device::{Device, DeviceChoice, DeviceError};

#[derive(Args, Debug)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Where to compute: auto, cpu, cuda or cuda:N
    #[arg(long, global = true, default_value = "auto", display_order = 900)]
    device: DeviceChoice,
    /// The floating-point type to compute in
    #[arg(long, global = true, value_enum, default_value = "f32", display_order = 901)]
    pub precision: Precision,
    /// CPU threads; 0 means one a core
    #[arg(long, global = true, value_name = "N", default_value_t = 0, display_order = 902)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=4096))]
    pub threads: u16,
    /// The seed of all random numbers
    #[arg(long, global = true, value_name = "N", default_value_t = 0, display_order = 903)]
    pub seed: u64,
    /// Print the summary as one JSON object
    #[arg(long, global = true, display_order = 904)]
    pub json: bool,
}

impl Common {
    pub fn open_device(&self) -> Result<Device, DeviceError> {
        Device::open(self.device, self.threads.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    F32,
    F64,
}

/// Calls a function that is generic over the scalar, in the precision that the options ask for:
/// `in_precision!(common, run(arguments, common))`.
macro_rules! in_precision {
    ($common:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match $common.precision {
            $crate::options::Precision::F32 => $function::<f32>($($argument),*),
            $crate::options::Precision::F64 => $function::<f64>($($argument),*),
        }
    };
}
pub(crate) use in_precision;

/// Parses `N` finite numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let finite = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let list: Option<Vec<_>> = text.split(',').map(finite).collect();
    list.and_then(|list| list.try_into().ok())
        .ok_or(format!("give {N} numbers with commas between them"))
}
