//! The parameters of a fit, with their prior and their proposals.

use std::collections::HashMap;

use navray_io::files::FileError;
use navray_splines::{Configuration, Declaration, Prior, Role, some_of};

use crate::host::analysis::Options;
use crate::host::error::{AnalysisError, Result};
use crate::host::files::{Fit, Node};

/// One parameter of an [`Analysis`](crate::Analysis).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its `FancyName`.
    pub name: String,
    /// Its `Type`.
    pub role: Role,
    /// Where Asimov data, scans and fits start from: its `PreFitValue`, unless that was replaced.
    pub central: f64,
    /// The root of its variance in MaCh3's covariance, even if its prior is flat.
    pub error: f64,
    /// Its `ParameterBounds`. An open end is the largest finite number.
    pub bounds: [f64; 2],
    /// Whether fits and chains leave it at its central value.
    pub is_fixed: bool,
    /// Its `StepScale` times the fit's.
    pub step_scale: f64,
    /// Its `CircularBounds`.
    pub circle: Option<[f64; 2]>,
    /// Its `FlipParameter`.
    pub flip: Option<f64>,
}

impl Parameter {
    /// Whether a value is within its bounds.
    pub fn allows(&self, value: f64) -> bool {
        self.bounds[0] <= value && value <= self.bounds[1]
    }

    /// The value, taken around its circle if it has one.
    pub(crate) fn wrapped(&self, value: f64) -> f64 {
        match self.circle {
            Some([low, high]) if value > high => low + (value - high) % (high - low),
            Some([low, high]) if value < low => high - (low - value) % (high - low),
            _ => value,
        }
    }

    fn read(own: &Declaration, fit: &Fit) -> Result<Self, FileError> {
        let (Some(prefit), Some(error)) = (own.prefit, own.error.filter(|&error| error > 0.0))
        else {
            return Err(own.fault("it needs a PreFitValue and a positive Error"));
        };
        let mut central = prefit;
        if let Some(tune) = fit.at("General.Systematics.XsecTune").given() {
            let (tune, place) = (tune.text()?, format!("parameter {}: ParameterValues", own.name));
            if tune != "PreFitValue" {
                let value = own.tunes.get(&tune);
                central = Node::new(&own.file, format!("{place}.{tune}"), value).number()?;
            }
        }
        let (scale, special) = (setting(own, "StepScale"), setting(own, "SpecialProposal"));
        let scale = if scale.is_map() { scale.get("MCMC").number() } else { scale.number_or(1.0) }?;
        let known = ["CircularBounds", "FlipParameter"];
        if let Some((key, node)) = special.entries().find(|(key, _)| !known.contains(key)) {
            return Err(node.unsupported(format_args!("the proposal {key}")));
        }
        Ok(Self {
            name: own.name.clone(),
            role: own.role,
            central,
            error,
            bounds: own.bounds.unwrap_or([f64::MIN, f64::MAX]),
            is_fixed: own.is_fixed,
            step_scale: scale * fit.at("General.Systematics.XsecStepScale").number_or(1.0)?,
            circle: special.get(known[0]).given().map(|node| node.range()).transpose()?,
            flip: special.get(known[1]).given().map(|node| node.number()).transpose()?,
        })
    }
}

/// A key of a parameter that splines do not read.
pub fn setting<'a>(own: &'a Declaration, key: &str) -> Node<'a> {
    Node::new(&own.file, format!("parameter {}: {key}", own.name), own.others.get(key))
}

pub struct Parameters {
    pub all: Vec<Parameter>,
    places: HashMap<String, usize>,
    prior: Prior,
    /// The place of each parameter of the prior.
    constrained: Vec<usize>,
    /// The covariance of them all.
    pub throws: Prior,
}

impl Parameters {
    pub fn new(
        configuration: &Configuration,
        fit: &Fit,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let declarations = configuration.declarations();
        let all = declarations.iter().map(|own| Parameter::read(own, fit));
        let all = all.collect::<Result<Vec<_>, _>>()?;
        let names: Vec<_> = all.iter().map(|own| own.name.clone()).collect();
        let (prior, throws) = (configuration.prior(&names)?, configuration.throws()?);
        let places: HashMap<_, _> = names.into_iter().zip(0..).collect();
        let constrained = prior.parameters().iter().map(|name| places[name]).collect();
        let mut own = Self { all, places, prior, constrained, throws };
        own.all.iter_mut().zip(own.throws.errors()).for_each(|(own, error)| own.error = error);
        if own.throws.added_variance() > 0.0 {
            notes.push(format!(
                "the covariance is not positive definite, so {:.1e} is added to every variance, as in MaCh3",
                own.throws.added_variance()
            ));
        }

        if let Some(list) = fit.at("General.OscillationParameters").given() {
            let is_of_group = |place: &usize| {
                let group = setting(&declarations[*place], "ParameterGroup").text();
                group.is_ok_and(|group| group.eq_ignore_ascii_case("Osc"))
            };
            let group: Vec<_> = (0..declarations.len()).filter(is_of_group).collect();
            let (values, count) = (list.numbers()?, group.len());
            if !values.is_empty() && values.len() != count {
                let cause =
                    format!("it has {} values, but the group Osc has {count}", values.len());
                return Err(list.fault(cause).into());
            }
            group.into_iter().zip(values).for_each(|(place, value)| own.all[place].central = value);
        }
        for name in fit.at("General.Systematics.XsecFix").texts()? {
            match own.places.get(&name) {
                Some(&place) if own.all[place].is_fixed => notes.push(format!(
                    "XsecFix has {name}, which is already fixed; it stays so, though MaCh3 2.4 would free it"
                )),
                Some(&place) => own.all[place].is_fixed = true,
                None if name == "All" => own.all.iter_mut().for_each(|own| own.is_fixed = true),
                None => notes.push(format!("XsecFix has {name}, which is no parameter")),
            }
        }
        for name in &options.fix {
            let place = own.place(name)?;
            own.all[place].is_fixed = true;
        }
        for (name, value) in &options.set {
            let place = own.place(name)?;
            own.all[place].central = *value;
        }
        match own.all.iter().find(|own| !own.allows(own.central)) {
            Some(Parameter { name, central, bounds, .. }) => Err(AnalysisError::OutOfBounds {
                name: name.clone(),
                value: *central,
                bounds: *bounds,
            }),
            None => Ok(own),
        }
    }

    pub fn place(&self, name: &str) -> Result<usize> {
        self.places.get(name).copied().ok_or_else(|| AnalysisError::NoParameter {
            name: name.into(),
            known: some_of(self.all.iter().map(|own| &own.name)),
        })
    }

    /// MaCh3's stand-in for -ln L, if any value is outside its bounds.
    pub fn penalty(&self, values: &[f64]) -> Option<f64> {
        let outside = self.all.iter().zip(values).filter(|&(own, &value)| !own.allows(value));
        Some(outside.count() as f64 * Prior::OUT_OF_BOUNDS).filter(|&penalty| penalty > 0.0)
    }

    /// The Gaussian's -ln L, whatever the bounds. `pulls` is working memory.
    pub fn prior(&self, values: &[f64], pulls: &mut Vec<f64>) -> f64 {
        // Adding 0 turns the -0 of an empty sum into 0.
        self.prior.nll(self.constrained.iter().map(|&place| values[place]), pulls) + 0.0
    }

    /// The same, and adds its gradient.
    pub fn add_prior_gradient(&self, values: &[f64], gradient: &mut [f64]) -> f64 {
        let mut pulls = Vec::new();
        let nll = self.prior(values, &mut pulls);
        self.prior.to_gradient(&mut pulls);
        self.constrained.iter().zip(pulls).for_each(|(&place, slope)| gradient[place] += slope);
        nll
    }
}
