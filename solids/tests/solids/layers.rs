//! Films, shells and gaps of 10 nm and more, on bodies of up to 100 m, are resolved in `f32`.

use std::sync::Arc;

use navray_core::Real;
use navray_core::algebra::{Vector2, Vector3, cast, unit};
use navray_device::Device;
use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_solids::solid::{Angles, Part, Radii};
use navray_solids::tree::WorldView;
use navray_solids::{LogicalVolume, Placement, Solid, Substance, World};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::zoo::{Dice, cuboid, scale, xyz};

fn at(x: f64, y: f64, z: f64) -> Transform {
    Transform::at(xyz(x, y, z))
}

fn tilted(origin: Vector3<f64>) -> Transform {
    Transform::new(origin, xyz(0.3, -0.5, 0.8), xyz(0.9, 0.4, 0.1))
}

fn along(outer: &Transform, z: f64) -> Transform {
    outer.shifted(outer.z_axis * z)
}

fn hall(half: f64) -> World {
    let mut world = World::default();
    world.substances.push(Substance::new("air", Material::AIR));
    world.volumes.push(LogicalVolume::new("hall", cuboid(half, half, half), 0));
    world
}

fn place(world: &mut World, mother: usize, name: &str, solid: Solid, frame: Transform) -> usize {
    let volume = world.volumes.len();
    world.volumes.push(LogicalVolume::new(name, solid, 0));
    world.volumes[mother].daughters.push(Placement::new(name, volume, frame));
    volume
}

const KINDS: usize = 14;

/// A body that holds the origin and reaches about `r` from it. One with a greater `r` holds it.
fn body(kind: usize, r: f64) -> Solid {
    let (full, phi) = (|outer| Radii { inner: 0.0, outer }, Angles::ALL_PHI);
    let outline = [[0.0, -1.0], [0.6, -0.9], [1.0, 0.0], [0.8, 0.5], [0.5, 1.0], [0.0, 1.0]];
    let outline = outline.map(|point| Vector2::from(point) * r).to_vec();
    let square = |half: f64| {
        [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|it| Vector2::from(it) * half)
    };
    let (low, high, half_length) = (square(0.7 * r), square(0.5 * r), r);
    match kind {
        0 => cuboid(r, 0.8 * r, 0.6 * r),
        1 => Solid::Sphere { radii: full(r), phi, theta: Angles::ALL_THETA },
        2 => Solid::Tube { radii: full(0.7 * r), half_length, phi },
        3 => Solid::Cone { low: full(r), high: full(0.4 * r), half_length, phi },
        4 => Solid::Ellipsoid {
            semi_axes: Vector3::new(1.0, 0.5, 0.8) * r,
            low_z: -r,
            high_z: 0.6 * r,
        },
        5 => Solid::Polycone { outline, phi },
        6 => Solid::Polyhedra { outline, sides: 7, phi },
        7 => Solid::Hexahedron { low, high, half_length },
        8 => Solid::Paraboloid { low_radius: 0.3 * r, high_radius: r, half_length },
        9 => Solid::Hyperboloid {
            radii: full(0.6 * r),
            inner_stereo: 0.0,
            outer_stereo: 0.4,
            half_length,
        },
        10 => Solid::TwistedPrism { low, high, half_length, twist: 0.8, drift: Vector2::zeros() },
        11 => Solid::Tessellated {
            vertices: (0..6)
                .map(|corner| Vector3::ith(corner % 3, if corner < 3 { r } else { -r }))
                .collect(),
            triangles: vec![
                [0, 1, 2],
                [1, 3, 2],
                [3, 4, 2],
                [4, 0, 2],
                [1, 0, 5],
                [3, 1, 5],
                [4, 3, 5],
                [0, 4, 5],
            ],
        },
        12 => Solid::Scaled { solid: Arc::new(body(2, r)), factors: Vector3::new(1.2, 0.7, -0.9) },
        _ => Solid::Union(vec![
            part(body(1, 0.7 * r), at(0.0, 0.0, 0.0)),
            part(body(2, r), tilted(Vector3::zeros())),
        ]),
    }
}

fn part(solid: Solid, frame: Transform) -> Part {
    Part { solid: Arc::new(solid), frame }
}

#[derive(Clone, Copy, Debug)]
enum Mounting {
    /// Each body is the daughter of the next.
    Nested,
    /// Each layer is a subtraction, and they are siblings.
    Shells,
    /// The same with every other layer left to the mother.
    Gaps,
    /// One solid holds every other layer, in parts that are turned.
    Walls,
    /// Small flat films lie on a large box, or line a small mother that does.
    Patches { lining: bool },
}

#[derive(Clone, Debug)]
struct Layers {
    kind: usize,
    size: f64,
    thicknesses: Vec<f64>,
    mounting: Mounting,
    frame: Transform,
}

const PATCH: f64 = 2.0;

impl Layers {
    fn world(&self) -> World {
        let Self { kind, size, frame, .. } = *self;
        let (mut world, mut levels) = (hall(300_000.0), vec![size]);
        for (layer, &thickness) in self.thicknesses.iter().enumerate() {
            levels.push(levels[layer] + thickness);
        }
        let (centred, layers) = (Transform::identity(), 1..levels.len());
        let shell = |layer: usize, frame| {
            Solid::Subtraction(
                [layer, layer - 1].map(|level| part(body(kind, levels[level]), frame)),
            )
        };
        match self.mounting {
            Mounting::Nested => {
                (0..levels.len()).rev().fold((0, frame), |(mother, frame), level| {
                    let solid = body(kind, levels[level]);
                    (place(&mut world, mother, "layer", solid, frame), centred)
                });
            }
            Mounting::Shells | Mounting::Gaps => {
                place(&mut world, 0, "core", body(kind, size), frame);
                let has_gaps = matches!(self.mounting, Mounting::Gaps);
                for layer in layers.filter(|layer| !has_gaps || layer % 2 == 0) {
                    place(&mut world, 0, "shell", shell(layer, centred), frame);
                }
            }
            Mounting::Walls => {
                let turned = tilted(Vector3::repeat(0.01 * size));
                let walls = layers.step_by(2).map(|layer| part(shell(layer, turned), centred));
                place(&mut world, 0, "walls", Solid::Union(walls.collect()), frame);
            }
            Mounting::Patches { lining } => {
                place(&mut world, 0, "base", cuboid(size, size, size), along(&frame, -size));
                let (mother, floor) = if lining {
                    let tile = cuboid(PATCH, PATCH, 50.0);
                    (place(&mut world, 0, "tile", tile, along(&frame, 50.0)), at(0.0, 0.0, -50.0))
                } else {
                    (0, frame)
                };
                let mut height = 0.0;
                for &thickness in &self.thicknesses {
                    let (film, middle) =
                        (cuboid(PATCH, PATCH, thickness / 2.0), height + thickness / 2.0);
                    place(&mut world, mother, "film", film, along(&floor, middle));
                    height += thickness;
                }
            }
        }
        world
    }

    /// A line that aims near the origin, from within the layers or from without.
    fn line(&self, dice: &mut Dice) -> (Vector3<f64>, Vector3<f64>) {
        let is_patched = matches!(self.mounting, Mounting::Patches { .. });
        let spread = if is_patched { 0.5 * PATCH } else { 0.2 * self.size };
        let (target, mut way) = (dice.direction() * spread, dice.direction());
        way.z += if is_patched { 1f64.copysign(way.z) } else { 0.0 };
        let start = target - unit(way) * [0.1, 2.5][dice.below(2)] * self.size;
        (self.frame.to_global(start), unit(self.frame.vector_to_global(way)))
    }
}

fn layers() -> impl Strategy<Value = Layers> {
    use Mounting::*;
    let size = prop_oneof![(0.5..4.7).prop_map(|power| 10f64.powf(power)), Just(50_000.0)];
    let thickness =
        prop_oneof![3 => (-5.0..-1.0).prop_map(|power| 10f64.powf(power)), 1 => Just(1e-5)];
    let mountings =
        vec![Nested, Shells, Gaps, Walls, Patches { lining: false }, Patches { lining: true }];
    let frames = vec![Transform::identity(), tilted(Vector3::new(30_000.0, 10.0, -2000.0))];
    let (mounting, frame) = (prop::sample::select(mountings), prop::sample::select(frames));
    (0..KINDS, size, prop::collection::vec(thickness, 1..5), mounting, frame).prop_map(
        |(kind, size, thicknesses, mounting, frame)| Layers {
            kind,
            size,
            thicknesses,
            mounting,
            frame,
        },
    )
}

/// The volumes that a line goes through, and its length in each. It is reflected at each crossing
/// whose bit is set in `mirrors`.
#[inline(never)]
fn path<R: Real>(
    world: &WorldView<'_, R>,
    (mut point, direction): (Vector3<f64>, Vector3<f64>),
    mirrors: u32,
) -> Vec<(u32, f64)> {
    let mut direction: Vector3<R> = cast(direction);
    let (mut volume, mut length, mut legs) = (world.locate(point, direction), 0.0, Vec::new());
    for _ in 0..60 {
        let stop = world.trace(volume, point, direction, world.span());
        let face = world.cross(volume, point, direction, stop);
        (point, length) = (face.point, length + stop.distance);
        if face.beyond != volume {
            legs.push((volume, std::mem::take(&mut length)));
            if face.is_world_edge() || legs.len() == 12 {
                break;
            } else if mirrors >> legs.len() & 1 == 1 {
                let normal: Vector3<f64> = cast(face.normal);
                let heading: Vector3<f64> = cast(direction);
                direction = cast(unit(heading - normal * 2.0 * normal.dot(&heading)));
                point += normal * face.near_offset.to_f64();
            } else {
                (volume, point) = (face.beyond, face.far_point());
            }
        }
    }
    legs
}

/// A layer that stays in `f32` is 128 blurs thick, and loses up to three of them to a crossing. A
/// line may also pass an edge on its other side, or graze a face.
fn assert_same_paths(layers: &Layers, seed: u64) {
    const LINES: usize = 100;
    let (world, device, mut dice) = (layers.world(), Device::cpu(1).unwrap(), Dice::new(seed));
    let (single, double) =
        (world.upload::<f32>(&device).unwrap(), world.upload::<f64>(&device).unwrap());
    let (mut differing, mut longest) = (Vec::new(), 0);
    for _ in 0..LINES {
        let (line, mirrors) =
            (layers.line(&mut dice), (dice.below(1 << 12) & dice.below(1 << 12)) as u32);
        let (found, wanted) =
            (path(&single.view(), line, mirrors), path(&double.view(), line, mirrors));
        let is_near =
            |(a, b): (&(u32, f64), &(u32, f64))| a.0 == b.0 && (a.1 - b.1).abs() <= 0.03 * b.1;
        longest = longest.max(wanted.len());
        if found.len() != wanted.len() || !found.iter().zip(&wanted).all(is_near) {
            differing.push((found, wanted));
        }
    }
    assert!(longest > 3, "no line meets {layers:?}");
    assert!(
        differing.len() <= 2,
        "{} differ in {layers:?}, such as {:?}",
        differing.len(),
        differing[0]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: scale(300) as u32, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1),
        failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn f32_has_the_paths_of_f64_in_random_layers(layers in layers(), seed: u64) {
        assert_same_paths(&layers, seed);
    }
}

#[test]
fn only_volumes_at_a_thin_layer_pay_for_f64() {
    let mut world = hall(10_000.0);
    let coat = place(&mut world, 0, "coat", body(1, 500.001), at(3000.0, 0.0, 0.0));
    let bulb = place(&mut world, coat, "bulb", body(1, 500.0), at(0.0, 0.0, 0.0));
    place(&mut world, bulb, "dynode", body(2, 50.0), at(0.0, 0.0, 0.0));
    for (name, z) in [("flush", 0.0), ("flush", 600.0), ("near", 1200.0), ("apart", 1800.001)] {
        place(&mut world, 0, name, cuboid(300.0, 300.0, 300.0), at(0.0, 0.0, z));
    }
    // A tool that juts out leaves no skin, and one that falls short does.
    for (name, y, excess) in [("pierced", 2000.0, 1e-3), ("skinned", -2000.0, -1e-3)] {
        let parts = [cuboid(300.0, 300.0, 300.0), cuboid(100.0, 100.0, 300.0 + excess)];
        let solid = Solid::Subtraction(parts.map(|solid| part(solid, at(0.0, 0.0, 0.0))));
        place(&mut world, 0, name, solid, at(0.0, y, 0.0));
    }
    // A lens is both faces of its layer. Off its solid's centre, its coordinates are coarse.
    for (name, x, half) in [("lens", -3000.0, 1e-3), ("pill", -5000.0, 10.0)] {
        let lens =
            Solid::Ellipsoid { semi_axes: xyz(half, 90.0, 90.0), low_z: -90.0, high_z: 90.0 };
        let solid = Solid::Union(vec![part(lens, at(500.0, 0.0, 0.0))]);
        place(&mut world, 0, name, solid, at(x, 0.0, 0.0));
    }
    let packed = world.upload::<f32>(&Device::cpu(1).unwrap()).unwrap();
    let volumes = (0..packed.volume_count()).filter_map(|number| packed.volume(number));
    let mut wide: Vec<_> = volumes
        .filter(|it| it.is_at_thin_layer)
        .map(|it| &world.volumes[it.logical].name)
        .collect();
    wide.sort();
    assert_eq!(wide, ["apart", "bulb", "coat", "lens", "near", "skinned"]);
}
