//! What the commands on splines share: their inputs, and how files of splines are described.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};

use crate::command::summary::Summary;
use crate::core::Real;
use crate::io::files::FileError;
use crate::splines::{
    Configuration, EventTable, Extrapolation, FileKind, SplineFile, SplineSet, Survey, Vectors,
    read_modes,
};

/// A file of splines and its configuration.
#[derive(Args)]
pub struct Source {
    /// A ROOT file of event graphs, a saved monolith or binned splines; a CSV of knots; or a prepared set
    splines: PathBuf,
    /// The parameters, as MaCh3's YAML or as CSV; without them, every spline is a TSpline3
    #[arg(long, value_name = "FILE")]
    pub parameters: Option<PathBuf>,
    /// MaCh3's YAML of interaction modes, for binned splines
    #[arg(long, value_name = "FILE")]
    modes: Option<PathBuf>,
    /// Use only the parameters whose SampleNames match this
    #[arg(long, value_name = "NAME", requires = "parameters")]
    sample: Option<String>,
}

impl Source {
    pub fn read<R: Real>(&self) -> anyhow::Result<(SplineFile<R>, Configuration)> {
        let read = |path: &Path| Configuration::read(path, self.sample.as_deref());
        let configuration = self.parameters.as_deref().map(read).transpose()?;
        let modes = self.modes.as_deref().map(read_modes).transpose()?;
        let parameters = configuration.as_ref().map(|configuration| &configuration.splines[..]);
        let file = SplineFile::read(&self.splines, parameters, modes.as_deref())?;
        if let (FileKind::KnotTable, Some(path), Some(_)) =
            (file.kind, &self.parameters, &self.sample)
        {
            // Leaving parameters out would change what the table's numbers mean.
            ensure!(
                Configuration::read(path, None)?.splines.len() == file.parameters.len(),
                FileError::new(
                    &self.splines,
                    "--sample cannot leave out parameters of a table of knots; give it a file with just its own"
                )
            );
        }
        Ok((file, configuration.unwrap_or_default()))
    }
}

/// Splines, and the values to evaluate them at.
#[derive(Args)]
pub struct Inputs {
    #[command(flatten)]
    pub source: Source,
    /// A CSV with a row for each vector and a column for each parameter
    #[arg(long, value_name = "FILE")]
    values: PathBuf,
    /// How splines go on beyond their knots
    #[arg(long, value_enum, default_value = "cubic")]
    extrapolation: Beyond,
}

#[derive(Clone, Copy, ValueEnum)]
enum Beyond {
    /// The end segments run on, as in MaCh3
    Cubic,
    /// Along the tangents at the ends
    Linear,
    /// At the weights of the ends
    Clamped,
}

/// The inputs, read and fitted to each other.
pub struct Job<R> {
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
    pub fn read<R: Real>(&self, events: Option<&Path>) -> anyhow::Result<Job<R>> {
        let vectors = Vectors::read(&self.values)?;
        let (SplineFile { kind, splines: mut set, binning, mut notes, .. }, configuration) =
            self.source.read()?;
        let (normalisations, idle): (Vec<_>, Vec<_>) =
            (configuration.normalisations.iter().cloned())
                .partition(|normalisation| vectors.column(&normalisation.name).is_some());
        if !idle.is_empty() {
            let names: Vec<_> = idle.into_iter().map(|normalisation| normalisation.name).collect();
            notes.push(format!("normalisations with no values, not applied: {}", names.join(", ")));
        }

        let events = events.map(|path| EventTable::read(path, &normalisations)).transpose()?;
        if let Some(binning) = &binning {
            let events = events
                .as_ref()
                .context("binned splines need --events, with their modes and kinematics")?;
            let cells = events.cells(binning)?;
            if let outside @ 1.. = cells.iter().filter(|cell| cell.is_none()).count() {
                notes.push(format!("{outside} events are outside the axes, and have no splines"));
            }
            set = set.select(&cells)?;
        } else if let Some(events) = &events {
            // A table of knots has no row for a last event that responds to nothing.
            if kind == FileKind::KnotTable {
                set.add_events(events.numbers().len().saturating_sub(set.events()))?;
            }
            events.check_events(set.events())?;
        }

        let mut columns = set.parameters().to_vec();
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
            check_positions(set.parameters(), &columns)
                .map_err(|cause| FileError::new(&self.values, cause))?;
            if !unnamed {
                notes.push(
                    "not every parameter has a column of its name, so values go by position".into(),
                );
            }
        }
        for normalisation in &normalisations {
            let selected = match &events {
                Some(events) => events.selected(normalisation),
                None if normalisation.cuts.is_empty() => Ok((0..set.events()).collect()),
                None => anyhow::bail!(
                    "normalisation {} needs --events, for its cuts",
                    normalisation.name
                ),
            };
            let selected =
                selected.with_context(|| format!("normalisation {}", normalisation.name))?;
            set.add_normalisation(&normalisation.name, selected)?;
            columns.push(normalisation.name.clone());
        }
        let extrapolation = match self.extrapolation {
            Beyond::Cubic => Extrapolation::Cubic,
            Beyond::Linear => Extrapolation::Linear,
            Beyond::Clamped => Extrapolation::Clamped,
        };
        Ok(Job { set, events, configuration, vectors, extrapolation, columns, notes })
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

impl<R: Real> Job<R> {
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
            .with_text("notes", &notes, notes.join("\n"))
    }
}

/// What `navray info` says of a file of splines.
pub fn describe(path: &Path) -> anyhow::Result<Summary> {
    let Survey { kind, events, axes, splines, .. } = Survey::of(path)?;
    let describe_axis = |edges: &Vec<f64>| match edges[..] {
        [low, .., high] => format!("{} bins from {low} to {high}", edges.len() - 1),
        _ => "no bins".into(),
    };
    let axis_lines: Vec<_> = axes.iter().map(describe_axis).collect();
    let lines: Vec<_> = splines.iter().map(|(name, count)| format!("{name}: {count}")).collect();
    Ok(Summary::default()
        .with("kind", kind.to_string())
        .with("events", events)
        .with_text("axes", &axes, axis_lines.join("\n"))
        .with("splines", splines.iter().map(|(_, count)| count).sum::<usize>())
        .with_text("by_name", &splines, lines.join("\n")))
}
