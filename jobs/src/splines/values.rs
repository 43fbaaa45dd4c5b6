//! Matches the columns of values with the parameters.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use navray_core::Real;
use navray_io::files::FileError;
use navray_splines::{Configuration, FileKind, Role, SplineFile, Vectors, some_of};

/// The columns that MaCh3's chains and pandas add, besides those that begin with `LogL`.
const BOOKKEEPING: [&str; 6] =
    ["step", "stepTime", "accProb", "index", "__index_level_0__", "Unnamed: 0"];

/// The values, with the file that they are from.
pub struct Values<'a> {
    pub path: &'a Path,
    pub vectors: Vectors,
}

impl Values<'_> {
    /// Holds normalisations and fixed splines that have no column at their `PreFitValue`, and returns
    /// their names. A normalisation that would be held at 1 is taken out of the configuration.
    pub fn hold_missing(
        &mut self,
        configuration: &mut Configuration,
        notes: &mut Vec<String>,
    ) -> Result<Vec<String>> {
        let has_column = |name: &str| self.vectors.column(name).is_some();
        // Otherwise the columns may go by position.
        let has_names = configuration.splines.iter().any(|own| has_column(&own.name))
            || self.vectors.names().iter().all(|name| configuration.declaration(name).is_some());
        let (mut held, mut ones) = (Vec::new(), Vec::new());
        for own in configuration.declarations() {
            let may_be_held =
                own.role == Role::Norm || (own.role == Role::Spline && own.is_fixed && has_names);
            if own.is_of_other_sample || !may_be_held || has_column(&own.name) {
                continue;
            }
            match own.prefit {
                Some(1.0) if own.role == Role::Norm => ones.push(own.name.clone()),
                Some(value) => held.push((own.name.clone(), value)),
                None => bail!(own.fault(format_args!(
                    "it has no PreFitValue, and no column in {}",
                    self.path.display()
                ))),
            }
        }
        configuration.normalisations.retain(|own| !ones.contains(&own.name));
        if !held.is_empty() {
            self.vectors.add_constants(&held)?;
        }
        let held: Vec<_> = held.into_iter().map(|(name, _)| name).collect();
        if !(held.is_empty() && ones.is_empty()) {
            let names = some_of(held.iter().chain(&ones));
            notes.push(format!("parameters with no values, held at their PreFitValue: {names}"));
        }
        Ok(held)
    }

    /// The column for each of the file's parameters. A monolith's go by position if no column
    /// has the name of one.
    pub fn spline_columns<R: Real>(
        &self,
        file: &SplineFile<R>,
        configuration: &Configuration,
    ) -> Result<Vec<String>> {
        let parameters = file.splines.parameters();
        let unnamed =
            parameters.iter().zip(0..).all(|(name, number)| *name == u32::to_string(&number));
        if !(file.kind == FileKind::Monolith || unnamed)
            || parameters.iter().any(|name| self.vectors.column(name).is_some())
        {
            return Ok(parameters.to_vec());
        }
        let is_free = |name: &&String| {
            configuration.declaration(name).is_none() && !is_spare(configuration, name)
        };
        let columns: Vec<_> = self.vectors.names().iter().filter(is_free).cloned().collect();
        let (found, expected) = (columns.len(), parameters.len());
        let cause = format!(
            "a monolith's values go by position: it has {expected} parameters, but there are {found} columns"
        );
        ensure!(found == expected, FileError::new(self.path, cause));
        Ok(columns)
    }

    /// Whether every vector has this value in a column.
    pub fn is_always(&self, name: &str, value: f64) -> bool {
        // A value that has been through single precision is still the same.
        let is_same = |own: f64| own as f32 == value as f32;
        self.vectors.column(name).is_some_and(|column| self.vectors.numbers(column).all(is_same))
    }

    /// The columns besides those `used`. Fails for one that is meant to act on these events.
    pub fn spare_columns(
        &self,
        used: &[String],
        configuration: &Configuration,
        needs_slopes: bool,
    ) -> Result<Vec<String>> {
        let used: Vec<_> = used.iter().filter_map(|name| self.vectors.column(name)).collect();
        let spare =
            self.vectors.names().iter().zip(0..).filter(|(_, column)| !used.contains(column));
        for (name, column) in spare.clone() {
            if is_spare(configuration, name) || self.vectors.numbers(column).next().is_none() {
                continue;
            }
            let cause = match configuration.declaration(name) {
                Some(own) if own.is_of_other_sample => continue,
                Some(own) if matches!(own.role, Role::Spline | Role::Norm) => {
                    "is a second column for one parameter".into()
                }
                Some(own)
                    if !needs_slopes
                        && own.prefit.is_some_and(|value| self.is_always(name, value)) =>
                {
                    continue;
                }
                Some(own) => format!(
                    "varies a parameter of Type {:?}, which only `navray analyse` applies to events",
                    own.role
                ),
                None => "is no parameter's name".into(),
            };
            let cause = format!(
                "column {name} {cause}; if it is meant to act on nothing, name it with --idle"
            );
            bail!(FileError::new(self.path, cause));
        }
        Ok(spare.map(|(name, _)| name.clone()).collect())
    }
}

fn is_spare(configuration: &Configuration, name: &str) -> bool {
    BOOKKEEPING.contains(&name) || name.starts_with("LogL") || configuration.may_be_idle(name)
}
