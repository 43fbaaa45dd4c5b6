//! What the entries of a scene file share.

use std::fmt;
use std::path::Path;

use navray_io::files::FileError;
use serde::{Deserialize, de};

/// A key of one entry, and what is wrong with it.
pub(crate) enum Fault {
    Value(&'static str, String),
    /// The file that it names.
    File(&'static str, FileError),
}

impl Fault {
    /// `entry` is what leads up to the key, such as `meshes[2].`.
    pub fn in_file(self, path: &Path, entry: &str) -> FileError {
        match self {
            Self::Value(key, cause) => FileError::at(path, format!("{entry}{key}"), cause),
            Self::File(key, cause) => {
                FileError::at(path, format!("{entry}{key}"), &cause).with_source(cause)
            }
        }
    }
}

/// A list, or one string or number in its place. Unlike serde's untagged enums, it keeps the place
/// and the cause of a fault.
pub(crate) enum ListOr<T, One> {
    List(Vec<T>),
    One(One),
}

impl<'de, T: Deserialize<'de>, One: Deserialize<'de>> Deserialize<'de> for ListOr<T, One> {
    fn deserialize<D: de::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ListOr::List(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>, One: Deserialize<'de>> de::Visitor<'de> for ListOr<T, One> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list, or one value")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Self::List)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        One::deserialize(de::value::StrDeserializer::new(text)).map(Self::One)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        One::deserialize(de::value::F64Deserializer::new(number)).map(Self::One)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        self.visit_f64(number as f64)
    }
}
