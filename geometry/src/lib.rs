//! Shapes, detectors, material and their files for navray.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

pub mod material;
