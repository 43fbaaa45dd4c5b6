//! Optical surfaces, and the skins and borders that use them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::element::{Element, Site};
use super::limits::shortened;
use super::names::{Names, stripped};
use super::{Reader, Result};
use crate::host::world::OpticalSurface;

/// A border between placements that are still known by name only.
pub struct NamedBorder {
    pub sides: [String; 2],
    pub surface: usize,
    pub site: Site,
}

#[derive(Default)]
pub struct Surfaces {
    indices: Names<usize>,
    pub list: Vec<OpticalSurface>,
    /// By volume, and whether its mirror image is meant.
    pub skins: HashMap<(usize, bool), usize>,
    pub borders: Vec<NamedBorder>,
}

impl Reader {
    pub(super) fn optical_surface(&mut self, element: &Element) -> Result<()> {
        let name = self.defines.name(element)?;
        let mut surface = OpticalSurface::new(stripped(&name));
        for (attribute, names, field) in [
            ("model", OpticalSurface::MODELS, &mut surface.model),
            ("finish", OpticalSurface::FINISHES, &mut surface.finish),
            ("type", OpticalSurface::TYPES, &mut surface.kind),
        ] {
            let Some(given) = element.text_of(attribute).map(str::trim) else {
                self.warnings.add(element.fault(format_args!("it has no {attribute}, so {field}")));
                continue;
            };
            let by_number = given.parse().ok().and_then(|code| names.split(' ').nth(code));
            let known = by_number.or_else(|| names.split(' ').find(|&name| name == given));
            *field = known.map(String::from).ok_or_else(|| {
                let given = shortened(given);
                element.fault(format_args!("its {attribute} is '{given}', not one of: {names}"))
            })?;
        }
        // Geant4's reader does not know this type, and takes it for the last that it does know.
        if surface.kind == "coated" {
            surface.kind = "x_ray".into();
        }
        surface.value = self.defines.number(element, "value")?;
        surface.properties = self.properties(element)?;
        self.surfaces.indices.add(name, self.surfaces.list.len(), element, &mut self.warnings);
        self.surfaces.list.push(surface);
        Ok(())
    }

    fn surface_of(&self, element: &Element) -> Result<usize> {
        let name = self.defines.name_in(element, "surfaceproperty")?;
        self.surfaces.indices.find("optical surface", &name, element).copied()
    }

    pub(super) fn skin(&mut self, element: &Element) -> Result<()> {
        let surface = self.surface_of(element)?;
        let name = self.defines.reference(element.required_child("volumeref")?)?;
        let key = match (self.volume_named(&name, element), name.strip_suffix("_refl")) {
            (Err(_), Some(original)) => (self.volume_named(original, element)?, true),
            (volume, _) => (volume?, false),
        };
        match self.surfaces.skins.entry(key) {
            Entry::Vacant(entry) => drop(entry.insert(surface)),
            Entry::Occupied(entry) if *entry.get() == surface => {}
            Entry::Occupied(_) => {
                self.warnings.add(element.fault("the volume has a skin already, which it keeps"));
            }
        }
        Ok(())
    }

    pub(super) fn border(&mut self, element: &Element) -> Result<()> {
        let surface = self.surface_of(element)?;
        let sides = element.children(&["physvolref"]).map(|side| self.defines.reference(side));
        let sides = (sides.collect::<Result<Vec<_>>>()?.try_into())
            .map_err(|_| element.fault("it needs two <physvolref>"))?;
        self.surfaces.borders.push(NamedBorder { sides, surface, site: element.site.clone() });
        Ok(())
    }
}
