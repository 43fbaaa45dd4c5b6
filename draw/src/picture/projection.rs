//! How points and surfaces look from one side.

use navray_core::algebra::{Vector3, dot, perp, perp_squared};
use navray_geometry::Transform;

use super::PictureError;
use super::canvas::Point;
use super::plot::span;
use navray_geometry::Detector;
use navray_validation::contours::{Outline, edges, length};

/// The two coordinates of a panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// x across and y up.
    Xy,
    /// z across, and the distance from the z axis up.
    Rz,
    /// z across and x up.
    Zx,
    /// z across and y up.
    Zy,
}

impl std::str::FromStr for View {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.trim().to_lowercase().as_str() {
            "xy" => Ok(Self::Xy),
            "rz" | "zr" => Ok(Self::Rz),
            "zx" | "xz" => Ok(Self::Zx),
            "zy" | "yz" => Ok(Self::Zy),
            _ => Err("the views are xy, rz, zx and zy"),
        }
    }
}

/// The names of the coordinates that [`View::coordinates`] numbers.
pub(super) const COORDINATES: [char; 4] = ['x', 'y', 'z', 'r'];

pub(super) fn coordinate(point: Vector3<f64>, number: usize) -> f64 {
    if number < 3 { point[number] } else { perp(point) }
}

impl View {
    pub(super) fn coordinates(self) -> [usize; 2] {
        match self {
            Self::Xy => [0, 1],
            Self::Rz => [2, 3],
            Self::Zx => [2, 0],
            Self::Zy => [2, 1],
        }
    }

    /// The axis that it looks along.
    pub(super) fn depth(self) -> Option<usize> {
        (self != Self::Rz).then(|| 3 - self.coordinates().iter().sum::<usize>())
    }

    pub(super) fn project(self, point: Vector3<f64>) -> Point {
        self.coordinates().map(|number| coordinate(point, number)).into()
    }
}

/// The part of space that is shown, in mm. A view keeps to the ranges of its own two axes, and
/// leaves out what lies wholly beyond the range of the axis that it looks along.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Window {
    /// The range of x.
    pub x: Option<[f64; 2]>,
    /// The range of y.
    pub y: Option<[f64; 2]>,
    /// The range of z.
    pub z: Option<[f64; 2]>,
    /// The range of the distance from the z axis. Its end bounds x and y too, unless they are given.
    pub r: Option<[f64; 2]>,
}

impl Window {
    /// In the order of [`COORDINATES`].
    pub(super) fn ranges(&self) -> Result<[Option<[f64; 2]>; 4], PictureError> {
        for (axis, range) in COORDINATES.into_iter().zip([self.x, self.y, self.z, self.r]) {
            check_range(axis, range)?;
        }
        let across = self.r.map(|[_, radius]| [-radius.abs(), radius.abs()]);
        Ok([self.x.or(across), self.y.or(across), self.z, self.r])
    }
}

pub(super) fn check_range(axis: char, range: Option<[f64; 2]>) -> Result<(), PictureError> {
    match range {
        Some([low, high]) if !(high - low >= 1e-3 && low.abs().max(high.abs()) <= 1e9) => {
            Err(PictureError::Range { axis, low, high })
        }
        _ => Ok(()),
    }
}

/// A mask in a view's coordinates.
pub(super) enum Figure {
    /// A plane's face: polygons, of which holes wind the other way.
    Face(Vec<Vec<Point>>),
    /// The cross-section of a wire's cell, and the wire.
    Cell(Vec<Vec<Point>>, Point),
    /// The convex outline of a plane that is seen from its side.
    Edge(Vec<Point>),
    /// The convex outline of a cylinder.
    Shell(Vec<Point>),
    /// A wire that is seen from its side.
    Wire(Vec<Point>),
}

impl Figure {
    /// `None` if the mask lies beyond the `slab` of depths. Cells are cut at that slab's middle.
    pub fn of(
        outline: &Outline,
        transform: &Transform,
        view: View,
        slab: Option<[f64; 2]>,
    ) -> Option<Self> {
        let global = |point| transform.to_global(point);
        if let Some((depth, [near, far])) = view.depth().zip(slab) {
            let [low, high] =
                span(outline.shape.hull().vertices().map(|corner| global(corner)[depth]));
            if high < near || low > far {
                return None;
            }
        }
        let facing = view.depth().map_or(0.0, |depth| transform.z_axis[depth]);
        let loops =
            outline.loops().map(|points| points.into_iter().map(global).collect::<Vec<_>>());
        let face = |loops: Vec<Vec<Vector3<f64>>>, shift: Vector3<f64>| {
            let flat =
                |points: Vec<_>| points.into_iter().map(|at| view.project(at + shift)).collect();
            let mut loops: Vec<Vec<Point>> = loops.into_iter().map(flat).collect();
            // Faces that wound both ways would cancel where they overlap.
            if loops.iter().flat_map(|points| edges(points)).map(|[a, b]| a.perp(&b)).sum::<f64>()
                < 0.0
            {
                loops.iter_mut().for_each(|points| points.reverse());
            }
            loops
        };
        Some(match outline.wire().map(|ends| ends.map(global)) {
            Some([from, to]) if facing.abs() > 0.7 => {
                let (depth, middle) = (view.depth()?, from.lerp(&to, 0.5));
                let offset = slab.map_or(0.0, |[near, far]| near.midpoint(far) - middle[depth]);
                let part = offset / (to - from)[depth];
                let shift = (to - from) * if part.is_nan() { 0.0 } else { part.clamp(-0.5, 0.5) };
                Self::Cell(face(loops.collect(), shift), view.project(middle + shift))
            }
            Some([from, to]) => Self::Wire(
                (0..=32).map(|i| view.project(from.lerp(&to, f64::from(i) / 32.0))).collect(),
            ),
            None if outline.shape.frame().is_cylinder() => {
                Self::Shell(convex_hull(loops.flatten().map(|point| view.project(point)).collect()))
            }
            None if facing.abs() > 0.5 => Self::Face(face(loops.collect(), Vector3::zeros())),
            None => {
                let loops: Vec<_> = loops.collect();
                let sides = loops.iter().flat_map(|points| edges(points));
                let points = sides.flat_map(|[from, to]| [from, nearest_to_axis(from, to)]);
                let on_axis =
                    Vector3::z() * dot(transform.origin, transform.z_axis) / transform.z_axis.z;
                let pierced = on_axis.z.is_finite() && outline.holds(transform.to_local(on_axis));
                let points = points.chain(pierced.then_some(on_axis));
                Self::Edge(convex_hull(points.map(|point| view.project(point)).collect()))
            }
        })
    }
}

fn nearest_to_axis(from: Vector3<f64>, to: Vector3<f64>) -> Vector3<f64> {
    let part = -from.xy().dot(&(to - from).xy()) / perp_squared(to - from).max(f64::MIN_POSITIVE);
    from.lerp(&to, part.clamp(0.0, 1.0))
}

/// Andrew's monotone chain. It winds the same way for any points.
fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _half in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., before, last] = hull[start..]
                && Point::perp(&(last - before), &(point - before)) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        points.reverse();
    }
    hull
}

/// The parts of a path whose `depth` coordinate is in `slab`.
pub(super) fn within_slab(
    path: &[Vector3<f64>],
    depth: usize,
    slab: [f64; 2],
) -> Vec<Vec<Vector3<f64>>> {
    let mut parts: Vec<Vec<_>> = Vec::new();
    for pair in path.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let [a, b] = slab.map(|end| (end - from[depth]) / (to - from)[depth]);
        let (first, last) = (a.min(b).max(0.0), a.max(b).min(1.0));
        if first > last {
            continue;
        }
        let end = if last < 1.0 { from.lerp(&to, last) } else { to };
        match parts.last_mut().filter(|part| part.last() == Some(&from)) {
            Some(part) => part.push(end),
            None => parts.push(vec![from.lerp(&to, first), end]),
        }
    }
    parts
}

/// The ranges of the [`COORDINATES`] over all surfaces.
pub(super) fn extent(detector: &Detector) -> [[f64; 2]; 4] {
    let mut points = Vec::new();
    for (_, surface) in detector.surfaces() {
        for hull in surface.masks.iter().map(|mask| mask.shape.hull()) {
            // The corners of a round shape's hull are beyond its radius.
            let round = |corner: Vector3<f64>| {
                let scale = (hull.radii[1] / length(corner.xy())).min(1.0);
                (corner.xy() * scale).push(corner.z)
            };
            let corners = hull.vertices();
            let sides = (0..8).map(|i| corners[i].lerp(&corners[i / 4 * 4 + (i + 1) % 4], 0.5));
            let all = corners.into_iter().chain(sides);
            points.extend(all.map(|point| surface.transform.to_global(round(point))));
        }
    }
    [0, 1, 2, 3].map(|number| span(points.iter().map(|&point| coordinate(point, number))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_cut_where_it_leaves_a_slab_and_begins_anew_where_it_returns() {
        let path = |points: &[[f64; 2]]| {
            Vec::from_iter(points.iter().map(|&[x, z]| Vector3::new(x, 0.0, z)))
        };
        let whole = path(&[[0.0, 0.0], [1.0, 0.0], [3.0, 2.0], [4.0, 2.0], [8.0, -2.0]]);
        let parts = [path(&[[0.0, 0.0], [1.0, 0.0], [2.0, 1.0]]), path(&[[5.0, 1.0], [7.0, -1.0]])];
        assert_eq!(within_slab(&whole, 2, [-1.0, 1.0]), parts);
    }
}
