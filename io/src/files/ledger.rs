//! The files that one run has read and is writing.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::FileError;
use super::draft::final_path;

/// Makes a run change all of its outputs or none, and keeps them apart from its inputs and from
/// each other, by whatever names and links they are reached.
///
/// Readers and writers report to the ledger that their thread is [within](Self::within), so runs on
/// several threads do not meet. Finished outputs wait under hidden names for
/// [`publish`](Self::publish), and are removed if the last clone is dropped before that.
#[derive(Clone, Debug, Default)]
pub struct Ledger(Arc<Mutex<Entries>>);

#[derive(Debug, Default)]
struct Entries {
    inputs: HashMap<Identity, PathBuf>,
    outputs: HashMap<Identity, Claim>,
    /// Every draft on the disk. One that is finished has the path that it waits to take.
    drafts: BTreeMap<PathBuf, Option<PathBuf>>,
}

#[derive(Debug)]
struct Claim {
    name: PathBuf,
    is_started: bool,
}

/// What all the names of one file have in common.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    /// The place of one that need not be there yet.
    Place(PathBuf),
}

thread_local! {
    static CURRENT: RefCell<Option<Ledger>> = const { RefCell::new(None) };
}

impl Ledger {
    /// The ledger that this thread is within.
    pub fn current() -> Option<Self> {
        CURRENT.try_with(|current| current.borrow().clone()).ok().flatten()
    }

    /// Does `work` as part of the run of this ledger, or of none. Work that opens files on other
    /// threads must take the [current](Self::current) ledger along.
    pub fn within<T>(ledger: Option<&Self>, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Ledger>);
        impl Drop for Restore {
            fn drop(&mut self) {
                // A thread that is ending has none to restore.
                let _ = CURRENT.try_with(|current| current.replace(self.0.take()));
            }
        }
        let _outer = CURRENT.try_with(|current| Restore(current.replace(ledger.cloned())));
        work()
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes an input. Fails if it is an output too.
    pub fn add_input(&self, path: &Path) -> Result<(), FileError> {
        // A terminal or a pipe may be both read and written.
        if !path.is_file() && !path.is_dir() {
            return Ok(());
        }
        let (identity, mut entries) = (Identity::of(path), self.entries());
        if let Some(output) = entries.outputs.get(&identity) {
            return Err(overwriting(&output.name, path));
        }
        entries.inputs.entry(identity).or_insert_with(|| path.into());
        Ok(())
    }

    /// Notes an output that will be started later, so that a clash is found before the work.
    pub fn plan_output(&self, path: &Path) -> Result<(), FileError> {
        self.add_output(Claim { name: path.into(), is_started: false })
    }

    pub(super) fn start_output(&self, path: &Path) -> Result<(), FileError> {
        self.add_output(Claim { name: path.into(), is_started: true })
    }

    fn add_output(&self, claim: Claim) -> Result<(), FileError> {
        if claim.name == Path::new("/dev/null") {
            return Ok(());
        }
        let (identity, mut entries) = (Identity::of(&claim.name), self.entries());
        if let Some(input) = entries.inputs.get(&identity) {
            return Err(overwriting(&claim.name, input));
        }
        if entries.outputs.get(&identity).is_some_and(|it| it.is_started || !claim.is_started) {
            return Err(FileError::new(claim.name, "two outputs have this name"));
        }
        entries.outputs.insert(identity, claim);
        Ok(())
    }

    /// Gives the outputs that waited their names.
    pub fn publish(&self) -> Result<(), FileError> {
        self.rename_drafts().map_err(|(target, cause)| FileError::caused_by(target, cause))
    }

    /// Removes every draft. No other can be made or published while `then` runs.
    pub fn discard(&self, then: impl FnOnce()) {
        let mut entries = self.entries();
        entries.remove_drafts();
        then();
    }

    pub(super) fn add_draft(
        &self,
        create: impl FnOnce() -> io::Result<(File, PathBuf)>,
    ) -> io::Result<(File, PathBuf)> {
        let mut entries = self.entries();
        create().inspect(|(_, path)| drop(entries.drafts.insert(path.clone(), None)))
    }

    pub(super) fn finish_draft(&self, draft: &Path, target: &Path) {
        self.entries().drafts.insert(draft.into(), Some(target.into()));
    }

    pub(super) fn rename_drafts(&self) -> Result<(), (PathBuf, io::Error)> {
        let mut entries = self.entries();
        for (draft, target) in entries.drafts.clone() {
            let Some(target) = target else { continue };
            fs::rename(&draft, &target).map_err(|cause| (target, cause))?;
            entries.drafts.remove(&draft);
        }
        Ok(())
    }

    pub(super) fn remove_if_unfinished(&self, draft: &Path) {
        let mut entries = self.entries();
        if entries.drafts.get(draft) == Some(&None) {
            entries.drafts.remove(draft);
            let _ = fs::remove_file(draft);
        }
    }
}

impl Entries {
    fn remove_drafts(&mut self) {
        for draft in std::mem::take(&mut self.drafts).into_keys() {
            let _ = fs::remove_file(draft);
        }
    }
}

impl Drop for Entries {
    fn drop(&mut self) {
        self.remove_drafts();
    }
}

impl Identity {
    fn of(path: &Path) -> Self {
        #[cfg(unix)]
        if let Ok(found) = fs::metadata(path) {
            use std::os::unix::fs::MetadataExt;
            // A terminal takes several outputs under its several names.
            if !std::os::unix::fs::FileTypeExt::is_char_device(&found.file_type()) {
                return Self::Inode(found.dev(), found.ino());
            }
            return Self::Place(path.into());
        }
        let full = final_path(path).unwrap_or(path.into());
        let folder = full.parent().and_then(|folder| folder.canonicalize().ok());
        let place = folder.zip(full.file_name()).map(|(folder, name)| folder.join(name));
        Self::Place(place.unwrap_or(full))
    }
}

fn overwriting(output: &Path, input: &Path) -> FileError {
    FileError::new(output, format!("this output would overwrite the input {}", input.display()))
}
