//! Straight lines through many placed volumes, against closed forms.

use navray_core::Random;
use navray_core::algebra::{Vector3, cast, dot, norm};
use navray_device::Device;
use navray_geometry::Transform;
use navray_navigation::Status;
use navray_optics::{OpticksPhoton, PhotonGeometry};
use navray_solids::solid::{Angles, Radii};
use navray_solids::tree::PackError;
use navray_solids::{LogicalVolume, Placement, Solid, World};

use crate::support::*;

const RADIUS: f64 = 20.0;

/// Five turned and reflected copies of a crate of 125 balls, and the balls' centres.
fn crates() -> (World, Vec<Vector3<f64>>) {
    let mut world = hall(2000.0);
    let radii = Radii { inner: 0.0, outer: RADIUS };
    let ball = Solid::Sphere { radii, phi: Angles::ALL_PHI, theta: Angles::ALL_THETA };
    world.volumes.push(LogicalVolume::new("crate", block(150.0, 150.0, 150.0), 0));
    world.volumes.push(LogicalVolume::new("ball", ball, 0));
    let mut random = Random::new(5, 0, 0);
    for cell in 0..125 {
        let grid = Vector3::new(cell % 5, cell / 5 % 5, cell / 25).map(|i| 55.0 * f64::from(i - 2));
        let frame = Transform::at(grid + isotropic(&mut random) * 7.0);
        world.volumes[1].daughters.push(Placement::new("ball", 2, frame));
    }
    let mut centres = Vec::new();
    for copy in 0..5 {
        let origin = Vector3::z() * 530.0 * f64::from(copy - 2);
        let mut frame = Transform::new(origin, isotropic(&mut random), isotropic(&mut random));
        if copy < 2 {
            // Half a turn, with the rounding that a file's angle has.
            let (sin, cos) = navray_core::Real::sin_cos(std::f64::consts::PI);
            frame =
                Transform::new(origin, Vector3::new(sin, 0.0, cos), Vector3::new(cos, 0.0, -sin));
        }
        frame.y_axis *= if copy % 2 == 0 { -1.0 } else { 1.0 };
        world.volumes[0].daughters.push(Placement::new("crate", 1, frame));
        centres.extend(
            world.volumes[1].daughters.iter().map(|ball| frame.to_global(ball.frame.origin)),
        );
    }
    (world, centres)
}

#[test]
fn rays_leave_every_ball_where_brute_force_says() {
    let (world, centres) = crates();
    let mut random = Random::new(6, 0, 0);
    let rays: Vec<OpticksPhoton> = (0..300)
        .map(|ray| {
            let start = Vector3::new(0.0, 0.0, -1900.0) + isotropic(&mut random) * 90.0;
            let direction = centres[2 * ray] + isotropic(&mut random) * 10.0 - start;
            OpticksPhoton::input(cast(start).into(), cast(direction).into(), [0.0; 3], 400.0)
        })
        .collect();
    let (geometry, mut first) = (PhotonGeometry::from(world), None);
    for device in Device::all_for_test() {
        let geometry = geometry.upload::<f64>(&device).unwrap();
        let found = geometry.scan_rays(&rays, 200).unwrap();
        assert!(found.statuses.iter().all(|&status| status == Status::LeftWorld));
        for (ray, segments) in rays.iter().zip(found.segments.iter()) {
            let (start, direction): (Vector3<f64>, Vector3<f64>) =
                (cast(Vector3::from(ray.position)), cast(Vector3::from(ray.direction)));
            let direction = direction / norm(direction);
            let mut exits: Vec<(f64, Vector3<f64>)> = (centres.iter())
                .filter_map(|&centre| {
                    let along = dot(centre - start, direction);
                    let miss = norm(start + direction * along - centre);
                    (miss < RADIUS)
                        .then(|| (along + (RADIUS * RADIUS - miss * miss).sqrt(), centre))
                })
                .collect();
            exits.sort_by(|a, b| a.0.total_cmp(&b.0));
            let in_balls: Vec<_> = segments
                .iter()
                .filter(|segment| geometry.volume_name(segment.volume) == Some("ball"))
                .collect();
            assert_eq!(in_balls.len(), exits.len());
            for (segment, (distance, centre)) in in_balls.into_iter().zip(exits) {
                assert!((segment.distance - distance).abs() < 1e-4);
                assert!(
                    norm(segment.normal * RADIUS - (start + direction * distance - centre)) < 1e-4
                );
            }
        }
        let segments = found.segments.items().to_vec();
        assert_eq!(*first.get_or_insert(segments.clone()), segments);
    }
}

#[test]
fn a_bad_ray_gets_a_status_and_the_rest_go_on() {
    let geometry =
        PhotonGeometry::from(crates().0).upload::<f32>(&Device::cpu(1).unwrap()).unwrap();
    let ray = |z, dz| OpticksPhoton::input([0.0, 0.0, z], [0.0, 0.0, dz], [0.0; 3], 400.0);
    let rays =
        [ray(f32::NAN, 1.0), ray(0.0, 0.0), ray(3000.0, -1.0), ray(-1900.0, 1.0), ray(1900.0, 1.0)];
    let found = geometry.scan_rays(&rays, 3).unwrap();
    use Status::{BadStart, LeftWorld, OutsideWorld, PathLimit};
    assert_eq!(found.statuses, [BadStart, BadStart, OutsideWorld, PathLimit, LeftWorld]);
    assert_eq!(found.segments.offsets(), [0, 0, 0, 0, 3, 4]);
}

#[test]
fn a_world_that_unrolls_to_too_many_volumes_is_refused() {
    let mut world = hall(1.0);
    for level in 1..40 {
        world.volumes.push(LogicalVolume::new("half", block(1.0, 1.0, 1.0), 0));
        world.volumes[level - 1].daughters =
            vec![Placement::new("half", level, Transform::identity()); 2];
    }
    let refusal = world.upload::<f32>(&Device::cpu(1).unwrap()).err();
    assert!(matches!(refusal, Some(PackError::TooManyVolumes(_))));
}
