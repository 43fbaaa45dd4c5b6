//! Paths in fields that vary.

use navray_core::algebra::direction;
use navray_geometry::material::Material;
use navray_navigation::Particle;
use navray_navigation::field::{Field, FieldMap, MagneticField, Outside, Solenoid};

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
        (cartesian.clone().into(), 0.01),
        (cylindrical.unwrap().into(), 0.01),
        // One step straddles the jump at the edge.
        (cartesian.with_outside(Outside::Zero).into(), 0.5),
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
