//! The equations of motion, solved by the midpoint rule in steps of 10 µm.

use navray_core::algebra::{cross, norm, unit};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_geometry::material::Material;
use navray_navigation::Particle;
use navray_navigation::interaction::stopping_power;

use super::Point;

/// The position, momentum and time of a negative particle that has gone `length` mm from the origin.
pub fn integrate(
    particle: &Particle<f64>,
    material: &Material,
    field: &dyn Fn(Point) -> Point,
    mut momentum: Point,
    length: f64,
) -> (Point, Point, f64) {
    let (medium, step) = (material.medium(), 0.01);
    let rates = |position, momentum: Point| {
        let (size, heading) = (norm(momentum), unit(momentum));
        let slowness = size.hypot(particle.mass) / size;
        let drag = stopping_power(&medium, particle, 1.0 / size) * slowness;
        (heading, -cross(heading, field(position)) * GEV_PER_TESLA_MM - heading * drag, slowness)
    };
    let (mut position, mut time) = (Point::zeros(), 0.0);
    for _ in 0..(length / step).round() as u32 {
        let (heading, force, _) = rates(position, momentum);
        let (heading, force, slowness) =
            rates(position + heading * (0.5 * step), momentum + force * (0.5 * step));
        (position, momentum, time) =
            (position + heading * step, momentum + force * step, time + slowness * step);
    }
    (position, momentum, time)
}
