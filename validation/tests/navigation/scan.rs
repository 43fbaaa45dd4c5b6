//! The truth scan against closed forms, and against a plain search along the track.

use std::f64::consts::{FRAC_PI_2, TAU};

use navray_core::algebra::{Vector3, norm};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_device::Device;
use navray_geometry::builtin::ToyDetector;
use navray_geometry::shape::{ConcentricCylinder, Frame, Rectangle, Straw};
use navray_geometry::{Detector, Surface, Transform};
use navray_navigation::Start;
use navray_validation::{Scanner, TrueCrossing, Validator, strategies};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{NO_FIELD, SOLENOID, cpu, hall, in_field, sample, start};

/// The transverse momentum of a circle of 100 mm in [`SOLENOID`].
const PT: f64 = 100.0 * 2.0 * GEV_PER_TESLA_MM;

fn crossings(detector: &Detector, field: [f64; 3], start: Start<f64>) -> Vec<TrueCrossing> {
    Scanner::new(&cpu(), detector, in_field(field))
        .unwrap()
        .scan(&[start])
        .unwrap()
        .remove(0)
        .crossings
}

fn cylinder(radius: f64) -> Detector {
    hall([Surface::sensitive(
        Transform::identity(),
        ConcentricCylinder { radius, min_z: -1e3, max_z: 1e3 },
    )])
}

#[test]
fn a_looper_crosses_a_cylinder_twice_on_every_turn() {
    let found = crossings(&cylinder(100.0), SOLENOID, start([0.0; 3], [PT, 0.0, 0.0]));
    // A chord as long as the radius spans a sixth of the circle.
    let paths = (0..16)
        .flat_map(|turn| [1.0, 5.0].map(|sixths| 100.0 * TAU * (f64::from(turn) + sixths / 6.0)));
    assert_eq!(found.len(), 32);
    found
        .iter()
        .zip(paths)
        .for_each(|(crossing, path)| assert!((crossing.path - path).abs() < 1e-9));
}

#[test]
fn a_tangent_helix_has_two_crossings_a_turn_or_none() {
    for (radius, count) in [(200.0 - 1e-6, 32), (200.0 + 1e-6, 0)] {
        assert_eq!(
            crossings(&cylinder(radius), SOLENOID, start([0.0; 3], [PT, 0.0, 0.0])).len(),
            count
        );
    }
}

#[test]
fn a_helix_that_runs_along_a_cylinder_ends() {
    let found =
        crossings(&cylinder(100.0 + 1e-5), SOLENOID, start([100.0, 0.0, 0.0], [0.0, PT, 0.0]));
    assert_eq!(found, []);
}

#[test]
fn a_wire_is_met_where_the_track_is_nearest_and_not_furthest() {
    // The straw holds the whole circle, whose centre is at (0, 100).
    let wire = Surface::sensitive(
        Transform::at(Vector3::new(10.0, 100.0, 0.0)),
        Straw { radius: 500.0, half_z: 10.0 },
    );
    let found = crossings(&hall([wire]), SOLENOID, start([0.0; 3], [PT, 0.0, 0.0]));
    assert_eq!(found.len(), 16);
    assert!((found[15].path - 100.0 * (15.0 * TAU + FRAC_PI_2)).abs() < 1e-8);
}

#[test]
fn a_ray_meets_the_plane_that_it_starts_on_and_stops_at_the_worlds_edge() {
    let plane = |z| {
        Surface::sensitive(Transform::at(Vector3::z() * z), Rectangle { half_x: 9.0, half_y: 9.0 })
    };
    let found = crossings(
        &hall([-1.0, 0.0, 30.0, 2001.0].map(plane)),
        NO_FIELD,
        start([0.0; 3], [0.0, 0.0, 1.0]),
    );
    let places: Vec<_> =
        found.iter().map(|at| (at.surface, (at.path * 1e9).round() / 1e9, at.is_exit())).collect();
    assert_eq!(places, [(4, 0.0, false), (5, 30.0, false), (2, 2000.0, true)]);
}

#[test]
fn a_gpu_gives_the_bits_of_the_cpu() {
    let Some(gpu) = Device::gpu_for_test() else { return };
    let (toy, starts) = (ToyDetector::default().build().unwrap(), sample(3000, &[0.1, 1.0], 3.0));
    let [on_cpu, on_gpu] = [cpu(), gpu].map(|device| {
        let validator = Validator::<f64>::new(&device, &toy, in_field(SOLENOID)).unwrap();
        let truth = validator.scanner().scan(&starts).unwrap();
        (truth, validator.navigation(&starts).unwrap(), validator.material(&starts).unwrap())
    });
    assert!(on_cpu == on_gpu);
}

/// The crossings that show as a change of sign between points 0.25 mm apart, each bisected. The
/// track comes from rotating about the field, and the masks are the geometry's own.
fn by_sampling(surface: &Surface, field: Vector3<f64>, start: &Start<f64>, end: f64) -> Vec<f64> {
    let (origin, _, momentum, charge) = start.as_free().unwrap();
    let (first, spin) =
        (momentum / norm(momentum), field * (GEV_PER_TESLA_MM * charge / norm(momentum)));
    let state = |path: f64| {
        let rate = norm(spin).max(1e-30);
        let (side, angle) = (first.cross(&spin) / rate, rate * path);
        let inward = side.cross(&spin) / rate;
        let versine = 2.0 * (0.5 * angle).sin().powi(2);
        let point =
            origin + first * path + (side * versine + inward * (angle - angle.sin())) / rate;
        let heading = first + side * angle.sin() + inward * versine;
        (surface.transform.to_local(point), surface.transform.vector_to_local(heading))
    };
    let (shape, wire) = (surface.masks[0].shape, surface.frame() == Frame::Line);
    let above = |path: f64| match (state(path), shape.radius()) {
        ((point, heading), _) if wire => point.x * heading.x + point.y * heading.y > 0.0,
        ((point, _), Some(radius)) => point.x.hypot(point.y) > radius,
        ((point, _), None) => point.z > 0.0,
    };
    let brackets =
        (1..(4.0 * end) as u32).map(|step| [0.25 * f64::from(step - 1), 0.25 * f64::from(step)]);
    let roots = brackets
        .filter(|&[low, high]| above(low) != above(high) && !(wire && above(low)))
        .map(|bracket| {
            let halved = |[low, high]: [f64; 2], _| match 0.5 * (low + high) {
                middle if above(middle) == above(low) => [middle, high],
                middle => [low, middle],
            };
            (0..40).fold(bracket, halved)[0]
        });
    roots.filter(|&path| shape.excess(state(path).0) <= 0.0).collect()
}

proptest! {
    #![proptest_config(crate::random::config(60))]

    #[test]
    fn the_scan_finds_what_a_plain_search_finds(
        surfaces in vec(strategies::surface(150.0), 30),
        field in strategies::field(),
        start in strategies::track(100.0),
    ) {
        const END: f64 = 600.0;
        let found = crossings(&hall(surfaces.clone()), field.into(), start);
        for (index, surface) in (3..).zip(&surfaces) {
            let own = found.iter().filter(|at| at.surface == index && at.path < END - 0.25);
            // The plain search is blind to a shallow dip, and to noise along a surface.
            prop_assume!(own.clone().all(|at| at.steepness > 0.01));
            let expected = by_sampling(surface, field, &start, END);
            prop_assert_eq!(own.clone().count(), expected.len(), "{:?}", surface);
            prop_assert!(own.zip(expected).all(|(at, path)| (at.path - path).abs() < 1e-7));
        }
    }
}
