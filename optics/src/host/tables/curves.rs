//! Merges curves into the tables that kernels read.

use std::collections::HashMap;

use navray_core::Real;
use navray_core::bytemuck::cast_slice;

use crate::host::model::curve::{Axis, Curve};
use crate::kernel::tables::curves::{CELL_BITS, CELLS, FIRST_OCTAVE, IN_ENERGY, Knot, LONGEST};

/// Stands for an infinite length.
const LARGEST: f64 = 1e30;

#[derive(Default)]
pub struct CurvePacker<R: Real> {
    pub cells: Vec<u32>,
    pub knots: Vec<Knot<R>>,
    /// Detectors often give each of thousands of sensors its own copy of one surface.
    shared: HashMap<(bool, Vec<u8>), u32>,
}

impl<R: Real> CurvePacker<R> {
    /// Adds a table of up to three curves, and returns its number, which is the next.
    pub fn push(&mut self, curves: &[&Curve]) -> u32 {
        let (in_energy, knots) = merge(curves);
        self.append(in_energy, &knots)
    }

    /// The number of a table of these curves, which is added if there is none.
    pub fn share(&mut self, curves: &[&Curve]) -> u32 {
        let (in_energy, knots) = merge::<R>(curves);
        let key = (in_energy, cast_slice(&knots).to_vec());
        if let Some(&table) = self.shared.get(&key) {
            return table;
        }
        let table = self.append(in_energy, &knots);
        self.shared.insert(key, table);
        table
    }

    fn append(&mut self, in_energy: bool, knots: &[Knot<R>]) -> u32 {
        let table = self.cells.len() as u32 / CELLS;
        let first = self.knots.len() as u32 | if in_energy { IN_ENERGY } else { 0 };
        self.cells.push(first);
        self.cells.extend((1..CELLS).map(|cell| {
            let leading = cell + ((127 + FIRST_OCTAVE) << CELL_BITS);
            let edge = R::of(f32::from_bits(leading << (23 - CELL_BITS)).into());
            first + knots.partition_point(|knot| knot.wavelength <= edge) as u32 - 1
        }));
        self.knots.extend(knots);
        table
    }
}

/// Whether the table is linear in energy, and its knots.
fn merge<R: Real>(curves: &[&Curve]) -> (bool, Vec<Knot<R>>) {
    let in_energy = curves.iter().any(|curve| curve.axis() == Some(Axis::Energy));
    let mut places = vec![0.0, 2.0 * LONGEST];
    for curve in curves.iter().filter(|curve| curve.axis().is_some()) {
        places.extend(curve.points().iter().map(|point| point[0].min(LONGEST)));
        if in_energy && curve.axis() == Some(Axis::Wavelength) {
            places.extend(curve.points().windows(2).flat_map(|at| divide(at[0][0], at[1][0])));
        }
    }
    places.sort_by(f64::total_cmp);
    places.dedup();

    let curves: Vec<_> = curves.iter().map(|curve| curve.map(|v| v.min(LARGEST))).collect();
    let mut knots: Vec<Knot<R>> = Vec::new();
    for place in places {
        for side in [Curve::just_below, Curve::at] {
            let value = |k: usize| curves.get(k).map_or(R::ZERO, |c| R::of(side(c, place)));
            let knot = Knot { wavelength: R::of(place), values: [0, 1, 2].map(value) };
            match &mut knots[..] {
                [.., last] if (last.wavelength, last.values) == (knot.wavelength, knot.values) => {}
                // A flat stretch needs only its ends.
                [.., before, last] if [before.values, last.values] == [knot.values; 2] => {
                    *last = knot;
                }
                _ => knots.push(knot),
            }
        }
    }
    (in_energy, knots)
}

/// Places so close that a line in wavelength is one in energy too, within 1e-6 of its change
/// over an octave.
fn divide(blue: f64, red: f64) -> impl Iterator<Item = f64> {
    std::iter::successors(Some(blue), |place| Some(place * 1.001))
        .take_while(move |&place| place < red.min(LONGEST))
}
