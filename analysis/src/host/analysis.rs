//! A fit's likelihood.

use std::collections::BTreeMap;
use std::path::PathBuf;

use navray_core::Real;
use navray_device::Device;
use navray_splines::{Configuration, Prediction, SplineError};

use crate::host::engine::Engine;
use crate::host::error::{AnalysisError, Result};
use crate::host::files::{Branches, Fit, Sample, read_data};
use crate::host::model::{Label, Model};
use crate::host::parameters::{Parameter, Parameters};

/// What an [`Analysis`] is made from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// MaCh3's file for the whole fit.
    pub fit: PathBuf,
    /// The file that says what the trees' branches mean.
    pub branches: PathBuf,
    /// The folder that the paths in MaCh3's files start from.
    pub base: PathBuf,
    /// A table with `sample`, `bin` and `data`. Without it, the data are the central prediction.
    pub data: Option<PathBuf>,
    /// Central values in place of the files'. They do not move the prior.
    pub set: Vec<(String, f64)>,
    /// Parameters to fix, besides those that the files do.
    pub fix: Vec<String>,
    /// How far a shift is moved each way for its derivative, in units of its error.
    pub shift_step: f64,
}

impl Options {
    /// The default of [`shift_step`](Self::shift_step). It moves enough events that the noise of
    /// their number is small.
    pub const SHIFT_STEP: f64 = 0.25;

    /// With paths that start from the current folder, and Asimov data.
    pub fn new(fit: impl Into<PathBuf>, branches: impl Into<PathBuf>) -> Self {
        let (base, data, set, fix) = Default::default();
        let (fit, branches, shift_step) = (fit.into(), branches.into(), Self::SHIFT_STEP);
        Self { fit, branches, base, data, set, fix, shift_step }
    }
}

/// The predicted events of one sample, oscillation channel and interaction mode.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rate {
    /// A place in [`Analysis::samples`].
    pub sample: usize,
    /// A place in [`Sample::channels`].
    pub channel: usize,
    /// A place in [`Sample::modes`], or their number.
    pub mode: usize,
    /// The sum of their weights.
    pub events: f64,
}

/// MaCh3's samples, parameters and data on a device.
///
/// A vector has a value for each of the [`parameters`](Self::parameters), fixed or not. Methods that
/// take `vectors` take any number of them, one after another, and fail for a value that is not finite.
pub struct Analysis {
    pub(crate) fit: Fit,
    pub(crate) parameters: Parameters,
    pub(crate) engine: Engine,
    pub(crate) shift_step: f64,
    samples: Vec<Sample>,
    data: Vec<f64>,
    /// Those of each group of events.
    labels: Vec<Label>,
    classes: Vec<u32>,
    events: u64,
    notes: Vec<String>,
}

impl Analysis {
    /// Reads every file. Fails, with its name, for a setting that would change the answer and that
    /// navray does not have.
    pub fn open(device: &Device, options: &Options) -> Result<Self> {
        AnalysisError::check_range("the shift step", options.shift_step, [1e-6, 10.0])?;
        let (fit, branches) = (Fit::read(&options.fit)?, Branches::read(&options.branches)?);
        let list = fit.at("General.Systematics.XsecCovFile");
        let paths: Vec<_> = list.texts()?.iter().map(|name| options.base.join(name)).collect();
        let configuration = Configuration::read_all(&paths, None)?;
        if configuration.declarations().is_empty() {
            return Err(list.fault("it must list files with one or more parameters").into());
        }
        let mut notes = configuration.notes.clone();
        let parameters = Parameters::new(&configuration, &fit, options, &mut notes)?;
        let mut model =
            Model::read((&fit, &options.base), &branches, (&configuration, &parameters))?;
        let mut analysis = Self {
            fit,
            shift_step: options.shift_step,
            samples: model.samples.clone(),
            data: Vec::new(),
            labels: std::mem::take(&mut model.groups.labels),
            classes: model.groups.groups.iter().map(|group| group.rows[0]).collect(),
            events: model.events,
            notes,
            engine: Engine::new(device, model, parameters.all.len())?,
            parameters,
        };
        let central = analysis.histogram(&analysis.central())?;
        analysis.engine.freeze_squares(&central)?;
        for sample in &analysis.samples {
            if central[sample.bins.clone()].iter().all(|bin| bin.sum == 0.0) {
                analysis.notes.push(format!("sample {} has no events in its bins", sample.title));
            }
        }
        analysis.set_data(&match &options.data {
            Some(path) => read_data(path, &analysis.samples)?,
            None => central.iter().map(|bin| bin.sum).collect(),
        })?;
        Ok(analysis)
    }

    /// In the order of their files.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters.all
    }

    /// The place of the parameter with this name.
    pub fn parameter(&self, name: &str) -> Result<usize> {
        self.parameters.place(name)
    }

    /// The vector of central values.
    pub fn central(&self) -> Vec<f64> {
        self.parameters().iter().map(|own| own.central).collect()
    }

    /// The places of the parameters that are not fixed.
    pub fn free(&self) -> Vec<usize> {
        (0..self.parameters().len()).filter(|&place| !self.parameters()[place].is_fixed).collect()
    }

    /// Those of every handler.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The number of sample handlers.
    pub fn handlers(&self) -> usize {
        self.engine.comparisons.len()
    }

    /// The number of events in the files, selected or not.
    pub fn events(&self) -> u64 {
        self.events
    }

    /// What was accepted, but a user should know of.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The count in each bin of each sample.
    pub fn data(&self) -> &[f64] {
        &self.data
    }

    /// Replaces the counts. They must be finite, and not negative.
    pub fn set_data(&mut self, data: &[f64]) -> Result<()> {
        let (found, expected) = (data.len(), self.samples[self.samples.len() - 1].bins.end);
        if found != expected {
            return Err(SplineError::Length { what: "counts", found, expected }.into());
        }
        for (sample, own) in self.samples.iter().enumerate() {
            let mut counts = data[own.bins.clone()].iter().copied().enumerate();
            if let Some((bin, value)) = counts.find(|(_, it)| !(0.0..f64::INFINITY).contains(it)) {
                return Err(SplineError::BadData { sample, bin, value }.into());
            }
        }
        self.data = data.to_vec();
        Ok(self.engine.set_data(data)?)
    }

    fn check(&self, vectors: &[f64]) -> Result<(), SplineError> {
        let (found, parameters) = (vectors.len(), self.parameters().len());
        if found % parameters != 0 {
            return Err(SplineError::NotVectors { found, parameters });
        }
        vectors.iter().position(|value| !value.is_finite()).map_or(Ok(()), |place| {
            let parameter = self.parameters()[place % parameters].name.clone();
            Err(SplineError::BadValue {
                vector: place / parameters,
                parameter,
                value: vectors[place],
            })
        })
    }

    /// Evaluates one vector in detail, and returns its samples' -ln L.
    fn examine(&mut self, values: &[f64]) -> Result<f64> {
        let (found, expected, mut parts) = (values.len(), self.parameters().len(), Vec::new());
        if found != expected {
            return Err(SplineError::Length { what: "values", found, expected }.into());
        }
        self.check(values)?;
        self.engine.begin(values, true)?;
        self.engine.finish(&mut parts)?;
        Ok(parts.iter().sum())
    }

    /// The error for a vector without a likelihood, which names its values that are not central.
    pub(crate) fn not_finite(&self, values: &[f64]) -> AnalysisError {
        let moved = self.parameters().iter().zip(values).filter(|&(own, &it)| it != own.central);
        let moved: Vec<_> = moved.map(|(own, value)| format!("{} = {value}", own.name)).collect();
        AnalysisError::NotFinite(match moved.is_empty() {
            true => "the central values".into(),
            false => navray_splines::some_of(moved),
        })
    }

    /// The prediction for each bin of each sample, at one vector. Fails if it is not finite.
    pub fn histogram(&mut self, values: &[f64]) -> Result<Vec<Prediction>> {
        self.examine(values)?;
        match self.engine.histogram()? {
            bins if bins.iter().any(|bin| bin.sum.is_nan()) => Err(self.not_finite(values)),
            bins => Ok(bins),
        }
    }

    /// The prediction at one vector, by sample, channel and mode.
    pub fn rates(&mut self, values: &[f64]) -> Result<Vec<Rate>> {
        self.histogram(values)?;
        let mut sums = BTreeMap::new();
        for (label, rate) in self.labels.iter().zip(self.engine.group_rates(&self.classes)?) {
            *sums
                .entry([label.sample, label.channel, label.mode].map(|it| it as usize))
                .or_insert(0.0) += rate;
        }
        let rate = |([sample, channel, mode], events): ([usize; 3], f64)| Rate {
            sample,
            channel,
            mode,
            events,
        };
        Ok(sums.into_iter().map(rate).collect())
    }

    /// The samples' -ln L at each vector, whatever the bounds. It is NaN where a weight is not finite.
    pub fn sample_nll(&mut self, vectors: &[f64]) -> Result<Vec<f64>> {
        self.check(vectors)?;
        let mut parts = Vec::new();
        for pass in vectors.chunks(self.engine.width * self.parameters().len()) {
            self.engine.begin(pass, false)?;
            self.engine.finish(&mut parts)?;
        }
        Ok(parts.chunks(self.handlers()).map(|parts| parts.iter().sum()).collect())
    }

    /// The prior's -ln L at each vector. Outside the bounds it is MaCh3's
    /// [large number](navray_splines::Prior::OUT_OF_BOUNDS).
    pub fn prior_nll(&self, vectors: &[f64]) -> Result<Vec<f64>> {
        self.check(vectors)?;
        let (parameters, mut pulls) = (&self.parameters, Vec::new());
        let prior =
            |own| parameters.penalty(own).unwrap_or_else(|| parameters.prior(own, &mut pulls));
        Ok(vectors.chunks(parameters.all.len()).map(prior).collect())
    }

    /// The sum of the two at each vector. Outside the bounds, it is only the large number.
    pub fn nll(&mut self, vectors: &[f64]) -> Result<Vec<f64>> {
        let (mut all, samples) = (self.prior_nll(vectors)?, self.sample_nll(vectors)?);
        for ((nll, sample), own) in
            all.iter_mut().zip(samples).zip(vectors.chunks(self.parameters().len()))
        {
            *nll += if self.parameters.penalty(own).is_none() { sample } else { 0.0 };
        }
        Ok(all)
    }

    /// [`nll`](Self::nll) and its gradient at one vector.
    ///
    /// The derivatives by normalisations, splines and oscillation parameters are exact. A shift
    /// changes the samples only in jumps, so their part is the central difference over
    /// [`Options::shift_step`].
    pub fn gradient(&mut self, values: &[f64]) -> Result<(f64, Vec<f64>)> {
        let (nll, mut gradient) = self.held_gradient(values)?;
        let (shifts, mut vectors) = (self.shifts(), Vec::new());
        shifts.iter().for_each(|&place| vectors.extend(self.shifted(values, place).0.concat()));
        for (place, ends) in shifts.into_iter().zip(self.sample_nll(&vectors)?.chunks(2)) {
            gradient[place] += (ends[1] - ends[0]) / self.shifted(values, place).1;
        }
        let nll = self.parameters.penalty(values).unwrap_or(nll);
        Ok((nll, gradient.into_iter().map(Real::canonical).collect()))
    }

    /// The same whatever the bounds, with every event held in its bin. A shift then has only its
    /// prior's part.
    pub(crate) fn held_gradient(&mut self, values: &[f64]) -> Result<(f64, Vec<f64>)> {
        let sample = self.examine(values)?;
        let mut gradient = self.engine.gradient(values, None)?;
        Ok((self.parameters.add_prior_gradient(values, &mut gradient) + sample, gradient))
    }

    /// The places of the parameters that move events.
    pub(crate) fn shifts(&self) -> Vec<usize> {
        self.engine.inputs.shifts.iter().map(|shift| shift.parameter).collect()
    }

    /// The vectors a shift's step below and above this one, and the distance between them.
    pub(crate) fn shifted(&self, values: &[f64], place: usize) -> ([Vec<f64>; 2], f64) {
        let (step, mut ends) =
            (self.shift_step * self.parameters()[place].error, [values.to_vec(), values.to_vec()]);
        (ends[0][place], ends[1][place]) = (values[place] - step, values[place] + step);
        (ends, 2.0 * step)
    }
}
