//! How long a step from each node of a map may be.
//!
//! The error estimate sets a step's length, but it sees the field at three points only. These
//! limits keep a narrow magnet from lying unseen between them, and a sharp kink from spoiling the
//! field's integral. They leave a smooth field alone, however fine its cells are.

use navray_core::algebra::{Vector3, norm};
use navray_core::grid::Binning;
use rayon::prelude::*;

/// A bump of this share of the map's strongest field, or of 2 T if that is less, is not missed.
const FEATURE: f64 = 2e-3;

/// The limit at each node, in mm. The last axis runs fastest.
pub fn at_nodes(axes: &[Binning], values: &[Vector3<f64>], strongest: f64) -> Vec<f32> {
    let mut stride = values.len();
    let lines: Vec<(Vec<f64>, usize)> = (axes.iter())
        .map(|axis| {
            stride /= axis.cells() as usize + 1;
            ((0..=axis.cells()).map(|node| axis.edge(node)).collect(), stride)
        })
        .collect();
    let narrowest =
        axes.iter().map(|axis| axis.span()[1] - axis.span()[0]).fold(f64::MAX, f64::min);
    let height = FEATURE * strongest.min(2.0);

    // A bump of that height with the second derivative B'' is sqrt(8 height / B'') wide. Across a
    // kink, a step of that length errs in ∫B dl by a third of the height times a cell, at most.
    let width = |node: usize, (edges, stride): &(Vec<f64>, usize)| {
        let place = node / stride % edges.len();
        let &[before, here, after] = edges.get(place.checked_sub(1)?..place + 2)? else {
            return None;
        };
        let (low, high) = (here - before, after - here);
        let kink = (values[node + stride] - values[node]) / high
            - (values[node] - values[node - stride]) / low;
        let bend = 2.0 * norm(kink) / (low + high);
        (bend > 0.0).then(|| (8.0 * height / bend).sqrt().max(low.min(high) / 8.0))
    };
    let own = |node| lines.iter().filter_map(|line| width(node, line)).fold(narrowest, f64::min);
    let mut limits: Vec<f32> = (0..values.len())
        .into_par_iter()
        .with_min_len(1 << 12)
        .map(|node| own(node) as f32)
        .collect();

    // A step takes the limit of its cell's lowest corner, which must hold for the whole cell.
    for (edges, stride) in &lines {
        limits.par_chunks_mut(stride * edges.len()).for_each(|block| {
            for node in 0..block.len() - stride {
                block[node] = block[node].min(block[node + stride]);
            }
        });
    }

    // From elsewhere a step may be longer by half the distance. Then one that reaches a bump is at
    // most twice as long as that is wide, and so has a sample in it. The sweeps add up the
    // distances along the axes, which is at most √N times the true one.
    let growth = 0.5 / (axes.len() as f64).sqrt();
    for (edges, stride) in &lines {
        let rises: Vec<f32> =
            edges.windows(2).map(|cell| (growth * (cell[1] - cell[0])) as f32).collect();
        limits.par_chunks_mut(stride * edges.len()).for_each(|block| {
            let cells = rises.iter().enumerate();
            let (up, down) =
                (cells.clone().map(|it| (it, true)), cells.rev().map(|it| (it, false)));
            for ((cell, rise), is_up) in up.chain(down) {
                let (low, high) = block[cell * stride..][..2 * stride].split_at_mut(*stride);
                let (from, to) = if is_up { (low, high) } else { (high, low) };
                to.iter_mut().zip(from).for_each(|(to, from)| *to = to.min(*from + rise));
            }
        });
    }
    limits
}
