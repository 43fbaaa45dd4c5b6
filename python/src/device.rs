//! Devices, and how work runs outside the interpreter's lock.

use std::cell::RefCell;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use navray::device::{ProcessBound, Threads};
use navray::io::files::Trace;
use navray::jobs::Compute;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::cuda::keeping_context;
use crate::error::Result;

/// How often a thread that waits for [`hosted`] work looks for a Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(20);

thread_local! {
    /// In [`hosted`] work, whether its caller has had a Ctrl-C.
    static IS_STOPPED: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

#[pyclass(frozen, module = "navray._native")]
pub struct Device(pub OnDevice<navray::device::Device>, Option<String>);

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python<'_>, choice: &str, threads: u32) -> Result<Self> {
        let mut compute = Compute::default();
        (compute.device, compute.threads) = (Some(choice.parse()?), threads);
        let (device, warning) = py.detach(|| compute.open_device())?;
        Ok(Self(device.into(), warning))
    }

    #[getter]
    fn name(&self) -> String {
        self.0.to_string()
    }

    #[getter]
    fn is_gpu(&self) -> bool {
        self.0.is_gpu()
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        self.1.as_slice()
    }
}

/// Holds what owns a device's memory or streams, and drops it [`keeping_context`].
pub struct OnDevice<T>(Option<ProcessBound<T>>);

impl<T> From<T> for OnDevice<T> {
    fn from(owner: T) -> Self {
        Self(Some(owner.into()))
    }
}

impl<T> OnDevice<T> {
    /// Fails if it was inherited across a fork.
    pub fn own(&self) -> Result<&T> {
        Ok(self.bound().get()?)
    }

    fn bound(&self) -> &ProcessBound<T> {
        self.0.as_ref().expect("only dropping takes it")
    }
}

impl<T> Deref for OnDevice<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.bound().peek()
    }
}

impl<T> Drop for OnDevice<T> {
    fn drop(&mut self) {
        keeping_context(|| self.0 = None);
    }
}

/// Runs `work` on this thread while other Python threads go on. It may launch kernels, but a
/// parallel loop of its own must be [`hosted`].
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| keeping_context(work))
}

/// As [`detached`], but on these threads alone. It fails if they were inherited across a fork.
pub fn hosted<T: Send>(
    py: Python<'_>,
    threads: &Threads,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let mut result = None;
    host(py, threads, Box::new(|| result = Some(work())))?;
    result.expect("the work has run")
}

/// The same for work that has no device, on threads that end with it.
pub fn hosted_apart<T: Send>(
    py: Python<'_>,
    threads: u32,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let mut compute = Compute::default();
    compute.threads = threads;
    hosted(py, &Threads::new(compute.threads()?)?, work)
}

fn host(py: Python<'_>, threads: &Threads, work: Box<dyn FnOnce() + Send + '_>) -> Result<()> {
    let (is_stopped, trace) = (Arc::new(AtomicBool::new(false)), Trace::current());
    let ((running, ended), shared) = (mpsc::channel::<()>(), is_stopped.clone());
    let work = move || {
        let _running = running;
        IS_STOPPED.set(Some(shared));
        trace.follow(work);
    };
    let mut signal = Ok(());
    let watch = || {
        let ended = ended;
        while signal.is_ok() && ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            signal = Python::attach(|py| py.check_signals());
        }
        is_stopped.store(signal.is_err(), Relaxed);
    };
    py.detach(|| threads.run_while(work, watch))?;
    Ok(signal?)
}

fn signals() -> PyResult<()> {
    match IS_STOPPED.with_borrow(|flag| flag.as_ref().map(|flag| flag.load(Relaxed))) {
        // The caller raises its signal handler's own exception in place of this.
        Some(true) => Err(PyKeyboardInterrupt::new_err(())),
        Some(false) => Ok(()),
        None => Python::attach(|py| py.check_signals()),
    }
}

/// Fails with `KeyboardInterrupt` after a Ctrl-C. Long work calls this between its batches.
pub fn check_signals() -> Result<()> {
    Ok(signals()?)
}

/// Stops a job at a Ctrl-C.
pub struct Signals;

impl navray::jobs::Observer for Signals {
    fn advance(&mut self, _: u64) -> anyhow::Result<()> {
        Ok(signals()?)
    }
}

/// Only [`detached`] work may lock: a holder may need the interpreter, in [`check_signals`].
pub fn lock<T>(mutex: &OnDevice<Mutex<T>>) -> Result<MutexGuard<'_, T>> {
    Ok(mutex.own()?.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn precision_named(name: &str) -> Result<navray::jobs::Precision> {
    Ok(navray::jobs::choice("the precision", name)?)
}
