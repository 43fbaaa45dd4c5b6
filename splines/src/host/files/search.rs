//! Finds the splines among a ROOT file's directories and trees.

use std::path::Path;

use navray_io::files::FileError;
use navray_io::root::{RootFile, Tree};

use super::{FileKind, binned, event_trees};
use crate::host::error::some_of;

/// The tree that is taken if several of one directory have graphs.
const USUAL_TREE: &str = "sample_sum";

/// A directory with splines.
pub struct Found<'a, 'b> {
    pub kind: FileKind,
    pub directory: &'a RootFile<'b>,
    /// The path of the directory or the tree.
    pub name: String,
    /// If the splines are in one tree of graphs.
    pub tree: Option<Tree>,
}

pub struct Directories<'a>(Vec<(String, RootFile<'a>)>);

impl<'b> Directories<'b> {
    pub fn open(path: &Path, bytes: &'b [u8]) -> Result<Self, FileError> {
        let all = RootFile::open(bytes).and_then(RootFile::into_directories);
        all.map(Self).map_err(|cause| FileError::new(path, cause))
    }

    /// The splines at the path `wanted`; or else those of the top directory, or of the only other
    /// that has any. `None` if there are none at all.
    pub fn find(
        &self,
        path: &Path,
        wanted: Option<&str>,
    ) -> Result<Option<Found<'_, 'b>>, FileError> {
        let mut all = Vec::new();
        for (folder, directory) in &self.0 {
            let wanted = wanted.map(|name| name.trim_matches('/'));
            let is_wanted =
                |name: &str| wanted.is_none_or(|wanted| wanted == name.trim_end_matches('/'));
            let found = |kind, name: &str, tree| Found { kind, directory, name: name.into(), tree };
            match kind_of(directory) {
                // What follows its name picks a sample and a channel.
                Some(kind @ FileKind::Flattened) if folder.is_empty() => {
                    all.push(found(kind, folder, None))
                }
                Some(kind) => all.extend(is_wanted(folder).then(|| found(kind, folder, None))),
                None => {
                    let usual = directory
                        .key(USUAL_TREE)
                        .filter(|key| key.class == "TTree" && is_wanted(folder));
                    let keys = usual.map_or(&directory.keys[..], std::slice::from_ref);
                    for key in keys.iter().filter(|key| key.class == "TTree") {
                        let name = format!("{folder}{}", key.name);
                        if is_wanted(folder) || is_wanted(&name) {
                            let tree = Tree::read(directory, key)
                                .map_err(|cause| FileError::at(path, &name, cause))?;
                            if event_trees::has_graphs(&tree) {
                                all.push(found(FileKind::EventTree, &name, Some(tree)));
                            }
                        }
                    }
                }
            }
            if folder.is_empty() && !all.is_empty() {
                break;
            }
        }
        if all.len() > 1 {
            let names = some_of(all.iter().map(|found| found.name.trim_end_matches('/')));
            let cause = format!(
                "there are splines in several places; name one, as FILE.root:PATH, of: {names}"
            );
            return Err(FileError::new(path, cause));
        }
        Ok(all.pop())
    }

    /// The error for a search that found nothing.
    pub fn lack(&self, path: &Path, wanted: Option<&str>) -> FileError {
        let objects = self.0.iter().flat_map(|(folder, directory)| {
            directory.keys.iter().map(move |key| format!("{} {folder}{}", key.class, key.name))
        });
        let place = wanted.map_or(String::new(), |name| format!(" at `{name}`"));
        let cause = format!(
            "there is no tree of graphs, no monolith and no binned splines{place}; the file has: {}",
            some_of(objects)
        );
        FileError::new(path, cause)
    }

    /// Each tree's path, its number of entries and the names of its branches.
    pub fn trees(&self, path: &Path) -> Result<Vec<(String, usize, Vec<String>)>, FileError> {
        let mut trees = Vec::new();
        for (folder, directory) in &self.0 {
            for key in directory.keys.iter().filter(|key| key.class == "TTree") {
                let name = format!("{folder}{}", key.name);
                let tree = Tree::read(directory, key)
                    .map_err(|cause| FileError::at(path, &name, cause))?;
                let top = tree.branches.into_iter().filter(|branch| branch.parent.is_none());
                trees.push((name, tree.entries, top.map(|branch| branch.name).collect()));
            }
        }
        Ok(trees)
    }
}

fn kind_of(directory: &RootFile<'_>) -> Option<FileKind> {
    let has = |name| directory.key(name).is_some();
    if has("MonolithTree") {
        Some(FileKind::Flattened)
    } else if has("SplineTree") && has("EventInfo") {
        Some(FileKind::Monolith)
    } else {
        binned::is_binned(directory).then_some(FileKind::Binned)
    }
}
