//! Axes as the host describes them, and their conversion for kernels.

use crate::kernel::grid::GridCollection;
use crate::kernel::grid::axis::{Axis, Bounds};
use crate::kernel::real::Real;
use crate::kernel::view::View;

/// The most bins of one axis, of one grid, or of all the grids in a table.
const MAX_BINS: u64 = 1 << 28;

/// An axis or a grid that cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BinningError {
    /// There are no cells.
    #[error("an axis needs at least one bin")]
    Empty,
    /// Two neighbouring edges are out of order or not finite.
    #[error("an axis's edges must be finite and rise, but {0} is followed by {1}")]
    NotRising(f64, f64),
    /// There are too many bins to number.
    #[error("{0} bins are too many; the limit is {MAX_BINS}")]
    TooManyBins(u64),
}

/// A checked description of an axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Binning {
    /// Every edge if irregular, or else the two ends.
    edges: Vec<f64>,
    cells: u32,
    bounds: Bounds,
}

impl Binning {
    /// `cells` equal cells from `min` to `max`.
    pub fn regular(min: f64, max: f64, cells: u32, bounds: Bounds) -> Result<Self, BinningError> {
        Self::checked(vec![min, max], cells.into(), bounds)
    }

    /// One cell between each two of the rising `edges`.
    pub fn irregular(edges: Vec<f64>, bounds: Bounds) -> Result<Self, BinningError> {
        let cells = edges.len().saturating_sub(1) as u64;
        Self::checked(edges, cells, bounds)
    }

    fn checked(edges: Vec<f64>, cells: u64, bounds: Bounds) -> Result<Self, BinningError> {
        if cells == 0 {
            return Err(BinningError::Empty);
        }
        if cells > MAX_BINS {
            return Err(BinningError::TooManyBins(cells));
        }
        match edges.windows(2).find(|pair| !(pair[0] < pair[1] && (pair[1] - pair[0]).is_finite()))
        {
            Some(pair) => Err(BinningError::NotRising(pair[0], pair[1])),
            None => Ok(Self { edges, cells: cells as u32, bounds }),
        }
    }

    /// The lower and the upper end.
    pub fn span(&self) -> [f64; 2] {
        [self.edges[0], self.edges[self.edges.len() - 1]]
    }

    /// Every edge, if the cells are irregular.
    pub fn irregular_edges(&self) -> Option<&[f64]> {
        (self.edges.len() > 2).then_some(&self.edges)
    }

    /// The lower edge of `cell`, or the upper end for the cell after the last.
    pub fn edge(&self, cell: u32) -> f64 {
        let [min, max] = self.span();
        let regular = || min + (max - min) * f64::from(cell) / f64::from(self.cells);
        self.irregular_edges().map_or_else(regular, |edges| edges[cell as usize])
    }

    /// The number of cells between the ends.
    pub fn cells(&self) -> u32 {
        self.cells
    }

    /// The number of bins: the cells, and two more if the axis is open.
    pub fn bins(&self) -> u32 {
        self.axis::<f64>(&mut Vec::new()).bins()
    }

    /// What happens beyond the ends.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The axis for kernels. An irregular one appends its edges to `edges`.
    pub fn axis<R: Real>(&self, edges: &mut Vec<R>) -> Axis<R> {
        let [min, max] = self.span();
        let axis = Axis::regular(min, max, self.cells, self.bounds);
        let Some(own) = self.irregular_edges() else { return axis };
        let first_edge = edges.len() as u32;
        edges.extend(own.iter().map(|&edge| R::of(edge)));
        axis.with_edges(first_edge)
    }
}

/// The host's arrays behind a [`GridCollection`].
#[derive(Clone, Debug, Default)]
pub struct GridTable<R, const N: usize> {
    axes: Vec<[Axis<R>; N]>,
    edges: Vec<R>,
    first_bins: Vec<u32>,
    bins: u32,
}

impl<R: Real, const N: usize> GridTable<R, N> {
    /// Adds a grid, whose bins follow those of the earlier ones, and returns its index.
    pub fn push(&mut self, axes: &[Binning; N]) -> Result<u32, BinningError> {
        let own = axes.iter().fold(1_u64, |bins, axis| bins.saturating_mul(axis.bins().into()));
        let bins = own.saturating_add(self.bins.into());
        if bins > MAX_BINS {
            return Err(BinningError::TooManyBins(bins));
        }
        self.axes.push(axes.each_ref().map(|axis| axis.axis(&mut self.edges)));
        self.first_bins.push(self.bins);
        self.bins = bins as u32;
        Ok(self.axes.len() as u32 - 1)
    }

    /// The number of bins in all the grids.
    pub fn bins(&self) -> u32 {
        self.bins
    }

    /// A view for kernels on the CPU.
    pub fn view(&self) -> GridCollection<'_, R, N> {
        GridCollection {
            axes: View::new(&self.axes),
            edges: View::new(&self.edges),
            first_bins: View::new(&self.first_bins),
        }
    }
}
