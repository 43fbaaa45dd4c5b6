//! A small table that the lanes of a warp share.

use core::marker::PhantomData;

use bytemuck::Pod;

#[cfg(target_arch = "nvptx64")]
use super::gpu;
use super::{LANES, Lane};

/// With one spare record, the same column of eight rows lies in different banks of shared memory.
const PITCH: usize = LANES as usize + 1;

/// `ROWS` rows of 32 records that any lane may read: shared memory on the GPU. The records must be
/// aligned to 16 bytes, and a block may have at most `WARPS` warps.
pub struct Scratch<T, const ROWS: usize, const WARPS: usize> {
    #[cfg(target_arch = "nvptx64")]
    address: u32,
    #[cfg(not(target_arch = "nvptx64"))]
    rows: [[core::cell::Cell<T>; PITCH]; ROWS],
    record: PhantomData<T>,
}

/// One row of a [`Scratch`], to read.
#[derive(Clone, Copy)]
pub struct ScratchRow<'a, T> {
    #[cfg(target_arch = "nvptx64")]
    address: u32,
    #[cfg(not(target_arch = "nvptx64"))]
    cells: &'a [core::cell::Cell<T>; PITCH],
    borrow: PhantomData<&'a T>,
}

/// Lets a lane write its own column of a [`Scratch`].
#[derive(Clone, Copy)]
pub struct ScratchWriter<'a, T, const ROWS: usize, const WARPS: usize> {
    scratch: &'a Scratch<T, ROWS, WARPS>,
    lane: Lane,
}

impl<T: Pod, const ROWS: usize, const WARPS: usize> Scratch<T, ROWS, WARPS> {
    /// A table full of `value`. Make it once in a kernel: calls from one place share their memory.
    #[inline(always)]
    pub fn new(value: T) -> Self {
        const { assert!(align_of::<T>() == 16) };
        #[cfg(target_arch = "nvptx64")]
        {
            let warp = gpu::broadcast(gpu::thread() / LANES, 0);
            assert!(warp < WARPS as u32);
            let own = warp * size_of::<[[T; PITCH]; ROWS]>() as u32;
            let address = gpu::shared::<[[[T; PITCH]; ROWS]; WARPS]>() + own;
            let mut scratch = Self { address, record: PhantomData };
            scratch.write(!0, |_, column| (0..ROWS as u32).for_each(|row| column.set(row, value)));
            scratch
        }
        #[cfg(not(target_arch = "nvptx64"))]
        Self { rows: [[value; PITCH]; ROWS].map(|row| row.map(Into::into)), record: PhantomData }
    }

    /// Lets each lane of `mask` write its column. All lanes see the result afterwards.
    #[inline(always)]
    pub fn write(&mut self, mask: u32, work: impl Fn(Lane, ScratchWriter<'_, T, ROWS, WARPS>)) {
        #[cfg(target_arch = "nvptx64")]
        gpu::synchronise();
        #[cfg(target_arch = "nvptx64")]
        let mask = gpu::opaque(mask);
        super::visit(
            mask,
            #[inline(always)]
            |lane| work(lane, ScratchWriter { scratch: self, lane }),
        );
        #[cfg(target_arch = "nvptx64")]
        gpu::synchronise();
    }

    /// One row. Panics if there is no such row.
    #[inline(always)]
    #[track_caller]
    pub fn row(&self, row: u32) -> ScratchRow<'_, T> {
        assert!(row < ROWS as u32);
        ScratchRow {
            #[cfg(target_arch = "nvptx64")]
            address: self.address + row * size_of::<[T; PITCH]>() as u32,
            #[cfg(not(target_arch = "nvptx64"))]
            cells: &self.rows[row as usize],
            borrow: PhantomData,
        }
    }
}

impl<T: Pod> ScratchRow<'_, T> {
    /// The record in this column. Beyond the last there is one more, which may hold anything.
    #[inline(always)]
    pub fn at(self, column: u32) -> T {
        let column = column.min(LANES);
        #[cfg(target_arch = "nvptx64")]
        // SAFETY: the row and the column are within the table, whose alignment `new` checked.
        return unsafe { gpu::load_shared(self.address + column * size_of::<T>() as u32) };
        #[cfg(not(target_arch = "nvptx64"))]
        return self.cells[column as usize].get();
    }
}

impl<T: Pod, const ROWS: usize, const WARPS: usize> ScratchWriter<'_, T, ROWS, WARPS> {
    /// Replaces this lane's record in a row. Panics if there is no such row.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, row: u32, value: T) {
        let (row, column) = (self.scratch.row(row), self.lane.index());
        #[cfg(target_arch = "nvptx64")]
        // SAFETY: as for reading, and no other lane uses this column meanwhile.
        return unsafe { gpu::store_shared(row.address + column * size_of::<T>() as u32, value) };
        #[cfg(not(target_arch = "nvptx64"))]
        row.cells[column as usize].set(value);
    }
}
