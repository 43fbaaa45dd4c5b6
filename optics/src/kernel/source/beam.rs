//! A simple source: a cone of light from a disc.

use navray_core::algebra::{Vector3, add_scaled, cast, cross, unit};
use navray_core::{DeviceCopy, Random, Real};

use super::frame::Frame;
use super::initial::InitialState;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;

/// Light from a disc, uniform in radius, into a cone, uniform in solid angle, at time 0. By default
/// it is unpolarised light of 420 nm from the origin in all directions.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[non_exhaustive]
pub struct Beam {
    /// The middle of the disc, in mm.
    pub position: Vector3<f64>,
    /// The disc's normal and the cone's axis, of any length.
    pub axis: Vector3<f64>,
    /// The disc's, in mm.
    pub radius: f64,
    /// The cosine of the cone's half angle: 1 for parallel light, and -1 for all directions.
    pub least_cos: f64,
    /// The range of the polarisation's angle about the direction, in turns.
    pub polarisation_turns: [f64; 2],
    /// The range over which the wavelength is uniform, in nm.
    pub wavelengths: [f64; 2],
}

impl Default for Beam {
    fn default() -> Self {
        Self {
            position: Vector3::zeros(),
            axis: Vector3::z(),
            radius: 0.0,
            least_cos: -1.0,
            polarisation_turns: [0.0, 1.0],
            wavelengths: [420.0; 2],
        }
    }
}

impl Beam {
    /// One photon.
    #[inline(always)]
    pub fn photon<R: Real>(&self, mut random: Random) -> Photon<R> {
        let ([a, b, c, d], [e, f]) = (random.uniform_four(), random.uniform_pair());
        self.photon_from([a, b, c, d, e, f], random)
    }

    /// The photon of six numbers in 0..1, which give the radius, the angle on the disc, the polar
    /// cosine, the azimuth, the polarisation and the wavelength.
    #[doc(hidden)]
    #[inline(always)]
    pub fn photon_from<R: Real>(&self, uniform: [R; 6], random: Random) -> Photon<R> {
        let [radius, angle, polar, azimuth, turn, colour] = uniform;
        let frame = frame_about::<R>(cast(unit(self.axis)));
        let cos = between([1.0, self.least_cos], polar);
        let direction = if self.least_cos < NARROW {
            frame.tilted(cos, azimuth)
        } else {
            let versine = R::of(1.0 - self.least_cos) * polar;
            add_scaled(frame.z * cos, (versine * (R::TWO - versine)).sqrt(), frame.across(azimuth))
        };
        let offset = cast(frame.across(angle));
        let initial = InitialState {
            position: add_scaled(self.position, self.radius * radius.to_f64(), offset),
            direction,
            polarisation: frame_about(direction).across(between(self.polarisation_turns, turn)),
            time: 0.0,
            weight: 0.0,
            wavelength: between(self.wavelengths, colour),
        };
        initial.checked(Flag::Torch, random)
    }
}

/// In a cone whose cosines are above this, one in `f32` says too little of the angle.
const NARROW: f64 = 0.99;

#[inline(always)]
fn between<R: Real>([first, last]: [f64; 2], fraction: R) -> R {
    fraction.mul_add(R::of(last - first), R::of(first))
}

/// Angles count from global x × `z`, or from global y × `z` where that would be short.
#[inline(always)]
fn frame_about<R: Real>(z: Vector3<R>) -> Frame<R> {
    let (x, y) = if z.x.abs() < R::of(0.9) { (R::ONE, R::ZERO) } else { (R::ZERO, R::ONE) };
    let x = unit(cross(Vector3::new(x, y, R::ZERO), z));
    Frame { x, y: cross(z, x), z }
}
