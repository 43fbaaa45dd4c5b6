//! Rules out the masks that a helix cannot reach, by a tree of boxes.
//!
//! An arc of length L and curvature k stays within kL²/8 of the point that is the same fraction of
//! the way along its chord. So it can cross a mask only over the fractions for which the chord is
//! in the mask's box, widened by that much.

use navray_core::algebra::{Vector3, add_scaled, perp, perp_squared};
use navray_core::{DeviceCopy, Real, Record, View};
use navray_geometry::flat::NONE;

use super::helix::Helix;
use super::patch::Patch;

/// How far an arc may stray from its chord, in mm. Longer arcs are fewer, but meet more boxes.
const SAG: f64 = 2.0;
/// Far more than rounding, in mm.
const PADDING: f64 = 1e-4;
/// A scan goes this many mm past the world's edge, to find any portal that lies in it.
pub const OVERRUN: f64 = 1e-3;

/// Ranges that hold some masks.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Node {
    /// The least x, y, z and distance from the z axis.
    pub low: [f64; 4],
    /// The greatest.
    pub high: [f64; 4],
    /// Its children come right after it, and this is the first node after them.
    pub skip: u32,
    /// A leaf's patch, or [`NONE`].
    pub patch: u32,
    pub spare: [u32; 2],
}

/// One crossing of a helix.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub struct Root {
    pub path: f64,
    pub patch: u32,
    /// 1 if the patch's level rises, or else -1.
    pub rise: i32,
}

/// A detector's masks, and the tree over them.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct Tree<'a> {
    pub nodes: View<'a, Node>,
    pub patches: View<'a, Patch>,
}

impl Tree<'_> {
    /// Calls `found` for each crossing from the path `from` to the helix's end, in no set order.
    /// With `stops`, it gives up soon after the helix leaves the world.
    #[inline(always)]
    pub fn scan(&self, helix: &Helix, from: f64, stops: bool, mut found: impl FnMut(Root)) {
        let curvature = helix.curvature();
        let (arc, mut end) = ((8.0 * SAG / curvature).sqrt(), helix.end);
        let (mut from, mut start) = (from, helix.at(from).position);
        while from < end {
            let to = (from + arc).min(end);
            let (length, finish) = (to - from, helix.at(to).position);
            let chord = Chord::new(start, finish, 0.125 * curvature * length * length + PADDING);
            let mut index = 0;
            while let Some(node) = self.nodes.get(index) {
                let [enters, leaves] = chord.within(&node);
                index = if enters <= leaves { index + 1 } else { node.skip };
                if !(enters <= leaves) || node.patch == NONE {
                    continue;
                }
                // Two arcs must agree to the bit on where they meet, or a root there could be lost.
                let last = if leaves < 1.0 { leaves.mul_add(length, from) } else { to };
                let patch = self.patches.at(node.patch);
                patch.crossings(
                    helix,
                    [enters.mul_add(length, from), last],
                    #[inline(always)]
                    |path, rises| {
                        let rise = if rises { 1 } else { -1 };
                        if stops && patch.ends_world == 1 && rise == patch.outward {
                            end = end.min(path + OVERRUN);
                        }
                        found(Root { path, patch: node.patch, rise });
                    },
                );
            }
            (from, start) = (to, finish);
        }
    }
}

struct Chord {
    start: [f64; 3],
    inverse_run: [f64; 3],
    /// The arc's least and greatest distance from the z axis.
    radii: [f64; 2],
    sag: f64,
}

impl Chord {
    #[inline(always)]
    fn new(start: Vector3<f64>, finish: Vector3<f64>, sag: f64) -> Self {
        let run = finish - start;
        let toward_axis = -start.x.mul_add(run.x, start.y * run.y) / perp_squared(run);
        let nearest = add_scaled(start, Real::clamp(toward_axis, 0.0, 1.0), run);
        let mut inverse_run = [0.0; 3];
        for i in 0..3 {
            inverse_run[i] = Real::clamp(1.0 / run[i], -1e200, 1e200);
        }
        let radii = [perp(nearest) - sag, perp(start).max(perp(finish)) + sag];
        Self { start: start.into(), inverse_run, radii, sag }
    }

    /// The fractions between which the arc may be in the node; the first is greater if there are none.
    #[inline(always)]
    fn within(&self, node: &Node) -> [f64; 2] {
        let apart = node.low[3] > self.radii[1] || node.high[3] < self.radii[0];
        let (mut enters, mut leaves) = (0.0, if apart { -1.0 } else { 1.0 });
        for i in 0..3 {
            let a = (node.low[i] - self.sag - self.start[i]) * self.inverse_run[i];
            let b = (node.high[i] + self.sag - self.start[i]) * self.inverse_run[i];
            (enters, leaves) =
                (Real::max(Real::min(a, b), enters), Real::min(Real::max(a, b), leaves));
        }
        [enters, leaves]
    }
}
