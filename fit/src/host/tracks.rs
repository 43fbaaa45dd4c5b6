//! A set of tracks on the host, before and after their fits.

use navray_core::{Jagged, Real};
use navray_navigation::{BoundParameters, Covariance, Particle, PropagationError, Start};

use crate::kernel::records::{Measurement, State};
use crate::kernel::status::FitStatus;

/// What is known of a track beside its measurements.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seed {
    /// Which end it starts from, and a trajectory to try if its measurements give none. A start that
    /// is bound to no surface is on the fit's target.
    pub start: Start<f64>,
    /// With one, the seed also counts as a measurement of all five parameters.
    pub covariance: Option<Covariance<f64>>,
}

impl Seed {
    /// A seed from its parts.
    pub fn new(start: Start<f64>, covariance: Option<Covariance<f64>>) -> Self {
        Self { start, covariance }
    }
}

/// Tracks to fit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Candidates<R: Real> {
    /// A row for each track, in any order.
    pub measurements: Jagged<Measurement<R>>,
    /// What they are, in place of the settings' particle: none, one for all, or one for each.
    pub particles: Vec<Particle<R>>,
    /// None, one for all, or one for each.
    pub seeds: Vec<Option<Seed>>,
}

impl<R: Real> Candidates<R> {
    pub(super) fn check(&self) -> Result<(), PropagationError> {
        let tracks = self.measurements.rows();
        let counts = [("particles", self.particles.len()), ("seeds", self.seeds.len())];
        match counts.into_iter().find(|&(_, count)| count > 1 && count != tracks) {
            Some((what, count)) => Err(PropagationError::Count { what, count, tracks }),
            None => Ok(()),
        }
    }

    /// Just the tracks with these indices.
    pub(super) fn select(&self, tracks: impl Iterator<Item = usize> + Clone) -> Self {
        fn own<T: Copy>(values: &[T], tracks: impl Iterator<Item = usize>) -> Vec<T> {
            if values.len() > 1 {
                tracks.map(|track| values[track]).collect()
            } else {
                values.into()
            }
        }
        let rows = tracks.clone().map(|track| self.measurements.row(track).iter().copied());
        Self {
            measurements: rows.collect(),
            particles: own(&self.particles, tracks.clone()),
            seeds: own(&self.seeds, tracks),
        }
    }
}

/// One track's fit. Unless it was fitted, its numbers are NaN and its counts are 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit<R> {
    /// Whether it was fitted, or why not.
    pub status: FitStatus,
    /// On the target, as in [`State`].
    pub parameters: BoundParameters<R>,
    /// Of those.
    pub covariance: Covariance<R>,
    /// Of its measurements and of its kinks in material. A seed's covariance adds to it, and 5 to
    /// `ndf`, only if the target lies behind the first measurement.
    pub chi2: R,
    /// The number of measured coordinates, less that of the fitted parameters.
    pub ndf: u32,
    /// How many measurements went into it.
    pub measurements: u32,
    /// How many were dropped.
    pub outliers: u32,
    /// How many sensitive surfaces without a measurement it crosses, between its first and its last.
    pub holes: u32,
}

impl<R: Real> Fit<R> {
    pub(super) fn failed(status: FitStatus) -> Self {
        Self {
            status,
            parameters: navray_core::algebra::Vector6::repeat(R::NAN).into(),
            covariance: Covariance { upper: [R::NAN; 21] },
            chi2: R::NAN,
            ndf: 0,
            measurements: 0,
            outliers: 0,
            holes: 0,
        }
    }
}

/// What became of some [`Candidates`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fits<R> {
    /// One for each.
    pub tracks: Vec<Fit<R>>,
    /// If they were asked for, a row for each: the states at its measurements, in the order of their
    /// paths. A track that was not fitted has none.
    pub states: Jagged<State<R>>,
}

impl<R> Default for Fits<R> {
    fn default() -> Self {
        Self { tracks: Vec::new(), states: Jagged::default() }
    }
}
