//! What can stop a run of photons.

use navray_device::DeviceError;
use navray_io::files::FileError;

/// A run that could not be made. A bad photon or genstep is no error: it gets a status.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum PhotonError {
    #[error("there are {events} event numbers for {rows} {what}; give one for each")]
    EventCount { events: u64, rows: u64, what: &'static str },
    #[error("genstep {genstep} has a lower event number than the one before it")]
    EventOrder { genstep: u32 },
    #[error(
        "genstep {genstep}: its scintillation component may count from 0, as Opticks's do, or from \
         1, as Simphony's do, and its decay time fits neither or both; give it the decay time of \
         its material's component, or count from 0 and set the word after the component to 1"
    )]
    Component { genstep: u64 },
    #[error("give each source its event numbers before chaining them")]
    ChainedEvents,
    #[error("{copies} copies would share random numbers; these photons allow {most}")]
    Copies { copies: u32, most: u64 },
    #[error("there is no photon {row}: the rows of the source are {rows:?}")]
    NoSuchPhoton { row: u64, rows: std::ops::Range<u64> },
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}
