//! The bins near a point, or within a box.

use super::Grid;
use super::axis::BinRun;
use crate::kernel::real::Real;

/// The serial numbers of a block of bins, with axis 0 running fastest. No bin comes twice, even if
/// the block reaches all the way round a circular axis.
#[derive(Clone, Debug)]
pub struct Neighbourhood<'a, R: Real, const N: usize> {
    grid: Grid<'a, R, N>,
    runs: [BinRun; N],
    /// How far along each run the next bin is.
    steps: [u32; N],
    done: bool,
}

impl<'a, R: Real, const N: usize> Grid<'a, R, N> {
    /// The bin that holds `point` and those around it: `window[i]` is how many bins to take below
    /// it and above it along axis `i`.
    #[inline(always)]
    pub fn bins_around(&self, point: [R; N], window: [[u32; 2]; N]) -> Neighbourhood<'a, R, N> {
        let mut block = Neighbourhood::first_bin_of(*self);
        for i in 0..N {
            let [below, above] = window[i];
            block.runs[i] = self.axes[i].bins_around(point[i], below, above, self.edges);
        }
        block
    }

    /// The bins that the box from corner `low` up to corner `high` touches.
    #[inline(always)]
    pub fn bins_between(&self, low: [R; N], high: [R; N]) -> Neighbourhood<'a, R, N> {
        let mut block = Neighbourhood::first_bin_of(*self);
        for i in 0..N {
            block.runs[i] = self.axes[i].bins_between(low[i], high[i], self.edges);
        }
        block
    }
}

impl<'a, R: Real, const N: usize> Neighbourhood<'a, R, N> {
    #[inline(always)]
    fn first_bin_of(grid: Grid<'a, R, N>) -> Self {
        Self { grid, runs: [BinRun { first: 0, count: 1 }; N], steps: [0; N], done: false }
    }
}

impl<R: Real, const N: usize> Iterator for Neighbourhood<'_, R, N> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        if self.done {
            return None;
        }
        // The steps count up as the digits of a number do.
        let (mut indices, mut carry) = ([0; N], true);
        for i in 0..N {
            let (index, bins) = (self.runs[i].first + self.steps[i], self.grid.axes[i].bins());
            indices[i] = if index < bins { index } else { index - bins };
            if carry {
                carry = self.steps[i] + 1 == self.runs[i].count;
                self.steps[i] = if carry { 0 } else { self.steps[i] + 1 };
            }
        }
        self.done = carry;
        Some(self.grid.serialize(indices))
    }
}
