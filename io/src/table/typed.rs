//! The rows of a Parquet file or a ROOT tree. A column is read only as far as its cells are asked
//! for, so one that is ignored costs nothing and may be of any type.

use std::cell::{OnceCell, RefCell};

use crate::source::{Contents, Fault, Readable, Source, Value};

/// Of the text in a cell.
const CELL_BYTES: usize = 1 << 20;

pub struct Typed {
    source: Source,
    columns: Vec<RefCell<Column>>,
    /// The current row's cells, where they have been asked for as text.
    texts: Vec<OnceCell<String>>,
    rows: u64,
    /// The number of rows up to the current one.
    pub reached: u64,
}

struct Column {
    /// A fault stays, for every later row.
    values: Readable,
    /// The number of cells read, and the last of them.
    read: u64,
    value: Value,
    text: Vec<u8>,
}

impl Typed {
    /// With the names of its columns.
    pub fn new(source: Source, Contents { rows, columns }: Contents) -> (Self, Vec<String>) {
        let column = |values| Column { values, read: 0, value: Value::Null, text: Vec::new() };
        let (names, columns): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|(name, values)| (name, RefCell::new(column(values)))).unzip();
        let texts = vec![OnceCell::new(); names.len()];
        (Self { source, columns, texts, rows, reached: 0 }, names)
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> bool {
        self.texts.fill_with(OnceCell::new);
        let has_more = self.reached < self.rows && !self.columns.is_empty();
        self.reached += u64::from(has_more);
        has_more
    }

    pub fn value(&self, column: usize) -> Result<Value, Fault> {
        let Column { values, read, value, text } = &mut *self.columns[column].borrow_mut();
        loop {
            let unread = values.as_mut().map_err(|fault| fault.clone())?;
            if *read == self.reached {
                return Ok(*value);
            }
            match unread.next(&self.source, text) {
                Ok(_) if text.len() > CELL_BYTES => {
                    *values = Err("a text is longer than 1 MiB, the limit".into());
                }
                Ok(next) => (*read, *value) = (*read + 1, next),
                Err(fault) => *values = Err(fault),
            }
        }
    }

    /// The cell as CSV would have it, without spaces around it.
    pub fn text(&self, column: usize) -> Result<&str, Fault> {
        let text = match self.value(column)? {
            Value::Null => String::new(),
            Value::Signed(number) => number.to_string(),
            Value::Unsigned(number) => number.to_string(),
            Value::Single(number) => zmij::Buffer::new().format(number).into(),
            Value::Double(number) => zmij::Buffer::new().format(number).into(),
            Value::Text => crate::files::decode(self.columns[column].borrow().text.clone()),
        };
        Ok(self.texts[column].get_or_init(|| text).trim())
    }
}
