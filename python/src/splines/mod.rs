//! Spline weights and likelihoods.

mod likelihood;
mod reweighter;
mod set;

use navray::splines::Extrapolation;

pub use self::likelihood::{Likelihood, Prior};
pub use self::reweighter::Reweighter;
pub use self::set::Splines;
use crate::error::{Result, choose};

fn extrapolation(name: &str) -> Result<Extrapolation> {
    let choices = [
        ("cubic", Extrapolation::Cubic),
        ("linear", Extrapolation::Linear),
        ("clamped", Extrapolation::Clamped),
    ];
    choose("the extrapolation", name, &choices)
}

/// The vectors between two looks for a Ctrl-C. A GPU is quickest with multiples of 64.
fn vectors_at_once(device: &navray::device::Device) -> usize {
    if device.is_gpu() { 1024 } else { 16 }
}
