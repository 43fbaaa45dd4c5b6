//! Fields against the law of Biot and Savart, closed forms and finite differences.

use std::f64::consts::{PI, TAU};

use navray_core::algebra::{Matrix3, Vector3, cast, cross, norm, perp};
use navray_core::grid::{Binning, Bounds};
use navray_core::{DeviceCopy, Real};
use navray_device::Device;
use navray_navigation::field::*;
use proptest::prelude::*;

type Point = Vector3<f64>;

fn on_cpu<R: Real>(field: impl Into<MagneticField>) -> DeviceField<R> {
    field.into().upload(&Device::cpu(1).unwrap()).unwrap()
}

fn regular(min: f64, max: f64, cells: u32) -> Binning {
    Binning::regular(min, max, cells, Bounds::Closed).unwrap()
}

fn irregular(nodes: &[f64]) -> Binning {
    Binning::irregular(nodes.to_vec(), Bounds::Open).unwrap()
}

fn largest(values: &[f64]) -> f64 {
    assert!(values.iter().all(|value| value.is_finite()), "{values:?}");
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

#[track_caller]
fn assert_near(found: Point, expected: Point, tolerance: f64) {
    assert!(norm(found - expected) <= tolerance, "{found:?} is not {expected:?}");
}

/// Holds a gradient to central differences over ±1 µm, whose rounding error is near 1e-12 T/mm.
#[track_caller]
fn assert_gradient(field: impl Field<f64>, point: Point) {
    let difference = |step: Point| (field.at(point + step) - field.at(point - step)) / 2e-3;
    let expected = Matrix3::from_columns(
        &[Point::x(), Point::y(), Point::z()].map(|axis| difference(axis * 1e-3)),
    );
    let error = largest((field.gradient(point) - expected).as_slice());
    assert!(error < 1e-10 + 1e-6 * largest(expected.as_slice()), "off by {error} at {point:?}");
}

fn points(reach: f64) -> impl Strategy<Value = Point> {
    prop::array::uniform3(-reach..reach).prop_map(Point::from)
}

const RADIUS: f64 = 600.0;
const HALF_LENGTH: f64 = 900.0;

fn solenoid<R: Real>() -> Solenoid<R> {
    Solenoid::new(2.0, RADIUS, HALF_LENGTH)
}

/// The field of the sheet for μ₀nI = 1, by the midpoint rule in φ and Simpson's in z.
fn biot_savart(point: Point) -> Point {
    let (turns, slices) = (256, 1800);
    let (dphi, dz) = (TAU / f64::from(turns), 2.0 * HALF_LENGTH / f64::from(slices));
    let mut sum = Point::zeros();
    for (sin, cos) in (0..turns).map(|i| (f64::from(i) * dphi).sin_cos()) {
        for j in 0..=slices {
            let weight = if j % slices == 0 { 1.0 } else { f64::from(2 + 2 * (j % 2)) };
            let arm =
                point - Point::new(RADIUS * cos, RADIUS * sin, f64::from(j) * dz - HALF_LENGTH);
            sum += cross(Point::new(-sin, cos, 0.0), arm) * (weight / norm(arm).powi(3));
        }
    }
    sum * (RADIUS * dphi * dz / 3.0 / (4.0 * PI))
}

#[test]
fn a_solenoid_obeys_biot_and_savart_inside_and_outside() {
    let scale = 2.0 / biot_savart(Point::zeros()).z;
    let places = [(0.0, 0.0), (0.0, 1500.0), (1e-3, 900.0), (300.0, -400.0), (520.0, 880.0)];
    let beyond = [(600.0, 1000.0), (599.999, -1100.0), (700.0, 0.0), (690.0, -900.0), (3e3, 5e3)];
    for (r, z) in places.into_iter().chain(beyond) {
        for point in [Point::new(r, 0.0, z), Point::new(-0.6 * r, 0.8 * r, z)] {
            let expected = biot_savart(point) * scale;
            assert_near(solenoid().at(point), expected, 1e-8);
            assert_near(cast(solenoid::<f32>().at(cast(point))), expected, 2e-6);
            assert_gradient(solenoid(), point);
        }
    }
}

#[test]
fn a_solenoid_is_finite_on_its_sheet_and_rims() {
    for z in [0.0, HALF_LENGTH, -HALF_LENGTH] {
        let point = Point::new(RADIUS, 0.0, z);
        assert!(largest(solenoid().at(point).as_slice()) < 20.0);
        assert!(largest(cast(solenoid::<f32>().at(cast(point))).as_slice()) < 20.0);
        assert!(solenoid::<f32>().gradient(cast(point)).iter().all(|slope| slope.is_finite()));
    }
    assert!(solenoid::<f32>().at(Vector3::repeat(f32::NAN)).z.is_nan());
}

/// Linear in each coordinate, so interpolation reproduces it.
fn trilinear(p: Point) -> Point {
    let p = p * 1e-3;
    Point::new(1.0 + p.x * p.y, p.z - 2.0 * p.x * p.y * p.z, 3.0 * p.y * p.z - p.x)
}

/// Br, Bφ and Bz are linear in r and in z.
fn bilinear(p: Point) -> Point {
    let p = p * 1e-3;
    Point::new(p.x * p.z - 0.5 * p.y, p.y * p.z + 0.5 * p.x, 2.0 + perp(p) * p.z)
}

fn wavy(p: Point) -> Point {
    Point::new(
        (p.y / 90.0).sin() * p.x / 500.0,
        (p.z / 70.0).cos() * p.x / 500.0,
        (p.x * p.z / 4e4).sin(),
    )
}

/// Axes of every kind, within ±500 mm.
fn box_map(field: fn(Point) -> Point) -> FieldMap {
    let axes = [
        irregular(&[-500.0, -90.0, 30.0, 500.0]),
        regular(-500.0, 500.0, 7),
        irregular(&[-500.0, 1.0, 500.0]),
    ];
    FieldMap::sample_cartesian(axes, field).unwrap()
}

fn tube_map(field: fn(Point) -> Point) -> FieldMap {
    let axes = [regular(0.0, 500.0, 4), irregular(&[-500.0, -20.0, 300.0, 500.0])];
    FieldMap::sample_cylindrical(axes, field).unwrap()
}

proptest! {
    #[test]
    fn a_solenoids_gradient_is_its_finite_difference(point in points(1500.0)) {
        prop_assume!((perp(point) - RADIUS).abs() > 2.0);
        assert_gradient(solenoid(), point);
        let narrow: Matrix3<f32> = solenoid().gradient(cast(point));
        let wide: Matrix3<f64> = solenoid().gradient(point);
        prop_assert!(largest((narrow.map(f64::from) - wide).as_slice()) < 1e-4 * largest(wide.as_slice()));
    }

    #[test]
    fn a_3d_map_is_exact_for_a_trilinear_field_and_nearest_outside(point in points(700.0)) {
        let nearest = point.map(|x| x.clamp(-500.0, 500.0));
        assert_near(on_cpu(box_map(trilinear)).view().at(point), trilinear(nearest), 1e-14);
        assert_near(cast(on_cpu::<f32>(box_map(trilinear)).view().at(cast(point))), trilinear(nearest), 1e-6);
        let cut = on_cpu(box_map(trilinear).with_outside(Outside::Zero));
        assert_near(cut.view().at(point), trilinear(point) * f64::from(point == nearest), 1e-14);
        assert_gradient(cut.view(), point);
    }

    #[test]
    fn an_rz_map_is_exact_for_a_bilinear_field_and_nearest_outside(point in points(600.0)) {
        let inward = (500.0 / perp(point)).min(1.0);
        let nearest = Point::new(point.x * inward, point.y * inward, point.z.clamp(-500.0, 500.0));
        assert_near(on_cpu(tube_map(bilinear)).view().at(point), bilinear(nearest), 1e-14);
        let cut = on_cpu(tube_map(bilinear).with_outside(Outside::Zero));
        assert_near(cut.view().at(point), bilinear(point) * f64::from(point == nearest), 1e-14);
    }

    #[test]
    fn a_maps_gradient_is_its_finite_difference(point in points(700.0)) {
        assert_gradient(on_cpu(box_map(wavy)).view(), point);
        assert_gradient(on_cpu(tube_map(wavy)).view(), point);
    }
}

#[test]
fn maps_hold_their_values_at_every_node_and_stay_finite_anywhere() {
    let map = box_map(wavy);
    let (field, [x, y, z]) = (on_cpu(map.clone()), map.axes()) else { unreachable!() };
    for (node, &value) in (0..).zip(map.values()) {
        let point = Point::new(x.edge(node / 24), y.edge(node / 3 % 8), z.edge(node % 3));
        assert_eq!(value, wavy(point));
        assert_near(field.view().at(point), value, 1e-14);
    }
    for far in [f64::NAN, f64::INFINITY, -1e300] {
        assert!(largest(field.view().at(Point::repeat(far)).as_slice()) <= 1.0);
    }
}

#[test]
fn an_rz_map_is_smooth_through_the_axis() {
    let field = on_cpu(tube_map(bilinear));
    let on_axis = Point::new(0.0, 0.0, 100.0);
    assert_near(field.view().at(on_axis), bilinear(on_axis), 1e-15);
    let beside = field.view().gradient(on_axis + Point::x() * 1e-6);
    assert!(largest((field.view().gradient(on_axis) - beside).as_slice()) < 1e-10);
}

#[test]
fn a_users_field_gets_a_gradient_by_default() {
    #[repr(C)]
    #[derive(Clone, Copy, DeviceCopy)]
    struct Own(u32);

    impl Field<f64> for Own {
        fn at(&self, position: Point) -> Point {
            trilinear(position)
        }
    }

    assert_gradient(Own(0), Point::new(100.0, -300.0, 250.0));
}

#[test]
fn impossible_maps_are_refused() {
    let message = |result: Result<FieldMap, FieldError>| result.unwrap_err().to_string();
    let axes = |r_min| [regular(r_min, 1.0, 1), regular(0.0, 4.0, 2)];
    assert_eq!(
        message(FieldMap::cylindrical(axes(0.0), vec![Point::z(); 5])),
        "a map of 6 nodes needs as many values, but has 5"
    );
    assert_eq!(
        message(FieldMap::cylindrical(axes(-1.0), vec![Point::z(); 6])),
        "a map's radii must not be negative, but begin at -1"
    );
    assert_eq!(
        message(FieldMap::sample_cylindrical(axes(0.0), |p| p / (p.z - 2.0))),
        "the field at the node [0.0, 2.0] is not finite"
    );
    let huge = std::array::from_fn(|_| regular(0.0, 1.0, 1 << 27));
    assert!(message(FieldMap::sample_cartesian(huge, wavy)).contains("too large"));
}

#[test]
fn field_options_parse_print_and_upload() {
    let parse = |text: &str| text.parse::<MagneticField>();
    let point = Point::new(100.0, 200.0, 700.0);
    let cases = [
        ("none", Point::zeros(), true),
        ("-0.5,0,2", Point::new(-0.5, 0.0, 2.0), true),
        ("solenoid:2,600,900", solenoid().at(point), false),
    ];
    for (text, expected, constant) in cases {
        let field = parse(text).unwrap();
        assert_eq!(field.to_string(), text);
        assert_eq!(field.as_constant(), constant.then_some(expected));
        assert_eq!(on_cpu(field).view().at(point), expected);
    }
    for text in [
        "",
        "2",
        "0,2",
        "0,0,2,1",
        "0,0,nan",
        "0,0,2T",
        "solenoid:2,0,1",
        "solenoid:2,1",
        "absent.cvf",
    ] {
        assert!(
            parse(text).unwrap_err().to_string().starts_with(&format!("'{text}' is not a field"))
        );
    }
}
