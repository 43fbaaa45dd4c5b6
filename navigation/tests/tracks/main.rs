//! Propagation against exact helices, finite differences, brute force and statistics.

mod actors;
mod alignment;
mod boundaries;
mod covariance;
mod crossings;
mod devices;
mod driver;
mod endings;
mod fields;
mod jacobians;
mod lanes;
mod near_misses;
mod routes;
mod support;
mod surface_material;
mod volume_material;
