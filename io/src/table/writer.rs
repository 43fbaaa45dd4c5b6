//! Writes tables, encoding their cells on all cores.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::cells::Cells;
use super::columns::Columns;
use super::groups::Groups;
use super::spool::Spool;
use crate::column::Kind;
use crate::files::{FileError, Format, Output};
use crate::{parquet, root};

/// The items that one thread encodes at a time.
const CHUNK: usize = 512;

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
    path: PathBuf,
    names: Vec<String>,
    /// Of CSV, until it is written.
    header: Option<Vec<u8>>,
    /// No rows, of this table's format and kinds.
    blank: Cells,
    /// Rows that have been encoded, kept for their memory.
    chunks: Vec<Cells>,
    encoder: Encoder,
    spool: Spool,
}

#[derive(Debug)]
enum Encoder {
    Csv,
    Parquet(Groups, parquet::Writer),
    Root(Groups, root::Writer),
}

impl TableWriter {
    /// Starts a file in the format that its name ends in: `.csv`, `.csv.gz`, `.parquet` or `.root`.
    /// A name that promises another format is refused, and one that promises none gets CSV.
    pub fn create<Name: AsRef<str>>(
        path: &Path,
        columns: impl IntoIterator<Item = (Name, Kind)>,
    ) -> Result<Self, FileError> {
        let columns = columns.into_iter().map(|(name, kind)| (name.as_ref().into(), kind));
        Self::start(path, "navray", columns.collect())
    }

    /// Starts a ROOT file whose tree has the name that another program looks for.
    pub fn create_tree(
        path: &Path,
        tree: &'static str,
        columns: Vec<(String, Kind)>,
    ) -> Result<Self, FileError> {
        if Format::of(path) != Some(Format::Root) {
            return Err(FileError::new(path, "this output is a ROOT tree; end its name in .root"));
        }
        Self::start(path, tree, columns)
    }

    fn start(
        path: &Path,
        tree: &'static str,
        columns: Vec<(String, Kind)>,
    ) -> Result<Self, FileError> {
        let (format, mut names) = (Format::among(path, &Format::TABLES)?, HashSet::new());
        let twice = columns.iter().find(|(name, _)| format != Format::Csv && !names.insert(name));
        if let Some((name, _)) = twice {
            return Err(FileError::new(path, format_args!("two columns would be named `{name}`")));
        }
        let kinds = || columns.iter().map(|&(_, kind)| kind);
        let (blank, mut output) = (Cells::new(format, kinds()), Output::create(path)?);
        let encoder = match format {
            Format::Parquet => {
                let writer = parquet::Writer::start(&mut output, &columns)?;
                Encoder::Parquet(Groups::new(kinds()), writer)
            }
            Format::Root => Encoder::Root(
                Groups::new(kinds()),
                root::Writer::start(&mut output, tree, &columns)?,
            ),
            _ => Encoder::Csv,
        };
        let names: Vec<_> = columns.into_iter().map(|(name, _)| name).collect();
        // The header waits for the first rows, so that a run that fails before them prints nothing.
        let mut header = (format == Format::Csv).then(|| blank.clone());
        if let Some(header) = &mut header {
            names.iter().fold(header, |header, name| header.text(name)).end_row();
        }
        let (header, spool) = (header.map(|cells| cells.text), Spool::new(output));
        Ok(Self { path: path.into(), names, header, blank, chunks: Vec::new(), encoder, spool })
    }

    /// Appends the rows of `count` items, in order. `format` writes any number of rows for one item.
    /// A later call may report the failure to write them.
    pub fn append(
        &mut self,
        count: usize,
        format: impl Fn(usize, &mut Cells) + Sync,
    ) -> Result<(), FileError> {
        self.append_chunks(count, &|items, cells| items.for_each(|item| format(item, cells)))
    }

    /// The same, but quicker for many rows: `offer` gives all the rows of a range of items, as
    /// [`Columns`]. It may offer more columns than the table has, and in another order.
    ///
    /// # Panics
    /// If it does not offer each of the table's columns, by its name and kind.
    pub fn append_columns(
        &mut self,
        count: usize,
        offer: impl Fn(Range<usize>, &mut Columns<'_>) + Sync,
    ) -> Result<(), FileError> {
        let offered = Columns::describe(|columns| offer(0..0, columns));
        let place = |(name, _): &(String, Kind)| self.names.iter().position(|own| own == name);
        let places: Vec<_> = offered.iter().map(place).collect();
        self.append_chunks(count, &|items, cells| {
            Columns::fill(cells, &places, |columns| offer(items, columns));
        })
    }

    /// Not generic, so that rayon's loops are compiled once for all tables.
    fn append_chunks(
        &mut self,
        count: usize,
        format: &(dyn Fn(Range<usize>, &mut Cells) + Sync),
    ) -> Result<(), FileError> {
        let round = 8 * rayon::current_num_threads() * CHUNK;
        for first in (0..count).step_by(round) {
            let end = count.min(first + round);
            let used = (end - first).div_ceil(CHUNK);
            self.chunks.resize_with(used.max(self.chunks.len()), || self.blank.clone());
            self.chunks[..used].par_iter_mut().enumerate().for_each(|(chunk, cells)| {
                let start = first + chunk * CHUNK;
                cells.clear();
                format(start..end.min(start + CHUNK), cells);
            });
            self.write(used, false)?;
        }
        Ok(())
    }

    /// Encodes the first `used` chunks, and sends on all the bytes that are complete.
    fn write(&mut self, used: usize, last: bool) -> Result<(), FileError> {
        let Self { path, header, chunks, encoder, spool, .. } = self;
        let (chunks, spare) = (&mut chunks[..used], &*spool.spare);
        let blocks = match encoder {
            Encoder::Csv => {
                let text = |cells: &mut Cells| std::mem::replace(&mut cells.text, spare.take());
                Ok(header.take().into_iter().chain(chunks.iter_mut().map(text)).collect())
            }
            Encoder::Parquet(groups, writer) => groups
                .add(chunks, last, |_, series| writer.encode(series, spare.take()))
                .and_then(|chunks| chunks.into_iter().map(|chunk| writer.place(chunk?)).collect()),
            Encoder::Root(groups, writer) => groups
                .add(chunks, last, |branch, series| writer.encode(branch, series, spare.take()))
                .map(|baskets| baskets.into_iter().map(|basket| writer.place(basket)).collect()),
        };
        spool.append(blocks.map_err(|cause| FileError::new(path, cause))?)
    }

    /// Completes the file and gives it its name.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.write(0, true)?;
        let mut output = self.spool.take_output()?;
        match self.encoder {
            Encoder::Csv => {}
            Encoder::Parquet(_, writer) => writer.finish(&mut output)?,
            Encoder::Root(_, writer) => writer.finish(&mut output)?,
        }
        output.finish()
    }
}
