//! The photons of Opticks's seven torch shapes.

use navray_core::algebra::{Vector3, cast, unit};
use navray_core::{Random, Real};

use super::frame::{Frame, vector, widen, within};
use super::genstep::{Genstep, Torch, TorchShape};
use super::initial::InitialState;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;
use crate::kernel::process::directions::isotropic;

/// Marsaglia's method gives up after this many points outside its disc.
const MOST_TRIES: u32 = 1000;

/// A photon's start relative to its torch.
struct Ray<R: Real> {
    offset: Vector3<R>,
    direction: Vector3<R>,
    /// The polarisation's angle in the [`Frame`] along the direction, in turns.
    turns: R,
}

/// Photon number `index` of a torch. That of an unknown shape or of unusable values is aborted.
#[inline(always)]
pub fn torch_photon<R: Real>(
    genstep: &Genstep,
    torch: &Torch,
    index: u32,
    mut random: Random,
) -> Photon<R> {
    let frame = Frame::<R>::along(cast(unit(vector::<f64>(torch.direction))));
    let (radius, share) = (widen::<R>(torch.radius), share_of::<R>(index, genstep.photons));
    let [first, second] = random.uniform_pair::<R>();
    let (zenith, azimuth) = (within(torch.zenith, first), within(torch.azimuth, second));
    let (shape, minus_y) = (TorchShape::from_number(torch.shape), R::of(-0.25));
    let parallel = Ray { offset: Vector3::zeros(), direction: frame.z, turns: minus_y };
    let [invalid_zenith, invalid_azimuth] = torch.invalid_ranges();
    let shape = if invalid_zenith || invalid_azimuth { None } else { shape };
    let ray = match shape {
        Some(TorchShape::Point) => parallel,
        Some(TorchShape::Line) => {
            Ray { offset: frame.x * (radius * (share + share - R::ONE)), ..parallel }
        }
        Some(TorchShape::Disc) => Ray {
            offset: frame.across(azimuth) * (radius * zenith),
            turns: azimuth + minus_y,
            ..parallel
        },
        Some(TorchShape::Circle) => {
            let (sin, cos) = (R::TWO * R::PI * within(torch.azimuth, share)).sin_cos();
            radial(Vector3::new(cos, R::ZERO, sin), radius, minus_y)
        }
        Some(TorchShape::Rectangle) => on_rectangle(torch, index, genstep.photons, minus_y),
        Some(TorchShape::Sphere) => {
            radial(isotropic([zenith, azimuth]), radius, widen(torch.distance))
        }
        Some(TorchShape::SphereMarsaglia) => {
            radial(marsaglia(torch, &mut random), radius, widen(torch.distance))
        }
        None => Ray { direction: nowhere(), ..parallel },
    };
    let centred = matches!(shape, Some(TorchShape::Sphere | TorchShape::SphereMarsaglia));
    let centre = if centred { Vector3::zeros() } else { vector::<f64>(genstep.position) };
    let initial = InitialState {
        position: centre + cast::<R, f64>(ray.offset),
        direction: ray.direction,
        polarisation: Frame::along(ray.direction).across(ray.turns),
        time: widen(genstep.time),
        weight: torch.weight,
        wavelength: widen(torch.wavelength),
    };
    initial.checked(Flag::Torch, random)
}

#[inline(always)]
fn share_of<R: Real>(index: u32, count: u32) -> R {
    R::of(f64::from(index) / f64::from(count))
}

#[inline(always)]
fn nowhere<R: Real>() -> Vector3<R> {
    Vector3::new(R::NAN, R::NAN, R::NAN)
}

/// A negative radius points the ray inwards.
#[inline(always)]
fn radial<R: Real>(outward: Vector3<R>, radius: R, turns: R) -> Ray<R> {
    Ray { offset: outward * radius.abs(), direction: outward * R::ONE.copysign(radius), turns }
}

/// A quarter of the photons each from the sides at least x, most x, least z and most z.
#[inline(always)]
fn on_rectangle<R: Real>(torch: &Torch, index: u32, count: u32, turns: R) -> Ray<R> {
    let (quarters, whole) = (4 * u64::from(index), u64::from(count.max(1)));
    let (side, along) = (quarters / whole, share_of::<R>((quarters % whole) as u32, count));
    let (edge, inward) = if side & 1 == 0 { (R::ZERO, R::ONE) } else { (R::ONE, -R::ONE) };
    let (x, z, direction) = if side < 2 {
        (edge, along, Vector3::new(inward, R::ZERO, R::ZERO))
    } else {
        (along, edge, Vector3::new(R::ZERO, R::ZERO, inward))
    };
    let offset = Vector3::new(within(torch.azimuth, x), R::ZERO, within(torch.zenith, z));
    Ray { offset, direction, turns }
}

/// Marsaglia, Ann. Math. Stat. 43 (1972) 645. The torch's ranges limit its two uniform numbers.
#[inline(always)]
fn marsaglia<R: Real>(torch: &Torch, random: &mut Random) -> Vector3<R> {
    for _ in 0..MOST_TRIES {
        let [first, second] = random.uniform_pair::<R>();
        let u = within(torch.zenith, first).mul_add(R::TWO, -R::ONE);
        let v = within(torch.azimuth, second).mul_add(R::TWO, -R::ONE);
        let square = u.mul_add(u, v * v);
        if square <= R::ONE {
            let scale = R::TWO * (R::ONE - square).sqrt();
            return Vector3::new(scale * u, scale * v, square.mul_add(R::TWO, -R::ONE));
        }
    }
    nowhere()
}
