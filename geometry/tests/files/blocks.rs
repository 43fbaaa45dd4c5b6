//! Linked tubes and boxes, against a search for the volume behind each point of each portal.

use navray_core::algebra::{Vector3, perp};
use navray_geometry::{DetectorBuilder, GeometryFault, Volume};
use proptest::prelude::*;

/// The low and the high end of each coordinate, in whole mm.
type Spans = [[f64; 2]; 3];

fn holds(spans: &Spans, point: [f64; 3]) -> bool {
    (0..3).all(|i| spans[i][0] < point[i] && point[i] < spans[i][1])
}

/// Up to twelve blocks within 6 mm that do not overlap.
fn blocks(dimensions: usize) -> impl Strategy<Value = Vec<Spans>> {
    let span = || (0..4, 1..4).prop_map(|(low, size)| [low, low + size].map(f64::from));
    prop::collection::vec([span(), span(), span()], 2..12).prop_map(move |candidates| {
        let mut kept: Vec<Spans> = Vec::new();
        for mut new in candidates {
            new[dimensions..].fill([-1.0, 1.0]);
            if kept
                .iter()
                .all(|old| (0..3).any(|i| new[i][1] <= old[i][0] || old[i][1] <= new[i][0]))
            {
                kept.push(new);
            }
        }
        kept
    })
}

/// Steps from the middle of each unit cell to the next, and compares the portals on the way with
/// the blocks at both ends. `global` turns a block's coordinates into x, y and z.
fn assert_linked(
    blocks: &[Spans],
    mut builder: DetectorBuilder,
    dimensions: usize,
    global: fn([f64; 3]) -> Vector3<f64>,
) {
    builder.link_portals().unwrap();
    let detector = builder.build().unwrap();
    let block_at = |point| blocks.iter().position(|spans| holds(spans, point));
    for cell in 0..216 {
        let start = [cell % 6, cell / 6 % 6, cell / 36].map(|index| f64::from(index) + 0.5);
        let Some(own) = block_at(start) else { continue };
        for (axis, step) in (0..dimensions).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let (mut middle, mut end) = (start, start);
            (middle[axis], end[axis]) = (start[axis] + 0.5 * step, start[axis] + step);
            let mut found = Vec::new();
            for (_, portal) in detector.volumes()[own].portals() {
                let local = portal.transform.to_local(global(middle));
                let off =
                    portal.masks[0].shape.radius().map_or(local.z, |radius| perp(local) - radius);
                let masks = portal
                    .masks
                    .iter()
                    .filter(|mask| off.abs() < 1e-9 && mask.shape.excess(local) <= 0.0);
                found.extend(masks.map(|mask| mask.neighbour.map(|next| next as usize)));
            }
            let crosses_axis = dimensions == 2 && end[0] < 0.0;
            let wanted = if block_at(end) == Some(own) || crosses_axis {
                vec![]
            } else {
                vec![block_at(end)]
            };
            assert_eq!(found, wanted, "from {start:?} to {end:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn each_point_of_a_tubes_face_leads_to_the_tube_behind_it(blocks in blocks(2)) {
        let mut builder = DetectorBuilder::new("tubes");
        builder.volumes = blocks.iter().map(|&[radii, z, _]| Volume::tube("", radii, z)).collect();
        assert_linked(&blocks, builder, 2, |[r, z, _]| Vector3::new(r, 0.0, z));
    }

    #[test]
    fn each_point_of_a_boxs_face_leads_to_the_box_behind_it(blocks in blocks(3)) {
        let mut builder = DetectorBuilder::new("boxes");
        let cuboid = |spans: &Spans| Volume::cuboid("", spans.map(|span| span[0]), spans.map(|span| span[1]));
        builder.volumes = blocks.iter().map(cuboid).collect();
        assert_linked(&blocks, builder, 3, Vector3::from);
    }
}

#[test]
fn overlapping_tubes_are_refused() {
    let mut builder = DetectorBuilder::new("nested");
    builder.add(Volume::tube("all", [0.0, 100.0], [-50.0, 50.0]));
    builder.add(Volume::tube("layer", [50.0, 100.0], [-50.0, 50.0]));
    let error = builder.link_portals().unwrap_err();
    assert_eq!((error.volume, error.fault), (Some(0), GeometryFault::Overlap(1)));
}
