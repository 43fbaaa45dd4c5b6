//! Puts the material of one of ACTS's maps on a detector, by geometry id.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use navray_core::algebra::Vector3;
use navray_io::files::{self, FileError, json};

use super::entry::{Content, Entry};
use super::schema::{Geometry, Id, id_text};
use super::{HIERARCHY_KEY, VERSIONED_KEY, hierarchy_map, versioned_map};
use crate::host::document::Fault;
use crate::host::model::{Detector, DetectorBuilder};
use crate::kernel::shape::Frame;
use crate::kernel::transform::Transform;

/// What a map needs of ACTS's geometry file, and a detector does not keep; by geometry id.
#[derive(Default)]
pub struct Origins {
    /// The cylinders' frames, before any was made concentric.
    frames: HashMap<u64, Transform>,
    volumes: HashMap<u64, usize>,
}

impl Origins {
    pub(super) fn of(file: &Geometry) -> Self {
        let id = |id: &Option<Id>| id.as_ref().map_or(0, Id::packed);
        let cylinders = file.surfaces.iter().filter(|surface| surface.form == "CylinderSurface");
        Self {
            frames: cylinders.map(|it| (id(&it.geo_id), it.transform.read())).collect(),
            volumes: file.volumes.iter().map(|it| id(&it.geometry_id)).zip(0..).collect(),
        }
    }
}

/// The detector with the material of the map at `path`, which replaces any that its owners had.
pub fn with_material_map(
    detector: Detector,
    origins: &Origins,
    path: &Path,
) -> Result<Detector, FileError> {
    let text = files::read_text(path)?;
    let entries = if text.contains(VERSIONED_KEY) {
        json::parse::<versioned_map::Document>(path, &text)?.entries()
    } else if text.contains(HIERARCHY_KEY) {
        json::parse::<hierarchy_map::Document>(path, &text)?.entries()
    } else {
        let cause = format!(
            "this is no material map of ACTS's: JSON with {VERSIONED_KEY} or {HIERARCHY_KEY}"
        );
        return Err(FileError::new(path, cause));
    };
    let mut detector = detector.into_builder();
    entries
        .and_then(|entries| apply(&entries, origins, &mut detector))
        .map_err(|it| it.in_file(path))?;
    detector.build().map_err(|error| FileError::new(path, error))
}

fn apply(
    entries: &[Entry],
    origins: &Origins,
    detector: &mut DetectorBuilder,
) -> Result<(), Fault> {
    if entries.is_empty() {
        return Err(Fault::new(
            "the map holds no material; it only marks where some is to be mapped",
        ));
    }
    let mut owners: HashMap<u64, Vec<[usize; 2]>> = HashMap::new();
    for (index, volume) in detector.volumes.iter().enumerate() {
        for (place, surface) in volume.surfaces.iter().enumerate() {
            owners.entry(surface.source.unwrap_or(0)).or_default().push([index, place]);
        }
    }
    let mut seen = HashSet::new();
    for Entry { place, id, content } in entries {
        let fault =
            |cause: &str| Fault::new(format!("{} ({id}) {cause}", id_text(*id))).under(place);
        if !seen.insert((*id, matches!(content, Content::Volume(_)))) {
            return Err(fault("is listed twice"));
        }
        let unknown = |owner| {
            fault(&format!("is the geometry id of no {owner}: the map is another geometry's"))
        };
        match content {
            Content::Volume(material) => {
                let volume = origins.volumes.get(id).ok_or_else(|| unknown("volume"))?;
                detector.volumes[*volume].material = Some((*material).into());
            }
            Content::Surface(binned) => {
                let copies =
                    owners.get(id).filter(|_| *id != 0).ok_or_else(|| unknown("surface"))?;
                let frame =
                    origins.frames.get(id).copied().unwrap_or_else(|| centred(copies, detector));
                for &[volume, own] in copies {
                    let surface = &mut detector.volumes[volume].surfaces[own];
                    surface.material = binned.on(surface, &frame).map_err(|it| it.under(place))?;
                }
            }
        }
    }
    Ok(())
}

/// ACTS's frame of a concentric cylinder that came from detray's files: it is in the middle.
fn centred(copies: &[[usize; 2]], detector: &DetectorBuilder) -> Transform {
    let masks =
        copies.iter().flat_map(|&[volume, own]| &detector.volumes[volume].surfaces[own].masks);
    let cylinders = masks.filter(|mask| mask.shape.frame() == Frame::ConcentricCylinder);
    let ends = cylinders.flat_map(|mask| mask.shape.hull().z);
    let middle = ends.clone().reduce(f64::min).zip(ends.reduce(f64::max));
    Transform::at(Vector3::z() * middle.map_or(0.0, |(low, high)| low.midpoint(high)))
}
