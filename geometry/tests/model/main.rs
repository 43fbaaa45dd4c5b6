//! Shapes, the builder's rules, and the flat detector's searches against brute force.

mod builder;
mod enclosures;
mod layouts;
mod search;
mod shapes;

use navray_core::algebra::{Vector3, direction};
use navray_core::{Random, Real};
use navray_device::Device;
use navray_geometry::flat::Stock;
use navray_geometry::{Detector, DetectorBuilder, DeviceDetector, Transform, Volume};

type Point = Vector3<f64>;

fn builder_of(volumes: impl IntoIterator<Item = Volume>) -> DetectorBuilder {
    let mut builder = DetectorBuilder::new("test");
    builder.volumes.extend(volumes);
    builder
}

fn upload<R: Real>(detector: &Detector) -> DeviceDetector<R, Stock> {
    detector.upload(&Device::cpu(1).unwrap()).unwrap()
}

/// Seeded draws, for tests that need thousands of points for each case.
struct Dice(Random);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Random::new(seed, 0, 0))
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.uniform_pair::<f64>()[0]
    }

    /// A point at most `reach` from the origin along each axis.
    fn point(&mut self, reach: f64) -> Point {
        Point::from_fn(|_, _| self.between(-reach, reach))
    }

    fn direction(&mut self) -> Point {
        direction(self.between(0.0, std::f64::consts::TAU), self.between(-1.0, 1.0).acos())
    }

    fn frame(&mut self, reach: f64) -> Transform {
        Transform::new(self.point(reach), self.direction(), self.direction())
    }
}
