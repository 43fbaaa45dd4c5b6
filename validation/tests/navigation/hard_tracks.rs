//! Tracks that have tripped navigators, this one among them.

use navray_core::algebra::Vector3;
use navray_geometry::builtin::{ToyDetector, WireChamber};
use navray_geometry::shape::ConcentricCylinder;
use navray_geometry::{Surface, Transform};
use navray_navigation::{BoundParameters, Start};
use navray_validation::Scanner;

use crate::{NO_FIELD, SOLENOID, assert_sound, cpu, hall, in_field, sample};

#[test]
fn built_in_detectors_are_sound() {
    let detectors = [(ToyDetector::default().build(), 4.0), (WireChamber::default().build(), 1.0)];
    for (detector, eta) in detectors {
        let (detector, starts) =
            (detector.unwrap(), sample(1000, &[0.1, 0.5, 1.0, 10.0, 100.0], eta));
        for field in [NO_FIELD, SOLENOID] {
            assert!(assert_sound(&detector, &in_field(field), &starts)[0].counts.undecidable <= 1);
        }
    }
}

/// Every stop within a Runge-Kutta step used to steepen the helix, by tens of micrometres in all.
#[test]
fn a_looper_keeps_its_pitch_through_hundreds_of_surfaces() {
    let layers = (1..30).map(|layer| ConcentricCylinder {
        radius: 11.0 * f64::from(layer),
        min_z: -2e3,
        max_z: 2e3,
    });
    let detector = hall(layers.map(|layer| Surface::sensitive(Transform::identity(), layer)));
    let [_, report] = assert_sound(&detector, &in_field(SOLENOID), &sample(50, &[0.1], 0.5));
    assert!(report.counts.crossings > 20_000 && report.residuals.quantile(0.9) < 2e-3);
}

#[test]
fn tracks_may_start_on_any_surface_and_go_either_way() {
    let (toy, settings) = (ToyDetector::default().build().unwrap(), in_field(SOLENOID));
    let truth = Scanner::new(&cpu(), &toy, settings.clone())
        .unwrap()
        .scan(&sample(20, &[1.0], 3.0))
        .unwrap();
    let mut starts = Vec::new();
    for crossing in truth.iter().flat_map(|track| &track.crossings) {
        let free = |heading: Vector3<f64>| Start::free(0, crossing.position, 0.0, heading, 1.0);
        starts.extend([free(crossing.direction), free(-crossing.direction)]);
        if crossing.kind == navray_geometry::SurfaceKind::Sensitive {
            let parameters = BoundParameters {
                loc0: 1.0,
                loc1: -2.0,
                phi: 0.3,
                theta: 1.0,
                qop: -2.0,
                time: 0.0,
            };
            starts.push(Start::bound(0, crossing.surface, parameters));
        }
    }
    assert_sound(&toy, &settings, &starts);
}
