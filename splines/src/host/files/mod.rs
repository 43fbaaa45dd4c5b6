//! Users' files: splines, their configuration, and tables of events, data and values.

mod binned;
mod configuration;
mod event_trees;
mod flattened;
mod histogram;
mod keys;
mod knot_table;
mod monolith;
mod objects;
mod patterns;
mod prepared;
mod scalars;
mod search;
mod tables;
mod yaml;

use std::fmt;
use std::io::Read;
use std::path::Path;

use navray_core::Real;
use navray_io::files::{self, Content, FileError};
use navray_io::root::RootFile;
use navray_io::table::file_and_tree;

pub use configuration::{Configuration, Declaration, Normalisation, Role};
pub use histogram::Histogram;
pub use scalars::{Flag, Maybe, Number, Whole, ends};
pub use tables::{EventTable, Vectors, read_data};
pub use yaml::read_modes;

use crate::host::binning::Binning;
use crate::host::parameter::Parameter;
use crate::host::set::SplineSet;
use search::{Directories, Found};

/// What a file of splines holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A ROOT tree with a branch of graphs or splines for each parameter.
    EventTree,
    /// MaCh3's saved monolith.
    Monolith,
    /// A ROOT file with a spline for each parameter, mode and bin.
    Binned,
    /// MaCh3's own save of binned splines, for all its samples and oscillation channels.
    Flattened,
    /// A table with the knots of each event and parameter.
    KnotTable,
    /// What [`SplineFile::save`] writes.
    Prepared,
}

impl FileKind {
    /// Whether a file that begins with these bytes is a ROOT file or a prepared set.
    #[doc(hidden)]
    pub fn is_binary(start: &[u8]) -> bool {
        start.starts_with(RootFile::MAGIC) || start.starts_with(prepared::MAGIC)
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::EventTree => "ROOT tree of event splines",
            Self::Monolith => "MaCh3 spline monolith",
            Self::Binned => "ROOT file of binned splines",
            Self::Flattened => "MaCh3 flattened binned splines",
            Self::KnotTable => "table of knots",
            Self::Prepared => "prepared spline set",
        })
    }
}

/// The splines of one file, whose content tells its kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SplineFile<R> {
    /// What kind of file it was.
    pub kind: FileKind,
    /// If there is a binning, the "events" of this set are its cells: see [`SplineSet::select`].
    pub splines: SplineSet<R>,
    /// The cells of binned splines.
    pub binning: Option<Binning>,
    /// How the splines were made. A monolith does not say: its parameters are named by their
    /// numbers, from `0`, unless they were given.
    pub parameters: Vec<Parameter>,
    /// The names of normalisations that are not in the set, and without which its weights are
    /// wrong. A prepared set keeps them.
    pub needed_normalisations: Vec<String>,
    /// What was in the file and not used.
    pub notes: Vec<String>,
}

/// What a file of splines holds, as far as that can be told without a configuration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SplineContents {
    /// What kind of file it is.
    pub kind: FileKind,
    /// The number of events, unless the splines are binned.
    pub events: Option<usize>,
    /// The edges of each axis of binned splines.
    pub axes: Vec<Vec<f64>>,
    /// Each parameter with its number of splines. In a ROOT file of binned splines, each name is
    /// that of a parameter and a mode's suffix.
    pub splines: Vec<(String, usize)>,
    /// The `TITLE/CHANNEL` of each part of a flattened file. If there are several, the axes and the
    /// splines are those of the one that was named.
    pub parts: Vec<String>,
}

/// A file whose kind is known as far as its first bytes tell.
enum Opened {
    Root(Vec<u8>),
    Prepared(Box<dyn Read + Send>),
    Text(Box<dyn Read + Send>),
}

impl Opened {
    fn new(path: &Path) -> Result<Self, FileError> {
        let fault = |cause| FileError::caused_by(path, cause);
        let (mut source, mut start) = (files::open(path)?, Vec::new());
        source
            .by_ref()
            .take(prepared::MAGIC.len() as u64)
            .read_to_end(&mut start)
            .map_err(fault)?;
        if start == prepared::MAGIC {
            return Ok(Self::Prepared(source));
        }
        let is_root = start.starts_with(RootFile::MAGIC);
        let whole = std::io::Cursor::new(start).chain(source);
        if is_root {
            RootFile::load(whole).map(Self::Root).map_err(|cause| FileError::new(path, cause))
        } else {
            Ok(Self::Text(Box::new(whole)))
        }
    }
}

impl<R: Real> SplineFile<R> {
    /// Reads the splines of `parameters`, or, without them, every spline as a TSpline3.
    ///
    /// Binned splines need the parameters and the suffix of each of the `modes`, and a table of knots
    /// needs the parameters. A monolith, a flattened file or a prepared set is refused if it does not
    /// match them. `FILE.root:PATH` picks a tree or a directory, or a flattened file's `TITLE/CHANNEL`.
    pub fn read(
        path: impl AsRef<Path>,
        parameters: Option<&[Parameter]>,
        modes: Option<&[String]>,
    ) -> Result<Self, FileError> {
        Self::read_listed(path.as_ref(), parameters, parameters, modes)
    }

    /// As [`read`](Self::read), for a configuration's splines. A table of knots may also have those
    /// of its other samples, which are left out.
    pub fn read_for(
        path: impl AsRef<Path>,
        configuration: &Configuration,
        modes: Option<&[String]>,
    ) -> Result<Self, FileError> {
        let Configuration { splines, all_splines, .. } = configuration;
        let mut file = Self::read_listed(path.as_ref(), Some(splines), Some(all_splines), modes)?;
        if file.kind == FileKind::KnotTable {
            file.splines.retain_parameters(|name| splines.iter().any(|own| own.name == name));
            file.parameters.clone_from(splines);
        }
        Ok(file)
    }

    /// `listed` are the parameters that a table of knots may name or number.
    fn read_listed(
        path: &Path,
        parameters: Option<&[Parameter]>,
        listed: Option<&[Parameter]>,
        modes: Option<&[String]>,
    ) -> Result<Self, FileError> {
        let (path, wanted) = file_and_tree(path);
        Content::expect(&[Content::Splines], path, || match Opened::new(path)? {
            Opened::Prepared(source) => prepared::read(path, source, parameters, modes),
            Opened::Text(source) => knot_table::read(path, source, listed),
            Opened::Root(bytes) => {
                let all = Directories::open(path, &bytes)?;
                let found = all.find(path, wanted)?.ok_or_else(|| all.lack(path, wanted))?;
                Self::from_root(path, &found, wanted, parameters, modes)
            }
        })
    }

    fn from_root(
        path: &Path,
        found: &Found<'_, '_>,
        wanted: Option<&str>,
        parameters: Option<&[Parameter]>,
        modes: Option<&[String]>,
    ) -> Result<Self, FileError> {
        let root = found.directory;
        match (&found.tree, found.kind) {
            (Some(tree), _) => event_trees::read(path, root, (&found.name, tree), parameters),
            (_, FileKind::Monolith) => monolith::read(path, root, parameters),
            (_, FileKind::Flattened) => flattened::read(
                path,
                root,
                wanted.filter(|_| found.name.is_empty()),
                parameters,
                modes,
            ),
            _ => binned::read(path, root, parameters, modes),
        }
    }

    fn new(kind: FileKind, splines: SplineSet<R>, parameters: Vec<Parameter>) -> Self {
        let (needed_normalisations, notes) = (Vec::new(), Vec::new());
        Self { kind, splines, binning: None, parameters, needed_normalisations, notes }
    }

    /// Writes the set with its configuration, in a form that loads with no work but a checksum.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        prepared::write(path.as_ref(), self)
    }
}

/// A set from a builder, to be saved.
impl<R: Real> From<SplineSet<R>> for SplineFile<R> {
    fn from(splines: SplineSet<R>) -> Self {
        Self::new(FileKind::Prepared, splines, Vec::new())
    }
}

impl SplineContents {
    /// Each tree of a ROOT file that has no splines: its path, its number of entries and the names
    /// of its branches. There are none for any other file.
    #[doc(hidden)]
    pub fn plain_trees(path: &Path) -> Result<Vec<(String, usize, Vec<String>)>, FileError> {
        let (path, wanted) = file_and_tree(path);
        let Opened::Root(bytes) = Opened::new(path)? else { return Ok(Vec::new()) };
        let all = Directories::open(path, &bytes)?;
        if all.find(path, wanted)?.is_some() {
            return Ok(Vec::new());
        }
        let mut trees = all.trees(path)?;
        trees.retain(|(name, ..)| wanted.is_none_or(|wanted| wanted.trim_matches('/') == name));
        Ok(trees)
    }

    /// Looks at a ROOT file or a prepared set.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let (path, wanted) = file_and_tree(path.as_ref());
        let file: SplineFile<f32> = match Opened::new(path)? {
            Opened::Prepared(source) => prepared::read(path, source, None, None)?,
            Opened::Text(_) => {
                return Err(FileError::new(path, "this is neither a ROOT file nor a prepared set"));
            }
            Opened::Root(bytes) => {
                let all = Directories::open(path, &bytes)?;
                let found = all.find(path, wanted)?.ok_or_else(|| all.lack(path, wanted))?;
                match found.kind {
                    FileKind::Binned => return binned::contents(path, found.directory),
                    FileKind::Flattened => {
                        let part = wanted.filter(|_| found.name.is_empty());
                        return flattened::contents(path, found.directory, part);
                    }
                    _ => SplineFile::from_root(path, &found, wanted, None, None)?,
                }
            }
        };
        let SplineFile { kind, splines: set, binning, .. } = file;
        let mut splines: Vec<_> = set.parameters.iter().map(|name| (name.clone(), 0)).collect();
        set.series
            .iter()
            .for_each(|series| splines[series.parameter as usize].1 += series.splines());
        let events = binning.is_none().then_some(set.events());
        Ok(Self {
            kind,
            events,
            axes: binning.map_or(Vec::new(), |binning| binning.axes().to_vec()),
            splines,
            parts: Vec::new(),
        })
    }
}
