//! Where tracks come from: arrays, files and the generator. Python holds their starts in `f64`.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;
use std::path::PathBuf;

use navray::core::Real;
use navray::geometry::flat::NONE;
use navray::geometry::{self, NoSurface};
use navray::navigation::files::TrackReader;
use navray::navigation::generator::{self, Momentum, Polar, TrackGenerator};
use navray::navigation::{Covariance, Particle, Start, Tracks};
use pyo3::prelude::*;

use crate::device::{Device, check_signals, hosted, hosted_apart};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::{Error, Result};
use crate::geometry::Detector;

/// The tracks between two looks for a Ctrl-C.
const CHUNK: usize = 1 << 18;

/// The arrays of `navray.tracks.Tracks`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TrackArrays {
    starts: Array,
    covariances: Array,
    particles: Array,
    events: Array,
    /// The geometry ids or indices of bound starts, if any is too large for an index.
    surfaces: Array,
    route_offsets: Array,
    routes: Array,
}

pub struct Batches<'a> {
    starts: Cow<'a, [Start<f64>]>,
    covariances: Cow<'a, [Covariance<f64>]>,
    particles: Cow<'a, [[f64; 2]]>,
    events: Cow<'a, [u64]>,
    route_offsets: Cow<'a, [i64]>,
    routes: Vec<u32>,
    done: usize,
}

impl TrackArrays {
    /// The `detector` is the one whose geometry ids name the surfaces.
    pub fn open(&self, detector: Option<&geometry::Detector>) -> Result<Batches<'_>> {
        let ids = LazyCell::new(|| detector.and_then(geometry::Detector::geometry_ids));
        // A surface that the detector lacks gives its track a status.
        let indices = |number: u64| match u32::try_from(number) {
            Ok(index) => (index, 1),
            Err(_) => ids.as_ref().map_or((NONE, 0), |ids| {
                let mut all = ids.surfaces(number);
                let count = all.len();
                (all.next().unwrap_or(NONE), count)
            }),
        };
        let routes: Cow<'_, [u64]> = self.routes.host(("the routes", Scalar::U64, &[]))?;
        let routes = routes.iter().map(|&id| match indices(id) {
            (first, count @ 2..) => Err(NoSurface::Shared { id, count, first }),
            (index, _) => Ok(index),
        });
        let width = size_of::<Start<f64>>() / size_of::<f64>();
        let mut batches = Batches {
            starts: self.starts.host(("the starts", Scalar::F64, &[width]))?,
            covariances: self.covariances.host(("the covariances", Scalar::F64, &[21]))?,
            particles: self.particles.host(("the particles", Scalar::F64, &[2]))?,
            events: self.events.host(("the events", Scalar::U64, &[]))?,
            route_offsets: self.route_offsets.host(("the routes' offsets", Scalar::I64, &[]))?,
            routes: routes.collect::<std::result::Result<_, _>>()?,
            done: 0,
        };
        let surfaces: Cow<'_, [u64]> = self.surfaces.host(("the surfaces", Scalar::U64, &[]))?;
        if !surfaces.is_empty() {
            for (start, &number) in batches.starts.to_mut().iter_mut().zip(&*surfaces) {
                *start = start.on_surface(indices(number).0);
            }
        }
        let (offsets, within) = (&batches.route_offsets, 0..=batches.routes.len() as i64);
        if !(offsets.is_sorted() && offsets.iter().all(|offset| within.contains(offset))) {
            return Err(Error::input(
                "the routes' offsets must rise, and lie within their content",
            ));
        }
        let counts = [
            batches.covariances.len(),
            batches.particles.len(),
            batches.events.len(),
            offsets.len().saturating_sub(1),
        ];
        if counts.iter().any(|&count| count > 1 && count != batches.starts.len()) {
            return Err(Error::input(
                "what tracks carry must have one row for all, or one for each",
            ));
        }
        Ok(batches)
    }
}

impl Batches<'_> {
    /// The next tracks; there are none after the last.
    pub fn next<R: Real>(&mut self, most: usize) -> Tracks<R> {
        let range = self.done..self.starts.len().min(self.done.saturating_add(most));
        self.done = range.end;
        let own = |count: usize| if count <= 1 { 0..count } else { range.clone() };
        let route = |row: usize| {
            let ends = &self.route_offsets[row..];
            self.routes[ends[0] as usize..ends[1] as usize].iter().copied()
        };
        let starts: Vec<_> = self.starts[range.clone()].iter().map(Start::cast).collect();
        let mut tracks = Tracks::from(starts);
        tracks.covariances =
            self.covariances[own(self.covariances.len())].iter().map(Covariance::cast).collect();
        let particles = self.particles[own(self.particles.len())].iter();
        tracks.particles = particles.map(|&[mass, charge]| Particle::new(mass, charge)).collect();
        tracks.events = self.events[own(self.events.len())].to_vec();
        tracks.routes = own(self.route_offsets.len().saturating_sub(1)).map(route).collect();
        tracks
    }
}

/// The starts, the covariances, the particles and the events of a CSV file.
#[pyfunction]
pub fn read_tracks(
    py: Python<'_>,
    path: PathBuf,
    detector: Option<&Detector>,
) -> Result<[Memory; 4]> {
    hosted_apart(py, 1, || {
        let (mut reader, mut all) = (TrackReader::open(path)?, Tracks::<f64>::default());
        reader.set_geometry_ids(detector.and_then(|detector| detector.0.geometry_ids()));
        loop {
            check_signals()?;
            let more = reader.read(CHUNK)?;
            if more.starts.is_empty() {
                let particles: Vec<_> =
                    all.particles.iter().map(|it| [it.mass, it.charge]).collect();
                return Ok([
                    all.starts.into(),
                    all.covariances.into(),
                    particles.into(),
                    all.events.into(),
                ]);
            }
            all.starts.extend(more.starts);
            all.covariances.extend(more.covariances);
            all.particles.extend(more.particles);
            all.events.extend(more.events);
        }
    })
}

/// The mass and the size of the charge of the particle with this PDG code.
#[pyfunction]
pub fn particle_of(code: i32) -> Result<[f64; 2]> {
    let Particle { mass, charge, .. } = Particle::from_pdg(code)?;
    Ok([mass, charge])
}

#[derive(FromPyObject)]
enum Values {
    #[pyo3(annotation = "float")]
    One(f64),
    OneOf {
        values: Vec<f64>,
    },
    #[pyo3(annotation = "tuple[float, float]")]
    Between(f64, f64),
}

impl From<Values> for generator::Values {
    fn from(values: Values) -> Self {
        match values {
            Values::One(value) => Self::OneOf(vec![value]),
            Values::OneOf { values } => Self::OneOf(values),
            Values::Between(low, high) => Self::Between(low, high),
        }
    }
}

#[derive(FromPyObject)]
pub struct Gun {
    count: u32,
    first_id: u64,
    seed: u64,
    p: Option<Values>,
    pt: Option<Values>,
    eta: Option<Values>,
    theta: Option<Values>,
    phi: Values,
    charge: Values,
    vertex: [f64; 3],
    vertex_spread: [f64; 3],
}

impl Gun {
    fn build(self) -> Result<(TrackGenerator, Range<u64>)> {
        let mut generator = TrackGenerator::default();
        generator.momentum = match (self.p, self.pt) {
            (Some(_), Some(_)) => return Err(Error::input("give p or pt, but not both")),
            (Some(p), None) => Momentum::Total(p.into()),
            (None, Some(pt)) => Momentum::Transverse(pt.into()),
            (None, None) => generator.momentum,
        };
        generator.polar = match (self.eta, self.theta) {
            (Some(_), Some(_)) => return Err(Error::input("give eta or theta, but not both")),
            (Some(eta), None) => Polar::Eta(eta.into()),
            (None, Some(theta)) => Polar::Theta(theta.into()),
            (None, None) => generator.polar,
        };
        (generator.seed, generator.phi) = (self.seed, self.phi.into());
        (generator.charge, generator.vertex) = (self.charge.into(), self.vertex.into());
        generator.vertex_spread = self.vertex_spread.into();
        let end = self.first_id.checked_add(self.count.into());
        Ok((generator, self.first_id..end.ok_or_else(|| Error::input("an id is beyond 2^64"))?))
    }
}

#[pyfunction]
pub fn generate_tracks(py: Python<'_>, gun: Gun, device: &Device) -> Result<Memory> {
    hosted(py, device.0.host(), || {
        let (generator, ids) = gun.build()?;
        let mut starts = generator.tracks::<f64>(0..0)?.starts;
        for first in ids.clone().step_by(CHUNK) {
            check_signals()?;
            let chunk = first..ids.end.min(first.saturating_add(CHUNK as u64));
            starts.extend(generator.tracks(chunk)?.starts);
        }
        Ok(starts.into())
    })
}
