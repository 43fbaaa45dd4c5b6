//! Holds the pruned search to brute force, and its work to the number of placements.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use navray_core::Random;
use navray_core::algebra::{Vector2, Vector3};
use navray_geometry::Transform;
use navray_geometry::material::Material;

use super::OverlapCheck;
use super::overlaps::find;
use super::samples::samples;
use super::shape::Shape;
use crate::host::csg::table::SolidTable;
use crate::host::solid::{Angles, Part, Radii, Solid};
use crate::host::world::{LogicalVolume, Placement, Substance, World, frame_within};

type Bodies = Vec<(Arc<Solid>, Transform)>;
type Depths = BTreeMap<(usize, Option<usize>), f64>;

const CHECK: OverlapCheck = OverlapCheck { tolerance: 1e-6, points: 150, seed: 0 };

fn tube(inner: f64, outer: f64, half_length: f64) -> Solid {
    Solid::Tube { radii: Radii { inner, outer }, half_length, phi: Angles::ALL_PHI }
}

fn sphere(inner: f64, outer: f64) -> Solid {
    Solid::Sphere { radii: Radii { inner, outer }, phi: Angles::ALL_PHI, theta: Angles::ALL_THETA }
}

fn cuboid(x: f64, y: f64, z: f64) -> Solid {
    Solid::Box { half: Vector3::new(x, y, z) }
}

fn less(body: Solid, hole: Solid) -> Solid {
    Solid::Subtraction(
        [body, hole].map(|it| Part { solid: it.into(), frame: Transform::identity() }),
    )
}

fn vector(random: &mut Random) -> Vector3<f64> {
    let [x, y, z, _] = random.uniform_four::<f64>().map(|share| 2.0 * share - 1.0);
    Vector3::new(x, y, z)
}

fn any_frame(random: &mut Random, reach: f64) -> Transform {
    Transform::new(vector(random) * reach, vector(random), vector(random))
}

fn world(mother: Solid, bodies: Bodies, frame: &Transform) -> World {
    let mut volumes = vec![LogicalVolume::new("mother", mother, 0)];
    for (solid, own) in bodies {
        let placement = Placement::new("body", volumes.len(), frame_within(frame, &own));
        volumes[0].daughters.push(placement);
        volumes.push(LogicalVolume::new("body", solid, 0));
    }
    World { volumes, substances: vec![Substance::new("air", Material::AIR)], ..World::default() }
}

/// Four planes of wires that cross and touch. Each wire is turned at random about its own axis.
fn wire_planes(count: u32, random: &mut Random) -> Bodies {
    let wire = Arc::new(tube(0.0, 0.5, f64::from(2 * count)));
    let place = |index: u32| {
        let (sin, cos) = f64::sin_cos([0.6, -0.6][index as usize % 2]);
        let across = 3.0 * (f64::from(index / 4) - f64::from(count / 8));
        let origin = Vector3::new(f64::from(index % 4), across * cos, across * sin);
        (wire.clone(), Transform::new(origin, Vector3::new(0.0, -sin, cos), vector(random)))
    };
    (0..count).map(place).collect()
}

/// Two layers of a drift chamber, whose wires are tilted in opposite senses.
fn stereo_layers(count: u32, random: &mut Random) -> Bodies {
    let wire = Arc::new(tube(0.0, 0.02, 400.0));
    let place = |index: u32| {
        let (radius, tilt) = [(200.0, 0.1), (220.0, -0.1)][index as usize % 2];
        let (sin, cos) = (TAU * f64::from(index) / f64::from(count)).sin_cos();
        let (origin, along) = (Vector3::new(cos, sin, 0.0), Vector3::new(-sin, cos, 1.0 / tilt));
        (wire.clone(), Transform::new(origin * radius, along, vector(random)))
    };
    (0..count).map(place).collect()
}

/// Shells that touch, in one of several spellings.
fn shells(count: u32, kind: u64) -> Bodies {
    let shell = |inner: f64| {
        let corners = [[0.0, -9.0], [1.0, -9.0], [1.0, 9.0], [0.0, 9.0]];
        let outline = corners.map(|[r, z]| Vector2::new(inner + r, z)).to_vec();
        match kind % 5 {
            0 => tube(inner, inner + 1.0, 30.0),
            1 => sphere(inner, inner + 1.0),
            2 => less(tube(0.0, inner + 1.0, 30.0), tube(0.0, inner, 31.0)),
            3 => less(sphere(0.0, inner + 1.0), sphere(0.0, inner)),
            _ => Solid::Polycone { outline, phi: Angles::ALL_PHI },
        }
    };
    (1..=count).map(|index| (shell(index.into()).into(), Transform::identity())).collect()
}

/// Cubes that touch.
fn cubes(count: u32) -> Bodies {
    let cube = Arc::new(cuboid(0.5, 0.5, 0.5));
    let origin = |index: u32| Vector3::new(index % 4, index / 4 % 4, index / 16).map(f64::from);
    (0..count).map(|index| (cube.clone(), Transform::at(origin(index)))).collect()
}

/// Sectors that touch, and long tetrahedra above them. Each is tilted within its own frame.
fn fan(count: u32) -> Bodies {
    let width = TAU / f64::from(count);
    let body = |index: u32| {
        let phi = Angles { start: f64::from(index) * width, width };
        let (step, radii) = (f64::from(index), Radii { inner: 5.0, outer: 9.0 });
        let corner = |[x, y, z]: [f64; 3]| Vector3::new(x + step, y - step, z + 4.0);
        let corners = [[0.0; 3], [0.3, 0.0, 0.0], [0.0, 0.0, 0.3], [step + 5.0, step + 5.0, 0.0]];
        [
            Solid::Tube { radii, half_length: 4.0, phi },
            Solid::Tetrahedron { corners: corners.map(corner) },
        ]
    };
    (0..count).flat_map(body).map(|solid| (solid.into(), Transform::identity())).collect()
}

/// Long bodies of many kinds that lie anyhow. Some frames are reflected, and some barely rigid.
fn heap(random: &mut Random) -> Bodies {
    let (radii, phi) = (Radii { inner: 1.0, outer: 3.0 }, Angles { start: 1.0, width: 0.7 * TAU });
    let outline = [[2.0, -30.0], [4.0, 0.0], [3.0, 30.0]].map(Vector2::from).to_vec();
    let square = [[-2.0, -1.0], [2.0, -1.0], [2.0, 1.0], [-2.0, 1.0]].map(Vector2::from);
    let (half_length, drift) = (30.0, Vector2::zeros());
    let solids = [
        tube(0.0, 2.0, 40.0),
        cuboid(40.0, 3.0, 1.0),
        less(tube(0.0, 4.0, 40.0), tube(0.0, 3.5, 20.0)),
        Solid::Cone { low: radii, high: Radii { inner: 0.5, outer: 5.0 }, half_length, phi },
        Solid::Torus { radii, swept_radius: 15.0, phi },
        Solid::Polyhedra { outline, sides: 3, phi },
        Solid::TwistedPrism { low: square, high: square, half_length, twist: 1.0, drift },
        Solid::Scaled { solid: sphere(0.0, 1.0).into(), factors: Vector3::new(1.0, 30.0, -4.0) },
    ];
    let place = |(index, solid): (u32, Solid)| {
        let mut frame = any_frame(random, 8.0);
        frame.y_axis *= if index % 2 == 0 { 1.0 } else { -1.0 };
        frame.z_axis += vector(random) * if index % 3 == 0 { 1e-4 } else { 0.0 };
        (solid.into(), frame)
    };
    (0..).zip(solids).map(place).collect()
}

/// Tests every point of every daughter against the mother and every sibling.
fn brute_force(world: &World) -> Depths {
    let mut table = SolidTable::default();
    let shapes: Vec<_> = (world.volumes.iter())
        .map(|volume| Shape::new(&volume.solid, table.add(&volume.solid).unwrap(), false))
        .collect();
    let distance =
        |volume: usize, at| table.view().signed_distance::<true>(shapes[volume].solid, at);
    let (daughters, mut depths) = (&world.volumes[0].daughters, Depths::new());
    let mut note = |pair, depth: f64| {
        if depth > CHECK.tolerance {
            depths.entry(pair).and_modify(|most| *most = most.max(depth)).or_insert(depth);
        }
    };
    for (index, own) in daughters.iter().enumerate() {
        for sample in samples(table.view(), &shapes[own.volume], &CHECK, CHECK.points) {
            let point = own.frame.to_global(sample.point);
            note((index, None), distance(0, point));
            for (other, sibling) in daughters.iter().enumerate().filter(|it| it.0 != index) {
                let depth = -distance(sibling.volume, sibling.frame.to_local(point));
                note((index.min(other), Some(index.max(other))), depth.min(sample.cap));
            }
        }
    }
    depths
}

#[test]
fn pruning_changes_no_pair_and_no_depth() {
    let mut found = [[0; 2]; 5];
    for seed in 0..10 {
        let random = &mut Random::new(seed, 0, 0);
        let scenes = [heap(random), wire_planes(16, random), shells(8, seed), cubes(20), fan(7)];
        for (kind, mut bodies) in scenes.into_iter().enumerate() {
            // The shifts go from a few tolerances to the width of a body.
            for size in [4e-6, 1e-3, 1.0] {
                let index = random.words()[0] as usize % bodies.len();
                bodies[index].1.origin += vector(random) * size;
            }
            let reach = [33.0, 28.0, 9.0, 3.5, 9.0][kind];
            let mother = match seed % 4 {
                0 => cuboid(reach, reach, reach),
                1 => tube(0.5, reach, reach),
                2 => sphere(0.0, reach),
                _ => less(cuboid(reach, 50.0, 50.0), sphere(0.0, 1.2)),
            };
            let frame = if seed % 3 == 0 { Transform::identity() } else { any_frame(random, 1.0) };
            let world = world(mother, bodies, &frame);
            let overlaps = find(&world, &CHECK).unwrap().0.overlaps;
            let depths = overlaps.iter().map(|it| ((it.daughter, it.sibling), it.depth));
            assert_eq!(Depths::from_iter(depths), brute_force(&world), "seed {seed}, scene {kind}");
            overlaps.iter().for_each(|it| found[kind][usize::from(it.sibling.is_some())] += 1);
        }
    }
    assert!(found.as_flattened().iter().all(|&count| count >= 10), "{found:?}");
}

#[test]
fn the_tests_for_each_placement_grow_only_with_the_depth_of_a_tree() {
    let random = &mut Random::new(0, 0, 0);
    let [few, many] = [32, 320].map(|count| {
        let scenes = [wire_planes(count, random), cubes(count), fan(count / 2)];
        let tests =
            scenes.into_iter().chain((0..5).map(|kind| shells(count, kind))).map(|bodies| {
                let world = world(sphere(0.0, 1e4), bodies, &any_frame(random, 100.0));
                let (report, tests) = find(&world, &CHECK).unwrap();
                assert_eq!(report.overlaps, []);
                tests / count as usize
            });
        tests.collect::<Vec<_>>()
    });
    let [sparse, dense] = [200, 2000].map(|count| {
        let chamber = world(sphere(0.0, 1e4), stereo_layers(count, random), &Transform::identity());
        find(&chamber, &CHECK).unwrap().1 / count as usize
    });
    assert!(dense <= 2 * sparse, "{sparse}, {dense}");
    // With all pairs the factor would be ten.
    assert!(few.iter().zip(&many).all(|(few, &many)| many <= 2 * few), "{few:?}, {many:?}");
}
