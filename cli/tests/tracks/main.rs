//! The track commands, run as a user runs them.

mod acts;
mod bad_input;
mod columns;
mod events;
#[cfg(target_os = "linux")]
mod faults;
mod fit;
mod options;
mod parquet;
mod pictures;
mod reproducible;
mod saved_jobs;
#[path = "../scratch/mod.rs"]
mod scratch;
mod shared_portals;
mod tools;
mod validate;

use scratch::{Row, Scratch, column};

const FREE_HEADER: &str = "track_id,x,y,z,t,px,py,pz,q";
/// Between the built-in telescope's modules, in mm.
const PITCH: f64 = 500.0 / 9.0;

impl Scratch {
    /// One whose `tracks.csv` has these free tracks.
    fn with_tracks(rows: &str) -> Self {
        let scratch = Self::new();
        scratch.write("tracks.csv", &format!("{FREE_HEADER}\n{rows}\n"));
        scratch
    }

    /// The hits, in `f64`, of the tracks in `tracks.csv` in the telescope.
    fn telescope_hits(&self, options: &str) -> Vec<Row> {
        self.run(&format!(
            "propagate telescope --tracks tracks.csv --precision f64 --out hits.csv {options}"
        ));
        self.rows("hits.csv")
    }
}
