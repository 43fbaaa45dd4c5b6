//! The region of each solid that has no parts, as Geant4 defines it.

use std::f64::consts::PI;

use navray_core::algebra::{Vector2, Vector3, cross};

use super::outline::{self, Outline, Point, length, turn};
use super::region::{Primitive, Region};
use super::round::{
    AXIS, cylinder, ellipsoid, heading, hollow, hyperboloid, tangent, whole_if_unset,
};
use super::{Angles, Section, Solid, profile, twists};
use crate::kernel::csg::flat::Cuboid;
use crate::kernel::csg::quadric::Quadric;
use crate::kernel::csg::torus::Torus;
use crate::kernel::csg::twisted::Twisted;

/// Geant4's thickness of a surface, in mm.
const TOLERANCE: f64 = 1e-9;

impl Solid {
    /// Needs numbers that have been checked, and a solid that is no mesh and has no parts.
    pub(super) fn region(&self) -> Result<Region, String> {
        Ok(match *self {
            Self::Box { half } => Primitive::Box(Cuboid { low: -half, high: half }).into(),
            Self::Tube { radii, half_length, phi } => {
                sector(hollow(radii, cylinder).between(-half_length, half_length), phi)
            }
            Self::CutTube { radii, half_length, phi, low, high } => {
                let top = Vector3::z() * half_length;
                let ends = [Region::under(-top, low), Region::under(top, high)];
                sector(Region::all(ends.into_iter().chain([hollow(radii, cylinder)])), phi)
            }
            Self::Cone { low, high, half_length, phi } => {
                let side = |low, high| {
                    turned(Point::new(low, -half_length), Point::new(high, half_length))
                };
                let bore = (low.inner + high.inner > 0.0).then(|| !side(low.inner, high.inner));
                let outer = side(low.outer, high.outer).between(-half_length, half_length);
                sector(Region::all([outer].into_iter().chain(bore)), phi)
            }
            Self::Sphere { radii, phi, theta } => {
                let ball = |radius| ellipsoid(Vector3::repeat(radius)).into();
                let nearer_than = |theta| turned(Point::zeros(), heading(theta).yx());
                let top = (theta.start > 0.0).then(|| !nearer_than(theta.start));
                let bottom =
                    (theta.theta_end() < PI - TOLERANCE).then(|| nearer_than(theta.theta_end()));
                sector(Region::all([hollow(radii, ball)].into_iter().chain(top).chain(bottom)), phi)
            }
            Self::Ellipsoid { semi_axes, low_z, high_z } => {
                let cut = |z: f64| if z.abs() < semi_axes.z { z } else { z * f64::INFINITY };
                Quadric { low_z: cut(low_z), high_z: cut(high_z), ..ellipsoid(semi_axes) }.into()
            }
            Self::EllipticalTube { semi_axes, half_length } => {
                let waist = semi_axes.min();
                let scales = Vector3::new(waist / semi_axes.x, waist / semi_axes.y, 0.0);
                Region::from(Quadric { scales, waist, ..AXIS }).between(-half_length, half_length)
            }
            Self::EllipticalCone { slopes, apex, half_length } => {
                let (least, end) = (slopes.min(), half_length.min(apex));
                let scales = Vector3::new(least / slopes.x, least / slopes.y, -least);
                Region::from(Quadric { scales, waist: least * apex, ..AXIS }).between(-end, end)
            }
            Self::Paraboloid { low_radius, high_radius, half_length } => {
                let centre = Vector3::z() * -half_length;
                let constant = low_radius * low_radius;
                let linear = (high_radius * high_radius - constant) / (2.0 * half_length);
                Region::from(Quadric { centre, constant, linear, ..AXIS })
                    .between(-half_length, half_length)
            }
            Self::Hyperboloid { radii, inner_stereo, outer_stereo, half_length } => {
                let sheet = |radius, stereo| hyperboloid(radius, tangent(stereo));
                let bore = (radii.inner > 0.0 || inner_stereo != 0.0)
                    .then(|| !sheet(radii.inner, inner_stereo));
                let outer = sheet(radii.outer, outer_stereo).between(-half_length, half_length);
                Region::all([outer].into_iter().chain(bore))
            }
            Self::Torus { radii, swept_radius, phi } => {
                let ring = |radius| Primitive::Torus(Torus { radius, swept_radius }).into();
                sector(hollow(radii, ring), phi)
            }
            Self::Hexahedron { low, high, half_length } => hexahedron(low, high, half_length)?,
            Self::TwistedPrism { low, high, half_length, twist, drift } => {
                twists::prism([low, high], half_length, twist, drift)?
            }
            Self::TwistedTube { radii, low_z, high_z, width, kappa } => {
                twists::tube(radii, [low_z, high_z], width, kappa)
            }
            Self::Tetrahedron { corners } => Region::all((0..4).map(|first| {
                let [a, b, c, opposite] = [0, 1, 2, 3].map(|step| corners[(first + step) % 4]);
                let normal = cross(b - a, c - a);
                Region::under(a, normal * normal.dot(&(a - opposite)).signum())
            })),
            Self::Polycone { ref outline, phi } => {
                let outline = Outline::new(outline)?;
                let body =
                    profile::of_outline(&outline).map_or_else(|| formula(&outline, &turned), Ok)?;
                sector(body, whole_if_unset(phi))
            }
            Self::Polyhedra { ref outline, sides, phi } => {
                let phi = whole_if_unset(phi);
                let step = phi.width / f64::from(sides);
                let normals: Vec<_> = (0..sides)
                    .map(|side| heading(phi.start + (f64::from(side) + 0.5) * step))
                    .collect();
                sector(
                    formula(&Outline::new(outline)?, &|from, to| faceted(from, to, &normals))?,
                    phi,
                )
            }
            Self::Extrusion { ref polygon, ref sections } => {
                let sides = Outline::new(polygon)?.region(&|from, to| wall(from, to, sections))?;
                sides.between(sections[0].z, sections[sections.len() - 1].z)
            }
            Self::Tessellated { .. }
            | Self::Scaled { .. }
            | Self::Union(_)
            | Self::Intersection(_)
            | Self::Subtraction(_) => {
                unreachable!("a {} has no region of its own", self.kind_name())
            }
        })
    }
}

/// The part of a body within these azimuths.
fn sector(body: Region, phi: Angles) -> Region {
    if phi.is_full_turn() {
        return body;
    }
    let [first, last] = [(phi.start, 1.0), (phi.start + phi.width, -1.0)].map(|(angle, side)| {
        let along = heading(angle) * side;
        Region::under(Vector3::zeros(), Vector3::new(along.y, -along.x, 0.0))
    });
    if (phi.width - PI).abs() < 1e-14 {
        Region::all([body, first])
    } else if phi.width < PI {
        Region::all([body, first, last])
    } else {
        Region::all([body, Region::any([first, last])])
    }
}

/// What lies to the left of a line in (r, z), turned about the axis.
pub(crate) fn turned(from: Point, to: Point) -> Region {
    let way = to - from;
    if way.y.abs() <= 1e-10 * way.x.abs() {
        return Region::under(Vector3::z() * from.y, Vector3::z() * -way.x);
    }
    if way.y < 0.0 {
        return !turned(to, from);
    }
    let (slope, narrow) = (way.x / way.y, if from.x <= to.x { from } else { to });
    // This keeps the squares of a nearly flat cone's numbers within the range of `f32`.
    let scale = slope.abs().max(1.0).sqrt().recip();
    let apex = narrow.y - narrow.x / slope;
    Region::from(Quadric {
        centre: Vector3::z() * if slope == 0.0 { 0.0 } else { narrow.y },
        scales: Vector3::new(scale, scale, scale * slope),
        waist: scale * narrow.x,
        low_z: if slope > 0.0 { apex } else { AXIS.low_z },
        high_z: if slope < 0.0 { apex } else { AXIS.high_z },
        ..AXIS
    })
}

/// As [`turned`], with flat sides that face these ways.
fn faceted(from: Point, to: Point, normals: &[Vector2<f64>]) -> Region {
    let way = to - from;
    if way.y == 0.0 {
        return turned(from, to);
    }
    if way.y < 0.0 {
        return !faceted(to, from, normals);
    }
    Region::all(
        normals.iter().map(|normal| {
            Region::under((normal * from.x).push(from.y), (normal * way.y).push(-way.x))
        }),
    )
}

/// The body with this outline in (r, z).
fn formula(outline: &Outline, left_of: &dyn Fn(Point, Point) -> Region) -> Result<Region, String> {
    let heights = || outline.points().map(|point| point.y);
    let (low, high) = (heights().fold(f64::INFINITY, f64::min), heights().fold(f64::MIN, f64::max));
    let sides = outline.region(&|from, to| {
        // The axis is no face, and the ends are cut afterwards.
        let on_axis = from.x.max(to.x) <= 0.0;
        let at_an_end = from.y == to.y && (from.y == low || from.y == high);
        Ok(if on_axis || at_an_end { Region::all([]) } else { left_of(from, to) })
    })?;
    Ok(sides.between(low, high))
}

/// What lies behind one edge of an extrusion's polygon, at every height.
fn wall(from: Point, to: Point, sections: &[Section]) -> Result<Region, String> {
    let normal = Vector2::new(to.y - from.y, from.x - to.x) / length(to - from);
    let mut chain = Vec::<Point>::new();
    for section in sections {
        let next = Point::new(normal.dot(&(from * section.scale + section.offset)), section.z);
        if matches!(chain[..], [.., a, b] if outline::in_line([a, b, next], 1e-13 * next.amax())) {
            chain.pop();
        }
        chain.push(next);
    }
    outline::left_of_chain(&chain, &|from, to| Ok(faceted(from, to, &[normal])))
}

fn hexahedron(mut low: [Point; 4], mut high: [Point; 4], half: f64) -> Result<Region, String> {
    let section = |share: f64| [0, 1, 2, 3].map(|i| low[i] + (high[i] - low[i]) * share);
    let (middle, sections) = (section(0.5), [0.0, 0.25, 0.5, 0.75, 1.0].map(section));
    let area = outline::area(&middle);
    if area == 0.0 {
        return Err("its corners enclose no volume".into());
    }
    for corners in sections {
        for i in 0..4 {
            let [a, b, c] = [0, 1, 2].map(|step| corners[(i + step) % 4]);
            if turn(b - a, c - b) * area.signum() < -1e-6 * area.abs() {
                let (x, y) = (b.x, b.y);
                return Err(format!("its section has a dent at ({x}, {y}), but must be convex"));
            }
        }
    }
    if area < 0.0 {
        low.reverse();
        high.reverse();
    }
    let sides = (0..4).filter_map(|i| {
        let (below, above) = (low[(i + 1) % 4] - low[i], high[(i + 1) % 4] - high[i]);
        let (corner, corner_slope) = ((low[i] + high[i]) / 2.0, (high[i] - low[i]) / (2.0 * half));
        let (edge, edge_slope) = ((below + above) / 2.0, (above - below) / (2.0 * half));
        let longer = length(below).max(length(above));
        (longer > TOLERANCE).then(|| {
            if turn(below, above).abs() > TOLERANCE * longer {
                return Primitive::Twisted(Twisted { corner, corner_slope, edge, edge_slope })
                    .into();
            }
            Region::under(corner.push(0.0), cross(edge.push(0.0), corner_slope.push(1.0)))
        })
    });
    Ok(Region::all(sides).between(-half, half))
}
