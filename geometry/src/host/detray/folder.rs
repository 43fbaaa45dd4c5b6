//! Finds a detector's files and parses them, in parallel.

use std::fs;
use std::path::{Path, PathBuf};

use navray_io::files::{self, FileError, Ledger, Trace};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::family::{self, file_name};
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
        let paths = match is_folder {
            true => family::json_files(path)?,
            false => [vec![path.to_owned()], family::by_name(path)?].concat(),
        };
        let (mut geometry, mut others) = (None, Vec::new());
        for part in Part::read_all(&paths) {
            match part? {
                Part::Geometry(file) if !is_folder && file.path != path => {}
                Part::Geometry(file) => {
                    keep(
                        &mut geometry,
                        file,
                        "remove one, or name the geometry file of the detector that you want",
                    )?;
                }
                other => others.push(other),
            }
        }
        let subject = if is_folder { "the folder holds no" } else { "this is no" };
        let geometry = geometry.ok_or_else(|| {
            let cause = "detray geometry file: JSON whose header.common.tag is `geometry`";
            FileError::new(path, format!("{subject} {cause}"))
        })?;
        let mut parts = Self { geometry, homogeneous: None, maps: None, grids: None };
        others.into_iter().try_for_each(|part| parts.add(part))?;
        if !is_folder && (parts.homogeneous.is_none() || parts.maps.is_none()) {
            parts.add_by_header(path)?;
        }
        // A link leaves the material behind, with the file that it leads to.
        if let Some(real) =
            parts.geometry.path.canonicalize().ok().filter(|_| parts.geometry.path.is_symlink())
            && !parts.has_material()
        {
            parts.add_material(&family::by_name(&real)?)?;
            parts.add_by_header(&real)?;
        }
        parts.homogeneous.iter().try_for_each(|file| parts.check_owner(file))?;
        parts.maps.iter().try_for_each(|file| parts.check_owner(file))?;
        Ok(parts)
    }

    fn has_material(&self) -> bool {
        self.homogeneous.is_some() || self.maps.is_some()
    }

    fn add_by_header(&mut self, geometry: &Path) -> Result<(), FileError> {
        self.add_material(&family::by_header(geometry, &self.geometry.name, self.has_material())?)
    }

    /// Material goes by index, so another detector's may well fit.
    fn check_owner<Data>(&self, material: &File<Data>) -> Result<(), FileError> {
        let File { path, name, .. } = &self.geometry;
        let is_namesake = |geometry: &Path| family::shares_name(&material.path, geometry);
        if material.name == *name
            || material.name.is_empty()
            || is_namesake(path)
            || path.canonicalize().is_ok_and(|real| is_namesake(&real))
        {
            return Ok(());
        }
        let cause = format!(
            "this material is for `{}`, but {} is `{name}`; move it away, or make the headers agree",
            material.name,
            path.display()
        );
        Err(FileError::at(&material.path, "header.common.detector", cause))
    }

    fn add(&mut self, part: Part) -> Result<(), FileError> {
        let advice = "move one of them out of the folder";
        match part {
            Part::Geometry(_) => Ok(()),
            Part::Homogeneous(file) => keep(&mut self.homogeneous, file, advice),
            Part::Maps(file) => keep(&mut self.maps, file, advice),
            Part::Grids(file) => keep(&mut self.grids, file, advice),
        }
    }

    /// Takes the kinds of material that it lacks from these files.
    fn add_material(&mut self, paths: &[PathBuf]) -> Result<(), FileError> {
        let (lacks_slabs, lacks_maps) = (self.homogeneous.is_none(), self.maps.is_none());
        Part::read_all(paths).try_for_each(|part| match part? {
            part @ Part::Homogeneous(_) if lacks_slabs => self.add(part),
            part @ Part::Maps(_) if lacks_maps => self.add(part),
            _ => Ok(()),
        })
    }
}

fn keep<Data>(
    slot: &mut Option<File<Data>>,
    file: File<Data>,
    advice: &str,
) -> Result<(), FileError> {
    if let Some(first) = slot {
        let cause = format!("{} is a file of the same kind: {advice}", first.path.display());
        return Err(FileError::new(file.path, cause));
    }
    *slot = Some(file);
    Ok(())
}

impl Part {
    fn read_all(paths: &[PathBuf]) -> impl Iterator<Item = Result<Self, FileError>> + use<> {
        let (ledger, trace) = (Ledger::current(), Trace::current());
        let read =
            |path: &PathBuf| Ledger::within(ledger.as_ref(), || trace.follow(|| Self::read(path)));
        paths.par_iter().map(read).collect::<Vec<_>>().into_iter().filter_map(Result::transpose)
    }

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
