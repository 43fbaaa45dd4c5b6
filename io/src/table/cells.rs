//! The cells of rows, as the text of CSV or as typed columns.

use navray_core::{Precision, Real};

use crate::column::{Kind, Series};
use crate::files::Format;

/// What a spreadsheet takes for the start of a formula.
pub(super) const FORMULA_MARKS: [char; 4] = ['=', '+', '-', '@'];

/// Takes some rows of a [`TableWriter`](super::TableWriter), cell by cell from left to right.
///
/// # Panics
/// Parquet and ROOT panic at a cell that its column's [`Kind`] cannot hold, and at the end of a row
/// that lacks cells.
#[derive(Clone, Debug)]
#[repr(align(128))] // Threads fill neighbours, which must not share a cache line.
pub struct Cells {
    format: Format,
    /// Of CSV. Every cell is followed by a comma, until the row's end replaces the last one.
    pub(super) text: Vec<u8>,
    /// Of the other formats, and of whole columns on their way to `text`.
    pub(super) columns: Vec<Series>,
    pub(super) rows: usize,
    /// The column of the next cell.
    next: usize,
}

impl Cells {
    pub(super) fn new(format: Format, kinds: impl Iterator<Item = Kind>) -> Self {
        let columns = kinds.map(Series::new).collect();
        Self { format, text: Vec::new(), columns, rows: 0, next: 0 }
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.columns.iter_mut().for_each(Series::clear);
        self.rows = 0;
    }

    /// Ends the rows that were put straight into `columns`.
    pub(super) fn end_columns(&mut self, rows: usize) {
        if self.format != Format::Csv {
            self.rows = rows;
            return;
        }
        let columns = std::mem::take(&mut self.columns);
        for row in 0..rows {
            for column in &columns {
                match column.kind {
                    Kind::U32 => self.integer(u32::from_le_bytes(column.numbers()[row])),
                    Kind::U64 => self.integer(u64::from_le_bytes(column.numbers()[row])),
                    Kind::I32 => self.signed(i32::from_le_bytes(column.numbers()[row])),
                    Kind::I64 => self.signed(i64::from_le_bytes(column.numbers()[row])),
                    Kind::F32 => self.real(f32::from_le_bytes(column.numbers()[row])),
                    Kind::F64 => self.real(f64::from_le_bytes(column.numbers()[row])),
                    Kind::Text => self.text(column.text(row)),
                };
            }
            self.end_row();
        }
        self.columns = columns;
    }

    /// Adds a whole number, to a column of any integers.
    #[inline]
    pub fn integer(&mut self, value: impl Into<u64>) -> &mut Self {
        match self.format {
            Format::Csv => self.push_csv(itoa::Buffer::new().format(value.into())),
            _ => self.push_whole(value.into().into()),
        }
    }

    /// Adds a whole number that may be negative.
    #[inline]
    pub fn signed(&mut self, value: impl Into<i64>) -> &mut Self {
        match self.format {
            Format::Csv => self.push_csv(itoa::Buffer::new().format(value.into())),
            _ => self.push_whole(value.into().into()),
        }
    }

    /// Adds a float. CSV gets the shortest decimal that reads back as the same `R`.
    #[inline]
    pub fn real<R: Real>(&mut self, value: R) -> &mut Self {
        let value = value.to_f64();
        match (self.format, R::PRECISION) {
            (Format::Csv, Precision::Single) => {
                self.push_csv(zmij::Buffer::new().format(value as f32))
            }
            (Format::Csv, Precision::Double) => self.push_csv(zmij::Buffer::new().format(value)),
            _ => match self.kind() {
                Kind::F32 => self.push_number((value as f32).to_le_bytes()),
                Kind::F64 => self.push_number(value.to_le_bytes()),
                _ => self.misfit("a float"),
            },
        }
    }

    /// Adds a cell for each value.
    pub fn reals<R: Real>(&mut self, values: impl IntoIterator<Item = R>) -> &mut Self {
        values.into_iter().fold(self, Self::real)
    }

    /// Adds text. In CSV it gets quotes if it needs them, and a leading `'` if a spreadsheet would
    /// take it for a formula.
    pub fn text(&mut self, text: &str) -> &mut Self {
        if self.format == Format::Csv {
            let is_formula = text.trim_start().starts_with(FORMULA_MARKS)
                && !text.parse().is_ok_and(f64::is_finite);
            let mark = if is_formula { "'" } else { "" };
            if text.contains([',', '"', '\n', '\r']) {
                return self.push_csv(&format!("\"{mark}{}\"", text.replace('"', "\"\"")));
            }
            self.text.extend_from_slice(mark.as_bytes());
            return self.push_csv(text);
        }
        if self.kind() != Kind::Text {
            self.misfit("text");
        }
        self.columns[self.next].push_text(text);
        self.next += 1;
        self
    }

    /// Adds a cell with no value. CSV leaves it empty, and the other formats have -1, NaN or no text.
    pub fn missing(&mut self) -> &mut Self {
        match (self.format != Format::Csv).then(|| self.kind()) {
            None | Some(Kind::Text) => self.text(""),
            Some(Kind::F32 | Kind::F64) => self.real(f64::NAN),
            Some(_) => self.signed(-1),
        }
    }

    /// Ends a row.
    #[inline]
    pub fn end_row(&mut self) {
        assert!(self.format == Format::Csv || self.next == self.columns.len(), "a row lacks cells");
        if self.text.pop().is_some() {
            self.text.push(b'\n');
        }
        (self.rows, self.next) = (self.rows + 1, 0);
    }

    #[inline]
    fn kind(&self) -> Kind {
        self.columns[self.next].kind
    }

    #[inline]
    fn push_csv(&mut self, cell: &str) -> &mut Self {
        self.text.extend_from_slice(cell.as_bytes());
        self.text.push(b',');
        self
    }

    #[inline]
    fn push_whole(&mut self, value: i128) -> &mut Self {
        let (is_negative, kind) = (value < 0, self.kind());
        match kind {
            Kind::U32 if u32::try_from(value).is_ok() => {}
            Kind::I32 if i32::try_from(value).is_ok() => {}
            Kind::U64 if !is_negative => {}
            Kind::I64 if i64::try_from(value).is_ok() => {}
            _ => self.misfit("this integer"),
        }
        match kind.size() {
            Some(4) => self.push_number((value as u32).to_le_bytes()),
            _ => self.push_number((value as u64).to_le_bytes()),
        }
    }

    #[inline]
    fn push_number<const N: usize>(&mut self, little_endian: [u8; N]) -> &mut Self {
        self.columns[self.next].bytes.extend_from_slice(&little_endian);
        self.next += 1;
        self
    }

    #[cold]
    fn misfit(&self, what: &str) -> ! {
        panic!("column {} holds {:?}, which cannot be {what}", self.next, self.kind())
    }
}
