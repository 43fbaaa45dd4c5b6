//! Reads and writes detectors as detray's JSON files.
//!
//! A detector is one geometry file, and at most one each of homogeneous material, material maps and
//! surface grids. Each file's header tells its kind.
//!
//! ```
//! use navray_geometry::builtin::Telescope;
//! use navray_geometry::detray::{self, Packing};
//!
//! let (telescope, folder) = (Telescope::default().build()?, tempfile::tempdir()?);
//! detray::write(&telescope, folder.path(), Packing::Gzip)?;
//! assert_eq!(detray::read(folder.path())?, telescope);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod family;
mod folder;
mod geometry;
mod grids;
mod homogeneous;
mod maps;
mod schema;
mod shapes;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use navray_io::files::{FileError, Output};

use crate::host::document::{Fault, each};
use crate::host::model::{Detector, DetectorBuilder};
use folder::Parts;
use schema::{Document, Kind};

/// Reads the detector in a folder. If the folder holds several, give the geometry file instead:
/// `NAME_geometry.json` is read with the other files whose names begin with `NAME_`. A geometry
/// file that finds no material so takes that whose header names its detector.
///
/// Files may be gzipped, and may have the key names of older versions. Cylinders around the z axis
/// become [`ConcentricCylinder`](crate::shape::ConcentricCylinder)s, as in detray. Each file may
/// unpack to 1 GiB.
pub fn read(path: impl AsRef<Path>) -> Result<Detector, FileError> {
    read_into(path.as_ref(), DetectorBuilder::default())
}

/// As [`read`], but with [`DetectorBuilder::allow_gaps`].
pub fn read_with_gaps(path: impl AsRef<Path>) -> Result<Detector, FileError> {
    read_into(path.as_ref(), DetectorBuilder { allow_gaps: true, ..Default::default() })
}

pub(crate) fn read_into(path: &Path, empty: DetectorBuilder) -> Result<Detector, FileError> {
    let Parts { geometry, homogeneous, maps, grids } = Parts::read(path)?;
    let mut detector =
        geometry::read(DetectorBuilder { name: geometry.name, ..empty }, &geometry.data)
            .map_err(|fault| fault.in_file(&geometry.path))?;
    // Checking after each file tells which one is at fault.
    if let Some(file) = homogeneous {
        detector = amend(detector, &file.path, |parts| homogeneous::read(&file.data, parts))?;
    }
    if let Some(file) = maps {
        let placements = geometry::cylinder_transforms(&geometry.data);
        let apply = |parts: &mut _| maps::read(&file.data, parts, &placements);
        detector = amend(detector, &file.path, apply)?;
    }
    if let Some(file) = grids {
        detector = amend(detector, &file.path, |parts| grids::read(&file.data, parts))?;
    }
    Ok(detector)
}

fn amend(
    detector: Detector,
    file: &Path,
    change: impl FnOnce(&mut DetectorBuilder) -> Result<(), Fault>,
) -> Result<Detector, FileError> {
    let mut parts = detector.into_builder();
    change(&mut parts).map_err(|fault| fault.in_file(file))?;
    parts.build().map_err(|error| {
        let volume = error.volume.map(|volume| format!("the entry for volume {volume}"));
        let surface = error.surface.map(|surface| format!(", surface {surface}"));
        Fault { place: volume.into_iter().chain(surface).collect(), cause: error.fault.into() }
            .in_file(file)
    })
}

/// How files are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Packing {
    /// As `.json`, which detray reads.
    #[default]
    Plain,
    /// As `.json.gz`.
    Gzip,
}

/// Writes all four files into `folder`, which is made if need be, and returns their paths. None
/// appears until all are written.
///
/// Fails, naming the place, on what the format cannot hold: a user's own shape, a homogeneous
/// volume material, a material with ionisation data, or more than 4095 volumes or 2^21 - 1 surfaces.
pub fn write(
    detector: &Detector,
    folder: impl AsRef<Path>,
    packing: Packing,
) -> Result<Vec<PathBuf>, FileError> {
    let folder = folder.as_ref();
    let documents = documents(detector).map_err(|fault| fault.in_file(folder))?;
    fs::create_dir_all(folder).map_err(|cause| FileError::caused_by(folder, cause))?;
    let safe = |c: char| c.is_alphanumeric() || c == '-';
    let stem = detector.name().replace(|c| !safe(c), "_");
    let ending = if packing == Packing::Gzip { "json.gz" } else { "json" };
    let mut outputs = Vec::new();
    for (kind, text) in documents {
        let mut output = Output::create(&folder.join(format!("{stem}_{}.{ending}", kind.tag())))?;
        output.append(&text)?;
        output.flush().map_err(|cause| FileError::caused_by(output.path(), cause))?;
        outputs.push(output);
    }
    let paths = outputs.iter().map(|output| output.path().to_owned()).collect();
    outputs.into_iter().try_for_each(Output::finish)?;
    Ok(paths)
}

fn documents(detector: &Detector) -> Result<[(Kind, Vec<u8>); 4], Fault> {
    let name = detector.name();
    Ok([
        Document::text(name, Kind::Geometry, geometry::write(detector)?),
        Document::text(name, Kind::Homogeneous, homogeneous::write(detector)?),
        Document::text(name, Kind::Maps, maps::write(detector)?),
        Document::text(name, Kind::Grids, grids::write(detector)),
    ])
}

/// The volume or surface that the link named `key` points at.
fn linked<'a, T>(items: &'a mut [T], key: &str, index: usize) -> Result<&'a mut T, Fault> {
    let count = items.len();
    let dangling =
        || Fault::new(format!("{index} is out of range: there are {count} to choose from"));
    items.get_mut(index).ok_or_else(|| dangling().under(key))
}

/// Gives a surface or a volume its material.
fn set_once<T>(slot: &mut Option<T>, material: T) -> Result<(), Fault> {
    match slot.replace(material) {
        None => Ok(()),
        Some(_) => Err(Fault::new("the owner already has material, from this file or another")),
    }
}
