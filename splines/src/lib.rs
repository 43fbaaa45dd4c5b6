//! Event weights from splines, and the histograms, likelihoods and gradients of a binned fit, as in
//! MaCh3. They have the same bits on CPU threads and on a GPU.
//!
//! A [`SplineSet`] comes from a [`SplineSetBuilder`] or from a user's [`SplineFile`]. A [`Reweighter`]
//! turns it into weights, and a [`Likelihood`] compares samples of such events with their data.
//!
//! ```
//! use navray_device::Device;
//! use navray_splines::*;
//!
//! // Of three events, the last two respond to one parameter.
//! let parameter = Parameter::new("axial_mass", Interpolation::Linear);
//! let mut builder = SplineSetBuilder::<f32>::new(3, &[parameter])?;
//! builder.add_all(&[1, 2], 0, &[-1.0, 0.0, 1.0], &[0.5, 1.0, 2.0, 1.0, 1.0, 3.0])?;
//! let set = builder.finish()?;
//!
//! let device = Device::cpu(1)?;
//! let mut reweighter = Reweighter::new(&device, &set, Extrapolation::Cubic)?;
//! assert_eq!(reweighter.weights(Per::Event, &[0.5])?, [1.0, 1.5, 2.0]);
//!
//! // Two bins, whose data are just what 0.5 predicts.
//! let sample = Sample::new(&set, &[0, 0, 1], &[2.5, 2.0]);
//! let mut likelihood = Likelihood::new(&device, &[sample], Extrapolation::Cubic)?;
//! assert_eq!(likelihood.nll(&[0.5])?, 0.0);
//! let (nll, gradient) = likelihood.gradient(&[0.8])?;
//! assert!(nll > 0.0 && gradient[0] > 0.0);
//! # Ok::<(), SplineError>(())
//! ```

#![cfg_attr(not(feature = "std"), no_std)]
#![cfg_attr(not(feature = "std"), allow(unused, reason = "only the host launches the kernels"))]
#![cfg_attr(feature = "std", forbid(unsafe_code))]

#[cfg(feature = "std")]
mod host;
mod kernel;

#[cfg(feature = "std")]
pub use host::{
    binning::Binning,
    builder::SplineSetBuilder,
    error::{SplineError, some_of},
    files::{
        Configuration, Declaration, EventTable, FileKind, Histogram, Normalisation, Role,
        SplineContents, SplineFile, Vectors, read_data, read_modes,
    },
    interpolation::{Extrapolation, Interpolation},
    likelihood::{Evaluation, Likelihood, PendingEvaluation, Sample},
    parameter::{Cut, Parameter},
    prior::Prior,
    reweighter::{PendingWeights, Per, Reweighter},
    set::{Response, Spline, SplineSet},
};
pub use kernel::cubic::Cubic;
pub use kernel::fill::NO_BIN;
pub use kernel::statistic::{Prediction, Statistic};

/// What navray-analysis builds on. It may change in any version.
#[doc(hidden)]
pub mod parts {
    #[cfg(feature = "std")]
    pub use crate::host::files::{Flag, Maybe, Number, Whole, ends};
    pub use crate::kernel::compare::{Compare, Observation, Stamped};
    pub use crate::kernel::dual::Dual;
    pub use crate::kernel::exact_sum::{MOST_TERMS, Sums, WORDS};
    pub use crate::kernel::locate::last_where;
}
