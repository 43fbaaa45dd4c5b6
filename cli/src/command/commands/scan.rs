//! `navray scan`: surveys a geometry with straight rays.

mod material;
mod rays;

use clap::Subcommand;
use navray_jobs::{Compute, Summary, in_precision};

use self::material::run as material;
use self::rays::run as rays;

#[derive(Subcommand)]
pub enum Scan {
    /// Add up the radiation and interaction lengths along each ray
    Material(Box<material::Arguments>),
    /// List the volumes of a GDML file or a mesh scene along each ray
    Rays(rays::Arguments),
}

pub fn run(scan: &Scan, compute: &Compute) -> anyhow::Result<Summary> {
    match scan {
        Scan::Material(arguments) => in_precision!(compute, material(arguments, compute)),
        Scan::Rays(arguments) => in_precision!(compute, rays(arguments, compute)),
    }
}
