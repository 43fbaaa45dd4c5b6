//! Checks of how options go together. An option is its name on the command line, and whether it is set.

use std::path::Path;

use anyhow::{Result, bail, ensure};

pub type Given = (&'static str, bool);

/// Fails if one of `options` is set without `needed`.
pub fn need(options: &[Given], (needed, is_there): Given) -> Result<()> {
    match options.iter().find(|option| option.1) {
        Some((name, _)) if !is_there => bail!("{name} needs {needed}"),
        _ => Ok(()),
    }
}

/// Fails if two are set.
pub fn at_most_one(options: &[Given]) -> Result<()> {
    let mut set = options.iter().filter(|option| option.1);
    match (set.next(), set.next()) {
        (Some((first, _)), Some((second, _))) => bail!("{first} cannot be used with {second}"),
        _ => Ok(()),
    }
}

/// Fails if one of each list is set.
pub fn apart(these: &[Given], those: &[Given]) -> Result<()> {
    these.iter().try_for_each(|&one| those.iter().try_for_each(|&other| at_most_one(&[one, other])))
}

/// Fails if a file that a job cannot do without has no name.
pub fn required(key: &str, path: &Path) -> Result<()> {
    ensure!(!path.as_os_str().is_empty(), "this job needs `{key}`");
    Ok(())
}
