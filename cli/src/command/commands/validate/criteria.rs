//! How closely `navray validate geometry` looks, and how much it tells.

use clap::Args;

#[derive(Args)]
pub struct Criteria {
    /// Things nearer than this are in one place [default: 0.001, or 1e-6 for GDML]
    #[arg(long, value_name = "MM")]
    pub tolerance: Option<f64>,
    /// Test about this many points of each GDML solid [default: 3000]
    #[arg(long, value_name = "N")]
    pub points: Option<u32>,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// List every finding, and not just the worst of each kind in each volume
    #[arg(long)]
    pub all: bool,
}
