//! A stored run of photons at other optical properties.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use navray_device::Device;
use navray_io::files::FileError;
use navray_light::TimeBins;
use navray_light::calibration::{Parameter, RunHeader, RunReader, Scored, Yields};
use navray_optics::model::TableName;
use serde::{Deserialize, Serialize};

use super::calibration::{Scaled, YieldFile};
use super::reach::Reach;
use super::spline_set::{FactorRange, SplineSource};
use crate::checks::{apart, need};
use crate::compute::Compute;
use crate::files::Files;
use crate::observer::Observer;
use crate::summary::Summary;
use crate::written::{Written, one_or_more};

const LEAST_SHARE: f64 = 0.1;
/// The photons by which a file is known again, unless their times are so alike that chance may
/// repeat them.
const BEGINNING: usize = 64;

/// The options of `navray reweight-light`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReweightConfig {
    /// What navray photons --scores wrote; several files, such as a run's shards, are added up
    #[arg(value_name = "FILE.scores")]
    #[serde(deserialize_with = "one_or_more")]
    pub scores: Vec<PathBuf>,
    /// A factor on one of the tables that the run has derivatives for [default: 1]
    #[arg(long, value_name = "NAME:PROPERTY=FACTOR")]
    #[serde(deserialize_with = "one_or_more")]
    pub factor: Vec<Written<Scaled>>,
    /// Write each sensor's yield and its derivatives at those factors
    #[arg(long, value_name = "FILE")]
    pub yields: Option<PathBuf>,
    /// Divide each sensor's light among N bins of time, in ns
    #[arg(long, value_name = "T0:T1:N")]
    pub time_bins: Option<Written<TimeBins>>,
    /// Multiply all light by this, to match the data's exposure [default: 1]
    #[arg(long, value_name = "X")]
    pub scale: Option<f64>,
    /// Write a prepared set of splines, whose events are the photons and whose parameters are the factors
    #[arg(long, value_name = "FILE")]
    pub splines: Option<PathBuf>,
    /// Write those events' bins and weights
    #[arg(long, value_name = "FILE")]
    pub events: Option<PathBuf>,
    /// The factors that a parameter's knots span [default: 0.8:1.25, or as far as a probability allows]
    #[arg(long, value_name = "NAME:PROPERTY=LOW:HIGH")]
    #[serde(deserialize_with = "one_or_more")]
    pub range: Vec<Written<FactorRange>>,
    /// Refuse factors that leave less than this share of the effective number of photons [default: 0.1]
    #[arg(long, value_name = "SHARE")]
    pub least_share: Option<f64>,
}

/// For each parameter, the value that is given for its table, if there is one.
pub fn by_parameter<'a, T: Copy>(
    parameters: &[Parameter],
    given: impl Iterator<Item = (&'a TableName, T)>,
) -> Result<Vec<Option<T>>> {
    let mut values = vec![None; parameters.len()];
    let names: Vec<_> = parameters.iter().map(|parameter| &*parameter.name).collect();
    for (table, value) in given {
        let place =
            names.iter().position(|name| *name == table.to_string()).with_context(|| {
                format!("the run has no --derivative {table}; it has: {}", names.join(", "))
            })?;
        ensure!(values[place].replace(value).is_none(), "{table} is given twice");
    }
    Ok(values)
}

impl ReweightConfig {
    pub(crate) fn files(&self, files: &mut Files) {
        files.read(&self.scores).write(&self.yields).write(&self.splines).write(&self.events);
    }

    fn check(&self) -> Result<()> {
        let (splines, events) =
            (("--splines", self.splines.is_some()), ("--events", self.events.is_some()));
        ensure!(!self.scores.is_empty(), "name a file that navray photons --scores wrote");
        need(&[events, ("--range", !self.range.is_empty())], splines)?;
        need(&[splines], events)?;
        apart(&[splines], &[("--factor", !self.factor.is_empty())])?;
        ensure!(self.scale.is_none_or(|it| it > 0.0 && it.is_finite()), "--scale must be above 0");
        ensure!(
            self.least_share.is_none_or(|it| (0.0..=1.0).contains(&it)),
            "--least-share must be from 0 to 1"
        );
        Ok(())
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        self.check()?;
        self.reweight(device, compute, observer).map_err(|error| {
            match error.chain().any(|it| it.is::<FileError>()) {
                true => error,
                false => error.context(self.scores[0].display().to_string()),
            }
        })
    }

    fn reweight(
        &self,
        device: &Device,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        let (start, first) = (Instant::now(), RunReader::open(&self.scores[0])?);
        let (header, mut first) = (first.header.clone(), Some(first));
        let RunHeader { sensors, parameters, .. } = &header;
        let given = by_parameter(parameters, self.factor.iter().map(|it| (&it.table, it.factor)))?;
        let factors: Vec<_> = given.iter().map(|factor| factor.unwrap_or(1.0)).collect();
        let (time_bins, scale) = (self.time_bins.as_deref().copied(), self.scale.unwrap_or(1.0));
        let mut yields = Yields::new(device, *sensors as usize, time_bins, parameters, &factors)?;
        let file = YieldFile::create(self.yields.as_deref(), header.clone(), time_bins)?;
        let mut source = self
            .splines
            .as_ref()
            .map(|_| SplineSource::new(parameters, &self.range))
            .transpose()?;

        observer.begin("detected photons", None);
        let (mut photons, mut detected) = (0_u64, 0);
        let mut reach = Reach::new(parameters, self.least_share.unwrap_or(LEAST_SHARE));
        let mut beginnings = HashMap::new();
        for path in &self.scores {
            let mut reader = first.take().map_or_else(|| RunReader::open(path), Ok)?;
            let cause = format!(
                "its sensors or its derivatives are not those of {}",
                self.scores[0].display()
            );
            ensure!(reader.header == header, FileError::new(path, cause));
            let before = detected;
            while reader.photons().is_none() {
                let (arrivals, scores) = reader.read()?;
                // Runs with one seed begin alike, and their sum would claim too small an error.
                if let Some(own) =
                    arrivals.first_chunk::<BEGINNING>().filter(|_| detected == before)
                    && let Some(other) =
                        beginnings.insert(own.map(|it| (it.time.to_bits(), it.sensor)), path)
                    && own.chunk_by(|a, b| a.time == b.time).count() > BEGINNING / 4
                {
                    let cause = format!(
                        "it repeats the photons of {}; add up shards, or runs with other seeds",
                        other.display()
                    );
                    return Err(FileError::new(path, cause).into());
                }
                yields.add(&Scored {
                    arrivals: device.upload(&arrivals)?,
                    scores: device.upload(&scores)?,
                })?;
                reach.add(&arrivals, &scores);
                source.iter_mut().for_each(|source| source.add(&arrivals, &scores));
                detected += arrivals.len() as u64;
                observer.advance(arrivals.len() as u64)?;
            }
            photons = photons.saturating_add(reader.photons().unwrap_or(0));
        }
        ensure!(
            reach.simulated() > 0.0,
            FileError::new(&self.scores[0], "the run detected no light to reweight")
        );

        let yields = yields.read()?;
        let effective = reach.check(&factors, yields.total().light.effective_photons())?;
        let share = 100.0 * effective / reach.simulated();
        let summary = Summary::on(device, compute.precision)
            .with("photons", photons)
            .with("detected", detected)
            .with_text(
                "effective_photons",
                effective,
                format_args!("{effective:.1} ({share:.1}% of the run's)"),
            );
        let mut summary = file.finish(&yields, photons, scale, summary)?;
        if let (Some(source), Some(splines), Some(events)) = (source, &self.splines, &self.events) {
            summary = source
                .check(&reach, summary)?
                .with("bins", *sensors * time_bins.map_or(1, |it| it.count()));
            source.write_events(events, time_bins, scale)?;
            source.write_splines(splines, compute, observer)?;
        }
        Ok(summary
            .with_output("splines", self.splines.as_deref())
            .with_output("events", self.events.as_deref())
            .with_time(start.elapsed(), detected))
    }
}
