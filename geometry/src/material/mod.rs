//! What things are made of: a [`Material`] on the host, and the [`Medium`] that kernels read.
//!
//! ```
//! use navray_geometry::material::Material;
//!
//! let foam = Material::mix_by_volume(&[(Material::POLYSTYRENE, 0.03), (Material::AIR, 0.97)])?;
//! assert_eq!(foam.x0().round(), 13190.0);
//! assert_eq!(Material::by_name("iron")?.medium::<f32>().inverse_x0, 1.0 / 17.57);
//! # Ok::<(), navray_geometry::material::MaterialError>(())
//! ```

mod medium;
#[cfg(feature = "std")]
mod mixture;
#[cfg(feature = "std")]
mod properties;
#[cfg(feature = "std")]
mod table;

pub use medium::Medium;
#[cfg(feature = "std")]
pub use properties::{DensityEffect, G_PER_CM3, Material, MaterialError, State};
