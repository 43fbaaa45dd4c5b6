//! The kernels of a pass with one track to a thread.
//!
//! Each part is a launch of its own. Together they are more code than a GPU's instruction cache
//! holds, and only the middle one depends on the field.

use navray_core::{DeviceCopy, Kernel, Real, ViewMut, warp};
use navray_geometry::flat::{DetectorView, SurfaceFrame};
use navray_navigation::field::Field;

use super::{Lanes, Pass};
use crate::kernel::flight::Single;
use crate::kernel::job::Job;
use crate::kernel::kernels::is_built;
use crate::kernel::links::{Interleaved, Quad, Store};

/// What the three share.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Work<'a, R: Real> {
    pub job: Job<'a, R>,
    pub detector: DetectorView<'a, R>,
    pub links: ViewMut<'a, Quad<R>>,
    /// How many sites each thread has room for there.
    pub capacity: u32,
    pub is_rough: bool,
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Read<'a, R: Real>(pub Work<'a, R>);

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Follow<'a, R: Real, F: Field<R>, const TUNED: bool>(pub Work<'a, R>, pub F);

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Solve<'a, R: Real>(pub Work<'a, R>);

/// Evaluates `$part` with a thread's pass.
macro_rules! with_pass {
    ($work:expr, $thread:expr, |$pass:ident| $part:expr) => {{
        let Work { job, detector, links, capacity, is_rough } = &$work;
        let store = Interleaved::new(*links, $thread, *capacity);
        let mut lane = OneLane { detector, store, capacity: *capacity };
        if let Some(mut $pass) = Pass::<R, R, _>::new(job, &mut lane, *is_rough, $thread) {
            $part;
        }
    }};
}

impl<R: Real> Kernel for Read<'_, R> {
    #[inline(always)]
    fn run(&self, thread: u32) {
        with_pass!(self.0, thread, |pass| pass.read());
    }
}

impl<R: Real, F: Field<R>, const TUNED: bool> Kernel for Follow<'_, R, F, TUNED> {
    const RESIDENT_BLOCKS: u32 = if TUNED { 4 } else { 1 };
    const PORTABLE: bool = !TUNED;

    #[inline(always)]
    fn run(&self, thread: u32) {
        if const { !is_built::<R>(TUNED, false) } {
            unreachable!("this kernel is not built for this device and precision");
        }
        with_pass!(self.0, thread, |pass| pass.follow(
            #[inline(always)]
            |flight, goal, tolerance, wanted| flight.go_to(
                goal,
                &Single(&self.1),
                tolerance,
                wanted
            ),
        ));
    }
}

impl<R: Real> Kernel for Solve<'_, R> {
    /// With more, the inward filter spills.
    const RESIDENT_BLOCKS: u32 = 12 / size_of::<R>() as u32;

    #[inline(always)]
    fn run(&self, thread: u32) {
        with_pass!(self.0, thread, |pass| pass.solve());
    }
}

struct OneLane<'a, R: Real> {
    detector: &'a DetectorView<'a, R>,
    store: Interleaved<'a, R>,
    capacity: u32,
}

impl<R: Real> Store<R> for OneLane<'_, R> {
    #[inline(always)]
    fn put(&mut self, place: u32, quad: [R; 4]) {
        self.store.put(place, quad);
    }

    #[inline(always)]
    fn get(&self, place: u32) -> [R; 4] {
        self.store.get(place)
    }
}

impl<R: Real> Lanes<R> for OneLane<'_, R> {
    #[inline(always)]
    fn common_sites(&self, sites: u32) -> u32 {
        if cfg!(target_arch = "nvptx64") { self.capacity } else { sites }
    }

    #[inline(always)]
    fn keep_step(has_work: bool) -> bool {
        if cfg!(target_arch = "nvptx64") {
            warp::ballot(|_| has_work);
        }
        has_work
    }

    #[inline(always)]
    fn surfaces(&self, index: i32) -> SurfaceFrame<R> {
        self.detector.facet(index as u32).surface_frame()
    }

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
