//! Writes Parquet files, gathering and encoding on all cores.
//!
//! Values are stored plainly: the digits of floats hardly compress.

use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use navray_core::{Precision, Real};
use navray_io::files::{FileError, Output};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::errors::Result as ParquetResult;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::ColumnDescPtr;
use rayon::prelude::*;

use super::table::{Kind, RowSink, RowSource};

/// A fixed count, so that the file does not depend on the batches.
const TRACKS_PER_GROUP: usize = 32_768;
/// The tracks that one thread gathers at a time.
const CHUNK: usize = 1024;

type File = SerializedFileWriter<BufWriter<Output>>;
/// One column of a row group.
type Encoded = (Bytes, ColumnCloseResult);

#[derive(Debug)]
pub struct ParquetWriter {
    path: PathBuf,
    columns: Vec<(String, Kind)>,
    /// Until the first tracks tell the precision, and `file` begins.
    output: Option<Output>,
    file: Option<(File, Precision)>,
    /// The row group being gathered, and its number of tracks.
    chunks: Vec<Chunk>,
    gathered: usize,
    /// The row group before, which is written while this one is encoded.
    ready: Vec<Encoded>,
}

impl ParquetWriter {
    pub fn create(path: &Path, columns: Vec<(String, Kind)>) -> Result<Self, FileError> {
        let (path, output) = (path.to_owned(), Some(Output::create(path)?));
        Ok(Self {
            path,
            columns,
            output,
            file: None,
            chunks: Vec::new(),
            gathered: 0,
            ready: Vec::new(),
        })
    }

    /// The first call's precision is that of the file.
    pub fn append(&mut self, precision: Precision, rows: &impl RowSource) -> Result<(), FileError> {
        let begun = self.begin(precision).map(|&mut (_, precision)| precision);
        let precision = begun.map_err(|cause| FileError::new(&self.path, cause))?;
        let mut first = 0;
        while first < rows.tracks() {
            let end = rows.tracks().min(first + TRACKS_PER_GROUP - self.gathered);
            self.chunks.par_extend((first..end).into_par_iter().step_by(CHUNK).map(|first| {
                let mut chunk = Chunk::new(&self.columns, precision);
                (first..end).take(CHUNK).for_each(|track| rows.write(track, &mut chunk));
                chunk
            }));
            (self.gathered, first) = (self.gathered + end - first, end);
            if self.gathered == TRACKS_PER_GROUP {
                self.end_group().map_err(|cause| FileError::new(&self.path, cause))?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), FileError> {
        let mut complete = || -> ParquetResult<Output> {
            self.end_group()?;
            let (mut file, _) = self.file.take().expect("ending a group begins the file");
            write_group(&mut file, std::mem::take(&mut self.ready))?;
            Ok(file.into_inner()?.into_inner().map_err(|error| error.into_error())?)
        };
        complete().map_err(|cause| FileError::new(&self.path, cause))?.finish()
    }

    fn begin(&mut self, precision: Precision) -> ParquetResult<&mut (File, Precision)> {
        if let Some(output) = self.output.take() {
            let field = |(name, kind): &(String, Kind)| match (kind, precision) {
                (Kind::Id, _) => format!("required int64 {name} (INTEGER(64,false));"),
                (Kind::Integer, _) => format!("required int32 {name};"),
                (Kind::Real, Precision::Single) => format!("required float {name};"),
                (Kind::Real, Precision::Double) => format!("required double {name};"),
                (Kind::Text, _) => format!("required binary {name} (STRING);"),
            };
            let fields: String = self.columns.iter().map(field).collect();
            let schema = parse_message_type(&format!("message navray {{ {fields} }}"))?;
            let properties = WriterProperties::builder()
                .set_dictionary_enabled(false)
                .set_statistics_enabled(EnabledStatistics::None);
            let output = BufWriter::with_capacity(1 << 20, output);
            self.file =
                Some((File::new(output, schema.into(), properties.build().into())?, precision));
        }
        self.file.as_mut().ok_or(std::io::Error::other("the file could not be begun").into())
    }

    fn end_group(&mut self) -> ParquetResult<()> {
        let (mut chunks, ready) =
            (std::mem::take(&mut self.chunks), std::mem::take(&mut self.ready));
        chunks.retain(|chunk| chunk.rows > 0);
        let (file, _) = self.begin(Precision::Single)?;
        let (properties, mut columns) =
            (file.properties().clone(), file.schema_descr().columns().to_vec());
        columns.retain(|_| !chunks.is_empty());
        let encode_all = || {
            let columns = columns.into_par_iter().enumerate();
            columns
                .map(|(place, column)| encode(column, &properties, &chunks, place))
                .collect::<ParquetResult<_>>()
        };
        let (written, encoded) = rayon::join(|| write_group(file, ready), encode_all);
        (self.ready, self.gathered) = (encoded?, 0);
        written
    }
}

fn write_group(file: &mut File, columns: Vec<Encoded>) -> ParquetResult<()> {
    if columns.is_empty() {
        return Ok(());
    }
    let mut group = file.next_row_group()?;
    columns.into_iter().try_for_each(|(pages, summary)| group.append_column(&pages, summary))?;
    group.close().map(drop)
}

fn encode(
    column: ColumnDescPtr,
    properties: &Arc<WriterProperties>,
    chunks: &[Chunk],
    place: usize,
) -> ParquetResult<Encoded> {
    let rows: usize = chunks.iter().map(|chunk| chunk.rows).sum();
    let mut pages = TrackedWrite::new(Vec::with_capacity(8 * rows + 4096));
    let page_writer = Box::new(SerializedPageWriter::new(&mut pages));
    let mut writer = get_column_writer(column, properties.clone(), page_writer);
    // Where pages end depends on how the values are handed over, so they go all at once.
    macro_rules! write_joined {
        ($writer:ident, $values:ident) => {{
            let parts: Vec<_> =
                chunks.iter().map(|chunk| &chunk.columns[place].$values[..]).collect();
            $writer.write_batch(&parts.concat(), None, None)?
        }};
    }
    match &mut writer {
        ColumnWriter::Int64ColumnWriter(writer) => write_joined!(writer, ids),
        ColumnWriter::Int32ColumnWriter(writer) => write_joined!(writer, integers),
        ColumnWriter::FloatColumnWriter(writer) => write_joined!(writer, singles),
        ColumnWriter::DoubleColumnWriter(writer) => write_joined!(writer, doubles),
        ColumnWriter::ByteArrayColumnWriter(writer) => write_joined!(writer, texts),
        _ => unreachable!("the schema has no other type"),
    };
    let summary = writer.close()?;
    Ok((pages.into_inner()?.into(), summary))
}

/// The rows of some tracks, by column.
#[derive(Debug)]
struct Chunk {
    columns: Vec<Column>,
    precision: Precision,
    rows: usize,
    /// The column of the next cell.
    next: usize,
}

/// Only the list of the column's type is used.
#[derive(Clone, Debug, Default)]
struct Column {
    ids: Vec<i64>,
    integers: Vec<i32>,
    singles: Vec<f32>,
    doubles: Vec<f64>,
    texts: Vec<parquet::data_type::ByteArray>,
}

impl Chunk {
    fn new(columns: &[(String, Kind)], precision: Precision) -> Self {
        Self { columns: vec![Column::default(); columns.len()], precision, rows: 0, next: 0 }
    }

    #[inline]
    fn cell(&mut self, push: impl FnOnce(&mut Column)) -> &mut Self {
        push(&mut self.columns[self.next]);
        self.next += 1;
        self
    }
}

impl RowSink for Chunk {
    #[inline]
    fn id(&mut self, id: u64) -> &mut Self {
        self.cell(|column| column.ids.push(id.cast_signed()))
    }

    #[inline]
    fn integer(&mut self, value: u32) -> &mut Self {
        self.cell(|column| column.integers.push(value.cast_signed()))
    }

    #[inline]
    fn real<R: Real>(&mut self, value: R) -> &mut Self {
        match self.precision {
            Precision::Single => self.cell(|column| column.singles.push(value.to_f64() as f32)),
            Precision::Double => self.cell(|column| column.doubles.push(value.to_f64())),
        }
    }

    fn text(&mut self, text: &'static str) -> &mut Self {
        self.cell(|column| column.texts.push(Bytes::from_static(text.as_bytes()).into()))
    }

    #[inline]
    fn end_row(&mut self) {
        (self.rows, self.next) = (self.rows + 1, 0);
    }
}
