//! The edges of any shape, which tells only its hull and how far a point is beyond it.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use navray_core::algebra::{Vector2, Vector3, perp};
use navray_geometry::Detector;
use navray_geometry::shape::{
    AnyShape, ConcentricCylinder, Cylinder, DriftCell, Frame, PolarQuadrilateral, Quadrilateral,
    Rectangle, Ring, Straw, Trapezoid,
};

use super::contour::{self, length};

const CIRCLE_CORNERS: usize = 180;
/// A point this far beyond a shape is still on it, in mm.
pub(super) const ROUNDING: f64 = 1e-7;

/// A shape's edges in its chart: x and y on a plane and across a wire, r phi and z on a cylinder.
#[derive(Debug)]
pub struct Outline {
    /// The shape whose edges these are.
    pub shape: AnyShape,
    /// Closed polygons with the shape on their left.
    loops: Vec<Vec<Vector2<f64>>>,
    /// The lowest and the highest corner of a box around them.
    corners: [Vector2<f64>; 2],
}

/// A local point of a shape, and one beside it that is clear of the edge.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub at: Vector3<f64>,
    pub within: Vector3<f64>,
}

impl Outline {
    fn of(shape: AnyShape) -> Self {
        let hull = shape.hull();
        let corners = match shape.radius() {
            Some(radius) => {
                [Vector2::new(-PI * radius, hull.z[0]), Vector2::new(PI * radius, hull.z[1])]
            }
            None => {
                let all = hull.corners.into_iter();
                let ends = [all.clone().reduce(|a, b| a.inf(&b)), all.reduce(|a, b| a.sup(&b))];
                ends.map(Option::unwrap_or_default)
            }
        };
        let mut outline = Self { shape, loops: Vec::new(), corners };
        outline.loops = outline.stock_loops().unwrap_or_else(|| {
            contour::trace(corners, |point| {
                let in_box = (0..2).all(|i| (corners[0][i]..=corners[1][i]).contains(&point[i]));
                in_box && shape.excess(outline.local(point)) <= 0.0
            })
        });
        if shape.frame().is_cylinder() {
            let step = (corners[1].x - corners[0].x) / CIRCLE_CORNERS as f64;
            for points in &mut outline.loops {
                *points = subdivided(points, |edge| edge.x.abs() / step);
            }
        }
        outline
    }

    /// Most stock shapes need no search.
    fn stock_loops(&self) -> Option<Vec<Vec<Vector2<f64>>>> {
        let (shape, hull, [low, high]) = (self.shape, self.shape.hull(), self.corners);
        let circle = |radius: f64, sense: f64| {
            let angles = (0..CIRCLE_CORNERS).map(|i| i as f64 * TAU / CIRCLE_CORNERS as f64);
            angles.map(|phi| Vector2::new(phi.cos(), sense * phi.sin()) * radius).collect()
        };
        if shape.get::<Rectangle>().is_some()
            || shape.get::<Trapezoid>().is_some()
            || shape.get::<DriftCell>().is_some()
        {
            Some(vec![hull.corners.to_vec()])
        } else if shape.get::<Quadrilateral>().is_some()
            || shape.get::<PolarQuadrilateral>().is_some()
        {
            let distinct = edges(&hull.corners).filter(|[from, to]| from != to);
            Some(vec![distinct.map(|[from, _]| from).collect()])
        } else if shape.get::<Ring>().is_some() || shape.get::<Straw>().is_some() {
            let hole = (hull.radii[0] > 0.0).then(|| circle(hull.radii[0], -1.0));
            Some([circle(hull.radii[1], 1.0)].into_iter().chain(hole).collect())
        } else if shape.get::<Cylinder>().is_some() || shape.get::<ConcentricCylinder>().is_some() {
            Some(vec![vec![low, Vector2::new(high.x, low.y), high, Vector2::new(low.x, high.y)]])
        } else {
            None
        }
    }

    fn local(&self, point: Vector2<f64>) -> Vector3<f64> {
        match self.shape.radius() {
            Some(radius) => {
                let (sin, cos) = (point.x / radius.max(f64::MIN_POSITIVE)).sin_cos();
                Vector3::new(radius * cos, radius * sin, point.y)
            }
            None => point.push(self.shape.hull().z.iter().sum::<f64>() / 2.0),
        }
    }

    /// The polygons in the surface's frame. A wire has its cross-section.
    pub fn loops(&self) -> impl Iterator<Item = Vec<Vector3<f64>>> {
        self.loops.iter().map(|points| points.iter().map(|&point| self.local(point)).collect())
    }

    /// The two ends of the wire, if the shape has one.
    pub fn wire(&self) -> Option<[Vector3<f64>; 2]> {
        (self.shape.frame() == Frame::Line).then(|| self.shape.hull().z.map(|z| Vector3::z() * z))
    }

    /// Straight lines along the edges and across the shape. Parts of them may be off it.
    pub fn skeleton(&self) -> Vec<[Vector3<f64>; 2]> {
        if let Some(wire) = self.wire() {
            let at = |point: Vector2<f64>, end: usize| point.push(wire[end].z);
            let lines =
                |[a, b]: [_; 2]| [[at(a, 0), at(a, 1)], [at(a, 0), at(b, 0)], [at(a, 1), at(b, 1)]];
            let sides = self.loops.iter().flat_map(|points| edges(points)).flat_map(lines);
            return sides.collect();
        }
        let across = [0.25, 0.5, 0.75].into_iter().flat_map(|part| {
            [[[part, 0.0], [part, 1.0]], [[0.0, part], [1.0, part]]]
                .map(|ends| ends.map(|end| self.in_box(end)))
        });
        let lines = self.loops.iter().flat_map(|points| edges(points)).chain(across);
        lines.map(|ends| ends.map(|end| self.local(end))).collect()
    }

    fn in_box(&self, parts: [f64; 2]) -> Vector2<f64> {
        self.corners[0] + (self.corners[1] - self.corners[0]).component_mul(&Vector2::from(parts))
    }

    /// The nearest point of the unbounded surface. The space around a wire is all its own.
    pub fn foot(&self, point: Vector3<f64>) -> Vector3<f64> {
        match self.shape.radius() {
            Some(radius) if perp(point) > 0.0 => {
                (point.xy() * (radius / perp(point))).push(point.z)
            }
            Some(radius) => Vector3::new(radius, 0.0, point.z),
            None if self.shape.frame() == Frame::Line => point,
            None => point.xy().push(0.0),
        }
    }

    /// Whether a point of the unbounded surface is on the shape.
    pub fn holds(&self, point: Vector3<f64>) -> bool {
        self.shape.excess(point) <= ROUNDING
    }

    /// Points along the edges, wherever the shape is more than twice `margin` wide.
    pub fn rim(&self, margin: f64) -> Vec<Sample> {
        let step = length(self.corners[1] - self.corners[0]) / 48.0;
        let left = |edge: Vector2<f64>| Vector2::new(-edge.y, edge.x) / length(edge);
        let mut samples = Vec::new();
        for points in &self.loops {
            let points = subdivided(points, |edge| length(edge) / step);
            for ([before, at], [_, after]) in edges(&points).zip(edges(&points).cycle().skip(1)) {
                let within = at + (left(at - before) + left(after - at)) * margin;
                let (at, within) = (self.local(at), self.local(within));
                // A cylinder's seam is no edge, and a chord's middle is not on one.
                if self.shape.excess(at).abs() <= ROUNDING
                    && self.shape.excess(within) < -0.9 * margin
                {
                    samples.push(Sample { at, within });
                }
            }
        }
        samples
    }

    /// Points spread over the shape, more than `margin` from its edges.
    pub fn lattice(&self, margin: f64) -> Vec<Sample> {
        const COUNT: usize = 9;
        let [near, far] = self.shape.hull().radii;
        let point = |index: usize| {
            let [u, v] = [index % COUNT, index / COUNT].map(|i| (i as f64 + 0.5) / COUNT as f64);
            match self.shape.get::<Ring>() {
                Some(_) => {
                    Vector2::new((TAU * u).cos(), (TAU * u).sin()) * (near + v * (far - near))
                }
                None => self.in_box([u, v]),
            }
        };
        let points = (0..COUNT * COUNT).map(|index| self.local(point(index)));
        let clear = points.filter(|&at| self.shape.excess(at) < -margin);
        clear.map(|at| Sample { at, within: at }).collect()
    }

    /// About the diameter of the largest circle on the shape.
    pub fn width(&self) -> f64 {
        let depths = self.lattice(0.0).into_iter().map(|sample| -self.shape.excess(sample.at));
        2.0 * depths.fold(0.0, f64::max)
    }
}

/// A closed polygon's edges.
pub fn edges<T: Copy>(points: &[T]) -> impl Iterator<Item = [T; 2]> + Clone {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The same closed polygon, with each edge in at least as many `parts` as it asks for.
fn subdivided(points: &[Vector2<f64>], parts: impl Fn(Vector2<f64>) -> f64) -> Vec<Vector2<f64>> {
    let cut = |[from, to]: [Vector2<f64>; 2]| {
        let count = (parts(to - from).ceil() as usize).max(1);
        (0..count).map(move |part| from.lerp(&to, part as f64 / count as f64))
    };
    edges(points).flat_map(cut).collect()
}

/// The outline of each of a detector's shapes and of its volumes' faces, of which few differ.
#[derive(Debug)]
pub struct Outlines(HashMap<(&'static str, Vec<u64>), Arc<Outline>>);

impl Outlines {
    /// Traces each distinct shape once.
    pub fn of(detector: &Detector) -> Self {
        let mut all = HashMap::new();
        let masks = detector.surfaces().flat_map(|(_, surface)| &surface.masks);
        let faces = detector.volumes().iter().enumerate().flat_map(|(index, volume)| {
            volume.portals().flat_map(move |(place, _)| detector.crossable(index, place))
        });
        for shape in masks.map(|mask| mask.shape).chain(faces.map(|(_, shape)| shape)) {
            all.entry(Self::key(&shape)).or_insert_with(|| Outline::of(shape).into());
        }
        Self(all)
    }

    /// Panics if the shape is not the detector's.
    pub fn get(&self, shape: &AnyShape) -> &Arc<Outline> {
        &self.0[&Self::key(shape)]
    }

    fn key(shape: &AnyShape) -> (&'static str, Vec<u64>) {
        (shape.name(), shape.parameters().iter().map(|value| value.to_bits()).collect())
    }
}
