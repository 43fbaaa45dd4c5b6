//! Materials as a radiating track sees them.

use navray_core::{DeviceCopy, Real, Record, View};
use navray_geometry::material::Medium;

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
    /// Where its points begin and end in [`Media::indices`].
    pub points: [u32; 2],
    /// Of each component, for each GeV of visible energy.
    pub photons: [f64; COMPONENTS],
    /// In ns.
    pub decay_times: [f64; COMPONENTS],
    /// The counts' spread over Poisson's.
    pub resolution_scale: f64,
    /// In mm/GeV.
    pub birks: f64,
}

/// What each material of a world does to a track, and the light that it makes, for kernels.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct Media<'a, R: Real> {
    pub(crate) bulk: View<'a, Medium<R>>,
    pub(crate) yields: View<'a, LightYield>,
    /// An energy in eV and the refractive index there, in rising energy for each material.
    pub(crate) indices: View<'a, [f64; 2]>,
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
            energies = [self.indices.at(first)[0], self.indices.at(end - 1)[0]];
            sum = energies[1] - energies[0] - squared * light_yield.integral;
        } else if inverse_beta < light_yield.indices[1] {
            for point in first + 1..end {
                let ([low, from], [high, to]) =
                    (self.indices.at(point - 1), self.indices.at(point));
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
