//! `navray scan`: surveys a geometry with straight rays.

mod material;
mod rays;

use clap::Subcommand;

use self::material::run as material;
use self::rays::run as rays;
use crate::command::options::{Common, in_precision};
use crate::command::summary::Summary;

#[derive(Subcommand)]
pub enum Scan {
    /// Add up the radiation and interaction lengths along each ray
    Material(Box<material::Arguments>),
    /// List the volumes of a GDML file or a mesh scene along each ray
    Rays(rays::Arguments),
}

pub fn run(scan: &Scan, common: &Common) -> anyhow::Result<Summary> {
    match scan {
        Scan::Material(arguments) => in_precision!(common, material(arguments, common)),
        Scan::Rays(arguments) => in_precision!(common, rays(arguments, common)),
    }
}
