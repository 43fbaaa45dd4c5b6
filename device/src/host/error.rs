//! What can go wrong with a device.

use std::error::Error;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// A device could not be opened, or could not do what was asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum DeviceError {
    #[error("unknown device `{0}`: use auto, cpu, cuda or cuda:N")]
    UnknownDevice(String),
    #[error("cannot use a GPU: {0}")]
    NoGpu(String),
    #[error("cannot use the GPU: {0}")]
    TooOld(String),
    #[error("cannot use the GPU: {0}")]
    Unusable(String),
    #[error("this was made before the process was forked: make it again after the fork")]
    Inherited,
    #[error("cannot start {threads} CPU threads: {cause}")]
    Threads { threads: usize, cause: Cause },
    #[error(
        "out of {memory} memory: {bytes} more bytes were needed; \
         free some, or use smaller batches or another device"
    )]
    OutOfMemory { memory: &'static str, bytes: usize },
    #[error("a buffer of {0} elements is too long: the limit is 2^32 - 1")]
    TooLong(usize),
    #[error("row {row} of a jagged buffer needs a capacity of {needed}, which is more than it has")]
    RowOverflow { row: u32, needed: u32 },
    #[error("bin {bin} of a grid is overfull: it has room for {capacity} and was given {needed}")]
    BinOverflow { bin: u32, capacity: u32, needed: u32 },
    #[error(transparent)]
    Binning(#[from] navray_core::grid::BinningError),
    #[error(
        "kernel {kernel} was given a view of memory that does not belong to {device}, \
         or of another stream's host buffer"
    )]
    ForeignView { kernel: String, device: String },
    #[error("kernel {kernel} has no GPU code: declare it with `kernels!`")]
    CpuOnly { kernel: String },
    #[error(
        "the stored GPU code of kernel {kernel} is not built from this source: run `cargo ptx`"
    )]
    StalePtx { kernel: String },
    #[error("kernel {kernel} panicked at {place}")]
    KernelPanic { kernel: String, place: String },
    #[error("the CUDA driver could not {action}: {cause}")]
    Driver { action: String, cause: Cause },
}

/// The error of the system or the driver behind a [`DeviceError`], whose message already includes
/// it. Two are equal if their messages are.
#[derive(Clone, Debug)]
pub struct Cause(Arc<dyn Error + Send + Sync>);

impl Cause {
    pub(crate) fn new(error: impl Error + Send + Sync + 'static) -> Self {
        Self(Arc::new(error))
    }
}

impl Deref for Cause {
    type Target = dyn Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

/// The [`Cause`] of a [`DeviceError::Driver`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{description}")]
#[non_exhaustive]
pub struct CudaError {
    /// The driver's `CUresult`.
    pub code: u32,
    /// The driver's own words for it.
    pub description: String,
}
