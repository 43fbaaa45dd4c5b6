//! Muons through a detector, as in detray's benchmarks.
//!
//! They start at the origin with both charges and 1 to 100 GeV, uniformly in phi and in theta within
//! |eta| < 3, in 2 T along z. Each track gives one small record. The time of the propagator's own
//! sorting is part of the kernel's.

use std::error::Error;
use std::f64::consts::PI;
use std::time::Duration;

use navray_core::Real;
use navray_core::algebra::{Vector3, norm};
use navray_core::grid::{Binning, Bounds};
use navray_device::{Buffer, Device};
use navray_geometry::builtin::{ToyDetector, WireChamber};
use navray_geometry::{Detector, GeometryError};
use navray_navigation::actor::Recording;
use navray_navigation::field::{Field, FieldError, FieldMap, MagneticField, Outside, Solenoid};
use navray_navigation::generator::{Polar, TrackGenerator, Values};
use navray_navigation::{
    Covariance, MaterialEffects, Outcome, PropagationError, Propagator, Results, Settings, Start,
    Tally, Tracks,
};
use rayon::prelude::*;

use crate::{BenchResult, Timing};

/// The standard deviations that tracks start with: loc0, loc1, phi, theta, q/p and time.
const SIGMAS: [f64; 6] = [0.02, 0.05, 1e-3, 5e-4, 1e-3, 1.0];

/// One of the ways to run a detector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// Whether covariances are transported and material has its mean effects.
    pub covariance: bool,
    /// Whether the tracks come in order of their angle to the plane z = 0.
    pub sorted: bool,
    /// The map that holds a solenoid's field; without one, the field is constant.
    pub map: Option<Map>,
}

/// A map of 2 T at the centre of a coil of ATLAS's size, over the extent of the Open Data Detector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Map {
    /// In x, y and z, with a node every 100 mm, as in the baselines.
    Coarse,
    /// In r and z, with a node every 20 mm.
    Cylindrical,
    /// In x, y and z, with a node every 16 mm: 150 MB in single precision, which no cache holds.
    Large,
}

impl Case {
    /// All that are measured.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let maps = [None, Some(Map::Coarse), Some(Map::Cylindrical), Some(Map::Large)];
        [false, true].into_iter().flat_map(move |covariance| {
            let unsorted = maps.map(|map| Self { covariance, sorted: false, map });
            std::iter::once(Self { covariance, sorted: true, map: None }).chain(unsorted)
        })
    }

    /// The name of this case in a detector, such as `tracks/toy7/navigation/sorted`.
    pub fn name(self, detector: &str) -> String {
        let mode = if self.covariance { "cov" } else { "navigation" };
        let last = match self.map {
            None if self.sorted => "sorted",
            None => "unsorted",
            Some(Map::Coarse) => "map",
            Some(Map::Cylindrical) => "rz-20mm",
            Some(Map::Large) => "xyz-150MB",
        };
        format!("tracks/{detector}/{mode}/{last}")
    }
}

impl Map {
    pub(crate) fn sample(self) -> Result<FieldMap, FieldError> {
        let axis = |low: f64, high: f64, cells| Binning::regular(low, high, cells, Bounds::Closed);
        let cartesian = |across, along| {
            Ok::<_, FieldError>([
                axis(-1100.0, 1100.0, across)?,
                axis(-1100.0, 1100.0, across)?,
                axis(-4100.0, 4100.0, along)?,
            ])
        };
        let solenoid = Solenoid::<f64>::new(2.0, 1250.0, 2650.0);
        let map = match self {
            Self::Coarse => FieldMap::sample_cartesian(cartesian(22, 82)?, |at| solenoid.at(at))?,
            Self::Cylindrical => FieldMap::sample_cylindrical(
                [axis(0.0, 1100.0, 55)?, axis(-4100.0, 4100.0, 410)?],
                |at| solenoid.at(at),
            )?,
            Self::Large => {
                let axes = cartesian(136, 499)?;
                let [xs, ys, zs] = axes
                    .each_ref()
                    .map(|axis| Vec::from_iter((0..=axis.cells()).map(|node| axis.edge(node))));
                let plane = |&x: &f64| {
                    let zs = &zs;
                    ys.iter().flat_map(move |&y| {
                        zs.iter().map(move |&z| solenoid.at(Vector3::new(x, y, z)))
                    })
                };
                FieldMap::cartesian(axes, xs.par_iter().flat_map_iter(plane).collect())?
            }
        };
        // A larger detector may be timed too.
        Ok(map.with_outside(Outside::Nearest))
    }
}

/// The detectors that need no files, with their names in results.
pub fn standard_detectors() -> Result<Vec<(String, Detector)>, GeometryError> {
    let mut toy = ToyDetector::default();
    toy.endcap_layers = 7;
    Ok(vec![("toy7".into(), toy.build()?), ("wire".into(), WireChamber::default().build()?)])
}

/// A million on a GPU. On a CPU, enough to keep the threads busy for a fraction of a second.
pub fn standard_count(device: &Device) -> u32 {
    device.threads().map_or(1_000_000, |threads| 30_000 * threads.min(10) as u32)
}

/// The tracks of one case, on a device and ready to run.
pub struct Workload<R: Real> {
    case: Case,
    propagator: Propagator<R>,
    tracks: Tracks<R>,
    results: Results<R>,
    starts: Buffer<Start<R>>,
    covariances: Buffer<Covariance<R>>,
    outcomes: Buffer<Outcome<R>>,
}

impl<R: Real> Workload<R> {
    /// Generates `count` tracks and uploads them with the detector. `vector_bits` replaces the
    /// default of [`Settings::vector_bits`].
    pub fn new(
        device: &Device,
        detector: &Detector,
        case: Case,
        count: u32,
        seed: u64,
        vector_bits: Option<u32>,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let mut generator = TrackGenerator::default();
        let least_theta = 2.0 * Real::atan2(Real::exp(-3.0), 1.0);
        (generator.seed, generator.polar) =
            (seed, Polar::Theta(Values::Between(least_theta, PI - least_theta)));
        let mut tracks = generator.tracks(0..count.into())?;
        if case.sorted {
            tracks.starts = sorted(&tracks.starts);
        }
        tracks
            .covariances
            .extend(case.covariance.then(|| Covariance::from_sigmas(SIGMAS.map(R::of))));

        let mut settings = Settings::default();
        settings.field = match case.map {
            Some(map) => map.sample()?.into(),
            None => MagneticField::Constant(Vector3::z() * 2.0),
        };
        settings.material =
            if case.covariance { MaterialEffects::Mean } else { MaterialEffects::Off };
        settings.recording = Recording::Nothing;
        settings.vector_bits = vector_bits.unwrap_or(settings.vector_bits);
        Ok(Self {
            case,
            propagator: Propagator::new(device, detector, settings)?,
            starts: device.upload(&tracks.starts)?,
            covariances: device.upload(&tracks.covariances)?,
            outcomes: device.buffer(count as usize)?,
            tracks,
            results: Results::default(),
        })
    }

    /// Runs the kernel on the tracks that are on the device, and gives the time by the device's clock.
    pub fn run_kernel(&mut self) -> Result<Duration, PropagationError> {
        let mut queued = Ok(());
        let time = self.propagator.device().time(|| {
            queued = self.propagator.enqueue(
                self.starts.view(),
                self.covariances.view(),
                self.outcomes.view_mut(),
            );
            Ok(())
        })?;
        queued.map(|()| time)
    }

    /// Goes from tracks on the host to outcomes on the host, in the memory of the last run's.
    pub fn run_whole_job(&mut self) -> Result<(), PropagationError> {
        self.propagator.run_into(&self.tracks, &mut self.results)
    }

    /// Times the kernel and the whole job. The checksum is from the kernel's outcomes.
    pub fn measure(
        &mut self,
        detector_name: &str,
        timing: Timing,
    ) -> Result<BenchResult, PropagationError> {
        let kernel = timing.median(|| self.run_kernel())?;
        let whole_job = timing.on_host(|| self.run_whole_job())?;
        let mut tally = Tally::default();
        tally.add(&self.starts.to_vec()?, &self.outcomes.to_vec()?);
        let unfinished =
            tally.statuses().filter(|(status, _)| !status.is_finished()).map(|(_, count)| count);
        Ok(BenchResult::new(
            self.case.name(detector_name),
            self.propagator.device(),
            tally.tracks(),
            kernel,
        )
        .with_whole_job(whole_job)
        .with_checksum("mean_path", tally.mean_path())
        .with_checksum("mean_sensitive_hits", tally.mean_sensitive_hits())
        .with_checksum("unfinished", unfinished.sum::<u64>() as f64))
    }
}

/// The tracks in order of |theta - pi/2|.
fn sorted<R: Real>(starts: &[Start<R>]) -> Vec<Start<R>> {
    let slope =
        |start: &Start<R>| start.as_free().map_or(R::ZERO, |(_, _, p, _)| p.z.abs() / norm(p));
    // The bits of a positive float are in its order.
    let key =
        |(place, start)| u64::from((slope(start).to_f64() as f32).to_bits()) << 32 | place as u64;
    let mut keys: Vec<_> = starts.par_iter().enumerate().map(key).collect();
    keys.par_sort_unstable();
    keys.par_iter().map(|&key| starts[key as u32 as usize]).collect()
}
