//! The axes of a grid, and the serial numbers of its bins.

pub mod axis;
pub mod bins;
pub mod neighbourhood;

use navray_derive::DeviceCopy;

use self::axis::Axis;
use crate::kernel::real::Real;
use crate::kernel::view::View;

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
