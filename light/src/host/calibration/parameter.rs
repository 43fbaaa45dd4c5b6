//! A factor on a table, as a parameter of a fit.

use navray_optics::model::Property;
use navray_optics::process::Score;
use serde::{Deserialize, Serialize};

use crate::host::error::{LightError, require};
use crate::kernel::calibration::yields::Factor;

/// A factor on the table of one property, in the materials or the surfaces that have one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// `NAME:PROPERTY`.
    pub name: String,
    /// Beyond this factor a probability would be above 1; `None` for a length.
    pub greatest: Option<f64>,
    /// Whether it is the length of a process that light may survive.
    pub is_survived: bool,
}

impl Parameter {
    pub(super) fn new(name: String, property: Property, greatest: f64) -> Self {
        let is_survived = property.is_length() && property != Property::Absorption;
        Self { name, greatest: (!property.is_length()).then_some(greatest), is_survived }
    }

    pub(super) fn factor(&self, value: f64) -> Result<Factor, LightError> {
        let name = &self.name;
        require!(
            value > 0.0 && value.is_finite(),
            "the factor on {name} is {value}, but must be above 0"
        );
        let greatest = self.greatest.unwrap_or(f64::INFINITY);
        require!(
            value <= greatest,
            "the factor on {name} is {value}, but above {greatest:.4} a probability would exceed 1"
        );
        Ok(Factor {
            value,
            log: navray_core::Real::ln(value),
            is_length: self.greatest.is_none().into(),
        })
    }

    /// For a factor, the function from a photon's score to what its weight is multiplied by.
    pub fn weight_at(&self, value: f64) -> Result<impl Fn(Score) -> f64, LightError> {
        self.factor(value).map(|factor| move |score| factor.response(score)[0])
    }
}
