//! The `<materials>` section.

use std::collections::HashMap;

use navray_geometry::material::{Material, State};

use super::composition::{Atom, Composition, Recipe};
use super::element::Element;
use super::names::{Stemmed, stem, stripped, undefined};
use super::units::{Dimension, G_PER_CM3, G_PER_MOLE};
use super::{Reader, Result, nist};
use crate::host::world::Substance;

/// The least density that Geant4 works with, in g/cm³.
const LEAST_DENSITY: f64 = 1e-25;

#[derive(Default)]
pub struct Materials {
    isotopes: Stemmed<Atom>,
    elements: Stemmed<Atom>,
    indices: Stemmed<usize>,
    nist_indices: HashMap<String, usize>,
    compositions: Vec<Composition>,
    pub substances: Vec<Substance>,
}

impl Materials {
    fn reserve(&mut self) -> usize {
        self.substances.push(Substance::new("", Material::VACUUM));
        self.compositions.push(Composition::default());
        self.substances.len() - 1
    }

    fn fill(&mut self, index: usize, name: &str, recipe: &Recipe, at: &Element) -> Result<()> {
        self.substances[index] =
            recipe.substance(stripped(name)).map_err(|cause| at.fault(cause))?;
        self.compositions[index] = recipe.composition;
        Ok(())
    }

    /// The file's material of this name, or else NIST's.
    pub fn index(&mut self, name: &str, at: &Element) -> Result<usize> {
        let nists = self.nist_indices.get(stem(name)).copied();
        if let Some(index) = nists.or_else(|| self.indices.get(name)) {
            return Ok(index);
        }
        let recipe = nist::material(stem(name)).ok_or_else(|| undefined("material", name, at))?;
        let name = stem(name);
        let index = self.reserve();
        self.fill(index, name, &recipe, at)?;
        self.nist_indices.insert(name.to_owned(), index);
        Ok(index)
    }

    fn element(&self, name: &str) -> Option<Atom> {
        self.elements.get(name).or_else(|| nist::element(stem(name)))
    }
}

impl Reader {
    pub(super) fn matter(&mut self, element: &Element) -> Result<()> {
        element.ignore(&["formula", "N"]);
        match element.tag() {
            "define" => self.each(element, &mut Self::define)?,
            "isotope" => {
                let (name, atom) = (self.defines.name(element)?, self.atom(element)?);
                self.materials.isotopes.add(name, atom, element, &mut self.warnings);
            }
            "element" => {
                let (name, atom) = (self.defines.name(element)?, self.element(element)?);
                self.materials.elements.add(name, atom, element, &mut self.warnings);
            }
            "material" => {
                // Geant4 numbers a mixture before the NIST materials that it is the first to use.
                let index = self.materials.reserve();
                let (name, recipe) = (self.defines.name(element)?, self.recipe(element)?);
                self.materials.fill(index, &name, &recipe, element)?;
                self.materials.substances[index].properties = self.properties(element)?;
                if self.materials.nist_indices.contains_key(stem(&name)) {
                    self.warnings.add(element.fault("the name is in use, and still means NIST's"));
                }
                self.materials.indices.add(name, index, element, &mut self.warnings);
            }
            _ => return Err(element.unknown("isotope, element, material, define")),
        }
        Ok(())
    }

    fn atom(&self, element: &Element) -> Result<Atom> {
        let z = self.defines.number(element, "Z")?;
        let molar_mass = self.quantity(element, "atom", Dimension::MolarMass, G_PER_MOLE)?;
        match molar_mass.ok_or_else(|| element.fault("it has neither an <atom> nor fractions"))? {
            molar_mass if (0.5..=200.0).contains(&z) && molar_mass > 0.0 => {
                Ok(Atom { z, molar_mass })
            }
            molar_mass => Err(element.fault(format_args!(
                "Z is {z} and A {molar_mass} g/mole, but Z must be from 1 to 200 and A positive"
            ))),
        }
    }

    /// The atom of a material that has no parts. With only a Z, it is NIST's.
    fn lone_atom(&mut self, element: &Element) -> Result<Atom> {
        let natural = nist::element_near(self.defines.number(element, "Z")?);
        match natural.filter(|_| element.child(&["atom", "atomref"]).is_none()) {
            Some(atom) => {
                let warning = "it has no <atom>, and is the natural element as in Geant4";
                self.warnings.add(element.fault(warning));
                Ok(atom)
            }
            None => self.atom(element),
        }
    }

    fn element(&self, element: &Element) -> Result<Atom> {
        let (mut z, mut mass, mut total) = (None, 0.0, 0.0);
        for fraction in element.children(&["fraction"]) {
            let name = self.defines.reference(fraction)?;
            let isotope = self.materials.isotopes.get(&name);
            let isotope = isotope.ok_or_else(|| undefined("isotope", &name, fraction))?;
            if *z.get_or_insert(isotope.z) != isotope.z {
                return Err(fraction.fault("the isotopes of an element must have one Z"));
            }
            let share = self.share(fraction)?;
            mass += share * isotope.molar_mass;
            total += share;
        }
        let Some(z) = z else { return self.atom(element) };
        Self::skip_own_atom(element)?;
        if !(total > 0.0) {
            return Err(element.fault("its fractions add up to 0"));
        }
        Ok(Atom { z, molar_mass: mass / total })
    }

    /// Fractions override these.
    fn skip_own_atom(element: &Element) -> Result<()> {
        element.ignore(&["Z"]);
        element.children(&["atom"]).try_for_each(Element::skip)
    }

    fn share(&self, part: &Element) -> Result<f64> {
        let share = self.defines.number(part, "n")?;
        if share >= 0.0 { Ok(share) } else { Err(part.fault("n must not be negative")) }
    }

    fn recipe(&mut self, element: &Element) -> Result<Recipe> {
        // Geant4 computes the two lengths itself, and nothing here depends on the pressure.
        element
            .children(&["P", "Pref", "RL", "RLref", "AL", "ALref"])
            .try_for_each(Element::skip)?;
        let density = self.quantity(element, "D", Dimension::Density, G_PER_CM3)?;
        if density.is_none_or(|density| density <= 0.0) {
            self.warnings.add(element.fault("it has no positive density, and is a vacuum"));
        }
        let density = density.unwrap_or(0.0).max(LEAST_DENSITY);
        let state = match element.text_of("state") {
            Some("solid") => State::Solid,
            Some("liquid") => State::Liquid,
            Some("gas") => State::Gas,
            _ if density > 0.01 => State::Solid,
            _ => State::Gas,
        };
        let temperature = self.quantity(element, "T", Dimension::Temperature, 1.0)?;
        Ok(Recipe {
            composition: self.composition(element)?,
            density,
            excitation_ev: self
                .quantity(element, "MEE", Dimension::Energy, 1e-6)?
                .filter(|&ev| ev > 0.0),
            state,
            temperature: temperature.unwrap_or(Recipe::ROOM_TEMPERATURE),
        })
    }

    fn composition(&mut self, element: &Element) -> Result<Composition> {
        let (mut parts, mut kind) = (Vec::new(), None);
        for part in element.children(&["fraction", "composite"]) {
            if *kind.get_or_insert(part.tag()) != part.tag() {
                return Err(part.fault("a material takes fractions or composites, but not both"));
            }
            let (name, share) = (self.defines.reference(part)?, self.share(part)?);
            parts.push(match (self.materials.element(&name), part.tag()) {
                (Some(atom), "fraction") => (nist::composition(atom), share),
                (Some(atom), _) => (nist::composition(atom), share * atom.molar_mass),
                (None, "fraction") => {
                    let index = self.materials.index(&name, part)?;
                    (self.materials.compositions[index], share)
                }
                (None, _) => return Err(undefined("element", &name, part)),
            });
        }
        if parts.is_empty() {
            return self.lone_atom(element).map(nist::composition);
        }
        Self::skip_own_atom(element)?;
        let total: f64 = parts.iter().map(|part| part.1).sum();
        if !(total > 0.0) {
            return Err(element.fault("its parts add up to 0"));
        }
        if kind == Some("fraction") && (total - 1.0).abs() > 1e-3 {
            let warning = format!("its fractions add up to {total:.4}, and are scaled to 1");
            self.warnings.add(element.fault(warning));
        }
        Ok(Composition::by_mass(&parts))
    }

    /// What a child such as `<D>` or `<Dref>` gives, in `unit`, which is also the default.
    fn quantity(&self, of: &Element, tag: &str, kind: Dimension, unit: f64) -> Result<Option<f64>> {
        let Some(child) = of.child(&[tag, &format!("{tag}ref")]) else { return Ok(None) };
        child.ignore(&["type"]);
        let value = if child.tag() == tag {
            self.defines.measure(child, kind, unit)?
        } else {
            let name = self.defines.reference(child)?;
            self.defines.value_of(&name).ok_or_else(|| undefined("quantity", &name, child))?
        };
        Ok(Some(value / unit))
    }
}
