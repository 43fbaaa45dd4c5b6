//! Makes optical photons, and moves them through detectors. Units are mm, ns and nm.
//!
//! A [`Setup`] is a geometry with its optical tables on a device. A [`Simulation`] streams the
//! photons of a [`Source`] through it, and [`Photons`] keeps a batch on the device.
//!
//! ```
//! use navray_device::Device;
//! use navray_optics::{Beam, Filter, Flag, Rules, Settings, Setup, Simulation, Source, builtin};
//!
//! let setup = Setup::<f32>::new(&Device::cpu(1)?, &builtin::tank().into(), Rules::Geant4)?;
//! let mut settings = Settings::default();
//! settings.hits = Some(Filter::DETECTED);
//!
//! let flash = |event| Source::beam(Beam::default(), 1000).in_event(event);
//! let results = Simulation::new(&setup, settings).run(flash(0).chain(flash(1)))?;
//! for hit in &results.hits {
//!     println!("event {}: sensor {:?} at {} ns", hit.event, hit.photon.sensor(), hit.time);
//! }
//! assert_eq!(results.hits.len() as u64, results.totals.tally.fate(Flag::Detected));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
mod host;
#[cfg_attr(not(feature = "std"), allow(dead_code, reason = "the host makes what kernels read"))]
mod kernel;

#[cfg(feature = "std")]
pub use crate::host::batch::photons::Photons;
#[cfg(feature = "std")]
pub use crate::host::batch::tally::Tally;
#[cfg(feature = "std")]
pub use crate::host::error::PhotonError;
#[cfg(feature = "std")]
pub use crate::host::geometry::sensor::Sensor;
#[cfg(feature = "std")]
pub use crate::host::geometry::{DeviceGeometry, PhotonGeometry, Rays, builtin, scene};
#[cfg(feature = "std")]
pub use crate::host::setup::{Setup, SetupError};
#[cfg(feature = "std")]
pub use crate::host::simulation::batch::Batch;
#[cfg(feature = "std")]
pub use crate::host::simulation::histories::{Comparison, HistoryCounts, HistoryGroup};
#[cfg(feature = "std")]
pub use crate::host::simulation::replay::Point;
#[cfg(feature = "std")]
pub use crate::host::simulation::{Pieces, Results, Settings, Simulation, Totals};
#[cfg(feature = "std")]
pub use crate::host::source::supply::Source;
#[cfg(feature = "std")]
pub use crate::host::tables::DeviceTables;
#[cfg(feature = "std")]
pub use crate::host::{files, model};
pub use crate::kernel::batch::kernels::Hit;
pub use crate::kernel::batch::selection::Filter;
pub use crate::kernel::navigator;
pub use crate::kernel::navigator::rays::Segment;
pub use crate::kernel::photon::boundary::{Boundary, Side};
pub use crate::kernel::photon::flag::Flag;
pub use crate::kernel::photon::flight::Flight;
pub use crate::kernel::photon::history::{BadHistory, History};
pub use crate::kernel::photon::opticks::OpticksPhoton;
pub use crate::kernel::photon::state::Photon;
pub use crate::kernel::photon::stepper::Straight;
pub use crate::kernel::photon::stored::StoredPhoton;
pub use crate::kernel::photon::streams;
pub use crate::kernel::process::actor::OpticalProcesses;
pub use crate::kernel::process::weighting::Weighting;
pub use crate::kernel::source::beam::Beam;
pub use crate::kernel::source::genstep::Genstep;
pub use crate::kernel::tables::rules::Rules;
pub use crate::kernel::tables::{Bulk, Tables};
pub use crate::kernel::transport::TransportSettings;
pub use crate::kernel::transport::records::Records;
pub use navray_solids::NONE;

pub mod charged {
    //! Charged tracks in a tree of volumes, and the Cerenkov and scintillation light that they make.
    //! A track loses energy, is deflected and knocks on electrons, but makes no shower. The light of
    //! energy deposits from another program comes from [`DepositLight`].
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
    //! assert!((3000..4500).contains(&photons.len()));
    //! # Ok::<(), Box<dyn std::error::Error>>(())
    //! ```
    //!
    //! A kernel of your own gives [`propagate`](navray_navigation::propagate) a [`ChordNavigator`] and a
    //! [`Radiator`].

    #[cfg(feature = "std")]
    pub use crate::host::charged::deposits::{Deposit, DepositError, DepositLight, PhotonCount};
    #[cfg(feature = "std")]
    pub use crate::host::charged::settings::TrackSettings;
    #[cfg(feature = "std")]
    pub use crate::host::charged::showers::{MissingShowers, Showers};
    #[cfg(feature = "std")]
    pub use crate::host::charged::tracker::{TrackError, TrackLight, Tracker};
    pub use crate::kernel::charged::media::Media;
    pub use crate::kernel::charged::navigator::ChordNavigator;
    pub use crate::kernel::charged::radiator::Radiator;
}

pub mod source {
    //! Where photons come from: arrays, beams, and the gensteps of torches and charged particles.
    //!
    //! A [`Source`] lists a run's photons, which are then born on the device. The functions that make
    //! one photon can be called from any kernel.

    #[cfg(feature = "std")]
    pub use crate::host::source::supply::Source;
    pub use crate::kernel::source::beam::Beam;
    pub use crate::kernel::source::genstep::{
        CerenkovLight, ChargedStep, Emission, Genstep, ScintillationLight, Torch, TorchShape,
    };
    pub use crate::kernel::source::initial::input_photon;
    pub use crate::kernel::source::step::{cerenkov_photon, scintillation_photon};
    pub use crate::kernel::source::torch::torch_photon;
}

pub mod process {
    //! Every optical process, as a function that kernels and hosts can call. [`alone`] runs one over
    //! a batch.
    //!
    //! A normal points to the far side of its surface, so light comes in along it. The arguments
    //! called `u` are uniform between 0 and 1.
    //!
    //! ```
    //! use navray_core::algebra::Vector3;
    //! use navray_optics::process::{Fresnel, Incidence, Wave};
    //!
    //! let wave = Wave { direction: Vector3::z(), polarisation: Vector3::x() };
    //! let glass = Fresnel::<f64>::new(Incidence::new(wave, Vector3::z()), 1.0, 1.5);
    //! assert!((glass.reflectance() - 0.04).abs() < 1e-12);
    //! ```

    pub use crate::kernel::process::actor::OpticalProcesses;
    pub use crate::kernel::process::directions::{isotropic, lambertian};
    pub use crate::kernel::process::facet::{facet_of_polish, facet_of_sigma_alpha};
    pub use crate::kernel::process::film::{Shares, metal_shares, thin_film_shares};
    pub use crate::kernel::process::fresnel::{Fresnel, Incidence};
    pub use crate::kernel::process::score::{Score, ScoredTables, Scoring};
    pub use crate::kernel::process::surface::BoundaryState;
    pub use crate::kernel::process::wave::{Polarised, Wave};
    pub use crate::kernel::process::weighting::{Detection, FirstScatter, Weighting};

    pub mod alone {
        //! Runs one process over a batch, on either device, with no geometry.
        //!
        //! ```
        //! use navray_core::{Random, algebra::Vector3};
        //! use navray_optics::model::{Curve, Material, OpticalModel};
        //! use navray_optics::process::Polarised;
        //! use navray_optics::process::alone::{Alone, Intersection, Process};
        //! use navray_optics::{Flag, Photon, Rules};
        //!
        //! let materials = [("air", 1.0), ("glass", 1.5)].map(|(name, n)| Material::new(name, Curve::constant(n)));
        //! let model = OpticalModel::new(Rules::Geant4, materials.into(), Vec::new())?;
        //! let device = navray_device::Device::cpu(1)?;
        //! let tables = model.upload::<f32>(&device)?;
        //!
        //! let (origin, x, z) = (Vector3::zeros(), Vector3::x(), Vector3::z());
        //! let born = |i| Photon::new(Flag::Torch, origin, z, x, 420.0, Random::new(0, 0, i)).store();
        //! let mut photons = device.upload(&(0..10_000).map(born).collect::<Vec<_>>())?;
        //! let (alone, pane) = (Alone::new(&tables, 1), [Intersection::new(0.0, z, [0, 1])]);
        //! alone.apply(Process::Hemisphere(Polarised::S), photons.view_mut(), &pane)?;
        //! alone.apply(Process::AtBoundary, photons.view_mut(), &pane)?;
        //!
        //! let flags = photons.to_vec()?.into_iter().map(|photon| photon.restore(1).latest());
        //! assert!(flags.filter(|&flag| flag == Flag::FresnelReflection).count() > 2000);
        //! # Ok::<(), Box<dyn std::error::Error>>(())
        //! ```

        #[cfg(feature = "std")]
        pub use crate::host::alone::{Alone, AloneError};
        pub use crate::kernel::process::alone::{Draw, Intersection, Process, Table};
    }
}
