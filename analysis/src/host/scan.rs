//! One parameter at a time, at the values that MaCh3 takes.

use navray_io::files::FileError;

use crate::host::analysis::Analysis;
use crate::host::error::{AnalysisError, Result};

const MOST_POINTS: f64 = 100_000.0;

/// -ln L with one parameter moved from its central value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScanPoint {
    /// That parameter's.
    pub value: f64,
    /// The samples' part.
    pub sample_nll: f64,
    /// The prior's part.
    pub prior_nll: f64,
}

/// One of the histograms of MaCh3's `SigmaVar`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variation {
    /// The entry of `SigmaArray`.
    pub sigma: f64,
    /// The parameter's.
    pub value: f64,
    /// The prediction for each bin of each sample.
    pub bins: Vec<f64>,
}

impl Analysis {
    /// The parameters that a list of the fit's file does not skip. An entry is the beginning of
    /// names, or a pattern if it has a `*`.
    fn not_skipped(&self, list: &str) -> Result<Vec<usize>, FileError> {
        let mut places: Vec<_> = (0..self.parameters().len()).collect();
        for item in self.fit.at(list).items() {
            let entry = item.text()?;
            let pattern = glob::Pattern::new(&entry).ok().filter(|_| entry.contains('*'));
            places.retain(|&place| {
                let name = &self.parameters()[place].name;
                !(name.starts_with(&entry) || pattern.as_ref().is_some_and(|it| it.matches(name)))
            });
        }
        Ok(places)
    }

    /// The places of the parameters that are not in `LLHScanSkipVector`.
    pub fn scanned(&self) -> Result<Vec<usize>> {
        Ok(self.not_skipped("LLHScan.LLHScanSkipVector")?)
    }

    /// The places of the parameters that are not in `SigmaVar.SkipVector`.
    pub fn varied(&self) -> Result<Vec<usize>> {
        Ok(self.not_skipped("SigmaVar.SkipVector")?)
    }

    /// Scans the parameter at this place, at the centres of so many bins; by default `LLHScanPoints`.
    /// They cover its entry of `ScanRanges`, or else `LLHScanSigma` errors each way, within its bounds.
    pub fn scan(&mut self, place: usize, points: Option<u32>) -> Result<Vec<ScanPoint>> {
        let (own, default) = (&self.parameters()[place], self.fit.at("LLHScan.LLHScanPoints"));
        let points = points.map_or_else(|| default.number_or(100.0), |it| Ok(it.into()))?.floor();
        AnalysisError::check_range("the number of points", points, [1.0, MOST_POINTS])?;
        let reach = self.fit.at("LLHScan.LLHScanSigma").number_or(1.0)?.abs() * own.error;
        let given = self.fit.at("LLHScan.ScanRanges").get(&own.name).given();
        let ends = given.map_or(Ok([own.central - reach, own.central + reach]), |it| it.range())?;
        let [low, high] = ends.map(|end| end.clamp(own.bounds[0], own.bounds[1]));
        let centre = |bin: u32| low + (f64::from(bin) + 0.5) * ((high - low) / points);
        let (values, mut scan) = (Vec::from_iter((0..points as u32).map(centre)), Vec::new());
        for values in values.chunks(self.engine.width) {
            let vectors: Vec<_> =
                values.iter().flat_map(|&it| self.with_value(place, it)).collect();
            let parts = self.sample_nll(&vectors)?.into_iter().zip(self.prior_nll(&vectors)?);
            for (&value, (sample_nll, prior_nll)) in values.iter().zip(parts) {
                if !sample_nll.is_finite() {
                    return Err(self.not_finite(&self.with_value(place, value)));
                }
                scan.push(ScanPoint { value, sample_nll, prior_nll });
            }
        }
        Ok(scan)
    }

    /// The predictions with the parameter at this place moved by each of `SigmaVar.SigmaArray`'s
    /// numbers of errors, within its bounds, or to the values of `SigmaVar.CustomRange`.
    pub fn variations(&mut self, place: usize) -> Result<Vec<Variation>> {
        let given = self.fit.at("SigmaVar.SigmaArray").given();
        let (own, mut all) = (self.parameters()[place].clone(), Vec::new());
        for sigma in given.map_or(Ok(vec![-3.0, -1.0, 0.0, 1.0, 3.0]), |it| it.numbers())? {
            let custom = self.fit.at("SigmaVar.CustomRange").get(&own.name);
            let custom = custom.entries().find(|(key, _)| key.parse() == Ok(sigma));
            let usual = (own.central + sigma * own.error).clamp(own.bounds[0], own.bounds[1]);
            let value = custom.map_or(Ok(usual), |(_, value)| value.number())?;
            let bins = self.histogram(&self.with_value(place, value))?;
            all.push(Variation { sigma, value, bins: bins.iter().map(|bin| bin.sum).collect() });
        }
        Ok(all)
    }

    fn with_value(&self, place: usize, value: f64) -> Vec<f64> {
        let mut values = self.central();
        values[place] = value;
        values
    }
}
