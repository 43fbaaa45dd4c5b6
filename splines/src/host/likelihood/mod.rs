//! From parameter vectors to -ln L and its gradient.

mod derivatives;
mod samples;

use navray_core::warp::LANES;
use navray_core::{Real, View, ViewMut};
use navray_device::{Buffer, Device, HostBuffer};

pub use samples::Sample;

use crate::host::error::SplineError;
use crate::host::interpolation::Extrapolation;
use crate::host::layout::{Layout, Part};
use crate::host::locator::{Locator, reserve};
use crate::host::prior::Prior;
use crate::host::set::place_of;
use crate::kernel::batch::FillBatch;
use crate::kernel::compare::{Compare, Stamped};
use crate::kernel::exact_sum::{Sums, WORDS};
use crate::kernel::fill::Fill;
use crate::kernel::statistic::Prediction;
use derivatives::Derivatives;
use samples::Samples;

/// From this many vectors on, a GPU is quicker with one reading of all segments.
const FEWEST_IN_BATCH: u32 = 16;

/// Samples on a device, ready to be compared with their data at any values of the parameters.
///
/// An event adds its weight times its splines to its bin, if that is positive. Weights are
/// multiplied as `R`; histograms and statistics are always `f64`. The results have the same bits on
/// every device and run, for a vector alone or in any batch. If weights overflow, -ln L is NaN.
pub struct Likelihood<R> {
    device: Device,
    layout: Layout<R>,
    locator: Locator<R>,
    samples: Samples<R>,
    derivatives: Derivatives<R>,
    /// All 0 between steps.
    words: Buffer<u64>,
    /// Empty unless the squares are frozen.
    frozen: Buffer<f64>,
    histogram: Buffer<Prediction>,
    /// As \[pass\]\[32 bins\]\[vector\].
    subtotals: HostBuffer<Stamped>,
    /// Counts from 1.
    step: u32,
    /// With the place of each of its parameters.
    prior: Option<(Prior, Vec<usize>)>,
    /// The prior's, each with its parameter's place.
    bounds: Vec<(usize, [f64; 2])>,
    pulls: Vec<f64>,
    nll: Vec<f64>,
    gradient: Vec<f64>,
    /// The fewest vectors that [`FillBatch`] is used for.
    fewest_in_batch: u32,
}

/// What a step finds besides -ln L.
#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Nothing,
    Gradient,
    Histogram,
}

/// A step that a device is still working on.
#[must_use = "wait for the result"]
pub struct PendingEvaluation<'a, R>(&'a mut Likelihood<R>);

/// The result of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation<'a> {
    /// -ln L for each vector: the statistics of all bins, and the prior.
    pub nll: &'a [f64],
    /// Its derivative by each parameter, if that was asked for, or else empty.
    pub gradient: &'a [f64],
}

impl<R: Real> Likelihood<R> {
    /// Sorts each sample's events by bin and copies them to the device. Parameters of the same name
    /// are the same in all samples.
    pub fn new(
        device: &Device,
        samples: &[Sample<'_, R>],
        extrapolation: Extrapolation,
    ) -> Result<Self, SplineError> {
        let mut parts = Vec::new();
        for sample in samples {
            SplineError::check_length("bin indices", sample.bins.len(), sample.splines.events())?;
            parts.push(Part::sorted(sample.splines, sample.bins));
        }
        let bins = samples.iter().map(|sample| sample.data.len()).sum();
        SplineError::check_count("bins", bins, (u32::MAX / WORDS) as usize)?;
        let (layout, groups) = Layout::new(device, &parts, extrapolation)?;
        Ok(Self {
            device: device.clone(),
            locator: Locator::new(
                device,
                &layout,
                bins * WORDS as usize,
                (layout.tiles * LANES) as usize,
            )?,
            samples: Samples::new(device, samples, &parts)?,
            derivatives: Derivatives::new(device, groups, layout.tiles, bins)?,
            layout,
            words: device.buffer(0)?,
            frozen: device.buffer(0)?,
            histogram: device.buffer(bins)?,
            subtotals: device.host_buffer(0)?,
            step: 0,
            prior: None,
            bounds: Vec::new(),
            pulls: Vec::new(),
            nll: Vec::new(),
            gradient: Vec::new(),
            fewest_in_batch: if device.is_gpu() { FEWEST_IN_BATCH } else { u32::MAX },
        })
    }

    /// The parameters' names, in the order of a vector's values: those of each sample as they first
    /// appear, then any that only a prior has.
    pub fn parameters(&self) -> &[String] {
        &self.layout.parameters
    }

    /// How much of the device's memory the splines take.
    #[doc(hidden)]
    pub fn spline_bytes(&self) -> usize {
        self.layout.bytes()
    }

    /// -ln L at one vector.
    pub fn nll(&mut self, values: &[f64]) -> Result<f64, SplineError> {
        Ok(self.start_one(values, Extra::Nothing)?.wait()?.nll[0])
    }

    /// -ln L at any number of vectors, given one after another. A GPU is quickest with multiples of 64.
    pub fn batch(&mut self, values: &[f64]) -> Result<&[f64], SplineError> {
        Ok(self.start(values)?.wait()?.nll)
    }

    /// -ln L and its exact gradient at one vector. At a kink, such as a knot of a linear spline or a
    /// weight that passes through 0, each derivative is the one toward larger values.
    pub fn gradient(&mut self, values: &[f64]) -> Result<(f64, &[f64]), SplineError> {
        let Evaluation { nll, gradient } = self.start_gradient(values)?.wait()?;
        Ok((nll[0], gradient))
    }

    /// Starts on [`batch`](Self::batch). A GPU goes on while the host does other work.
    pub fn start(&mut self, values: &[f64]) -> Result<PendingEvaluation<'_, R>, SplineError> {
        self.enqueue(values, Extra::Nothing)
    }

    /// Starts on [`gradient`](Self::gradient).
    pub fn start_gradient(
        &mut self,
        values: &[f64],
    ) -> Result<PendingEvaluation<'_, R>, SplineError> {
        self.start_one(values, Extra::Gradient)
    }

    /// Each sample's histogram at one vector, as its statistic sees it.
    pub fn histograms(&mut self, values: &[f64]) -> Result<Vec<Vec<Prediction>>, SplineError> {
        self.start_one(values, Extra::Histogram)?.wait()?;
        let all = self.histogram.to_vec()?;
        Ok(self.samples.extents.iter().map(|extent| all[extent.bins.clone()].to_vec()).collect())
    }

    /// From now on, uses the summed squares that these values give, as MaCh3 does by default.
    pub fn freeze_squares(&mut self, values: &[f64]) -> Result<(), SplineError> {
        self.thaw_squares()?;
        let squares: Vec<_> =
            self.histograms(values)?.concat().iter().map(|bin| bin.squares).collect();
        self.frozen = self.device.upload(&squares)?;
        Ok(())
    }

    /// Goes back to each vector's own summed squares.
    pub fn thaw_squares(&mut self) -> Result<(), SplineError> {
        self.frozen = self.device.buffer(0)?;
        Ok(())
    }

    /// Replaces the prior. Its parameters that are not yet among [`parameters`](Self::parameters)
    /// are added at the end.
    pub fn set_prior(&mut self, prior: Prior) {
        let names = prior.parameters().iter();
        let places =
            names.map(|name| place_of(name, &mut self.layout.parameters) as usize).collect();
        let place = |name| self.layout.parameters.iter().position(|own| own == name);
        self.bounds =
            prior.bounds.iter().filter_map(|(name, ends)| Some((place(name)?, *ends))).collect();
        self.prior = Some((prior, places));
    }

    /// Replaces a sample's data.
    pub fn set_data(&mut self, sample: usize, data: &[f64]) -> Result<(), SplineError> {
        self.samples.set_data(sample, data)
    }

    /// Replaces the weights of a sample's events, such as their oscillation probabilities. The view
    /// is `View::new(&slice)`, or that of a buffer of the device. A weight that is not finite is an
    /// error, and becomes 0.
    pub fn set_weights(&mut self, sample: usize, weights: View<'_, R>) -> Result<(), SplineError> {
        self.samples.set_weights(sample, weights)
    }

    /// Replaces the bins of a sample's events, as [`set_weights`](Self::set_weights) does their
    /// weights. A bin that does not exist is an error, and becomes [`NO_BIN`](crate::NO_BIN).
    pub fn set_bins(&mut self, sample: usize, bins: View<'_, u32>) -> Result<(), SplineError> {
        self.samples.set_bins(sample, bins)
    }

    fn start_one(
        &mut self,
        values: &[f64],
        extra: Extra,
    ) -> Result<PendingEvaluation<'_, R>, SplineError> {
        SplineError::check_length("values", values.len(), self.parameters().len())?;
        self.enqueue(values, extra)
    }

    fn bin_groups(&self) -> u32 {
        (self.histogram.len() as u32).div_ceil(LANES)
    }

    fn enqueue(
        &mut self,
        values: &[f64],
        extra: Extra,
    ) -> Result<PendingEvaluation<'_, R>, SplineError> {
        let count = self.locator.stage(values, &self.layout.parameters)?;
        let (groups, lanes) = (self.bin_groups(), self.layout.tiles * LANES);
        reserve(&mut self.subtotals, count * groups as usize, &self.device)?;
        self.step = self.step % u32::MAX + 1;
        for pass in self.locator.passes(count) {
            let words = self.histogram.len() * WORDS as usize * pass.len();
            if self.words.len() < words {
                self.words = self.device.zeroed(words)?;
            }
            let points = self.locator.enqueue(&self.layout, &pass)?;
            let (tiles, events, vectors) =
                (self.layout.view(), self.samples.events(), points.vectors);
            let sums = Sums { words: self.words.view_mut(), vectors };
            let Derivatives { totals, slopes, .. } = &mut self.derivatives;
            let (totals, slopes) = match extra {
                Extra::Gradient => (totals.view_mut(), slopes.view_mut()),
                _ => (ViewMut::EMPTY, ViewMut::EMPTY),
            };
            if vectors >= self.fewest_in_batch {
                self.device.enqueue(&FillBatch { tiles, points, events, sums }, lanes)?;
            } else {
                self.device
                    .enqueue(&Fill { tiles, points, events, sums, totals }, lanes * vectors)?;
            }
            let compare = Compare {
                sums,
                observations: self.samples.observations.view(),
                frozen: self.frozen.view(),
                histogram: if extra == Extra::Histogram {
                    self.histogram.view_mut()
                } else {
                    ViewMut::EMPTY
                },
                slopes,
                step: self.step,
                subtotals: self.subtotals.view_mut().slice(pass.start * groups..pass.end * groups),
            };
            self.device.enqueue(&compare, groups * vectors * LANES)?;
            if extra == Extra::Gradient {
                self.derivatives.enqueue(tiles, points, events)?;
            }
        }
        self.begin_with_prior(values, extra);
        Ok(PendingEvaluation(self))
    }

    /// Sets the results to the prior's share, while the device is busy with the rest.
    fn begin_with_prior(&mut self, values: &[f64], extra: Extra) {
        let parameters = self.layout.parameters.len();
        self.nll.clear();
        self.nll.extend(values.chunks(parameters).map(|values| {
            let Some((prior, places)) = &self.prior else { return 0.0 };
            let nll = prior.nll(places.iter().map(|&place| values[place]), &mut self.pulls);
            let is_outside = |&&(place, [low, high]): &&(usize, [f64; 2])| {
                values[place] < low || values[place] > high
            };
            match self.bounds.iter().filter(is_outside).count() {
                0 => nll,
                outside => outside as f64 * Prior::OUT_OF_BOUNDS,
            }
        }));
        self.gradient.clear();
        if extra == Extra::Gradient {
            self.gradient.resize(parameters, 0.0);
            if let Some((prior, places)) = &self.prior {
                prior.to_gradient(&mut self.pulls);
                places
                    .iter()
                    .zip(&self.pulls)
                    .for_each(|(&place, &slope)| self.gradient[place] = slope);
            }
        }
    }
}

impl<'a, R: Real> PendingEvaluation<'a, R> {
    /// The result, once it is done.
    pub fn wait(self) -> Result<Evaluation<'a>, SplineError> {
        let groups = self.0.bin_groups() as usize;
        let Likelihood { locator, derivatives, subtotals, step, nll, gradient, .. } = self.0;
        if let [nll] = &mut nll[..] {
            // A single step is so short that it pays to watch for its results.
            subtotals.watch(
                groups,
                |subtotal| subtotal.is_of(*step),
                |subtotal| *nll += subtotal.value(),
            )?;
        } else {
            let subtotals = subtotals.read()?;
            for pass in locator.passes(nll.len()) {
                let pass = pass.start as usize..pass.end as usize;
                for row in subtotals[pass.start * groups..pass.end * groups].chunks(pass.len()) {
                    nll[pass.clone()]
                        .iter_mut()
                        .zip(row)
                        .for_each(|(nll, subtotal)| *nll += subtotal.value());
                }
            }
        }
        if !gradient.is_empty() {
            derivatives.add_to(gradient)?;
        }
        nll.iter_mut().chain(&mut *gradient).for_each(|value| *value = value.canonical());
        Ok(Evaluation { nll, gradient })
    }
}

#[cfg(test)]
mod tests {
    use navray_core::Random;

    use super::*;
    use crate::host::binning::Binning;
    use crate::host::builder::SplineSetBuilder;
    use crate::host::interpolation::Interpolation;
    use crate::host::parameter::Parameter;
    use crate::kernel::statistic::Statistic;

    /// A CPU never chooses the batch kernel, so this is where it vouches for it.
    #[test]
    fn the_batch_kernel_gives_the_bits_of_single_steps() {
        let mut random = Random::new(1, 0, 0);
        let mut uniform = move || random.uniform_pair::<f64>()[0];
        let parameters =
            ["few", "many", "most"].map(|name| Parameter::new(name, Interpolation::Akima));
        let binning =
            Binning::new(vec![(0..=150).map(f64::from).collect()], vec!["qe".into()]).unwrap();
        let mut builders = [
            SplineSetBuilder::new(150, &parameters),
            SplineSetBuilder::binned(&binning, &parameters),
        ]
        .map(Result::unwrap);
        for builder in &mut builders {
            for (parameter, (knots, share)) in
                [(3, 0.1), (9, 1.0), (30, 0.6)].into_iter().enumerate()
            {
                let x: Vec<_> = (0..knots).map(|i| f64::from(i) / f64::from(knots)).collect();
                for event in 0..150 {
                    if uniform() < share {
                        let y: Vec<_> = x.iter().map(|_| 2.0 * uniform() - 0.3).collect();
                        builder.add(event, parameter, &x, &y).unwrap();
                    }
                }
            }
        }
        let [own, cells] = builders.map(|builder| builder.finish().unwrap());
        let shared =
            cells.select(&(0..150).map(|event| Some(event / 4)).collect::<Vec<_>>()).unwrap();
        let bins: Vec<_> = (0..150).map(|event| event % 7).collect();
        let samples = [&own, &shared].map(|set| {
            Sample::new(set, &bins, &[20.0; 7]).with_statistic(Statistic::BarlowBeeston)
        });

        let values: Vec<_> = (0..3 * 100).map(|_| uniform()).collect();
        let mut likelihood =
            Likelihood::<f32>::new(&Device::cpu(1).unwrap(), &samples, Extrapolation::Linear)
                .unwrap();
        let singles: Vec<_> =
            values.chunks(3).map(|vector| likelihood.nll(vector).unwrap()).collect();
        likelihood.fewest_in_batch = 2;
        assert_eq!(likelihood.batch(&values).unwrap(), singles);
    }
}
