//! Compiles solids into programs.

use std::collections::HashMap;
use std::sync::Arc;

use navray_core::algebra::{Vector3, cast, cross, norm};
use navray_core::{Pod, Real, View, bytemuck};
use navray_device::{Arena, ArenaBuilder, Section};
use navray_geometry::flat::NONE;

use crate::host::bvh::forest::Forest;
use crate::host::solid::Solid;
use crate::host::solid::check::SolidError;
use crate::host::solid::placing::Placing;
use crate::host::solid::profile;
use crate::host::solid::region::{Form, Primitive, Region};
use crate::kernel::bounds::Bounds;
use crate::kernel::bvh::node::Node;
use crate::kernel::csg::flat::{Cuboid, Guard, Plane};
use crate::kernel::csg::frame::Frame;
use crate::kernel::csg::mesh::{Facet, MeshScale, WINDOW_EPSILONS};
use crate::kernel::csg::profile::{Band, Edge};
use crate::kernel::csg::program::{Op, flag, kind, stack_size};
use crate::kernel::csg::{SolidRef, Solids};

/// A guard costs about as much as one op, so fewer than this go without.
const LEAST_GUARDED_OPS: usize = 4;

/// The programs of many solids, on the host.
#[derive(Clone, Debug, Default)]
pub struct SolidTable<R: Real> {
    ops: Vec<Op<R>>,
    planes: Vec<Plane<R>>,
    frames: Vec<Frame<R>>,
    forest: Forest,
    facets: Vec<Facet<R>>,
    bands: Vec<Band<R>>,
    edges: Vec<Edge<R>>,
    /// These two go by address, and keep each solid alive so that no other gets it.
    solids: HashMap<usize, (Arc<Solid>, SolidRef)>,
    meshes: HashMap<usize, (Arc<Solid>, Op<R>)>,
    rare: bool,
}

/// Where a [`SolidTable`] lies in an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub struct SolidSections<R: Real> {
    ops: Section<Op<R>>,
    planes: Section<Plane<R>>,
    frames: Section<Frame<R>>,
    nodes: Section<Node>,
    facets: Section<Facet<R>>,
    bands: Section<Band<R>>,
    edges: Section<Edge<R>>,
}

impl<R: Real> SolidSections<R> {
    /// The table on the arena's device.
    pub fn view<'a>(&self, arena: &'a Arena) -> Solids<'a, R> {
        Solids {
            ops: arena.view(self.ops),
            planes: arena.view(self.planes),
            frames: arena.view(self.frames),
            nodes: arena.view(self.nodes),
            facets: arena.view(self.facets),
            bands: arena.view(self.bands),
            edges: arena.view(self.edges),
        }
    }
}

impl<R: Real> SolidTable<R> {
    /// Whether no distance from this solid's faces comes out too long, as a stretched part's can.
    pub(crate) fn never_overstates(&self, solid: SolidRef) -> bool {
        self.program(solid).iter().filter_map(|op| self.frames.get(op.frame as usize)).all(
            |frame| {
                let [x_axis, y_axis, z_axis] = frame.rows;
                navray_geometry::Transform { origin: frame.origin, x_axis, y_axis, z_axis }
                    .is_rigid()
            },
        )
    }

    /// The [`kind`] of a solid that is one primitive in its own frame.
    pub(crate) fn lone_kind(&self, solid: SolidRef) -> Option<u32> {
        let [op] = self.program(solid) else { return None };
        (op.frame == NONE && !op.has(flag::NEGATE)).then_some(op.kind())
    }

    /// Roughly how many boxes a query of this solid costs.
    pub(crate) fn cost(&self, solid: SolidRef) -> usize {
        let cost = |op: &Op<R>| match op.kind() {
            kind::PROFILE => 8,
            kind::MESH => 50,
            _ => 1,
        };
        self.program(solid).iter().map(cost).sum()
    }

    /// What kind each step of its program is, and how that is joined.
    pub(crate) fn codes(&self, solid: SolidRef) -> impl Iterator<Item = u32> {
        self.program(solid).iter().map(|op| op.code)
    }

    fn program(&self, solid: SolidRef) -> &[Op<R>] {
        &self.ops[solid.first_op as usize..solid.end_op as usize]
    }

    /// Adds a solid, unless this very one is there already. Fails as [`Solid::check`] does.
    pub fn add(&mut self, solid: &Arc<Solid>) -> Result<SolidRef, SolidError> {
        let address = Arc::as_ptr(solid).addr();
        if let Some(&(_, known)) = self.solids.get(&address) {
            return Ok(known);
        }
        solid.check()?;
        let region = Region::of(solid)?;
        if region.stack > stack_size(true) {
            return Err(SolidError::new(solid, "its parts are joined in too intricate a way"));
        }
        self.rare |= region.stack > stack_size(false);
        let first_op = self.ops.len() as u32;
        self.emit(&region, false, Start::First(0));
        let added = SolidRef { first_op, end_op: self.ops.len() as u32 };
        self.solids.insert(address, (solid.clone(), added));
        Ok(added)
    }

    /// Whether any solid needs the queries with `RARE` true.
    pub fn has_rare(&self) -> bool {
        self.rare
    }

    /// The table, for queries on the host.
    pub fn view(&self) -> Solids<'_, R> {
        Solids {
            ops: View::new(&self.ops),
            planes: View::new(&self.planes),
            frames: View::new(&self.frames),
            nodes: View::new(self.forest.nodes()),
            facets: View::new(&self.facets),
            bands: View::new(&self.bands),
            edges: View::new(&self.edges),
        }
    }

    /// Adds the table to an arena.
    pub fn push(&self, arena: &mut ArenaBuilder) -> SolidSections<R> {
        SolidSections {
            ops: arena.push(&self.ops),
            planes: arena.push(&self.planes),
            frames: arena.push(&self.frames),
            nodes: arena.push(self.forest.nodes()),
            facets: arena.push(&self.facets),
            bands: arena.push(&self.bands),
            edges: arena.push(&self.edges),
        }
    }

    /// Appends the ops of a region, or of its complement if `negate`.
    fn emit(&mut self, region: &Region, negate: bool, start: Start) {
        let negate = negate != region.negated;
        match (&region.form, start) {
            (Form::Primitive(primitive, placing), _) => {
                self.primitive(primitive, placing.as_deref(), start.flags() | negation(negate));
            }
            (Form::All(_), Start::Join(flags)) => {
                self.emit(region, negate != region.negated, Start::First(flag::PUSH));
                self.ops.push(op(kind::POP | flags, &[0.0]));
            }
            (Form::All(members), Start::First(_)) => self.members(members, negate, start),
        }
    }

    /// Appends the intersection of regions, or the union of their complements if `negate`. Those
    /// that are holes go under a tree of guards.
    fn members(&mut self, members: &[Region], negate: bool, mut start: Start) {
        let join = Start::Join(if negate { 0 } else { flag::INTERSECT });
        let mut holes = Vec::new();
        for member in members {
            if member.is_hole() && matches!(start, Start::Join(_)) {
                holes.push(member);
            } else {
                self.holes(&mut [member], negate, start);
                start = join;
            }
        }
        self.holes(&mut holes, negate, join);
    }

    fn holes(&mut self, holes: &mut [&Region], negate: bool, start: Start) {
        let guard = self.ops.len();
        let size: usize = holes.iter().map(|hole| hole.primitives).sum();
        let guarded = size >= LEAST_GUARDED_OPS && holes.iter().all(|hole| hole.is_hole());
        if guarded {
            let bounds = holes.iter().fold(Bounds::EMPTY, |all, hole| all.union(hole.outside));
            self.guard(bounds, start.flags() | negation(!negate));
        }
        if holes.len() > 1 {
            let axis = Bounds::around(holes.iter().map(|hole| hole.outside.centre())).size().imax();
            holes.sort_by(|a, b| a.outside.centre()[axis].total_cmp(&b.outside.centre()[axis]));
            let (low, high) = holes.split_at_mut(holes.len() / 2);
            self.holes(low, negate, start);
            self.holes(high, negate, start);
        } else if let [hole] = holes {
            self.emit(hole, negate, start);
        }
        if guarded {
            self.ops[guard].count = (self.ops.len() - guard - 1) as u32;
        }
    }

    fn guard(&mut self, bounds: Bounds, flags: u32) {
        // So wide a margin keeps a guard from being taken for a face.
        let margin = 0.01 * bounds.size().max() + 256.0 * R::EPSILON.to_f64() * bounds.reach();
        let Bounds { low, high } = bounds.grown(margin);
        self.ops.push(op(kind::GUARD | flags, &Guard { cuboid: Cuboid { low, high }, margin }));
    }

    fn primitive(&mut self, primitive: &Primitive, placing: Option<&Placing>, flags: u32) {
        let mut op = match primitive {
            Primitive::Box(cuboid) => op(kind::BOX, cuboid),
            Primitive::Quadric(quadric) => {
                op(kind::QUADRIC | if quadric.is_round_cone() { flag::CONE } else { 0 }, quadric)
            }
            Primitive::Planes(planes) => {
                let (first, count) = (self.planes.len() as u32, planes.len() as u32);
                let narrow = |plane: &Plane<f64>| Plane {
                    normal: cast(plane.normal),
                    offset: R::of(plane.offset),
                };
                self.planes.extend(planes.iter().map(narrow));
                Op { first, count, ..op(kind::PLANES, &[0.0]) }
            }
            Primitive::Torus(torus) => op(kind::TORUS, torus),
            Primitive::Twisted(twisted) => op(kind::TWISTED, twisted),
            Primitive::Helicoid(helicoid) => op(kind::HELICOID, helicoid),
            Primitive::Profile(chain) => {
                let (first, (edges, bands)) = (self.edges.len() as u32, profile::packed(chain));
                self.edges.extend(narrowed::<R, Edge<R>>(bytemuck::cast_slice(&edges)));
                self.bands.extend(narrowed::<R, Band<R>>(bytemuck::cast_slice(&bands)));
                Op { first, count: edges.len() as u32, ..op(kind::PROFILE, &[0.0]) }
            }
            Primitive::Mesh(solid) => self.mesh(solid),
        };
        self.rare |= op.kind() >= kind::TORUS;
        op.code |= flags;
        if let Some(placing) = placing {
            op.frame = self.frames.len() as u32;
            self.frames
                .push(Frame { origin: cast(placing.origin), rows: placing.rows().map(cast) });
        }
        self.ops.push(op);
    }

    fn mesh(&mut self, solid: &Arc<Solid>) -> Op<R> {
        let address = Arc::as_ptr(solid).addr();
        if let Some(&(_, known)) = self.meshes.get(&address) {
            return known;
        }
        let corners = outward_corners(solid);
        let boxes: Vec<_> = corners.iter().map(|&corners| Bounds::around(corners)).collect();
        let (tree, first) = (self.forest.add(&boxes, 4), self.facets.len() as u32);
        self.facets.extend(tree.order.iter().map(|&index| {
            let [a, b, c] = corners[index as usize];
            let area = cross(b - a, c - a);
            let normal = if norm(area) > 0.0 { area / norm(area) } else { Vector3::z() };
            Facet { corners: [a, b, c].map(cast), normal: cast(normal) }
        }));
        let bounds = boxes.into_iter().fold(Bounds::EMPTY, Bounds::union);
        let sight = bounds.size().max() / (corners.len() as f64).sqrt();
        let window =
            if is_one_shell(solid) { WINDOW_EPSILONS * R::EPSILON.to_f64() } else { f64::INFINITY };
        let scale =
            MeshScale { reach: bounds.reach(), sight: sight.max(1e-3 * bounds.reach()), window };
        let op = Op { first, count: tree.root, ..op(kind::MESH, &scale) };
        self.meshes.insert(address, (solid.clone(), op));
        op
    }
}

/// The triangles of a tessellated solid. Geant4 warns of one that is inside out, and goes on.
pub(crate) fn outward_corners(solid: &Solid) -> Vec<[Vector3<f64>; 3]> {
    let Solid::Tessellated { vertices, triangles } = solid else {
        unreachable!("only tessellated solids become meshes");
    };
    let mut corners: Vec<[Vector3<f64>; 3]> =
        triangles.iter().map(|corners| corners.map(|i| vertices[i as usize])).collect();
    if corners.iter().map(|&[a, b, c]| cross(b - a, c - a).dot(&a)).sum::<f64>() < 0.0 {
        corners.iter_mut().for_each(|corners| corners.swap(1, 2));
    }
    corners
}

/// Whether all triangles of a tessellated solid hang together by their corners.
fn is_one_shell(solid: &Solid) -> bool {
    let Solid::Tessellated { vertices, triangles } = solid else { return false };
    let mut parents: Vec<u32> = (0..vertices.len() as u32).collect();
    let root = |parents: &mut [u32], mut vertex: u32| {
        while parents[vertex as usize] != vertex {
            let above = parents[parents[vertex as usize] as usize];
            (parents[vertex as usize], vertex) = (above, above);
        }
        vertex
    };
    for &[a, b, c] in triangles {
        let [a, b, c] = [a, b, c].map(|corner| root(&mut parents, corner));
        (parents[b as usize], parents[c as usize]) = (a, a);
    }
    let mut roots = triangles.iter().map(|corners| root(&mut parents, corners[0]));
    roots.next().is_some_and(|first| roots.all(|other| other == first))
}

/// Records that are made of `R`s alone, from their numbers in `f64`.
fn narrowed<R: Real, T: Pod>(numbers: &[f64]) -> Vec<T> {
    let mut records = vec![T::zeroed(); numbers.len() * size_of::<R>() / size_of::<T>()];
    for (narrow, &wide) in bytemuck::cast_slice_mut(&mut records).iter_mut().zip(numbers) {
        *narrow = R::of(wide);
    }
    records
}

/// How the ops of a region meet the result so far; each holds the flags that do it.
#[derive(Clone, Copy)]
enum Start {
    /// There is none, or it is put aside.
    First(u32),
    Join(u32),
}

impl Start {
    fn flags(self) -> u32 {
        let (Self::First(flags) | Self::Join(flags)) = self;
        flags
    }
}

fn negation(negate: bool) -> u32 {
    if negate { flag::NEGATE } else { 0 }
}

/// An op that holds a record of `f64`s, in its own precision.
fn op<R: Real>(code: u32, shape: &impl Pod) -> Op<R> {
    let wide: &[f64] = bytemuck::cast_slice(std::slice::from_ref(shape));
    let numbers = std::array::from_fn(|i| wide.get(i).map_or(R::ZERO, |&number| R::of(number)));
    Op { code, frame: NONE, first: 0, count: 0, numbers }
}
