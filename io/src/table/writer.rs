//! Writes tables, encoding their cells on all cores.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::cells::Cells;
use crate::column::Kind;
use crate::files::{FileError, Format, Output};
use crate::{parquet, root};

/// The items that one thread encodes at a time.
const CHUNK: usize = 512;
/// The most rows in a Parquet row group or a ROOT basket, and the most bytes of their numbers. The
/// count is fixed, so that a file does not depend on the batches that its rows came in.
const GROUP_ROWS: usize = 1 << 17;
const GROUP_BYTES: usize = 32 << 20;

/// A table being written, as CSV, Parquet or a ROOT tree. Like an [`Output`], it appears only when
/// it is finished.
///
/// ```
/// use navray_io::table::{Kind, TableWriter};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("roots.csv");
/// let mut table = TableWriter::create(&path, [("n", Kind::U64), ("root", Kind::F32)])?;
/// table.append(3, |n, cells| cells.integer(n as u64).real((n as f32).sqrt()).end_row())?;
/// table.finish()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "n,root\n0,0.0\n1,1.0\n2,1.4142135\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct TableWriter {
    sink: Sink,
    /// No rows, of this table's format and kinds.
    blank: Cells,
    /// Rows that are written while the next are encoded.
    ready: Vec<Cells>,
    /// Rows that have been written, kept for their memory.
    spare: Vec<Cells>,
}

impl TableWriter {
    /// Starts a file in the format that its name ends in: `.csv`, `.csv.gz`, `.parquet` or `.root`.
    /// A name that promises another format is refused, and one that promises none gets CSV.
    pub fn create<Name: AsRef<str>>(
        path: &Path,
        columns: impl IntoIterator<Item = (Name, Kind)>,
    ) -> Result<Self, FileError> {
        let columns = columns.into_iter().map(|(name, kind)| (name.as_ref().into(), kind));
        Self::start(path, columns.collect())
    }

    fn start(path: &Path, columns: Vec<(String, Kind)>) -> Result<Self, FileError> {
        let (format, mut names) = (Format::among(path, &Format::TABLES)?, HashSet::new());
        let twice = columns.iter().find(|(name, _)| format != Format::Csv && !names.insert(name));
        if let Some((name, _)) = twice {
            return Err(FileError::new(path, format_args!("two columns would be named `{name}`")));
        }
        let blank = Cells::new(format, columns.iter().map(|&(_, kind)| kind));
        let (mut output, mut ready) = (Output::create(path)?, Vec::new());
        let row_bytes: usize = columns.iter().map(|(_, kind)| kind.size().unwrap_or(32)).sum();
        let encoder = match format {
            Format::Parquet => Encoder::Parquet(parquet::Writer::start(output, &columns)?),
            Format::Root => Encoder::Root(root::Writer::start(&mut output, columns)?, output),
            _ => {
                let mut header = blank.clone();
                columns.iter().fold(&mut header, |header, (name, _)| header.text(name)).end_row();
                ready.push(header);
                Encoder::Csv(output)
            }
        };
        let group_rows = (GROUP_BYTES / row_bytes.max(1)).clamp(1, GROUP_ROWS);
        let sink = Sink { path: path.into(), encoder, group: blank.clone(), group_rows };
        Ok(Self { sink, blank, ready, spare: Vec::new() })
    }

    /// Appends the rows of `count` items, in order. `format` writes any number of rows for one item.
    /// A later call may report the failure to write them.
    pub fn append(
        &mut self,
        count: usize,
        format: impl Fn(usize, &mut Cells) + Sync,
    ) -> Result<(), FileError> {
        // Not generic, so that rayon's loops are compiled once for all tables.
        self.append_any(count, &format)
    }

    fn append_any(
        &mut self,
        count: usize,
        format: &(dyn Fn(usize, &mut Cells) + Sync),
    ) -> Result<(), FileError> {
        let round = 8 * rayon::current_num_threads() * CHUNK;
        for first in (0..count).step_by(round) {
            let end = count.min(first + round);
            let Self { sink, blank, ready, spare } = self;
            spare.resize_with((end - first).div_ceil(CHUNK), || blank.clone());
            let fill = |(chunk, cells): (usize, &mut Cells)| {
                cells.clear();
                (first + chunk * CHUNK..end).take(CHUNK).for_each(|item| format(item, cells));
            };
            let fill_all = || spare.par_iter_mut().enumerate().for_each(fill);
            rayon::join(|| sink.write(ready), fill_all).0?;
            std::mem::swap(ready, spare);
        }
        Ok(())
    }

    /// Completes the file and gives it its name.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.sink.write(&self.ready)?;
        self.sink.end_group()?;
        match self.sink.encoder {
            Encoder::Csv(output) => output.finish(),
            Encoder::Parquet(writer) => writer.finish()?.finish(),
            Encoder::Root(writer, mut output) => {
                writer.finish(&mut output)?;
                output.finish()
            }
        }
    }
}

#[derive(Debug)]
struct Sink {
    path: PathBuf,
    encoder: Encoder,
    /// The rows that wait for their group to be full.
    group: Cells,
    group_rows: usize,
}

#[derive(Debug)]
enum Encoder {
    Csv(Output),
    Parquet(parquet::Writer),
    Root(root::Writer, Output),
}

impl Sink {
    fn write(&mut self, chunks: &[Cells]) -> Result<(), FileError> {
        if let Encoder::Csv(output) = &mut self.encoder {
            return chunks.iter().try_for_each(|cells| output.append(&cells.text));
        }
        for cells in chunks {
            let mut first = 0;
            while first < cells.rows {
                let end = cells.rows.min(first + self.group_rows - self.group.rows);
                for (gathered, column) in self.group.columns.iter_mut().zip(&cells.columns) {
                    gathered.extend(column, first..end);
                }
                (self.group.rows, first) = (self.group.rows + end - first, end);
                if self.group.rows == self.group_rows {
                    self.end_group()?;
                }
            }
        }
        Ok(())
    }

    fn end_group(&mut self) -> Result<(), FileError> {
        let Self { path, encoder, group, .. } = self;
        // Both formats count these bytes in 31 bits.
        if group.columns.iter().any(|column| column.bytes.len() > 1 << 29) {
            let cause = format!("{} rows have over 512 MiB of text in one column", group.rows);
            return Err(FileError::new(path, cause));
        }
        match encoder {
            Encoder::Parquet(writer) if group.rows > 0 => {
                writer.write_group(group.rows, &group.columns)?;
            }
            Encoder::Root(writer, output) if group.rows > 0 => {
                writer.write_baskets(output, group.rows, &group.columns)?;
            }
            _ => {}
        }
        group.clear();
        Ok(())
    }
}
