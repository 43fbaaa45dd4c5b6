//! Geant4's surfaces with facets, a complex index, a coating or paint behind a gap. Light may meet many
//! facets of one before it leaves.

use navray_core::Real;
use navray_core::algebra::{Vector3, dot};
use navray_navigation::Status;
use navray_solids::NONE;

use super::actor::OpticalProcesses;
use super::directions::sine_of;
use super::facet::{facet_of_polish, facet_of_sigma_alpha};
use super::film::{metal_shares, thin_film_shares};
use super::fresnel::{Fresnel, Incidence};
use super::surface::{depart, survive_and_detect};
use super::wave::{Wave, image};
use crate::kernel::photon::boundary::Boundary;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;
use crate::kernel::tables::records::{SurfaceDetail, SurfaceRecord, kind, traits};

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

/// Light on one facet.
struct Meeting<R: Real> {
    wave: Wave<R>,
    /// The mean surface's, on the side that the light goes to.
    normal: Vector3<R>,
    facet: Vector3<R>,
    incidence: Incidence<R>,
    is_first: bool,
}

/// One photon's way over the facets of a surface. Its turns give the light as from a mirror, which
/// [`Walk::scattered`] replaces where the turn is another.
struct Walk<R: Real> {
    detail: SurfaceDetail<R>,
    lobes: [R; 3],
    has_lobes: bool,
    turn: Turn,
    /// Whether the light is in the far material, or in the gap.
    beyond: bool,
    bumpy: bool,
}

impl<R: Real> Walk<R> {
    #[inline(always)]
    fn has(&self, traits: u32) -> bool {
        self.detail.traits & traits != 0
    }

    #[inline(always)]
    fn facet(&self, photon: &mut Photon<R>, normal: Vector3<R>) -> Vector3<R> {
        let (direction, value) = (photon.direction, self.detail.facets);
        if self.has(traits::GAUSSIAN) {
            facet_of_sigma_alpha(normal, direction, value, &mut photon.random)
        } else if self.has(traits::POLISH) {
            facet_of_polish(normal, direction, value, &mut photon.random)
        } else {
            normal
        }
    }

    #[inline(always)]
    fn off_paint(&mut self, at: &Meeting<R>) -> Wave<R> {
        // In Geant4 a Lambertian turn in the gap makes the next from the paint one too.
        let matt = self.has(traits::MATT_PAINT) || self.turn == Turn::Lambertian;
        self.turn = if matt { Turn::Lambertian } else { Turn::Spike };
        at.wave.mirrored(at.normal)
    }

    /// `s_reflected` is the share of s in the light off a complex index.
    #[inline(always)]
    fn off_opaque(&mut self, at: &Meeting<R>, s_reflected: R, u: [R; 2]) -> Wave<R> {
        if at.is_first {
            self.turn = match () {
                () if self.has_lobes => Turn::of_lobes(self.lobes, u[0]),
                () if self.has(traits::GAUSSIAN | traits::POLISH) => Turn::Lobe,
                () => Turn::Spike,
            };
        }
        let mirror = if self.turn == Turn::Spike { at.normal } else { at.facet };
        if self.has_lobes && self.detail.complex_index != NONE {
            purified(at.wave, mirror, s_reflected, u[1])
        } else {
            at.wave.mirrored(mirror)
        }
    }

    /// `reflectance` replaces Fresnel's, unless it is negative.
    #[inline(always)]
    fn at_dielectric(
        &mut self,
        at: &Meeting<R>,
        [near, far]: [R; 2],
        [wavelength, reflectance]: [R; 2],
        u: [R; 3],
    ) -> Wave<R> {
        if at.is_first && self.detail.depth > R::ZERO && near > far {
            // Bennett and Porteus: bumps leave a mirror exp(-(4π σ n cos θ / λ)²) of its light.
            let phase =
                R::of(4.0) * R::PI * self.detail.depth * near * at.incidence.cos() / wavelength;
            self.bumpy = u[2] >= (-phase * phase).exp();
        }
        let (from, into) = if self.beyond { (far, near) } else { (near, far) };
        let fresnel = Fresnel::new(at.incidence, from, into);
        let is_given = reflectance >= R::ZERO && !fresnel.is_total();
        self.turn = match () {
            () if u[1] >= if is_given { reflectance } else { fresnel.reflectance() } => {
                Turn::Refracted
            }
            () if self.has_lobes => Turn::of_lobes(self.lobes, u[0]),
            () if self.bumpy => Turn::Lambertian,
            () => Turn::Reflected,
        };
        self.beyond ^= self.turn == Turn::Refracted;
        let spike = self.turn == Turn::Spike;
        if fresnel.is_total() {
            at.wave.mirrored(if spike { at.normal } else { at.facet })
        } else if spike {
            fresnel.reflected_along(image(at.wave.direction, at.normal))
        } else {
            fresnel.outcome(self.turn != Turn::Refracted)
        }
    }

    /// What a coating of this index and thickness in wavelengths reflects.
    #[inline(always)]
    fn off_coating(&self, at: &Meeting<R>, [near, far]: [R; 2], [index, thickness]: [R; 2]) -> R {
        let (from, into) = if self.beyond { (far, near) } else { (near, far) };
        let cos = at.incidence.cos().min(R::ONE);
        let along = from * sine_of(cos);
        if along >= into || (along >= index && !self.has(traits::FRUSTRATED)) {
            return R::ONE;
        }
        let shares = thin_film_shares(from, [index, R::ZERO], into, thickness, cos);
        shares.mixed(at.incidence.s_share())[0].clamp(R::ZERO, R::ONE)
    }

    #[inline(always)]
    fn scattered(&self, at: &Meeting<R>, turned: Wave<R>, u: [R; 2]) -> Wave<R> {
        let Wave { direction, polarisation } = at.wave;
        match self.turn {
            Turn::Lambertian => at.wave.diffused(at.normal, u),
            Turn::Backscatter => Wave { direction: -direction, polarisation: -polarisation },
            _ => turned,
        }
    }
}

impl<R: Real, const RARE: bool, const ROUGH: bool> OpticalProcesses<'_, R, RARE, ROUGH> {
    #[inline(always)]
    pub(crate) fn at_rough(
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
        // The reflectivity, the transmittance and the efficiency.
        let mut shares = curves.at(surface.curves, wavelength);
        let lobes =
            if has_lobes { curves.at(surface.more_curves, wavelength) } else { [R::ZERO; 3] };
        let far = if painted { curves.at(detail.gap_index, wavelength)[0] } else { far };
        let mut walk =
            Walk { detail, lobes, has_lobes, turn: Turn::Refracted, beyond: false, bumpy: false };

        for count in 0..MOST_FACETS {
            let (wave, is_first) = (photon.wave(), count == 0);
            let onward = is_first || dot(wave.direction, boundary.normal) > R::ZERO;
            let at_paint = painted && walk.beyond && onward;
            if walk.beyond == onward && !at_paint {
                let flag = if onward { Flag::Transmitted } else { walk.turn.flag_of_reflection() };
                return depart(photon, wave, boundary.normal, flag);
            }
            let normal = if onward { boundary.normal } else { -boundary.normal };
            let facet = if at_paint { normal } else { walk.facet(photon, normal) };
            let at =
                Meeting { wave, normal, facet, incidence: Incidence::new(wave, facet), is_first };
            let [fate, choice, u, v] = photon.random.uniform_four::<R>();

            let mut s_reflected = R::ZERO;
            if complex && (is_first || opaque) {
                let [real, imaginary, _] = curves.at(detail.complex_index, wavelength);
                let metal = metal_shares(near, [real, imaginary], at.incidence.cos());
                shares[0] = metal.mixed(at.incidence.s_share())[0];
                shares[1] = if is_first { shares[1] } else { R::ZERO };
                s_reflected =
                    at.incidence.s_share() * metal.reflected[0] * shares[0].moderate_recip();
            }
            let mut may_absorb = if painted { at_paint } else { is_first || (opaque && complex) };
            let mut reflectance = -R::ONE;
            if RARE && surface.kind == kind::COATED {
                let [index, thickness, _] = curves.at(detail.gap_index, wavelength);
                reflectance = walk.off_coating(&at, [near, far], [index, thickness / wavelength]);
                // A sensor takes all that would cross, so what survives it is reflected.
                may_absorb = shares[2] > R::ZERO;
                if may_absorb {
                    (shares[0], shares[1], reflectance) = (reflectance, R::ZERO, R::TWO);
                }
            }
            if may_absorb {
                match self.settle(photon, boundary, survive_and_detect(shares), fate) {
                    None => return,
                    Some(drawn) if drawn < shares[0] => photon.reflections += 1,
                    Some(_) => return depart(photon, wave, boundary.normal, Flag::Transmitted),
                }
            }

            let turned = if at_paint {
                walk.off_paint(&at)
            } else if opaque {
                walk.off_opaque(&at, s_reflected, [choice, u])
            } else {
                let [crossing, bump, _, _] = photon.random.uniform_four();
                walk.at_dielectric(
                    &at,
                    [near, far],
                    [wavelength, reflectance],
                    [choice, crossing, bump],
                )
            };
            let mut turned = walk.scattered(&at, turned, [u, v]);
            if at_paint {
                // Geant4's back paint turns the direction alone.
                turned.polarisation = wave.polarisation;
            }
            photon.turn(turned);
        }
        photon.end(Flag::Aborted, Status::StepLimit);
    }
}

/// Geant4's light off a rough metal whose reflection is `s_share` s: each of s and p is kept with
/// its share as the probability, until one or both are.
#[inline(always)]
fn purified<R: Real>(wave: Wave<R>, mirror: Vector3<R>, s_share: R, u: R) -> Wave<R> {
    let (mirrored, p_share) = (wave.mirrored(mirror), R::ONE - s_share);
    let drawn = u * (-s_share).mul_add(p_share, R::ONE) - s_share * p_share;
    let parts = if drawn < s_share * s_share { [-R::ONE, R::ZERO] } else { [R::ZERO, -R::ONE] };
    if drawn < R::ZERO {
        mirrored
    } else {
        Incidence::new(wave, mirror).wave(mirrored.direction, parts)
    }
}
