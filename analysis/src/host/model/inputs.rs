//! What the host derives from a vector for the kernels: a few numbers for each parameter.

use std::collections::HashMap;

use navray_splines::parts::Dual;

use crate::host::oscillator::Oscillation;
use crate::kernel::fill::REACH;
use crate::kernel::oscillation::{PARAMETERS, ROWS};

/// A calculation, with the place of each of its parameters.
#[derive(Clone, PartialEq)]
pub struct Oscillator {
    pub oscillation: Oscillation,
    pub parameters: Vec<usize>,
}

impl Oscillator {
    fn inputs<const N: usize>(&self, values: &[f64]) -> [Dual<N>; ROWS as usize] {
        let value = |own: usize| self.parameters.get(own).map_or(0.0, |&place| values[place]);
        self.oscillation.inputs(std::array::from_fn(|own| Dual::variable(value(own), own)))
    }
}

pub struct Shift {
    pub parameter: usize,
    error: f64,
    row: u32,
}

/// The splines of one parameter that have the same knots.
struct Series {
    parameter: usize,
    /// Where each segment's t is 0.
    origins: Vec<f64>,
    row: u32,
}

/// Hands out the rows of the inputs, and fills them.
pub struct InputRows {
    pub count: u32,
    pub shifts: Vec<Shift>,
    series: Vec<Series>,
    known_series: HashMap<(usize, Vec<u64>), u32>,
    /// With their first rows.
    pub oscillators: Vec<(Oscillator, u32)>,
}

impl Default for InputRows {
    fn default() -> Self {
        let (shifts, series, known_series, oscillators) = Default::default();
        Self { count: REACH + 1, shifts, series, known_series, oscillators }
    }
}

impl InputRows {
    fn take(&mut self, rows: u32) -> u32 {
        self.count += rows;
        self.count - rows
    }

    pub fn shift(&mut self, parameter: usize, error: f64) -> u32 {
        let known = self.shifts.iter().find(|own| own.parameter == parameter).map(|own| own.row);
        known.unwrap_or_else(|| {
            let row = self.take(1);
            self.shifts.push(Shift { parameter, error, row });
            row
        })
    }

    /// A straight line has no knots.
    pub fn series(&mut self, parameter: usize, knots: &[f64]) -> u32 {
        let origins = knots.split_last().map_or(vec![0.0], |(_, origins)| origins.to_vec());
        let key = (parameter, origins.iter().map(|x| x.to_bits()).collect());
        self.known_series.get(&key).copied().unwrap_or_else(|| {
            let row = self.take(2);
            self.series.push(Series { parameter, origins, row });
            self.known_series.insert(key, row);
            row
        })
    }

    pub fn oscillator(&mut self, oscillator: Oscillator) -> u32 {
        let known = self.oscillators.iter().find(|own| own.0 == oscillator).map(|own| own.1);
        known.unwrap_or_else(|| {
            let row = self.take(ROWS);
            self.oscillators.push((oscillator, row));
            row
        })
    }

    /// Hands `set` each row with its number, for one vector.
    pub fn fill(&self, values: &[f64], mut set: impl FnMut(u32, f64)) {
        let mut square = 0.0;
        for &Shift { parameter, error, row } in &self.shifts {
            set(row, values[parameter]);
            square += (values[parameter] / error) * (values[parameter] / error);
        }
        set(REACH, square.sqrt());
        for Series { parameter, origins, row } in &self.series {
            // A knot belongs to the segment on its right.
            let value = values[*parameter];
            let segment = origins.partition_point(|&origin| origin <= value).saturating_sub(1);
            set(*row, value - origins[segment]);
            set(row + 1, segment as f64);
        }
        for (oscillator, first) in &self.oscillators {
            (*first..)
                .zip(oscillator.inputs::<0>(values))
                .for_each(|(row, own)| set(row, own.value));
        }
    }

    /// The derivatives of the oscillators' rows by their parameters.
    pub fn fill_tangents(&self, values: &[f64], tangents: &mut [[f64; PARAMETERS as usize]]) {
        for (oscillator, first) in &self.oscillators {
            let rows = tangents[*first as usize..].iter_mut();
            rows.zip(oscillator.inputs(values)).for_each(|(row, own)| *row = own.slopes);
        }
    }
}
