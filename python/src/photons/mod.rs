//! Optical photons, their readout and its likelihood.

mod batch;
mod charged;
mod readout;
mod simulation;
mod sources;

use std::path::PathBuf;

use navray::optics::PhotonGeometry;
use pyo3::prelude::*;

pub use self::batch::Batch;
pub use self::charged::radiate;
pub use self::readout::{Channels, Readout};
pub use self::simulation::Simulation;
pub use self::sources::{count_photons, read_torch};
use crate::device::detached;
use crate::error::Result;

#[pyclass(frozen, module = "navray._native")]
pub struct Geometry(pub PhotonGeometry);

#[pymethods]
impl Geometry {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> Result<Self> {
        detached(py, || Ok(Self(PhotonGeometry::open(path)?)))
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }
}
