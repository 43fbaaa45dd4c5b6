//! Paths in fields that vary.

use navray_core::algebra::direction;
use navray_geometry::material::Material;
use navray_navigation::field::{Field, FieldMap, MagneticField, Outside, Solenoid};
use navray_navigation::{Particle, Propagator, Start};

use crate::support::*;

#[test]
fn a_track_follows_the_equations_of_motion_through_each_kind_of_field_and_out_of_it() {
    let solenoid = |point| Solenoid::<f64>::new(2.0, 600.0, 400.0).at(point);
    let (across, along) = (regular(-500.0, 500.0, 20), regular(-500.0, 500.0, 20));
    let cartesian =
        FieldMap::sample_cartesian([across.clone(), across, along.clone()], solenoid).unwrap();
    let cylindrical = FieldMap::sample_cylindrical([regular(0.0, 500.0, 10), along], solenoid);
    let detector = joined([hall([])]);
    for (field, tolerance) in [
        ("solenoid:2,600,400".parse::<MagneticField>().unwrap(), 3e-4),
        (cartesian.clone().with_outside(Outside::Nearest).into(), 0.01),
        (cylindrical.unwrap().with_outside(Outside::Nearest).into(), 0.01),
        (cartesian.with_outside(Outside::Zero).into(), 0.01),
    ] {
        let on_host = field.upload::<f64>(cpu()).unwrap();
        for momentum in [0.3, 2.0].map(|size| direction(0.4, 0.5) * size) {
            let tesla = |point| on_host.view().at(point);
            let (end, ..) =
                integrate(&Particle::muon(), &Material::VACUUM, &tesla, momentum, 1500.0);
            for trial in Trial::both(&detector) {
                let trial = trial.with(|s| (s.field, s.path_limit) = (field.clone(), 1500.0));
                let trace = trial.one(muon(Point::zeros(), momentum));
                assert_at(trace.position, end, tolerance);
            }
        }
    }
}

/// 2 T along z, for x from 100 to 400 mm.
fn dipole() -> FieldMap {
    let wide = regular(-2000.0, 2000.0, 2);
    FieldMap::sample_cartesian([regular(100.0, 400.0, 1), wide.clone(), wide], |_| BZ).unwrap()
}

#[test]
fn a_track_is_straight_up_to_a_hard_edge_and_a_circle_beyond_it() {
    let detector = joined([hall([square(1500.0, 1900.0)])]);
    for trial in Trial::both(&detector) {
        let trial = trial.with(|s| s.field = dipole().with_outside(Outside::Zero).into());
        for (momentum, x) in [(0.5, 0.0), (1.0, -1234.5), (20.0, 99.9)] {
            let radius = momentum / (2.0 * 0.299_792_458e-3);
            let angle = f64::asin(300.0 / radius);
            let y = radius * (1.0 - angle.cos()) + 1100.0 * angle.tan();
            let trace = trial.one(muon(Point::x() * x, Point::x() * momentum));
            assert_at(trace.hits[0].position, xyz(1500.0, y, 0.0), trial.pick(2e-3, 5e-4));
        }
    }
}

#[test]
fn a_jacobian_has_the_edge_focusing_of_a_hard_edge() {
    let detector = joined([hall([square(0.0, 100.0), square(1500.0, 1900.0)])]);
    let trial = Trial::new(Double, &detector).with(|s| {
        (s.field, s.jacobians) = (dipole().with_outside(Outside::Zero).into(), true);
        s.tolerance = 1e-8;
    });
    let hit = |phi: f64| {
        trial
            .one(Start::bound(
                0,
                0,
                navray_core::algebra::Vector6::new(0.0, 0.0, phi, 1.3, -1.0, 0.0).into(),
            ))
            .last()
            .clone()
    };
    let differences = (hit(0.2001).parameters - hit(0.1999).parameters) / 2e-4;
    let column = hit(0.2).jacobian.column(2).into_owned();
    for row in 0..4 {
        assert_near(column[row], differences[row], 1e-4 * (1.0 + differences[row].abs()));
    }
}

#[test]
fn steps_are_long_in_a_fine_smooth_map_but_do_not_pass_over_a_thin_magnet() {
    let detector = joined([hall([])]);
    let run = |tesla: &dyn Fn(Point) -> Point, trial: &Trial| {
        let wide = regular(-2000.0, 2000.0, 1);
        let map =
            FieldMap::sample_cartesian([regular(-2000.0, 2000.0, 800), wide.clone(), wide], tesla);
        trial.with(|s| s.field = map.unwrap().into()).one(muon(Point::zeros(), Point::x() * 10.0))
    };
    for trial in Trial::both(&detector) {
        assert!(run(&|point| BZ * (1.0 + point.x * 1e-4), &trial).steps < 20);
        for place in [335.0, 1000.0, 1715.0] {
            // One node has a field, whose integral is that over one cell of 5 mm.
            let trace = run(&|point| BZ * f64::from((point.x - place).abs() < 1.0), &trial);
            assert_near(trace.direction.y, 0.299_792_458e-3, 1e-6);
        }
    }
}

#[test]
fn a_map_must_cover_the_detector_unless_its_field_has_died_away() {
    let detector = joined([hall([])]);
    let trial = Trial::new(Double, &detector);
    let settings = trial.with(|s| s.field = dipole().into()).settings;
    let refusal = Propagator::<f32>::new(cpu(), &detector, settings).err().unwrap().to_string();
    assert!(refusal.contains("the map has x from 100.0 to 400.0"), "{refusal}");
    assert!(refusal.contains("the detector has x from -2000.0 to 2000.0"), "{refusal}");

    let wide = regular(-2000.0, 2000.0, 1);
    let ridge = |point: Point| BZ * (1.001 - (point.x - 250.0).abs() / 150.0);
    let faded = FieldMap::sample_cartesian([regular(100.0, 400.0, 2), wide.clone(), wide], ridge);
    let trace =
        trial.with(|s| s.field = faded.unwrap().into()).one(muon(Point::zeros(), Point::x()));
    assert_near(trace.direction.y, 2.0 * 150.3 * 0.299_792_458e-3, 1e-5);
}

#[test]
fn a_bare_table_far_smaller_than_the_detector_needs_its_unit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows = "0 -300 0 0\n0 0 0 2\n0 300 0 0\n140 -300 0 0\n140 0 0 0\n140 300 0 0\n";
    let outcome = |head: &str| {
        std::fs::write(&file, format!("{head}{rows}")).unwrap();
        MagneticField::from(FieldMap::read(&file).unwrap()).throughout(&joined([hall([])]).extent())
    };
    assert!(outcome("").unwrap_err().to_string().contains("states no unit of length"));
    assert!(outcome("# units: mm\n").is_ok());
}
