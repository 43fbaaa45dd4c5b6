//! A table in any format, row by row.

use std::fmt::{self, Display};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use super::cells::FORMULA_MARKS;
use super::csv::Csv;
use super::typed::Typed;
use super::{layout, numbers};
use crate::files::{self, FileError, Format};
use crate::parquet;
use crate::root::{self, RootFile};
use crate::source::{Fault, Source, Value};

/// A CSV file, a Parquet file or a flat ROOT tree, open for reading from the top.
pub struct Table {
    file: PathBuf,
    names: Vec<String>,
    rows: Rows,
}

enum Rows {
    Csv(Csv),
    Typed(Typed),
}

/// A column of the table that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(usize);

/// Where a row is in its file. It prints as errors name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Of text, from 1.
    Line(u64),
    /// Of Parquet or of a tree, from 0 as in pandas and ROOT.
    Row(u64),
}

impl Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(out, "line {line}"),
            Self::Row(row) => write!(out, "row {row}"),
        }
    }
}

/// The file and the tree that `FILE.root:TREE` names. A file that has the whole name comes first.
pub fn file_and_tree(path: &Path) -> (&Path, Option<&str>) {
    let parts = path.to_str().and_then(|name| name.rsplit_once(':'));
    match parts.map(|(file, tree)| (Path::new(file), tree)) {
        Some((file, tree)) if Format::of(file) == Some(Format::Root) && !path.exists() => {
            (file, Some(tree))
        }
        _ => (path, None),
    }
}

impl Table {
    /// Opens a file, whose first bytes tell its format. Of several trees, `FILE.root:TREE` names one.
    ///
    /// The header of CSV is the line with the most of the `expected` names, or with the most words
    /// if the names are not known beforehand.
    pub fn open(path: &Path, expected: &[&str]) -> Result<Self, FileError> {
        let (file, tree) = file_and_tree(path);
        let fault = |cause| FileError::caused_by(file, cause);
        if let Some(found) = file.metadata().ok().filter(|found| found.is_file()) {
            let mut stored = files::open_stored(file)?;
            let start = first_bytes(&mut stored).map_err(fault)?;
            if Self::is_binary(&start) {
                return Self::typed(Source::new(stored, found.len()), &start, path, tree);
            }
            // Where `/dev/stdin` is a copy of the descriptor, it shares its place in the file.
            std::io::Seek::seek_relative(&mut stored, -(start.len() as i64)).map_err(fault)?;
        }
        Self::from_stream(files::open(file)?, path, tree, expected)
    }

    /// As [`open`](Self::open), from any source of bytes. Errors name it `file`. Parquet and ROOT
    /// need to seek, so they are held in memory, up to 1 GiB.
    pub fn from_reader(
        source: impl Read + Send + 'static,
        file: &Path,
        expected: &[&str],
    ) -> Result<Self, FileError> {
        Self::from_stream(Box::new(source), file, None, expected)
    }

    /// Whether a file that begins with these bytes is Parquet or ROOT.
    pub fn is_binary(start: &[u8]) -> bool {
        // The type of Parquet's first field follows, which no name of a CSV column does.
        let is_parquet = start.starts_with(parquet::MAGIC) && start.get(4) == Some(&0x15);
        is_parquet || start.starts_with(RootFile::MAGIC)
    }

    fn from_stream(
        mut source: Box<dyn Read + Send>,
        file: &Path,
        tree: Option<&str>,
        expected: &[&str],
    ) -> Result<Self, FileError> {
        let fault = |cause| FileError::caused_by(file, cause);
        let start = first_bytes(&mut source).map_err(fault)?;
        let whole = Cursor::new(start.clone()).chain(source);
        if Self::is_binary(&start) {
            let bytes = files::read_stream(whole).map_err(fault)?;
            let len = bytes.len() as u64;
            return Self::typed(Source::new(Cursor::new(bytes), len), &start, file, tree);
        }
        let csv = Csv::open(Box::new(whole), file, expected)?;
        let names = csv.layout.names.iter().map(|name| unmarked(name).into()).collect();
        Ok(Self { file: file.into(), names, rows: Rows::Csv(csv) })
    }

    fn typed(
        source: Source,
        start: &[u8],
        file: &Path,
        tree: Option<&str>,
    ) -> Result<Self, FileError> {
        let contents = match start.starts_with(RootFile::MAGIC) {
            true => root::read_table(&source, tree),
            false => parquet::read_table(&source),
        };
        let contents = contents.map_err(|cause| FileError::new(file, shortened(&cause, 400)))?;
        let (typed, names) = Typed::new(source, contents);
        Ok(Self { file: file.into(), names, rows: Rows::Typed(typed) })
    }

    /// Every column with its name as the file spells it, from left to right.
    pub fn header(&self) -> impl ExactSizeIterator<Item = (Column, &str)> {
        self.names.iter().enumerate().map(|(place, name)| (Column(place), name.as_str()))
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
            let found = shortened(&self.names.join(", "), 200);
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
        match &self.rows {
            Rows::Csv(csv) => FileError::at(&self.file, Place::Line(csv.layout.header_line), cause),
            Rows::Typed(_) => FileError::new(&self.file, cause),
        }
    }

    /// The next row. In CSV, empty rows and `#` comments are passed over, and it fails if the row
    /// does not have one cell for each column.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, FileError> {
        let found = match &mut self.rows {
            Rows::Csv(csv) => csv.advance(&self.file)?,
            Rows::Typed(typed) => typed.advance(),
        };
        Ok(found.then_some(Row { table: self }))
    }
}

fn first_bytes(source: &mut impl Read) -> std::io::Result<Vec<u8>> {
    let mut start = Vec::new();
    source.take(8).read_to_end(&mut start).map(|_| start)
}

/// One row of a [`Table`]. Its errors name the file, the row, the column and the value.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
}

impl<'a> Row<'a> {
    /// Where it is in the file.
    pub fn place(&self) -> Place {
        match &self.table.rows {
            Rows::Csv(csv) => Place::Line(csv.line()),
            Rows::Typed(typed) => Place::Row(typed.reached - 1),
        }
    }

    /// Whether the cell holds nothing: no text, or a null.
    pub fn is_empty(&self, column: Column) -> bool {
        match (&self.table.rows, self.value(column)) {
            (Rows::Csv(csv), _) => csv.cell(column.0).is_empty(),
            (_, Ok(Value::Null | Value::Text)) => self.text(column).is_ok_and(str::is_empty),
            _ => false,
        }
    }

    /// The cell without the spaces around it, and without the `'` that keeps a spreadsheet from
    /// taking it for a formula. A number is spelled as in CSV.
    pub fn text(&self, column: Column) -> Result<&'a str, FileError> {
        let is_csv = matches!(self.table.rows, Rows::Csv(_));
        self.spelling(column).map(|text| if is_csv { unmarked(text) } else { text })
    }

    /// The cell as a number, which may be NaN or infinite.
    pub fn number(&self, column: Column) -> Result<f64, FileError> {
        match self.value(column)? {
            Value::Signed(number) => Ok(number as f64),
            Value::Unsigned(number) => Ok(number as f64),
            Value::Single(number) => Ok(number.into()),
            Value::Double(number) => Ok(number),
            Value::Null | Value::Text => {
                numbers::parse(self.spelling(column)?, self.decimal_comma())
                    .map_err(|cause| self.cell_error(column, cause))
            }
        }
    }

    /// The cell as a finite number.
    pub fn finite(&self, column: Column) -> Result<f64, FileError> {
        let number = Some(self.number(column)?).filter(|number| number.is_finite());
        number.ok_or_else(|| self.cell_error(column, "is not a finite number"))
    }

    /// The cell as a list of numbers with spaces between them.
    pub fn numbers(&self, column: Column) -> Result<Vec<f64>, FileError> {
        let parse = |word| numbers::parse(word, self.decimal_comma());
        let list: Result<_, _> = self.text(column)?.split_whitespace().map(parse).collect();
        list.map_err(|_| self.cell_error(column, "is not a list of numbers"))
    }

    /// The cell as a whole number, exactly. `3.0` counts as one, unless it is so large that its
    /// float may have rounded it.
    pub fn integer<T: TryFrom<i128>>(&self, column: Column) -> Result<T, FileError> {
        let whole = match self.value(column)? {
            Value::Signed(number) => Ok(number.into()),
            Value::Unsigned(number) => Ok(number.into()),
            Value::Single(number) => numbers::whole(number.into(), f32::MANTISSA_DIGITS),
            Value::Double(number) => numbers::whole(number, f64::MANTISSA_DIGITS),
            Value::Null | Value::Text => {
                numbers::parse_whole(self.spelling(column)?, self.decimal_comma())
            }
        };
        T::try_from(whole.map_err(|cause| self.cell_error(column, cause))?).map_err(|_| {
            self.cell_error(column, format!("is outside the range of {}", size_name::<T>()))
        })
    }

    /// An error that points at this row.
    pub fn error(&self, cause: impl Display) -> FileError {
        FileError::at(&self.table.file, self.place(), cause)
    }

    /// An error that points at a cell and quotes it. `cause` goes on from the quote: "is negative".
    pub fn cell_error(&self, column: Column, cause: impl Display) -> FileError {
        let text = match &self.table.rows {
            Rows::Csv(csv) => String::from_utf8_lossy(csv.cell(column.0)),
            Rows::Typed(typed) => match typed.text(column.0) {
                Ok(text) => text.into(),
                Err(fault) => return self.fault(column, fault),
            },
        };
        let value = match shortened(&text, 40) {
            empty if empty.is_empty() => "an empty cell".into(),
            value => format!("`{value}`"),
        };
        self.fault(column, format!("{value} {cause}"))
    }

    fn fault(&self, column: Column, cause: Fault) -> FileError {
        let place = format!("{}, column {}", self.place(), self.table.names[column.0]);
        FileError::at(&self.table.file, place, cause)
    }

    /// Every cell of CSV is text.
    #[inline]
    fn value(&self, column: Column) -> Result<Value, FileError> {
        match &self.table.rows {
            Rows::Csv(_) => Ok(Value::Text),
            Rows::Typed(typed) => typed.value(column.0).map_err(|cause| self.fault(column, cause)),
        }
    }

    fn spelling(&self, column: Column) -> Result<&'a str, FileError> {
        match &self.table.rows {
            Rows::Csv(csv) => (str::from_utf8(csv.cell(column.0)).map(str::trim))
                .map_err(|_| self.cell_error(column, "is not UTF-8 text")),
            Rows::Typed(typed) => typed.text(column.0).map_err(|cause| self.fault(column, cause)),
        }
    }

    fn decimal_comma(&self) -> bool {
        matches!(&self.table.rows, Rows::Csv(csv) if csv.layout.decimal_comma)
    }
}

fn unmarked(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| rest.trim_start().starts_with(FORMULA_MARKS))
        .unwrap_or(text)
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
