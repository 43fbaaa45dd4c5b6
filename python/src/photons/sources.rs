//! The classes of `navray.photons.sources`, as the library's sources.

use std::borrow::Cow;
use std::path::PathBuf;

use navray::jobs::photons::aim;
use navray::optics::{self, Genstep, files};
use pyo3::prelude::*;

use crate::device::hosted_apart;
use crate::dlpack::{Array, Form, Memory, Scalar};
use crate::error::{Error, Result};

const PHOTONS: Form<'_> = ("the photons", Scalar::F32, &[4, 4]);
pub const GENSTEPS: Form<'_> = ("the gensteps", Scalar::F32, &[6, 4]);
pub const EVENTS: Form<'_> = ("the events", Scalar::U32, &[]);

#[derive(FromPyObject)]
pub struct Source {
    #[pyo3(attribute("_light"))]
    pub light: Light,
    #[pyo3(attribute("_events"))]
    pub events: Events,
    /// The first row that is wanted and the one after the last, if not all are.
    #[pyo3(attribute("_part"))]
    pub part: Option<[u64; 2]>,
}

#[derive(FromPyObject)]
pub enum Light {
    Photons {
        #[pyo3(item)]
        photons: Rows,
    },
    Gensteps {
        #[pyo3(item)]
        gensteps: Rows,
    },
    Beam(Beam),
}

#[derive(FromPyObject)]
pub enum Rows {
    Array(Array),
    File(PathBuf),
}

#[derive(FromPyObject)]
pub enum Events {
    /// The first and the last event, each of which gets all the light.
    Each(u32, u32),
    ByRow(Array),
}

#[derive(FromPyObject)]
pub struct Beam {
    count: u64,
    position: [f64; 3],
    direction: Option<[f64; 3]>,
    cone: f64,
    radius: f64,
    #[pyo3(attribute("_wavelengths"))]
    wavelengths: [f64; 2],
}

impl Source {
    pub fn open(&self) -> Result<optics::Source<'_>> {
        let whole = match &self.events {
            Events::ByRow(events) => self.light.open()?.with_events(events.host(EVENTS)?)?,
            // This is the default, which leaves a file of gensteps its own events.
            Events::Each(0, 0) => self.light.open()?,
            &Events::Each(first, last) => (first..=last)
                .try_fold(optics::Source::default(), |before, event| {
                    Ok::<_, Error>(before.chain(self.light.open()?.in_event(event)))
                })?,
        };
        Ok(match self.part {
            Some([start, end]) => whole.only(start..end),
            None => whole,
        })
    }
}

impl Light {
    fn open(&self) -> Result<optics::Source<'_>> {
        Ok(match self {
            Self::Photons { photons: Rows::Array(rows) } => {
                optics::Source::photons(rows.host(PHOTONS)?)
            }
            Self::Photons { photons: Rows::File(path) } => optics::Source::photon_file(path)?,
            Self::Gensteps { gensteps: Rows::Array(rows) } => {
                optics::Source::gensteps(with_integers(rows.host(GENSTEPS)?)?)
            }
            Self::Gensteps { gensteps: Rows::File(path) } => optics::Source::genstep_file(path)?,
            Self::Beam(beam) => optics::Source::beam(beam.build()?, beam.count),
        })
    }
}

/// A float in place of a count would be read as about a thousand million photons.
fn with_integers(gensteps: Cow<'_, [Genstep]>) -> Result<Cow<'_, [Genstep]>> {
    match gensteps.iter().position(|genstep| genstep.kind > u16::MAX.into()) {
        Some(row) => Err(Error::input(format_args!(
            "genstep {row}: the first four words must hold the bits of uint32s, as set through \
             `gensteps.view('u4')`"
        ))),
        None => Ok(gensteps),
    }
}

impl Beam {
    fn build(&self) -> Result<optics::Beam> {
        let mut beam = optics::Beam::default();
        (beam.position, beam.radius) = (self.position.into(), self.radius);
        beam.wavelengths = self.wavelengths;
        Ok(self.direction.map_or(Ok(beam), |direction| aim(beam, direction, self.cone))?)
    }
}

#[pyfunction]
pub fn count_photons(py: Python<'_>, source: Source) -> Result<u64> {
    hosted_apart(py, 1, || Ok(source.open()?.len()))
}

/// The lowest and the highest of the events that a file of gensteps was written with.
#[pyfunction]
pub fn own_events(py: Python<'_>, path: PathBuf) -> Result<Option<(u32, u32)>> {
    hosted_apart(py, 1, || {
        let source = optics::Source::genstep_file(&path)?;
        let events = source.own_events();
        Ok(events.first().copied().zip(events.last().copied()))
    })
}

#[pyfunction]
pub fn read_torch(path: PathBuf) -> Result<Memory> {
    Ok(vec![files::read_torch(&path)?].into())
}
