//! Turns a command line, and a saved job that it may name, into what to do.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use navray_jobs::{Compute, Files, Job, Task, Written};

use super::commands::Command;

/// The options of the commands other than jobs that name what they write. All other paths are read.
const OUTPUTS: [&str; 3] = ["out", "material_steps", "report"];

/// Moves particles through detectors, on CPU threads or an NVIDIA GPU. Units: mm, GeV, tesla.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub compute: Compute,
    #[command(flatten)]
    pub invocation: Invocation,
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Invocation {
    /// Print the summary as one JSON object
    #[arg(long, global = true, display_order = 904)]
    pub json: bool,
    /// Run a saved job, such as propagate or photons, or its summary; other options replace the file's
    #[arg(long, global = true, value_name = "FILE.yaml", display_order = 905)]
    config: Option<PathBuf>,
}

/// Bad usage and `--help` end the process.
pub fn parse(line: &[OsString]) -> Result<Arguments> {
    if let Some(path) = saved_job(line) {
        return parse_with(path, line);
    }
    let matches = with_negative_values(Arguments::command()).get_matches_from(line);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if !matches!(arguments.command, Command::Job(_)) {
        named_files(&matches).check()?;
    }
    Ok(arguments)
}

/// The file is needed before the line can be parsed, since it names the job.
fn saved_job(line: &[OsString]) -> Option<&Path> {
    let mut words = line.iter().enumerate().take_while(|(_, word)| *word != "--");
    words.find_map(|(place, word)| match word.to_str()? {
        "--config" => line.get(place + 1).map(Path::new),
        word => word.strip_prefix("--config=").map(Path::new),
    })
}

fn parse_with(path: &Path, line: &[OsString]) -> Result<Arguments> {
    if line.get(1..3).is_some_and(|words| words[0] == "scan" && words[1] == "resolution") {
        return parse_with(path, &[&line[..1], &["scan-resolution".into()], &line[3..]].concat());
    }
    let first = line.get(1).and_then(|word| word.to_str()).unwrap_or_default();
    ensure!(
        Task::has_subcommand(first) || !Command::has_subcommand(first),
        "--config cannot be used with {first}, which is no job that can be saved"
    );
    let saved = Job::read(path)?;
    let name = saved.task.name();
    // In this form nothing is required, since the file may have it.
    let parser = Invocation::augment_args(Compute::augment_args(clap::Command::new("navray")));
    let parser = with_negative_values(Task::augment_subcommands_for_update(parser));
    let parser = parser.subcommand_required(true);
    let names_a_job = line.iter().filter_map(|word| word.to_str()).any(Task::has_subcommand);
    let named = parser.clone().try_get_matches_from(line);
    let matches = named.or_else(|error| {
        let whole = [&line[..1], &[name.into()], &line[1..]].concat();
        parser.try_get_matches_from(whole).map_err(|other| if names_a_job { error } else { other })
    });
    let matches = matches.unwrap_or_else(|error| error.exit());
    let (given, options) = matches.subcommand().expect("one is required");
    ensure!(given == name, "{}: this job is {name}, but the command is {given}", path.display());

    let mut typed = Job { task: saved.task.clone(), compute: Compute::from_arg_matches(options)? };
    typed.task.update_from_arg_matches(&matches)?;
    let is_typed = |key: &str| {
        options.ids().any(|id| id == key)
            && options.value_source(key) == Some(ValueSource::CommandLine)
    };
    let job = saved.with_options_of(&typed, is_typed)?;
    job.files().read([path]).check()?;
    let invocation = Invocation::from_arg_matches(options)?;
    Ok(Arguments { command: Command::Job(job.task), compute: job.compute, invocation })
}

fn named_files(matches: &ArgMatches) -> Files {
    if let Some((_, inner)) = matches.subcommand() {
        return named_files(inner);
    }
    let mut files = Files::default();
    for id in matches.ids().map(clap::Id::as_str) {
        let paths = matches.try_get_many::<PathBuf>(id).into_iter().flatten().flatten();
        if OUTPUTS.contains(&id) {
            files.write(paths)
        } else {
            files.read(paths)
        };
    }
    let field = matches.try_get_one::<Written<String>>("field").ok().flatten();
    files.read(field.map(|text| text.as_str()));
    files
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
