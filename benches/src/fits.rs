//! Fits of simulated muons, from their measurements alone.
//!
//! They start at the origin with both charges and a transverse momentum of 0.5 to 10 GeV, uniformly
//! in phi and within |eta| < 3, and scatter and lose energy. Sensors measure both coordinates to
//! 20 µm. A fit finds its seed, its material and its holes, and gives the perigee. Tracks with fewer
//! than three hits are left out.

use std::error::Error;

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_device::Device;
use navray_fit::{Candidates, FitSettings, FitStatus, Fitter, Measurement};
use navray_geometry::Detector;
use navray_navigation::field::MagneticField;
use navray_navigation::generator::{Momentum, TrackGenerator, Values};
use navray_navigation::interaction::Straggling;
use navray_navigation::{MaterialEffects, Propagator, Settings};

use crate::tracks::Map;
use crate::{BenchResult, Timing};

/// In mm.
const RESOLUTION: f64 = 0.02;

/// One of the ways to fit in a detector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// Whether the field is [`Map::Coarse`], or a constant 2 T.
    pub map: bool,
    /// Whether the smoothed states and the unbiased residuals are given too.
    pub states: bool,
}

impl Case {
    /// All that are measured.
    pub const ALL: [Self; 3] = [
        Self { map: false, states: false },
        Self { map: false, states: true },
        Self { map: true, states: false },
    ];

    /// The name of this case in a detector, such as `fits/toy7/perigee/constant`.
    pub fn name(self, detector: &str) -> String {
        let (output, field) = (
            if self.states { "states" } else { "perigee" },
            if self.map { "map" } else { "constant" },
        );
        format!("fits/{detector}/{output}/{field}")
    }
}

/// A million on a GPU. On a CPU, enough to keep the threads busy for a fraction of a second.
pub fn standard_count(device: &Device) -> u32 {
    device.threads().map_or(1_000_000, |threads| 10_000 * threads.min(10) as u32)
}

/// The tracks of one case, ready to fit.
pub struct Workload<R: Real> {
    case: Case,
    fitter: Fitter<R>,
    candidates: Candidates<R>,
}

impl<R: Real> Workload<R> {
    /// Simulates `count` tracks. `vector_bits` replaces the default of [`FitSettings::vector_bits`].
    pub fn new(
        device: &Device,
        detector: &Detector,
        case: Case,
        count: u32,
        seed: u64,
        vector_bits: Option<u32>,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let field = if case.map {
            Map::Coarse.sample()?.into()
        } else {
            MagneticField::Constant(Vector3::z() * 2.0)
        };
        let (mut generator, mut simulation) = (TrackGenerator::default(), Settings::default());
        (generator.seed, generator.momentum) =
            (seed, Momentum::Transverse(Values::Between(0.5, 10.0)));
        (simulation.seed, simulation.field, simulation.smearing) =
            (seed, field.clone(), [RESOLUTION; 2]);
        simulation.material = MaterialEffects::Simulated(Straggling::Gaussian);
        let host = Device::on_threads(device.host().clone());
        let results = Propagator::<R>::new(&host, detector, simulation)?
            .run(&generator.tracks(0..count.into())?)?;
        let mut candidates = Candidates::default();
        for hits in results.hits.iter().filter(|hits| hits.len() >= 3) {
            let measurements = hits
                .iter()
                .map(|it| Measurement::new(it.surface, it.measured, [R::of(RESOLUTION); 2]));
            candidates.measurements.push_row(measurements);
        }

        let mut settings = FitSettings::default();
        (settings.field, settings.states) = (field, case.states);
        settings.vector_bits = vector_bits.unwrap_or(settings.vector_bits);
        Ok(Self { case, fitter: Fitter::new(device, detector, settings)?, candidates })
    }

    /// Times all the kernels, with the measurements on the device, and then the whole job.
    pub fn measure(
        &self,
        detector_name: &str,
        timing: Timing,
    ) -> Result<BenchResult, navray_fit::FitError> {
        let mut batch = self.fitter.upload(&self.candidates)?;
        let kernels = timing.on_host(|| batch.run())?;
        let mut fits = batch.results()?.tracks;
        drop(batch);
        let whole_job = timing.on_host(|| self.fitter.fit(&self.candidates).map(drop))?;

        let tracks = fits.len();
        fits.retain(|fit| fit.status == FitStatus::Fitted);
        let sum = |value: &dyn Fn(&navray_fit::Fit<R>) -> f64| fits.iter().map(value).sum::<f64>();
        let name = self.case.name(detector_name);
        Ok(BenchResult::new(name, self.fitter.device(), tracks as u64, kernels)
            .with_whole_job(whole_job)
            .with_checksum("chi2_per_ndf", sum(&|it| it.chi2.to_f64()) / sum(&|it| it.ndf.into()))
            .with_checksum(
                "mean_measurements",
                sum(&|it| it.measurements.into()) / fits.len() as f64,
            )
            .with_checksum("unfitted", (tracks - fits.len()) as f64))
    }
}
