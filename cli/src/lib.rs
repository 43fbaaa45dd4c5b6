//! Moves particles through detectors. One generic source runs on CPU threads and on NVIDIA GPUs,
//! with the same bits.
//!
//! This crate gathers the others, and is the only one that a program needs. Without its default
//! features it is `no_std`, and holds what the kernels of tracks use.
//!
//! | feature | adds |
//! |---|---|
//! | `std` | builders, readers and drivers |
//! | `photons` | `optics`, `readout` and `solids` |
//! | `fit`, `splines`, `analysis`, `validation` | those modules |
//! | `jobs` | the jobs of the command, with `std`, `fit`, `photons` and `analysis` |
//! | `cli`, the default | all of those, and the command |
//! | `proptest` | strategies for tracks and detectors |
//!
//! ```
//! let device = navray::device::Device::open("auto".parse()?, 0)?;
//! assert_eq!(device.upload(&[1, 2, 3])?.to_vec()?, [1, 2, 3]);
//! # Ok::<(), navray::device::DeviceError>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

// Public only for the two programs that carry it: the binary, and the Python package.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod command;
pub mod prelude;

#[cfg(feature = "analysis")]
pub use navray_analysis as analysis;
pub use navray_core as core;
pub use navray_device as device;
pub use navray_device::kernels;
#[cfg(feature = "fit")]
pub use navray_fit as fit;
pub use navray_geometry as geometry;
#[cfg(feature = "std")]
pub use navray_io as io;
#[cfg(feature = "jobs")]
pub use navray_jobs as jobs;
pub use navray_navigation as navigation;
#[cfg(feature = "photons")]
pub use navray_solids as solids;
#[cfg(feature = "splines")]
pub use navray_splines as splines;

/// Optical photons, with their readout and its likelihoods, light maps and calibration.
#[cfg(feature = "photons")]
pub mod optics {
    #[cfg(feature = "std")]
    pub use navray_light::{LightError, TimeBins, calibration, map};
    pub use navray_optics::*;
    #[cfg(feature = "std")]
    pub use navray_readout::pdf;

    /// The signals of channels.
    pub mod readout {
        pub use navray_readout::Signal;
        #[cfg(feature = "std")]
        pub use navray_readout::{
            ChannelHit, Channels, Distribution, Electronics, HitChannels, Readout, ReadoutError,
            SignalWriter, Signals,
        };
    }
}

/// Checks of navigation and geometry, with pictures and reports.
#[cfg(feature = "validation")]
pub mod validation {
    #[cfg(feature = "std")]
    pub use navray_draw::{picture, report};
    #[cfg(feature = "std")]
    pub use navray_solids::checks::*;
    #[cfg(feature = "std")]
    pub use navray_validation::*;
}
