//! What can go wrong in building or evaluating splines.

use std::fmt::Display;

use navray_device::DeviceError;

/// Splines could not be built or evaluated.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum SplineError {
    #[error("a spline needs two or more knots, with finite x in rising order, but has x = [{}]", some_of(.0))]
    BadKnots(Vec<f64>),
    #[error("a linear function needs two knots, but has {0}")]
    NotALine(usize),
    #[error("the spline's y or coefficients are not finite in this precision")]
    NotFinite,
    #[error("event {event} has two splines for parameter {parameter}")]
    TwoSplines { event: u32, parameter: String },
    #[error("two parameters are named {0}")]
    TwoParameters(String),
    #[error("the prior of parameter {parameter}: {cause}")]
    BadConstraint { parameter: String, cause: String },
    #[error("there are no parameters")]
    NoParameters,
    #[error("there is no {what} {index}: there are {count}, numbered from 0")]
    NoSuch { what: &'static str, index: usize, count: usize },
    #[error("{expected} {what} are needed, but there are {found}")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("{found} values do not make whole vectors of {parameters} parameters")]
    NotVectors { found: usize, parameters: usize },
    #[error("vector {vector} gives parameter {parameter} the value {value}, which is not finite")]
    BadValue { vector: usize, parameter: String, value: f64 },
    #[error("sample {sample}: the weight of event {event} is not finite")]
    BadWeight { sample: usize, event: u32 },
    #[error("sample {sample}: the bin of event {event} is neither below {bins} nor NO_BIN")]
    BadBin { sample: usize, event: u32, bins: usize },
    #[error("sample {sample}: bin {bin} has data {value}, but must have a finite count from 0 up")]
    BadData { sample: usize, bin: usize, value: f64 },
    #[error("an axis needs two or more finite edges in rising order, but has [{}]", some_of(.0))]
    BadAxis(Vec<f64>),
    #[error("the prior's {fault}, at parameter {parameter}")]
    BadPrior { parameter: String, fault: &'static str },
    #[error("there are {count} {what}, but at most {most} are possible")]
    TooMany { what: &'static str, count: usize, most: usize },
    #[error("there is no memory for {count} {what}")]
    NoMemory { what: &'static str, count: usize },
    #[error(transparent)]
    Device(#[from] DeviceError),
}

impl SplineError {
    pub(crate) fn check_length(
        what: &'static str,
        found: usize,
        expected: usize,
    ) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Length { what, found, expected }) }
    }

    pub(crate) fn check_index(what: &'static str, index: usize, count: usize) -> Result<(), Self> {
        if index < count { Ok(()) } else { Err(Self::NoSuch { what, index, count }) }
    }

    pub(crate) fn check_count(what: &'static str, count: usize, most: usize) -> Result<(), Self> {
        if count <= most { Ok(()) } else { Err(Self::TooMany { what, count, most }) }
    }

    /// Makes room in a list that grows with a file, so that too little memory is no abort.
    pub(crate) fn reserve<T>(
        what: &'static str,
        list: &mut Vec<T>,
        more: usize,
    ) -> Result<(), Self> {
        list.try_reserve(more).map_err(|_| Self::NoMemory { what, count: list.len() + more })
    }
}

/// Names for a message: the first few, and how many more there are.
#[doc(hidden)]
pub fn some_of(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(8).map(|name| name.to_string()).collect();
    match names.count() {
        0 if shown.is_empty() => "nothing".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
