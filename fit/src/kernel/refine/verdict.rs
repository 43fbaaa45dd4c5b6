//! What becomes of a track after a pass.

use navray_core::Real;
use navray_core::lanes::{Lanewise, Number};

use super::{Findings, Lanes, Pass, for_lanes};
use crate::kernel::job::{Job, Stage};
use crate::kernel::records::{Node, Progress};
use crate::kernel::status::FitStatus;

const MOST_PASSES: u32 = 15;
/// A track that runs along a module's edge could go to and fro for ever.
const MOST_SURVEYS: u32 = 5;

/// Scattering is scaled by the last pass's momentum, and so a poorly measured one can swing to and
/// fro. After the first few, every other pass therefore goes only half way.
#[inline(always)]
pub fn goes_half_way(passes: u32) -> bool {
    passes >= 3 && !passes.is_multiple_of(2)
}

impl<R: Real, N: Number<Scalar = R>, L: Lanes<N>> Pass<'_, R, N, L> {
    #[inline(always)]
    pub(super) fn decide(&self, stops: N) {
        let mut found = self.found;
        found.chi2 = N::select(self.failed, N::INFINITY, found.chi2);
        for_lanes!(lane in self.reaching(0), {
            let stops = stops.lane(lane) != <R as Real>::ZERO;
            decide(self.job, self.track(lane), &found.extract(lane), self.is_rough, stops);
        });
    }
}

#[inline(always)]
fn decide<R: Real>(job: &Job<'_, R>, track: u32, found: &Findings<R>, is_rough: bool, stops: bool) {
    let (mut progress, one) = (job.progress.at(track), <R as Real>::ONE);
    let has_converged = found.nonlinearity <= one && !goes_half_way(progress.passes);
    (progress.chi2, progress.passes) = (found.chi2, progress.passes + 1);
    if !found.chi2.is_finite() {
        job.start_again(track, &mut progress, FitStatus::NotConverged);
    } else if is_rough && (has_converged || progress.passes == MOST_PASSES) {
        // Without all its material a track may not settle, and yet be near enough.
        progress.passes = 0;
        job.queue(Stage::Survey, track);
    } else if is_rough {
        job.queue(Stage::RoughFit, track);
    } else if found.looseness > one {
        job.start_again(track, &mut progress, FitStatus::Underdetermined);
    } else if found.movement > one && progress.surveys < MOST_SURVEYS {
        job.queue(Stage::Survey, track);
    } else if (!has_converged && progress.passes < MOST_PASSES)
        || drop_outlier(job, track, found, &mut progress)
    {
        job.queue(Stage::Fit, track);
    } else if stops || !has_converged || is_tangled(found, &progress) {
        let status = if stops { FitStatus::Stopped } else { FitStatus::NotConverged };
        job.start_again(track, &mut progress, status);
    }
    job.progress.set(track, progress);
}

/// Whether χ² is so large that the trajectory must be a false one. That befalls loopers, whose
/// measurements may be on the wrong turns, and tracks whose first fit has failed. Any other keeps
/// its χ², which may come from outliers or misalignment.
#[inline(always)]
fn is_tangled<R: Real>(found: &Findings<R>, progress: &Progress<R>) -> bool {
    let (one, turned) = (<R as Real>::ONE, found.bending);
    let each = found.chi2 / R::of_i32(progress.coordinates as i32);
    let squared = Real::clamp(turned * turned, one, Real::of(10.0));
    (turned > one || progress.is_retry != 0) && each * squared > Real::of(100.0)
}

/// Drops the worst measurement, if it fails the cut and the others are enough.
#[inline(always)]
fn drop_outlier<R: Real>(
    job: &Job<'_, R>,
    track: u32,
    found: &Findings<R>,
    progress: &mut Progress<R>,
) -> bool {
    if !(found.worst_chi2 > job.outlier_cut && found.worst_node >= <R as Real>::ZERO) {
        return false;
    }
    let (nodes, place) = (job.nodes_of(track), found.worst_node.to_i32() as u32);
    let node = nodes.at(place);
    // With no degree of freedom left, all measurements would look equally bad.
    if progress.coordinates <= progress.needed + node.coordinates() {
        return false;
    }
    nodes.set(place, Node { outlier: 1, ..node });
    progress.coordinates -= node.coordinates();
    (progress.outliers, progress.passes, progress.surveys) = (progress.outliers + 1, 0, 1);
    true
}
