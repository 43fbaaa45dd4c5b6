//! One axis of a grid, as kernels see it.

use navray_derive::Record;

use crate::kernel::lanes::{Integer, Number};
use crate::kernel::real::Real;
use crate::kernel::view::View;

/// What an axis does with values beyond its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    /// They go to two more bins: underflow is bin 0, and overflow the last.
    Open,
    /// They go to the nearest bin.
    Closed,
    /// They wrap around.
    Circular,
}

/// Cells along one coordinate. A cell holds its lower edge and not its upper one.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct Axis<R> {
    min: R,
    /// Cells per unit of the coordinate; the mean, if they are irregular.
    density: R,
    cells: u32,
    /// The bounds in the lowest two bits. Above them, 0 if regular, or 1 more than the place of
    /// the first edge.
    layout: u32,
}

/// Consecutive bins of an axis. On a circular axis they may wrap past the last bin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BinRun {
    /// The first bin.
    pub first: u32,
    /// How many bins; at least 1, and none is counted twice.
    pub count: u32,
}

/// The equal cells of a regular axis, which may be another in each lane.
#[derive(Clone, Copy)]
pub struct Cells<N: Number> {
    /// Where the first begins.
    pub min: N,
    /// Cells per unit of the coordinate.
    pub density: N,
    /// How many there are.
    pub count: N::Integer,
}

impl<N: Number> Cells<N> {
    /// Those of one axis in every lane.
    #[inline(always)]
    pub fn of(axis: &Axis<N::Scalar>) -> Self {
        let count = N::Integer::splat(axis.cells as i32);
        Self { min: N::splat(axis.min), density: N::splat(axis.density), count }
    }

    /// How many cells lie between the lower end and `value`, with the fraction.
    #[inline(always)]
    pub fn position(&self, value: N) -> N {
        (value - self.min) * self.density
    }
}

impl<R: Real> Axis<R> {
    /// `cells` equal cells from `min` to `max`. Needs `cells > 0` and `min < max`.
    #[inline(always)]
    pub fn regular(min: f64, max: f64, cells: u32, bounds: Bounds) -> Self {
        let density = R::of(f64::from(cells) / (max - min));
        Self { min: R::of(min), density, cells, layout: bounds as u32 }
    }

    /// The same span and number of cells, between the edges that begin at `first_edge`.
    #[cfg_attr(not(feature = "std"), allow(dead_code))]
    pub(crate) fn with_edges(self, first_edge: u32) -> Self {
        Self { layout: (first_edge + 1) << 2 | self.layout & 3, ..self }
    }

    /// The same span in equal cells, with these bounds. A kernel that knows what it stored calls
    /// this so that the other cases compile away.
    #[doc(hidden)]
    #[inline(always)]
    pub fn as_regular(self, bounds: Bounds) -> Self {
        Self { layout: bounds as u32, ..self }
    }

    /// The same cells, with these bounds. As with [`Axis::as_regular`], other cases compile away.
    #[inline(always)]
    pub fn with_bounds(self, bounds: Bounds) -> Self {
        Self { layout: self.layout & !3 | bounds as u32, ..self }
    }

    /// Whether the cells are equal.
    #[inline(always)]
    pub fn is_regular(&self) -> bool {
        self.first_edge().is_none()
    }

    /// What happens beyond the ends.
    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        match self.layout & 3 {
            0 => Bounds::Open,
            1 => Bounds::Closed,
            _ => Bounds::Circular,
        }
    }

    /// The number of bins: the cells, and two more if the axis is open.
    #[inline(always)]
    pub fn bins(&self) -> u32 {
        if self.bounds() == Bounds::Open { self.cells + 2 } else { self.cells }
    }

    /// Cells per unit of the coordinate; the mean, if they are irregular.
    #[inline(always)]
    pub fn density(&self) -> R {
        self.density
    }

    /// The number of cells between the ends.
    #[inline(always)]
    pub fn cells(&self) -> u32 {
        self.cells
    }

    /// The lower edge of `cell`, or the upper end for the cell after the last. Panics beyond that.
    #[inline(always)]
    #[track_caller]
    pub fn edge(&self, cell: u32, edges: View<'_, R>) -> R {
        assert!(cell <= self.cells, "the axis has no such edge");
        match self.first_edge() {
            Some(first_edge) => edges.at(first_edge + cell),
            None => self.min + R::of_i32(cell as i32) / self.density,
        }
    }

    #[inline(always)]
    fn first_edge(&self) -> Option<u32> {
        (self.layout >> 2).checked_sub(1)
    }

    /// How many cells of a regular axis lie between its lower end and `value`, with the fraction.
    #[inline(always)]
    pub fn position(&self, value: R) -> R {
        Cells::<R>::of(self).position(value)
    }

    /// The bin that holds `value`. NaN goes to bin 0.
    #[inline(always)]
    pub fn bin(&self, value: R, edges: View<'_, R>) -> u32 {
        self.bin_of_cell(self.cell(value, edges))
    }

    /// The bins that the interval from `low` up to `high` touches.
    #[inline(always)]
    pub fn bins_between(&self, low: R, high: R, edges: View<'_, R>) -> BinRun {
        self.run(self.cell(low, edges), self.cell(high, edges))
    }

    /// The bin that holds `value`, with up to `below` bins before it and `above` after it.
    #[inline(always)]
    pub fn bins_around(&self, value: R, below: u32, above: u32, edges: View<'_, R>) -> BinRun {
        let cell = self.bin(value, edges) as i32 - i32::from(self.bounds() == Bounds::Open);
        self.run(cell - below.min(self.bins()) as i32, cell + above.min(self.bins()) as i32)
    }

    #[inline(always)]
    fn run(&self, low: i32, high: i32) -> BinRun {
        let first = self.bin_of_cell(low);
        let count = if self.bounds() == Bounds::Circular {
            (high - low + 1).min(self.cells as i32)
        } else {
            self.bin_of_cell(high) as i32 - first as i32 + 1
        };
        BinRun { first, count: count.max(1) as u32 }
    }

    /// The cell of `value`, counted on beyond both ends.
    #[inline(always)]
    fn cell(&self, value: R, edges: View<'_, R>) -> i32 {
        // Far enough to be beyond any axis, and near enough for differences not to overflow.
        const FAR: f64 = (1 << 29) as f64;
        let circular = self.bounds() == Bounds::Circular;
        let mut position = self.position(value);
        if !(position.abs() < R::of(FAR)) {
            let lowest = if circular && !(position < R::ZERO) { R::ZERO } else { R::of(-FAR) };
            position = position.clamp(lowest, R::of(FAR));
        }
        let cell = position.floor().to_i32();
        let Some(first_edge) = self.first_edge() else { return cell };

        let cells = self.cells as i32;
        let skipped = if circular { cell.div_euclid(cells) * cells } else { 0 };
        let value = value - R::of_i32(skipped) / self.density;
        let (mut low, mut high) = if circular { (0, cells) } else { (-1, cells + 1) };
        while high - low > 1 {
            let middle = (low + high) >> 1;
            if value >= edges.at(first_edge + middle as u32) {
                low = middle;
            } else {
                high = middle;
            }
        }
        skipped + low
    }

    #[inline(always)]
    fn bin_of_cell(&self, cell: i32) -> u32 {
        let cells = self.cells as i32;
        let bin = match self.bounds() {
            Bounds::Open => (cell + 1).max(0).min(cells + 1),
            Bounds::Closed => cell.max(0).min(cells - 1),
            Bounds::Circular => {
                // Nearly every value is within a turn of the axis, which needs no division.
                let near = if cell < 0 { cell + cells } else { cell };
                if (near as u32) < self.cells { near } else { cell.rem_euclid(cells) }
            }
        };
        bin as u32
    }
}
