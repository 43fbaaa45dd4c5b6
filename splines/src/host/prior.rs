//! What is believed about the parameters beforehand.

use crate::host::error::SplineError;

/// MaCh3 adds this to the whole diagonal, up to so many times, until it can factor a covariance.
const NUDGE: f64 = 1e-9;
const MOST_NUDGES: u32 = 99_999;

/// A correlated Gaussian: -ln L = (x - mean)ᵀ C⁻¹ (x - mean) / 2.
#[derive(Clone, Debug, PartialEq)]
pub struct Prior {
    names: Vec<String>,
    means: Vec<f64>,
    factor: Factor,
    added_variance: f64,
    /// The lowest and highest value of some parameters, which need not be among `names`.
    pub(crate) bounds: Vec<(String, [f64; 2])>,
}

/// The rows of a covariance's Cholesky factor, from the first element that is not 0 to the
/// diagonal. Uncorrelated blocks therefore cost nothing for each other.
type Factor = Vec<Vec<f64>>;

impl Prior {
    /// What MaCh3 gives in place of the prior, for each parameter that is outside its bounds.
    pub const OUT_OF_BOUNDS: f64 = 1_234_567_890.0;

    /// `covariance` has a row for each name, and must be symmetric and positive definite.
    pub fn new(
        names: Vec<String>,
        means: Vec<f64>,
        covariance: &[f64],
    ) -> Result<Self, SplineError> {
        check(&names, &means, covariance)?;
        let factor = factorise(&names, covariance, 0.0)?;
        Ok(Self { names, means, factor, added_variance: 0.0, bounds: Vec::new() })
    }

    /// MaCh3's prior on all but the first `held` parameters. It inverts the whole covariance and
    /// then drops their terms, which is the same as holding them at their means.
    pub(crate) fn as_in_mach3(
        mut names: Vec<String>,
        mut means: Vec<f64>,
        covariance: &[f64],
        held: usize,
    ) -> Result<Self, SplineError> {
        check(&names, &means, covariance)?;
        let attempt = |nudges: u32| factorise(&names, covariance, f64::from(nudges) * NUDGE);
        // Too few nudges are those below `fewest`. More never do harm, so doubling and halving find
        // the number that MaCh3 counts up to.
        let (mut fewest, mut enough) = (0, 0);
        let mut factor = loop {
            match attempt(enough) {
                Ok(factor) => break factor,
                Err(fault) if enough == MOST_NUDGES => return Err(fault),
                Err(_) => (fewest, enough) = (enough + 1, (16 * enough + 1).min(MOST_NUDGES)),
            }
        };
        while fewest < enough {
            let middle = fewest.midpoint(enough);
            match attempt(middle) {
                Ok(found) => (factor, enough) = (found, middle),
                Err(_) => fewest = middle + 1,
            }
        }
        let own = |(row, len): (Vec<f64>, usize)| row[row.len().saturating_sub(len)..].to_vec();
        Ok(Self {
            names: names.split_off(held),
            means: means.split_off(held),
            factor: factor.into_iter().skip(held).zip(1..).map(own).collect(),
            added_variance: f64::from(enough) * NUDGE,
            bounds: Vec::new(),
        })
    }

    /// The parameters that it constrains.
    pub fn parameters(&self) -> &[String] {
        &self.names
    }

    /// What was added to every variance of a configuration to make its covariance positive definite.
    pub fn added_variance(&self) -> f64 {
        self.added_variance
    }

    /// The standard deviation of each parameter.
    pub fn errors(&self) -> impl Iterator<Item = f64> {
        self.factor.iter().map(|row| dot_of_ends(row, row).sqrt())
    }

    /// Turns independent standard normal numbers, one for each parameter, into deviations that have
    /// this covariance.
    pub fn correlate(&self, normals: &mut [f64]) {
        for (i, row) in self.factor.iter().enumerate().rev() {
            normals[i] = dot_of_ends(row, &normals[..=i]);
        }
    }

    /// Returns -ln L, whatever the bounds, at a value for each parameter. It leaves in `pulls` the
    /// deviations in units of independent errors.
    pub fn nll(&self, values: impl Iterator<Item = f64>, pulls: &mut Vec<f64>) -> f64 {
        pulls.clear();
        for ((value, mean), row) in values.zip(&self.means).zip(&self.factor) {
            pulls.push(substitute(value - mean, row, pulls));
        }
        0.5 * dot_of_ends(pulls, pulls)
    }

    /// Turns the pulls that [`nll`](Self::nll) left into the gradient.
    pub fn to_gradient(&self, pulls: &mut [f64]) {
        for (i, row) in self.factor.iter().enumerate().rev() {
            pulls[i] /= row[row.len() - 1];
            let own = pulls[i];
            for (pull, element) in pulls[i + 1 - row.len()..i].iter_mut().zip(row) {
                *pull -= element * own;
            }
        }
    }
}

fn check(names: &[String], means: &[f64], covariance: &[f64]) -> Result<(), SplineError> {
    let count = names.len();
    SplineError::check_length("means", means.len(), count)?;
    SplineError::check_length("elements of the covariance", covariance.len(), count * count)?;
    let at = |i: usize, j: usize| covariance[i * count + j];
    for (i, name) in names.iter().enumerate() {
        let refuse = |fault| Err(SplineError::BadPrior { parameter: name.clone(), fault });
        if names[..i].contains(name) {
            return Err(SplineError::TwoParameters(name.clone()));
        }
        if !means[i].is_finite() {
            return refuse("mean is not finite");
        }
        if !(at(i, i) > 0.0) {
            return refuse(NOT_DEFINITE);
        }
        // Matrices from files have often been through single precision.
        if !(0..i).all(|j| (at(i, j) - at(j, i)).abs() <= 1e-6 * (at(i, i) * at(j, j)).sqrt()) {
            return refuse("covariance is not symmetric");
        }
    }
    Ok(())
}

const NOT_DEFINITE: &str = "covariance is not positive definite";

/// The factor of the covariance with `added` on its diagonal.
fn factorise(names: &[String], covariance: &[f64], added: f64) -> Result<Factor, SplineError> {
    let mut factor = Factor::new();
    for (i, name) in names.iter().enumerate() {
        let elements = &covariance[i * names.len()..][..=i];
        let first = elements.iter().position(|&element| element != 0.0).unwrap_or(i);
        let mut row = Vec::new();
        for j in first..i {
            row.push(substitute(elements[j], &factor[j], &row));
        }
        let pivot = elements[i] + added - dot_of_ends(&row, &row);
        // Of a singular matrix, rounding may leave a pivot of either sign.
        let rounding = 4.0 * f64::EPSILON * row.len() as f64 * elements[i];
        if !(pivot > rounding && pivot.is_finite()) {
            return Err(SplineError::BadPrior { parameter: name.clone(), fault: NOT_DEFINITE });
        }
        row.push(pivot.sqrt());
        factor.push(row);
    }
    Ok(factor)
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
