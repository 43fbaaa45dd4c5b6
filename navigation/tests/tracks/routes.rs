//! The direct navigator.

use navray_geometry::flat::NONE;
use navray_geometry::material::Material;
use navray_geometry::shape::Rectangle;
use navray_geometry::{Mask, SurfaceKind, Transform, Volume};
use navray_navigation::Passage::{Hit, NearMiss};
use navray_navigation::actor::Recording;
use navray_navigation::{Status, Target};

use crate::support::*;

fn along<'a>(trial: &Trial<'a>, route: &[u32]) -> Trial<'a> {
    Trial { routes: vec![route.to_vec()], ..trial.clone() }
}

#[test]
fn a_refit_along_a_track_s_own_surfaces_gives_the_same_states() {
    let wires = navray_geometry::builtin::WireChamber::default().build().unwrap();
    for (detector, max_eta) in [(toy(), 2.5), (&wires, 0.6)] {
        let starts = spray(40, 1.0, max_eta);
        for trial in Trial::both(detector) {
            let trial = trial.in_field(BZ).with_material().with(|s| s.recording = Recording::All);
            let trial = trial.with_covariance(correlated([0.02, 0.05, 1e-3, 5e-4, 0.01, 1.0]));
            let mut found = trial.run(&starts);
            found.iter_mut().for_each(|trace| trace.hits.retain(|hit| hit.passage == Hit));
            let (routes, tolerance) =
                (found.iter().map(Trace::surfaces).collect(), trial.pick(0.02, 1e-3));
            for (routed, found) in (Trial { routes, ..trial }).run(&starts).iter().zip(&found) {
                assert_eq!(
                    (routed.status, routed.passages()),
                    (Status::ReachedTarget, found.passages())
                );
                for (routed, found) in routed.hits.iter().zip(&found.hits) {
                    assert_at(routed.position, found.position, 2e-3);
                    assert_near(routed.parameters[4], found.parameters[4], 2e-6);
                    // A chord through a rod of 15 µm feels the rounding of an `f32` position.
                    assert_covariance(&routed.covariance, &found.covariance, tolerance);
                }
            }
        }
    }
}

#[test]
fn a_route_skips_what_it_does_not_list_and_may_begin_with_the_start() {
    for trial in Trial::both(&planes(1.0)) {
        let trial = trial.in_field(BZ);
        let whole = trial.one(muon(Point::zeros(), xyz(1.0, 0.0, 0.3)));
        for route in [&[1, 2, 4][..], &[2, 4]] {
            let trace = along(&trial, route).one(whole.hits[1].restart());
            assert_eq!((trace.status, trace.surfaces()), (Status::ReachedTarget, vec![1, 2, 4]));
            assert_at(trace.position, whole.last().position, 1e-3);
        }
        let back = along(&trial, &[3, 0]).with(|s| s.backward = true).one(whole.last().restart());
        assert_eq!(back.surfaces(), [4, 3, 0]);
        assert_at(back.position, whole.hits[0].position, 1e-3);
    }
}

#[test]
fn a_surface_passed_outside_all_its_masks_is_a_near_miss_without_material() {
    let mut cross = square(100.0, 5.0).with_material(silicon(10.0));
    cross.masks.push(Mask::new(Rectangle { half_x: 30.0, half_y: 1.0 }, None));
    for trial in Trial::both(&joined([hall([cross])])) {
        for (y, passage) in [(0.0, Hit), (20.0, Hit), (300.0, NearMiss)] {
            let trace = along(&trial.with_material(), &[0]).one(muon(xyz(0.0, y, 0.0), Point::x()));
            assert_eq!(trace.passages(), [(0, passage)], "at {y} mm");
            assert_eq!(trace.qop == -1.0, passage == NearMiss);
        }
    }
}

#[test]
fn the_last_surface_of_a_route_is_recorded_whatever_its_kind() {
    let mut surfaces = [square(100.0, 5.0), square(200.0, 5.0)];
    surfaces.iter_mut().for_each(|surface| surface.kind = SurfaceKind::Passive);
    for trial in Trial::both(&joined([hall(surfaces)])) {
        let trace = along(&trial, &[0, 1]).one(muon(Point::zeros(), Point::x()));
        assert_eq!((trace.status, trace.surfaces()), (Status::ReachedTarget, vec![1]));
    }
}

#[test]
fn a_looper_meets_a_surface_as_often_as_its_route_lists_it() {
    let (detector, start) =
        (joined([hall([barrel(100.0)])]), muon(Point::zeros(), xyz(0.1, 0.0, 0.01)));
    for trial in Trial::both(&detector) {
        let trace = along(&trial.in_field(BZ), &[0; 5]).one(start);
        assert_eq!(trace.surfaces(), [0; 5]);
        assert_follows(&trace, &Helix::of(&start, BZ), &detector, 5e-3);
    }
}

#[test]
fn after_its_route_a_track_goes_on_to_a_target() {
    for trial in Trial::both(&planes(1.0)) {
        let trial = trial.in_field(BZ).with_material();
        let there = trial.one(muon(Point::zeros(), xyz(1.0, 0.0, 0.3)));
        let home =
            trial.with(|s| (s.backward, s.target) = (true, Some(Target::Perigee(Point::zeros()))));
        let back = along(&home, &[4, 3, 2, 1, 0]).one(there.last().restart());
        assert_eq!(
            (back.status, back.surfaces()),
            (Status::ReachedTarget, vec![4, 3, 2, 1, 0, NONE])
        );
        assert_at(back.position, Point::zeros(), 1e-3);

        // An empty route ignores the detector, and its boundary too.
        let far =
            trial.with(|s| s.target = Some(Target::Plane(Transform::at(Point::z() * 3000.0))));
        let trace = along(&far, &[]).one(muon(Point::zeros(), xyz(1.0, 0.0, 1.0)));
        assert_eq!(trace.surfaces(), [NONE]);
        assert_near(trace.path, 3000.0 * 2.0_f64.sqrt(), 1e-2);

        for (target, expected) in [(1, &[0, 1][..]), (4, &[0, 1, 2, 4])] {
            let trial =
                along(&trial, &[0, 1, 2]).with(|s| s.target = Some(Target::Surface(target)));
            let trace = trial.one(muon(Point::zeros(), Point::x()));
            assert_eq!((trace.status, &trace.surfaces()[..]), (Status::ReachedTarget, expected));
        }
    }
}

#[test]
fn a_route_that_cannot_be_followed_says_why() {
    for trial in Trial::both(&planes(1.0)) {
        let routes = vec![vec![0, 11], vec![NONE], vec![1, 0], vec![]];
        let traces = Trial { routes, ..trial }.run(&[muon(Point::zeros(), Point::x()); 4]);
        let found: Vec<_> = traces.iter().map(|trace| (trace.status, trace.hits.len())).collect();
        use Status::{NoSuchSurface, PathLimit, ReachedTarget};
        assert_eq!(
            found,
            [(NoSuchSurface, 1), (NoSuchSurface, 0), (PathLimit, 1), (ReachedTarget, 0)]
        );
    }
}

#[test]
fn a_route_goes_through_what_fills_the_volumes_on_its_way() {
    let shell = |inner: f64, material| {
        let tube = Volume::tube("shell", [inner, inner + 60.0], [-1000.0, 1000.0]);
        filled(holding(tube, [barrel(inner + 30.0), barrel(inner + 60.0)]), material)
    };
    let slice =
        |x: f64, material| filled(holding(bay(x, x + 60.0), [square(x + 30.0, 500.0)]), material);
    let materials = [(0.0, Material::AIR), (60.0, Material::IRON), (120.0, Material::WATER)];
    for detector in [
        joined(materials.map(|(inner, material)| shell(inner, material))),
        joined(materials.map(|(x, material)| slice(x, material))),
    ] {
        for trial in Trial::both(&detector) {
            let trial = trial.in_field(BZ).with_material().with_covariance(correlated([1e-3; 6]));
            let start = muon(Point::x(), xyz(0.9, 0.2, 0.3));
            let found = trial.one(start);
            let (first, last) = (&found.hits[0], found.last());
            assert!(last.parameters[4] < 1.05 * first.parameters[4]);
            for route in [found.surfaces(), vec![last.surface]] {
                let routed = along(&trial, &route).one(start);
                assert_eq!(routed.surfaces(), route);
                assert_at(routed.position, last.position, 2e-3);
                assert_near(routed.qop, last.parameters[4], 1e-5);
                assert_covariance(&routed.last().covariance, &last.covariance, 0.02);
            }
            let back = along(&trial, &[first.surface]).with(|s| s.backward = true);
            assert_near(back.one(last.restart()).qop, first.parameters[4], 1e-5);
        }
    }
}

#[test]
fn a_route_crosses_the_material_of_the_surfaces_that_it_leaves_out() {
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ).with_material().with_covariance(correlated([1e-3; 6]));
        let starts = spray(30, 0.6, 2.0);
        for (start, found) in starts.iter().zip(trial.run(&starts)) {
            let Some(last) = found.hits.last() else { continue };
            let routed = along(&trial, &[last.surface]).one(*start);
            assert_eq!(routed.surfaces(), [last.surface]);
            assert_near(routed.qop, last.parameters[4], 1e-6);
            assert_covariance(&routed.last().covariance, &last.covariance, 1e-3);
        }
    }
}
