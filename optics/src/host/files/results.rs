//! Writes the results of a run, batch by batch.

use std::path::{Path, PathBuf};

use navray_core::Real;
use navray_io::files::{FileError, Format};
use navray_io::npy::Writer;
use navray_io::table::{Cells, Kind, TableWriter};

use crate::host::geometry::sensor::Sensor;
use crate::host::simulation::Settings;
use crate::host::simulation::batch::Batch;
use crate::kernel::batch::kernels::Hit;
use crate::kernel::batch::selection::Filter;
use crate::kernel::photon::opticks::OpticksPhoton;

/// What the rows of photons and of hits end with.
const STATE_COLUMNS: [&str; 9] = ["x", "y", "z", "dx", "dy", "dz", "px", "py", "pz"];

/// What a file of results holds: an array, or a table if it can be one and the name ends in `.csv`,
/// `.csv.gz`, `.parquet` or `.root`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Each photon's last state: `(N, 4, 4)` float32, or a table of
    /// `photon,sensor,time,wavelength,x,y,z,dx,dy,dz,px,py,pz,flags,latest_flag`.
    FinalPhotons,
    /// Each photon's last weight: `(N,)` float32, or a table of `photon,weight`.
    Weights,
    /// Each photon's history: `(N, 2, 2)` uint64.
    Histories,
    /// This many of each photon's first points: `(N, points, 4, 4)` float32.
    Points(u16),
    /// The hits: `(hits, 4, 4)` float32, or a table of
    /// `event,photon,index_in_event,sensor,time,wavelength,weight,x,y,z,dx,dy,dz,px,py,pz,flags,track_id`.
    Hits(Filter),
    /// Each hit's event: `(hits,)` uint32, or a table of `photon,event`.
    HitEvents(Filter),
}

impl Content {
    /// Makes a simulation give what this needs.
    pub fn request(self, settings: &mut Settings) {
        match self {
            Self::FinalPhotons => settings.final_photons = true,
            Self::Weights => settings.weights = true,
            Self::Histories => settings.histories = true,
            Self::Points(points) => settings.points_per_photon = points,
            Self::Hits(filter) | Self::HitEvents(filter) => settings.hits = Some(filter),
        }
    }

    /// `None` if it can only be an array.
    fn columns(self) -> Option<Vec<(String, Kind)>> {
        let (photon, sensor) = (Kind::U64.named(["photon"]), Kind::I32.named(["sensor"]));
        let groups = match self {
            Self::FinalPhotons => vec![
                photon,
                sensor,
                Kind::F32.named(["time", "wavelength"]),
                Kind::F32.named(STATE_COLUMNS),
                Kind::U32.named(["flags", "latest_flag"]),
            ],
            Self::Weights => vec![photon, Kind::F32.named(["weight"])],
            Self::Hits(_) => vec![
                Kind::U32.named(["event"]),
                photon,
                Kind::U64.named(["index_in_event"]),
                sensor,
                Kind::F64.named(["time"]),
                Kind::F32.named(["wavelength", "weight"]),
                Kind::F32.named(STATE_COLUMNS),
                Kind::U32.named(["flags"]),
                Kind::I64.named(["track_id"]),
            ],
            Self::HitEvents(_) => vec![photon, Kind::U32.named(["event"])],
            Self::Histories | Self::Points(_) => return None,
        };
        Some(groups.concat())
    }
}

/// A file of results being written. It appears only when it is finished.
#[derive(Debug)]
pub struct ResultWriter {
    sink: Sink,
    path: PathBuf,
}

#[derive(Debug)]
enum Sink {
    FinalPhotons(Writer<f32>),
    Weights(Writer<f32>),
    Histories(Writer<u64>),
    Points(Writer<f32>),
    Hits(Writer<f32>),
    HitEvents(Writer<u32>),
    Table(Content, Box<TableWriter>),
}

impl ResultWriter {
    /// Starts the file for a run of this many photons, if that is known, whose settings have had the content's
    /// [request](Content::request).
    pub fn create(
        path: impl AsRef<Path>,
        content: Content,
        photons: impl Into<Option<u64>>,
    ) -> Result<Self, FileError> {
        let path = path.as_ref();
        if let Some(columns) = content.columns()
            && Format::among(path, &[Format::Npy, Format::Csv, Format::Parquet, Format::Root])?
                .is_table()
        {
            let sink = Sink::Table(content, TableWriter::create(path, columns)?.into());
            return Ok(Self { sink, path: path.into() });
        }
        let rows = photons.into();
        let sink = match content {
            Content::FinalPhotons => Sink::FinalPhotons(Writer::create(path, rows, &[4, 4])?),
            Content::Weights => Sink::Weights(Writer::create(path, rows, &[])?),
            Content::Histories => Sink::Histories(Writer::create(path, rows, &[2, 2])?),
            Content::Points(points) => {
                Sink::Points(Writer::create(path, rows, &[points.into(), 4, 4])?)
            }
            Content::Hits(_) => Sink::Hits(Writer::create(path, None, &[4, 4])?),
            Content::HitEvents(_) => Sink::HitEvents(Writer::create(path, None, &[])?),
        };
        Ok(Self { sink, path: path.into() })
    }

    /// Appends the next batch. Opticks's rows have no place for a weight, so rows of weighted
    /// photons are refused unless [`Settings::weights`] has asked for those too.
    pub fn append<R: Real>(&mut self, batch: &Batch<'_, R>) -> Result<(), FileError> {
        /// The hits whose part is copied out at a time.
        const CHUNK: usize = 1 << 12;
        let hits = batch.hits;
        let has_weights = match self.sink {
            Sink::FinalPhotons(_) | Sink::Table(Content::FinalPhotons, _) => batch.has_weights,
            Sink::Hits(_) => hits.iter().any(|hit| hit.weight != 1.0),
            _ => false,
        };
        if has_weights && batch.weights.is_empty() {
            let cause = "these photons have weights, and this output has no place for one; \
                         write the hits as a table (.csv), or add --weights FILE.npy";
            return Err(FileError::new(&self.path, cause));
        }
        match &mut self.sink {
            Sink::FinalPhotons(array) => array.append(batch.final_photons),
            Sink::Weights(array) => array.append(batch.weights),
            Sink::Histories(array) => array.append(batch.histories),
            Sink::Points(array) => array.append(batch.points),
            Sink::Hits(array) => hits.chunks(CHUNK).try_for_each(|hits| {
                array.append(&hits.iter().map(|hit| hit.photon).collect::<Vec<_>>())
            }),
            Sink::HitEvents(array) => {
                array.append(&hits.iter().map(|hit| hit.event).collect::<Vec<_>>())
            }
            Sink::Table(content, table) => append_rows(table, *content, batch),
        }
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        match self.sink {
            Sink::FinalPhotons(array)
            | Sink::Weights(array)
            | Sink::Points(array)
            | Sink::Hits(array) => array.finish(),
            Sink::Histories(array) => array.finish(),
            Sink::HitEvents(array) => array.finish(),
            Sink::Table(_, table) => table.finish(),
        }
    }
}

fn append_rows<R: Real>(
    table: &mut TableWriter,
    content: Content,
    batch: &Batch<'_, R>,
) -> Result<(), FileError> {
    let Batch { first_row, final_photons, weights, hits, .. } = *batch;
    match content {
        Content::FinalPhotons => table.append(final_photons.len(), |row, cells| {
            let photon = &final_photons[row];
            sensor(cells.integer(photon.index()), photon).reals([photon.time, photon.wavelength]);
            state(cells, photon).integer(photon.latest().map_or(0, |flag| flag.bit())).end_row();
        }),
        Content::Weights => table.append(weights.len(), |row, cells| {
            cells.integer(first_row + row as u64).real(weights[row]).end_row();
        }),
        Content::Hits(_) => table.append(hits.len(), |row, cells| {
            let Hit { photon, index_in_event, event, weight, time, track_id } = &hits[row];
            cells.integer(*event).integer(photon.index()).integer(*index_in_event);
            sensor(cells, photon).real(*time).reals([photon.wavelength, *weight]);
            state(cells, photon).signed(*track_id).end_row();
        }),
        Content::HitEvents(_) => table.append(hits.len(), |row, cells| {
            cells.integer(hits[row].photon.index()).integer(hits[row].event).end_row();
        }),
        Content::Histories | Content::Points(_) => unreachable!("they have no columns"),
    }
}

fn sensor<'a>(cells: &'a mut Cells, photon: &OpticksPhoton) -> &'a mut Cells {
    match photon.sensor() {
        Some(sensor) => cells.integer(sensor),
        None => cells.missing(),
    }
}

/// The [`STATE_COLUMNS`] and the flags.
fn state<'a>(cells: &'a mut Cells, photon: &OpticksPhoton) -> &'a mut Cells {
    cells.reals(photon.position).reals(photon.direction).reals(photon.polarisation);
    cells.integer(photon.flags)
}

/// Starts a table of `sensor,name,x,y,z,placement,copy,path` with all its rows. It appears when it
/// is finished.
pub fn sensor_table(path: impl AsRef<Path>, sensors: &[Sensor]) -> Result<TableWriter, FileError> {
    let path = path.as_ref();
    let columns = [
        Kind::I32.named(["sensor"]),
        Kind::Text.named(["name"]),
        Kind::F64.named(["x", "y", "z"]),
        Kind::Text.named(["placement"]),
        Kind::I32.named(["copy"]),
        Kind::Text.named(["path"]),
    ]
    .concat();
    let mut table = TableWriter::create(path, columns)?;
    table.append(sensors.len(), |number, cells| {
        let sensor @ Sensor { name, position, placement, copy, .. } = &sensors[number];
        cells.integer(number as u64).text(name).reals(*position);
        cells.text(placement).signed(*copy).text(&sensor.path()).end_row();
    })?;
    Ok(table)
}
