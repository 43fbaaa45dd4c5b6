//! Surfaces that a track nearly hits.

use navray_geometry::shape::{Annulus, Rectangle, Straw};
use navray_geometry::{Mask, Surface, Transform};
use navray_navigation::Passage::{Hit, NearMiss};
use navray_navigation::navigator::NearMisses;
use navray_navigation::{Covariance, Passage, Status, Target};

use crate::support::*;

#[test]
fn a_fixed_distance_adds_what_the_helix_passes_that_near_and_changes_no_hit() {
    let starts = spray(100, 0.7, 3.0);
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ);
        let traces = trial.with(|s| s.near_misses = NearMisses::within(1.5)).run(&starts);
        let mut count = 0;
        for (trace, start) in traces.iter().zip(&starts) {
            let helix = Helix::of(start, BZ);
            assert_follows(trace, &helix, toy(), 3e-4);
            let meetings = helix.meetings(toy(), trace.path).into_iter();
            let near = meetings.filter(|meeting| meeting.excess > 0.0 && meeting.excess < 1.5);
            let found = trace.hits.iter().filter(|hit| hit.passage == NearMiss);
            let found: Vec<_> = found.map(|hit| hit.surface).collect();
            assert_eq!(found, near.map(|meeting| meeting.surface).collect::<Vec<_>>());
            assert_eq!(trace.sensitive_hits as usize + found.len(), trace.hits.len());
            count += found.len();
        }
        assert!(count > 50);
    }
}

#[test]
fn a_near_miss_has_no_material_no_smearing_and_is_no_target() {
    let detector = joined([hall([square(100.0, 10.0).with_material(silicon(10.0))])]);
    for trial in Trial::both(&detector) {
        let trial = trial.with_material().with(|s| {
            (s.near_misses, s.smearing, s.target) =
                (NearMisses::within(1.0), [1.0; 2], Some(Target::Surface(0)));
        });
        let trace = trial.one(muon(xyz(0.0, 10.5, 0.0), Point::x()));
        assert_eq!((trace.status, trace.qop), (Status::LeftWorld, -1.0));
        assert_eq!((trace.passages(), trace.last().measured), (vec![(0, NearMiss)], [10.5, 0.0]));
    }
}

fn passage(trial: &Trial, y: f64, z: f64) -> Option<Passage> {
    trial.one(muon(xyz(0.0, y, z), Point::x())).hits.first().map(|hit| hit.passage)
}

/// The tracks go along x, and are 0.5 mm wide in y and 0.1 mm in z.
#[test]
fn sigmas_count_across_the_edge_that_is_missed() {
    let (inner_radius, outer_radius, min_phi, max_phi) = (20.0, 50.0, 0.0, 1.0);
    let sector = Annulus {
        inner_radius,
        outer_radius,
        min_phi,
        max_phi,
        mean_phi: 0.0,
        shift_x: 0.0,
        shift_y: 0.0,
    };
    let straw = Straw { radius: 10.0, half_z: 30.0 };
    // Each has a point on an edge across y, and one on an edge across z, with the way out.
    for (surface, edges) in [
        (square(100.0, 10.0), [(-10.0, 0.0, -1.0), (0.0, 10.0, 1.0)]),
        (Surface::sensitive(facing_x(100.0), sector), [(50.0, 0.5, 1.0), (30.0, 0.0, -1.0)]),
        (
            Surface::sensitive(Transform::at(Point::x() * 100.0), straw),
            [(10.0, 0.0, 1.0), (3.0, -30.0, -1.0)],
        ),
    ] {
        for trial in Trial::both(&joined([hall([surface])])) {
            let wide =
                trial.with_covariance(Covariance::from_sigmas([0.5, 0.1, 0.0, 0.0, 0.0, 0.0]));
            let by_sigmas = |trial: &Trial<'_>, limit, reaches: [f64; 2]| {
                let trial =
                    trial.with(|s| s.near_misses = NearMisses::within(0.2).and_sigmas(3.0, limit));
                for (share, expected) in [(-0.1, Some(Hit)), (0.97, Some(NearMiss)), (1.03, None)] {
                    let [(y, z, out), (other_y, other_z, other_out)] = edges;
                    assert_eq!(passage(&trial, y + out * share * reaches[0], z), expected);
                    assert_eq!(
                        passage(&trial, other_y, other_z + other_out * share * reaches[1]),
                        expected
                    );
                }
            };
            by_sigmas(&wide, 5.0, [1.7, 0.5]);
            by_sigmas(&wide, 1.0, [1.0, 0.5]);
            by_sigmas(&trial, 5.0, [0.2, 0.2]);
        }
    }
}

#[test]
fn surfaces_that_are_too_far_in_sigmas_leave_covariances_and_jacobians_as_they_were() {
    let (first, starts) = (correlated([1e-4, 1e-4, 1e-6, 1e-6, 1e-6, 1.0]), spray(20, 1.0, 2.0));
    let trial =
        Trial::new(Double, toy()).in_field(BZ).with_covariance(first).with(|s| s.jacobians = true);
    let wary = trial.with(|s| s.near_misses = NearMisses::within(0.0).and_sigmas(1.0, 5.0));
    for (plain, wary) in trial.run(&starts).iter().zip(wary.run(&starts)) {
        assert_eq!(wary.passages(), plain.passages());
        for (plain, wary) in plain.hits.iter().zip(&wary.hits) {
            assert_covariance(&wary.covariance, &plain.covariance, 1e-5);
            assert!(largest((wary.jacobian - plain.jacobian).as_slice()) < 1e-3);
        }
    }
}

#[test]
fn a_surface_of_several_masks_is_reported_once_and_as_a_hit_if_any_holds_the_track() {
    let mut cross = square(100.0, 5.0);
    cross.masks.push(Mask::new(Rectangle { half_x: 30.0, half_y: 1.0 }, None));
    for trial in Trial::both(&joined([hall([cross])])) {
        let trial = trial.with(|s| s.near_misses = NearMisses::within(2.0));
        for (y, z, expected) in [(6.0, 0.0, Hit), (4.0, 2.0, Hit), (6.0, 2.0, NearMiss)] {
            assert_eq!(trial.one(muon(xyz(0.0, y, z), Point::x())).passages(), [(0, expected)]);
        }
    }
}
