//! What happens at a boundary.

use navray_core::algebra::{Vector3, add_scaled, dot};
use navray_core::{Real, Record, out_of_line};
use navray_navigation::Status;
use navray_solids::{NONE, SurfaceId};

use super::actor::OpticalProcesses;
use super::directions::lambertian;
use super::film::{Shares, thin_film_shares};
use super::fresnel::{Fresnel, Incidence};
use super::wave::{Wave, image};
use crate::kernel::photon::boundary::Boundary;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;
use crate::kernel::tables::Bulk;
use crate::kernel::tables::records::{SurfaceRecord, kind, traits};
use crate::kernel::tables::rules::Rules;

/// What the tables say of one photon at one boundary: the near material, both indices, and the
/// probabilities at the surface. A missing index, and one material on both sides, act before those.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct BoundaryState<R: Real> {
    /// The material that it comes through.
    pub bulk: Bulk<R>,
    /// That material's refractive index, or 0 if it has none.
    pub near_index: R,
    /// The same beyond the boundary.
    pub far_index: R,
    /// To be detected.
    pub detect: R,
    /// To be absorbed for good.
    pub absorb: R,
    /// To be absorbed and emitted again.
    pub reemit: R,
    /// To be reflected by Lambert's law, or by a measured table.
    pub diffuse: R,
    /// To be reflected by a mirror.
    pub specular: R,
    /// To go straight on, or across as a measured table says.
    pub straight: R,
    /// To be reflected or refracted by the two materials, or by facets. A complex index has no
    /// share here, since its reflectivity depends on the facet.
    pub fresnel: R,
}

/// The probabilities of all that a smooth surface may do. It absorbs the rest.
#[derive(Clone, Copy)]
struct Odds<R> {
    diffuse: R,
    specular: R,
    /// To be reflected or refracted by the two materials.
    fresnel: R,
    straight: R,
    reemit: R,
    detect: R,
    /// What replaces Fresnel's reflectance, unless it is negative.
    reflectance: R,
}

impl<R: Real> Odds<R> {
    #[inline(always)]
    fn black() -> Self {
        let zero = R::ZERO;
        Self {
            diffuse: zero,
            specular: zero,
            fresnel: zero,
            straight: zero,
            reemit: zero,
            detect: zero,
            reflectance: -R::ONE,
        }
    }
}

#[inline(always)]
fn or_vacuum<R: Real>(index: R) -> R {
    if index > R::ZERO { index } else { R::ONE }
}

/// The probabilities of survival and of detection at a surface of Geant4's.
#[inline(always)]
pub(crate) fn survive_and_detect<R: Real>([reflect, transmit, efficiency]: [R; 3]) -> [R; 2] {
    let survive = (reflect + transmit).min(R::ONE);
    [survive, (R::ONE - survive) * efficiency.min(R::ONE)]
}

/// Sends a photon off from a boundary, clearly into the side that `flag` names: at a grazing
/// angle, rounding must not take a reflected photon through a mirror.
#[inline(always)]
pub(crate) fn depart<R: Real>(
    photon: &mut Photon<R>,
    wave: Wave<R>,
    normal: Vector3<R>,
    flag: Flag,
) {
    let side = if flag == Flag::Transmitted { R::ONE } else { -R::ONE };
    let lacking = (-side).mul_add(dot(wave.direction, normal), R::of(8.0) * R::EPSILON);
    let direction = add_scaled(wave.direction, side * lacking.max(R::ZERO), normal);
    photon.turn(Wave { direction, ..wave });
    photon.mark(flag);
}

impl<R: Real, const RARE: bool, const ROUGH: bool> OpticalProcesses<'_, R, RARE, ROUGH> {
    /// Does to a photon what a boundary and its surface do, and adds one flag. It draws more
    /// numbers than `u` only at rough surfaces and shifters.
    #[inline(always)]
    pub fn at_boundary(&self, photon: &mut Photon<R>, boundary: &Boundary<R>, u: [R; 3]) {
        let (tables, rules) = (&self.tables, self.tables.rules);
        let near = tables.refractive_index(boundary.near.material, photon.wavelength);
        let is_same = boundary.near.material == boundary.far.material;
        let far = if is_same {
            near
        } else {
            tables.refractive_index(boundary.far.material, photon.wavelength)
        };
        let (index, surface) = self.surface_at(boundary);
        let open =
            surface.kind == kind::DIELECTRIC || (ROUGH && surface.kind == kind::ROUGH_DIELECTRIC);
        let lacks_index =
            if near > R::ZERO { open && far == R::ZERO } else { rules == Rules::Geant4 };
        if lacks_index {
            return photon.end(Flag::SurfaceAbsorbed, Status::Stopped);
        }
        if open && is_same && rules != Rules::Chroma {
            return depart(photon, photon.wave(), boundary.normal, Flag::Transmitted);
        }
        let indices = [or_vacuum(near), or_vacuum(far)];
        if ROUGH && (kind::ROUGH_DIELECTRIC..=kind::OPAQUE).contains(&surface.kind) {
            return out_of_line!(self.at_rough(
                photon,
                boundary,
                surface,
                tables.detail(index),
                indices
            ));
        }
        if RARE && surface.kind >= kind::LUT {
            return out_of_line!(self.at_measured(photon, boundary, (index, surface), u));
        }

        let odds = self.odds(photon, boundary, (index, surface), indices);
        let diffuse = odds.diffuse;
        let reflect = diffuse + odds.specular;
        let turn = reflect + odds.fresnel;
        let cross = turn + odds.straight;
        let survive = if RARE { cross + odds.reemit } else { cross };
        let Some(drawn) = self.settle(photon, boundary, [survive, odds.detect], u[0]) else {
            return;
        };

        photon.reflections += u32::from(drawn < turn);
        let (mut wave, mut flag) = (photon.wave(), Flag::Transmitted);
        if drawn < reflect {
            (wave, flag) = self.reflect(wave, boundary.normal, [drawn, diffuse], [u[1], u[2]]);
        } else if drawn < turn {
            let mut incidence = Incidence::new(wave, boundary.normal);
            if rules == Rules::Chroma {
                // What crosses one of Chroma's films is always p.
                let film = RARE && surface.kind == kind::FILM;
                incidence = incidence.collapsed(if film { R::TWO } else { u[2] });
            }
            let fresnel = Fresnel::new(incidence, indices[0], indices[1]);
            let given = RARE && odds.reflectance >= R::ZERO && !fresnel.is_total();
            let reflects = u[1] < if given { odds.reflectance } else { fresnel.reflectance() };
            wave = fresnel.outcome(reflects);
            flag = if reflects { Flag::FresnelReflection } else { flag };
        } else if RARE && drawn >= cross {
            let [a, b, c, _] = photon.random.uniform_four();
            photon.wavelength = tables.polylines.wavelength(tables.detail(index).link, u[1]);
            photon.turn(Wave::isotropic([a, b, c]));
            return photon.mark(Flag::Reemitted);
        }
        depart(photon, wave, boundary.normal, flag);
    }

    /// What a photon would meet in the material before a boundary, and on it.
    #[inline(always)]
    pub(crate) fn state_at(&self, photon: &Photon<R>, boundary: &Boundary<R>) -> BoundaryState<R> {
        let (tables, wavelength) = (&self.tables, photon.wavelength);
        let near_index = tables.refractive_index(boundary.near.material, wavelength);
        let far_index = tables.refractive_index(boundary.far.material, wavelength);
        let indices = [or_vacuum(near_index), or_vacuum(far_index)];
        let (index, surface) = self.surface_at(boundary);
        let odds = if RARE && surface.kind >= kind::LUT {
            let cos = dot(photon.direction, boundary.normal).clamp(R::ZERO, R::ONE);
            let (link, incidence) = (tables.detail(index).link, cos.acos() * R::of(180.0) / R::PI);
            let (shares, _) = self.measured_shares(photon, surface, link, incidence);
            let detect = survive_and_detect(shares)[1];
            Odds { diffuse: shares[0], straight: shares[1], detect, ..Odds::black() }
        } else {
            self.odds(photon, boundary, (index, surface), indices)
        };
        let Odds { diffuse, specular, fresnel, straight, reemit, detect, .. } = odds;
        let absorb = R::ONE - (diffuse + specular + fresnel + straight + reemit + detect);
        BoundaryState {
            bulk: tables.bulk(boundary.near.material, wavelength),
            near_index,
            far_index,
            detect,
            absorb: absorb.max(R::ZERO),
            reemit,
            diffuse,
            specular,
            straight,
            fresnel,
        }
    }

    /// The index and the record of the surface that is met.
    #[inline(always)]
    fn surface_at(&self, boundary: &Boundary<R>) -> (SurfaceId, SurfaceRecord) {
        let mut index = SurfaceId(boundary.surface);
        if index == SurfaceId::NONE {
            return (index, SurfaceRecord::BARE);
        }
        if RARE && boundary.upper_half {
            index = self.tables.surface(index).upper_half;
        }
        (index, self.tables.surface(index))
    }

    #[inline(always)]
    fn odds(
        &self,
        photon: &Photon<R>,
        boundary: &Boundary<R>,
        (index, surface): (SurfaceId, SurfaceRecord),
        indices: [R; 2],
    ) -> Odds<R> {
        if index == SurfaceId::NONE {
            return Odds { fresnel: R::ONE, ..Odds::black() };
        }
        let values = self.tables.curves.at(surface.curves, photon.wavelength);
        if RARE && surface.kind >= kind::FILM {
            self.coating_odds(photon, boundary, index, values, indices)
        } else {
            self.simple_odds(surface, photon.wavelength, values)
        }
    }

    /// A Lambertian reflection if `drawn` is below `diffuse`, and otherwise a mirror's.
    #[inline(always)]
    fn reflect(
        &self,
        wave: Wave<R>,
        normal: Vector3<R>,
        [drawn, diffuse]: [R; 2],
        u: [R; 2],
    ) -> (Wave<R>, Flag) {
        let chroma = self.tables.rules == Rules::Chroma;
        if drawn < diffuse {
            let direction = lambertian(-normal, u);
            let wave = if chroma {
                Wave::unpolarised(direction, drawn * diffuse.moderate_recip())
            } else {
                wave.mirrored_into(direction)
            };
            (wave, Flag::DiffuseReflection)
        } else if chroma {
            (Wave { direction: image(wave.direction, normal), ..wave }, Flag::SpecularReflection)
        } else {
            (wave.mirrored(normal), Flag::SpecularReflection)
        }
    }

    /// Those of a surface that is the same at all angles, whose first table holds `values`.
    #[inline(always)]
    fn simple_odds(&self, surface: SurfaceRecord, wavelength: R, values: [R; 3]) -> Odds<R> {
        if surface.kind != kind::CHANCES {
            let [reflect, straight, _] = values;
            let (matt, mirror) = (surface.kind == kind::MATT, surface.kind == kind::MIRROR);
            return Odds {
                diffuse: if matt { reflect } else { R::ZERO },
                specular: if mirror { reflect } else { R::ZERO },
                fresnel: if matt || mirror { R::ZERO } else { reflect },
                straight,
                detect: survive_and_detect(values)[1],
                ..Odds::black()
            };
        }
        let [detect, diffuse, specular] = values;
        let mut odds = Odds { detect, diffuse, specular, ..Odds::black() };
        if surface.more_curves != NONE {
            let [absorb, reemit, _] = self.tables.curves.at(surface.more_curves, wavelength);
            odds.fresnel = (R::ONE - absorb - detect - diffuse - specular).max(R::ZERO);
            odds.reemit = absorb * reemit;
        }
        odds
    }

    /// Those of a film, a dichroic filter or a multi-film table.
    #[inline(always)]
    fn coating_odds(
        &self,
        photon: &Photon<R>,
        boundary: &Boundary<R>,
        index: SurfaceId,
        values: [R; 3],
        [near, far]: [R; 2],
    ) -> Odds<R> {
        let (tables, wavelength) = (&self.tables, photon.wavelength);
        let (surface, detail) = (tables.surface(index), tables.detail(index));
        let incidence = Incidence::new(photon.wave(), boundary.normal);
        let (cos, mut odds) = (incidence.cos().min(R::ONE), Odds::black());
        if surface.kind == kind::FILM {
            let [eta, k, detect] = values;
            let shares = thin_film_shares(near, [eta, k], far, detail.depth / wavelength, cos);
            let [reflect, transmit] = shares.mixed(incidence.s_share());
            let diffuse = tables.curves.at(surface.more_curves, wavelength)[0].min(R::ONE);
            (odds.diffuse, odds.specular) = (reflect * diffuse, reflect * (R::ONE - diffuse));
            if detail.traits & traits::TRANSMISSIVE != 0 {
                (odds.fresnel, odds.reflectance) = (transmit, R::ZERO);
            }
            odds.detect = detect * (R::ONE - reflect - odds.fresnel).max(R::ZERO);
        } else if surface.kind == kind::DICHROIC {
            let place = tables.polylines.at(detail.link, cos.acos());
            let (table, fraction) = (surface.curves + place.to_i32() as u32, place - place.floor());
            for (table, weight) in [(table, R::ONE - fraction), (table + 1, fraction)] {
                let [reflect, transmit, _] = tables.curves.at(table, wavelength);
                odds.specular = weight.mul_add(reflect, odds.specular);
                odds.fresnel = weight.mul_add(transmit, odds.fresnel);
            }
        } else {
            let outward = if boundary.entering { -cos } else { cos };
            let shares = Shares::from_table(tables.multifilms.at(detail.link, wavelength, outward));
            let [reflect, transmit] = shares.mixed(incidence.s_share());
            odds.fresnel = reflect + transmit;
            odds.reflectance = (reflect * odds.fresnel.moderate_recip()).max(R::ZERO);
            if boundary.entering {
                let head_on = tables.multifilms.at(detail.link, wavelength, -R::ONE);
                let [reflect, transmit] = Shares::from_table(head_on).mixed(R::HALF);
                let absorbed = (R::ONE - reflect - transmit).max(R::ZERO);
                let collected = (values[0] * absorbed.moderate_recip()).min(R::ONE);
                odds.detect = collected * (R::ONE - odds.fresnel).max(R::ZERO);
            }
        }
        odds
    }
}
