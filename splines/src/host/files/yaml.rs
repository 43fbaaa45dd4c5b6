//! MaCh3's YAML files of parameters and of interaction modes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use navray_io::files::yaml::{Dialect, DuplicateKeyPolicy};
use navray_io::files::{self, FileError};
use serde::Deserialize;
use serde_json::Value;

use super::keys::{self, Others};
use super::scalars::{self, Flag, Maybe, Number, Ranges, Whole};
use super::{Configuration, Declaration, Normalisation, Role};
use crate::host::error::{SplineError, some_of};
use crate::host::interpolation::Interpolation;
use crate::host::limits;
use crate::host::parameter::{Cut, Parameter};

const PARAMETERS: Dialect = Dialect {
    most_bytes: limits::CONFIGURATION_BYTES as usize,
    // Room for every correlation among 1,600 parameters.
    most_nodes: 1 << 23,
    deepest: 64,
    // MaCh3 lets a key be repeated, so that is refused only for those that are read here.
    repeated_keys: DuplicateKeyPolicy::PassThrough,
    strict_booleans: false,
};
/// A mode or a suffix may be called `no` or `y`.
const MODES: Dialect =
    Dialect { repeated_keys: DuplicateKeyPolicy::Error, strict_booleans: true, ..PARAMETERS };

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", expecting = "a map with the key Systematics")]
struct ParameterFile {
    systematics: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Item {
    systematic: Systematic,
    #[serde(flatten)]
    others: Others,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Systematic {
    names: Names,
    r#type: String,
    parameter_values: Option<Values>,
    error: Option<Number>,
    flat_prior: Option<Flag>,
    fix_param: Option<Flag>,
    correlations: Option<Vec<Entries<Number>>>,
    sample_names: Option<Vec<String>>,
    #[serde(rename = "DetID")]
    det_id: Option<Value>,
    spline_information: Option<SplineInformation>,
    mode: Option<Vec<Whole>>,
    target_nuclei: Option<Vec<Whole>>,
    neutrino_flavour: Option<Vec<Whole>>,
    neutrino_flavour_unosc: Option<Vec<Whole>>,
    kinematic_cuts: Option<Vec<Entries<Ranges>>>,
    #[serde(flatten)]
    bounds: Bounds,
    #[serde(flatten)]
    others: Others,
}

/// Published files repeat `ParameterBounds`, and MaCh3 takes the first.
struct Bounds(Option<Vec<Maybe>>);

impl<'de> Deserialize<'de> for Bounds {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Bounds", &["ParameterBounds"], Self(None))
    }
}

impl<'de> serde::de::Visitor<'de> for Bounds {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("ParameterBounds")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((_, ends)) = map.next_entry::<String, _>()? {
            self.0 = self.0.or(ends);
        }
        Ok(self)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Names {
    fancy_name: String,
    #[serde(flatten)]
    others: Others,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Values {
    pre_fit_value: Option<Number>,
    #[serde(flatten)]
    others: Others,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct SplineInformation {
    spline_name: Option<String>,
    mode: Vec<Whole>,
    interpolation_type: Interpolation,
    spline_knot_low_bound: Maybe,
    spline_knot_up_bound: Maybe,
    #[serde(flatten)]
    others: Others,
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

pub(super) fn add_parameters(
    path: &Path,
    text: &str,
    configuration: &mut Configuration,
) -> Result<(), FileError> {
    let ParameterFile { systematics } = PARAMETERS.parse(path, text)?;
    limits::check_parameters(configuration.declarations.len() + systematics.len())
        .map_err(|cause| FileError::new(path, cause))?;
    let mut unknown = BTreeSet::new();
    for (number, Item { systematic, others }) in systematics.into_iter().enumerate() {
        let place = format!("Systematics[{number}] ({})", systematic.names.fancy_name);
        keys::check("an item of Systematics", &others, &mut unknown)
            .and_then(|()| systematic.check_keys(&mut unknown))
            .and_then(|()| systematic.add_to(configuration, path))
            .map_err(|cause| FileError::at(path, place, cause))?;
    }
    if !unknown.is_empty() {
        let note = format!("{}: keys that are not MaCh3's: {}", path.display(), some_of(unknown));
        configuration.notes.push(note);
    }
    Ok(())
}

impl Systematic {
    fn check_keys(&self, unknown: &mut BTreeSet<String>) -> Result<(), String> {
        keys::check("Systematic", &self.others, unknown)?;
        keys::check("Names", &self.names.others, unknown)?;
        if let Some(spline) = &self.spline_information {
            keys::check("SplineInformation", &spline.others, unknown)?;
        }
        match &self.parameter_values {
            // The others are tunes, which may have any names.
            Some(Values { pre_fit_value: None, others }) => {
                keys::check("ParameterValues", others, &mut BTreeSet::new())
            }
            _ => Ok(()),
        }
    }

    fn add_to(mut self, configuration: &mut Configuration, file: &Path) -> Result<(), String> {
        let name = self.names.fancy_name.clone();
        let role = match self.r#type.as_str() {
            "Spline" => Role::Spline,
            "Norm" => Role::Norm,
            "Functional" => Role::Functional,
            "Oscillation" | "Osc" => Role::Oscillation,
            other => {
                return Err(format!(
                    "Type {other} is none of: Spline, Norm, Functional, Oscillation"
                ));
            }
        };
        let prefit = self.parameter_values.as_ref().and_then(|values| values.pre_fit_value);
        if prefit.is_some_and(|Number(value)| !value.is_finite()) {
            return Err("PreFitValue is not finite".into());
        }
        let bounds = self.bounds.0.as_deref().map(scalars::ends).transpose();
        let correlations = entries(self.correlations.take());
        let cuts = self.take_kinematic_cuts()?;
        let modes = self.selection().find(|&(key, _)| key == "Mode").map(|(_, cut)| cut);
        let shifted = match role {
            Role::Functional => modes.into_iter().chain(cuts.iter().cloned()).collect(),
            _ => Vec::new(),
        };
        configuration.declarations.push(Declaration {
            name: name.clone(),
            file: file.into(),
            role,
            samples: self.sample_names.take().unwrap_or_default(),
            detector: self.det_id.as_ref().map(|id| id.to_string().replace('"', "")),
            prefit: prefit.map(|value| value.0),
            error: self.error.map(|error| error.0),
            is_flat: self.flat_prior.is_some_and(|flag| flag.0),
            is_fixed: self.fix_param.is_some_and(|flag| flag.0),
            bounds: bounds.map_err(|cause| format!("ParameterBounds: {cause}"))?,
            correlations: correlations.map(|(other, value)| (other, value.0)).collect(),
            shifted,
            tunes: self.parameter_values.take().map(|values| values.others).unwrap_or_default(),
            others: std::mem::take(&mut self.others),
            ..Declaration::default()
        });
        match role {
            Role::Spline => {
                let spline = self.spline_information.take().unwrap_or_default();
                self.check_no_selection(&spline)?;
                configuration.all_splines.push(Parameter { cuts, ..spline.into_parameter(name)? });
            }
            Role::Norm => {
                let cuts = self.selection().map(|(_, cut)| cut).chain(cuts).collect();
                configuration.normalisations.push(Normalisation { name, cuts });
            }
            Role::Functional | Role::Oscillation => {}
        }
        Ok(())
    }

    /// The lists of codes that are not empty, each with its key.
    fn selection(&self) -> impl Iterator<Item = (&'static str, Cut)> {
        let lists = [
            ("Mode", "mode", &self.mode),
            ("TargetNuclei", "target", &self.target_nuclei),
            ("NeutrinoFlavour", "flavour", &self.neutrino_flavour),
            ("NeutrinoFlavourUnosc", "unoscillated_flavour", &self.neutrino_flavour_unosc),
        ];
        lists.into_iter().filter_map(|(key, column, codes)| {
            let range = |&Whole(code): &Whole| [f64::from(code) - 0.5, f64::from(code) + 0.5];
            let ranges: Vec<_> = codes.as_ref()?.iter().map(range).collect();
            (!ranges.is_empty()).then(|| (key, Cut { column: column.into(), ranges }))
        })
    }

    /// MaCh3 ignores these lists for a spline, so neither obeying nor ignoring them is safe.
    fn check_no_selection(&self, spline: &SplineInformation) -> Result<(), String> {
        let set = |modes: &[Whole]| modes.iter().map(|mode| mode.0).collect::<BTreeSet<_>>();
        let is_repeat = self.mode.as_deref().map(set) == Some(set(&spline.mode));
        match self.selection().find(|&(key, _)| !(key == "Mode" && is_repeat)) {
            Some((key, _)) => Err(format!(
                "{key} selects no events for a spline; use SplineInformation's Mode or KinematicCuts, or take it out"
            )),
            None => Ok(()),
        }
    }

    fn take_kinematic_cuts(&mut self) -> Result<Vec<Cut>, String> {
        let cut = |(column, ranges): (String, Ranges)| match ranges.ends() {
            Ok(ranges) => Ok(Cut { column, ranges }),
            Err(cause) => Err(format!("the cut on {column}: {cause}")),
        };
        entries(self.kinematic_cuts.take()).map(cut).collect()
    }
}

impl SplineInformation {
    fn into_parameter(self, name: String) -> Result<Parameter, String> {
        let low = self.spline_knot_low_bound.0.unwrap_or(f64::NEG_INFINITY);
        let high = self.spline_knot_up_bound.0.unwrap_or(f64::INFINITY);
        if low > high {
            return Err(format!(
                "SplineKnotLowBound {low} is not at or below SplineKnotUpBound {high}"
            ));
        }
        let mode = |&Whole(mode): &Whole| {
            usize::try_from(mode).map_err(|_| format!("Mode {mode} is negative"))
        };
        Ok(Parameter {
            lowest_knot: low.is_finite().then_some(low),
            highest_knot: high.is_finite().then_some(high),
            spline_name: self.spline_name,
            modes: self.mode.iter().map(mode).collect::<Result<_, _>>()?,
            ..Parameter::new(name, self.interpolation_type)
        })
    }
}

/// Reads MaCh3's YAML file of interaction modes, and returns the `SplineSuffix` of each.
pub fn read_modes(path: impl AsRef<Path>) -> Result<Vec<String>, FileError> {
    let path = path.as_ref();
    let bytes = files::read_within(path, limits::MODE_FILE_BYTES)?;
    let file: Value = MODES.parse(path, &files::decode(bytes))?;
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
