//! The job of tracks: `navray propagate`.

mod columns;
mod config;
mod options;
mod source;
mod species;
mod stream;
mod target;

pub use columns::ColumnChoice;
pub use config::{Config, Output};
pub use options::{Course, Hits, Loss, Options, Physics, Record};
pub use source::{Source, SourceOptions};
pub(crate) use species::check_mass;
pub use species::{Species, check_species};
pub use stream::{Outputs, Wanted};
pub use target::End;
