//! Field maps as kernels see them: nodes on a grid, with linear interpolation between.

use core::hint::cold_path;

use navray_core::algebra::{Componentwise, Matrix3, Vector3, add_scaled, perp_squared};
use navray_core::bytemuck::cast;
use navray_core::grid::{Axis, Bounds, Cells};
use navray_core::lanes::{Integer, Lanewise, Mask, Number};
use navray_core::{DeviceCopy, Real, Record, View, either};

use super::Field;
use super::jump::{Departure, Level, StepStart};

/// What a map gives beyond its outermost nodes.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
pub enum Outside {
    /// The field at the nearest point of the map, so that it is continuous.
    Nearest,
    /// No field.
    Zero,
}

/// One node, which a GPU reads in one load in `f32`.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(crate) struct Node<R> {
    pub field: [R; 3],
    /// The longest step from near here that cannot miss a feature of the map, in mm.
    pub max_step: R,
}

navray_core::lanewise!(Node { field, max_step });

/// An axis whose edges are the nodes.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub(crate) struct NodeAxis<R: Real> {
    pub axis: Axis<R>,
    /// The first and the last node.
    pub span: [R; 2],
    /// How far apart two neighbours along it are stored.
    pub stride: u32,
}

/// A view of a map in x, y and z, or of Br, Bφ and Bz in r and z. It interpolates linearly along
/// each axis, and gives that function's exact gradient. On the z axis, a map in r has its field
/// along it.
///
/// With `EVEN`, the nodes of every axis are evenly spaced, and the kernel holds no search. With `BOX`,
/// the axes are x, y and z and the field has no jump at the edge, and the kernel holds no other case.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct MapView<'a, R: Real, const EVEN: bool = false, const BOX: bool = false> {
    pub(crate) nodes: View<'a, Node<R>>,
    pub(crate) edges: View<'a, R>,
    /// A map in r and z has them first and last.
    pub(crate) axes: [NodeAxis<R>; 3],
    /// The least of the nodes' longest steps, in mm.
    pub(crate) max_step: R,
    /// The greatest field, in tesla.
    pub(crate) strongest: R,
    pub(crate) outside: Outside,
    pub(crate) cylindrical: bool,
}

/// Where a coordinate lies along one axis.
#[derive(Clone, Copy)]
struct Place<N: Number> {
    /// What the node below adds to the index.
    offset: N::Integer,
    stride: u32,
    /// From 0 at the node below to 1 at the node above.
    fraction: N,
    /// The derivative of the fraction; 0 beyond the ends.
    rate: N,
}

/// The field at a point, and its derivatives along some axes. Callers pay only for what they use.
pub(crate) struct Sample<N, const AXES: usize> {
    pub field: Vector3<N>,
    pub slopes: [Vector3<N>; AXES],
    pub max_step: N,
}

#[inline(always)]
fn between<N: Number>(low: Vector3<N>, high: Vector3<N>, place: Place<N>) -> Vector3<N> {
    add_scaled(low, place.fraction, high.minus(low))
}

/// Turns components along r, φ and z into those along x, y and z.
#[inline(always)]
fn turn<N: Number>(local: Vector3<N>, cos: N, sin: N) -> Vector3<N> {
    Vector3::new(
        cos.mul_add(local.x, -(sin * local.y)),
        sin.mul_add(local.x, cos * local.y),
        local.z,
    )
}

impl<'a, R: Real, const EVEN: bool, const BOX: bool> MapView<'a, R, EVEN, BOX> {
    /// NaN counts as below the first node.
    #[inline(always)]
    fn place<N: Number<Scalar = R>>(&self, dimension: usize, value: N) -> Place<N> {
        let (NodeAxis { axis, stride, .. }, int) = (self.axes[dimension], N::Integer::splat);
        let cells = Cells::<N>::of(&axis);
        let position = cells.position(value);
        let mut cell = position.to_integer().within(int(0), cells.count - int(1));
        let (mut fraction, mut density) = (position - N::of_integer(cell), cells.density);
        if !(EVEN || axis.is_regular()) {
            cold_path();
            let (mut low, mut high) = (value, value);
            for lane in 0..N::LANES {
                let found = axis.with_bounds(Bounds::Closed).bin(value.lane(lane), self.edges);
                cell.set_lane(lane, found as i32);
                low.set_lane(lane, self.edge(&axis, found));
                high.set_lane(lane, self.edge(&axis, found + 1));
            }
            density = (high - low).moderate_recip();
            fraction = (value - low) * density;
        }
        let within = fraction.clamp(N::ZERO, N::ONE);
        let rate = N::select(within.equals(fraction), density, N::ZERO);
        let stride = if dimension == 2 { 1 } else { stride };
        Place { offset: cell * int(stride as i32), stride, fraction: within, rate }
    }

    /// As [`View::pairs_at`], for each lane. The last offset is the largest.
    #[inline(always)]
    fn corners<N: Number<Scalar = R>, const PAIRS: usize>(
        &self,
        first: N::Integer,
        offsets: [u32; PAIRS],
    ) -> [[Node<N>; 2]; PAIRS] {
        let mut corners = [[Node { field: [N::ZERO; 3], max_step: N::ZERO }; 2]; PAIRS];
        if const { N::LANES == 1 } {
            let pairs = self.nodes.pairs_at(first.lane(0) as u32, offsets);
            for pair in 0..PAIRS {
                corners[pair] = Lanewise::<N>::everywhere(&pairs[pair]);
            }
            return corners;
        }
        // Views of one length share their bounds checks.
        let cells = self.nodes.len() - offsets[PAIRS - 1] - 1;
        for pair in 0..PAIRS {
            for end in 0..2 {
                let nodes = self.nodes.slice(offsets[pair] + end..offsets[pair] + end + cells);
                let [x, y, z, max_step] = N::transposed(
                    #[inline(always)]
                    |lane| cast(nodes.at(first.lane(lane) as u32)),
                );
                corners[pair][end as usize] = Node { field: [x, y, z], max_step };
            }
        }
        corners
    }

    #[inline(always)]
    fn edge(&self, axis: &Axis<R>, node: u32) -> R {
        axis.edge(node.min(axis.cells()), self.edges)
    }

    /// Within the face of a cell along `u` and `v`, from its two pairs of nodes along `v`.
    #[inline(always)]
    fn patch<N: Number>(
        [[a, b], [c, d]]: [[Node<N>; 2]; 2],
        u: Place<N>,
        v: Place<N>,
    ) -> Sample<N, 2> {
        let max_step = a.max_step;
        let [a, b, c, d]: [Vector3<N>; 4] =
            [a.field.into(), b.field.into(), c.field.into(), d.field.into()];
        let (low, high) = (between(a, b, v), between(c, d, v));
        let slopes =
            [high.minus(low).times(u.rate), between(b.minus(a), d.minus(c), u).times(v.rate)];
        Sample { field: between(low, high, u), slopes, max_step }
    }

    /// The field of the nearest point of the map.
    #[inline(always)]
    pub(crate) fn nearest<N: Number<Scalar = R>>(&self, position: Vector3<N>) -> Sample<N, 3> {
        let z = self.place(2, position.z);
        if !BOX && self.cylindrical {
            return self.around_axis(position, z);
        }
        let (x, y) = (self.place(0, position.x), self.place(1, position.y));
        let offsets = [0, y.stride, x.stride, x.stride + y.stride];
        let [a, b, c, d] = self.corners::<N, 4>(x.offset + y.offset + z.offset, offsets);
        let (low, high) = (Self::patch([a, b], y, z), Self::patch([c, d], y, z));
        let slopes = [
            high.field.minus(low.field).times(x.rate),
            between(low.slopes[0], high.slopes[0], x),
            between(low.slopes[1], high.slopes[1], x),
        ];
        Sample { field: between(low.field, high.field, x), slopes, max_step: low.max_step }
    }

    #[inline(always)]
    fn around_axis<N: Number<Scalar = R>>(
        &self,
        position: Vector3<N>,
        z: Place<N>,
    ) -> Sample<N, 3> {
        let r = perp_squared(position).moderate_sqrt();
        let radial = self.place(0, r);
        let nodes = self.corners::<N, 2>(radial.offset + z.offset, [0, radial.stride]);
        let Sample { field, slopes: [along_r, along_z], max_step } = Self::patch(nodes, radial, z);
        let inverse_r = r.moderate_recip();
        let (x, y) = (position.x * inverse_r, position.y * inverse_r);
        // On the axis, the gradient is the limit from the side of positive x.
        let off_axis = r.above(N::of(1e-14));
        let [cos, sin] = N::select(off_axis, [x, y], [N::ONE, N::ZERO]);
        let over_r = N::select(off_axis, field.times(inverse_r), along_r);
        let outward = turn(along_r, cos, sin);
        let around = turn(Vector3::new(-over_r.y, over_r.x, N::ZERO), cos, sin);
        let slopes = [
            add_scaled(outward.times(cos), -sin, around),
            add_scaled(outward.times(sin), cos, around),
            turn(along_z, cos, sin),
        ];
        Sample { field: turn(field, x, y), slopes, max_step }
    }

    /// The level of the map's low or high face along an axis, which is positive outside.
    #[inline(always)]
    fn face<N: Number<Scalar = R>>(
        &self,
        track: &Departure<N>,
        dimension: usize,
        end: usize,
    ) -> Option<Level<N>> {
        let (edge, strongest) = (self.axes[dimension].span[end], N::splat(self.strongest));
        let level = match (self.cylindrical, dimension) {
            (true, 0) if edge > R::ZERO => track.over_cylinder(N::splat(edge), strongest),
            (true, 0 | 1) => return None,
            _ => track.over_plane(dimension, N::splat(edge), strongest),
        };
        Some(if end == 0 { level.flipped() } else { level })
    }

    /// Whether a track is outside the map, and how far it can go before it may cross the edge.
    #[inline(always)]
    fn edge_ahead<N: Number<Scalar = R>>(&self, track: &Departure<N>) -> (N::Mask, N) {
        let (straight, depth) = (Departure { bend: N::ZERO, ..*track }, track.depth);
        let (mut outside, mut to_leave, mut to_enter) = (N::Mask::NONE, N::INFINITY, N::ZERO);
        for dimension in 0..3 {
            for end in 0..2 {
                if let Some(level) = self.face(track, dimension, end) {
                    to_leave = to_leave.min(level.stride(depth));
                }
                if let Some(level) = self.face(&straight, dimension, end) {
                    let beyond = level.value.above(N::ZERO);
                    to_enter =
                        either!(N, beyond, to_enter.max(level.flipped().stride(depth)), to_enter);
                    outside |= beyond;
                }
            }
        }
        (outside, N::select(outside, to_enter, to_leave))
    }

    /// As [`Field::begin_step`].
    #[inline(always)]
    pub(crate) fn begin<N: Number<Scalar = R>>(&self, track: &Departure<N>) -> StepStart<N> {
        let Sample { field, max_step, .. } = self.nearest(track.position);
        if BOX || self.outside == Outside::Nearest {
            return StepStart { tesla: field, max_step, outside: Mask::NONE };
        }
        cold_path();
        let (outside, to_edge) = self.edge_ahead(track);
        let max_step = N::select(outside, to_edge, to_edge.min(max_step));
        StepStart { tesla: unless(outside, field), max_step, outside }
    }

    #[inline(always)]
    fn is_cut_off(&self, position: Vector3<R>) -> bool {
        let at_rest = Departure { position, heading: position, bend: R::ZERO, depth: R::ZERO };
        self.outside == Outside::Zero && self.edge_ahead(&at_rest).0
    }
}

#[inline(always)]
pub(crate) fn unless<N: Number>(outside: N::Mask, vector: Vector3<N>) -> Vector3<N> {
    vector.times(N::select(outside, N::ZERO, N::ONE))
}

impl<R: Real, const EVEN: bool, const BOX: bool> Field<R> for MapView<'_, R, EVEN, BOX> {
    #[inline(always)]
    fn at(&self, position: Vector3<R>) -> Vector3<R> {
        self.on_side(position, self.is_cut_off(position))
    }

    #[inline(always)]
    fn gradient(&self, position: Vector3<R>) -> Matrix3<R> {
        self.with_gradient(position, self.is_cut_off(position)).1
    }

    #[inline(always)]
    fn max_step(&self) -> R {
        self.max_step
    }

    #[inline(always)]
    fn begin_step(&self, track: &Departure<R>) -> StepStart<R> {
        self.begin(track)
    }

    #[inline(always)]
    fn on_side(&self, position: Vector3<R>, outside: bool) -> Vector3<R> {
        unless(!BOX && outside, self.nearest(position).field)
    }

    #[inline(always)]
    fn with_gradient(&self, position: Vector3<R>, outside: bool) -> (Vector3<R>, Matrix3<R>) {
        let Sample { field, slopes: [x, y, z], .. } = self.nearest(position);
        let outside = !BOX && outside;
        let columns =
            [unless(outside, x).into(), unless(outside, y).into(), unless(outside, z).into()];
        (unless(outside, field), columns.into())
    }

    /// That of the face which the point is farthest beyond, or least far within.
    #[inline(always)]
    fn jump_normal(&self, position: Vector3<R>) -> Vector3<R> {
        let at_rest = Departure { position, heading: position, bend: R::ZERO, depth: R::ZERO };
        let (mut farthest, mut normal) = (-R::INFINITY, position);
        for dimension in 0..3 {
            for end in 0..2 {
                if let Some(level) = self.face(&at_rest, dimension, end)
                    && level.value > farthest
                {
                    let radial = Vector3::new(position.x, position.y, R::ZERO);
                    let mut along = Vector3::new(R::ZERO, R::ZERO, R::ZERO);
                    along[dimension] = R::ONE;
                    let is_radial = self.cylindrical && dimension == 0;
                    (farthest, normal) = (level.value, if is_radial { radial } else { along });
                }
            }
        }
        normal
    }
}
