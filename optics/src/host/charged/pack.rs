//! Puts the materials that tracks see on a device.

use navray_core::units::{ELECTRON_MASS, MEV};
use navray_core::{Real, View};
use navray_device::{Buffer, Device, DeviceError};
use navray_geometry::material::Medium;
use navray_navigation::Particle;
use navray_navigation::interaction::effects;
use navray_solids::World;

use super::settings::TrackSettings;
use crate::host::model::OpticalModel;
use crate::host::model::curve::Curve;
use crate::host::model::material::{Scintillation, Species};
use crate::kernel::charged::media::{LightYield, Media};

/// No slower electron is followed, whatever the index; in GeV.
const LEAST_CUT: f64 = 0.02 * MEV;
/// A slower one, with a range of 4 mm in water, is followed only where it makes light itself.
const TRAVELLING_CUT: f64 = 1.0 * MEV;
/// The momentum of a shower's typical electron, in GeV.
const SHOWER_MOMENTUM: f64 = 5.0 * MEV;

pub(crate) struct DeviceMedia<R: Real> {
    bulk: Buffer<Medium<R>>,
    yields: Buffer<LightYield>,
    points: Buffer<[f64; 2]>,
    pub warnings: Vec<String>,
}

impl<R: Real> DeviceMedia<R> {
    pub fn new(
        device: &Device,
        world: &World,
        model: &OpticalModel,
        settings: &TrackSettings,
    ) -> Result<Self, DeviceError> {
        let (mut yields, mut points, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (number, material) in model.materials().iter().enumerate() {
            let (mut light_yield, mut faults) = (LightYield::default(), Vec::new());
            if let Some(index) = material.refractive_index.as_ref().filter(|_| settings.cerenkov) {
                faults.extend(light_yield.set_index(index, &mut points).err());
            }
            let mut of_electrons = light_yield;
            if settings.scintillation {
                let (light, species) =
                    (&material.scintillation, Species::of_pdg(settings.particle));
                faults.extend(light_yield.set_scintillation(light, species, &mut points).err());
                // Its faults are no concern of other particles.
                let _ = of_electrons.set_scintillation(light, Species::Electron, &mut points);
            }
            if world.volumes.iter().any(|volume| volume.substance == number) {
                warnings.extend(
                    faults.iter().map(|fault| format!("material \"{}\" {fault}", material.name)),
                );
            }
            let medium = world.substances[number].bulk.medium();
            light_yield.shower_photons = of_electrons.photons_per_gev(&medium, &points);
            yields.push(light_yield);
        }
        let lowest = yields.iter().map(LightYield::threshold).fold(f64::INFINITY, f64::min);
        for light_yield in &mut yields {
            let cut = light_yield.threshold().min(lowest.max(TRAVELLING_CUT));
            light_yield.electron_cut = cut.max(LEAST_CUT);
        }
        let bulk: Vec<_> =
            world.substances.iter().map(|substance| substance.bulk.medium()).collect();
        Ok(Self {
            bulk: device.upload(&bulk)?,
            yields: device.upload(&yields)?,
            points: device.upload(&points)?,
            warnings,
        })
    }

    pub fn view(&self) -> Media<'_, R> {
        Media { bulk: self.bulk.view(), yields: self.yields.view(), points: self.points.view() }
    }
}

impl LightYield {
    fn set_index(&mut self, index: &Curve, all: &mut Vec<[f64; 2]>) -> Result<(), &'static str> {
        let points = index.by_energy();
        if points.len() < 2 && index.greatest() > 1.0 {
            return Err("makes no Cerenkov light, since its RINDEX has no range of energies");
        }
        let part = |pair: &[[f64; 2]]| (pair[1][0] - pair[0][0]) / (pair[0][1] * pair[1][1]);
        self.indices = [index.least(), index.greatest()];
        self.integral = points.windows(2).map(part).sum();
        self.points = [all.len() as u32, (all.len() + points.len()) as u32];
        all.extend(points);
        Ok(())
    }

    pub(super) fn set_scintillation(
        &mut self,
        light: &Scintillation,
        species: Species,
        all: &mut Vec<[f64; 2]>,
    ) -> Result<(), &'static str> {
        let of = |species| light.by_particle.iter().find(|own| own.species == species);
        let own = of(species).or_else(|| of(Species::Electron));
        (self.resolution_scale, self.birks) = (light.resolution_scale, light.birks / MEV);
        if let Some(own) = own {
            self.own_yield = [all.len() as u32, (all.len() + own.photons.len()) as u32];
            all.extend(own.photons.iter().map(|&[mev, photons]| [mev * MEV, photons]));
        }
        let mut is_whole = !light.components.is_empty();
        for (k, component) in light.components.iter().enumerate() {
            let share = own.map_or(component.share, |own| own.shares[k]);
            if component.spectrum.is_some() {
                let decay_time = own.and_then(|own| own.decay_times[k]);
                self.photons[k] = own.map_or(share * light.photons_per_mev / MEV, |_| share);
                self.decay_times[k] = decay_time.unwrap_or(component.decay_time) as f32;
                self.rise_times[k] = light.rise_times[k] as f32;
            } else {
                is_whole &= share == 0.0;
            }
        }
        is_whole &=
            own.is_none_or(|own| own.shares[light.components.len()..].iter().all(|&it| it == 0.0));
        match is_whole || (own.is_none() && light.photons_per_mev == 0.0) {
            true => Ok(()),
            false => Err("has a scintillation yield with no spectrum, which makes no light"),
        }
    }

    /// The kinetic energy from which an electron makes Cerenkov light, in GeV.
    fn threshold(&self) -> f64 {
        let index = self.indices[1].max(1.0);
        ELECTRON_MASS * (index / (index * index - 1.0).sqrt() - 1.0)
    }

    /// The light of the electrons of a shower, if this is their yield.
    fn photons_per_gev(&self, medium: &Medium<f64>, points: &[[f64; 2]]) -> f64 {
        let (electron, qop) = (Particle::new(ELECTRON_MASS, 1.0), 1.0 / SHOWER_MOMENTUM);
        let per_mm = effects(medium, &electron, qop, 1.0).energy_loss;
        let points = View::new(points);
        let media = Media::<f64> { bulk: View::EMPTY, yields: View::EMPTY, points };
        let cerenkov = media.cone(self, electron.inverse_beta(qop)).photons_per_mm / per_mm;
        let visible = match self.has_own_yield() {
            true => self.own_photons(points, SHOWER_MOMENTUM, SHOWER_MOMENTUM) / SHOWER_MOMENTUM,
            false => 1.0 / (1.0 + self.birks * per_mm),
        };
        if per_mm > 0.0 { cerenkov + visible * self.photons.iter().sum::<f64>() } else { 0.0 }
    }
}
