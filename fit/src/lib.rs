//! Fits tracks to their measurements, on CPU threads or a GPU, and gives a detector's resolution.
//!
//! ```
//! use navray_device::Device;
//! use navray_fit::{Candidates, FitSettings, FitStatus, Fitter, Measurement};
//! use navray_geometry::builtin::ToyDetector;
//! use navray_navigation::{Propagator, Settings, Start};
//!
//! let (device, detector) = (Device::cpu(1)?, ToyDetector::default().build()?);
//! let mut settings = Settings::default();
//! (settings.field, settings.smearing) = ("0,0,2".parse()?, [0.01; 2]);
//! let muon = Start::free(0, [0.0; 3].into(), 0.0, [1.0, 0.5, 0.3].into(), -1.0);
//! let results = Propagator::<f32>::new(&device, &detector, settings)?.run(&vec![muon].into())?;
//!
//! let mut candidates = Candidates::default();
//! let hits = results.hits.row(0).iter();
//! candidates.measurements.push_row(hits.map(|it| Measurement::new(it.surface, it.measured, [0.01; 2])));
//! let mut settings = FitSettings::default();
//! settings.field = "0,0,2".parse()?;
//! let fit = Fitter::new(&device, &detector, settings)?.fit(&candidates)?.tracks[0];
//! assert_eq!(fit.status, FitStatus::Fitted);
//! assert!((fit.parameters.qop + 0.864).abs() < 3.0 * fit.covariance[(4, 4)].sqrt());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "std")]
mod host;
#[cfg_attr(not(feature = "std"), allow(dead_code, reason = "the host makes what kernels read"))]
mod kernel;

#[cfg(feature = "std")]
pub use host::{
    batch::Batch,
    files,
    fitter::Fitter,
    resolution,
    settings::{FitError, FitSettings},
    tracks::{Candidates, Fit, Fits, Seed},
};
pub use kernel::export::TIME_VARIANCE;
pub use kernel::records::{MOST_MEASUREMENTS, Measurement, State};
pub use kernel::status::FitStatus;
