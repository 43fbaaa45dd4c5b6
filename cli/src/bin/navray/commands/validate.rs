//! `navray validate`: checks a detector and the way tracks go through it.

mod geometry;

use clap::Subcommand;

use crate::options::Common;
use crate::summary::Summary;

#[derive(Subcommand)]
pub enum Check {
    /// Look for gaps, wrong links, overlapping volumes and surfaces that stick out
    Geometry(geometry::Arguments),
}

pub fn run(check: &Check, _common: &Common) -> anyhow::Result<Summary> {
    match check {
        Check::Geometry(arguments) => geometry::run(arguments),
    }
}
