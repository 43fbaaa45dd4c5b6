//! The formulas, from the Particle Data Group's "Passage of particles through matter".
//!
//! They are written in m/p and 1/β, which follow from q/p by multiplication and one square root.

use core::f64::consts::LOG10_E;

use navray_core::lanes::Number;
use navray_core::units::{ELECTRON_MASS, MEV};
use navray_core::{Real, either};
use navray_geometry::material::Medium;

use crate::kernel::particle::Particle;

/// A slower particle, or one with less momentum (1 keV), counts as having just this much. At this
/// 1/β it is as slow as an atom's outer electrons, and the formulas have long ceased to hold.
const MAX_INVERSE_BETA: f64 = 137.0;
const MAX_INVERSE_MOMENTUM: f64 = 1e6;
/// Keeps the logarithms and the energy finite when the mass or q/p is 0.
const MIN_MASS_OVER_P: f64 = 1e-12;
/// Bethe's bracket turns negative for a slow particle, which would then gain energy. It is held at
/// this value, reached a little below the Bragg peak, so that the particle stops.
const MIN_BRACKET: f64 = 1.0;
/// Landau's distribution is 4 ξ wide at half its height, and a Gaussian 2 sqrt(2 ln 2) σ.
const SIGMA_PER_XI: f64 = 4.0 / 2.354_820_045_030_949;

/// What the formulas share of a particle at one momentum.
pub struct Motion<'a, N> {
    particle: &'a Particle<N>,
    inverse_momentum: N,
    /// 1/(βγ).
    mass_over_p: N,
    /// 1/(βγ)².
    slowness: N,
    inverse_beta: N,
    charge_squared: N,
    /// q²/β².
    strength: N,
}

impl<'a, N: Number> Motion<'a, N> {
    #[inline(always)]
    pub fn new(particle: &'a Particle<N>, qop: N) -> Self {
        let inverse_momentum = particle.inverse_momentum(qop);
        let slowest = N::of(MAX_INVERSE_BETA);
        let mass_over_p = (particle.mass * inverse_momentum).clamp(N::of(MIN_MASS_OVER_P), slowest);
        let (slowness, charge_squared) =
            (mass_over_p * mass_over_p, particle.charge * particle.charge);
        Self {
            particle,
            inverse_momentum: inverse_momentum.min(N::of(MAX_INVERSE_MOMENTUM)),
            mass_over_p,
            slowness,
            // Limited afterwards, so that the caller's own 1/β shares the square root.
            inverse_beta: particle.inverse_beta(qop).min(slowest),
            charge_squared,
            strength: charge_squared.mul_add(slowness, charge_squared),
        }
    }

    /// Bethe's mean loss, in GeV/mm: ξ (L - 2 β²).
    #[inline(always)]
    pub fn ionisation(&self, medium: &Medium<N>) -> N {
        let bracket = self.bethe_log(medium).mul_add(self.strength, -N::TWO * self.charge_squared);
        medium.xi_per_mm * bracket.max(N::of(MIN_BRACKET) * self.strength)
    }

    /// L = ln(2 mₑ (βγ)² Wmax / I²) - δ. The logarithm in δ cancels one factor (βγ)².
    #[inline(always)]
    fn bethe_log(&self, medium: &Medium<N>) -> N {
        let [factor, offset] = self.screening(medium);
        offset - (factor * self.mass_over_p * self.recoil()).ln()
    }

    /// (1 + 2 γ mₑ/m + (mₑ/m)²) / (βγ), so that Wmax = 2 mₑ βγ over this.
    #[inline(always)]
    fn recoil(&self) -> N {
        let ratio = self.particle.electron_ratio;
        self.mass_over_p.mul_add(ratio.mul_add(ratio, N::ONE), N::TWO * ratio * self.inverse_beta)
    }

    /// ln((2 mₑ βγ / I)²) - δ as `offset` - ln `factor`, so that callers need one logarithm only.
    #[inline(always)]
    fn screening(&self, medium: &Medium<N>) -> [N; 2] {
        let offset = medium.excitation_log + medium.density_offset;
        let offset =
            either!(N, self.in_transition(medium), offset - self.transition(medium).0, offset);
        N::select(self.screened(medium), [N::ONE, offset], [self.slowness, medium.excitation_log])
    }

    /// Whether there is a density effect.
    #[inline(always)]
    fn screened(&self, medium: &Medium<N>) -> N::Mask {
        self.slowness.at_most(medium.onset_slowness)
    }

    #[inline(always)]
    fn in_transition(&self, medium: &Medium<N>) -> N::Mask {
        self.screened(medium) & self.slowness.above(medium.plateau_slowness)
    }

    /// Sternheimer's transition term, and 2 ln(10) (x1 - x), of which it is a power.
    #[inline(always)]
    fn transition(&self, medium: &Medium<N>) -> (N, N) {
        let depth = (self.slowness.ln() - medium.plateau_log).max(N::EPSILON);
        (medium.transition_scale * (medium.transition_power * depth.ln()).exp(), depth)
    }

    /// Landau's ξ for a layer, in GeV.
    #[inline(always)]
    pub fn xi(&self, medium: &Medium<N>, path: N) -> N {
        medium.xi_per_mm * self.strength * path.abs()
    }

    /// The width of the Gaussian that stands in for Landau's distribution, in GeV.
    #[inline(always)]
    pub fn loss_sigma(&self, medium: &Medium<N>, path: N) -> N {
        N::of(SIGMA_PER_XI) * self.xi(medium, path)
    }

    /// From |d(q/p)/dE| = |q| / (β p²).
    #[inline(always)]
    pub fn qop_variance(&self, medium: &Medium<N>, path: N) -> N {
        let scaled = self.loss_sigma(medium, path) * self.inverse_momentum * self.inverse_momentum;
        scaled * scaled * self.strength
    }

    /// With u² = (x/X0) q²/β²: 13.6 MeV (u/p) (1 + 0.038 ln u²), and for an electron
    /// 17.5 MeV (u/p) (1 + 0.125 log10(10 x/X0)).
    #[inline(always)]
    pub fn theta0(&self, path_in_x0: N) -> N {
        const HEAVY: f64 = 13.6 * MEV;
        const LIGHT: f64 = 17.5 * MEV;
        let (thickness, squared) = (path_in_x0.abs(), path_in_x0.abs() * self.strength);
        let [argument, base, slope] = N::select(
            self.particle.is_electron(),
            [thickness, N::of(LIGHT * 1.125), N::of(LIGHT * 0.125 * LOG10_E)],
            [squared, N::of(HEAVY), N::of(HEAVY * 0.038)],
        );
        // The correction goes negative for the thinnest layers, and to -∞ for none.
        argument.ln().mul_add(slope, base).max(N::ZERO) * squared.sqrt() * self.inverse_momentum
    }
}

impl<R: Real> Motion<'_, R> {
    /// The derivative of [`Motion::ionisation`] by ln |q/p|.
    #[inline(always)]
    pub fn ionisation_slope(&self, medium: &Medium<R>) -> R {
        let (log, ratio) = (self.bethe_log(medium), self.particle.electron_ratio);
        let strength_slope = R::TWO * self.charge_squared * self.slowness;
        if self.mass_over_p >= R::of(MAX_INVERSE_BETA) {
            return R::ZERO;
        }
        if (log - R::of(MIN_BRACKET)) * self.strength < R::TWO * self.charge_squared {
            return medium.xi_per_mm * strength_slope * R::of(MIN_BRACKET);
        }
        let recoil_slope = self.recoil() - R::TWO * ratio / self.inverse_beta;
        let mut fall =
            recoil_slope / self.recoil() + R::of(if self.screened(medium) { 1.0 } else { 3.0 });
        if self.in_transition(medium) {
            let (term, depth) = self.transition(medium);
            fall += R::TWO * medium.transition_power * term / depth;
        }
        medium.xi_per_mm * strength_slope.mul_add(log, -self.strength * fall)
    }

    /// The mean loss to bremsstrahlung, in GeV/mm.
    #[inline(always)]
    pub fn radiation(&self, medium: &Medium<R>) -> R {
        if !self.particle.is_electron() {
            return R::ZERO;
        }
        medium.inverse_x0 * self.particle.mass * self.inverse_beta / self.mass_over_p
    }

    /// The derivative of [`Motion::radiation`] by ln |q/p|: that of E is -β² E.
    #[inline(always)]
    pub fn radiation_slope(&self, medium: &Medium<R>) -> R {
        -self.radiation(medium) / (R::ONE + self.slowness)
    }

    /// ξ (ln(2 mₑ (βγ)² ξ / I²) + 0.2 - β² - δ), or 0 for a layer too thin for that to be positive.
    #[inline(always)]
    pub fn most_probable_loss(&self, medium: &Medium<R>, path: R) -> R {
        let (xi, [factor, offset]) = (self.xi(medium, path), self.screening(medium));
        let log = offset + (xi / (factor * R::of(2.0 * ELECTRON_MASS))).ln();
        xi * (log + R::of(0.2) - R::ONE / (R::ONE + self.slowness)).max(R::ZERO)
    }
}
