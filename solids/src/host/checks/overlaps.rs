//! Tests the points of each daughter against its mother and its siblings.

use std::collections::{BTreeMap, HashMap};

use navray_core::View;
use navray_core::algebra::Vector3;
use navray_geometry::Transform;
use rayon::prelude::*;

use super::samples::{Sample, samples};
use super::{Overlap, OverlapCheck, OverlapError, OverlapReport};
use crate::host::bvh::forest::Forest;
use crate::host::csg::table::SolidTable;
use crate::host::world::{World, frame_within};
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::walk::PointWalk;
use crate::kernel::csg::{SolidRef, Solids};

/// A daughter, and the later sibling that it overlaps.
type Pair = (usize, Option<usize>);
/// The greatest depth of each pair, and its place.
type Deepest = BTreeMap<Pair, (f64, Vector3<f64>)>;

struct Search<'a> {
    world: &'a World,
    table: Solids<'a, f64>,
    /// For each logical volume.
    solids: Vec<(SolidRef, Bounds)>,
    check: &'a OverlapCheck,
}

pub fn find(world: &World, check: &OverlapCheck) -> Result<OverlapReport, OverlapError> {
    let order = world.check().and_then(|()| world.daughters_first())?;
    let mut table = SolidTable::default();
    let solids = world.volumes.iter().map(|volume| match table.add(&volume.solid) {
        Ok(solid) => Ok((solid, volume.solid.bounds())),
        Err(cause) => Err(OverlapError::Solid(volume.solid_name.clone(), cause)),
    });
    let solids = solids.collect::<Result<_, _>>()?;
    let search = Search { world, table: table.view(), solids, check };

    let mut report = OverlapReport { placements: 0, overlaps: Vec::new(), empty: Vec::new() };
    let mut frames = HashMap::from([(world.top, Transform::identity())]);
    for mother in order.into_iter().rev() {
        let Some(&frame) = frames.get(&mother) else { continue };
        let daughters = &world.volumes[mother].daughters;
        for daughter in daughters {
            frames.entry(daughter.volume).or_insert_with(|| frame_within(&frame, &daughter.frame));
        }
        report.placements += daughters.len();
        for ((daughter, sibling), (depth, local)) in search.within(mother, &mut report.empty) {
            let global = frame.to_global(local);
            report.overlaps.push(Overlap { mother, daughter, sibling, depth, local, global });
        }
    }
    report.overlaps.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    report.empty.sort_unstable();
    report.empty.dedup();
    Ok(report)
}

impl Search<'_> {
    fn within(&self, mother: usize, empty: &mut Vec<usize>) -> Deepest {
        let daughters = &self.world.volumes[mother].daughters;
        let boxes: Vec<_> =
            daughters.iter().map(|it| self.solids[it.volume].1.placed(&it.frame)).collect();
        let mut forest = Forest::default();
        let tree = forest.add(&boxes, 1);
        let near = |point| {
            let (mut walk, nodes, order) =
                (PointWalk::new(tree.root, point, 0.0), View::new(forest.nodes()), &tree.order);
            std::iter::from_fn(move || {
                let leaf = walk.next(nodes);
                (leaf.count > 0).then(|| order[leaf.first as usize] as usize)
            })
        };
        let test = |index: usize, samples: &[Sample]| {
            let mut deepest = Deepest::new();
            for sample in samples {
                let point = daughters[index].frame.to_global(sample.point);
                let mut note = |pair, depth: f64| {
                    if depth > self.check.tolerance {
                        keep(&mut deepest, pair, (depth, point));
                    }
                };
                note((index, None), self.distance(mother, point));
                for other in near(point).filter(|&other| other != index) {
                    let sibling = &daughters[other];
                    let depth = -self.distance(sibling.volume, sibling.frame.to_local(point));
                    note((index.min(other), Some(index.max(other))), depth.min(sample.cap));
                }
            }
            deepest
        };

        let mut copies = BTreeMap::<_, Vec<_>>::new();
        for (index, daughter) in daughters.iter().enumerate() {
            copies.entry(daughter.volume).or_default().push(index);
        }
        let found: Vec<_> = (copies.into_par_iter())
            .map(|(volume, copies)| {
                let (solid, bounds) = self.solids[volume];
                let samples = samples(self.table, solid, bounds, self.check);
                let found: Vec<_> =
                    copies.into_par_iter().flat_map_iter(|index| test(index, &samples)).collect();
                (samples.is_empty().then_some(volume), found)
            })
            .collect();
        let mut deepest = Deepest::new();
        for (is_empty, found) in found {
            empty.extend(is_empty);
            found.into_iter().for_each(|(pair, place)| keep(&mut deepest, pair, place));
        }
        deepest
    }

    /// Negative within the volume's solid. Its size is never more than the true distance.
    fn distance(&self, volume: usize, point: Vector3<f64>) -> f64 {
        self.table.signed_distance::<true>(self.solids[volume].0, point)
    }
}

fn keep(deepest: &mut Deepest, pair: Pair, found: (f64, Vector3<f64>)) {
    let kept = deepest.entry(pair).or_insert(found);
    if found.0 > kept.0 {
        *kept = found;
    }
}
