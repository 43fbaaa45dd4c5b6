//! Tracks that have tripped navigators, this one among them.

use navray_core::algebra::Vector3;
use navray_core::units::GEV_PER_TESLA_MM;
use navray_geometry::builtin::{ToyDetector, WireChamber};
use navray_geometry::shape::{ConcentricCylinder, Rectangle};
use navray_geometry::{DetectorBuilder, Surface, Transform, Volume};
use navray_navigation::{BoundParameters, Start};
use navray_validation::Scanner;

use crate::{NO_FIELD, SOLENOID, assert_sound, cpu, hall, in_field, sample, start};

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

/// Seen along z, this track curls as the cylinder does, so one step has both extrema of its radius.
#[test]
fn a_track_that_hugs_a_cylinder_crosses_it_three_times() {
    let hugging = [start([21.0728, 61.17741, 2254.0967], [0.0984784, -0.9951392, -19.464683])];
    let settings = in_field([1.0, 0.5, 2.0]);
    for as_boundary in [false, true] {
        let (mut builder, radii) = (
            DetectorBuilder::new("pipe"),
            if as_boundary { &[0.0, 24.0, 300.0][..] } else { &[0.0, 300.0] },
        );
        builder.volumes.extend(
            radii.windows(2).map(|radii| Volume::tube("tube", [radii[0], radii[1]], [-3e3, 3e3])),
        );
        builder.link_portals().unwrap();
        let pipe = ConcentricCylinder { radius: 24.0, min_z: -3e3, max_z: 3e3 };
        builder.volumes[0]
            .surfaces
            .extend((!as_boundary).then(|| Surface::passive(Transform::identity(), pipe)));
        let [report, _] = assert_sound(&builder.build().unwrap(), &settings, &hugging);
        assert!(report.counts.crossings > 3 && report.counts.undecidable == 0);
    }
}

/// 8 m from the origin an `f32` steps by a micrometre, but not along this plane's normal.
#[test]
fn a_shallow_dip_through_a_wide_plane_is_found() {
    let (mut builder, mut world) =
        (DetectorBuilder::new("wide"), Volume::cuboid("world", [-1e4; 3], [1e4; 3]));
    let plane = Transform::facing(Vector3::zeros(), Vector3::x());
    world.surfaces.push(Surface::sensitive(plane, Rectangle { half_x: 1e4, half_y: 1e4 }));
    builder.add(world);
    // Each circle has a radius of 1 m, and reaches 2 µm past x = 0.
    let pt = 1e3 * 2.0 * GEV_PER_TESLA_MM;
    let starts = [7e3, 7.1e3, 7.2e3].map(|y| start([-1e3 + 2e-3, y, 8e3], [pt, 0.0, 0.0]));
    let mut settings = in_field(SOLENOID);
    settings.path_limit = 1700.0;
    let [report, _] = assert_sound(&builder.build().unwrap(), &settings, &starts);
    assert_eq!((report.counts.crossings, report.counts.undecidable), (6, 0));
}

#[test]
fn slow_loopers_pass_at_the_default_tolerance() {
    let toy = navray_geometry::open("toy").unwrap();
    let starts = crate::sample(60, &[0.005, 0.01, 0.03], 1.0);
    for report in assert_sound(&toy, &in_field(SOLENOID), &starts) {
        assert!(report.passed());
    }
}
