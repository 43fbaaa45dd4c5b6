//! The solids that are not made of others.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use navray_core::algebra::{Vector2, Vector3};

use super::Result;
use super::defines::{Defines, Triple, unit};
use super::element::Element;
use super::units::Dimension;
use crate::host::solid::{Angles, Radii, Section, Solid};

/// What the dimensions in a `<paramvol>` may call some attributes: kind, usual name and theirs.
const ALIASES: [[&str; 3]; 15] = [
    ["tube", "rmin", "InR"],
    ["tube", "rmax", "OutR"],
    ["tube", "z", "hz"],
    ["tube", "startphi", "StartPhi"],
    ["tube", "deltaphi", "DeltaPhi"],
    ["ellipsoid", "ax", "dx"],
    ["ellipsoid", "by", "dy"],
    ["ellipsoid", "cz", "dz"],
    ["ellipsoid", "zcut1", "zBottomCut"],
    ["ellipsoid", "zcut2", "zTopCut"],
    ["polycone", "startphi", "startPhi"],
    ["polycone", "deltaphi", "openPhi"],
    ["polyhedra", "startphi", "startPhi"],
    ["polyhedra", "deltaphi", "openPhi"],
    ["polyhedra", "numsides", "numSide"],
];

/// An element's attributes in mm and radians. One that is missing is 0.
#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    defines: &'a Defines,
    element: &'a Element,
    /// The element whose units hold: this one or its parent.
    units: &'a Element,
}

impl<'a> Sizes<'a> {
    pub fn new(defines: &'a Defines, element: &'a Element) -> Self {
        // Many files give both units to every solid. One is read only where it is used.
        element.ignore(&["lunit", "aunit"]);
        Self { defines, element, units: element }
    }

    fn length_unit(self) -> Result<f64> {
        Ok(unit(self.units, "lunit", Dimension::Length)?.unwrap_or(1.0))
    }

    fn angle_unit(self) -> Result<f64> {
        Ok(unit(self.units, "aunit", Dimension::Angle)?.unwrap_or(1.0))
    }

    /// The solid, or `None` if the element is no primitive.
    pub fn primitive(self) -> Result<Option<Solid>> {
        let tag = self.element.tag();
        Ok(Some(match tag.strip_suffix("_dimensions").unwrap_or(tag) {
            "box" => Solid::Box { half: self.lengths(["x", "y", "z"])? / 2.0 },
            "tube" => {
                Solid::Tube { radii: self.radii()?, half_length: self.half("z")?, phi: self.phi()? }
            }
            "cutTube" => Solid::CutTube {
                radii: self.radii()?,
                half_length: self.half("z")?,
                phi: self.phi()?,
                low: self.normal(["lowX", "lowY", "lowZ"], -Vector3::z())?,
                high: self.normal(["highX", "highY", "highZ"], Vector3::z())?,
            },
            "cone" => Solid::Cone {
                low: Radii { inner: self.length("rmin1")?, outer: self.length("rmax1")? },
                high: Radii { inner: self.length("rmin2")?, outer: self.length("rmax2")? },
                half_length: self.half("z")?,
                phi: self.phi()?,
            },
            "sphere" => Solid::Sphere {
                radii: self.radii()?,
                phi: self.phi()?,
                theta: Angles {
                    start: self.angle("starttheta")?,
                    width: self.angle("deltatheta")?,
                },
            },
            "orb" => Solid::Sphere {
                radii: Radii { inner: 0.0, outer: self.length("r")? },
                phi: Angles::ALL_PHI,
                theta: Angles::ALL_THETA,
            },
            "ellipsoid" => self.ellipsoid()?,
            "eltube" => Solid::EllipticalTube {
                semi_axes: self.point("dx", "dy")?,
                half_length: self.length("dz")?,
            },
            "elcone" => Solid::EllipticalCone {
                slopes: Vector2::new(self.number("dx")?, self.number("dy")?),
                apex: self.length("zmax")?,
                half_length: self.length("zcut")?,
            },
            "paraboloid" => Solid::Paraboloid {
                low_radius: self.length("rlo")?,
                high_radius: self.length("rhi")?,
                half_length: self.length("dz")?,
            },
            "hype" => Solid::Hyperboloid {
                radii: self.radii()?,
                inner_stereo: self.stereo("inst")?,
                outer_stereo: self.stereo("outst")?,
                half_length: self.half("z")?,
            },
            "torus" => Solid::Torus {
                radii: self.radii()?,
                swept_radius: self.length("rtor")?,
                phi: self.phi()?,
            },
            "para" => {
                self.trapezoid([["y", "x", "x", "alpha"]; 2], self.tilt(["theta", "phi"])?)?
            }
            "trd" => {
                self.trapezoid([["y1", "x1", "x1", ""], ["y2", "x2", "x2", ""]], Vector2::zeros())?
            }
            "trap" => self.trapezoid(
                [["y1", "x1", "x2", "alpha1"], ["y2", "x3", "x4", "alpha2"]],
                self.tilt(["theta", "phi"])?,
            )?,
            "twistedbox" => self.twisted([["y", "x", "x", ""]; 2], Vector2::zeros())?,
            "twistedtrd" => {
                self.twisted([["y1", "x1", "x1", ""], ["y2", "x2", "x2", ""]], Vector2::zeros())?
            }
            "twistedtrap" => self.twisted(
                [["y1", "x1", "x2", "Alph"], ["y2", "x3", "x4", "Alph"]],
                self.tilt(["Theta", "Phi"])?,
            )?,
            "twistedtubs" => self.twisted_tube()?,
            "arb8" => self.arb8()?,
            "tet" => {
                let [a, b, c, d] = [1, 2, 3, 4].map(|corner| self.vertex(corner));
                Solid::Tetrahedron { corners: [a?, b?, c?, d?] }
            }
            "polycone" => Solid::Polycone { outline: self.planes()?, phi: self.sweep()? },
            "genericPolycone" => Solid::Polycone { outline: self.corners()?, phi: self.sweep()? },
            "polyhedra" if tag != "polyhedra" => self.polyhedra_by_corners(self.planes()?)?,
            "polyhedra" => Solid::Polyhedra {
                outline: self.planes()?,
                sides: self.sides()?,
                phi: self.sweep()?,
            },
            "genericPolyhedra" => self.polyhedra_by_corners(self.corners()?)?,
            "xtru" => self.extrusion()?,
            "tessellated" => self.tessellated()?,
            _ => return Ok(None),
        }))
    }

    fn spelling(self, attribute: &str) -> &str {
        let kind = self.element.tag().strip_suffix("_dimensions");
        let alias = kind.and_then(|kind| ALIASES.iter().find(|row| row[..2] == [kind, attribute]));
        alias
            .map(|row| row[2])
            .filter(|alias| self.element.text_of(alias).is_some())
            .unwrap_or(attribute)
    }

    fn number(self, attribute: &str) -> Result<f64> {
        self.defines.number(self.element, self.spelling(attribute))
    }

    fn length(self, attribute: &str) -> Result<f64> {
        Ok(self.number(attribute)? * self.length_unit()?)
    }

    fn half(self, attribute: &str) -> Result<f64> {
        Ok(self.length(attribute)? / 2.0)
    }

    fn angle(self, attribute: &str) -> Result<f64> {
        match self.number(attribute)? {
            0.0 => Ok(0.0),
            angle => Ok(angle * self.angle_unit()?),
        }
    }

    /// Only the square of its tangent counts, so Geant4 takes any angle.
    fn stereo(self, attribute: &str) -> Result<f64> {
        let angle = self.angle(attribute)?.abs() % PI;
        Ok(angle.min(PI - angle))
    }

    fn point(self, x: &str, y: &str) -> Result<Vector2<f64>> {
        Ok(Vector2::new(self.length(x)?, self.length(y)?))
    }

    fn numbers(self, [x, y, z]: [&str; 3]) -> Result<Vector3<f64>> {
        Ok(Vector3::new(self.number(x)?, self.number(y)?, self.number(z)?))
    }

    pub fn lengths(self, attributes: [&str; 3]) -> Result<Vector3<f64>> {
        Ok(self.numbers(attributes)? * self.length_unit()?)
    }

    pub fn angles(self, attributes: [&str; 3]) -> Result<Vector3<f64>> {
        Ok(self.numbers(attributes)? * self.angle_unit()?)
    }

    fn normal(self, attributes: [&str; 3], default: Vector3<f64>) -> Result<Vector3<f64>> {
        let normal = self.numbers(attributes)?;
        Ok(if normal == Vector3::zeros() { default } else { normal })
    }

    fn radii(self) -> Result<Radii> {
        Ok(Radii { inner: self.length("rmin")?, outer: self.length("rmax")? })
    }

    /// Geant4 closes a gap that is below its tolerance for angles.
    fn phi(self) -> Result<Angles> {
        let (start, width) = (self.angle("startphi")?, self.angle("deltaphi")?);
        Ok(Angles { start, width: if width >= TAU - 0.5e-9 { TAU } else { width } })
    }

    /// A polycone or a polyhedra with no width goes all the way round.
    fn sweep(self) -> Result<Angles> {
        let phi = self.phi()?;
        Ok(if phi.width > 0.0 { phi } else { Angles { width: TAU, ..phi } })
    }

    fn sides(self) -> Result<u32> {
        Ok(self.defines.count(self.element, self.spelling("numsides"))? as u32)
    }

    fn children(self, tag: &'a [&str]) -> impl Iterator<Item = Self> {
        self.element.children(tag).map(move |element| Self { element, ..self })
    }

    fn ellipsoid(self) -> Result<Solid> {
        let semi_axes = self.lengths(["ax", "by", "cz"])?;
        let (low_z, high_z) = match (self.length("zcut1")?, self.length("zcut2")?) {
            (0.0, 0.0) => (-semi_axes.z, semi_axes.z),
            cuts => cuts,
        };
        Ok(Solid::Ellipsoid { semi_axes, low_z, high_z })
    }

    /// How far the middle of a section moves for each unit of z.
    fn tilt(self, [theta, phi]: [&str; 2]) -> Result<Vector2<f64>> {
        let (sin, cos) = libm::sincos(self.angle(phi)?);
        Ok(Vector2::new(cos, sin) * libm::tan(self.angle(theta)?))
    }

    /// The corners of an end that names its height, its widths at -y and +y, and its shear angle.
    fn end(self, [height, below, above, alpha]: [&str; 4]) -> Result<[Vector2<f64>; 4]> {
        let (y, below, above) = (self.half(height)?, self.half(below)?, self.half(above)?);
        if y.min(below).min(above) < 0.0 {
            return Err(self.element.fault("its lengths must not be negative"));
        }
        let shear = libm::tan(self.angle(alpha)?);
        let corners = [(-below, -y), (-above, y), (above, y), (below, -y)];
        Ok(corners.map(|(x, y)| Vector2::new(x + shear * y, y)))
    }

    fn trapezoid(self, ends: [[&str; 4]; 2], tilt: Vector2<f64>) -> Result<Solid> {
        let half_length = self.half("z")?;
        let low = self.end(ends[0])?.map(|corner| corner - tilt * half_length);
        let high = self.end(ends[1])?.map(|corner| corner + tilt * half_length);
        Ok(Solid::Hexahedron { low, high, half_length })
    }

    fn twisted(self, ends: [[&str; 4]; 2], drift: Vector2<f64>) -> Result<Solid> {
        let (low, high, half_length) = (self.end(ends[0])?, self.end(ends[1])?, self.half("z")?);
        Ok(Solid::TwistedPrism { low, high, half_length, twist: self.angle("PhiTwist")?, drift })
    }

    /// It is given by its length and its radii at the ends, or else by its ends and its radii at
    /// z = 0. The twist is that over twice the height of the further end.
    fn twisted_tube(self) -> Result<Solid> {
        let twist = self.angle("twistedangle")?;
        if twist.abs() >= PI {
            let cause = format!("its twistedangle is {twist}, but must be between -pi and pi");
            return Err(self.element.fault(cause));
        }
        let at_ends = self.point("endinnerrad", "endouterrad")? * libm::cos(twist / 2.0);
        let in_middle = self.point("midinnerrad", "midouterrad")?;
        let ends = self.point("negativeEndz", "positiveEndz")?;
        let (radii, ends) = match self.half("zlen")? {
            0.0 => (in_middle, ends),
            half => (at_ends, Vector2::new(-half, half)),
        };
        let (phi, whole) = (self.angle("phi")?, self.angle("totphi")?);
        let segments = self.defines.integer(self.element, "nseg")?;
        Ok(Solid::TwistedTube {
            radii: Radii { inner: radii.x, outer: radii.y },
            low_z: ends.x,
            high_z: ends.y,
            width: if segments == 0 { phi } else { whole / f64::from(segments) },
            kappa: libm::tan(twist / 2.0) / ends.amax().max(f64::MIN_POSITIVE),
        })
    }

    fn arb8(self) -> Result<Solid> {
        let corner = |number| self.point(&format!("v{number}x"), &format!("v{number}y"));
        let end = |first: u8| -> Result<_> {
            Ok([corner(first)?, corner(first + 1)?, corner(first + 2)?, corner(first + 3)?])
        };
        Ok(Solid::Hexahedron { low: end(1)?, high: end(5)?, half_length: self.length("dz")? })
    }

    /// Up the outer radii of the planes and back down the inner ones.
    fn planes(self) -> Result<Vec<Vector2<f64>>> {
        self.element.ignore(&["numRZ"]);
        let (mut outer, mut inner) = (Vec::new(), Vec::new());
        for plane in self.children(&["zplane"]) {
            let (low, high) = (plane.point("rmin", "z")?, plane.point("rmax", "z")?);
            if low.x > high.x {
                return Err(plane.element.fault("rmin must not exceed rmax"));
            }
            inner.push(low);
            outer.push(high);
        }
        outer.extend(inner.iter().rev());
        Ok(outer)
    }

    fn corners(self) -> Result<Vec<Vector2<f64>>> {
        self.children(&["rzpoint"]).map(|corner| corner.point("r", "z")).collect()
    }

    /// Only a plain polyhedra's radii are those of its sides; others give those of the corners.
    fn polyhedra_by_corners(self, mut outline: Vec<Vector2<f64>>) -> Result<Solid> {
        let (sides, phi) = (self.sides()?, self.sweep()?);
        let to_side = libm::cos(phi.width / f64::from(sides) / 2.0);
        outline.iter_mut().for_each(|point| point.x *= to_side);
        Ok(Solid::Polyhedra { outline, sides, phi })
    }

    fn extrusion(self) -> Result<Solid> {
        let polygon = self.children(&["twoDimVertex"]).map(|vertex| vertex.point("x", "y"));
        let sections = self.children(&["section"]).map(|section| {
            section.element.ignore(&["zOrder"]);
            Ok(Section {
                z: section.length("zPosition")?,
                offset: section.point("xOffset", "yOffset")?,
                scale: self.defines.number_or(section.element, "scalingFactor", 1.0)?,
            })
        });
        Ok(Solid::Extrusion {
            polygon: polygon.collect::<Result<_>>()?,
            sections: sections.collect::<Result<_>>()?,
        })
    }

    fn vertex(self, number: usize) -> Result<Vector3<f64>> {
        let attribute = ["vertex1", "vertex2", "vertex3", "vertex4"][number - 1];
        Ok(self.defines.triple_named(self.element, attribute, Triple::Position)?
            * self.length_unit()?)
    }

    /// Only a facet's own `lunit` scales its vertices.
    fn tessellated(self) -> Result<Solid> {
        let (mut vertices, mut triangles, mut indices) = (Vec::new(), Vec::new(), HashMap::new());
        for facet in self.element.children(&["triangular", "quadrangular"]) {
            let sizes = Self::new(self.defines, facet);
            let base = match facet.text_of("type") {
                None | Some("ABSOLUTE") => Vector3::zeros(),
                Some("RELATIVE") => sizes.vertex(1)?,
                Some(_) => return Err(facet.fault("its type must be ABSOLUTE or RELATIVE")),
            };
            let mut index = |number| -> Result<u32> {
                // Adding zeros turns -0 into 0.
                let point =
                    sizes.vertex(number)? + if number == 1 { Vector3::zeros() } else { base };
                Ok(*indices.entry(point.map(f64::to_bits)).or_insert_with(|| {
                    vertices.push(point);
                    vertices.len() as u32 - 1
                }))
            };
            let [a, b, c] = [index(1)?, index(2)?, index(3)?];
            triangles.push([a, b, c]);
            if facet.tag() == "quadrangular" {
                triangles.push([a, c, index(4)?]);
            }
        }
        Ok(Solid::Tessellated { vertices, triangles })
    }
}
