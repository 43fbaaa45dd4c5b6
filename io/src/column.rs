//! Typed columns, as the binary formats store them.

use std::ops::Range;

use navray_core::{Precision, Real};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are named for Rust's types")]
pub enum Kind {
    U32,
    U64,
    I32,
    I64,
    F32,
    F64,
    Text,
}

impl Kind {
    /// That of an `R`.
    pub fn real<R: Real>() -> Self {
        R::PRECISION.into()
    }

    /// Columns of this kind, for [`TableWriter::create`](crate::table::TableWriter::create).
    pub fn named(self, names: impl IntoIterator<Item: Into<String>>) -> Vec<(String, Self)> {
        names.into_iter().map(|name| (name.into(), self)).collect()
    }

    /// The bytes of one value; `None` for text.
    pub(crate) fn size(self) -> Option<usize> {
        match self {
            Self::U32 | Self::I32 | Self::F32 => Some(4),
            Self::U64 | Self::I64 | Self::F64 => Some(8),
            Self::Text => None,
        }
    }
}

impl From<Precision> for Kind {
    fn from(precision: Precision) -> Self {
        match precision {
            Precision::Single => Self::F32,
            Precision::Double => Self::F64,
        }
    }
}

/// Some rows of one column, in the bytes of the file that they go to.
#[derive(Clone, Debug)]
pub(crate) struct Encoded {
    pub kind: Kind,
    pub bytes: Vec<u8>,
    /// Where each text begins. Numbers have none.
    pub starts: Vec<usize>,
}

impl Encoded {
    pub fn new(kind: Kind) -> Self {
        Self { kind, bytes: Vec::new(), starts: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.starts.clear();
    }

    pub fn extend(&mut self, other: &Self, rows: Range<usize>) {
        let start_of = |row: usize| match other.kind.size() {
            Some(size) => row * size,
            None => other.starts.get(row).copied().unwrap_or(other.bytes.len()),
        };
        let (bytes, len) = (start_of(rows.start)..start_of(rows.end), self.bytes.len());
        let starts = other.starts.get(rows).unwrap_or_default();
        self.starts.extend(starts.iter().map(|start| start - bytes.start + len));
        self.bytes.extend_from_slice(&other.bytes[bytes]);
    }
}
