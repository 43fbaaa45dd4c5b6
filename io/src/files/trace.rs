//! Which files some work reads, so that another machine can do it again from copies of them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

thread_local! {
    static CURRENT: RefCell<Trace> = RefCell::default();
}

/// Lists the files that readers open. Clones share the list, and the default keeps none.
#[derive(Clone, Default)]
pub struct Trace(Option<Arc<Shared>>);

struct Shared {
    root: Option<PathBuf>,
    opened: Mutex<BTreeSet<PathBuf>>,
}

impl Trace {
    /// With a `root`, a file outside that folder is read from the same absolute path within it.
    pub fn new(root: Option<PathBuf>) -> Self {
        Self(Some(Arc::new(Shared { root, opened: Mutex::default() })))
    }

    /// This thread's, for work that goes on in another.
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    /// Follows this thread through `work`.
    pub fn follow<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Trace);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.clone());
            }
        }
        let _before = Restore(CURRENT.replace(self.clone()));
        work()
    }

    /// The absolute paths of the files, with their links and their `..` as they were written.
    pub fn opened(&self) -> Vec<PathBuf> {
        let list =
            |it: &Arc<Shared>| it.opened.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.0.iter().flat_map(list).collect()
    }
}

/// How every reader opens a file.
pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    let Trace(Some(shared)) = Trace::current() else { return File::open(path) };
    let mut path = std::path::absolute(path)?;
    if let Some(root) = shared.root.as_ref().filter(|root| !path.starts_with(root)) {
        let within: PathBuf = path.components().filter(|it| *it != Component::RootDir).collect();
        path = root.join(within);
    }
    let file = File::open(&path)?;
    shared.opened.lock().unwrap_or_else(PoisonError::into_inner).insert(path);
    Ok(file)
}
