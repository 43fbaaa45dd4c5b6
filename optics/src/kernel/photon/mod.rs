//! One photon: its state under way, in a buffer and in a file.

pub(crate) mod boundary;
pub(crate) mod flag;
pub(crate) mod flight;
pub(crate) mod history;
pub(crate) mod location;
pub(crate) mod opticks;
pub(crate) mod state;
pub(crate) mod stepper;
pub(crate) mod stored;
pub mod streams;
