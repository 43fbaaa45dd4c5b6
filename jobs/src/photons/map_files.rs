//! The options that ask for a map's files, and the files while they are written.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use navray_draw::report::{MapSurvey, Page};
use navray_io::files::Output;
use navray_io::table::{Kind, TableWriter};
use navray_light::map::{Entry, MapRow, MapSettings};
use navray_navigation::Status;
use navray_optics::Sensor;
use navray_optics::files::sensor_table;
use serde::{Deserialize, Serialize};

use crate::checks::need;
use crate::faults::too_many_faults;
use crate::summary::Summary;

/// The files that a map is written to.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(about = None, long_about = None, next_help_heading = "Output")]
#[serde(default)]
#[non_exhaustive]
pub struct MapOutputs {
    /// Write the visibility, its error and the earliest time of each voxel and sensor that saw light
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// The layout of that file
    #[arg(long, value_enum, default_value_t)]
    pub format: MapFormat,
    /// Write their visibilities in each of the --time-bins that saw light
    #[arg(long, value_name = "FILE")]
    pub times: Option<PathBuf>,
    /// Write each voxel's middle, its photons, and its visibility by all sensors
    #[arg(long, value_name = "FILE")]
    pub totals: Option<PathBuf>,
    /// Write each sensor's number, name, position, placement, copy number and path
    #[arg(long, value_name = "FILE")]
    pub sensors: Option<PathBuf>,
    /// Write slices of the map, as one self-contained HTML page
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

/// The layout of a map's file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MapFormat {
    /// CSV, Parquet or ROOT, by the name's ending
    #[default]
    Table,
    /// LArSoft's tree PhotonLibraryData, in a ROOT file
    Larsoft,
}

impl MapOutputs {
    /// Each file that is asked for, with its key in the summary.
    pub(super) fn paths(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let all = [
            ("out", &self.out),
            ("times", &self.times),
            ("totals", &self.totals),
            ("sensor_file", &self.sensors),
            ("report", &self.report),
        ];
        all.into_iter().filter_map(|(key, path)| Some((key, path.as_deref()?)))
    }
}

/// Files that appear only when they are finished, and what the summary says of their rows.
pub struct MapFiles<'a> {
    options: &'a MapOutputs,
    settings: &'a MapSettings,
    /// Those of `out`, `times`, `totals` and `sensors`.
    tables: [Option<TableWriter>; 4],
    report: Option<(Output, MapSurvey)>,
    sensors: u32,
    /// Whether a row for the last sensor is still needed; LArSoft counts its channels by it.
    lacks_last_sensor: bool,
    /// The voxels that had photons, those photons, and the sum of their visibilities.
    filled: u64,
    photons: u64,
    visibility: f64,
    pairs: u64,
    statuses: [u64; 16],
}

impl<'a> MapFiles<'a> {
    /// `has_end` tells whether the run has the last voxel.
    pub fn create(
        options: &'a MapOutputs,
        settings: &'a MapSettings,
        sensors: &[Sensor],
        has_end: bool,
    ) -> Result<Self> {
        let is_larsoft = options.format == MapFormat::Larsoft;
        need(&[("--format", is_larsoft)], ("--out", options.out.is_some()))?;
        let table = |path: &Option<PathBuf>, middle: &[Vec<(String, Kind)>], last: &[&str]| {
            let light = [
                Kind::F64.named(["visibility"]),
                Kind::F32.named(["error"].iter().chain(last).copied()),
            ];
            let columns = [&[Kind::I32.named(["voxel"])], middle, &light].concat().concat();
            path.as_deref().map(|path| TableWriter::create(path, columns)).transpose()
        };
        let sensor = || Kind::I32.named(["sensor"]);
        let out = match &options.out {
            Some(path) if is_larsoft => {
                let columns =
                    [Kind::I32.named(["Voxel", "OpChannel"]), Kind::F32.named(["Visibility"])];
                Some(TableWriter::create_tree(path, "PhotonLibraryData", columns.concat())?)
            }
            path => table(path, &[sensor()], &["earliest_time"])?,
        };
        let tables = [
            out,
            table(&options.times, &[sensor(), Kind::F64.named(["time_from", "time_to"])], &[])?,
            table(
                &options.totals,
                &[Kind::F64.named(["x", "y", "z"]), Kind::U64.named(["photons"])],
                &["earliest_time"],
            )?,
            options.sensors.as_ref().map(|path| sensor_table(path, sensors)).transpose()?,
        ];
        let report =
            options.report.as_deref().map(|path| Output::create_as(path, &[".html", ".htm"]));
        let survey = || MapSurvey::new(settings.grid.ends(), settings.grid.voxels());
        Ok(Self {
            options,
            settings,
            tables,
            report: report.transpose()?.map(|output| (output, survey())),
            sensors: sensors.len() as u32,
            lacks_last_sensor: is_larsoft && has_end,
            filled: 0,
            photons: 0,
            visibility: 0.0,
            pairs: 0,
            statuses: [0; 16],
        })
    }

    /// Those of the rows so far.
    pub fn photons(&self) -> u64 {
        self.photons
    }

    pub fn append(&mut self, rows: &[MapRow]) -> Result<()> {
        let (grid, time_bins, format) =
            (self.settings.grid, self.settings.time_bins, self.options.format);
        for row in rows {
            match row.entry() {
                Entry::Sensor(sensor) => {
                    self.pairs += 1;
                    self.lacks_last_sensor &= sensor + 1 != self.sensors;
                }
                Entry::Voxel => {
                    (self.filled, self.photons) =
                        (self.filled + 1, self.photons.saturating_add(row.photons));
                    self.visibility += row.visibility;
                    self.report
                        .iter_mut()
                        .for_each(|it| it.1.add(grid.indices(row.voxel), row.visibility));
                }
                Entry::Status(status) => self.statuses[status as usize] += row.photons,
                Entry::TimeBin(..) => {}
            }
        }
        for (number, table) in self.tables[..3].iter_mut().enumerate() {
            let Some(table) = table else { continue };
            table.append(rows.len(), |place, cells| {
                let row @ MapRow { voxel, visibility, error, earliest, photons, .. } = rows[place];
                match (number, row.entry()) {
                    (0, Entry::Sensor(sensor)) if format == MapFormat::Larsoft => {
                        cells.integer(voxel).integer(sensor).real(visibility as f32)
                    }
                    (0, Entry::Sensor(sensor)) => cells
                        .integer(voxel)
                        .integer(sensor)
                        .real(visibility)
                        .reals([error, earliest]),
                    (1, Entry::TimeBin(sensor, bin)) => {
                        let edges = time_bins.map_or([f64::NAN; 2], |bins| bins.edges(bin));
                        cells
                            .integer(voxel)
                            .integer(sensor)
                            .reals(edges)
                            .real(visibility)
                            .real(error)
                    }
                    (2, Entry::Voxel) => {
                        cells.integer(voxel).reals(grid.point(voxel, [0.5; 3])).integer(photons);
                        cells.real(visibility).real(error);
                        if earliest.is_nan() { cells.missing() } else { cells.real(earliest) }
                    }
                    _ => return,
                }
                .end_row();
            })?;
        }
        Ok(())
    }

    pub fn finish(
        mut self,
        geometry: &str,
        summary: Summary,
        mut warnings: Vec<String>,
    ) -> Result<Summary> {
        if let Some(tree) = self.tables[0].as_mut().filter(|_| self.lacks_last_sensor) {
            let (voxel, sensor) = (self.settings.grid.count() - 1, self.sensors - 1);
            tree.append(1, |_, cells| {
                cells.integer(voxel).integer(sensor).real(0.0_f32).end_row()
            })?;
        }
        self.tables.into_iter().flatten().try_for_each(TableWriter::finish)?;
        if let Some((mut output, survey)) = self.report {
            let page = Page::light_map(geometry, &survey)
                .with_fact("photons per voxel", self.settings.photons_per_voxel)
                .with_fact("sensors", self.sensors);
            output.append(page.html().as_bytes())?;
            output.finish()?;
        }

        if self.photons > 0 && self.pairs == 0 {
            warnings.push("no sensor saw any light; check the wavelength, and that the box is where light can leave".into());
        }
        let unusual = Status::ALL.iter().map(|&status| (status, self.statuses[status as usize]));
        let usual = self.photons.saturating_sub(self.statuses.iter().sum());
        // Transport leaves a photon alive only at the limit on its flags.
        let name =
            |status: Status| if status == Status::Alive { "max_steps" } else { status.name() };
        let mean = self.visibility / self.filled.max(1) as f64;
        let summary = summary
            .with_warnings("warnings", &warnings)
            .with("filled_voxels", self.filled)
            .with("photons", self.photons)
            .with_counts(
                "unfinished_photons",
                unusual.clone().map(|(status, count)| (name(status), count)),
            )
            .with("sensors", self.sensors)
            .with("pairs", self.pairs)
            .with_text("mean_visibility", mean, format_args!("{mean:.4e}"))
            .with_failure(too_many_faults("photons", unusual.chain([(Status::Stopped, usual)])));
        Ok(self
            .options
            .paths()
            .fold(summary, |summary, (key, path)| summary.with_output(key, Some(path))))
    }
}
