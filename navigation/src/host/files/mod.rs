//! The tables of tracks, alignments and results.
//!
//! ```
//! use navray_device::Device;
//! use navray_navigation::files::{Content, ResultWriter, TrackReader};
//! use navray_navigation::{Propagator, Settings};
//!
//! let folder = tempfile::tempdir()?;
//! let (input, output) = (folder.path().join("tracks.csv"), folder.path().join("hits.csv"));
//! std::fs::write(&input, "track_id,x,y,z,t,px,py,pz,q\n7,1,2,-0.5,0,0,0,10,-1\n")?;
//!
//! let mut reader = TrackReader::open(&input)?;
//! let tracks = reader.read::<f32>(usize::MAX)?;
//! let (detector, settings) = (navray_geometry::open("telescope")?, Settings::default());
//! let carried = reader.carried();
//! let mut hits = ResultWriter::create::<f32>(&output, Content::Hits, &settings, carried, None)?;
//! hits.append(&tracks, &Propagator::new(&Device::cpu(1)?, &detector, settings)?.run(&tracks)?)?;
//! hits.finish()?;
//! assert_eq!(std::fs::read_to_string(&output)?.lines().count(), 1 + 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod acts_particles;
mod alignment;
mod resolutions;
mod results;
mod rows;
mod species;
mod tracks;

pub use alignment::read_alignment;
pub use resolutions::read_resolutions;
pub use results::{Content, ResultLayout, ResultWriter, UnknownColumn, choose_columns};
#[doc(hidden)]
pub use species::Species;
#[doc(hidden)]
pub use tracks::SurfaceColumns;
pub use tracks::TrackReader;

/// What a set of [`Tracks`](crate::Tracks) has beside their starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "they are named for the fields of `Tracks`")]
pub struct Carried {
    pub covariances: bool,
    pub events: bool,
    pub particles: bool,
}

const SURFACE_COLUMNS: [&str; 2] = ["surface_index", "geometry_id"];
const FREE_COLUMNS: [&str; 8] = ["x", "y", "z", "t", "px", "py", "pz", "q"];
#[doc(hidden)]
pub const BOUND_COLUMNS: [&str; 6] = ["loc0", "loc1", "phi", "theta", "qop", "time"];

/// The upper triangle by rows.
#[doc(hidden)]
pub fn covariance_places() -> impl Iterator<Item = (usize, usize)> {
    (0..6).flat_map(|row| (row..6).map(move |column| (row, column)))
}

/// `c00`, `c01`, ... `c55`.
fn covariance_columns() -> impl Iterator<Item = String> {
    covariance_places().map(|(row, column)| format!("c{row}{column}"))
}
