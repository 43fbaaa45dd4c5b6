//! Tells what a file is, for the error of a reader that was given the wrong kind.

use std::io::Read;
use std::path::Path;

use super::{FileError, decode, format, open, peek};
use crate::npy;
use crate::table::Table;

/// The bytes that are searched for a kind's marks.
const SAMPLE: u64 = 4 << 20;

/// Lists each kind once, with what it is called and what takes it. Earlier kinds are tried first.
macro_rules! contents {
    ($($kind:ident: $name:literal, $taken_by:literal;)+) => {
        /// A kind of file that navray reads.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Content {
            $(#[doc = concat!("It is ", $name, ".")] $kind,)+
        }

        impl Content {
            const ALL: &[Self] = &[$(Self::$kind),+];

            /// What it is called, with its article.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)+ }
            }

            /// The command that takes it.
            pub fn taken_by(self) -> &'static str {
                match self { $(Self::$kind => $taken_by,)+ }
            }
        }
    };
}

contents! {
    Gdml: "a GDML file", "navray photons GEOMETRY";
    Job: "a saved job", "navray --config FILE";
    Scene: "a mesh scene", "navray photons GEOMETRY";
    Detector: "a detector of ACTS or detray", "navray propagate DETECTOR";
    DetectorPart: "detray's material or grids", "navray propagate FOLDER";
    MaterialMap: "a material map of ACTS's", "navray propagate DETECTOR --material-map FILE";
    BenchmarkCase: "a benchmark case", "navray bench photons CASE";
    Torch: "a torch", "navray photons --torch FILE";
    Electronics: "a file of electronics", "navray photons --electronics FILE";
    Parameters: "a file of MaCh3's parameters", "navray reweight SPLINES --parameters FILE";
    Optics: "an optics file", "navray photons --optics FILE";
    Splines: "a file of splines", "navray reweight SPLINES";
    Tracks: "a table of tracks", "navray propagate DETECTOR --tracks FILE";
    FieldMap: "a field map", "navray propagate DETECTOR --field FILE";
    Photons: "an array of photons", "navray photons --photons FILE";
    Gensteps: "an array of gensteps", "navray photons --gensteps FILE";
    Histories: "an array of photons' histories", "navray validate photons A B";
    Record: "a record of photons' steps", "navray draw GEOMETRY --paths FILE";
    Mesh: "a mesh", "navray photons SCENE.json, where a scene names it";
}

impl Content {
    /// What a file or a folder seems to be, from marks near its start.
    pub fn of(path: &Path) -> Option<Self> {
        let sample = Sample::of(path)?;
        Self::ALL.iter().copied().find(|&kind| sample.may_be(kind))
    }

    /// Reads `path` as one of the `wanted` kinds. If that fails and the file is plainly of another,
    /// the error says which, and what takes it.
    pub fn expect<T>(
        wanted: &[Self],
        path: &Path,
        read: impl FnOnce() -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        read().map_err(|error| Self::mismatch(wanted, path).unwrap_or(error))
    }

    /// That error, for a file that could not be read as one of the `wanted` kinds.
    pub fn mismatch(wanted: &[Self], path: &Path) -> Option<FileError> {
        let sample = Sample::of(path).filter(|it| !wanted.iter().any(|&kind| it.may_be(kind)))?;
        let found = Self::ALL.iter().find(|&&kind| sample.may_be(kind))?;
        let names: Vec<_> = wanted.iter().map(|kind| kind.name()).collect();
        let (name, names, command) = (found.name(), names.join(" or "), found.taken_by());
        Some(FileError::new(path, format!("this is {name}, not {names}; it is for `{command}`")))
    }
}

enum Sample {
    Xml(String),
    Json(String),
    Array(Vec<usize>),
    /// Any other text or bytes, with the names of its columns in lower case if it is a table.
    Other(String, Vec<String>),
    Only(Content),
}

impl Sample {
    /// `None` for a pipe, which cannot be read again.
    fn of(path: &Path) -> Option<Self> {
        if path.is_dir() {
            let mut names = path.read_dir().ok()?.flatten().map(|entry| entry.file_name());
            let is_detector = names.any(|name| name.to_string_lossy().contains("geometry.json"));
            return is_detector.then_some(Self::Only(Content::Detector));
        }
        path.is_file().then(|| peek(|| Self::of_file(path)))?
    }

    fn of_file(path: &Path) -> Option<Self> {
        const COVFIE: [u8; 4] = 0xc04f_1eab_u32.to_le_bytes();
        let mut bytes = Vec::new();
        open(path).ok()?.take(SAMPLE).read_to_end(&mut bytes).ok()?;
        if bytes.starts_with(b"\x93NUMPY") {
            return Some(Self::Array(npy::Reader::shape_in(&bytes)?));
        } else if bytes.starts_with(&COVFIE) {
            return Some(Self::Only(Content::FieldMap));
        } else if bytes.starts_with(b"navray splines") {
            return Some(Self::Only(Content::Splines));
        }
        let text = decode(bytes);
        Some(match text.trim_start().bytes().next() {
            Some(b'<') => Self::Xml(text),
            Some(b'{') => Self::Json(text),
            _ if matches!(&*format::ending(path).0, "stl" | "obj") => Self::Only(Content::Mesh),
            _ => {
                let table = Table::open(path, &[]).ok();
                let header = table.iter().flat_map(|table| table.header());
                Self::Other(text, header.map(|(_, name)| name.to_lowercase()).collect())
            }
        })
    }

    fn may_be(&self, kind: Content) -> bool {
        match self {
            Self::Only(only) => *only == kind,
            Self::Xml(text) => kind == Content::Gdml && text.contains("<gdml"),
            Self::Json(text) => json_may_be(text, kind),
            Self::Other(text, columns) => other_may_be(text, columns, kind),
            Self::Array(shape) => matches!(
                (kind, &shape[..]),
                (Content::Photons, [_, 4, 4])
                    | (Content::Gensteps, [_, 6, 4])
                    | (Content::Histories, [_, 2, 2])
                    | (Content::Record, [_, _, 4, 4])
            ),
        }
    }
}

fn json_may_be(text: &str, kind: Content) -> bool {
    let has = |word: &str| text.contains(&format!("\"{word}\""));
    match kind {
        Content::Job => has("job"),
        // A summary repeats the words of what it describes.
        _ if ["version", "seed", "command"].into_iter().all(has) => false,
        Content::Scene => has("meshes") || has("refractive_index"),
        Content::Detector => has("acts-geometry-volumes") || has("volumes") && has("transform"),
        Content::DetectorPart => {
            ["homogeneous_material", "material_maps", "surface_grids"].into_iter().any(has)
        }
        Content::MaterialMap => has("acts-geometry-hierarchy-map") || has("acts-material-map"),
        Content::BenchmarkCase => has("max_interactions"),
        Content::Torch => has("torch"),
        Content::Electronics => {
            has("version") && (has("time_ns") || has("charge") || has("channels"))
        }
        Content::Parameters => has("Systematics"),
        Content::Optics => {
            has("version") && ["materials", "surfaces", "sensors"].into_iter().any(has)
        }
        _ => false,
    }
}

fn other_may_be(text: &str, columns: &[String], kind: Content) -> bool {
    let has_key = |key: &str| {
        text.lines().any(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
    };
    let has = |names: &[&str]| names.iter().all(|name| columns.iter().any(|it| it == name));
    match kind {
        Content::Job => has_key("job"),
        Content::Parameters => has_key("Systematics"),
        Content::Optics => ["materials", "surfaces", "sensors"].into_iter().any(has_key),
        Content::Splines if text.starts_with("root") => {
            ["SplineTree", "MonolithTree", "TSpline3", "TGraph"].iter().any(|it| text.contains(it))
        }
        Content::Splines => has(&["knots_y"]),
        Content::Tracks => has(&["px", "py", "pz", "q"]) || has(&["loc0", "loc1", "qop"]),
        Content::FieldMap => {
            // Its columns may be set apart by spaces, and have units.
            let words = text.lines().take(20).chain(columns.iter().map(String::as_str));
            let mut words = words.flat_map(|line| line.split(|it: char| !it.is_alphanumeric()));
            !text.starts_with("root") && words.any(|word| word.eq_ignore_ascii_case("bz"))
                || has(&["bz"])
        }
        _ => false,
    }
}
