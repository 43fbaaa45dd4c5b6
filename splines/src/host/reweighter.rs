//! Weights on request.

use navray_core::warp::LANES;
use navray_core::{Real, ViewMut};
use navray_device::{Device, HostBuffer};

use crate::host::error::SplineError;
use crate::host::interpolation::Extrapolation;
use crate::host::layout::{Layout, Part};
use crate::host::locator::{Locator, reserve};
use crate::host::set::SplineSet;
use crate::kernel::weights::{EventWeights, SplineWeights};

/// What to give a weight for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Per {
    /// Each event: the product of its splines, or 1 if it has none.
    Event,
    /// Each spline, as [`SplineSet::responses`] numbers them.
    Spline,
}

/// A set on a device, ready to give weights.
///
/// Its methods take one vector of parameter values or several, one after another, and give the
/// weights of each vector in turn.
pub struct Reweighter<R> {
    evaluator: Evaluator<R>,
    weights: HostBuffer<R>,
}

struct Evaluator<R> {
    device: Device,
    layout: Layout<R>,
    locator: Locator<R>,
    events: u32,
    splines: u32,
}

/// Weights that a device is still working on.
#[must_use = "wait for the weights"]
pub struct PendingWeights<'a, R> {
    weights: &'a HostBuffer<R>,
    len: usize,
}

impl<'a, R: Real> PendingWeights<'a, R> {
    /// The weights, once they are done.
    pub fn wait(self) -> Result<&'a [R], SplineError> {
        Ok(&self.weights.read()?[..self.len])
    }
}

impl<R: Real> Reweighter<R> {
    /// Copies the set to the device.
    pub fn new(
        device: &Device,
        set: &SplineSet<R>,
        extrapolation: Extrapolation,
    ) -> Result<Self, SplineError> {
        let (layout, _) = Layout::new(device, &[Part::unsorted(set)], extrapolation)?;
        let indices = set.splines().max((layout.tiles * LANES) as usize);
        let locator = Locator::new(device, &layout, 0, indices)?;
        let (events, splines) = (set.events, set.splines() as u32);
        let evaluator = Evaluator { device: device.clone(), layout, locator, events, splines };
        Ok(Self { evaluator, weights: device.host_buffer(0)? })
    }

    /// The weights at these values.
    pub fn weights(&mut self, per: Per, values: &[f64]) -> Result<&[R], SplineError> {
        self.start(per, values)?.wait()
    }

    /// Starts on the weights. A GPU writes them to pinned host memory while the host does other work.
    pub fn start(
        &mut self,
        per: Per,
        values: &[f64],
    ) -> Result<PendingWeights<'_, R>, SplineError> {
        let (vectors, len) = self.evaluator.stage(per, values)?;
        reserve(&mut self.weights, len, &self.evaluator.device)?;
        self.evaluator.enqueue(per, vectors, self.weights.view_mut())?;
        Ok(PendingWeights { weights: &self.weights, len })
    }

    /// Queues the weights into the device's own memory, for the caller's kernels on its stream.
    pub fn enqueue_into(
        &mut self,
        per: Per,
        values: &[f64],
        weights: ViewMut<'_, R>,
    ) -> Result<(), SplineError> {
        let (vectors, len) = self.evaluator.stage(per, values)?;
        SplineError::check_length("places for weights", weights.len() as usize, len)?;
        self.evaluator.enqueue(per, vectors, weights)
    }
}

impl<R: Real> Evaluator<R> {
    fn count(&self, per: Per) -> u32 {
        match per {
            Per::Event => self.events,
            Per::Spline => self.splines,
        }
    }

    /// Returns the numbers of vectors and of weights.
    fn stage(&mut self, per: Per, values: &[f64]) -> Result<(usize, usize), SplineError> {
        let vectors = self.locator.stage(values, &self.layout.parameters)?;
        let len = vectors * self.count(per) as usize;
        SplineError::check_count("weights in one call", len, u32::MAX as usize)?;
        Ok((vectors, len))
    }

    fn enqueue(
        &mut self,
        per: Per,
        vectors: usize,
        weights: ViewMut<'_, R>,
    ) -> Result<(), SplineError> {
        let (count, tiles) = (self.count(per), self.layout.view());
        for pass in self.locator.passes(vectors) {
            let points = self.locator.enqueue(&self.layout, &pass)?;
            let weights = weights.slice(pass.start * count..pass.end * count);
            match per {
                Per::Event => self.device.enqueue(
                    &EventWeights { tiles, points, weights, events: count },
                    self.layout.tiles * points.vectors * LANES,
                ),
                Per::Spline => {
                    let starts = self.layout.starts.view();
                    let kernel = SplineWeights { tiles, points, starts, weights, splines: count };
                    self.device.enqueue(&kernel, weights.len())
                }
            }?;
        }
        Ok(())
    }
}
