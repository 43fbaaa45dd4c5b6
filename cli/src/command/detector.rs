//! The DETECTOR argument, and a detector's description.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use crate::command::summary::Summary;
use crate::core::files::FileError;
use crate::geometry::{Detector, SurfaceKind, SurfaceMaterial, VolumeMaterial, detray};
use crate::optics::PhotonGeometry;

/// The help on DETECTOR for the commands that take any geometry.
pub const WITH_BODIES: &str = "A GDML file, a mesh scene, a folder of detray JSON files, its geometry \
    file, or one of tank, toy, toy7, wire-chamber, straw-chamber and telescope";

#[derive(Args)]
pub struct DetectorArgument {
    /// A folder of detray JSON files, its geometry file, or one of toy, toy7, wire-chamber,
    /// straw-chamber and telescope
    detector: PathBuf,
}

impl DetectorArgument {
    pub fn open(&self) -> Result<Detector, FileError> {
        crate::geometry::open(&self.detector)
    }

    /// The GDML file or mesh scene that was given in place of a detector, if one was.
    pub fn bodies(&self) -> Result<Option<PhotonGeometry>, FileError> {
        crate::command::bodies::open(&self.detector)
    }

    /// Also takes a detector that is refused for its gaps, and gives that refusal with it.
    pub fn open_with_gaps(&self) -> Result<(Detector, Option<FileError>), FileError> {
        match self.open() {
            Ok(detector) => Ok((detector, None)),
            Err(refusal) => match detray::read_with_gaps(&self.detector) {
                Ok(detector) => Ok((detector, Some(refusal))),
                Err(_) => Err(refusal),
            },
        }
    }

    /// As it was given.
    pub fn text(&self) -> String {
        self.detector.display().to_string()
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
        .with_extent(extent(detector))
}

fn counts(names: impl Iterator<Item = &'static str>) -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

/// The ends in x, y and z of a box around all the portals.
fn extent(detector: &Detector) -> [[f64; 2]; 3] {
    let mut spans = [[f64::INFINITY, -f64::INFINITY]; 3];
    for (_, portal) in detector.volumes().iter().flat_map(|volume| volume.portals()) {
        for corner in portal.masks.iter().flat_map(|mask| mask.shape.hull().vertices()) {
            for ([low, high], &value) in spans.iter_mut().zip(&portal.transform.to_global(corner)) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
    }
    spans
}
