//! A sample's bins.

use std::path::Path;

use navray_io::files::FileError;
use navray_splines::NO_BIN;

use super::node::{Document, Node};
use crate::host::error::check_count;

/// Of the grid of one sample, and of the bins of all.
pub const MOST_BINS: usize = 1 << 20;

/// One variable that a sample is binned in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Axis {
    /// Its `VarStr`.
    pub variable: String,
    /// Two or more, in rising order. For bins that are no grid, the edges of all of them.
    pub edges: Vec<f64>,
}

/// The bin that holds a value. A bin has its lower edge.
pub fn bin_of(edges: &[f64], value: f64) -> Option<usize> {
    edges.partition_point(|&edge| edge <= value).checked_sub(1).filter(|&bin| bin + 1 < edges.len())
}

/// The axes, and the bin of each cell of their grid. The first axis runs fastest.
pub fn read(binning: &Node<'_>, base: &Path) -> Result<(Vec<Axis>, Vec<u32>), FileError> {
    let variables = binning.get("VarStr").texts()?;
    if variables.is_empty() {
        return Err(binning.get("VarStr").fault("it must name one or more variables"));
    }
    let boxes = match binning.get("Uniform").flag_or(true)? {
        true => None,
        false => Some(boxes(&binning.get("Bins"), variables.len(), base)?),
    };
    let all = match &boxes {
        Some(boxes) => (0..variables.len()).map(|axis| edges_of_boxes(boxes, axis)).collect(),
        None => grid(&binning.get("BinEdges").given().unwrap_or(binning.get("VarBins")))?,
    };
    if all.len() != variables.len() {
        let (names, axes) = (variables.len(), all.len());
        return Err(binning.fault(format_args!("it has {names} variables, but edges for {axes}")));
    }
    let cells = all.iter().fold(1_usize, |cells, edges| cells.saturating_mul(edges.len() - 1));
    check_count("bins", cells, MOST_BINS).map_err(|cause| binning.fault(cause))?;
    let bins = match boxes {
        Some(boxes) => paint(&boxes, &all, cells).map_err(|cause| binning.fault(cause))?,
        None => (0..cells as u32).collect(),
    };
    let axes = variables.into_iter().zip(all).map(|(variable, edges)| Axis { variable, edges });
    Ok((axes.collect(), bins))
}

fn grid(node: &Node<'_>) -> Result<Vec<Vec<f64>>, FileError> {
    match node.items() {
        axes if axes.first().is_some_and(Node::is_list) => axes.iter().map(edges).collect(),
        _ => Ok(vec![edges(node)?]),
    }
}

/// Numbers, and ranges such as `{linspace: {nb: 10, low: 0, up: 5}}`.
fn edges(node: &Node<'_>) -> Result<Vec<f64>, FileError> {
    let mut edges = Vec::new();
    for item in node.items() {
        edges.extend(if item.is_map() { spaced(&item)? } else { vec![item.number()?] });
        check_count("edges", edges.len(), MOST_BINS + 1).map_err(|cause| node.fault(cause))?;
    }
    edges.dedup();
    match edges.len() >= 2 && edges.is_sorted() {
        true => Ok(edges),
        false => Err(node.fault("an axis needs two or more edges in rising order")),
    }
}

fn spaced(node: &Node<'_>) -> Result<Vec<f64>, FileError> {
    let (range, is_linear) = match (node.get("linspace").given(), node.get("logspace").given()) {
        (Some(range), _) => (range, true),
        (_, Some(range)) => (range, false),
        _ => return Err(node.fault("a range of edges must be a linspace or a logspace")),
    };
    let (low, high) = (range.get("low").number()?, range.get("up").number()?);
    let count = range.get("nb").whole()?;
    if !((1..=MOST_BINS as i32).contains(&count) && low < high && (is_linear || low > 0.0)) {
        return Err(range.fault(format_args!(
            "nb must be from 1 to {MOST_BINS}, low must be below up, and a logspace must be positive"
        )));
    }
    // MaCh3's own rounding, which decides for an event that is on an edge.
    let mut edges = vec![low];
    for i in 1..count {
        edges.push(match is_linear {
            true => edges[edges.len() - 1] + (high - low) / f64::from(count),
            false => {
                let width = (high.log10() - low.log10()) / f64::from(count);
                10_f64.powf(low.log10() + f64::from(i) * width)
            }
        });
    }
    edges.push(high);
    Ok(edges)
}

/// A range on each axis.
type Box = Vec<[f64; 2]>;

fn boxes(node: &Node<'_>, axes: usize, base: &Path) -> Result<Vec<Box>, FileError> {
    let read = |list: &Node<'_>| {
        let one = |bin: &Node<'_>| match bin.items() {
            ranges if ranges.len() == axes => ranges.iter().map(Node::range).collect(),
            _ => Err(bin.fault(format_args!("a bin needs a range for each of {axes} variables"))),
        };
        match list.items() {
            bins if bins.is_empty() => Err(list.fault("it must list one or more bins")),
            bins => bins.iter().map(one).collect(),
        }
    };
    if !node.is_map() {
        return read(node);
    }
    let other = Document::read(&base.join(node.get("File").text()?))?;
    read(&other.top().get(&node.get("Key").text()?))
}

fn edges_of_boxes(boxes: &[Box], axis: usize) -> Vec<f64> {
    let mut edges: Vec<_> = boxes.iter().flat_map(|own| own[axis]).collect();
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    edges
}

/// The box that covers each cell, if any.
fn paint(boxes: &[Box], all: &[Vec<f64>], cells: usize) -> Result<Vec<u32>, String> {
    let mut bins = vec![NO_BIN; cells];
    for (bin, own) in boxes.iter().enumerate() {
        let (mut covered, mut stride) = (vec![0], 1);
        for (ends, edges) in own.iter().zip(all) {
            let [low, high] = ends.map(|end| edges.partition_point(|&edge| edge < end));
            let slab = |i: usize| covered.iter().map(move |cell| cell + i * stride);
            covered = (low..high).flat_map(slab).collect();
            stride *= edges.len() - 1;
        }
        for cell in covered {
            match std::mem::replace(&mut bins[cell], bin as u32) {
                NO_BIN => {}
                other => return Err(format!("bins {other} and {bin} overlap")),
            }
        }
    }
    Ok(bins)
}
