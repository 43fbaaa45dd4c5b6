//! Geant4's surfaces with facets, a complex index or paint behind a gap. Light may meet many
//! facets of one before it leaves.

use navray_core::Real;
use navray_core::algebra::{Vector3, dot};
use navray_navigation::Status;

use super::surface::{depart, survive_and_detect};
use super::wave::image;
use super::{
    Fresnel, Incidence, OpticalProcesses, Wave, facet_of_polish, facet_of_sigma_alpha, metal_shares,
};
use crate::tables::records::{SurfaceDetail, SurfaceRecord, kind, traits};
use crate::{Boundary, Flag, NONE, Photon};

/// Only light that is trapped between perfect paint and a flat face meets more.
const MOST_FACETS: u32 = 10_000;

/// How light left the last facet.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Refracted,
    /// As from a mirror on the facet, where the surface has no lobes.
    Reflected,
    Spike,
    Lobe,
    Backscatter,
    Lambertian,
}

impl Turn {
    #[inline(always)]
    fn of_lobes<R: Real>([spike, lobe, backscatter]: [R; 3], u: R) -> Self {
        match () {
            () if u < spike => Self::Spike,
            () if u < spike + lobe => Self::Lobe,
            () if u < spike + lobe + backscatter => Self::Backscatter,
            () => Self::Lambertian,
        }
    }

    #[inline(always)]
    fn flag_of_reflection(self) -> Flag {
        match self {
            Self::Refracted | Self::Reflected => Flag::FresnelReflection,
            Self::Spike => Flag::SpecularReflection,
            _ => Flag::DiffuseReflection,
        }
    }
}

/// What is the same for all facets that one photon meets on a surface.
struct Texture<R: Real> {
    detail: SurfaceDetail<R>,
    lobes: [R; 3],
    has_lobes: bool,
}

impl<R: Real> Texture<R> {
    #[inline(always)]
    fn facet(&self, photon: &mut Photon<R>, normal: Vector3<R>) -> Vector3<R> {
        let (direction, value) = (photon.direction, self.detail.facets);
        if self.detail.traits & traits::GAUSSIAN != 0 {
            facet_of_sigma_alpha(normal, direction, value, &mut photon.random)
        } else if self.detail.traits & traits::POLISH != 0 {
            facet_of_polish(normal, direction, value, &mut photon.random)
        } else {
            normal
        }
    }

    /// How an opaque surface reflects.
    #[inline(always)]
    fn opaque_turn(&self, u: R) -> Turn {
        match self.detail.traits & (traits::GAUSSIAN | traits::POLISH) {
            _ if self.has_lobes => Turn::of_lobes(self.lobes, u),
            0 => Turn::Spike,
            _ => Turn::Lobe,
        }
    }

    /// Whether bumps spoil a mirror reflection, by Bennett and Porteus's exp(-(4π σ n cos θ / λ)²).
    #[inline(always)]
    fn is_bumpy(&self, [near, far]: [R; 2], cos: R, wavelength: R, u: R) -> bool {
        let phase = R::of(4.0) * R::PI * self.detail.depth * near * cos / wavelength;
        near > far && u >= (-phase * phase).exp()
    }
}

impl<R: Real, const RARE: bool> OpticalProcesses<'_, R, RARE> {
    #[inline(always)]
    pub(super) fn at_rough(
        &self,
        photon: &mut Photon<R>,
        boundary: &Boundary<R>,
        surface: SurfaceRecord,
        detail: SurfaceDetail<R>,
        [near, far]: [R; 2],
    ) {
        let (curves, wavelength) = (&self.tables.curves, photon.wavelength);
        let (opaque, painted) = (surface.kind == kind::OPAQUE, surface.kind == kind::BACK_PAINTED);
        let (has_lobes, complex) = (surface.more_curves != NONE, detail.complex_index != NONE);
        let mut shares = curves.at(surface.curves, wavelength);
        let lobes =
            if has_lobes { curves.at(surface.more_curves, wavelength) } else { [R::ZERO; 3] };
        let far = if painted { curves.at(detail.gap_index, wavelength)[0] } else { far };
        let texture = Texture { detail, lobes, has_lobes };

        let (mut turn, mut beyond, mut bumpy) = (Turn::Refracted, false, false);
        for count in 0..MOST_FACETS {
            let onward = count == 0 || dot(photon.direction, boundary.normal) > R::ZERO;
            let at_paint = painted && beyond && onward;
            if beyond == onward && !at_paint {
                let flag = if beyond { Flag::Transmitted } else { turn.flag_of_reflection() };
                return depart(photon, photon.wave(), boundary.normal, flag);
            }
            let normal = if onward { boundary.normal } else { -boundary.normal };
            let facet = if at_paint { normal } else { texture.facet(photon, normal) };
            let (wave, [fate, choice, u, v]) = (photon.wave(), photon.random.uniform_four::<R>());
            let incidence = Incidence::new(wave, facet);

            let mut s_reflected = R::ZERO;
            if complex && (count == 0 || opaque) {
                let [real, imaginary, _] = curves.at(detail.complex_index, wavelength);
                let metal = metal_shares(near, [real, imaginary], incidence.cos());
                shares[0] = metal.mixed(incidence.s_share())[0];
                shares[1] = if count == 0 { shares[1] } else { R::ZERO };
                s_reflected = incidence.s_share() * metal.reflected[0] * shares[0].moderate_recip();
            }
            if if painted { at_paint } else { count == 0 || (opaque && complex) } {
                match self.settle(photon, boundary, survive_and_detect(shares), fate) {
                    None => return,
                    Some(drawn) if drawn < shares[0] => {}
                    Some(_) => return depart(photon, wave, boundary.normal, Flag::Transmitted),
                }
            }

            let mut turned = wave.mirrored(facet);
            if at_paint {
                // In Geant4 a Lambertian turn in the gap makes the next from the paint one too.
                let matt = detail.traits & traits::MATT_PAINT != 0 || turn == Turn::Lambertian;
                turn = if matt { Turn::Lambertian } else { Turn::Spike };
            } else if opaque {
                turn = if count == 0 { texture.opaque_turn(choice) } else { turn };
                turned = if turn == Turn::Spike { wave.mirrored(normal) } else { turned };
                if complex && has_lobes && turn == Turn::Lobe {
                    turned = purified(turned, &incidence, s_reflected, u);
                }
            } else {
                let [crossing, bump, _, _] = photon.random.uniform_four::<R>();
                if count == 0 && detail.depth > R::ZERO {
                    bumpy = texture.is_bumpy([near, far], incidence.cos(), wavelength, bump);
                }
                let (from, into) = if beyond { (far, near) } else { (near, far) };
                let fresnel = Fresnel::new(incidence, from, into);
                turn = match () {
                    () if crossing >= fresnel.reflectance() => Turn::Refracted,
                    () if has_lobes => Turn::of_lobes(lobes, choice),
                    () if bumpy => Turn::Lambertian,
                    () => Turn::Reflected,
                };
                beyond ^= turn == Turn::Refracted;
                turned = match turn {
                    Turn::Spike if fresnel.is_total() => wave.mirrored(normal),
                    Turn::Spike => fresnel.reflected_along(image(wave.direction, normal)),
                    _ if fresnel.is_total() => turned,
                    _ => fresnel.outcome(turn != Turn::Refracted),
                };
            }
            if turn == Turn::Lambertian {
                turned = wave.diffused(normal, [u, v]);
            } else if turn == Turn::Backscatter {
                turned = Wave { direction: -wave.direction, polarisation: -wave.polarisation };
            }
            // Geant4's back paint turns the direction alone.
            photon.turn(if at_paint {
                Wave { polarisation: wave.polarisation, ..turned }
            } else {
                turned
            });
        }
        photon.end(Flag::Aborted, Status::StepLimit);
    }
}

/// Geant4's polarisation off a rough metal whose reflected light is `s_share` s: each of s and p is
/// kept with its share as the probability, until one or both are.
#[inline(always)]
fn purified<R: Real>(mirrored: Wave<R>, incidence: &Incidence<R>, s_share: R, u: R) -> Wave<R> {
    let p_share = R::ONE - s_share;
    let drawn = u * (-s_share).mul_add(p_share, R::ONE) - s_share * p_share;
    let parts = if drawn < s_share * s_share { [-R::ONE, R::ZERO] } else { [R::ZERO, -R::ONE] };
    if drawn < R::ZERO { mirrored } else { incidence.wave(mirrored.direction, parts) }
}
