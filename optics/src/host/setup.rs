//! A geometry with its optical tables, ready for photons.

use std::marker::PhantomData;
use std::sync::OnceLock;

use navray_core::{Real, View, ViewMut};
use navray_device::{Device, DeviceError};
use navray_solids::TestCounter;
use navray_solids::tree::PackError;

use crate::host::geometry::sensor::Sensor;
use crate::host::geometry::{DeviceGeometry, PhotonGeometry, with_view};
use crate::host::launch::Job;
use crate::host::model::{ModelError, OpticalModel};
use crate::host::tables::DeviceTables;
use crate::kernel::navigator::Place;
use crate::kernel::photon::stored::StoredPhoton;
use crate::kernel::tables::Tables;
use crate::kernel::tables::rules::Rules;
use crate::kernel::transport::TransportSettings;
use crate::kernel::transport::kernels::Locate;
use crate::kernel::transport::records::Records;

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
    /// A copy of a GPU's, made when it is first needed.
    on_host: OnceLock<Box<Self>>,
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
        Ok(Self { geometry, tables, warnings, unindexed, on_host: OnceLock::new() })
    }

    /// The same geometry and tables for the threads of its device's host.
    pub(crate) fn on_host(&self) -> Result<&Self, DeviceError> {
        if !self.device().is_gpu() {
            return Ok(self);
        }
        if let Some(copy) = self.on_host.get() {
            return Ok(copy);
        }
        let host = Device::on_threads(self.device().host().clone());
        let (geometry, tables) = (self.geometry.copy_to(&host)?, self.tables.copy_to(&host)?);
        let (warnings, unindexed, on_host) = Default::default();
        Ok(self
            .on_host
            .get_or_init(|| Box::new(Self { geometry, tables, warnings, unindexed, on_host })))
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
        self.enqueue_counted(stream, photons, settings, records, TestCounter::OFF)
    }

    /// Moves copies of these photons on the host, and gives the boxes, and the solids or triangles,
    /// that were tested on their way. Those are the same on every device.
    pub fn count_tests(
        &self,
        photons: &[StoredPhoton<R>],
        settings: &TransportSettings,
    ) -> Result<[u64; 2], DeviceError> {
        let (setup, mut photons, mut totals) = (self.on_host()?, photons.to_vec(), [0; 2]);
        let (photons, counter) =
            (ViewMut::new(&mut photons), TestCounter { totals: ViewMut::new(&mut totals) });
        setup.enqueue_counted(setup.device(), photons, settings, Records::NOTHING, counter)?;
        Ok(totals)
    }

    fn enqueue_counted(
        &self,
        stream: &Device,
        photons: ViewMut<'_, StoredPhoton<R>>,
        settings: &TransportSettings,
        records: Records<'_>,
        counter: TestCounter<'_>,
    ) -> Result<(), DeviceError> {
        let mut taken = stream.zeroed(1)?;
        let (tables, settings, taken) = (self.tables(), *settings, taken.view_mut());
        Job { stream, tables, settings, photons, records, taken, counter }
            .enqueue(&self.geometry.shapes, self.tables.processes())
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
