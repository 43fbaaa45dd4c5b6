//! A processor to run on, with its queue of work and its memory.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use navray_core::Space;

use crate::host::allocator::{HostMemory, Pool};
use crate::host::cpu;
use crate::host::cuda::{self, Gpu, Stream};
use crate::host::error::DeviceError;
use crate::host::launch::Launch;
use crate::host::threads::Threads;

/// Which processor to use. It parses from `auto`, `cpu`, `cuda` and `cuda:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// The first GPU if there is a usable one, or else the CPU.
    #[default]
    Auto,
    /// CPU threads.
    Cpu,
    /// The NVIDIA GPU with this number.
    Cuda(u32),
}

impl FromStr for DeviceChoice {
    type Err = DeviceError;

    fn from_str(text: &str) -> Result<Self, DeviceError> {
        match text {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            _ => (text.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok()))
                .map(Self::Cuda)
                .ok_or_else(|| DeviceError::UnknownDevice(text.into())),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Executor {
    Cpu,
    Cuda(Arc<Stream>),
}

/// CPU threads or a GPU, with one stream: a queue whose launches and copies happen in order.
///
/// Clones share the stream. Methods named `enqueue...` may return before the work is done; all
/// others wait for it. On the CPU, queued work is done at once.
#[derive(Clone)]
pub struct Device {
    pub(crate) executor: Executor,
    /// For what kernels see.
    pub(crate) memory: Arc<Pool>,
    /// For the host's end of queued copies.
    pub(crate) staging: Arc<Pool>,
    /// For a GPU's batches; kept so that its pools and kernels stay warm.
    pub(crate) second_stream: Arc<OnceLock<Device>>,
    host: Threads,
    name: Arc<str>,
}

impl Device {
    /// Opens the chosen processor, with so many [`host`](Self::host) threads; 0 means one a core.
    pub fn open(choice: DeviceChoice, threads: usize) -> Result<Self, DeviceError> {
        Ok(Self::open_or_fall_back(choice, threads)?.0)
    }

    /// The same, with the fault of a GPU or a driver that is there, if `Auto` passed it over.
    pub fn open_or_fall_back(
        choice: DeviceChoice,
        threads: usize,
    ) -> Result<(Self, Option<DeviceError>), DeviceError> {
        let host = Threads::new(threads)?;
        // On another thread, so that the caller's CUDA context stays as it is.
        let gpu =
            |ordinal| host.run(|| Self::with_new_stream(Gpu::open(ordinal)?, host.clone()))?;
        let fault = match choice {
            DeviceChoice::Cpu => None,
            DeviceChoice::Cuda(ordinal) => return Ok((gpu(ordinal)?, None)),
            DeviceChoice::Auto => match gpu(0) {
                Ok(gpu) => return Ok((gpu, None)),
                Err(DeviceError::NoGpu(_)) => None,
                Err(fault) => Some(fault),
            },
        };
        Ok((Self::on_threads(host), fault))
    }

    /// The CPU, with these threads.
    pub fn on_threads(host: Threads) -> Self {
        let (memory, name) = (Pool::new(HostMemory), cpu::name().into());
        let (staging, second_stream) = (memory.clone(), Arc::default());
        Self { executor: Executor::Cpu, memory, staging, second_stream, host, name }
    }

    /// This many CPU threads; 0 means one a core.
    pub fn cpu(threads: usize) -> Result<Self, DeviceError> {
        Self::open(DeviceChoice::Cpu, threads)
    }

    /// The NVIDIA GPU with this number. If there is none to use, the error says what is missing.
    pub fn cuda(ordinal: u32) -> Result<Self, DeviceError> {
        Self::open(DeviceChoice::Cuda(ordinal), 0)
    }

    /// How many GPUs the driver sees. It starts the driver, but opens none of them.
    pub fn gpu_count() -> Result<u32, DeviceError> {
        match Gpu::count() {
            Err(DeviceError::NoGpu(_)) => Ok(0),
            count => count,
        }
    }

    /// Whether navray has started NVIDIA's driver in this process.
    pub fn has_started_cuda() -> bool {
        cuda::is_started()
    }

    /// The first GPU, for a test that needs one. Without it, says that the test is skipped.
    ///
    /// # Panics
    /// If there is no GPU and the environment has `NAVRAY_REQUIRE_GPU=1`.
    pub fn gpu_for_test() -> Option<Self> {
        use std::io::Write;
        let skip = |cause: &DeviceError| {
            assert!(
                std::env::var_os("NAVRAY_REQUIRE_GPU").is_none_or(|value| value != "1"),
                "{cause}"
            );
            let test = std::thread::current();
            // The test harness would hide `eprintln!`.
            let _ = writeln!(
                std::io::stderr(),
                "skipped on the GPU: {}: {cause}",
                test.name().unwrap_or("test")
            );
        };
        Self::cuda(0).inspect_err(skip).ok()
    }

    /// What a test should run on: two CPU threads, then [`gpu_for_test`](Self::gpu_for_test).
    pub fn all_for_test() -> Vec<Self> {
        [Self::cpu(2).expect("two threads start")].into_iter().chain(Self::gpu_for_test()).collect()
    }

    fn with_new_stream(gpu: Arc<Gpu>, host: Threads) -> Result<Self, DeviceError> {
        let ((memory, pinned), name) = (gpu.allocators(), gpu.name()?.into());
        let executor = Executor::Cuda(Arc::new(Stream::new(gpu)?));
        Ok(Self {
            executor,
            memory: Pool::new(memory),
            staging: Pool::new(pinned),
            second_stream: Arc::default(),
            host,
            name,
        })
    }

    /// The same processor with another stream, whose work may overlap this one's. Its kernels may
    /// use this stream's buffers: [`wait`](Self::wait) for the writer before another stream reads,
    /// and for every reader before such a buffer changes or is dropped. They may not use this
    /// stream's [`HostBuffer`](crate::HostBuffer)s.
    pub fn new_stream(&self) -> Result<Self, DeviceError> {
        match &self.executor {
            Executor::Cpu => Ok(self.clone()),
            Executor::Cuda(stream) => Self::with_new_stream(stream.gpu.clone(), self.host.clone()),
        }
    }

    /// The hardware's own name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of CPU threads, or `None` on a GPU.
    pub fn threads(&self) -> Option<usize> {
        match &self.executor {
            Executor::Cpu => Some(self.host.count()),
            Executor::Cuda(_) => None,
        }
    }

    /// The number of a GPU's multiprocessors, or of a CPU's threads.
    pub fn multiprocessors(&self) -> Result<u32, DeviceError> {
        match &self.executor {
            Executor::Cpu => Ok(self.host.count() as u32),
            Executor::Cuda(stream) => stream.gpu.multiprocessors(),
        }
    }

    /// The threads for its work on the host, which on the CPU run its kernels too.
    pub fn host(&self) -> &Threads {
        &self.host
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.threads().is_none()
    }

    /// Whether it runs kernels that are not [portable](navray_core::Kernel::PORTABLE): all but an
    /// x86-64 processor without AVX2 do.
    pub fn runs_tuned_kernels(&self) -> bool {
        self.is_gpu() || super::cpu::runs_tuned_kernels()
    }

    /// Whose memory this device's buffers are in.
    pub fn space(&self) -> Space {
        match &self.executor {
            Executor::Cpu => Space::HOST,
            Executor::Cuda(stream) => Space::gpu(stream.gpu.ordinal()),
        }
    }

    /// That of this stream's host buffers. Its kernels may use these and [`space`](Self::space).
    pub(crate) fn stream_space(&self) -> Space {
        match &self.executor {
            Executor::Cpu => Space::HOST,
            Executor::Cuda(stream) => stream.space(),
        }
    }

    /// How often this device has had to ask the system or the driver for memory. Dropped buffers
    /// are reused, so work that repeats stops raising this.
    pub fn allocations(&self) -> usize {
        let staged = if self.is_gpu() { self.staging.misses() } else { 0 };
        self.memory.misses() + staged + self.second_stream.get().map_or(0, Self::allocations)
    }

    /// Runs the kernel for each index below `count`, and waits for it.
    ///
    /// Fails if the kernel panics, which leaves the device usable, or if one of its views points
    /// into another processor's memory or another stream's host buffer.
    pub fn launch<K: Launch>(&self, kernel: &K, count: u32) -> Result<(), DeviceError> {
        self.enqueue(kernel, count)?;
        self.wait()
    }

    /// Queues the kernel for each index below `count`. A later wait may report its panic.
    pub fn enqueue<K: Launch>(&self, kernel: &K, count: u32) -> Result<(), DeviceError> {
        let entry = K::entry();
        if !kernel.lives_in(self.stream_space()) {
            return Err(DeviceError::ForeignView {
                kernel: entry.name().into(),
                device: self.to_string(),
            });
        }
        match &self.executor {
            _ if count == 0 => Ok(()),
            Executor::Cpu => {
                cpu::run(self.host.pool()?, count, &|indices| entry.run_range(kernel, indices))
                    .map_err(|place| DeviceError::KernelPanic {
                        kernel: entry.name().into(),
                        place,
                    })
            }
            // SAFETY: this is the kernel's own entry, and its views were checked above.
            Executor::Cuda(stream) => unsafe { stream.launch(entry.ptx()?, kernel, count) },
        }
    }

    /// Waits until all queued work is done.
    pub fn wait(&self) -> Result<(), DeviceError> {
        match &self.executor {
            Executor::Cpu => Ok(()),
            Executor::Cuda(stream) => stream.wait(),
        }
    }

    /// How long the device takes over what `work` queues. A GPU uses its own clock.
    pub fn time(
        &self,
        work: impl FnOnce() -> Result<(), DeviceError>,
    ) -> Result<Duration, DeviceError> {
        match &self.executor {
            Executor::Cpu => {
                let start = Instant::now();
                work().map(|()| start.elapsed())
            }
            Executor::Cuda(stream) => stream.time(work),
        }
    }

    /// Queues a copy between any two of host memory and this device's.
    ///
    /// # Safety
    /// Both ends must be valid for `len` values and apart, and the host must leave them alone until
    /// the next wait.
    pub(crate) unsafe fn copy<T>(
        &self,
        source: *const T,
        target: *mut T,
        len: usize,
    ) -> Result<(), DeviceError> {
        match &self.executor {
            _ if len == 0 => {}
            // SAFETY: the caller's promise.
            Executor::Cpu => unsafe { source.copy_to_nonoverlapping(target, len) },
            // SAFETY: the caller's promise.
            Executor::Cuda(stream) => unsafe {
                stream.copy(source.cast(), target.cast(), len * size_of::<T>())?
            },
        }
        Ok(())
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.executor {
            Executor::Cpu if self.host.count() == 1 => {
                write!(out, "cpu ({}, 1 thread)", self.name)
            }
            Executor::Cpu => {
                write!(out, "cpu ({}, {} threads)", self.name, self.host.count())
            }
            Executor::Cuda(stream) => write!(out, "cuda:{} ({})", stream.gpu.ordinal(), self.name),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
