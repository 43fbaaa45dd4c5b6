//! The hidden file that an output is written to.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::Ledger;

/// A file beside the one that it will replace. Unless it is finished, it goes when dropped.
#[derive(Debug)]
pub(super) struct Draft {
    path: PathBuf,
    /// With links followed.
    target: PathBuf,
    ledger: Ledger,
    /// Whether the ledger is a run's, and not its own.
    waits: bool,
}

impl Draft {
    pub fn create(target: &Path) -> io::Result<(File, Self)> {
        let target = final_path(target)?;
        let folder = target.parent().unwrap_or(Path::new("."));
        let run = Ledger::current();
        let (waits, ledger) = (run.is_some(), run.unwrap_or_default());
        let (file, path) = ledger.add_draft(|| {
            let draft = tempfile::Builder::new()
                .prefix(".navray-")
                .make_in(folder, |draft| File::create_new(draft));
            Ok(draft?.keep()?)
        })?;
        if let Ok(older) = fs::metadata(&target) {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(older.permissions());
        }
        Ok((file, Self { path, target, ledger, waits }))
    }

    pub fn finish(self) -> io::Result<()> {
        self.ledger.finish_draft(&self.path, &self.target);
        if self.waits { Ok(()) } else { self.ledger.rename_drafts().map_err(|(_, cause)| cause) }
    }
}

/// Follows links, also to a file that is not there yet. A name that no file can take is refused
/// now, and not when other outputs have taken theirs.
pub(super) fn final_path(target: &Path) -> io::Result<PathBuf> {
    // Linux's own limit.
    const MOST_LINKS: usize = 40;
    let mut path = target.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&path) else { break };
        path = path.with_file_name("").join(next);
    }
    let name = path.file_name().map(|name| name.as_encoded_bytes());
    if !name.is_some_and(|name| path.as_os_str().as_encoded_bytes().ends_with(name)) {
        return Err(io::Error::other("this names a folder, and not a file"));
    }
    std::path::absolute(path)
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.ledger.remove_if_unfinished(&self.path);
    }
}
