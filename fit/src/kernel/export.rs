//! Turns nodes into parameters and covariances on their surfaces.

use navray_core::{DeviceCopy, Kernel, Real, ViewMut, Zeroable};
use navray_geometry::flat::DetectorView;
use navray_navigation::{BoundParameters, Covariance};

use super::bound::Bound;
use super::for_five;
use super::information::{dot5, errors_of, unpacked};
use super::job::Job;
use super::records::{Node, State};

/// The variance of a fitted track's time, in mm², which stands for "not measured": (10 ns)².
pub const TIME_VARIANCE: f64 = 9e6;

/// A thread for each estimate.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Export<'a, R: Real> {
    pub job: Job<'a, R>,
    pub detector: DetectorView<'a, R>,
    pub states: ViewMut<'a, State<R>>,
}

impl<R: Real> Kernel for Export<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let job = &self.job;
        let (node, is_target) = (job.nodes.at(index), index < job.progress.len());
        let track = if is_target { index } else { node.track };
        // A track that was refused may have left its nodes as zeros.
        if job.progress.at(track).status != 0 || !is_target && node.coordinates() == 0 {
            return self.states.set(index, State::zeroed());
        }
        let Node { point, weights, surface, row, outlier, .. } = node;
        let (estimate, particle) = (job.estimates.at(index), job.particles.at_or_last(track));
        let facet = if is_target { job.target } else { self.detector.facet(surface) };
        let bound = Bound::of(&point, estimate.direction, &facet.surface_frame(), particle);

        let (triangle, mut errors) = (unpacked(&estimate.root), bound.jacobian);
        let mut covariance = Covariance::default();
        for_five!(i, errors[i] = errors_of(&triangle, errors[i]));
        // Kernels that leave out terms which are zero would otherwise differ in a zero's sign.
        for_five!(i, for_five!(j, covariance[(i, j)] = dot5(&errors[i], &errors[j]) + R::ZERO));
        covariance[(5, 5)] = R::of(TIME_VARIANCE);

        let (origin, start_time) =
            (job.nodes.at(track).point, job.seed(track).map_or(R::ZERO, |it| it.time));
        let (path, time) = if is_target {
            (R::ZERO, R::ZERO)
        } else {
            (point.path + bound.path - origin.path, bound.parameters.time - origin.time)
        };
        let (mut residuals, mut residual_sigmas) = ([R::NAN; 2], [R::NAN; 2]);
        for i in 0..2 {
            if weights[i] > R::ZERO {
                residuals[i] = estimate.residuals[i] + R::ZERO;
                residual_sigmas[i] =
                    (estimate.variances[i] + R::ONE / (weights[i] * weights[i])).sqrt();
            }
        }
        let state = State {
            parameters: BoundParameters { time: start_time + time, ..bound.parameters },
            covariance,
            path,
            residuals,
            residual_sigmas,
            chi2: estimate.chi2,
            surface,
            measurement: row,
            outlier,
            ..Zeroable::zeroed()
        };
        self.states.set(index, state);
    }
}
