//! Where tracks come from: arrays, files and the generator. Python holds their starts in `f64`.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use navray::core::Real;
use navray::navigation::files::TrackReader;
use navray::navigation::generator::{self, Momentum, Polar, TrackGenerator};
use navray::navigation::{Covariance, Start, Tracks};
use pyo3::prelude::*;

use crate::device::{check_signals, detached};
use crate::dlpack::{Array, Memory, Scalar};
use crate::error::{Error, Result};

/// The tracks between two looks for a Ctrl-C.
const CHUNK: usize = 1 << 18;

/// Starts, covariances, and the offsets and the content of routes.
#[derive(FromPyObject)]
pub struct TrackArrays(Array, Array, Array, Array);

pub struct Batches<'a> {
    starts: Cow<'a, [Start<f64>]>,
    covariances: Cow<'a, [Covariance<f64>]>,
    route_offsets: Cow<'a, [i64]>,
    routes: Cow<'a, [u32]>,
    done: usize,
}

impl TrackArrays {
    pub fn open(&self) -> Result<Batches<'_>> {
        let width = size_of::<Start<f64>>() / size_of::<f64>();
        let batches = Batches {
            starts: self.0.host(("the starts", Scalar::F64, &[width]))?,
            covariances: self.1.host(("the covariances", Scalar::F64, &[21]))?,
            route_offsets: self.2.host(("the routes' offsets", Scalar::I64, &[]))?,
            routes: self.3.host(("the routes", Scalar::U32, &[]))?,
            done: 0,
        };
        let (offsets, within) = (&batches.route_offsets, 0..=batches.routes.len() as i64);
        if !(offsets.is_sorted() && offsets.iter().all(|offset| within.contains(offset))) {
            return Err(Error::input(
                "the routes' offsets must rise, and lie within their content",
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
        tracks.routes = own(self.route_offsets.len().saturating_sub(1)).map(route).collect();
        tracks
    }
}

/// The starts and the covariances of a CSV file.
#[pyfunction]
pub fn read_tracks(py: Python<'_>, path: PathBuf) -> Result<[Memory; 2]> {
    detached(py, || {
        let (mut reader, mut all) = (TrackReader::open(path)?, Tracks::<f64>::default());
        loop {
            check_signals()?;
            let more = reader.read(CHUNK)?;
            if more.starts.is_empty() {
                return Ok([all.starts.into(), all.covariances.into()]);
            }
            all.starts.extend(more.starts);
            all.covariances.extend(more.covariances);
        }
    })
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
pub fn generate_tracks(py: Python<'_>, gun: Gun) -> Result<Memory> {
    detached(py, || {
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
