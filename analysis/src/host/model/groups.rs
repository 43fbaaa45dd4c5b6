//! Sorts events into the groups and chunks of [`fill`](crate::kernel::fill).

use std::collections::HashMap;

use navray_splines::parts::MOST_TERMS;
use navray_splines::{NO_BIN, Prediction, SplineError};

use super::weights::{Probability, UNIT, Weights};
use crate::host::error::check_count;
use crate::host::files::{Selection, bin_of};
use crate::kernel::fill::{Chunk, Group, HEAD, Variable};

/// The most work in a chunk, in units of one event. It is a balance between the atomic additions
/// that end a chunk, which a CPU feels, and the length of a GPU's longest thread.
const CHUNK_COST: usize = 192;
const GROUP_COST: usize = 3;
/// More than any rounding in a shift or a reach, as a part of it.
const ROUNDING: f64 = 1e-10;

/// A variable that a sample bins or cuts on.
pub struct Dimension {
    pub variable: String,
    /// What its axis and its cuts allow.
    pub range: [f64; 2],
    /// Just the range's ends, if it is not binned.
    edges: Vec<f64>,
    first_edge: u32,
    stride: u32,
}

/// One parameter's shift of one variable of an event.
#[derive(Clone, Copy)]
pub struct Term {
    pub row: u32,
    pub error: f64,
    pub coefficient: f64,
}

/// What rates are broken down by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub sample: u32,
    pub channel: u32,
    pub mode: u32,
}

pub struct Event {
    pub label: Label,
    pub class: u32,
    pub probability: Option<Probability>,
    pub weight: f64,
}

/// Where an event is, and how it can move.
pub struct Position {
    /// A place among the sorter's `chunks`.
    kind: u32,
    margin: f64,
    numbers: Vec<f64>,
}

/// What the events of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    kind: u32,
    class: u32,
    probability: Option<Probability>,
    label: Label,
    is_negative: bool,
}

struct Entry {
    key: Key,
    margin: f64,
    weight: f64,
    first_number: usize,
}

/// The tables of [`Events`](crate::kernel::fill::Events).
#[derive(Default)]
pub struct Groups {
    pub chunks: Vec<Chunk>,
    pub groups: Vec<Group>,
    pub numbers: Vec<f64>,
    pub variables: Vec<Variable>,
    pub shifts: Vec<u32>,
    pub edges: Vec<f64>,
    pub bins: Vec<u32>,
    /// Of each group.
    pub labels: Vec<Label>,
}

#[derive(Default)]
pub struct Sorter {
    tables: Groups,
    entries: Vec<Entry>,
    numbers: Vec<f64>,
    /// A chunk without groups for each combination of bin, cell and shifts, and its place by those.
    chunks: Vec<Chunk>,
    known: HashMap<Vec<u32>, u32>,
    /// Of the present sample.
    first_cell: u32,
    first_entry: usize,
}

impl Sorter {
    /// The sample's axes, and then the other variables that it cuts on.
    pub fn begin_sample(&mut self, selection: &Selection) -> Vec<Dimension> {
        (self.first_cell, self.first_entry) = (self.tables.bins.len() as u32, self.entries.len());
        let first = selection.sample.bins.start as u32;
        self.tables.bins.extend(selection.bins.iter().map(|bin| bin.saturating_add(first)));
        let (mut all, mut stride) = (Vec::new(), 1);
        for axis in &selection.sample.axes {
            let (variable, edges) = (axis.variable.clone(), axis.edges.clone());
            let (range, first_edge) = ([edges[0], edges[edges.len() - 1]], self.tables.edges.len());
            self.tables.edges.extend(&edges);
            all.push(Dimension { variable, range, edges, first_edge: first_edge as u32, stride });
            stride *= axis.edges.len() as u32 - 1;
        }
        for &(ref variable, range) in &selection.cuts {
            match all.iter_mut().find(|own| own.variable == *variable) {
                Some(own) => own.range = [own.range[0].max(range[0]), own.range[1].min(range[1])],
                None => {
                    let (variable, edges) = (variable.clone(), range.to_vec());
                    all.push(Dimension { variable, range, edges, first_edge: 0, stride: 0 });
                }
            }
        }
        all
    }

    /// From each dimension's unshifted value and its shifts. `None` if it can never be in a bin.
    pub fn locate(&mut self, all: &[Dimension], values: Vec<(f64, Vec<Term>)>) -> Option<Position> {
        // The reach at which it could leave its bin, or, if it is outside, come in.
        let (mut leaves, mut enters) = (f64::INFINITY, None::<f64>);
        let (mut cell, mut fixed_cell) = (self.first_cell, self.first_cell);
        let (mut key, mut numbers) = (Vec::new(), Vec::new());
        for (own, &(value, ref terms)) in all.iter().zip(&values) {
            // By Cauchy and Schwarz, the shift is at most this times the reach.
            let speed = terms.iter().fold(0.0, |sum, it| (it.coefficient * it.error).hypot(sum));
            let margin = |distance: f64| match speed {
                0.0 => f64::INFINITY,
                _ => ((distance - ROUNDING * value.abs()) / speed * (1.0 - ROUNDING)).max(0.0),
            };
            let [low, high] = own.range;
            if let Some(bin) = bin_of(&own.edges, value).filter(|_| low <= value && value < high) {
                let (low, high) = (own.edges[bin].max(low), own.edges[bin + 1].min(high));
                leaves = leaves.min(margin((value - low).min(high - value)));
                cell += own.stride * bin as u32;
                fixed_cell += if terms.is_empty() { own.stride * bin as u32 } else { 0 };
            } else {
                enters = Some(margin((low - value).max(value - high)).max(enters.unwrap_or(0.0)));
            }
            key.extend([terms.len() as u32].into_iter().chain(terms.iter().map(|it| it.row)));
            if !terms.is_empty() {
                numbers.extend([value].into_iter().chain(terms.iter().map(|it| it.coefficient)));
            }
        }
        let (bin, margin) =
            enters.map_or((self.tables.bins[cell as usize], leaves), |it| (NO_BIN, it));
        if bin == NO_BIN && margin == f64::INFINITY {
            return None;
        }
        key.extend([bin, fixed_cell]);
        let kind = *self.known.entry(key).or_insert_with(|| {
            let Groups { variables, shifts, .. } = &mut self.tables;
            let first = variables.len() as u32;
            for (own, (_, terms)) in all.iter().zip(&values).filter(|(_, it)| !it.1.is_empty()) {
                let ends = [shifts.len() as u32, (shifts.len() + terms.len()) as u32];
                shifts.extend(terms.iter().map(|term| term.row));
                let (edges, stride) = ([own.first_edge, own.edges.len() as u32 - 1], own.stride);
                variables.push(Variable {
                    range: own.range,
                    shifts: ends,
                    edges,
                    stride,
                    unused: [0; 3],
                });
            }
            let (variables, stride) =
                ([first, variables.len() as u32], HEAD + numbers.len() as u32);
            self.chunks.push(Chunk {
                groups: [0; 2],
                variables,
                bin,
                cell: fixed_cell,
                stride,
                unused: 0,
            });
            self.chunks.len() as u32 - 1
        });
        Some(Position { kind, margin, numbers })
    }

    pub fn add(&mut self, event: Event, position: Position) -> Result<(), SplineError> {
        let (Event { label, class, probability, weight }, kind) = (event, position.kind);
        if weight != 0.0 {
            self.entries.push(Entry {
                key: Key { kind, class, probability, label, is_negative: weight < 0.0 },
                margin: position.margin,
                weight: weight.abs(),
                first_number: self.numbers.len(),
            });
            self.numbers.extend(position.numbers);
        }
        // At worst, each event is a term of one exact sum.
        check_count("events in a sample", self.entries.len() - self.first_entry, MOST_TERMS)
    }

    pub fn finish(mut self, weights: &Weights) -> Result<Groups, SplineError> {
        let numbers = self.numbers.len() + HEAD as usize * self.entries.len();
        check_count("numbers in the selected events", numbers, i32::MAX as usize)?;
        let (mut entries, first_rows) = (std::mem::take(&mut self.entries), weights.first_rows());
        entries.sort_by(|a, b| a.key.cmp(&b.key).then(a.margin.total_cmp(&b.margin)));
        let (mut kind, mut cost) = (None, 0);
        for mut rest in entries.chunk_by(|a, b| a.key == b.key) {
            let key = rest[0].key;
            let row = key.probability.map_or(UNIT, |(energy, bit)| {
                let earlier = weights.energies[energy as usize].channels & ((1 << bit) - 1);
                first_rows[energy as usize] + earlier.count_ones()
            });
            while !rest.is_empty() {
                let movable = rest.partition_point(|own| own.margin < f64::INFINITY);
                let (movable, len) = match CHUNK_COST - GROUP_COST {
                    most if movable > most => (most, most),
                    _ => (movable, rest.len()),
                };
                let groups = self.tables.groups.len() as u32;
                if kind != Some(key.kind) || cost + movable + GROUP_COST > CHUNK_COST {
                    let chunk = Chunk { groups: [groups; 2], ..self.chunks[key.kind as usize] };
                    self.tables.chunks.push(chunk);
                    (kind, cost) = (Some(key.kind), 0);
                }
                cost += movable + GROUP_COST;
                self.tables.chunks.last_mut().expect("one was begun").groups[1] += 1;
                self.add_group(&rest[..len], movable, [key.class, row]);
                rest = &rest[len..];
            }
        }
        Ok(self.tables)
    }

    /// Only the first `movable` events are kept apart.
    fn add_group(&mut self, entries: &[Entry], movable: usize, rows: [u32; 2]) {
        let (Entry { key, margin, .. }, first) = (&entries[0], self.tables.numbers.len());
        let stride = self.chunks[key.kind as usize].stride as usize;
        self.tables.numbers.resize(first + movable * stride, 0.0);
        let mut total = Prediction::default();
        for (place, own) in entries.iter().enumerate().rev() {
            if place < movable {
                let numbers = &mut self.tables.numbers[first + place * stride..][..stride];
                let (head, rest) = numbers.split_at_mut(HEAD as usize);
                head.copy_from_slice(&[own.margin, own.weight, total.sum, total.squares]);
                rest.copy_from_slice(&self.numbers[own.first_number..][..rest.len()]);
            }
            total.sum += own.weight;
            total.squares += own.weight * own.weight;
        }
        let numbers = [first as u32, self.tables.numbers.len() as u32];
        let sign = if key.is_negative { -1.0 } else { 1.0 };
        self.tables.groups.push(Group { total, margin: *margin, sign, rows, numbers });
        self.tables.labels.push(key.label);
    }
}
