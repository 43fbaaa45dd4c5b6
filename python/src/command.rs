//! The `navray` command, for the script that the wheel installs.

use std::ffi::OsString;

use pyo3::prelude::*;

/// It sets up the process's threads, so it is called once and before any other work.
#[pyfunction]
pub fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| navray::command::run(arguments))
}
