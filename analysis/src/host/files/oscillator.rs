//! NuOscillator's file.

use std::path::Path;

use navray_io::files::FileError;
use navray_splines::Histogram;

use super::node::{Document, Node};
use crate::host::oscillator::Oscillation;

/// How a handler's probabilities are computed.
pub struct Calculation {
    pub oscillation: Oscillation,
    /// The edges of the energy bins, in GeV, unless each event has its own probability.
    pub edges: Option<Vec<f64>>,
}

impl Calculation {
    /// From a handler's `NuOsc`.
    pub fn read(settings: &Node<'_>, base: &Path) -> Result<Self, FileError> {
        let applies = settings.get("AddOscPointer");
        if !applies.flag_or(true)? {
            return Err(applies.unsupported("probabilities that an experiment's code applies"));
        }
        let document = Document::read(&base.join(settings.get("NuOscConfigFile").text()?))?;
        let top = document.top();
        let ignores_zenith = top.at("General.CosineZIgnored");
        if !ignores_zenith.flag_or(true)? {
            return Err(ignores_zenith.unsupported("atmospheric oscillation"));
        }
        let name = top.at("OscProbCalcerSetup.ImplementationName");
        let oscillation = match name.text()?.as_str() {
            "NuFASTLinear" => Oscillation::NuFast,
            "CUDAProb3Linear" => Oscillation::CudaProb3,
            other => {
                let what = format_args!("{other}, only NuFASTLinear and CUDAProb3Linear");
                return Err(name.unsupported(what));
            }
        };
        let kind = top.at("General.CalculationType");
        let edges = match kind.text()?.as_str() {
            "Unbinned" => None,
            "Binned" => {
                let file = base.join(top.at("Binned.FileName").text()?);
                let name = top.at("Binned.EnergyAxisHistName").text()?;
                let edges = Histogram::read(&file, &[&name])?.axes.swap_remove(0);
                if !(edges.len() >= 2 && edges.is_sorted_by(|a, b| a < b)) {
                    return Err(FileError::at(file, name, "its edges do not rise"));
                }
                Some(edges)
            }
            other => {
                return Err(kind.unsupported(format_args!("{other}, only Binned and Unbinned")));
            }
        };
        Ok(Self { oscillation, edges })
    }
}
