//! A geometry with its optical tables, ready for photons.

use std::marker::PhantomData;

use navray_core::{Kernel, Real, View, ViewMut};
use navray_device::{Device, DeviceError, Launch};
use navray_solids::tree::{DeviceWorld, PackError};

use crate::host::geometry::sensor::Sensor;
use crate::host::geometry::{DeviceGeometry, PhotonGeometry, with_view};
use crate::host::model::{ModelError, OpticalModel};
use crate::host::tables::DeviceTables;
use crate::kernel::navigator::{Navigable, Place};
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::tables::Tables;
use crate::kernel::tables::rules::Rules;
use crate::kernel::transport::TransportSettings;
use crate::kernel::transport::kernels::{Initialise, Locate, Transport};
use crate::kernel::transport::records::Records;

/// More threads than any GPU holds at once. Those that start late find no photon left.
const GPU_THREADS: u32 = 1 << 18;

/// Why a [`Setup`] cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The geometry is faulty or too large.
    #[error(transparent)]
    Geometry(#[from] PackError),
    /// The optical properties are faulty, or do not suit the rules.
    #[error("{geometry}: {cause}")]
    Model {
        /// The geometry's name.
        geometry: String,
        /// The material or surface, and the cause.
        #[source]
        cause: ModelError,
    },
    /// The model was made for another geometry.
    #[error(
        "{geometry} has {needed:?} materials and surfaces, but the optical model has {found:?}"
    )]
    ForeignModel {
        /// The geometry's name.
        geometry: String,
        /// How many materials and surfaces it has.
        needed: [usize; 2],
        /// How many the model has.
        found: [usize; 2],
    },
    /// The device failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// A geometry and its optical tables on a device.
pub struct Setup<R: Real> {
    pub(crate) geometry: DeviceGeometry<R>,
    tables: DeviceTables<R>,
    warnings: Vec<String>,
    /// For each logical volume of a world, the name of its material if that has no index.
    pub(crate) unindexed: Vec<Option<String>>,
}

impl<R: Real> Setup<R> {
    /// Copies a geometry to `device`, with its optical properties as `rules` read them.
    pub fn new(
        device: &Device,
        geometry: &PhotonGeometry,
        rules: Rules,
    ) -> Result<Self, SetupError> {
        Self::with_model(device, geometry, &geometry.model(rules)?)
    }

    /// The same with other optical properties, such as a changed [`PhotonGeometry::model`].
    pub fn with_model(
        device: &Device,
        geometry: &PhotonGeometry,
        model: &OpticalModel,
    ) -> Result<Self, SetupError> {
        let counts = |model: &OpticalModel| [model.materials().len(), model.surfaces().len()];
        let (found, needed) = match geometry {
            PhotonGeometry::World(world) => {
                (counts(model), [world.substances.len(), world.surfaces.len()])
            }
            PhotonGeometry::Scene(scene) => (counts(model), counts(scene.model())),
        };
        if found != needed {
            return Err(SetupError::ForeignModel {
                geometry: geometry.name().into(),
                needed,
                found,
            });
        }
        let warnings = [geometry.warnings(), model.warnings()].concat();
        let unindexed = match geometry {
            PhotonGeometry::World(world) if model.rules() == Rules::Geant4 => (world
                .volumes
                .iter())
            .map(|volume| model.materials().get(volume.substance))
            .map(|it| it.filter(|it| it.refractive_index.is_none()).map(|it| it.name.clone()))
            .collect(),
            _ => Vec::new(),
        };
        let (geometry, tables) = (geometry.upload(device)?, model.upload(device)?);
        Ok(Self { geometry, tables, warnings, unindexed })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.geometry.device()
    }

    /// Its geometry.
    pub fn geometry(&self) -> &DeviceGeometry<R> {
        &self.geometry
    }

    /// Its optical tables, for kernels.
    pub fn tables(&self) -> Tables<'_, R> {
        self.tables.view()
    }

    /// Its sensors, in the order of their numbers.
    pub fn sensors(&self) -> &[Sensor] {
        &self.geometry.sensors
    }

    /// What was accepted, but a user should know of.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Queues, on a stream of its device, finding where each point is.
    pub fn enqueue_locate(
        &self,
        stream: &Device,
        points: View<'_, [f64; 3]>,
        places: ViewMut<'_, Place>,
    ) -> Result<(), DeviceError> {
        with_view!(self.geometry, |geometry| {
            stream.enqueue(
                &Locate { geometry, points, places, precision: PhantomData::<R> },
                points.len(),
            )
        })
    }

    /// Queues, on a stream of its device, moving each photon until it ends or pauses.
    pub fn enqueue_transport(
        &self,
        stream: &Device,
        photons: ViewMut<'_, StoredPhoton<R>>,
        settings: &TransportSettings,
        records: Records<'_>,
    ) -> Result<(), DeviceError> {
        let mut taken = stream.zeroed(1)?;
        let job = Job {
            stream,
            tables: self.tables(),
            settings: *settings,
            photons,
            records,
            taken: taken.view_mut(),
        };
        let is_tuned = stream.runs_tuned_kernels();
        let is_common = is_tuned && !self.tables.has_rare() && settings.weighting.is_plain();
        if let Some(meshes) = self.geometry.meshes().filter(|_| is_common) {
            return job.enqueue::<_, false>(meshes.view());
        }
        let world = self.geometry.world();
        if let Some(geometry) = world.and_then(DeviceWorld::common_view).filter(|_| is_common) {
            return job.enqueue::<_, false>(geometry);
        }
        match world.and_then(DeviceWorld::uniform_view).filter(|_| is_tuned) {
            Some(geometry) => job.enqueue::<_, true>(geometry),
            None => with_view!(self.geometry, |geometry| job.enqueue::<_, true>(geometry)),
        }
    }
}

impl PhotonGeometry {
    /// Its optical properties, as `rules` read them.
    pub fn model(&self, rules: Rules) -> Result<OpticalModel, SetupError> {
        let model = match self {
            Self::World(world) => OpticalModel::from_world(world, rules),
            Self::Scene(scene) => {
                let model = scene.model();
                OpticalModel::new(rules, model.materials().to_vec(), model.surfaces().to_vec())
            }
        };
        model.map_err(|cause| SetupError::Model { geometry: self.name().into(), cause })
    }
}

/// All that a transport kernel takes but the geometry.
struct Job<'a, R: Real> {
    stream: &'a Device,
    tables: Tables<'a, R>,
    settings: TransportSettings,
    photons: ViewMut<'a, StoredPhoton<R>>,
    records: Records<'a>,
    taken: ViewMut<'a, u32>,
}

impl<'a, R: Real> Job<'a, R> {
    fn enqueue<G: Navigable<R>, const RARE: bool>(self, geometry: G) -> Result<(), DeviceError>
    where
        Initialise<'a, R, G>: Launch,
        Transport<'a, R, G, RARE>: Launch,
    {
        let Self { stream, tables, settings, photons, records, taken } = self;
        let max_interactions = settings.max_interactions;
        stream
            .enqueue(&Initialise { geometry, photons, records, max_interactions }, photons.len())?;
        let count = if stream.is_gpu() {
            photons.len().min(GPU_THREADS).next_multiple_of(Transport::<R, G, RARE>::BLOCK_THREADS)
        } else {
            photons.len()
        };
        stream.enqueue(&Transport { geometry, tables, settings, photons, records, taken }, count)
    }
}
