//! Two kernels: one sorts hits into a grid, and one counts each hit's close neighbours there.

#![cfg_attr(not(feature = "std"), no_std)]

use navray_core::grid::{BinsView, BinsViewMut, Grid};
use navray_core::{DeviceCopy, Kernel, View, ViewMut};

/// Attaches each hit, an (x, y) in mm, to the bin that holds it.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Fill<'a> {
    pub hits: View<'a, [f32; 2]>,
    pub grid: Grid<'a, f32, 2>,
    pub bins: BinsViewMut<'a, [f32; 2]>,
}

impl Kernel for Fill<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let hit = self.hits.at(index);
        self.bins.item(index, hit).attach(self.grid.bin(hit));
    }
}

/// Counts the hits within `reach` of each hit, itself included.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct CountNeighbours<'a> {
    pub hits: View<'a, [f32; 2]>,
    pub grid: Grid<'a, f32, 2>,
    pub bins: BinsView<'a, [f32; 2]>,
    pub reach: f32,
    pub counts: ViewMut<'a, u32>,
}

impl Kernel for CountNeighbours<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let ([x, y], reach, mut count) = (self.hits.at(index), self.reach, 0);
        for bin in self.grid.bins_between([x - reach, y - reach], [x + reach, y + reach]) {
            for [u, v] in self.bins.entries(bin) {
                count += u32::from((u - x) * (u - x) + (v - y) * (v - y) < reach * reach);
            }
        }
        self.counts.set(index, count);
    }
}

navray_device::kernels! {
    fill = Fill<'_>;
    count_neighbours = CountNeighbours<'_>;
}
