//! detray's pair of CSV files for a truth scan: PREFIX_intersections.csv and PREFIX_track_params.csv.
//!
//! Their rows pair one to one, and a track's first row stands for its start.

use std::path::{Path, PathBuf};

use navray_core::algebra::{Vector3, norm};
use navray_geometry::SurfaceKind;
use navray_io::files::FileError;
use navray_io::table::{Cells, Column, Kind, Table, TableWriter};
use navray_navigation::Start;

use super::{Scanner, TrueCrossing, TrueTrack};
use crate::kernel::truth::Helix;
use crate::kernel::truth::tree::Root;

const INTERSECTIONS: [&str; 14] = [
    "track_id",
    "identifier",
    "type",
    "transform_index",
    "mask_id",
    "mask_index",
    "material_id",
    "material_index",
    "loc_0",
    "loc_1",
    "path",
    "volume_link",
    "direction",
    "status",
];
const STATES: [&str; 9] = ["track_id", "x", "y", "z", "t", "px", "py", "pz", "q"];

/// The identifier and the status of a start's row: a passive surface that is missed.
const START: u64 = (SurfaceKind::Passive as u64) << KIND_BIT | 0x3f;
const MISSED: u32 = 2;
/// detray's codes for no material and no volume.
const NO_MATERIAL: [u32; 2] = [9, (1 << 28) - 1];
const OUT_OF_WORLD: u32 = 65535;
/// Where an identifier has the volume, the kind and the 21 bits of the surface's index.
const VOLUME_BIT: u32 = 52;
const KIND_BIT: u32 = 48;
const SURFACE_BIT: u32 = 27;

/// How far a point in a file may be from the track, in mm. It is wide enough for an `f32` scan.
const STRAY: f64 = 0.1;

fn with_kind(name: &str) -> (&str, Kind) {
    match name {
        "track_id" | "identifier" => (name, Kind::U64),
        "loc_0" | "loc_1" | "path" => (name, Kind::F64),
        _ if STATES.contains(&name) => (name, Kind::F64),
        _ => (name, Kind::U32),
    }
}

fn path_of(prefix: &Path, ending: &str) -> PathBuf {
    let mut name = prefix.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// Writes true tracks as detray's scan does. The files appear only when they are finished.
pub struct TruthWriter {
    intersections: TableWriter,
    states: TableWriter,
}

impl TruthWriter {
    /// Starts PREFIX_intersections.csv and PREFIX_track_params.csv.
    pub fn create(prefix: impl AsRef<Path>) -> Result<Self, FileError> {
        let prefix = prefix.as_ref();
        Ok(Self {
            intersections: TableWriter::create(
                &path_of(prefix, "_intersections.csv"),
                INTERSECTIONS.map(with_kind),
            )?,
            states: TableWriter::create(
                &path_of(prefix, "_track_params.csv"),
                STATES.map(with_kind),
            )?,
        })
    }

    /// Appends tracks that `scanner` gave. The columns that hold places in detray's memory get the
    /// surface's index, the mask's place in the surface, and no material.
    pub fn append(&mut self, scanner: &Scanner, tracks: &[TrueTrack]) -> Result<(), FileError> {
        self.intersections.append(tracks.len(), |index, cells| {
            let (id, passive) = (tracks[index].start.id(), SurfaceKind::Passive as u32);
            integers(cells.integer(id).integer(START), [passive, 0, 0, 0]);
            integers(integers(cells, NO_MATERIAL).reals([0.0; 3]), [0, 1, MISSED]).end_row();
            for crossing in &tracks[index].crossings {
                let TrueCrossing { surface, volume, kind, mask, position, direction, .. } =
                    *crossing;
                let identifier = u64::from(volume) << VOLUME_BIT
                    | (kind as u64) << KIND_BIT
                    | u64::from(surface) << SURFACE_BIT
                    | u64::from(surface) << 6
                    | 0x3f;
                let local = scanner.facet(surface).coordinates(position, direction);
                integers(cells.integer(id).integer(identifier), [kind as u32, surface, 0, mask]);
                integers(cells, NO_MATERIAL).reals([local.x, local.y, crossing.path]);
                integers(cells, [volume_link(crossing), 1, 0]).end_row();
            }
        })?;
        self.states.append(tracks.len(), |index, cells| {
            let TrueTrack { start, crossings } = &tracks[index];
            let unknown = Vector3::repeat(f64::NAN);
            let (position, momentum, charge) =
                scanner.state(start).unwrap_or((unknown, unknown, f64::NAN));
            // detray's tracks keep their first time.
            let time =
                start.as_free().map(|free| free.1).or(start.as_bound().map(|bound| bound.1.time));
            let along = crossings.iter().map(|at| (at.position, at.direction * norm(momentum)));
            for (position, momentum) in std::iter::once((position, momentum)).chain(along) {
                cells.integer(start.id()).reals(position.iter().copied()).reals(time);
                cells.reals(momentum.iter().copied()).real(charge).end_row();
            }
        })
    }

    /// Completes both files.
    pub fn finish(self) -> Result<(), FileError> {
        self.intersections.finish()?;
        self.states.finish()
    }
}

fn integers<const N: usize>(cells: &mut Cells, values: [u32; N]) -> &mut Cells {
    values.into_iter().fold(cells, Cells::integer)
}

fn volume_link(crossing: &TrueCrossing) -> u32 {
    match crossing.kind {
        SurfaceKind::Portal => crossing.neighbour.unwrap_or(OUT_OF_WORLD),
        _ => crossing.volume,
    }
}

/// Reads the true tracks that detray's scan or a [`TruthWriter`] wrote.
pub struct TruthReader {
    intersections: Table,
    /// track_id, identifier, path, volume_link and status.
    columns: [Column; 5],
    states: Table,
    state_columns: [Column; 9],
    /// The track whose rows are being read.
    open: Option<(TrueTrack, Option<Helix>)>,
}

impl TruthReader {
    /// Opens PREFIX_intersections.csv and PREFIX_track_params.csv, or the same with `.gz`.
    pub fn open(prefix: impl AsRef<Path>) -> Result<Self, FileError> {
        let prefix = prefix.as_ref();
        let table = |ending: &str, names: &[&str]| {
            let plain = path_of(prefix, ending);
            let packed =
                Some(path_of(&plain, ".gz")).filter(|packed| !plain.exists() && packed.exists());
            Table::open(&packed.unwrap_or(plain), names)
        };
        let (intersections, states) =
            (table("_intersections.csv", &INTERSECTIONS)?, table("_track_params.csv", &STATES)?);
        let identifier = match intersections.optional_column("barcode")? {
            Some(_) => "barcode",
            None => "identifier",
        };
        Ok(Self {
            columns: intersections.columns([
                "track_id",
                identifier,
                "path",
                "volume_link",
                "status",
            ])?,
            state_columns: states.columns(STATES)?,
            intersections,
            states,
            open: None,
        })
    }

    /// The next tracks, up to `most`; there are none after the last.
    ///
    /// Fails if the rows do not pair up, or do not fit the scanner's detector and field.
    pub fn read(&mut self, scanner: &Scanner, most: usize) -> Result<Vec<TrueTrack>, FileError> {
        let ([id, identifier, path, link, status], [state_id, values @ ..]) =
            (self.columns, self.state_columns);
        let mut tracks = Vec::new();
        while tracks.len() < most {
            let (row, state) = match (self.intersections.next_row()?, self.states.next_row()?) {
                (Some(row), Some(state)) => (row, state),
                (Some(row), None) | (None, Some(row)) => {
                    return Err(row.error("the other file of the pair ends before this row"));
                }
                (None, None) => {
                    tracks.extend(self.open.take().map(|(track, _)| track));
                    break;
                }
            };
            let (track_id, mut numbers) = (row.integer::<u64>(id)?, [0.0; 8]);
            if state.integer::<u64>(state_id)? != track_id {
                return Err(
                    state.cell_error(state_id, format!("the other file has track {track_id} here"))
                );
            }
            for (number, column) in numbers.iter_mut().zip(values) {
                *number = state.number(column)?;
            }
            let [x, y, z, time, px, py, pz, charge] = numbers;
            let (position, code) = (Vector3::new(x, y, z), row.integer::<u64>(identifier)?);
            let surface = (code >> SURFACE_BIT) as u32 & ((1 << (KIND_BIT - SURFACE_BIT)) - 1);
            let is_start = row.integer::<u32>(status)? == MISSED && row.finite(path)? == 0.0;
            let goes_on =
                |(track, _): &&mut (TrueTrack, _)| track.start.id() == track_id && !is_start;
            let Some((track, helix)) = self.open.as_mut().filter(goes_on) else {
                let start = Start::free(track_id, position, time, Vector3::new(px, py, pz), charge);
                let new = (TrueTrack { start, crossings: Vec::new() }, scanner.helix(&start));
                tracks.extend(self.open.replace(new).map(|(track, _)| track));
                continue;
            };

            let place = scanner.scene.detector.place_of(surface);
            if place.is_none_or(|(volume, _)| volume as u64 != code >> VOLUME_BIT) {
                let cause = format!(
                    "the detector has no surface {surface} in volume {}",
                    code >> VOLUME_BIT
                );
                return Err(row.cell_error(identifier, cause));
            }
            let (path, link) = (row.finite(path)?, row.integer::<u32>(link)?);
            let on_track = helix.filter(|helix| norm(helix.at(path).position - position) <= STRAY);
            let helix = on_track.ok_or_else(|| {
                state.error(
                    "this point is not on its track; give the field of the scan that wrote it",
                )
            })?;
            if path <= helix.end {
                track.crossings.push(crossing_at(scanner, &helix, surface, path, link));
            }
        }
        Ok(tracks)
    }
}

/// The crossing by the first mask that has this link, or else by the first of all.
fn crossing_at(
    scanner: &Scanner,
    helix: &Helix,
    surface: u32,
    path: f64,
    link: u32,
) -> TrueCrossing {
    let (scene, patches) = (&scanner.scene, scanner.scene.patches_of(surface));
    let rises = scene.patches[patches.start as usize].level(&helix.at(path)).slope > 0.0;
    let by = |patch| scene.crossing(helix, Root { path, patch, rise: if rises { 1 } else { -1 } });
    let first = by(patches.start);
    patches.map(by).find(|crossing| volume_link(crossing) == link).unwrap_or(first)
}
