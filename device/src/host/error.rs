//! What can go wrong with a device.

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
    #[error("cannot start {threads} CPU threads: {cause}")]
    Threads { threads: usize, cause: String },
    #[error(
        "out of {memory} memory: {bytes} more bytes were needed; \
         free some, or use smaller batches or another device"
    )]
    OutOfMemory { memory: &'static str, bytes: usize },
    #[error("a buffer of {0} elements is too long: the limit is 2^32 - 1")]
    TooLong(usize),
    #[error(
        "row {row} of a jagged buffer needs room for {needed} items, which is more than it has"
    )]
    RowOverflow { row: u32, needed: u32 },
    #[error("bin {bin} of a grid is overfull: it has room for {capacity} and was given {needed}")]
    BinOverflow { bin: u32, capacity: u32, needed: u32 },
    #[error(transparent)]
    Binning(#[from] navray_core::grid::BinningError),
    #[error("kernel {kernel} was given a view of memory that does not belong to {device}")]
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
    Driver { action: String, cause: String },
}
