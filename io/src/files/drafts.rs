//! The hidden files that outputs are written to, and the list of them that a program can act on.
//!
//! A library leaves signals and the end of a run to its program, so only the command calls these.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::FileError;

#[derive(Default)]
struct Ledger {
    /// Every draft on the disk. One that is finished has the path that it waits to take.
    drafts: BTreeMap<PathBuf, Option<PathBuf>>,
    is_holding: bool,
}

/// A forked child begins its own, since a thread that it lacks may hold its parent's.
fn ledger() -> MutexGuard<'static, Ledger> {
    struct Generation(u32, Mutex<Ledger>, OnceLock<Box<Generation>>);
    static FIRST: OnceLock<Box<Generation>> = OnceLock::new();
    let (this, mut next) = (std::process::id(), &FIRST);
    loop {
        let Generation(process, ledger, child) =
            &**next.get_or_init(|| Box::new(Generation(this, Mutex::default(), OnceLock::new())));
        if *process == this {
            return ledger.lock().unwrap_or_else(PoisonError::into_inner);
        }
        next = child;
    }
}

/// Makes finished outputs wait for [`publish`], so that a run that fails late changes none of them.
pub fn hold() {
    ledger().is_holding = true;
}

/// Gives the outputs that waited their names.
pub fn publish() -> Result<(), FileError> {
    let mut ledger = ledger();
    for (draft, target) in ledger.drafts.clone() {
        let Some(target) = target else { continue };
        fs::rename(&draft, &target).map_err(|cause| FileError::caused_by(target, cause))?;
        ledger.drafts.remove(&draft);
    }
    Ok(())
}

/// Removes every draft. No other can be made or published while `then` runs.
pub fn discard(then: impl FnOnce()) {
    let mut ledger = ledger();
    for draft in mem::take(&mut ledger.drafts).into_keys() {
        let _ = fs::remove_file(draft);
    }
    then();
}

/// A file beside the one that it will replace. Unless it is finished, it goes when dropped.
#[derive(Debug)]
pub(super) struct Draft {
    path: PathBuf,
    /// With links followed.
    target: PathBuf,
}

impl Draft {
    pub fn create(target: &Path) -> io::Result<(File, Self)> {
        let target = final_path(target)?;
        let folder = target.parent().unwrap_or(Path::new("."));
        let mut ledger = ledger();
        let draft = tempfile::Builder::new()
            .prefix(".navray-")
            .make_in(folder, |draft| File::create_new(draft));
        let (file, path) = draft?.keep()?;
        ledger.drafts.insert(path.clone(), None);
        if let Ok(older) = fs::metadata(&target) {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(older.permissions());
        }
        Ok((file, Self { path, target }))
    }

    pub fn finish(self) -> io::Result<()> {
        let mut ledger = ledger();
        if ledger.is_holding {
            ledger.drafts.insert(self.path.clone(), Some(self.target.clone()));
        } else {
            fs::rename(&self.path, &self.target)?;
            ledger.drafts.remove(&self.path);
        }
        Ok(())
    }
}

/// Follows links, also to a file that is not there yet. A name that no file can take is refused
/// now, and not when other outputs have taken theirs.
fn final_path(target: &Path) -> io::Result<PathBuf> {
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
        let mut ledger = ledger();
        if ledger.drafts.get(&self.path) == Some(&None) {
            ledger.drafts.remove(&self.path);
            let _ = fs::remove_file(&self.path);
        }
    }
}
