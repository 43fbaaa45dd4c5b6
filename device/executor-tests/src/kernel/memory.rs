//! Kernels that read and write through every kind of view.

use navray_core::{DeviceCopy, JaggedView, JaggedViewMut, Kernel, Pod, Record, View, ViewMut};

/// Counts the runs of each index.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Visit<'a>(pub ViewMut<'a, u32>);

impl Kernel for Visit<'_> {
    fn run(&self, index: u32) {
        self.0.fetch_add(index, 1);
    }
}

/// A record that the GPU moves 16 bytes at a time.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Wide(pub [u32; 8]);

/// Swaps each element of `target` into `former`, for the mirrored element of `source`.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Mirror<'a, T: Pod> {
    pub source: View<'a, T>,
    pub target: ViewMut<'a, T>,
    pub former: ViewMut<'a, T>,
}

impl<T: Pod> Kernel for Mirror<'_, T> {
    fn run(&self, index: u32) {
        self.former.set(index, self.target.at(index));
        self.target.set(index, self.source.at(self.source.len() - 1 - index));
    }
}

/// Reduces `values` to their sum, least, greatest and joint bits, in each type of integer.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Reduce<'a, T: Pod> {
    pub values: View<'a, T>,
    pub totals: ViewMut<'a, T>,
}

macro_rules! reduce {
    ($($integer:ty),*) => {$(
        impl Kernel for Reduce<'_, $integer> {
            fn run(&self, index: u32) {
                let value = self.values.at(index);
                self.totals.fetch_add(0, value);
                self.totals.fetch_min(1, value);
                self.totals.fetch_max(2, value);
                self.totals.fetch_or(3, value);
            }
        }
    )*};
}

reduce!(u32, i32, u64, i64);

/// Row `i` gets the numbers below `lengths[i]`, from one thread.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct CountUp<'a> {
    pub lengths: View<'a, u32>,
    pub rows: JaggedViewMut<'a, u32>,
}

impl Kernel for CountUp<'_> {
    fn run(&self, index: u32) {
        let mut row = self.rows.writer(index);
        (0..self.lengths.at(index)).for_each(|number| row.push(number));
    }
}

/// Deals the indices out to the rows in turn, from all threads at once.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Deal<'a>(pub JaggedViewMut<'a, u32>);

impl Kernel for Deal<'_> {
    fn run(&self, index: u32) {
        self.0.push(index % self.0.rows(), index);
    }
}

/// Sums each row, with every item scaled by the first of `scales` if there is one.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct SumRows<'a> {
    pub rows: JaggedView<'a, u32>,
    pub scales: View<'a, u64>,
    pub sums: ViewMut<'a, u64>,
}

impl Kernel for SumRows<'_> {
    fn run(&self, index: u32) {
        // The guarded read does not change in the loop, and must not be lifted above its guard.
        let scaled = |item| u64::from(item) * self.scales.get(0).unwrap_or(1);
        self.sums.set(index, self.rows.row(index).iter().map(scaled).sum());
    }
}

navray_device::kernels! {
    visit = Visit<'_>;
    mirror_bytes = Mirror<'_, [u8; 3]>;
    mirror_halves = Mirror<'_, u16>;
    mirror_words = Mirror<'_, [u32; 3]>;
    mirror_longs = Mirror<'_, [u64; 3]>;
    mirror_wide = Mirror<'_, Wide>;
    reduce_u32 = Reduce<'_, u32>;
    reduce_i32 = Reduce<'_, i32>;
    reduce_u64 = Reduce<'_, u64>;
    reduce_i64 = Reduce<'_, i64>;
    count_up = CountUp<'_>;
    deal = Deal<'_>;
    sum_rows = SumRows<'_>;
}
