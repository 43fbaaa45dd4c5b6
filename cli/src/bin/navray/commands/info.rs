//! `navray info`: says what a file holds, going by its content.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use navray::core::files::{self, FileError};
use navray::device::Device;

use crate::options::Common;
use crate::summary::Summary;

#[derive(Args)]
pub struct Arguments {
    /// What to describe; without it, the devices
    path: Option<PathBuf>,
}

/// A kind of file that `navray info` knows.
struct Format {
    name: &'static str,
    /// Whether a file that begins with these bytes, after any gzip, is of this kind.
    begins: fn(&[u8]) -> bool,
    describe: fn(&Path) -> anyhow::Result<Summary>,
}

const FORMATS: &[Format] = &[];

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let Some(path) = &arguments.path else { return devices(common) };
    let mut start = Vec::new();
    let read = files::open(path)?.take(256).read_to_end(&mut start);
    read.map_err(|cause| FileError::new(path, cause))?;
    let format = FORMATS.iter().find(|format| (format.begins)(&start)).ok_or_else(|| {
        let known: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
        FileError::new(path, format!("this is none of: {}", known.join(", ")))
    })?;
    (format.describe)(path)
}

fn devices(common: &Common) -> anyhow::Result<Summary> {
    let gpus = (0..).map_while(|ordinal| Device::cuda(ordinal).ok());
    let devices = std::iter::once(Device::cpu(common.threads.into())?).chain(gpus);
    let names: Vec<_> = devices.map(|device| device.to_string()).collect();
    let summary = Summary::default().with("version", env!("CARGO_PKG_VERSION"));
    let summary = summary.with_text("devices", &names, names.join("\n"));
    Ok(summary.with("no_gpu", Device::cuda(0).err().map(|cause| cause.to_string())))
}
