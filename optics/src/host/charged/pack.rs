//! Puts the materials that tracks see on a device.

use navray_core::Real;
use navray_core::units::MEV;
use navray_device::{Buffer, Device, DeviceError};
use navray_geometry::material::Medium;
use navray_solids::World;

use super::settings::TrackSettings;
use crate::host::model::OpticalModel;
use crate::host::model::curve::Curve;
use crate::host::model::material::Scintillation;
use crate::kernel::charged::media::{LightYield, Media};

pub(crate) struct DeviceMedia<R: Real> {
    bulk: Buffer<Medium<R>>,
    yields: Buffer<LightYield>,
    indices: Buffer<[f64; 2]>,
    pub warnings: Vec<String>,
}

impl<R: Real> DeviceMedia<R> {
    pub fn new(
        device: &Device,
        world: &World,
        model: &OpticalModel,
        settings: &TrackSettings,
    ) -> Result<Self, DeviceError> {
        let (mut yields, mut indices, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (number, material) in model.materials().iter().enumerate() {
            let (mut light_yield, mut faults) = (LightYield::default(), Vec::new());
            if let Some(index) = material.refractive_index.as_ref().filter(|_| settings.cerenkov) {
                faults.extend(light_yield.set_index(index, &mut indices).err());
            }
            if settings.scintillation {
                faults.extend(light_yield.set_scintillation(&material.scintillation).err());
            }
            if world.volumes.iter().any(|volume| volume.substance == number) {
                warnings.extend(
                    faults.iter().map(|fault| format!("material \"{}\" {fault}", material.name)),
                );
            }
            yields.push(light_yield);
        }
        let bulk: Vec<_> =
            world.substances.iter().map(|substance| substance.bulk.medium()).collect();
        Ok(Self {
            bulk: device.upload(&bulk)?,
            yields: device.upload(&yields)?,
            indices: device.upload(&indices)?,
            warnings,
        })
    }

    pub fn view(&self) -> Media<'_, R> {
        Media { bulk: self.bulk.view(), yields: self.yields.view(), indices: self.indices.view() }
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

    fn set_scintillation(&mut self, light: &Scintillation) -> Result<(), &'static str> {
        (self.resolution_scale, self.birks) = (light.resolution_scale, light.birks / MEV);
        let mut is_whole = !light.components.is_empty();
        for (k, component) in light.components.iter().enumerate() {
            if component.spectrum.is_some() {
                self.photons[k] = component.share * light.photons_per_mev / MEV;
                self.decay_times[k] = component.decay_time;
            } else {
                is_whole &= component.share == 0.0;
            }
        }
        match is_whole || light.photons_per_mev == 0.0 {
            true => Ok(()),
            false => Err("has a scintillation yield with no spectrum, which makes no light"),
        }
    }
}
