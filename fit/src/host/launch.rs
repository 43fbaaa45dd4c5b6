//! Picks the kernel that suits the device and the field, and queues it.

use navray_core::lanes::Vectors;
use navray_core::{Precision, Real, warp};
use navray_device::{Buffer, DeviceError, Launch};
use navray_geometry::flat::Stock;
use navray_navigation::field::{AnyField, ConstantField};
use navray_navigation::internals::EvenMap;

use super::fitter::Fitter;
use super::lanes::{InLanes, SHARE};
use crate::kernel::export::Export;
use crate::kernel::field::SharedField;
use crate::kernel::job::{Job, Stage};
use crate::kernel::links::{QUADS, Quad};
use crate::kernel::refine::Refine;
use crate::kernel::seed::Seed;
use crate::kernel::survey::Survey;

/// A GPU's threads take one track after another, so that their links need no more than this.
const LINK_BYTES: usize = 3 << 30;
const GPU_THREADS: usize = 1 << 18;

/// The threads' working memory for a pass. Lanes have their own.
pub struct Links<R: Real> {
    quads: Buffer<Quad<R>>,
    capacity: u32,
    threads: u32,
}

impl<R: Real> Links<R> {
    /// For so many tracks, with up to `capacity` sites each.
    pub fn new(fitter: &Fitter<R>, tracks: usize, capacity: u32) -> Result<Self, DeviceError> {
        let (device, per_thread) = (fitter.device(), (capacity * QUADS) as usize);
        let most = device.threads().map_or(GPU_THREADS, |threads| 32 * threads);
        let mut threads = match fitter.vectors() {
            Some(_) => 0,
            None => tracks.min(most).min(LINK_BYTES / (per_thread * size_of::<Quad<R>>())).max(1),
        };
        loop {
            match device.buffer(threads.next_multiple_of(warp::LANES as usize) * per_thread) {
                Err(DeviceError::OutOfMemory { .. }) if threads > 1024 => threads /= 4,
                quads => return Ok(Self { quads: quads?, capacity, threads: threads as u32 }),
            }
        }
    }
}

/// Evaluates `$launch` with the narrowest `$field` that has a kernel, and with `$tuned` as a constant.
macro_rules! in_field {
    ($fitter:expr, $may_tune:expr, |$field:ident, $tuned:ident| $launch:expr) => {{
        let any = $fitter.field.view();
        let may_tune = $may_tune && $fitter.device().is_gpu() && R::PRECISION == Precision::Single;
        match any {
            AnyField::Constant($field) if may_tune => {
                const $tuned: bool = true;
                $launch
            }
            AnyField::Map(map) if may_tune && let Some($field) = map.as_even() => {
                const $tuned: bool = true;
                $launch
            }
            _ => {
                const $tuned: bool = false;
                let $field = SharedField(any);
                $launch
            }
        }
    }};
}

impl<R: Real> Fitter<R> {
    /// Checks, with no GPU, that the kernels have GPU code built from the present source.
    pub fn check_ptx() -> Result<(), DeviceError> {
        Seed::<R>::check_ptx()?;
        Refine::<R, ConstantField<R>, true>::check_ptx()?;
        Refine::<R, EvenMap<'_, R>, true>::check_ptx()?;
        Refine::<R, SharedField<'_, R>, false>::check_ptx()?;
        Survey::<R, ConstantField<R>, Stock, true>::check_ptx()?;
        Survey::<R, EvenMap<'_, R>, Stock, true>::check_ptx()?;
        Survey::<R, SharedField<'_, R>, Stock, false>::check_ptx()?;
        Export::<R>::check_ptx()
    }

    /// The vectors that its passes use, if any.
    fn vectors(&self) -> Option<Vectors> {
        let suits = !self.device().is_gpu() && !matches!(self.field.view(), AnyField::Solenoid(_));
        Vectors::up_to(self.settings.vector_bits)
            .filter(|_| suits && R::PRECISION == Precision::Single)
    }

    pub(super) fn refine(
        &self,
        job: Job<'_, R>,
        links: &mut Links<R>,
        stage: Stage,
    ) -> Result<(), DeviceError> {
        let (device, detector, is_rough) =
            (self.device(), self.detector(), stage == Stage::RoughFit);
        if let Some(vectors) = self.vectors() {
            let kernel = InLanes { job, detector, field: self.field.view(), vectors, is_rough };
            return device.enqueue(&kernel, job.tracks.len().div_ceil(SHARE));
        }
        let (capacity, threads) = (links.capacity, links.threads.min(job.tracks.len()));
        let links = links.quads.view_mut();
        in_field!(self, true, |field, TUNED| {
            let kernel =
                Refine::<_, _, TUNED> { job, detector, field, links, capacity, threads, is_rough };
            device.enqueue(&kernel, threads)
        })
    }

    pub(super) fn survey(&self, job: Job<'_, R>) -> Result<(), DeviceError> {
        let detector = self.detector();
        in_field!(self, !(job.material && detector.materials.in_volumes()), |field, TUNED| {
            self.device()
                .enqueue(&Survey::<_, _, _, TUNED> { job, detector, field }, job.tracks.len())
        })
    }
}
