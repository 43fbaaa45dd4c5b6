//! The name and the values of each column of results.

use std::ops::Range;

use navray_core::{Jagged, Real};
use navray_geometry::{GeometryIds, SurfaceKind};
use navray_io::table::Columns;

use super::{BOUND_COLUMNS, Carried, Content, FREE_COLUMNS, covariance_places};
use crate::host::stock::{Results, Tracks};
use crate::kernel::navigator::Passage;

/// Which columns a table of results could have, and what they need beside the results.
#[derive(Clone, Debug)]
pub struct Shape {
    pub content: Content,
    pub carried: Carried,
    pub near_miss: bool,
    /// The widths for all surfaces, and those for each.
    pub smearing: Option<([f64; 2], Vec<[f64; 2]>)>,
    pub jacobian: bool,
    /// The magnitude of a bound start's charge.
    pub charge: f64,
    pub geometry_ids: Option<GeometryIds>,
}

impl Shape {
    /// Offers the rows of a `range` of tracks.
    pub fn offer<R: Real>(
        &self,
        tracks: &Tracks<R>,
        results: &Results<R>,
        range: Range<usize>,
        columns: &mut Columns<'_>,
    ) {
        let (items, owners) = match self.content {
            Content::Hits => items_of(&results.hits, range),
            Content::MaterialSteps => items_of(&results.material_steps, range),
            Content::FinalStates | Content::MaterialScan => (range.clone(), range.collect()),
        };
        let rows = Rows { shape: self, tracks, results, items, owners: &owners };
        columns.rows(owners.len());
        columns.unsigned("track_id", |row| tracks.starts[owners[row]].id());
        match self.content {
            Content::Hits => rows.hits(columns),
            Content::FinalStates => rows.final_states(columns),
            Content::MaterialSteps => rows.material_steps(columns),
            Content::MaterialScan => rows.material_sums(columns),
        }
        if self.carried.events {
            let event = |row: usize| own(&tracks.events, owners[row]);
            columns.unsigned("event", |row| event(row).expect("the file has a column of events"));
        }
    }
}

/// Where these tracks' items lie, and the track of each.
fn items_of<T>(all: &Jagged<T>, tracks: Range<usize>) -> (Range<usize>, Vec<usize>) {
    let offset = |track: usize| all.offsets()[track] as usize;
    let items = offset(tracks.start)..offset(tracks.end);
    let mut owners = Vec::with_capacity(items.len());
    tracks.for_each(|track| owners.resize(offset(track + 1) - items.start, track));
    (items, owners)
}

/// The track's own value, or the one for all.
fn own<T: Copy>(values: &[T], track: usize) -> Option<T> {
    values.get(track).or(values.first()).copied()
}

/// [`NONE`](navray_geometry::flat::NONE) becomes -1.
fn index(index: u32) -> i32 {
    index.cast_signed()
}

struct Rows<'a, R: Real> {
    shape: &'a Shape,
    tracks: &'a Tracks<R>,
    results: &'a Results<R>,
    /// Where they lie among all the hits, steps or tracks.
    items: Range<usize>,
    /// The track of each.
    owners: &'a [usize],
}

impl<R: Real> Rows<'_, R> {
    fn mass(&self, row: usize) -> R {
        own(&self.tracks.particles, self.owners[row]).expect("the file has a column of masses").mass
    }

    /// The track's charge, with the sign of `qop`.
    fn charge(&self, row: usize, qop: R) -> R {
        let track = self.owners[row];
        let particle = own(&self.tracks.particles, track);
        let bound = particle.map_or(R::of(self.shape.charge), |it| it.charge);
        let size = self.tracks.starts[track].as_free().map_or(bound, |(.., charge)| charge.abs());
        if qop < R::ZERO && size != R::ZERO { -size } else { size }
    }

    fn geometry_id(&self, columns: &mut Columns<'_>, surface: impl Fn(usize) -> u32) {
        if let Some(ids) = &self.shape.geometry_ids {
            columns.unsigned("geometry_id", |row| ids.id(surface(row)));
        }
    }

    fn hits(&self, columns: &mut Columns<'_>) {
        let (shape, results, first) = (self.shape, self.results, self.items.start);
        let hits = &results.hits.items()[self.items.clone()];
        columns.signed("surface_index", |row| index(hits[row].surface));
        columns.signed("volume", |row| index(hits[row].volume));
        columns.signed("type", |row| hits[row].kind() as i32);
        columns.real("path", |row| hits[row].path);
        for (axis, name) in FREE_COLUMNS[..3].iter().enumerate() {
            columns.real(name, |row| hits[row].position[axis]);
        }
        for (place, name) in BOUND_COLUMNS.iter().enumerate() {
            columns.real(name, |row| hits[row].parameters.vector()[place]);
        }
        for (place, (a, b)) in covariance_places().enumerate().filter(|_| shape.carried.covariances)
        {
            let covariances = results.covariances.items();
            columns.real(format_args!("c{a}{b}"), |row| covariances[first + row].upper[place]);
        }
        if shape.near_miss {
            columns.signed("near_miss", |row| (hits[row].passage() == Passage::NearMiss).into());
        }
        for axis in (0..2).filter(|_| shape.smearing.is_some()) {
            columns.real(format_args!("measured{axis}"), |row| hits[row].measured[axis]);
        }
        for (a, b) in (0..36).filter(|_| shape.jacobian).map(|entry| (entry / 6, entry % 6)) {
            let jacobians = results.jacobians.items();
            columns.real(format_args!("j{a}{b}"), |row| jacobians[first + row][(a, b)]);
        }
        columns.signed("material_applied", |row| hits[row].material_applied.into());
        if shape.carried.particles {
            columns.real("m", |row| self.mass(row));
            columns.real("q", |row| self.charge(row, hits[row].parameters.qop));
        }
        self.geometry_id(columns, |row| hits[row].surface);
        let Some((usual, own)) = &shape.smearing else { return };
        for axis in 0..2 {
            columns.real(format_args!("sigma{axis}"), |row| match &hits[row] {
                hit if hit.kind() != SurfaceKind::Sensitive || hit.passage() != Passage::Hit => {
                    R::NAN
                }
                hit => R::of(own.get(hit.surface as usize).unwrap_or(usual)[axis]),
            });
        }
    }

    fn final_states(&self, columns: &mut Columns<'_>) {
        let ends = &self.results.outcomes[self.items.clone()];
        let charge = |row: usize| self.charge(row, ends[row].qop);
        let momentum = |row: usize| {
            let size = if charge(row) == R::ZERO { R::ONE } else { charge(row).abs() };
            ends[row].direction * (size / ends[row].qop.abs())
        };
        for (place, name) in FREE_COLUMNS.iter().enumerate() {
            columns.real(name, |row| match place {
                0..3 => ends[row].position[place],
                3 => ends[row].time,
                4..7 => momentum(row)[place - 4],
                _ => charge(row),
            });
        }
        columns.text("status", |row| ends[row].status().name());
        columns.real("path", |row| ends[row].path);
        columns.signed("volume", |row| index(ends[row].volume));
        columns.signed("sensitive_hits", |row| ends[row].sensitive_hits.cast_signed());
        columns.signed("steps", |row| ends[row].steps.cast_signed());
        if self.shape.carried.particles {
            columns.real("m", |row| self.mass(row));
        }
    }

    fn material_steps(&self, columns: &mut Columns<'_>) {
        let steps = &self.results.material_steps.items()[self.items.clone()];
        columns.signed("surface_index", |row| index(steps[row].surface));
        columns.signed("volume", |row| index(steps[row].volume));
        columns.real("path", |row| steps[row].path);
        columns.real("length", |row| steps[row].length);
        columns.real("sX0", |row| steps[row].in_x0);
        columns.real("sL0", |row| steps[row].in_l0);
        self.geometry_id(columns, |row| steps[row].surface);
    }

    fn material_sums(&self, columns: &mut Columns<'_>) {
        for (place, name) in ["eta", "phi"].iter().enumerate() {
            columns.real(name, |row| self.tracks.starts[self.owners[row]].eta_and_phi()[place]);
        }
        let sums = |track: usize| {
            let it = &self.results.material_totals[track];
            let sums = [it.path_in_x0, it.thickness_in_x0, it.path_in_l0, it.thickness_in_l0];
            if self.results.outcomes[track].status().is_finished() { sums } else { [R::NAN; 4] }
        };
        for (place, name) in ["sX0", "tX0", "sL0", "tL0"].iter().enumerate() {
            columns.real(name, |row| sums(self.owners[row])[place]);
        }
    }
}
