//! The loop that joins a stepper, a navigator and actors.

use navray_core::Real;

use crate::{Actor, Crossing, Navigator, Status, Stepper, Track};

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
    let mut passage = navigator.start(track, actor.wants_portals());
    // The loop begins with the surface, so that the start needs no second copy of the actors.
    loop {
        if let Some(passage) = passage {
            let crossing = Crossing::new(navigator.facet(), passage);
            if track.steps > 0 {
                track.arrive(&crossing.facet);
            }
            if navigator.confirm(track, &crossing) {
                actor.at_surface(track, &crossing);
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

        let stop = navigator.next_stop(&curve);
        let fraction = stop.min(R::ONE);
        stepper.transport(track, &curve, fraction);
        let distance = track.follow(&curve, fraction);
        track.steps += 1;
        actor.after_step(track, distance);
        passage = navigator.arrive(track, distance, stop <= R::ONE);
    }
}
