//! Rays that a solid's faces reflect stay on their side, and keep moving.

use std::sync::Arc;

use navray_core::Real;
use navray_core::algebra::{Vector3, cast, norm};
use navray_device::Device;
use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_solids::tree::WorldView;
use navray_solids::{LogicalVolume, Placement, Solid, Substance, World};

use crate::oracle::holds;
use crate::zoo::*;

const ROOM: u32 = 0;
const BODY: u32 = 1;

/// A solid in a room, with mirrors for faces.
struct Mirrors<'a, R: Real> {
    name: &'a str,
    solid: &'a Solid,
    world: WorldView<'a, R>,
    /// No rounding moves a face further.
    rounding: f64,
}

#[derive(Clone, Copy, Debug)]
struct Ray {
    point: Vector3<f64>,
    direction: Vector3<f64>,
    volume: u32,
}

impl<R: Real> Mirrors<'_, R> {
    /// The ray after its next reflection, and the normal there; `None` at the room's wall.
    #[inline(never)]
    fn bounce(&self, mut ray: Ray) -> Option<(Ray, Vector3<f64>)> {
        let (direction, from, name) = (cast(ray.direction), ray, self.name);
        for _ in 0..100 {
            let stop = self.world.trace(ray.volume, ray.point, direction, R::INFINITY);
            assert!(stop.distance.is_finite(), "{name}: lost, {from:?}");
            let middle = ray.point + ray.direction * stop.distance / 2.0;
            assert!(self.is_near(middle, ray.volume), "{name}: leaked, {from:?}");
            let face = self.world.cross(ray.volume, ray.point, direction, stop);
            ray.point = face.point;
            if stop.body == ROOM {
                return None;
            }
            if face.beyond != ray.volume {
                let normal: Vector3<f64> = cast(face.normal);
                let turned = ray.direction - 2.0 * ray.direction.dot(&normal) * normal;
                ray.point += normal * face.near_offset.to_f64();
                return Some((Ray { direction: turned / norm(turned), ..ray }, normal));
            }
        }
        panic!("{name}: stuck at seams, {from:?}");
    }

    /// Whether the point, or one within rounding of it, is in that volume.
    fn is_near(&self, point: Vector3<f64>, volume: u32) -> bool {
        let mut dice = Dice::new(0);
        let nudges =
            (0..2000).map(|_| dice.direction() * self.rounding * dice.between(0.0, 1.0).powi(4));
        let mut points = [point].into_iter().chain(nudges.map(|nudge| point + nudge));
        points.any(|point| holds(self.solid, point) == (volume == BODY))
    }

    /// Turns a ray towards `other` until it meets the edge between the faces that the two meet.
    fn aim_at_edge(&self, mut ray: Ray, mut other: Vector3<f64>) -> Ray {
        let normal = |ray| self.bounce(ray).map_or(Vector3::zeros(), |(_, normal)| normal);
        let (mut own, mut theirs) = (normal(ray), normal(Ray { direction: other, ..ray }));
        for _ in 0..2 - R::EPSILON.to_f64().log2() as i32 {
            let direction = (ray.direction + other) / norm(ray.direction + other);
            let found = normal(Ray { direction, ..ray });
            if norm(found - own) < norm(found - theirs) {
                (ray.direction, own) = (direction, found);
            } else {
                (other, theirs) = (direction, found);
            }
        }
        ray
    }

    fn launch(&self, dice: &mut Dice) -> Ray {
        let bounds = self.solid.bounds();
        let point = dice.point(bounds);
        let volume = if holds(self.solid, point) { BODY } else { ROOM };
        let ray = Ray { point, direction: dice.direction(), volume };
        // Corners, apexes and seams lie on the bounds, on the axes and at round numbers.
        let mut target = Vector3::from_fn(|axis, _| {
            let round = (point[axis] / 5.0).round() * 5.0;
            [bounds.low[axis], bounds.high[axis], 0.0, 0.0, round][dice.below(5)]
        });
        match dice.below(5) {
            0 => return ray,
            1 => return self.aim_at_edge(ray, dice.direction()),
            2 => target = point + (target - point).component_mul(&Vector3::ith(dice.below(3), 1.0)),
            _ => {}
        }
        Ray { direction: (target - point) / norm(target - point), ..ray }
    }

    fn check(&self, rays: usize) {
        let (mut dice, thinnest) = (Dice::new(5), self.solid.bounds().size().min());
        for _ in 0..rays {
            let first = self.launch(&mut dice);
            let (mut ray, mut idle) = (first, 0);
            for count in 0.. {
                let Some((next, _)) = self.bounce(ray) else { break };
                idle = if norm(next.point - ray.point) < self.rounding.min(thinnest / 2.0) {
                    idle + 1
                } else {
                    0
                };
                // A ray leaves a wedge of angle a after pi / a reflections: some 16,000 in the flat cone.
                assert!(idle < 50_000, "{}: stuck, {first:?}, at {next:?}", self.name);
                ray = next;
                if count > 20 && idle == 0 {
                    break;
                }
            }
        }
    }
}

fn check<R: Real>(name: &str, solid: &Arc<Solid>, rays: usize) {
    let reach = solid.bounds().reach();
    let mut world = World::default();
    world.substances.push(Substance::new("glass", Material::VACUUM));
    world.volumes.push(LogicalVolume::new("room", orb(3.0 * reach), 0));
    world.volumes.push(LogicalVolume::new("body", solid.clone(), 0));
    world.volumes[0].daughters.push(Placement::new("body", 1, Transform::identity()));
    let world = world.upload::<R>(&Device::cpu(1).unwrap()).unwrap();
    let rounding = 256.0 * R::EPSILON.to_f64() * reach + 1e-8;
    let name = &format!("{name} in {:?}", R::PRECISION);
    Mirrors { name, solid, world: world.view(), rounding }.check(rays);
}

fn check_zoo<R: Real>() {
    for Exhibit { name, solid, .. } in zoo() {
        check::<R>(name, &solid, scale(100));
    }
}

#[test]
fn no_ray_leaks_or_sticks_in_f32() {
    check_zoo::<f32>();
}

#[test]
fn no_ray_leaks_or_sticks_in_f64() {
    check_zoo::<f64>();
}
