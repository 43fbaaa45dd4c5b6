//! Where photons come from.

mod genstep;

pub use genstep::{
    CerenkovLight, ChargedStep, Emission, Genstep, ScintillationLight, Torch, TorchShape,
};
