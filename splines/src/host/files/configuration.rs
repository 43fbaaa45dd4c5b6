//! The parameters of a fit, from MaCh3's YAML or from CSV.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use navray_io::files::{self, FileError};
use navray_io::table::Table;

use super::keys::Others;
use super::patterns::Patterns;
use super::yaml;
use crate::host::error::{SplineError, some_of};
use crate::host::interpolation::Interpolation;
use crate::host::limits;
use crate::host::parameter::{Cut, Parameter};
use crate::host::prior::Prior;

/// The parameters of a fit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Configuration {
    /// Those of the sample that have splines.
    pub splines: Vec<Parameter>,
    /// Those of the sample that multiply the weights of some events.
    pub normalisations: Vec<Normalisation>,
    /// Patterns for the names of parameters that are meant to act on no event.
    pub idle: Vec<String>,
    /// What was in the files and not used.
    pub notes: Vec<String>,
    pub(super) declarations: Vec<Declaration>,
    /// With those of other samples.
    pub(super) all_splines: Vec<Parameter>,
    sample: Option<String>,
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

/// MaCh3's `Type` of a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It has splines.
    #[default]
    Spline,
    /// It is a [`Normalisation`].
    Norm,
    /// It shifts events. Only a whole analysis applies it.
    Functional,
    /// It is one of neutrino oscillation. Only a whole analysis applies it.
    Oscillation,
}

/// What a file says of a parameter of any type and sample.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    /// What vectors of values call it.
    pub name: String,
    /// The file that has it.
    pub file: PathBuf,
    /// Its `Type`.
    pub role: Role,
    /// Its `SampleNames`; none stand for every sample.
    pub samples: Vec<String>,
    /// Whether they leave out the sample that was asked for.
    pub is_of_other_sample: bool,
    /// Its `PreFitValue`.
    pub prefit: Option<f64>,
    /// Its `Error`.
    pub error: Option<f64>,
    /// Its `FlatPrior`.
    pub is_flat: bool,
    /// Its `FixParam`.
    pub is_fixed: bool,
    /// Its `ParameterBounds`.
    pub bounds: Option<[f64; 2]>,
    /// Whether it has a correlation other than 0 with another, whichever of the two states it.
    pub is_correlated: bool,
    /// The events that a `Functional` parameter shifts: those of its `Mode` and `KinematicCuts`.
    pub shifted: Vec<Cut>,
    /// Its `ParameterValues` other than `PreFitValue`.
    pub tunes: Others,
    /// The keys that have no field here, such as `StepScale`.
    pub others: Others,
    /// Its `DetID`, by which older files tell samples apart.
    pub(super) detector: Option<String>,
    pub(super) correlations: HashMap<String, f64>,
}

impl Declaration {
    /// An error that points at it.
    pub fn fault(&self, cause: impl std::fmt::Display) -> FileError {
        FileError::at(&self.file, format_args!("parameter {}", self.name), cause)
    }
}

const COLUMNS: [&str; 2] = ["name", "type"];

impl Configuration {
    /// Reads MaCh3's YAML, or a table with the columns `name`, `type` and perhaps `knots_x`.
    /// With a `sample`, only the parameters whose `SampleNames` match it act on events.
    ///
    /// Fails if there are `SampleNames`, and none of them matches.
    pub fn read(path: impl AsRef<Path>, sample: Option<&str>) -> Result<Self, FileError> {
        Self::read_all(&[path], sample)
    }

    /// As [`read`](Self::read), for the parameters of several files, one file after another.
    pub fn read_all(paths: &[impl AsRef<Path>], sample: Option<&str>) -> Result<Self, FileError> {
        let mut all = Self::default();
        for path in paths {
            all.add_file(path.as_ref())?;
        }
        all.finish(sample)?;
        let mut restricted = all.declarations.iter().filter(|own| !own.samples.is_empty());
        match (sample, restricted.clone().next()) {
            (Some(sample), Some(first)) if restricted.all(|own| own.is_of_other_sample) => {
                let known = some_of(all.sample_names());
                let cause = format!("sample {sample} matches none of the SampleNames: {known}");
                Err(FileError::new(&first.file, cause))
            }
            _ => Ok(all),
        }
    }

    /// Of a configuration that was read for no sample, what it would be for this one, which need
    /// not match any `SampleNames`.
    pub fn for_sample(&self, sample: &str) -> Result<Self, FileError> {
        let mut own = self.clone();
        own.finish(Some(sample)).map(|()| own)
    }

    fn add_file(&mut self, path: &Path) -> Result<(), FileError> {
        let bytes = files::read_within(path, limits::CONFIGURATION_BYTES)?;
        if Table::is_binary(&bytes) {
            return self.add_table(path, Table::from_reader(Cursor::new(bytes), path, &COLUMNS)?);
        }
        let text = files::decode(bytes);
        let name = path.to_string_lossy().to_lowercase();
        let name = name.trim_end_matches(".gz");
        if name.ends_with(".yaml") || name.ends_with(".yml") || text.contains("Systematics:") {
            yaml::add_parameters(path, &text, self)
        } else {
            self.add_table(path, Table::from_reader(Cursor::new(text), path, &COLUMNS)?)
        }
    }

    /// Checks what the files say together, and leaves out the parameters of other samples.
    pub(super) fn finish(&mut self, sample: Option<&str>) -> Result<(), FileError> {
        let (mut known, mut patterns) = (HashMap::new(), Patterns::default());
        let mut correlated = HashSet::new();
        for own in &mut self.declarations {
            if let Some(file) = known.insert(own.name.clone(), own.file.clone()) {
                let twice = SplineError::TwoParameters(own.name.clone());
                return Err(own.fault(format_args!("{twice}; the first is in {}", file.display())));
            }
            patterns.add(&own.samples).map_err(|cause| own.fault(cause))?;
            if let Some(sample) = sample {
                let matches = patterns.match_sample(&own.samples, sample);
                own.is_of_other_sample = !matches.map_err(|cause| own.fault(cause))?;
            }
            let others = own.correlations.iter().filter(|&(other, _)| *other != own.name);
            for (other, _) in others.filter(|&(_, &value)| value != 0.0) {
                own.is_correlated = true;
                if !correlated.contains(other) {
                    correlated.insert(other.clone());
                }
            }
        }
        self.declarations
            .iter_mut()
            .for_each(|own| own.is_correlated |= correlated.contains(&own.name));
        let others = self.declarations.iter().filter(|own| own.is_of_other_sample);
        let others: HashSet<_> = others.map(|own| &own.name).collect();
        self.splines = self.all_splines.clone();
        self.splines.retain(|own| !others.contains(&own.name));
        self.normalisations.retain(|own| !others.contains(&own.name));
        self.sample = sample.map(String::from);
        Ok(())
    }

    fn add_table(&mut self, path: &Path, mut table: Table) -> Result<(), FileError> {
        let [name, kind] = table.columns(COLUMNS)?;
        let (number, knots) =
            (table.optional_column("parameter")?, table.optional_column("knots_x")?);
        let (mut numbered, mut seen) = (Vec::new(), HashSet::new());
        while let Some(row) = table.next_row()? {
            limits::check_parameters(self.declarations.len() + numbered.len() + 1)
                .map_err(|cause| row.error(cause))?;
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
        for (_, parameter) in numbered {
            let (name, file) = (parameter.name.clone(), path.into());
            self.declarations.push(Declaration { name, file, ..Declaration::default() });
            self.all_splines.push(parameter);
        }
        Ok(())
    }

    /// Every parameter, of any type and sample.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// The parameter of this name. Letter case matters only between those that differ in nothing else.
    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        let mut alike = self.declarations.iter().filter(|own| own.name.eq_ignore_ascii_case(name));
        (self.declarations.iter().find(|own| own.name == name))
            .or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }

    /// The different entries of `SampleNames`, in the files' order.
    pub fn sample_names(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let all = self.declarations.iter().flat_map(|own| &own.samples);
        all.filter(|&name| seen.insert(name)).map(String::as_str).collect()
    }

    /// Whether a name matches a pattern of [`idle`](Self::idle).
    pub fn may_be_idle(&self, name: &str) -> bool {
        let mut patterns = Patterns::default();
        patterns.add(&self.idle).is_ok() && patterns.matches(&self.idle, name)
    }

    /// Fails if no sample was asked for, and no one sample has all these parameters; or if those
    /// without `SampleNames` differ in their `DetID`.
    pub fn check_one_sample(&self, names: &[String]) -> Result<(), FileError> {
        let (names, mut seen) = (names.iter().collect::<HashSet<_>>(), HashSet::new());
        let mut detectors = (self.declarations.iter())
            .filter(|own| own.samples.is_empty() && names.contains(&own.name))
            .filter_map(|own| Some((own, own.detector.as_ref()?)));
        if let Some((first, id)) = detectors.next()
            && let Some((own, other)) = detectors.find(|&(_, other)| other != id)
        {
            return Err(own.fault(format_args!(
                "its DetID is {other}, and it would be multiplied with {} (DetID {id}); give them SampleNames, and name the events' sample with --sample",
                first.name
            )));
        }
        let restricted: Vec<_> = (self.declarations.iter())
            .filter(|own| !own.samples.is_empty() && names.contains(&own.name))
            .filter(|own| seen.insert(&own.samples))
            .collect();
        if self.sample.is_some() || restricted.len() < 2 {
            return Ok(());
        }
        let mut patterns = Patterns::default();
        // A pattern matches its own spelling, and mostly the shortest name that it stands for.
        let spellings = |name: &str| [name.into(), name.replace('*', "")];
        let mut candidates: Vec<String> =
            self.sample_names().into_iter().flat_map(spellings).collect();
        for (place, own) in restricted.iter().enumerate() {
            patterns.add(&own.samples).map_err(|cause| own.fault(cause))?;
            candidates.retain(|name| patterns.matches(&own.samples, name));
            if candidates.is_empty() {
                let describe =
                    |own: &&Declaration| format!("{} ({})", own.name, some_of(&own.samples));
                return Err(own.fault(format_args!(
                    "it is for the samples {}, and would be multiplied with {}; name the events' sample with --sample",
                    some_of(&own.samples),
                    some_of(restricted[..place].iter().map(describe)),
                )));
            }
        }
        Ok(())
    }

    /// MaCh3's prior, as a function of these parameters while all others are at their `PreFitValue`.
    ///
    /// The covariance of all parameters is made positive definite as MaCh3 does it, and inverted
    /// before those with a flat prior are left out. Outside `ParameterBounds`, the prior is
    /// [`Prior::OUT_OF_BOUNDS`]. Fails if a parameter that is not flat has just one of `PreFitValue`
    /// and `Error`, or if a correlation names a parameter that does not exist or has no `Error`.
    pub fn prior(&self, names: &[String]) -> Result<Prior, SplineError> {
        self.gaussian(names, |own| own.is_flat)
    }

    /// The Gaussian that MaCh3 throws steps from: that of all parameters, flat or not, in their order.
    pub fn throws(&self) -> Result<Prior, SplineError> {
        let names: Vec<_> = self.declarations.iter().map(|own| own.name.clone()).collect();
        self.gaussian(&names, |_| false)
    }

    fn gaussian(
        &self,
        names: &[String],
        is_left_out: fn(&Declaration) -> bool,
    ) -> Result<Prior, SplineError> {
        let fault = |own: &Declaration, cause| SplineError::BadConstraint {
            parameter: own.name.clone(),
            cause,
        };
        let error_of = |own: &Declaration| own.error.filter(|&error| error > 0.0);
        let (mut free, mut bounds, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
        for name in names {
            let Some(own) = self.declaration(name) else { continue };
            bounds.extend(own.bounds.map(|ends| (name.clone(), ends)));
            if is_left_out(own) || (own.prefit.is_none() && own.error.is_none()) {
                continue;
            }
            let (Some(mean), Some(error)) = (own.prefit, error_of(own)) else {
                return Err(fault(
                    own,
                    "it needs a PreFitValue and a positive Error, or FlatPrior".into(),
                ));
            };
            if !taken.insert(&own.name) {
                return Err(SplineError::TwoParameters(own.name.clone()));
            }
            free.push((name, own, mean, error));
        }
        let mut terms = Vec::new();
        for own in
            self.declarations.iter().filter(|own| own.is_correlated && !taken.contains(&own.name))
        {
            let error = error_of(own).ok_or_else(|| {
                fault(own, "it is correlated, and so needs a positive Error".into())
            })?;
            terms.push((&own.name, own, 0.0, error));
        }
        let held = terms.len();
        terms.extend(free);

        let (count, mut covariance) = (terms.len(), Vec::new());
        SplineError::reserve("elements of the covariance", &mut covariance, count * count)?;
        covariance.resize(count * count, 0.0);
        let places: HashMap<_, _> = terms.iter().map(|term| &term.1.name).zip(0..).collect();
        let known: HashSet<_> = self.declarations.iter().map(|own| &own.name).collect();
        for (row, &(_, own, _, error)) in terms.iter().enumerate() {
            if let Some(other) =
                own.correlations.keys().filter(|other| !known.contains(other)).min()
            {
                return Err(fault(
                    own,
                    format!("it is correlated with {other}, which is no parameter"),
                ));
            }
            // As in MaCh3, a correlation with itself scales this. DUNE's model has some.
            covariance[row * count + row] = error * error;
            for (other, correlation) in &own.correlations {
                let Some(&column) = places.get(other) else { continue };
                let (_, other, _, other_error): (_, &Declaration, _, f64) = terms[column];
                covariance[row * count + column] = error * other_error * correlation;
                // Either of the two may state it. If both do and differ, the prior is refused.
                if !other.correlations.contains_key(&own.name) {
                    covariance[column * count + row] = covariance[row * count + column];
                }
            }
        }
        let (names, means) = terms.iter().map(|&(name, _, mean, _)| (name.clone(), mean)).unzip();
        let mut prior = Prior::as_in_mach3(names, means, &covariance, held)?;
        prior.bounds = bounds;
        Ok(prior)
    }
}
