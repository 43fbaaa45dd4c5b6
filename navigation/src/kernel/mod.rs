//! All that is compiled without `std`, and so for the GPU.

pub mod actor;
pub mod crossing;
pub mod curve;
pub mod field;
pub mod interaction;
pub mod kinematics;
pub mod navigator;
pub mod parameters;
pub mod particle;
pub mod propagate;
pub mod status;
pub mod stepper;
pub mod stock;
pub mod track;
pub mod transport;
pub mod traveller;
