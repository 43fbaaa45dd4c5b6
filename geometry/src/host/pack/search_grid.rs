//! Chooses and fills one volume's search grid.

use navray_core::View;
use navray_core::grid::{Axis, Binning, BinningError, Bounds};

use super::extent::{Extent, range};
use crate::kernel::flat::Accelerators;
use crate::kernel::flat::search::{ALSO_IN_PREVIOUS_ROW, BARREL, CARTESIAN, DISC, EMPTY, LIST};

/// Testing this many facets costs less than finding a step's bins.
const SHORT_LIST: usize = 3;
/// Finer bins list fewer facets that a track misses, but fit worse in the caches.
const CELLS_PER_SLICE: f64 = 4.0;
const MAX_BINS_PER_SLICE: f64 = 32.0;

pub struct SearchGrid {
    /// What the axes measure.
    pub code: u32,
    pub axes: [Binning; 2],
    /// Each bin's facets, in rising order.
    bins: Vec<Vec<u32>>,
}

impl SearchGrid {
    /// Of the grids that `kinds` allows, the one whose bins are the least crowded. `content` is in
    /// the order of its facets.
    pub fn best(
        content: &[(u32, Extent)],
        volume: &Extent,
        kinds: Accelerators,
    ) -> Result<Self, BinningError> {
        let mut facets: Vec<u32> = content.iter().map(|slice| slice.0).collect();
        facets.dedup();
        let mut codes = Vec::new();
        if facets.len() > SHORT_LIST {
            // Near the axis, a short step covers every angle.
            if volume.radii[0] > 0.01 * volume.radii[1] {
                codes.extend(kinds.has(Accelerators::BARREL).then_some(BARREL));
                codes.extend(kinds.has(Accelerators::DISC).then_some(DISC));
            }
            if codes.is_empty() && kinds.has(Accelerators::CARTESIAN) {
                codes.extend(
                    [(0, 1), (1, 0), (1, 2), (2, 1), (0, 2), (2, 0)]
                        .map(|(a, b)| CARTESIAN + 4 * a + b),
                );
            }
        }
        let grids = codes
            .into_iter()
            .map(|code| Self::filled(code, content))
            .collect::<Result<Vec<_>, _>>()?;
        if let Some(best) = grids.into_iter().min_by(|a, b| a.cost().total_cmp(&b.cost())) {
            return Ok(best);
        }
        let one_bin = Binning::regular(0.0, 1.0, 1, Bounds::Closed)?;
        Ok(Self {
            code: if facets.is_empty() { EMPTY } else { LIST },
            axes: [one_bin.clone(), one_bin],
            bins: vec![facets],
        })
    }

    fn filled(code: u32, content: &[(u32, Extent)]) -> Result<Self, BinningError> {
        let footprints: Vec<_> = content.iter().map(|(_, slice)| footprint(code, slice)).collect();
        let count = content.len() as f64;
        let mut spans = [0, 1].map(|i| range(footprints.iter().flat_map(|footprint| footprint[i])));
        // More than a kernel's rounding can move a point among the bins.
        let margins = spans.map(|[low, high]| 1e-6 * (low.abs() + high.abs() + 1.0));
        for (span, margin) in spans.iter_mut().zip(margins) {
            *span = [span[0] - 2.0 * margin, span[1] + 2.0 * margin];
        }
        let row_bounds = if code >= CARTESIAN { Bounds::Closed } else { Bounds::Circular };
        if row_bounds == Bounds::Circular {
            spans[1] = [-1.0, 3.0];
        }

        let mut cells = [0, 1].map(|i| {
            let mean_width =
                footprints.iter().map(|footprint| footprint[i][1] - footprint[i][0]).sum::<f64>()
                    / count;
            let slices_across = (spans[i][1] - spans[i][0]) / mean_width;
            if slices_across < 1.1 { 1.0 } else { CELLS_PER_SLICE * slices_across.min(count) }
        });
        let surplus = (cells[0] * cells[1] / (MAX_BINS_PER_SLICE * count)).max(1.0).sqrt();
        cells = cells.map(|cells| (cells / surplus).ceil());
        let binning =
            |i: usize, bounds| Binning::regular(spans[i][0], spans[i][1], cells[i] as u32, bounds);
        let axes = [binning(0, Bounds::Open)?, binning(1, row_bounds)?];

        let lookup: [Axis<f64>; 2] = axes.each_ref().map(|axis| axis.axis(&mut Vec::new()));
        let [row_length, row_count] = lookup.map(|axis| axis.bins());
        let mut bins = vec![Vec::new(); (row_length * row_count) as usize];
        for ((facet, _), footprint) in content.iter().zip(&footprints) {
            let [columns, rows] = [0, 1].map(|i| {
                lookup[i].bins_between(
                    footprint[i][0] - margins[i],
                    footprint[i][1] + margins[i],
                    View::EMPTY,
                )
            });
            for row in rows.first..rows.first + rows.count {
                let first = (row % row_count * row_length + columns.first) as usize;
                for bin in &mut bins[first..first + columns.count as usize] {
                    if bin.last() != Some(facet) {
                        bin.push(*facet);
                    }
                }
            }
        }
        Ok(Self { code, axes, bins })
    }

    /// The mean length of the bins in use, over their share of all bins: a mostly empty grid has an
    /// axis square to the surfaces, along which tracks cross many bins. Among equals, fewer rows
    /// are cheaper to walk.
    fn cost(&self) -> f64 {
        let used = self.bins.iter().filter(|bin| !bin.is_empty()).count() as f64;
        let entries = self.bins.iter().map(Vec::len).sum::<usize>() as f64;
        let [columns, rows] = self.axes.each_ref().map(|axis| f64::from(axis.cells()));
        entries * columns * rows / (used * used) + 1e-4 * rows
    }

    /// Each bin's facets, with the flag that lets a search skip repeats.
    pub fn entries(&self) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        (0..self.bins.len()).map(|bin| self.list(bin, false))
    }

    /// What a device stores: each row's entries in full, and then its columns' news.
    pub fn lists(&self) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        let length = self.axes[0].bins() as usize;
        (0..2 * self.bins.len()).map(move |list| {
            self.list(list / (2 * length) * length + list % length, list / length % 2 == 1)
        })
    }

    fn list(&self, bin: usize, only_news: bool) -> impl Iterator<Item = u32> {
        let (row_length, count) = (self.axes[0].bins() as usize, self.bins.len());
        // Facets are asked for in rising order, so each neighbour is walked once.
        let neighbour = |back: usize| {
            let mut rest = &self.bins[(bin + count - back) % count][..];
            move |facet: u32| {
                rest = &rest[rest.iter().take_while(|&&other| other < facet).count()..];
                rest.first() == Some(&facet)
            }
        };
        let (mut in_previous_column, mut in_previous_row) = (neighbour(1), neighbour(row_length));
        let facets = self.bins[bin].iter().copied();
        (facets.filter(move |&facet| !(only_news && in_previous_column(facet)))).map(move |facet| {
            if in_previous_row(facet) { facet | ALSO_IN_PREVIOUS_ROW } else { facet }
        })
    }
}

/// A slice's ranges along the two axes of the grid with this code.
fn footprint(code: u32, slice: &Extent) -> [[f64; 2]; 2] {
    match code {
        BARREL => [slice.z(), slice.angles],
        DISC => [slice.radii.map(|radius| radius * radius), slice.angles],
        _ => [slice.components[(code >> 2 & 3) as usize], slice.components[(code & 3) as usize]],
    }
}
