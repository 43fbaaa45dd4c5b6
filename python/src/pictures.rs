//! Pictures of detectors.

use std::path::PathBuf;

use navray::device::Threads;
use navray::geometry::flat::Stock;
use navray::validation::picture::{self, Scene, TrackPath, Window};
use pyo3::prelude::*;

use crate::device::{check_signals, detached, hosted};
use crate::error::{Error, Result};
use crate::geometry::Detector;
use crate::tracks::{Propagator, TrackArrays};

/// The tracks between two looks for a Ctrl-C.
const CHUNK: usize = 1000;

#[pyclass(frozen, module = "navray._native")]
pub struct Picture(picture::Picture);

#[pymethods]
impl Picture {
    fn svg(&self) -> String {
        self.0.svg()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        detached(py, || Ok(self.0.save(&path)?))
    }
}

#[derive(FromPyObject)]
pub struct Framing {
    views: Vec<String>,
    x: Option<[f64; 2]>,
    y: Option<[f64; 2]>,
    z: Option<[f64; 2]>,
    r: Option<[f64; 2]>,
    portals: bool,
    title: Option<String>,
}

impl Framing {
    fn views(&self) -> Result<Option<Vec<picture::View>>> {
        let views = self.views.iter().map(|view| view.parse().map_err(Error::input));
        (!self.views.is_empty()).then(|| views.collect()).transpose()
    }

    fn window(&self) -> Window {
        let mut window = Window::default();
        (window.x, window.y, window.z, window.r) = (self.x, self.y, self.z, self.r);
        window
    }
}

#[pyfunction]
pub fn draw_detector(
    py: Python<'_>,
    detector: &Detector,
    framing: Framing,
    tracks: Option<(Py<Propagator>, TrackArrays)>,
) -> Result<Picture> {
    let threads = tracks.as_ref().map(|(propagator, _)| propagator.get().threads().clone());
    hosted(py, &threads.map_or_else(|| Threads::new(1), Ok)?, || {
        let mut scene = Scene::new(&detector.0);
        if let Some((propagator, tracks)) = &tracks {
            let (settings, mut tracks) =
                (propagator.get().settings(), tracks.open(Some(&detector.0))?);
            while let Some(batch) = Some(tracks.next(CHUNK)).filter(|it| !it.starts.is_empty()) {
                check_signals()?;
                scene.tracks.extend(TrackPath::trace_tracks::<Stock>(
                    &detector.0,
                    settings,
                    &batch,
                )?);
            }
        }
        scene.views = framing.views()?.unwrap_or(scene.views);
        (scene.window, scene.portals) = (framing.window(), framing.portals);
        scene.title = framing.title.unwrap_or(scene.title);
        Ok(Picture(scene.draw()?))
    })
}
