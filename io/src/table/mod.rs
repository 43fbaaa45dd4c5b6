//! The streaming reader behind every CSV input, and a writer.
//!
//! Columns are found by name, in any order and letter case, and the others are ignored. The file
//! may be gzipped, and saved as spreadsheets save it: with a byte order mark, any line ends,
//! semicolons or tabs, decimal commas, padding, empty rows, and a title above the header. A row may
//! have 1 MiB, and the header must end within the first.
//!
//! ```
//! use navray_io::table::Table;
//!
//! let text = "Run 7\nID;Mass\n18446744073709551615;0,5\n";
//! let mut table = Table::from_reader(text.as_bytes(), "run.csv".as_ref(), &["id", "mass"])?;
//! let [id, mass] = table.columns(["id", "mass"])?;
//! while let Some(row) = table.next_row()? {
//!     assert_eq!((row.integer::<u64>(id)?, row.number(mass)?), (u64::MAX, 0.5));
//! }
//! # Ok::<(), navray_io::files::FileError>(())
//! ```

mod cells;
mod layout;
mod numbers;
mod writer;

use std::fmt::Display;
use std::io::{self, Cursor, Read, Take};
use std::path::{Path, PathBuf};

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::files::{self, FileError};
use layout::Layout;
pub use {crate::column::Kind, cells::Cells, writer::TableWriter};

/// How much of a file is searched for its header.
const PREVIEW_BYTES: u64 = 1 << 20;
/// What may be read for one row: 1 MiB, and more than the splitter reads ahead.
const ROW_BYTES: u64 = (1 << 20) + (1 << 14);
/// Of empty rows and comments on end. A spreadsheet may add a million empty rows.
const GAP_BYTES: u64 = 64 << 20;

/// Follows the file. It ends the last row, so that the reader's line count tells where any row was,
/// and it shows in a cell whose quote is never closed.
const END_MARK: &[u8] = b"\n \t\n";

/// A CSV file, open below its header.
pub struct Table {
    file: PathBuf,
    layout: Layout,
    reader: csv::Reader<Take<Box<dyn Read + Send>>>,
    cells: ByteRecord,
}

/// A column of the table that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(usize);

impl Table {
    /// Opens a file and finds its header: the line with the most of the `expected` names, or with
    /// the most words if the names are not known beforehand.
    pub fn open(path: &Path, expected: &[&str]) -> Result<Self, FileError> {
        Self::from_reader(files::open(path)?, path, expected)
    }

    /// As [`open`](Self::open), from any source of bytes. Errors name it `file`.
    pub fn from_reader(
        source: impl Read + Send + 'static,
        file: &Path,
        expected: &[&str],
    ) -> Result<Self, FileError> {
        let mut text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let mut preview = Vec::new();
        let read = text.by_ref().take(PREVIEW_BYTES).read_to_end(&mut preview);
        read.map_err(|cause| FileError::new(file, cause))?;
        let mut rest: Box<dyn Read + Send> = Box::new(text);
        if !preview.contains(&b'\n') {
            end_lines_with_feeds(&mut preview);
            rest = Box::new(CarriageReturnLines(rest));
        }
        let layout = whole_lines(&preview).and_then(|lines| Layout::detect(lines, expected));
        let layout = layout.map_err(|cause| FileError::new(file, cause))?;
        preview.drain(..layout.body_start);
        let body: Box<dyn Read + Send> = Box::new(Cursor::new(preview).chain(rest).chain(END_MARK));
        let reader = layout::splitter(layout.delimiter, body.take(ROW_BYTES));
        Ok(Self { file: file.to_owned(), layout, reader, cells: ByteRecord::new() })
    }

    /// Every column with its name as the file spells it, from left to right.
    pub fn header(&self) -> impl ExactSizeIterator<Item = (Column, &str)> {
        self.layout.names.iter().enumerate().map(|(place, name)| (Column(place), name.as_str()))
    }

    /// The column with this name, if there is one. Fails if there are two.
    pub fn optional_column(&self, name: &str) -> Result<Option<Column>, FileError> {
        let mut found = self.header().filter(|(_, own)| layout::same_name(own, name));
        match (found.next(), found.next()) {
            (Some(_), Some(_)) => Err(self.header_error(format!("two columns are named `{name}`"))),
            (only, _) => Ok(only.map(|(column, _)| column)),
        }
    }

    /// The column with this name. Fails if there is none, or two.
    pub fn column(&self, name: &str) -> Result<Column, FileError> {
        self.optional_column(name)?.ok_or_else(|| {
            let found = shortened(&self.layout.names.join(", "), 200);
            self.header_error(format!("there is no column `{name}`; the header has: {found}"))
        })
    }

    /// The columns with these names.
    pub fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[Column; N], FileError> {
        let mut columns = [Column(0); N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column = self.column(name)?;
        }
        Ok(columns)
    }

    /// An error that points at the header.
    pub fn header_error(&self, cause: impl Display) -> FileError {
        FileError::at(&self.file, format_args!("line {}", self.layout.header_line), cause)
    }

    /// The next row that is neither empty nor a `#` comment. Fails if it does not have one cell for
    /// each column.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, FileError> {
        let (width, start) = (self.layout.names.len(), self.reader.position().byte());
        while self.read_cells()? {
            let filled = layout::filled_cells(&self.cells);
            let fits = filled <= width && width <= self.cells.len();
            // `#N/A` is a value that a spreadsheet could not compute, and must not be skipped.
            let comment = filled > 0
                && (self.cells[0].starts_with(b"# ") || !fits && self.cells[0].starts_with(b"#"));
            if filled == 0 || comment {
                if self.reader.position().byte() - start > GAP_BYTES {
                    let cause = "more than 64 MiB of empty rows and comments follow each other";
                    return Err(Row { table: self }.error(cause));
                }
                continue;
            }
            let row = Row { table: self };
            if fits {
                return Ok(Some(row));
            }
            let count = self.cells.len();
            return Err(
                row.error(format!("the header has {width} cells, but this row has {count}"))
            );
        }
        Ok(None)
    }

    /// Splits the next line, unless the file has ended.
    fn read_cells(&mut self) -> Result<bool, FileError> {
        let first_line = self.layout.header_line + self.reader.position().line();
        let fault = |line, cause| FileError::at(&self.file, format_args!("line {line}"), cause);
        self.reader.get_mut().set_limit(ROW_BYTES);
        let found = self.reader.read_byte_record(&mut self.cells);
        let found = found.map_err(|cause| FileError::new(&self.file, cause))?;
        if self.reader.get_ref().limit() == 0 {
            let cause = "no row ends within 1 MiB, the limit; perhaps a quote is never closed";
            return Err(fault(first_line, cause));
        }
        if self.cells.as_slice().ends_with(END_MARK) {
            let swallowed = self.cells.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            let line = Row { table: self }.line() + 1 - swallowed as u64;
            return Err(fault(line, "a quote is never closed"));
        }
        Ok(found)
    }
}

/// The preview without a line that it cuts, whose last name or number would be misread.
fn whole_lines(preview: &[u8]) -> Result<&[u8], String> {
    if preview.len() < PREVIEW_BYTES as usize {
        return Ok(preview);
    }
    let last = preview.iter().rposition(|&byte| byte == b'\n');
    Ok(&preview[..=last.ok_or("the first line is longer than 1 MiB, the limit")?])
}

/// One row of a [`Table`]. Its errors name the file, the line, the column and the value.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
}

impl<'a> Row<'a> {
    /// The row's line in the file, from 1.
    pub fn line(&self) -> u64 {
        self.table.layout.header_line + self.table.reader.position().line() - 1
    }

    /// Whether the cell holds nothing.
    pub fn is_empty(&self, column: Column) -> bool {
        self.bytes(column).is_empty()
    }

    /// The cell without the spaces around it.
    pub fn text(&self, column: Column) -> Result<&'a str, FileError> {
        let text = str::from_utf8(self.bytes(column));
        text.map(str::trim).map_err(|_| self.cell_error(column, "is not UTF-8 text"))
    }

    /// The cell as a number, which may be NaN or infinite.
    pub fn number(&self, column: Column) -> Result<f64, FileError> {
        let number = numbers::parse(self.text(column)?, self.table.layout.decimal_comma);
        number.map_err(|cause| self.cell_error(column, cause))
    }

    /// The cell as a finite number.
    pub fn finite(&self, column: Column) -> Result<f64, FileError> {
        let number = Some(self.number(column)?).filter(|number| number.is_finite());
        number.ok_or_else(|| self.cell_error(column, "is not a finite number"))
    }

    /// The cell as a list of numbers with spaces between them.
    pub fn numbers(&self, column: Column) -> Result<Vec<f64>, FileError> {
        let parse = |word| numbers::parse(word, self.table.layout.decimal_comma);
        let list: Result<_, _> = self.text(column)?.split_whitespace().map(parse).collect();
        list.map_err(|_| self.cell_error(column, "is not a list of numbers"))
    }

    /// The cell as a whole number, exactly. `3.0` counts as one.
    pub fn integer<T: TryFrom<i128>>(&self, column: Column) -> Result<T, FileError> {
        let whole = numbers::parse_whole(self.text(column)?, self.table.layout.decimal_comma);
        T::try_from(whole.map_err(|cause| self.cell_error(column, cause))?).map_err(|_| {
            self.cell_error(column, format!("is outside the range of {}", size_name::<T>()))
        })
    }

    /// An error that points at this row.
    pub fn error(&self, cause: impl Display) -> FileError {
        FileError::at(&self.table.file, format_args!("line {}", self.line()), cause)
    }

    /// An error that points at a cell and quotes it. `cause` goes on from the quote: "is negative".
    pub fn cell_error(&self, column: Column, cause: impl Display) -> FileError {
        let place = format!("line {}, column {}", self.line(), self.table.layout.names[column.0]);
        let value = match shortened(&String::from_utf8_lossy(self.bytes(column)), 40) {
            empty if empty.is_empty() => "an empty cell".into(),
            value => format!("`{value}`"),
        };
        FileError::at(&self.table.file, place, format_args!("{value} {cause}"))
    }

    fn bytes(&self, column: Column) -> &'a [u8] {
        self.table.cells[column.0].trim_ascii()
    }
}

fn size_name<T: TryFrom<i128>>() -> String {
    let sign = if T::try_from(-1).is_ok() { "signed" } else { "unsigned" };
    format!("{sign} {}-bit integers", 8 * size_of::<T>())
}

/// Text that is safe to quote in a message.
fn shortened(text: &str, limit: usize) -> String {
    let shown = text.chars().take(limit).map(|c| if c.is_control() { '?' } else { c });
    shown.chain(text.chars().nth(limit).map(|_| '…')).collect()
}

fn end_lines_with_feeds(text: &mut [u8]) {
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
}

/// Text whose lines end in a bare carriage return, read with line feeds instead.
struct CarriageReturnLines<T>(T);

impl<T: Read> Read for CarriageReturnLines<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| end_lines_with_feeds(&mut buffer[..count]))
    }
}
