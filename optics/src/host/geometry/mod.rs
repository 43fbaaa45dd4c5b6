//! The two kinds of geometry that photons go through, on the host and on a device.

pub mod builtin;
pub mod scene;
pub(crate) mod sensor;

use std::path::Path;

use navray_core::{Jagged, Real};
use navray_device::{Device, DeviceError};
use navray_io::files::{Content, FileError};
use navray_navigation::Status;
use navray_solids::mesh::DeviceAssembly;
use navray_solids::tree::{DeviceWorld, PackError};
use navray_solids::{World, gdml};

use self::scene::Scene;
use self::sensor::Sensor;
use crate::kernel::navigator::rays::{RayEnd, ScanRays, Segment};
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::tables::rules::Rules;

/// A geometry on the host.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PhotonGeometry {
    /// A tree of volumes, as in GDML.
    World(World),
    /// Meshes.
    Scene(Scene),
}

impl From<World> for PhotonGeometry {
    fn from(world: World) -> Self {
        Self::World(world)
    }
}

impl From<Scene> for PhotonGeometry {
    fn from(scene: Scene) -> Self {
        Self::Scene(scene)
    }
}

impl PhotonGeometry {
    /// Reads a mesh scene if the name ends in `.json` or `.json.gz`, and otherwise a GDML file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let name = path.to_string_lossy().to_ascii_lowercase();
        Content::expect(&[Content::Gdml, Content::Scene], path, || {
            if name.trim_end_matches(".gz").ends_with(".json") {
                Scene::read(path).map(Self::Scene)
            } else {
                gdml::read(path).map(Self::World)
            }
        })
    }

    /// Reads a file, or makes the [built-in detector](crate::builtin) of this name if there is none.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        match path.as_ref() {
            name if name == Path::new(builtin::TANK) && !name.is_file() => {
                Ok(builtin::tank().into())
            }
            path => Self::read(path),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        match self {
            Self::World(world) => &world.name,
            Self::Scene(scene) => scene.name(),
        }
    }

    /// The rules of the program that its format belongs to.
    pub fn default_rules(&self) -> Rules {
        match self {
            Self::World(_) => Rules::Geant4,
            Self::Scene(_) => Rules::Chroma,
        }
    }

    /// What its reader accepted, but a user should know of.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::World(world) => &world.warnings,
            Self::Scene(scene) => scene.warnings(),
        }
    }

    /// Checks it, builds its hierarchies and copies it to `device`.
    pub fn upload<R: Real>(&self, device: &Device) -> Result<DeviceGeometry<R>, PackError> {
        match self {
            Self::World(world) => {
                let packed = world.upload(device)?;
                Ok(DeviceGeometry {
                    sensors: Sensor::all_in(world, &packed),
                    shapes: Shapes::World(Box::new(packed)),
                    names: world.volumes.iter().map(|volume| volume.name.clone()).collect(),
                })
            }
            Self::Scene(scene) => Ok(DeviceGeometry {
                shapes: Shapes::Scene(scene.assembly().upload(device)?),
                sensors: scene.sensors(),
                names: scene
                    .model()
                    .materials()
                    .iter()
                    .map(|material| material.name.clone())
                    .collect(),
            }),
        }
    }
}

/// A geometry on a device, without its optical properties.
pub struct DeviceGeometry<R: Real> {
    pub(crate) shapes: Shapes<R>,
    /// Of a world's logical volumes, or of a scene's materials.
    names: Vec<String>,
    pub(crate) sensors: Vec<Sensor>,
}

pub(crate) enum Shapes<R: Real> {
    World(Box<DeviceWorld<R>>),
    Scene(DeviceAssembly),
}

/// Evaluates `$body` with `$view` as the [`Navigable`](crate::navigator::Navigable) of either kind.
macro_rules! with_view {
    ($geometry:expr, |$view:ident| $body:expr) => {
        match &$geometry.shapes {
            $crate::host::geometry::Shapes::World(world) => {
                let $view = world.view();
                $body
            }
            $crate::host::geometry::Shapes::Scene(meshes) => {
                let $view = meshes.view();
                $body
            }
        }
    };
}
pub(crate) use with_view;

/// The segments of some rays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rays<R: Real> {
    /// Each ray's, in order.
    pub segments: Jagged<Segment<R>>,
    /// How each ray ended: [`Status::PathLimit`] if it had all the segments that were asked for.
    pub statuses: Vec<Status>,
}

impl<R: Real> DeviceGeometry<R> {
    /// The device that holds it.
    pub fn device(&self) -> &Device {
        match &self.shapes {
            Shapes::World(world) => world.device(),
            Shapes::Scene(meshes) => meshes.device(),
        }
    }

    /// The same on another device.
    pub(crate) fn copy_to(&self, device: &Device) -> Result<Self, DeviceError> {
        let shapes = match &self.shapes {
            Shapes::World(world) => Shapes::World(Box::new(world.copy_to(device)?)),
            Shapes::Scene(meshes) => Shapes::Scene(meshes.copy_to(device)?),
        };
        Ok(Self { shapes, names: self.names.clone(), sensors: self.sensors.clone() })
    }

    /// The memory that it takes there.
    pub fn bytes(&self) -> usize {
        match &self.shapes {
            Shapes::World(world) => world.bytes(),
            Shapes::Scene(meshes) => meshes.bytes(),
        }
    }

    /// Its tree of volumes, if it is one, for kernels of your own.
    pub fn world(&self) -> Option<&DeviceWorld<R>> {
        match &self.shapes {
            Shapes::World(world) => Some(world),
            Shapes::Scene(..) => None,
        }
    }

    /// Its meshes, if it is a scene, for kernels of your own.
    pub fn meshes(&self) -> Option<&DeviceAssembly> {
        match &self.shapes {
            Shapes::World(_) => None,
            Shapes::Scene(meshes) => Some(meshes),
        }
    }

    /// The name of the volume that has this number in a photon or a segment.
    pub fn volume_name(&self, volume: u32) -> Option<&str> {
        match &self.shapes {
            Shapes::World(world) => Some(&self.names[world.volume(volume)?.logical]),
            Shapes::Scene(..) => self.names.get(volume as usize).map(String::as_str),
        }
    }

    /// Its sensors, in the order of their numbers.
    pub fn sensors(&self) -> Vec<Sensor> {
        self.sensors.clone()
    }

    /// Sends each photon straight on through at most `segments` volumes.
    pub fn scan_rays(&self, rays: &[OpticksPhoton], segments: u32) -> Result<Rays<R>, DeviceError> {
        let (device, capacity) = (self.device(), segments as usize);
        let mut found = Rays { segments: Jagged::default(), statuses: Vec::new() };
        for rays in rays.chunks(device.batch_len(64 + capacity * size_of::<Segment<R>>())?) {
            let (count, rays) = (rays.len(), device.upload(rays)?);
            let (mut rows, mut ends) = (device.buffer(count * capacity)?, device.buffer(count)?);
            with_view!(self, |geometry| {
                let kernel = ScanRays {
                    geometry,
                    rays: rays.view(),
                    segments: rows.view_mut(),
                    ends: ends.view_mut(),
                    segments_per_ray: segments,
                };
                device.launch(&kernel, count as u32)?
            });
            let rows = rows.to_vec()?;
            for (ray, RayEnd { segments, status }) in ends.to_vec()?.into_iter().enumerate() {
                found
                    .segments
                    .push_row(rows[ray * capacity..][..segments as usize].iter().copied());
                found.statuses.push(Status::from_code(status).unwrap_or(Status::Lost));
            }
        }
        Ok(found)
    }
}
