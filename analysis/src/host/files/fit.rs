//! MaCh3's file for a whole fit.

use std::path::{Path, PathBuf};

use navray_io::files::FileError;

use super::node::{Document, Node};

pub struct Fit(Document);

impl Fit {
    /// Refuses what would change the likelihood.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let fit = Self(Document::read(path)?);
        let general = fit.at("General");
        if !general.is_map() {
            return Err(general.fault("it is missing, so this is not MaCh3's file for a whole fit"));
        }
        general.at("Fitter.FitTestLikelihood").refuse_flag("a test likelihood")?;
        general.get("SharedNuOscillatorObject").refuse_key("shared oscillators; use NuOsc")?;
        let threshold = general.at("Systematics.XsecPCAThreshold");
        if threshold.number_or(-1.0)? >= 0.0 {
            return Err(threshold.unsupported("principal components; set it to -1"));
        }
        for (key, node) in general.get("Systematics").entries() {
            if key.ends_with("CovFile") && key != "XsecCovFile" {
                node.refuse_key("a covariance other than XsecCovFile")?;
            }
        }
        Ok(fit)
    }

    /// Refuses what would change a chain.
    pub fn check_chains(&self) -> Result<(), FileError> {
        if let Some(node) = self.at("General.FittingAlgorithm").given() {
            // The last two are minimisers, and say nothing about chains.
            if !["MR2T2", "MCMC", "Minuit2", "PSO"].contains(&node.text()?.as_str()) {
                return Err(node.unsupported(format_args!("{}, only MR2T2", node.text()?)));
            }
        }
        self.at("General.MCMC.Multicanonical.Enabled").refuse_flag("multicanonical sampling")?;
        self.at("General.StartFromPos").refuse_flag("a start from another program's chain")?;
        self.at("General.StatOnly").refuse_flag("a fit without systematics; fix them")?;
        let temperature = self.at("General.MCMC.AnnealTemp");
        if temperature.number_or(-1.0)? >= 0.0 {
            return Err(temperature.unsupported("annealing"));
        }
        (self.at("AdaptionOptions.Covariance").entries())
            .try_for_each(|(_, own)| own.get("DoAdaption").refuse_flag("adaptive proposals"))
    }

    pub fn at(&self, keys: &str) -> Node<'_> {
        self.0.top().at(keys)
    }

    /// The files of the sample handlers. Each experiment has its own name for their list.
    pub fn handlers(&self, base: &Path) -> Result<Vec<PathBuf>, FileError> {
        let (general, mut paths) = (self.at("General"), Vec::new());
        for (_, list) in general.entries().filter(|(key, _)| key.ends_with("Samples")) {
            paths.extend(list.texts()?.iter().map(|name| base.join(name)));
        }
        match paths.is_empty() {
            true => Err(general.fault("it lists no samples, under a key such as TutorialSamples")),
            false => Ok(paths),
        }
    }
}
