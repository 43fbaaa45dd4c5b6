//! Holds the pruned search to one that passes over no volume and no wall.

use navray_core::Random;
use navray_geometry::envelope::Extent;
use navray_geometry::shape::Rectangle;
use navray_geometry::{DetectorBuilder, Surface, Transform, Volume};

use super::*;

/// The defects that both searches find.
fn compared(mut builder: DetectorBuilder) -> Vec<Defect> {
    builder.allow_gaps = true;
    let detector = builder.build().unwrap();
    let everything = Extent::cuboid(Point::repeat(-1e6), Point::repeat(1e6));
    let everything = Envelope::new(&Transform::identity(), everything);
    let [pruned, whole] = [true, false].map(|prunes| {
        let outlines = Outlines::of(&detector);
        let mut regions = Region::all(&detector, &outlines);
        for region in regions.iter_mut().filter(|_| !prunes) {
            (region.envelope, region.tree) = (everything, None);
            region.walls.iter_mut().for_each(|wall| wall.envelope = everything);
        }
        Checker::new(&detector, outlines, regions, 1e-3).findings()
    });
    assert_eq!(pruned, whole);
    pruned.iter().map(|finding| finding.defect).collect()
}

fn turn(volumes: &mut [Volume], random: &mut Random) {
    let [x, y, z, _] = random.uniform_four::<f64>();
    let by = Transform::facing(Point::new(z, x, y) * 100.0, Point::new(x, y, z));
    for surface in volumes.iter_mut().flat_map(|volume| &mut volume.surfaces) {
        let Transform { origin, z_axis, x_axis, .. } = surface.transform;
        let [z_axis, x_axis] = [z_axis, x_axis].map(|axis| by.vector_to_global(axis));
        surface.transform = Transform::new(by.to_global(origin), z_axis, x_axis);
    }
}

#[test]
fn tilted_bars_that_cross_show_the_same_faults_as_with_no_pruning() {
    for seed in 0..3 {
        let (mut builder, mut random) = (DetectorBuilder::new("bars"), Random::new(seed, 0, 0));
        // One bar of the upper layer is lifted off the lower layer, and one is sunk into it.
        for (x, lift) in [(0.0, 0.0), (2.0, 0.5), (4.0, -0.002 - random.uniform_pair::<f64>()[0])] {
            builder.add(Volume::cuboid("lower", [x, -90.0, -2.0], [x + 2.0, 90.0, 0.0]));
            builder.add(Volume::cuboid("upper", [-90.0, x, lift], [90.0, x + 2.0, 2.0]));
        }
        turn(&mut builder.volumes, &mut random);
        let defects = compared(builder);
        assert_eq!(defects.iter().filter(|it| matches!(it, Defect::Overlap { .. })).count(), 3);
        assert!(defects.contains(&Defect::EarlyExit { ahead: 3 }), "{defects:?}");
    }
}

#[test]
fn a_pipe_with_many_masks_in_nested_tubes_shows_the_same_faults_as_with_no_pruning() {
    let mut builder = DetectorBuilder::new("tubes");
    builder.add(Volume::tube("pipe", [0.0, 10.0], [0.0, 120.0]));
    for z in (0..12).map(|ring| f64::from(10 * ring)) {
        builder.add(Volume::tube("ring", [10.0, 20.0], [z, z + 10.0]));
    }
    builder.add(Volume::tube("shell", [20.0, 30.0], [0.0, 120.0]));
    builder.link_portals().unwrap();
    builder.volumes[0].surfaces[0].masks[4].neighbour = None;
    builder.volumes[7].surfaces[3].transform.origin.z += 0.01;
    let module = Rectangle { half_x: 8.0, half_y: 8.0 };
    builder.volumes[0].surfaces.push(Surface::sensitive(Transform::at(Point::z() * 25.0), module));
    builder.add(Volume::tube("around", [29.9, 40.0], [0.0, 120.0]));
    let defects = compared(builder);
    let overlaps = [8, 14].map(|other| Defect::Overlap { other });
    for planted in overlaps.iter().chain(&[Defect::Gap, Defect::Protrusion { host: 3 }]) {
        assert!(defects.contains(planted), "no {planted:?} in {defects:?}");
    }
}

#[test]
fn a_hall_with_hollows_shows_the_same_faults_as_with_no_pruning() {
    let block =
        |x: f64, more: f64| Volume::cuboid("block", [x, -3.0, -3.0], [x + 5.0 + more, 3.0, 3.0]);
    let mut hall = Volume::cuboid("hall", [-20.0; 3], [20.0; 3]);
    hall.surfaces.extend([-10.0, 5.0].into_iter().flat_map(|x| block(x, 0.0).surfaces));
    let mut builder = DetectorBuilder::new("hall");
    builder.volumes = vec![hall, block(-10.0, 0.0), block(5.0, 0.01)];
    turn(&mut builder.volumes, &mut Random::new(0, 0, 0));
    let mut overlaps = compared(builder);
    overlaps.retain(|defect| matches!(defect, Defect::Overlap { .. }));
    assert_eq!(overlaps, [Defect::Overlap { other: 2 }]);
}
