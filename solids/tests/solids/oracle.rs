//! Which points a solid holds, straight from its definition.

use std::f64::consts::{PI, TAU};

use navray_core::algebra::{Vector2, Vector3, cross, norm};
use navray_solids::Solid;
use navray_solids::solid::{Angles, Part, Radii};

pub fn holds(solid: &Solid, point: Vector3<f64>) -> bool {
    let (x, y, z) = (point.x, point.y, point.z);
    let r = x.hypot(y);
    let azimuth = |phi: Angles| (y.atan2(x) - phi.start).rem_euclid(TAU);
    let in_phi = |phi: Angles| azimuth(phi) <= phi.width;
    let between = |radii: Radii, radius: f64| (radii.inner..=radii.outer).contains(&radius);
    let in_part = |part: &Part| holds(&part.solid, part.frame.to_local(point));
    let rise = |half_length: f64| (z + half_length) / (2.0 * half_length);
    let mix = |low: f64, high: f64, share: f64| low + share * (high - low);
    match *solid {
        Solid::Box { half } => (0..3).all(|axis| point[axis].abs() <= half[axis]),
        Solid::Tube { radii, half_length, phi } => {
            between(radii, r) && z.abs() <= half_length && in_phi(phi)
        }
        Solid::CutTube { radii, half_length, phi, low, high } => {
            let top = Vector3::z() * half_length;
            let within_ends = low.dot(&(point + top)) <= 0.0 && high.dot(&(point - top)) <= 0.0;
            between(radii, r) && within_ends && in_phi(phi)
        }
        Solid::Cone { low, high, half_length, phi } => {
            let inner = mix(low.inner, high.inner, rise(half_length));
            let outer = mix(low.outer, high.outer, rise(half_length));
            between(Radii { inner, outer }, r) && z.abs() <= half_length && in_phi(phi)
        }
        Solid::Sphere { radii, phi, theta } => {
            let polar = r.atan2(z) - theta.start;
            between(radii, norm(point)) && in_phi(phi) && (0.0..=theta.width).contains(&polar)
        }
        Solid::Ellipsoid { semi_axes, low_z, high_z } => {
            norm(point.component_div(&semi_axes)) <= 1.0 && (low_z..=high_z).contains(&z)
        }
        Solid::EllipticalTube { semi_axes, half_length } => {
            (x / semi_axes.x).hypot(y / semi_axes.y) <= 1.0 && z.abs() <= half_length
        }
        Solid::EllipticalCone { slopes, apex, half_length } => {
            (x / slopes.x).hypot(y / slopes.y) <= apex - z && z.abs() <= half_length.min(apex)
        }
        Solid::Paraboloid { low_radius, high_radius, half_length } => {
            let squared = mix(low_radius.powi(2), high_radius.powi(2), rise(half_length));
            r * r <= squared && z.abs() <= half_length
        }
        Solid::Hyperboloid { radii, inner_stereo, outer_stereo, half_length } => {
            let inner = radii.inner.hypot(z * inner_stereo.tan());
            let outer = radii.outer.hypot(z * outer_stereo.tan());
            between(Radii { inner, outer }, r) && z.abs() <= half_length
        }
        Solid::Torus { radii, swept_radius, phi } => {
            between(radii, (r - swept_radius).hypot(z)) && in_phi(phi)
        }
        Solid::Hexahedron { low, high, half_length } => {
            let section = [0, 1, 2, 3].map(|i| low[i] + (high[i] - low[i]) * rise(half_length));
            z.abs() <= half_length && encloses(&section, x, y)
        }
        Solid::TwistedPrism { low, high, half_length, twist, drift } => {
            let flat = point.xy() - drift * z;
            let (sin, cos) = (twist * z / (2.0 * half_length)).sin_cos();
            let back = Vector3::new(cos * flat.x + sin * flat.y, cos * flat.y - sin * flat.x, z);
            holds(&Solid::Hexahedron { low, high, half_length }, back)
        }
        Solid::TwistedTube { radii, low_z, high_z, width, kappa } => {
            let turn = (kappa * z).atan();
            let phi = Angles { start: turn - width / 2.0, width };
            between(radii, r * turn.cos()) && (low_z..=high_z).contains(&z) && in_phi(phi)
        }
        Solid::Tetrahedron { corners: [a, b, c, d] } => {
            let [u, v, w] = [b - a, c - a, d - a];
            let shares = [cross(v, w), cross(w, u), cross(u, v)]
                .map(|across| across.dot(&(point - a)) / cross(u, v).dot(&w));
            shares.iter().all(|&share| share >= 0.0) && shares.iter().sum::<f64>() <= 1.0
        }
        Solid::Polycone { ref outline, phi } => encloses(outline, r, z) && in_phi(phi),
        Solid::Polyhedra { ref outline, sides, phi } => {
            let step = phi.width / f64::from(sides);
            encloses(outline, r * (azimuth(phi) % step - step / 2.0).cos(), z) && in_phi(phi)
        }
        Solid::Extrusion { ref polygon, ref sections } => sections.windows(2).any(|pair| {
            let share = (z - pair[0].z) / (pair[1].z - pair[0].z);
            let offset = pair[0].offset + (pair[1].offset - pair[0].offset) * share;
            let flat = (point.xy() - offset) / mix(pair[0].scale, pair[1].scale, share);
            (0.0..=1.0).contains(&share) && encloses(polygon, flat.x, flat.y)
        }),
        Solid::Tessellated { ref vertices, ref triangles } => {
            // Van Oosterom and Strackee's formula for half the solid angle of a triangle.
            let half_angles = triangles.iter().map(|corners| {
                let [a, b, c] =
                    corners.map(|i| vertices[i as usize] - point).map(|to| to / norm(to));
                cross(a, b).dot(&c).atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
            });
            half_angles.sum::<f64>().abs() > PI
        }
        Solid::Scaled { ref solid, factors } => holds(solid, point.component_div(&factors)),
        Solid::Union(ref parts) => parts.iter().any(in_part),
        Solid::Intersection(ref parts) => parts.iter().all(in_part),
        Solid::Subtraction([ref first, ref second]) => in_part(first) && !in_part(second),
        _ => panic!("the oracle knows no {}", solid.kind_name()),
    }
}

fn encloses(polygon: &[Vector2<f64>], x: f64, y: f64) -> bool {
    let crossings = (0..polygon.len()).filter(|&i| {
        let (a, b) = (polygon[i], polygon[(i + 1) % polygon.len()]);
        (a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)
    });
    crossings.count() % 2 == 1
}
