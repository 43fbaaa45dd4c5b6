//! Weights of events or of splines.

use std::sync::Mutex;

use navray::splines::{self, Per};
use pyo3::prelude::*;

use super::{Splines, vectors_at_once};
use crate::device::{Device, OnDevice, check_signals, detached, lock};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::Result;
use navray::jobs::{Either, choose, either, map_either};

#[pyclass(frozen, module = "navray._native")]
pub struct Reweighter {
    inner: OnDevice<Mutex<Either<splines::Reweighter<f32>, splines::Reweighter<f64>>>>,
    device: OnDevice<navray::device::Device>,
    per: Per,
    parameters: usize,
    /// Weights for each vector.
    count: usize,
}

#[pymethods]
impl Reweighter {
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        splines: &Splines,
        extrapolation: &str,
        per: &str,
    ) -> Result<Self> {
        detached(py, || {
            let (device, extrapolation) =
                (device.0.own()?.clone(), super::extrapolation(extrapolation)?);
            let per = choose("per", per, &[("event", Per::Event), ("spline", Per::Spline)])?;
            let inner = map_either!(&splines.file, |file| {
                splines::Reweighter::new(&device, &file.splines, extrapolation)?
            });
            let (parameters, count) = either!(&splines.file, |file| {
                let set = &file.splines;
                (
                    set.parameters().len(),
                    if per == Per::Event { set.events() } else { set.splines() },
                )
            });
            Ok(Self {
                inner: Mutex::new(inner).into(),
                device: device.into(),
                per,
                parameters,
                count,
            })
        })
    }

    #[getter]
    fn count(&self) -> usize {
        self.count
    }

    /// The weights of each vector in turn, in the device's memory.
    fn weights(&self, py: Python<'_>, values: Array) -> Result<Memory> {
        detached(py, || {
            let values = values.host::<f64>(("the values", Scalar::F64, &[]))?;
            let parameters = self.parameters.max(1);
            let chunks = values.chunks(parameters * vectors_at_once(&self.device));
            either!(&mut *lock(&self.inner)?, |inner| {
                let mut weights = self.device.buffer(values.len() / parameters * self.count)?;
                let mut done = 0;
                for (number, chunk) in chunks.enumerate() {
                    if number > 0 {
                        check_signals()?;
                    }
                    let end = done + (chunk.len() / parameters * self.count) as u32;
                    inner.enqueue_into(self.per, chunk, weights.view_mut().slice(done..end))?;
                    done = end;
                }
                Memory::of_buffer(weights)
            })
        })
    }
}
