//! What fills a volume at a point, and how far that holds.

use navray_core::algebra::{Vector3, cross, dot, norm_l1, perp, perp_squared};
use navray_core::grid::{Axis, Bounds};
use navray_core::{Real, View};

use super::materials::Filling;
use super::{MaterialView, NONE, VolumeId};
use crate::kernel::medium::Medium;

impl<R: Real> Filling<R> {
    #[inline(always)]
    fn coordinates(&self, local: Vector3<R>) -> [R; 3] {
        if self.cylindrical == 1 {
            [perp(local), local.y.atan2(local.x), local.z]
        } else {
            [local.x, local.y, local.z]
        }
    }
}

impl<R: Real> MaterialView<'_, R> {
    #[inline(always)]
    fn filled(&self, volume: VolumeId) -> Option<Filling<R>> {
        let filling = self.fillings.get(volume.index())?;
        (filling.grid != NONE).then_some(filling)
    }

    /// Whether what fills `volume` changes from place to place.
    #[doc(hidden)]
    #[inline(always)]
    pub fn is_mapped(&self, volume: VolumeId) -> bool {
        let Some(filling) = self.filled(volume) else { return false };
        self.filling_grids.grid(filling.grid).bins() > 1
    }

    /// What fills `volume` at `point`.
    #[inline(always)]
    pub fn filling(&self, volume: VolumeId, point: Vector3<R>) -> Option<Medium<R>> {
        let filling = self.filled(volume)?;
        let coordinates = filling.coordinates(filling.transform.to_local(point));
        let bin = self.filling_grids.grid(filling.grid).bin(coordinates);
        Some(self.media.at(self.filling_media.at(bin).index()))
    }

    /// If two near points lie in different bins of `volume`'s map, the normal of an edge between.
    #[doc(hidden)]
    #[inline(always)]
    pub fn edge_between(
        &self,
        volume: VolumeId,
        from: Vector3<R>,
        to: Vector3<R>,
    ) -> Option<Vector3<R>> {
        let filling = self.filled(volume)?;
        let (frame, grid) = (&filling.transform, self.filling_grids.grid(filling.grid));
        let local = frame.to_local(to);
        let (before, after) =
            (filling.coordinates(frame.to_local(from)), filling.coordinates(local));
        let mut normals = [frame.x_axis, frame.y_axis, frame.z_axis];
        if filling.cylindrical == 1 && after[0] > R::ZERO {
            normals[0] = frame.vector_to_global(Vector3::new(local.x, local.y, R::ZERO) / after[0]);
            normals[1] = cross(frame.z_axis, normals[0]);
        }
        let mut normal = None;
        for i in 0..3 {
            if grid.axes[i].bin(before[i], grid.edges) != grid.axes[i].bin(after[i], grid.edges) {
                normal = Some(normals[i]);
            }
        }
        normal
    }

    /// The mm after which a path from `point` is just beyond its bin of `volume`'s map; infinity
    /// if there is no map. The path is taken for a parabola, with the unit vector `heading` and its
    /// derivative `curvature`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn bin_exit(
        &self,
        volume: VolumeId,
        point: Vector3<R>,
        heading: Vector3<R>,
        curvature: Vector3<R>,
    ) -> R {
        let Some(filling) = self.filled(volume) else { return R::INFINITY };
        let (frame, grid) = (&filling.transform, self.filling_grids.grid(filling.grid));
        // Enough that rounding cannot leave the track in its old bin.
        let beyond =
            (R::of(4.0) * R::EPSILON).mul_add(norm_l1(point) + norm_l1(frame.origin), R::of(1e-6));
        let (point, heading, curvature) = (
            frame.to_local(point),
            frame.vector_to_local(heading),
            frame.vector_to_local(curvature),
        );
        let (coordinates, mut exit) = (filling.coordinates(point), R::INFINITY);
        for i in 0..3 {
            let (value, polar) = (coordinates[i], filling.cylindrical == 1 && i < 2);
            let gaps = gaps(&grid.axes[i], grid.edges, value);
            for (sign, gap) in [(-R::ONE, gaps[0]), (R::ONE, gaps[1])] {
                // Each edge is where a level, which is quadratic in the path, has risen by `climb`.
                let (climb, slope, bend) = if !polar {
                    (gap + beyond, heading[i], curvature[i])
                } else if i == 0 {
                    let (gap, radial) = (gap + beyond, Vector3::new(point.x, point.y, R::ZERO));
                    let climb = gap * (R::HALF * sign).mul_add(gap, value);
                    let climb = if climb > R::ZERO { climb } else { R::INFINITY };
                    (climb, dot(radial, heading), perp_squared(heading) + dot(radial, curvature))
                } else if grid.axes[1].bins() > 1 {
                    // Phi jumps at ±π, and an edge's plane serves only within a quarter turn.
                    let gap = gap.min(R::PI - sign * value).min(R::HALF * R::PI);
                    let (sin, cos) = sign.mul_add(gap, value).sin_cos();
                    let normal = Vector3::new(-sin, cos, R::ZERO);
                    let climb = (-sign * dot(normal, point)).max(R::ZERO) + beyond;
                    (climb, dot(normal, heading), dot(normal, curvature))
                } else {
                    continue;
                };
                exit = reach(climb, sign * slope, sign * bend).min(exit);
            }
        }
        exit
    }
}

/// How far `value` can fall and rise within its bin.
#[inline(always)]
fn gaps<R: Real>(axis: &Axis<R>, edges: View<'_, R>, mut value: R) -> [R; 2] {
    let (bin, last, bounds) = (axis.bin(value, edges), axis.bins() - 1, axis.bounds());
    let (above, wraps) =
        (bin + u32::from(bounds != Bounds::Open), bounds == Bounds::Circular && last > 0);
    let low = if bin > 0 || wraps { axis.edge(above - 1, edges) } else { -R::INFINITY };
    let high = if bin < last || wraps { axis.edge(above, edges) } else { R::INFINITY };
    if wraps {
        let period = R::of_i32(axis.cells() as i32) / axis.density();
        value -= period * ((value - R::HALF * (low + high)) / period + R::HALF).floor();
    }
    [(value - low).max(R::ZERO), (high - value).max(R::ZERO)]
}

/// The least positive s at which `slope` s + `bend` s²/2 is the positive `climb`, or infinity.
#[inline(always)]
fn reach<R: Real>(climb: R, slope: R, bend: R) -> R {
    let root = slope.mul_add(slope, R::TWO * bend * climb).sqrt();
    let length =
        if slope > R::ZERO { R::TWO * climb / (root + slope) } else { (root - slope) / bend };
    if length > R::ZERO { length } else { R::INFINITY }
}
