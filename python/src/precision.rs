//! Chooses between `f32` and `f64` at run time.

use crate::error::{Result, choose};

pub enum Either<Single, Double> {
    Single(Single),
    Double(Double),
}

/// Parses `f32` or `f64`.
pub fn named(name: &str) -> Result<Either<(), ()>> {
    let is_single = choose("the precision", name, &[("f32", true), ("f64", false)])?;
    Ok(if is_single { Either::Single(()) } else { Either::Double(()) })
}

/// Evaluates `$body` with whichever value `$either` holds.
macro_rules! either {
    ($either:expr, |$value:pat_param| $body:expr) => {
        match $either {
            $crate::precision::Either::Single($value) => $body,
            $crate::precision::Either::Double($value) => $body,
        }
    };
}

/// As `either!`, and wraps the result in the same precision.
macro_rules! map_either {
    ($either:expr, |$value:pat_param| $body:expr) => {
        match $either {
            $crate::precision::Either::Single($value) => $crate::precision::Either::Single($body),
            $crate::precision::Either::Double($value) => $crate::precision::Either::Double($body),
        }
    };
}

pub(crate) use {either, map_either};
