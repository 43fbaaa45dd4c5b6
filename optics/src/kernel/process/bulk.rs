//! What happens within a material.

use navray_core::{Real, out_of_line};
use navray_navigation::Status;
use navray_solids::NONE;

use super::actor::OpticalProcesses;
use super::plan::{Event, StepPlan};
use super::wave::Wave;
use super::weighting::FirstScatter;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;

impl<R: Real, const RARE: bool, const ROUGH: bool> OpticalProcesses<'_, R, RARE, ROUGH> {
    /// Draws a free path from the sum of all rates, and the process that ends it.
    #[inline(always)]
    pub(crate) fn plan_step(&self, photon: &mut Photon<R>) -> StepPlan<R> {
        let [depth, choice, u, v] = photon.random.uniform_four::<R>();
        let bulk = self.tables.bulk(photon.material, photon.wavelength);
        let mut plan =
            StepPlan { u: [choice, u, v], slowness: bulk.slowness, ..StepPlan::UNPLANNED };
        // In the order of `Event`.
        let mut rates = [R::ZERO; 5];
        rates[0] = bulk.scattering_length.moderate_recip();
        rates[1] = bulk.absorption_length.moderate_recip();
        if ROUGH {
            self.plan_rare(photon, &mut rates, &mut plan);
        }
        let count = if ROUGH { 5 } else { 2 };
        for k in 1..count {
            rates[k] += rates[k - 1];
        }
        let total = rates[count - 1];
        let drawn = choice * total;
        plan.event = match () {
            () if drawn < rates[0] => Event::Rayleigh,
            () if !ROUGH || drawn < rates[1] => Event::Absorption,
            () if drawn < rates[2] => Event::Mie,
            () if drawn < rates[3] => Event::FirstShifter,
            () => Event::SecondShifter,
        };
        // Below this rate only absent processes are left, whose lengths are merely huge.
        if total > R::of(1e-25) && plan.forced == R::ZERO {
            plan.free_path = -depth.ln() * total.moderate_recip();
        }
        plan
    }

    /// Adds the rare processes' rates, and trades rates for weight.
    #[inline(always)]
    fn plan_rare(&self, photon: &mut Photon<R>, rates: &mut [R; 5], plan: &mut StepPlan<R>) {
        let material = self.tables.material(photon.material);
        if material.lengths != NONE {
            let lengths = self.tables.curves.at(material.lengths, photon.wavelength);
            for k in 0..3 {
                let present = lengths[k] < R::of(1e29);
                rates[2 + k] = if present { lengths[k].moderate_recip() } else { R::ZERO };
            }
        }
        if !RARE {
            return;
        }
        let scattering = rates[0] + rates[2];
        let first = photon.interactions == 0;
        if first && self.weighting.first_scatter == FirstScatter::Forced {
            plan.forced = scattering + rates[1] + rates[3] + rates[4];
            photon.scale_weight(scattering / plan.forced);
            *rates = [rates[0], R::ZERO, rates[2], R::ZERO, R::ZERO];
            return;
        }
        if first && self.weighting.first_scatter == FirstScatter::Forbidden {
            (plan.fading, rates[0], rates[2]) = (scattering, R::ZERO, R::ZERO);
        }
        // Where absorption may end in re-emission it still happens, and the emitter weights it.
        if self.weighting.spares(photon) && material.components[0] == material.components[1] {
            plan.fading += core::mem::replace(&mut rates[1], R::ZERO);
        }
    }

    /// The photon has gone `distance` mm of `plan`.
    #[inline(always)]
    pub(crate) fn fly(&self, photon: &mut Photon<R>, plan: &StepPlan<R>, mut distance: R) {
        let mut interacts = distance >= plan.free_path;
        if RARE && plan.forced > R::ZERO {
            // Only now is the length left for a scatter known, so the photon goes back to it.
            let chance = one_less_exp(plan.forced * distance);
            let scatter_at = (undo_one_less_exp(plan.u[2] * chance) / plan.forced).min(distance);
            photon.scale_weight(chance);
            photon.retreat(distance - scatter_at);
            (distance, interacts) = (scatter_at, true);
        }
        photon.time += (distance * plan.slowness).to_f64();
        if RARE && plan.fading > R::ZERO {
            photon.scale_weight((-plan.fading * distance).exp());
        }
        if !interacts {
            return;
        }
        if plan.event == Event::Rayleigh {
            let [a, b, c, d] = photon.random.uniform_four();
            photon.turn(photon.wave().rayleigh([a, b, c, d, plan.u[1]]));
            photon.mark(Flag::Scattered);
        } else if !(ROUGH && out_of_line!(self.survives_rare(photon, plan))) {
            photon.end(Flag::BulkAbsorbed, Status::Stopped);
        }
    }

    #[inline(always)]
    fn survives_rare(&self, photon: &mut Photon<R>, plan: &StepPlan<R>) -> bool {
        let material = self.tables.material(photon.material);
        let [_, u, v] = plan.u;
        let emitter = match plan.event {
            Event::FirstShifter => material.shifters,
            Event::SecondShifter => material.shifters + 1,
            Event::Absorption => self.absorbing_component(photon, material.components, u),
            _ => {
                let forward = u < material.mie_forward_share;
                let g = if forward { material.mie_forward } else { -material.mie_backward };
                let [a, b, c, _] = photon.random.uniform_four();
                photon.turn(photon.wave().mie(g, [a, b, c]));
                photon.mark(Flag::Scattered);
                return true;
            }
        };
        emitter != NONE && self.emits(photon, emitter, plan.event != Event::Absorption, v)
    }

    /// Which of the emitters `first..end` took the photon, or [`NONE`] if there are none.
    #[inline(always)]
    fn absorbing_component(&self, photon: &Photon<R>, [first, end]: [u32; 2], u: R) -> u32 {
        if first == end {
            return NONE;
        }
        let length = self.tables.bulk(photon.material, photon.wavelength).absorption_length;
        let mut rate_left = u * length.moderate_recip();
        for component in first..end - 1 {
            let curves = self.tables.emitters.at(component).curves;
            rate_left -= self.tables.curves.at(curves, photon.wavelength)[0].moderate_recip();
            if rate_left < R::ZERO {
                return component;
            }
        }
        end - 1
    }

    /// Lets an emitter give back the photon that it took, if it will.
    #[inline(always)]
    fn emits(&self, photon: &mut Photon<R>, emitter: u32, only_redder: bool, u: R) -> bool {
        let (emitter, polylines) = (self.tables.emitters.at(emitter), &self.tables.polylines);
        let [_, photons, _] = self.tables.curves.at(emitter.curves, photon.wavelength);
        if !(photons > R::ZERO) {
            return false;
        }
        let (mut allowed, mut bluest) = (R::ONE, R::ZERO);
        if only_redder {
            bluest = photon.wavelength;
            allowed = polylines.share_beyond(emitter.spectrum, bluest);
        }
        // Each shift leaves less of the spectrum, until the light is at its red edge within
        // rounding. That is still the shifter's own light, and comes back as it is.
        let edge = polylines.wavelength(emitter.spectrum, R::ZERO);
        if bluest > edge * R::of(4.0).mul_add(R::EPSILON, R::ONE) {
            return false;
        }
        if photons > R::ONE || RARE && self.weighting.spares(photon) {
            photon.scale_weight(photons);
        } else if u >= photons {
            return false;
        }
        let [colour, delay, _, _] = photon.random.uniform_four::<R>();
        photon.wavelength = polylines.wavelength(emitter.spectrum, colour * allowed).max(bluest);
        let delay = match emitter.delay {
            NONE => -emitter.decay_time * delay.ln(),
            line => polylines.at(line, delay),
        };
        photon.time += delay.to_f64();
        let [a, b, c, _] = photon.random.uniform_four();
        photon.turn(Wave::isotropic([a, b, c]));
        photon.mark(Flag::Reemitted);
        true
    }
}

/// Below this, four terms of either series are better than the closed form.
#[inline(always)]
fn series_limit<R: Real>() -> R {
    R::EPSILON.sqrt().sqrt()
}

/// 1 - exp(-x), with its digits for small x.
#[inline(always)]
fn one_less_exp<R: Real>(x: R) -> R {
    let tail = x.mul_add(R::of(-1.0 / 24.0), R::of(1.0 / 6.0)).mul_add(x, -R::HALF);
    if x < series_limit() { x * tail.mul_add(x, R::ONE) } else { R::ONE - (-x).exp() }
}

/// The inverse of that, -ln(1 - y).
#[inline(always)]
fn undo_one_less_exp<R: Real>(y: R) -> R {
    let tail = y.mul_add(R::of(0.25), R::of(1.0 / 3.0)).mul_add(y, R::HALF);
    if y < series_limit() { y * tail.mul_add(y, R::ONE) } else { -(R::ONE - y).max(R::ZERO).ln() }
}
