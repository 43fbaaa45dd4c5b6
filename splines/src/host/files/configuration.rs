//! The parameters of a fit, from MaCh3's YAML or from CSV.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::path::Path;

use navray_io::files::{self, FileError};
use navray_io::table::Table;

use super::yaml;
use crate::host::error::{SplineError, some_of};
use crate::host::interpolation::Interpolation;
use crate::host::limits;
use crate::host::parameter::Parameter;
use crate::host::prior::Prior;

/// The parameters of a fit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Configuration {
    /// Those that have splines.
    pub splines: Vec<Parameter>,
    /// Those that multiply the weights of some events.
    pub normalisations: Vec<Normalisation>,
    /// Every parameter of any type by name, with its Gaussian constraint unless its prior is flat.
    pub(super) constraints: HashMap<String, Option<Constraint>>,
}

/// A parameter that multiplies the weights of the events that pass all its cuts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Normalisation {
    /// What vectors of values call it.
    pub name: String,
    /// Its modes, targets, flavours and kinematic cuts.
    pub cuts: Vec<Cut>,
}

/// A condition on one column of an [`EventTable`](super::EventTable).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cut {
    /// The column's name.
    pub column: String,
    /// The value must be in one of these. As in MaCh3, a range holds its upper end and not its lower.
    pub ranges: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Constraint {
    pub mean: Option<f64>,
    pub error: Option<f64>,
    pub correlations: HashMap<String, f64>,
}

const COLUMNS: [&str; 2] = ["name", "type"];

impl Configuration {
    /// Reads MaCh3's YAML, or a table with the columns `name`, `type` and perhaps `knots_x`.
    /// With a `sample`, only the parameters whose `SampleNames` match it act on events.
    pub fn read(path: impl AsRef<Path>, sample: Option<&str>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let bytes = files::read_within(path, limits::CONFIGURATION_BYTES)?;
        if Table::is_binary(&bytes) {
            return Self::from_table(path, Table::from_reader(Cursor::new(bytes), path, &COLUMNS)?);
        }
        let text = files::decode(bytes);
        let name = path.to_string_lossy().to_lowercase();
        let name = name.trim_end_matches(".gz");
        if name.ends_with(".yaml") || name.ends_with(".yml") || text.contains("Systematics:") {
            yaml::read_parameters(path, &text, sample)
        } else {
            Self::from_table(path, Table::from_reader(Cursor::new(text), path, &COLUMNS)?)
        }
    }

    fn from_table(path: &Path, mut table: Table) -> Result<Self, FileError> {
        let [name, kind] = table.columns(COLUMNS)?;
        let (number, knots) =
            (table.optional_column("parameter")?, table.optional_column("knots_x")?);
        let (mut numbered, mut seen) = (Vec::new(), HashSet::new());
        while let Some(row) = table.next_row()? {
            limits::check_parameters(numbered.len() + 1).map_err(|cause| row.error(cause))?;
            let (text, names) =
                (row.text(kind)?, Interpolation::ALL.map(|known| format!("{known:?}")));
            let known = names.iter().position(|known| known.eq_ignore_ascii_case(text));
            let known = known
                .ok_or_else(|| row.cell_error(kind, format!("is none of: {}", some_of(&names))))?;
            let mut parameter = Parameter::new(row.text(name)?, Interpolation::ALL[known]);
            parameter.knots =
                knots.map(|knots| row.numbers(knots)).transpose()?.unwrap_or_default();
            if !seen.insert(parameter.name.clone()) {
                return Err(row.error(SplineError::TwoParameters(parameter.name)));
            }
            numbered.push((
                number.map_or(Ok(numbered.len()), |number| row.integer(number))?,
                parameter,
            ));
        }
        numbered.sort_by_key(|&(number, _)| number);
        if let Some(missing) = (0..numbered.len()).find(|&place| numbered[place].0 != place) {
            let cause = format!(
                "column `parameter` must count from 0 without gaps or repeats, but fails at {missing}"
            );
            return Err(FileError::new(path, cause));
        }
        Ok(Self {
            splines: numbered.into_iter().map(|(_, parameter)| parameter).collect(),
            ..Self::default()
        })
    }

    /// The prior on those of `names` that have a `PreFitValue` or an `Error`, and no flat prior.
    /// Letter case matters only between parameters that differ in nothing else.
    ///
    /// Fails if one lacks either of the two, or is correlated with a parameter that does not exist.
    pub fn prior(&self, names: &[String]) -> Result<Prior, SplineError> {
        let (mut constrained, mut means, mut terms) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            let Some((own_name, Some(constraint))) = self.constraint(name) else { continue };
            let fault = |cause| SplineError::BadConstraint { parameter: own_name.clone(), cause };
            let (Some(mean), Some(error)) =
                (constraint.mean, constraint.error.filter(|&error| error > 0.0))
            else {
                return Err(fault(
                    "it needs a PreFitValue and a positive Error, or FlatPrior".into(),
                ));
            };
            if let Some(other) = constraint
                .correlations
                .keys()
                .filter(|&other| !self.constraints.contains_key(other))
                .min()
            {
                return Err(fault(format!("it is correlated with {other}, which is no parameter")));
            }
            constrained.push(name.clone());
            means.push(mean);
            terms.push((own_name, error, &constraint.correlations));
        }
        let (count, mut covariance) = (terms.len(), Vec::new());
        SplineError::reserve("elements of the covariance", &mut covariance, count * count)?;
        covariance.resize(count * count, 0.0);
        let places: HashMap<_, _> = terms.iter().map(|&(name, ..)| name).zip(0..).collect();
        for (row, &(name, error, correlations)) in terms.iter().enumerate() {
            for (other, correlation) in correlations {
                let Some(&column) = places.get(other) else { continue };
                let (_, other_error, of_other): (_, f64, &HashMap<_, _>) = terms[column];
                covariance[row * count + column] = error * other_error * correlation;
                // Either of the two may state it. If both do and differ, the prior is refused.
                if !of_other.contains_key(name) {
                    covariance[column * count + row] = covariance[row * count + column];
                }
            }
            covariance[row * count + row] = error * error;
        }
        Prior::new(constrained, means, &covariance)
    }

    fn constraint(&self, name: &str) -> Option<(&String, &Option<Constraint>)> {
        let mut alike = self.constraints.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name));
        self.constraints
            .get_key_value(name)
            .or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }
}
