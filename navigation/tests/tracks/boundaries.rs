//! How tracks pass from volume to volume.

use navray_core::algebra::{direction, perp, unit};
use navray_geometry::flat::NONE;
use navray_geometry::shape::{Cylinder, Rectangle, Ring};
use navray_geometry::{Detector, DetectorBuilder, Surface, Transform, Volume};
use navray_navigation::Passage::{Entering, Leaving};
use navray_navigation::actor::Recording;
use navray_navigation::{Start, Status};

use crate::support::*;

/// Four tubes that meet at r = 100 mm and z = 0, and four boxes that meet at x = 100 mm and z = 0.
/// Volume 1 is the one beyond 100 mm, and 2 the one above 0.
fn quadrants() -> [Detector; 2] {
    let parts = [0, 1, 2, 3]
        .map(|i| ([[0.0, 100.0], [100.0, 200.0]][i % 2], [[-100.0, 0.0], [0.0, 100.0]][i / 2]));
    let cuboid = |(x, z): ([f64; 2], [f64; 2])| {
        Volume::cuboid("box", [x[0], -200.0, z[0]], [x[1], 200.0, z[1]])
    };
    [joined(parts.map(|(radii, z)| Volume::tube("tube", radii, z))), joined(parts.map(cuboid))]
}

/// The volumes that a track went through. Each one left must be the one last entered.
#[track_caller]
fn volumes(trace: &Trace) -> Vec<u32> {
    let portals: Vec<_> =
        trace.hits.iter().filter(|hit| matches!(hit.passage, Leaving | Entering)).collect();
    assert_eq!((trace.status, trace.volume), (Status::LeftWorld, NONE));
    assert!(portals.iter().step_by(2).all(|hit| hit.passage == Leaving));
    for pair in portals[1..].chunks(2) {
        assert_eq!((pair[0].passage, pair[0].volume), (Entering, pair[1].volume));
    }
    portals.iter().step_by(2).map(|hit| hit.volume).collect()
}

fn with_portals(detector: &Detector) -> impl Iterator<Item = Trial<'_>> {
    Trial::both(detector).map(|trial| trial.with(|s| s.recording = Recording::All))
}

#[test]
fn a_track_that_clips_a_corner_enters_leaves_and_finishes() {
    let heading = unit(xyz(1.0, 0.0, 1.0));
    for detector in &quadrants() {
        for trial in with_portals(detector) {
            let resolved = trial.pick(2e-4, 1e-11);
            for clip in (0..40).flat_map(|i| [1.0, -1.0].map(|sign| sign * 7e-4 * 0.5_f64.powi(i)))
            {
                let trace = trial.one(muon(xyz(50.0 + clip, 0.0, -50.0), heading));
                let route = volumes(&trace);
                assert!(route == [0, 1, 3] || route == [0, 2, 3], "{route:?}");
                assert!(clip.abs() < resolved || (route[1] == 1) == (clip > 0.0), "at {clip}");
                assert_near(trace.path, 150.0 * 2.0_f64.sqrt(), 2e-3);
                assert!(trace.steps <= 8);
            }
        }
    }
}

#[test]
fn a_start_on_or_just_past_a_portal_is_in_the_volume_ahead() {
    for detector in &quadrants() {
        for trial in with_portals(detector) {
            for (position, heading, expected) in [
                (xyz(100.0, 0.0, -50.0), Point::x(), [1]),
                (xyz(100.0, 0.0, -50.0), xyz(-1.0, 0.0, -2.0), [0]),
                (xyz(50.0, 0.0, 0.0), Point::z(), [2]),
                (xyz(50.0, 0.0, 0.0), -Point::z(), [0]),
                (xyz(100.0, 0.0, 0.0), xyz(1.0, 0.0, 1.0), [3]),
                (xyz(100.0, 0.0, 0.0), xyz(-1.0, 0.0, -2.0), [0]),
                (xyz(200.0, 0.0, 50.0), xyz(-1.0, 0.0, 1.0), [3]),
            ] {
                for (past, field) in [(0.0, Point::zeros()), (0.0, BZ), (0.5, BZ)] {
                    let start = position + unit(heading) * past;
                    let trace = trial.in_field(field).one(muon(start, heading));
                    assert_eq!(volumes(&trace), expected, "from {start:?} along {heading:?}");
                    assert!(trace.hits.iter().all(|hit| hit.path > 40.0));

                    let back = trial.with(|s| s.backward = true).one(muon(start, -heading));
                    assert_eq!(volumes(&back), expected, "from {start:?} against {heading:?}");
                }
            }
            let leaving = trial.one(muon(xyz(200.0, 0.0, 50.0), Point::x()));
            assert_eq!((leaving.status, leaving.path), (Status::LeftWorld, 0.0));
        }
    }
}

#[test]
fn a_restart_on_either_portal_of_a_boundary_goes_on_as_before() {
    let starts = spray(30, 1.0, 2.0);
    for trial in with_portals(toy()) {
        let trial = trial.in_field(BZ);
        for whole in trial.run(&starts) {
            let portals = whole.hits.iter().filter(|hit| matches!(hit.passage, Leaving | Entering));
            let restarts: Vec<_> = portals.clone().map(Record::restart).collect();
            for (rest, portal) in trial.run(&restarts).iter().zip(portals) {
                let later = |hits: &[Record], path: f64| -> Vec<u32> {
                    hits.iter()
                        .filter(|hit| hit.path > path + 1e-3)
                        .map(|hit| hit.surface)
                        .collect()
                };
                assert_eq!(rest.status, Status::LeftWorld);
                assert_eq!(later(&rest.hits, 0.0), later(&whole.hits, portal.path));
            }
        }
    }
}

#[test]
fn a_track_that_runs_along_a_boundary_finishes() {
    for detector in &quadrants() {
        for trial in with_portals(detector) {
            for (start, field, length) in [
                (muon(xyz(100.0, 0.0, -50.0), Point::z()), BZ, 150.0),
                (muon(xyz(50.0, 0.0, 0.0), Point::x()), Point::zeros(), 150.0),
                (muon(xyz(50.0, 0.0, 0.0), Point::x() * 100.0), BZ, 150.0),
                (muon(xyz(200.0, 0.0, -50.0), Point::z()), BZ, 150.0),
            ] {
                let trace = trial.in_field(field).one(start);
                assert!(volumes(&trace).len() <= 2 && trace.steps < 20, "{trace:?}");
                assert_near(trace.path, length, 1e-3);
            }
        }
    }
}

#[test]
fn a_track_almost_tangent_to_a_portal_goes_in_and_out_or_stays_out() {
    let [tubes, _] = quadrants();
    for trial in with_portals(&tubes) {
        for depth in (-12..=0).flat_map(|power| [1.0, -1.0].map(|sign| sign * 10.0_f64.powi(power)))
        {
            let trace = trial.one(muon(xyz(-150.0, 100.0 - depth, -50.0), Point::x()));
            let route = volumes(&trace);
            assert!((route == [1] || route == [1, 0, 1]) && trace.steps < 10, "{trace:?}");
            assert!(depth.abs() < trial.pick(1e-3, 1e-11) || (route.len() == 3) == (depth > 0.0));
        }
    }
}

#[test]
fn surfaces_that_lie_in_a_boundary_are_each_hit_once_from_either_side() {
    let outward = spray(100, 1.0, 0.5);
    let reverse = |start: &Start<f64>| {
        let (position, heading) = Helix::of(start, BZ).at(170.0);
        muon(position, -heading)
    };
    let inward: Vec<_> = outward.iter().map(reverse).collect();
    for (inner, outer) in [(1, 0), (0, 1), (1, 1), (3, 0), (2, 2)] {
        let tube = |radii, count| {
            holding(Volume::tube("tube", radii, [-1000.0, 1000.0]), vec![barrel(100.0); count])
        };
        let detector = joined([tube([0.0, 100.0], inner), tube([100.0, 200.0], outer)]);
        let alone = joined([tube([0.0, 100.0], inner + outer)]);
        for (detector, starts) in [(&detector, &outward), (&detector, &inward), (&alone, &outward)]
        {
            for trial in Trial::both(detector) {
                for recording in [Recording::Sensitive, Recording::All] {
                    let trial = trial.with(|s| (s.recording, s.path_limit) = (recording, 150.0));
                    for trace in trial.in_field(BZ).run(starts) {
                        assert_eq!(
                            trace.sensitive_hits as usize,
                            inner + outer,
                            "{:?}",
                            trace.passages()
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_volume_of_no_thickness_is_passed_in_both_directions() {
    let tube = |z| Volume::tube("tube", [0.0, 100.0], z);
    let mut builder = DetectorBuilder::new("flat");
    builder.volumes = vec![tube([-100.0, 0.0]), tube([0.0, 0.0]), tube([0.0, 100.0])];
    for (volume, disc, neighbour) in [(0, 2, 1), (1, 1, 0), (1, 2, 2), (2, 1, 1)] {
        builder.volumes[volume].surfaces[disc].masks[0].neighbour = Some(neighbour);
    }
    for trial in with_portals(&builder.build().unwrap()) {
        for (sign, expected) in [(1.0, [0, 1, 2]), (-1.0, [2, 1, 0])] {
            let start = muon(xyz(10.0, 0.0, -33.3 * sign), xyz(0.1, 0.2, sign));
            assert_eq!(volumes(&trial.in_field(BZ).one(start)), expected);
        }
    }
}

/// The first of the quadrants stays, and the other three become one L-shaped volume.
fn with_an_ell(quadrants: Detector) -> DetectorBuilder {
    let mut builder = quadrants.into_builder();
    let mut ell = Volume::new("ell");
    for mut portal in builder.volumes.drain(1..).flat_map(|volume| volume.surfaces) {
        portal.masks.retain(|mask| matches!(mask.neighbour, None | Some(0)));
        ell.surfaces.extend((!portal.masks.is_empty()).then_some(portal));
    }
    for mask in builder.volumes[0].surfaces.iter_mut().flat_map(|portal| &mut portal.masks) {
        mask.neighbour = mask.neighbour.and(Some(1));
    }
    builder.add(ell);
    builder
}

#[test]
fn a_track_leaves_and_re_enters_a_volume_that_is_not_convex() {
    for quadrants in quadrants() {
        for trial in with_portals(&with_an_ell(quadrants).build().unwrap()) {
            for (x, expected) in [(130.0, &[1, 0, 1][..]), (150.01, &[1]), (149.99, &[1, 0, 1])] {
                let trace = trial.one(muon(xyz(x, 0.0, -50.0), xyz(-1.0, 0.0, 1.0)));
                assert_eq!(volumes(&trace), expected);
                assert!(trace.path > 180.0);
            }
        }
    }
}

#[test]
fn tracks_leave_a_tilted_can_where_its_walls_are() {
    let frame = Transform::new(xyz(5.0, -8.0, 3.0), direction(0.4, 0.7), Point::x());
    let lid = |z: f64| {
        let shape = Ring { inner_radius: 0.0, outer_radius: 60.0 };
        Surface::portal(frame.shifted(frame.z_axis * z), shape, None)
    };
    let wall = Surface::portal(frame, Cylinder { radius: 60.0, min_z: -80.0, max_z: 80.0 }, None);
    let detector = joined([holding(Volume::new("can"), [wall, lid(-80.0), lid(80.0)])]);
    let starts = spray(300, 0.1, 2.0);
    for trial in with_portals(&detector) {
        for (trace, start) in trial.in_field(BZ).run(&starts).iter().zip(&starts) {
            let local = frame.to_local(Helix::of(start, BZ).at(trace.path).0);
            let beyond = [perp(local) - 60.0, -80.0 - local.z, local.z - 80.0];
            assert_eq!(volumes(trace), [0]);
            assert_near(beyond[trace.last().surface as usize], 0.0, 2e-4);
            assert!(beyond.iter().all(|&distance| distance < 2e-4));
        }
    }
}

#[test]
fn a_track_through_a_gap_in_a_wall_that_is_not_convex_is_lost() {
    let [_, boxes] = quadrants();
    let mut builder = with_an_ell(boxes);
    let at_the_notch = |portal: &&mut Surface| portal.transform.origin == xyz(50.0, 0.0, 0.0);
    let floor = builder.volumes[1].surfaces.iter_mut().find(at_the_notch).unwrap();
    floor.masks[0].shape = Rectangle { half_x: 50.0, half_y: 190.0 }.into();
    for trial in Trial::both(&builder.build().unwrap()) {
        let status = |y| trial.one(muon(xyz(50.0, y, 50.0), -Point::z())).status;
        assert_eq!([185.0, 195.0].map(status), [Status::LeftWorld, Status::Lost]);
    }
}
