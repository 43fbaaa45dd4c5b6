//! A set of tracks on the host, before and after propagation.

use navray_core::algebra::Matrix6;
use navray_core::{Jagged, Real};

use super::PropagationError;
use crate::kernel::actor::{Hit, MaterialStep, MaterialTotals};
use crate::kernel::parameters::Covariance;
use crate::kernel::particle::Particle;
use crate::kernel::stock::{Outcome, Start};

/// Tracks to propagate. A `Vec` of starts converts into it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tracks<R: Real> {
    /// Where each one begins.
    pub starts: Vec<Start<R>>,
    /// What to transport: none, one that all tracks start with, or one for each.
    pub covariances: Vec<Covariance<R>>,
    /// What they are, in place of the settings' particle: none, one for all, or one for each.
    pub particles: Vec<Particle<R>>,
    /// Their events, which key their random numbers with their ids: none for event 0, one for all,
    /// or one for each.
    pub events: Vec<u64>,
    /// The surfaces to visit, in order: no rows, one for all tracks, or one for each.
    pub routes: Jagged<u32>,
    /// Which [alignment](super::Propagator::add_alignment) they see, if any.
    pub alignment: Option<usize>,
}

impl<R: Real> From<Vec<Start<R>>> for Tracks<R> {
    fn from(starts: Vec<Start<R>>) -> Self {
        Self { starts, ..Self::default() }
    }
}

impl<R: Real> Tracks<R> {
    pub(super) fn check(&self) -> Result<(), PropagationError> {
        check_count("covariances", self.covariances.len(), self.starts.len())?;
        check_count("particles", self.particles.len(), self.starts.len())?;
        check_count("events", self.events.len(), self.starts.len())?;
        check_count("routes", self.routes.rows(), self.starts.len())
    }
}

pub(super) fn check_count(
    what: &'static str,
    count: usize,
    tracks: usize,
) -> Result<(), PropagationError> {
    if count <= 1 || count == tracks {
        Ok(())
    } else {
        Err(PropagationError::Count { what, count, tracks })
    }
}

/// What became of some [`Tracks`]. Each list has one element or row for each track, or none at all
/// if it was not asked for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Results<R: Real> {
    /// How each one ended.
    pub outcomes: Vec<Outcome<R>>,
    /// Its hits in order, each after that surface's material.
    pub hits: Jagged<Hit<R>>,
    /// The covariance at each hit.
    pub covariances: Jagged<Covariance<R>>,
    /// The Jacobian to each hit from the one before, or from the start.
    pub jacobians: Jagged<Matrix6<R>>,
    /// The sums of its material.
    pub material_totals: Vec<MaterialTotals<R>>,
    /// Its material, step by step.
    pub material_steps: Jagged<MaterialStep<R>>,
    pub(super) kernel: KernelName,
}

/// No result depends on the kernel, so all names are equal.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct KernelName(pub Option<&'static str>);

impl PartialEq for KernelName {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<R: Real> Results<R> {
    /// The name of the kernel that ran the first batch, as a profiler shows it.
    pub fn kernel(&self) -> Option<&'static str> {
        self.kernel.0
    }

    pub(super) fn clear(&mut self) {
        self.kernel = KernelName(None);
        self.outcomes.clear();
        self.hits.clear();
        self.covariances.clear();
        self.jacobians.clear();
        self.material_totals.clear();
        self.material_steps.clear();
    }
}
