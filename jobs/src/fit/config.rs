//! Measurements from a file, through the fit, into files.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use navray_core::Real;
use navray_device::Device;
use navray_fit::files::{Content, FitWriter, Layout, MeasurementTable};
use navray_fit::{FitError, FitSettings, Fitter};
use navray_geometry::Detector;
use serde::{Deserialize, Serialize};

use super::physics::Physics;
use super::totals::Totals;
use crate::checks::required;
use crate::compute::Compute;
use crate::detector::DetectorFiles;
use crate::files::Files;
use crate::in_precision;
use crate::observer::Observer;
use crate::shard::Shard;
use crate::summary::Summary;
use crate::tracks::{ColumnChoice, End, check_mass};
use crate::written::Written;

/// The tracks between two reports of progress: on a GPU, and for each thread of a CPU.
const ROUND: [usize; 2] = [1 << 18, 1 << 14];

/// Fits of so many tracks with such a χ² per degree of freedom are spoilt by something.
const ENOUGH_TRACKS: u64 = 3;
const UNSIGNED_CHI2: f64 = 5.0;

/// The options of `navray fit`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Config {
    /// The detector.
    #[command(flatten)]
    #[serde(flatten)]
    pub detector: DetectorFiles,
    /// A table of track_id, surface_index or geometry_id, and measured0,measured1,sigma0,sigma1, in
    /// any order. A strip or a wire leaves its second pair empty. It may have event, and pdg or m
    #[arg(long, value_name = "FILE")]
    pub measurements: PathBuf,
    /// A table of tracks to start from, free or bound, or of earlier fits. Covariances in c00..c55
    /// count as priors [default: estimated from the measurements]
    #[arg(long, value_name = "FILE")]
    pub seeds: Option<PathBuf>,
    /// Give the parameters at perigee, perigee:X,Y,Z, plane:X,Y,Z,NX,NY,NZ or cylinder:RADIUS [default: perigee]
    #[arg(long)]
    pub target: Option<Written<End>>,
    /// Drop measurements that add more than this to chi-squared, the worst first [default: keep all]
    #[arg(long, value_name = "CHI2")]
    pub outlier_chi2: Option<f64>,
    /// Hold the momentum at this value, which is negative for a negative charge. With no field,
    /// material needs this or --seeds
    #[arg(long, value_name = "GEV")]
    pub momentum: Option<f64>,
    /// Take only the Ith of N equal parts of the tracks, from 0; joined, the parts' rows are the whole run's
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Written<Shard>>,
    /// The most tracks on the device at once; results do not depend on it [default: what suits the device]
    #[arg(long, value_name = "N")]
    pub batch_size: Option<usize>,
    /// What acts on the tracks.
    #[command(flatten)]
    #[serde(flatten)]
    pub physics: Physics,
    /// Write each track's status, chi-squared, holes, parameters and covariance
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub out: Option<PathBuf>,
    /// Write the smoothed state and the unbiased residuals at each measurement
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub states: Option<PathBuf>,
    /// Their columns.
    #[command(flatten, next_help_heading = "Output")]
    #[serde(flatten)]
    pub columns: ColumnChoice,
}

impl Config {
    pub(crate) fn files(&self, files: &mut Files) {
        self.detector.files(files);
        self.physics.files(files);
        files.read([&self.measurements]).read(&self.seeds).write(&self.out).write(&self.states);
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        required("measurements", &self.measurements)?;
        let detector = self.detector.open()?;
        let settings = self.settings(&detector)?;
        let mut table = MeasurementTable::read(&self.measurements, &detector)?;
        let (mut summary, tracks) = (Summary::on(device, compute.precision), table.keys().len());
        if table.repeats() > 0 {
            summary = summary.with("repeated_rows", table.repeats());
        }
        if let Some(path) = &self.seeds {
            let seeded = table.read_seeds(path, &detector)?;
            ensure!(
                seeded > 0 || tracks == 0,
                "{}: no seed has the track_id and the event of a measured track",
                path.display()
            );
            summary = summary.with("seeds", seeded);
        }
        if let Some(particle) = self.physics.species.named()? {
            let own =
                table.keys().iter().filter_map(|&key| Some((key.id, table.particle(key)?.mass)));
            own.into_iter().try_for_each(|(id, mass)| check_mass(id, mass, particle))?;
        }
        let run = Run { config: self, device, detector: &detector, table: &table };
        let summary = in_precision!(compute, fit(&run, settings, summary, observer))?;
        Ok(summary
            .with_output("out", self.out.as_deref())
            .with_output("states", self.states.as_deref()))
    }

    fn settings(&self, detector: &Detector) -> Result<FitSettings> {
        let mut settings = self.physics.settings(detector)?;
        settings.target = match self.target.as_deref() {
            Some(End::Surface(_)) => return Err(FitError::SurfaceTarget).context("--target"),
            Some(&End::Free(target)) => target,
            None => settings.target,
        };
        settings.outlier_cut = self.outlier_chi2.unwrap_or(settings.outlier_cut);
        (settings.states, settings.batch_size) = (self.states.is_some(), self.batch_size);
        let unit_qop = settings.particle.momentum(1.0);
        settings.qop = self.momentum.map(|momentum| unit_qop / momentum);
        if !settings.has_field() && self.momentum.is_none() && self.seeds.is_none() {
            ensure!(
                !settings.material || settings.particle.charge != 0.0,
                "a neutral particle's momentum cannot be fitted: give --momentum, --seeds or \
                 --no-material"
            );
            ensure!(
                !settings.material,
                "with no field the momentum cannot be fitted, and scattering depends on it: give \
                 --field, --momentum, --seeds or --no-material"
            );
            // Nothing depends on it.
            settings.qop = Some(1e-5 * unit_qop);
        }
        Ok(settings)
    }
}

struct Run<'a> {
    config: &'a Config,
    device: &'a Device,
    detector: &'a Detector,
    table: &'a MeasurementTable,
}

fn fit<R: Real>(
    run: &Run<'_>,
    settings: FitSettings,
    summary: Summary,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    let Run { config, device, detector, table } = *run;
    let (particle, fitter) = (settings.particle, Fitter::<R>::new(device, detector, settings)?);
    let wanted = [("out", Content::Fits, &config.out), ("states", Content::States, &config.states)];
    let wanted: Vec<_> = wanted
        .iter()
        .filter_map(|&(key, content, path)| Some((key, content, path.as_ref()?)))
        .collect();
    let names = config.columns.by_table(&Vec::from_iter(wanted.iter().map(|it| it.0)))?;
    let mut writers = Vec::new();
    for (&(key, content, path), names) in wanted.iter().zip(names) {
        let all = Layout::new::<R>(content, table.has_events(), detector.geometry_ids());
        writers.push(
            all.choose(&names).with_context(|| format!("--columns of --{key}"))?.create(path)?,
        );
    }

    let total = table.keys().len() as u64;
    let own = config.shard.as_deref().map_or(0..total, |shard| shard.rows(total));
    let round = device.threads().map_or(ROUND[0], |threads| threads * ROUND[1]);
    observer.begin("tracks", Some(own.end - own.start));
    let (start, mut totals) = (Instant::now(), Totals::default());
    for first in own.clone().step_by(round) {
        let range = first as usize..(first as usize + round).min(own.end as usize);
        let (keys, candidates) = (&table.keys()[range.clone()], table.candidates(range, particle));
        let fits = fitter.fit(&candidates)?;
        writers.iter_mut().try_for_each(|writer| writer.append(keys, &candidates, &fits))?;
        totals.add(keys, &fits.tracks);
        observer.advance(keys.len() as u64)?;
    }
    writers.into_iter().try_for_each(FitWriter::finish)?;
    ensure!(
        !(totals.chi2_per_ndf() > UNSIGNED_CHI2
            && table.lacks_signs(detector)
            && total >= ENOUGH_TRACKS),
        "{}: no drift distance is negative beyond its error, and the fits have a chi-squared of \
         {:.0} per degree of freedom; a wire's measured0 needs the sign of the side that the track \
         passed on",
        config.measurements.display(),
        totals.chi2_per_ndf()
    );
    Ok(totals.report(summary).with_time(start.elapsed(), own.end - own.start))
}
