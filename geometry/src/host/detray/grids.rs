//! The file of surface grids, and the axes and bins that material maps have too.

use navray_core::grid::{Binning, Bounds};

use super::schema::{Axis, Bin, Counted, Grid, Grids, Link, LinkCounter, VolumeGrids};
use super::{Fault, each, linked};
use crate::host::model::{Detector, DetectorBuilder, StoredGrid};

/// In the order of detray's codes.
const BOUNDS: [Bounds; 3] = [Bounds::Open, Bounds::Closed, Bounds::Circular];
/// A file's grids may leave this many bins unlisted. More would let a small file fill the memory.
const MAX_UNLISTED_BINS: usize = 1 << 22;

pub fn read(data: &Grids<u32>, detector: &mut DetectorBuilder) -> Result<(), Fault> {
    let mut spare = MAX_UNLISTED_BINS;
    each("grids", &data.grids, |_, entry| {
        let volume = linked(&mut detector.volumes, "volume_link", entry.volume_link)?;
        volume.stored_grids.extend(each("grid_data", &entry.grid_data, |_, grid| {
            let axes = read_axes(grid)?;
            let bins = read_bins(grid, &axes, spare, Ok)?;
            spare -= bins.len() - grid.bins.len();
            let contents = bins.into_iter().map(Option::unwrap_or_default);
            let bins = contents.map(|content| content.iter().copied()).collect();
            Ok(StoredGrid::new(grid.grid_link.code, axes, bins))
        })?);
        Ok(())
    })
    .map(drop)
}

pub fn read_axes<T>(grid: &Grid<T>) -> Result<Vec<Binning>, Fault> {
    each("axes", &grid.axes, |_, axis| {
        let bounds = *BOUNDS.get(axis.bounds as usize).ok_or_else(|| {
            let known = "0 (open), 1 (closed), 2 (circular)";
            Fault::new(format!("{} is none of: {known}", axis.bounds)).under("bounds")
        })?;
        match (axis.binning, &axis.edges[..]) {
            (0, &[min, max]) => Binning::regular(min, max, axis.bins, bounds).map_err(Fault::new),
            (1, edges) if edges.len() == axis.bins as usize + 1 => {
                Binning::irregular(edges.to_vec(), bounds).map_err(Fault::new)
            }
            (binning, edges) => Err(Fault::new(format!(
                "binning 0 (regular) has 2 edges, and binning 1 (irregular) one more than bins, \
                 but this is binning {binning} with {} edges and {} bins",
                edges.len(),
                axis.bins
            ))),
        }
    })
}

/// Each bin's converted content, with axis 0 running fastest; `None` where the file lists no bin,
/// as it may for `most_unlisted`.
pub fn read_bins<'a, T, U>(
    grid: &'a Grid<T>,
    axes: &[Binning],
    most_unlisted: usize,
    convert: impl Fn(&'a [T]) -> Result<U, Fault>,
) -> Result<Vec<Option<U>>, Fault> {
    let sizes: Vec<_> = axes.iter().map(Binning::bins).collect();
    let count = sizes.iter().fold(1_usize, |count, &size| count.saturating_mul(size as usize));
    if count > grid.bins.len() + most_unlisted {
        return Err(Fault::new(format!(
            "the axes have {count} bins, but {} are listed",
            grid.bins.len()
        )));
    }
    let mut bins: Vec<_> = (0..count).map(|_| None).collect();
    each("bins", &grid.bins, |_, Bin { loc_index, content }| {
        let indices = loc_index.iter().zip(&sizes);
        if loc_index.len() != sizes.len() || indices.clone().any(|(index, size)| index >= size) {
            return Err(Fault::new(format!(
                "there is no bin {loc_index:?} in a grid of {sizes:?} bins"
            )));
        }
        let serial =
            indices.rfold(0, |serial, (&index, &size)| serial * size as usize + index as usize);
        match bins[serial].replace(convert(content)?) {
            None => Ok(()),
            Some(_) => Err(Fault::new(format!("bin {loc_index:?} is listed twice"))),
        }
    })?;
    Ok(bins)
}

pub fn write(detector: &Detector) -> Counted<Grids<u32>> {
    let mut links = LinkCounter::default();
    counted(detector.volumes().iter().enumerate().map(|(index, volume)| {
        let write = |grid: &StoredGrid| {
            write_grid(
                index,
                links.next(grid.code),
                &grid.axes,
                grid.bins.iter().map(<[_]>::to_vec),
            )
        };
        volume.stored_grids.iter().map(write).collect()
    }))
}

/// A document's data from each volume's grids.
pub fn counted<T>(volumes: impl IntoIterator<Item = Vec<Grid<T>>>) -> Counted<Grids<T>> {
    let with_grids = volumes.into_iter().enumerate().filter(|(_, grids)| !grids.is_empty());
    let grids: Vec<_> =
        with_grids.map(|(volume_link, grid_data)| VolumeGrids { volume_link, grid_data }).collect();
    let count = grids.iter().map(|volume| volume.grid_data.len()).sum();
    Counted { data: (count > 0).then_some(Grids { grids }), counts: vec![("grid_count", count)] }
}

pub fn write_grid<T>(
    owner_link: usize,
    grid_link: Link,
    axes: &[Binning],
    contents: impl IntoIterator<Item = Vec<T>>,
) -> Grid<T> {
    let write_axis = |(label, axis): (usize, &Binning)| Axis {
        label,
        bounds: BOUNDS.iter().take_while(|&&bounds| bounds != axis.bounds()).count() as u32,
        binning: axis.irregular_edges().is_some().into(),
        bins: axis.cells(),
        edges: axis.irregular_edges().unwrap_or(&axis.span()).to_vec(),
    };
    let sizes: Vec<_> = axes.iter().map(Binning::bins).collect();
    let write_bin = |(serial, content): (u32, _)| {
        let next_index = |rest: &mut u32, size| Some(std::mem::replace(rest, *rest / size) % size);
        Bin { loc_index: sizes.iter().copied().scan(serial, next_index).collect(), content }
    };
    Grid {
        owner_link,
        grid_link,
        axes: axes.iter().enumerate().map(write_axis).collect(),
        bins: (0..).zip(contents).map(write_bin).collect(),
    }
}
