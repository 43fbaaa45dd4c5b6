//! The trees of boxes over a volume's daughters.
//!
//! A box along the mother's axes fits a long tilted body badly: that of a wire covers its whole
//! plane. So parallel ones get a tree along their own axes, and others are split among several boxes.
//! A hollow body has a box for each wall, so that searches within it pass it by.

use std::collections::BTreeMap;

use navray_core::Real;
use navray_core::algebra::{Vector3, cast};
use navray_geometry::Transform;
use navray_geometry::flat::NONE;

use super::gaps::frame_from;
use super::{margin_of, with_margin};
use crate::host::bvh::forest::Forest;
use crate::host::bvh::split::half_area;
use crate::host::solid::Solid;
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::node::LEAF;
use crate::kernel::tree::records::TurnedTree;

/// A body is tilted if its box in the mother has this many times the area of its own.
const TILTED: f64 = 3.0;
/// Every search tries each tree of a volume, so they must be few and well filled.
const MOST_TURNED_TREES: usize = 8;
const LEAST_PARALLEL: usize = 8;
/// The pieces of one body, and the further pieces of all. Each takes some 30 bytes.
const MOST_PIECES: usize = 64;
const SPARE_PIECES: usize = 1 << 20;

/// A daughter.
pub(crate) struct Body<'a> {
    pub solid: &'a Solid,
    /// These two are in its own frame.
    pub bounds: Bounds,
    pub hollow: Option<Bounds>,
    pub frame: Transform,
}

/// The trees of all volumes.
pub(crate) struct DaughterTrees {
    pub forest: Forest,
    pub turned: Vec<TurnedTree>,
    spare_pieces: usize,
}

/// The trees of one volume.
#[derive(Default)]
pub(crate) struct Hierarchy {
    /// As [`VolumeRecord::trees`](crate::kernel::tree::records::VolumeRecord::trees).
    pub trees: u32,
    /// The daughters' indices, in the order that leaves refer to.
    pub order: Vec<u32>,
}

impl DaughterTrees {
    pub fn new() -> Self {
        Self { forest: Forest::default(), turned: Vec::new(), spare_pieces: SPARE_PIECES }
    }

    /// The places of a volume's daughters whose boxes may meet the hull of some points in its frame.
    /// One may come twice.
    pub fn meeting(&self, trees: u32, corners: &[Vector3<f64>]) -> impl Iterator<Item = u32> {
        let turned = |link: u32| self.turned.get(link.wrapping_sub(LEAF) as usize);
        let plain = (trees < LEAF).then(|| (trees, Bounds::around(corners.iter().copied())));
        let others =
            std::iter::successors(turned(trees), move |tree| turned(tree.next)).map(|tree| {
                let turn = |at: &Vector3<f64>| tree.rows.map(|row| at.dot(&cast(row))).into();
                (tree.root, Bounds::around(corners.iter().map(turn)))
            });
        let leaves = plain.into_iter().chain(others).flat_map(|it| self.forest.meeting(it.0, it.1));
        leaves.map(|leaf| leaf.first)
    }

    pub fn add(&mut self, bodies: &[Body<'_>]) -> Hierarchy {
        let (bundles, rest) = bundles(bodies);
        let mut order = Vec::new();
        let plain = self.add_tree(bodies, &rest, &Transform::identity(), &mut order);
        if bundles.is_empty() {
            return Hierarchy { trees: plain, order };
        }
        let mut roots = Vec::from_iter((plain != NONE).then_some((Transform::identity(), plain)));
        for members in bundles {
            let axes = axes_of(bodies, &members);
            roots.push((axes, self.add_tree(bodies, &members, &axes, &mut order)));
        }
        let (first, count) = (self.turned.len() as u32, roots.len() as u32);
        self.turned.extend(roots.into_iter().zip(1..).map(|((axes, root), number)| TurnedTree {
            rows: [axes.x_axis, axes.y_axis, axes.z_axis].map(cast),
            root,
            next: if number < count { LEAF + first + number } else { NONE },
            spare: 0,
        }));
        Hierarchy { trees: LEAF + first, order }
    }

    /// Adds a tree of `members` along `axes`, appends them to `order`, and returns its root.
    fn add_tree(
        &mut self,
        bodies: &[Body<'_>],
        members: &[u32],
        axes: &Transform,
        order: &mut Vec<u32>,
    ) -> u32 {
        let (mut boxes, mut owners) = (Vec::new(), Vec::new());
        let most_pieces = MOST_PIECES.min(1 + self.spare_pieces / 2 / members.len().max(1));
        for (owner, &member) in members.iter().enumerate() {
            let Body { solid, bounds, hollow, frame } = &bodies[member as usize];
            let frame = frame_from(axes, frame);
            let parts = match hollow.filter(|_| most_pieces >= 6) {
                Some(hollow) => walls(*bounds, hollow),
                None => pieces(*bounds, &frame, most_pieces),
            };
            let fitted = fitted(solid, &frame).grown(margin_of(*bounds));
            let parts = parts.into_iter().map(|part| part.placed(&frame).intersection(fitted));
            // An empty box becomes a point, so that every daughter gets a place.
            boxes.extend(parts.map(with_margin));
            owners.resize(boxes.len(), owner);
        }
        self.spare_pieces -= boxes.len() - members.len();
        let tree = self.forest.add(&boxes, 1);
        let mut places = vec![NONE; members.len()];
        let mut place_of = |&piece: &u32| {
            let owner = owners[piece as usize];
            if places[owner] == NONE {
                places[owner] = order.len() as u32;
                order.push(members[owner]);
            }
            places[owner]
        };
        self.forest
            .renumber_last(tree.root, &tree.order.iter().map(&mut place_of).collect::<Vec<_>>());
        tree.root
    }
}

/// A box around a solid in another frame. It may have no end.
fn fitted(solid: &Solid, frame: &Transform) -> Bounds {
    let reach = |sense: f64| {
        Vector3::from_fn(|axis, _| {
            solid.reach_along(frame.vector_to_local(Vector3::ith(axis, sense)))
        })
    };
    Bounds { low: frame.origin - reach(-1.0), high: frame.origin + reach(1.0) }
}

/// How many times its own area a body's box has in another frame.
fn waste(bounds: Bounds, frame: &Transform) -> f64 {
    half_area(bounds.placed(frame)) / half_area(bounds)
}

/// The unit vector along a body's longest side.
fn long_axis(Body { bounds, frame, .. }: &Body<'_>) -> Vector3<f64> {
    frame.vector_to_global(Vector3::ith(bounds.size().imax(), 1.0))
}

/// The boxes of a body that is cut across its longest side, for as long as that halves the waste.
fn pieces(bounds: Bounds, frame: &Transform, most: usize) -> Vec<Bounds> {
    let axis = bounds.size().imax();
    let piece = move |index: usize, count: usize| {
        let at =
            |index: usize| bounds.low[axis] + bounds.size()[axis] * index as f64 / count as f64;
        let mut piece = bounds;
        (piece.low[axis], piece.high[axis]) = (at(index), at(index + 1));
        piece
    };
    let waste_of = |count: usize| waste(piece(0, count), frame);
    let mut count = 1;
    while 2 * count <= most
        && waste_of(count) > TILTED
        && waste_of(2 * count) < 0.75 * waste_of(count)
    {
        count *= 2;
    }
    (0..count).map(|index| piece(index, count)).collect()
}

/// The boxes of what a hollow leaves of a body's box.
fn walls(mut bounds: Bounds, hollow: Bounds) -> Vec<Bounds> {
    let (mut walls, margin) = (Vec::new(), margin_of(bounds));
    for axis in 0..3 {
        let [mut low, mut high] = [bounds; 2];
        (low.high[axis], high.low[axis]) = (hollow.low[axis], hollow.high[axis]);
        walls.extend([low, high].into_iter().filter(|wall| wall.size()[axis] > 0.0));
        (bounds.low[axis], bounds.high[axis]) = (hollow.low[axis], hollow.high[axis]);
    }
    // A boolean may leave nothing, but every daughter needs a place.
    walls.extend(walls.is_empty().then_some(bounds));
    walls.into_iter().map(|wall| wall.grown(margin)).collect()
}

/// The largest groups of tilted bodies that are parallel, and all other bodies.
fn bundles(bodies: &[Body<'_>]) -> (Vec<Vec<u32>>, Vec<u32>) {
    let (mut groups, mut rest) = (BTreeMap::<_, Vec<u32>>::new(), Vec::new());
    for (index, body) in (0..).zip(bodies) {
        if waste(body.bounds, &body.frame) > TILTED {
            let key = long_axis(body).map(|part| (part * 4096.0).round() as i32);
            let key = <[i32; 3]>::from(key).max((-key).into());
            groups.entry(key).or_default().push(index);
        } else {
            rest.push(index);
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let large = groups.partition_point(|group| group.len() >= LEAST_PARALLEL);
    rest.extend(groups.drain(large.min(MOST_TURNED_TREES)..).flatten());
    (groups, rest)
}

/// Axes with z along parallel bodies, and x along the line that they are spread on, if there is one.
fn axes_of(bodies: &[Body<'_>], members: &[u32]) -> Transform {
    let body = |member: u32| &bodies[member as usize];
    let axes = Transform::facing(Vector3::zeros(), long_axis(body(members[0])));
    let centre =
        |member: u32| axes.to_local(body(member).frame.to_global(body(member).bounds.centre()));
    let mean = members.iter().map(|&it| centre(it)).sum::<Vector3<f64>>() / members.len() as f64;
    let (mut cos, mut sin) = (0.0, 0.0);
    for offset in members.iter().map(|&it| centre(it) - mean) {
        cos += offset.x * offset.x - offset.y * offset.y;
        sin += 2.0 * offset.x * offset.y;
    }
    // The principal axis of their second moments.
    let (sin, cos) = Real::sin_cos(Real::atan2(sin, cos) / 2.0);
    Transform::new(axes.origin, axes.z_axis, axes.x_axis * cos + axes.y_axis * sin)
}
