//! Makes the file's changes to a world.

use std::collections::{BTreeMap, HashSet};

use navray_solids::{Border, OpticalSurface, PlacementId, Properties, World};

use super::names::Names;
use super::values::{Form, Known, OF_MATERIALS, OF_SURFACES, Value, form_of};
use super::{Document, Entry, Sensor};
use crate::host::model::world::in_use;

/// Of table points, skins and borders. A pattern repeats its entry for all that it matches.
const MOST_CHANGES: usize = 1 << 24;

/// A place in the file, and the cause.
type Fault = (String, String);

fn at(place: impl Into<String>) -> impl FnOnce(String) -> Fault {
    |cause| (place.into(), cause)
}

struct Editor<'a> {
    world: &'a mut World,
    materials: Names<usize>,
    surfaces: Names<usize>,
    volumes: Names<usize>,
    tags: Names<usize>,
    changes: Changes,
}

#[derive(Default)]
struct Changes(usize);

impl Changes {
    fn add(&mut self, count: usize) -> Result<(), String> {
        self.0 = self.0.saturating_add(count);
        if self.0 > MOST_CHANGES {
            return Err(format!(
                "the file sets more than {MOST_CHANGES} table points, skins and borders in all"
            ));
        }
        Ok(())
    }

    fn set(
        &mut self,
        properties: &mut Properties,
        known: &Known,
        name: &str,
        value: Option<&Value>,
    ) -> Result<(), String> {
        let earlier = properties.remove(name);
        // What navray does not use may be removed all the same.
        if value.is_some() || earlier.is_none() {
            let form = form_of(name, known)?;
            if let Some(value) = value {
                let property = value.property(form, earlier.as_ref())?;
                self.add(property.values().count())?;
                properties.insert(name.into(), property);
            }
        }
        self.add(1)
    }
}

/// A scintillator with numbered spectra uses no fast and slow values, and one with only the latter
/// spectra uses no numbered values.
fn check_family(name: &str, properties: &Properties) -> Result<(), String> {
    let is_older =
        |name: &str| ["FAST", "SLOW", "YIELDRATIO"].iter().any(|it| name.starts_with(it));
    let is_numbered =
        |name: &str| name.starts_with("SCINTILLATION") && name.ends_with(['1', '2', '3']);
    let spectra = || properties.keys().filter(|key| key.contains("COMPONENT"));
    let numbered = spectra().find(|key| is_numbered(key));
    match (numbered, spectra().find(|key| is_older(key))) {
        (Some(spectrum), _) if is_older(name) => {
            Err(format!("it has no effect beside {spectrum}; set the numbered properties"))
        }
        (None, Some(spectrum)) if is_numbered(name) => {
            Err(format!("it has no effect beside {spectrum}; set the FAST and SLOW properties"))
        }
        _ => Ok(()),
    }
}

impl Document {
    pub(super) fn apply(&self, world: &mut World) -> Result<(), Fault> {
        let mut editor = Editor::new(world);
        for (pattern, entry) in &self.materials {
            editor.set_materials(pattern, entry)?;
        }
        let skins = self.skins.iter().map(|skin| &skin.surface);
        let used: HashSet<_> = skins.chain(self.borders.iter().map(|it| &it.surface)).collect();
        for (pattern, entry) in &self.surfaces {
            if used.contains(pattern) && !editor.surfaces.has(pattern) {
                editor.add_surface(pattern, entry).map_err(at(format!("surfaces.{pattern}")))?;
            }
            editor.set_surfaces(pattern, entry)?;
        }
        for (number, skin) in self.skins.iter().enumerate() {
            let surface = editor.surface(&skin.surface);
            (surface.and_then(|surface| editor.wrap(&skin.volumes, &skin.tag, surface)))
                .map_err(at(format!("skins[{number}]")))?;
        }
        editor.add_borders(&self.borders)?;
        editor.add_sensors(&self.sensors)
    }
}

impl<'a> Editor<'a> {
    fn new(world: &'a mut World) -> Self {
        let used = in_use(world);
        let placed = || world.volumes.iter().zip(0..).filter(|&(_, index)| used.volumes[index]);
        let mut volumes =
            Names::new("placed volume", placed().map(|(it, index)| (&*it.name, index)));
        // A reflected placement holds a volume of its own.
        for (volume, index) in placed() {
            if let Some(original) = volume.name.strip_suffix("_refl") {
                volumes.add(original, index);
            }
        }
        let tags = placed().flat_map(|(volume, index)| {
            let tags = volume.auxiliary.iter().filter(|tag| tag.kind == "SensDet");
            tags.map(move |tag| (&*tag.value, index))
        });
        let materials =
            world.substances.iter().zip(0..).filter(|&(_, index)| used.materials[index]);
        Self {
            materials: Names::new(
                "placed material",
                materials.map(|(it, index)| (&*it.name, index)),
            ),
            surfaces: Names::new("surface", world.surfaces.iter().map(|it| &*it.name).zip(0..)),
            tags: Names::new("SensDet tag", tags),
            volumes,
            changes: Changes::default(),
            world,
        }
    }

    fn set_materials(&mut self, pattern: &str, entry: &Entry) -> Result<(), Fault> {
        for index in self.materials.find(pattern).map_err(at("materials"))? {
            let properties = &mut self.world.substances[index].properties;
            let place = |name| at(format!("materials.{pattern}.{name}"));
            // The speed that the material had was that of its old index.
            if entry.contains_key("RINDEX") && !entry.contains_key("GROUPVEL") {
                properties.remove("GROUPVEL");
            }
            for (name, value) in entry {
                (self.changes.set(properties, &OF_MATERIALS, name, value.as_ref()))
                    .map_err(place(name))?;
            }
            for (name, _) in entry.iter().filter(|(_, value)| value.is_some()) {
                check_family(name, properties).map_err(place(name))?;
            }
        }
        Ok(())
    }

    fn add_surface(&mut self, name: &str, entry: &Entry) -> Result<(), String> {
        if let Some(key) = ["model", "finish", "type"].iter().find(|key| !entry.contains_key(**key))
        {
            return Err(format!("the geometry has no such surface, and a new one needs a {key}"));
        }
        let is_glisur = matches!(&entry["model"], Some(Value::Word(model)) if model == "glisur");
        let mut surface = OpticalSurface::new(name);
        // Smooth, whether it is a polish or a sigma alpha.
        surface.value = if is_glisur { 1.0 } else { 0.0 };
        self.surfaces.add(name, self.world.surfaces.len());
        self.world.surfaces.push(surface);
        Ok(())
    }

    fn set_surfaces(&mut self, pattern: &str, entry: &Entry) -> Result<(), Fault> {
        let hint = |cause| format!("{cause}. A new surface must be named in skins or borders");
        for index in self.surfaces.find(pattern).map_err(hint).map_err(at("surfaces"))? {
            for (key, value) in entry {
                (self.set_surface(index, key, value.as_ref()))
                    .map_err(|cause| (format!("surfaces.{pattern}.{key}"), cause))?;
            }
        }
        Ok(())
    }

    fn set_surface(
        &mut self,
        index: usize,
        key: &str,
        value: Option<&Value>,
    ) -> Result<(), String> {
        let surface = &mut self.world.surfaces[index];
        let (field, names) = match (key, value) {
            ("model", _) => (&mut surface.model, OpticalSurface::MODELS),
            ("finish", _) => (&mut surface.finish, OpticalSurface::FINISHES),
            ("type", _) => (&mut surface.kind, OpticalSurface::TYPES),
            ("value", Some(Value::Number(number))) => {
                surface.value = *number;
                return Ok(());
            }
            ("value", _) => return Err("it must be a number".into()),
            _ => return self.changes.set(&mut surface.properties, &OF_SURFACES, key, value),
        };
        match value {
            Some(Value::Word(word)) if names.split(' ').any(|name| name == word) => {
                field.clone_from(word);
                Ok(())
            }
            _ => Err(format!("it must be one of {}", names.replace(' ', ", "))),
        }
    }

    /// Of several with one name, GDML means the first.
    fn surface(&mut self, name: &str) -> Result<usize, String> {
        if name.contains('*') {
            return Err(format!("\"{name}\" must name one surface, with no *"));
        }
        Ok(self.surfaces.find(name)?[0])
    }

    fn wrap(
        &mut self,
        volumes: &Option<String>,
        tag: &Option<String>,
        surface: usize,
    ) -> Result<(), String> {
        let found = match (volumes, tag) {
            (Some(pattern), None) => self.volumes.find(pattern)?,
            (None, Some(pattern)) => self.tags.find(pattern)?,
            _ => return Err("give either volumes or tag".into()),
        };
        self.changes.add(found.len())?;
        found.into_iter().for_each(|index| self.world.volumes[index].skin = Some(surface));
        Ok(())
    }

    fn add_borders(&mut self, borders: &[super::Border]) -> Result<(), Fault> {
        /// What one border takes in memory, in table points.
        const COST: usize = 8;
        if borders.is_empty() {
            return Ok(());
        }
        let (used, volumes) = (in_use(self.world).volumes, &self.world.volumes);
        let top = volumes.get(self.world.top).map(|top| format!("{}_PV", top.name));
        let mut placements = Names::new("placement", top.as_deref().zip(Some(PlacementId::Top)));
        for (mother, volume) in volumes.iter().enumerate().filter(|&(index, _)| used[index]) {
            for (index, daughter) in volume.daughters.iter().enumerate() {
                placements.add(&daughter.name, PlacementId::Daughter { mother, index });
            }
        }
        let mut given = BTreeMap::new();
        for (number, border) in borders.iter().enumerate() {
            let mut add = || {
                let (from, to) = (placements.find(&border.from)?, placements.find(&border.to)?);
                let surface = self.surface(&border.surface)?;
                self.changes.add(from.len().saturating_mul(to.len()).saturating_mul(COST))?;
                for &from in &from {
                    given.extend(to.iter().map(|&to| ((from, to), surface)));
                }
                Ok(())
            };
            add().map_err(at(format!("borders[{number}]")))?;
        }
        self.world.borders.retain(|border| !given.contains_key(&(border.from, border.to)));
        let given = given.into_iter().map(|((from, to), surface)| Border { from, to, surface });
        self.world.borders.extend(given);
        Ok(())
    }

    /// Each gets a black skin with its efficiency, and no other surface comes before that.
    fn add_sensors(&mut self, sensors: &[Sensor]) -> Result<(), Fault> {
        for (number, sensor) in sensors.iter().enumerate() {
            let place = format!("sensors[{number}]");
            let mut surface = OpticalSurface::new(&place);
            (surface.kind, surface.prevails) = ("dielectric_metal".into(), true);
            let shares =
                [("REFLECTIVITY", &Value::Number(0.0)), ("EFFICIENCY", &sensor.efficiency)];
            for (name, value) in shares {
                let property = value.property(Form::Share, None);
                let property = property.map_err(at(format!("{place}.efficiency")))?;
                surface.properties.insert(name.into(), property);
            }
            self.world.surfaces.push(surface);
            (self.wrap(&sensor.volumes, &sensor.tag, self.world.surfaces.len() - 1))
                .map_err(at(place))?;
        }
        let World { volumes, surfaces, borders, top, .. } = &mut *self.world;
        let is_sensor = |placement| {
            let volume = match placement {
                PlacementId::Top => Some(*top),
                PlacementId::Daughter { mother, index } => {
                    volumes.get(mother).and_then(|it| Some(it.daughters.get(index)?.volume))
                }
            };
            let skin = volume.and_then(|volume| surfaces.get(volumes.get(volume)?.skin?));
            skin.is_some_and(|skin| skin.prevails)
        };
        borders.retain(|border| !is_sensor(border.to));
        Ok(())
    }
}
