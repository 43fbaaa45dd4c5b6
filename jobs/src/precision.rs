//! Chooses between `f32` and `f64` at run time.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// The floating-point type to compute in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are Rust's own names")]
pub enum Precision {
    #[default]
    F32,
    F64,
}

/// One thing, in the precision that was chosen.
#[derive(Clone, Debug)]
pub enum Either<Single, Double> {
    /// In `f32`.
    Single(Single),
    /// In `f64`.
    Double(Double),
}

impl Precision {
    /// The seed from which [`map_either!`](crate::map_either) makes something in this precision.
    pub fn either(self) -> Either<(), ()> {
        if self == Self::F32 { Either::Single(()) } else { Either::Double(()) }
    }
}

/// Evaluates an expression with whichever value an [`Either`] holds.
#[macro_export]
macro_rules! either {
    ($either:expr, |$value:pat_param| $body:expr) => {
        match $either {
            $crate::Either::Single($value) => $body,
            $crate::Either::Double($value) => $body,
        }
    };
}

/// As [`either!`], and wraps the result in the same precision.
#[macro_export]
macro_rules! map_either {
    ($either:expr, |$value:pat_param| $body:expr) => {
        match $either {
            $crate::Either::Single($value) => $crate::Either::Single($body),
            $crate::Either::Double($value) => $crate::Either::Double($body),
        }
    };
}

/// Calls a function that is generic over the scalar: `in_precision!(compute, run(config))`.
#[macro_export]
macro_rules! in_precision {
    ($compute:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match $compute.precision {
            $crate::Precision::F32 => $function::<f32>($($argument),*),
            $crate::Precision::F64 => $function::<f64>($($argument),*),
        }
    };
}
