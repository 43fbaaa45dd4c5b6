//! A detector as the truth scan sees it.

use std::collections::BTreeMap;
use std::ops::Range;

use navray_core::algebra::{Vector3, norm, perp, unit};
use navray_core::{View, out_of_line};
use navray_geometry::flat::NONE;
use navray_geometry::shape::{
    Annulus, ConcentricCylinder, Cylinder, DriftCell, PolarQuadrilateral, Quadrilateral, Rectangle,
    Ring, Shape, Straw, Trapezoid,
};
use navray_geometry::{Detector, Enclosure, Surface, SurfaceKind};
use navray_navigation::Passage;

use super::TrueCrossing;
use crate::host::settings::ValidationError;
use crate::kernel::truth::helix::Helix;
use crate::kernel::truth::patch::{
    ANNULUS, CELL, CYLINDER, Patch, QUADRILATERAL, RECTANGLE, RING, STRAW, TRAPEZOID,
};
use crate::kernel::truth::tree::{Node, Root, Tree};

const OUTLINES: [(&str, u32); 10] = [
    (<Rectangle as Shape<f64>>::NAME, RECTANGLE),
    (<Trapezoid as Shape<f64>>::NAME, TRAPEZOID),
    (<Ring as Shape<f64>>::NAME, RING),
    (<Annulus as Shape<f64>>::NAME, ANNULUS),
    (<Quadrilateral as Shape<f64>>::NAME, QUADRILATERAL),
    (<PolarQuadrilateral as Shape<f64>>::NAME, QUADRILATERAL),
    (<Cylinder as Shape<f64>>::NAME, CYLINDER),
    (<ConcentricCylinder as Shape<f64>>::NAME, CYLINDER),
    (<Straw as Shape<f64>>::NAME, STRAW),
    (<DriftCell as Shape<f64>>::NAME, CELL),
];

/// Two masks of one surface that are crossed within this many mm are crossed at a shared edge.
const SAME_ROOT: f64 = 1e-7;

/// What can be crossed of every mask of a detector, in the order of the surfaces, and the tree over them.
pub struct Scene {
    pub detector: Detector,
    pub patches: Vec<Patch>,
    pub nodes: Vec<Node>,
    /// One for each patch.
    labels: Vec<Label>,
    /// Each surface's volume and patches.
    surfaces: Vec<(u32, Range<u32>)>,
}

/// What a crossing tells of its patch. To look that up in the detector would miss the cache thrice.
struct Label {
    /// The place of its mask in its surface, unless no track can cross it.
    mask: Option<u32>,
    volume: u32,
    kind: SurfaceKind,
    neighbour: Option<u32>,
}

impl Scene {
    pub fn new(detector: &Detector) -> Result<Self, ValidationError> {
        let (mut patches, mut labels, mut surfaces) = (Vec::new(), Vec::new(), Vec::new());
        let sides =
            (0..detector.volumes().len()).flat_map(|volume| outward_sides(detector, volume));
        for ((index, (volume, surface)), outward) in (0..).zip(detector.surfaces()).zip(sides) {
            let first = patches.len() as u32;
            let place = index - detector.surface_index(volume as usize, 0);
            let mut parts = detector.crossable(volume as usize, place as usize);
            // A portal that is all beside its volume has no patch to cross, but still has its frame.
            let is_beside = parts.is_empty();
            parts.extend(is_beside.then(|| (0, surface.masks[0].shape)));
            for (mask, part) in parts {
                let (shape, mut sizes) = (part.name(), [0.0; 8]);
                let known = OUTLINES.iter().find(|(name, _)| *name == shape);
                sizes.iter_mut().zip(part.parameters()).for_each(|(to, from)| *to = *from);
                patches.push(Patch {
                    transform: surface.transform.squared_up(),
                    sizes,
                    outline: known.ok_or(ValidationError::Shape { surface: index, shape })?.1,
                    surface: index,
                    outward,
                    ends_world: (outward != 0 && surface.masks[mask].neighbour.is_none()).into(),
                });
                let (kind, neighbour) = (surface.kind, surface.masks[mask].neighbour);
                let mask = (!is_beside).then_some(mask as u32);
                labels.push(Label { mask, volume, kind, neighbour });
            }
            surfaces.push((volume, first..patches.len() as u32));
        }
        let crossable = (0..).zip(&patches).filter(|&(index, patch)| {
            labels[index as usize].mask.is_some() && can_be_crossed(patch)
        });
        let mut leaves: Vec<Node> = crossable.map(|(index, patch)| leaf(index, patch)).collect();
        let mut nodes = Vec::new();
        grow(&mut nodes, &mut leaves);
        Ok(Self { detector: detector.clone(), patches, nodes, labels, surfaces })
    }

    /// A distance from the origin that no mask reaches, in mm.
    pub fn reach(&self) -> f64 {
        let farthest =
            |world: &Node| norm(Vector3::from_fn(|i, _| world.high[i].max(-world.low[i])));
        self.nodes.first().map_or(0.0, farthest)
    }

    /// The surface with this index, and its volume's index. Panics if there is none.
    pub fn surface(&self, index: u32) -> (u32, &Surface) {
        let volume = self.surfaces[index as usize].0;
        let place = index - self.detector.surface_index(volume as usize, 0);
        (volume, &self.detector.volumes()[volume as usize].surfaces[place as usize])
    }

    /// The indices of a surface's patches.
    pub fn patches_of(&self, surface: u32) -> Range<u32> {
        self.surfaces[surface as usize].1.clone()
    }

    /// The crossings from the path `from` to the helix's end, in order, scanned on this thread.
    pub fn scan(&self, helix: &Helix, from: f64, stops: bool) -> Vec<TrueCrossing> {
        let (tree, mut roots) =
            (Tree { nodes: View::new(&self.nodes), patches: View::new(&self.patches) }, Vec::new());
        tree.scan(helix, from, stops, |root| roots.push(root));
        self.in_order(helix, roots)
    }

    /// The crossings of one surface between two paths, in order.
    pub fn scan_surface(&self, helix: &Helix, surface: u32, span: [f64; 2]) -> Vec<TrueCrossing> {
        let mut roots = Vec::new();
        for index in self.patches_of(surface) {
            let patch = &self.patches[index as usize];
            if self.labels[index as usize].mask.is_some() && can_be_crossed(patch) {
                patch.crossings(helix, span, |path, rises| {
                    roots.push(Root { path, patch: index, rise: if rises { 1 } else { -1 } });
                });
            }
        }
        self.in_order(helix, roots)
    }

    /// Sorts roots along the helix. Where two masks of a surface hold one, the first mask wins.
    pub fn in_order(&self, helix: &Helix, mut roots: Vec<Root>) -> Vec<TrueCrossing> {
        roots.sort_unstable_by(|a, b| a.path.total_cmp(&b.path).then(a.patch.cmp(&b.patch)));
        let mut crossings: Vec<TrueCrossing> = Vec::with_capacity(roots.len());
        for root in roots {
            let new = self.crossing(helix, root);
            let mut recent =
                crossings.iter_mut().rev().take_while(|old| new.path - old.path < SAME_ROOT);
            match recent.find(|old| {
                old.surface == new.surface
                    && (old.mask != new.mask
                        || old.passage == new.passage && new.kind == SurfaceKind::Portal)
            }) {
                Some(old) => {
                    (old.mask, old.neighbour) =
                        (old.mask, old.neighbour).min((new.mask, new.neighbour))
                }
                None => crossings.push(new),
            }
        }
        crossings
    }

    pub fn crossing(&self, helix: &Helix, root: Root) -> TrueCrossing {
        let (patch, label) =
            (&self.patches[root.patch as usize], &self.labels[root.patch as usize]);
        // This has the processor's fused multiply-add, where other host code calls the library's.
        let (point, slope) = out_of_line!({
            let point = helix.at(root.path);
            let lever =
                if patch.is_wire() { norm(patch.square_part(point.direction)) } else { 1.0 };
            (point, patch.level(&point).slope / lever)
        });
        TrueCrossing {
            surface: patch.surface,
            mask: label.mask.unwrap_or(0),
            volume: label.volume,
            kind: label.kind,
            passage: match patch.outward * root.rise {
                0 => Passage::Hit,
                1 => Passage::Leaving,
                _ => Passage::Entering,
            },
            neighbour: label.neighbour,
            path: root.path,
            position: point.position,
            direction: point.direction,
            steepness: slope.abs().min(1.0),
        }
    }

    /// The volume that holds a point: the one that a ray from it leaves more often than it enters.
    pub fn volume_at(&self, point: Vector3<f64>) -> Option<u32> {
        let world = self.nodes.first()?;
        let reach =
            (0..3).map(|i| (world.low[i] - point[i]).abs() + (world.high[i] - point[i]).abs());
        let askew = unit(Vector3::new(0.577, -0.618, 0.534));
        let mut balances = BTreeMap::new();
        for crossing in
            self.scan(&Helix::new(point, askew, Vector3::zeros(), reach.sum()), 0.0, false)
        {
            *balances.entry(crossing.volume).or_insert(0) +=
                i32::from(crossing.passage == Passage::Leaving)
                    - i32::from(crossing.passage == Passage::Entering);
        }
        balances.into_iter().find(|&(_, balance)| balance > 0).map(|(volume, _)| volume)
    }
}

fn can_be_crossed(patch: &Patch) -> bool {
    patch.outline != CYLINDER || patch.sizes[0] > 0.0
}

/// [`Patch::outward`] for each surface of a volume.
fn outward_sides(detector: &Detector, index: usize) -> Vec<i32> {
    let volume = &detector.volumes()[index];
    let mut sides = vec![0; volume.surfaces.len()];
    match &detector.enclosures()[index] {
        Enclosure::Tube { faces, .. } => {
            for (face, places) in faces.iter().enumerate() {
                for &place in places {
                    let flipped = volume.surfaces[place].transform.z_axis.z < 0.0;
                    sides[place] = if (face % 2 == 1) != flipped { 1 } else { -1 };
                }
            }
        }
        Enclosure::Walled { outward, .. } => {
            volume.portals().zip(outward).for_each(|((place, _), &side)| sides[place] = side);
        }
        other => unreachable!("navray-geometry has this crate's version, and no {other:?}"),
    }
    sides
}

fn leaf(index: u32, patch: &Patch) -> Node {
    let ([a, b, c, _, _, shift_x, shift_y, _], transform) = (patch.sizes, &patch.transform);
    let far_arc = b + shift_x.hypot(shift_y);
    // Half of x and of y, the ends in z, and the least distance from the local z axis.
    let (half_x, half_y, z, hole) = match patch.outline {
        RECTANGLE => (a, b, [0.0; 2], 0.0),
        TRAPEZOID => (a.max(b), c, [0.0; 2], 0.0),
        RING => (b, b, [0.0; 2], a),
        ANNULUS => (far_arc, far_arc, [0.0; 2], 0.0),
        QUADRILATERAL => {
            let farthest = |first| {
                patch.sizes.iter().skip(first).step_by(2).fold(0.0, |most, it| it.abs().max(most))
            };
            (farthest(0), farthest(1), [0.0; 2], 0.0)
        }
        CYLINDER => (a, a, [b, c], a),
        _ => (a, a, [-b, b], 0.0),
    };
    let centre = transform.to_global(Vector3::z() * 0.5 * (z[0] + z[1]));
    let half = transform.x_axis.abs() * half_x
        + transform.y_axis.abs() * half_y
        + transform.z_axis.abs() * 0.5 * (z[1] - z[0]);
    let coaxial = perp(transform.origin) == 0.0 && perp(transform.z_axis) == 0.0;
    let radii = match patch.outline {
        RING | CYLINDER if coaxial => [hole, half_x],
        _ => [perp(centre) - perp(half), perp(centre) + perp(half)],
    };
    let (low, high) = ((centre - half).push(radii[0]), (centre + half).push(radii[1]));
    Node { low: low.into(), high: high.into(), skip: NONE, patch: index, spare: [0; 2] }
}

/// Appends the tree over some leaves, halving them along the range in which their middles differ
/// most. A few large ones, such as portals among modules, get a branch of their own: each would
/// widen every box above it.
fn grow(nodes: &mut Vec<Node>, leaves: &mut [Node]) {
    let Some(&(mut node)) = leaves.first() else { return };
    let place = nodes.len();
    nodes.push(node);
    if leaves.len() > 1 {
        let middle = |leaf: &Node, i: usize| leaf.low[i] + leaf.high[i];
        let mut spreads = [0.0; 4];
        for i in 0..4 {
            let (mut least, mut most) = (f64::INFINITY, -f64::INFINITY);
            for leaf in &*leaves {
                (node.low[i], node.high[i]) =
                    (node.low[i].min(leaf.low[i]), node.high[i].max(leaf.high[i]));
                (least, most) = (least.min(middle(leaf, i)), most.max(middle(leaf, i)));
            }
            spreads[i] = most - least;
        }
        let widest = (0..4).max_by(|&i, &j| spreads[i].total_cmp(&spreads[j])).unwrap_or(0);
        let width = |node: &Node| (0..3).map(|i| node.high[i] - node.low[i]).sum::<f64>();
        let is_large = |leaf: &Node| width(leaf) > 0.25 * width(&node);
        let mut split = leaves.iter().filter(|leaf| is_large(leaf)).count();
        if split > 0 && 2 * split < leaves.len() {
            leaves.sort_by_key(|leaf| !is_large(leaf));
        } else {
            leaves.sort_by(|a, b| middle(a, widest).total_cmp(&middle(b, widest)));
            split = leaves.len() / 2;
        }
        let (first, second) = leaves.split_at_mut(split);
        grow(nodes, first);
        grow(nodes, second);
        node.patch = NONE;
    }
    nodes[place] = Node { skip: nodes.len() as u32, ..node };
}
