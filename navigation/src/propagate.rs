//! The loop that joins a stepper, a navigator and actors.

use navray_core::Real;

use crate::{Actor, Navigator, Status, Stepper, Track};

/// No track takes more steps, whatever its actors do, so no kernel runs for ever.
pub const MAX_STEPS: u32 = 10_000_000;

/// Moves `track` until it has a final status.
#[inline(always)]
pub fn propagate<R: Real>(
    track: &mut Track<R>,
    stepper: &impl Stepper<R>,
    navigator: &mut impl Navigator<R>,
    actor: &mut impl Actor<R>,
) {
    if !track.is_alive() {
        return;
    }
    let mut crossing = navigator.start(track, actor.wants_portals());
    // The loop begins with the surface, so that the start needs no second copy of the actors.
    loop {
        if let Some(crossing) = &crossing {
            if navigator.confirm(track, crossing) {
                actor.at_surface(track, crossing);
            }
            track.depart(&crossing.facet);
        }
        if !track.is_alive() {
            return;
        }
        track.step_limit = navigator.prepare(track);
        if track.is_alive() {
            actor.before_step(track);
        }
        if track.steps >= MAX_STEPS {
            track.stop(Status::StepLimit);
        }
        if !track.is_alive() {
            return;
        }
        let curve = stepper.step(track, track.step_limit * track.sense());
        if !track.is_alive() {
            return;
        }

        let (fraction, goal) = match navigator.next_stop(&curve) {
            Some((fraction, goal)) => (fraction, Some(goal)),
            None => (R::ONE, None),
        };
        stepper.transport(track, &curve, fraction);
        let distance = track.follow(&curve, fraction);
        track.steps += 1;
        actor.after_step(track, distance);
        crossing = navigator.arrive(track, distance, goal);
        if let Some(crossing) = &crossing {
            track.arrive(&crossing.facet);
        }
    }
}
