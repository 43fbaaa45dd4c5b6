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
use crate::kernel::refine::scalar::{Follow, Read, Solve, Work};
use crate::kernel::seed::Seed;
use crate::kernel::survey::Survey;

/// The most memory for links: on a GPU, and for each thread of a CPU.
const LINK_BYTES: [usize; 2] = [2 << 30, 4 << 20];

/// Evaluates `$launch` with the narrowest `$field` that has a kernel, and with `$tuned` as a constant.
macro_rules! in_field {
    ($fitter:expr, $may_tune:expr, |$field:ident, $tuned:ident| $launch:expr) => {{
        let any = $fitter.field.view();
        let may_tune = $may_tune && R::PRECISION == Precision::Single;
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
        Read::<R>::check_ptx()?;
        Solve::<R>::check_ptx()?;
        Follow::<R, ConstantField<R>, true>::check_ptx()?;
        Follow::<R, EvenMap<'_, R>, true>::check_ptx()?;
        Follow::<R, SharedField<'_, R>, false>::check_ptx()?;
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

    /// The working memory of passes over so many tracks, which may have so many `sites` each. A
    /// pass takes as many tracks at a time as that holds. Lanes have their own.
    pub(super) fn links(&self, tracks: usize, sites: u32) -> Result<Buffer<Quad<R>>, DeviceError> {
        let (device, per_warp) = (self.device(), (warp::LANES * sites * QUADS) as usize);
        let bytes = device.threads().map_or(LINK_BYTES[0], |threads| threads * LINK_BYTES[1]);
        let most = (bytes / (per_warp * size_of::<Quad<R>>())).max(1);
        let mut warps = if self.vectors().is_some() {
            0
        } else {
            tracks.div_ceil(warp::LANES as usize).min(most)
        };
        loop {
            match device.buffer(warps * per_warp) {
                Err(DeviceError::OutOfMemory { .. }) if warps >= 4 => warps /= 4,
                links => return links,
            }
        }
    }

    /// Makes a pass over tracks that have at most `capacity` sites.
    pub(super) fn refine(
        &self,
        job: Job<'_, R>,
        links: &mut Buffer<Quad<R>>,
        capacity: u32,
        stage: Stage,
    ) -> Result<(), DeviceError> {
        let (device, detector, is_rough) =
            (self.device(), self.detector(), stage == Stage::RoughFit);
        if let Some(vectors) = self.vectors() {
            let kernel = InLanes { job, detector, field: self.field.view(), vectors, is_rough };
            return device.enqueue(&kernel, job.tracks.len().div_ceil(SHARE));
        }
        let (count, links) = (job.tracks.len(), links.view_mut());
        let room = links.len() / (warp::LANES * capacity.max(1) * QUADS) * warp::LANES;
        // Parts of one size leave no small one at the end.
        let part = count.div_ceil(count.div_ceil(room.max(1)).max(1)).max(1);
        for first in (0..count).step_by(part as usize) {
            let tracks = job.tracks.slice(first..count.min(first + part));
            let work = Work { job: Job { tracks, ..job }, detector, links, capacity, is_rough };
            device.enqueue(&Read(work), tracks.len())?;
            in_field!(self, device.is_gpu(), |field, TUNED| device
                .enqueue(&Follow::<_, _, TUNED>(work, field), tracks.len()))?;
            device.enqueue(&Solve(work), tracks.len())?;
        }
        Ok(())
    }

    pub(super) fn survey(&self, job: Job<'_, R>) -> Result<(), DeviceError> {
        let detector = self.detector();
        let is_constant = matches!(self.field.view(), AnyField::Constant(_));
        let is_built = self.device().is_gpu() || is_constant && self.device().runs_tuned_kernels();
        in_field!(
            self,
            is_built && !(job.material && detector.materials.in_volumes()),
            |field, TUNED| {
                self.device()
                    .enqueue(&Survey::<_, _, _, TUNED> { job, detector, field }, job.tracks.len())
            }
        )
    }
}
