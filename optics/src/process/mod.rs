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

mod actor;
pub mod alone;
mod bulk;
mod complex;
mod directions;
mod facet;
mod film;
mod fresnel;
mod measured;
mod rough;
mod surface;
mod wave;
mod weighting;

pub use actor::OpticalProcesses;
pub(crate) use directions::sine_of;
pub use directions::{isotropic, lambertian};
pub use facet::{facet_of_polish, facet_of_sigma_alpha};
pub use film::{Shares, metal_shares, thin_film_shares};
pub use fresnel::{Fresnel, Incidence};
pub use surface::BoundaryState;
pub use wave::{Polarised, Wave};
pub use weighting::{Detection, FirstScatter, Weighting};
