//! Closes a mesh that has corners which nearly coincide, T-joints, or triangles that face inwards.

use std::collections::{BTreeSet, HashMap};

use navray_core::algebra::{Vector3, norm};

use crate::host::bvh::boxes::BoxTree;
use crate::kernel::bounds::Bounds;

/// The widths of crack that are tried in turn, as shares of the largest coordinate. The last is
/// that of coordinates which were written with six digits.
const WIDTHS: [f64; 4] = [1e-14, 1e-10, 2e-7, 1e-5];
/// For each open edge, this many corners may be tried. A mesh that needs more stays open.
const TRIES_PER_EDGE: usize = 1000;

type Edge = [u32; 2];

/// What had to be done to close a mesh.
#[derive(Default)]
pub struct Repairs {
    /// The widest crack, in mm.
    pub crack: f64,
    /// Whether some triangles faced the other way than their neighbours.
    pub has_turned: bool,
}

/// Repairs a mesh whose vertices are distinct. One that is closed, or has a true hole, is left alone.
pub fn repair(vertices: &[Vector3<f64>], triangles: &mut Vec<[u32; 3]>) -> Repairs {
    let reach = Bounds::around(vertices.iter().copied()).reach();
    if open_edges(triangles).is_empty() || !(reach < 1e15) {
        return Repairs::default();
    }
    for share in WIDTHS {
        let width = (share * reach).max(1e-9);
        let mut mesh = Repair { vertices, triangles: triangles.clone(), width, widest: 0.0 };
        if mesh.weld().and_then(|()| mesh.split()).is_none() {
            break;
        }
        let has_turned = !open_edges(&mesh.triangles).is_empty();
        if has_turned {
            orient(&mut mesh.triangles);
        }
        if open_edges(&mesh.triangles).is_empty() {
            *triangles = mesh.triangles;
            return Repairs { crack: mesh.widest, has_turned };
        }
    }
    Repairs::default()
}

/// Turns the triangles of each connected part to face as most of them do.
fn orient(triangles: &mut [[u32; 3]]) {
    let mut users = HashMap::<Edge, Vec<(usize, bool)>>::new();
    for (index, &triangle) in triangles.iter().enumerate() {
        for [from, to] in edges(triangle) {
            users.entry([from.min(to), from.max(to)]).or_default().push((index, from < to));
        }
    }
    let mut is_seen = vec![false; triangles.len()];
    for first in 0..triangles.len() {
        if std::mem::replace(&mut is_seen[first], true) {
            continue;
        }
        // Each triangle of the piece, and whether it faces against the first.
        let (mut piece, mut next) = (vec![(first, false)], 0);
        while let Some(&(index, is_against)) = piece.get(next) {
            for [from, to] in edges(triangles[index]) {
                let [one, other] = users[&[from.min(to), from.max(to)]][..] else { continue };
                let neighbour = if one.0 == index { other.0 } else { one.0 };
                if !std::mem::replace(&mut is_seen[neighbour], true) {
                    piece.push((neighbour, is_against != (one.1 == other.1)));
                }
            }
            next += 1;
        }
        let most = 2 * piece.iter().filter(|it| it.1).count() > piece.len();
        piece.iter().filter(|it| it.1 != most).for_each(|it| triangles[it.0].swap(1, 2));
    }
}

fn edges([a, b, c]: [u32; 3]) -> [Edge; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The edges that are run more often one way than the other, each with its lesser vertex first.
fn open_edges(triangles: &[[u32; 3]]) -> Vec<Edge> {
    let mut excess = HashMap::<Edge, i32>::new();
    for [from, to] in triangles.iter().copied().flat_map(edges) {
        *excess.entry([from.min(to), from.max(to)]).or_default() += to.cmp(&from) as i32;
    }
    let mut open: Vec<_> = excess.into_iter().filter(|it| it.1 != 0).map(|it| it.0).collect();
    open.sort_unstable();
    open
}

struct Repair<'a> {
    vertices: &'a [Vector3<f64>],
    triangles: Vec<[u32; 3]>,
    width: f64,
    widest: f64,
}

impl Repair<'_> {
    fn at(&self, vertex: u32) -> Vector3<f64> {
        self.vertices[vertex as usize]
    }

    /// The ends of these edges, with a tree of them.
    fn corners(&self, edges: &[Edge]) -> (Vec<u32>, BoxTree) {
        let corners = Vec::from_iter(BTreeSet::from_iter(edges.iter().flatten().copied()));
        let boxes =
            corners.iter().map(|&corner| Bounds::around([self.at(corner)]).grown(self.width));
        let tree = BoxTree::new(&boxes.collect::<Vec<_>>());
        (corners, tree)
    }

    /// Moves each open corner onto an earlier one that is near it. `None` if that takes too long.
    fn weld(&mut self) -> Option<()> {
        let open = open_edges(&self.triangles);
        let (corners, tree) = self.corners(&open);
        let (mut moved, mut tries) = (HashMap::new(), TRIES_PER_EDGE * open.len());
        for &kept in &corners {
            if moved.contains_key(&kept) {
                continue;
            }
            for other in tree.meeting(Bounds::around([self.at(kept)])).map(|index| corners[index]) {
                tries = tries.checked_sub(1)?;
                let gap = norm(self.at(other) - self.at(kept));
                if other > kept && gap <= self.width {
                    moved.entry(other).or_insert(kept);
                    self.widest = self.widest.max(gap);
                }
            }
        }
        for corner in self.triangles.iter_mut().flatten() {
            *corner = *moved.get(corner).unwrap_or(corner);
        }
        self.triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
        Some(())
    }

    /// Cuts triangles at the open corners that lie on their open edges.
    fn split(&mut self) -> Option<()> {
        let open = open_edges(&self.triangles);
        let (corners, tree) = self.corners(&open);
        let (mut joints, mut tries) = (HashMap::new(), TRIES_PER_EDGE * open.len());
        for edge in open {
            let (from, way) = (self.at(edge[0]), self.at(edge[1]) - self.at(edge[0]));
            let mut found = Vec::new();
            for corner in tree.along(from, way).map(|index| corners[index]) {
                tries = tries.checked_sub(1)?;
                let share = (self.at(corner) - from).dot(&way) / way.dot(&way);
                let gap = norm(self.at(corner) - from - way * share);
                if !edge.contains(&corner) && 0.0 < share && share < 1.0 && gap <= self.width {
                    found.push((share, corner));
                    self.widest = self.widest.max(gap);
                }
            }
            found.sort_by(|a, b| a.0.total_cmp(&b.0));
            let inner = found.into_iter().map(|joint| joint.1);
            joints
                .insert(edge, Vec::from_iter([edge[0]].into_iter().chain(inner).chain([edge[1]])));
        }
        for triangle in std::mem::take(&mut self.triangles) {
            // Each piece has the edges of the triangle that are still to be cut.
            let mut pieces = vec![triangle];
            for [from, to] in edges(triangle) {
                let Some(chain) = joints.get(&[from.min(to), from.max(to)]) else { continue };
                let holder = pieces.iter().position(|&piece| edges(piece).contains(&[from, to]));
                let Some(piece) = holder.map(|index| pieces.swap_remove(index)) else { continue };
                let apex = piece.into_iter().find(|corner| ![from, to].contains(corner))?;
                let links = chain.windows(2).filter(|link| !link.contains(&apex));
                pieces.extend(links.map(|link| match from < to {
                    true => [link[0], link[1], apex],
                    false => [link[1], link[0], apex],
                }));
            }
            self.triangles.append(&mut pieces);
        }
        Some(())
    }
}
