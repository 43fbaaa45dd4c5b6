//! A binary tree of envelopes, in which each node has the frame that suits its members.

use super::{Envelope, Extent, Point, length};
use crate::Transform;

/// Below this depth the members are just halved, so that recursion is bounded.
const MOST_CHOSEN_SPLITS: u32 = 48;
/// Another frame is taken only if it leaves less than this share of the volume.
const WORTH_TURNING: f64 = 0.9;

/// Finds items by their envelopes.
#[derive(Clone, Debug)]
pub struct EnvelopeTree {
    /// Each is followed by its two subtrees, unless it is a leaf.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    envelope: Envelope,
    /// The first node after its subtrees.
    end: usize,
    /// A leaf's item.
    item: Option<usize>,
}

struct Member<'a> {
    item: usize,
    envelope: &'a Envelope,
    /// In the frame of the node that is being made.
    seen: Extent,
}

impl EnvelopeTree {
    /// The items are the places in this list. Those that are empty are left out.
    pub fn new(envelopes: &[Envelope]) -> Self {
        let frame = Transform::identity();
        let mut members: Vec<_> = (envelopes.iter().enumerate())
            .filter(|(_, envelope)| !envelope.extent.is_empty())
            .map(|(item, envelope)| Member { item, envelope, seen: envelope.seen_from(&frame) })
            .collect();
        let mut tree = Self { nodes: Vec::with_capacity(2 * members.len()) };
        if !members.is_empty() {
            tree.grow(&mut members, frame, 0);
        }
        tree
    }

    fn grow(&mut self, members: &mut [Member<'_>], frame: Transform, depth: u32) {
        let index = self.nodes.len();
        if let [Member { item, envelope, .. }] = *members {
            return self.nodes.push(Node { envelope: *envelope, end: index + 1, item: Some(item) });
        }
        let (frame, extent) = fit(members, frame);
        self.nodes.push(Node { envelope: Envelope::new(&frame, extent), end: 0, item: None });
        let chosen = if depth < MOST_CHOSEN_SPLITS { split(members) } else { None };
        let (low, high) = members.split_at_mut(chosen.unwrap_or(members.len() / 2));
        self.grow(low, frame, depth + 1);
        self.grow(high, frame, depth + 1);
        self.nodes[index].end = self.nodes.len();
    }

    /// The items whose envelopes pass a test, in no special order. The test must pass any envelope
    /// around an item that is wanted.
    pub fn search(&self, mut test: impl FnMut(&Envelope) -> bool) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            loop {
                let node = self.nodes.get(next)?;
                let passes = test(&node.envelope);
                next = if passes { next + 1 } else { node.end };
                if passes && node.item.is_some() {
                    return node.item;
                }
            }
        })
    }

    /// The least `value` of any item, with the first item that has it. No item's value may be below
    /// the `bound` of an envelope around it, and none may have a value if that has no bound.
    pub fn least(
        &self,
        bound: impl Fn(&Envelope) -> Option<f64>,
        mut value: impl FnMut(usize) -> Option<f64>,
    ) -> Option<(f64, usize)> {
        let bounded = |index: usize| Some((bound(&self.nodes.get(index)?.envelope)?, index));
        let (mut pending, mut best) = (Vec::from_iter(bounded(0)), None);
        while let Some((floor, index)) = pending.pop() {
            if best.is_some_and(|(least, _)| floor > least) {
                continue;
            }
            if let Some(item) = self.nodes[index].item {
                let found = value(item).map(|value| (value, item));
                if found.is_some() && (best.is_none() || found < best) {
                    best = found;
                }
            } else {
                let (one, other) = (bounded(index + 1), bounded(self.nodes[index + 1].end));
                let nearer_last = if one < other { [other, one] } else { [one, other] };
                pending.extend(nearer_last.into_iter().flatten());
            }
        }
        best
    }
}

/// Chooses among the parent's frame, a member's, and that of a plane of rods like that member.
fn fit(members: &mut [Member<'_>], parent: Transform) -> (Transform, Extent) {
    let model = members[members.len() / 2].envelope;
    let (centre, along) = (model.centre(), model.long_axis());
    let offsets = members.iter().map(|member| along.cross(&(member.envelope.centre() - centre)));
    let normal = offsets.fold(Point::zeros(), |a, b| if b.dot(&b) > a.dot(&a) { b } else { a });
    let plane = (length(normal) > model.margin).then(|| Transform::new(centre, along, normal));

    let mut best = (parent, members.iter().fold(Extent::EMPTY, |all, it| all.union(&it.seen)));
    for frame in [model.frame].into_iter().chain(plane.map(|frame| frame.squared_up())) {
        let most = WORTH_TURNING * best.1.volume();
        let extent = members.iter().try_fold(Extent::EMPTY, |all, member| {
            Some(all.union(&member.envelope.seen_from(&frame))).filter(|all| all.volume() < most)
        });
        best = extent.map_or(best, |extent| (frame, extent));
    }
    if best.0 != parent {
        members.iter_mut().for_each(|member| member.seen = member.envelope.seen_from(&best.0));
    }
    best
}

/// What members can be told apart by: the middles of their ranges, and the sizes of their boxes,
/// which differ for rods that cross.
fn feature(member: &Member<'_>, number: usize) -> f64 {
    let Extent { low, high } = &member.seen;
    if number < 5 { low[number] + high[number] } else { high[number - 5] - low[number - 5] }
}

/// Reorders them, and gives the size of the first part. The split is at the middle of the feature
/// for which the parts' volumes times their counts are least, so it follows any wide gap.
fn split(members: &mut [Member<'_>]) -> Option<usize> {
    let mut best = (f64::INFINITY, None);
    for number in 0..8 {
        let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
        for member in &*members {
            (least, most) = (least.min(feature(member, number)), most.max(feature(member, number)));
        }
        let (middle, mut parts) = (least.midpoint(most), [(Extent::EMPTY, 0.0); 2]);
        for member in &*members {
            let part = &mut parts[usize::from(feature(member, number) < middle)];
            *part = (part.0.union(&member.seen), part.1 + 1.0);
        }
        let cost: f64 = parts.iter().map(|(extent, count)| extent.volume() * count).sum();
        if parts.iter().all(|part| part.1 > 0.0) && cost < best.0 {
            best = (cost, Some((number, middle)));
        }
    }
    let ((number, middle), mut count) = (best.1?, 0);
    for next in 0..members.len() {
        if feature(&members[next], number) < middle {
            members.swap(count, next);
            count += 1;
        }
    }
    Some(count)
}
