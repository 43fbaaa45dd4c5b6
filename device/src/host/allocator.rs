//! Where memory comes from: the host's heap, pinned pages, a GPU, or a pool over any of them.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::host::error::DeviceError;

/// Every block is aligned to this many bytes, a cache line.
pub const ALIGNMENT: usize = 64;

/// Memory from an [`Allocator`]. On the host its bytes are initialised, to anything.
#[derive(Debug)]
pub struct Block {
    pub first: NonNull<u8>,
    pub bytes: usize,
}

// SAFETY: a block owns its bytes.
unsafe impl Send for Block {}
// SAFETY: it gives no access to them by itself.
unsafe impl Sync for Block {}

pub trait Allocator: Send + Sync {
    /// A block of at least `bytes`, which is not 0.
    fn allocate(&self, bytes: usize) -> Result<Block, DeviceError>;

    /// # Safety
    /// The block must come from this allocator, and the host must not use it again.
    unsafe fn release(&self, block: Block);
}

pub struct HostMemory;

impl Allocator for HostMemory {
    fn allocate(&self, bytes: usize) -> Result<Block, DeviceError> {
        let layout = Layout::from_size_align(bytes, ALIGNMENT).ok().filter(|_| bytes > 0);
        // SAFETY: the size is not zero.
        let first = layout.and_then(|layout| NonNull::new(unsafe { alloc::alloc_zeroed(layout) }));
        Ok(Block { first: first.ok_or(DeviceError::OutOfMemory { memory: "host", bytes })?, bytes })
    }

    unsafe fn release(&self, block: Block) {
        // SAFETY: `allocate` made the block with this layout.
        unsafe {
            alloc::dealloc(
                block.first.as_ptr(),
                Layout::from_size_align_unchecked(block.bytes, ALIGNMENT),
            )
        }
    }
}

/// Keeps released blocks for reuse, so that a warm launch allocates nothing.
///
/// Each stream has its own pools. Work that is still queued on a released block therefore ends
/// before the next owner's begins.
pub struct Pool {
    source: Box<dyn Allocator>,
    /// Oldest first.
    spare: Mutex<Vec<Block>>,
    misses: AtomicUsize,
}

impl Pool {
    const MOST_SPARE_BLOCKS: usize = 64;

    pub fn new(source: impl Allocator + 'static) -> Arc<Self> {
        Arc::new(Self { source: Box::new(source), spare: Mutex::default(), misses: 0.into() })
    }

    /// How often no spare block would do.
    pub fn misses(&self) -> usize {
        self.misses.load(Relaxed)
    }

    pub fn spare_bytes(&self) -> usize {
        self.spare().iter().map(|block| block.bytes).sum()
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Block>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives all but the newest `kept` spare blocks back to the source.
    fn trim(&self, kept: usize) {
        let mut spare = self.spare();
        let excess = spare.len().saturating_sub(kept);
        // SAFETY: spare blocks came from the source, and nobody holds them.
        spare.drain(..excess).for_each(|block| unsafe { self.source.release(block) });
    }
}

impl Allocator for Pool {
    fn allocate(&self, bytes: usize) -> Result<Block, DeviceError> {
        let mut spare = self.spare();
        let fits = |&i: &usize| spare[i].bytes >= bytes && spare[i].bytes / 2 <= bytes;
        if let Some(best) = (0..spare.len()).filter(fits).min_by_key(|&i| spare[i].bytes) {
            return Ok(spare.remove(best));
        }
        drop(spare);
        self.misses.fetch_add(1, Relaxed);
        // The next batch's block may be a little larger, and pinning another takes long.
        let rounded = bytes.checked_next_multiple_of(1 << 20).filter(|_| bytes > 16 << 20);
        self.source.allocate(rounded.unwrap_or(bytes)).or_else(|_| {
            self.trim(0);
            self.source.allocate(bytes)
        })
    }

    unsafe fn release(&self, block: Block) {
        self.spare().push(block);
        self.trim(Self::MOST_SPARE_BLOCKS);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.trim(0);
    }
}

/// A block that goes back to its pool when dropped.
pub struct Allocation {
    block: Block,
    pool: Arc<Pool>,
}

impl Allocation {
    /// Memory for `len` values of `T`.
    pub fn of<T>(len: usize, pool: &Arc<Pool>) -> Result<Self, DeviceError> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        u32::try_from(len).map_err(|_| DeviceError::TooLong(len))?;
        let block = pool.allocate(len.saturating_mul(size_of::<T>()).max(ALIGNMENT))?;
        Ok(Self { block, pool: pool.clone() })
    }

    pub fn first<T>(&self) -> *mut T {
        self.block.first.as_ptr().cast()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the block came from this pool, and its owner is going away.
        unsafe { self.pool.release(Block { ..self.block }) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Host memory that runs out at 1,000 bytes.
    struct Scarce(Arc<AtomicUsize>);

    impl Allocator for Scarce {
        fn allocate(&self, bytes: usize) -> Result<Block, DeviceError> {
            let fits = |used| Some(used + bytes).filter(|&used| used <= 1000);
            let full = DeviceError::OutOfMemory { memory: "scarce", bytes };
            self.0.fetch_update(Relaxed, Relaxed, fits).map_err(|_| full)?;
            HostMemory.allocate(bytes)
        }

        unsafe fn release(&self, block: Block) {
            self.0.fetch_sub(block.bytes, Relaxed);
            // SAFETY: the block came from there.
            unsafe { HostMemory.release(block) }
        }
    }

    #[test]
    fn a_pool_reuses_blocks_and_gives_them_up_when_memory_runs_out() {
        let used = Arc::new(AtomicUsize::new(0));
        let pool = Pool::new(Scarce(used.clone()));
        drop(Allocation::of::<u8>(400, &pool).unwrap());
        drop(Allocation::of::<u8>(300, &pool).unwrap());
        assert_eq!(used.load(Relaxed), 400);

        let large = Allocation::of::<u8>(900, &pool).unwrap();
        assert_eq!(used.load(Relaxed), 900);
        assert!(matches!(Allocation::of::<u8>(200, &pool), Err(DeviceError::OutOfMemory { .. })));
        drop((large, pool));
        assert_eq!(used.load(Relaxed), 0);
    }
}
