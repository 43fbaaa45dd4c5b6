//! Turns seeds into what kernels read. It is done in `f64` on the CPU, so that a vague covariance
//! keeps its digits on the way to the target.

use std::collections::HashMap;

use navray_core::algebra::{Matrix6, Vector3, cast};
use navray_core::{Real, Zeroable};
use navray_device::Device;
use navray_geometry::flat::{Facet, NONE};
use navray_geometry::{Detector, Transform};
use navray_navigation::{BoundParameters, Covariance, Particle, Propagator, Status, Track, Tracks};

use super::settings::{FitError, FitSettings};
use super::tracks::Seed;
use crate::kernel::bound::distance_to;
use crate::kernel::records::{Point, Prior};

/// What takes seeds to the target.
pub struct Seeder {
    detector: Detector,
    moves: HashMap<u32, Transform>,
    target: Facet<f64>,
    /// Forward and backward, each with its alignment.
    propagators: [(Propagator<f64>, Option<usize>); 2],
}

/// A point for each track, and a prior for each if any has one.
pub type Prepared<R> = (Vec<Point<R>>, Vec<Prior<R>>);

// Inlining leaves the propagator's driver to crates that compile it anyway.
impl Seeder {
    #[inline]
    pub fn new(
        device: &Device,
        detector: &Detector,
        settings: &FitSettings,
    ) -> Result<Self, FitError> {
        let host = Device::on_threads(device.host().clone());
        let propagator = |backward| {
            let mut own = settings.propagation();
            own.backward = backward;
            let mut propagator = Propagator::new(&host, detector, own)?;
            let moves = Some(&settings.alignment).filter(|moves| !moves.is_empty());
            let alignment = moves.map(|it| propagator.add_alignment(detector, it)).transpose()?;
            Ok::<_, FitError>((propagator, alignment))
        };
        Ok(Self {
            detector: detector.clone(),
            moves: settings.alignment.iter().copied().collect(),
            target: settings.target.facet().ok_or(FitError::SurfaceTarget)?,
            propagators: [propagator(false)?, propagator(true)?],
        })
    }

    /// `particle` gives each track's. A bad seed's point has a q/p of NaN.
    #[inline]
    pub fn prepare(
        &self,
        seeds: &[Option<Seed>],
        particle: &dyn Fn(usize) -> Particle<f64>,
    ) -> Result<Prepared<f64>, FitError> {
        let mut points = vec![Point::<f64>::zeroed(); seeds.len()];
        let (mut on_target, mut journeys) =
            (Vec::new(), <[(Vec<usize>, Tracks<f64>); 2]>::default());
        for (index, seed) in seeds.iter().enumerate() {
            let Some(Seed { start, covariance }) = *seed else { continue };
            let track = match start.as_bound() {
                Some((surface, parameters)) => self
                    .facet(surface)
                    .map(|facet| Track::bound(particle(index), &facet, &parameters)),
                None => Some(start.free_track(particle(index))),
            };
            let Some(track) = track.filter(Track::is_alive) else {
                points[index].qop = f64::NAN;
                continue;
            };
            let (position, direction) = (track.position(), track.direction());
            points[index] = Point {
                position,
                direction,
                qop: track.qop(),
                time: track.time(),
                ..points[index]
            };
            match (start.as_bound(), covariance) {
                (_, None) => {}
                (Some((NONE, parameters)), Some(own)) => {
                    on_target.push((index, Some((parameters, own))))
                }
                (_, Some(covariance)) => {
                    let is_past =
                        distance_to(&self.target.surface_frame(), position, direction) < 0.0;
                    let (indices, tracks) = &mut journeys[usize::from(is_past)];
                    indices.push(index);
                    tracks.starts.push(start);
                    tracks.covariances.push(covariance);
                    tracks.particles.push(particle(index));
                }
            }
        }
        for ((propagator, alignment), (indices, mut tracks)) in
            self.propagators.iter().zip(journeys)
        {
            tracks.alignment = *alignment;
            let results = propagator.run(&tracks)?;
            on_target.extend(indices.into_iter().enumerate().map(|(row, index)| {
                let has_arrived = results.outcomes[row].status() == Status::ReachedTarget;
                let last = results.hits.row(row).last().zip(results.covariances.row(row).last());
                (index, last.filter(|_| has_arrived).map(|(hit, own)| (hit.parameters, *own)))
            }));
        }
        let mut priors = vec![Prior::zeroed(); if on_target.is_empty() { 0 } else { seeds.len() }];
        for (index, arrival) in on_target {
            match arrival.and_then(|(parameters, covariance)| prior(&parameters, &covariance)) {
                Some(prior) => priors[index] = prior,
                None => points[index].qop = f64::NAN,
            }
        }
        Ok((points, priors))
    }

    fn facet(&self, index: u32) -> Option<Facet<f64>> {
        if index == NONE {
            return Some(self.target);
        }
        let surface = self.detector.surface(index)?;
        let transform = self.moves.get(&index).unwrap_or(&surface.transform);
        let radius = surface.masks[0].shape.radius().unwrap_or(0.0);
        Some(Facet::unbounded(surface.frame(), *transform, radius))
    }
}

/// `None` unless the covariance of the first five parameters is positive definite.
fn prior(parameters: &BoundParameters<f64>, covariance: &Covariance<f64>) -> Option<Prior<f64>> {
    // Cholesky's L, and then its inverse by forward substitution.
    let (mut lower, mut root) = (Matrix6::<f64>::zeros(), [[0.0; 5]; 5]);
    for i in 0..5 {
        for j in 0..=i {
            let rest =
                covariance[(i, j)] - (0..j).map(|k| lower[(i, k)] * lower[(j, k)]).sum::<f64>();
            lower[(i, j)] = if i == j { rest.sqrt() } else { rest / lower[(j, j)] };
        }
        for j in 0..=i {
            let known: f64 = (j..i).map(|k| lower[(i, k)] * root[k][j]).sum();
            root[i][j] = (f64::from(i == j) - known) / lower[(i, i)];
        }
    }
    let BoundParameters { loc0, loc1, phi, theta, qop, .. } = *parameters;
    let is_sound = root.iter().flatten().all(|entry| entry.abs() < 1e10);
    // A kernel takes a first entry of 0 for no prior at all.
    root[0][0] = root[0][0].max(1e-30);
    is_sound.then_some(Prior { parameters: [loc0, loc1, phi, theta, qop], root })
}

/// The same in another precision.
pub fn narrowed<R: Real>((points, priors): Prepared<f64>) -> Prepared<R> {
    let point = |Point { position, qop, direction, time, .. }: Point<f64>| Point {
        position: cast(position),
        qop: R::of(qop),
        direction: cast(direction),
        path: R::ZERO,
        curvature: Vector3::zeros(),
        time: R::of(time),
    };
    let prior = |Prior { parameters, root }: Prior<f64>| Prior {
        parameters: parameters.map(R::of),
        root: root.map(|row| row.map(R::of)),
    };
    (points.into_iter().map(point).collect(), priors.into_iter().map(prior).collect())
}
