//! Opticks's multi-film tables.

use navray_core::{DeviceCopy, Real, Record, View};

/// The two halves of the whole range stop this far from a cosine of 0.
const GAP: f64 = 1e-6;

#[repr(C)]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct MultifilmRecord<R: Real> {
    pub wavelengths: [R; 2],
    pub cosines: [R; 2],
    pub window: [R; 2],
    pub rows: u32,
    pub columns: u32,
    pub first: u32,
    pub spare: u32,
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Multifilms<'a, R: Real> {
    pub records: View<'a, MultifilmRecord<R>>,
    pub values: View<'a, [f32; 4]>,
}

/// The interval of `count` even points from `low` to `high` that holds `x`, and how far along it.
#[inline(always)]
fn locate<R: Real>(x: R, [low, high]: [R; 2], count: u32) -> (u32, R) {
    let last = count as i32 - 1;
    let place =
        ((x - low) * (high - low).moderate_recip()).clamp(R::ZERO, R::ONE) * R::of_i32(last);
    let interval = place.to_i32().min(last - 1);
    (interval as u32, place - R::of_i32(interval))
}

impl<R: Real> Multifilms<'_, R> {
    /// Rs, Ts, Rp and Tp, linear in both arguments and constant beyond the table.
    #[inline(always)]
    pub fn at(&self, table: u32, wavelength: R, cosine: R) -> [R; 4] {
        let MultifilmRecord { wavelengths, cosines, window, rows, columns, first, .. } =
            self.records.at(table);
        let (offset, range, count) = if cosine > window[0] && cosine < window[1] {
            (rows * columns, window, columns)
        } else if cosine < R::ZERO {
            (0, [cosines[0], R::of(-GAP)], columns / 2)
        } else {
            (columns / 2, [R::of(GAP), cosines[1]], columns / 2)
        };
        let (row, down) = locate(wavelength, wavelengths, rows);
        let (column, across) = locate(cosine, range, count);
        let mut sum = [R::ZERO; 4];
        for corner in 0..4 {
            let (i, j) = (corner / 2, corner % 2);
            let weight = if i == 0 { R::ONE - down } else { down }
                * if j == 0 { R::ONE - across } else { across };
            let values = self.values.at(first + offset + (row + i) * columns + column + j);
            for k in 0..4 {
                sum[k] = weight.mul_add(R::of(values[k].into()), sum[k]);
            }
        }
        sum
    }
}
