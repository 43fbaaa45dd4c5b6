//! What all sources share: a photon's first state, and its refusal if that is not usable.

use navray_core::algebra::{Vector3, add_scaled, cast, dot, norm_l1, unit};
use navray_core::{Random, Real};
use navray_navigation::Status;

use super::frame::{vector, widen};
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::photon::state::Photon;
use crate::kernel::process::wave::Wave;

/// A photon's first state, before it is checked.
#[derive(Clone, Copy)]
pub(crate) struct InitialState<R: Real> {
    pub position: Vector3<f64>,
    pub direction: Vector3<R>,
    pub polarisation: Vector3<R>,
    pub time: f64,
    /// Opticks leaves it at 0, which stands for 1.
    pub weight: f32,
    pub wavelength: R,
}

impl<R: Real> InitialState<R> {
    /// The photon; one with a value that is not finite, no positive wavelength or a negative weight
    /// is aborted.
    #[inline(always)]
    pub fn checked(self, origin: Flag, random: Random) -> Photon<R> {
        let sizes = norm_l1(self.direction) + norm_l1(self.polarisation);
        let usable = (norm_l1(self.position) + self.time.abs()).is_finite()
            && (self.weight >= 0.0 && self.weight.is_finite())
            && (sizes + self.wavelength).is_finite()
            && self.wavelength > R::ZERO;
        let mut photon = Photon::new(
            origin,
            canonical(self.position),
            canonical(self.direction),
            canonical(self.polarisation),
            self.wavelength.canonical(),
            random,
        );
        photon.time = self.time.canonical();
        if !usable {
            photon.end(Flag::Aborted, Status::BadStart);
        } else if self.weight > 0.0 {
            photon.weight = self.weight;
        }
        photon
    }
}

#[inline(always)]
fn canonical<R: Real>(vector: Vector3<R>) -> Vector3<R> {
    Vector3::new(vector.x.canonical(), vector.y.canonical(), vector.z.canonical())
}

/// The photon of an input row, with the flag TO whatever flags the row has.
///
/// The direction is scaled to length 1, and the polarisation is made a unit vector across it. A
/// zero polarisation means unpolarised light. A photon with a zero direction, a polarisation along
/// its direction, no positive wavelength or a value that is not finite is aborted with
/// [`Status::BadStart`].
#[inline(always)]
pub fn input_photon<R: Real>(row: &OpticksPhoton, mut random: Random) -> Photon<R> {
    /// The least squared sine of a polarisation to its direction that is more than rounding.
    const LEAST_ACROSS: f64 = 1e-10;
    // In `f64`, no square of an `f32` overflows or vanishes.
    let (direction, given) = (unit(vector::<f64>(row.direction)), vector::<f64>(row.polarisation));
    let across = add_scaled(given, -dot(given, direction), direction);
    let turns = random.uniform_four::<R>()[0];
    let polarisation = if dot(across, across) > LEAST_ACROSS * dot(given, given) {
        cast(unit(across))
    } else if dot(given, given) == 0.0 {
        Wave::unpolarised(cast(direction), turns).polarisation
    } else {
        Vector3::new(R::NAN, R::NAN, R::NAN)
    };
    let initial = InitialState {
        position: vector(row.position),
        direction: cast(direction),
        polarisation,
        time: widen(row.time),
        weight: 0.0,
        wavelength: widen(row.wavelength),
    };
    initial.checked(Flag::Torch, random)
}
