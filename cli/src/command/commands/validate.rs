//! `navray validate`: checks a detector and the way tracks go through it.

mod bodies;
mod criteria;
mod geometry;
mod material;
mod navigation;
mod photons;
mod replay;
mod setup;

use clap::Subcommand;
use navray_jobs::{Compute, Summary};

#[derive(Subcommand)]
pub enum Check {
    /// Look for gaps, wrong links, overlapping volumes and surfaces that stick out
    Geometry(geometry::Arguments),
    /// Compare the surfaces that the navigator finds with those that exact tracks cross
    Navigation(navigation::Arguments),
    /// Compare the material that the navigator adds up with that along exact tracks
    Material(material::Arguments),
    /// Show one track's steps beside the crossings of the exact track
    Replay(replay::Arguments),
    /// Compare the histories of two runs of photons by chi-squared
    Photons(photons::Arguments),
}

pub fn run(check: &Check, compute: &Compute) -> anyhow::Result<Summary> {
    match check {
        Check::Geometry(arguments) => geometry::run(arguments, compute),
        Check::Navigation(arguments) => navigation::run(arguments, compute),
        Check::Material(arguments) => material::run(arguments, compute),
        Check::Replay(arguments) => replay::run(arguments, compute),
        Check::Photons(arguments) => photons::run(arguments),
    }
}
