//! Curves of wavelength, three to a table, on the union of their own points.
//!
//! All tables share one grid of cells, 256 to an octave, which a wavelength's leading bits index.
//! A cell names the knot to search from, so most look-ups read one word and two knots.

use navray_core::{DeviceCopy, Precision, Real, Record, View};

pub(crate) const CELL_BITS: u32 = 8;
/// The cells cover 64 to 2048 nm. Other wavelengths search from the first or the last.
pub(crate) const FIRST_OCTAVE: u32 = 6;
pub(crate) const CELLS: u32 = 5 << CELL_BITS;
/// Set in the cells of a table that is linear in energy.
pub(crate) const IN_ENERGY: u32 = 1 << 31;
/// Every table has a knot at 0 and one beyond this, in nm.
pub(crate) const LONGEST: f64 = 1e12;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Knot<R: Real> {
    pub(crate) wavelength: R,
    pub(crate) values: [R; 3],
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
