//! Jacobians against central differences of whole propagations.

use navray_core::algebra::{Matrix6, Vector6, cross, direction, perp};
use navray_geometry::material::Material;
use navray_geometry::shape::*;
use navray_geometry::{Detector, MapCoordinates, Surface, Transform, Volume, VolumeMaterial};
use navray_navigation::field::{Field, FieldMap, MagneticField, Outside, Solenoid};
use navray_navigation::{Settings, Start, Status, Target};
use proptest::prelude::*;

use crate::support::*;

const SHAPES: usize = 8;

/// A large surface that a track along `heading` meets at `point`, with that point's coordinates and
/// the size of 1 mm in each. The `tilt` turns it away from facing the track.
fn surface_at(shape: usize, point: Point, heading: Point, tilt: Point) -> (Surface, [f64; 4]) {
    let facing = Transform::new(point, heading + tilt, cross(heading, xyz(0.3, 0.2, 1.0)));
    let upright = Transform::new(point, facing.y_axis, -facing.z_axis);
    let around = |frame: Transform, radius: f64, phi: f64| {
        frame.shifted(-frame.vector_to_global(direction(phi, std::f64::consts::FRAC_PI_2) * radius))
    };
    let (inner_radius, outer_radius, min_z, max_z) = (20.0, 400.0, -600.0, 600.0);
    let (min_phi, max_phi, mean_phi, shift_x, shift_y) = (-0.8, 0.9, 0.7, -6.0, 9.0);
    let (lengths, polar) = ([0.0, 0.0, 1.0, 1.0], [200.0, 0.7, 1.0, 0.005]);
    let (transform, shape, local): (_, AnyShape, _) = match shape {
        0 => (facing, Rectangle { half_x: 200.0, half_y: 200.0 }.into(), lengths),
        1 => (
            facing,
            Trapezoid { half_x_low: 150.0, half_x_high: 250.0, half_y: 200.0 }.into(),
            lengths,
        ),
        2 => (around(facing, 200.0, 0.7), Ring { inner_radius, outer_radius }.into(), polar),
        3 => {
            let shape = Annulus {
                inner_radius,
                outer_radius,
                min_phi,
                max_phi,
                mean_phi,
                shift_x,
                shift_y,
            };
            (around(facing, 200.0, 0.7), shape.into(), polar)
        }
        4 => {
            let shape = Cylinder { radius: 400.0, min_z, max_z };
            (around(upright, 400.0, 0.1), shape.into(), [40.0, 0.0, 1.0, 1.0])
        }
        5 => {
            let shape = ConcentricCylinder { radius: perp(point), min_z, max_z };
            (Transform::identity(), shape.into(), [point.y.atan2(point.x), point.z, 0.005, 1.0])
        }
        6 => (upright, Straw { radius: 100.0, half_z: 200.0 }.into(), lengths),
        _ => (upright, DriftCell { half_width: 100.0, half_z: 200.0 }.into(), lengths),
    };
    (Surface::sensitive(transform, shape), local)
}

/// The greatest error of the Jacobian from surface 0 to the target, over the length of its row.
/// `sizes` makes the columns comparable.
fn jacobian_error(trial: &Trial, parameters: Vector6<f64>, sizes: Vector6<f64>) -> f64 {
    const NUDGE: f64 = 1e-3;
    let start = |parameters: Vector6<f64>| Start::bound(0, 0, parameters.into());
    let nudged = |i: usize| {
        let step = Vector6::ith(i / 2, NUDGE * sizes[i / 2]);
        start(if i.is_multiple_of(2) { parameters + step } else { parameters - step })
    };
    let exact = Trial { precision: Double, ..trial.with(|s| s.tolerance = 1e-8) };
    let ends = exact.run(&(0..12).map(nudged).collect::<Vec<_>>());
    let trace = trial.with(|s| s.jacobians = true).one(start(parameters));
    assert!(
        ends.iter().chain([&trace]).all(|end| end.status == Status::ReachedTarget),
        "{trace:?}"
    );

    let end = |i: usize| ends[i].last().parameters;
    let columns = [0, 2, 4, 6, 8, 10].map(|i| residual(end(i), end(i + 1)) / (2.0 * NUDGE));
    let expected = Matrix6::from_columns(&columns);
    let found =
        trace.hits.iter().fold(Matrix6::from_diagonal(&sizes), |all, hit| hit.jacobian * all);
    let lengths = expected.map(|entry| entry * entry).column_sum().map(f64::sqrt);
    largest((Matrix6::from_diagonal(&lengths.map(f64::recip)) * (found - expected)).as_slice())
}

#[derive(Debug)]
struct Shot {
    phi: f64,
    theta: f64,
    qop: f64,
    offsets: [f64; 2],
    tilts: [[f64; 3]; 2],
}

fn shots() -> impl Strategy<Value = Shot> {
    let tilts = prop::array::uniform2(prop::array::uniform3(-0.25..0.25));
    let qop = prop_oneof![-0.7..-0.2, 0.2..0.7];
    (-3.0..3.0, 0.9..2.2, qop, prop::array::uniform2(-10.0..10.0), tilts)
        .prop_map(|(phi, theta, qop, offsets, tilts)| Shot { phi, theta, qop, offsets, tilts })
}

/// The greatest errors in `f64` and in `f32` over all pairs of shapes, 300 mm apart.
fn worst_of_pairs(shot: &Shot, field: &MagneticField, filling: Option<Material>) -> [f64; 2] {
    let (heading, first) =
        (direction(shot.phi, shot.theta), direction(shot.phi + 0.3, 1.4) * 200.0);
    let mut worst = [0.0_f64; 2];
    for pair in 0..SHAPES * SHAPES {
        let [tilt, other_tilt] = shot.tilts.map(Point::from);
        let (from, [loc0, loc1, size0, size1]) = surface_at(pair / SHAPES, first, heading, tilt);
        let (to, _) = surface_at(pair % SHAPES, first + heading * 300.0, heading, other_tilt);
        let mut volume = hall([from, to]);
        volume.material = filling.map(Into::into);
        let detector = joined([volume]);

        let [loc0, loc1] = [loc0 + size0 * shot.offsets[0], loc1 + size1 * shot.offsets[1]];
        let parameters = Vector6::new(loc0, loc1, shot.phi, shot.theta, shot.qop, 3.0);
        let sizes = Vector6::new(size0, size1, 0.003, 0.003, 0.03, 0.1);
        for (worst, precision) in worst.iter_mut().zip([Double, Single]) {
            let trial = Trial::new(precision, &detector).with_material();
            let trial =
                trial.with(|s| (s.field, s.target) = (field.clone(), Some(Target::Surface(1))));
            *worst = worst.max(jacobian_error(&trial, parameters, sizes));
        }
    }
    worst
}

/// A field that trilinear interpolation gives exactly, so that its gradient has no jumps.
fn smooth_map() -> MagneticField {
    let field = |point: Point| {
        let [x, y, z] = (point / 1000.0).into();
        xyz(0.3 + y - z * x, x * y - 0.8 * z - 0.2, 1.5 + x - 0.7 * y + y * z)
    };
    let axes = [0; 3].map(|_| regular(-1000.0, 1000.0, 8));
    FieldMap::sample_cartesian(axes, field).unwrap().with_outside(Outside::Nearest).into()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn between_any_two_shapes_in_a_constant_field(shot in shots()) {
        let [double, single] = worst_of_pairs(&shot, &MagneticField::Constant(xyz(0.4, -0.3, 2.0)), None);
        prop_assert!(double < 1e-5 && single < 1e-4, "{double:e} {single:e}");
    }

    #[test]
    fn between_any_two_shapes_in_a_field_map(shot in shots()) {
        let [double, single] = worst_of_pairs(&shot, &smooth_map(), None);
        prop_assert!(double < 1e-5 && single < 1e-4, "{double:e} {single:e}");
    }

    #[test]
    fn between_any_two_shapes_in_a_filled_volume(shot in shots()) {
        let [double, single] = worst_of_pairs(&shot, &smooth_map(), Some(Material::ALUMINIUM));
        prop_assert!(double < 5e-4 && single < 5e-4, "{double:e} {single:e}");
    }
}

/// The errors in `f64` and `f32` for a track of 0.5 GeV that begins on the plane x = 0.
fn errors_from_plane(detector: &Detector, change: impl Fn(&mut Settings)) -> [f64; 2] {
    let parameters = Vector6::new(3.0, -2.0, 0.2, 0.6, -2.0, 0.0);
    let sizes = Vector6::new(1.0, 1.0, 0.003, 0.003, 0.03, 0.1);
    [Double, Single].map(|precision| {
        jacobian_error(&Trial::new(precision, detector).with(&change), parameters, sizes)
    })
}

#[test]
fn over_many_steps_in_every_kind_of_varying_field_and_only_with_the_gradient() {
    let detector = joined([hall([square(0.0, 50.0)])]);
    let target = Some(Target::Plane(Transform::at(Point::z() * 1500.0)));
    let solenoid = |point| Solenoid::<f64>::new(2.0, 1200.0, 1000.0).at(point);
    let (across, along) = (regular(-1000.0, 1000.0, 40), regular(-100.0, 1600.0, 170));
    let cartesian = FieldMap::sample_cartesian([across.clone(), across, along.clone()], solenoid);
    let cylindrical = FieldMap::sample_cylindrical([regular(0.0, 1100.0, 44), along], solenoid);
    let formula = "solenoid:2,1200,1000".parse().unwrap();
    // A map's gradient jumps at each cell's face, which a step samples at only three points.
    for (field, tolerance) in [
        (MagneticField::from(cartesian.unwrap().with_outside(Outside::Nearest)), 1e-3),
        (cylindrical.unwrap().with_outside(Outside::Nearest).into(), 1e-3),
        (formula, 1e-4),
    ] {
        let set = |s: &mut Settings| (s.field, s.target) = (field.clone(), target);
        let start = muon(Point::zeros(), direction(0.2, 0.6) * 0.5);
        assert!(Trial::new(Single, &detector).with(set).one(start).steps >= 10);

        let errors = errors_from_plane(&detector, set);
        assert!(largest(&errors) < tolerance, "{errors:?} in {field}");
        let [without, _] = errors_from_plane(&detector, |s| {
            set(s);
            s.field_gradient = false;
        });
        assert!(without > 0.01, "{without} in {field}");
    }
}

#[test]
fn to_each_kind_of_target_forward_and_backward() {
    let detector = joined([hall([square(0.0, 50.0)])]);
    for sense in [1.0, -1.0] {
        for target in [
            Target::Plane(Transform::new(
                Point::x() * 150.0 * sense,
                xyz(1.0, 0.2, 0.3),
                Point::y(),
            )),
            Target::Cylinder(200.0),
            Target::Perigee(xyz(150.0 * sense, 20.0, 5.0)),
        ] {
            let errors = errors_from_plane(&detector, |s| {
                (s.field, s.target, s.backward) = (smooth_map(), Some(target), sense < 0.0);
            });
            assert!(largest(&errors) < 1e-4, "{errors:?} to {target:?}");
        }
    }
}

#[test]
fn through_the_oblique_faces_of_a_block_of_iron_forward_and_backward() {
    let block = |min_x, max_x| filled(bay(min_x, max_x), Material::IRON);
    let volumes: [Volume; 5] = [
        holding(bay(-30.0, 30.0), [square(0.0, 50.0)]),
        block(30.0, 80.0),
        block(-80.0, -30.0),
        bay(80.0, 500.0),
        bay(-500.0, -80.0),
    ];
    let detector = joined(volumes);
    for sense in [1.0, -1.0] {
        let errors = errors_from_plane(&detector, |s| {
            (s.field, s.material) = (MagneticField::Constant(BZ), Default::default());
            (s.target, s.backward) = (Some(Target::Plane(facing_x(150.0 * sense))), sense < 0.0);
        });
        assert!(largest(&errors) < 1e-3, "{errors:?}");
    }
}

#[test]
fn through_the_oblique_edges_of_a_material_map() {
    let materials = [Material::IRON, Material::VACUUM, Material::WATER].repeat(16);
    let (across, along) = (regular(-10.0, 110.0, 4), regular(-10.0, 210.0, 3));
    for (coordinates, middle) in [
        (MapCoordinates::Cartesian, regular(-20.0, 60.0, 4)),
        (MapCoordinates::Cylindrical, regular(0.0, 1.2, 4)),
    ] {
        let (axes, materials) = ([across.clone(), middle, along.clone()], materials.clone());
        let mut volume = hall([square(0.0, 50.0)]);
        volume.material = Some(VolumeMaterial::Map { coordinates, axes, materials });
        volume.transform = Transform::at(xyz(-5.0, -30.0, 0.0));
        let errors = errors_from_plane(&joined([volume]), |s| {
            (s.field, s.material) = (MagneticField::Constant(BZ), Default::default());
            s.target = Some(Target::Plane(facing_x(120.0)));
        });
        assert!(largest(&errors) < 1e-3, "{errors:?} in {coordinates:?} coordinates");
    }
}
