//! Writes what became of tracks.

use std::path::Path;

use navray_core::Real;
use navray_core::files::FileError;
use navray_core::table::{Cells, TableWriter};
use navray_geometry::flat::NONE;

use super::{BOUND_COLUMNS, FREE_COLUMNS, covariance_columns};
use crate::navigator::{NearMisses, Passage};
use crate::{Results, Settings, Start, Tracks};

/// What a [`ResultWriter`] writes. Every row begins with `track_id`. An index of -1 means no
/// surface or no volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A row for each hit: `surface_index,volume,type,path,x,y,z,loc0,loc1,phi,theta,qop,time`. Then
    /// come, if the run has them, `c00` to `c55`, `near_miss`, `measured0,measured1`, and `j00` to `j55`.
    Hits,
    /// A row for each track's end: `x,y,z,t,px,py,pz,q,status,path,volume,sensitive_hits,steps`.
    FinalStates,
    /// A row for each piece of material: `surface_index,volume,path,length,sX0,sL0`.
    MaterialSteps,
    /// A row for each track: `eta,phi,sX0,tX0,sL0,tL0`. The sums are NaN if a fault ended the track.
    MaterialScan,
}

/// A CSV file of results, written a batch at a time. It appears only when it is finished.
#[derive(Debug)]
pub struct ResultWriter {
    table: TableWriter,
    content: Content,
    extras: Extras,
    /// The magnitude of a bound start's charge.
    charge: f64,
}

/// Which optional columns hits have.
#[derive(Clone, Copy, Debug)]
struct Extras {
    covariance: bool,
    near_miss: bool,
    measured: bool,
    jacobian: bool,
}

impl ResultWriter {
    /// Starts a file for a run with these settings, whose tracks have covariances or not.
    pub fn create(
        path: impl AsRef<Path>,
        content: Content,
        settings: &Settings,
        covariances: bool,
    ) -> Result<Self, FileError> {
        let extras = Extras {
            covariance: covariances,
            near_miss: settings.near_misses != NearMisses::default(),
            measured: settings.smearing != [0.0; 2],
            jacobian: settings.jacobians,
        };
        let own = match content {
            Content::Hits => extras.hit_columns(),
            Content::FinalStates => {
                names(&[&FREE_COLUMNS, &["status", "path", "volume", "sensitive_hits", "steps"]])
            }
            Content::MaterialSteps => {
                names(&[&["surface_index", "volume", "path", "length", "sX0", "sL0"]])
            }
            Content::MaterialScan => names(&[&["eta", "phi", "sX0", "tX0", "sL0", "tL0"]]),
        };
        let table =
            TableWriter::create(path.as_ref(), std::iter::once("track_id".into()).chain(own))?;
        Ok(Self { table, content, extras, charge: settings.particle.charge })
    }

    /// Appends the rows of these tracks.
    ///
    /// # Panics
    /// If the results lack what the file's columns need.
    pub fn append<R: Real>(
        &mut self,
        tracks: &Tracks<R>,
        results: &Results<R>,
    ) -> Result<(), FileError> {
        let Self { content, extras, charge, .. } = *self;
        self.table.append(tracks.starts.len(), |track, cells| {
            let start = &tracks.starts[track];
            match content {
                Content::Hits => extras.hits(cells, start.id(), results, track),
                Content::FinalStates => final_state(cells, start, R::of(charge), results, track),
                Content::MaterialSteps => material_steps(cells, start.id(), results, track),
                Content::MaterialScan => material_sums(cells, start, results, track),
            }
        })
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        self.table.finish()
    }
}

fn names(lists: &[&[&str]]) -> Vec<String> {
    lists.concat().into_iter().map(String::from).collect()
}

fn index(cells: &mut Cells, index: u32) {
    match index {
        NONE => cells.text("-1"),
        _ => cells.integer(index),
    };
}

impl Extras {
    fn hit_columns(self) -> Vec<String> {
        let mut columns =
            names(&[&["surface_index", "volume", "type", "path", "x", "y", "z"], &BOUND_COLUMNS]);
        columns.extend(covariance_columns().filter(|_| self.covariance));
        columns.extend(self.near_miss.then(|| "near_miss".into()));
        columns.extend((0..2).filter(|_| self.measured).map(|axis| format!("measured{axis}")));
        columns.extend(
            (0..36).filter(|_| self.jacobian).map(|entry| format!("j{}{}", entry / 6, entry % 6)),
        );
        columns
    }

    fn hits<R: Real>(self, cells: &mut Cells, id: u64, results: &Results<R>, track: usize) {
        for (place, hit) in results.hits.row(track).iter().enumerate() {
            index(cells.integer(id), hit.surface);
            index(cells, hit.volume);
            cells.integer(hit.kind() as u32).real(hit.path).reals(hit.position.iter().copied());
            cells.reals(hit.parameters.vector().iter().copied());
            if self.covariance {
                cells.reals(results.covariances.row(track)[place].upper);
            }
            if self.near_miss {
                cells.integer(hit.passage() == Passage::NearMiss);
            }
            if self.measured {
                cells.reals(hit.measured);
            }
            if self.jacobian {
                cells.reals(results.jacobians.row(track)[place].transpose().iter().copied());
            }
            cells.end_row();
        }
    }
}

fn final_state<R: Real>(
    cells: &mut Cells,
    start: &Start<R>,
    bound_charge: R,
    results: &Results<R>,
    track: usize,
) {
    let end = &results.outcomes[track];
    let charge = start.as_free().map_or(bound_charge, |(.., charge)| charge.abs());
    let neutral = charge == R::ZERO;
    let momentum = end.direction * (if neutral { R::ONE } else { charge } / end.qop.abs());
    cells
        .integer(start.id())
        .reals(end.position.iter().copied())
        .real(end.time)
        .reals(momentum.iter().copied());
    cells.real(if end.qop < R::ZERO && !neutral { -charge } else { charge });
    index(cells.text(end.status().name()).real(end.path), end.volume);
    cells.integer(end.sensitive_hits).integer(end.steps).end_row();
}

fn material_steps<R: Real>(cells: &mut Cells, id: u64, results: &Results<R>, track: usize) {
    for step in results.material_steps.row(track) {
        index(cells.integer(id), step.surface);
        index(cells, step.volume);
        cells.reals([step.path, step.length, step.in_x0, step.in_l0]).end_row();
    }
}

fn material_sums<R: Real>(cells: &mut Cells, start: &Start<R>, results: &Results<R>, track: usize) {
    let totals = &results.material_totals[track];
    let sums =
        [totals.path_in_x0, totals.thickness_in_x0, totals.path_in_l0, totals.thickness_in_l0];
    let whole = results.outcomes[track].status().is_finished();
    cells.integer(start.id()).reals(start.eta_and_phi());
    cells.reals(if whole { sums } else { [R::NAN; 4] }).end_row();
}
