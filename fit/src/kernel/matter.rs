//! The material along a trajectory, in a form that suits any momentum near the surveyed one.

use navray_core::algebra::Vector3;
use navray_core::lanes::Number;
use navray_core::{Real, Record};
use navray_geometry::flat::{Facet, MaterialView};
use navray_navigation::Particle;
use navray_navigation::interaction::{Effects, effects, slowed};

/// The least |q/p| that material is evaluated at, in e/GeV.
const LEAST_QOP: f64 = 1e-6;

/// A place where a trajectory has a node, or a thin scatterer, or both.
///
/// The effects are kept without their powers of p and β. What is left changes only as a logarithm,
/// so that a fit can change the momentum without looking at the detector again.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Site<R> {
    /// The node's place in its track, or [`TARGET`], or [`PASSIVE`].
    pub node: R,
    /// If it is passive, the path from the last node, in mm.
    pub offset: R,
    loss: R,
    angle: R,
    straggling: R,
    /// The mean share of its energy that an electron radiates.
    radiated: R,
    /// The relative spread of the share that it keeps.
    radiation_spread: R,
    spare: R,
}

navray_core::lanewise!(Site {
    node,
    offset,
    loss,
    angle,
    straggling,
    radiated,
    radiation_spread,
    spare
});

pub const TARGET: f64 = -1.0;
pub const PASSIVE: f64 = -2.0;

/// What a site does to a track.
pub struct Passed<N: Number> {
    pub qop: N,
    /// Its derivative by q/p before the site.
    pub growth: N,
    /// The widths of the scattering angle and of the change of q/p.
    pub sigmas: [N; 2],
    /// Whether the track would stop. It then goes on with half its momentum.
    pub stops: N::Mask,
}

/// A q/p that a track may have.
#[inline(always)]
pub fn nonzero<R: Real>(qop: R) -> R {
    qop.abs().max(R::of(LEAST_QOP)).copysign(qop)
}

impl<R: Real> Site<R> {
    /// A passive one, with `share` of the `effects` that a track with this q/p feels.
    #[inline(always)]
    pub fn new(effects: &Effects<R>, share: R, particle: &Particle<R>, qop: R) -> Self {
        let (beta, momentum) = (particle.inverse_beta(qop).moderate_recip(), qop.moderate_recip());
        let stiffness = beta * momentum;
        Self {
            node: R::of(PASSIVE),
            offset: R::ZERO,
            loss: share * effects.energy_loss.abs() * beta * beta,
            angle: share.sqrt() * effects.theta0 * stiffness.abs(),
            straggling: (share * effects.qop_variance).sqrt() * stiffness * stiffness * beta,
            radiated: R::ZERO,
            radiation_spread: R::ZERO,
            spare: R::ZERO,
        }
    }

    /// One in vacuum.
    #[inline(always)]
    pub fn empty() -> Self {
        Self { node: R::of(PASSIVE), ..navray_core::Zeroable::zeroed() }
    }

    /// Where a track crosses a surface, if that has material there.
    #[inline(always)]
    pub fn on_surface(
        materials: &MaterialView<'_, R>,
        facet: &Facet<R>,
        [position, direction]: [Vector3<R>; 2],
        particle: &Particle<R>,
        qop: R,
    ) -> Option<Self> {
        let layer = materials.layer(facet, position, direction).filter(|it| it.path > R::ZERO)?;
        let (medium, qop) = (materials.medium(&layer), nonzero(qop));
        let mut site =
            Self::new(&effects(&medium, particle, qop, layer.path), R::ONE, particle, qop);
        if particle.is_electron() {
            // Bethe and Heitler: after t radiation lengths, the share that is kept has the mean
            // exp(-t), and its square exp(-t log₂ 3).
            let thickness = (layer.path * medium.inverse_x0).min(R::of(5.0));
            site.radiated = R::ONE - Real::exp(-thickness);
            let excess = Real::exp(thickness * R::of(0.415_037_499_278_843_8)) - R::ONE;
            site.radiation_spread = excess.max(R::ZERO).sqrt();
        }
        Some(site)
    }

    /// That of the node at this `place` in its track, with its surface's `material` if it has any.
    #[inline(always)]
    pub fn of_node(material: Option<Self>, place: u32) -> Self {
        Self { node: R::of_i32(place as i32), ..material.unwrap_or(Self::empty()) }
    }

    /// The same, with room for the kinks and losses of a tenth of a radiation length or so.
    #[inline(always)]
    pub fn loosened(self) -> Self {
        let radiation_spread = self.radiation_spread.max(R::of(0.03));
        Self { angle: self.angle.max(R::of(5e-3)), radiation_spread, ..self }
    }

    /// q/p before it, from that behind it.
    #[inline(always)]
    pub fn undo(&self, particle: &Particle<R>, qop: R) -> R {
        let qop = qop * (R::ONE - self.radiated);
        let inverse_beta = particle.inverse_beta(qop);
        slowed(particle, qop, -self.loss * inverse_beta * inverse_beta).0
    }
}

impl<N: Number> Site<N> {
    /// Takes a track through it.
    #[inline(always)]
    pub fn pass(&self, particle: &Particle<N>, qop: N) -> Passed<N> {
        let inverse_beta = particle.inverse_beta(qop);
        let (slowness, softness) = (inverse_beta * inverse_beta, (qop * inverse_beta).abs());
        let (ionised, goes_on) = slowed(particle, qop, self.loss * slowness);
        let ionised = N::select(goes_on, ionised, N::TWO * qop);
        let ratio = N::select(qop.equals(N::ZERO), N::ONE, ionised / qop);
        // From dE = β dp, and a loss that goes as 1/β².
        let braking = particle.inverse_beta(ionised) * inverse_beta.moderate_recip();
        let boost = (N::ONE - self.radiated).moderate_recip();
        let after = ionised * boost;
        let (straggled, radiated) =
            (self.straggling * softness * softness * inverse_beta, self.radiation_spread * after);
        Passed {
            qop: after,
            growth: ratio * ratio * braking * braking * braking * boost,
            sigmas: [
                self.angle * softness,
                straggled.mul_add(straggled, radiated * radiated).sqrt(),
            ],
            stops: !goes_on,
        }
    }
}
