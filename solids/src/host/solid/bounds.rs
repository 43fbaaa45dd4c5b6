//! The boxes around solids.

use std::f64::consts::{FRAC_PI_2, TAU};

use navray_core::Real;
use navray_core::algebra::{Vector2, Vector3, norm};

use super::outline::{Outline, Point, length};
use super::round::{heading, tangent, whole_if_unset};
use super::{Angles, Part, Radii, Solid, twists};
use crate::kernel::bounds::Bounds;

/// These bound the work of [`Solid::reach_along`], which is asked of every turned placement.
const MOST_LEVELS: u32 = 3;
const MOST_PARTS: usize = 4;
const MOST_POINTS: usize = 64;

impl Solid {
    /// A box around a solid that passes [`check`](Self::check). It is the least one, unless it is
    /// a twisted prism, or parts are turned, intersected or subtracted.
    pub fn bounds(&self) -> Bounds {
        self.fold(|solid, boxes| {
            let parts = solid.parts().into_iter().zip(boxes);
            solid.bounds_around(parts.map(|((_, placing), local)| placing.bounds(local)).collect())
        })
    }

    /// No point of it has a greater scalar product with `way`. This fits a turned round solid more
    /// closely than its box does, and is infinite for other solids.
    pub(crate) fn reach_along(&self, way: Vector3<f64>) -> f64 {
        self.reach_within(way, MOST_LEVELS)
    }

    fn reach_within(&self, way: Vector3<f64>, levels: u32) -> f64 {
        let circle = |r: f64, z: f64| r * length(way.xy()) + z * way.z;
        let of_part = |Part { solid, frame }: &Part| {
            solid.reach_within(frame.vector_to_local(way), levels - 1) + frame.origin.dot(&way)
        };
        match self {
            Self::Box { half } => half.dot(&way.abs()),
            Self::Tube { radii, half_length, .. } => {
                circle(radii.outer, half_length.copysign(way.z))
            }
            Self::Cone { low, high, half_length, .. } => {
                circle(low.outer, -half_length).max(circle(high.outer, *half_length))
            }
            Self::Sphere { radii, .. } => radii.outer * norm(way),
            Self::Ellipsoid { semi_axes, .. } => norm(semi_axes.component_mul(&way)),
            Self::Polycone { outline, .. } if outline.len() <= MOST_POINTS => {
                outline.iter().map(|point| circle(point.x.abs(), point.y)).fold(f64::MIN, f64::max)
            }
            Self::Union(parts) if levels > 0 && parts.len() <= MOST_PARTS => {
                parts.iter().map(of_part).fold(f64::MIN, f64::max)
            }
            Self::Subtraction([first, _]) | Self::Intersection([first, _]) if levels > 0 => {
                of_part(first)
            }
            _ => f64::INFINITY,
        }
    }

    fn bounds_around(&self, parts: Vec<Bounds>) -> Bounds {
        match *self {
            Self::Box { half } => Bounds { low: -half, high: half },
            Self::Tube { radii, half_length, phi } => ring(radii, phi, -half_length, half_length),
            Self::CutTube { radii, half_length, phi, low, high } => {
                let end = |normal: Vector3<f64>| {
                    half_length + reach(radii, phi, -normal.xy() / normal.z.abs())
                };
                ring(radii, phi, -end(low), end(high))
            }
            Self::Cone { low, high, half_length, phi } => {
                let radii =
                    Radii { inner: low.inner.min(high.inner), outer: low.outer.max(high.outer) };
                ring(radii, phi, -half_length, half_length)
            }
            Self::Sphere { radii, phi, theta } => {
                // In the plane of (z, r), polar angles are azimuths.
                let theta = Angles { width: theta.theta_end() - theta.start, ..theta };
                let Bounds { low, high } = ring(radii, theta, 0.0, 0.0);
                ring(Radii { inner: low.y, outer: high.y }, phi, low.x, high.x)
            }
            Self::Ellipsoid { semi_axes, low_z, high_z } => {
                let (low, high) = (low_z.max(-semi_axes.z), high_z.min(semi_axes.z));
                let widest = low.max(high.min(0.0)) / semi_axes.z;
                column(semi_axes.xy() * (1.0 - widest * widest).sqrt(), low, high)
            }
            Self::EllipticalTube { semi_axes, half_length } => {
                column(semi_axes, -half_length, half_length)
            }
            Self::EllipticalCone { slopes, apex, half_length } => {
                let end = half_length.min(apex);
                column(slopes * (apex + end), -end, end)
            }
            Self::Paraboloid { low_radius, high_radius, half_length } => {
                column(Vector2::repeat(low_radius.max(high_radius)), -half_length, half_length)
            }
            Self::Hyperboloid { radii, outer_stereo, half_length, .. } => {
                let rim = length(Point::new(radii.outer, half_length * tangent(outer_stereo)));
                column(Vector2::repeat(rim), -half_length, half_length)
            }
            Self::Torus { radii: Radii { outer, .. }, swept_radius, phi } => {
                let radii = Radii { inner: swept_radius - outer, outer: swept_radius + outer };
                ring(radii, phi, -outer, outer)
            }
            Self::Hexahedron { low, high, half_length } => {
                let low = low.map(|corner| corner.push(-half_length));
                Bounds::around(high.map(|corner| corner.push(half_length)).into_iter().chain(low))
            }
            Self::TwistedPrism { low, high, half_length, twist, drift } => {
                twists::prism_bounds([low, high], half_length, twist, drift)
            }
            // It is made of straight lines from one end to the other.
            Self::TwistedTube { radii, low_z, high_z, width, kappa } => {
                let [low, high] = [low_z, high_z].map(|z| {
                    let secant = length(Point::new(1.0, kappa * z));
                    let radii = Radii { inner: radii.inner * secant, outer: radii.outer * secant };
                    let start = Real::atan2(kappa * z, 1.0) - width / 2.0;
                    ring(radii, Angles { start, width }, z, z)
                });
                low.union(high)
            }
            Self::Tetrahedron { corners } => Bounds::around(corners),
            Self::Polycone { ref outline, phi } => {
                let Bounds { low, high } = flat_bounds(outline);
                ring(Radii { inner: low.x, outer: high.x }, whole_if_unset(phi), low.y, high.y)
            }
            Self::Polyhedra { ref outline, sides, phi } => {
                let (Bounds { low, high }, phi) = (flat_bounds(outline), whole_if_unset(phi));
                let step = phi.width / f64::from(sides);
                Bounds::around((0..=sides).flat_map(|side| {
                    let way = heading(phi.start + f64::from(side) * step) / heading(step / 2.0).x;
                    [low, high].map(|corner| (way * corner.x).push(corner.y))
                }))
            }
            Self::Extrusion { ref polygon, ref sections } => {
                let Bounds { low, high } = flat_bounds(polygon);
                Bounds::around(sections.iter().flat_map(|section| {
                    [low, high]
                        .map(|corner| corner * section.scale + section.offset.push(section.z))
                }))
            }
            Self::Tessellated { ref vertices, ref triangles } => Bounds::around(
                triangles.iter().flatten().filter_map(|&i| vertices.get(i as usize).copied()),
            ),
            Self::Union(_) => parts.into_iter().fold(Bounds::EMPTY, Bounds::union),
            Self::Intersection(_) => match parts[0].intersection(parts[1]) {
                common if common.is_empty() => Bounds::EMPTY,
                common => common,
            },
            Self::Scaled { .. } | Self::Subtraction(_) => parts[0],
        }
    }
}

/// The box around a polygon in the plane z = 0, less its parts of no width.
fn flat_bounds(polygon: &[Point]) -> Bounds {
    let points =
        Outline::new(polygon).map_or(polygon.to_vec(), |outline| outline.points().collect());
    Bounds::around(points.iter().map(|point| point.push(0.0)))
}

fn column(half: Vector2<f64>, low: f64, high: f64) -> Bounds {
    Bounds { low: (-half).push(low), high: half.push(high) }
}

fn ring(radii: Radii, phi: Angles, low: f64, high: f64) -> Bounds {
    let [x, y, less_x, less_y] =
        [0.0, 1.0, 2.0, 3.0].map(|quarters| reach(radii, phi, heading(quarters * FRAC_PI_2)));
    Bounds { low: Vector3::new(-less_x, -less_y, low), high: Vector3::new(x, y, high) }
}

/// The greatest scalar product of `way` with a point of a ring's sector.
fn reach(radii: Radii, phi: Angles, way: Vector2<f64>) -> f64 {
    let within = (Real::atan2(way.y, way.x) - phi.start).rem_euclid(TAU) <= phi.width;
    let at_ends = heading(phi.start).dot(&way).max(heading(phi.start + phi.width).dot(&way));
    let share = if within || phi.is_full_turn() { length(way) } else { at_ends };
    (share * radii.outer).max(share * radii.inner)
}
