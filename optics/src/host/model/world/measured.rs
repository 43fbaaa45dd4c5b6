//! Finds the tables of measured surfaces in the user's Geant4 data.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use navray_io::files::FileError;

use crate::host::model::ModelError;
use crate::host::model::measured::{DavisTable, LutTable};
use crate::host::model::real_surface::{read_davis, read_lut};

const HOW_TO_GET: &str = "Set G4REALSURFACEDATA to the folder of Geant4's RealSurface 2.2 data, \
    which is on Geant4's download page, and is the package geant4-data-realsurface on conda-forge";

/// Why a surface cannot be read.
pub(super) enum Fault {
    Property(String),
    File(FileError),
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self::Property(cause)
    }
}

impl Fault {
    pub fn in_surface(self, name: &str) -> ModelError {
        match self {
            Self::Property(cause) => ModelError::in_surface(name, cause),
            Self::File(file) => {
                let error = ModelError::in_surface(name, file.to_string());
                ModelError { file: Some(Box::new(file)), ..error }
            }
        }
    }
}

/// The tables that have been read, by finish. Thousands of surfaces may share one.
#[derive(Default)]
pub(super) struct Library {
    luts: HashMap<String, Arc<LutTable>>,
    davises: HashMap<String, Arc<DavisTable>>,
}

impl Library {
    pub fn lut(&mut self, finish: &str) -> Result<Arc<LutTable>, Fault> {
        let name = lut_file(finish).ok_or_else(|| {
            format!(
                "the type dielectric_LUT needs a finish with a wrapping, such as \
                 polishedteflonair; Geant4 has no table for {finish}"
            )
        })?;
        shared(&mut self.luts, finish, || read_lut(find(&name)?).map_err(Fault::File))
    }

    pub fn davis(&mut self, finish: &str) -> Result<Arc<DavisTable>, Fault> {
        if !finish.ends_with("_LUT") {
            return Err(format!(
                "the type dielectric_LUTDAVIS needs a finish such as Rough_LUT, and not {finish}"
            )
            .into());
        }
        shared(&mut self.davises, finish, || {
            let (directions, shares) =
                (find(&format!("{finish}.z"))?, find(&format!("{finish}R.z"))?);
            read_davis(directions, shares).map_err(Fault::File)
        })
    }
}

fn shared<T>(
    tables: &mut HashMap<String, Arc<T>>,
    finish: &str,
    read: impl FnOnce() -> Result<T, Fault>,
) -> Result<Arc<T>, Fault> {
    if !tables.contains_key(finish) {
        tables.insert(finish.into(), Arc::new(read()?));
    }
    Ok(tables[finish].clone())
}

fn lut_file(finish: &str) -> Option<String> {
    let faces = ["Polished", "Etched", "Ground"];
    let wrappings = ["Lumirror", "LumirrorGlue", "Teflon", "TiO", "Tyvek", "VM2000", "VM2000Glue"];
    let mut names = faces.iter().flat_map(|face| wrappings.map(|it| format!("{face}{it}")));
    let wanted = finish.strip_suffix("air").unwrap_or(finish);
    names.find(|name| name.eq_ignore_ascii_case(wanted)).map(|name| name + ".z")
}

/// Looks where Geant4 does: under the data set's own variable, or else under that of all its data.
fn find(name: &str) -> Result<PathBuf, String> {
    let all_data = || Some(Path::new(&env::var_os("GEANT4_DATA_DIR")?).join("RealSurface2.2"));
    let folder = env::var_os("G4REALSURFACEDATA").map(PathBuf::from).or_else(all_data);
    match folder.map(|folder| folder.join(name)) {
        Some(path) if path.is_file() => Ok(path),
        Some(path) => Err(format!("it needs {}, which is missing. {HOW_TO_GET}", path.display())),
        None => Err(format!("it needs the measured table {name}. {HOW_TO_GET}")),
    }
}
