//! Field maps as kernels see them: nodes on a grid, with linear interpolation between.

use navray_core::algebra::{Matrix3, Vector3, add_scaled, perp};
use navray_core::grid::{Axis, Bounds};
use navray_core::{DeviceCopy, Real, Record, View};

use super::Field;

/// What a map gives beyond its outermost nodes.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DeviceCopy)]
pub enum Outside {
    /// The field at the nearest point of the map, so that it is continuous.
    #[default]
    Nearest,
    /// No field.
    Zero,
}

/// One node's field, padded so that a GPU reads it in one load in `f32`.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Record)]
pub(super) struct Node<R> {
    pub field: [R; 3],
    pub spare: R,
}

/// An axis whose edges are the nodes.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub(super) struct NodeAxis<R: Real> {
    pub axis: Axis<R>,
    /// How far apart two neighbours along it are stored.
    pub stride: u32,
}

/// The nodes of a map in `N` coordinates.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub(super) struct Lattice<'a, R: Real, const N: usize> {
    pub nodes: View<'a, Node<R>>,
    pub edges: View<'a, R>,
    pub axes: [NodeAxis<R>; N],
    pub narrowest_cell: R,
    pub outside: Outside,
}

/// Where a coordinate lies along one axis.
#[derive(Clone, Copy)]
struct Place<R> {
    /// What the node below adds to the index.
    offset: u32,
    stride: u32,
    /// From 0 at the node below to 1 at the node above.
    fraction: R,
    /// The derivative of the fraction; 0 beyond the ends.
    rate: R,
}

/// The field within a face of a cell, and its derivatives along the face's two axes.
struct Patch<R> {
    field: Vector3<R>,
    slopes: [Vector3<R>; 2],
}

#[inline(always)]
fn between<R: Real>(low: Vector3<R>, high: Vector3<R>, place: Place<R>) -> Vector3<R> {
    add_scaled(low, place.fraction, high - low)
}

#[inline(always)]
fn zero<R: Real>() -> Vector3<R> {
    [R::ZERO; 3].into()
}

impl<R: Real, const N: usize> Lattice<'_, R, N> {
    /// NaN counts as below the first node.
    #[inline(always)]
    fn place(&self, dimension: usize, value: R) -> Place<R> {
        let NodeAxis { axis, stride } = self.axes[dimension];
        let (cell, fraction, density) = if axis.is_regular() {
            let position = axis.position(value);
            let cell = position.to_i32().min(axis.cells() as i32 - 1).max(0);
            (cell as u32, position - R::of_i32(cell), axis.density())
        } else {
            let cell = axis.with_bounds(Bounds::Closed).bin(value, self.edges);
            let (low, high) = (axis.edge(cell, self.edges), axis.edge(cell + 1, self.edges));
            let density = R::ONE / (high - low);
            (cell, (value - low) * density, density)
        };
        let within = fraction.clamp(R::ZERO, R::ONE);
        let rate = if within == fraction { density } else { R::ZERO };
        Place { offset: cell * stride, stride, fraction: within, rate }
    }

    /// Whether the field is cut off at these places.
    #[inline(always)]
    fn vanishes(&self, places: [Place<R>; N]) -> bool {
        let mut beyond = false;
        for i in 0..N {
            beyond |= places[i].rate == R::ZERO;
        }
        beyond && self.outside == Outside::Zero
    }

    #[inline(always)]
    fn node(&self, index: u32) -> Vector3<R> {
        self.nodes.at(index).field.into()
    }

    /// Callers that use only the field pay nothing for the slopes.
    #[inline(always)]
    fn patch(&self, offset: u32, u: Place<R>, v: Place<R>) -> Patch<R> {
        let first = offset + u.offset + v.offset;
        let (a, b) = (self.node(first), self.node(first + v.stride));
        let (c, d) = (self.node(first + u.stride), self.node(first + u.stride + v.stride));
        let (low, high) = (between(a, b, v), between(c, d, v));
        let slopes = [(high - low) * u.rate, between(b - a, d - c, u) * v.rate];
        Patch { field: between(low, high, u), slopes }
    }
}

/// A view of a map in x, y and z, with trilinear interpolation and that function's exact gradient.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct CartesianMap<'a, R: Real>(pub(super) Lattice<'a, R, 3>);

impl<R: Real> CartesianMap<'_, R> {
    #[inline(always)]
    fn evaluate(&self, position: Vector3<R>) -> (Vector3<R>, [Vector3<R>; 3]) {
        let lattice = &self.0;
        let (x, y, z) = (
            lattice.place(0, position.x),
            lattice.place(1, position.y),
            lattice.place(2, position.z),
        );
        if lattice.vanishes([x, y, z]) {
            return (zero(), [zero(); 3]);
        }
        let (low, high) = (lattice.patch(x.offset, y, z), lattice.patch(x.offset + x.stride, y, z));
        let slopes = [
            (high.field - low.field) * x.rate,
            between(low.slopes[0], high.slopes[0], x),
            between(low.slopes[1], high.slopes[1], x),
        ];
        (between(low.field, high.field, x), slopes)
    }
}

impl<R: Real> Field<R> for CartesianMap<'_, R> {
    #[inline(always)]
    fn at(&self, position: Vector3<R>) -> Vector3<R> {
        self.evaluate(position).0
    }

    #[inline(always)]
    fn gradient(&self, position: Vector3<R>) -> Matrix3<R> {
        let [x, y, z] = self.evaluate(position).1;
        [x.into(), y.into(), z.into()].into()
    }

    #[inline(always)]
    fn max_step(&self) -> R {
        self.0.narrowest_cell
    }
}

/// A view of a map of Br, Bφ and Bz in r and z, with bilinear interpolation and that function's
/// exact gradient. On the z axis itself the field is along it.
#[repr(C)]
#[derive(Clone, Copy, Debug, DeviceCopy)]
pub struct CylindricalMap<'a, R: Real>(pub(super) Lattice<'a, R, 2>);

impl<R: Real> CylindricalMap<'_, R> {
    #[inline(always)]
    fn patch(&self, r: R, z: R) -> Patch<R> {
        let (r, z) = (self.0.place(0, r), self.0.place(1, z));
        if self.0.vanishes([r, z]) {
            return Patch { field: zero(), slopes: [zero(); 2] };
        }
        self.0.patch(0, r, z)
    }
}

/// Turns components along r, φ and z into those along x, y and z.
#[inline(always)]
fn turn<R: Real>(local: Vector3<R>, cos: R, sin: R) -> Vector3<R> {
    Vector3::new(
        cos.mul_add(local.x, -(sin * local.y)),
        sin.mul_add(local.x, cos * local.y),
        local.z,
    )
}

impl<R: Real> Field<R> for CylindricalMap<'_, R> {
    #[inline(always)]
    fn at(&self, position: Vector3<R>) -> Vector3<R> {
        let r = perp(position);
        let inverse_r = if r > R::ZERO { R::ONE / r } else { R::ZERO };
        turn(self.patch(r, position.z).field, position.x * inverse_r, position.y * inverse_r)
    }

    #[inline(always)]
    fn gradient(&self, position: Vector3<R>) -> Matrix3<R> {
        let r = perp(position);
        let Patch { field, slopes: [along_r, along_z] } = self.patch(r, position.z);
        // On the axis, take the limit from the side of positive x.
        let (cos, sin, over_r) = if r > R::ZERO {
            let inverse_r = R::ONE / r;
            (position.x * inverse_r, position.y * inverse_r, field * inverse_r)
        } else {
            (R::ONE, R::ZERO, along_r)
        };
        let outward = turn(along_r, cos, sin);
        let around = turn(Vector3::new(-over_r.y, over_r.x, R::ZERO), cos, sin);
        let (x, y) =
            (add_scaled(outward * cos, -sin, around), add_scaled(outward * sin, cos, around));
        [x.into(), y.into(), turn(along_z, cos, sin).into()].into()
    }

    #[inline(always)]
    fn max_step(&self) -> R {
        self.0.narrowest_cell
    }
}
