//! MaCh3's YAML files of parameters and of interaction modes.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use navray_io::files::{self, FileError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Options};

use super::configuration::Constraint;
use super::{Configuration, Cut, Normalisation};
use crate::host::error::SplineError;
use crate::host::interpolation::Interpolation;
use crate::host::limits;
use crate::host::parameter::Parameter;

/// Of scalars, lists and maps: room for every correlation among 1,600 parameters.
const MOST_NODES: usize = 1 << 23;
/// Of the nodes that aliases repeat.
const MOST_REPEATS: usize = 1 << 20;
const DEEPEST: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", expecting = "a map with the key Systematics")]
struct ParameterFile {
    systematics: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Item {
    systematic: Systematic,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Systematic {
    names: Names,
    r#type: String,
    parameter_values: Option<Values>,
    error: Option<f64>,
    flat_prior: Option<bool>,
    correlations: Option<Vec<Entries<f64>>>,
    sample_names: Option<Vec<String>>,
    spline_information: Option<SplineInformation>,
    mode: Option<Vec<f64>>,
    target_nuclei: Option<Vec<f64>>,
    neutrino_flavour: Option<Vec<f64>>,
    neutrino_flavour_unosc: Option<Vec<f64>>,
    kinematic_cuts: Option<Vec<Entries<Ranges>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Names {
    fancy_name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Values {
    pre_fit_value: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct SplineInformation {
    spline_name: Option<String>,
    mode: Vec<usize>,
    interpolation_type: Interpolation,
    spline_knot_low_bound: Option<f64>,
    spline_knot_up_bound: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a range [low, high], or a list of them")]
enum Ranges {
    One([f64; 2]),
    Several(Vec<[f64; 2]>),
}

/// A map, which mostly has one key. There may be millions, so it does not stay a tree.
#[derive(Deserialize)]
#[serde(from = "BTreeMap<String, T>")]
struct Entries<T>(Box<[(String, T)]>);

impl<T> From<BTreeMap<String, T>> for Entries<T> {
    fn from(map: BTreeMap<String, T>) -> Self {
        Self(map.into_iter().collect())
    }
}

fn entries<T>(maps: Option<Vec<Entries<T>>>) -> impl Iterator<Item = (String, T)> {
    maps.into_iter().flatten().flat_map(|map| map.0)
}

fn parse<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    mut options: Options,
) -> Result<T, FileError> {
    options.budget = serde_saphyr::budget! {
        max_nodes: MOST_NODES,
        max_events: 2 * MOST_NODES,
        max_total_scalar_bytes: limits::CONFIGURATION_BYTES as usize,
        max_depth: DEEPEST,
        max_aliases: MOST_REPEATS,
        // One list of samples may well serve every parameter.
        enforce_alias_anchor_ratio: false,
    };
    options.alias_limits.max_total_replayed_events = MOST_REPEATS;
    // A cut may end at `.inf`.
    options.non_finite_float_policy = NonFiniteFloatPolicy::PassThrough;
    options.with_snippet = false;
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| {
        FileError::new(path, cause.render_with_formatter(&serde_saphyr::UserMessageFormatter))
    })
}

pub(super) fn read_parameters(
    path: &Path,
    text: &str,
    sample: Option<&str>,
) -> Result<Configuration, FileError> {
    // MaCh3 lets a key be repeated, so that is refused only for those that are read here.
    let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::PassThrough };
    let ParameterFile { systematics } = parse(path, text, options)?;
    limits::check_parameters(systematics.len()).map_err(|cause| FileError::new(path, cause))?;
    let (mut configuration, mut known) = (Configuration::default(), HashSet::new());
    for (number, Item { systematic }) in systematics.into_iter().enumerate() {
        let name = &systematic.names.fancy_name;
        let place = format!("Systematics[{number}] ({name})");
        if !known.insert(name.clone()) {
            return Err(FileError::at(path, place, SplineError::TwoParameters(name.clone())));
        }
        systematic
            .add_to(&mut configuration, sample)
            .map_err(|cause| FileError::at(path, place, cause))?;
    }
    Ok(configuration)
}

impl Systematic {
    fn add_to(
        mut self,
        configuration: &mut Configuration,
        sample: Option<&str>,
    ) -> Result<(), String> {
        let name = self.names.fancy_name.clone();
        let mean = self.parameter_values.as_ref().and_then(|values| values.pre_fit_value);
        let constrained = (mean.is_some() || self.error.is_some()) && self.flat_prior != Some(true);
        let correlations = entries(self.correlations.take()).collect();
        let constraint =
            constrained.then_some(Constraint { mean, error: self.error, correlations });
        configuration.constraints.insert(name.clone(), constraint);
        let patterns = self.sample_names.as_deref().unwrap_or_default();
        let applies = sample.is_none_or(|sample| {
            patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, sample))
        });
        match self.r#type.as_str() {
            "Spline" if applies => configuration
                .splines
                .push(self.spline_information.unwrap_or_default().into_parameter(name)?),
            "Norm" if applies => {
                configuration.normalisations.push(Normalisation { name, cuts: self.into_cuts() })
            }
            "Spline" | "Norm" | "Functional" | "Oscillation" | "Osc" => {}
            other => {
                return Err(format!(
                    "Type {other} is none of: Spline, Norm, Functional, Oscillation"
                ));
            }
        }
        Ok(())
    }

    fn into_cuts(self) -> Vec<Cut> {
        let lists = [
            ("mode", self.mode),
            ("target", self.target_nuclei),
            ("flavour", self.neutrino_flavour),
            ("unoscillated_flavour", self.neutrino_flavour_unosc),
        ];
        let codes = lists.into_iter().filter_map(|(column, codes)| {
            let ranges: Vec<_> = codes?.iter().map(|code| [code - 0.5, code + 0.5]).collect();
            (!ranges.is_empty()).then(|| Cut { column: column.into(), ranges })
        });
        let kinematic = entries(self.kinematic_cuts).map(|(column, ranges)| match ranges {
            Ranges::One(range) => Cut { column, ranges: vec![range] },
            Ranges::Several(ranges) => Cut { column, ranges },
        });
        codes.chain(kinematic).collect()
    }
}

impl SplineInformation {
    fn into_parameter(self, name: String) -> Result<Parameter, String> {
        let low = self.spline_knot_low_bound.unwrap_or(f64::NEG_INFINITY);
        let high = self.spline_knot_up_bound.unwrap_or(f64::INFINITY);
        if !(low <= high) {
            return Err(format!(
                "SplineKnotLowBound {low} is not at or below SplineKnotUpBound {high}"
            ));
        }
        Ok(Parameter {
            lowest_knot: low.is_finite().then_some(low),
            highest_knot: high.is_finite().then_some(high),
            spline_name: self.spline_name,
            modes: self.mode,
            ..Parameter::new(name, self.interpolation_type)
        })
    }
}

/// Whether a name fits a pattern in which `*` stands for anything. Letter case does not matter.
fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    inner
        .and_then(|inner| {
            middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1))
        })
        .is_some()
}

/// Reads MaCh3's YAML file of interaction modes, and returns the `SplineSuffix` of each.
pub fn read_modes(path: impl AsRef<Path>) -> Result<Vec<String>, FileError> {
    let path = path.as_ref();
    let bytes = files::read_within(path, limits::MODE_FILE_BYTES)?;
    // A mode or a suffix may be called `no` or `y`.
    let options = serde_saphyr::options! { strict_booleans: true };
    let file: Value = parse(path, &files::decode(bytes), options)?;
    let names = file["MaCh3Modes"]
        .as_array()
        .ok_or_else(|| FileError::new(path, "there is no list MaCh3Modes"))?;
    SplineError::check_count("modes", names.len(), limits::MODES)
        .map_err(|cause| FileError::new(path, cause))?;
    let suffix = |(number, name): (usize, &Value)| {
        let name = name.as_str().unwrap_or("not a name");
        let (place, suffix) = (format!("mode {number} ({name})"), &file[name]["SplineSuffix"]);
        let suffix = suffix.as_str().map(String::from);
        suffix.ok_or_else(|| FileError::at(path, place, "it has no SplineSuffix that is text"))
    };
    names.iter().enumerate().map(suffix).collect()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_stands_for_anything() {
        for pattern in ["*", "nd_fhc", "ND_*", "*FHC", "N*_*C", "ND_FHC*"] {
            assert!(matches(pattern, "ND_FHC"), "{pattern}");
        }
        for pattern in ["ND", "FD_*", "*_FH", "ND_F*FHC", "*F*_*"] {
            assert!(!matches(pattern, "ND_FHC"), "{pattern}");
        }
    }
}
