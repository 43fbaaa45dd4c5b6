//! Optical photons, their readout and its likelihood.

mod batch;
mod charged;
mod readout;
mod simulation;
mod sources;

use std::path::PathBuf;

use navray::jobs::photons::open_geometry;
use navray::optics::PhotonGeometry;
use navray::optics::files::OpticsFile;
use pyo3::prelude::*;

pub use self::batch::Batch;
pub use self::charged::radiate;
pub use self::readout::{Channels, Readout};
pub use self::simulation::Simulation;
pub use self::sources::{count_photons, own_events, read_torch};
use crate::device::hosted_apart;
use crate::error::{Error, Result};

#[pyclass(frozen, module = "navray._native")]
pub struct Geometry(pub PhotonGeometry);

#[pymethods]
impl Geometry {
    #[new]
    #[pyo3(signature = (path, optics_file=None, optics_text=None))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        optics_file: Option<PathBuf>,
        optics_text: Option<&str>,
    ) -> Result<Self> {
        hosted_apart(py, 1, || {
            let mut geometry = open_geometry(&path, optics_file.as_deref())?;
            if let Some(text) = optics_text {
                let optics = OpticsFile::parse(text, "optics");
                optics.and_then(|optics| optics.apply(&mut geometry)).map_err(Error::input)?;
            }
            Ok(Self(geometry))
        })
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        self.0.warnings()
    }
}
