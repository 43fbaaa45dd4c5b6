//! Curves of wavelength, three to a table, on the union of their own points.
//!
//! All tables share one grid of cells, 256 to an octave, which a wavelength's leading bits index.
//! A cell names the knot to search from, so most look-ups read one word and two knots.

use navray_core::{DeviceCopy, Precision, Real, Record, View};

const CELL_BITS: u32 = 8;
/// The cells cover 64 to 2048 nm. Other wavelengths search from the first or the last.
const FIRST_OCTAVE: u32 = 6;
const CELLS: u32 = 5 << CELL_BITS;
/// Set in the cells of a table that is linear in energy.
const IN_ENERGY: u32 = 1 << 31;
/// Every table has a knot at 0 and one beyond this, in nm.
const LONGEST: f64 = 1e12;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Knot<R: Real> {
    wavelength: R,
    values: [R; 3],
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Curves<'a, R: Real> {
    pub cells: View<'a, u32>,
    pub knots: View<'a, Knot<R>>,
}

#[inline(always)]
fn cell_of<R: Real>(wavelength: R) -> u32 {
    let (leading, bias) = match R::PRECISION {
        Precision::Single => ((wavelength.to_f64() as f32).to_bits() >> (23 - CELL_BITS), 127),
        Precision::Double => ((wavelength.to_f64().to_bits() >> (52 - CELL_BITS)) as u32, 1023),
    };
    leading.saturating_sub((bias + FIRST_OCTAVE) << CELL_BITS).min(CELLS - 1)
}

impl<R: Real> Curves<'_, R> {
    #[inline(always)]
    pub fn at(&self, table: u32, wavelength: R) -> [R; 3] {
        let wavelength = wavelength.clamp(R::MIN_POSITIVE, R::of(LONGEST));
        let cell = self.cells.at(table * CELLS + cell_of(wavelength));
        let mut next = (cell & !IN_ENERGY) + 1;
        let (mut blue, mut red) = (self.knots.at_or_last(next - 1), self.knots.at_or_last(next));
        while red.wavelength <= wavelength {
            next += 1;
            (blue, red) = (red, self.knots.at_or_last(next));
        }
        let (mut gone, mut left) = (wavelength - blue.wavelength, red.wavelength - wavelength);
        if cell & IN_ENERGY != 0 {
            (gone, left) = (gone * red.wavelength, left * blue.wavelength);
        }
        // From the nearer knot, so that a length of microns survives beside one of kilometres.
        let (mut values, part) =
            if gone < left { (blue.values, gone) } else { (red.values, -left) };
        let fraction = part * (gone + left).moderate_recip();
        for k in 0..3 {
            values[k] = fraction.mul_add(red.values[k] - blue.values[k], values[k]);
        }
        values
    }
}

#[cfg(feature = "std")]
pub(super) use packing::CurvePacker;

#[cfg(feature = "std")]
mod packing {
    use std::collections::HashMap;

    use navray_core::bytemuck::cast_slice;

    use super::*;
    use crate::model::{Axis, Curve};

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
                    [.., last]
                        if (last.wavelength, last.values) == (knot.wavelength, knot.values) => {}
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
}
