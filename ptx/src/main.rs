//! `cargo ptx [CRATE_FOLDER...]`: regenerates stored PTX. By default it does so for every folder
//! of the current one that has a `ptx` folder.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

fn regenerate() -> io::Result<()> {
    let mut folders: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    if folders.is_empty() {
        folders = fs::read_dir(".")?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        folders.retain(|folder| folder.join("ptx").is_dir() && folder.join("Cargo.toml").is_file());
        folders.sort();
    }
    if folders.is_empty() {
        return Err(io::Error::other(
            "no crate here has a ptx folder; run this in the workspace's root",
        ));
    }
    folders.iter().try_for_each(|folder| navray_ptx::store(folder, Path::new("target/ptx")))
}

fn main() -> ExitCode {
    match regenerate() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {cause}");
            ExitCode::FAILURE
        }
    }
}
