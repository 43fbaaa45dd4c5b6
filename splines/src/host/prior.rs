//! What is believed about the parameters beforehand.

use crate::host::error::SplineError;

/// A correlated Gaussian: -ln L = (x - mean)ᵀ C⁻¹ (x - mean) / 2.
#[derive(Clone, Debug, PartialEq)]
pub struct Prior {
    names: Vec<String>,
    means: Vec<f64>,
    /// The rows of the covariance's Cholesky factor, from the first element that is not 0 to the
    /// diagonal. Uncorrelated blocks therefore cost nothing for each other.
    factor: Vec<Vec<f64>>,
}

impl Prior {
    /// `covariance` has a row for each name, and must be symmetric and positive definite.
    pub fn new(
        names: Vec<String>,
        means: Vec<f64>,
        covariance: &[f64],
    ) -> Result<Self, SplineError> {
        let count = names.len();
        SplineError::check_length("means", means.len(), count)?;
        SplineError::check_length("elements of the covariance", covariance.len(), count * count)?;
        let mut factor: Vec<Vec<f64>> = Vec::new();
        for (i, name) in names.iter().enumerate() {
            let refuse = |fault| Err(SplineError::BadPrior { parameter: name.clone(), fault });
            let at = |i: usize, j: usize| covariance[i * count + j];
            if names[..i].contains(name) {
                return Err(SplineError::TwoParameters(name.clone()));
            }
            if !means[i].is_finite() {
                return refuse("mean is not finite");
            }
            let first = (0..i).find(|&j| at(i, j) != 0.0).unwrap_or(i);
            let mut row = Vec::new();
            for j in first..i {
                row.push(substitute(at(i, j), &factor[j], &row));
            }
            let pivot = at(i, i) - dot_of_ends(&row, &row);
            if !(pivot > 0.0 && pivot.is_finite()) {
                return refuse("covariance is not positive definite");
            }
            // Matrices from files have often been through single precision.
            if !(0..i).all(|j| (at(i, j) - at(j, i)).abs() <= 1e-6 * (at(i, i) * at(j, j)).sqrt()) {
                return refuse("covariance is not symmetric");
            }
            row.push(pivot.sqrt());
            factor.push(row);
        }
        Ok(Self { names, means, factor })
    }

    /// The parameters that it constrains.
    pub fn parameters(&self) -> &[String] {
        &self.names
    }

    /// Returns -ln L, and leaves in `pulls` the deviations in units of independent errors.
    pub(crate) fn nll(&self, values: impl Iterator<Item = f64>, pulls: &mut Vec<f64>) -> f64 {
        pulls.clear();
        for ((value, mean), row) in values.zip(&self.means).zip(&self.factor) {
            pulls.push(substitute(value - mean, row, pulls));
        }
        0.5 * dot_of_ends(pulls, pulls)
    }

    /// Turns the pulls that [`nll`](Self::nll) left into the gradient.
    pub(crate) fn to_gradient(&self, pulls: &mut [f64]) {
        for (i, row) in self.factor.iter().enumerate().rev() {
            pulls[i] /= row[row.len() - 1];
            let own = pulls[i];
            for (pull, element) in pulls[i + 1 - row.len()..i].iter_mut().zip(row) {
                *pull -= element * own;
            }
        }
    }
}

/// One step of forward substitution: the next unknown, given a row of the factor and those before.
fn substitute(target: f64, row: &[f64], known: &[f64]) -> f64 {
    let (before, diagonal) = (&row[..row.len() - 1], row[row.len() - 1]);
    (target - dot_of_ends(before, known)) / diagonal
}

/// The product of two rows that end in the same column. Eight running sums let it vectorise.
fn dot_of_ends(a: &[f64], b: &[f64]) -> f64 {
    let (mut sums, shared) = ([0.0; 8], a.len().min(b.len()));
    let ((a, a_rest), (b, b_rest)) =
        (a[a.len() - shared..].as_chunks::<8>(), b[b.len() - shared..].as_chunks::<8>());
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|i| sums[i] += a[i] * b[i]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}
