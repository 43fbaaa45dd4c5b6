//! The square-root information filter (Bierman, "Factorization Methods for Discrete Sequential
//! Estimation", chapters 5, 6 and 10).
//!
//! It needs no prior, and only ever rotates rows. So it never subtracts one large variance from
//! another, and `f32` is enough however little is known at the start.

use navray_core::lanes::Number;

use super::for_five;

/// An equation for a deviation from the trajectory, whose error is 1: five factors, and then the
/// right-hand side.
pub type Row<N> = [N; 6];

/// All that some measurements say about a deviation.
pub type Information<N> = [Row<N>; 5];

/// The weight of a belief in no deviation that only keeps a pivot from being zero.
pub const NEGLIGIBLE: f64 = 1e-9;

/// How a deviation at one site leads to that at the next.
#[derive(Clone, Copy)]
pub struct Transfer<N> {
    /// The Jacobian's rows for the position and the direction.
    pub rows: [[N; 5]; 4],
    /// The only entry of its last row.
    pub growth: N,
}

navray_core::lanewise!(Transfer { rows, growth });

/// The sum of the products of the first five entries.
#[inline(always)]
pub fn dot5<N: Number, const LEN: usize>(row: &[N; LEN], vector: &[N; 5]) -> N {
    let mut sum = row[0] * vector[0];
    for k in 1..5 {
        sum = row[k].mul_add(vector[k], sum);
    }
    sum
}

#[inline(always)]
fn columns_dot<N: Number, const ROWS: usize>(rows: &[Row<N>; ROWS], a: usize, b: usize) -> N {
    let mut sum = rows[0][a] * rows[0][b];
    for i in 1..ROWS {
        sum = rows[i][a].mul_add(rows[i][b], sum);
    }
    sum
}

/// The upper triangle that says what both sets of rows do, and the χ² that no deviation explains.
/// Each deviation is also believed to be zero, with the weight that `damping` gives. `ALL` is the
/// number of rows.
///
/// This is the modified Gram-Schmidt method, which does not mind rows of very different weights.
#[inline(always)]
pub fn combine<N: Number, const MORE: usize, const ALL: usize>(
    known: &Information<N>,
    more: &[Row<N>; MORE],
    damping: &[N; 5],
) -> (Information<N>, N) {
    const { assert!(ALL == 5 + MORE) };
    let (mut rows, mut triangle) = ([known[0]; ALL], [[N::ZERO; 6]; 5]);
    for_five!(i, {
        rows[i] = known[i];
        if i < MORE {
            rows[(5 + i) % ALL] = more[i % MORE];
        }
    });
    // The rows of the damping fill in as the others do.
    let mut damped = [[N::ZERO; 6]; 5];
    for_five!(j, {
        damped[j][j] = damping[j];
        let mut square = columns_dot(&rows, j, j);
        for i in 0..j + 1 {
            square = damped[i][j].mul_add(damped[i][j], square);
        }
        triangle[j][j] = square.moderate_sqrt();
        let inverse = triangle[j][j].moderate_recip();
        for_five!(before, {
            let l = before + 1;
            if l > j {
                let mut sum = columns_dot(&rows, j, l);
                for i in 0..j {
                    sum = damped[i][j].mul_add(damped[i][l], sum);
                }
                triangle[j][l] = sum * inverse;
                let share = -(triangle[j][l] * inverse);
                for i in 0..ALL {
                    rows[i][l] = share.mul_add(rows[i][j], rows[i][l]);
                }
                for i in 0..j + 1 {
                    damped[i][l] = share.mul_add(damped[i][j], damped[i][l]);
                }
            }
        });
    });
    (triangle, columns_dot(&rows, 5, 5) + columns_dot(&damped, 5, 5))
}

/// Takes `known` across a random change of one parameter with the width `sigma`. Returns the row
/// that gives the best value of that change: its last entry, less the others times the deviation
/// on the new side.
#[inline(always)]
pub fn forget<N: Number>(known: &mut Information<N>, parameter: usize, sigma: N) -> Row<N> {
    let variance = sigma * sigma;
    let total = variance.mul_add(columns_dot(known, parameter, parameter), N::ONE);
    let root = total.moderate_sqrt();
    let inverse = root.moderate_recip();
    let (to_gain, to_share) =
        (variance * inverse * inverse, -(variance * (total + root).moderate_recip()));
    let mut gain = [N::ZERO; 6];
    for l in 0..6 {
        gain[l] = columns_dot(known, parameter, l);
    }
    for_five!(i, {
        let own = known[i][parameter];
        for l in 0..6 {
            known[i][l] = (own * to_share).mul_add(gain[l], known[i][l]);
        }
        // The same, but it does not cancel where the change is much wider than what was known.
        known[i][parameter] = own * inverse;
    });
    for l in 0..6 {
        gain[l] = gain[l] * to_gain;
    }
    gain
}

/// The deviation that a triangle gives.
#[inline(always)]
pub fn solve<N: Number>(triangle: &Information<N>) -> [N; 5] {
    let mut deviation = [N::ZERO; 5];
    for_five!(from_last, {
        let (i, mut sum) = (4 - from_last, triangle[4 - from_last][5]);
        for l in i + 1..5 {
            sum = (-triangle[i][l]).mul_add(deviation[l], sum);
        }
        deviation[i] = sum * triangle[i][i].moderate_recip();
    });
    deviation
}

/// How the sum with these `factors` depends on a triangle's five independent errors. The dot
/// product of two of these is their sums' covariance.
#[inline(always)]
pub fn errors_of<N: Number>(triangle: &Information<N>, mut factors: [N; 5]) -> [N; 5] {
    for_five!(j, {
        for i in 0..j {
            factors[j] = (-triangle[i][j]).mul_add(factors[i], factors[j]);
        }
        factors[j] = factors[j] * triangle[j][j].moderate_recip();
    });
    factors
}

/// A triangle's factors, by rows.
#[inline(always)]
pub fn packed<N: Number>(triangle: &Information<N>) -> [N; 15] {
    let mut entries = [N::ZERO; 15];
    for_five!(i, for_five!(j, entries[place(i, j)] = triangle[i.min(j)][i.max(j)]));
    entries
}

/// The triangle with these factors.
#[inline(always)]
pub fn unpacked<N: Number>(entries: &[N; 15]) -> Information<N> {
    let mut triangle = [[N::ZERO; 6]; 5];
    for_five!(i, for_five!(j, triangle[i.min(j)][i.max(j)] = entries[place(i, j)]));
    triangle
}

#[inline(always)]
fn place(i: usize, j: usize) -> usize {
    i.min(j) * (9 - i.min(j)) / 2 + i.max(j)
}

impl<N: Number> Transfer<N> {
    /// The deviation at the later site.
    #[inline(always)]
    pub fn apply(&self, deviation: &[N; 5]) -> [N; 5] {
        let [a, b, c, d] = &self.rows;
        let qop = self.growth * deviation[4];
        [dot5(a, deviation), dot5(b, deviation), dot5(c, deviation), dot5(d, deviation), qop]
    }

    /// Turns what is `known` of the deviation at the later site into the same of the earlier one.
    #[inline(always)]
    pub fn pull_back(&self, known: &mut Information<N>) {
        for_five!(i, {
            let old = known[i];
            for l in 0..5 {
                let mut sum = old[0] * self.rows[0][l];
                for k in 1..4 {
                    sum = old[k].mul_add(self.rows[k][l], sum);
                }
                known[i][l] = sum;
            }
            known[i][4] = old[4].mul_add(self.growth, known[i][4]);
        });
    }

    /// From the later site to the earlier one. By Liouville's theorem the determinant is near 1,
    /// so cofactors do, and need no pivots.
    #[inline(always)]
    pub fn inverse(&self) -> Self {
        let (mut rows, growth) = (self.rows, self.growth.moderate_recip());
        for_five!(
            i,
            for_five!(
                j,
                if i < 4 && j < 4 {
                    rows[j % 4][i] = self.cofactor(i, j);
                }
            )
        );
        let mut determinant = N::ZERO;
        for j in 0..4 {
            determinant = self.rows[0][j].mul_add(rows[j][0], determinant);
        }
        let scale = determinant.moderate_recip();
        for i in 0..4 {
            let mut by_qop = N::ZERO;
            for j in 0..4 {
                rows[i][j] = rows[i][j] * scale;
                by_qop = rows[i][j].mul_add(self.rows[j][4], by_qop);
            }
            rows[i][4] = -(by_qop * growth);
        }
        Self { rows, growth }
    }

    #[inline(always)]
    fn cofactor(&self, row: usize, column: usize) -> N {
        let [a, b, c] =
            [self.rows[(row + 1) % 4], self.rows[(row + 2) % 4], self.rows[(row + 3) % 4]];
        let [x, y, z] = [(column + 1) % 4, (column + 2) % 4, (column + 3) % 4];
        let minor = a[x].mul_add(
            b[y].mul_add(c[z], -(b[z] * c[y])),
            a[y].mul_add(
                b[z].mul_add(c[x], -(b[x] * c[z])),
                a[z] * b[x].mul_add(c[y], -(b[y] * c[x])),
            ),
        );
        if (row + column).is_multiple_of(2) { minor } else { -minor }
    }
}

/// Turns what is `known` of a deviation into the same of that deviation less `defect`.
#[inline(always)]
pub fn shift<N: Number>(known: &mut Information<N>, defect: &[N; 5], sign: N) {
    for_five!(i, known[i][5] = (-sign).mul_add(dot5(&known[i], defect), known[i][5]));
}
