//! The forms that portals give volumes, and `locate` against each form's definition.

use navray_core::Real;
use navray_core::algebra::{cast, perp};
use navray_geometry::builtin::ToyDetector;
use navray_geometry::flat::VolumeId;
use navray_geometry::shape::{Cylinder, Ring};
use navray_geometry::{Detector, Enclosure, Surface, Transform, Volume};
use proptest::prelude::*;

use crate::{Dice, Point, builder_of, upload};

fn assert_locates(detector: &Detector, reach: Point, definition: impl Fn(Point) -> Option<u32>) {
    fn located<R: Real>(detector: &Detector, points: &[Point]) -> Vec<Option<u32>> {
        let detector = upload::<R>(detector);
        points
            .iter()
            .map(|&point| detector.view().locate(cast(point), R::ZERO).map(VolumeId::index))
            .collect()
    }
    let mut dice = Dice::new(2);
    let points: Vec<_> = (0..3000).map(|_| dice.point(1.0).component_mul(&reach)).collect();
    let found =
        located::<f64>(detector, &points).into_iter().zip(located::<f32>(detector, &points));
    for (&point, (double, single)) in points.iter().zip(found) {
        let expected = definition(point);
        let nudged = |i: usize| point + Point::ith(i / 2, [1e-3, -1e-3][i % 2]);
        assert_eq!(double, expected, "at {point:?}");
        assert!(
            single == expected || (0..6).any(|i| definition(nudged(i)) == single),
            "at {point:?}"
        );
    }
    let inside = points.iter().filter(|&&point| definition(point).is_some()).count();
    assert!((30..2970).contains(&inside), "{inside} points are inside");
}

fn outward(detector: &Detector) -> &[i32] {
    let Enclosure::Walled { outward, .. } = &detector.enclosures()[0] else { panic!("a tube") };
    outward
}

/// The same volume, with `frame` as its global frame.
fn placed(mut volume: Volume, frame: &Transform) -> Volume {
    for Surface { transform: own, .. } in &mut volume.surfaces {
        let [z_axis, x_axis] = [own.z_axis, own.x_axis].map(|axis| frame.vector_to_global(axis));
        *own = Transform::new(frame.to_global(own.origin), z_axis, x_axis);
    }
    volume
}

/// One volume with the outer boundary of several tubes or boxes.
fn union(parts: impl IntoIterator<Item = Volume>) -> Volume {
    let (mut builder, mut whole) = (builder_of(parts), Volume::new("union"));
    builder.link_portals().unwrap();
    for mut portal in builder.volumes.into_iter().flat_map(|volume| volume.surfaces) {
        portal.masks.retain(|mask| mask.neighbour.is_none());
        whole.surfaces.extend((!portal.masks.is_empty()).then_some(portal));
    }
    whole
}

#[test]
fn a_tube_s_portals_are_sorted_onto_its_faces_in_any_order() {
    for (hole, expected) in
        [(0.0, [vec![], vec![2], vec![1], vec![0]]), (4.0, [3, 2, 1, 0].map(|i| vec![i]))]
    {
        let mut tube = Volume::tube("tube", [hole, 9.0], [-2.0, 7.0]);
        tube.surfaces.reverse();
        let detector = builder_of([tube]).build().unwrap();
        let Enclosure::Tube { radii, z, faces, .. } = &detector.enclosures()[0] else {
            panic!("walled")
        };
        assert_eq!((*radii, *z, faces), ([hole, 9.0], [-2.0, 7.0], &expected));
    }
}

#[test]
fn the_faces_of_a_flat_tube_are_told_apart_by_its_neighbours() {
    // The places of the two portals that coincide, in a disc and in a shell.
    for (spans, [first, second]) in [
        ([([1.0, 9.0], [-5.0, 0.0]), ([1.0, 9.0], [0.0, 0.0]), ([1.0, 9.0], [0.0, 5.0])], [2, 3]),
        ([([1.0, 4.0], [0.0, 5.0]), ([4.0, 4.0], [0.0, 5.0]), ([4.0, 9.0], [0.0, 5.0])], [0, 1]),
    ] {
        for [low, high] in [[first, second], [second, first]] {
            for above in [Some(2), None] {
                let mut builder =
                    builder_of(spans.map(|(radii, z)| Volume::tube("tube", radii, z)));
                builder.volumes[1].surfaces[low].masks[0].neighbour = Some(0);
                builder.volumes[1].surfaces[high].masks[0].neighbour = above;
                let detector = builder.build().unwrap();
                let Enclosure::Tube { faces, .. } = &detector.enclosures()[1] else {
                    panic!("walled")
                };
                assert_eq!([&faces[first], &faces[second]], [&[low], &[high]]);
            }
        }
    }
}

#[test]
fn each_point_of_the_toy_detector_is_in_the_tube_that_holds_it() {
    let mut toy = ToyDetector::default();
    toy.endcap_layers = 7;
    let detector = toy.build().unwrap();
    let holds = |enclosure: &Enclosure, point: Point| {
        let Enclosure::Tube { radii, z, .. } = enclosure else { panic!("walled") };
        (radii[0]..radii[1]).contains(&perp(point)) && (z[0]..z[1]).contains(&point.z)
    };
    assert_locates(&detector, Point::new(190.0, 190.0, 1600.0), |point| {
        (0..)
            .zip(detector.enclosures())
            .find(|(_, tube)| holds(tube, point))
            .map(|(index, _)| index)
    });
}

#[test]
fn the_slack_reaches_the_nearest_volume_and_nothing_holds_nan() {
    let tubes = [[-9.0, 0.0], [1.0, 9.0]].map(|z| Volume::tube("tube", [0.0, 9.0], z));
    let boxes = [[-9.0, 0.0], [1.0, 9.0]]
        .map(|z| Volume::cuboid("box", [-9.0, -9.0, z[0]], [9.0, 9.0, z[1]]));
    for volumes in [tubes, boxes] {
        let detector = upload::<f64>(&builder_of(volumes).build().unwrap());
        for (z, slack, expected) in
            [(0.4, 0.3, None), (0.4, 0.7, Some(0)), (0.6, 0.7, Some(1)), (9.0, 0.0, Some(1))]
        {
            assert_eq!(
                detector.view().locate(Point::new(1.0, 1.0, z), slack),
                expected.map(VolumeId::new),
                "at {z}"
            );
        }
        for i in 0..3 {
            let mut point = Point::repeat(2.0);
            point[i] = f64::NAN;
            assert_eq!(detector.view().locate(point, 1.0), None, "at {point:?}");
        }
    }
}

#[test]
fn an_l_of_tubes_holds_what_its_parts_do() {
    let parts = [([0.0, 90.0], [-50.0, 0.0]), ([60.0, 90.0], [0.0, 50.0])];
    let detector = builder_of([union(parts.map(|(radii, z)| Volume::tube("part", radii, z)))])
        .build()
        .unwrap();
    assert_eq!(outward(&detector), [1, -1, 1, -1, 1, 1]);
    assert_locates(&detector, Point::repeat(100.0), |point| {
        let holds = |(radii, z): &([f64; 2], [f64; 2])| {
            (radii[0]..radii[1]).contains(&perp(point)) && (z[0]..z[1]).contains(&point.z)
        };
        parts.iter().any(holds).then_some(0)
    });
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn a_box_or_an_l_of_boxes_at_any_angle_holds_what_it_should(seed: u64, count in 1..=3_usize) {
        let frame = Dice::new(seed).frame(30.0);
        let parts = &[
            ([-60.0, -50.0, -40.0], [60.0, 0.0, 40.0]),
            ([20.0, 0.0, -40.0], [60.0, 70.0, 40.0]),
            ([-60.0, 0.0, -10.0], [-30.0, 70.0, 20.0]),
        ][..count];
        let volume = union(parts.iter().map(|&(min, max)| Volume::cuboid("part", min, max)));
        let detector = builder_of([placed(volume, &frame)]).build().unwrap();
        prop_assert!(count > 1 || outward(&detector) == [1, -1, -1, 1, 1, -1]);
        assert_locates(&detector, Point::repeat(100.0), |point| {
            let local = frame.to_local(point);
            parts.iter().any(|(min, max)| (0..3).all(|i| (min[i]..max[i]).contains(&local[i]))).then_some(0)
        });
    }

    #[test]
    fn a_tilted_cylinder_holds_what_it_should(seed: u64, inner_radius in prop_oneof![Just(0.0), 5.0..55.0]) {
        let frame = Dice::new(seed).frame(30.0);
        let lid = |z| Surface::portal(Transform::at(Point::z() * z), Ring { inner_radius, outer_radius: 60.0 }, None);
        let wall = |radius| Surface::portal(Transform::identity(), Cylinder { radius, min_z: -50.0, max_z: 70.0 }, None);
        let mut can = Volume::new("can");
        can.surfaces = vec![lid(-50.0), lid(70.0), wall(60.0)];
        can.surfaces.extend((inner_radius > 0.0).then(|| wall(inner_radius)));
        let detector = builder_of([placed(can, &frame)]).build().unwrap();
        prop_assert!([-1, 1, 1, -1].starts_with(outward(&detector)));
        assert_locates(&detector, Point::repeat(100.0), |point| {
            let local = frame.to_local(point);
            ((inner_radius..60.0).contains(&perp(local)) && (-50.0..70.0).contains(&local.z)).then_some(0)
        });
    }
}
