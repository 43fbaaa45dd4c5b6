//! The effects of the material that fills a volume.

use navray_core::Real;
use navray_core::algebra::dot;
use navray_geometry::flat::{Facet, MaterialView};
use navray_geometry::material::Medium;

use super::Sampling;
use super::filled_step::FilledStep;
use crate::kernel::actor::Actor;
use crate::kernel::interaction::{
    Effects, Straggling, effects, highland, qop_after_loss, qop_variance, sample_energy_loss,
    scatter, stopping_power, stopping_power_slope,
};
use crate::kernel::particle::Particle;
use crate::kernel::status::Status;
use crate::kernel::track::Track;
use crate::kernel::transport::phi_weight;

/// The share of its kinetic energy that a track may lose in one step.
const MAX_LOSS: f64 = 0.02;
/// A track with less range left, in mm, has stopped.
const MIN_RANGE: f64 = 1e-3;
/// A simulated track is deflected only between steps. Steps this share of the way gone through the
/// material, or 0.1 mm, leave its sideways spread under 1% too small.
const DEFLECTION_SPACING: f64 = 0.03;
/// At a smaller angle to a bin's edge, in radians, a covariance would lose its digits on that edge.
const GRAZING: f64 = 0.03;

/// Slows a track in filled volumes, and adds scattering and straggling to its covariance.
#[derive(Clone, Debug)]
pub struct VolumeInteraction<'a, R: Real> {
    materials: &'a MaterialView<'a, R>,
    step: FilledStep<R>,
    bulk: BulkEffects<R>,
}

impl<'a, R: Real> VolumeInteraction<'a, R> {
    /// With `sampling`, the losses are random and the track is deflected.
    #[inline(always)]
    pub fn new(materials: &'a MaterialView<'a, R>, sampling: Option<Sampling>) -> Self {
        Self { materials, step: FilledStep::new(), bulk: BulkEffects::new(sampling) }
    }

    /// What the step that has just ended did, if its length was not zero.
    #[inline(always)]
    pub fn last_step(&self) -> Effects<R> {
        self.bulk.last_step
    }
}

/// What [`VolumeInteraction`] does to one track, for an actor that finds each step's medium itself.
///
/// The scattering and straggling formulas are not linear in the thickness, so each step adds the
/// growth of the whole since the track left vacuum. The result hardly depends on the steps.
#[derive(Clone, Debug)]
pub struct BulkEffects<R: Real> {
    sampling: Option<Sampling>,
    /// Since the track left vacuum: the mm, the radiation lengths and Landau's ξ gone through.
    length: R,
    path_in_x0: R,
    xi: R,
    last_step: Effects<R>,
}

impl<R: Real> BulkEffects<R> {
    /// With `sampling`, the losses are random and the track is deflected.
    #[inline(always)]
    pub fn new(sampling: Option<Sampling>) -> Self {
        Self {
            sampling,
            length: R::ZERO,
            path_in_x0: R::ZERO,
            xi: R::ZERO,
            last_step: Effects::NONE,
        }
    }

    /// Limits the next step, which goes through `medium`, or stops a track that has no range left.
    #[inline(always)]
    pub fn prepare(&self, track: &mut Track<R>, medium: Option<Medium<R>>) {
        track.state.qop_rate = [R::ZERO; 2];
        let Some(medium) = medium else { return };
        let (particle, qop) = (*track.particle(), track.qop());
        let range = track.kinetic_energy() / stopping_power(&medium, &particle, qop);
        if range < R::of(MIN_RANGE) && !track.is_backward() {
            track.stop(Status::Stopped);
        }
        track.limit_step(R::of(MAX_LOSS) * range);
        if self.sampling.is_some() && range.is_finite() {
            track.limit_step((R::of(DEFLECTION_SPACING) * self.length).max(R::of(0.1)));
        }
        track.state.qop_rate = qop_rate(&medium, &particle, qop);
    }

    /// Applies the step of `distance` mm, which is not zero, that the track has just taken.
    #[inline(always)]
    pub fn apply(&mut self, track: &mut Track<R>, medium: Option<Medium<R>>, distance: R) {
        self.last_step = Effects::NONE;
        let medium = match medium {
            Some(medium) if medium.xi_per_mm > R::ZERO => medium,
            _ => {
                (self.length, self.path_in_x0, self.xi) = (R::ZERO, R::ZERO, R::ZERO);
                return;
            }
        };
        let (particle, qop, length) = (*track.particle(), track.qop(), distance.abs());

        // The midpoint rule.
        let first_half = R::HALF * distance * stopping_power(&medium, &particle, qop);
        let Some(middle) = qop_after_loss(&particle, qop, first_half) else {
            return track.stop(Status::Stopped);
        };
        let mut loss = distance * stopping_power(&medium, &particle, middle);

        let (earlier_x0, xi) = (self.path_in_x0, medium.xi_per_mm * length);
        let straggling_variance =
            qop_variance(&medium, &particle, middle, length) * (R::ONE + R::TWO * self.xi / xi);
        (self.length, self.path_in_x0, self.xi) =
            (self.length + length, medium.inverse_x0.mul_add(length, earlier_x0), self.xi + xi);
        let (earlier, whole) =
            (highland(&particle, middle, earlier_x0), highland(&particle, middle, self.path_in_x0));
        let angle_variance = ((whole - earlier) * (whole + earlier)).max(R::ZERO);

        if let Some(Sampling { random, straggling }) = &mut self.sampling {
            let mean = effects(&medium, &particle, middle, distance).energy_loss;
            let excess =
                sample_energy_loss(&medium, &particle, middle, distance, *straggling, random)
                    - mean;
            // Landau's widths add up over the steps by themselves; Gaussian ones must be widened.
            let widening = if *straggling == Straggling::Gaussian {
                (R::TWO * self.xi / xi - R::ONE).sqrt()
            } else {
                R::ONE
            };
            loss = excess.mul_add(widening, loss);
            track.set_direction(scatter(track.direction(), angle_variance.sqrt(), random));
        }
        let Some(after) = qop_after_loss(&particle, qop, loss) else {
            return track.stop(Status::Stopped);
        };

        self.last_step = Effects {
            energy_loss: loss,
            qop_variance: straggling_variance,
            theta0: angle_variance.sqrt(),
        };

        // Two tracks that differ in q/p go through the same states, a fixed distance apart, so
        // their difference goes as the rate. That holds across the jump in the density effect too.
        let (first_rate, last_rate) =
            (qop_rate(&medium, &particle, qop), qop_rate(&medium, &particle, after));
        let growth = if first_rate[0] == R::ZERO { R::ONE } else { last_rate[0] / first_rate[0] };
        track.slow_down(distance, after, growth);
        track.state.qop_rate = last_rate;
        if track.covariance().is_some() {
            let halfway = highland(&particle, middle, R::HALF * (earlier_x0 + self.path_in_x0));
            let angle_variances = [(halfway - earlier) * (halfway + earlier), angle_variance];
            add_noise(track, distance, angle_variances, straggling_variance * growth);
        }
    }
}

/// The derivative of q/p by the path, and that rate's own derivative by q/p.
#[inline(always)]
fn qop_rate<R: Real>(medium: &Medium<R>, particle: &Particle<R>, qop: R) -> [R; 2] {
    let (power, inverse_beta) = (stopping_power(medium, particle, qop), particle.inverse_beta(qop));
    // -d(q/p)/dE, whose logarithmic derivative by q/p is 3 - β².
    let response = qop * particle.inverse_momentum(qop) * inverse_beta;
    let steepening = (R::of(3.0) - R::ONE / (inverse_beta * inverse_beta)) / qop;
    [
        power * response,
        power.mul_add(steepening, stopping_power_slope(medium, particle, qop)) * response,
    ]
}

impl<R: Real> Actor<R> for VolumeInteraction<'_, R> {
    /// Where a boundary is oblique, the loss depends on where it is crossed.
    #[inline(always)]
    fn wants_portals(&self) -> bool {
        self.materials.in_volumes()
    }

    #[inline(always)]
    fn before_step(&mut self, track: &mut Track<R>) {
        let medium = self.step.begin(self.materials, track);
        self.bulk.prepare(track, medium);
    }

    #[inline(always)]
    fn after_step(&mut self, track: &mut Track<R>, distance: R) {
        if distance == R::ZERO {
            return;
        }
        self.bulk.apply(track, self.step.medium(self.materials, track), distance);
        // As at a portal, a varied track changes material where it meets the edge.
        if track.covariance().is_some()
            && let Some(normal) = self.step.edge(self.materials, track)
            && dot(normal, track.direction()).abs() > R::of(GRAZING)
        {
            let edge = Facet::curvilinear(track.position(), normal);
            track.arrive(&edge);
            track.depart(&edge);
        }
    }
}

/// Adds a step's noise on the plane square to the track. The variance of the angle, which is given
/// half way and at the end, is integrated once and twice along the step by Simpson's rule.
#[inline(always)]
fn add_noise<R: Real>(
    track: &mut Track<R>,
    distance: R,
    [halfway, angle_variance]: [R; 2],
    qop_variance: R,
) {
    // Beyond this range the noise would not be positive definite.
    let halfway = halfway.clamp(R::of(0.1) * angle_variance, R::of(0.9) * angle_variance);
    let (plane, phi_weight) =
        (Facet::curvilinear(track.position(), track.direction()), phi_weight(track.direction()));
    track.arrive(&plane);
    if let Some(covariance) = track.covariance_mut() {
        let spread = halfway * distance * distance * R::of(2.0 / 3.0);
        let lag = R::of(4.0).mul_add(halfway, angle_variance) * distance * R::of(1.0 / 6.0);
        covariance[(0, 0)] += spread;
        covariance[(1, 1)] += spread;
        // `loc0` rises with phi, and `loc1` falls with theta.
        covariance[(0, 2)] += lag * phi_weight.sqrt();
        covariance[(1, 3)] -= lag;
        covariance[(2, 2)] += angle_variance * phi_weight;
        covariance[(3, 3)] += angle_variance;
        covariance[(4, 4)] += qop_variance;
    }
    track.depart(&plane);
}
