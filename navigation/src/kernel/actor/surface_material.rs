//! The effects of a surface's material.

use navray_core::algebra::Vector3;
use navray_core::lanes::Number;
use navray_core::{Random, Real};
use navray_geometry::flat::{Layer, MaterialView};
use navray_geometry::material::Medium;

use crate::kernel::actor::Actor;
use crate::kernel::interaction::{
    Effects, Straggling, effects, qop_after_loss, qop_after_radiation, sample_energy_loss, scatter,
};
use crate::kernel::navigator::Crossing;
use crate::kernel::parameters::Covariance;
use crate::kernel::particle::Particle;
use crate::kernel::status::Status;
use crate::kernel::track::Track;
use crate::kernel::transport::phi_weight;

/// What turns mean effects into a simulation: random deflections and energy losses.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sampling {
    /// The track's own stream.
    pub random: Random,
    /// The distribution of the losses.
    pub straggling: Straggling,
}

impl Sampling {
    /// Draws from `random`.
    #[inline(always)]
    pub fn new(random: Random, straggling: Straggling) -> Self {
        Self { random, straggling }
    }

    /// The direction after a layer, and q/p unless the particle stops in it.
    #[inline(always)]
    pub(crate) fn cross<R: Real>(
        &mut self,
        layer: &Crossed<R>,
        particle: &Particle<R>,
        direction: Vector3<R>,
        qop: R,
    ) -> (Vector3<R>, Option<R>) {
        let (Crossed { medium, path, before, theta0 }, random) = (layer, &mut self.random);
        let loss = sample_energy_loss(medium, particle, *before, *path, self.straggling, random);
        let (mut after, direction) =
            (qop_after_loss(particle, qop, loss), scatter(direction, *theta0, random));
        if let Some(ionised) = after.filter(|_| particle.is_electron()) {
            after = qop_after_radiation(particle, ionised, *path * medium.inverse_x0, random);
        }
        (direction, after)
    }
}

/// A layer that a track goes through.
pub(crate) struct Crossed<R> {
    pub medium: Medium<R>,
    /// In mm; negative when going backward.
    pub path: R,
    /// q/p before the loss.
    pub before: R,
    pub theta0: R,
}

/// Takes the mean energy loss from a track at each surface with material, and adds scattering and
/// straggling to its covariance.
///
/// At a boundary only one of the two portals counts: that of the volume which the particle enters.
#[derive(Clone, Debug)]
pub struct SurfaceInteraction<'a, R: Real> {
    materials: &'a MaterialView<'a, R>,
    sampling: Option<Sampling>,
}

impl<'a, R: Real> SurfaceInteraction<'a, R> {
    /// With `sampling`, the losses are random, the track is deflected, and an electron radiates.
    #[inline(always)]
    pub fn new(materials: &'a MaterialView<'a, R>, sampling: Option<Sampling>) -> Self {
        Self { materials, sampling }
    }
}

/// The material that a track goes through at a crossing.
#[inline(always)]
pub(super) fn crossed_layer<R: Real>(
    materials: &MaterialView<'_, R>,
    track: &Track<R>,
    crossing: &Crossing<R>,
) -> Option<Layer<R>> {
    if crossing.passage.takes_material(track) {
        materials.layer(&crossing.facet, track.position(), track.direction())
    } else {
        None
    }
}

impl<R: Real> Actor<R> for SurfaceInteraction<'_, R> {
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        self.materials.on_portals()
    }

    #[inline(always)]
    fn at_surface(&mut self, track: &mut Track<R>, crossing: &Crossing<R>) {
        let Some(layer) = crossed_layer(self.materials, track, crossing) else {
            return;
        };
        if layer.path == R::ZERO {
            return;
        }
        let (medium, path) = (self.materials.medium(&layer), layer.path);
        let (particle, qop, sense) = (*track.particle(), track.qop(), track.sense());

        // The formulas take the momentum before the loss. Going backward that is the unknown, and
        // each round gains as many digits as the loss is small.
        let (mut before, mut rounds) = (qop, if track.is_backward() { 8 } else { 1 });
        let (mean, mut after) = loop {
            let mean = effects(&medium, &particle, before, path);
            let after = qop_after_loss(&particle, qop, sense * mean.energy_loss);
            rounds -= 1;
            match after {
                Some(estimate) if rounds > 0 && estimate != before => before = estimate,
                _ => break (mean, after),
            }
        };

        let mut direction = track.direction();
        if let Some(covariance) = track.covariance_mut() {
            widen(covariance, direction, &mean, true);
        }
        if let Some(sampling) = &mut self.sampling {
            let crossed = Crossed { medium, path: sense * path, before, theta0: mean.theta0 };
            (direction, after) = sampling.cross(&crossed, &particle, direction, qop);
            track.set_direction(direction);
        }
        match after {
            Some(qop) => track.set_qop(qop),
            None => track.overrule(Status::Stopped),
        }
    }
}

/// Adds scattering and straggling to the covariance of the lanes that are `wanted`.
#[inline(always)]
pub(crate) fn widen<N: Number>(
    covariance: &mut Covariance<N>,
    direction: Vector3<N>,
    effects: &Effects<N>,
    wanted: N::Mask,
) {
    let (Effects { qop_variance, theta0, .. }, old) = (*effects, *covariance);
    let [phi, theta, qop] = [old[(2, 2)], old[(3, 3)], old[(4, 4)]];
    let wider = [
        (theta0 * theta0).mul_add(phi_weight(direction), phi),
        theta0.mul_add(theta0, theta),
        qop + qop_variance,
    ];
    [covariance[(2, 2)], covariance[(3, 3)], covariance[(4, 4)]] =
        N::select(wanted, wider, [phi, theta, qop]);
}
