//! How the splines of one parameter are made.

use serde::{Deserialize, Serialize};

use crate::host::interpolation::Interpolation;

/// A parameter that events respond to through splines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// What vectors of values call it.
    pub name: String,
    /// How its splines run between their knots.
    pub interpolation: Interpolation,
    /// A smaller y of a knot is raised to this.
    pub lowest_knot: Option<f64>,
    /// A larger y of a knot is lowered to this.
    pub highest_knot: Option<f64>,
    /// The knots' x, for files whose splines do not bring their own. It may be empty.
    pub knots: Vec<f64>,
    /// What spline files call it, if that is not `name`.
    pub spline_name: Option<String>,
    /// The interaction modes that have binned splines for it.
    pub modes: Vec<usize>,
    /// Only events that pass all these keep their splines, once a table of events is given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Cut>,
}

/// A condition on one column of an [`EventTable`](crate::EventTable).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cut {
    /// The column's name.
    pub column: String,
    /// The value must be in one of these. As in MaCh3, a range holds its upper end and not its lower.
    /// An open end is the largest finite number.
    pub ranges: Vec<[f64; 2]>,
}

impl Cut {
    /// Whether an event with this value passes.
    pub fn holds(&self, value: f64) -> bool {
        self.ranges.iter().any(|&[low, high]| low < value && value <= high)
    }
}

impl Parameter {
    /// A parameter with no bounds on its knots.
    pub fn new(name: impl Into<String>, interpolation: Interpolation) -> Self {
        Self { name: name.into(), interpolation, ..Self::default() }
    }

    /// A knot's y within the bounds. NaN stays.
    pub(crate) fn bounded(&self, y: f64) -> f64 {
        let y = self.lowest_knot.filter(|&lowest| y < lowest).unwrap_or(y);
        self.highest_knot.filter(|&highest| y > highest).unwrap_or(y)
    }
}
