//! `cargo ptx [--check] [CRATE_FOLDER...]`: regenerates stored PTX, or only checks that it is
//! current. By default it does so for every crate of the workspace that uses stored PTX.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, io, thread};

use navray_ptx::Agreement;

/// Cargo locks a target folder, so each worker has its own and compiles `core` again. Two crates
/// take most of the time, and a third worker does all the others meanwhile.
const MOST_WORKERS: usize = 3;

fn check(folder: &Path, target_dir: &Path) -> io::Result<()> {
    if let Agreement::EntriesAndHash { stored_by } = navray_ptx::check_stored(folder, target_dir)? {
        eprintln!(
            "warning: the PTX of {} is from {stored_by}, so only its entries and its hash could be \
             compared, and not its code",
            folder.display()
        );
    }
    Ok(())
}

fn run() -> Vec<io::Error> {
    let mut arguments = env::args_os().skip(1).peekable();
    let action = if arguments.next_if_eq("--check").is_some() { check } else { navray_ptx::store };
    let mut folders: Vec<PathBuf> = arguments.map(PathBuf::from).collect();
    if folders.is_empty() {
        match navray_ptx::crates_with_stored_ptx() {
            Ok(found) if !found.is_empty() => folders = found,
            Ok(_) => {
                let advice = "no crate here uses stored PTX; run this in the workspace's root";
                return vec![io::Error::other(advice)];
            }
            Err(cause) => return vec![cause],
        }
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // The shares are fixed, so that a worker finds its last build in its folder.
    let (largest, rest) = folders.split_at(cores.min(MOST_WORKERS).min(folders.len()) - 1);
    thread::scope(|scope| {
        let work = |(worker, share): (usize, &[PathBuf])| {
            let target_dir = PathBuf::from(format!("target/ptx/{worker}"));
            share.iter().filter_map(|folder| action(folder, &target_dir).err()).collect::<Vec<_>>()
        };
        let shares = largest.chunks(1).chain([rest]).enumerate();
        let workers: Vec<_> = shares.map(|share| scope.spawn(move || work(share))).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no worker panics")).collect()
    })
}

fn main() -> ExitCode {
    let errors = run();
    errors.iter().for_each(|cause| eprintln!("error: {cause}"));
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
