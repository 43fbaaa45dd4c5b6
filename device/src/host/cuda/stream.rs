//! An ordered queue of copies and launches on a GPU.

use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Entry};
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use cudarc::driver::{CudaStream, result, sys};
use navray_core::{Kernel, Space};

use super::module::Module;
use super::{Gpu, OrCannot, bind};
use crate::host::error::DeviceError;
use crate::host::launch::Ptx;

/// A number from 1 up that no other living stream has.
struct StreamId(u32);

static STREAM_IDS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

impl StreamId {
    fn new() -> Self {
        let mut taken = STREAM_IDS.lock().unwrap_or_else(PoisonError::into_inner);
        Self((1..=u32::MAX).find(|&id| taken.insert(id)).expect("fewer than 2^32 streams"))
    }
}

impl Drop for StreamId {
    fn drop(&mut self) {
        STREAM_IDS.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
    }
}

pub struct Stream {
    pub gpu: Arc<Gpu>,
    id: StreamId,
    stream: Arc<CudaStream>,
    /// By a kernel's name and the fingerprint of its crate. Launches and waits hold the lock, so
    /// that no kernel runs while the records of panics are read.
    modules: Mutex<BTreeMap<(&'static str, &'static str), Module>>,
}

impl Stream {
    pub fn new(gpu: Arc<Gpu>) -> Result<Self, DeviceError> {
        let stream = gpu.context.new_stream().or_cannot("create a stream")?;
        Ok(Self { gpu, id: StreamId::new(), stream, modules: Mutex::default() })
    }

    pub fn space(&self) -> Space {
        Space::gpu(self.gpu.ordinal()).of_stream(self.id.0)
    }

    fn handle(&self) -> Result<sys::CUstream, DeviceError> {
        bind(&self.gpu.context)?;
        Ok(self.stream.cu_stream())
    }

    /// # Safety
    /// `ptx` must be the code of `K`, and the kernel's views must live in this stream's space.
    pub unsafe fn launch<K: Kernel>(
        &self,
        ptx: Ptx,
        kernel: &K,
        count: u32,
    ) -> Result<(), DeviceError> {
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        let module = match modules.entry((ptx.name, ptx.fingerprint)) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(place) => place.insert(Module::load(&self.stream, ptx)?),
        };
        let (blocks, threads) =
            ((count.div_ceil(K::BLOCK_THREADS), 1, 1), (K::BLOCK_THREADS, 1, 1));
        let mut arguments =
            [ptr::from_ref(kernel).cast_mut().cast(), ptr::from_ref(&count).cast_mut().cast()];
        // An entry has no parameter for a kernel without fields.
        let arguments = &mut arguments[usize::from(size_of::<K>() == 0)..];
        // SAFETY: the entry takes a `K` and a count, which the driver copies before it returns.
        unsafe {
            result::launch_kernel(module.function, blocks, threads, 0, self.handle()?, arguments)
        }
        .or_cannot(format_args!("launch kernel {}", module.name))
    }

    /// Queues a copy between any two of host, pinned and GPU memory.
    ///
    /// # Safety
    /// Both ends must be valid for `bytes`, and left alone by the host, until the copy is done.
    pub unsafe fn copy(
        &self,
        source: *const u8,
        target: *mut u8,
        bytes: usize,
    ) -> Result<(), DeviceError> {
        // SAFETY: the caller's promise.
        unsafe { sys::cuMemcpyAsync(target as u64, source as u64, bytes, self.handle()?) }
            .result()
            .or_cannot("copy memory")
    }

    /// # Safety
    /// `target` must be GPU memory that is valid for `bytes`.
    pub unsafe fn clear(&self, target: *mut u8, bytes: usize) -> Result<(), DeviceError> {
        // SAFETY: the caller's promise.
        unsafe { result::memset_d8_async(target as u64, 0, bytes, self.handle()?) }
            .or_cannot("clear memory")
    }

    /// Whether a panic is already known, which the next wait will report.
    pub fn has_panicked(&self) -> bool {
        self.modules
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .values()
            .any(Module::has_panicked)
    }

    pub fn wait(&self) -> Result<(), DeviceError> {
        let modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        self.stream.synchronize().or_cannot("finish its work")?;
        // Every kernel is checked, so that none reports an old panic later.
        let mut panics = modules.values().filter_map(|module| module.check().err());
        let first = panics.next();
        panics.for_each(drop);
        first.map_or(Ok(()), Err)
    }

    pub fn time(
        &self,
        work: impl FnOnce() -> Result<(), DeviceError>,
    ) -> Result<Duration, DeviceError> {
        let mark = || {
            self.stream
                .record_event(Some(sys::CUevent_flags::CU_EVENT_DEFAULT))
                .or_cannot("mark the time")
        };
        let start = mark()?;
        work()?;
        let end = mark()?;
        self.wait()?;
        Ok(Duration::from_secs_f32(start.elapsed_ms(&end).or_cannot("measure the time")? / 1e3))
    }
}

#[cfg(test)]
mod tests {
    use super::StreamId;

    #[test]
    fn living_streams_never_share_a_number() {
        let (first, second) = (StreamId::new(), StreamId::new());
        assert!(first.0 > 0 && first.0 != second.0);
        drop(first);
        assert!([StreamId::new(), StreamId::new()].iter().all(|id| id.0 != second.0));
    }
}
