//! The files that a run's options name.

use std::path::{Path, PathBuf};

use anyhow::Result;
use navray_io::files::Ledger;
use navray_io::table::file_and_tree;

/// The names that a run reads and writes, as far as they are known before it starts. Its [`Ledger`]
/// learns of the others as they are opened.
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
        self.enter_in(&Ledger::default())
    }

    /// The same, and keeps the outputs from the files that the run of this ledger opens later.
    pub fn enter_in(&self, ledger: &Ledger) -> Result<()> {
        self.inputs.iter().try_for_each(|path| ledger.add_input(path))?;
        Ok(self.outputs.iter().try_for_each(|path| ledger.plan_output(path))?)
    }
}
