//! Tells a misspelt or misplaced key of a parameter from one that an experiment has added.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// The keys of a map that splines have no use for.
pub type Others = BTreeMap<String, Value>;

const TOP: &str = "Systematic";
const SPLINE: &str = "SplineInformation";

/// Each key that changes a result, with the map that it belongs in and a part of its name that a
/// misspelling is likely to keep.
const KEYS: [(&str, &str, &str); 17] = [
    ("PreFitValue", "ParameterValues", "prefit"),
    ("ParameterValues", TOP, "values"),
    ("ParameterBounds", TOP, "bound"),
    ("Error", TOP, "sigma"),
    ("FlatPrior", TOP, "flat"),
    ("FixParam", TOP, "fixpar"),
    ("Correlations", TOP, "correl"),
    ("SampleNames", TOP, "sample"),
    ("Mode", TOP, "modes"),
    ("TargetNuclei", TOP, "target"),
    ("NeutrinoFlavour", TOP, "flav"),
    ("NeutrinoFlavourUnosc", TOP, "unosc"),
    ("KinematicCuts", TOP, "cut"),
    (SPLINE, TOP, "splineinfo"),
    ("SplineName", SPLINE, "splinename"),
    ("InterpolationType", SPLINE, "interp"),
    ("SplineKnotLowBound or SplineKnotUpBound", SPLINE, "knot"),
];

/// MaCh3's or DUNE's, with no bearing on weights or on the prior.
const HARMLESS: [&str; 7] = [
    "ParameterName",
    "ParameterGroup",
    "StepScale",
    "SpecialProposal",
    "NuOscName",
    "IsFixed",
    "Generated",
];

/// Fails for a key that is like one that matters, and adds the other unknown ones to `unknown`.
pub fn check(map: &str, others: &Others, unknown: &mut BTreeSet<String>) -> Result<(), String> {
    for key in others.keys().filter(|key| !HARMLESS.contains(&key.as_str())) {
        let plain = key.chars().take(64).filter(char::is_ascii_alphanumeric);
        let plain = plain.collect::<String>().to_lowercase();
        let likeness = |&(known, _, part): &(&str, &str, &str)| {
            let likeness = strsim::normalized_damerau_levenshtein(&plain, &known.to_lowercase());
            likeness + if plain.contains(part) { 1.0 } else { 0.0 }
        };
        let nearest = KEYS.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        match nearest.filter(|known| likeness(known) >= 0.7) {
            Some(&(known, home, _)) if home == map || (known, map) == ("Mode", SPLINE) => {
                return Err(format!("{map} has no key {key}; did you mean {known}?"));
            }
            Some((known, home, _)) => {
                return Err(format!("{map} has no key {key}; {known} belongs in {home}"));
            }
            None => unknown.insert(key.clone()),
        };
    }
    Ok(())
}
