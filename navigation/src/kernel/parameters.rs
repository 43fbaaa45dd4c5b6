//! A track's parameters on a surface, and their covariance.

use navray_core::algebra::{Matrix6, Vector6};
use navray_core::{Real, Record};

/// A track on a surface. The order of the fields is that of covariances and Jacobians.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct BoundParameters<R> {
    /// The first coordinate of the surface's [`Frame`](navray_geometry::shape::Frame).
    pub loc0: R,
    /// The second one.
    pub loc1: R,
    /// The global azimuth of the direction.
    pub phi: R,
    /// The global polar angle of the direction.
    pub theta: R,
    /// Charge over momentum, in e/GeV; 1/p for a neutral particle.
    pub qop: R,
    /// In mm (c = 1).
    pub time: R,
}

impl<R: Real> BoundParameters<R> {
    /// The fields as a vector.
    #[inline(always)]
    pub fn vector(&self) -> Vector6<R> {
        Vector6::new(self.loc0, self.loc1, self.phi, self.theta, self.qop, self.time)
    }

    /// The same in another precision.
    pub fn cast<S: Real>(&self) -> BoundParameters<S> {
        self.vector().map(|value| S::of(value.to_f64())).into()
    }
}

impl<R: Real> From<Vector6<R>> for BoundParameters<R> {
    #[inline(always)]
    fn from(vector: Vector6<R>) -> Self {
        let [loc0, loc1, phi, theta, qop, time] = vector.into();
        Self { loc0, loc1, phi, theta, qop, time }
    }
}

/// The symmetric covariance of [`BoundParameters`]. Index it by `(row, column)`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Covariance<R> {
    /// The upper triangle by rows: c00, c01, ... c05, c11, ... c55.
    pub upper: [R; 21],
}

#[inline(always)]
fn place((row, column): (usize, usize)) -> usize {
    let (low, high) = (row.min(column), row.max(column));
    assert!(high < 6);
    low * (11 - low) / 2 + high
}

impl<R> core::ops::Index<(usize, usize)> for Covariance<R> {
    type Output = R;

    #[inline(always)]
    fn index(&self, entry: (usize, usize)) -> &R {
        &self.upper[place(entry)]
    }
}

impl<R> core::ops::IndexMut<(usize, usize)> for Covariance<R> {
    #[inline(always)]
    fn index_mut(&mut self, entry: (usize, usize)) -> &mut R {
        &mut self.upper[place(entry)]
    }
}

/// Runs `$body` for each index below 6. Unlike a loop it is sure to unroll, so that matrices stay
/// in registers.
macro_rules! for_six {
    ($index:ident, $body:expr) => {
        for_six!(@each $index, $body, 0 1 2 3 4 5)
    };
    (@each $index:ident, $body:expr, $($value:literal)+) => {{
        $({
            let $index: usize = $value;
            $body;
        })+
    }};
}
pub(crate) use for_six;

impl<R: Real> Covariance<R> {
    /// No correlations, and these standard deviations.
    #[inline(always)]
    pub fn from_sigmas(sigmas: [R; 6]) -> Self {
        let mut covariance = Self::default();
        for_six!(i, covariance[(i, i)] = sigmas[i] * sigmas[i]);
        covariance
    }

    /// The upper triangle of `matrix`.
    #[inline(always)]
    pub fn from_matrix(matrix: &Matrix6<R>) -> Self {
        let mut covariance = Self::default();
        for_six!(
            row,
            for_six!(
                column,
                covariance[(row, column)] = matrix.data.0[row.max(column)][row.min(column)]
            )
        );
        covariance
    }

    /// The whole matrix.
    #[inline(always)]
    pub fn matrix(&self) -> Matrix6<R> {
        let mut columns = [[R::ZERO; 6]; 6];
        for_six!(row, for_six!(column, columns[column][row] = self[(row, column)]));
        columns.into()
    }

    /// Whether all is finite and no variance is negative.
    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        let mut valid = true;
        for i in 0..21 {
            valid &= self.upper[i].is_finite();
        }
        for_six!(i, valid &= self[(i, i)] >= R::ZERO);
        valid
    }

    /// The same in another precision.
    pub fn cast<S: Real>(&self) -> Covariance<S> {
        Covariance { upper: self.upper.map(|entry| S::of(entry.to_f64())) }
    }
}

navray_core::lanewise!(BoundParameters { loc0, loc1, phi, theta, qop, time });
navray_core::lanewise!(Covariance { upper });
