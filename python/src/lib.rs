//! The module `navray._native`. The Python package beside it is the interface: it holds the names
//! and the documentation, and hands over options as the job layer's JSON, and data as arrays.

#![deny(unsafe_code)]

mod analysis;
mod command;
mod cuda;
mod device;
mod dlpack;
mod error;
mod files;
mod geometry;
mod jobs;
mod photons;
mod pictures;
mod splines;
mod tracks;
mod validation;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        analysis::Analysis,
        command::run_command,
        cuda::gpu_count,
        device::Device,
        dlpack::Memory,
        files::trace,
        geometry::Detector,
        jobs::{failure_of_tracks, read_job, run_job},
        photons::{
            Batch, Channels, Geometry, Readout, Simulation, count_photons, own_events, radiate,
            read_torch,
        },
        pictures::{Picture, draw_detector},
        splines::{Likelihood, Prior, Reweighter, Splines},
        tracks::{Propagator, generate_tracks, particle_of, read_tracks},
        validation::{Report, check_geometry, check_material, check_navigation},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
