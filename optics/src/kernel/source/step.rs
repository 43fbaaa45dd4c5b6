//! The light of a particle's step, with the distributions of Geant4's two processes.

use navray_core::algebra::{Vector3, add_scaled, cast, norm_l1, unit};
use navray_core::{Random, Real};
use navray_navigation::Status;
use navray_solids::{MaterialId, NONE};

use super::frame::{Frame, vector, widen, within};
use super::genstep::{CerenkovLight, ChargedStep, Emission, Genstep, ScintillationLight};
use super::initial::InitialState;
use super::torch::torch_photon;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;
use crate::kernel::process::directions::sine_of;
use crate::kernel::process::wave::Wave;
use crate::kernel::tables::Tables;

/// A Cerenkov photon is given up after this many wavelengths that were not kept.
const MOST_TRIES: u32 = 10_000;
/// Or after this many that were all below the threshold, as in a material that is not the step's.
const TRIES_BELOW_THRESHOLD: u32 = 100;

impl Genstep {
    /// The point whose material the light belongs to: the middle of a step, or a torch's position.
    #[inline(always)]
    pub fn middle(&self) -> Vector3<f64> {
        match self.emission() {
            Emission::Cerenkov(step, _) | Emission::Scintillation(step, _) => {
                self.along(&step, 0.5)
            }
            Emission::Torch(_) | Emission::Unknown => vector(self.position),
        }
    }

    #[inline(always)]
    fn along(&self, step: &ChargedStep, fraction: f64) -> Vector3<f64> {
        add_scaled(vector(self.position), fraction, vector(step.displacement))
    }

    /// Its photon number `index`, where `material` is that at its [middle](Self::middle), or
    /// [`NONE`] outside the world. If it can make no photon, it gives an aborted one.
    #[inline(always)]
    pub fn photon<R: Real>(
        &self,
        index: u32,
        tables: Tables<'_, R>,
        material: impl Into<MaterialId>,
        random: Random,
    ) -> Photon<R> {
        let material = material.into();
        match self.emission() {
            Emission::Torch(torch) => torch_photon(self, &torch, index, random),
            Emission::Cerenkov(..) if material == MaterialId::NONE => {
                self.no_photon(Flag::Cerenkov, random)
            }
            Emission::Scintillation(..) if material == MaterialId::NONE => {
                self.no_photon(Flag::Scintillation, random)
            }
            Emission::Cerenkov(step, light) => cerenkov_photon(
                self,
                &step,
                &light,
                #[inline(always)]
                |wavelength| tables.refractive_index(material, wavelength),
                random,
            ),
            Emission::Scintillation(step, light) => scintillation_photon(
                self,
                &step,
                &light,
                #[inline(always)]
                |share| {
                    let component = light.component_in(tables, material).unwrap_or(NONE);
                    tables.scintillation_wavelength(material, component, share)
                },
                random,
            ),
            Emission::Unknown => self.no_photon(Flag::Torch, random),
        }
    }

    #[inline(always)]
    fn no_photon<R: Real>(&self, origin: Flag, random: Random) -> Photon<R> {
        let (position, none) = (self.middle(), Vector3::zeros());
        let (time, weight, wavelength) = (widen(self.time), 0.0, R::ZERO);
        let initial = InitialState {
            position,
            direction: none,
            polarisation: none,
            time,
            weight,
            wavelength,
        };
        let mut photon = initial.checked(origin, random);
        if origin != Flag::Torch && norm_l1(position).is_finite() {
            photon.status = Status::OutsideWorld;
        }
        photon
    }
}

impl ScintillationLight {
    /// Its component counted from 0, or `None` if nothing tells how it was counted.
    ///
    /// Opticks counts from 0 and Simphony from 1, under the same type codes. Both take the decay
    /// time from the material, so that shows which component is meant.
    #[inline(always)]
    pub(crate) fn component_in<R: Real>(
        &self,
        tables: Tables<'_, R>,
        material: MaterialId,
    ) -> Option<u32> {
        let (given, record) = (self.component, tables.material(material));
        if !self.may_count_from_one() {
            return Some(given);
        }
        let ((spectrum, decay_time), (before, decay_before)) =
            (record.scintillation_component(given), record.scintillation_component(given - 1));
        if before == NONE || before == spectrum {
            return Some(given);
        }
        // Wide enough for a time that has been through six digits of text.
        let tolerance = 1e-5 * self.decay_time;
        let from_zero = spectrum != NONE && (self.decay_time - decay_time).abs() <= tolerance;
        let from_one = (self.decay_time - decay_before).abs() <= tolerance;
        if from_zero == from_one { None } else { Some(given - u32::from(from_one)) }
    }
}

/// A Cerenkov photon in a medium with this refractive index at each wavelength.
///
/// Its energy has the density sin²θ of Frank and Tamm, with cos θ = 1 / (β n). Its place follows the
/// linear yield along the step, and it is polarised in the plane of the step and its direction. It
/// is aborted if the step is below the threshold or has no direction.
#[inline(always)]
pub fn cerenkov_photon<R: Real>(
    genstep: &Genstep,
    step: &ChargedStep,
    light: &CerenkovLight,
    refractive_index: impl Fn(R) -> R,
    mut random: Random,
) -> Photon<R> {
    let energies = [1.0 / light.wavelengths[1], 1.0 / light.wavelengths[0]];
    let (mut wavelength, mut cos, mut can_radiate) = (R::ZERO, R::NAN, false);
    for attempt in 0..MOST_TRIES {
        let [energy, height] = random.uniform_pair::<R>();
        // Before giving up, look where an index is usually greatest.
        let is_last_look = attempt == TRIES_BELOW_THRESHOLD && !can_radiate;
        wavelength = R::ONE / within(energies, if is_last_look { R::ONE } else { energy });
        let tried = widen::<R>(light.inverse_beta) / refractive_index(wavelength);
        let sin_squared = (R::ONE - tried) * (R::ONE + tried);
        let radiates = tried > R::ZERO && sin_squared > R::ZERO;
        can_radiate |= radiates;
        if is_last_look && !radiates {
            break;
        }
        if radiates && !is_last_look && sin_squared > height * widen(light.widest_sin_squared) {
            cos = tried;
            break;
        }
    }
    let [turns, place] = random.uniform_pair::<R>();
    let frame = Frame::<R>::along(cast(unit(vector::<f64>(step.displacement))));
    let (outward, sin) = (frame.across(turns), sine_of(cos));
    let fraction = along_profile([widen(light.yields[0]), widen(light.yields[1])], place);
    let mean_speed = within([step.speed, light.end_speed], R::HALF * fraction);
    let initial = InitialState {
        position: genstep.along(step, fraction.to_f64()),
        direction: add_scaled(frame.z * cos, sin, outward),
        polarisation: add_scaled(outward * cos, -sin, frame.z),
        time: f64::from(genstep.time) + flight_time(step, fraction, mean_speed).to_f64(),
        weight: step.weight,
        wavelength,
    };
    initial.checked(Flag::Cerenkov, random)
}

/// A scintillation photon, whose spectrum has the wavelength `quantile` at each share from 0 to 1.
///
/// It is isotropic and unpolarised, starts anywhere along the step (at the end for a neutral
/// particle), and is delayed with the density exp(-t / decay) (1 - exp(-t / rise)). It is aborted
/// unless its wavelength is positive.
#[inline(always)]
pub fn scintillation_photon<R: Real>(
    genstep: &Genstep,
    step: &ChargedStep,
    light: &ScintillationLight,
    quantile: impl Fn(R) -> R,
    mut random: Random,
) -> Photon<R> {
    let [polar, azimuth, turns, place] = random.uniform_four::<R>();
    let [share, survival] = random.uniform_pair::<R>();
    let Wave { direction, polarisation } = Wave::isotropic([polar, azimuth, turns]);
    let fraction = if step.charge == 0.0 { R::ONE } else { place };
    let decay_time = if light.decay_time >= 0.0 { widen(light.decay_time) } else { R::NAN };
    let [rise_time, delay] = light.rise_and_delay();
    let flight = flight_time(step, fraction, widen(step.speed)).to_f64();
    let mut excited = f64::from(genstep.time) + (f64::from(delay) + flight);
    if rise_time > 0.0 {
        // That density is the sum of two exponential delays.
        let mean = decay_time * widen(rise_time) / (decay_time + widen(rise_time));
        excited -= (mean * random.uniform_pair::<R>()[0].ln()).to_f64();
    }
    let initial = InitialState {
        position: genstep.along(step, fraction.to_f64()),
        direction,
        polarisation,
        time: excited - (decay_time * survival.ln()).to_f64(),
        weight: step.weight,
        wavelength: quantile(share),
    };
    initial.checked(Flag::Scintillation, random)
}

/// A particle at rest has a step of no length and no speed.
#[inline(always)]
fn flight_time<R: Real>(step: &ChargedStep, fraction: R, speed: R) -> R {
    if step.length == 0.0 { R::ZERO } else { fraction * widen(step.length) / speed }
}

/// The quantile of a density on 0..1 that is linear between these ends where it is positive, or
/// uniform if it nowhere is.
#[inline(always)]
fn along_profile<R: Real>([first, last]: [R; 2], share: R) -> R {
    let (start, end) = (first.max(R::ZERO), last.max(R::ZERO));
    if !(start + end > R::ZERO) {
        return share;
    }
    let root = first / (first - last);
    let low = if first < R::ZERO { root } else { R::ZERO };
    let high = if last < R::ZERO { root } else { R::ONE };
    // The root of the quadratic distribution function, in the form that never cancels.
    let density = share.mul_add((end - start) * (end + start), start * start).sqrt();
    (share * (start + end) / (start + density)).mul_add(high - low, low)
}
