//! Analyses against brute force, closed forms and MaCh3's own answers.

mod chains;
mod events;
mod files;
mod fixture;
mod oscillation;
mod reference;
