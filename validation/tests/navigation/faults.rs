//! Each kind of fault is caught and named, and the undecidable rule excuses no more than it says.

use navray_core::Jagged;
use navray_core::algebra::Vector3;
use navray_geometry::builtin::ToyDetector;
use navray_geometry::shape::Rectangle;
use navray_geometry::{Detector, DetectorBuilder, Surface, SurfaceKind, Transform, Volume};
use navray_navigation::actor::Recording;
use navray_navigation::{BoundParameters, Hit, MaterialEffects, Propagator, Start, Status};
use navray_validation::{FaultKind, NavigationReport, Scanner, Validator};

use crate::{NO_FIELD, SOLENOID, assert_sound, cpu, hall, in_field, sample, start, validate};

fn named(report: &NavigationReport, kind: FaultKind) -> Vec<u32> {
    let faults =
        report.faulty.iter().flat_map(|track| &track.faults).filter(|fault| fault.kind == kind);
    let mut surfaces: Vec<u32> = faults.filter_map(|fault| Some(fault.surface?.0)).collect();
    surfaces.sort_unstable();
    surfaces.dedup();
    surfaces
}

fn module(z: f64) -> Surface {
    Surface::sensitive(Transform::at(Vector3::z() * z), Rectangle { half_x: 10.0, half_y: 10.0 })
}

/// Three tubes along z. Each has its wall, its low end and its high end, so volume 1 is entered by
/// surface 4 and left by surface 5.
fn pipe(plant: impl FnOnce(&mut DetectorBuilder)) -> Detector {
    let mut builder = DetectorBuilder::new("pipe");
    builder
        .volumes
        .extend([-100.0, 100.0, 300.0].map(|z| Volume::tube("part", [0.0, 500.0], [z, z + 200.0])));
    builder.link_portals().unwrap();
    plant(&mut builder);
    builder.build().unwrap()
}

#[test]
fn a_module_taken_out_of_its_bin_is_missed() {
    let (toy, starts, mut settings) =
        (ToyDetector::default().build().unwrap(), sample(200, &[1.0], 2.0), in_field(SOLENOID));
    let [sound, _] = assert_sound(&toy, &settings, &starts);
    assert!(sound.passed() && sound.counts.crossings > 4000);

    let truth = Scanner::new(&cpu(), &toy, settings.clone()).unwrap().scan(&starts[..1]).unwrap();
    let hit =
        truth[0].crossings.iter().find(|crossing| crossing.kind == SurfaceKind::Sensitive).unwrap();
    settings.unlisted = Some(hit.surface);
    let report = validate::<f32>(&toy, &settings, &starts);
    assert_eq!((report.passed(), named(&report, FaultKind::Missed)), (false, vec![hit.surface]));
    assert_eq!(report.counts.missed, report.counts.faulty);
    assert!(!Validator::new(&cpu(), &toy, settings).unwrap().material(&starts).unwrap().passed());
}

#[test]
fn a_wrong_link_is_named_on_either_side_of_a_boundary() {
    for (place, link) in [(2, Some(0)), (2, None), (1, Some(2)), (1, None)] {
        let detector = pipe(|builder| builder.volumes[1].surfaces[place].masks[0].neighbour = link);
        let report = validate::<f32>(&detector, &in_field(NO_FIELD), &sample(50, &[1.0], 3.0));
        assert_eq!(named(&report, FaultKind::Unpaired), [3 + place as u32], "{place} {link:?}");
    }
}

#[test]
fn a_shifted_portal_is_named() {
    for shift in [-0.5, -0.01, 0.01, 0.5] {
        let detector = pipe(|builder| builder.volumes[1].surfaces[2].transform.origin.z += shift);
        let report = validate::<f32>(&detector, &in_field(SOLENOID), &sample(50, &[1.0], 3.0));
        assert_eq!(named(&report, FaultKind::Unpaired), [5, 7], "{shift}");
    }
}

#[test]
fn the_path_limit_finishes_a_track_and_the_step_limit_does_not() {
    let (looper, mut settings) = ([start([0.0; 3], [0.1, 0.0, 0.0])], in_field(SOLENOID));
    assert!(assert_sound(&hall([]), &settings, &looper)[0].passed());
    settings.step_limit = 20;
    let report = validate::<f32>(&hall([]), &settings, &looper);
    assert_eq!((report.counts.unfinished, report.faulty[0].status), (1, Status::StepLimit));
}

#[test]
fn tracks_that_cannot_start_are_counted_and_prove_nothing() {
    let bound = Start::bound(
        0,
        99,
        BoundParameters { loc0: 0.0, loc1: 0.0, phi: 0.0, theta: 1.0, qop: 1.0, time: 0.0 },
    );
    let starts = [
        start([2e3, 0.0, 0.0], [-1.0, 0.0, 0.0]),
        start([0.0; 3], [0.0; 3]),
        start([f64::NAN; 3], [1.0; 3]),
        bound,
    ];
    let [report, _] = assert_sound(&hall([]), &in_field(SOLENOID), &starts);
    assert_eq!(
        (report.counts.outside_world, report.counts.bad_starts, report.passed()),
        (1, 3, false)
    );
}

/// The kinds of fault when the stock kernel's hits on `navigated` are judged by the truth of `real`.
fn judged(
    real: &Detector,
    navigated: &Detector,
    x: f64,
    edit: impl Fn(&mut Vec<Hit<f64>>),
) -> Vec<FaultKind> {
    let (starts, mut settings) =
        (vec![start([x, 0.0, -1900.0], [0.0, 0.0, 1.0])], navray_navigation::Settings::default());
    (settings.recording, settings.material) = (Recording::All, MaterialEffects::Off);
    let results =
        Propagator::new(&cpu(), navigated, settings).unwrap().run(&starts.clone().into()).unwrap();
    let (mut hits, mut report) = (results.hits.row(0).to_vec(), NavigationReport::default());
    edit(&mut hits);
    let scanner = Scanner::new(&cpu(), real, in_field(NO_FIELD)).unwrap();
    scanner
        .compare(
            &scanner.scan(&starts).unwrap(),
            &Jagged::from_iter([hits]),
            &results.outcomes,
            &mut report,
        )
        .unwrap();
    report
        .faulty
        .iter()
        .chain(&report.undecidable)
        .flat_map(|track| &track.faults)
        .map(|fault| fault.kind)
        .collect()
}

#[test]
fn only_what_a_micrometre_a_metre_would_change_is_undecidable() {
    // After 0.1 m the margin is 1 µm, and after 3 m it is 3 µm.
    for (z, margin) in [(-1800.0, 1e-3), (1100.0, 3e-3)] {
        let real = hall([module(z)]);
        let moved = |x: f64| {
            hall([Surface::sensitive(
                Transform::at(Vector3::new(x, 0.0, z)),
                module(z).masks[0].shape,
            )])
        };
        for (side, kind) in [(-1.0, FaultKind::Missed), (1.0, FaultKind::Extra)] {
            assert_eq!(
                judged(&real, &moved(side), 10.0 + side * 0.97 * margin, |_| ()),
                [FaultKind::Undecidable]
            );
            assert_eq!(judged(&real, &moved(side), 10.0 + side * 1.03 * margin, |_| ()), [kind]);
        }
    }
}

#[test]
fn wrong_orders_repeats_and_places_are_faults() {
    let real = hall([module(0.0), module(0.1)]);
    assert_eq!(judged(&real, &real, 0.0, |_| ()), []);
    assert_eq!(judged(&real, &real, 0.0, |hits| hits.swap(0, 1)), [FaultKind::OutOfOrder]);
    assert_eq!(judged(&real, &real, 0.0, |hits| hits.insert(0, hits[0])), [FaultKind::Extra]);
    assert_eq!(
        judged(&real, &real, 0.0, |hits| hits[1].position.x += 0.01),
        [FaultKind::Displaced]
    );
    assert_eq!(judged(&real, &real, 0.0, |hits| hits.truncate(2)), [FaultKind::Missed]);
}
