//! The PTX that navray's own crates keep beside their source.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{fs, io};

use flate2::read::GzDecoder;

use crate::nested_build::{self, Built};
use crate::{STORED_PTX, compare, kernel_source};

/// How far stored PTX was found to agree with a new build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// Every kernel has the same code.
    Code,
    /// The kernels' names and the hash of their source are the same. The code cannot be compared,
    /// since another compiler made it.
    EntriesAndHash {
        /// That compiler's version.
        stored_by: String,
    },
}

/// The folders of the current workspace's crates that call [`use_stored`](crate::use_stored), with
/// the most PTX first.
pub fn crates_with_stored_ptx() -> io::Result<Vec<PathBuf>> {
    let arguments = ["metadata", "--no-deps", "--format-version=1"];
    let metadata = nested_build::cargo().args(arguments).stderr(Stdio::inherit()).output()?.stdout;
    let mut folders: Vec<PathBuf> = (String::from_utf8_lossy(&metadata)
        .split("\"manifest_path\":\""))
    .skip(1)
    .filter_map(|rest| {
        Some(Path::new(&rest.split_once('"')?.0.replace("\\\\", "\\")).parent()?.into())
    })
    .collect();
    folders.retain(|folder| {
        fs::read_to_string(folder.join("build.rs")).is_ok_and(|text| text.contains("use_stored("))
    });
    let bytes = |folder: &Path| fs::metadata(folder.join(STORED_PTX)).map_or(0, |file| file.len());
    folders.sort_by_cached_key(|folder| (std::cmp::Reverse(bytes(folder)), folder.clone()));
    Ok(folders)
}

/// Compiles the crate in `folder` and stores its PTX there for [`use_stored`](crate::use_stored).
/// Intermediate files go to `target_dir`. Stored PTX that has the same code is left as it is.
///
/// Fails if the build reads a file that the PTX's hash does not cover.
pub fn store(folder: &Path, target_dir: &Path) -> io::Result<()> {
    let (path, built) = (folder.join(STORED_PTX), build(folder, target_dir)?);
    if agreement(&path, &built) == Ok(Agreement::Code) { Ok(()) } else { built.write(&path) }
}

/// Compiles the crate in `folder` as [`store`] does, but only checks that its stored PTX agrees.
pub fn check_stored(folder: &Path, target_dir: &Path) -> io::Result<Agreement> {
    let (path, rebuilt) = (folder.join(STORED_PTX), build(folder, target_dir)?);
    agreement(&path, &rebuilt).map_err(|why| {
        io::Error::other(format!("{} is missing or stale: {why}; run `cargo ptx`", path.display()))
    })
}

fn agreement(stored: &Path, built: &Built) -> Result<Agreement, String> {
    let stored = fs::File::open(stored).and_then(|file| io::read_to_string(GzDecoder::new(file)));
    compare::agreement(&stored.map_err(|cause| cause.to_string())?, &built.ptx)
}

fn build(folder: &Path, target_dir: &Path) -> io::Result<Built> {
    let built = nested_build::build(folder, target_dir, None)?;
    for source in built.sources.iter().filter(|source| source.is_file()) {
        if !may_be_read(&source.canonicalize()?) {
            return Err(io::Error::other(format!(
                "the GPU build of {} reads {}, which the PTX's hash does not cover: \
                 move it to src/kernel, or compile it only with the `std` feature",
                folder.display(),
                source.display()
            )));
        }
    }
    Ok(built)
}

/// Whether the file is hashed with its crate, or is one of the few that hold no kernel code.
fn may_be_read(file: &Path) -> bool {
    file.ancestors().find(|folder| folder.join("Cargo.toml").is_file()).is_some_and(|folder| {
        let is_rust = file.extension().is_some_and(|extension| extension == "rs");
        is_rust && file.starts_with(folder.join(kernel_source(folder)))
            || ["src/lib.rs", "build.rs", STORED_PTX].iter().any(|name| file == folder.join(name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_build_may_read_only_what_is_hashed() {
        let root = tempfile::tempdir().unwrap();
        for (name, source) in [("split", "src/kernel"), ("split/whole", "src")] {
            fs::create_dir_all(root.path().join(name).join(source)).unwrap();
            fs::write(root.path().join(name).join("Cargo.toml"), "").unwrap();
        }
        for (file, allowed) in [
            ("split/src/kernel/grid/axis.rs", true),
            ("split/src/lib.rs", true),
            ("split/build.rs", true),
            ("split/whole/src/anything.rs", true),
            ("split/src/host/reader.rs", false),
            ("split/src/kernels.rs", false),
            ("split/src/kernel/table.bin", false),
            ("split/whole/tests/shared.rs", false),
        ] {
            assert_eq!(may_be_read(&root.path().join(file)), allowed, "{file}");
        }
    }
}
