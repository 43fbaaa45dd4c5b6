//! The space that a volume's portals enclose. It shares nothing with the navigator's search.

use std::sync::{Arc, LazyLock, OnceLock};

use navray_core::algebra::{Vector3, dot, norm, perp, perp_squared, unit};
use navray_geometry::envelope::{Envelope, EnvelopeTree, Extent};
use navray_geometry::shape::{AnyShape, ConcentricCylinder, Ring};
use navray_geometry::{Detector, Enclosure, Transform};

use super::outline::{Outline, Outlines, ROUNDING, Sample};

pub(super) type Point = Vector3<f64>;

/// Beyond a corner, a shape's excess falls short of the distance: by this factor at one of 7°.
pub(super) const SHARPNESS: f64 = 16.0;
/// So many walls are tested sooner than searched.
const FEW_WALLS: usize = 12;

/// One mask of a portal.
pub(super) struct Wall {
    pub surface: u32,
    pub neighbour: Option<u32>,
    pub transform: Transform,
    pub outline: Arc<Outline>,
    pub envelope: Envelope,
    /// Points of the region behind it, once the search for overlaps has needed them.
    pub points_behind: OnceLock<Vec<Point>>,
    /// 1 if the outside is along a plane's normal or away from a cylinder's axis, or else -1.
    outward: f64,
}

impl Wall {
    pub fn distance(&self, point: Point) -> f64 {
        let local = self.transform.to_local(point);
        let foot = self.outline.foot(local);
        norm(local - foot).hypot(self.outline.shape.excess(foot).max(0.0))
    }

    /// Whether it comes within `margin` of `point`.
    pub fn passes(&self, point: Point, margin: f64) -> bool {
        self.envelope.distance(point) <= SHARPNESS * margin && self.distance(point) <= margin
    }

    /// How far a point is on the outer side of the unbounded surface.
    fn height(&self, point: Point) -> f64 {
        let local = self.transform.to_local(point);
        self.outward * self.outline.shape.radius().map_or(local.z, |radius| perp(local) - radius)
    }

    /// The unit vector out of the volume.
    pub fn normal(&self, point: Point) -> Point {
        let local = match self.outline.shape.radius() {
            Some(_) => unit(self.transform.to_local(point).xy().push(0.0)),
            None => Vector3::z(),
        };
        self.transform.vector_to_global(local) * self.outward
    }

    /// The local line that sweeps the wall out about the z axis, if there is one.
    pub fn meridian(&self) -> Option<[Point; 2]> {
        let (shape, hull) = (self.outline.shape, self.outline.shape.hull());
        if shape.get::<Ring>().is_some() && self.transform.is_on_z_axis() {
            return Some(hull.radii.map(|radius| Point::x() * radius));
        }
        shape.get::<ConcentricCylinder>().map(|it| hull.z.map(|z| Point::new(it.radius, 0.0, z)))
    }

    /// A sample of the outline in global coordinates.
    pub fn place(&self, Sample { at, within }: Sample) -> Sample {
        Sample { at: self.transform.to_global(at), within: self.transform.to_global(within) }
    }

    /// The multiples of `step` that lead from `start` to the unbounded surface, rising.
    fn crossings(&self, start: Point, step: Point) -> impl Iterator<Item = f64> + use<> {
        let (start, step) = (self.transform.to_local(start), self.transform.vector_to_local(step));
        let roots = match self.outline.shape.radius() {
            None => [-start.z / step.z, f64::NAN],
            Some(radius) => {
                let nearest = -start.xy().dot(&step.xy()) / perp_squared(step);
                let half_chord = (radius * radius - perp_squared(start + step * nearest)).sqrt();
                [-half_chord, half_chord].map(|offset| nearest + offset / perp(step))
            }
        };
        roots.into_iter().filter(|root| root.is_finite())
    }
}

/// Where a ray meets a region's boundary.
pub(super) struct RayHit {
    pub distance: f64,
    pub from_inside: bool,
}

pub(super) struct Region {
    pub index: u32,
    /// The parts of its portals that bound it, in the order in which they count.
    pub walls: Vec<Wall>,
    /// The masks that are larger than those parts, whole.
    pub oversized: Vec<Wall>,
    /// Whether it is just the points on the inner side of all its walls' unbounded surfaces.
    is_cell: bool,
    /// The radii and the ends, if it is a tube.
    pub tube: Option<[[f64; 2]; 2]>,
    /// Holds it and its walls.
    pub envelope: Envelope,
    /// Of the walls, if they are many.
    pub tree: Option<EnvelopeTree>,
    /// The lowest and the highest corner of a box around it.
    corners: [Point; 2],
}

impl Region {
    pub fn all(detector: &Detector, outlines: &Outlines) -> Vec<Self> {
        (0..detector.volumes().len()).map(|index| Self::of(detector, index, outlines)).collect()
    }

    fn of(detector: &Detector, index: usize, outlines: &Outlines) -> Self {
        let enclosure = &detector.enclosures()[index];
        let (mut walls, mut oversized) = (Vec::new(), Vec::new());
        for (number, (place, portal)) in detector.volumes()[index].portals().enumerate() {
            let transform = portal.transform.squared_up();
            let outward = match enclosure {
                Enclosure::Tube { faces, .. } => {
                    let face = faces.iter().position(|face| face.contains(&place));
                    let side = if matches!(face, Some(0 | 2)) { -1.0 } else { 1.0 };
                    side * transform.z_axis.z.signum()
                }
                Enclosure::Walled { outward, .. } => outward[number].into(),
                _ => unreachable!("a volume is a tube or has walls"),
            };
            let wall = |(mask, shape): (usize, AnyShape)| Wall {
                surface: detector.surface_index(index, place),
                neighbour: portal.masks[mask].neighbour,
                transform,
                outline: outlines.get(&shape).clone(),
                envelope: envelope_of_mask(&shape, &transform),
                points_behind: OnceLock::new(),
                outward,
            };
            let parts = detector.crossable(index, place);
            let masks = portal.masks.iter().map(|mask| mask.shape).enumerate();
            oversized.extend(masks.filter(|whole| !parts.contains(whole)).map(wall));
            walls.extend(parts.into_iter().map(wall));
        }
        let vertices = walls.iter().flat_map(|wall| {
            wall.outline.shape.hull().vertices().map(|vertex| wall.transform.to_global(vertex))
        });
        let corners =
            [vertices.clone().reduce(|a, b| a.inf(&b)), vertices.reduce(|a, b| a.sup(&b))];
        let tube = match *enclosure {
            Enclosure::Tube { radii, z, .. } => Some([radii, z]),
            _ => None,
        };
        let is_cell = matches!(enclosure, Enclosure::Walled { is_cell: true, .. });
        let corners = corners.map(Option::unwrap_or_default);
        let envelope = envelope_of_region(&walls, tube);
        let tree = (walls.len() > FEW_WALLS)
            .then(|| EnvelopeTree::new(&Vec::from_iter(walls.iter().map(|wall| wall.envelope))));
        Self { index: index as u32, walls, oversized, is_cell, tube, envelope, tree, corners }
    }

    /// The walls that may come within `margin` of `point`, in order, each with its place.
    pub fn walls_at(&self, point: Point, margin: f64) -> impl Iterator<Item = (usize, &Wall)> {
        let (all, mut found) = match &self.tree {
            None => (0..self.walls.len(), Vec::new()),
            Some(tree) => {
                (0..0, tree.search(|it| it.distance(point) <= SHARPNESS * margin).collect())
            }
        };
        found.sort_unstable();
        all.chain(found).map(|place| (place, &self.walls[place]))
    }

    /// The least value of any wall, with the first wall that has it; see [`EnvelopeTree::least`].
    fn least(
        &self,
        bound: impl Fn(&Envelope) -> Option<f64>,
        value: impl Fn(&Wall) -> Option<f64>,
    ) -> Option<(f64, &Wall)> {
        let Some(tree) = &self.tree else {
            let values = self.walls.iter().filter_map(|wall| Some((value(wall)?, wall)));
            return values.min_by(|a, b| a.0.total_cmp(&b.0));
        };
        let (least, place) = tree.least(bound, |place| value(&self.walls[place]))?;
        Some((least, &self.walls[place]))
    }

    /// Whether `point` may be within `margin` of the region.
    pub fn is_near(&self, point: Point, margin: f64) -> bool {
        (self.corners[0] - point).max().max((point - self.corners[1]).max()) <= margin
    }

    /// Whether the two may share more than `margin` in every direction.
    pub fn may_overlap(&self, other: &Self, margin: f64) -> bool {
        let ([low, high], [other_low, other_high]) = (self.corners, other.corners);
        (high.inf(&other_high) - low.sup(&other_low)).min() > margin
    }

    /// The distance from `point` to the boundary; negative outside.
    pub fn depth(&self, point: Point) -> f64 {
        let Some([radii, z]) = self.tube else {
            let bound = |envelope: &Envelope| Some(envelope.distance(point) / SHARPNESS);
            let nearest = self.least(bound, |wall| Some(wall.distance(point)));
            let distance = nearest.map_or(f64::INFINITY, |(distance, _)| distance);
            return if self.surrounds(point) { distance } else { -distance };
        };
        let hole = if radii[0] > 0.0 { perp(point) - radii[0] } else { f64::INFINITY };
        let across = hole.min(radii[1] - perp(point));
        let along = (point.z - z[0]).min(z[1] - point.z);
        if across.max(along) < 0.0 { -across.hypot(along) } else { across.min(along) }
    }

    /// Rays in all directions vote, so that neither a gap nor a portal that is too large misleads.
    fn surrounds(&self, point: Point) -> bool {
        const RAYS: u32 = 24;
        const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
        static DIRECTIONS: LazyLock<Vec<Point>> = LazyLock::new(|| {
            let direction = |ray: f64| {
                let z = 1.0 - (2.0 * ray + 1.0) / f64::from(RAYS);
                navray_core::algebra::direction(GOLDEN_ANGLE * (ray + 0.5), z.acos())
            };
            (0..RAYS).map(f64::from).map(direction).collect()
        });
        if !self.is_near(point, 0.0) {
            return false;
        }
        if self.is_cell {
            return self.walls.iter().all(|wall| wall.height(point) <= 0.0);
        }
        let (mut inside, mut outside) = (0, 0);
        for meeting in DIRECTIONS.iter().filter_map(|&ray| self.first_wall(point, ray, 0.0)) {
            *(if meeting.from_inside { &mut inside } else { &mut outside }) += 1;
            if 8 * outside >= RAYS {
                return false;
            }
        }
        4 * inside >= RAYS && inside > 8 * outside
    }

    /// The first wall along a ray, beyond the distance `skip`.
    pub fn first_wall(&self, start: Point, direction: Point, skip: f64) -> Option<RayHit> {
        let hit = |wall: &Wall| {
            let on_mask = move |&distance: &f64| {
                distance > skip
                    && wall.outline.holds(wall.transform.to_local(start + direction * distance))
            };
            wall.crossings(start, direction).find(on_mask)
        };
        let (distance, wall) = self.least(|envelope| envelope.entry(start, direction), hit)?;
        let from_inside = dot(wall.normal(start + direction * distance), direction) > 0.0;
        Some(RayHit { distance, from_inside })
    }

    /// Halfway from a point of `wall` to the opposite side.
    pub fn behind(&self, wall: &Wall, point: Point) -> Point {
        let inward = -wall.normal(point);
        let far_side = self.first_wall(point, inward, 1e-6).map(|meeting| meeting.distance);
        point + inward * 0.5 * far_side.unwrap_or(0.01 * norm(self.corners[1] - self.corners[0]))
    }

    /// Whether a point of `wall` bounds the region, as it does unless the wall is too large.
    pub fn is_bounded_at(&self, wall: &Wall, point: Point, tolerance: f64) -> bool {
        match self.tube {
            Some(_) => self.depth(point) >= -tolerance,
            None => self.surrounds(self.behind(wall, point)),
        }
    }

    /// Points of a shape, in global coordinates, that include its corners and the middle of each
    /// stretch of its `lines` between this region's walls. So no stretch inside or outside goes
    /// unseen, however short.
    pub fn probes(
        &self,
        outline: &Outline,
        lines: &[[Point; 2]],
        transform: &Transform,
    ) -> Vec<Point> {
        let (mut probes, mut cuts) = (Vec::new(), Vec::new());
        for &[from, to] in lines {
            let (start, step) = (transform.to_global(from), transform.vector_to_global(to - from));
            let crossings = self.walls.iter().flat_map(|wall| wall.crossings(start, step));
            cuts.clear();
            cuts.extend(crossings.filter(|cut| (0.0..1.0).contains(cut)).chain([0.0, 1.0]));
            cuts.sort_by(f64::total_cmp);
            cuts.dedup();
            let parts = cuts.windows(2).map(|pair| 0.5 * (pair[0] + pair[1])).chain([0.0, 1.0]);
            let feet = parts.map(|part| outline.foot(from.lerp(&to, part)));
            probes.extend(
                feet.filter(|&foot| outline.holds(foot)).map(|foot| transform.to_global(foot)),
            );
        }
        probes
    }
}

fn envelope_of_mask(shape: &AnyShape, transform: &Transform) -> Envelope {
    let hull = shape.hull();
    let extent = Extent::around(hull.vertices()).filled().within_tube(hull.radii);
    Envelope::new(transform, extent.grown(SHARPNESS * ROUNDING))
}

/// A tube keeps its hollow. Any other region gets a box along the axes or along its first wall.
fn envelope_of_region(walls: &[Wall], tube: Option<[[f64; 2]; 2]>) -> Envelope {
    let around = |frame: Transform| {
        let extents = walls.iter().map(|wall| wall.envelope.seen_from(&frame));
        (frame, extents.fold(Extent::EMPTY, |all, extent| all.union(&extent)))
    };
    let (axes, upright) = around(Transform::identity());
    if let Some([radii, [low, high]]) = tube {
        let [low, high] = [(-radii[1], low), (radii[1], high)].map(|(x, z)| Point::new(x, x, z));
        return Envelope::new(&axes, Extent::cuboid(low, high).within_tube(radii).union(&upright));
    }
    let turned = walls.first().map(|wall| around(wall.transform));
    let turned = turned.filter(|(_, extent)| extent.filled().volume() < upright.filled().volume());
    let (frame, extent) = turned.unwrap_or((axes, upright));
    Envelope::new(&frame, extent.filled())
}
