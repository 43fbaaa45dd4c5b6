//! The search grids in plain coordinates, for people to look at.

use std::f64::consts::PI;

use navray_core::Jagged;
use navray_core::algebra::{Vector3, perp};
use navray_core::grid::Binning;
use rayon::prelude::*;

use super::placement::PlacedMasks;
use super::search_grid::SearchGrid;
use crate::host::model::{Detector, GeometryError};
use crate::kernel::flat::Accelerators;
use crate::kernel::flat::search::{ALSO_IN_PREVIOUS_ROW, BARREL, CARTESIAN, DISC};

/// What an axis of a [`SurfaceGrid`] measures, in mm or radians.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the usual names")]
#[non_exhaustive]
pub enum Coordinate {
    X,
    Y,
    Z,
    R,
    Phi,
}

impl Coordinate {
    /// Its value at `point`.
    pub fn of(self, point: Vector3<f64>) -> f64 {
        match self {
            Self::R => perp(point),
            Self::Phi => point.y.atan2(point.x),
            component => point[component as usize],
        }
    }
}

/// A grid whose bins list surfaces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceGrid {
    /// What the two axes measure.
    pub coordinates: [Coordinate; 2],
    /// The rising edges of each axis's bins. Those of an angle may begin anywhere.
    pub edges: [Vec<f64>; 2],
    /// The indices of each bin's surfaces, with axis 0 running fastest.
    pub bins: Jagged<u32>,
}

impl SurfaceGrid {
    /// A grid from its parts.
    pub fn new(coordinates: [Coordinate; 2], edges: [Vec<f64>; 2], bins: Jagged<u32>) -> Self {
        Self { coordinates, edges, bins }
    }
}

impl Detector {
    /// The grid that [`upload`](Self::upload) builds for each volume when it may choose any kind.
    /// A volume with only a few surfaces has none.
    pub fn search_grids(&self) -> Result<Vec<Option<SurfaceGrid>>, GeometryError> {
        let masks = PlacedMasks::of(self, &[])?;
        (masks.contents().par_iter().zip(&masks.volume_extents))
            .map(|(content, extent)| {
                Ok(plain(&SearchGrid::best(content, extent, Accelerators::ALL)?, &masks))
            })
            .collect()
    }
}

fn plain(grid: &SearchGrid, masks: &PlacedMasks<'_>) -> Option<SurfaceGrid> {
    let component =
        |number: u32| [Coordinate::X, Coordinate::Y, Coordinate::Z][number as usize & 3];
    let coordinates = match grid.code {
        BARREL => [Coordinate::Z, Coordinate::Phi],
        DISC => [Coordinate::R, Coordinate::Phi],
        code @ CARTESIAN.. => [component(code >> 2), component(code)],
        _ => return None,
    };
    let edges = |axis: &Binning, coordinate| {
        let edges = (0..=axis.cells()).map(|cell| axis.edge(cell));
        let plain = edges.map(|edge| match coordinate {
            Coordinate::R => edge.max(0.0).sqrt(),
            Coordinate::Phi if edge <= 1.0 => edge.atan2(1.0 - edge.abs()),
            Coordinate::Phi => PI - (2.0 - edge).atan2(1.0 - (2.0 - edge).abs()),
            _ => edge,
        });
        plain.collect()
    };
    // The first axis has a bin beyond each end, and those are empty.
    let row_length = grid.axes[0].bins() as usize;
    let within = |(bin, _): &(usize, _)| (1..row_length - 1).contains(&(bin % row_length));
    let surface =
        |entry: u32| masks.all[(entry & (ALSO_IN_PREVIOUS_ROW - 1)) as usize].surface.index();
    let bins = grid.entries().enumerate().filter(within).map(|(_, entries)| entries.map(surface));
    let edges = [0, 1].map(|i| edges(&grid.axes[i], coordinates[i]));
    Some(SurfaceGrid { coordinates, edges, bins: bins.collect() })
}
