//! `navray info`: says what a file holds, going by its content.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use navray_core::grid::Binning;
use navray_device::Device;
use navray_io::files::{self, Content, FileError};
use navray_jobs::{Compute, Summary};
use navray_navigation::field::FieldMap;

use crate::command::describe::{bodies, detector, splines};
use crate::command::geometry;

#[derive(Args)]
pub struct Arguments {
    /// A detector, or a file of any kind that navray reads; without it, the devices
    path: Option<PathBuf>,
}

/// A kind of file that `navray info` knows.
struct Format {
    name: &'static str,
    /// Whether a file that begins with these bytes, after any gzip, is of this kind.
    begins: fn(&[u8]) -> bool,
    describe: fn(&Path) -> anyhow::Result<Summary>,
}

const FORMATS: &[Format] = &[
    Format {
        name: "a geometry file of ACTS or detray",
        begins: |start| {
            start.trim_ascii_start().starts_with(b"{") || start.starts_with("\u{feff}{".as_bytes())
        },
        describe: describe_detector,
    },
    Format {
        name: "a covfie field map",
        begins: |start| start.starts_with(&0xc04f_1eab_u32.to_le_bytes()),
        describe: describe_field_map,
    },
    Format {
        name: "a ROOT file or prepared set of splines",
        begins: navray_splines::FileKind::is_binary,
        describe: splines::describe,
    },
];

pub fn run(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    let Some(path) = &arguments.path else { return devices(compute) };
    use Content::{Detector, FieldMap, Gdml, Scene, Splines};
    // A kind that has no description of its own is named.
    describe(path).or_else(|error| match Content::of(path) {
        None | Some(Gdml | Scene | Detector | FieldMap | Splines) => Err(error),
        Some(kind) => {
            Ok(Summary::default().with("kind", kind.name()).with("taken_by", kind.taken_by()))
        }
    })
}

fn describe(path: &Path) -> anyhow::Result<Summary> {
    if let Some(geometry) = geometry::open(path)? {
        return bodies::describe(&geometry);
    }
    if navray_io::table::file_and_tree(path).1.is_some() {
        return splines::describe(path);
    }
    if !path.is_file() {
        return describe_detector(path);
    }
    let mut start = Vec::new();
    let read = files::open(path)?.take(256).read_to_end(&mut start);
    read.map_err(|cause| FileError::new(path, cause))?;
    anyhow::ensure!(!start.is_empty(), FileError::new(path, "the file is empty"));
    if let Some(format) = FORMATS.iter().find(|format| (format.begins)(&start)) {
        return (format.describe)(path);
    }
    if let Some(summary) = splines::describe_yaml(path)? {
        return Ok(summary);
    }
    // Columns of text have no mark to know them by.
    describe_field_map(path).map_err(|as_field| {
        let known: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
        let cause = format!(
            "this is none of: a GDML file, a mesh scene, {}, MaCh3's parameters or modes; nor a field map in columns ({as_field})",
            known.join(", ")
        );
        FileError::new(path, cause).into()
    })
}

fn describe_detector(path: &Path) -> anyhow::Result<Summary> {
    let mut opening = navray_geometry::Opening::default();
    opening.allow_unused_map = true;
    Ok(detector::describe(&opening.open(path)?))
}

fn describe_field_map(path: &Path) -> anyhow::Result<Summary> {
    let map = FieldMap::read(path)?;
    let spans: Vec<_> = map.axes().iter().map(Binning::span).collect();
    let text: Vec<_> = spans.iter().map(|[low, high]| format!("{low:.1} to {high:.1}")).collect();
    let strongest = map.strongest();
    Ok(Summary::default()
        .with("nodes", map.axes().iter().map(|axis| axis.cells() + 1).collect::<Vec<_>>())
        .with_text("extent_mm", spans, text.join(", "))
        .with_text("strongest_tesla", strongest, format_args!("{strongest:.4}")))
}

fn devices(compute: &Compute) -> anyhow::Result<Summary> {
    let gpus = (0..).map_while(|ordinal| Device::cuda(ordinal).ok());
    let devices = std::iter::once(Device::cpu(compute.threads()?)?).chain(gpus);
    let names: Vec<_> = devices.map(|device| device.to_string()).collect();
    let summary = Summary::default().with_text("devices", &names, names.join("\n"));
    Ok(summary.with("no_gpu", Device::cuda(0).err().map(|cause| cause.to_string())))
}
