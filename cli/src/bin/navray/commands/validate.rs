//! `navray validate`: checks a detector and the way tracks go through it.

use clap::Subcommand;

use crate::options::Common;
use crate::summary::Summary;

#[derive(Subcommand)]
pub enum Check {}

pub fn run(check: &Check, _common: &Common) -> anyhow::Result<Summary> {
    match *check {}
}
