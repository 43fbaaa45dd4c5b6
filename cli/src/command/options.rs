//! The options that every subcommand takes.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::bail;
use clap::{ArgMatches, Args, ValueEnum};

use crate::command::commands::Photocathode;
use crate::device::{Device, DeviceChoice, DeviceError};

/// The options of any subcommand that name what it writes. All other paths are read.
const OUTPUTS: &str = "out hits hit_events seq weights record sensors channels gensteps_out \
    final_states material_steps material_totals gradient histograms report";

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
    /// Warns if `auto` passes over a GPU that is there, since the run will be far slower.
    pub fn open_device(&self) -> Result<Device, DeviceError> {
        if self.device != DeviceChoice::Auto {
            return Device::open(self.device, self.threads.into());
        }
        Device::cuda(0).or_else(|cause| {
            if !matches!(cause, DeviceError::NoGpu(_)) {
                let _ = writeln!(io::stderr(), "warning: running on the CPU: {cause}");
            }
            Device::cpu(self.threads.into())
        })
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
            $crate::command::options::Precision::F32 => $function::<f32>($($argument),*),
            $crate::command::options::Precision::F64 => $function::<f64>($($argument),*),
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

/// Fails if the command line names one file as an input and as an output, by whatever paths.
pub fn check_inputs_are_kept(matches: &ArgMatches) -> anyhow::Result<()> {
    if let Some((_, inner)) = matches.subcommand() {
        return check_inputs_are_kept(inner);
    }
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for id in matches.ids().map(clap::Id::as_str) {
        let plain = matches.try_get_many::<PathBuf>(id).into_iter().flatten().flatten();
        let films = matches.try_get_many::<Photocathode>(id).into_iter().flatten().flatten();
        // A terminal or a pipe may be both read and written.
        let stored = (plain.chain(films.map(|film| &film.table)))
            .filter(|path| path.is_file() || path.is_dir())
            .filter_map(|path| Some((path, path.canonicalize().ok()?)));
        let is_output = OUTPUTS.split(' ').any(|output| output == id);
        if is_output { &mut outputs } else { &mut inputs }.extend(stored);
    }
    for (output, place) in outputs {
        if let Some((input, _)) = inputs.iter().find(|input| input.1 == place) {
            bail!(
                "{}: this output would overwrite the input {}",
                output.display(),
                input.display()
            );
        }
    }
    Ok(())
}
