//! The exact gradient at one vector, by the chain rule from the bins back to the parameters.

use navray_core::warp::{self, LANES, Lanes};
use navray_core::{DeviceCopy, JaggedView, Kernel, View, ViewMut};
use navray_splines::parts::Dual;
use navray_splines::{NO_BIN, Prediction};

use crate::kernel::factors::Inputs;
use crate::kernel::fill::Events;
use crate::kernel::oscillation::PARAMETERS;
use crate::kernel::weigh::Sources;

/// One index for each chunk.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Pull<'a> {
    pub events: Events<'a>,
    pub inputs: Inputs<'a>,
    pub weights: View<'a, f64>,
    /// The derivatives of -ln L by each bin's sum and squares.
    pub slopes: View<'a, Prediction>,
    /// For each group, its part of the derivatives by its two rows of weights.
    pub terms: ViewMut<'a, f64>,
}

impl Kernel for Pull<'_> {
    const BLOCK_THREADS: u32 = LANES;

    #[inline(always)]
    fn run(&self, index: u32) {
        let chunk = self.events.chunks.at(index);
        for place in chunk.groups[0]..chunk.groups[1] {
            let group = self.events.groups.at(place);
            let own = [self.weights.at(group.rows[0]), self.weights.at(group.rows[1])];
            let (factor, mut pull) = (group.sign * own[0] * own[1], 0.0);
            let mut add = {
                #[inline(always)]
                |bin: u32, sum: f64, squares: f64| {
                    if bin != NO_BIN {
                        let slope = self.slopes.at(bin);
                        pull += slope.sum * sum + slope.squares * (2.0 * factor * squares);
                    }
                }
            };
            // At 0 the derivative is that of the side where the events count.
            if !(factor < 0.0) {
                let rest = self.events.shift(
                    (&chunk, &group),
                    (self.inputs, 0),
                    #[inline(always)]
                    |bin, weight| add(bin, weight, weight * weight),
                );
                add(chunk.bin, rest.sum, rest.squares);
            }
            self.terms.set(2 * place, group.sign * pull * own[1]);
            self.terms.set(2 * place + 1, group.sign * pull * own[0]);
        }
    }
}

/// Sums lists of terms in a fixed order. One warp for each list.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Gather<'a> {
    pub lists: JaggedView<'a, u32>,
    pub terms: View<'a, f64>,
    pub sums: ViewMut<'a, f64>,
}

impl Kernel for Gather<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let Some(row) = warp::leader(index) else { return };
        let list = self.lists.row(row);
        let parts = Lanes::new(
            #[inline(always)]
            |lane| {
                let (mut place, mut sum) = (lane.index(), 0.0);
                while place < list.len() {
                    sum += self.terms.at(list.at(place));
                    place += LANES;
                }
                sum
            },
        );
        let sum = parts.sum();
        warp::each_in(1, |_| self.sums.set(row, sum));
    }
}

/// One index for each energy and oscillation parameter, and then for each class.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Differentiate<'a> {
    pub sources: Sources<'a>,
    pub inputs: Inputs<'a>,
    /// The derivatives of the oscillators' rows of inputs, with their parameters in place of vectors.
    pub tangents: Inputs<'a>,
    /// The derivative of -ln L by each row of weights.
    pub pulls: View<'a, f64>,
    /// The parts of the gradient: one for each index of an energy, and then one for each factor.
    pub terms: ViewMut<'a, f64>,
}

impl Kernel for Differentiate<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let Sources { energies, first_rows, .. } = self.sources;
        if let Some(class) = index.checked_sub(energies.len() * PARAMETERS) {
            return self.differentiate_class(class, energies.len() * PARAMETERS);
        }
        let (item, parameter) = (index / PARAMETERS, index % PARAMETERS);
        let (energy, mut row, mut term) = (energies.at(item), first_rows.at(item), 0.0);
        energy.probabilities(
            #[inline(always)]
            |own| Dual {
                value: self.inputs.at(energy.row + own, 0),
                slopes: [self.tangents.at(energy.row + own, parameter)],
            },
            #[inline(always)]
            |probability| {
                term += self.pulls.at(row) * probability.slopes[0];
                row += 1;
            },
        );
        self.terms.set(index, term);
    }
}

impl Differentiate<'_> {
    /// Products from both ends need no division, so a factor may be 0.
    #[inline(always)]
    fn differentiate_class(&self, class: u32, first_term: u32) {
        let classes = self.sources.classes;
        let factors = classes.factors.row(class);
        let first = first_term + classes.factors.range(class).start;
        let (mut before, mut after) = (self.pulls.at(class), 1.0);
        for place in 0..factors.len() {
            let [weight, slope] = classes.evaluate(factors.at(place), self.inputs, 0);
            self.terms.set(first + place, before * slope);
            before *= weight;
        }
        for place in (0..factors.len()).rev() {
            self.terms.set(first + place, self.terms.at(first + place) * after);
            after *= classes.evaluate(factors.at(place), self.inputs, 0)[0];
        }
    }
}
