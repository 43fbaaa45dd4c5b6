//! Rows that are offered column by column, so that an unwanted column costs nothing.

use std::fmt::Display;

use navray_core::{Precision, Real};

use super::cells::Cells;
use crate::column::{Kind, Series};

/// Takes some rows of a [`TableWriter`](super::TableWriter), a whole column at a time. Each column
/// is offered with its name and a function that gives a row's value, which is called only if the
/// table has that column.
///
/// ```
/// use navray_io::table::{Columns, TableWriter};
///
/// let offer = |items: std::ops::Range<usize>, columns: &mut Columns| {
///     columns.rows(items.len());
///     columns.unsigned("n", |row| (items.start + row) as u64);
///     columns.real("root", |row| ((items.start + row) as f32).sqrt());
/// };
/// let offered = Columns::describe(|columns| offer(0..0, columns));
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("roots.csv");
/// let mut table = TableWriter::create(&path, [offered[1].clone()])?;
/// table.append_columns(3, offer)?;
/// table.finish()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "root\n0.0\n1.0\n1.4142135\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Columns<'a> {
    rows: usize,
    taker: Taker<'a>,
}

enum Taker<'a> {
    Names(&'a mut Vec<(String, Kind)>),
    /// With the place in the table of each column that is still to be offered.
    Values(std::slice::Iter<'a, Option<usize>>, &'a mut [Series]),
}

impl Columns<'_> {
    /// The names and kinds of the columns that `offer` offers. No value is asked for.
    pub fn describe(offer: impl FnOnce(&mut Columns<'_>)) -> Vec<(String, Kind)> {
        let mut columns = Vec::new();
        offer(&mut Columns { rows: 0, taker: Taker::Names(&mut columns) });
        columns
    }

    pub(super) fn fill(
        cells: &mut Cells,
        places: &[Option<usize>],
        offer: impl FnOnce(&mut Columns<'_>),
    ) {
        let mut columns =
            Columns { rows: 0, taker: Taker::Values(places.iter(), &mut cells.columns) };
        offer(&mut columns);
        let rows = columns.rows;
        assert!(cells.columns.iter().all(|column| column.rows() == rows), "a column lacks rows");
        cells.end_columns(rows);
    }

    /// Sets the number of rows, before any column is offered.
    pub fn rows(&mut self, rows: usize) {
        self.rows = rows;
    }

    /// Offers a column of [`Kind::U64`].
    pub fn unsigned(&mut self, name: impl Display, value: impl Fn(usize) -> u64) {
        self.numbers(&name, Kind::U64, |row| value(row).to_le_bytes());
    }

    /// Offers a column of [`Kind::I32`].
    pub fn signed(&mut self, name: impl Display, value: impl Fn(usize) -> i32) {
        self.numbers(&name, Kind::I32, |row| value(row).to_le_bytes());
    }

    /// Offers a column of floats.
    pub fn real<R: Real>(&mut self, name: impl Display, value: impl Fn(usize) -> R) {
        match R::PRECISION {
            Precision::Single => {
                self.numbers(&name, Kind::F32, |row| (value(row).to_f64() as f32).to_le_bytes());
            }
            Precision::Double => {
                self.numbers(&name, Kind::F64, |row| value(row).to_f64().to_le_bytes());
            }
        }
    }

    /// Offers a column of text.
    pub fn text<'t>(&mut self, name: impl Display, value: impl Fn(usize) -> &'t str) {
        let rows = self.rows;
        if let Some(series) = self.next(&name, Kind::Text) {
            (0..rows).for_each(|row| series.push_text(value(row)));
        }
    }

    #[inline(always)]
    fn numbers<const N: usize>(
        &mut self,
        name: &dyn Display,
        kind: Kind,
        value: impl Fn(usize) -> [u8; N],
    ) {
        for (row, cell) in self.cells(name, kind, N).as_chunks_mut().0.iter_mut().enumerate() {
            *cell = value(row);
        }
    }

    /// The bytes of the next column, or none if it is not wanted.
    fn cells(&mut self, name: &dyn Display, kind: Kind, size: usize) -> &mut [u8] {
        let rows = self.rows;
        let Some(series) = self.next(name, kind) else { return &mut [] };
        series.bytes.resize(rows * size, 0);
        &mut series.bytes
    }

    fn next(&mut self, name: &dyn Display, kind: Kind) -> Option<&mut Series> {
        match &mut self.taker {
            Taker::Names(columns) => {
                columns.push((name.to_string(), kind));
                None
            }
            Taker::Values(places, all) => {
                let series = &mut all[(*places.next().expect("all rows have the same columns"))?];
                assert!(series.kind == kind, "column {name} holds {:?}", series.kind);
                Some(series)
            }
        }
    }
}
