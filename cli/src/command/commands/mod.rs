//! The subcommands. Each that is not a job has a file with its `Arguments` and a `run` that returns a summary.

mod bench;
mod convert;
mod draw;
mod info;
mod scan;
mod validate;

use clap::Subcommand;
use navray_io::files::Ledger;
use navray_jobs::{Job, Task};

use crate::command::common::command_line;
use crate::command::progress::Terminal;
use navray_jobs::Compute;
use navray_jobs::Summary;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Job(Task),
    /// Survey a geometry's material, volumes or resolution
    #[command(subcommand)]
    Scan(Box<scan::Scan>),
    /// Check a detector, and the way tracks go through it
    #[command(subcommand)]
    Validate(Box<validate::Check>),
    /// Draw a detector with tracks, or a volume's grid, as SVG or PNG
    Draw(Box<draw::Arguments>),
    /// Write a detector as detray JSON files
    Convert(convert::Arguments),
    /// Describe a detector, a file, or this machine's devices
    Info(info::Arguments),
    /// Measure speed on standard workloads
    Bench(bench::Arguments),
}

impl Command {
    /// Its outputs wait in `ledger`.
    pub fn run(self, compute: Compute, ledger: &Ledger) -> anyhow::Result<Summary> {
        let within = |run: &dyn Fn() -> _| Ledger::within(Some(ledger), run);
        let summary = match self {
            Self::Job(task) => {
                return Ok(Job { task, compute }.run_in(ledger, &mut Terminal::default())?);
            }
            Self::Scan(scan) if matches!(*scan, scan::Scan::Resolution(_)) => {
                return scan::run(&scan, &compute, ledger);
            }
            Self::Scan(scan) => within(&|| scan::run(&scan, &compute, ledger)),
            Self::Validate(check) => within(&|| validate::run(&check, &compute)),
            Self::Draw(arguments) => within(&|| draw::run(&arguments, &compute)),
            Self::Convert(arguments) => within(&|| convert::run(&arguments)),
            Self::Info(arguments) => info::run(&arguments, &compute),
            // It writes only scratch files, and reads them back.
            Self::Bench(arguments) => bench::run(arguments, &compute),
        }?;
        Ok(summary.with_origin(compute.seed).with("command", command_line()))
    }
}
