//! Solids as users describe them. Lengths are in mm and angles in radians.

mod bounds;
pub(crate) mod check;
mod flush;
mod lower;
pub(crate) mod occupancy;
pub(crate) mod outline;
pub(crate) mod placing;
pub(crate) mod profile;
pub(crate) mod region;
pub(crate) mod repair;
mod round;
pub(crate) mod shapes;
mod twists;
mod walk;

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use navray_core::algebra::{Vector2, Vector3};
use navray_geometry::Transform;

pub use self::check::SolidError;

/// A body, in its own frame. Those with an axis have it along z, and are centred on the origin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Solid {
    /// A box with these half lengths.
    Box { half: Vector3<f64> },
    /// A tube, full if its inner radius is 0.
    Tube { radii: Radii, half_length: f64, phi: Angles },
    /// A tube whose ends are planes with these outward normals, of any length.
    CutTube { radii: Radii, half_length: f64, phi: Angles, low: Vector3<f64>, high: Vector3<f64> },
    /// A cone with these radii at its two ends.
    Cone { low: Radii, high: Radii, half_length: f64, phi: Angles },
    /// A ball or a shell.
    Sphere { radii: Radii, phi: Angles, theta: Angles },
    /// The part of an ellipsoid from `low_z` to `high_z`, which may lie beyond it.
    Ellipsoid { semi_axes: Vector3<f64>, low_z: f64, high_z: f64 },
    /// A full tube whose section is an ellipse.
    EllipticalTube { semi_axes: Vector2<f64>, half_length: f64 },
    /// (x / slopes.x)² + (y / slopes.y)² ≤ (`apex` − z)², for |z| up to `half_length` and `apex`.
    EllipticalCone { slopes: Vector2<f64>, apex: f64, half_length: f64 },
    /// A body whose squared radius is linear in z.
    Paraboloid { low_radius: f64, high_radius: f64, half_length: f64 },
    /// Between two sheets r² = radius² + (z tan stereo)².
    Hyperboloid { radii: Radii, inner_stereo: f64, outer_stereo: f64, half_length: f64 },
    /// A tube with these radii, bent into a circle of `swept_radius`.
    Torus { radii: Radii, swept_radius: f64, phi: Angles },
    /// Four corners at the low end, joined to four at the high end: GDML's para, trd, trap and
    /// arb8. They may go round either way and may coincide. A side that is not flat is twisted.
    Hexahedron { low: [Vector2<f64>; 4], high: [Vector2<f64>; 4], half_length: f64 },
    /// GDML's twistedbox, twistedtrd and twistedtrap. The section goes from `low` to `high` as a
    /// hexahedron's does, with each edge parallel to itself. It turns evenly about the axis, by
    /// `twist` from end to end and not at all at z = 0, and then moves by z times `drift`.
    TwistedPrism {
        low: [Vector2<f64>; 4],
        high: [Vector2<f64>; 4],
        half_length: f64,
        twist: f64,
        drift: Vector2<f64>,
    },
    /// GDML's twistedtubs, from `low_z` to `high_z`. At z = 0 it is a ring's sector of this `width`
    /// about the x axis. At other heights, that is turned by atan(`kappa` z) and enlarged by the
    /// secant of that angle.
    TwistedTube { radii: Radii, low_z: f64, high_z: f64, width: f64, kappa: f64 },
    /// A tetrahedron.
    Tetrahedron { corners: [Vector3<f64>; 4] },
    /// A polygon of (r, z) points, turned about the axis. It may go round either way, repeat
    /// points, and have parts of no width.
    Polycone { outline: Vec<Vector2<f64>>, phi: Angles },
    /// As a polycone, but with flat sides. Each r is the distance of a side from the axis, not that
    /// of a corner. A corner lies at the start of `phi`.
    Polyhedra { outline: Vec<Vector2<f64>>, sides: u32, phi: Angles },
    /// A polygon, drawn through two or more sections in rising z.
    Extrusion { polygon: Vec<Vector2<f64>>, sections: Vec<Section> },
    /// A closed mesh whose triangles go round anticlockwise when seen from outside.
    Tessellated { vertices: Vec<Vector3<f64>>, triangles: Vec<[u32; 3]> },
    /// A solid that is stretched along the axes. A negative factor reflects it.
    Scaled { solid: Arc<Solid>, factors: Vector3<f64> },
    /// What is in any of the parts.
    Union(Vec<Part>),
    /// What is in both parts.
    Intersection([Part; 2]),
    /// What is in the first part and not in the second.
    Subtraction([Part; 2]),
}

impl Solid {
    /// What kind of solid this is, in lower case.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Box { .. } => "box",
            Self::Tube { .. } => "tube",
            Self::CutTube { .. } => "cut tube",
            Self::Cone { .. } => "cone",
            Self::Sphere { .. } => "sphere",
            Self::Ellipsoid { .. } => "ellipsoid",
            Self::EllipticalTube { .. } => "elliptical tube",
            Self::EllipticalCone { .. } => "elliptical cone",
            Self::Paraboloid { .. } => "paraboloid",
            Self::Hyperboloid { .. } => "hyperboloid",
            Self::Torus { .. } => "torus",
            Self::Hexahedron { .. } => "hexahedron",
            Self::TwistedPrism { .. } => "twisted prism",
            Self::TwistedTube { .. } => "twisted tube",
            Self::Tetrahedron { .. } => "tetrahedron",
            Self::Polycone { .. } => "polycone",
            Self::Polyhedra { .. } => "polyhedra",
            Self::Extrusion { .. } => "extrusion",
            Self::Tessellated { .. } => "tessellated solid",
            Self::Scaled { .. } => "scaled solid",
            Self::Union { .. } => "union",
            Self::Intersection { .. } => "intersection",
            Self::Subtraction { .. } => "subtraction",
        }
    }
}

/// The radii of a hollow body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Radii {
    /// 0 for a full body.
    pub inner: f64,
    /// No less than the inner one.
    pub outer: f64,
}

/// A range of angles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angles {
    /// Where it begins.
    pub start: f64,
    /// How wide it is; anything past the whole range counts as the whole.
    pub width: f64,
}

impl Angles {
    /// Every azimuth.
    pub const ALL_PHI: Self = Self { start: 0.0, width: TAU };
    /// Every polar angle.
    pub const ALL_THETA: Self = Self { start: 0.0, width: PI };

    /// Whether these azimuths go all the way round, within Geant4's tolerance.
    fn is_full_turn(self) -> bool {
        self.width >= TAU - 0.5e-9
    }

    /// Where polar angles end.
    fn theta_end(self) -> f64 {
        (self.start + self.width).min(PI)
    }
}

/// Where an extrusion's polygon lies at one height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// The height.
    pub z: f64,
    /// Added to each point after scaling.
    pub offset: Vector2<f64>,
    /// Positive.
    pub scale: f64,
}

/// A solid within a boolean one.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Its shape.
    pub solid: Arc<Solid>,
    /// Its frame within that of the whole.
    pub frame: Transform,
}
