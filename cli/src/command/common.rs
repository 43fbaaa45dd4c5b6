//! What every subcommand is given.

use std::ffi::OsString;

use anyhow::Result;
use navray_device::Device;
use navray_jobs::{Compute, Observer};

use super::progress::Terminal;

/// The device that the options ask for. A warning about it is shown at once.
pub fn open_device(compute: &Compute) -> Result<Device> {
    let (device, warning) = compute.open_device()?;
    warning.iter().for_each(|warning| Terminal::default().warn(warning));
    Ok(device)
}

/// What the command was given, which under Python is not the process's own command line.
pub static LINE: std::sync::OnceLock<Vec<OsString>> = std::sync::OnceLock::new();

/// That line, quoted for a shell.
pub fn command_line() -> String {
    let words =
        LINE.get().into_iter().flatten().skip(1).map(|word| word.to_string_lossy().into_owned());
    let quoted = |word: String| match word
        .chars()
        .all(|it| it.is_alphanumeric() || "-_.,:/=".contains(it))
    {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.map(quoted).fold("navray".into(), |line, word| line + " " + &word)
}
