//! Builds an assembly's trees and sends it to a device.

use std::collections::BinaryHeap;

use navray_core::algebra::{cast, norm_l1};
use navray_device::{Arena, ArenaBuilder, Device, DeviceError, Section};

use super::affine::Affine;
use super::assembly::{Assembly, Part};
use crate::host::bvh::forest::Forest;
use crate::host::bvh::split::half_area;
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::node::{LEAF, Node};
use crate::kernel::counter::TestCounter;
use crate::kernel::ids::SensorId;
use crate::kernel::mesh::AssemblyView;
use crate::kernel::mesh::records::{
    InstanceRecord, Sides, TriangleRecord, UpperLeaf, VertexRecord,
};
use crate::kernel::mesh::screen::Screen;
use crate::kernel::mesh::search::LEAF_TRIANGLES;

/// As a share of an instance's coordinates: 256 epsilons of `f64`.
const CLEARANCE: f64 = 1.0 / (1_u64 << 44) as f64;
/// Moving a ray into a mesh's frame and testing a screen there round by under 10 epsilons of the
/// sum of the origin's distance and the mesh's radius.
const SLACK_RATE: f64 = 12.0 * f32::EPSILON as f64;
/// A placed branch's box is that of its boxes this many levels down, which is tighter than its own.
const COVER_LEVELS: u32 = 4;
/// The most branches that are opened.
const MAX_OPENED: usize = 1024;

/// An [`Assembly`] on a device.
pub struct DeviceAssembly {
    arena: Arena,
    nodes: Section<Node>,
    upper_leaves: Section<UpperLeaf>,
    screens: Section<Screen>,
    instances: Section<InstanceRecord>,
    triangles: Section<TriangleRecord>,
    vertices: Section<VertexRecord>,
    kinds: Section<Sides>,
    root: u32,
}

impl DeviceAssembly {
    /// What kernels take.
    pub fn view(&self) -> AssemblyView<'_> {
        let arena = &self.arena;
        AssemblyView {
            nodes: arena.view(self.nodes),
            upper_leaves: arena.view(self.upper_leaves),
            screens: arena.view(self.screens),
            instances: arena.view(self.instances),
            triangles: arena.view(self.triangles),
            vertices: arena.view(self.vertices),
            kinds: arena.view(self.kinds),
            root: self.root,
            counter: TestCounter::OFF,
        }
    }

    /// The same on another device.
    pub fn copy_to(&self, device: &Device) -> Result<Self, DeviceError> {
        Ok(Self { arena: self.arena.copy_to(device)?, ..*self })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.arena.device()
    }

    /// The device memory that it takes.
    pub fn bytes(&self) -> usize {
        self.arena.bytes()
    }
}

impl Assembly {
    /// Builds its trees and copies it to `device`.
    pub fn upload(&self, device: &Device) -> Result<DeviceAssembly, DeviceError> {
        let mut packer = Packer::default();
        for part in self.parts().iter().filter(|part| !part.placements.is_empty()) {
            packer.add(part, self.kinds());
        }
        packer.open_large_branches();
        let boxes: Vec<_> = packer.branches.iter().map(|branch| branch.bounds).collect();
        let upper = packer.forest.add(&boxes, 1);
        let upper_leaves: Vec<_> =
            upper.order.iter().map(|&index| packer.branches[index as usize].upper_leaf).collect();

        let mut arena = ArenaBuilder::default();
        Ok(DeviceAssembly {
            nodes: arena.push(packer.forest.nodes()),
            upper_leaves: arena.push(&upper_leaves),
            screens: arena.push(&packer.screens),
            instances: arena.push(&packer.instances),
            triangles: arena.push(&packer.triangles),
            vertices: arena.push(&packer.vertices),
            kinds: arena.push(self.kinds()),
            root: upper.root,
            arena: arena.upload(device)?,
        })
    }
}

#[derive(Default)]
struct Packer {
    forest: Forest,
    screens: Vec<Screen>,
    triangles: Vec<TriangleRecord>,
    vertices: Vec<VertexRecord>,
    instances: Vec<InstanceRecord>,
    branches: Vec<Branch>,
    sensors: u32,
}

/// An item of the upper tree.
#[derive(Clone, Copy)]
struct Branch {
    upper_leaf: UpperLeaf,
    /// Places the centred mesh.
    frame: Affine,
    bounds: Bounds,
}

impl Packer {
    fn add(&mut self, part: &Part, kinds: &[Sides]) {
        let (mesh, bounds) = (&part.mesh, part.mesh.bounds());
        let centred = |triangle| mesh.corners(triangle).map(|corner| corner - bounds.centre());
        let boxes: Vec<_> =
            (0..mesh.triangles().len()).map(|at| Bounds::around(centred(at))).collect();
        let tree = self.forest.add(&boxes, LEAF_TRIANGLES);

        let (first_triangle, first_vertex) =
            (self.triangles.len() as u32, self.vertices.len() as u32);
        self.vertices
            .extend(mesh.vertices().iter().map(|&point| VertexRecord { point, padding: 0.0 }));
        for triangle in tree.order.iter().map(|&index| index as usize) {
            self.screens.push(Screen::new(centred(triangle)));
            self.triangles.push(TriangleRecord {
                vertices: mesh.triangles()[triangle].map(|index| first_vertex + index),
                kind: kinds.partition_point(|&kind| kind < part.sides_of(triangle)) as u32,
            });
        }

        let cover = self.cover(tree.root, COVER_LEVELS);
        for placement in &part.placements {
            let frame = Affine { origin: placement.apply(bounds.centre()), ..*placement };
            let (inverse, clearance) =
                (frame.inverse_rows(), CLEARANCE * placement.scale(bounds.reach()));
            let slack_rate = SLACK_RATE * frame.distortion();
            let exact_slack = clearance * inverse.map(norm_l1).iter().sum::<f64>();
            let upper_leaf = UpperLeaf {
                centre: frame.origin,
                slack: (slack_rate * norm_l1(bounds.size()) / 2.0 + exact_slack) as f32,
                slack_rate: slack_rate as f32,
                inverse: inverse.map(cast),
                root: tree.root,
                first_triangle,
                instance: self.instances.len() as u32,
            };
            self.branches.push(Branch { upper_leaf, frame, bounds: enclose(&frame, &cover) });
            self.instances.push(InstanceRecord {
                axes: placement.columns(),
                origin: placement.origin,
                clearance,
                sensor: if part.sensor { SensorId(self.sensors) } else { SensorId::NONE },
                mirrored: placement.mirrors().into(),
            });
            self.sensors += u32::from(part.sensor);
        }
    }

    /// Boxes that hold all below a node.
    fn cover(&self, node: u32, levels: u32) -> Vec<Bounds> {
        let children = self.forest.nodes()[node as usize].children();
        let below = |(link, bounds)| {
            if link < LEAF && levels > 1 { self.cover(link, levels - 1) } else { vec![bounds] }
        };
        children.flat_map(below).collect()
    }

    /// Replaces instances that are much larger than most by their branches, so that a ray among
    /// small things does not search a wall around them first: Benthin, Woop, Wald and Áfra's
    /// "partial re-braiding" (2017).
    fn open_large_branches(&mut self) {
        let area = |branch: &Branch| half_area(branch.bounds).to_bits();
        let mut largest: Vec<_> = self.branches.iter().map(area).zip(0..).collect();
        largest.sort_unstable();
        let Some(&(median, _)) = largest.get(largest.len().saturating_sub(1) / 2) else { return };
        let mut largest = BinaryHeap::from(largest);
        for _ in 0..MAX_OPENED {
            let Some((size, index)) = largest.pop() else { return };
            if f64::from_bits(size) <= 4.0 * f64::from_bits(median) {
                return;
            }
            let whole = self.branches[index];
            if whole.upper_leaf.root >= LEAF {
                continue;
            }
            let node = self.forest.nodes()[whole.upper_leaf.root as usize];
            for (slot, (root, bounds)) in node.children().enumerate() {
                let cover = if root < LEAF { self.cover(root, 2) } else { vec![bounds] };
                let branch = Branch {
                    upper_leaf: UpperLeaf { root, ..whole.upper_leaf },
                    bounds: enclose(&whole.frame, &cover),
                    ..whole
                };
                largest.push((area(&branch), if slot == 0 { index } else { self.branches.len() }));
                if slot == 0 { self.branches[index] = branch } else { self.branches.push(branch) }
            }
        }
    }
}

fn enclose(frame: &Affine, cover: &[Bounds]) -> Bounds {
    cover.iter().map(|&bounds| frame.enclose(bounds)).fold(Bounds::EMPTY, Bounds::union)
}
