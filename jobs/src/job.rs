//! A whole job: its task and where it runs, and how it is saved.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use navray_device::Device;
use navray_io::files::{Content, FileError, Ledger, yaml};
use serde_json::Value;

use crate::compute::Compute;
use crate::document::{self, Document};
use crate::error::JobError;
use crate::files::Files;
use crate::observer::Observer;
use crate::summary::Summary;
use crate::{analysis, fit, photons, relay, splines, tracks};

/// The version of the format of saved jobs.
const FORMAT: u64 = 1;

/// Lists the tasks once. Each `Config` has `files` and `run`.
macro_rules! tasks {
    ($($(#[$help:meta])* $name:literal $variant:ident($config:ty);)+) => {
        /// What a job does, with all its options.
        #[derive(Clone, Debug, Subcommand)]
        #[non_exhaustive]
        pub enum Task {
            $($(#[$help])* #[command(name = $name)] $variant(Box<$config>),)+
        }

        impl Task {
            const NAMES: &[&str] = &[$($name),+];

            /// Its name as a subcommand, and as the `job` of a saved one.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)+ }
            }

            fn take(name: &str, document: &mut Document) -> Result<Self> {
                match name {
                    $($name => Ok(Self::$variant(document::take(document)?)),)+
                    _ => bail!("there is no job `{name}`; there are: {}", Self::NAMES.join(", ")),
                }
            }

            fn options(&self) -> Result<Document> {
                match self { $(Self::$variant(config) => document::of(config),)+ }
            }

            fn files(&self, files: &mut Files) {
                match self { $(Self::$variant(config) => config.files(files),)+ }
            }

            fn run(&self, device: &Device, compute: &Compute, observer: &mut dyn Observer) -> Result<Summary> {
                match self { $(Self::$variant(config) => config.run(device, compute, observer),)+ }
            }
        }
    };
}

tasks! {
    /// Move tracks through a detector and write their hits
    "propagate" Propagate(tracks::Config);
    /// Fit tracks to their measurements
    "fit" Fit(fit::Config);
    /// The same as `scan resolution`
    #[command(hide = true)]
    "scan-resolution" ScanResolution(fit::ResolutionConfig);
    /// Move optical photons through a detector and write their hits
    "photons" Photons(photons::Config);
    /// Map the share of each voxel's light that each sensor detects
    "map" Map(photons::MapConfig);
    /// Reweight a stored run of photons to other optical properties, or turn it into splines
    "reweight-light" ReweightLight(photons::ReweightConfig);
    /// Give events their weights from splines
    "reweight" Reweight(splines::ReweightConfig);
    /// Compare reweighted events with binned data
    "likelihood" Likelihood(splines::LikelihoodConfig);
    /// Save splines in the form that loads fastest
    "prepare" Prepare(splines::PrepareConfig);
    /// Run an oscillation fit from MaCh3's files: rates, scans, the minimum or Markov chains
    "analyse" Analyse(analysis::Config);
}

/// All that a run needs.
#[derive(Clone, Debug)]
pub struct Job {
    /// What it does.
    pub task: Task,
    /// Where and how.
    pub compute: Compute,
}

impl Job {
    /// Reads a JSON object: `job` names the task, and the other keys are its options.
    pub fn from_json(json: &str) -> Result<Self, JobError> {
        Ok(Self::from_document(document::parse_json(json)?)?)
    }

    /// Reads the same from a YAML or JSON file, or from the `settings` of a saved summary.
    pub fn read(path: &Path) -> Result<Self, JobError> {
        let read = || {
            let mut document: Document = yaml::read(path)?;
            match document.remove("settings") {
                Some(Value::Object(settings)) => document = settings,
                None if !document.contains_key("command") => {}
                _ => {
                    let jobs = Task::NAMES.join(", ");
                    bail!(FileError::new(
                        path,
                        format!("only the summary of a job ({jobs}) has `settings` to run")
                    ));
                }
            }
            Self::from_document(document).with_context(|| path.display().to_string())
        };
        Ok(read()
            .map_err(|error| Content::mismatch(&[Content::Job], path).map_or(error, Into::into))?)
    }

    fn from_document(mut document: Document) -> Result<Self> {
        let version = document.remove("version").unwrap_or(1.into());
        ensure!(version == FORMAT, "version: found {version}, but only {FORMAT} is known");
        let Some(Value::String(name)) = document.remove("job") else {
            bail!("`job` must name one of: {}", Task::NAMES.join(", "));
        };
        let job = Self {
            task: Task::take(&name, &mut document)?,
            compute: document::take(&mut document)?,
        };
        document::check_empty(&document, &job.document()?)?;
        Ok(job)
    }

    fn document(&self) -> Result<Document> {
        let mut document = self.task.options()?;
        document.extend(document::of(&self.compute)?);
        document
            .extend([("version".into(), FORMAT.into()), ("job".into(), self.task.name().into())]);
        Ok(document)
    }

    /// The job as [`from_json`](Self::from_json) reads it. JSON cannot hold a path that is not Unicode.
    pub fn json(&self) -> Result<String, JobError> {
        Ok(Value::from(self.document()?).to_string())
    }

    /// This job, but with another's values of the options that `is_taken` picks by their keys.
    pub fn with_options_of(
        &self,
        other: &Self,
        is_taken: impl Fn(&str) -> bool,
    ) -> Result<Self, JobError> {
        let mut document = self.document()?;
        document.extend(other.document()?.into_iter().filter(|(key, _)| is_taken(key)));
        Ok(Self::from_document(document)?)
    }

    /// The files that it reads and writes.
    pub fn files(&self) -> Files {
        let mut files = Files::default();
        self.task.files(&mut files);
        files
    }

    /// Checks the options, does the work and writes the outputs: all of them, or none if it fails.
    /// A run that faults have spoilt is written too, and has a [`Summary::failure`].
    pub fn run(&self, observer: &mut dyn Observer) -> Result<Summary, JobError> {
        let ledger = Ledger::default();
        let summary = self.run_in(&ledger, observer)?;
        ledger.publish().map_err(anyhow::Error::from)?;
        Ok(summary)
    }

    /// The same, but the outputs wait until the caller [publishes](Ledger::publish) them.
    pub fn run_in(
        &self,
        ledger: &Ledger,
        observer: &mut dyn Observer,
    ) -> Result<Summary, JobError> {
        self.files().enter_in(ledger)?;
        let (device, warning) = match self.task {
            // They compute little, and starting a GPU takes a second.
            Task::Prepare(_) | Task::ScanResolution(_) => {
                (Device::cpu(self.compute.threads()?).map_err(anyhow::Error::from)?, None)
            }
            _ => self.compute.open_device()?,
        };
        warning.iter().for_each(|warning| observer.warn(warning));
        let threads = device.host().clone();
        let work = move |observer: &mut dyn Observer| {
            Ledger::within(Some(ledger), || self.task.run(&device, &self.compute, observer))
        };
        let summary = relay::run(&threads, observer, work)?.also_warning(warning);
        Ok(self.with_settings(summary.with_origin(self.compute.seed)))
    }

    /// JSON has every value, so that a later change of a default changes nothing. The text is a
    /// job too, without the defaults.
    fn with_settings(&self, summary: Summary) -> Summary {
        let plain = Task::take(self.task.name(), &mut Document::new())
            .and_then(|task| Self { task, compute: Compute::default() }.document());
        let (Ok(mut all), Ok(plain)) = (self.document(), plain) else {
            return summary.with("settings", Value::Null);
        };
        all.retain(|_, value| !value.is_null());
        let changed = all.iter().filter(|&(key, value)| plain.get(key) != Some(value));
        let text = changed.fold(format!("job: {}", self.task.name()), |text, (key, value)| {
            format!("{text}, {key}: {value}")
        });
        summary.with_text("settings", all, format_args!("{{{text}}}"))
    }
}
