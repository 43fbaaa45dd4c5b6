//! The times and charges that count as a hit.

use navray_core::{DeviceCopy, Real};

use crate::kernel::cell::Signal;

/// A time and a charge.
pub(crate) type Point = [f64; 2];

/// A window for kernels. Without charge, every signal has charge 0 on an axis of length 1, which
/// no width or bin divides.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub(crate) struct Region {
    pub low: Point,
    pub high: Point,
    pub has_charge: bool,
}

impl Region {
    /// Where a signal lies, unless it is outside or no hit.
    #[inline(always)]
    pub fn point(&self, signal: Signal) -> Option<Point> {
        let charge = if self.has_charge { signal.charge } else { 0.0 };
        let inside = (self.low[0]..self.high[0]).contains(&signal.time)
            && (self.low[1]..self.high[1]).contains(&charge);
        inside.then_some([signal.time, charge])
    }

    #[inline(always)]
    pub fn length(&self, axis: usize) -> f64 {
        self.high[axis] - self.low[axis]
    }

    #[inline(always)]
    pub fn area(&self) -> f64 {
        self.length(0) * self.length(1)
    }

    /// The area of the part of a box about `centre` that is within the region.
    #[inline(always)]
    pub fn area_around(&self, centre: Point, reach: Point) -> f64 {
        let mut sides = [0.0; 2];
        for axis in 0..2 {
            sides[axis] = Real::min(reach[axis], centre[axis] - self.low[axis])
                + Real::min(reach[axis], self.high[axis] - centre[axis]);
        }
        if self.has_charge { sides[0] * sides[1] } else { sides[0] }
    }

    /// The bin of a point, by time and then by charge.
    #[inline(always)]
    pub fn bin(&self, point: Point, bins: [u32; 2]) -> u32 {
        let mut bin = 0;
        for axis in 0..2 {
            let place = (point[axis] - self.low[axis]) * f64::from(bins[axis]) / self.length(axis);
            bin = bin * bins[axis] + (place.to_i32() as u32).min(bins[axis] - 1);
        }
        bin
    }

    #[inline(always)]
    pub fn bin_area(&self, bins: [u32; 2]) -> f64 {
        self.area() / f64::from(bins[0] * bins[1])
    }
}
