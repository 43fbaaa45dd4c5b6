//! The faces of a solid one by one, each as the whole smooth surface that it lies on.

use std::sync::Arc;

use navray_core::algebra::{Vector3, cross, norm};

use super::table::outward_corners;
use crate::host::bvh::boxes::BoxTree;
use crate::host::solid::Solid;
use crate::host::solid::check::SolidError;
use crate::host::solid::placing::Placing;
use crate::host::solid::region::{Form, Primitive, Region};
use crate::host::solid::shapes::turned;
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::flat::Plane;
use crate::kernel::csg::frame::Frame;
use crate::kernel::csg::point::{BLUR_EPSILONS, Point};
use crate::kernel::csg::quadric::Quadric;

/// A solid with more sheets has a tree of them.
pub(crate) const MOST_LISTED: usize = 24;
/// A line that comes from afar is rounded this many mm before a solid, however thin that is.
const LEAST_SIZE: f64 = 1.0;

/// All the sheets of one solid, in its frame.
pub(crate) struct Sheets {
    pub list: Vec<Sheet>,
    pub bounds: Bounds,
    /// No sheet's blur is greater.
    pub most_blur: f64,
    /// False if a mesh has been left out.
    pub is_whole: bool,
    facets_left: usize,
    joints: Vec<Joint>,
    tree: Option<BoxTree>,
}

/// A plane, a quadric or the like. Where it is a face of the solid, its normal points outwards.
pub(crate) struct Sheet {
    shape: Shape,
    /// Holds the part of it that is a face.
    pub bounds: Bounds,
    /// For each coordinate, the sum of the magnitudes that are rounded when it is tested.
    sizes: Vector3<f64>,
    joint: usize,
}

enum Shape {
    Flat(Plane<f64>),
    Curved(Box<Curved>),
}

struct Curved {
    primitive: Primitive,
    frame: Option<Frame<f64>>,
    /// -1 if the solid is on its outer side.
    sense: f64,
    is_stretched: bool,
}

/// A node of the solid's formula.
struct Joint {
    kind: Join,
    parent: usize,
    depth: u32,
}

/// How the spaces behind two sheets are combined.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Join {
    Union,
    Intersection,
    /// They are facets of one mesh, or edges of one profile.
    Mesh,
}

impl Sheet {
    /// Its normal, if it is a plane.
    pub fn flat_normal(&self) -> Option<Vector3<f64>> {
        if let Shape::Flat(plane) = self.shape { Some(plane.normal) } else { None }
    }

    /// A point's height above it, to first order, and the normal there.
    pub fn height(&self, at: Vector3<f64>) -> (f64, Vector3<f64>) {
        let Curved { primitive, frame, sense, .. } = match &self.shape {
            Shape::Flat(plane) => return (plane.normal.dot(&at) - plane.offset, plane.normal),
            Shape::Curved(curved) => &**curved,
        };
        let point = frame.map_or(Point { at, sizes: at.abs() }, |frame| frame.point_to_local(at));
        let face = match primitive {
            Primitive::Quadric(quadric) => quadric.face(&point, quadric.is_round_cone()),
            Primitive::Torus(torus) => torus.face(&point),
            Primitive::Twisted(twisted) => twisted.face(&point),
            Primitive::Helicoid(helicoid) => helicoid.side(&point),
            _ => unreachable!("the other primitives have flat faces"),
        };
        let face = frame.map_or(face, |frame| frame.face_to_global(face));
        (face.distance * sense, face.normal * *sense)
    }

    /// False only if all of it is further than `radius` from a point.
    pub fn may_be_within(&self, centre: Vector3<f64>, radius: f64) -> bool {
        // A height never exceeds the distance, unless the sheet is stretched.
        let is_stretched = matches!(&self.shape, Shape::Curved(curved) if curved.is_stretched);
        is_stretched || self.height(centre).0.abs() <= radius
    }

    /// How far `f32` may move it along this normal, in mm, for a line from anywhere in the solid.
    pub fn blur(&self, normal: Vector3<f64>) -> f64 {
        blur(normal.abs().dot(&self.sizes))
    }
}

fn blur(size: f64) -> f64 {
    BLUR_EPSILONS * f64::from(f32::EPSILON) * size.max(LEAST_SIZE)
}

/// Where in the formula, and in space, a region lies.
#[derive(Clone, Copy)]
struct Context {
    joint: usize,
    negated: bool,
    bounds: Bounds,
}

impl Sheets {
    /// Those of a solid that has been checked. Each use of a mesh repeats its facets, and takes
    /// them from `facets_left`.
    pub fn of(solid: &Arc<Solid>, facets_left: &mut usize) -> Result<Self, SolidError> {
        let (bounds, root) = (solid.bounds(), Joint { kind: Join::Union, parent: 0, depth: 0 });
        let mut sheets = Self {
            list: Vec::new(),
            bounds,
            most_blur: 0.0,
            is_whole: true,
            facets_left: *facets_left,
            joints: vec![root],
            tree: None,
        };
        sheets.add(&Region::of(solid)?, Context { joint: 0, negated: false, bounds });
        *facets_left = sheets.facets_left;
        let sizes = sheets.list.iter().map(|sheet| norm(sheet.sizes));
        sheets.most_blur =
            blur(sizes.fold(if bounds.is_empty() { 0.0 } else { bounds.reach() }, f64::max));
        if sheets.list.len() > MOST_LISTED {
            let boxes: Vec<_> = sheets.list.iter().map(|sheet| sheet.bounds).collect();
            sheets.tree = Some(BoxTree::new(&boxes));
        }
        Ok(sheets)
    }

    /// The indices of the sheets whose boxes meet this one.
    pub fn meeting(&self, bounds: Bounds) -> impl Iterator<Item = usize> {
        let listed = 0..if self.tree.is_some() { 0 } else { self.list.len() };
        let found = listed.chain(self.tree.iter().flat_map(move |tree| tree.meeting(bounds)));
        found.filter(move |&index| !self.list[index].bounds.intersection(bounds).is_empty())
    }

    /// The operation at which two of its sheets meet.
    pub fn join(&self, first: &Sheet, second: &Sheet) -> Join {
        let (mut first, mut second) = (first.joint, second.joint);
        while first != second {
            let is_deeper = self.joints[first].depth > self.joints[second].depth;
            let deeper = if is_deeper { &mut first } else { &mut second };
            *deeper = self.joints[*deeper].parent;
        }
        self.joints[first].kind
    }

    fn add(&mut self, region: &Region, outer: Context) {
        // A face is at the edge of both, and their boxes may be rounded inwards.
        let own = region.inside.intersection(region.outside);
        let bounds = outer.bounds.intersection(own.grown(1e-12 * self.bounds.reach()));
        if bounds.is_empty() {
            return;
        }
        let negated = outer.negated != region.negated;
        let kind = if negated { Join::Union } else { Join::Intersection };
        let depth = self.joints[outer.joint].depth + 1;
        let context = Context { joint: self.joints.len(), negated, bounds };
        self.joints.push(Joint { kind, parent: outer.joint, depth });
        match &region.form {
            Form::All(members) => members.iter().for_each(|member| self.add(member, context)),
            Form::Primitive(primitive, placing) => {
                self.add_primitive(primitive, placing.as_deref(), context);
            }
        }
    }

    #[inline(never)]
    fn add_primitive(&mut self, primitive: &Primitive, placing: Option<&Placing>, at: Context) {
        let frame = placing.map(|placing| Frame { origin: placing.origin, rows: placing.rows() });
        let placing = placing.copied().unwrap_or_else(Placing::identity);
        let sense = if at.negated { -1.0 } else { 1.0 };
        let is_stretched = !(placing.axes * placing.axes.transpose()).is_identity(1e-3);
        // A frame's own rounding adds about half as much again.
        let extent = self.bounds.low.abs().sup(&self.bounds.high.abs());
        let sizes = (extent + placing.origin.abs()) * if frame.is_some() { 1.5 } else { 1.0 };
        let mixed = |size: f64| sizes.add_scalar(size * placing.axes.amax());
        let flat = |plane: Plane<f64>, bounds: Bounds, sizes| {
            let Plane { normal, offset } = plane.placed(&placing);
            let (plane, mut bounds) =
                (Plane { normal: normal * sense, offset: offset * sense }, bounds);
            if let Some(axis) = (0..3).find(|&axis| normal.abs().sum() == normal[axis].abs()) {
                let level = offset * normal[axis];
                let beyond = (bounds.low[axis] - level).max(level - bounds.high[axis]);
                (bounds.low[axis], bounds.high[axis]) = (level, level);
                if beyond > 1e-12 * extent.amax() {
                    return None;
                }
            }
            Some(Sheet { shape: Shape::Flat(plane), bounds, sizes, joint: at.joint })
        };
        let slab = |axis: usize, low: f64, high: f64| {
            let ends = [(-1.0, -low), (1.0, high)].into_iter().filter(|end| end.1.is_finite());
            let planes =
                ends.map(move |(side, offset)| Plane { normal: Vector3::ith(axis, side), offset });
            planes.filter_map(|plane| flat(plane, at.bounds, sizes))
        };
        let curved = |primitive, sizes| {
            let shape = Shape::Curved(Box::new(Curved { primitive, frame, sense, is_stretched }));
            Sheet { shape, bounds: at.bounds, sizes, joint: at.joint }
        };
        let quadric_side = |quadric: Quadric<f64>| {
            let uncut = Quadric { low_z: -f64::INFINITY, high_z: f64::INFINITY, ..quadric };
            curved(Primitive::Quadric(uncut), sizes + placing.axes.abs() * quadric.centre.abs())
        };
        let list = &mut self.list;
        match *primitive {
            Primitive::Box(cuboid) => {
                list.extend(
                    (0..3).flat_map(|axis| slab(axis, cuboid.low[axis], cuboid.high[axis])),
                );
            }
            Primitive::Planes(ref planes) => {
                list.extend(planes.iter().filter_map(|&plane| flat(plane, at.bounds, sizes)));
            }
            Primitive::Quadric(quadric) => {
                list.push(quadric_side(quadric));
                list.extend(slab(2, quadric.low_z, quadric.high_z));
            }
            Primitive::Torus(torus) => {
                list.push(curved(primitive.clone(), mixed(torus.swept_radius + torus.radius)));
            }
            Primitive::Twisted(_) => list.push(curved(primitive.clone(), mixed(extent.amax()))),
            Primitive::Helicoid(helicoid) => {
                list.push(curved(primitive.clone(), mixed(extent.amax())));
                list.extend(slab(2, -helicoid.half_length, helicoid.half_length));
            }
            Primitive::Profile(ref chain) => {
                // Its two faces of one layer may be those of a fin or of a slit.
                self.joints[at.joint].kind = Join::Mesh;
                for ends in chain.windows(2).filter(|ends| ends[0].x + ends[1].x > 0.0) {
                    let (least, most) = (ends[0].inf(&ends[1]), ends[0].sup(&ends[1]));
                    let corner = Vector3::new(most.x, most.x, 0.0);
                    let [low, high] =
                        [Vector3::z() * least.y - corner, Vector3::z() * most.y + corner];
                    let own = placing.bounds(Bounds { low, high }).grown(1e-12 * extent.amax());
                    let bounds = at.bounds.intersection(own);
                    let Form::Primitive(face, _) = turned(ends[0], ends[1]).form else { continue };
                    list.extend(match *face {
                        _ if bounds.is_empty() => None,
                        Primitive::Quadric(cone) => Some(Sheet { bounds, ..quadric_side(cone) }),
                        Primitive::Planes(planes) => flat(planes[0], bounds, sizes),
                        _ => None,
                    });
                }
            }
            Primitive::Mesh(ref mesh) => {
                let Solid::Tessellated { triangles, .. } = &**mesh else { return };
                let Some(left) = self.facets_left.checked_sub(triangles.len()) else {
                    self.is_whole = false;
                    return;
                };
                (self.facets_left, self.joints[at.joint].kind) = (left, Join::Mesh);
                let sizes = mixed(5.0 * mesh.bounds().reach());
                list.extend(outward_corners(mesh).into_iter().filter_map(|[a, b, c]| {
                    let area = cross(b - a, c - a);
                    let normal = Some(area / norm(area)).filter(|it| it.sum().is_finite())?;
                    let bounds = Bounds::around([a, b, c].map(|corner| placing.point(corner)));
                    flat(Plane { normal, offset: normal.dot(&a) }, bounds, sizes)
                }));
            }
        }
    }
}
