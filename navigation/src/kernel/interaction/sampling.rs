//! Random energy losses and deflections, for simulation.

use navray_core::algebra::{Vector3, add_scaled, dot, unit};
use navray_core::{DeviceCopy, Random, Real};
use navray_geometry::material::Medium;

use super::Motion;
use crate::kernel::particle::Particle;

/// Where the standard Landau density peaks.
const LANDAU_MODE: f64 = -0.222_782_98;

/// The distribution of the energy lost in a layer.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DeviceCopy)]
pub enum Straggling {
    /// The mean and the variance that [`effects`](super::effects) gives, as a Kalman filter
    /// assumes. It is not cut off, so a rare loss is negative.
    #[default]
    Gaussian,
    /// Landau's distribution around the most probable loss, with its whole tail and never negative.
    Landau,
    /// Always the mean loss, which gives the right range in thick material.
    None,
}

/// A random loss to ionisation in `path` mm, in GeV. A negative path reverses its sign.
#[inline(always)]
pub fn sample_energy_loss<R: Real>(
    medium: &Medium<R>,
    particle: &Particle<R>,
    qop: R,
    path: R,
    straggling: Straggling,
    random: &mut Random,
) -> R {
    let motion = Motion::new(particle, qop);
    match straggling {
        Straggling::Gaussian => {
            let [normal, _] = random.normal_pair::<R>();
            normal.mul_add(motion.loss_sigma(medium, path), motion.ionisation(medium) * path)
        }
        Straggling::Landau => {
            let excess = landau::<R>(random) - R::of(LANDAU_MODE);
            let loss =
                excess.mul_add(motion.xi(medium, path), motion.most_probable_loss(medium, path));
            loss.max(R::ZERO).copysign(path)
        }
        Straggling::None => motion.ionisation(medium) * path,
    }
}

/// Landau's λ, a stable variable with α = β = 1, by the method of Chambers, Mallows and Stuck.
#[inline(always)]
fn landau<R: Real>(random: &mut Random) -> R {
    let [fraction, uniform] = random.uniform_pair::<R>();
    let angle = R::PI * fraction;
    let (sin, cos) = angle.sin_cos();
    let ratio = angle / sin;
    (-ratio).mul_add(cos, (ratio / -uniform.ln()).ln())
}

/// An electron's q/p after random bremsstrahlung in `path_in_x0` radiation lengths, or `None` if it
/// has no energy left. A negative path gives the energy back.
///
/// It keeps the share z of its kinetic energy, where -ln z has the gamma distribution of shape
/// `path_in_x0` / ln 2, so that z is exp(-`path_in_x0`) on average (Bethe and Heitler).
#[inline(always)]
pub fn qop_after_radiation<R: Real>(
    particle: &Particle<R>,
    qop: R,
    path_in_x0: R,
    random: &mut Random,
) -> Option<R> {
    /// An electron that keeps less than exp(-this) has stopped.
    const ALL_LOST: f64 = 20.0;
    let decay = gamma(path_in_x0.abs() * R::of(core::f64::consts::LOG2_E), random);
    if decay > R::of(ALL_LOST) && path_in_x0 > R::ZERO {
        return None;
    }
    let kept = (-decay.min(R::of(ALL_LOST)).copysign(path_in_x0)).exp();
    // In units of p, the kinetic energy is T = 1 / (1/β + m/p), and p² is T (T + 2 m).
    let mass = particle.mass * particle.inverse_momentum(qop);
    let kinetic = R::ONE / (particle.inverse_beta(qop) + mass);
    let ratio = kept * R::TWO.mul_add(mass, kept * kinetic) / R::TWO.mul_add(mass, kinetic);
    Some(qop / ratio.sqrt())
}

/// The gamma distribution of any shape and scale 1, by the method of Marsaglia and Tsang: a draw
/// for one more than the shape, times a uniform number to the power 1 / shape.
#[inline(always)]
fn gamma<R: Real>(shape: R, random: &mut Random) -> R {
    /// Each try succeeds with a chance above 95%.
    const MAX_TRIES: u32 = 16;
    let d = shape + R::of(2.0 / 3.0);
    let c = R::ONE / (R::of(9.0) * d).sqrt();
    let mut tries = 0;
    loop {
        let ([normal, _], [uniform, boost]) =
            (random.normal_pair::<R>(), random.uniform_pair::<R>());
        let root = c.mul_add(normal, R::ONE);
        let cube = root * root * root;
        tries += 1;
        let bound = (R::HALF * normal).mul_add(normal, d * (R::ONE - cube + cube.ln()));
        if root > R::ZERO && uniform.ln() < bound || tries == MAX_TRIES {
            return d * cube.max(R::ZERO) * (boost.ln() / shape).max(R::of(-80.0)).exp();
        }
    }
}

/// The unit vector `direction`, deflected at random. The angles in any two perpendicular planes
/// through it are independent Gaussians of width `theta0`.
#[inline(always)]
pub fn scatter<R: Real>(direction: Vector3<R>, theta0: R, random: &mut Random) -> Vector3<R> {
    let [size, turns] = random.uniform_pair::<R>();
    if theta0 == R::ZERO {
        return direction;
    }
    let (sin, cos) = (theta0 * (-R::TWO * size.ln()).sqrt()).sin_cos();
    let (sin_phi, cos_phi) = (R::TWO * R::PI * turns).sin_cos();
    // Deflect the farther pole, then apply the reflection that takes that pole to `direction`.
    let pole = R::ONE.copysign(direction.z);
    let deflected = Vector3::new(sin * cos_phi, sin * sin_phi, -pole * cos);
    let mirror = Vector3::new(direction.x, direction.y, direction.z + pole);
    unit(add_scaled(deflected, -dot(mirror, deflected) / mirror.z.abs(), mirror))
}
