//! A whole oscillation fit from MaCh3's own files: shifts, cuts, bins, normalisations, splines and
//! three-flavour oscillation, in one pass on a device. It computes in `f64`, and has the same bits
//! on CPU threads and on a GPU.
//!
//! An [`Analysis`] gives histograms, -ln L and its gradient, [scans](Analysis::scan) and the
//! [minimum](Analysis::minimise). [`Chains`] sample its posterior.
//!
//! ```
//! use navray_analysis::{Analysis, Options};
//! use navray_device::Device;
//!
//! let mut options = Options::new("../examples/mach3/small/fit.yaml", "../examples/mach3/small/branches.yaml");
//! options.base = "../examples/mach3/small".into();
//! let mut analysis = Analysis::open(&Device::cpu(1)?, &options)?;
//!
//! // The data are Asimov's, so the central values fit them exactly.
//! let central = analysis.central();
//! assert_eq!(analysis.nll(&central)?, [0.0]);
//! let minimum = analysis.minimise(&mut || true)?;
//! assert!(minimum.errors[0] < analysis.parameters()[0].error);
//! # Ok::<(), navray_analysis::AnalysisError>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(not(feature = "std"), allow(unused, reason = "only the host launches the kernels"))]
#![cfg_attr(feature = "std", forbid(unsafe_code))]

#[cfg(feature = "std")]
mod host;
mod kernel;

#[cfg(feature = "std")]
pub use host::{
    analysis::{Analysis, Options, Rate},
    chain::{ChainOptions, Chains, Checkpoint, Marginal, Posterior},
    error::AnalysisError,
    files::{Axis, Sample},
    minimise::Minimum,
    oscillator::Oscillation,
    parameters::Parameter,
    scan::{ScanPoint, Variation},
};
