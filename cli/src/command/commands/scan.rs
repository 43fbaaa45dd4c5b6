//! `navray scan`: surveys a geometry with straight rays, or with fitted tracks.

mod material;
mod rays;

use clap::Subcommand;
use navray_io::files::Ledger;
use navray_jobs::fit::ResolutionConfig;
use navray_jobs::{Compute, Job, Summary, Task, in_precision};

use self::material::run as material;
use self::rays::run as rays;
use crate::command::progress::Terminal;

#[derive(Subcommand)]
pub enum Scan {
    /// Add up the radiation and interaction lengths along each ray
    Material(Box<material::Arguments>),
    /// List the volumes of a GDML file or a mesh scene along each ray
    Rays(rays::Arguments),
    /// Give the resolution in d0, z0 and pT against pT and eta
    Resolution(Box<ResolutionConfig>),
}

pub fn run(scan: &Scan, compute: &Compute, ledger: &Ledger) -> anyhow::Result<Summary> {
    match scan {
        Scan::Material(arguments) => in_precision!(compute, material(arguments, compute)),
        Scan::Rays(arguments) => in_precision!(compute, rays(arguments, compute)),
        Scan::Resolution(config) => {
            let job = Job { task: Task::ScanResolution(config.clone()), compute: compute.clone() };
            Ok(job.run_in(ledger, &mut Terminal::default())?)
        }
    }
}
