//! The `<solids>` section, and solids that are made of others.

use std::cell::Cell;
use std::sync::Arc;

use navray_core::algebra::Vector3;
use navray_geometry::Transform;

use super::defines::Triple;
use super::element::{Element, Site};
use super::limits::{SCALINGS, SOLID_PARTS};
use super::primitives::Sizes;
use super::{Reader, Result, frames};
use crate::host::solid::repair::repair;
use crate::host::solid::{Part, Solid};

const KNOWN: &str = "box, tube, cutTube, cone, sphere, orb, ellipsoid, eltube, elcone, \
    paraboloid, hype, torus, para, trd, trap, arb8, tet, polycone, genericPolycone, polyhedra, \
    genericPolyhedra, xtru, tessellated, twistedbox, twistedtrd, twistedtrap, twistedtubs, \
    scaledSolid, reflectedSolid, union, subtraction, intersection, multiUnion, opticalsurface";

/// Geant4 joins corners that are no further apart, in mm.
const GEANT4_TOLERANCE: f64 = 1e-9;

/// A solid, with its size as a tree.
pub struct Shape {
    solid: Arc<Solid>,
    /// How many scaled solids lie within one another at its top.
    scalings: usize,
    parts: usize,
    /// Where it is defined, until it has been checked.
    unchecked: Cell<Option<Site>>,
}

impl Reader {
    pub(super) fn solid(&mut self, element: &Element) -> Result<()> {
        match element.tag() {
            "define" => return self.each(element, &mut Self::define),
            "opticalsurface" => return self.optical_surface(element),
            _ => {}
        }
        let shape = match self.primitive(element)? {
            Some(solid) => Shape { solid, scalings: 0, parts: 1, unchecked: Cell::new(None) },
            None => self.composite(element)?,
        };
        self.solids.add(self.defines.name(element)?, shape, element, &mut self.warnings);
        Ok(())
    }

    /// A volume's solid. Booleans are checked only here: at each link of a chain, it would take
    /// quadratic time.
    pub(super) fn solid_named(&mut self, name: &str, at: &Element) -> Result<Arc<Solid>> {
        let shape = self.solids.find("solid", name, at)?;
        if let Some(site) = shape.unchecked.take() {
            self.budget.elements.spend(shape.parts).map_err(|cause| site.fault(cause))?;
            shape
                .solid
                .check()
                .map_err(|error| site.fault(format_args!("solid '{name}': {error}")))?;
        }
        Ok(shape.solid.clone())
    }

    /// The checked solid, or `None` if the element is no primitive.
    pub(super) fn primitive(&mut self, element: &Element) -> Result<Option<Arc<Solid>>> {
        let Some(mut solid) = Sizes::new(&self.defines, element).primitive()? else {
            return Ok(None);
        };
        // A misspelt attribute is a better message than the bad size that follows from it.
        element.finish(&mut self.warnings)?;
        if element.tag() != "arb8" && is_flattened(&solid) {
            self.warnings.add(element.fault("it is sheared by a right angle, so it holds nothing"));
            return Ok(Some(Arc::new(nothing())));
        }
        if let Solid::Tessellated { vertices, triangles } = &mut solid {
            let repairs = repair(vertices, triangles);
            if repairs.crack > GEANT4_TOLERANCE {
                self.warnings
                    .add(element.fault("it has cracks from lost digits, which are closed"));
            }
            if repairs.has_turned {
                self.warnings.add(element.fault("some facets face the wrong way, and are turned"));
            }
        }
        solid.check().map_err(|error| element.fault(error.cause))?;
        Ok(Some(Arc::new(solid)))
    }

    fn composite(&self, element: &Element) -> Result<Shape> {
        let defines = &self.defines;
        let (mut scalings, mut parts) = (0, 0_usize);
        let mut operand = |at: &Element, attribute| -> Result<_> {
            let shape = self.solids.find("solid", &defines.name_in(at, attribute)?, at)?;
            (scalings, parts) = (shape.scalings, parts.saturating_add(shape.parts));
            Ok(shape.solid.clone())
        };
        let mut part = |parent: &Element, tag, frame| -> Result<_> {
            Ok(Part {
                solid: operand(parent.required_child(tag)?, "ref")?,
                frame: frames::of_part(frame),
            })
        };
        let mut pair = || -> Result<_> {
            let first = frames::frame(
                defines.triple(element, Triple::Position, ["firstposition", "firstpositionref"])?,
                defines.triple(element, Triple::Rotation, ["firstrotation", "firstrotationref"])?,
            );
            Ok([part(element, "first", first)?, part(element, "second", defines.frame(element)?)?])
        };
        let solid = match element.tag() {
            "union" => Solid::Union(pair()?.into()),
            "subtraction" => Solid::Subtraction(pair()?),
            "intersection" => Solid::Intersection(pair()?),
            "multiUnion" => {
                element.required_child("multiUnionNode")?;
                let nodes = element.children(&["multiUnionNode"]);
                let parts = nodes.map(|node| part(node, "solid", defines.frame(node)?));
                Solid::Union(parts.collect::<Result<_>>()?)
            }
            "scaledSolid" => {
                let factors = defines.triple(element, Triple::Scale, Triple::Scale.tags())?;
                scaled(
                    part(element, "solidref", Transform::identity())?.solid.clone(),
                    factors,
                    element,
                )?
            }
            "reflectedSolid" => {
                // Geant4 applies the transform to the points that it tests, so the body gets the inverse.
                let sizes = Sizes::new(defines, element);
                let [x, y, z] =
                    ["sx", "sy", "sz"].map(|axis| defines.number_or(element, axis, 1.0));
                let mut frame = frames::frame(Vector3::zeros(), sizes.angles(["rx", "ry", "rz"])?);
                frame.origin = frame.vector_to_global(-sizes.lengths(["dx", "dy", "dz"])?);
                let moved = Solid::Union(vec![Part { solid: operand(element, "solid")?, frame }]);
                scaled(moved.into(), Vector3::new(x?, y?, z?).map(f64::recip), element)?
            }
            _ => return Err(element.unknown(KNOWN)),
        };
        let scalings = if element.tag() == "scaledSolid" { scalings + 1 } else { 0 };
        Ok(Shape {
            solid: solid.into(),
            scalings: SCALINGS.check(scalings).map_err(|cause| element.fault(cause))?,
            parts: SOLID_PARTS.check(parts).map_err(|cause| element.fault(cause))?,
            unchecked: Cell::new(Some(element.site.clone())),
        })
    }
}

fn scaled(solid: Arc<Solid>, factors: Vector3<f64>, at: &Element) -> Result<Solid> {
    if !factors.iter().all(|factor| factor.is_normal()) {
        return Err(at.fault("no factor of its scale may be 0"));
    }
    Ok(Solid::Scaled { solid, factors })
}

/// Whether a para or a trap is sheared by a right angle, which leaves an endless sheet.
fn is_flattened(solid: &Solid) -> bool {
    let Solid::Hexahedron { low, high, half_length } = solid else { return false };
    low.iter().chain(high).any(|corner| corner.amax() > 1e13 * half_length.max(1.0))
}

/// A solid that holds no point.
fn nothing() -> Solid {
    let solid = Arc::new(Solid::Box { half: Vector3::repeat(1.0) });
    Solid::Intersection(
        [-2.0, 2.0].map(|x| Part { solid: solid.clone(), frame: Transform::at(Vector3::x() * x) }),
    )
}
