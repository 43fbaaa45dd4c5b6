//! Values that a command line and a saved job spell alike.

use std::fmt::Display;
use std::ops::Deref;
use std::str::FromStr;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// A value with the text that it was parsed from, so that it is saved as it was given.
///
/// A saved job may also give a number, or a list in place of text with commas.
#[derive(Clone, Debug, PartialEq)]
pub struct Written<T> {
    text: String,
    value: T,
}

impl<T> Deref for Written<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: FromStr> FromStr for Written<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        Ok(Self { text: text.into(), value: text.parse()? })
    }
}

impl<T> Serialize for Written<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Written<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        as_text(deserializer)?.parse().map_err(D::Error::custom)
    }
}

/// A value as a command line spells it.
fn as_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    text_of(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn text_of(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) => Ok(number.to_string()),
        Value::Array(items) => {
            Ok(items.iter().map(text_of).collect::<Result<Vec<_>, _>>()?.join(","))
        }
        other => Err(format!("invalid type: {other}, expected text, a number or a list")),
    }
}

/// Reads the list of an option that may be repeated, or its only item.
pub fn one_or_more<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let items = match Value::deserialize(deserializer)? {
        Value::Array(items) => items,
        only => vec![only],
    };
    items.into_iter().map(|item| T::deserialize(item).map_err(D::Error::custom)).collect()
}

/// Reads whole numbers, as a list or with commas between them.
pub fn whole_numbers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u64>, D::Error> {
    let parse = |word: &str| {
        word.trim().parse().map_err(|_| D::Error::custom(format!("`{word}` is no index")))
    };
    as_text(deserializer)?.split_terminator(',').map(parse).collect()
}

/// Reads words, as a list or with commas between them.
pub fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(as_text(deserializer)?.split_terminator(',').map(String::from).collect())
}

/// Reads what [`numbers`] parses, or a list.
pub fn list<'de, D: Deserializer<'de>, const N: usize>(
    deserializer: D,
) -> Result<Option<[f64; N]>, D::Error> {
    numbers(&as_text(deserializer)?).map(Some).map_err(D::Error::custom)
}

/// Parses `N` finite numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let finite = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let list: Option<Vec<_>> = text.split(',').map(finite).collect();
    list.and_then(|list| list.try_into().ok())
        .ok_or(format!("give {N} numbers with commas between them"))
}
