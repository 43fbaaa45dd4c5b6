//! Reads measurements, and their tracks' seeds.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::path::Path;

use navray_core::Real;
use navray_geometry::shape::Frame;
use navray_geometry::{Detector, GeometryIds, SurfaceKind};
use navray_io::files::{Content, FileError};
use navray_io::table::{Column, Row, Table};
use navray_navigation::Particle;
use navray_navigation::files::TrackReader;
use navray_navigation::internals::{Species, SurfaceColumns};

use super::reach::Reach;
use crate::{Candidates, Measurement, Seed};

const PAIRS: [[&str; 2]; 2] = [["measured0", "sigma0"], ["measured1", "sigma1"]];

/// What tells a track from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Key {
    /// 0 if the table has no events.
    pub event: u64,
    /// Its `track_id`.
    pub id: u64,
}

/// A table of `track_id`, `surface_index` or `geometry_id`, and `measured0,measured1,sigma0,sigma1`.
/// A pair that is empty or NaN was not measured, and a row with no pair is passed over. So is one
/// that repeats another exactly. It may have an `event`, and a `pdg` or an `m`.
///
/// Its rows may come in any order, so all are held in memory: 56 bytes each. Its tracks are in the
/// order of their keys, and that of the rows matters only to loopers that no one helix fits.
pub struct MeasurementTable {
    rows: Vec<(Key, Measurement<f64>)>,
    keys: Vec<Key>,
    /// Where each track's rows begin, and the last one's end.
    offsets: Vec<usize>,
    particles: HashMap<Key, Particle<f64>>,
    seeds: HashMap<Key, Seed>,
    has_events: bool,
    repeats: usize,
}

struct Columns {
    id: Column,
    event: Option<Column>,
    surface: SurfaceColumns,
    pairs: [Option<[Column; 2]>; 2],
    near_miss: Option<Column>,
    species: Option<Species>,
}

impl Columns {
    fn of(table: &Table, ids: Option<&GeometryIds>) -> Result<Self, FileError> {
        let (id, surface) = (table.column("track_id")?, SurfaceColumns::of(table)?);
        surface.check(table, ids)?;
        let has_second =
            PAIRS[1].iter().any(|name| !matches!(table.optional_column(name), Ok(None)));
        Ok(Self {
            id,
            event: table.optional_column("event")?.or(table.optional_column("event_id")?),
            surface,
            pairs: [
                Some(table.columns(PAIRS[0])?),
                has_second.then(|| table.columns(PAIRS[1])).transpose()?,
            ],
            near_miss: table.optional_column("near_miss")?,
            species: Species::of(table)?,
        })
    }

    fn measurement(
        &self,
        row: Row<'_>,
        surface: u32,
        is_sensitive: bool,
    ) -> Result<Option<Measurement<f64>>, FileError> {
        let number = |column| if row.is_empty(column) { Ok(f64::NAN) } else { row.number(column) };
        if self.near_miss.map(number).transpose()? == Some(1.0) {
            return Ok(None);
        }
        let (mut values, mut sigmas) = ([f64::NAN; 2], [f64::NAN; 2]);
        for (i, pair) in self.pairs.iter().enumerate() {
            let Some([value, sigma]) = *pair else { continue };
            (values[i], sigmas[i]) = (number(value)?, number(sigma)?);
            // A table of hits has coordinates on passive surfaces too.
            if is_sensitive && sigmas[i].is_nan() && !values[i].is_nan() {
                let cause = format!("has no {}; a strip leaves both empty", PAIRS[i][1]);
                return Err(row.cell_error(value, cause));
            }
        }
        let measures = sigmas.iter().any(|sigma| !sigma.is_nan());
        Ok(measures.then(|| Measurement::new(surface, values, sigmas)))
    }
}

impl MeasurementTable {
    /// Reads the whole file. A cell that is no number is an error. A number that is out of range,
    /// or far outside its sensor, gives its track a status.
    pub fn read(path: impl AsRef<Path>, detector: &Detector) -> Result<Self, FileError> {
        let path = path.as_ref();
        Content::expect(&[Content::Tracks], path, || Self::read_rows(path, detector))
    }

    fn read_rows(path: &Path, detector: &Detector) -> Result<Self, FileError> {
        let expected =
            [&["track_id", "surface_index", "geometry_id"], PAIRS.as_flattened()].concat();
        let (mut table, ids) = (Table::open(path, &expected)?, detector.geometry_ids());
        let columns = Columns::of(&table, ids.as_ref())?;
        let sensitive: Vec<_> =
            detector.surfaces().map(|(_, it)| it.kind == SurfaceKind::Sensitive).collect();
        let (mut rows, mut keys, mut particles) = (Vec::new(), Vec::new(), HashMap::new());
        while let Some(row) = table.next_row()? {
            let event = columns.event.map_or(Ok(0), |column| row.integer(column))?;
            let key = Key { event, id: row.integer(columns.id)? };
            if keys.last() != Some(&key) {
                keys.push(key);
            }
            if let Some(species) = &columns.species {
                let particle = species.read::<f64>(row)?;
                if particles.insert(key, particle).is_some_and(|earlier| earlier != particle) {
                    return Err(row.error("an earlier row of this track has another particle"));
                }
            }
            let surface = columns.surface.read(row, ids.as_ref())?;
            let is_sensitive = sensitive.get(surface as usize) == Some(&true);
            let (measurement, rank) =
                (columns.measurement(row, surface, is_sensitive)?, rows.len() as u32);
            rows.extend(measurement.map(|it| (key, Measurement { rank, ..it })));
        }
        keys.sort_unstable();
        keys.dedup();
        let bits =
            |it: &Measurement<f64>| [it.values, it.sigmas].map(|pair| pair.map(f64::to_bits));
        rows.sort_unstable_by(|(a, first), (b, second)| {
            (a, first.surface)
                .cmp(&(b, second.surface))
                .then_with(|| (bits(first), first.rank).cmp(&(bits(second), second.rank)))
        });
        // A copy tells nothing new, but would shrink the errors.
        let read = rows.len();
        rows.dedup_by_key(|(key, it)| (*key, it.surface, bits(it)));
        let repeats = read - rows.len();
        let reaches: Vec<_> = detector.surfaces().map(|(_, it)| Reach::of(it)).collect();
        for (_, measurement) in &mut rows {
            if let Some(reach) = reaches.get(measurement.surface as usize) {
                reach.void_strays(measurement);
            }
        }
        for track in rows.chunk_by_mut(|a, b| a.0 == b.0) {
            // Kernels want ranks within the track.
            let mut ranks: Vec<_> = track.iter().map(|(_, own)| own.rank).collect();
            ranks.sort_unstable();
            for (_, own) in track {
                own.rank = ranks.partition_point(|&rank| rank < own.rank) as u32;
            }
        }
        let starts = keys.iter().map(|key| rows.partition_point(|(own, _)| own < key));
        let offsets = starts.chain([rows.len()]).collect();
        Ok(Self {
            rows,
            keys,
            offsets,
            particles,
            seeds: HashMap::new(),
            has_events: columns.event.is_some(),
            repeats,
        })
    }

    /// Adds seeds from a table of tracks, and returns how many tracks have one. Bound parameters
    /// with no surface are on the fit's target, so a table of fits will do. Its rows for tracks
    /// that were not fitted are no seeds.
    pub fn read_seeds(
        &mut self,
        path: impl AsRef<Path>,
        detector: &Detector,
    ) -> Result<usize, FileError> {
        let (path, mut reader) = (path.as_ref(), TrackReader::open_seeds(&path)?);
        reader.set_geometry_ids(detector.geometry_ids());
        let is_one_event =
            self.keys.first().map(|it| it.event) == self.keys.last().map(|it| it.event);
        if !reader.carried().events && !is_one_event {
            return Err(FileError::new(
                path,
                "the measurements have several events, but the seeds have no column `event`",
            ));
        }
        let usual = self.keys.first().map_or(0, |key| key.event);
        loop {
            let tracks = reader.read::<f64>(1 << 16)?;
            if tracks.starts.is_empty() {
                return Ok(self.seeds.len());
            }
            for (row, &start) in tracks.starts.iter().enumerate() {
                let event = tracks.events.get(row).copied().filter(|_| self.has_events);
                let key = Key { event: event.unwrap_or(usual), id: start.id() };
                let was_not_fitted = start.as_bound().is_some_and(|(_, it)| {
                    [it.loc0, it.loc1, it.phi, it.theta, it.qop].iter().all(|own| own.is_nan())
                });
                if was_not_fitted || self.keys.binary_search(&key).is_err() {
                    continue;
                }
                let Entry::Vacant(place) = self.seeds.entry(key) else {
                    return Err(FileError::new(
                        path,
                        format!("track {} has more than one seed", key.id),
                    ));
                };
                place.insert(Seed::new(start, tracks.covariances.get(row).copied()));
                if let Some(&particle) = tracks.particles.get(row) {
                    self.particles.entry(key).or_insert(particle);
                }
            }
        }
    }

    /// Its tracks.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// Whether it has a column of events.
    pub fn has_events(&self) -> bool {
        self.has_events
    }

    /// How many rows were passed over as exact copies of others.
    pub fn repeats(&self) -> usize {
        self.repeats
    }

    /// Whether it has wires, and none of their drift distances is more negative than its error
    /// could make it.
    pub fn lacks_signs(&self, detector: &Detector) -> bool {
        let is_wire =
            |surface| detector.surface(surface).is_some_and(|it| it.frame() == Frame::Line);
        let mut drifts = self.rows.iter().filter(|(_, it)| is_wire(it.surface)).peekable();
        drifts.peek().is_some() && !drifts.any(|(_, it)| it.values[0] < -5.0 * it.sigmas[0])
    }

    /// The particle of a track, if its measurements or its seed name one.
    pub fn particle(&self, key: Key) -> Option<Particle<f64>> {
        self.particles.get(&key).copied()
    }

    /// A range of its tracks. Those that name no particle are the `usual` one, with the charge of
    /// a free seed.
    pub fn candidates<R: Real>(&self, tracks: Range<usize>, usual: Particle<f64>) -> Candidates<R> {
        let (keys, ends) = (&self.keys[tracks.clone()], &self.offsets[tracks.start..=tracks.end]);
        let rows =
            ends.windows(2).map(|it| self.rows[it[0]..it[1]].iter().map(|(_, own)| own.cast()));
        let some = |are_none: bool| if are_none { &[] } else { keys }.iter();
        let particle = |&key| {
            let charge = self.seeds.get(&key).and_then(|seed| seed.start.as_free()).map(|it| it.3);
            let unnamed = Particle::new(usual.mass, charge.unwrap_or(usual.charge));
            self.particle(key).unwrap_or(unnamed).cast()
        };
        Candidates {
            measurements: rows.collect(),
            particles: some(self.particles.is_empty() && self.seeds.is_empty())
                .map(particle)
                .collect(),
            seeds: some(self.seeds.is_empty()).map(|key| self.seeds.get(key).copied()).collect(),
        }
    }
}
