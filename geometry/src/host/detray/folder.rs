//! Finds a detector's files and parses them, in parallel.

use std::fs;
use std::path::{Path, PathBuf};

use navray_io::files::{self, FileError};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::schema::{Document, Grids, Kind, Layer, Volume, VolumeMaterial, Volumes};

pub struct Parts {
    pub geometry: File<Volumes<Volume>>,
    pub homogeneous: Option<File<Volumes<VolumeMaterial>>>,
    pub maps: Option<File<Grids<Layer>>>,
    pub grids: Option<File<Grids<u32>>>,
}

pub struct File<Data> {
    pub path: PathBuf,
    /// The detector's.
    pub name: String,
    pub data: Data,
}

enum Part {
    Geometry(File<Volumes<Volume>>),
    Homogeneous(File<Volumes<VolumeMaterial>>),
    Maps(File<Grids<Layer>>),
    Grids(File<Grids<u32>>),
}

impl Parts {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let is_folder =
            fs::metadata(path).map_err(|cause| FileError::caused_by(path, cause))?.is_dir();
        let paths = if is_folder { json_files(path)? } else { family(path)? };
        let trace = navray_io::files::Trace::current();
        let parts: Vec<_> =
            paths.par_iter().map(|path| trace.follow(|| Part::read(path))).collect();
        let (mut geometry, mut homogeneous, mut maps, mut grids) = (None, None, None, None);
        for part in parts.into_iter().filter_map(Result::transpose) {
            match part? {
                Part::Geometry(file) if !is_folder && file.path != path => {}
                Part::Geometry(file) => keep(&mut geometry, file)?,
                Part::Homogeneous(file) => keep(&mut homogeneous, file)?,
                Part::Maps(file) => keep(&mut maps, file)?,
                Part::Grids(file) => keep(&mut grids, file)?,
            }
        }
        let subject = if is_folder { "the folder holds no" } else { "this is no" };
        let geometry = geometry.ok_or_else(|| {
            let cause = "detray geometry file: JSON whose header.common.tag is `geometry`";
            FileError::new(path, format!("{subject} {cause}"))
        })?;
        Ok(Self { geometry, homogeneous, maps, grids })
    }
}

fn keep<Data>(slot: &mut Option<File<Data>>, file: File<Data>) -> Result<(), FileError> {
    if let Some(first) = slot {
        let advice = "remove one, or name the geometry file of the detector that you want";
        let cause = format!("{} is a file of the same kind: {advice}", first.path.display());
        return Err(FileError::new(file.path, cause));
    }
    *slot = Some(file);
    Ok(())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let entries =
        fs::read_dir(folder).and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.map_err(|cause| FileError::caused_by(folder, cause))?;
    paths.retain(|path: &PathBuf| {
        let name = file_name(path);
        !name.starts_with('.') && name.trim_end_matches(".gz").ends_with(".json")
    });
    paths.sort();
    Ok(paths)
}

/// A geometry file, and the files beside it that share its name up to the word `geometry`.
fn family(geometry: &Path) -> Result<Vec<PathBuf>, FileError> {
    let prefix = |path: &Path| Some(file_name(path).rsplit_once("geometry")?.0.to_owned());
    let Some(own) = prefix(geometry) else { return Ok(vec![geometry.to_owned()]) };
    let folder = geometry.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut paths = json_files(folder.unwrap_or(Path::new(".")))?;
    // `toy_big_material_maps.json` goes with `toy_big_geometry.json`, not with `toy_geometry.json`.
    let prefixes: Vec<_> =
        paths.iter().filter_map(|path| prefix(path)).chain([own.clone()]).collect();
    paths.retain(|path| {
        let name = file_name(path);
        let longest = prefixes.iter().filter(|&prefix| name.starts_with(prefix)).max();
        longest == Some(&own) && name != file_name(geometry)
    });
    paths.insert(0, geometry.to_owned());
    Ok(paths)
}

impl Part {
    /// `None` for JSON that has nothing to do with detray.
    fn read(path: &Path) -> Result<Option<Self>, FileError> {
        let text = &files::read_text(path)?;
        let Some(kind) = kind(path, text)? else { return Ok(None) };
        Ok(match kind {
            Kind::Geometry => File::parse(path, text)?.map(Self::Geometry),
            Kind::Homogeneous => File::parse(path, text)?.map(Self::Homogeneous),
            Kind::Maps => File::parse(path, text)?.map(Self::Maps),
            Kind::Grids => File::parse(path, text)?.map(Self::Grids),
        })
    }
}

fn kind(path: &Path, text: &str) -> Result<Option<Kind>, FileError> {
    let tag = match parse::<Document<IgnoredAny>>(path, text) {
        Ok(document) => document.header.common.tag,
        Err(error) => {
            #[derive(Deserialize)]
            struct Outline {
                header: Option<IgnoredAny>,
            }
            let named = Kind::ALL.iter().any(|kind| file_name(path).contains(kind.tag()));
            let foreign = match serde_json::from_str::<Outline>(text) {
                Ok(outline) => outline.header.is_none(),
                Err(cause) => cause.is_data(),
            };
            return if foreign && !named { Ok(None) } else { Err(error) };
        }
    };
    let kind = Kind::ALL.into_iter().find(|kind| kind.tag() == tag);
    kind.map(Some).ok_or_else(|| {
        let known = Kind::ALL.map(Kind::tag).join(", ");
        FileError::at(path, "header.common.tag", format!("`{tag}` is none of: {known}"))
    })
}

impl<Data: DeserializeOwned> File<Data> {
    /// `None` if the file is empty of data.
    fn parse(path: &Path, text: &str) -> Result<Option<Self>, FileError> {
        let Document { header, data } = parse(path, text)?;
        Ok(data.map(|data| Self { path: path.to_owned(), name: header.common.detector, data }))
    }
}

fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, FileError> {
    files::json::parse(path, text).map_err(|mut error| {
        error.place = error.place.map(|place| place.trim_start_matches("data.").to_owned());
        error
    })
}
