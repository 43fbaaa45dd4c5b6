//! A detector's resolution against momentum and direction, as a table and a page.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use navray_device::Device;
use navray_draw::report::{Page, ResolutionRow};
use navray_fit::resolution::{Resolution, Scanner};
use navray_geometry::Detector;
use navray_io::files::Output;
use navray_io::table::{Kind, TableWriter};
use navray_navigation::files::read_resolutions;
use navray_navigation::generator::Values;
use serde::{Deserialize, Serialize};

use super::physics::Physics;
use crate::analysis::aligned;
use crate::compute::Compute;
use crate::detector::DetectorFiles;
use crate::files::Files;
use crate::observer::Observer;
use crate::precision::Precision;
use crate::summary::Summary;
use crate::written::{Written, list, numbers};

const COLUMNS: [&str; 11] = [
    "pt",
    "eta",
    "sigma_d0",
    "sigma_z0",
    "sigma_phi",
    "sigma_theta",
    "sigma_qop",
    "sigma_pt",
    "sigma_pt_over_pt",
    "measurements",
    "fitted",
];
const MOST_POINTS: usize = 10_000;
const MOST_AZIMUTHS: u32 = 100_000;
/// A longer table would flood a terminal.
const MOST_SHOWN: usize = 40;

/// The options of `navray scan resolution`.
#[derive(Args, Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ResolutionConfig {
    /// The detector.
    #[command(flatten)]
    #[serde(flatten)]
    pub detector: DetectorFiles,
    /// Transverse momenta: a list such as 1,10,100, or a range such as 1:100, in equal ratios [default: 1,10,100]
    #[arg(long, value_name = "VALUES")]
    pub pt: Option<Written<Values>>,
    /// Pseudorapidities: a list, or a range in equal steps [default: 0:3]
    #[arg(long, value_name = "VALUES")]
    pub eta: Option<Written<Values>>,
    /// The number of values in a range
    #[arg(long, value_name = "N", default_value_t = Self::default().points)]
    pub points: usize,
    /// The tracks that each point is averaged over, of both charges and spread evenly in azimuth
    #[arg(long, value_name = "N", default_value_t = Self::default().azimuths)]
    pub azimuths: u32,
    /// Where they start; the perigee is to the line through it along z [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>)]
    #[serde(deserialize_with = "list")]
    pub vertex: Option<[f64; 3]>,
    /// The sensors' resolutions in loc0 and loc1
    #[arg(long, value_name = "LOC0,LOC1", value_parser = numbers::<2>)]
    #[serde(deserialize_with = "list")]
    pub smear: Option<[f64; 2]>,
    /// A table of sigma0,sigma1 by volume, acts_volume or layer, which overrides --smear. A strip
    /// or a wire leaves sigma1 empty
    #[arg(long, value_name = "FILE")]
    pub resolutions: Option<PathBuf>,
    /// What acts on the tracks.
    #[command(flatten)]
    #[serde(flatten)]
    pub physics: Physics,
    /// Write pt,eta, the errors sigma_d0,sigma_z0,sigma_pt and others, and the share that could be fitted
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub out: Option<PathBuf>,
    /// Write the result, with plots, as one self-contained HTML page
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    pub report: Option<PathBuf>,
}

impl Default for ResolutionConfig {
    fn default() -> Self {
        Self {
            detector: DetectorFiles::default(),
            pt: None,
            eta: None,
            points: 13,
            azimuths: 200,
            vertex: None,
            smear: None,
            resolutions: None,
            physics: Physics::default(),
            out: None,
            report: None,
        }
    }
}

impl ResolutionConfig {
    pub(crate) fn files(&self, files: &mut Files) {
        self.detector.files(files);
        self.physics.files(files);
        files.read(&self.resolutions).write(&self.out).write(&self.report);
    }

    /// It is too little work for a GPU, and always in `f64`.
    pub(crate) fn run(
        &self,
        device: &Device,
        _: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        ensure!(
            (2..=MOST_POINTS).contains(&self.points),
            "--points must be from 2 to {MOST_POINTS}"
        );
        ensure!(
            (1..=MOST_AZIMUTHS).contains(&self.azimuths),
            "--azimuths must be from 1 to {MOST_AZIMUTHS}"
        );
        let (usual_pt, usual_eta) =
            (Values::OneOf(vec![1.0, 10.0, 100.0]), Values::Between(0.0, 3.0));
        let pts =
            self.grid(self.pt.as_deref().unwrap_or(&usual_pt), [1e-4, 1e5]).context("--pt")?;
        let etas =
            self.grid(self.eta.as_deref().unwrap_or(&usual_eta), [-10.0, 10.0]).context("--eta")?;
        let count = pts.len() * etas.len();
        ensure!(
            count <= MOST_POINTS,
            "--pt and --eta make {count} points, and the limit is {MOST_POINTS}"
        );

        let detector = self.detector.open()?;
        let (settings, vertex) =
            (self.physics.settings(&detector)?, self.vertex.unwrap_or_default());
        let scanner =
            Scanner::new(device, &detector, settings, self.sigmas(&detector)?, vertex.into())?;
        let table =
            self.out.as_deref().map(|path| TableWriter::create(path, Kind::F64.named(COLUMNS)));
        let page = self.report.as_deref().map(|path| Output::create_as(path, &[".html", ".htm"]));
        let (table, page) = (table.transpose()?, page.transpose()?);

        observer.begin("points", Some(count as u64));
        let (start, mut points) = (Instant::now(), Vec::new());
        for (&pt, &eta) in pts.iter().flat_map(|pt| etas.iter().map(move |eta| (pt, eta))) {
            points.push(scanner.at(pt, eta, self.azimuths)?);
            observer.advance(1)?;
        }
        let rows: Vec<_> = points.iter().map(cells).collect();
        if let Some(mut table) = table {
            table.append(rows.len(), |row, cells| cells.reals(rows[row]).end_row())?;
            table.finish()?;
        }
        if let Some(mut page) = page {
            page.append(self.page(&detector, &points).html().as_bytes())?;
            page.finish()?;
        }
        let object = |row: &[f64; 11]| -> serde_json::Map<_, _> {
            COLUMNS.iter().zip(row).map(|(&name, &value)| (name.into(), value.into())).collect()
        };
        let is_shown = count <= MOST_SHOWN || self.out.is_none() && self.report.is_none();
        let text = if is_shown { as_text(&points) } else { format!("{count} points") };
        let none = points.iter().all(|point| point.fitted == 0.0);
        Ok(Summary::on(device, Precision::F64)
            .with_text("resolution", Vec::from_iter(rows.iter().map(object)), text)
            .with_time(start.elapsed(), count as u64)
            .with_output("out", self.out.as_deref())
            .with_output("report", self.report.as_deref())
            .with_failure(
                none.then(|| "at no point do tracks have enough measurements to be fitted".into()),
            ))
    }

    /// The values in rising order. A range has equal ratios if the `limits` are positive.
    fn grid(&self, values: &Values, limits: [f64; 2]) -> Result<Vec<f64>> {
        let mut grid = match *values {
            Values::OneOf(ref list) => list.clone(),
            Values::Between(low, high) => vec![low, high],
            _ => bail!("give a list or a range"),
        };
        let [least, most] = limits;
        if let Some(value) = grid.iter().find(|value| !(least..=most).contains(*value)) {
            bail!("values must be from {least} to {most}, but one is {value}");
        }
        if let Values::Between(low, high) = *values {
            let inner = (1..self.points - 1).map(|point| point as f64 / (self.points - 1) as f64);
            let value = |share: f64| match least > 0.0 {
                true => low * navray_core::Real::exp(share * navray_core::Real::ln(high / low)),
                false => low + share * (high - low),
            };
            // Round values are then exact.
            grid.extend(inner.map(|share| (value(share) * 1e10).round() / 1e10));
        }
        grid.sort_by(f64::total_cmp);
        grid.dedup();
        Ok(grid)
    }

    fn sigmas(&self, detector: &Detector) -> Result<Vec<[f64; 2]>> {
        let is_sound = self.smear.iter().flatten().all(|sigma| (1e-9..=1e6).contains(sigma));
        ensure!(is_sound, "--smear must be from 1e-9 to 1e6; strips and wires need --resolutions");
        match (&self.resolutions, self.smear) {
            (Some(path), usual) => Ok(read_resolutions(path, detector, usual)?),
            (None, Some(usual)) => Ok(vec![usual; detector.surface_count() as usize]),
            (None, None) => bail!("say how well the sensors measure: --smear or --resolutions"),
        }
    }

    fn page(&self, detector: &Detector, points: &[Resolution]) -> Page {
        let row = |&Resolution {
                       pt,
                       eta,
                       sigmas: [d0, z0, ..],
                       relative_pt,
                       measurements,
                       fitted,
                       ..
                   }: &Resolution| {
            ResolutionRow { pt, eta, d0, z0, relative_pt, measurements, fitted }
        };
        let Physics { field, species, no_material, .. } = &self.physics;
        let sensors = match (&self.resolutions, self.smear) {
            (Some(path), _) => path.display().to_string(),
            (_, usual) => usual.map_or(String::new(), |[a, b]| format!("{a} and {b}")),
        };
        let particle = match species.custom_particle {
            Some([mass, charge]) => format!("{mass} GeV, {charge} e"),
            None => format!("PDG code {}", species.particle.unwrap_or(13)),
        };
        Page::resolution(detector, &Vec::from_iter(points.iter().map(row)))
            .with_fact("field", field.text())
            .with_fact("sensors' resolutions", sensors)
            .with_fact("particle", particle)
            .with_fact("material", if *no_material { "ignored" } else { "included" })
            .with_fact("vertex", format_args!("{:?} mm", self.vertex.unwrap_or_default()))
            .with_fact("tracks at each point", self.azimuths)
    }
}

fn cells(point: &Resolution) -> [f64; 11] {
    let Resolution { pt, eta, sigmas: [d0, z0, phi, theta, qop], relative_pt, .. } = *point;
    [
        pt,
        eta,
        d0,
        z0,
        phi,
        theta,
        qop,
        relative_pt * pt,
        relative_pt,
        point.measurements,
        point.fitted,
    ]
}

fn as_text(points: &[Resolution]) -> String {
    let headings = ["pT [GeV]", "eta", "d0 [um]", "z0 [um]", "pT [%]", "measurements", "fitted"];
    let row = |it: &Resolution| {
        let (pt, eta) = (format!("{:.3}", it.pt), format!("{:.3}", it.eta));
        let errors =
            [(1e3 * it.sigmas[0], 1), (1e3 * it.sigmas[1], 1), (100.0 * it.relative_pt, 3)];
        let others = errors.into_iter().chain([(it.measurements, 1), (it.fitted, 2)]);
        let text = |(value, decimals): (f64, usize)| {
            if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") }
        };
        [pt, eta].into_iter().chain(others.map(text)).collect()
    };
    aligned(&Vec::from_iter(
        [headings.map(String::from).into()].into_iter().chain(points.iter().map(row)),
    ))
}
