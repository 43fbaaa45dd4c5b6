//! The `navray` command. It turns arguments into a job or a call of the library, and shows a summary.
//!
//! Imports run one way: `arguments` → `commands` → `describe`, `geometry`, `report` → `common` → `progress`.

mod arguments;
mod commands;
mod common;
mod describe;
mod geometry;
mod outputs;
mod progress;
mod report;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use navray_io::files::Ledger;
use navray_jobs::{JobError, Summary};

use self::arguments::Arguments;

/// The exit status for bad input; clap uses the same for bad usage.
const BAD_INPUT: u8 = 2;

/// Runs a command line, which begins with the program's name, and returns the exit status. It sets
/// up signals and rayon's global pool, so a process calls it once and before any other work. Bad usage and
/// `--help` end the process.
pub fn run(line: impl IntoIterator<Item = OsString>) -> u8 {
    let line = common::LINE.get_or_init(|| line.into_iter().collect());
    arguments::parse(line).and_then(execute).unwrap_or_else(|error| {
        // With standard error closed, the exit status is all that can be said.
        let _ = writeln!(io::stderr(), "error: {}", JobError::from(error));
        BAD_INPUT
    })
}

fn execute(Arguments { command, compute, invocation }: Arguments) -> Result<u8> {
    // Reading and formatting files keep to `--threads` too.
    rayon::ThreadPoolBuilder::new().num_threads(compute.threads()?).build_global()?;
    let ledger = Ledger::default();
    outputs::watch_signals(ledger.clone()).context("cannot watch for Ctrl-C")?;
    let outcome = command.run(compute, &ledger).and_then(|summary| {
        // A run that cannot report has failed, and so must change no file.
        print(&summary, invocation.json)?;
        ledger.publish()?;
        Ok(summary)
    });
    // The watcher's clone outlives the run.
    ledger.discard(|| ());
    let summary = outcome?;
    if let Some(failure) = summary.failure() {
        let _ = writeln!(io::stderr(), "error: {failure}");
    }
    Ok(summary.failed().into())
}

/// A reader that has gone, as `head` does, is no error.
fn print(summary: &Summary, json: bool) -> Result<()> {
    let text = if json { summary.json() + "\n" } else { summary.to_string() };
    let mut out: Box<dyn Write> =
        if summary.wrote_to_stdout() { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot print the summary"),
    }
}
