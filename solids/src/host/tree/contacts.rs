//! Finds the placements whose faces are clear of their mother's and their siblings', so that a
//! crossing there need not look for a shared face.

use navray_core::Real;
use navray_core::algebra::{Vector3, cast, norm};
use navray_geometry::Transform;

use super::daughters::{DaughterTrees, Hierarchy};
use super::shared::Shared;
use crate::host::world::LogicalVolume;
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::Solids;
use crate::kernel::tree::records::contact;

/// Faces count as touching within this share of the two solids' sizes: some 50 `f32` blurs.
const MARGIN: f64 = 3e-5;
/// The work is counted in distances from primitives, each some 100 ns. Where it runs out, faces may touch.
const WORK_PER_COPY: usize = 2000;
const WORK_PER_PLACEMENT: usize = 300_000;
const WORK_PER_WORLD: usize = 1_000_000;

pub(crate) struct ContactSearch<'a, R: Real> {
    solids: Solids<'a, R>,
    trees: &'a DaughterTrees,
    shared: &'a [Shared],
    work_left: usize,
}

/// A solid that another's faces must be clear of.
struct Obstacle<'a> {
    shape: &'a Shared,
    /// In the mother's frame.
    frame: Transform,
    /// 1 if they must be outside it, and -1 if inside.
    sense: f64,
}

impl<'a, R: Real> ContactSearch<'a, R> {
    pub fn new(solids: Solids<'a, R>, trees: &'a DaughterTrees, shared: &'a [Shared]) -> Self {
        Self { solids, trees, shared, work_left: WORK_PER_WORLD }
    }

    /// The [`contact`]s of each daughter of the logical volume `mother`, which has so many copies.
    pub fn of_daughters(
        &mut self,
        mother: usize,
        volume: &LogicalVolume,
        copies: usize,
    ) -> Vec<u16> {
        let (shared, work) = (self.shared, WORK_PER_PLACEMENT.min(copies * WORK_PER_COPY));
        let obstacle = |index: u32| {
            let daughter = &volume.daughters[index as usize];
            Obstacle { shape: &shared[daughter.volume], frame: daughter.frame, sense: 1.0 }
        };
        let wall = Obstacle { shape: &shared[mother], frame: Transform::identity(), sense: -1.0 };
        let contacts = |index: u32| {
            let own = obstacle(index);
            let (bounds, Hierarchy { trees, order }) = (own.shape.bounds, &wall.shape.hierarchy);
            let corners = bounds.corners().map(|corner| own.frame.to_global(corner));
            let siblings: Vec<Obstacle<'_>> = (self.trees.meeting(*trees, &corners))
                .map(|place| order[place as usize])
                .filter(|&other| other != index)
                .take(work.min(self.work_left) + 1)
                .map(obstacle)
                .collect();
            let siblings: Vec<_> = siblings.iter().collect();
            let mut bit_unless_clear = |obstacles: &[&Obstacle<'_>], bit| {
                let allowed = work.min(self.work_left);
                let mut left = allowed;
                let is_clear = (obstacles.iter().chain([&&own]))
                    .all(|each| each.shape.is_measurable)
                    && self.is_clear(&own, own.shape.bounds, obstacles, &mut left);
                self.work_left -= allowed - left;
                if is_clear || obstacles.is_empty() { 0 } else { bit }
            };
            bit_unless_clear(&siblings, contact::SIBLING)
                | bit_unless_clear(&[&wall], contact::MOTHER)
        };
        (0..volume.daughters.len() as u32).map(contacts).collect()
    }

    /// Whether the faces of `own` that are in `cell` surely keep clear. A distance never exceeds the
    /// true one, so a cell is settled once its centre is further from a solid than its corners are.
    fn is_clear(
        &self,
        own: &Obstacle<'_>,
        cell: Bounds,
        obstacles: &[&Obstacle<'_>],
        work_left: &mut usize,
    ) -> bool {
        let cost = obstacles.iter().chain([&own]).map(|each| each.shape.cost).sum();
        let Some(left) = work_left.checked_sub(cost) else {
            *work_left = 0;
            return false;
        };
        *work_left = left;
        let (centre, radius) = (cell.centre(), 0.5 * norm(cell.size()));
        let (depth, reach) = (self.distance(own.shape, centre).abs(), own.shape.bounds.reach());
        if depth > radius + MARGIN * reach {
            return true;
        }
        let mut near = Vec::new();
        for &obstacle in obstacles {
            let point = obstacle.frame.to_local(own.frame.to_global(centre));
            let margin = MARGIN * (reach + obstacle.shape.bounds.reach());
            let clearance = obstacle.sense * self.distance(obstacle.shape, point) - margin;
            if clearance < 0.0 && radius < margin {
                return false;
            }
            if !(clearance > radius) {
                near.push(obstacle);
            }
        }
        let (axis, mut halves) = (cell.size().imax(), [cell; 2]);
        (halves[0].high[axis], halves[1].low[axis]) = (centre[axis], centre[axis]);
        near.is_empty()
            || radius > 0.25 * MARGIN * reach
                && halves.into_iter().all(|half| self.is_clear(own, half, &near, work_left))
    }

    fn distance(&self, shape: &Shared, point: Vector3<f64>) -> f64 {
        self.solids.signed_distance::<true>(shape.solid, cast(point)).to_f64()
    }
}
