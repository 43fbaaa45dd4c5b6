//! Tests the points of each daughter against its mother and its siblings.
//!
//! A body or a group of points is passed over only where none of its points could show a fault, so
//! the findings are those of testing every point against every sibling.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::OnceLock;

use navray_core::algebra::{Vector3, norm};
use navray_geometry::Transform;
use navray_geometry::envelope::{Envelope, EnvelopeTree, Extent};
use rayon::prelude::*;

use super::clusters::Clusters;
use super::samples::{Sample, samples};
use super::shape::Shape;
use super::{Overlap, OverlapCheck, OverlapError, OverlapReport};
use crate::host::csg::table::SolidTable;
use crate::host::world::{World, frame_within};
use crate::kernel::csg::Solids;

/// A frame that is only nearly rigid may lengthen a distance, but by less than this factor.
const STRETCH: f64 = 1.01;

struct Search<'a> {
    world: &'a World,
    table: Solids<'a, f64>,
    /// For each logical volume.
    shapes: Vec<Shape>,
    check: &'a OverlapCheck,
}

/// A placed volume that has daughters.
struct Mother {
    volume: usize,
    /// In the world, for one of its copies.
    frame: Transform,
    /// For each daughter, the space where a point may lie in it by more than the tolerance.
    cores: Vec<Envelope>,
    tree: EnvelopeTree,
}

/// The deepest of one daughter's points in one other body.
struct Intrusion {
    /// The mother's place in the search, the daughter and its later sibling.
    pair: (usize, usize, Option<usize>),
    /// Decides among equal depths: the volume and the daughter that have the point, and its number.
    rank: (usize, usize, usize),
    depth: f64,
    point: Vector3<f64>,
}

/// What was found for some of the placements.
#[derive(Default)]
struct Findings {
    intrusions: Vec<Intrusion>,
    empty: Vec<usize>,
    tests: usize,
}

impl Findings {
    fn with(mut self, other: Self) -> Self {
        self.intrusions.extend(other.intrusions);
        self.empty.extend(other.empty);
        Self { tests: self.tests + other.tests, ..self }
    }
}

/// The report, and the work that it took: the number of tests of envelopes and of solids.
pub fn find(world: &World, check: &OverlapCheck) -> Result<(OverlapReport, usize), OverlapError> {
    let order = world.check().and_then(|()| world.daughters_first())?;
    let mut table = SolidTable::default();
    let shapes = world.volumes.iter().map(|volume| match table.add(&volume.solid) {
        Ok(solid) => Ok(Shape::new(&volume.solid, solid, table.never_overstates(solid))),
        Err(cause) => Err(OverlapError::Solid(volume.solid_name.clone(), cause)),
    });
    let shapes = shapes.collect::<Result<_, _>>()?;
    let search = Search { world, table: table.view(), shapes, check };
    let mothers = search.mothers(order);

    // A solid's points are drawn once, and kept only while its placements are tested.
    let mut copies = HashMap::<_, Vec<_>>::new();
    for (place, mother) in mothers.iter().enumerate() {
        for (index, daughter) in world.volumes[mother.volume].daughters.iter().enumerate() {
            copies.entry(search.shapes[daughter.volume].solid).or_default().push((place, index));
        }
    }
    let Findings { mut intrusions, mut empty, tests } = (copies.par_iter())
        .map(|(_, copies)| search.of_solid(&mothers, copies))
        .reduce(Findings::default, Findings::with);

    intrusions.sort_unstable_by(|a, b| {
        a.pair.cmp(&b.pair).then(b.depth.total_cmp(&a.depth)).then(a.rank.cmp(&b.rank))
    });
    intrusions.dedup_by_key(|intrusion| intrusion.pair);
    let overlap = |Intrusion { pair: (place, daughter, sibling), depth, point: local, .. }| {
        let Mother { volume: mother, frame, .. } = mothers[place];
        Overlap { mother, daughter, sibling, depth, local, global: frame.to_global(local) }
    };
    let mut overlaps: Vec<_> = intrusions.into_iter().map(overlap).collect();
    overlaps.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    empty.sort_unstable();
    empty.dedup();
    Ok((OverlapReport { placements: copies.values().map(Vec::len).sum(), overlaps, empty }, tests))
}

impl Search<'_> {
    fn mothers(&self, daughters_first: Vec<usize>) -> Vec<Mother> {
        let (mut mothers, mut frames) =
            (Vec::new(), HashMap::from([(self.world.top, Transform::identity())]));
        for volume in daughters_first.into_iter().rev() {
            let daughters = &self.world.volumes[volume].daughters;
            let Some(&frame) = frames.get(&volume).filter(|_| !daughters.is_empty()) else {
                continue;
            };
            let mut cores = Vec::with_capacity(daughters.len());
            for daughter in daughters {
                (frames.entry(daughter.volume))
                    .or_insert_with(|| frame_within(&frame, &daughter.frame));
                let shape = &self.shapes[daughter.volume];
                let axes = frame_within(&daughter.frame, &shape.axes);
                cores.push(Envelope::new(&axes, shape.extent.grown(-self.slack(shape))));
            }
            mothers.push(Mother { volume, frame, tree: EnvelopeTree::new(&cores), cores });
        }
        mothers
    }

    /// A point that is no further than this beyond each face of the shape shows no fault.
    fn slack(&self, shape: &Shape) -> f64 {
        if shape.is_measurable { 0.5 * self.check.tolerance } else { 0.0 }
    }

    /// Tests the placements of one solid, each given by its mother's place and its own index.
    fn of_solid(&self, mothers: &[Mother], copies: &[(usize, usize)]) -> Findings {
        let volume = |&(place, index): &(usize, usize)| {
            self.world.volumes[mothers[place].volume].daughters[index].volume
        };
        let shape = &self.shapes[volume(&copies[0])];
        let draw = |wanted| samples(self.table, shape, self.check, wanted);
        if draw(1).is_empty() {
            return Findings { empty: copies.iter().map(volume).collect(), ..Findings::default() };
        }
        let clusters = OnceLock::new();
        let clusters =
            || clusters.get_or_init(|| Clusters::new(&draw(self.check.points), &shape.axes));
        (copies.par_iter())
            .map(|&(place, index)| self.of_daughter(&mothers[place], place, index, clusters))
            .reduce(Findings::default, Findings::with)
    }

    fn of_daughter<'c>(
        &self,
        mother: &Mother,
        place: usize,
        index: usize,
        clusters: impl Fn() -> &'c Clusters,
    ) -> Findings {
        let daughters = &self.world.volumes[mother.volume].daughters;
        let (own, wall) = (&daughters[index], &self.shapes[mother.volume]);
        let Shape { axes, extent: whole, .. } = self.shapes[own.volume];
        let axes = frame_within(&own.frame, &axes);
        let (envelope, tests) = (Envelope::new(&axes, whole), Cell::new(0));
        let meet = |one: &Envelope, other: &Envelope| {
            tests.set(tests.get() + 1);
            one.meets(other)
        };
        // Negative within the solid.
        let distance = |shape: &Shape, point| {
            tests.set(tests.get() + 1);
            self.table.signed_distance::<true>(shape.solid, point)
        };
        // Whether the ball around a group lies on one side of a solid's surface.
        let keeps_off = |group: &Extent, shape: &Shape, depth_at: &dyn Fn(Vector3<f64>) -> f64| {
            let (centre, half) = group.centre_and_half();
            shape.is_measurable && -depth_at(axes.to_global(centre)) > STRETCH * norm(half)
        };
        let mut intrusions = Vec::new();
        let mut test =
            |pair, is_clear: &dyn Fn(&Extent) -> bool, depth: &dyn Fn(&Sample) -> f64| {
                if is_clear(&whole) {
                    return;
                }
                let deepest = (clusters().unless(is_clear))
                    .map(|(number, sample)| (depth(sample), *number, sample.point))
                    .filter(|&(depth, ..)| depth > self.check.tolerance)
                    .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
                intrusions.extend(deepest.map(|(depth, number, point)| {
                    let (rank, point) = ((own.volume, index, number), own.frame.to_global(point));
                    Intrusion { pair, rank, depth, point }
                }));
            };

        let (room, beyond) = (wall.extent.grown(self.slack(wall)), |point| distance(wall, point));
        let is_inside = |group: &Extent| {
            wall.fills_extent && room.contains(&envelope.part(*group).seen_from(&wall.axes))
                || keeps_off(group, wall, &beyond)
        };
        test((place, index, None), &is_inside, &|sample| beyond(own.frame.to_global(sample.point)));

        for other in mother.tree.search(|core| meet(&envelope, core)).filter(|&it| it != index) {
            let (sibling, core) = (&daughters[other], &mother.cores[other]);
            let shape = &self.shapes[sibling.volume];
            let within = |point| -distance(shape, sibling.frame.to_local(point));
            let is_apart = |group: &Extent| {
                !meet(&envelope.part(*group), core) || keeps_off(group, shape, &within)
            };
            test((place, index.min(other), Some(index.max(other))), &is_apart, &|sample| {
                let point = own.frame.to_global(sample.point);
                if core.distance(point) > 0.0 { 0.0 } else { within(point).min(sample.cap) }
            });
        }
        Findings { intrusions, empty: Vec::new(), tests: tests.get() }
    }
}
