//! Each shape against its definition, and each frame's coordinates against their inverse.

use std::f64::consts::PI;

use navray_core::Real;
use navray_core::algebra::{Vector2, cast, cross, dot, norm, perp, unit};
use navray_core::bytemuck::pod_read_unaligned;
use navray_geometry::Transform;
use navray_geometry::flat::Facet;
use navray_geometry::shape::*;
use proptest::prelude::*;

use crate::{Dice, Point};

/// A local point near the origin on the shape's unbounded surface; for a wire, anywhere.
fn point_near(shape: &AnyShape, reach: f64, dice: &mut Dice) -> Point {
    let point = dice.point(reach);
    match shape.radius() {
        Some(radius) => (point.xy() * radius / perp(point)).push(point.z),
        None if shape.frame().is_plane() => point.xy().push(0.0),
        None => point,
    }
}

fn hull_holds(hull: &Hull<f64>, point: Point) -> bool {
    const ROUNDING: f64 = 1e-9;
    let within = |[low, high]: [f64; 2], value| low - ROUNDING <= value && value <= high + ROUNDING;
    let left_of = |i: usize| {
        let (from, to) = (hull.corners[i], hull.corners[(i + 1) % 4]);
        (to - from).perp(&(point.xy() - from)) >= -ROUNDING
    };
    within(hull.z, point.z) && within(hull.radii, perp(point)) && (0..4).all(left_of)
}

/// Holds `contains`, `excess` and `hull` to `definition`, in both precisions.
fn check<S: Shape<f64>, Single: Shape<f32>>(shape: S, definition: impl Fn(Point) -> bool) {
    let (any, mut dice) = (AnyShape::from(shape), Dice::new(1));
    let fields: Vec<u8> = any.parameters().iter().flat_map(|&x| (x as f32).to_ne_bytes()).collect();
    let single: Single = pod_read_unaligned(&fields);
    assert_eq!((shape.fault(), any.get::<S>().map(AnyShape::from)), (None, Some(any)));

    let (inside, outside): (Vec<_>, Vec<_>) =
        (0..2000).map(|_| point_near(&any, 100.0, &mut dice)).partition(|&point| definition(point));
    for &point in inside.iter().chain(&outside) {
        let (excess, expected) = (shape.excess(point), definition(point));
        assert_eq!((shape.contains(point), excess <= 0.0), (expected, expected), "at {point:?}");
        assert!(!expected || hull_holds(&shape.hull(), point), "the hull lacks {point:?}");
        assert!((f64::from(single.excess(cast(point))) - excess).abs() < 1e-3);
        assert!(excess.abs() < 1e-3 || single.contains(cast(point)) == expected);
    }
    // Near misses rely on this: close to the shape, the excess is no more than the distance to it.
    for &point in &outside {
        let distance = inside.iter().map(|inner| norm(point - inner)).fold(f64::INFINITY, f64::min);
        assert!(distance > 5.0 || shape.excess(point) <= 1.1 * distance, "at {point:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn a_rectangle_is_what_it_says(half_x in 1.0..90.0, half_y in 1.0..90.0) {
        check::<_, Rectangle<f32>>(Rectangle { half_x, half_y }, |p| p.x.abs() <= half_x && p.y.abs() <= half_y);
    }

    #[test]
    fn a_trapezoid_is_what_it_says(half_x_low in 0.0..90.0, half_x_high in 0.0..90.0, half_y in 1.0..90.0) {
        check::<_, Trapezoid<f32>>(Trapezoid { half_x_low, half_x_high, half_y }, |p| {
            let height = 0.5 + 0.5 * p.y / half_y;
            p.y.abs() <= half_y && p.x.abs() <= half_x_low * (1.0 - height) + half_x_high * height
        });
    }

    #[test]
    fn a_ring_is_what_it_says(inner_radius in prop_oneof![Just(0.0), 1.0..50.0], outer_radius in 50.0..100.0) {
        let radii = inner_radius..=outer_radius;
        check::<_, Ring<f32>>(Ring { inner_radius, outer_radius }, |p| radii.contains(&p.x.hypot(p.y)));
    }

    #[test]
    fn an_annulus_is_what_it_says(
        inner_radius in 0.0..50.0,
        [min_phi, max_phi] in (-1.5..0.0, 0.0..1.5).prop_map(<[f64; 2]>::from),
        mean_phi in -1.5..1.5_f64,
        [shift_x, shift_y] in prop::array::uniform2(-15.0..15.0),
    ) {
        let outer_radius = inner_radius + 40.0;
        let shape = Annulus { inner_radius, outer_radius, min_phi, max_phi, mean_phi, shift_x, shift_y };
        let (sin, cos) = mean_phi.sin_cos();
        let centre = Point::new(shift_x * cos - shift_y * sin, shift_x * sin + shift_y * cos, 0.0);
        check::<_, Annulus<f32>>(shape, |p| {
            (min_phi + mean_phi..=max_phi + mean_phi).contains(&p.y.atan2(p.x))
                && (inner_radius..=outer_radius).contains(&norm(p - centre))
        });
    }

    #[test]
    fn cylinders_are_what_they_say(radius in 1.0..90.0, min_z in -90.0..20.0, max_z in 20.0..90.0) {
        let between_ends = |p: Point| min_z <= p.z && p.z <= max_z;
        check::<_, Cylinder<f32>>(Cylinder { radius, min_z, max_z }, between_ends);
        check::<_, ConcentricCylinder<f32>>(ConcentricCylinder { radius, min_z, max_z }, between_ends);
    }

    #[test]
    fn wires_are_what_they_say(radius in 20.0..90.0, half_z in 20.0..90.0) {
        check::<_, Straw<f32>>(Straw { radius, half_z }, |p| p.x.hypot(p.y) <= radius && p.z.abs() <= half_z);
        check::<_, DriftCell<f32>>(DriftCell { half_width: radius, half_z }, |p| {
            p.x.abs() <= radius && p.y.abs() <= radius && p.z.abs() <= half_z
        });
    }
}

#[test]
fn edges_belong_to_a_shape_and_the_excess_beyond_them_is_in_mm() {
    let (inner_radius, outer_radius, min_phi, max_phi) = (3.0, 5.0, 0.0, 1.0);
    let sector = Annulus {
        inner_radius,
        outer_radius,
        min_phi,
        max_phi,
        mean_phi: 0.0,
        shift_x: 0.0,
        shift_y: 0.0,
    };
    let trapezoid = Trapezoid { half_x_low: 1.0, half_x_high: 4.0, half_y: 2.0 };
    let cases: [(AnyShape, [f64; 3], [f64; 3]); _] = [
        (Rectangle { half_x: 2.0, half_y: 3.0 }.into(), [2.0, -3.0, 0.0], [0.0, -1.0, 0.0]),
        (trapezoid.into(), [-2.5, 0.0, 0.0], [-0.8, -0.6, 0.0]),
        (Ring { inner_radius, outer_radius }.into(), [3.0, 4.0, 0.0], [0.6, 0.8, 0.0]),
        (Ring { inner_radius, outer_radius }.into(), [0.0, 3.0, 0.0], [0.0, -1.0, 0.0]),
        (sector.into(), [4.0, 0.0, 0.0], [0.0, -1.0, 0.0]),
        (
            Cylinder { radius: 1.0, min_z: 2.0, max_z: 3.0 }.into(),
            [1.0, 0.0, 2.0],
            [0.0, 0.0, -1.0],
        ),
        (Straw { radius: 5.0, half_z: 9.0 }.into(), [3.0, 4.0, 9.0], [0.6, 0.8, 0.0]),
        (DriftCell { half_width: 5.0, half_z: 9.0 }.into(), [5.0, 5.0, -9.0], [0.0, 0.0, -1.0]),
    ];
    for (shape, edge, outward) in cases {
        assert_eq!(shape.excess(edge.into()), 0.0, "{shape:?}");
        let beyond = shape.excess(Point::from(edge) + Point::from(outward) * 0.1);
        assert!((beyond - 0.1).abs() < 1e-4, "{shape:?}: {beyond}");
    }
}

fn coordinates_come_back<R: Real>(seed: u64, tolerance: f64) {
    let mut dice = Dice::new(seed);
    let (frame, heading, radius) = (dice.frame(500.0), dice.direction(), dice.between(10.0, 100.0));
    let (length, angle) = (dice.between(-100.0, 100.0), dice.between(-PI, PI));
    let ring = Point::new(angle.cos(), angle.sin(), 0.0) * radius;
    let left = frame.vector_to_local(unit(cross(frame.z_axis, heading)));
    for (kind, frame, coordinates, local) in [
        (Frame::Cartesian, frame, [length, radius], Point::new(length, radius, 0.0)),
        (Frame::Polar, frame, [radius, angle], ring),
        (Frame::Cylinder, frame, [radius * angle, length], ring + Point::z() * length),
        (
            Frame::ConcentricCylinder,
            Transform::identity(),
            [angle, length],
            ring + Point::z() * length,
        ),
        (Frame::Line, frame, [length, radius], left * length + Point::z() * radius),
    ] {
        let facet = Facet::<R>::unbounded(kind, frame.cast(), R::of(radius));
        let point = facet.point(Vector2::from(coordinates.map(R::of)), cast(heading));
        assert!(norm(cast(point) - frame.to_global(local)) < tolerance, "{kind:?}");
        let back = facet.coordinates(point, cast(heading)).map(R::to_f64);
        assert!((back - Vector2::from(coordinates)).amax() < tolerance, "{kind:?}");
        if kind != Frame::Line {
            let lifted = point + facet.normal(point) * R::TWO;
            assert!((facet.height(lifted).to_f64() - 2.0).abs() < tolerance, "{kind:?}");
        }
    }
}

proptest! {
    #[test]
    fn local_to_global_and_back_is_the_identity(seed: u64) {
        // A few roundings of a position near 1000 mm.
        coordinates_come_back::<f64>(seed, 1e-11);
        coordinates_come_back::<f32>(seed, 1e-3);
    }

    #[test]
    fn a_new_transform_is_rigid_and_right_handed(seed: u64) {
        let mut dice = Dice::new(seed);
        let [origin, z_axis, x_axis, point] = [0; 4].map(|_| dice.point(100.0));
        let frame = Transform::new(origin, z_axis, x_axis);
        prop_assert!(frame.is_rigid() && dot(frame.x_axis, x_axis) > 0.0);
        prop_assert!(norm(cross(frame.x_axis, frame.y_axis) - unit(z_axis)) < 1e-12);
        prop_assert!(norm(frame.to_local(frame.to_global(point)) - point) < 1e-11);
    }
}
