//! Devices, and how work runs outside the interpreter's lock.

use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

use crate::dlpack::keeping_context;
use crate::error::Result;

#[pyclass(frozen, module = "navray._native")]
pub struct Device(pub OnDevice<navray::device::Device>);

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python<'_>, choice: &str, threads: u16) -> Result<Self> {
        detached(py, || {
            Ok(Self(navray::device::Device::open(choice.parse()?, threads.into())?.into()))
        })
    }

    #[getter]
    fn name(&self) -> String {
        self.0.to_string()
    }

    #[getter]
    fn is_gpu(&self) -> bool {
        self.0.is_gpu()
    }
}

/// Holds what owns a device's memory or streams, and drops it [`keeping_context`].
pub struct OnDevice<T>(Option<T>);

impl<T> From<T> for OnDevice<T> {
    fn from(owner: T) -> Self {
        Self(Some(owner))
    }
}

impl<T> Deref for OnDevice<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only dropping takes it")
    }
}

impl<T> Drop for OnDevice<T> {
    fn drop(&mut self) {
        keeping_context(|| self.0 = None);
    }
}

/// Runs `work` while other Python threads go on.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| keeping_context(work))
}

/// Fails with `KeyboardInterrupt` after a Ctrl-C. Long work calls this between its batches.
pub fn check_signals() -> Result<()> {
    Ok(Python::attach(|py| py.check_signals())?)
}

/// Stops a job at a Ctrl-C.
pub struct Signals;

impl navray::jobs::Observer for Signals {
    fn advance(&mut self, _: u64) -> anyhow::Result<()> {
        Ok(Python::attach(|py| py.check_signals())?)
    }
}

/// Only [`detached`] work may lock: a holder may need the interpreter, in [`check_signals`].
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn precision_named(name: &str) -> Result<navray::jobs::Precision> {
    Ok(navray::jobs::choice("the precision", name)?)
}
