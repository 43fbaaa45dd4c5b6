//! The `navray` command. Each subcommand is a thin layer over the library, in a file of its own.

mod bodies;
mod commands;
mod detector;
mod field;
mod options;
mod outputs;
mod progress;
mod report;
mod shard;
mod splines;
mod summary;
mod tracks;

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::OnceLock;

use anyhow::Context;
use clap::{CommandFactory, FromArgMatches, Parser};
use commands::Command;
use options::Common;
use outputs::HeldOutputs;

/// The exit status for bad input; clap uses the same for bad usage.
const BAD_INPUT: u8 = 2;

/// What [`run`] was given, which under Python is not the process's own command line.
static LINE: OnceLock<Vec<OsString>> = OnceLock::new();

/// Moves particles through detectors, on CPU threads or an NVIDIA GPU. Units: mm, GeV, tesla.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

/// Runs a command line, which begins with the program's name, and returns the exit status. It sets
/// up signals and rayon's global pool, so a process calls it once and before any other work. Bad usage and
/// `--help` end the process.
pub fn run(line: impl IntoIterator<Item = OsString>) -> u8 {
    let line = LINE.get_or_init(|| line.into_iter().collect());
    let matches = with_negative_values(Arguments::command()).get_matches_from(line);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let checked = options::check_inputs_are_kept(&matches);
    checked.and_then(|()| execute(arguments)).unwrap_or_else(|error| {
        // With standard error closed, the exit status is all that can be said.
        let _ = writeln!(io::stderr(), "error: {error:#}");
        BAD_INPUT
    })
}

fn execute(Arguments { command, common }: Arguments) -> anyhow::Result<u8> {
    // Reading and formatting files keep to `--threads` too.
    rayon::ThreadPoolBuilder::new().num_threads(common.threads.into()).build_global()?;
    outputs::watch_signals().context("cannot watch for Ctrl-C")?;
    // A benchmark reads back what it writes.
    let held = (!matches!(command, Command::Bench(_))).then(HeldOutputs::begin);
    let summary = command.run(&common)?;
    // A run that cannot report has failed, and so must change no file.
    summary.print(common.json)?;
    held.map(HeldOutputs::publish).transpose()?;
    Ok(summary.exit_code())
}

/// Lets every option's value begin with a minus sign, as in `--field -1,0,2`.
fn with_negative_values(command: clap::Command) -> clap::Command {
    command.mut_subcommands(with_negative_values).mut_args(|argument| {
        let takes_one = argument.get_action().takes_values()
            && argument.get_num_args().is_none_or(|count| count.max_values() == 1);
        if takes_one && !argument.is_positional() {
            argument.allow_hyphen_values(true)
        } else {
            argument
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_options_are_consistent() {
        with_negative_values(Arguments::command()).debug_assert();
    }
}
