//! The format that an output's name asks for.

use std::path::Path;

use super::FileError;

/// Endings that promise a format which no table or array of navray's has.
const OTHER_ENDINGS: [&str; 54] = [
    "7z", "arrow", "avro", "bmp", "bz2", "cvf", "db", "docx", "eps", "feather", "fits", "gdml",
    "gif", "h5", "hdf", "hdf5", "htm", "html", "ipc", "jpeg", "jpg", "json", "jsonl", "lz4", "mat",
    "nc", "npz", "obj", "ods", "orc", "pdf", "pickle", "pkl", "png", "pq", "ps", "sqlite", "stl",
    "svg", "tar", "tgz", "tif", "tiff", "toml", "tsv", "webp", "xls", "xlsx", "xml", "xz", "yaml",
    "yml", "zip", "zst",
];

/// A format in which tables or arrays are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.csv` or `.csv.gz`.
    Csv,
    /// `.parquet`.
    Parquet,
    /// `.root`: a flat `TTree`.
    Root,
    /// `.npy` or `.npy.gz`: NumPy's array.
    Npy,
}

impl Format {
    /// What a table can be.
    pub const TABLES: [Self; 3] = [Self::Csv, Self::Parquet, Self::Root];

    /// The format that a name ends in, in any letter case and before any `.gz`.
    pub fn of(path: &Path) -> Option<Self> {
        match &*ending(path).0 {
            "csv" => Some(Self::Csv),
            "parquet" => Some(Self::Parquet),
            "root" => Some(Self::Root),
            "npy" => Some(Self::Npy),
            _ => None,
        }
    }

    /// The one of the `accepted` formats that a name asks for, or the first if it asks for none, as
    /// `/dev/stdout` and `hits.txt` do not. Fails if it asks for another, such as `.xlsx`.
    pub fn among(path: &Path, accepted: &[Self]) -> Result<Self, FileError> {
        let (ending, is_gzipped) = ending(path);
        if path
            .to_string_lossy()
            .to_lowercase()
            .rsplit_once(':')
            .is_some_and(|it| it.0.ends_with(".root"))
        {
            return Err(FileError::new(
                path,
                "an output's tree is always `navray`; leave out `:TREE`",
            ));
        }
        match Self::of(path) {
            Some(Self::Parquet | Self::Root) if is_gzipped => {}
            Some(format) if accepted.contains(&format) => return Ok(format),
            None if !OTHER_ENDINGS.contains(&&*ending) => return Ok(accepted[0]),
            _ => {}
        }
        let endings: Vec<_> =
            accepted.iter().flat_map(|format| format.endings()).copied().collect();
        Err(refusal(path, &endings))
    }

    /// Whether it has named columns.
    pub fn is_table(self) -> bool {
        Self::TABLES.contains(&self)
    }

    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Csv => &[".csv", ".csv.gz"],
            Self::Parquet => &[".parquet"],
            Self::Root => &[".root"],
            Self::Npy => &[".npy", ".npy.gz"],
        }
    }
}

/// Fails if a name promises a format that has none of these endings.
pub(super) fn check_ending(path: &Path, endings: &[&str]) -> Result<(), FileError> {
    let ending = ending(path).0;
    let is_known = Format::of(path).is_some() || OTHER_ENDINGS.contains(&&*ending);
    let is_own = endings.iter().any(|own| own.strip_prefix('.') == Some(&ending));
    if is_known && !is_own { Err(refusal(path, endings)) } else { Ok(()) }
}

fn refusal(path: &Path, endings: &[&str]) -> FileError {
    let (ending, is_gzipped) = ending(path);
    let (last, others) = (endings[endings.len() - 1], endings[..endings.len() - 1].join(", "));
    let (or, gz) =
        (if others.is_empty() { "" } else { " or " }, if is_gzipped { ".gz" } else { "" });
    let cause = format!(
        "this output cannot be written as .{ending}{gz}; end its name in {others}{or}{last}"
    );
    FileError::new(path, cause)
}

/// What follows the last dot, in lower case, and whether a `.gz` was taken off first.
pub(super) fn ending(path: &Path) -> (String, bool) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let plain = name.strip_suffix(".gz");
    let ending = plain.unwrap_or(&name).rsplit_once('.').map_or("", |(_, ending)| ending);
    (ending.into(), plain.is_some())
}
