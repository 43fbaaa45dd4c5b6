//! Reads ACTS's own JSON: the geometry that its `TrackingGeometryJsonConverter` writes, and its
//! material maps. [`open`](crate::open) and [`Opening`](crate::Opening) lead here.

mod binned;
mod entry;
mod hierarchy_map;
mod material;
mod material_map;
mod portals;
mod schema;
mod shapes;
mod versioned_map;

use std::collections::HashMap;
use std::path::Path;

use navray_io::files::{FileError, json};

pub use self::material_map::{Origins, with_material_map};
use self::schema::Geometry;
use crate::host::document::{Fault, each};
use crate::host::model::{Detector, DetectorBuilder, Mask, Surface, Volume};
use crate::kernel::kind::SurfaceKind;

const GEOMETRY_KEY: &str = "\"acts-geometry-volumes\"";
const HIERARCHY_KEY: &str = "\"acts-geometry-hierarchy-map\"";
const VERSIONED_KEY: &str = "\"acts-material-map\"";
/// A material map has one of these.
pub const MAP_KEYS: [&str; 2] = [HIERARCHY_KEY, VERSIONED_KEY];

/// Whether this is the text of any of ACTS's files.
pub fn is_acts(text: &str) -> bool {
    [GEOMETRY_KEY, HIERARCHY_KEY, VERSIONED_KEY].iter().any(|key| text.contains(key))
}

/// Adds the volumes in a file's text to an `empty` detector.
pub fn parse(
    path: &Path,
    text: &str,
    empty: DetectorBuilder,
) -> Result<(Detector, Origins), FileError> {
    if !text.contains(GEOMETRY_KEY) {
        let cause = "this is one of ACTS's maps by geometry id, and has no volumes; give a material \
                     map beside the geometry that TrackingGeometryJsonConverter writes";
        return Err(FileError::new(path, cause));
    }
    let file: Geometry = json::parse(path, text)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(".gz").trim_end_matches(".json").into();
    let detector = detector(&file, DetectorBuilder { name, ..empty });
    Ok((detector.map_err(|fault| fault.in_file(path))?, Origins::of(&file)))
}

fn detector(file: &Geometry, mut detector: DetectorBuilder) -> Result<Detector, Fault> {
    if file.header.version != 1 {
        let cause = format!("this is version {}, but only 1 is known", file.header.version);
        return Err(Fault::new(cause).under("acts-geometry-volumes.format-version"));
    }
    let index = Index::of(file)?;
    for (place, volume) in file.volumes.iter().enumerate() {
        detector.add(index.volume(place, volume)?);
    }
    detector.build().map_err(|error| {
        let Some(place) = error.volume else { return Fault::new(error.fault) };
        let volume = &file.volumes[place];
        let part = match error.surface {
            Some(portal) if portal < volume.portal_ids.len() => format!(".portal_ids[{portal}]"),
            Some(other) => format!(".surface_id[{}]", other - volume.portal_ids.len()),
            None => String::new(),
        };
        Fault::new(error.fault).under(format_args!("volumes[{place}]{part}"))
    })
}

/// A file, with the place of each of its ids in its list.
struct Index<'a> {
    file: &'a Geometry,
    surfaces: Places,
    portals: Places,
    volumes: Places,
}

struct Places(&'static str, HashMap<u64, usize>);

impl Places {
    fn of<T>(list: &'static str, items: &[T], id: impl Fn(&T) -> u64) -> Result<Self, Fault> {
        let mut places = HashMap::new();
        each(list, items, |place, item| match places.insert(id(item), place) {
            Some(other) => Err(Fault::new(format!("{list}[{other}] has the id {} too", id(item)))),
            None => Ok(()),
        })?;
        Ok(Self(list, places))
    }

    fn get(&self, id: u64) -> Result<usize, Fault> {
        let missing = || Fault::new(format!("none of the {} has the id {id}", self.0));
        self.1.get(&id).copied().ok_or_else(missing)
    }
}

impl<'a> Index<'a> {
    fn of(file: &'a Geometry) -> Result<Self, Fault> {
        Ok(Self {
            file,
            surfaces: Places::of("surfaces", &file.surfaces, |surface| surface.surface_id)?,
            portals: Places::of("portals", &file.portals, |portal| portal.portal_id)?,
            volumes: Places::of("volumes", &file.volumes, |volume| volume.volume_id)?,
        })
    }

    /// Its portals come first. They alone say where it is, so its bounds and children are not read.
    fn volume(&self, place: usize, entry: &schema::Volume) -> Result<Volume, Fault> {
        let places = |key: &str, ids: &[u64], among: &Places| {
            each(key, ids, |_, &id| among.get(id))
                .map_err(|fault| fault.under(format_args!("volumes[{place}]")))
        };
        let mut volume = Volume::new(&entry.name);
        volume.transform = entry.transform.read();
        for portal in places("portal_ids", &entry.portal_ids, &self.portals)? {
            volume.surfaces.push(self.portal(portal, place as u32)?);
        }
        for surface in places("surface_id", &entry.surface_id, &self.surfaces)? {
            let is_sensitive = self.file.surfaces[surface].sensitive;
            let kind = if is_sensitive { SurfaceKind::Sensitive } else { SurfaceKind::Passive };
            volume.surfaces.push(self.surface(surface, kind, None)?);
        }
        Ok(volume)
    }

    /// The surface at `place`, whole or as these `parts` of a portal.
    fn surface(
        &self,
        place: usize,
        kind: SurfaceKind,
        parts: Option<&[portals::Part]>,
    ) -> Result<Surface, Fault> {
        let entry = &self.file.surfaces[place];
        let placed = |fault: Fault| fault.under(format_args!("surfaces[{place}]"));
        let (frame, mut masks) = (entry.transform.read(), Vec::new());
        for part in parts.unwrap_or(&[portals::Part::WHOLE]) {
            let shapes = shapes::read(entry, kind, part.spans);
            let shapes = shapes.map_err(|fault| placed(fault.under("bounds")))?;
            masks.extend(shapes.into_iter().map(|shape| Mask::new(shape, part.neighbour)));
        }
        let mut surface = Surface::new(kind, frame, masks);
        surface.source = entry.geo_id.as_ref().map(schema::Id::packed).filter(|&id| id != 0);
        if shapes::is_concentric(&surface) && frame.is_rigid() {
            surface.transform = crate::kernel::transform::Transform::identity();
        }
        if let Some(material) = &entry.material {
            let material = material.read().and_then(|binned| match binned {
                Some(binned) => binned.on(&surface, &frame),
                None => Ok(None),
            });
            surface.material = material.map_err(|fault| placed(fault.under("material")))?;
        }
        Ok(surface)
    }
}
