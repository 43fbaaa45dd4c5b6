//! Makes a pass over a vector register's worth of tracks at a time on a CPU.

use std::ops::Range;

use navray_core::algebra::Vector3;
use navray_core::lanes::{Lanewise, Vectors, Wide, WideWork};
use navray_core::{DeviceCopy, Kernel, Precision, Real};
use navray_geometry::flat::{DetectorView, SurfaceFrame};
use navray_navigation::field::AnyField;
use navray_navigation::internals::{Departure, Graded, StepStart, WideField};

use crate::kernel::flight::Sampler;
use crate::kernel::job::Job;
use crate::kernel::links::{QUADS, Store};
use crate::kernel::refine::{Lanes, Pass};

navray_device::kernels! {
    refine_in_lanes<R> = InLanes<'_, R>;
}

/// The tracks of one index of a launch.
pub const SHARE: u32 = 64;

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct InLanes<'a, R: Real> {
    pub job: Job<'a, R>,
    pub detector: DetectorView<'a, R>,
    /// Any but a solenoid.
    pub field: AnyField<'a, R>,
    pub vectors: Vectors,
    pub is_rough: bool,
}

impl<R: Real> Kernel for InLanes<'_, R> {
    const PORTABLE: bool = false;

    #[inline(always)]
    fn run(&self, share: u32) {
        self.run_range(share..share + 1);
    }

    #[inline(always)]
    fn run_range(&self, shares: Range<u32>) {
        if const { matches!(R::PRECISION, Precision::Single) } {
            self.vectors.run(Shares(self, shares));
        } else {
            unreachable!("in `f64`, lanes gain too little to be worth their build time");
        }
    }
}

/// A part of a pass, as a function of its own.
macro_rules! apart {
    ($work:expr) => {
        W::apart(
            #[inline(always)]
            || $work,
        )
    };
}

struct Shares<'a, R: Real>(&'a InLanes<'a, R>, Range<u32>);

impl<R: Real> WideWork<R> for Shares<'_, R> {
    #[inline(always)]
    fn run<W: Wide<Scalar = R>>(self) {
        let Self(kernel, shares) = self;
        let mut bundle = Bundle::<R, W> { kernel, quads: Vec::new() };
        for first in (shares.start * SHARE..shares.end * SHARE).step_by(W::LANES) {
            let Some(mut pass) =
                Pass::<R, W, _>::new(&kernel.job, &mut bundle, kernel.is_rough, first)
            else {
                continue;
            };
            apart!(pass.read());
            apart!(pass.follow(
                #[inline(always)]
                |flight, goal, tolerance, wanted| match &kernel.field {
                    AnyField::Constant(field) =>
                        apart!(flight.go_to(goal, &Several(field), tolerance, wanted)),
                    AnyField::Map(field) =>
                        apart!(flight.go_to(goal, &Several(field), tolerance, wanted)),
                    _ => unreachable!("lanes are not launched in this field"),
                }
            ));
            pass.solve();
        }
    }
}

struct Bundle<'a, R: Real, W> {
    kernel: &'a InLanes<'a, R>,
    quads: Vec<[W; 4]>,
}

impl<R: Real, W: Wide<Scalar = R>> Store<W> for Bundle<'_, R, W> {
    #[inline(always)]
    fn put(&mut self, place: u32, quad: [W; 4]) {
        self.quads[place as usize] = quad;
    }

    #[inline(always)]
    fn get(&self, place: u32) -> [W; 4] {
        self.quads[place as usize]
    }
}

impl<R: Real, W: Wide<Scalar = R>> Lanes<W> for Bundle<'_, R, W> {
    #[inline(always)]
    fn reserve(&mut self, sites: u32) {
        self.quads.resize(self.quads.len().max((sites * QUADS) as usize), [W::ZERO; 4]);
    }

    #[inline(always)]
    fn surfaces(&self, indices: W::Integer) -> SurfaceFrame<W> {
        self.kernel.detector.facets_in_lanes::<W>(&indices).surfaces().1
    }

    #[inline(always)]
    fn apart<T>(work: impl FnOnce() -> T) -> T {
        W::apart(work)
    }
}

/// A field for all lanes at once.
struct Several<'a, F>(&'a F);

impl<R: Real, W: Wide<Scalar = R>, F: WideField<R>> Sampler<W> for Several<'_, F> {
    const UNIFORM: bool = F::UNIFORM;

    #[inline(always)]
    fn begin_step(&self, tracks: &Departure<W>) -> StepStart<W> {
        self.0.begin_steps(tracks)
    }

    #[inline(always)]
    fn on_side(&self, positions: Vector3<W>, outside: W::Mask) -> Vector3<W> {
        self.0.sample(positions, outside).0
    }

    #[inline(always)]
    fn with_gradient(&self, positions: Vector3<W>, outside: W::Mask) -> Graded<W> {
        self.0.sample(positions, outside)
    }

    #[inline(always)]
    fn jump_normal(&self, mut positions: Vector3<W>) -> Vector3<W> {
        for lane in 0..W::LANES {
            positions.insert(lane, &self.0.jump_normal(positions.extract(lane)));
        }
        positions
    }
}
