//! Charged tracks in a tree of volumes, and the Cerenkov and scintillation light that they make.
//! There are no secondaries: a track loses energy and is deflected, and makes nothing but light.
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_device::Device;
//! use navray_geometry::material::Material;
//! use navray_navigation::Start;
//! use navray_optics::charged::{TrackSettings, Tracker};
//! use navray_optics::{PhotonGeometry, Rules, Setup};
//! use navray_solids::{LogicalVolume, Property, Solid, Substance, World};
//!
//! let mut water = Substance::new("water", Material::WATER);
//! water.properties.insert("RINDEX".into(), Property::Table(vec![[2e-6, 1.33], [4e-6, 1.35]]));
//! let mut world = World::default();
//! world.substances.push(water);
//! world.volumes.push(LogicalVolume::new("tank", Solid::Box { half: Vector3::repeat(100.0) }, 0));
//!
//! let geometry = PhotonGeometry::from(world);
//! let setup = Setup::<f32>::new(&Device::cpu(1)?, &geometry, Rules::Geant4)?;
//! let tracker = Tracker::new(&geometry, &setup, &TrackSettings::default())?;
//! let muon = Start::free(0, Vector3::zeros(), 0.0, Vector3::new(0.0, 0.0, 2.0), -1.0);
//! let photons = tracker.run(&[muon], &[], 7)?.photons(&setup, 7)?;
//! assert!((3000..3500).contains(&photons.len()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A kernel of your own gives [`propagate`](navray_navigation::propagate) a [`ChordNavigator`] and a
//! [`Radiator`].

mod counts;
mod kernel;
mod media;
mod navigator;
#[cfg(feature = "std")]
mod pack;
mod radiator;
#[cfg(feature = "std")]
mod settings;
#[cfg(feature = "std")]
mod tracker;

pub use media::Media;
pub use navigator::ChordNavigator;
pub use radiator::Radiator;
#[cfg(feature = "std")]
pub use {
    settings::TrackSettings,
    tracker::{TrackError, TrackLight, Tracker},
};
