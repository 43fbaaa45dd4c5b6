//! Numbers, flags and bounds, in every spelling that MaCh3's YAML allows.

use std::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

/// A number, which may be quoted; or nothing, which is null or empty text.
#[derive(Clone, Copy, Default)]
pub struct Maybe(pub Option<f64>);

impl<'de> Deserialize<'de> for Maybe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(None))
    }
}

impl Visitor<'_> for Maybe {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_none<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self, E> {
        if number.is_nan() {
            return Err(E::invalid_value(Unexpected::Float(number), &self));
        }
        Ok(Self(Some(number)))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        match text.trim().to_lowercase().replace(".inf", "inf").parse() {
            Ok(number) => self.visit_f64(number),
            Err(_) if text.is_empty() => Ok(self),
            Err(_) => Err(E::invalid_value(Unexpected::Str(text), &self)),
        }
    }
}

/// A number that must be there.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Maybe")]
pub struct Number(pub f64);

impl TryFrom<Maybe> for Number {
    type Error = &'static str;

    fn try_from(Maybe(number): Maybe) -> Result<Self, Self::Error> {
        number.map(Self).ok_or("a number is missing")
    }
}

/// A whole number, which may be spelled `3.0`.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Number")]
pub struct Whole(pub i32);

impl TryFrom<Number> for Whole {
    type Error = String;

    fn try_from(Number(number): Number) -> Result<Self, String> {
        let whole = number as i32;
        (f64::from(whole) == number)
            .then_some(Self(whole))
            .ok_or(format!("{number} is not a whole number"))
    }
}

/// A boolean, which may be quoted.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Flag(pub bool);

impl TryFrom<String> for Flag {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "true" | "yes" | "y" | "on" => Ok(Self(true)),
            "false" | "no" | "n" | "off" => Ok(Self(false)),
            _ => Err(format!("`{text}` is neither true nor false")),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a range [low, high] or [n], or a list of them")]
pub enum Ranges {
    One(Vec<Maybe>),
    Several(Vec<Vec<Maybe>>),
}

impl Ranges {
    pub fn ends(&self) -> Result<Vec<[f64; 2]>, String> {
        match self {
            Self::One(range) => Ok(vec![ends(range)?]),
            Self::Several(ranges) => ranges.iter().map(|range| ends(range)).collect(),
        }
    }
}

/// A missing end is open, and one whole number stands for itself ± 0.5. The ends are finite, as
/// JSON needs them to be.
pub fn ends(range: &[Maybe]) -> Result<[f64; 2], String> {
    let [low, high] = match *range {
        [Maybe(Some(middle))] if middle.fract() == 0.0 => [middle - 0.5, middle + 0.5],
        [Maybe(low), Maybe(high)] => [low.unwrap_or(f64::MIN), high.unwrap_or(f64::MAX)],
        _ => return Err("a range must be [low, high], or one whole number".into()),
    };
    if low > high {
        return Err(format!("the range from {low} to {high} runs backwards"));
    }
    Ok([low, high].map(|end| end.clamp(f64::MIN, f64::MAX)))
}
