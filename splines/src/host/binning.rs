//! Which binned splines an event has.

use serde::{Deserialize, Serialize};

use crate::host::error::SplineError;
use crate::host::interpolation::is_rising;
use crate::host::set::SplineSet;

/// The cells that binned splines belong to: a grid of kinematic bins for each interaction mode.
/// Modes with the same suffix share their cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binning {
    axes: Vec<Vec<f64>>,
    suffixes: Vec<String>,
}

impl Binning {
    /// From the edges of each axis and the suffix of each mode.
    pub fn new(axes: Vec<Vec<f64>>, suffixes: Vec<String>) -> Result<Self, SplineError> {
        let binning = Self { axes, suffixes };
        binning.check().map(|()| binning)
    }

    pub(crate) fn check(&self) -> Result<(), SplineError> {
        if let Some(edges) = self.axes.iter().find(|edges| !is_rising(edges)) {
            return Err(SplineError::BadAxis(edges.clone()));
        }
        SplineError::check_count("cells", self.cells(), SplineSet::<f32>::MOST_EVENTS)
    }

    /// The edges of each axis.
    pub fn axes(&self) -> &[Vec<f64>] {
        &self.axes
    }

    /// The suffix of each mode.
    pub fn suffixes(&self) -> &[String] {
        &self.suffixes
    }

    /// The number of cells. Those of a mode whose suffix an earlier mode has are not used.
    pub fn cells(&self) -> usize {
        self.axes
            .iter()
            .fold(self.suffixes.len(), |cells, edges| cells.saturating_mul(edges.len() - 1))
    }

    /// The cell of an event, or `None` outside an axis. A bin holds its lower edge. As in MaCh3, the
    /// number of modes stands for a mode that is not listed, which has no cells.
    /// Fails for a larger mode, or not one value for each axis.
    pub fn cell(&self, mode: usize, values: &[f64]) -> Result<Option<usize>, SplineError> {
        SplineError::check_length("kinematic values", values.len(), self.axes.len())?;
        if mode == self.suffixes.len() {
            return Ok(None);
        }
        let first = self.first_mode_like(mode)?;
        Ok(self.axes.iter().zip(values).try_fold(first, |cell, (edges, value)| {
            let (bin, bins) = (edges.partition_point(|edge| edge <= value), edges.len() - 1);
            (1..=bins).contains(&bin).then(|| cell * bins + bin - 1)
        }))
    }

    /// The first mode with the suffix of `mode`.
    pub(crate) fn first_mode_like(&self, mode: usize) -> Result<usize, SplineError> {
        SplineError::check_index("mode", mode, self.suffixes.len())?;
        Ok(self.suffixes.iter().position(|suffix| *suffix == self.suffixes[mode]).unwrap_or(mode))
    }

    /// The cell with this bin on each axis, if there is one.
    pub(crate) fn cell_at(&self, mode: usize, bins: &[usize]) -> Option<usize> {
        let (own, beyond) = bins.split_at_checked(self.axes.len())?;
        let first =
            self.first_mode_like(mode).ok().filter(|_| beyond.iter().all(|&bin| bin == 0))?;
        self.axes.iter().zip(own).try_fold(first, |cell, (edges, &bin)| {
            (bin < edges.len() - 1).then(|| cell * (edges.len() - 1) + bin)
        })
    }

    /// The cells of a mode that is the first with its suffix, each with its bin on each axis.
    pub(crate) fn cells_of(&self, mode: usize) -> impl Iterator<Item = (usize, Vec<usize>)> {
        let count = self.cells() / self.suffixes.len();
        (0..count).map(move |cell| {
            let (mut rest, mut bins) = (cell, vec![0; self.axes.len()]);
            for (bin, edges) in bins.iter_mut().zip(&self.axes).rev() {
                (*bin, rest) = (rest % (edges.len() - 1), rest / (edges.len() - 1));
            }
            (mode * count + cell, bins)
        })
    }
}
