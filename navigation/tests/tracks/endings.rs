//! Targets, limits, backward propagation and time of flight.

use navray_core::algebra::{direction, dot, norm, perp};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_geometry::flat::NONE;
use navray_geometry::material::Material;
use navray_geometry::{SurfaceKind, Transform};
use navray_navigation::actor::Recording;
use navray_navigation::{Particle, Passage, Start, Status, Target};

use crate::support::*;

#[test]
fn every_surface_that_a_track_crosses_can_be_its_target() {
    let start = muon(Point::zeros(), xyz(0.8, 0.5, 0.4));
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ).with_material();
        let whole = trial.with(|s| s.recording = Recording::All).one(start);
        let kinds: Vec<_> =
            whole.hits.iter().map(|hit| toy().surface(hit.surface).unwrap().kind).collect();
        assert!(
            [SurfaceKind::Portal, SurfaceKind::Passive].iter().all(|kind| kinds.contains(kind))
        );
        for hit in &whole.hits {
            let trace = trial.with(|s| s.target = Some(Target::Surface(hit.surface))).one(start);
            assert_eq!((trace.status, trace.last()), (Status::ReachedTarget, hit));
            assert_eq!(trace.path, hit.path);
        }
    }
}

#[test]
fn a_target_that_is_missed_changes_nothing() {
    let start = muon(Point::zeros(), xyz(0.8, 0.5, 0.4));
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ);
        let (whole, last) = (trial.one(start), toy().surface_count() - 1);
        for target in [
            Target::Surface(last),
            Target::Cylinder(1000.0),
            Target::Plane(facing_x(-5.0)),
            Target::Perigee(xyz(-5.0, 0.0, 0.0)),
        ] {
            let trace = trial.with(|s| s.target = Some(target)).one(start);
            assert_eq!(Trace { steps: whole.steps, ..trace }, whole, "{target:?}");
        }
    }
}

#[test]
fn a_plane_or_a_cylinder_ends_a_track_where_the_helix_meets_it() {
    let plane = Transform::new(xyz(90.0, 0.0, 0.0), xyz(1.0, 0.3, -0.2), Point::y());
    let start = muon(Point::zeros(), xyz(0.5, 0.1, 0.2));
    let helix = Helix::of(&start, BZ);
    for trial in Trial::both(toy()) {
        // The last one lies in the world's boundary.
        for target in [Target::Plane(plane), Target::Cylinder(100.0), Target::Cylinder(180.0)] {
            let trace = trial.in_field(BZ).with(|s| s.target = Some(target)).one(start);
            let (hit, point) = (trace.last(), helix.at(trace.path).0);
            assert_eq!(
                (trace.status, hit.surface, hit.passage),
                (Status::ReachedTarget, NONE, Passage::Target)
            );
            assert_follows(&trace, &helix, toy(), 1e-4);
            let expected = match target {
                Target::Cylinder(radius) => {
                    xyz(point.y.atan2(point.x), point.z, perp(point) - radius)
                }
                _ => plane.to_local(point),
            };
            assert_at(xyz(hit.parameters[0], hit.parameters[1], 0.0), expected, 1e-4);
        }
    }
}

#[test]
fn the_perigee_gives_the_impact_parameters_from_before_and_behind() {
    let beam = xyz(0.5, -0.3, 2.0);
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ).with(|s| s.target = Some(Target::Perigee(beam)));
        for (d0, phi, qop) in
            [(1.5, 0.4_f64, 1.0_f64), (-1.5, 0.4, 1.0), (0.0, -2.0, -2.0), (8.0, 3.0, -0.1)]
        {
            let (heading, left) = (direction(phi, 1.0), xyz(-phi.sin(), phi.cos(), 0.0));
            let free = |(point, heading): (Point, Point)| {
                Start::free(0, point, 0.0, heading / qop.abs(), qop.signum())
            };
            let helix = Helix::of(&free((beam + left * d0 + Point::z() * 7.0, heading)), BZ);
            for from in [-150.0, -0.01, 0.0, 0.01, 150.0] {
                let trace = trial.with(|s| s.backward = from > 0.0).one(free(helix.at(from)));
                assert_eq!(trace.status, Status::ReachedTarget, "from {from} mm");
                assert_near(trace.path, -from, 1e-4);
                for (i, expected) in [d0, 7.0, phi, 1.0, qop].into_iter().enumerate() {
                    assert_near(
                        trace.last().parameters[i],
                        expected,
                        if i < 2 { 1e-4 } else { 2e-6 },
                    );
                }
            }
        }
    }
}

#[test]
fn going_backward_meets_the_same_surfaces_in_reverse_and_undoes_their_material() {
    let starts = spray(100, 0.7, 2.5);
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ).with_material();
        let there = trial.run(&starts);
        let home =
            trial.with(|s| (s.backward, s.target) = (true, Some(Target::Perigee(Point::zeros()))));
        let backs = home.run(&there.iter().map(|trace| trace.last().restart()).collect::<Vec<_>>());
        for ((there, back), start) in there.iter().zip(backs).zip(&starts) {
            let expected: Vec<_> = there.surfaces().into_iter().rev().chain([NONE]).collect();
            assert_eq!(back.surfaces(), expected);
            let (_, _, momentum, charge) = start.as_free().unwrap();
            assert_at(back.position, Point::zeros(), 2e-3);
            assert_at(back.direction * charge / back.qop, momentum, 3e-6 * norm(momentum));
            assert_near(back.path, -there.last().path, 2e-3);
            assert_near(back.time, 0.0, 2e-3);
        }
    }
}

#[test]
fn the_time_of_flight_is_the_path_over_beta() {
    let momentum = xyz(0.3, 0.4, 0.0);
    for trial in Trial::both(toy()) {
        for (code, mass, charge) in [
            (13, MUON, -1.0),
            (2212, 0.938_272_088, 1.0),
            (22, 0.0, 0.0),
            (1_000_020_040, 3.727_379_407, 2.0),
        ] {
            let trial = trial.in_field(BZ).with(|s| s.particle = Particle::from_pdg(code).unwrap());
            let start = Start::free(0, Point::zeros(), -40.0, momentum, charge);
            let trace = trial.one(start);
            assert_follows(&trace, &Helix::of(&start, BZ), toy(), 2e-4);
            let times = trace.hits.iter().map(|hit| (hit.path, hit.parameters[5]));
            for (path, time) in times.chain([(trace.path, trace.time)]) {
                assert_near(
                    time + 40.0,
                    path * 0.5_f64.hypot(mass) / 0.5,
                    trial.pick(3e-6, 1e-8) * path,
                );
            }
        }
    }
}

#[test]
fn the_path_limit_is_met_exactly_in_either_sense() {
    let start = muon(Point::zeros(), xyz(0.5, 0.1, 0.2));
    for trial in Trial::both(toy()) {
        for (limit, sense) in [(0.0, 1.0), (1e-3, 1.0), (77.7, 1.0), (77.7, -1.0)] {
            let trace = trial
                .in_field(BZ)
                .with(|s| (s.path_limit, s.backward) = (limit, sense < 0.0))
                .one(start);
            assert_eq!(trace.status, Status::PathLimit);
            assert_near(trace.path, sense * limit, trial.pick(2e-5, 1e-13));
            assert_at(trace.position, Helix::of(&start, BZ).at(sense * limit).0, 1e-4);
        }
    }
}

#[test]
fn the_momentum_limit_ends_a_track_once_it_is_passed() {
    let (slabs, block) = (planes(50.0), joined([filled(hall([]), Material::IRON)]));
    let start = muon(Point::zeros(), Point::x());
    for trial in Trial::both(&slabs) {
        let trial = trial.with_material();
        let whole = trial.one(start);
        let limit = -2.0 / (whole.hits[1].parameters[4] + whole.hits[2].parameters[4]);
        let trial = trial.with(|s| s.momentum_limit = limit);
        let trace = trial.one(start);
        assert_eq!((trace.status, &trace.hits[..]), (Status::MomentumLimit, &whole.hits[..3]));

        let at_once = trial.one(muon(Point::zeros(), Point::x() * 0.5));
        assert_eq!((at_once.status, at_once.steps), (Status::MomentumLimit, 0));
        let doubly_charged = trial.with(|s| s.material = navray_navigation::MaterialEffects::Off);
        assert_eq!(
            doubly_charged.one(Start::free(0, Point::zeros(), 0.0, Point::x(), 2.0)).status,
            Status::LeftWorld
        );

        // In a filled volume, one step takes at most 2% of the energy.
        let trace = Trial { detector: &block, ..trial }.one(start);
        assert_eq!(trace.status, Status::MomentumLimit);
        assert_near(-1.0 / trace.qop, 0.99 * limit, 0.01 * limit);
    }
}

#[test]
fn the_step_limit_ends_a_track_that_would_circle_for_ever() {
    let (detector, start) = (joined([hall([])]), muon(Point::zeros(), Point::x() * 0.1));
    let radius = 0.1 / (2.0 * GEV_PER_TESLA_MM);
    for trial in Trial::both(&detector) {
        for steps in [1, 5000] {
            let trace = trial
                .in_field(BZ)
                .with(|s| (s.step_limit, s.path_limit) = (steps, f64::INFINITY))
                .one(start);
            assert_eq!((trace.status, trace.steps), (Status::StepLimit, steps));
            assert_near(norm(trace.position - Point::y() * radius), radius, 0.05);
            assert_near(dot(trace.direction, trace.direction), 1.0, trial.pick(3e-7, 1e-14));
        }
    }
}

#[test]
fn an_unbounded_target_comes_before_a_surface_that_lies_in_it() {
    let (detector, starts) = (joined([hall([barrel(100.0)])]), spray(100, 1.0, 2.0));
    for trial in Trial::both(&detector) {
        let trial = trial.in_field(BZ).with(|s| s.target = Some(Target::Cylinder(100.0)));
        assert!(trial.run(&starts).iter().all(|trace| trace.surfaces() == [NONE]));
    }
}

#[test]
fn by_default_only_a_track_that_has_looped_ends_before_the_world_does() {
    let cavern = navray_geometry::Volume::cuboid("cavern", [-60e3; 3], [60e3; 3]);
    for trial in Trial::both(&joined([holding(cavern, [square(55e3, 50e3)])])) {
        for (momentum, tesla) in [(1.0, 0.0), (100.0, 2.0)] {
            let trace =
                trial.in_field(Point::z() * tesla).one(muon(Point::zeros(), Point::x() * momentum));
            assert_eq!((trace.status, trace.surfaces()), (Status::LeftWorld, vec![0]));
        }
        // Circles of 1.05 m and of 31.4 m, which are counted from 5 m on.
        for (momentum, path) in [(0.1, 10e3), (3.0, 40e3)] {
            let trace = trial.in_field(BZ).one(muon(Point::zeros(), Point::x() * momentum));
            assert_eq!(trace.status, Status::PathLimit);
            assert_near(trace.path, path, 0.05);
        }
    }
}
