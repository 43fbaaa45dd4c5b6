//! `cargo ptx [--check] [CRATE_FOLDER...]`: regenerates stored PTX, or only checks that it is
//! current. By default it does so for every crate in the current folder that uses stored PTX.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

fn regenerate() -> io::Result<()> {
    let mut arguments = env::args_os().skip(1).peekable();
    let action = match arguments.next_if_eq("--check") {
        Some(_) => navray_ptx::check_stored,
        None => navray_ptx::store,
    };
    let mut folders: Vec<PathBuf> = arguments.map(PathBuf::from).collect();
    if folders.is_empty() {
        folders = fs::read_dir(".")?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        folders.retain(|folder| {
            fs::read_to_string(folder.join("build.rs"))
                .is_ok_and(|text| text.contains("use_stored("))
        });
        folders.sort();
    }
    if folders.is_empty() {
        return Err(io::Error::other(
            "no crate here uses stored PTX; run this in the workspace's root",
        ));
    }
    folders.iter().try_for_each(|folder| action(folder, Path::new("target/ptx")))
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
