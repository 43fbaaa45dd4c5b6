//! The loop that joins a stepper, a navigator and actors.

use core::ops::ControlFlow::{self, Break, Continue};

use navray_core::{Real, warp};

use crate::kernel::actor::Actor;
use crate::kernel::navigator::{Navigator, Passage};
use crate::kernel::stepper::Stepper;
use crate::kernel::traveller::Traveller;

/// Moves a track or a photon until it has a final status.
#[inline(always)]
pub fn propagate<R: Real, T: Traveller<R>>(
    traveller: &mut T,
    stepper: &impl Stepper<R, T>,
    navigator: &mut impl Navigator<R, T>,
    actor: &mut impl Actor<R, T>,
) {
    if !traveller.is_under_way() {
        return;
    }
    let mut passage = navigator.start(traveller, actor.wants_portals());
    // The loop begins with the surface, so that the start needs no second copy of the actors.
    loop {
        if let Some(passage) = passage {
            visit_surface(traveller, passage, navigator, actor);
        }
        if !traveller.is_under_way() {
            return;
        }
        // An ended traveller leaves at once. Were it to come round unchanged, the compiler would
        // see an inner loop, and hoist out of it all that is seldom needed, to be done every step.
        match try_step(traveller, stepper, navigator, actor) {
            Continue(reached) => passage = reached,
            Break(()) => return,
        }
    }
}

/// As [`propagate`], but the threads of a GPU's block begin each step together, and so share its
/// instructions. That pays when a step's code is more than the instruction cache holds.
#[inline(always)]
pub(crate) fn propagate_together<R: Real, T: Traveller<R>>(
    traveller: &mut T,
    stepper: &impl Stepper<R, T>,
    navigator: &mut impl Navigator<R, T>,
    actor: &mut impl Actor<R, T>,
) {
    let mut passage = if traveller.is_under_way() {
        navigator.start(traveller, actor.wants_portals())
    } else {
        None
    };
    loop {
        if let Some(passage) = passage {
            visit_surface(traveller, passage, navigator, actor);
        }
        if !warp::any_in_block(traveller.is_under_way()) {
            return;
        }
        passage = if traveller.is_under_way() {
            take_step(traveller, stepper, navigator, actor)
        } else {
            None
        };
    }
}

/// One step of [`propagate`], for a kernel with a loop of its own. If it ends on a surface,
/// [`visit_surface`] must come next.
#[inline(always)]
pub fn take_step<R: Real, T: Traveller<R>>(
    traveller: &mut T,
    stepper: &impl Stepper<R, T>,
    navigator: &mut impl Navigator<R, T>,
    actor: &mut impl Actor<R, T>,
) -> Option<Passage> {
    try_step(traveller, stepper, navigator, actor).continue_value().flatten()
}

/// Breaks if the traveller ends before it moves.
#[inline(always)]
fn try_step<R: Real, T: Traveller<R>>(
    traveller: &mut T,
    stepper: &impl Stepper<R, T>,
    navigator: &mut impl Navigator<R, T>,
    actor: &mut impl Actor<R, T>,
) -> ControlFlow<(), Option<Passage>> {
    let useful = navigator.prepare(traveller);
    traveller.open_step(useful);
    if traveller.is_under_way() {
        actor.before_step(traveller);
    }
    let length = traveller.close_step();
    if !traveller.is_under_way() {
        return Break(());
    }
    let path = stepper.step(traveller, length);
    if !traveller.is_under_way() {
        return Break(());
    }

    let stop = navigator.next_stop(&path);
    let fraction = stop.min(R::ONE);
    stepper.transport(traveller, &path, fraction);
    let distance = traveller.follow(&path, fraction);
    actor.after_step(traveller, distance);
    Continue(navigator.arrive(traveller, distance, stop <= R::ONE))
}

/// Shows the actors the surface that the navigator has just reported.
#[inline(always)]
pub fn visit_surface<R: Real, T: Traveller<R>>(
    traveller: &mut T,
    passage: Passage,
    navigator: &impl Navigator<R, T>,
    actor: &mut impl Actor<R, T>,
) {
    let crossing = traveller.meet(navigator.surface(), passage);
    if navigator.confirm(traveller, &crossing) {
        actor.at_surface(traveller, &crossing);
    }
    traveller.leave(&crossing);
}
