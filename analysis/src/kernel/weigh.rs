//! The weights that many events share, once for each vector.

use navray_core::{DeviceCopy, Kernel, View, ViewMut};
use navray_splines::parts::Dual;

use crate::kernel::factors::{Classes, Inputs};
use crate::kernel::oscillation::Energy;

/// What an event's weight depends on. In a table of weights, each class has a row, and then each
/// probability.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Sources<'a> {
    pub classes: Classes<'a>,
    pub energies: View<'a, Energy>,
    /// The row of each energy's first probability.
    pub first_rows: View<'a, u32>,
}

/// One index for each energy and vector, and then for each class and vector.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Weigh<'a> {
    pub sources: Sources<'a>,
    pub inputs: Inputs<'a>,
    /// As \[row\]\[vector\].
    pub weights: ViewMut<'a, f64>,
}

impl Kernel for Weigh<'_> {
    #[inline(always)]
    fn run(&self, index: u32) {
        let (Sources { classes, energies, first_rows }, inputs) = (self.sources, self.inputs);
        let (item, vector) = (index / inputs.vectors, index % inputs.vectors);
        if let Some(class) = item.checked_sub(energies.len()) {
            let product = classes.product(class, inputs, vector);
            return self.weights.set(class * inputs.vectors + vector, product);
        }
        let (energy, mut row) = (energies.at(item), first_rows.at(item));
        energy.probabilities(
            #[inline(always)]
            |own| Dual::<0>::from(inputs.at(energy.row + own, vector)),
            #[inline(always)]
            |probability| {
                self.weights.set(row * inputs.vectors + vector, probability.value);
                row += 1;
            },
        );
    }
}
