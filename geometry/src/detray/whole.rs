//! Whole numbers, which a script or a spreadsheet may have written as `3.0` or `3e0`.

use std::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Copy, Serialize)]
#[serde(transparent)]
pub struct Whole<T>(pub T);

pub fn one<'de, D: Deserializer<'de>, T: TryFrom<u64>>(source: D) -> Result<T, D::Error> {
    let number = source.deserialize_u64(Spellings)?;
    T::try_from(number)
        .map_err(|_| D::Error::custom(format!("{number} is not below 2^{}", 8 * size_of::<T>())))
}

pub fn optional<'de, D: Deserializer<'de>, T: TryFrom<u64>>(
    source: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(source)?.map(|Whole(number)| number))
}

pub fn list<'de, D: Deserializer<'de>, T: TryFrom<u64>>(source: D) -> Result<Vec<T>, D::Error> {
    Ok(Vec::deserialize(source)?.into_iter().map(|Whole(number)| number).collect())
}

impl<'de, T: TryFrom<u64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        one(source).map(Self)
    }
}

struct Spellings;

impl Visitor<'_> for Spellings {
    type Value = u64;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a whole number from 0 up, with all its digits if it is 2^53 or more")
    }

    fn visit_u64<E>(self, number: u64) -> Result<u64, E> {
        Ok(number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<u64, E> {
        let exact = 0.0..(1_u64 << f64::MANTISSA_DIGITS) as f64;
        match number.fract() == 0.0 && exact.contains(&number) {
            true => Ok(number as u64),
            false => Err(E::invalid_value(Unexpected::Float(number), &self)),
        }
    }
}
