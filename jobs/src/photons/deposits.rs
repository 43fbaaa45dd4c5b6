//! The gensteps of tables of energy deposits.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use navray_io::files::FileError;
use navray_navigation::Status;
use navray_optics::charged::DepositLight;
use navray_optics::{NONE, PhotonGeometry};

use super::deposit_table::DepositTable;
use super::light::{GenstepMaker, Period};
use super::simulation::Simulation;
use crate::faults::too_many_faults;
use crate::summary::Summary;

/// Reads deposits as their light is needed.
pub struct DepositSteps<'a> {
    paths: &'a [PathBuf],
    simulation: &'a Simulation,
    light: DepositLight,
    pass: Pass,
}

/// How far the files have been read.
#[derive(Default)]
struct Pass {
    opened: usize,
    table: Option<DepositTable>,
    /// The file of each event, if there are several files.
    owners: HashMap<u32, usize>,
    deposits: u64,
    /// Those in a material that does not scintillate, and those in none.
    dark: u64,
    outside: u64,
    /// In MeV.
    energy: f64,
}

impl<'a> DepositSteps<'a> {
    pub fn open(
        paths: &'a [PathBuf],
        geometry: &PhotonGeometry,
        simulation: &'a Simulation,
    ) -> Result<Self> {
        // A name that is misspelt should not wait for the files before it.
        for path in paths.iter().filter(|path| path.is_file() || !path.exists()) {
            DepositTable::open(path)?;
        }
        let light =
            DepositLight::new(geometry, &simulation.model, simulation.settings.transport.seed);
        ensure!(
            light.has_scintillator(),
            "{}: no material has a spectrum of scintillation, so deposits would make no light; \
             give one SCINTILLATIONCOMPONENT1 with --optics",
            geometry.name()
        );
        Ok(Self { paths, simulation, light, pass: Pass::default() })
    }
}

impl GenstepMaker for DepositSteps<'_> {
    fn warnings(&self) -> &[String] {
        self.light.warnings()
    }

    fn events_rise(&self) -> bool {
        false
    }

    fn has_events(&self) -> bool {
        true
    }

    fn next(&mut self) -> Result<Option<Vec<Period>>> {
        let pass = &mut self.pass;
        let (deposits, places) = loop {
            match pass.table.as_mut().map(DepositTable::read).transpose()? {
                Some(rows) if !rows.0.is_empty() => break rows,
                _ => pass.table = None,
            }
            let Some(path) = self.paths.get(pass.opened) else { return Ok(None) };
            (pass.table, pass.opened) = (Some(DepositTable::open(path)?), pass.opened + 1);
        };
        let (file, mut period) = (pass.opened - 1, Period::default());
        let middles: Vec<_> = deposits.iter().map(|deposit| deposit.middle()).collect();
        let located = self.simulation.locate(&middles)?;
        for ((deposit, place), found) in deposits.iter().zip(places).zip(located) {
            let fault = |cause: String| FileError::at(&self.paths[file], place, cause);
            if self.paths.len() > 1 {
                let owner = *pass.owners.entry(deposit.event).or_insert(file);
                let (event, other) = (deposit.event, self.paths[owner].display());
                ensure!(
                    owner == file,
                    fault(format!("{other} has event {event} too; run the files apart"))
                );
            }
            let is_lit = (self.light.add(deposit, found.material, &mut period.gensteps))
                .map_err(|cause| fault(cause.to_string()))?;
            period.events.resize(period.gensteps.len(), deposit.event);
            period.track_ids.resize(period.gensteps.len(), deposit.track_id);
            (pass.deposits, pass.energy) = (pass.deposits + 1, pass.energy + deposit.energy);
            pass.outside += u64::from(found.material == NONE);
            pass.dark += u64::from(found.material != NONE && !is_lit);
        }
        Ok(Some(vec![period]))
    }

    fn restart(&mut self) -> Result<()> {
        self.light.restart();
        self.pass = Pass::default();
        Ok(())
    }

    fn failure(&self) -> Option<String> {
        let Pass { deposits, outside, .. } = self.pass;
        let statuses = [(Status::Stopped, deposits - outside), (Status::OutsideWorld, outside)];
        too_many_faults("deposits", statuses)
    }

    fn describe(&self, summary: Summary) -> Summary {
        let Pass { deposits, dark, outside, energy, .. } = self.pass;
        let places = [
            ("in_scintillator", deposits - dark - outside),
            ("in_other_material", dark),
            ("outside_world", outside),
        ];
        summary.with("deposits", deposits).with_counts("deposit_places", places).with_text(
            "deposited_mev",
            energy,
            format_args!("{energy:.3}"),
        )
    }
}
