//! A folder with the finished parts of a map, from any number of runs.
//!
//! `map.json` says which map it is. A part is named `FIRST-END.part` for its voxels, and has a
//! header of 32 bytes and then its rows, as they are in memory.

use std::fs;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use navray_core::{Record, Zeroable, bytemuck};
use navray_io::files::{self, FileError, Ledger, Output, json};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::rows::MapRow;

const VERSION: u32 = 1;
const MAGIC: [u8; 8] = *b"navraymp";

/// Which map a [`Checkpoint`] is of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// A checksum of the geometry and of all the settings that the rows depend on.
    pub fingerprint: u32,
    /// Those settings and more, for readers and to name what differs.
    pub settings: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    #[serde(flatten)]
    description: T,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Record)]
struct Header {
    magic: [u8; 8],
    version: u32,
    fingerprint: u32,
    voxels: [u32; 2],
    rows: u64,
}

/// The finished parts of a map. Each appears whole, so runs may share the folder or be killed.
pub struct Checkpoint {
    folder: PathBuf,
    fingerprint: u32,
    /// Those that were there when it was opened, in the order of their first voxels.
    parts: Vec<Range<u32>>,
}

impl Checkpoint {
    /// Makes the folder if need be. Fails if it is that of another map.
    pub fn open(folder: &Path, description: &Description) -> Result<Self, FileError> {
        let fault = |cause| FileError::caused_by(folder, cause);
        fs::create_dir_all(folder).map_err(fault)?;
        let path = folder.join("map.json");
        if path.exists() {
            check_same(&path, description)?;
        } else {
            let text = serde_json::to_string_pretty(&Stored { version: VERSION, description });
            write_now(&path, &[text.expect("it is plain data").as_bytes(), b"\n"])?;
        }
        let mut parts = Vec::new();
        for entry in fs::read_dir(folder).map_err(fault)? {
            let name = entry.map_err(fault)?.file_name();
            let ends = name.to_str().and_then(|name| name.strip_suffix(".part")?.split_once('-'));
            parts
                .extend(ends.and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?)));
        }
        parts.sort_by_key(|part| (part.start, part.end));
        Ok(Self { folder: folder.into(), fingerprint: description.fingerprint, parts })
    }

    /// Cuts a range of voxels into runs, each with the part that has it, if there is one.
    pub fn plan(&self, voxels: Range<u32>) -> Vec<(Range<u32>, Option<Range<u32>>)> {
        let (mut plan, mut next) = (Vec::new(), voxels.start);
        for part in &self.parts {
            let own = part.start.max(next)..part.end.min(voxels.end);
            if !own.is_empty() {
                plan.extend((next < own.start).then_some((next..own.start, None)));
                next = own.end;
                plan.push((own, Some(part.clone())));
            }
        }
        plan.extend((next < voxels.end).then_some((next..voxels.end, None)));
        plan
    }

    fn path(&self, part: &Range<u32>) -> PathBuf {
        self.folder.join(format!("{:010}-{:010}.part", part.start, part.end))
    }

    fn header(&self, part: &Range<u32>, rows: usize) -> Header {
        let (fingerprint, voxels) = (self.fingerprint, [part.start, part.end]);
        Header { magic: MAGIC, version: VERSION, fingerprint, voxels, rows: rows as u64 }
    }

    /// Adds all the rows of these voxels.
    pub fn write(&self, part: Range<u32>, rows: &[MapRow]) -> Result<(), FileError> {
        let header = self.header(&part, rows.len());
        write_now(&self.path(&part), &[bytemuck::bytes_of(&header), bytemuck::cast_slice(rows)])
    }

    /// The rows that a part has of these voxels.
    pub fn read(&self, part: &Range<u32>, voxels: &Range<u32>) -> Result<Vec<MapRow>, FileError> {
        let path = self.path(part);
        let mut file = files::open_stored(&path)?;
        let bytes =
            file.metadata().map_err(|cause| FileError::caused_by(&path, cause))?.len() as usize;
        let count = bytes.saturating_sub(size_of::<Header>()) / size_of::<MapRow>();
        let mut header = Header::zeroed();
        let damaged = || {
            FileError::new(
                &path,
                "this part is damaged, or of another map; remove it, and it is made again",
            )
        };
        file.read_exact(bytemuck::bytes_of_mut(&mut header)).map_err(|_| damaged())?;
        if header != self.header(part, count) {
            return Err(damaged());
        }
        let mut rows = vec![MapRow::zeroed(); count];
        file.read_exact(bytemuck::cast_slice_mut(&mut rows)).map_err(|_| damaged())?;
        let is_sound = |row: &MapRow| part.contains(&row.voxel) && row.is_sound();
        if !(rows.is_sorted_by_key(|row| row.voxel) && rows.iter().all(is_sound)) {
            return Err(damaged());
        }
        rows.retain(|row| voxels.contains(&row.voxel));
        Ok(rows)
    }
}

fn check_same(path: &Path, wanted: &Description) -> Result<(), FileError> {
    let Stored::<Description> { version, description: found } = json::read(path)?;
    if version != VERSION {
        return Err(FileError::new(
            path,
            format!("its version is {version}, but only {VERSION} is known"),
        ));
    }
    if found.fingerprint == wanted.fingerprint {
        return Ok(());
    }
    let other = wanted.settings.iter().find(|&(key, value)| found.settings.get(key) != Some(value));
    let difference = match other {
        Some((key, _)) if key != "sensors" => {
            format!("{key} {}", found.settings.get(key).unwrap_or(&Value::Null))
        }
        _ => "another geometry, spectrum or optical properties".into(),
    };
    Err(FileError::new(
        path,
        format!("this checkpoint is of a map with {difference}; give another folder"),
    ))
}

/// Unlike a run's outputs, it must be there even if the run fails.
fn write_now(path: &Path, pieces: &[&[u8]]) -> Result<(), FileError> {
    Ledger::within(None, || {
        let mut output = Output::create(path)?;
        pieces.iter().try_for_each(|bytes| output.append(bytes))?;
        output.finish()
    })
}
