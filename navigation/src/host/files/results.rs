//! Writes what became of tracks.

use std::path::Path;

use navray_core::Real;
use navray_geometry::GeometryIds;
use navray_geometry::flat::NONE;
use navray_io::files::FileError;
use navray_io::table::{Cells, Kind, TableWriter};

use super::{BOUND_COLUMNS, Carried, FREE_COLUMNS, covariance_columns};
use crate::host::stock::{Results, Settings, Tracks};
use crate::kernel::navigator::{NearMisses, Passage};
use crate::kernel::stock::Start;

/// What a [`ResultWriter`] writes. Every row begins with `track_id`, and ends with `event` if the
/// tracks have events. An index of -1 means no surface or no volume. Where there is a
/// `surface_index`, a detector with geometry ids adds `geometry_id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A row for each hit: `surface_index,volume,type,path,x,y,z,loc0,loc1,phi,theta,qop,time`. Then
    /// come, if the run has them, `c00` to `c55`, `near_miss`, `measured0,measured1`, and `j00` to `j55`;
    /// then `material_applied`, and `m,q` if the tracks have particles of their own.
    Hits,
    /// A row for each track's end: `x,y,z,t,px,py,pz,q,status,path,volume,sensitive_hits,steps`.
    /// Tracks with particles of their own add `m`.
    FinalStates,
    /// A row for each step through material: `surface_index,volume,path,length,sX0,sL0`.
    MaterialSteps,
    /// A row for each track: `eta,phi,sX0,tX0,sL0,tL0`. The sums are NaN if a fault ended the track.
    MaterialScan,
}

/// A file of results, written a batch at a time, in the format that its name ends in. It
/// appears only when it is finished.
#[derive(Debug)]
pub struct ResultWriter {
    table: TableWriter,
    content: Content,
    extras: Extras,
    /// The magnitude of a bound start's charge.
    charge: f64,
    geometry_ids: Option<GeometryIds>,
}

/// Which optional columns there are.
#[derive(Clone, Copy, Debug)]
struct Extras {
    carried: Carried,
    near_miss: bool,
    measured: bool,
    jacobian: bool,
}

impl ResultWriter {
    /// Starts a file for a run in precision `R` with these settings, in a detector with geometry ids or not.
    pub fn create<R: Real>(
        path: impl AsRef<Path>,
        content: Content,
        settings: &Settings,
        carried: Carried,
        geometry_ids: Option<GeometryIds>,
    ) -> Result<Self, FileError> {
        let extras = Extras {
            carried,
            near_miss: settings.near_misses != NearMisses::default(),
            measured: settings.smearing != [0.0; 2],
            jacobian: settings.jacobians,
        };
        let real = Kind::real::<R>();
        let place = Kind::I32.named(["surface_index", "volume"]);
        let own = match content {
            Content::Hits => [place, extras.hit_columns(real)].concat(),
            Content::FinalStates => [
                real.named(FREE_COLUMNS),
                Kind::Text.named(["status"]),
                real.named(["path"]),
                Kind::I32.named(["volume", "sensitive_hits", "steps"]),
                real.named(carried.particles.then_some("m")),
            ]
            .concat(),
            Content::MaterialSteps => {
                [place, real.named(["path", "length", "sX0", "sL0"])].concat()
            }
            Content::MaterialScan => real.named(["eta", "phi", "sX0", "tX0", "sL0", "tL0"]),
        };
        let geometry_ids =
            geometry_ids.filter(|_| matches!(content, Content::Hits | Content::MaterialSteps));
        let last = geometry_ids
            .as_ref()
            .map(|_| "geometry_id")
            .into_iter()
            .chain(carried.events.then_some("event"));
        let columns = [Kind::U64.named(["track_id"]), own, Kind::U64.named(last)].concat();
        let table = TableWriter::create(path.as_ref(), columns)?;
        Ok(Self { table, content, extras, charge: settings.particle.charge, geometry_ids })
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
        let geometry_ids = self.geometry_ids.as_ref();
        let rows = Rows { content, extras, charge, geometry_ids, tracks, results };
        self.table.append(tracks.starts.len(), |track, cells| rows.write(track, cells))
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
    geometry_ids: Option<&'a GeometryIds>,
    tracks: &'a Tracks<R>,
    results: &'a Results<R>,
}

impl<R: Real> Rows<'_, R> {
    fn write(&self, track: usize, cells: &mut Cells) {
        let start = &self.tracks.starts[track];
        match self.content {
            Content::Hits => self.hits(cells, start, track),
            Content::FinalStates => self.final_state(cells, start, track),
            Content::MaterialSteps => self.material_steps(cells, start, track),
            Content::MaterialScan => self.material_sums(cells, start, track),
        }
    }
}

/// [`NONE`] becomes -1.
fn index(index: u32) -> i32 {
    index.cast_signed()
}

/// The track's own value, or the one for all.
fn own<T: Copy>(values: &[T], track: usize) -> Option<T> {
    values.get(track).or(values.first()).copied()
}

impl Extras {
    /// Those after the volume.
    fn hit_columns(self, real: Kind) -> Vec<(String, Kind)> {
        let jacobian = (0..36).map(|entry| format!("j{}{}", entry / 6, entry % 6));
        let groups = [
            (true, Kind::I32.named(["type"])),
            (true, real.named(["path", "x", "y", "z"])),
            (true, real.named(BOUND_COLUMNS)),
            (self.carried.covariances, real.named(covariance_columns())),
            (self.near_miss, Kind::I32.named(["near_miss"])),
            (self.measured, real.named(["measured0", "measured1"])),
            (self.jacobian, real.named(jacobian)),
            (true, Kind::I32.named(["material_applied"])),
            (self.carried.particles, real.named(["m", "q"])),
        ];
        groups.into_iter().filter(|&(wanted, _)| wanted).flat_map(|(_, columns)| columns).collect()
    }
}

impl<R: Real> Rows<'_, R> {
    fn end_row(&self, cells: &mut Cells, track: usize, surface: u32) {
        if let Some(ids) = self.geometry_ids {
            cells.integer(ids.id(surface));
        }
        if self.extras.carried.events {
            cells
                .integer(own(&self.tracks.events, track).expect("the file has a column of events"));
        }
        cells.end_row();
    }

    fn mass(&self, track: usize) -> R {
        own(&self.tracks.particles, track).expect("the file has a column of masses").mass
    }

    /// The track's charge, with the sign of `qop`.
    fn charge(&self, start: &Start<R>, track: usize, qop: R) -> R {
        let bound = own(&self.tracks.particles, track).map_or(R::of(self.charge), |it| it.charge);
        let size = start.as_free().map_or(bound, |(.., charge)| charge.abs());
        if qop < R::ZERO && size != R::ZERO { -size } else { size }
    }

    fn hits(&self, cells: &mut Cells, start: &Start<R>, track: usize) {
        let (extras, results) = (self.extras, self.results);
        for (place, hit) in results.hits.row(track).iter().enumerate() {
            cells.integer(start.id()).signed(index(hit.surface)).signed(index(hit.volume));
            cells.integer(hit.kind() as u32).real(hit.path).reals(hit.position.iter().copied());
            cells.reals(hit.parameters.vector().iter().copied());
            if extras.carried.covariances {
                cells.reals(results.covariances.row(track)[place].upper);
            }
            if extras.near_miss {
                cells.integer(hit.passage() == Passage::NearMiss);
            }
            if extras.measured {
                cells.reals(hit.measured);
            }
            if extras.jacobian {
                cells.reals(results.jacobians.row(track)[place].transpose().iter().copied());
            }
            cells.signed(hit.material_applied);
            if extras.carried.particles {
                cells.real(self.mass(track)).real(self.charge(start, track, hit.parameters.qop));
            }
            self.end_row(cells, track, hit.surface);
        }
    }

    fn final_state(&self, cells: &mut Cells, start: &Start<R>, track: usize) {
        let end = &self.results.outcomes[track];
        let charge = self.charge(start, track, end.qop);
        let size = if charge == R::ZERO { R::ONE } else { charge.abs() } / end.qop.abs();
        cells.integer(start.id()).reals(end.position.iter().copied()).real(end.time);
        cells.reals((end.direction * size).iter().copied()).real(charge);
        cells.text(end.status().name()).real(end.path).signed(index(end.volume));
        cells.signed(end.sensitive_hits.cast_signed()).signed(end.steps.cast_signed());
        cells.reals(self.extras.carried.particles.then(|| self.mass(track)));
        self.end_row(cells, track, NONE);
    }

    fn material_steps(&self, cells: &mut Cells, start: &Start<R>, track: usize) {
        for step in self.results.material_steps.row(track) {
            cells.integer(start.id()).signed(index(step.surface)).signed(index(step.volume));
            cells.reals([step.path, step.length, step.in_x0, step.in_l0]);
            self.end_row(cells, track, step.surface);
        }
    }

    fn material_sums(&self, cells: &mut Cells, start: &Start<R>, track: usize) {
        let totals = &self.results.material_totals[track];
        let sums =
            [totals.path_in_x0, totals.thickness_in_x0, totals.path_in_l0, totals.thickness_in_l0];
        let whole = self.results.outcomes[track].status().is_finished();
        cells.integer(start.id()).reals(start.eta_and_phi());
        cells.reals(if whole { sums } else { [R::NAN; 4] });
        self.end_row(cells, track, NONE);
    }
}
