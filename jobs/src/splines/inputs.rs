//! Splines, their events, and the values to evaluate them at.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use navray_core::Real;
use navray_splines::{Configuration, EventTable, Extrapolation, Role, SplineSet, Vectors, some_of};
use serde::{Deserialize, Serialize};

use super::events::{
    EventSplines, check_binned, event_columns, for_events_excusing, is_correlated,
};
use super::source::SplineFiles;
use super::values::Values;
use crate::checks::required;
use crate::files::Files;
use crate::summary::Summary;

/// Splines, and the values to evaluate them at.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default)]
#[non_exhaustive]
pub struct Inputs {
    /// The splines.
    #[command(flatten)]
    #[serde(flatten)]
    pub source: SplineFiles,
    /// A table with a row for each vector and a column for each parameter
    #[arg(long, value_name = "FILE")]
    pub values: PathBuf,
    /// How splines go on beyond their knots
    #[arg(long, value_enum, default_value_t)]
    pub extrapolation: Beyond,
}

/// How splines go on beyond their knots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Beyond {
    /// The end segments run on, as in MaCh3
    #[default]
    Cubic,
    /// Along the tangents at the ends
    Linear,
    /// At the weights of the ends
    Clamped,
}

impl From<Beyond> for Extrapolation {
    fn from(beyond: Beyond) -> Self {
        match beyond {
            Beyond::Cubic => Self::Cubic,
            Beyond::Linear => Self::Linear,
            Beyond::Clamped => Self::Clamped,
        }
    }
}

/// What a job will do with its inputs.
#[derive(Default)]
pub(super) struct Purpose<'a> {
    pub events: Option<&'a Path>,
    /// One that the events need besides the usual ones.
    pub column: Option<&'a str>,
    /// The number of bins, if only the events in them count.
    pub bins: Option<usize>,
    pub prior: bool,
    pub gradient: bool,
}

/// The inputs, read and fitted to each other.
pub struct Loaded<R> {
    /// With an event for each row of `events`, and with the normalisations that act.
    pub set: SplineSet<R>,
    pub events: Option<EventTable>,
    pub configuration: Configuration,
    pub vectors: Vectors,
    pub extrapolation: Extrapolation,
    /// The column of `vectors` for each of the set's parameters.
    pub columns: Vec<String>,
    /// Those of them that the file lacks, and that are at their `PreFitValue`.
    pub held: Vec<String>,
    /// The columns that belong to no parameter of the set.
    pub spare: Vec<String>,
    pub notes: Vec<String>,
}

impl Inputs {
    pub(super) fn files(&self, files: &mut Files) {
        self.source.files(files);
        files.read([&self.values]);
    }

    pub(super) fn read<R: Real>(&self, purpose: &Purpose<'_>) -> Result<Loaded<R>> {
        required("values", &self.values)?;
        let mut values = Values { path: &self.values, vectors: Vectors::read(&self.values)? };
        let (mut file, mut configuration) = self.source.read()?;
        // Before those that stay at 1 are taken out, since they too show that there are several samples.
        let normalisations = configuration.normalisations.iter().map(|own| own.name.clone());
        let names: Vec<_> =
            file.splines.parameters().iter().cloned().chain(normalisations).collect();
        configuration.check_one_sample(&names)?;
        let held = values.hold_missing(&mut configuration, &mut file.notes)?;
        let mut columns = values.spline_columns(&file, &configuration)?;
        if !configuration.splines.is_empty() && columns != file.splines.parameters() {
            file.notes.push("no column has a parameter's name, so values go by position".into());
        }
        columns.extend(configuration.normalisations.iter().map(|own| own.name.clone()));
        let spare =
            values.spare_columns(&columns, &configuration, purpose.prior && purpose.gradient)?;

        let mut needed = event_columns(&file, &configuration);
        needed.extend(purpose.column.map(String::from));
        let events = purpose.events.map(|path| EventTable::read(path, &needed)).transpose()?;
        // One that is never moved changes no weight, whichever events it was meant for.
        let splines = file.splines.parameters().to_vec();
        let is_at_rest = |name: &str| {
            let own = configuration.declaration(name);
            let rest =
                own.and_then(|own| if own.role == Role::Norm { Some(1.0) } else { own.prefit });
            let place = splines.iter().position(|own| own == name);
            values.is_always(place.map_or(name, |place| &columns[place]), rest.unwrap_or(0.0))
        };
        let is_excused = |name: &str| {
            (purpose.prior && is_correlated(&configuration, name))
                || (!purpose.gradient && is_at_rest(name))
        };
        let EventSplines { set, mut notes } =
            for_events_excusing(Cow::Owned(file), events.as_ref(), &configuration, &is_excused)?;
        if let Some((events, bins)) = events.as_ref().zip(purpose.bins) {
            let is_excused = |name: &str| is_excused(name) || held.iter().any(|own| own == name);
            check_binned(&set, &events.bins(bins)?, &configuration, &is_excused)?;
        }
        if !spare.is_empty() {
            notes.push(format!("values that act on no event: {}", some_of(&spare)));
        }
        let (vectors, extrapolation) = (values.vectors, self.extrapolation.into());
        Ok(Loaded {
            set,
            events,
            configuration,
            vectors,
            extrapolation,
            columns,
            held,
            spare,
            notes,
        })
    }
}

impl<R: Real> Loaded<R> {
    pub fn describe(&self, summary: Summary) -> Summary {
        summary
            .with("events", self.set.events())
            .with("parameters", self.set.parameters().len())
            .with("splines", self.set.splines())
            .with("vectors", self.vectors.labels().len())
            .with_warnings("notes", &self.notes)
    }
}
