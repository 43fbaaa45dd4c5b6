//! The jobs of detray's CUDA grid tests, one test for each: replace in three dimensions, replace
//! over an irregular and a circular axis, complete, attach, dynamic attach, and a collection. Its
//! read-out on the device is part of every test.

use navray_core::grid::Bounds::{Circular, Closed, Open};
use navray_core::grid::{Binning, Bounds, GridTable};
use navray_core::{Jagged, Real};
use navray_device::{ArenaBuilder, BinLayout, Device, DeviceError, Launch};
use navray_executor_tests::grids::{MarkBins, Populator, ReadBins, ReadCollection};

use crate::on_every_device;

// Widths are powers of two, so that every expected point is exact in either precision.
fn regular(min: f64, width: f64, cells: u32, bounds: Bounds) -> Binning {
    Binning::regular(min, min + width * f64::from(cells), cells, bounds).unwrap()
}

/// Runs one launch of [`MarkBins`] for each populator. Read on the device and on the host, each bin
/// must then hold its mark `copies(bin)` times.
fn check_in<R: Real, const N: usize>(
    axes: &[Binning; N],
    layout: BinLayout<'_>,
    populators: &[Populator],
    copies: impl Fn(u32) -> u32,
) where
    for<'a> MarkBins<'a, R, N>: Launch,
{
    let count: u32 = axes.iter().map(Binning::bins).product();
    let mark = |serial: u32| {
        let (mut point, mut stride) = ([R::HALF; 3], 1);
        for (coordinate, axis) in point.iter_mut().zip(axes) {
            let cell = serial / stride % axis.cells();
            let width = axis.edge(cell + 1) - axis.edge(cell);
            *coordinate = R::of(axis.span()[0] + f64::from(serial) * width);
            stride *= axis.cells();
        }
        point
    };
    let expected: Jagged<_> = (0..count).map(|bin| vec![mark(bin); copies(bin) as usize]).collect();

    on_every_device(|device| {
        let grid = device.upload_grid(axes)?;
        let mut bins = device.bins_buffer(layout, populators.len() * count as usize)?;
        for (round, &populator) in (0..).zip(populators) {
            let (grid, first_item, bins) = (grid.view(), round * count, bins.view_mut());
            device.enqueue(&MarkBins { grid, populator, first_item, bins }, count)?;
        }
        assert_eq!(bins.to_jagged()?, expected);

        let mut rows = device.jagged_buffer((0..count).map(&copies))?;
        device.launch(&ReadBins { bins: bins.view()?, rows: rows.view_mut() }, count)?;
        assert!(rows.rows()?.eq(expected.iter().map(Ok)));
        Ok(())
    });
}

macro_rules! check {
    ($($argument:expr),+) => {
        check_in::<f32, _>($($argument),+);
        check_in::<f64, _>($($argument),+);
    };
}

fn disc() -> [Binning; 2] {
    [regular(0.0, 2.0, 3, Closed), regular(-4.0, 0.5, 16, Circular)]
}

#[test]
fn replace_fills_single_bins_in_three_dimensions() {
    let axes = [(-1.0, 0.5, 4), (0.0, 1.0, 6), (-8.0, 4.0, 5)]
        .map(|(min, width, cells)| regular(min, width, cells, Closed));
    check!(&axes, BinLayout::Single { bins: 120 }, &[Populator::REPLACE; 2], |_| 1);
}

#[test]
fn replace_fills_single_bins_over_an_irregular_and_a_circular_axis() {
    let radii = Binning::irregular(vec![1.0, 3.0, 9.0, 27.0, 81.0], Closed).unwrap();
    let axes = [radii, regular(-2.0, 1.0, 4, Circular)];
    check!(&axes, BinLayout::Single { bins: 16 }, &[Populator::REPLACE], |_| 1);
}

#[test]
fn complete_fills_array_bins_to_the_end() {
    check!(&disc(), BinLayout::Array { bins: 48, capacity: 3 }, &[Populator::COMPLETE], |_| 3);
}

#[test]
fn attach_adds_to_array_bins() {
    check!(&disc(), BinLayout::Array { bins: 48, capacity: 3 }, &[Populator::ATTACH; 2], |_| 2);
}

#[test]
fn attach_adds_to_dynamic_bins() {
    let capacities: Vec<u32> = (0..48).map(|bin| 1 + bin % 4).collect();
    let layout = BinLayout::Dynamic { capacities: &capacities };
    check!(&disc(), layout, &[Populator::ATTACH], |_| 1);
    check!(&disc(), layout, &[Populator::ATTACH, Populator::COMPLETE], |bin| 1 + bin % 4);
}

fn read_collection<R: Real>(device: &Device) -> Result<(), DeviceError> {
    let mut table = GridTable::<R, 3>::default();
    for [radii, angles, heights] in [[2, 4, 8], [1, 3, 8], [5, 5, 3]] {
        let heights = (0..=heights).map(|edge| f64::from(edge * edge)).collect();
        let z = Binning::irregular(heights, Closed).unwrap();
        table
            .push(&[regular(0.0, 1.0, radii, Open), regular(0.0, 1.0, angles, Circular), z])
            .unwrap();
    }
    let content: Vec<_> = (0..table.bins()).map(|bin| [bin, 2 * bin, !bin]).collect();
    assert_eq!(content.len(), 4 * 4 * 8 + 3 * 3 * 8 + 7 * 5 * 3);

    let mut builder = ArenaBuilder::default();
    let (grids, entries) = (builder.push_grids(&table), builder.push(&content));
    let before = device.allocations();
    let arena = builder.upload(device)?;
    assert!(device.allocations() <= before + 1);

    let (mut shapes, mut copy) = (device.zeroed(3)?, device.zeroed(content.len())?);
    let kernel = ReadCollection {
        grids: arena.grids(grids),
        content: arena.view(entries),
        shapes: shapes.view_mut(),
        copy: copy.view_mut(),
    };
    device.launch(&kernel, 3)?;
    assert_eq!(shapes.to_vec()?, [[4, 4, 8], [3, 3, 8], [7, 5, 3]]);
    assert_eq!(copy.to_vec()?, content);
    Ok(())
}

#[test]
fn a_kernel_reads_a_collection_from_one_allocation() {
    on_every_device(|device| read_collection::<f32>(device).and(read_collection::<f64>(device)));
}
