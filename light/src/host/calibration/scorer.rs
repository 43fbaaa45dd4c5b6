//! Scores the detected photons of a batch.

use navray_core::{Kernel, Real, View};
use navray_device::{Buffer, Device, DeviceError, Launch};
use navray_optics::model::{OpticalModel, TableName};
use navray_optics::navigator::Navigable;
use navray_optics::process::{Score, ScoredTables};
use navray_optics::{Batch, Filter, NONE, Setup, TransportSettings};

use super::parameter::Parameter;
use crate::host::error::{LightError, require};
use crate::host::with_view;
use crate::kernel::calibration::replay::Replay;
use crate::kernel::calibration::yields::{Arrival, NoteArrivals};

pub(super) const MOST_PARAMETERS: usize = 1024;
/// The most scores of one launch.
pub(super) const MOST_SCORES: usize = 1 << 23;
/// More threads than any GPU holds at once.
const GPU_THREADS: u32 = 1 << 17;

/// Detected photons on a device, with what their paths' probabilities depend on.
pub struct Scored {
    /// In the order of the run.
    pub arrivals: Buffer<Arrival>,
    /// For each of them, one for each parameter.
    pub scores: Buffer<Score>,
}

/// Scores photons for some tables of an optical model.
pub struct Scorer {
    parameters: Vec<Parameter>,
    /// The parameter of each material's and each surface's properties, or [`NONE`].
    of_materials: Buffer<[u32; 5]>,
    of_surfaces: Buffer<[u32; 2]>,
}

impl Scorer {
    /// Fails if a name matches no table, or two match the same one.
    pub fn new(
        device: &Device,
        model: &OpticalModel,
        names: &[TableName],
    ) -> Result<Self, LightError> {
        require!(names.len() <= MOST_PARAMETERS, "a run has at most {MOST_PARAMETERS} derivatives");
        let mut of_materials = vec![[NONE; 5]; model.materials().len()];
        let mut of_surfaces = vec![[NONE; 2]; model.surfaces().len()];
        let mut parameters = Vec::new();
        for (number, name) in names.iter().enumerate() {
            let (owners, greatest) = model.find_tables(name).map_err(LightError::Setting)?;
            for owner in owners {
                let place = name.property().place();
                let slot = match name.property().is_length() {
                    true => &mut of_materials[owner][place],
                    false => &mut of_surfaces[owner][place],
                };
                require!(*slot == NONE, "{} and {name} name the same table", names[*slot as usize]);
                *slot = number as u32;
            }
            parameters.push(Parameter::new(name.to_string(), name.property(), greatest));
        }
        let (of_materials, of_surfaces) =
            (device.upload(&of_materials)?, device.upload(&of_surfaces)?);
        Ok(Self { parameters, of_materials, of_surfaces })
    }

    /// One for each name.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Hands the batch's detected photons to `take`, in order. `setup` has the scorer's model, and
    /// it and `transport` have moved the batch, which must have kept its births if there are parameters.
    pub fn score<R: Real>(
        &self,
        setup: &Setup<R>,
        transport: &TransportSettings,
        batch: &Batch<'_, R>,
        take: &mut dyn FnMut(&Scored) -> Result<(), LightError>,
    ) -> Result<(), LightError> {
        let (stream, width) = (batch.photons.device(), self.parameters.len());
        require!(width == 0 || batch.births.is_some(), "derivatives need the setting `births`");
        let (all, most) =
            (batch.photons.hits_on_device(Filter::DETECTED)?, MOST_SCORES / width.max(1));
        for first in (0..all.len()).step_by(most) {
            let count = most.min(all.len() - first);
            let hits = all.view().slice(first as u32..(first + count) as u32);
            let mut scored =
                Scored { arrivals: stream.buffer(count)?, scores: stream.zeroed(count * width)? };
            stream.enqueue(
                &NoteArrivals { hits, arrivals: scored.arrivals.view_mut() },
                hits.len(),
            )?;
            let mut counters = stream.zeroed(2)?;
            if width > 0 {
                with_view!(setup, |geometry| replay(
                    stream,
                    &Replay {
                        geometry,
                        tables: setup.tables(),
                        scored: ScoredTables {
                            materials: self.of_materials.view(),
                            surfaces: self.of_surfaces.view()
                        },
                        weighting: transport.weighting,
                        seed: transport.seed,
                        hits,
                        births: batch.births.map_or(View::EMPTY, |births| births.view()),
                        scores: scored.scores.view_mut(),
                        counters: counters.view_mut(),
                    }
                ))?;
            }
            take(&scored)?;
            if let strayed @ 1.. = counters.to_vec()?[1] {
                return Err(LightError::Replay(strayed));
            }
        }
        Ok(())
    }
}

fn replay<'a, R: Real, G: Navigable<R>>(
    stream: &Device,
    kernel: &Replay<'a, R, G>,
) -> Result<(), DeviceError>
where
    Replay<'a, R, G>: Launch,
{
    let (hits, block) = (kernel.hits.len(), Replay::<R, G>::BLOCK_THREADS);
    stream.enqueue(
        kernel,
        if stream.is_gpu() { hits.min(GPU_THREADS).next_multiple_of(block) } else { hits },
    )
}
