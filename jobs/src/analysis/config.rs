//! The options of `navray analyse`, and what all its actions do.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use navray_analysis::{Analysis, Options};
use navray_device::Device;
use navray_io::files::Output;
use navray_io::table::{Kind, TableWriter};
use serde::{Deserialize, Serialize};

use super::report::Report;
use super::{chain, minimise, rates, scan};
use crate::checks::required;
use crate::compute::Compute;
use crate::files::Files;
use crate::observer::Observer;
use crate::precision::Precision;
use crate::summary::Summary;
use crate::written::{Written, one_or_more};

/// What to do with a fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// The predicted events in each bin
    Rates,
    /// -ln L along each parameter
    Scan,
    /// The best values and their errors
    Minimise,
    /// Markov chains, as MaCh3's tree of posteriors
    Chain,
}

/// A parameter's name and a value, from `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting(String, f64);

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.rsplit_once('=').unwrap_or_default();
        let value = value.trim().parse().ok().filter(|value: &f64| value.is_finite());
        let value = value.ok_or(format!("`{text}` is not NAME=VALUE, with a finite number"))?;
        Ok(Self(name.trim().into(), value))
    }
}

/// What a fit is made from.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Inputs {
    /// MaCh3's file for the whole fit
    #[arg(value_name = "FIT.yaml")]
    pub fit: PathBuf,
    /// The file that says what the branches of the events' trees mean
    #[arg(long, value_name = "FILE.yaml")]
    pub branches: PathBuf,
    /// The folder that the paths in MaCh3's files start from [default: the current one]
    #[arg(long, value_name = "FOLDER")]
    pub base: Option<PathBuf>,
    /// A table with sample, bin and data [default: the prediction at the central values]
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
    /// Replace a parameter's central value, but not its prior; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    #[serde(deserialize_with = "one_or_more")]
    pub set: Vec<Written<Setting>>,
    /// Keep a parameter at its central value; may be repeated
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "one_or_more")]
    pub fix: Vec<String>,
    /// How far a shift is moved each way for its derivative, in units of its error [default: 0.25]
    #[arg(long, value_name = "ERRORS")]
    pub shift_step: Option<f64>,
}

impl Inputs {
    /// Reads the fit.
    pub fn open(&self, device: &Device) -> Result<Analysis> {
        required("fit", &self.fit)?;
        required("branches", &self.branches)?;
        let mut options = Options::new(&self.fit, &self.branches);
        options.base = self.base.clone().unwrap_or_default();
        options.data.clone_from(&self.data);
        options.set = self.set.iter().map(|own| (own.0.clone(), own.1)).collect();
        options.fix.clone_from(&self.fix);
        options.shift_step = self.shift_step.unwrap_or(Options::SHIFT_STEP);
        Analysis::open(device, &options).map_err(|cause| {
            let own = [&self.fit, &self.branches].into_iter().chain(&self.data).collect::<Vec<_>>();
            match &cause {
                navray_analysis::AnalysisError::File(fault)
                    if fault.is_not_found()
                        && self.base.is_none()
                        && !own.contains(&&fault.file) =>
                {
                    let hint = "without --base, a fit's paths start from the current folder";
                    anyhow::Error::from(cause).context(hint)
                }
                _ => cause.into(),
            }
        })
    }
}

/// The options of `navray analyse`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Config {
    /// What to do
    #[arg(value_enum, required = true)]
    pub action: Option<Action>,
    /// The fit.
    #[command(flatten)]
    #[serde(flatten)]
    pub inputs: Inputs,
    /// The table of results: .csv, .parquet or .root
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// A page with the spectra, and the scans, the minimum or the posteriors
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,

    /// A table of the predictions with each parameter moved, as MaCh3's SigmaVar
    #[arg(long, value_name = "FILE", help_heading = "Rates")]
    pub variations: Option<PathBuf>,
    /// The points of each scan [default: the fit's LLHScanPoints, or 100]
    #[arg(long, value_name = "N", help_heading = "Scan")]
    pub points: Option<u32>,
    /// Scan only this parameter; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Scan")]
    #[serde(deserialize_with = "one_or_more")]
    pub parameter: Vec<String>,
    /// A table of the covariance at the minimum
    #[arg(long, value_name = "FILE", help_heading = "Minimise")]
    pub covariance: Option<PathBuf>,

    /// How many chains run at once; a GPU is quickest with 64 or more [default: 4]
    #[arg(long, value_name = "N", help_heading = "Chain")]
    pub chains: Option<u32>,
    /// The steps of each chain [default: the fit's MCMC.NSteps]
    #[arg(long, value_name = "N", help_heading = "Chain")]
    pub steps: Option<u32>,
    /// The first steps, which the summary and the report leave out [default: a fifth]
    #[arg(long, value_name = "N", help_heading = "Chain")]
    pub burn_in: Option<u32>,
    /// How far from the central values the chains start, in units of the errors [default: 1]
    #[arg(long, value_name = "ERRORS", help_heading = "Chain")]
    pub spread: Option<f64>,
    /// Keep the steps here too, and go on from any that it has [default: OUT.checkpoint, until the run ends]
    #[arg(long, value_name = "FILE", help_heading = "Chain")]
    pub checkpoint: Option<PathBuf>,
}

/// What an action works on and adds to.
pub struct Run<'a> {
    pub config: &'a Config,
    pub analysis: Analysis,
    pub observer: &'a mut dyn Observer,
    pub report: Report,
    pub warnings: Vec<String>,
}

/// Starts a table, if it was asked for.
pub fn table<Name: AsRef<str>>(
    path: &Option<PathBuf>,
    columns: impl IntoIterator<Item = (Name, Kind)>,
) -> Result<Option<TableWriter>> {
    Ok(path.as_ref().map(|path| TableWriter::create(path, columns)).transpose()?)
}

impl Config {
    /// The one that was named, or else one beside an output that is a plain file.
    pub(super) fn checkpoint(&self) -> Option<PathBuf> {
        let is_plain = |out: &&PathBuf| {
            !["/dev", "/proc"].iter().any(|it| out.starts_with(it) && !out.starts_with("/dev/shm"))
                && (out.is_file() || !out.exists())
        };
        let out = self.out.as_ref().filter(|_| self.action == Some(Action::Chain)).filter(is_plain);
        self.checkpoint.clone().or(out.map(|out| out.with_added_extension("checkpoint")))
    }

    pub(crate) fn files(&self, files: &mut Files) {
        files.read([&self.inputs.fit, &self.inputs.branches]).read(&self.inputs.data);
        files.write(
            [&self.out, &self.report, &self.variations, &self.covariance].into_iter().flatten(),
        );
        files.write(self.checkpoint());
    }

    fn check(&self) -> Result<Action> {
        let action =
            self.action.context("`action` must be one of: rates, scan, minimise, chain")?;
        let options = [
            ("variations", self.variations.is_some(), Action::Rates),
            ("points", self.points.is_some(), Action::Scan),
            ("parameter", !self.parameter.is_empty(), Action::Scan),
            ("covariance", self.covariance.is_some(), Action::Minimise),
            ("shift-step", self.inputs.shift_step.is_some(), Action::Minimise),
            ("chains", self.chains.is_some(), Action::Chain),
            ("steps", self.steps.is_some(), Action::Chain),
            ("burn-in", self.burn_in.is_some(), Action::Chain),
            ("spread", self.spread.is_some(), Action::Chain),
            ("checkpoint", self.checkpoint.is_some(), Action::Chain),
        ];
        for (name, is_given, own) in options {
            let word = format!("{own:?}").to_lowercase();
            ensure!(!is_given || own == action, "--{name} is only for `analyse {word}`");
        }
        Ok(action)
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        let action = self.check()?;
        let create = |path: &Path| Output::create_as(path, &[".html", ".htm"]);
        let page = self.report.as_deref().map(create).transpose()?;
        let analysis = self.inputs.open(device)?;
        let summary = Summary::on(device, Precision::F64)
            .with("samples", analysis.samples().len())
            .with("bins", analysis.data().len())
            .with("events", analysis.events())
            .with("parameters", analysis.parameters().len())
            .with("free_parameters", analysis.free().len());
        let (warnings, report) = (analysis.notes().to_vec(), Report::default());
        let mut run = Run { config: self, analysis, observer, report, warnings };
        let mut checkpoint = None;
        let summary = match action {
            Action::Rates => rates::run(&mut run, summary),
            Action::Scan => scan::run(&mut run, summary),
            Action::Minimise => minimise::run(&mut run, summary),
            Action::Chain => chain::run(&mut run, summary, compute.seed, &mut checkpoint),
        }?;
        if let Some(mut page) = page {
            page.append(Report::html(&mut run, device)?.as_bytes())?;
            page.finish()?;
        }
        // It is needed until every output is whole.
        checkpoint.filter(|_| self.checkpoint.is_none()).map(|own| own.remove()).transpose()?;
        Ok(summary
            .with_warnings("warnings", &run.warnings)
            .with_output("out", self.out.as_deref())
            .with_output("variations", self.variations.as_deref())
            .with_output("covariance", self.covariance.as_deref())
            .with_output("checkpoint", self.checkpoint.as_deref())
            .with_output("report", self.report.as_deref()))
    }
}
