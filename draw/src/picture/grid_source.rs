//! Brings navray's grids and those of files into one form.

use std::f64::consts::TAU;

use navray_core::grid::Bounds;
use navray_geometry::{Coordinate, Detector, SurfaceGrid, Transform};

use super::PictureError;

/// Which grid of a volume to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GridChoice {
    /// The one that navray builds and navigates by.
    Search,
    /// The first one that came with the volume from a file.
    Stored,
}

/// The grid, with any angle on its second axis, and the frame of its coordinates.
pub(super) fn chosen(
    detector: &Detector,
    volume: u32,
    choice: GridChoice,
) -> Result<(SurfaceGrid, Transform), PictureError> {
    let volumes = detector.volumes();
    let own = volumes.get(volume as usize);
    let own = own.ok_or(PictureError::NoSuchVolume { volume, count: volumes.len() })?;
    let none = |what, has: Vec<bool>| {
        let others = (0..).zip(has).filter_map(|(index, has)| has.then_some(index)).collect();
        PictureError::NoGrid { volume, what, others }
    };
    if choice == GridChoice::Search {
        let mut grids = detector.search_grids()?;
        let grid = grids[volume as usize].take().map(|grid| (grid, Transform::identity()));
        let what = "search grid, since it has too few surfaces to need one";
        return grid.ok_or_else(|| none(what, grids.iter().map(Option::is_some).collect()));
    }
    let has = || volumes.iter().map(|volume| !volume.stored_grids.is_empty()).collect();
    let stored = own.stored_grids.first().ok_or_else(|| none("stored grid", has()))?;
    let [first, second] = &stored.axes[..] else {
        return Err(PictureError::GridAxes(stored.axes.len()));
    };
    // detray's codes. A cylinder's first axis is its angle, or the arc if it is not concentric.
    let (coordinates, axes, strides) = match stored.code {
        3 => ([Coordinate::R, Coordinate::Phi], [first, second], [1, first.bins()]),
        4 | 5 => ([Coordinate::Z, Coordinate::Phi], [second, first], [first.bins(), 1]),
        _ => ([Coordinate::X, Coordinate::Y], [first, second], [1, first.bins()]),
    };
    let mut edges = axes.map(|axis| Vec::from_iter((0..=axis.cells()).map(|cell| axis.edge(cell))));
    if stored.code == 5 && first.bounds() == Bounds::Circular {
        let [low, high] = first.span();
        edges[1].iter_mut().for_each(|arc| *arc *= TAU / (high - low));
    }
    let skipped = axes.map(|axis| u32::from(axis.bounds() == Bounds::Open));
    let bin = |cell: u32| {
        let [column, row] = [cell % axes[0].cells(), cell / axes[0].cells()];
        let serial = (column + skipped[0]) * strides[0] + (row + skipped[1]) * strides[1];
        let places = stored.bins.row(serial as usize).iter();
        places.map(|&place| detector.surface_index(volume as usize, place as usize))
    };
    let bins = (0..axes[0].cells() * axes[1].cells()).map(bin).collect();
    Ok((SurfaceGrid::new(coordinates, edges, bins), own.transform))
}
