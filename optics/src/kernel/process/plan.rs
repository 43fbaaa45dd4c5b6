//! What is drawn for a step before the navigator takes it.

use navray_core::Real;

/// What ends a step that meets no boundary.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Event {
    Rayleigh,
    Absorption,
    Mie,
    FirstShifter,
    SecondShifter,
}

/// The plan for one step.
#[derive(Clone, Copy)]
pub(crate) struct StepPlan<R> {
    /// In mm.
    pub free_path: R,
    /// The random numbers for whatever ends the step.
    pub u: [R; 3],
    /// In ns/mm.
    pub slowness: R,
    pub event: Event,
    /// The rate of what has been traded for weight, in 1/mm.
    pub fading: R,
    /// For a forced scatter, the rate of all processes; otherwise 0.
    pub forced: R,
}

impl<R: Real> StepPlan<R> {
    pub const UNPLANNED: Self = Self {
        free_path: R::INFINITY,
        u: [R::HALF; 3],
        slowness: R::ZERO,
        event: Event::Absorption,
        fading: R::ZERO,
        forced: R::ZERO,
    };
}
