//! The rows of a CSV file.

use std::fmt::Display;
use std::io::{self, Cursor, Read, Take};
use std::path::Path;

use csv::ByteRecord;

use super::layout::{self, Layout};
use crate::files::{FileError, decode_stream};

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
pub struct Csv {
    pub layout: Layout,
    reader: csv::Reader<Take<Box<dyn Read + Send>>>,
    cells: ByteRecord,
}

impl Csv {
    pub fn open(
        source: Box<dyn Read + Send>,
        file: &Path,
        expected: &[&str],
    ) -> Result<Self, FileError> {
        let (mut text, mut preview) = (decode_stream(source), Vec::new());
        let read = text.by_ref().take(PREVIEW_BYTES).read_to_end(&mut preview);
        read.map_err(|cause| FileError::caused_by(file, cause))?;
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
        Ok(Self { layout, reader, cells: ByteRecord::new() })
    }

    /// Moves to the next row that is neither empty nor a `#` comment, if there is one.
    pub fn advance(&mut self, file: &Path) -> Result<bool, FileError> {
        let (width, start) = (self.layout.names.len(), self.reader.position().byte());
        while self.read_cells(file)? {
            let (filled, count) = (layout::filled_cells(&self.cells), self.cells.len());
            let fits = filled <= width && width <= count;
            // `#N/A` is a value that a spreadsheet could not compute, and must not be skipped.
            let comment = filled > 0
                && (self.cells[0].starts_with(b"# ") || !fits && self.cells[0].starts_with(b"#"));
            if filled == 0 || comment {
                if self.reader.position().byte() - start > GAP_BYTES {
                    let cause = "more than 64 MiB of empty rows and comments follow each other";
                    return Err(fault(file, self.line(), cause));
                }
            } else if fits {
                return Ok(true);
            } else {
                let cause = format!("the header has {width} cells, but this row has {count}");
                return Err(fault(file, self.line(), cause));
            }
        }
        Ok(false)
    }

    /// Of the current row, from 1.
    pub fn line(&self) -> u64 {
        self.layout.header_line + self.reader.position().line() - 1
    }

    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells[column].trim_ascii()
    }

    /// Splits the next line, unless the file has ended.
    fn read_cells(&mut self, file: &Path) -> Result<bool, FileError> {
        let first_line = self.line() + 1;
        self.reader.get_mut().set_limit(ROW_BYTES);
        let found = self.reader.read_byte_record(&mut self.cells);
        let found = found.map_err(|cause| match cause.into_kind() {
            csv::ErrorKind::Io(cause) => FileError::caused_by(file, cause),
            other => FileError::new(file, format_args!("{other:?}")),
        })?;
        if self.reader.get_ref().limit() == 0 {
            let cause = "no row ends within 1 MiB, the limit; perhaps a quote is never closed";
            return Err(fault(file, first_line, cause));
        }
        if self.cells.as_slice().ends_with(END_MARK) {
            let swallowed = self.cells.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            return Err(fault(file, self.line() + 1 - swallowed as u64, "a quote is never closed"));
        }
        Ok(found)
    }
}

fn fault(file: &Path, line: u64, cause: impl Display) -> FileError {
    FileError::at(file, format_args!("line {line}"), cause)
}

/// The preview without a line that it cuts, whose last name or number would be misread.
fn whole_lines(preview: &[u8]) -> Result<&[u8], String> {
    if preview.len() < PREVIEW_BYTES as usize {
        return Ok(preview);
    }
    let last = preview.iter().rposition(|&byte| byte == b'\n');
    Ok(&preview[..=last.ok_or("the first line is longer than 1 MiB, the limit")?])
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
