//! Grids of any dimension over regular and irregular axes.
//!
//! A [`Grid`] turns a point into a bin's serial number. What the bins hold is any view indexed by
//! that number: a [`View`] for one value or one fixed array a bin, a
//! [`JaggedView`](crate::JaggedView) for any number. Surface search, material maps and field maps
//! all work this way. Bins that a launch fills are a [`BinsViewMut`], and then a [`BinsView`].
//!
//! ```
//! use navray_core::grid::{Binning, Bounds, GridTable};
//!
//! let mut table = GridTable::<f32, 2>::default();
//! let index = table.push(&[
//!     Binning::regular(0.0, 360.0, 4, Bounds::Circular)?,
//!     Binning::irregular(vec![0.0, 1.0, 10.0], Bounds::Closed)?,
//! ])?;
//! let grid = table.view().grid(index);
//! assert_eq!(grid.deserialize(grid.bin([-10.0, 5.0])), [3, 1]);
//! assert!(grid.bins_around([-10.0, 5.0], [[0, 1], [1, 1]]).eq([3, 0, 7, 4]));
//! # Ok::<(), navray_core::grid::BinningError>(())
//! ```

mod axis;
#[cfg(feature = "std")]
mod binning;
mod bins;
mod neighbourhood;

pub use axis::{Axis, BinRun, Bounds};
#[cfg(feature = "std")]
pub use binning::{Binning, BinningError, GridTable};
pub use bins::{BinsView, BinsViewMut, Entries, Item, Tally};
pub use neighbourhood::Neighbourhood;

use crate::{DeviceCopy, Real, View};

/// `N` axes and the serial numbers of their bins, with axis 0 running fastest.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Grid<'a, R: Real, const N: usize> {
    /// The axes.
    pub axes: [Axis<R>; N],
    /// The edges that irregular axes refer to.
    pub edges: View<'a, R>,
    /// The serial number of the first bin; the grids of a collection number theirs on end.
    pub first_bin: u32,
}

impl<R: Real, const N: usize> Grid<'_, R, N> {
    /// The number of bins, with those for underflow and overflow.
    #[inline(always)]
    pub fn bins(&self) -> u32 {
        let mut bins = 1;
        for axis in &self.axes {
            bins *= axis.bins();
        }
        bins
    }

    /// The serial number of the bin that holds `point`.
    #[inline(always)]
    pub fn bin(&self, point: [R; N]) -> u32 {
        let mut indices = [0; N];
        for i in 0..N {
            indices[i] = self.axes[i].bin(point[i], self.edges);
        }
        self.serialize(indices)
    }

    /// The serial number of the bin with these indices along the axes.
    #[inline(always)]
    pub fn serialize(&self, indices: [u32; N]) -> u32 {
        let mut serial = 0;
        for i in 1..N + 1 {
            serial = serial * self.axes[N - i].bins() + indices[N - i];
        }
        self.first_bin + serial
    }

    /// The indices along the axes of the bin with this serial number.
    #[inline(always)]
    pub fn deserialize(&self, serial: u32) -> [u32; N] {
        let (mut rest, mut indices) = (serial - self.first_bin, [0; N]);
        for i in 0..N {
            indices[i] = rest % self.axes[i].bins();
            rest /= self.axes[i].bins();
        }
        indices
    }
}

/// Many grids whose axes and edges share arrays, and whose bins are numbered on end.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct GridCollection<'a, R: Real, const N: usize> {
    /// Each grid's axes.
    pub axes: View<'a, [Axis<R>; N]>,
    /// The edges of all irregular axes.
    pub edges: View<'a, R>,
    /// The serial number of each grid's first bin.
    pub first_bins: View<'a, u32>,
}

impl<'a, R: Real, const N: usize> GridCollection<'a, R, N> {
    /// One of the grids. Panics if there is no such grid.
    #[inline(always)]
    #[track_caller]
    pub fn grid(&self, index: u32) -> Grid<'a, R, N> {
        Grid { axes: self.axes.at(index), edges: self.edges, first_bin: self.first_bins.at(index) }
    }
}
