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

/// Some rows of one column.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub kind: Kind,
    /// Little-endian numbers, or texts with nothing between them.
    pub bytes: Vec<u8>,
    /// Where each text ends. Numbers have none.
    ends: Vec<usize>,
}

impl Series {
    pub fn new(kind: Kind) -> Self {
        Self { kind, bytes: Vec::new(), ends: Vec::new() }
    }

    pub fn rows(&self) -> usize {
        self.kind.size().map_or(self.ends.len(), |size| self.bytes.len() / size)
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    pub fn push_text(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        self.ends.push(self.bytes.len());
    }

    fn start_of(&self, row: usize) -> usize {
        match self.kind.size() {
            Some(size) => row * size,
            None => row.checked_sub(1).map_or(0, |before| self.ends[before]),
        }
    }

    pub fn text(&self, row: usize) -> &str {
        str::from_utf8(&self.bytes[self.start_of(row)..self.ends[row]]).expect("a `str` was pushed")
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.text(row))
    }

    /// The bytes of each number, if those are `N`.
    pub fn numbers<const N: usize>(&self) -> &[[u8; N]] {
        self.bytes.as_chunks().0
    }

    pub fn extend(&mut self, other: &Self, rows: Range<usize>) {
        let (bytes, len) = (other.start_of(rows.start)..other.start_of(rows.end), self.bytes.len());
        let ends = other.ends.get(rows).unwrap_or_default();
        self.ends.extend(ends.iter().map(|end| end - bytes.start + len));
        self.bytes.extend_from_slice(&other.bytes[bytes]);
    }
}
