//! The DETECTOR argument, and a detector's description.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use crate::command::summary::Summary;
use crate::geometry::{Detector, Opening, SurfaceKind, SurfaceMaterial, VolumeMaterial};
use crate::io::files::FileError;
use crate::optics::PhotonGeometry;

/// The help on DETECTOR for the commands that take any geometry.
pub const WITH_BODIES: &str = "A GDML file, a mesh scene, ACTS's geometry JSON, a folder of detray \
    JSON files, its geometry file, or one of tank, toy, toy7, wire-chamber, straw-chamber and telescope";

#[derive(Args)]
pub struct DetectorArgument {
    /// ACTS's geometry JSON, a folder of detray JSON files, its geometry file, or one of toy, toy7,
    /// wire-chamber, straw-chamber and telescope
    detector: PathBuf,
    /// One of ACTS's JSON material maps, which gives surfaces their material by geometry id
    #[arg(long, value_name = "FILE")]
    material_map: Option<PathBuf>,
}

impl DetectorArgument {
    pub fn open(&self) -> Result<Detector, FileError> {
        self.read(false)
    }

    fn read(&self, allow_gaps: bool) -> Result<Detector, FileError> {
        let mut opening = Opening::default();
        (opening.material_map, opening.allow_gaps) = (self.material_map.clone(), allow_gaps);
        opening.open(&self.detector)
    }

    /// The GDML file or mesh scene that was given in place of a detector, if one was.
    pub fn bodies(&self) -> Result<Option<PhotonGeometry>, FileError> {
        match (crate::command::bodies::open(&self.detector)?, &self.material_map) {
            (Some(_), Some(map)) => {
                Err(FileError::new(map, "a material map is not for GDML files and mesh scenes"))
            }
            (bodies, _) => Ok(bodies),
        }
    }

    /// Also takes a detector that is refused for its gaps, and gives that refusal with it.
    pub fn open_with_gaps(&self) -> Result<(Detector, Option<FileError>), FileError> {
        match self.open() {
            Ok(detector) => Ok((detector, None)),
            Err(refusal) => match self.read(true) {
                Ok(detector) => Ok((detector, Some(refusal))),
                Err(_) => Err(refusal),
            },
        }
    }

    /// The detector and its material map, as they were given.
    pub fn text(&self) -> (String, Option<String>) {
        let text = |path: &PathBuf| path.display().to_string();
        (text(&self.detector), self.material_map.as_ref().map(text))
    }
}

pub fn describe(detector: &Detector) -> Summary {
    let surfaces = || detector.surfaces().map(|(_, surface)| surface);
    let kinds = surfaces().map(|surface| match surface.kind {
        SurfaceKind::Portal => "portal",
        SurfaceKind::Sensitive => "sensitive",
        SurfaceKind::Passive => "passive",
    });
    let shapes = surfaces().map(|surface| surface.masks[0].shape.name());
    let on_surfaces = surfaces().flat_map(|surface| &surface.material).map(|found| match found {
        SurfaceMaterial::Rod { .. } => "rods",
        SurfaceMaterial::Map { .. } => "surface_maps",
        _ => "slabs",
    });
    let volumes = detector.volumes();
    let in_volumes = volumes.iter().flat_map(|volume| &volume.material).map(|found| match found {
        VolumeMaterial::Map { .. } => "volume_maps",
        _ => "filled_volumes",
    });
    Summary::default()
        .with("detector", detector.name())
        .with("volumes", volumes.len())
        .with("surfaces", detector.surface_count())
        .with("kinds", counts(kinds))
        .with("shapes", counts(shapes))
        .with("material", counts(on_surfaces.chain(in_volumes)))
        .with("stored_grids", volumes.iter().map(|volume| volume.stored_grids.len()).sum::<usize>())
        .with("geometry_ids", detector.geometry_ids().is_some())
        .with_extent(detector.extent().components)
}

fn counts(names: impl Iterator<Item = &'static str>) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}
