//! What optical simulation is run for: light [maps](map), and the [`calibration`] of optical
//! properties. Units are mm, ns and nm.
//!
//! Light is summed on the device in fixed point, so no result depends on the device, on the threads
//! or on how a run is divided.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
mod host;
#[cfg_attr(not(feature = "std"), allow(dead_code, reason = "the host makes what kernels read"))]
mod kernel;

#[cfg(feature = "std")]
pub use crate::host::error::LightError;
pub use crate::kernel::time_bins::TimeBins;

#[cfg(feature = "std")]
pub mod map {
    //! The share of the light from each voxel of a box that each sensor detects.
    //!
    //! ```
    //! use navray_light::map::{Entry, Grid, MapSettings, Mapper};
    //! use navray_optics::{Rules, Setup, builtin};
    //!
    //! let device = navray_device::Device::cpu(1)?;
    //! let setup = Setup::<f32>::new(&device, &builtin::tank().into(), Rules::Geant4)?;
    //! let settings = MapSettings::new(Grid::new([[-100.0, 100.0]; 3], [2, 1, 1])?, 1000);
    //! Mapper::new(&setup, &settings)?.run(0..2, |rows, _| {
    //!     for row in rows.iter().filter(|row| row.entry() == Entry::Voxel) {
    //!         assert!((0.03..0.12).contains(&row.visibility));
    //!     }
    //!     Ok::<_, navray_light::LightError>(())
    //! })?;
    //! # Ok::<(), Box<dyn std::error::Error>>(())
    //! ```

    pub use crate::host::map::checkpoint::{Checkpoint, Description};
    pub use crate::host::map::mapper::Mapper;
    pub use crate::host::map::rows::{Entry, MapRow};
    pub use crate::host::map::settings::{MapSettings, Spectrum};
    pub use crate::kernel::map::births::Grid;
}

#[cfg(feature = "std")]
pub mod calibration {
    //! Each sensor's yield, with its exact derivative by a factor on a table of the optical model.
    //!
    //! Such a factor changes only the probability of a photon's path. So a [`Scorer`] moves each
    //! detected photon again, and notes what that probability depends on. [`Yields`] sums those
    //! [`Scored`] photons, at their own factors or at others.
    //!
    //! ```
    //! use navray_light::calibration::{Scorer, Yields};
    //! use navray_optics::{Beam, PhotonGeometry, Rules, Settings, Setup, Simulation, Source};
    //!
    //! let (device, tank) = (navray_device::Device::cpu(1)?, PhotonGeometry::open("tank")?);
    //! let model = tank.model(Rules::Geant4)?;
    //! let setup = Setup::<f32>::with_model(&device, &tank, &model)?;
    //! let scorer = Scorer::new(&device, &model, &["photocathode:EFFICIENCY".parse()?])?;
    //! let mut yields = Yields::new(&device, setup.sensors().len(), None, scorer.parameters(), &[1.0])?;
    //!
    //! let mut settings = Settings::default();
    //! settings.births = true;
    //! Simulation::new(&setup, settings).stream(Source::beam(Beam::default(), 2000), |batch| {
    //!     scorer.score(&setup, &settings.transport, &batch, &mut |scored| yields.add(scored))
    //! })?;
    //! let total = yields.read()?.total();
    //! assert_eq!(total.derivatives[0].value, total.light.value);
    //! # Ok::<(), Box<dyn std::error::Error>>(())
    //! ```

    pub use crate::host::calibration::parameter::Parameter;
    pub use crate::host::calibration::scorer::{Scored, Scorer};
    pub use crate::host::calibration::stored::{RunHeader, RunReader, RunWriter};
    pub use crate::host::calibration::yields::{Estimate, Yield, YieldTable, Yields};
    pub use crate::kernel::calibration::yields::Arrival;
}
