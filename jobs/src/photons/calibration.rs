//! The options that ask for yields and their derivatives, and their table.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use navray_io::table::{Kind, TableWriter};
use navray_light::TimeBins;
use navray_light::calibration::{
    Estimate, Parameter, RunHeader, RunWriter, Scored, Scorer, YieldTable, Yields,
};
use navray_optics::Settings;
use navray_optics::model::TableName;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::simulation::{AnyBatch, Simulation};
use crate::checks::need;
use crate::files::Files;
use crate::precision::Either;
use crate::summary::Summary;
use crate::written::{Written, one_or_more};

/// Each sensor's light, and how it depends on the optical properties.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Calibration")]
#[serde(default)]
#[non_exhaustive]
pub struct CalibrationOptions {
    /// Write each sensor's detected light with its error, summed over the run
    #[arg(long, value_name = "FILE")]
    pub yields: Option<PathBuf>,
    /// Add the derivative by the logarithm of a factor on a material's ABSLENGTH, RAYLEIGH, MIEHG or WLSABSLENGTH, or a surface's REFLECTIVITY or EFFICIENCY
    #[arg(long, value_name = "NAME:PROPERTY")]
    #[serde(deserialize_with = "one_or_more")]
    pub derivative: Vec<Written<TableName>>,
    /// Give the yields in N bins of time, in ns
    #[arg(long, value_name = "T0:T1:N")]
    pub time_bins: Option<Written<TimeBins>>,
    /// Store the detected photons, which reweight-light takes to other factors on those tables
    #[arg(long, value_name = "FILE.scores")]
    pub scores: Option<PathBuf>,
}

/// A factor on a table. It parses from `NAME:PROPERTY=FACTOR`.
#[derive(Clone, Debug)]
pub struct Scaled {
    pub(super) table: TableName,
    pub(super) factor: f64,
}

impl FromStr for Scaled {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts =
            text.rsplit_once('=').and_then(|(table, factor)| Some((table, factor.parse().ok()?)));
        let (table, factor) = parts.ok_or("give NAME:PROPERTY=FACTOR")?;
        Ok(Self { table: table.parse()?, factor })
    }
}

impl CalibrationOptions {
    pub(super) fn files(&self, files: &mut Files) {
        files.write(&self.yields).write(&self.scores);
    }

    pub(super) fn check(&self) -> Result<()> {
        let derivative = ("--derivative", !self.derivative.is_empty());
        need(
            &[derivative],
            ("--yields or --scores", self.yields.is_some() || self.scores.is_some()),
        )?;
        need(&[("--scores", self.scores.is_some())], derivative)?;
        need(&[("--time-bins", self.time_bins.is_some())], ("--yields", self.yields.is_some()))
    }

    /// Starts the files, if any is asked for, and makes `settings` give what they need.
    pub(super) fn create<'a>(
        &'a self,
        simulation: &'a Simulation,
        has_fixed_count: bool,
        settings: &mut Settings,
    ) -> Result<Option<Calibration<'a>>> {
        if self.yields.is_none() && self.scores.is_none() {
            return Ok(None);
        }
        let (device, sensors) = (simulation.device(), simulation.sensors().len());
        let names: Vec<_> = self.derivative.iter().map(|name| TableName::clone(name)).collect();
        let scorer = Scorer::new(device, &simulation.model, &names)?;
        let header = RunHeader::new(sensors, has_fixed_count, scorer.parameters());
        let time_bins = self.time_bins.as_deref().copied();
        settings.births = !names.is_empty();
        Ok(Some(Calibration {
            yields: Yields::new(
                device,
                sensors,
                time_bins,
                &header.parameters,
                &vec![1.0; names.len()],
            )?,
            file: YieldFile::create(self.yields.as_deref(), header.clone(), time_bins)?,
            stored: self
                .scores
                .as_deref()
                .map(|path| RunWriter::create(path, &header))
                .transpose()?,
            options: self,
            simulation,
            scorer,
        }))
    }
}

/// A run's yields while they are summed.
pub struct Calibration<'a> {
    options: &'a CalibrationOptions,
    simulation: &'a Simulation,
    scorer: Scorer,
    yields: Yields,
    file: YieldFile<'a>,
    stored: Option<RunWriter>,
}

impl Calibration<'_> {
    pub fn add(&mut self, batch: &AnyBatch<'_>) -> Result<()> {
        let Self { simulation, scorer, yields, stored, .. } = self;
        let take = &mut |scored: &Scored| {
            stored.iter_mut().try_for_each(|stored| stored.append(scored))?;
            yields.add(scored)
        };
        let transport = &simulation.settings.transport;
        Ok(match (&simulation.setup, batch) {
            (Either::Single(setup), Either::Single(batch)) => {
                scorer.score(setup, transport, batch, take)
            }
            (Either::Double(setup), Either::Double(batch)) => {
                scorer.score(setup, transport, batch, take)
            }
            _ => unreachable!("a batch has the precision of its setup"),
        }?)
    }

    pub fn finish(self, photons: u64, summary: Summary) -> Result<Summary> {
        self.stored.map(|stored| stored.finish(photons)).transpose()?;
        let summary = self.file.finish(&self.yields.read()?, photons, 1.0, summary)?;
        Ok(summary.with_output("scores", self.options.scores.as_deref()))
    }
}

/// The table of yields, if one is asked for, and what the summary says of them.
pub struct YieldFile<'a> {
    file: Option<(&'a Path, TableWriter)>,
    header: RunHeader,
    time_bins: Option<TimeBins>,
}

impl<'a> YieldFile<'a> {
    pub fn create(
        path: Option<&'a Path>,
        header: RunHeader,
        time_bins: Option<TimeBins>,
    ) -> Result<Self> {
        let named = |prefix| header.parameters.iter().map(move |it| format!("{prefix}{}", it.name));
        let columns = [
            Kind::I32.named(["sensor"]),
            Kind::F64.named(time_bins.iter().flat_map(|_| ["time_from", "time_to"])),
            Kind::F64.named(["yield", "error"]),
            Kind::F64.named(named("d_").chain(named("error_d_"))),
        ];
        let create = |path| TableWriter::create(path, columns.concat()).map(|table| (path, table));
        Ok(Self { file: path.map(create).transpose()?, header, time_bins })
    }

    /// Writes the yields of a run of so many photons, times `scale`.
    pub fn finish(
        self,
        yields: &YieldTable,
        photons: u64,
        scale: f64,
        summary: Summary,
    ) -> Result<Summary> {
        let Self { file, header, time_bins } = self;
        let fixed = header.has_fixed_count.then_some(photons);
        let pair = |it: &Estimate| [scale * it.value, scale * it.error(fixed)];
        let (path, bins) =
            (file.as_ref().map(|file| file.0), time_bins.map_or(1, |it| it.count() as usize));
        if let Some((_, mut table)) = file {
            table.append(header.sensors as usize * bins, |row, cells| {
                let (sensor, bin) = (row / bins, (row % bins) as u32);
                let own = yields.of_sensor(sensor, time_bins.map(|_| bin));
                cells.integer(sensor as u64).reals(time_bins.iter().flat_map(|it| it.edges(bin)));
                let derivatives = |k: usize| own.derivatives.iter().map(move |it| pair(it)[k]);
                cells.reals(pair(&own.light)).reals(derivatives(0)).reals(derivatives(1)).end_row();
            })?;
            table.finish()?;
        }

        let total = yields.total();
        let fact = |[value, error]: [f64; 2]| json!({"value": value, "error": error});
        let text = |[value, error]: [f64; 2]| format!("{value:.2} ± {error:.2}");
        let named = || {
            header
                .parameters
                .iter()
                .map(|Parameter { name, .. }| name)
                .zip(total.derivatives.iter().map(pair))
        };
        let facts: Map<_, _> = named().map(|(name, it)| (name.clone(), fact(it))).collect();
        let lines: Vec<_> = named().map(|(name, it)| format!("{name}: {}", text(it))).collect();
        let outside = time_bins.map(|_| scale * yields.outside_bins().light.value);
        Ok(summary
            .with_text("total_yield", fact(pair(&total.light)), text(pair(&total.light)))
            .with_text("derivatives", facts, lines.join("\n"))
            .with_text(
                "yield_outside_bins",
                outside,
                outside.map_or(String::new(), |it| format!("{it:.2}")),
            )
            .with_output("yields", path))
    }
}
