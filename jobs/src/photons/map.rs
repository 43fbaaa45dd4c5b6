//! The share of each voxel's light that each sensor detects.

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use navray_device::Device;
use navray_light::TimeBins;
use navray_light::map::{Checkpoint, Description, Grid, MapRow, MapSettings, Mapper, Spectrum};
use navray_optics::{PhotonGeometry, builtin};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::map_files::{MapFiles, MapOutputs};
use super::physics::Physics;
use super::simulation::{Simulation, open_geometry};
use super::source::Wavelengths;
use crate::checks::{at_most_one, need};
use crate::compute::Compute;
use crate::files::Files;
use crate::observer::Observer;
use crate::shard::Shard;
use crate::summary::Summary;
use crate::written::{Written, numbers, one_or_more};
use crate::{either, map_either};

const CHECKPOINT_SECONDS: f64 = 30.0;
/// A part is saved sooner if it has this many rows.
const PART_ROWS: usize = 1 << 20;
const USUAL_WAVELENGTH: f64 = 420.0;

/// The options of `navray map`.
#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MapConfig {
    /// A GDML file, a mesh scene (.json), or tank, the built-in example [default: tank]
    pub geometry: Option<PathBuf>,
    /// Add to a GDML geometry's optical properties, surfaces and sensors, or replace them
    #[arg(long, value_name = "FILE.yaml")]
    pub optics: Option<PathBuf>,
    /// The box to map, in mm
    #[arg(long = "box", value_name = "X0:X1,Y0:Y1,Z0:Z1")]
    pub r#box: Option<Written<Ends>>,
    /// The voxels along each axis; x runs fastest in their numbers
    #[arg(long, value_name = "NX,NY,NZ")]
    pub voxels: Option<Written<Voxels>>,
    /// The photons that start in each voxel, uniformly and in all directions
    #[arg(long, value_name = "N")]
    pub photons_per_voxel: Option<u64>,
    /// Start them only in this logical volume or placement, and not in its daughters; * matches any text
    #[arg(long, value_name = "VOLUME")]
    #[serde(deserialize_with = "one_or_more")]
    pub inside: Vec<String>,
    /// Their wavelength, or a range such as 350:550 [default: 420]
    #[arg(long, value_name = "NM")]
    pub wavelength: Option<Written<Wavelengths>>,
    /// Or give them the scintillation spectrum of this material
    #[arg(long, value_name = "MATERIAL")]
    pub scintillator: Option<String>,
    /// Or that of a table of wavelength,intensity in nm, or of energy,intensity in eV
    #[arg(long, value_name = "FILE")]
    pub spectrum: Option<PathBuf>,
    /// The bins of the histograms of time, in ns
    #[arg(long, value_name = "T0:T1:N")]
    pub time_bins: Option<Written<TimeBins>>,
    /// Take only the Ith of N equal parts of the voxels, from 0; joined, the parts' rows are the whole map's
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Written<Shard>>,
    /// Keep finished voxels in this folder, and take up those that earlier runs or shards left there
    #[arg(long, value_name = "FOLDER")]
    pub checkpoint: Option<PathBuf>,
    /// The time between two savings [default: 30]
    #[arg(long, value_name = "SECONDS")]
    pub checkpoint_every: Option<f64>,
    /// The files to write.
    #[command(flatten)]
    #[serde(flatten)]
    pub output: MapOutputs,
    /// What happens to the photons.
    #[command(flatten)]
    #[serde(flatten)]
    pub physics: Physics,
}

/// The two ends of a box along each axis. It parses from `X0:X1,Y0:Y1,Z0:Z1`.
#[derive(Clone, Copy, Debug)]
pub struct Ends([[f64; 2]; 3]);

impl FromStr for Ends {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A saved job's list of pairs comes with commas alone.
        let are_pairs =
            !text.contains(':') || text.split(',').all(|pair| pair.split(':').count() == 2);
        match numbers(&text.replace(':', ",")) {
            Ok([a, b, c, d, e, f]) if are_pairs => Ok(Self([[a, b], [c, d], [e, f]])),
            _ => Err("give X0:X1,Y0:Y1,Z0:Z1"),
        }
    }
}

/// The number of voxels along each axis. It parses from `NX,NY,NZ`.
#[derive(Clone, Copy, Debug)]
pub struct Voxels([u32; 3]);

impl FromStr for Voxels {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let counts: Option<Vec<_>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
        counts
            .and_then(|it| it.try_into().ok())
            .map(Self)
            .ok_or("give three whole numbers, NX,NY,NZ")
    }
}

/// A checksum of all that is written to it.
#[derive(Default)]
struct Fingerprint(flate2::Crc);

impl Write for Fingerprint {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.update(text.as_bytes());
        Ok(())
    }
}

impl MapConfig {
    fn geometry(&self) -> &Path {
        self.geometry.as_deref().unwrap_or(Path::new(builtin::TANK))
    }

    pub(crate) fn files(&self, files: &mut Files) {
        files.read([self.geometry()]).read(&self.optics).read(&self.spectrum);
        files.write(self.output.paths().map(|(_, path)| path));
        self.physics.files(files);
    }

    fn check(&self) -> Result<MapSettings> {
        let (checkpoint, bins) = (
            ("--checkpoint", self.checkpoint.is_some()),
            ("--time-bins", self.time_bins.is_some()),
        );
        let (Some(ends), Some(voxels), Some(photons)) =
            (&self.r#box, &self.voxels, self.photons_per_voxel)
        else {
            anyhow::bail!("a map needs --box, --voxels and --photons-per-voxel");
        };
        ensure!(
            checkpoint.1 || self.output.paths().next().is_some(),
            "a map needs --out, or a --checkpoint to keep it in"
        );
        at_most_one(&[
            ("--wavelength", self.wavelength.is_some()),
            ("--scintillator", self.scintillator.is_some()),
            ("--spectrum", self.spectrum.is_some()),
        ])?;
        need(&[("--times", self.output.times.is_some())], bins)?;
        need(&[bins], ("--times or --checkpoint", self.output.times.is_some() || checkpoint.1))?;
        need(&[("--checkpoint-every", self.checkpoint_every.is_some())], checkpoint)?;
        ensure!(
            self.checkpoint_every.is_none_or(|it| it >= 0.0),
            "--checkpoint-every must be 0 or more"
        );
        let mut settings = MapSettings::new(Grid::new(ends.0, voxels.0)?, photons);
        settings.time_bins = self.time_bins.as_deref().copied();
        let [blue, red] = self.wavelength.as_deref().map_or([USUAL_WAVELENGTH; 2], |range| range.0);
        settings.spectrum =
            self.spectrum.as_deref().map_or(Ok(Spectrum::between(blue, red)), Spectrum::read)?;
        Ok(settings)
    }

    pub(crate) fn run(
        &self,
        device: &Device,
        compute: &Compute,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        let mut settings = self.check()?;
        let geometry = open_geometry(self.geometry(), self.optics.as_deref())?;
        let simulation =
            Simulation::new(device, compute.precision, &geometry, &self.physics, compute.seed)?;
        (settings.transport, settings.batch_size) =
            (simulation.settings.transport, self.physics.batch_size);
        if let Some(name) = &self.scintillator {
            settings.spectrum =
                Spectrum::of_scintillator(&simulation.model, name).context("--scintillator")?;
        }
        for pattern in &self.inside {
            either!(&simulation.setup, |setup| settings.confine(&geometry, setup, pattern))
                .context("--inside")?;
        }
        let mapper = map_either!(&simulation.setup, |setup| {
            Mapper::new(setup, &settings).with_context(|| geometry.name().to_owned())?
        });
        let mut warnings = simulation.warnings().to_vec();
        warnings.extend(self.doubtful_wavelength(&simulation));

        let count = settings.grid.count();
        let rows = self.shard.as_ref().map_or(0..count.into(), |shard| shard.rows(count.into()));
        let voxels = rows.start as u32..rows.end as u32;
        let mut files =
            MapFiles::create(&self.output, &settings, simulation.sensors(), voxels.end == count)?;
        let open = |folder| {
            Checkpoint::open(folder, &self.describe(&geometry, &simulation, &settings, compute))
        };
        let checkpoint = self.checkpoint.as_deref().map(open).transpose()?;
        let plan =
            checkpoint.as_ref().map_or(vec![(voxels.clone(), None)], |it| it.plan(voxels.clone()));

        observer.begin("voxels", Some(voxels.len() as u64));
        let (start, mut resumed, mut simulated) = (Instant::now(), 0, 0);
        for (range, part) in plan {
            if let Some((checkpoint, part)) = checkpoint.as_ref().zip(part) {
                files.append(&checkpoint.read(&part, &range)?)?;
                resumed += range.len();
                observer.advance(range.len() as u64)?;
                continue;
            }
            let seconds = self.checkpoint_every.unwrap_or(CHECKPOINT_SECONDS);
            let (mut unsaved, before) = (Unsaved::of(range.clone(), seconds), files.photons());
            let take = |rows: &[MapRow], next: u32| {
                let added = next - unsaved.voxels.end;
                unsaved.add(checkpoint.as_ref(), rows, next)?;
                files.append(rows)?;
                observer.advance(added.into())
            };
            either!(&mapper, |mapper| mapper.run(range, take))?;
            simulated += files.photons() - before;
        }
        let region =
            if self.inside.is_empty() { "the world".into() } else { self.inside.join(" or ") };
        ensure!(
            files.photons() > 0 || voxels.len() < count as usize,
            "{}: no photon was born, since no point that was tried in the box is in {region}, outside its daughters",
            geometry.name()
        );

        let summary = Summary::on(device, compute.precision)
            .with("rules", simulation.model.rules().name())
            .with("voxels", voxels.len())
            .with("resumed_voxels", checkpoint.map(|_| resumed));
        let summary = files.finish(geometry.name(), summary, warnings)?;
        Ok(summary
            .with_output("checkpoint", self.checkpoint.as_deref())
            .with_time(start.elapsed(), simulated))
    }

    /// The warning for the default light in a detector whose scintillators make none like it.
    fn doubtful_wavelength(&self, simulation: &Simulation) -> Option<String> {
        let materials = simulation.model.materials().iter();
        let spectra = materials
            .flat_map(|it| &it.scintillation.components)
            .filter_map(|it| it.spectrum.as_ref());
        let ranges: Vec<_> = spectra.map(|spectrum| spectrum.range()).collect();
        let is_default =
            self.wavelength.is_none() && self.scintillator.is_none() && self.spectrum.is_none();
        let is_foreign =
            ranges.iter().all(|&[blue, red]| !(blue..=red).contains(&USUAL_WAVELENGTH));
        (is_default && is_foreign && !ranges.is_empty()).then(|| {
            format!("this map is for light of {USUAL_WAVELENGTH} nm, which no scintillator here makes; see --scintillator")
        })
    }

    /// All that the rows depend on. It leaves out the names of files, which may be copies.
    fn describe(
        &self,
        geometry: &PhotonGeometry,
        simulation: &Simulation,
        settings: &MapSettings,
        compute: &Compute,
    ) -> Description {
        let mut settings = settings.clone();
        settings.batch_size = None;
        let (model, version) = (&simulation.model, env!("CARGO_PKG_VERSION"));
        let (mut sum, optics) =
            (Fingerprint::default(), (model.rules(), model.materials(), model.surfaces()));
        let _ = write!(sum, "{:?}", (version, compute.precision, &settings, optics));
        let _ = match geometry {
            PhotonGeometry::World(world) => {
                write!(sum, "{:?}", (world.top, &world.volumes, &world.borders))
            }
            PhotonGeometry::Scene(scene) => write!(sum, "{:?}", scene.assembly()),
            other => write!(sum, "{other:?}"),
        };
        let names: Vec<_> = simulation.sensors().iter().map(|sensor| &sensor.placement).collect();
        let facts = json!({
            "navray": version,
            "box": settings.grid.ends(),
            "voxels": settings.grid.voxels(),
            "photons_per_voxel": settings.photons_per_voxel,
            "inside": self.inside,
            "wavelength": self.wavelength,
            "scintillator": self.scintillator,
            "time_bins": self.time_bins,
            "seed": compute.seed,
            "precision": compute.precision,
            "weighted": !settings.transport.weighting.is_plain(),
            "max_steps": self.physics.max_steps,
            "sensors": names,
        });
        Description {
            fingerprint: sum.0.sum(),
            settings: facts.as_object().cloned().unwrap_or_default(),
        }
    }
}

/// The rows since a checkpoint's last part.
struct Unsaved {
    rows: Vec<MapRow>,
    voxels: Range<u32>,
    /// The end of the voxels that are being mapped.
    end: u32,
    since: Instant,
    seconds: f64,
}

impl Unsaved {
    fn of(voxels: Range<u32>, seconds: f64) -> Self {
        Self {
            rows: Vec::new(),
            voxels: voxels.start..voxels.start,
            end: voxels.end,
            since: Instant::now(),
            seconds,
        }
    }

    fn add(&mut self, checkpoint: Option<&Checkpoint>, rows: &[MapRow], next: u32) -> Result<()> {
        self.voxels.end = next;
        let Some(checkpoint) = checkpoint else { return Ok(()) };
        self.rows.extend_from_slice(rows);
        let is_due = next == self.end
            || self.rows.len() >= PART_ROWS
            || self.since.elapsed().as_secs_f64() >= self.seconds;
        if is_due && !self.voxels.is_empty() {
            checkpoint.write(std::mem::replace(&mut self.voxels, next..next), &self.rows)?;
            self.rows.clear();
            self.since = Instant::now();
        }
        Ok(())
    }
}
