//! The description of a detector of surfaces.

use std::collections::BTreeMap;

use navray_geometry::{Detector, SurfaceKind, SurfaceMaterial, VolumeMaterial};
use navray_jobs::Summary;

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
