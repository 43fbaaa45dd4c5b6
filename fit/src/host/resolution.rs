//! How well a detector measures tracks from a vertex.
//!
//! A fit's covariance depends on where a track goes, and not on what is measured there. So each
//! track here has the mean energy loss and no scattering, is measured exactly, and is fitted once.
//! Nothing is random.

use std::f64::consts::TAU;

use navray_core::Real;
use navray_core::algebra::{Vector3, dot};
use navray_device::Device;
use navray_geometry::{Detector, SurfaceKind};
use navray_navigation::{Hit, Propagator, Start, Target, Tracks};

use crate::{Candidates, Fit, FitError, FitSettings, FitStatus, Fitter, Measurement, Seed};

/// The step between azimuths, in turns. It never falls into step with a ring of modules.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// The expected errors at the perigee for one transverse momentum and pseudorapidity. Each is the
/// root mean square over the tracks that could be fitted, and NaN if none could.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resolution {
    /// In GeV.
    pub pt: f64,
    /// The pseudorapidity.
    pub eta: f64,
    /// Of d0, z0, phi, theta and q/p, in mm, radians and e/GeV. With no field the last is NaN.
    pub sigmas: [f64; 5],
    /// That of the transverse momentum, over that momentum.
    pub relative_pt: f64,
    /// The mean number of measurements, on all tracks.
    pub measurements: f64,
    /// The share of the tracks that could be fitted.
    pub fitted: f64,
}

/// Finds [`Resolution`]s, in `f64`.
pub struct Scanner {
    propagator: Propagator<f64>,
    alignment: Option<usize>,
    fitter: Fitter<f64>,
    resolutions: Vec<[f64; 2]>,
    vertex: Vector3<f64>,
}

// Inlining leaves the drivers to crates that compile them anyway.
impl Scanner {
    /// For tracks from `vertex`, whose perigee to the line through it along z replaces the
    /// settings' target. `resolutions` are as in [`Settings`](navray_navigation::Settings::resolutions).
    #[inline]
    pub fn new(
        device: &Device,
        detector: &Detector,
        mut settings: FitSettings,
        resolutions: Vec<[f64; 2]>,
        vertex: Vector3<f64>,
    ) -> Result<Self, FitError> {
        settings.target = Target::Perigee(vertex);
        let mut propagation = settings.propagation();
        propagation.resolutions.clone_from(&resolutions);
        propagation.check(detector.surface_count())?;
        (propagation.target, propagation.resolutions) = (None, Vec::new());
        let mut propagator = Propagator::new(device, detector, propagation)?;
        let moves = Some(&settings.alignment).filter(|moves| !moves.is_empty());
        let alignment = moves.map(|it| propagator.add_alignment(detector, it)).transpose()?;
        let fitter = Fitter::new(device, detector, settings)?;
        Ok(Self { propagator, alignment, fitter, resolutions, vertex })
    }

    /// From so many tracks, of both charges and spread evenly in azimuth. A looper counts only on
    /// its way out.
    #[inline]
    pub fn at(&self, pt: f64, eta: f64, tracks: u32) -> Result<Resolution, FitError> {
        let (settings, rise) = (self.fitter.settings(), (Real::exp(eta) - Real::exp(-eta)) / 2.0);
        let start = |track: u32| {
            let (sin, cos) = Real::sin_cos(TAU * (GOLDEN * f64::from(track + 1)).fract());
            let charge =
                if track.is_multiple_of(2) { -1.0 } else { 1.0 } * settings.particle.charge;
            Start::free(track.into(), self.vertex, 0.0, Vector3::new(cos, sin, rise) * pt, charge)
        };
        let mut starts = Tracks::from(Vec::from_iter((0..tracks).map(start)));
        starts.alignment = self.alignment;
        let hits = self.propagator.run(&starts)?.hits;
        let candidates = Candidates {
            measurements: hits.iter().map(|hits| self.measure(hits)).collect(),
            particles: Vec::new(),
            seeds: starts.starts.iter().map(|&start| Some(Seed::new(start, None))).collect(),
        };
        let mut fits = self.fitter.fit(&candidates)?.tracks;
        fits.retain(|fit| fit.status == FitStatus::Fitted);

        let typical = |variance: &dyn Fn(&Fit<f64>) -> f64| {
            (fits.iter().map(variance).sum::<f64>() / fits.len() as f64).sqrt()
        };
        let mut sigmas = [0, 1, 2, 3, 4].map(|i| typical(&|fit| fit.covariance[(i, i)]));
        let mut relative_pt = typical(&|Fit { parameters, covariance, .. }| {
            // pT = |q| sin θ / |q/p|.
            let (sin, cos) = Real::sin_cos(parameters.theta);
            let (by_theta, by_qop) = (cos / sin, -1.0 / parameters.qop);
            by_theta * (by_theta * covariance[(3, 3)] + 2.0 * by_qop * covariance[(3, 4)])
                + by_qop * by_qop * covariance[(4, 4)]
        });
        if !settings.has_field() {
            (sigmas[4], relative_pt) = (f64::NAN, f64::NAN);
        }
        let share = |count: usize| count as f64 / f64::from(tracks);
        let (measurements, fitted) =
            (share(candidates.measurements.items().len()), share(fits.len()));
        Ok(Resolution { pt, eta, sigmas, relative_pt, measurements, fitted })
    }

    fn measure(&self, hits: &[Hit<f64>]) -> impl Iterator<Item = Measurement<f64>> {
        let is_outgoing = |hit: &&Hit<f64>| {
            let (sin, cos) = Real::sin_cos(hit.parameters.phi);
            dot(hit.position - self.vertex, Vector3::new(cos, sin, 0.0)) >= 0.0
        };
        let sensed =
            hits.iter().take_while(is_outgoing).filter(|it| it.kind() == SurfaceKind::Sensitive);
        sensed.filter_map(|hit| {
            let sigmas = *self.resolutions.get(hit.surface as usize)?;
            let measures = sigmas.iter().any(|sigma| !sigma.is_nan());
            measures.then(|| Measurement::new(hit.surface, hit.measured, sigmas))
        })
    }
}
