//! Shifts, cuts and bins.
//!
//! Events with the same class, probability, shifts and unshifted bin are a group. A vector's *reach*
//! is the length of its shift parameters, in units of their errors, and an event's *margin* is the
//! least reach that could take it over an edge or a cut. A group's events are sorted by margin, so
//! only the first few need be looked at: the sum of the others is stored.

use navray_core::{DeviceCopy, Kernel, Record, View};
use navray_splines::parts::{Sums, last_where};
use navray_splines::{NO_BIN, Prediction};

use crate::kernel::factors::Inputs;

/// The row of the inputs that has the reach.
pub const REACH: u32 = 0;

/// The places in an event's numbers. After them, each of its variables has its unshifted value and
/// then a coefficient for each of its shifts.
pub const MARGIN: u32 = 0;
pub const WEIGHT: u32 = 1;
/// The sum of the weights of the group's later events, and then of their squares.
pub const LATER: u32 = 2;
pub const HEAD: u32 = 4;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Group {
    /// Of all its events, with the weights that they have before any parameter, but positive.
    pub total: Prediction,
    /// That of its first event.
    pub margin: f64,
    /// Of its events' weights.
    pub sign: f64,
    /// The rows of the table of weights that it is multiplied by: its class and its probability.
    pub rows: [u32; 2],
    /// Where its events' numbers begin and end. An event that nothing can move has none.
    pub numbers: [u32; 2],
}

/// The groups that one thread fills. They have the same sample, bin and shifts.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Chunk {
    pub groups: [u32; 2],
    pub variables: [u32; 2],
    /// Where its events are before any shift; perhaps [`NO_BIN`].
    pub bin: u32,
    /// Its place in [`Events::bins`], as far as the variables that are not shifted give it.
    pub cell: u32,
    /// The numbers of one event.
    pub stride: u32,
    pub unused: u32,
}

/// A shifted variable that is cut on or binned.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Variable {
    /// It must be from the first to below the second.
    pub range: [f64; 2],
    /// A range of [`Events::shifts`].
    pub shifts: [u32; 2],
    /// The first of its bins' lower edges in [`Events::edges`], and their number.
    pub edges: [u32; 2],
    /// The cells from one of its bins to the next.
    pub stride: u32,
    pub unused: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Events<'a> {
    pub chunks: View<'a, Chunk>,
    pub groups: View<'a, Group>,
    pub numbers: View<'a, f64>,
    pub variables: View<'a, Variable>,
    /// The rows of the inputs with the shift parameters' values.
    pub shifts: View<'a, u32>,
    pub edges: View<'a, f64>,
    /// The bin of each cell of each sample's grid.
    pub bins: View<'a, u32>,
}

impl Events<'_> {
    /// Hands `take` the bin and the weight of each event of a group that the vector might have
    /// moved, and returns the total of the others.
    #[inline(always)]
    pub fn shift(
        &self,
        (chunk, group): (&Chunk, &Group),
        (inputs, vector): (Inputs<'_>, u32),
        mut take: impl FnMut(u32, f64),
    ) -> Prediction {
        let reach = inputs.at(REACH, vector);
        if group.margin > reach || group.numbers[0] == group.numbers[1] {
            return group.total;
        }
        let mut event = group.numbers[0];
        loop {
            take(self.bin(chunk, event + HEAD, inputs, vector), self.numbers.at(event + WEIGHT));
            let next = event + chunk.stride;
            if next == group.numbers[1] || self.numbers.at(next + MARGIN) > reach {
                let later = event + LATER;
                let (sum, squares) = (self.numbers.at(later), self.numbers.at(later + 1));
                return Prediction { sum, squares };
            }
            event = next;
        }
    }

    #[inline(always)]
    fn bin(&self, chunk: &Chunk, mut number: u32, inputs: Inputs<'_>, vector: u32) -> u32 {
        let (mut cell, mut is_inside) = (chunk.cell, true);
        for variable in chunk.variables[0]..chunk.variables[1] {
            let Variable { range, shifts, edges, stride, .. } = self.variables.at(variable);
            let mut value = self.numbers.at(number);
            for shift in shifts[0]..shifts[1] {
                number += 1;
                value += inputs.at(self.shifts.at(shift), vector) * self.numbers.at(number);
            }
            number += 1;
            is_inside &= (range[0] <= value) & (value < range[1]);
            cell += stride
                * last_where(
                    edges[1],
                    #[inline(always)]
                    |bin| self.edges.at(edges[0] + bin) <= value,
                );
        }
        core::hint::select_unpredictable(is_inside, self.bins.at(cell), NO_BIN)
    }
}

/// One index for each chunk and vector. A chunk is summed in order, and the chunks exactly.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Fill<'a> {
    pub events: Events<'a>,
    pub inputs: Inputs<'a>,
    /// As \[row\]\[vector\].
    pub weights: View<'a, f64>,
    pub sums: Sums<'a>,
}

/// What a chunk has given one bin so far.
#[derive(Clone, Copy)]
struct Part {
    bin: u32,
    total: Prediction,
}

impl Part {
    #[inline(always)]
    fn new(bin: u32) -> Self {
        Self { bin, total: Prediction::default() }
    }

    #[inline(always)]
    fn add_if_in(&mut self, bin: u32, weight: f64) {
        // A mask, since a processor could not predict a branch.
        let own = f64::from_bits(weight.to_bits() & u64::from(bin == self.bin).wrapping_neg());
        self.total.sum += own;
        self.total.squares += own * own;
    }
}

impl Fill<'_> {
    #[inline(always)]
    fn flush(&self, part: Part, vector: u32) {
        if part.bin != NO_BIN {
            self.sums.add(part.bin, vector, part.total);
        }
    }
}

impl Kernel for Fill<'_> {
    /// Threads differ much in length, so small blocks share the multiprocessors out better.
    const BLOCK_THREADS: u32 = 64;

    #[inline(always)]
    fn run(&self, index: u32) {
        let (events, vectors) = (&self.events, self.inputs.vectors);
        let (chunk, vector) = (events.chunks.at(index / vectors), index % vectors);
        // Most events that move go to a neighbour, so two more bins are kept in registers.
        let mut home = Part::new(chunk.bin);
        let (mut below, mut above) = (Part::new(NO_BIN), Part::new(NO_BIN));
        for group in chunk.groups[0]..chunk.groups[1] {
            let group = events.groups.at(group);
            let factor = group.sign
                * self.weights.at(group.rows[0] * vectors + vector)
                * self.weights.at(group.rows[1] * vectors + vector);
            // NaN is let through, so that it shows in the result.
            if factor <= 0.0 {
                continue;
            }
            let rest = events.shift(
                (&chunk, &group),
                (self.inputs, vector),
                #[inline(always)]
                |bin, weight| {
                    if (bin != home.bin) & (bin != below.bin) & (bin != above.bin) & (bin != NO_BIN)
                    {
                        let is_below = bin < home.bin;
                        self.flush(if is_below { below } else { above }, vector);
                        below = if is_below { Part::new(bin) } else { below };
                        above = if is_below { above } else { Part::new(bin) };
                    }
                    home.add_if_in(bin, weight * factor);
                    below.add_if_in(bin, weight * factor);
                    above.add_if_in(bin, weight * factor);
                },
            );
            home.total.sum += rest.sum * factor;
            home.total.squares += rest.squares * (factor * factor);
        }
        self.flush(home, vector);
        self.flush(below, vector);
        self.flush(above, vector);
    }
}
