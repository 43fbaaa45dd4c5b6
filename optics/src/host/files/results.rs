//! Writes the results of a run, batch by batch.

use std::path::{Path, PathBuf};

use navray_core::Real;
use navray_io::files::{FileError, Format};
use navray_io::table::{Kind, TableWriter};

use crate::host::geometry::sensor::Sensor;
use crate::host::npy::writer::Writer;
use crate::host::simulation::Settings;
use crate::host::simulation::batch::Batch;
use crate::kernel::batch::kernels::Hit;
use crate::kernel::batch::selection::Filter;

fn hit_columns() -> Vec<(String, Kind)> {
    [
        Kind::U32.named(["event"]),
        Kind::U64.named(["photon", "index_in_event"]),
        Kind::I32.named(["sensor"]),
        Kind::F64.named(["time"]),
        Kind::F32.named([
            "wavelength",
            "weight",
            "x",
            "y",
            "z",
            "dx",
            "dy",
            "dz",
            "px",
            "py",
            "pz",
        ]),
        Kind::U32.named(["flags"]),
    ]
    .concat()
}

/// What a file of results holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Each photon's last state: `(N, 4, 4)` float32.
    FinalPhotons,
    /// Each photon's last weight: `(N,)` float32.
    Weights,
    /// Each photon's history: `(N, 2, 2)` uint64.
    Histories,
    /// This many of each photon's first points: `(N, points, 4, 4)` float32.
    Points(u16),
    /// The hits: `(hits, 4, 4)` float32, or a table if the name ends in `.csv` or `.csv.gz`.
    Hits(Filter),
    /// Each hit's event: `(hits,)` uint32.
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
    HitTable(TableWriter),
}

impl ResultWriter {
    /// Starts the file for a run of this many photons, whose settings have had the content's
    /// [request](Content::request).
    pub fn create(
        path: impl AsRef<Path>,
        content: Content,
        photons: u64,
    ) -> Result<Self, FileError> {
        let path = path.as_ref();
        let (is_table, rows) = (Format::of(path).is_some_and(Format::is_table), Some(photons));
        let sink = match content {
            Content::Hits(_) if is_table => {
                Sink::HitTable(TableWriter::create(path, hit_columns())?)
            }
            _ if is_table => {
                return Err(FileError::new(
                    path,
                    "this output is an npy array; only hits can be CSV",
                ));
            }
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
            Sink::FinalPhotons(_) => batch.has_weights,
            Sink::Hits(_) => hits.iter().any(|hit| hit.weight != 1.0),
            _ => false,
        };
        if has_weights && batch.weights.is_empty() {
            let cause = "these photons have weights, and Opticks's rows have no place for one; \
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
            Sink::HitTable(table) => table.append(hits.len(), |row, cells| {
                let Hit { photon, index_in_event, event, weight, time, .. } = hits[row];
                cells.integer(event).integer(photon.index()).integer(index_in_event);
                match photon.sensor() {
                    Some(sensor) => cells.integer(sensor),
                    None => cells.missing(),
                };
                cells.real(time).reals([photon.wavelength, weight]);
                cells.reals(photon.position).reals(photon.direction).reals(photon.polarisation);
                cells.integer(photon.flags).end_row();
            }),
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
            Sink::HitTable(table) => table.finish(),
        }
    }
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
