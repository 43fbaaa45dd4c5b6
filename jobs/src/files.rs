//! Keeps a run's outputs apart from its inputs, and from each other.

use std::path::{Path, PathBuf, absolute};

use anyhow::{Result, bail};
use navray_io::table::file_and_tree;
use same_file::is_same_file;

/// The names that a run reads and writes.
#[derive(Debug, Default)]
pub struct Files {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl Files {
    /// Adds inputs.
    pub fn read(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        self.inputs.extend(paths.into_iter().map(|path| file_and_tree(path.as_ref()).0.into()));
        self
    }

    /// Adds outputs.
    pub fn write(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        self.outputs.extend(paths.into_iter().map(|path| path.as_ref().into()));
        self
    }

    pub(crate) fn has_outputs(&self) -> bool {
        !self.outputs.is_empty()
    }

    /// Fails if an output would replace an input or another output, by whatever links.
    pub fn check(&self) -> Result<()> {
        for (place, output) in self.outputs.iter().enumerate() {
            let name = output.display();
            if let Some(input) = self.inputs.iter().find(|input| is_one_file(input, output)) {
                bail!("{name}: this output would overwrite the input {}", input.display());
            }
            let is_same =
                |other: &PathBuf| is_one_file(other, output) || resolved(other) == resolved(output);
            if self.outputs[..place].iter().any(is_same) {
                bail!("{name}: two outputs have this name");
            }
        }
        Ok(())
    }
}

fn is_one_file(first: &Path, second: &Path) -> bool {
    // A terminal or a pipe may be both read and written, and opening a pipe would wait.
    [first, second].iter().all(|path| path.is_file() || path.is_dir())
        && is_same_file(first, second).unwrap_or(false)
}

/// The place of a file that need not be there yet.
fn resolved(path: &Path) -> PathBuf {
    let full = absolute(path).unwrap_or(path.into());
    let folder = full.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(full.file_name()).map_or(full.clone(), |(folder, name)| folder.join(name))
}
