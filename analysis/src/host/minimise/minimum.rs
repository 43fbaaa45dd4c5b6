//! The result of the search, and how far to trust it.

use navray_splines::some_of;

/// An estimated distance that is worth a warning. It is nearly half an error.
const DOUBTFUL: f64 = 0.1;

/// What [`Analysis::minimise`](crate::Analysis::minimise) found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Minimum {
    /// A value for each parameter.
    pub values: Vec<f64>,
    /// -ln L there.
    pub nll: f64,
    /// The roots of the covariance's diagonal.
    pub errors: Vec<f64>,
    /// The inverse of the Hessian, row by row. It is NaN for a parameter that is fixed, that a bound
    /// holds, or that -ln L does not depend on; and for all, if the Hessian is not positive definite.
    pub covariance: Vec<f64>,
    /// Whether a bound holds each parameter.
    pub is_at_bound: Vec<bool>,
    /// The shifts that move so few simulated events that their errors are partly those events' noise.
    pub noisy: Vec<String>,
    /// Whether the Hessian was not positive definite until the bins were taken as linear in the
    /// parameters, as in the method of Gauss and Newton.
    pub is_linearised: bool,
    /// By how much the gradient and the Hessian say that -ln L could still fall, as Minuit's EDM.
    /// There is none if the Hessian is not positive definite.
    pub distance: Option<f64>,
    /// Whether the search ended because it could go no lower, and not at its limit of rounds.
    pub is_converged: bool,
    /// How often the gradient was computed.
    pub evaluations: u64,
}

impl Minimum {
    /// Why it is no minimum with errors, if it is none.
    pub fn failure(&self) -> Option<&'static str> {
        match self.distance {
            None => Some(
                "the Hessian is not positive definite, so there are no errors; fix a parameter that the data cannot tell from another, or run chains",
            ),
            _ if !self.is_converged => {
                Some("-ln L was still falling when the search reached its limit")
            }
            _ => None,
        }
    }

    /// Why its errors may be poor.
    pub fn doubts(&self) -> Vec<String> {
        let (Some(distance), mut all) = (self.distance, Vec::new()) else { return Vec::new() };
        if self.is_linearised {
            all.push(
                "-ln L is not convex here, so the errors take each bin as linear in the parameters"
                    .into(),
            );
        }
        if !self.noisy.is_empty() {
            all.push(format!(
                "too few simulated events cross the bins' edges, and their noise narrows the errors and posteriors of: {}",
                some_of(&self.noisy)
            ));
        }
        if distance > DOUBTFUL && self.is_converged {
            all.push(format!(
                "no step lowers -ln L, though its derivatives say that it could fall by {distance:.2}; it is not smooth here, so check the errors with chains"
            ));
        }
        all
    }
}
