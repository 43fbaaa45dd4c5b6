//! Moves a vector register's worth of tracks at a time on a CPU.
//!
//! A [`Bundle`] does what [`propagate`](crate::propagate) does with the stock stepper, navigator and
//! actors, stage by stage, and calls the same arithmetic. What is looked up or seldom needed is
//! done lane by lane. A lane whose track has ended takes the next.

mod bundle;
pub mod field;
mod navigation;
mod search;
mod stepping;
mod surfaces;

use std::ops::Range;

use navray_core::lanes::{Vectors, Wide, WideWork};
use navray_core::{DeviceCopy, Kernel, Real, ViewMut};
use navray_geometry::flat::DetectorView;

use self::bundle::Bundle;
use crate::kernel::field::ConstantOrMap;
use crate::kernel::stepper::RungeKutta;
use crate::kernel::stock::job::Job;

navray_device::kernels! {
    in_lanes<R> = InLanes<'_, R>;
}

/// The tracks that a thread takes at once: few enough for all threads to end together.
pub const SHARE: u32 = 64;

/// Each index of a launch takes tracks until there are no more.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct InLanes<'a, R: Real> {
    pub detector: DetectorView<'a, R>,
    pub job: Job<'a, R>,
    pub stepper: RungeKutta<R, ConstantOrMap<'a, R>>,
    /// One number, from 0: how many shares have been taken.
    pub taken: ViewMut<'a, u32>,
    pub tracks: u32,
    pub vectors: Vectors,
}

impl<R: Real> InLanes<'_, R> {
    #[inline(always)]
    fn take_share(&self) -> Range<u32> {
        let first = self.taken.fetch_add(0, 1).saturating_mul(SHARE);
        first..first.saturating_add(SHARE).min(self.tracks)
    }
}

impl<R: Real> Kernel for InLanes<'_, R> {
    const PORTABLE: bool = false;

    #[inline(always)]
    fn run(&self, _worker: u32) {
        self.vectors.run(self);
    }
}

impl<R: Real> WideWork<R> for &InLanes<'_, R> {
    #[inline(always)]
    fn run<W: Wide<Scalar = R>>(self) {
        let mut bundle = Bundle::<R, W>::new(self);
        while bundle.refill() {
            bundle.try_step();
            bundle.find_stops();
            bundle.go_to_stops();
            let arrived = bundle.arrive();
            bundle.visit(arrived);
        }
    }
}

/// A stage of a step, as a function of its own.
macro_rules! apart {
    ($work:expr) => {
        W::apart(
            #[inline(always)]
            || $work,
        )
    };
}
use apart;
