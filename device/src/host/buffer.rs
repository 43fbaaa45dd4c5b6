//! Arrays that a device owns, and the host's end of queued copies.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, Instant};

use navray_core::{Pod, View, ViewMut};
use rayon::prelude::*;

use crate::host::allocator::Allocation;
use crate::host::device::{Device, Executor};
use crate::host::error::DeviceError;

/// The least that is worth another thread's copying.
const BYTES_PER_TASK: usize = 256 << 10;

/// An array in a device's memory.
pub struct Buffer<T> {
    memory: Allocation,
    len: usize,
    device: Device,
    element: PhantomData<T>,
}

/// An array in host memory, pinned if its device is a GPU, that queued copies read and write while
/// the host does other work.
///
/// It belongs to the stream that made it. Only that stream can copy to or from it, and a launch on
/// any other refuses its views. The host reaches it only after a wait on that stream, and no write
/// can be queued while the host looks:
///
/// ```compile_fail,E0502
/// # let device = navray_device::Device::cpu(1)?;
/// let (buffer, mut copy) = (device.upload(&[1, 2])?, device.host_buffer(2)?);
/// let values = copy.read()?;
/// buffer.enqueue_read(&mut copy)?;
/// assert_eq!(values.len(), 2);
/// # Ok::<(), navray_device::DeviceError>(())
/// ```
///
/// It may be dropped while work on it is queued. Its memory then goes to the same stream's next host
/// buffer, or back to the driver once the GPU is idle.
pub struct HostBuffer<T>(Buffer<T>);

impl Device {
    /// A buffer of `len` arbitrary values, for a kernel to overwrite.
    pub fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>, DeviceError> {
        let memory = Allocation::of::<T>(len, &self.memory)?;
        Ok(Buffer { memory, len, device: self.clone(), element: PhantomData })
    }

    /// A buffer of `len` zeros.
    pub fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>, DeviceError> {
        let mut buffer = self.buffer(len)?;
        buffer.enqueue_clear()?;
        Ok(buffer)
    }

    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>, DeviceError> {
        let mut buffer = self.buffer(values.len())?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// As [`upload`](Self::upload), for large arrays: all cores copy `values` to pinned memory, and
    /// the rest of the way is queued.
    pub fn enqueue_upload<T: Pod + Send + Sync>(
        &self,
        values: &[T],
    ) -> Result<Buffer<T>, DeviceError> {
        if !self.is_gpu() {
            return self.upload(values);
        }
        let (mut staged, mut buffer) =
            (self.host_buffer(values.len())?, self.buffer(values.len())?);
        let (target, len) = (staged.edit()?, per_task::<T>());
        if values.len() <= len {
            target.copy_from_slice(values);
        } else {
            let pairs = target.par_chunks_mut(len).zip(values.par_chunks(len));
            self.host().pool()?.install(|| pairs.for_each(|(to, from)| to.copy_from_slice(from)));
        }
        buffer.enqueue_write(&staged)?;
        Ok(buffer)
    }

    /// A host buffer of `len` arbitrary values, for this device's stream.
    pub fn host_buffer<T: Pod>(&self, len: usize) -> Result<HostBuffer<T>, DeviceError> {
        let memory = Allocation::of::<T>(len, &self.staging)?;
        Ok(HostBuffer(Buffer { memory, len, device: self.clone(), element: PhantomData }))
    }
}

fn per_task<T>() -> usize {
    BYTES_PER_TASK.div_ceil(size_of::<T>().max(1))
}

impl<T: Pod> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that owns this buffer.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A view for kernels to read.
    pub fn view(&self) -> View<'_, T> {
        // SAFETY: the buffer owns these elements, and the borrow keeps writers away.
        unsafe { View::from_raw(self.first(), self.len as u32, self.device.space()) }
    }

    /// A view for kernels to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: the buffer owns these elements, and the borrow keeps other users away.
        unsafe { ViewMut::from_raw(self.first(), self.len as u32, self.device.space()) }
    }

    /// Replaces the content. Panics if the lengths differ.
    pub fn write(&mut self, values: &[T]) -> Result<(), DeviceError> {
        assert_eq!(values.len(), self.len, "the lengths of a copy's two ends");
        self.write_at(0, values)
    }

    /// Replaces the elements from `start` on. Panics if `values` reach past the end.
    pub fn write_at(&mut self, start: usize, values: &[T]) -> Result<(), DeviceError> {
        assert!(start <= self.len && values.len() <= self.len - start, "a copy past the end");
        // SAFETY: the elements are within the buffer, and both borrows last until the wait.
        unsafe {
            self.device.copy(values.as_ptr(), self.first().wrapping_add(start), values.len())?
        };
        self.device.wait()
    }

    /// A copy of the content, once all queued work is done.
    pub fn to_vec(&self) -> Result<Vec<T>, DeviceError> {
        let mut values = vec![T::zeroed(); self.len];
        // SAFETY: the lengths agree, and the vector is not touched before the wait.
        unsafe { self.device.copy(self.first(), values.as_mut_ptr(), self.len)? };
        self.device.wait().map(|()| values)
    }

    /// Queues setting every byte to zero.
    pub fn enqueue_clear(&mut self) -> Result<(), DeviceError> {
        match &self.device.executor {
            _ if self.len == 0 => {}
            // SAFETY: the buffer owns these elements, and zero is a valid `Pod` value.
            Executor::Cpu => unsafe { self.first().write_bytes(0, self.len) },
            // SAFETY: as above.
            Executor::Cuda(stream) => unsafe {
                stream.clear(self.memory.first(), self.len * size_of::<T>())?
            },
        }
        Ok(())
    }

    /// Queues a copy from `source`. Panics if its length or its stream differs.
    pub fn enqueue_write(&mut self, source: &HostBuffer<T>) -> Result<(), DeviceError> {
        self.enqueue_copy(&source.0)
    }

    /// Queues a copy into `target`. Panics if its length or its stream differs.
    pub fn enqueue_read(&self, target: &mut HostBuffer<T>) -> Result<(), DeviceError> {
        target.0.enqueue_copy(self)
    }

    /// Queues a copy into a new host buffer.
    pub fn enqueue_to_host(&self) -> Result<HostBuffer<T>, DeviceError> {
        let mut target = self.device.host_buffer(self.len)?;
        self.enqueue_read(&mut target)?;
        Ok(target)
    }

    /// Queues a copy from another buffer. Panics if its length or its stream differs.
    pub fn enqueue_copy(&mut self, source: &Self) -> Result<(), DeviceError> {
        assert_eq!(source.len, self.len, "the lengths of a copy's two ends");
        assert!(
            Arc::ptr_eq(&source.device.memory, &self.device.memory),
            "a copy's two ends belong to different streams"
        );
        // SAFETY: the lengths agree, and the host reaches either end only after a wait on this stream.
        unsafe { self.device.copy(source.first(), self.first(), self.len) }
    }

    pub(crate) fn first(&self) -> *mut T {
        self.memory.first()
    }
}

impl<T: Pod> HostBuffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// A view for this stream's kernels. A GPU reads it across the bus, which for data that is
    /// read once is quicker than a copy first.
    pub fn view(&self) -> View<'_, T> {
        // SAFETY: the buffer owns these elements, and the borrow keeps writers away. Only this
        // stream accepts the view, and the host waits for it before it writes.
        unsafe { View::from_raw(self.0.first(), self.0.len as u32, self.0.device.stream_space()) }
    }

    /// A view for this stream's kernels to write. A GPU writes across the bus as it goes.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: as for `view`, and the host waits before it reads, too.
        unsafe {
            ViewMut::from_raw(self.0.first(), self.0.len as u32, self.0.device.stream_space())
        }
    }

    /// The content, once all queued work is done.
    pub fn read(&self) -> Result<&[T], DeviceError> {
        self.0.device.wait()?;
        // SAFETY: this is initialised host memory. Only the stream just waited for can write it,
        // and the borrow prevents a new write.
        Ok(unsafe { std::slice::from_raw_parts(self.0.first(), self.0.len) })
    }

    /// Appends the content to `values` on the host's threads, once all queued work is done.
    pub fn append_to(&self, values: &mut Vec<T>) -> Result<(), DeviceError>
    where
        T: Send + Sync,
    {
        let (content, len) = (self.read()?, per_task::<T>());
        if content.len() < 2 * len {
            values.extend_from_slice(content);
        } else {
            let copies = content.par_iter().with_min_len(len).copied();
            self.0.device.host().pool()?.install(|| values.par_extend(copies));
        }
        Ok(())
    }

    /// Hands `take` the first `len` elements in order, each as soon as it has `arrived` from a queued
    /// kernel, which is a few microseconds before a wait would end. An element may be seen half
    /// written. After a millisecond, this waits and takes the rest as they are.
    pub fn watch(
        &self,
        len: usize,
        arrived: impl Fn(T) -> bool,
        mut take: impl FnMut(T),
    ) -> Result<(), DeviceError> {
        assert!(len <= self.0.len, "a watch past the end");
        let (start, mut taken) = (Instant::now(), 0);
        while taken < len && start.elapsed() < Duration::from_millis(1) {
            // SAFETY: the elements are initialised host memory, and any bits are a valid `T`.
            let elements = (taken..len).map(|i| unsafe { self.0.first().add(i).read_volatile() });
            taken += elements.take_while(|&element| arrived(element)).map(&mut take).count();
            std::hint::spin_loop();
        }
        if taken < len
            || matches!(&self.0.device.executor, Executor::Cuda(stream) if stream.has_panicked())
        {
            self.read()?[taken..len].iter().copied().for_each(take);
        }
        Ok(())
    }

    /// The content to change, once all queued work is done.
    pub fn edit(&mut self) -> Result<&mut [T], DeviceError> {
        self.0.device.wait()?;
        // SAFETY: as for `read`, and the same holds for reads.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.0.first(), self.0.len) })
    }
}
