//! Shared faces and thin films.

use navray_core::Real;
use navray_core::algebra::{Vector3, dot, norm};
use navray_geometry::Transform;
use navray_navigation::Status;
use navray_optics::Flag;
use navray_solids::solid::{Angles, Radii};
use navray_solids::{Border, PlacementId, Solid, World};

use crate::support::*;

/// Two bars end to end, in a mother that would end any photon that met it.
fn joined_bars<R: Real>(frame: Transform) {
    let mut world = hall(40_000.0);
    let (black, glass) = (substance(&mut world, &[]), substance(&mut world, &[("RINDEX", 1.5)]));
    let mother = place(&mut world, 0, "mother", block(50.0, 50.0, 500.0), black, frame);
    place(&mut world, mother, "first", block(20.0, 10.0, 150.1), glass, at(0.0, 0.0, -150.1));
    place(&mut world, mother, "second", block(20.0, 10.0, 77.7), glass, at(0.0, 0.0, 77.7));
    let start = frame.to_global(Vector3::new(1.0, 2.0, -200.0));
    let beam = photons::<R>(2000, |random| {
        let [x, y] = random.uniform_pair::<f64>();
        (start, frame.to_global(Vector3::new(39.0 * x - 19.5, 19.0 * y - 9.5, 0.0)) - start)
    });
    for photon in transport(&world, &beam, 1) {
        assert_eq!((photon.latest(), photon.status()), (Flag::Transmitted, Status::Alive));
        assert!(frame.to_local(photon.position()).z.abs() < 1e-3);
    }
}

#[test]
fn a_photon_passes_between_daughters_that_share_a_face() {
    for frame in [Transform::identity(), tilted(Vector3::new(30_000.0, -700.0, 9000.0))] {
        joined_bars::<f32>(frame);
        joined_bars::<f64>(frame);
    }
}

/// Half a film's thickness, in mm; it is twice the absorption length.
const FILM: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
enum Mounting {
    Free,
    BesideItsPlate,
    OnItsPlatesWall,
    BetweenTwoPlates,
}

/// A film at `frame`'s z = 0 that absorbs light and does nothing else to it.
fn filmed(frame: Transform, mounting: Mounting) -> World {
    let mut world = hall(40_000.0);
    let clear = substance(&mut world, &[("RINDEX", 1.0)]);
    let dark = substance(&mut world, &[("RINDEX", 1.0), ("ABSLENGTH", FILM)]);
    let (film, plate) = (block(500.0, 500.0, FILM), block(500.0, 500.0, 400.0));
    if let Mounting::OnItsPlatesWall = mounting {
        let plate = place(&mut world, 0, "plate", plate, clear, along(&frame, 400.0 - FILM));
        place(&mut world, plate, "film", film, dark, at(0.0, 0.0, FILM - 400.0));
        return world;
    }
    place(&mut world, 0, "film", film, dark, frame);
    let sides: &[f64] = match mounting {
        Mounting::BesideItsPlate => &[1.0],
        Mounting::BetweenTwoPlates => &[1.0, -1.0],
        _ => &[],
    };
    for side in sides {
        place(&mut world, 0, "plate", plate.clone(), clear, along(&frame, side * (400.0 + FILM)));
    }
    world
}

#[test]
fn a_thin_film_absorbs_the_same_share_30_m_away_in_f32() {
    use Mounting::*;
    let far = Vector3::new(21_000.0, -3000.0, 21_000.0);
    for frame in [Transform::identity(), Transform::at(far), tilted(far)] {
        for mounting in [Free, BesideItsPlate, OnItsPlatesWall, BetweenTwoPlates] {
            for (sense, distance) in [(1.0, 1.0), (-1.0, 1.0), (1.0, 9000.0), (-1.0, 9000.0)] {
                let direction = frame.vector_to_global(Vector3::new(0.28, 0.0, 0.96 * sense));
                let beam = photons::<f32>(4000, |random| {
                    let [x, y] = random.uniform_pair::<f64>();
                    let target = frame.to_global(Vector3::new(200.0 * x, 200.0 * y, 0.0));
                    (target - direction * distance, direction)
                });
                println!("{mounting:?} at {:?}, from {} mm", frame.origin, sense * distance);
                let ends = transport(&filmed(frame, mounting), &beam, 100);
                assert_share(&ends, Flag::BulkAbsorbed, 1.0 - (-2.0_f64 / 0.96).exp());
            }
        }
    }
}

#[test]
fn each_leg_is_timed_with_its_own_group_velocity() {
    let mut world = hall(1000.0);
    let slow = substance(&mut world, &[("RINDEX", 1.0), ("GROUPVEL", 100.0)]);
    place(&mut world, 0, "slow", block(500.0, 500.0, 150.0), slow, at(0.0, 0.0, 400.0));
    let [photon] =
        transport(&world, &photons::<f64>(1, |_| (Vector3::zeros(), Vector3::z())), 10)[..]
    else {
        panic!()
    };
    assert_eq!((photon.latest(), photon.status()), (Flag::Missed, Status::LeftWorld));
    assert!((photon.time - (700.0 / 299.792_458 + 3.0)).abs() < 1e-9, "{}", photon.time);
}

#[test]
fn a_start_on_a_face_is_in_the_volume_that_it_heads_into() {
    let mut world = hall(1000.0);
    let dark = substance(&mut world, &[("RINDEX", 1.5), ("ABSLENGTH", 1e-3)]);
    place(&mut world, 0, "dark", block(100.0, 100.0, 100.0), dark, at(0.0, 0.0, 100.0));
    let starts = photons::<f32>(1000, |random| (Vector3::new(3.0, 4.0, 0.0), isotropic(random)));
    for photon in transport(&world, &starts, 10) {
        let fate = if photon.direction.z > 0.0 { Flag::BulkAbsorbed } else { Flag::Missed };
        assert_eq!((photon.latest(), photon.interactions()), (fate, 1));
    }
}

#[test]
fn a_border_acts_one_way_and_names_the_sensor_that_it_leads_into() {
    let mut world = hall(1000.0);
    let cathode = metal(&mut world, &[("REFLECTIVITY", 0.0), ("EFFICIENCY", 1.0)]);
    let centre = |index: usize| Vector3::new(900.0 - 30.0 * index as f64, 0.0, 0.0);
    for index in 0..50 {
        place(&mut world, 0, "cell", block(10.0, 10.0, 10.0), 0, Transform::at(centre(index)));
        if index % 3 == 0 {
            let to = PlacementId::Daughter { mother: 0, index };
            world.borders.push(Border { from: PlacementId::Top, to, surface: cathode });
        }
    }
    for index in 0..50 {
        let from_outside =
            photons::<f32>(1, |_| (centre(index) - Vector3::z() * 50.0, Vector3::z()));
        let end = transport(&world, &from_outside, 10)[0];
        if index % 3 == 0 {
            assert_eq!((end.latest(), end.sensor() as usize), (Flag::Detected, index / 3));
        } else {
            assert_eq!(end.latest(), Flag::Missed);
        }
        let from_inside = photons::<f32>(1, |_| (centre(index), Vector3::z()));
        assert_eq!(transport(&world, &from_inside, 10)[0].latest(), Flag::Missed);
    }
}

#[test]
fn light_that_is_trapped_in_a_polished_bar_pauses_at_the_limit() {
    let mut world = hall(40_000.0);
    let (glass, frame) =
        (substance(&mut world, &[("RINDEX", 1.5)]), tilted(Vector3::x() * 30_000.0));
    let half = Vector3::new(10.0, 10.0, 100.0);
    place(&mut world, 0, "bar", Solid::Box { half }, glass, frame);
    // Along a cube's diagonal every face reflects totally, and from the centre it aims at edges.
    let diagonal = frame.vector_to_global(Vector3::new(1.0, 1.0, 1.0));
    let starts = photons::<f32>(200, |random| {
        let [nearness, _] = random.uniform_pair::<f64>();
        (frame.origin + isotropic(random) * 5.0 * 1e-9_f64.powf(nearness), diagonal)
    });
    for photon in transport(&world, &starts, 1000) {
        assert_eq!((photon.status(), photon.interactions()), (Status::Alive, 1000));
        assert_eq!(photon.flags(), Flag::Torch.bit() | Flag::FresnelReflection.bit());
        let local = frame.to_local(photon.position());
        assert!((local.abs() - half).max() < 1e-3);
        assert!((norm(photon.direction) - 1.0).abs() < 1e-5);
        assert!(dot(photon.direction, photon.polarisation).abs() < 1e-4);
    }
}

#[test]
fn solids_that_touch_in_one_point_are_found_to_touch() {
    let orb = |outer| Solid::Sphere {
        radii: Radii { inner: 0.0, outer },
        phi: Angles::ALL_PHI,
        theta: Angles::ALL_THETA,
    };
    let frame = tilted(Vector3::zeros());
    let mut world = hall(1000.0);
    let black = substance(&mut world, &[]);
    let mother = place(&mut world, 0, "mother", orb(100.0), black, Transform::identity());
    place(&mut world, mother, "large", orb(70.0), 0, along(&frame, -30.0));
    place(&mut world, mother, "small", orb(30.0), 0, along(&frame, 70.0));
    let start = photons::<f32>(1, |_| (frame.z_axis * -500.0, frame.z_axis));
    let end = transport(&world, &start, 10)[0];
    assert_eq!((end.latest(), end.interactions()), (Flag::Missed, 4));
}
