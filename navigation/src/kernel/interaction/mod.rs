//! What material does to a track: energy loss, straggling and multiple scattering.
//!
//! Energies are in GeV and paths in mm. Every effect is 0 in vacuum and for a neutral particle.
//!
//! ```
//! use navray_geometry::material::Material;
//! use navray_navigation::Particle;
//! use navray_navigation::interaction::{effects, qop_after_loss};
//!
//! let (silicon, muon) = (Material::SILICON.medium::<f64>(), Particle::muon());
//! let crossing = effects(&silicon, &muon, -1.0, 1.5);
//! assert_eq!(format!("{:.3} mrad", 1e3 * crossing.theta0), "1.459 mrad");
//! let qop = qop_after_loss(&muon, -1.0, crossing.energy_loss).expect("it is not stopped");
//! assert_eq!(format!("{:.5} GeV", muon.momentum(qop)), "0.99934 GeV");
//! ```

mod motion;
mod sampling;

use navray_core::Real;
use navray_core::lanes::Number;
use navray_geometry::material::Medium;

use self::motion::Motion;
pub use self::sampling::{Straggling, qop_after_radiation, sample_energy_loss, scatter};
use crate::kernel::particle::Particle;

/// What crossing a layer does to a track, on average.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effects<R> {
    /// The mean loss to ionisation, in GeV. It has the sign of the path.
    pub energy_loss: R,
    /// What straggling adds to the variance of q/p.
    pub qop_variance: R,
    /// The width of the scattering angle in any one plane, in radians.
    pub theta0: R,
}

impl<R: Real> Effects<R> {
    /// Those of vacuum.
    pub const NONE: Self = Self { energy_loss: R::ZERO, qop_variance: R::ZERO, theta0: R::ZERO };
}

/// The effects of `path` mm of a surface's material, all at the momentum before the loss.
#[inline(always)]
pub fn effects<N: Number>(
    medium: &Medium<N>,
    particle: &Particle<N>,
    qop: N,
    path: N,
) -> Effects<N> {
    let motion = Motion::new(particle, qop);
    Effects {
        energy_loss: motion.ionisation(medium) * path,
        qop_variance: motion.qop_variance(medium, path),
        theta0: motion.theta0(path * medium.inverse_x0),
    }
}

/// The mean loss in one mm of a volume's material, in GeV: ionisation, and for an electron
/// bremsstrahlung, E/X0.
#[inline(always)]
pub fn stopping_power<R: Real>(medium: &Medium<R>, particle: &Particle<R>, qop: R) -> R {
    let motion = Motion::new(particle, qop);
    motion.ionisation(medium) + motion.radiation(medium)
}

/// The derivative of [`stopping_power`] by q/p, for the Jacobian. Unlike a finite difference, it
/// is not upset by the jump where the density effect sets in.
#[inline(always)]
pub fn stopping_power_slope<R: Real>(medium: &Medium<R>, particle: &Particle<R>, qop: R) -> R {
    if qop == R::ZERO {
        return R::ZERO;
    }
    let motion = Motion::new(particle, qop);
    (motion.ionisation_slope(medium) + motion.radiation_slope(medium)) / qop
}

/// The width of the scattering angle in one plane after `path_in_x0` radiation lengths: Highland's
/// formula, or for an electron Rossi and Greisen's.
#[inline(always)]
pub fn highland<R: Real>(particle: &Particle<R>, qop: R, path_in_x0: R) -> R {
    Motion::new(particle, qop).theta0(path_in_x0)
}

/// What straggling in a layer adds to the variance of q/p, for a Gaussian as wide at half its
/// height as Landau's distribution. It grows with the *square* of the path.
#[inline(always)]
pub fn qop_variance<R: Real>(medium: &Medium<R>, particle: &Particle<R>, qop: R, path: R) -> R {
    Motion::new(particle, qop).qop_variance(medium, path)
}

/// The peak of Landau's distribution of the loss in a layer, in GeV, with the sign of the path.
#[inline(always)]
pub fn most_probable_loss<R: Real>(
    medium: &Medium<R>,
    particle: &Particle<R>,
    qop: R,
    path: R,
) -> R {
    Motion::new(particle, qop).most_probable_loss(medium, path).copysign(path)
}

/// q/p after losing `energy_loss` GeV, or `None` if that stops the particle. A negative loss is a
/// gain. A small loss is added as a correction, so only the last rounding spoils it.
#[inline(always)]
pub fn qop_after_loss<R: Real>(particle: &Particle<R>, qop: R, energy_loss: R) -> Option<R> {
    let (after, goes_on) = slowed(particle, qop, energy_loss);
    goes_on.then_some(after)
}

/// As [`qop_after_loss`]: q/p, and whether the particle goes on.
#[doc(hidden)]
#[inline(always)]
pub fn slowed<N: Number>(particle: &Particle<N>, qop: N, energy_loss: N) -> (N, N::Mask) {
    let (loss, energy) = (energy_loss * particle.inverse_momentum(qop), particle.inverse_beta(qop));
    // In units of p, the new p² is 1 - drop.
    let drop = loss * energy.mul_add(N::TWO, -loss);
    let squared = N::ONE - drop;
    (
        qop.mul_add(drop / (squared.sqrt() + squared), qop),
        squared.above(N::ZERO) & loss.below(energy),
    )
}
