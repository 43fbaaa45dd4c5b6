//! Pictures of detectors, tracks and grids, as SVG and PNG.
//!
//! ```
//! use navray_core::algebra::Vector3;
//! use navray_geometry::builtin::ToyDetector;
//! use navray_geometry::flat::Stock;
//! use navray_navigation::{Settings, Start};
//! use navray_draw::picture::{Scene, TrackPath};
//!
//! let toy = ToyDetector::default().build()?;
//! let mut settings = Settings::default();
//! settings.field = "0,0,2".parse()?;
//! let muon = Start::free(0, Vector3::zeros(), 0.0, Vector3::new(0.3, 0.1, 0.2), -1.0);
//!
//! let mut scene = Scene::new(&toy);
//! scene.tracks = TrackPath::trace::<Stock>(&toy, &settings, &[muon])?;
//! let picture = scene.draw()?;
//! assert!(picture.svg().starts_with("<svg"));
//! # let folder = tempfile::tempdir()?;
//! # let folder = folder.path();
//! picture.save(folder.join("toy.png"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bodies;
mod canvas;
pub(crate) mod charts;
pub(crate) mod curves;
mod font;
mod grid;
mod grid_source;
mod heat;
mod paths;
mod plot;
mod png;
mod projection;
mod scene;
pub(crate) mod slices;
mod svg;

use std::path::Path;

use navray_device::DeviceError;
use navray_geometry::GeometryError;
use navray_io::files::{FileError, Output};
use navray_solids::WorldError;
use navray_solids::solid::SolidError;
use navray_solids::tree::PackError;

pub use self::bodies::{BodyScene, BodyView, PhotonPath};
use self::canvas::Canvas;
pub use self::grid::{GridScene, Occupancy};
pub use self::grid_source::GridChoice;
pub use self::paths::TrackPath;
pub use self::projection::{View, Window};
pub use self::scene::{Mark, Scene};

/// A picture that cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum PictureError {
    #[error("a picture needs from 1 to 4 views, but has {0}")]
    ViewCount(usize),
    #[error(
        "the range of {axis} must be at least 0.001 long and within ±1e9, but is {low:?} to {high:?}"
    )]
    Range { axis: char, low: f64, high: f64 },
    #[error("the scale must be from 0.25 to 8, but is {0:?}")]
    Scale(f64),
    #[error("there is no volume {volume}: the detector has {count}")]
    NoSuchVolume { volume: u32, count: usize },
    #[error("volume {volume} has no {what}; {}", list_volumes(others))]
    NoGrid { volume: u32, what: &'static str, others: Vec<u32> },
    #[error("only a grid with two axes can be drawn, but this one has {0}")]
    GridAxes(usize),
    #[error("bodies are drawn in xy, zx, zy and 3d; rz is no plane")]
    NoPlane,
    #[error("a position or an angle must be within ±1e9, but is {0:?}")]
    Viewpoint(f64),
    #[error("no volume or material in the geometry is named '{0}'")]
    NoSuchName(String),
    #[error("there is nothing to draw")]
    NoBodies,
    #[error("this kind of geometry cannot be drawn")]
    GeometryKind,
    #[error(transparent)]
    World(#[from] WorldError),
    #[error(transparent)]
    Solid(#[from] SolidError),
    #[error(transparent)]
    Upload(#[from] PackError),
    #[error(transparent)]
    Device(#[from] DeviceError),
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

fn list_volumes(volumes: &[u32]) -> String {
    let numbers: Vec<_> = volumes.iter().map(u32::to_string).collect();
    if numbers.is_empty() {
        "nor has any other".into()
    } else {
        format!("try {}", numbers.join(", "))
    }
}

/// The kinds of file that a picture can become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Lines and text, which scale to any size.
    Svg,
    /// Pixels.
    Png,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let name = path.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.') {
            Some((_, "svg")) => Ok(Self::Svg),
            Some((_, "png")) => Ok(Self::Png),
            _ => Err(FileError::new(path, "a picture's name must end in .svg or .png")),
        }
    }
}

/// A finished picture.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The width and the height, in points.
    size: [f64; 2],
    /// For those who cannot see it.
    title: String,
    canvas: Canvas,
    scale: f64,
}

impl Picture {
    fn new(size: [f64; 2], title: &str, canvas: Canvas) -> Self {
        Self { size: size.map(f64::ceil), title: font::printable(title), canvas, scale: 2.0 }
    }

    /// The same picture with this many pixels to a point of the SVG in its PNG; 2 by default.
    pub fn with_scale(self, scale: f64) -> Result<Self, PictureError> {
        let fits = (0.25..=8.0).contains(&scale);
        fits.then_some(Self { scale, ..self }).ok_or(PictureError::Scale(scale))
    }

    /// An SVG document, which can also stand within an HTML page.
    pub fn svg(&self) -> String {
        svg::document(self).into_string()
    }

    /// A PNG file's bytes.
    pub fn png(&self) -> Vec<u8> {
        png::encode(self)
    }

    /// Writes an SVG or a PNG file, as the name's ending says.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let bytes = match Format::of(path)? {
            Format::Svg => self.svg().into_bytes(),
            Format::Png => self.png(),
        };
        let mut output = Output::create(path)?;
        output.append(&bytes)?;
        output.finish()
    }
}
