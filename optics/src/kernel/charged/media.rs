//! Materials as a radiating track sees them.

use navray_core::{DeviceCopy, Real, Record, View};
use navray_geometry::material::Medium;

use crate::kernel::source::genstep::ScintillationLight;
use crate::kernel::source::kernels::partition_point;

/// α/ħc, in photons for each mm and eV.
const FRANK_TAMM: f64 = 36.981_021;
/// The most components that a scintillator has.
pub(crate) const COMPONENTS: usize = 3;

/// The light that a material makes. All zeros is none.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Record)]
pub(crate) struct LightYield {
    /// The least and the greatest refractive index.
    pub indices: [f64; 2],
    /// ∫ dE / n² over all the energies of the index, in eV.
    pub integral: f64,
    /// Where its points begin and end in [`Media::points`].
    pub points: [u32; 2],
    /// The same for the particle's own yield. Without one, Birks's law holds.
    pub own_yield: [u32; 2],
    /// Of each component, for each GeV of visible energy; or its share of the particle's own yield.
    pub photons: [f64; COMPONENTS],
    /// In ns.
    pub decay_times: [f32; COMPONENTS],
    pub rise_times: [f32; COMPONENTS],
    /// The counts' spread over Poisson's.
    pub resolution_scale: f64,
    /// In mm/GeV.
    pub birks: f64,
    /// Knock-on electrons with less kinetic energy, in GeV, are not followed.
    pub electron_cut: f64,
    /// The photons of all kinds for each GeV that a shower leaves.
    pub shower_photons: f64,
    pub spare: f64,
}

impl LightYield {
    #[inline(always)]
    pub fn scintillates(&self) -> bool {
        self.photons[0] + self.photons[1] + self.photons[2] > 0.0
    }

    #[inline(always)]
    pub fn has_own_yield(&self) -> bool {
        self.own_yield[0] < self.own_yield[1]
    }

    /// The photons of a particle that leaves `deposit` GeV of its `kinetic` energy, by its own table
    /// among `points`. Beyond either end of that, light goes as the energy.
    #[inline(always)]
    pub fn own_photons(&self, points: View<'_, [f64; 2]>, kinetic: f64, deposit: f64) -> f64 {
        let points = points.slice(self.own_yield[0]..self.own_yield[1]);
        let left = Real::max(kinetic - deposit, 0.0);
        Real::max(light_to_rest(points, left + deposit) - light_to_rest(points, left), 0.0)
    }

    /// One component of its scintillation.
    #[inline(always)]
    pub fn component(&self, k: usize, delay: f32) -> ScintillationLight {
        ScintillationLight::new(k as u32, self.decay_times[k])
            .with_rise_and_delay(self.rise_times[k], delay)
    }
}

#[inline(always)]
fn light_to_rest(points: View<'_, [f64; 2]>, kinetic: f64) -> f64 {
    let next = partition_point(
        points.len(),
        #[inline(always)]
        |point| points.at(point)[0] <= kinetic,
    );
    let inside = 0 < next && next < points.len();
    let [low, from] = if inside { points.at(next - 1) } else { [0.0; 2] };
    let [high, to] = points.at_or_last(next);
    from + (to - from) * (kinetic - low) / (high - low)
}

/// What each material of a world does to a track, and the light that it makes, for kernels.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Media<'a, R: Real> {
    pub(crate) bulk: View<'a, Medium<R>>,
    pub(crate) yields: View<'a, LightYield>,
    /// Runs of points in rising energy: eV and the refractive index, or GeV and photons.
    pub(crate) points: View<'a, [f64; 2]>,
}

/// The Cerenkov light of a unit charge at one speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cone {
    pub photons_per_mm: f64,
    /// The least and the greatest energy that is above the threshold, in eV.
    pub energies: [f64; 2],
}

impl<R: Real> Media<'_, R> {
    /// Frank and Tamm's (α/ħc) ∫ (1 - 1/(βn)²) dE, over the energies at which βn > 1. It is exact
    /// for an index that is linear in the energy, where ∫ dE / n² = ΔE / (n₁ n₂).
    #[inline(always)]
    pub(crate) fn cone(&self, light_yield: &LightYield, inverse_beta: f64) -> Cone {
        let ([first, end], squared) = (light_yield.points, inverse_beta * inverse_beta);
        let (mut sum, mut energies) = (0.0, [f64::INFINITY, 0.0]);
        if inverse_beta < light_yield.indices[0] {
            energies = [self.points.at(first)[0], self.points.at(end - 1)[0]];
            sum = energies[1] - energies[0] - squared * light_yield.integral;
        } else if inverse_beta < light_yield.indices[1] {
            for point in first + 1..end {
                let ([low, from], [high, to]) = (self.points.at(point - 1), self.points.at(point));
                if Real::max(from, to) > inverse_beta {
                    let threshold = low + (high - low) * (inverse_beta - from) / (to - from);
                    let low = if from < inverse_beta { threshold } else { low };
                    let high = if to < inverse_beta { threshold } else { high };
                    let product = Real::max(from, inverse_beta) * Real::max(to, inverse_beta);
                    sum += (high - low) * (1.0 - squared / product);
                    energies = [Real::min(low, energies[0]), high];
                }
            }
        }
        Cone { photons_per_mm: FRANK_TAMM * sum, energies }
    }
}
