//! Optical photons through a detector, from a source that other programs can reproduce.

use std::path::{Path, PathBuf};
use std::time::Duration;

use navray_core::{Random, Real};
use navray_device::Device;
use navray_io::files::{Content, FileError, json};
use navray_navigation::Status;
use navray_optics::files::OpticsFile;
use navray_optics::{
    Beam, Flag, OpticksPhoton, PhotonError, PhotonGeometry, Photons, Rules, Settings, Setup,
    Simulation, Source, TransportSettings, builtin,
};
use rayon::prelude::*;
use serde::Deserialize;

use crate::{BenchResult, Timing};

/// Enough for means within a few percent. The host counts their tests, whatever the device.
const COUNTED_PHOTONS: usize = 20_000;

/// A geometry with its light.
#[derive(Clone, Debug)]
pub struct Case {
    name: String,
    geometry: PathBuf,
    optics: Option<PathBuf>,
    rules: Option<Rules>,
    max_interactions: u32,
    beam: Beam,
    beam_seed: u64,
}

/// A case's file may hold more, such as another program's results.
#[derive(Deserialize)]
struct CaseFile {
    geometry: PathBuf,
    optics: Option<PathBuf>,
    rules: Option<String>,
    max_interactions: u32,
    source: SourceFields,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceFields {
    seed: u64,
    pos: [f64; 3],
    axis: [f64; 3],
    radius: f64,
    cos_min: f64,
    pol_turns: Option<f64>,
    wavelength_nm: [f64; 2],
}

impl Case {
    /// Light of 400 to 500 nm from the middle of the built-in tank.
    pub fn builtin() -> Self {
        let mut beam = Beam::default();
        beam.wavelengths = [400.0, 500.0];
        let (name, geometry) = (builtin::TANK.into(), builtin::TANK.into());
        Self {
            name,
            geometry,
            optics: None,
            rules: None,
            max_interactions: 1000,
            beam,
            beam_seed: 1,
        }
    }

    /// Reads a JSON file, whose name is the case's. Its paths are relative to it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let CaseFile { geometry, optics, rules, max_interactions, source } =
            Content::expect(&[Content::BenchmarkCase], path, || json::read(path))?;
        let rules = rules.map(|name| name.parse()).transpose();
        let mut beam = Beam::default();
        (beam.position, beam.axis) = (source.pos.into(), source.axis.into());
        (beam.radius, beam.least_cos) = (source.radius, source.cos_min);
        beam.wavelengths = source.wavelength_nm;
        beam.polarisation_turns = source.pol_turns.map_or(beam.polarisation_turns, |at| [at; 2]);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self {
            name: name.trim_end_matches(".gz").trim_end_matches(".json").into(),
            geometry: path.with_file_name("").join(geometry),
            optics: optics.map(|optics| path.with_file_name("").join(optics)),
            rules: rules.map_err(|cause| FileError::at(path, "rules", cause))?,
            max_interactions,
            beam,
            beam_seed: source.seed,
        })
    }

    /// Its name in results, such as `photons/tank`.
    pub fn name(&self) -> String {
        format!("photons/{}", self.name)
    }

    /// Photon number `index`, computed in `f64` from numbers 8 `index` + 1 to 8 `index` + 6 of
    /// SplitMix64 (Steele, Lea and Flood, OOPSLA 2014).
    pub fn photon(&self, index: u64) -> OpticksPhoton {
        let uniform = std::array::from_fn(|k| {
            let steps = (8 * index + k as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let mut z = self.beam_seed.wrapping_add(steps);
            z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
            ((z ^ z >> 31) >> 11) as f64 / (1u64 << 53) as f64
        });
        OpticksPhoton::new(&self.beam.photon_from::<f64>(uniform, Random::new(0, 0, 0)), index)
    }
}

/// Four million on a GPU. On a CPU, enough to keep the threads busy for a fraction of a second.
pub fn standard_count(device: &Device) -> u32 {
    device.threads().map_or(4_000_000, |threads| 50_000 * threads.min(20) as u32)
}

/// The photons of one case, on a device and ready to run.
pub struct Workload<R: Real> {
    name: String,
    setup: Setup<R>,
    transport: TransportSettings,
    /// As generated.
    rows: Vec<OpticksPhoton>,
    newborn: Photons<R>,
    /// The outcome of the last run of the kernels.
    moved: Photons<R>,
}

impl<R: Real> Workload<R> {
    /// Generates `count` photons and uploads them with the geometry.
    pub fn new(device: &Device, case: &Case, count: u32, seed: u64) -> anyhow::Result<Self> {
        let mut geometry = PhotonGeometry::open(&case.geometry)?;
        if let Some(optics) = &case.optics {
            OpticsFile::read(optics)?.apply(&mut geometry)?;
        }
        let setup = Setup::new(device, &geometry, case.rules.unwrap_or(geometry.default_rules()))?;
        let rows: Vec<_> = (0..count).into_par_iter().map(|row| case.photon(row.into())).collect();
        let newborn = Photons::new(&setup, Source::photons(&rows), seed)?;
        let mut transport = TransportSettings::default();
        (transport.seed, transport.max_interactions) = (seed, case.max_interactions);
        let moved = newborn.slice(0..0)?;
        Ok(Self { name: case.name(), setup, transport, rows, newborn, moved })
    }

    /// Locates and transports the photons that are on the device, in the order in which they were
    /// generated, and gives the time by the device's clock.
    pub fn run_kernels(&mut self) -> Result<Duration, PhotonError> {
        self.moved = self.newborn.slice(0..self.newborn.len())?;
        let mut outcome = Ok(());
        let time = self.setup.device().time(|| {
            outcome = self.moved.propagate(&self.setup, &self.transport);
            Ok(())
        })?;
        outcome.map(|()| time)
    }

    /// Adds to a result the boxes, and the solids or triangles, that are tested for each
    /// interaction of the first photons.
    pub fn with_tests(&self, result: BenchResult) -> Result<BenchResult, PhotonError> {
        let mut sample = self.newborn.slice(0..self.newborn.len().min(COUNTED_PHOTONS))?;
        let [boxes, solids] = self.setup.count_tests(&sample.to_vec()?, &self.transport)?;
        sample.propagate(&self.setup, &self.transport)?;
        let interactions = sample.tally()?.mean_interactions() * sample.len() as f64;
        Ok(result
            .with_checksum("boxes_per_interaction", boxes as f64 / interactions)
            .with_checksum("solids_per_interaction", solids as f64 / interactions))
    }

    /// Goes from photons on the host to their last states on the host, batch by batch.
    pub fn run_whole_job(&self) -> Result<(), PhotonError> {
        let mut settings = Settings::default();
        (settings.transport, settings.final_photons) = (self.transport, true);
        let simulation = Simulation::new(&self.setup, settings);
        simulation.stream(Source::photons(&self.rows), |_| Ok(())).map(drop)
    }

    /// Times the kernels. The checksum is from their outcome.
    pub fn measure_kernels(&mut self, timing: Timing) -> Result<BenchResult, PhotonError> {
        let time = timing.median(|| self.run_kernels())?;
        let tally = self.moved.tally()?;
        let unfinished = Status::ALL.iter().filter(|status| !status.is_finished());
        let unfinished: u64 = unfinished.map(|&status| tally.status(status)).sum();
        Ok(BenchResult::new(&self.name, self.setup.device(), tally.photons(), time)
            .with_checksum("detected", tally.fate(Flag::Detected) as f64 / tally.photons() as f64)
            .with_checksum("mean_interactions", tally.mean_interactions())
            .with_checksum("unfinished", unfinished as f64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second photon that Geant4 11.4.2 was given for this source.
    #[test]
    fn the_source_is_that_of_other_programs() {
        let mut case = Case::builtin();
        (case.beam.position, case.beam.axis) =
            ([-10.0, -30.0, -90.0].into(), [0.0, 0.3, 1.0].into());
        (case.beam.radius, case.beam.least_cos) = (15.0, 1.0);
        let photon = case.photon(1);
        assert_eq!(photon.position, [-14.120_034, -31.119_57, -89.664_13]);
        assert_eq!(photon.polarisation, [0.279_365_72, 0.919_690_2, -0.275_907_07]);
    }
}
