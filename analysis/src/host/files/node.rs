//! A value in a YAML file that knows its place, for files in which experiments add keys of their own.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use navray_io::files::FileError;
use navray_io::files::yaml::{self, Dialect, DuplicateKeyPolicy};
use navray_splines::parts::{Flag, Maybe, Number, Whole, ends};
use serde::de::DeserializeOwned;
use serde_json::Value;

const MACH3: Dialect = Dialect {
    most_bytes: 16 << 20,
    most_nodes: 1 << 20,
    deepest: 32,
    repeated_keys: DuplicateKeyPolicy::FirstWins,
    // A sample may be called `no`. A flag is read from its text.
    strict_booleans: true,
};

pub struct Document {
    file: PathBuf,
    value: Value,
}

impl Document {
    pub fn read(file: &Path) -> Result<Self, FileError> {
        let document =
            Self { file: file.into(), value: MACH3.parse(file, &yaml::read_text(file)?)? };
        match document.value {
            Value::Object(_) => Ok(document),
            _ => Err(FileError::new(file, "this is not a YAML map of keys")),
        }
    }

    pub fn top(&self) -> Node<'_> {
        Node::new(&self.file, String::new(), Some(&self.value))
    }
}

/// It may be missing, which is the same as null.
#[derive(Clone)]
pub struct Node<'a> {
    file: &'a Path,
    place: String,
    value: &'a Value,
}

impl<'a> Node<'a> {
    pub fn new(file: &'a Path, place: String, value: Option<&'a Value>) -> Self {
        Self { file, place, value: value.unwrap_or(&Value::Null) }
    }

    pub fn get(&self, key: &str) -> Self {
        let dot = if self.place.is_empty() { "" } else { "." };
        Self::new(self.file, format!("{}{dot}{key}", self.place), self.value.get(key))
    }

    /// Follows keys with dots between them.
    pub fn at(&self, keys: &str) -> Self {
        keys.split('.').fold(self.clone(), |node, key| node.get(key))
    }

    pub fn given(self) -> Option<Self> {
        (!self.value.is_null()).then_some(self)
    }

    pub fn is_list(&self) -> bool {
        self.value.is_array()
    }

    pub fn is_map(&self) -> bool {
        self.value.is_object()
    }

    pub fn fault(&self, cause: impl Display) -> FileError {
        FileError::at(self.file, &self.place, cause)
    }

    /// The error for a setting that would change the answer.
    pub fn unsupported(&self, what: impl Display) -> FileError {
        self.fault(format_args!("navray does not do {what}"))
    }

    /// The items of a list. Any other value is its own only item, and a missing one has none.
    pub fn items(&self) -> Vec<Self> {
        let Value::Array(items) = self.value else { return Vec::from_iter(self.clone().given()) };
        let item = |(i, item)| Self::new(self.file, format!("{}[{i}]", self.place), Some(item));
        items.iter().enumerate().map(item).collect()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let keys = self.value.as_object().into_iter().flat_map(|map| map.keys());
        keys.map(|key| (key.as_str(), self.get(key)))
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        match self.value {
            Value::Null => Err(self.fault("it is missing")),
            value => T::deserialize(value).map_err(|cause| self.fault(cause)),
        }
    }

    pub fn text(&self) -> Result<String, FileError> {
        match self.value {
            Value::Number(_) | Value::Bool(_) => Ok(self.value.to_string()),
            _ => self.read(),
        }
    }

    pub fn texts(&self) -> Result<Vec<String>, FileError> {
        self.items().iter().map(Self::text).collect()
    }

    /// A finite number.
    pub fn number(&self) -> Result<f64, FileError> {
        let Number(number) = self.read()?;
        if number.is_finite() { Ok(number) } else { Err(self.fault("it is not finite")) }
    }

    pub fn number_or(&self, default: f64) -> Result<f64, FileError> {
        self.clone().given().map_or(Ok(default), |node| node.number())
    }

    pub fn numbers(&self) -> Result<Vec<f64>, FileError> {
        self.items().iter().map(Self::number).collect()
    }

    pub fn whole(&self) -> Result<i32, FileError> {
        self.read().map(|Whole(whole)| whole)
    }

    pub fn flag_or(&self, default: bool) -> Result<bool, FileError> {
        let Some(node) = self.clone().given() else { return Ok(default) };
        Ok(Flag::try_from(node.text()?).map_err(|cause| node.fault(cause))?.0)
    }

    /// Fails if this flag is set.
    pub fn refuse_flag(&self, what: &str) -> Result<(), FileError> {
        if self.flag_or(false)? { Err(self.unsupported(what)) } else { Ok(()) }
    }

    /// Fails if this key is there.
    pub fn refuse_key(self, what: &str) -> Result<(), FileError> {
        self.given().map_or(Ok(()), |node| Err(node.unsupported(what)))
    }

    /// Bounds, whose ends may be open.
    pub fn bounds(&self) -> Result<[f64; 2], FileError> {
        ends(&self.read::<Vec<Maybe>>()?).map_err(|cause| self.fault(cause))
    }

    /// Two finite numbers in rising order.
    pub fn range(&self) -> Result<[f64; 2], FileError> {
        match self.numbers()?[..] {
            [low, high] if low < high => Ok([low, high]),
            _ => Err(self.fault("it must be two numbers, the lower first")),
        }
    }
}
