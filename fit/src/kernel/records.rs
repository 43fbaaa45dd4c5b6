//! What goes into a fit, what it keeps between its stages, and what comes out.

use navray_core::algebra::Vector3;
use navray_core::lanes::Number;
use navray_core::{Real, Record};
use navray_navigation::{BoundParameters, Covariance};

/// The most measurements that a track may have.
pub const MOST_MEASUREMENTS: u32 = 1000;

/// Where a sensor saw a track.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Measurement<R> {
    /// `loc0` and `loc1`.
    pub values: [R; 2],
    /// Their errors. NaN marks a coordinate that was not measured.
    pub sigmas: [R; 2],
    /// The surface's index.
    pub surface: u32,
    /// Puts a track's measurements in the order that they were given in, if they have been sorted.
    pub(crate) rank: u32,
}

impl<R: Real> Measurement<R> {
    /// A measurement of both coordinates, but for one whose sigma is NaN.
    pub fn new(surface: u32, values: [R; 2], sigmas: [R; 2]) -> Self {
        Self { values, sigmas, surface, rank: 0 }
    }

    /// A measurement of `loc0` alone, as a strip or a wire gives.
    pub fn of_loc0(surface: u32, value: R, sigma: R) -> Self {
        Self::new(surface, [value, R::NAN], [sigma, R::NAN])
    }

    /// The same in another precision.
    pub fn cast<S: Real>(&self) -> Measurement<S> {
        let [values, sigmas] = [self.values, self.sigmas].map(|it| it.map(|x| S::of(x.to_f64())));
        Measurement { values, sigmas, surface: self.surface, rank: self.rank }
    }
}

/// A place on a trajectory, just behind any material that is there.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Point<R: Number> {
    pub position: Vector3<R>,
    pub qop: R,
    pub direction: Vector3<R>,
    /// In mm, from any origin.
    pub path: R,
    /// The direction's derivative by the path.
    pub curvature: Vector3<R>,
    /// In mm, from any origin.
    pub time: R,
}

navray_core::lanewise!(Point { position, qop, direction, path, curvature, time });

/// What a seed's covariance says about the parameters on the target.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Prior<R> {
    pub parameters: [R; 5],
    /// A square root of the inverse covariance, by rows; all zero for a track without one.
    pub root: [[R; 5]; 5],
}

/// The trajectory at a measurement, or at the target.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Node<R: Real> {
    pub point: Point<R>,
    /// What was measured.
    pub values: [R; 2],
    /// 1/σ, or 0 for a coordinate that was not measured.
    pub weights: [R; 2],
    pub surface: u32,
    /// The measurement's place among those that its track came with.
    pub row: u32,
    pub track: u32,
    /// 1 once it has been dropped.
    pub outlier: u32,
}

impl<R: Real> Node<R> {
    /// How many coordinates it measures.
    #[inline(always)]
    pub fn coordinates(&self) -> u32 {
        u32::from(self.weights[0] > R::ZERO) + u32::from(self.weights[1] > R::ZERO)
    }
}

/// What all the measurements say about one node.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Estimate<R: Number> {
    /// The upper triangle, by rows, of a square root of the deviation's inverse covariance.
    pub root: [R; 15],
    /// The direction whose [`axes`](super::flight::axes) that deviation is along.
    pub direction: Vector3<R>,
    /// As in [`State`], and so for the next two.
    pub chi2: R,
    pub residuals: [R; 2],
    pub variances: [R; 2],
    pub spare: R,
}

navray_core::lanewise!(Estimate { root, direction, chi2, residuals, variances, spare });

/// How far a track's fit has come.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Progress<R> {
    pub chi2: R,
    pub spare: [R; 3],
    /// The code of a `FitStatus`. It counts as fitted until it fails.
    pub status: u32,
    /// The seeding's next way to try.
    pub strategy: u32,
    /// Since its present stage began, or since the last outlier was dropped.
    pub passes: u32,
    pub surveys: u32,
    pub sites: u32,
    /// The place of the target's node among those.
    pub target_site: u32,
    pub holes: u32,
    pub outliers: u32,
    /// Those that were measured, and have not been dropped.
    pub coordinates: u32,
    /// How many it must keep.
    pub needed: u32,
    /// 1 if an earlier fit of the track has failed.
    pub is_retry: u32,
    pub unused: u32,
}

/// The smoothed track on a surface, behind that surface's material.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[non_exhaustive]
pub struct State<R> {
    /// From all measurements but the outliers. Nothing measures the time, so it is the seed's, or
    /// 0, at the target, and grows with the flight from there.
    pub parameters: BoundParameters<R>,
    /// The time has a variance of [`TIME_VARIANCE`](crate::TIME_VARIANCE), and no correlations.
    pub covariance: Covariance<R>,
    /// In mm from the target.
    pub path: R,
    /// The measurement less what all the others predict; NaN where nothing was measured.
    pub residuals: [R; 2],
    /// The errors of those unbiased residuals.
    pub residual_sigmas: [R; 2],
    /// What the measurement adds to its track's χ², or would add if it is an outlier.
    pub chi2: R,
    pub(crate) spare: [R; 3],
    /// The surface's index.
    pub surface: u32,
    /// The measurement's place among those that its track came with.
    pub measurement: u32,
    pub(crate) outlier: u32,
    pub(crate) unused: u32,
}

impl<R> State<R> {
    /// Whether the measurement was dropped from the fit.
    pub fn is_outlier(&self) -> bool {
        self.outlier != 0
    }
}
