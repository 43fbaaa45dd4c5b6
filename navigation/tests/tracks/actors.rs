//! A user's own chain: actors that change the track, and the line stepper.

use navray_core::algebra::{Matrix6, cast, unit};
use navray_core::{Random, Real};
use navray_geometry::builtin::WireChamber;
use navray_geometry::flat::Stock;
use navray_geometry::{Detector, SurfaceKind};
use navray_navigation::field::ConstantField;
use navray_navigation::navigator::VolumeNavigator;
use navray_navigation::stepper::{Line, RungeKutta};
use navray_navigation::{
    Actor, Crossing, Curve, Hit, Outcome, Particle, Passage, Start, Status, Stepper, Track,
    propagate,
};

use crate::support::*;

type Change<'a, R> = &'a dyn Fn(&mut Track<R>, &Crossing<R>);

/// Changes the track at each surface and portal, and records it before and after.
struct Meddler<'a, R: Real> {
    change: Change<'a, R>,
    before: Vec<Record>,
    after: Vec<Record>,
}

impl<R: Real> Actor<R> for Meddler<'_, R> {
    fn wants_portals(&self) -> bool {
        true
    }

    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        let jacobian = track.jacobian().unwrap().map(R::to_f64);
        self.before.push(Record { jacobian, ..Record::of(&Hit::of(track, crossing)) });
        (self.change)(track, crossing);
        self.after.push(Record::of(&Hit::of(track, crossing)));
    }
}

/// Lets all steppers share one copy of the propagation loop, which is slow to compile.
struct Any<'a, R: Real>(&'a dyn Stepper<R>);

impl<R: Real> Stepper<R> for Any<'_, R> {
    fn step(&self, track: &mut Track<R>, length: R) -> Curve<R> {
        self.0.step(track, length)
    }

    fn transport(&self, track: &mut Track<R>, curve: &Curve<R>, fraction: R) {
        self.0.transport(track, curve, fraction);
    }
}

/// Each track with its hits as it arrived, and its states as it left them.
fn meddle<R: Real>(
    detector: &Detector,
    stepper: &dyn Stepper<R>,
    starts: &[Start<f64>],
    change: Change<'_, R>,
) -> Vec<(Trace, Vec<Record>)> {
    let detector = detector.upload::<R, Stock>(cpu()).unwrap();
    let view = detector.view();
    let follow = |start: &Start<f64>| {
        let mut track = start.cast().track(&view, Particle::muon()).with_jacobian();
        let mut actor = Meddler { change, before: Vec::new(), after: Vec::new() };
        propagate(&mut track, &Any(stepper), &mut VolumeNavigator::new(&view), &mut actor);
        (Trace::of(&Outcome::of(&track, 0), actor.before), actor.after)
    };
    starts.iter().map(follow).collect()
}

fn in_field<R: Real>(tesla: Point) -> RungeKutta<R, ConstantField<R>> {
    RungeKutta::new(ConstantField::new(cast(tesla)))
}

fn updates_lose_and_repeat_no_hit<R: Real>() {
    let update = |track: &mut Track<R>, crossing: &Crossing<R>| {
        if crossing.facet.kind() == SurfaceKind::Sensitive {
            let mut parameters = track.parameters(&crossing.facet).vector();
            let mut random = Random::new(4, 0, crossing.facet.surface().into());
            for (value, size) in parameters.iter_mut().zip([1.0, 1.0, 0.02, 0.02, 0.02, 1.0]) {
                *value += R::of(size * (random.uniform_pair::<f64>()[0] - 0.5));
            }
            track.set_parameters(&crossing.facet, &parameters.into());
        }
    };
    let wires = WireChamber::default().build().unwrap();
    for (detector, starts) in [(toy(), spray(40, 1.0, 2.0)), (&wires, spray(6, 1.0, 0.5))] {
        for (trace, after) in meddle(detector, &in_field::<R>(BZ), &starts, &update) {
            assert_eq!(trace.status, Status::LeftWorld);
            let is_module = |i: &usize| {
                detector.surface(after[*i].surface).unwrap().kind == SurfaceKind::Sensitive
            };
            let modules: Vec<_> = (0..after.len()).filter(is_module).collect();
            assert!(modules.len() >= 3);
            // Each update begins a new helix, which must hold until the next module or the end.
            for (&from, to) in
                modules.iter().zip(modules[1..].iter().copied().chain([after.len() - 1]))
            {
                let (from, mut to) = (&after[from], trace.hits[to].clone());
                to.path -= from.path;
                assert_ne!(to.surface, from.surface);
                let leg =
                    Trace { path: to.path, position: to.position, hits: vec![to], ..trace.clone() };
                assert_follows(&leg, &Helix::from_hit(from, BZ), detector, 1e-3);
            }
        }
    }
}

#[test]
fn navigation_goes_on_from_a_filter_s_updates() {
    updates_lose_and_repeat_no_hit::<f64>();
    updates_lose_and_repeat_no_hit::<f32>();
}

fn jumps_and_turns_are_followed<R: Real>() {
    let detector = joined([
        holding(bay(-100.0, 100.0), [square(50.0, 500.0), square(80.0, 500.0)]),
        holding(bay(100.0, 200.0), [square(120.0, 500.0), square(170.0, 500.0)]),
    ]);
    let (start, [third, fourth]) = (muon(Point::zeros(), xyz(1.0, 0.1, 0.2)), [8, 9]);
    let modules = |change: Change<'_, R>| {
        let (mut trace, _) = meddle(&detector, &in_field::<R>(BZ), &[start], change).remove(0);
        trace.hits.retain(|hit| hit.passage == Passage::Hit);
        (trace.status, trace.surfaces())
    };
    let jump = |at: fn(&Crossing<R>) -> bool, x: f64| {
        modules(&|track, crossing| {
            if at(crossing) && track.path() < R::of(110.0) {
                track.set_position(cast(xyz(x, 0.0, 0.0)));
            }
        })
    };
    let first: fn(&Crossing<R>) -> bool = |crossing| crossing.facet.surface() == 0;
    assert_eq!(jump(first, 150.0), (Status::LeftWorld, vec![0, fourth]));
    assert_eq!(jump(first, 100.0), (Status::LeftWorld, vec![0, third, fourth]));
    assert_eq!(jump(first, 250.0), (Status::LeftWorld, vec![0]));
    assert_eq!(jump(first, f64::NAN), (Status::StepFailed, vec![0]));
    for at_portal in [
        |c: &Crossing<R>| c.passage == Passage::Leaving,
        |c: &Crossing<R>| c.passage == Passage::Entering,
    ] {
        assert_eq!(jump(at_portal, 150.0), (Status::LeftWorld, vec![0, 1, fourth]));
        assert_eq!(jump(at_portal, 60.0), (Status::LeftWorld, vec![0, 1, 1, third, fourth]));
    }

    let mirror = |at: &dyn Fn(&Crossing<R>) -> bool| {
        modules(&|track, crossing| {
            if at(crossing) && track.direction().x > R::ZERO {
                track.set_direction(unit(
                    track.direction().component_mul(&cast(xyz(-1.0, 1.0, 1.0))),
                ));
            }
        })
    };
    assert_eq!(
        mirror(&|c| c.facet.surface() == third),
        (Status::LeftWorld, vec![0, 1, third, 1, 0])
    );
    for passage in [Passage::Leaving, Passage::Entering] {
        assert_eq!(mirror(&|c| c.passage == passage), (Status::LeftWorld, vec![0, 1, 1, 0]));
    }

    assert_eq!(modules(&|track, _| track.stop(Status::Aborted)), (Status::Aborted, vec![0]));
    assert_eq!(modules(&|track, _| track.set_qop(R::NAN)), (Status::StepFailed, vec![0]));
}

#[test]
fn an_actor_can_move_a_track_across_a_boundary_turn_it_back_or_end_it() {
    jumps_and_turns_are_followed::<f64>();
    jumps_and_turns_are_followed::<f32>();
}

fn lines_are_straight<R: Real>(tolerance: f64) {
    let starts = spray(50, 1.0, 3.0);
    let lines = meddle::<R>(toy(), &Line, &starts, &|_, _| {});
    let no_field = meddle(toy(), &in_field::<R>(Point::zeros()), &starts, &|_, _| {});
    for (((line, _), (same, _)), start) in lines.iter().zip(no_field).zip(&starts) {
        assert_follows(line, &Helix::of(start, Point::zeros()), toy(), tolerance);
        assert_eq!(line.passages(), same.passages());
        let gap: Matrix6<f64> = line.last().jacobian - same.last().jacobian;
        assert!(largest(gap.as_slice()) < tolerance * largest(same.last().jacobian.as_slice()));
    }
    let (broken, _) = &meddle::<R>(toy(), &Line, &starts[..1], &|track, _| {
        track.set_direction(cast(Point::x() * f64::NAN))
    })[0];
    assert_eq!(broken.status, Status::StepFailed);
}

#[test]
fn the_line_stepper_gives_the_hits_of_a_ray_and_the_jacobian_of_no_field() {
    lines_are_straight::<f64>(1e-9);
    lines_are_straight::<f32>(3e-4);
}
