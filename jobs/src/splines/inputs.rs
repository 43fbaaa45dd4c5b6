//! Splines, their events, and the values to evaluate them at.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use navray_core::Real;
use navray_io::files::FileError;
use navray_splines::{Configuration, EventTable, Extrapolation, FileKind, SplineSet, Vectors};
use serde::{Deserialize, Serialize};

use super::events::{EventSplines, for_events};
use super::source::SplineFiles;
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

/// The inputs, read and fitted to each other.
pub struct Loaded<R> {
    /// With an event for each row of `events`, and with the normalisations that have values.
    pub set: SplineSet<R>,
    pub events: Option<EventTable>,
    pub configuration: Configuration,
    pub vectors: Vectors,
    pub extrapolation: Extrapolation,
    /// The column of `vectors` for each of the set's parameters.
    pub columns: Vec<String>,
    notes: Vec<String>,
}

impl Inputs {
    pub(super) fn files(&self, files: &mut Files) {
        self.source.files(files);
        files.read([&self.values]);
    }

    pub(super) fn read<R: Real>(&self, events: Option<&Path>) -> Result<Loaded<R>> {
        required("values", &self.values)?;
        let vectors = Vectors::read(&self.values)?;
        let (mut file, configuration) = self.source.read()?;
        let (normalisations, idle): (Vec<_>, Vec<_>) =
            (configuration.normalisations.iter().cloned())
                .partition(|normalisation| vectors.column(&normalisation.name).is_some());
        if !idle.is_empty() {
            let names: Vec<_> = idle.into_iter().map(|normalisation| normalisation.name).collect();
            file.notes
                .push(format!("normalisations with no values, not applied: {}", names.join(", ")));
        }

        let events = events.map(|path| EventTable::read(path, &normalisations)).transpose()?;
        let (kind, mut columns) = (file.kind, file.splines.parameters().to_vec());
        let EventSplines { set, mut notes } =
            for_events(Cow::Owned(file), events.as_ref(), &normalisations)?;

        let unnamed =
            columns.iter().zip(0..).all(|(name, number)| *name == u32::to_string(&number));
        if (kind == FileKind::Monolith || unnamed)
            && columns.iter().any(|name| vectors.column(name).is_none())
        {
            let (found, expected) = (vectors.names().len() - normalisations.len(), columns.len());
            let cause = format!(
                "a monolith's values go by position: it has {expected} parameters, but there are {found} columns"
            );
            ensure!(found == expected, FileError::new(&self.values, cause));
            columns = vectors.names().to_vec();
            columns.retain(|name| {
                normalisations.iter().all(|other| !other.name.eq_ignore_ascii_case(name))
            });
            check_positions(&set.parameters()[..expected], &columns)
                .map_err(|cause| FileError::new(&self.values, cause))?;
            if !unnamed {
                notes.push(
                    "not every parameter has a column of its name, so values go by position".into(),
                );
            }
        }
        columns.extend(normalisations.into_iter().map(|normalisation| normalisation.name));
        let extrapolation = self.extrapolation.into();
        Ok(Loaded { set, events, configuration, vectors, extrapolation, columns, notes })
    }
}

/// A column that has a parameter's name must not go to another, as it would if one name is misspelt.
fn check_positions(parameters: &[String], columns: &[String]) -> Result<(), String> {
    let names_one =
        |column: &String| parameters.iter().any(|name| name.eq_ignore_ascii_case(column));
    let stray = parameters
        .iter()
        .zip(columns)
        .find(|(name, column)| !name.eq_ignore_ascii_case(column) && names_one(column));
    let Some((name, column)) = stray else { return Ok(()) };
    let unknown = columns.iter().find(|column| !names_one(column)).unwrap_or(column);
    Err(format!(
        "column {unknown} is no parameter's name, and by position column {column} would go to parameter {name}"
    ))
}

impl<R: Real> Loaded<R> {
    /// The columns of values that belong to no parameter of the set.
    pub fn spare_columns(&self) -> Vec<String> {
        let used: Vec<_> =
            self.columns.iter().filter_map(|name| self.vectors.column(name)).collect();
        let spare =
            self.vectors.names().iter().zip(0..).filter(|(_, column)| !used.contains(column));
        spare.map(|(name, _)| name.clone()).collect()
    }

    pub fn describe(&self, summary: Summary) -> Summary {
        let (mut notes, spare) = (self.notes.clone(), self.spare_columns());
        if !spare.is_empty() {
            notes.push(format!("values that act on no event: {}", spare.join(", ")));
        }
        summary
            .with("events", self.set.events())
            .with("parameters", self.set.parameters().len())
            .with("splines", self.set.splines())
            .with("vectors", self.vectors.labels().len())
            .with_warnings("notes", &notes)
    }
}
