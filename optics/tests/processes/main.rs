//! Each optical process against its closed form.

mod boundaries;
mod bulk;
mod coatings;
mod devices;
mod draws;
mod finishes;
mod measured;
mod references;
mod support;
mod tables;
mod weights;
mod worlds;
