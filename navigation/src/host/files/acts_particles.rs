//! What ACTS's files of particles have in place of a track's id and its event.

use std::fs;
use std::path::{Path, PathBuf};

use navray_io::files::FileError;
use navray_io::table::{Column, Row};

/// Its free parameters, in the order of navray's. Its time is in mm too.
pub const FREE_COLUMNS: [&str; 8] = ["vx", "vy", "vz", "vt", "px", "py", "pz", "q"];

/// The parts of a barcode, with their bits in the single `particle_id` of older files.
pub const BARCODE: [(&str, u32); 5] = [
    ("particle_id_pv", 12),
    ("particle_id_sv", 12),
    ("particle_id_part", 16),
    ("particle_id_gen", 8),
    ("particle_id_subpart", 16),
];

pub fn packed_barcode(row: Row<'_>, columns: [Column; 5]) -> Result<u64, FileError> {
    columns.into_iter().zip(BARCODE).try_fold(0, |id, (column, (_, bits))| {
        match row.integer::<u64>(column)? {
            part if part >> bits == 0 => Ok(id << bits | part),
            _ => Err(row.cell_error(
                column,
                format!("needs over {bits} bits of an id; add a column track_id"),
            )),
        }
    })
}

/// The event in a name such as `event000000012-particles.csv`, and what follows the dash.
pub fn event_and_stem(path: &Path) -> Option<(u64, &str)> {
    let (number, stem) = path.file_name()?.to_str()?.strip_prefix("event")?.split_once('-')?;
    Some((number.parse().ok()?, stem))
}

/// A folder's files of particles, in the order of their events.
pub fn in_folder(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let entries =
        fs::read_dir(folder).and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    let paths: Vec<PathBuf> = entries.map_err(|cause| FileError::caused_by(folder, cause))?;
    let mut found: Vec<_> = (paths.iter())
        .filter_map(|path| match event_and_stem(path)? {
            (event, "particles.csv" | "particles.csv.gz") => Some((event, path.clone())),
            _ => None,
        })
        .collect();
    found.sort();
    if let Some(pair) = found.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(FileError::new(
            &pair[1].1,
            format!("{} has this event too", pair[0].1.display()),
        ));
    }
    if found.is_empty() {
        let cause = "this is a folder, and it holds none of ACTS's files such as event000000000-particles.csv";
        return Err(FileError::new(folder, cause));
    }
    Ok(found.into_iter().map(|(_, path)| path).collect())
}
