//! Lines through crowded worlds, against a test of every solid. What a search leaves out must not
//! matter, and its cost must grow slowly.

use std::f64::consts::TAU;
use std::sync::Arc;

use navray_core::algebra::{Vector2, Vector3, cast, unit};
use navray_core::{Real, ViewMut};
use navray_device::Device;
use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_solids::csg::SolidTable;
use navray_solids::tree::{PlacedVolume, WorldView};
use navray_solids::{Bounds, LogicalVolume, NONE, Placement, Solid, Substance, TestCounter, World};

use crate::oracle::holds;
use crate::zoo::*;

type Line = (Vector3<f64>, Vector3<f64>);
/// Each volume along a line, and the distance at which it ends.
type Legs = Vec<(u32, f64)>;

fn hall() -> World {
    let mut world = World::default();
    world.substances.push(Substance::new("air", Material::AIR));
    world.volumes.push(LogicalVolume::new("hall", cuboid(900.0, 900.0, 900.0), 0));
    world
}

fn place(world: &mut World, mother: usize, solid: Solid, frame: Transform) -> usize {
    let volume = world.volumes.len();
    world.volumes.push(LogicalVolume::new("part", solid, 0));
    world.volumes[mother].daughters.push(Placement::new("part", volume, frame));
    volume
}

fn line(dice: &mut Dice) -> Line {
    let start = dice.direction() * dice.between(0.0, 300.0);
    // Both precisions can hold this direction.
    (start, cast(cast::<f64, f32>(unit(dice.direction() * 80.0 - start))))
}

#[inline(never)]
fn navigated<R: Real>(world: WorldView<'_, R>, (start, way): Line) -> Legs {
    let (mut point, direction) = (start, cast(way));
    let (mut volume, mut legs) = (world.locate(point, direction), Legs::new());
    while volume != NONE {
        let stop = world.trace(volume, point, direction, world.span());
        let face = world.cross(volume, point, direction, stop);
        point = face.point;
        if face.beyond != volume {
            legs.push((volume, (point - start).dot(&way) / way.dot(&way)));
            (volume, point) = (face.beyond, face.far_point());
        }
    }
    legs
}

/// Cuts the line wherever it meets any solid, and asks the oracle which volume holds each piece.
fn brute_force(
    world: &World,
    placed: &[PlacedVolume],
    table: &mut SolidTable<f64>,
    (start, way): Line,
) -> Legs {
    let (solid_of, mut cuts) = (|it: &PlacedVolume| &world.volumes[it.logical].solid, vec![0.0]);
    for volume in placed {
        let (solid, heading) =
            (table.add(solid_of(volume)).unwrap(), volume.frame.vector_to_local(way));
        let at = |length: f64| volume.frame.to_local(start + way * length);
        let (mut length, mut inside) = (0.0, holds(solid_of(volume), at(0.0)));
        while length < f64::INFINITY {
            length += table.view().distance::<true>(solid, at(length), heading, inside, 1e5);
            cuts.extend(Some(length).filter(|length| length.is_finite()));
            (length, inside) = (length + 1e-8, !inside);
        }
    }
    cuts.sort_by(f64::total_cmp);
    let mut legs = Legs::new();
    for ends in cuts.windows(2).filter(|ends| ends[1] - ends[0] > 1e-6) {
        let middle = start + way * (ends[0] + ends[1]) / 2.0;
        // Daughters come after their mothers.
        let holder = placed.iter().rposition(|it| holds(solid_of(it), it.frame.to_local(middle)));
        let volume = holder.expect("the hall holds it") as u32;
        legs.pop_if(|last| last.0 == volume);
        legs.push((volume, ends[1]));
    }
    legs
}

fn assert_as_brute_force(world: &World, least_legs: usize) {
    const LINES: usize = 200;
    let (device, mut dice, mut table) =
        (Device::cpu(1).unwrap(), Dice::new(6), SolidTable::default());
    let (single, double) =
        (world.upload::<f32>(&device).unwrap(), world.upload::<f64>(&device).unwrap());
    let placed: Vec<_> = (0..).map_while(|number| double.volume(number)).collect();
    let (mut total, mut differing) = (0, 0);
    for _ in 0..scale(LINES) {
        let line = line(&mut dice);
        let wanted = brute_force(world, &placed, &mut table, line);
        let agrees = |found: &Legs, within: f64| {
            let is_near =
                |(a, b): (&(u32, f64), &(u32, f64))| a.0 == b.0 && (a.1 - b.1).abs() < within;
            found.len() == wanted.len() && found.iter().zip(&wanted).all(is_near)
        };
        let found = navigated(double.view(), line);
        assert!(agrees(&found, 1e-4), "{line:?}: {found:?}, but {wanted:?}");
        differing += usize::from(!agrees(&navigated(single.view(), line), 0.3));
        total += wanted.len();
    }
    assert!(total >= least_legs * scale(LINES), "only {total} legs");
    // In `f32` a line may pass an edge on its other side.
    assert!(differing <= scale(2), "{differing} lines differ in f32");
}

/// Three planes of wires at different angles, each 200 mm wide.
fn wire_planes(count: usize) -> World {
    let (mut world, pitch) = (hall(), 200.0 / count as f64);
    for (x, angle) in [(-20.0, 0.6), (0.0, 0.0), (20.0, -0.9_f64)] {
        let (along, across) =
            (xyz(0.0, angle.sin(), angle.cos()), xyz(0.0, angle.cos(), -angle.sin()));
        for wire in 0..count {
            let centre = xyz(x, 0.0, 0.0) + across * (wire as f64 * pitch - 100.0);
            place(
                &mut world,
                0,
                tube(0.0, 0.2 * pitch, 300.0, ALL),
                Transform::facing(centre, along),
            );
        }
    }
    world
}

#[test]
fn parallel_and_skew_wires_are_all_found() {
    let mut world = wire_planes(50);
    for angle in (0..40).map(|wire| f64::from(wire) * TAU / 40.0) {
        let centre = xyz(150.0, 80.0 * angle.cos(), 80.0 * angle.sin());
        let along = xyz(1.0, -angle.sin(), angle.cos());
        place(&mut world, 0, tube(0.0, 2.0, 120.0, ALL), Transform::facing(centre, along));
    }
    assert_as_brute_force(&world, 2);
}

/// Fills a cell with blocks that share faces with it and with one another, but leaves some out.
/// All are sheared by `slant`.
fn fill(world: &mut World, dice: &mut Dice, mother: usize, cell: Bounds, slant: f64, levels: u32) {
    if levels > 5 || levels > 0 && dice.below(8) > 0 {
        let (axis, mut halves) = (dice.below(3), [cell; 2]);
        let cut = cell.low[axis] + cell.size()[axis] * [0.25, 0.5, 0.5, 0.75][dice.below(4)];
        (halves[0].high[axis], halves[1].low[axis]) = (cut, cut);
        for half in halves {
            if dice.below(2) == 0 {
                fill(world, dice, mother, half, slant, levels - 1);
            } else if levels > 7 || dice.below(6) > 0 {
                let (size, centre) = (half.size() / 2.0, half.centre());
                let frame = Transform::at(centre + Vector3::x() * slant * centre.z);
                let block = place(world, mother, block(size, slant), frame);
                fill(world, dice, block, Bounds { low: -size, high: size }, slant, levels - 1);
            }
        }
    }
}

fn block(half: Vector3<f64>, slant: f64) -> Solid {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
    let end = |z: f64| corners.map(|[x, y]| Vector2::new(x * half.x + slant * z, y * half.y));
    match slant {
        0.0 => Solid::Box { half },
        _ => Solid::Hexahedron { low: end(-half.z), high: end(half.z), half_length: half.z },
    }
}

#[test]
fn a_line_goes_straight_from_block_to_block_where_they_share_a_face() {
    let tilted = Transform::new(xyz(5.0, 6.0, 7.0), xyz(1.0, 2.0, 3.0), Vector3::x());
    for (seed, (slant, frame)) in
        (0..).zip([(0.0, Transform::identity()), (0.0, tilted), (0.4, tilted)])
    {
        let (mut world, half) = (hall(), Vector3::repeat(128.0));
        let stack = place(&mut world, 0, block(half, slant), frame);
        fill(&mut world, &mut Dice::new(seed), stack, Bounds { low: -half, high: half }, slant, 9);
        assert_as_brute_force(&world, 4);
    }
}

#[test]
fn hollow_bodies_and_flush_wrappings_are_met_from_within() {
    let mut world = hall();
    let less = |outer, inner| Solid::Subtraction([centred(outer), centred(inner)]);
    let core = || block(xyz(30.0, 30.0, 30.0), 0.3);
    let vase = [0, -150, 150, -150, 170, -60, 150, 0, 160, 90, 140, 150];
    let bore = [135, 150, 150, 90, 140, 0, 160, -60, 145, -140, 0, -140];
    let bodies = [
        core(),
        less(block(xyz(33.0, 30.0, 30.0), 0.3), core()),
        less(block(xyz(30.0, 32.0, 30.0), 0.3), core()),
        less(cuboid(70.0, 70.0, 60.0), cuboid(65.0, 60.0, 60.0)),
        tube(105.0, 110.0, 100.0, ALL),
        polycone(&[vase, bore].concat(), ALL),
        less(cuboid(250.0, 250.0, 250.0), orb(240.0)),
    ];
    for body in bodies {
        place(&mut world, 0, body, Transform::facing(Vector3::zeros(), xyz(0.1, 0.2, 1.0)));
    }
    assert_as_brute_force(&world, 6);
}

#[test]
fn a_mesh_of_two_shells_that_overlap_is_their_union() {
    let Solid::Tessellated { mut vertices, mut triangles } = ring_mesh() else { panic!() };
    let (count, shift) = (vertices.len() as u32, xyz(3.0, 1.0, 2.0));
    vertices.extend(vertices.clone().into_iter().map(|vertex| vertex + shift));
    triangles.extend(triangles.clone().into_iter().map(|corners| corners.map(|it| it + count)));
    let union =
        Solid::Union(vec![centred(ring_mesh()), at(ring_mesh(), shift.x, shift.y, shift.z)]);
    let (mut table, mut dice) = (SolidTable::<f64>::default(), Dice::new(7));
    let solids = [Solid::Tessellated { vertices, triangles }, union.clone()];
    let solids = solids.map(|solid| table.add(&Arc::new(solid)).unwrap());
    for _ in 0..500 {
        let (point, way) = (dice.point(union.bounds()), dice.direction());
        let [found, wanted] = solids
            .map(|it| table.view().distance::<true>(it, point, way, holds(&union, point), 1e3));
        assert!(found == wanted || (found - wanted).abs() < 1e-9, "{found}, but {wanted}");
    }
}

#[test]
fn ten_times_as_many_tilted_wires_take_few_more_tests() {
    let [few, many] = [100, 1000].map(|count| {
        let world = wire_planes(count).upload::<f32>(&Device::cpu(1).unwrap()).unwrap();
        let (mut totals, mut dice) = ([0; 2], Dice::new(8));
        let view = world.view().counting(TestCounter { totals: ViewMut::new(&mut totals) });
        let legs: usize = (0..500).map(|_| navigated(view, line(&mut dice)).len()).sum();
        totals.map(|total| total as f64 / legs as f64)
    });
    assert!(few[0] > 4.0 && many[0] < 1.6 * few[0], "boxes: {few:?}, {many:?}");
    assert!(few[1] > 1.0 && many[1] < 1.2 * few[1], "solids: {few:?}, {many:?}");
}
