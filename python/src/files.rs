//! Which files a call reads.

use std::path::PathBuf;

use navray::io::files::Trace;
use pyo3::prelude::*;

/// What `work` returns, and the files that it read. With a `root`, all are read within that folder.
#[pyfunction]
pub fn trace<'py>(
    work: &Bound<'py, PyAny>,
    root: Option<PathBuf>,
) -> PyResult<(Bound<'py, PyAny>, Vec<PathBuf>)> {
    let trace = Trace::new(root);
    Ok((trace.follow(|| work.call0())?, trace.opened()))
}
