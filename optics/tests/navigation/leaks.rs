//! No photon gets into or out of a solid that is wrapped in a perfect mirror.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use navray_core::algebra::{Vector2, Vector3};
use navray_core::{Random, Real};
use navray_device::Device;
use navray_geometry::Transform;
use navray_navigation::Status;
use navray_optics::Flag;
use navray_solids::solid::{Angles, Part, Radii, Section};
use navray_solids::{Solid, World};
use proptest::prelude::*;

use crate::support::*;

/// Every kind of solid, with cuts from these angles, within 50 mm of the origin along each axis.
fn zoo(phi: Angles, theta: Angles) -> Vec<Solid> {
    let radii = |inner, outer| Radii { inner, outer };
    let points =
        |list: &[[f64; 2]]| list.iter().map(|&point| Vector2::from(point)).collect::<Vec<_>>();
    let quad = |list: [[f64; 2]; 4]| list.map(Vector2::from);
    let part = |solid: Solid, frame| Part { solid: Arc::new(solid), frame };
    let tube = |outer, half_length| Solid::Tube {
        radii: radii(0.0, outer),
        half_length,
        phi: Angles::ALL_PHI,
    };
    let orb = |outer| Solid::Sphere {
        radii: radii(0.0, outer),
        phi: Angles::ALL_PHI,
        theta: Angles::ALL_THETA,
    };
    let outline = points(&[
        [0.0, -30.0],
        [35.0, -20.0],
        [20.0, 0.0],
        [35.0, 0.0],
        [35.0, 25.0],
        [10.0, 30.0],
    ]);
    let square = quad([[-30.0, -30.0], [-30.0, 30.0], [30.0, 30.0], [30.0, -30.0]]);
    let corners =
        [[-40.0, -30.0, -20.0], [40.0, -30.0, -20.0], [0.0, 40.0, -20.0], [0.0, 0.0, 40.0]]
            .map(Vector3::from);
    let section = |z, x, scale| Section { z, offset: Vector2::new(x, 0.0), scale };
    let (centred, half_length) = (Transform::identity(), 30.0);
    vec![
        block(30.0, 20.0, 40.0),
        Solid::Tube { radii: radii(10.0, 40.0), half_length, phi },
        Solid::Tube { radii: radii(0.0, 40.0), half_length, phi },
        Solid::CutTube {
            radii: radii(5.0, 30.0),
            half_length,
            phi,
            low: Vector3::new(0.0, -0.3, -1.0),
            high: Vector3::new(0.4, 0.0, 1.0),
        },
        Solid::Cone { low: radii(5.0, 20.0), high: radii(15.0, 40.0), half_length, phi },
        Solid::Cone {
            low: radii(0.0, 30.0),
            high: radii(0.0, 0.0),
            half_length,
            phi: Angles::ALL_PHI,
        },
        orb(40.0),
        Solid::Sphere { radii: radii(15.0, 45.0), phi, theta },
        Solid::Sphere { radii: radii(0.0, 45.0), phi, theta },
        Solid::Ellipsoid { semi_axes: Vector3::new(45.0, 25.0, 40.0), low_z: -20.0, high_z: 30.0 },
        Solid::EllipticalTube { semi_axes: Vector2::new(40.0, 15.0), half_length },
        Solid::EllipticalCone { slopes: Vector2::new(0.6, 0.3), apex: 30.0, half_length },
        Solid::Paraboloid { low_radius: 0.0, high_radius: 40.0, half_length },
        Solid::Hyperboloid {
            radii: radii(10.0, 25.0),
            inner_stereo: 0.3,
            outer_stereo: 0.7,
            half_length,
        },
        Solid::Torus { radii: radii(4.0, 15.0), swept_radius: 30.0, phi },
        Solid::Hexahedron {
            low: square,
            high: quad([[0.0, -20.0], [0.0, 20.0], [0.0, 20.0], [0.0, -20.0]]),
            half_length,
        },
        Solid::Hexahedron {
            low: square,
            high: quad([[-30.0, -10.0], [-10.0, 30.0], [30.0, 10.0], [10.0, -30.0]]),
            half_length,
        },
        Solid::Tetrahedron { corners },
        Solid::Polycone { outline: outline.clone(), phi },
        Solid::Polyhedra { outline, sides: 5, phi },
        Solid::Extrusion {
            polygon: points(&[
                [-30.0, -30.0],
                [-30.0, 30.0],
                [30.0, 30.0],
                [0.0, 0.0],
                [30.0, -30.0],
            ]),
            sections: vec![
                section(-30.0, 0.0, 1.0),
                section(0.0, 10.0, 0.5),
                section(30.0, 0.0, 1.2),
            ],
        },
        Solid::Tessellated {
            vertices: corners.into(),
            triangles: vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]],
        },
        Solid::Scaled {
            solid: Arc::new(Solid::Tube { radii: radii(10.0, 30.0), half_length, phi }),
            factors: Vector3::new(1.5, 0.5, -1.0),
        },
        Solid::Union(vec![
            part(block(20.0, 20.0, 10.1), at(0.0, 0.0, -10.1)),
            part(block(20.0, 20.0, 7.3), at(0.0, 0.0, 7.3)),
        ]),
        Solid::Union(vec![
            part(orb(25.0), centred),
            part(tube(10.0, 40.0), tilted(Vector3::zeros())),
            part(block(40.0, 5.0, 5.0), centred),
        ]),
        Solid::Intersection([
            part(block(25.0, 25.0, 25.0), centred),
            part(orb(32.0), at(3.0, 0.0, 0.0)),
        ]),
        Solid::Subtraction([
            part(block(30.0, 30.0, 30.0), centred),
            part(tube(15.0, 14.9), at(5.0, 0.0, 15.1)),
        ]),
    ]
}

/// The solid as a mirror in a mirrored hall. Returns the share of photons that began within it.
fn bounce<R: Real>(solid: &Solid, frame: Transform, seed: u64, count: u64) -> f64 {
    let mut world: World = hall(40_000.0);
    let mirror = metal(&mut world, &[("REFLECTIVITY", 1.0)]);
    let room = place(&mut world, 0, "room", block(55.0, 55.0, 55.0), 0, frame);
    let glass = substance(&mut world, &[("RINDEX", 1.0)]);
    let body = place(&mut world, room, "body", solid.clone(), glass, Transform::identity());
    (world.volumes[room].skin, world.volumes[body].skin) = (Some(mirror), Some(mirror));

    // Whole multiples of 5 mm hold the zoo's corners, apexes, seams and many of its edges.
    let starts = photons::<R>(count, |random| {
        let mut random = Random::new(seed, 0, random.item());
        let [x, y, z, _] = random.uniform_four::<f64>().map(|u| 100.0 * u - 50.0);
        let [a, b, c, _] = random.uniform_four::<f64>().map(|u| 5.0 * (16.0 * u - 8.0).round());
        let start = Vector3::new(x, y, z) * 0.7;
        let target = if random.item().is_multiple_of(4) {
            Vector3::new(0.0, 0.0, c)
        } else {
            Vector3::new(a, b, c)
        };
        (frame.to_global(start), frame.vector_to_global(target - start))
    });
    let on_device = world.upload::<f64>(&Device::cpu(1).unwrap()).unwrap();
    let view = on_device.view();
    let mut inside = 0;
    for (start, end) in starts.iter().zip(transport(&world, &starts, 100)) {
        let volume = view.locate(start.restore(0).position(), Vector3::z());
        let what = format!("{} in {:?}: {start:?} became {end:?}", solid.kind_name(), R::PRECISION);
        assert_eq!(
            (end.status(), end.latest()),
            (Status::Alive, Flag::SpecularReflection),
            "{what}"
        );
        assert_eq!(end.volume(), volume, "{what}");
        // Its volume is state, so see that its position agrees, to a micrometre.
        let mut random = Random::new(0, 0, 0);
        let mut near = (0..2000).map(|_| end.position() + isotropic(&mut random) * 1e-3);
        assert!(near.any(|point| view.locate(point, Vector3::z()) == volume), "{what}");
        inside += u32::from(view.logical(volume) as usize == body);
    }
    f64::from(inside) / count as f64
}

fn bounce_in_zoo(phi: Angles, theta: Angles, seed: u64, count: u64) {
    let frames = [Transform::identity(), tilted(Vector3::new(30_000.0, 10.0, -2000.0))];
    let (zoo, mut inside) = (zoo(phi, theta), 0.0);
    for solid in &zoo {
        inside += bounce::<f32>(solid, frames[0], seed, count);
        bounce::<f32>(solid, frames[1], seed, count);
        bounce::<f64>(solid, frames[seed as usize % 2], seed, count);
    }
    assert!(inside / zoo.len() as f64 > 0.1, "too few photons begin inside");
}

fn cuts() -> impl Strategy<Value = (Angles, Angles)> {
    let phi = prop_oneof![(-PI..PI, 0.2..TAU), Just((0.0, PI)), Just((0.0, TAU))];
    let theta = prop_oneof![(0.0..1.5, 0.2..1.6), Just((0.0, PI / 2.0))];
    let angles = |(start, width)| Angles { start, width };
    (phi.prop_map(angles), theta.prop_map(angles))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn no_photon_passes_a_mirror((phi, theta) in cuts(), seed: u64) {
        bounce_in_zoo(phi, theta, seed, 100);
    }

    #[test]
    #[ignore = "takes minutes"]
    fn none_of_many_photons_passes_a_mirror((phi, theta) in cuts(), seed: u64) {
        bounce_in_zoo(phi, theta, seed, 10_000);
    }
}
