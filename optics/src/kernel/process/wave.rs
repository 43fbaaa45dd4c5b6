//! A direction with its polarisation, and the processes that change only those.

use navray_core::Real;
use navray_core::algebra::{Vector3, add_scaled, cross, dot};

use super::directions::{across, isotropic, lambertian, sine_of, tilted};
use crate::kernel::photon::state::Photon;

/// The way that a photon goes and the way that it swings: two unit vectors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave<R: Real> {
    /// Where it goes.
    pub direction: Vector3<R>,
    /// Its electric field.
    pub polarisation: Vector3<R>,
}

/// How light lies to the plane of incidence.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, navray_core::DeviceCopy)]
pub enum Polarised {
    /// Across it.
    S,
    /// Within it.
    P,
    /// Halfway between.
    X,
}

impl<R: Real> Photon<R> {
    /// Its direction and polarisation.
    #[inline(always)]
    pub fn wave(&self) -> Wave<R> {
        Wave { direction: self.direction, polarisation: self.polarisation }
    }

    /// Sets both, and takes out the rounding that would build up in their lengths.
    #[inline(always)]
    pub fn turn(&mut self, wave: Wave<R>) {
        self.direction = polished(wave.direction);
        self.polarisation = polished(wave.polarisation);
    }
}

/// One Newton step towards length 1.
#[inline(always)]
fn polished<R: Real>(vector: Vector3<R>) -> Vector3<R> {
    vector * dot(vector, vector).mul_add(-R::HALF, R::of(1.5))
}

/// The vector at length 1, with no branch.
#[inline(always)]
pub(crate) fn scaled_to_one<R: Real>(vector: Vector3<R>) -> Vector3<R> {
    vector * dot(vector, vector).moderate_sqrt().moderate_recip()
}

/// The mirror image of `vector` in the plane across the unit vector `normal`.
#[inline(always)]
pub(crate) fn image<R: Real>(vector: Vector3<R>, normal: Vector3<R>) -> Vector3<R> {
    add_scaled(vector, -R::TWO * dot(vector, normal), normal)
}

impl<R: Real> Wave<R> {
    /// Light along `direction`, with any polarisation.
    #[inline(always)]
    pub fn unpolarised(direction: Vector3<R>, u: R) -> Self {
        Self { direction, polarisation: across(direction, u) }
    }

    /// Light in any direction, with any polarisation.
    #[inline(always)]
    pub fn isotropic(u: [R; 3]) -> Self {
        Self::unpolarised(isotropic([u[0], u[1]]), u[2])
    }

    /// Polarised light that falls on a surface evenly from the whole hemisphere.
    #[inline(always)]
    pub fn hemisphere(normal: Vector3<R>, polarised: Polarised, u: [R; 2]) -> Self {
        let sideways = across(normal, u[1]);
        let direction = add_scaled(normal * u[0], sine_of(u[0]), sideways);
        let s = cross(normal, sideways);
        let p = cross(direction, s);
        let polarisation = match polarised {
            Polarised::S => s,
            Polarised::P => p,
            Polarised::X => (s + p) * R::of(core::f64::consts::FRAC_1_SQRT_2),
        };
        Self { direction, polarisation }
    }

    /// Reflected by a perfect conductor.
    #[inline(always)]
    pub fn mirrored(self, normal: Vector3<R>) -> Self {
        let polarisation = -image(self.polarisation, normal);
        Self { direction: image(self.direction, normal), polarisation }
    }

    /// Reflected by Lambert's law, and polarised as by the mirror that would turn it so.
    #[inline(always)]
    pub fn diffused(self, normal: Vector3<R>, u: [R; 2]) -> Self {
        self.mirrored_into(lambertian(-normal, u))
    }

    #[inline(always)]
    pub(crate) fn mirrored_into(self, direction: Vector3<R>) -> Self {
        let normal = scaled_to_one(direction - self.direction);
        Self { direction, polarisation: -image(self.polarisation, normal) }
    }

    /// The same, into a direction that may be hardly another.
    #[inline(always)]
    pub(crate) fn deflected(self, direction: Vector3<R>, u: R) -> Self {
        let sideways = cross(direction, self.mirrored_into(direction).polarisation);
        if !(dot(sideways, sideways) > R::HALF) {
            return Self::unpolarised(direction, u);
        }
        Self { direction, polarisation: scaled_to_one(cross(sideways, direction)) }
    }

    /// Scattered by a dipole: the density is the squared sine of the angle to the polarisation.
    #[inline(always)]
    pub fn rayleigh(self, u: [R; 5]) -> Self {
        // The median of three uniform numbers has the density 6 x (1 - x) that the cosine needs.
        let median = u[0].min(u[1]).max(u[0].max(u[1]).min(u[2]));
        self.turned_from_polarisation(median.mul_add(R::TWO, -R::ONE), u[3]).either_sign(u[4])
    }

    #[inline(always)]
    fn turned_from_polarisation(self, cos: R, turns: R) -> Self {
        let (axis, sin) = (self.polarisation, sine_of(cos));
        let sideways = across(axis, turns);
        Self {
            direction: add_scaled(axis * cos, sin, sideways),
            polarisation: add_scaled(axis * sin, -cos, sideways),
        }
    }

    /// Scattered into a Henyey-Greenstein lobe whose mean cosine is `g`. What is left of the
    /// polarisation across the new direction is kept.
    #[inline(always)]
    pub fn mie(self, g: R, u: [R; 3]) -> Self {
        // The inverse of the cumulative distribution, in a form that holds at g = 0 too.
        let x = u[0].mul_add(R::TWO, -R::ONE);
        let scale = g.mul_add(x, R::ONE).moderate_recip();
        let boosted = (x + g) * scale;
        let cos = (R::HALF * g).mul_add((-boosted).mul_add(boosted, R::ONE), boosted);
        let direction = tilted(self.direction, cos.clamp(-R::ONE, R::ONE), u[1]);

        let sideways = cross(direction, self.polarisation);
        if dot(sideways, sideways) < R::EPSILON {
            return Self::unpolarised(direction, u[2]);
        }
        Self { direction, polarisation: scaled_to_one(cross(sideways, direction)) }
            .either_sign(u[2])
    }

    #[inline(always)]
    fn either_sign(self, u: R) -> Self {
        Self { polarisation: self.polarisation * R::ONE.copysign(u - R::HALF), ..self }
    }
}
