//! Muons in the toy detector, in place of an experiment's data.

use std::error::Error;
use std::f64::consts::PI;

use navray::geometry::builtin::ToyDetector;
use navray::navigation::field::MagneticField;
use navray::navigation::interaction::Straggling;
use navray::navigation::{Hit, MaterialEffects};
use navray::prelude::*;

use crate::{Candidates, Measurement, State};

/// In tesla.
pub const FIELD: Vector3<f64> = Vector3::new(0.0, 0.0, 2.0);
/// The sensors' resolution in local x and y.
const RESOLUTION: [f64; 2] = [15.0 * units::UM, 50.0 * units::UM];

/// What a fit is given, and what it should find.
pub struct Sample<R: Real> {
    /// The toy detector.
    pub detector: Detector,
    /// The true perigees and hits, smeared by their covariances.
    pub candidates: Candidates<R>,
    /// Each track at its closest approach to the beam line.
    pub true_perigees: Vec<BoundParameters<f64>>,
    /// Each track at its measurements.
    pub true_hits: Jagged<Hit<f64>>,
}

/// Simulates tracks on the CPU, with Gaussian scattering and energy loss. They are the same tracks
/// on every run and in either precision.
pub fn simulate<R: Real>(tracks: u32) -> Result<Sample<R>, Box<dyn Error>> {
    let detector = ToyDetector::default().build()?;
    let mut settings = Settings::default();
    settings.field = MagneticField::Constant(FIELD);
    settings.material = MaterialEffects::Simulated(Straggling::Gaussian);
    settings.recording = actor::Recording::All;
    settings.smearing = RESOLUTION;
    let propagator = Propagator::new(&Device::cpu(0)?, &detector, settings)?;

    let (mut true_perigees, mut starts, mut seeds) = (Vec::new(), Vec::new(), Vec::new());
    for id in 0..tracks.into() {
        let mut random = Random::new(0, 0, id);
        let perigee = muon(&mut random);
        starts.push(start(id, &perigee));
        seeds.push(seed(&perigee, &mut random));
        true_perigees.push(perigee);
    }
    let crossings = propagator.run(&starts.into())?.hits;

    // The toy detector's portals have no material, so a route need not list them.
    let on_route = |hit: &Hit<f64>| (hit.kind() != SurfaceKind::Portal).then_some(hit.surface);
    let routes = crossings.iter().map(|hits| hits.iter().filter_map(on_route)).collect();
    let sensed = |hit: &Hit<f64>| hit.kind() == SurfaceKind::Sensitive;
    let true_hits: Jagged<_> =
        crossings.iter().map(|hits| hits.iter().copied().filter(sensed)).collect();
    let measure = |hit: &Hit<f64>| {
        Measurement::new(hit.surface, hit.measured.map(R::of), RESOLUTION.map(R::of))
    };
    let measurements = true_hits.iter().map(|hits| hits.iter().map(measure)).collect();
    let candidates = Candidates { seeds, routes, measurements };
    Ok(Sample { detector, candidates, true_perigees, true_hits })
}

/// Of either charge, with |η| below 2.5 and a transverse momentum from 0.5 to 10 GeV.
fn muon(random: &mut Random) -> BoundParameters<f64> {
    let mut between = |low: f64, high: f64| low + (high - low) * random.uniform_pair::<f64>()[0];
    let theta = 2.0 * Real::atan2(Real::exp(between(-2.5, 2.5)), 1.0);
    let charge_over_pt = between(0.1, 2.0).copysign(between(-1.0, 1.0));
    BoundParameters {
        loc0: between(-1.0, 1.0),
        loc1: between(-50.0, 50.0),
        phi: between(-PI, PI),
        theta,
        qop: charge_over_pt * Real::sin_cos(theta).0,
        time: 0.0,
    }
}

fn start(id: u64, perigee: &BoundParameters<f64>) -> Start<f64> {
    let track = Track::bound(Particle::muon(), &Facet::perigee(Vector3::zeros()), perigee);
    let momentum = track.direction() * track.momentum();
    Start::free(id, track.position(), track.time(), momentum, track.qop().signum())
}

fn seed<R: Real>(truth: &BoundParameters<f64>, random: &mut Random) -> State<R> {
    let sigmas = [0.1, 0.3, 3e-3, 1e-3, 0.03 * truth.qop.abs(), 0.03 * units::NS];
    let errors = Vector6::from(sigmas.map(|sigma| sigma * random.normal_pair::<f64>()[0]));
    State {
        parameters: BoundParameters::from(truth.vector() + errors).cast(),
        covariance: Covariance::from_sigmas(sigmas).cast(),
        chi2: R::ZERO,
    }
}
