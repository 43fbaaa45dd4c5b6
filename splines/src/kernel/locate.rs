//! Finds, once for each series, the segment that a parameter's value lies in.

use navray_core::{DeviceCopy, JaggedView, Kernel, Real, Record, View, ViewMut};

use crate::kernel::tiles::Series;

/// Where a value lies in a series.
#[repr(C, align(8))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Point<R> {
    /// From the segment's origin to the value.
    pub t: R,
    /// A whole number. As an `R` it leaves no padding.
    segment: R,
}

impl<R: Real> Point<R> {
    /// The most segments in a series, which `f32` still counts exactly.
    pub const MOST_SEGMENTS: usize = 1 << f32::MANTISSA_DIGITS;

    #[inline(always)]
    pub fn segment(self) -> u32 {
        self.segment.to_i32() as u32
    }

    #[inline(always)]
    fn unless(self, replace: bool, other: Self) -> Self {
        let select = |own, other| core::hint::select_unpredictable(replace, other, own);
        Self { t: select(self.t, other.t), segment: select(self.segment, other.segment) }
    }
}

/// What [`Locate`] found.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Points<'a, R: Real> {
    /// As \[series\]\[vector\], or empty.
    pub all: View<'a, Point<R>>,
    pub vectors: u32,
    /// Those of a single vector if `all` is empty. They travel with the launch, which spares one.
    pub carried: [Point<R>; MOST_CARRIED],
}

pub const MOST_CARRIED: usize = 64;

impl<R: Real> Points<'_, R> {
    #[inline(always)]
    pub fn at(&self, series: u32, vector: u32) -> Point<R> {
        match self.all.is_empty() {
            true => self.carried(series as usize),
            false => self.all.at(series * self.vectors + vector),
        }
    }

    /// On the GPU, an index that is not a constant would have every thread copy all the kernel's
    /// arguments to memory. So the point is selected, first among eight and then among the eights.
    #[inline(always)]
    fn carried(&self, series: usize) -> Point<R> {
        if !cfg!(target_arch = "nvptx64") {
            return self.carried[series];
        }
        let mut found = self.carried[0];
        for group in 0..MOST_CARRIED / 8 {
            let mut candidate = self.carried[8 * group];
            for i in 1..8 {
                candidate = candidate.unless(series % 8 == i, self.carried[8 * group + i]);
            }
            found = found.unless(series / 8 == group, candidate);
        }
        found
    }
}

/// One index for each series and vector.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Locate<'a, R: Real> {
    pub series: View<'a, Series>,
    /// For each series, where each segment's t is 0. All but the first begin there too.
    pub origins: JaggedView<'a, f64>,
    /// As \[parameter\]\[vector\].
    pub values: View<'a, f64>,
    pub points: ViewMut<'a, Point<R>>,
    pub vectors: u32,
}

impl<R: Real> Kernel for Locate<'_, R> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let (series, vector) = (index / self.vectors, index % self.vectors);
        let value = self.values.at(self.series.at(series).parameter * self.vectors + vector);
        let origins = self.origins.row(series);
        // A knot belongs to the segment on its right, which gives its y exactly.
        let segment = last_where(origins.len(), |segment| origins.at(segment) <= value);
        let (t, segment) = (R::of(value - origins.at(segment)), R::of_i32(segment as i32));
        self.points.set(index, Point { t, segment });
    }
}

/// The last of `count` places at which `holds` does, or else 0. It must fail after its first failure.
#[inline(always)]
pub fn last_where(mut count: u32, holds: impl Fn(u32) -> bool) -> u32 {
    let mut last = 0;
    while count > 1 {
        let half = count / 2;
        last = core::hint::select_unpredictable(holds(last + half), last + half, last);
        count -= half;
    }
    last
}
