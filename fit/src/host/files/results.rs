//! Writes fits and their states.

use std::ops::Range;
use std::path::Path;

use navray_core::Real;
use navray_geometry::GeometryIds;
use navray_io::files::FileError;
use navray_io::table::{Columns, Kind, TableWriter};
use navray_navigation::files::{UnknownColumn, choose_columns};
use navray_navigation::internals::{BOUND_COLUMNS, covariance_places};
use navray_navigation::{BoundParameters, Covariance};

use super::Key;
use crate::{Candidates, Fits, State};

/// What a [`FitWriter`] writes. Every row begins with `track_id`, and ends with `event` if the
/// tracks have events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A row for each track: `status,chi2,ndf,measurements,outliers,holes`, then
    /// `loc0,loc1,phi,theta,qop,time` and `c00` to `c55`.
    Fits,
    /// A row for each measurement of a fitted track: `surface_index,path`, the parameters and their
    /// covariance, `measured0,measured1,sigma0,sigma1`, `residual0,residual1`,
    /// `residual_sigma0,residual_sigma1`, `chi2,outlier,material_applied`, and perhaps `geometry_id`.
    States,
}

/// The columns of a file of fits or states.
#[derive(Clone, Debug)]
pub struct Layout {
    content: Content,
    has_events: bool,
    geometry_ids: Option<GeometryIds>,
    columns: Vec<(String, Kind)>,
}

/// Some tracks, before and after their fits.
type Tracks<'a, R> = (&'a [Key], &'a Candidates<R>, &'a Fits<R>);

impl Layout {
    /// All the columns in the precision `R`.
    pub fn new<R: Real>(
        content: Content,
        has_events: bool,
        geometry_ids: Option<GeometryIds>,
    ) -> Self {
        let layout = Self { content, has_events, geometry_ids, columns: Vec::new() };
        let none: Tracks<'_, R> = (&[], &Candidates::default(), &Fits::default());
        Self { columns: Columns::describe(|columns| layout.offer(none, 0..0, columns)), ..layout }
    }

    /// Just these columns, as for [tracks](navray_navigation::files::ResultLayout::choose).
    pub fn choose(self, names: &[impl AsRef<str>]) -> Result<Self, UnknownColumn> {
        Ok(Self { columns: choose_columns(self.columns, names)?, ..self })
    }

    /// Starts a file with these columns, in the format that its name ends in.
    pub fn create(self, path: impl AsRef<Path>) -> Result<FitWriter, FileError> {
        Ok(FitWriter {
            table: TableWriter::create(path.as_ref(), self.columns.clone())?,
            layout: self,
        })
    }

    fn offer<R: Real>(
        &self,
        (keys, candidates, fits): Tracks<'_, R>,
        range: Range<usize>,
        columns: &mut Columns<'_>,
    ) {
        let mut owners: Vec<_> = range.clone().collect();
        let mut states: Vec<&State<R>> = Vec::new();
        if self.content == Content::States {
            let rows =
                range.flat_map(|track| fits.states.row(track).iter().map(move |it| (track, it)));
            (owners, states) = rows.unzip();
        }
        columns.rows(owners.len());
        columns.unsigned("track_id", |row| keys[owners[row]].id);
        if self.content == Content::Fits {
            let fit = |row: usize| &fits.tracks[owners[row]];
            columns.text("status", |row| fit(row).status.name());
            columns.real("chi2", |row| fit(row).chi2);
            columns.signed("ndf", |row| fit(row).ndf.cast_signed());
            columns.signed("measurements", |row| fit(row).measurements.cast_signed());
            columns.signed("outliers", |row| fit(row).outliers.cast_signed());
            columns.signed("holes", |row| fit(row).holes.cast_signed());
            offer_estimates(columns, &|row| (&fit(row).parameters, &fit(row).covariance));
        } else {
            columns.signed("surface_index", |row| states[row].surface.cast_signed());
            columns.real("path", |row| states[row].path);
            offer_estimates(columns, &|row| (&states[row].parameters, &states[row].covariance));
            let measurement = |row: usize| {
                &candidates.measurements.row(owners[row])[states[row].measurement as usize]
            };
            let pairs: [(_, &dyn Fn(usize) -> [R; 2]); 4] = [
                ("measured", &|row| measurement(row).values),
                ("sigma", &|row| measurement(row).sigmas),
                ("residual", &|row| states[row].residuals),
                ("residual_sigma", &|row| states[row].residual_sigmas),
            ];
            for (name, pair) in pairs {
                (0..2).for_each(|i| columns.real(format_args!("{name}{i}"), |row| pair(row)[i]));
            }
            columns.real("chi2", |row| states[row].chi2);
            columns.signed("outlier", |row| states[row].is_outlier().into());
            // As a start, a state has its surface's material behind it.
            columns.signed("material_applied", |_| 1);
            if let Some(ids) = &self.geometry_ids {
                columns.unsigned("geometry_id", |row| ids.id(states[row].surface));
            }
        }
        if self.has_events {
            columns.unsigned("event", |row| keys[owners[row]].event);
        }
    }
}

fn offer_estimates<'a, R: Real>(
    columns: &mut Columns<'_>,
    estimate: &dyn Fn(usize) -> (&'a BoundParameters<R>, &'a Covariance<R>),
) {
    for (place, name) in BOUND_COLUMNS.iter().enumerate() {
        columns.real(name, |row| estimate(row).0.vector()[place]);
    }
    for (place, (a, b)) in covariance_places().enumerate() {
        columns.real(format_args!("c{a}{b}"), |row| estimate(row).1.upper[place]);
    }
}

/// A file of fits or states, written a batch at a time. It appears only when it is finished.
#[derive(Debug)]
pub struct FitWriter {
    table: TableWriter,
    layout: Layout,
}

impl FitWriter {
    /// Appends the rows of these tracks.
    ///
    /// # Panics
    /// If the fits lack the states that the file needs, or have another precision.
    pub fn append<R: Real>(
        &mut self,
        keys: &[Key],
        candidates: &Candidates<R>,
        fits: &Fits<R>,
    ) -> Result<(), FileError> {
        let Self { table, layout } = self;
        table.append_columns(keys.len(), |range, columns| {
            layout.offer((keys, candidates, fits), range, columns);
        })
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        self.table.finish()
    }
}
