//! Finds the files that go with a geometry file.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use navray_io::files::{self, FileError};
use serde::de::IgnoredAny;

use super::schema::{Common, Document, Kind};

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn json_files(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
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

/// The other JSON files in a file's folder. A pipe has none.
pub fn beside(path: &Path) -> Result<Vec<PathBuf>, FileError> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut paths = json_files(folder.unwrap_or(Path::new(".")))?;
    paths.retain(|other| other.file_name() != path.file_name());
    Ok(paths)
}

/// Whether one of these words is near the start of a file. A look does not make it an input.
pub fn begins_with_any(path: &Path, words: &[&str]) -> bool {
    let mut start = Vec::new();
    if let Some(Ok(file)) = path.is_file().then(|| files::peek(|| files::open(path))) {
        // What could be read is enough to go by.
        let _ = file.take(1 << 16).read_to_end(&mut start);
    }
    let start = files::decode(start);
    words.iter().any(|word| start.contains(word))
}

/// A file's name up to the word `geometry`.
fn prefix(path: &Path) -> Option<String> {
    Some(file_name(path).rsplit_once("geometry")?.0.to_owned())
}

/// The prefix of the geometry that each of these files is named after, if any is.
fn named_after(geometry: &Path, others: &[PathBuf]) -> Vec<Option<String>> {
    // `toy_big_material_maps.json` goes with `toy_big_geometry.json`, not with `toy_geometry.json`.
    let prefixes: Vec<_> =
        others.iter().filter_map(|it| prefix(it)).chain(prefix(geometry)).collect();
    let longest = |name: String| prefixes.iter().filter(|&it| name.starts_with(it)).max().cloned();
    others.iter().map(|path| longest(file_name(path))).collect()
}

/// The files beside a geometry file that share its name up to the word `geometry`.
pub fn by_name(geometry: &Path) -> Result<Vec<PathBuf>, FileError> {
    let Some(own) = prefix(geometry) else { return Ok(Vec::new()) };
    let others = beside(geometry)?;
    let owners = named_after(geometry, &others);
    let is_own =
        |(path, owner): (_, Option<String>)| (owner.as_ref() == Some(&own)).then_some(path);
    Ok(others.into_iter().zip(owners).filter_map(is_own).collect())
}

/// Whether a file's name begins as a geometry file's does, before the word `geometry`.
pub fn shares_name(path: &Path, geometry: &Path) -> bool {
    prefix(geometry).is_some_and(|own| !own.is_empty() && file_name(path).starts_with(&own))
}

/// The files of material beside a geometry file that may be its own, though not named after it:
/// those whose headers name its `detector`, and all of them if the folder has no other geometry.
/// Fails on material that is plainly no geometry's.
pub fn by_header(
    geometry: &Path,
    detector: &str,
    has_material: bool,
) -> Result<Vec<PathBuf>, FileError> {
    let (others, own) = (beside(geometry)?, prefix(geometry));
    let (mut material, mut geometries) = (Vec::new(), Vec::new());
    for (owner, path) in named_after(geometry, &others).into_iter().zip(others) {
        // Variants of a detector share a header, so one with material takes none of another's.
        if has_material && own.is_some() && owner.is_some() && prefix(&path).is_none() {
            continue;
        }
        match header(&path)? {
            Some(header) if header.tag == Kind::Geometry.tag() => geometries.push(path),
            Some(header)
                if [Kind::Homogeneous, Kind::Maps].iter().any(|it| it.tag() == header.tag) =>
            {
                material.push((path, header.detector, owner));
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    for (path, named, owner) in material {
        let is_named =
            |other: &PathBuf| matches!(header(other), Ok(Some(it)) if it.detector == named);
        if named == detector || geometries.is_empty() {
            found.push(path);
        } else if owner.is_none() && !geometries.iter().any(is_named) {
            let cause = format!(
                "this material lies beside {}, but neither its name nor its header tells which \
                 geometry there it is for; give each detector a folder of its own",
                geometry.display()
            );
            return Err(FileError::new(path, cause));
        }
    }
    Ok(found)
}

/// `None` for JSON that has nothing to do with detray.
fn header(path: &Path) -> Result<Option<Common>, FileError> {
    if !begins_with_any(path, &["\"header\"", "\"data\""]) {
        return Ok(None);
    }
    match files::peek(|| files::json::read::<Document<IgnoredAny>>(path)) {
        Ok(document) => Ok(Some(document.header.common)),
        Err(error) if begins_with_any(path, &[Kind::Homogeneous.tag(), Kind::Maps.tag()]) => {
            Err(error)
        }
        Err(_) => Ok(None),
    }
}
