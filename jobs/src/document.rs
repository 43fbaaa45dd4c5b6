//! Options as one flat map of keys, which is how JSON, YAML and Python's keywords give them.

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub type Document = Map<String, Value>;

/// An option whose value cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{key}: {cause}")]
pub struct BadOption {
    key: String,
    #[source]
    cause: serde_json::Error,
}

impl BadOption {
    pub fn has_wrong_type(&self) -> bool {
        let cause = self.cause.to_string();
        // JSON has no such numbers, so they come as text.
        let is_number = ["\"inf\"", "\"-inf\"", "\"nan\""].iter().any(|word| cause.contains(word));
        cause.starts_with("invalid type") && !is_number
    }
}

/// Every option, set or not. It fails for a path that is not Unicode.
pub fn of(options: &impl Serialize) -> Result<Document> {
    Ok(Document::deserialize(serde_json::to_value(options)?)?)
}

/// Takes the keys of `T` out of the document, and reads them. Null stands for the default.
pub fn take<T: Default + Serialize + DeserializeOwned>(document: &mut Document) -> Result<T> {
    let keys = of(&T::default())?.into_iter().map(|(key, _)| key);
    let own =
        keys.filter_map(|key| document.remove_entry(&key)).filter(|(_, value)| !value.is_null());
    let own: Document = own.collect();
    let read = |part: &Document| T::deserialize(part);
    read(&own).map_err(|cause| {
        // serde does not tell which key of a flattened struct it stumbled on, so each is tried alone.
        let alone = |(key, value): (String, Value)| {
            let cause = read(&Document::from_iter([(key.clone(), value)])).err()?;
            Some(BadOption { key, cause })
        };
        own.into_iter().find_map(alone).map_or(cause.into(), Into::into)
    })
}

/// Fails if the document has a key left, and names the nearest of the `known`.
pub fn check_empty(rest: &Document, known: &Document) -> Result<()> {
    let Some(key) = rest.keys().next() else { return Ok(()) };
    let likeness = |other: &String| strsim::jaro_winkler(key, other);
    match known.keys().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(near) if likeness(near) > 0.8 => {
            bail!("there is no option `{key}`; did you mean `{near}`?")
        }
        _ => {
            let all: Vec<_> = known.keys().map(String::as_str).collect();
            bail!("there is no option `{key}`; there are: {}", all.join(", "))
        }
    }
}

/// Reads one group of options from a JSON object. A key that it lacks is an error.
pub fn options_from_json<T: Default + Serialize + DeserializeOwned>(json: &str) -> Result<T> {
    let mut document = parse_json(json)?;
    let options = take(&mut document)?;
    check_empty(&document, &of(&T::default())?)?;
    Ok(options)
}

pub fn parse_json(json: &str) -> Result<Document> {
    serde_json::from_str(json).context("the options are not one JSON object")
}

/// The choice called `word`, for a front end that takes it as an argument named `name`.
pub fn choice<T: ValueEnum>(name: &str, word: &str) -> Result<T> {
    let named = |value: &T| Some((value.to_possible_value()?.get_name().to_owned(), value.clone()));
    choose(name, word, &T::value_variants().iter().filter_map(named).collect::<Vec<_>>())
}

/// The same among these `choices`.
pub fn choose<T: Clone>(name: &str, word: &str, choices: &[(impl AsRef<str>, T)]) -> Result<T> {
    let found = choices.iter().find(|(known, _)| known.as_ref() == word);
    found.map(|(_, value)| value.clone()).with_context(|| {
        let words: Vec<_> = choices.iter().map(|(known, _)| known.as_ref()).collect();
        format!("{name} must be one of {}, but is '{word}'", words.join(", "))
    })
}
