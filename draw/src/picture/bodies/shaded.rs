//! A view from far away, with one ray for each pixel.

use std::collections::BTreeSet;

use navray_core::algebra::{Vector3, cross, dot, unit};
use navray_optics::Segment;
use navray_solids::{Bounds, NONE};

use super::stage::{Look, Stage};
use crate::picture::PictureError;
use crate::picture::canvas::{Anchor, Canvas, Colour, Line, Point, Raster, Style};
use crate::picture::plot::{TEXT, span};

/// The rows that are traced at a time.
const BAND: usize = 64;
/// The points to a pixel of the rough picture that finds the subject.
const ROUGH: f64 = 4.0;

pub struct Camera {
    right: Vector3<f64>,
    up: Vector3<f64>,
    /// From the subject to the viewer.
    back: Vector3<f64>,
    window: Bounds,
    /// A point on the edge of the quarter that is cut away.
    cut: Option<Vector3<f64>>,
    /// What is seen in the middle of the panel.
    centre: Vector3<f64>,
    /// The panel's, in points.
    size: Point,
    mm_per_point: f64,
}

/// The part of a pixel's ray that is in sight.
struct Sight {
    start: Vector3<f64>,
    length: f64,
    /// Of the cut that it starts on.
    normal: Vector3<f64>,
}

/// What a ray ends on.
#[derive(Clone, Copy)]
struct Pixel {
    colour: Colour,
    volume: u32,
    /// Towards the viewer, in mm.
    height: f64,
    normal: Vector3<f64>,
}

impl Pixel {
    const EMPTY: Self = Self {
        colour: Colour::PAPER,
        volume: NONE,
        height: 0.0,
        normal: Vector3::new(0.0, 0.0, 0.0),
    };
}

impl Camera {
    pub fn new(
        [azimuth, elevation]: [f64; 2],
        window: Bounds,
        cut: Option<Vector3<f64>>,
        size: [f64; 2],
    ) -> Self {
        let right = Vector3::new(-azimuth.sin(), azimuth.cos(), 0.0);
        let back = cross(right, Vector3::z()) * elevation.cos() + Vector3::z() * elevation.sin();
        let up = cross(back, right);
        let extent = |axis| {
            let [low, high] = span(window.corners().map(|corner| dot(corner, axis)));
            high - low
        };
        let mm_per_point = (extent(right) / size[0]).max(extent(up) / size[1]);
        Self {
            right,
            up,
            back,
            window,
            cut,
            centre: window.centre(),
            size: size.into(),
            mm_per_point,
        }
    }

    /// Moves closer until the subject fills the panel, going by a rough picture of it. That may miss
    /// a wire, so the zoom is no more than a ball in its box calls for.
    pub fn fitted(mut self, stage: &Stage) -> Result<Self, PictureError> {
        let size = [self.size.x, self.size.y].map(|points| (points / ROUGH) as usize);
        let rough = self.pixels(stage, size, &mut BTreeSet::new())?;
        let filled = || (0..rough.len()).filter(|&index| rough[index].colour != Colour::PAPER);
        let [left, right] = span(filled().map(|index| ROUGH * (index % size[0]) as f64));
        let [top, bottom] = span(filled().map(|index| ROUGH * (index / size[0]) as f64));
        if left <= right {
            let middle = Point::new(left + right + ROUGH, top + bottom + ROUGH) / 2.0;
            let filled = Point::new(right - left, bottom - top).add_scalar(6.0 * ROUGH);
            self.centre = self.seen_at(middle);
            self.mm_per_point *= filled.component_div(&self.size).max().max(0.55);
        }
        Ok(self)
    }

    /// A point that appears at this place in the panel.
    fn seen_at(&self, at: Point) -> Vector3<f64> {
        let offset = (at - self.size / 2.0) * self.mm_per_point;
        self.centre + self.right * offset.x - self.up * offset.y
    }

    fn flattened(&self, vector: Vector3<f64>) -> Point {
        Point::new(dot(vector, self.right), -dot(vector, self.up))
    }

    /// Where a point is, from the panel's top left corner.
    pub fn place(&self, point: Vector3<f64>) -> Point {
        self.size / 2.0 + self.flattened(point - self.centre) / self.mm_per_point
    }

    /// Draws the directions of x, y and z.
    pub fn axes(&self, origin: Point, canvas: &mut Canvas) {
        for (name, axis) in [("x", Vector3::x()), ("y", Vector3::y()), ("z", Vector3::z())] {
            let way = self.flattened(axis);
            canvas
                .lines([Line::open([origin, origin + way * 32.0])], Style::line(Colour::INK, 1.2));
            let at = origin + way * 44.0 + Point::y() * 4.0;
            canvas.text(name, at, Anchor::Middle, TEXT - 1.0, Colour::INK);
        }
    }

    fn pixels(
        &self,
        stage: &Stage,
        size: [usize; 2],
        seen: &mut BTreeSet<u32>,
    ) -> Result<Vec<Pixel>, PictureError> {
        let (width, points_per_pixel) = (size[0], self.size.x / size[0] as f64);
        let mut pixels = vec![Pixel::EMPTY; width * size[1]];
        for (band, pixels) in pixels.chunks_mut(BAND * width).enumerate() {
            let sights = (0..pixels.len()).filter_map(|index| {
                let at = Point::new((index % width) as f64, (band * BAND + index / width) as f64);
                Some((index, self.sight(at.add_scalar(0.513) * points_per_pixel)?))
            });
            let sights: Vec<_> = sights.collect();
            let rays: Vec<_> = sights.iter().map(|(_, sight)| [sight.start, -self.back]).collect();
            stage.follow(&rays, |ray, segments, is_all| {
                let (index, sight) = &sights[ray];
                pixels[*index] = self.shade(stage, sight, segments, is_all, seen)?;
                Some(())
            })?;
        }
        Ok(pixels)
    }

    pub fn draw(
        &self,
        stage: &Stage,
        size: [usize; 2],
        seen: &mut BTreeSet<u32>,
    ) -> Result<Raster, PictureError> {
        let (width, pixels) = (size[0], self.pixels(stage, size, seen)?);
        let pitch = self.size.x / width as f64 * self.mm_per_point;
        let outlined = pixels.iter().enumerate().map(|(index, pixel)| {
            let left = index.checked_sub(1).filter(|_| index % width > 0);
            let mut neighbours = left.into_iter().chain(index.checked_sub(width));
            let is_edge = neighbours.any(|other| self.is_edge(pixel, &pixels[other], pitch));
            pixel.colour.towards(Colour::INK, if is_edge { 0.45 } else { 0.0 })
        });
        Ok(Raster::new(size, outlined))
    }

    fn is_edge(&self, a: &Pixel, b: &Pixel, pitch: f64) -> bool {
        let slope = 1.0 / dot(a.normal, self.back).min(dot(b.normal, self.back)).max(0.05);
        let steps = (a.height - b.height).abs() > 3.0 * pitch * slope;
        a.volume != b.volume || (a.volume != NONE && (steps || dot(a.normal, b.normal) < 0.8))
    }

    fn sight(&self, at: Point) -> Option<Sight> {
        let through = self.seen_at(at);
        // The path from there to a plane across an axis.
        let path = |axis: usize, to: Vector3<f64>| (through[axis] - to[axis]) / self.back[axis];
        let (mut enter, mut leave) = ((-f64::INFINITY, 0), f64::INFINITY);
        for axis in 0..3 {
            let [a, b] = [self.window.low, self.window.high].map(|wall| path(axis, wall));
            enter = if a.min(b) > enter.0 { (a.min(b), axis) } else { enter };
            leave = leave.min(a.max(b));
        }
        if let Some(edge) = self.cut {
            // Seen along one of the cut's planes, the whole of the near half goes.
            let planes = (0..2).filter(|&axis| self.back[axis].abs() > 1e-3);
            let out =
                planes.map(|axis| (path(axis, edge), axis)).min_by(|a, b| a.0.total_cmp(&b.0));
            enter = out.filter(|out| out.0 > enter.0).unwrap_or(enter);
        }
        // A cut at a round position is often at a face, which rays must not start on.
        let from = enter.0 + 1e-5 * self.window.reach();
        let normal = Vector3::from_fn(|axis, _| (axis == enter.1).into());
        (from < leave).then(|| Sight {
            start: through - self.back * from,
            length: leave - from,
            normal,
        })
    }

    /// Blends the faces along a ray, up to the first that is opaque. `None` if more are needed.
    fn shade(
        &self,
        stage: &Stage,
        sight: &Sight,
        segments: &[Segment<f64>],
        is_all: bool,
        seen: &mut BTreeSet<u32>,
    ) -> Option<Pixel> {
        let lamp = unit(self.back * 1.1 + self.up * 0.8 - self.right * 0.55);
        let (mut pixel, mut shining) = (Pixel::EMPTY, 1.0);
        let mut blend = |pixel: &mut Pixel, colour: Colour, opacity: f64| {
            // The colour so far stands for the share of the light that has been stopped.
            let stopped = 1.0 - shining * (1.0 - opacity);
            pixel.colour = pixel.colour.towards(colour, shining * opacity / stopped);
            shining = 1.0 - stopped;
        };
        for face in usize::from(!stage.has_volumes())..=segments.len() {
            let (near, far) = (face.checked_sub(1).map(|near| &segments[near]), segments.get(face));
            let (path, normal) =
                near.map_or((0.0, sight.normal), |near| (near.distance, near.normal));
            if path > sight.length {
                break;
            }
            if far.is_none() && !is_all {
                return None;
            }
            // A mesh shows the material behind it, and a clear volume shows its back too.
            let shown = far.into_iter().chain(near).find(|side| stage.look(side) != Look::Hidden);
            let Some(shown) = shown else { continue };
            let facing = dot(normal, self.back);
            let normal = normal * facing.signum();
            let shadow = 0.5 * (1.0 - dot(normal, lamp).max(0.0));
            let colour = stage.colour(shown.material).towards(Colour::INK, shadow);
            seen.insert(shown.material);

            if stage.look(shown) == Look::Clear {
                blend(&mut pixel, colour, 0.09 + 0.3 * (1.0 - facing.abs()).powi(4));
                continue;
            }
            blend(&mut pixel, colour, 1.0);
            let height = dot(sight.start, self.back) - path;
            return Some(Pixel { volume: shown.volume, height, normal, ..pixel });
        }
        blend(&mut pixel, Colour::PAPER, 1.0);
        Some(pixel)
    }
}
