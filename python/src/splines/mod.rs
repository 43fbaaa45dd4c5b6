//! Spline weights and likelihoods.

mod likelihood;
mod reweighter;
mod set;

use navray::jobs::choice;
use navray::jobs::splines::Beyond;
use navray::splines::Extrapolation;

pub use self::likelihood::{Likelihood, Prior};
pub use self::reweighter::Reweighter;
pub use self::set::Splines;
use crate::error::Result;

fn extrapolation(name: &str) -> Result<Extrapolation> {
    Ok(choice::<Beyond>("the extrapolation", name)?.into())
}

/// The vectors between two looks for a Ctrl-C. A GPU is quickest with multiples of 64.
fn vectors_at_once(device: &navray::device::Device) -> usize {
    if device.is_gpu() { 1024 } else { 16 }
}
