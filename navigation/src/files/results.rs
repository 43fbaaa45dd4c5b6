//! Writes what became of tracks.

use std::path::Path;

use navray_core::Real;
use navray_core::files::FileError;

use super::table::{Kind, RowSink, RowSource, Table};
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

/// A file of results, written a batch at a time: Parquet if its name ends in `.parquet`, and
/// otherwise CSV. It appears only when it is finished.
#[derive(Debug)]
pub struct ResultWriter {
    table: Table,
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
        let place = named(Kind::Integer, ["surface_index", "volume"]);
        let own = match content {
            Content::Hits => [place, extras.hit_columns()].concat(),
            Content::FinalStates => [
                named(Kind::Real, FREE_COLUMNS),
                named(Kind::Text, ["status"]),
                named(Kind::Real, ["path"]),
                named(Kind::Integer, ["volume", "sensitive_hits", "steps"]),
            ]
            .concat(),
            Content::MaterialSteps => {
                [place, named(Kind::Real, ["path", "length", "sX0", "sL0"])].concat()
            }
            Content::MaterialScan => named(Kind::Real, ["eta", "phi", "sX0", "tX0", "sL0", "tL0"]),
        };
        let table = Table::create(path.as_ref(), [named(Kind::Id, ["track_id"]), own].concat())?;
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
        self.table.append::<R>(&Rows { content, extras, charge, starts: &tracks.starts, results })
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        self.table.finish()
    }
}

struct Rows<'a, R: Real> {
    content: Content,
    extras: Extras,
    charge: f64,
    starts: &'a [Start<R>],
    results: &'a Results<R>,
}

impl<R: Real> RowSource for Rows<'_, R> {
    fn tracks(&self) -> usize {
        self.starts.len()
    }

    fn write(&self, track: usize, cells: &mut impl RowSink) {
        let (start, results) = (&self.starts[track], self.results);
        match self.content {
            Content::Hits => self.extras.hits(cells, start.id(), results, track),
            Content::FinalStates => final_state(cells, start, R::of(self.charge), results, track),
            Content::MaterialSteps => material_steps(cells, start.id(), results, track),
            Content::MaterialScan => material_sums(cells, start, results, track),
        }
    }
}

fn named(kind: Kind, names: impl IntoIterator<Item: Into<String>>) -> Vec<(String, Kind)> {
    names.into_iter().map(|name| (name.into(), kind)).collect()
}

impl Extras {
    /// Those after the volume.
    fn hit_columns(self) -> Vec<(String, Kind)> {
        let jacobian = (0..36).map(|entry| format!("j{}{}", entry / 6, entry % 6));
        let groups = [
            (true, named(Kind::Integer, ["type"])),
            (true, named(Kind::Real, ["path", "x", "y", "z"])),
            (true, named(Kind::Real, BOUND_COLUMNS)),
            (self.covariance, named(Kind::Real, covariance_columns())),
            (self.near_miss, named(Kind::Integer, ["near_miss"])),
            (self.measured, named(Kind::Real, ["measured0", "measured1"])),
            (self.jacobian, named(Kind::Real, jacobian)),
        ];
        groups.into_iter().filter(|&(wanted, _)| wanted).flat_map(|(_, columns)| columns).collect()
    }

    fn hits<R: Real>(self, cells: &mut impl RowSink, id: u64, results: &Results<R>, track: usize) {
        for (place, hit) in results.hits.row(track).iter().enumerate() {
            cells.id(id).integer(hit.surface).integer(hit.volume);
            cells.integer(hit.kind() as u32).real(hit.path).reals(hit.position.iter().copied());
            cells.reals(hit.parameters.vector().iter().copied());
            if self.covariance {
                cells.reals(results.covariances.row(track)[place].upper);
            }
            if self.near_miss {
                cells.integer((hit.passage() == Passage::NearMiss).into());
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
    cells: &mut impl RowSink,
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
        .id(start.id())
        .reals(end.position.iter().copied())
        .real(end.time)
        .reals(momentum.iter().copied());
    cells.real(if end.qop < R::ZERO && !neutral { -charge } else { charge });
    cells.text(end.status().name()).real(end.path).integer(end.volume);
    cells.integer(end.sensitive_hits).integer(end.steps).end_row();
}

fn material_steps<R: Real>(cells: &mut impl RowSink, id: u64, results: &Results<R>, track: usize) {
    for step in results.material_steps.row(track) {
        cells.id(id).integer(step.surface).integer(step.volume);
        cells.reals([step.path, step.length, step.in_x0, step.in_l0]).end_row();
    }
}

fn material_sums<R: Real>(
    cells: &mut impl RowSink,
    start: &Start<R>,
    results: &Results<R>,
    track: usize,
) {
    let totals = &results.material_totals[track];
    let sums =
        [totals.path_in_x0, totals.thickness_in_x0, totals.path_in_l0, totals.thickness_in_l0];
    let whole = results.outcomes[track].status().is_finished();
    cells.id(start.id()).reals(start.eta_and_phi());
    cells.reals(if whole { sums } else { [R::NAN; 4] }).end_row();
}
