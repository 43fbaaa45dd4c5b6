//! Finds what may lie across each face of a box or another convex body with few flat faces.
//!
//! A crossing then tests one volume or none, where it would search a tree and test all that are near.

use navray_core::algebra::{Vector3, cross};
use navray_geometry::Transform;
use navray_geometry::flat::NONE;

use super::daughters::DaughterTrees;
use super::gaps::frame_from;
use super::shared::{Shape, Shared};
use crate::host::solid::occupancy::Occupancy;
use crate::host::solid::region::{Form, Primitive, Region};
use crate::host::world::{Placement, World};
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::flat::Plane;
use crate::kernel::tree::records::{Neighbours, contact};

const MOST_FACES: usize = 16;
/// Faces count as touching within this share of the two solids' reach along the normal: 8 `f32` blurs.
const DEPTH: f64 = 32.0 * f32::EPSILON as f64;
/// A body that reaches no further across a face, in mm, is flush with it. Closer ones share it.
const FLUSH: f64 = 1e-9;
/// The rim that is left out of a face is this many depths wide, which clears any but a sharp edge.
const RIM_DEPTHS: f64 = 16.0;
/// The work is counted in faces looked at, each some 50 ns. Where it runs out, anything may be near.
const WORK_PER_WORLD: usize = 20_000_000;
const WORK_PER_FACE: usize = 2000;

/// The records of all faces.
#[derive(Default)]
pub(crate) struct NeighbourTable {
    /// For each placement, the index of its first face, or [`NONE`].
    pub firsts: Vec<u32>,
    pub faces: Vec<Neighbours>,
}

/// A face without its rim, in its body's frame.
struct Patch {
    plane: Plane<f64>,
    corners: Vec<Vector3<f64>>,
    /// The reach of its body along its normal.
    reach: f64,
    rim: f64,
}

struct Search<'a> {
    world: &'a World,
    shared: &'a [Shared],
    trees: &'a DaughterTrees,
    work: usize,
}

impl NeighbourTable {
    /// `contacts` has those of each logical volume's daughters, if it is placed.
    pub fn new(
        world: &World,
        shared: &[Shared],
        trees: &DaughterTrees,
        contacts: &[Vec<u16>],
    ) -> Self {
        let mut search = Search { world, shared, trees, work: 0 };
        let mut table = Self { firsts: vec![NONE], faces: Vec::new() };
        // The patches of each logical volume, and which daughters are behind them.
        let mut known: Vec<Option<Vec<(Patch, u32)>>> = shared.iter().map(|_| None).collect();
        for (mother, volume) in world.volumes.iter().enumerate() {
            for (index, daughter) in volume.daughters.iter().enumerate() {
                let (own, outer) = (daughter.volume, contacts[mother].get(index).copied());
                let outer = outer.filter(|&bits| {
                    (bits != 0 || !contacts[own].is_empty()) && search.work < WORK_PER_WORLD
                });
                let Some(outer) = outer else {
                    table.firsts.push(NONE);
                    continue;
                };
                let patches = known[own].get_or_insert_with(|| search.lined_patches(own));
                table.firsts.push(if patches.is_empty() { NONE } else { table.faces.len() as u32 });
                for (patch, inner) in patches {
                    let (frame, has) = (&daughter.frame, |bit| outer & bit != 0);
                    let wall = (mother, frame_from(frame, &Transform::identity()));
                    let is_flush = has(contact::MOTHER)
                        && search.occupancy(patch, 1.0, wall) != Occupancy::Full;
                    let sibling = if has(contact::SIBLING) {
                        search.only_one(patch, mother, Some((index, frame)))
                    } else {
                        NONE
                    };
                    table.faces.push(Neighbours {
                        rim: (patch.rim as f32).next_up(),
                        mother: is_flush.into(),
                        sibling,
                        daughter: *inner,
                    });
                }
            }
        }
        table
    }
}

impl Search<'_> {
    fn lined_patches(&mut self, logical: usize) -> Vec<(Patch, u32)> {
        let Shape { region, bounds, .. } = &*self.shared[logical];
        let planes = region.as_ref().map_or(Vec::new(), planes_of);
        let patches = (0..planes.len()).map(|face| Patch::of(&planes, face, *bounds));
        patches
            .map(|patch| {
                let inner = self.only_one(&patch, logical, None);
                (patch, inner)
            })
            .collect()
    }

    /// The place of the one daughter of `holder` that may lie across a patch, or else [`NONE`] or
    /// [`Neighbours::ANY`]. The patch is that of the daughter `owner`, or else of `holder` itself.
    fn only_one(
        &mut self,
        patch: &Patch,
        holder: usize,
        owner: Option<(usize, &Transform)>,
    ) -> u32 {
        let (frame, sense) =
            owner.map_or((Transform::identity(), -1.0), |(_, frame)| (*frame, 1.0));
        let (hierarchy, limit) = (&self.shared[holder].hierarchy, self.work + WORK_PER_FACE);
        // The daughters' boxes have their own margins.
        let cell: Vec<_> = patch.cell(sense, 0.0).map(|at| frame.to_global(at)).collect();
        let mut found = if cell.is_empty() { Neighbours::ANY } else { NONE };
        for place in self.trees.meeting(hierarchy.trees, &cell) {
            let index = hierarchy.order[place as usize] as usize;
            if place == found || owner.is_some_and(|owner| owner.0 == index) {
                continue;
            }
            let Placement { volume, frame: placed, .. } =
                &self.world.volumes[holder].daughters[index];
            if self.occupancy(patch, sense, (*volume, frame_from(&frame, placed)))
                != Occupancy::Empty
            {
                found = if found == NONE { place } else { Neighbours::ANY };
            }
            if found == Neighbours::ANY || self.work > limit {
                return Neighbours::ANY;
            }
        }
        found
    }

    /// How much of the space just across a patch a logical volume fills, which has this frame in the
    /// patch's. `sense` is 1 for the outer side and -1 for the inner.
    fn occupancy(
        &mut self,
        patch: &Patch,
        sense: f64,
        (logical, frame): (usize, Transform),
    ) -> Occupancy {
        self.work += 8;
        let Shape { region: Some(region), bounds, .. } = &*self.shared[logical] else {
            return Occupancy::Unknown;
        };
        let reach = reach_along(*bounds, frame.vector_to_local(patch.plane.normal));
        let cell: Vec<_> = patch.cell(sense, reach).map(|at| frame.to_local(at)).collect();
        if cell.is_empty() { Occupancy::Unknown } else { region.occupancy(&cell, &mut self.work) }
    }
}

impl Patch {
    fn of(planes: &[Plane<f64>], face: usize, bounds: Bounds) -> Self {
        let plane = planes[face];
        let reach = reach_along(bounds, plane.normal);
        let rim = RIM_DEPTHS * DEPTH * reach + 1e-5;
        let across =
            Transform::facing(Vector3::zeros(), plane.normal).x_axis * 4.0 * bounds.reach();
        let (up, foot) = (cross(plane.normal, across), plane.normal * plane.offset);
        let mut corners = vec![foot + across, foot + up, foot - across, foot - up];
        for other in (0..planes.len()).filter(|&other| other != face) {
            let height = |at| planes[other].height(at) + rim;
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let clipped = edges.flat_map(|(&from, &to)| {
                let (first, second) = (height(from), height(to));
                let crossing = from + (to - from) * (first / (first - second));
                [
                    (first <= 0.0).then_some(from),
                    ((first <= 0.0) != (second <= 0.0)).then_some(crossing),
                ]
            });
            corners = clipped.flatten().collect();
        }
        Self { plane, corners, reach, rim }
    }

    /// The corners of the space on one side in which a body of this reach counts as touching.
    fn cell(&self, sense: f64, reach: f64) -> impl Iterator<Item = Vector3<f64>> {
        let depths = [FLUSH, DEPTH * (self.reach + reach) + 8.0 * FLUSH];
        let offsets = depths.map(|depth| self.plane.normal * (sense * depth));
        self.corners.iter().flat_map(move |corner| offsets.map(|offset| corner + offset))
    }
}

fn reach_along(bounds: Bounds, normal: Vector3<f64>) -> f64 {
    bounds.low.abs().sup(&bounds.high.abs()).dot(&normal.abs())
}

/// The faces of a lone box or convex body in the kernels' order, or else none.
fn planes_of(region: &Region) -> Vec<Plane<f64>> {
    match (&region.form, region.negated) {
        (Form::Primitive(primitive, None), false) => match &**primitive {
            Primitive::Box(cuboid) => (0..3)
                .flat_map(|axis| {
                    [(-1.0, -cuboid.low[axis]), (1.0, cuboid.high[axis])]
                        .map(|(side, offset)| Plane { normal: Vector3::ith(axis, side), offset })
                })
                .collect(),
            Primitive::Planes(planes) if planes.len() <= MOST_FACES => planes.clone(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
