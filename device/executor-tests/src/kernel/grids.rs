//! Kernels that fill, read and search grids.

use navray_core::grid::{BinsView, BinsViewMut, Grid, GridCollection, Item};
use navray_core::{DeviceCopy, JaggedViewMut, Kernel, Pod, Real, Record, View, ViewMut};

/// Which populator to use.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Record)]
pub struct Populator(u32);

impl Populator {
    pub const REPLACE: Self = Self(0);
    pub const COMPLETE: Self = Self(1);
    pub const ATTACH: Self = Self(2);

    fn apply<T: Pod>(self, item: Item<'_, T>, bin: u32) {
        match self {
            Self::REPLACE => item.replace(bin),
            Self::COMPLETE => item.complete(bin),
            _ => item.attach(bin),
        }
    }
}

/// Gives each bin a point: along each axis, the lower end plus the bin's serial number times the
/// width of the bin's cell. A coordinate with no axis is 1/2.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct MarkBins<'a, R: Real, const N: usize> {
    pub grid: Grid<'a, R, N>,
    pub populator: Populator,
    pub first_item: u32,
    pub bins: BinsViewMut<'a, [R; 3]>,
}

impl<R: Real, const N: usize> Kernel for MarkBins<'_, R, N> {
    fn run(&self, index: u32) {
        let (indices, mut point) = (self.grid.deserialize(index), [R::HALF; 3]);
        let serial = self.grid.serialize(indices);
        for i in 0..N {
            let edge = |cell| self.grid.axes[i].edge(cell, self.grid.edges);
            point[i] =
                edge(0) + R::of_i32(serial as i32) * (edge(indices[i] + 1) - edge(indices[i]));
        }
        self.populator.apply(self.bins.item(self.first_item + index, point), serial);
    }
}

/// Copies each bin's entries to a row.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct ReadBins<'a, R: Real> {
    pub bins: BinsView<'a, [R; 3]>,
    pub rows: JaggedViewMut<'a, [R; 3]>,
}

impl<R: Real> Kernel for ReadBins<'_, R> {
    fn run(&self, bin: u32) {
        let mut row = self.rows.writer(bin);
        self.bins.entries(bin).for_each(|entry| row.push(entry));
    }
}

/// Writes each grid's numbers of bins along its axes, and copies its content.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct ReadCollection<'a, R: Real> {
    pub grids: GridCollection<'a, R, 3>,
    pub content: View<'a, [u32; 3]>,
    pub shapes: ViewMut<'a, [u32; 3]>,
    pub copy: ViewMut<'a, [u32; 3]>,
}

impl<R: Real> Kernel for ReadCollection<'_, R> {
    fn run(&self, index: u32) {
        let grid = self.grids.grid(index);
        self.shapes.set(index, grid.axes.map(|axis| axis.bins()));
        for bin in grid.first_bin..grid.first_bin + grid.bins() {
            self.copy.set(bin, self.content.at(bin));
        }
    }
}

/// An item, and what to do with it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub struct Offer<R> {
    pub point: [R; 3],
    pub number: u32,
    pub populator: Populator,
}

/// Puts each offer's point into the bin that holds it.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Scatter<'a, R: Real> {
    pub grid: Grid<'a, R, 3>,
    pub offers: View<'a, Offer<R>>,
    pub bins: BinsViewMut<'a, [R; 3]>,
}

impl<R: Real> Kernel for Scatter<'_, R> {
    fn run(&self, index: u32) {
        let Offer { point, number, populator } = self.offers.at(index);
        populator.apply(self.bins.item(number, point), self.grid.bin(point));
    }
}

/// Lists the entries of the bins around each offer's point.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Search<'a, R: Real> {
    pub grid: Grid<'a, R, 3>,
    pub offers: View<'a, Offer<R>>,
    pub window: [[u32; 2]; 3],
    pub bins: BinsView<'a, [R; 3]>,
    pub found: JaggedViewMut<'a, [R; 3]>,
}

impl<R: Real> Kernel for Search<'_, R> {
    fn run(&self, index: u32) {
        let mut row = self.found.writer(index);
        for bin in self.grid.bins_around(self.offers.at(index).point, self.window) {
            self.bins.entries(bin).for_each(|entry| row.push(entry));
        }
    }
}

navray_device::kernels! {
    mark_bins_2d<R> = MarkBins<'_, R, 2>;
    mark_bins_3d<R> = MarkBins<'_, R, 3>;
    read_bins<R> = ReadBins<'_, R>;
    read_collection<R> = ReadCollection<'_, R>;
    scatter<R> = Scatter<'_, R>;
    search<R> = Search<'_, R>;
}
