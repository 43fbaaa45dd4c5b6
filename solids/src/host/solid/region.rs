//! Sets of points that are made from primitives by intersection and complement.

use std::ops::Not;
use std::sync::Arc;

use navray_core::algebra::{Vector2, Vector3, norm};

use super::Solid;
use super::placing::Placing;
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::flat::{Cuboid, Plane};
use crate::kernel::csg::helicoid::Helicoid;
use crate::kernel::csg::quadric::Quadric;
use crate::kernel::csg::torus::Torus;
use crate::kernel::csg::twisted::Twisted;

const EVERYWHERE: Bounds = Bounds { low: Bounds::EMPTY.high, high: Bounds::EMPTY.low };

/// What a kernel can test in one op.
#[derive(Clone, Debug)]
pub enum Primitive {
    Box(Cuboid<f64>),
    Planes(Vec<Plane<f64>>),
    Quadric(Quadric<f64>),
    Torus(Torus<f64>),
    Twisted(Twisted<f64>),
    Helicoid(Helicoid<f64>),
    /// A chain in (r, z) from the axis to the axis, along which z never falls, turned about that.
    Profile(Vec<Vector2<f64>>),
    Mesh(Arc<Solid>),
}

#[derive(Clone, Debug)]
pub enum Form {
    Primitive(Box<Primitive>, Option<Box<Placing>>),
    /// The intersection of two or more.
    All(Vec<Region>),
}

#[derive(Clone, Debug)]
pub struct Region {
    pub form: Form,
    /// Whether it is the complement of its form.
    pub negated: bool,
    /// Holds every point that is in it.
    pub inside: Bounds,
    /// Holds every point that is not.
    pub outside: Bounds,
    pub primitives: usize,
    /// How many results its program puts aside at once: Sethi and Ullman's number, less one.
    pub stack: usize,
}

impl From<Primitive> for Region {
    fn from(primitive: Primitive) -> Self {
        let form = Form::Primitive(Box::new(primitive), None);
        let (inside, outside) = (EVERYWHERE, EVERYWHERE);
        Self { form, negated: false, inside, outside, primitives: 1, stack: 0 }
    }
}

impl Not for Region {
    type Output = Self;

    fn not(mut self) -> Self {
        (self.inside, self.outside) = (self.outside, self.inside);
        if let Some([plane]) = self.planes().map(Vec::as_mut_slice) {
            *plane = Plane { normal: -plane.normal, offset: -plane.offset };
        } else {
            self.negated = !self.negated;
        }
        self
    }
}

impl Region {
    /// What lies behind a plane through `point`. The outward normal may have any length.
    pub fn under(point: Vector3<f64>, normal: Vector3<f64>) -> Self {
        let normal = normal / norm(normal);
        Primitive::Planes(vec![Plane { normal, offset: normal.dot(&point) }]).into()
    }

    /// The intersection. All half spaces become one primitive.
    pub fn all(regions: impl IntoIterator<Item = Self>) -> Self {
        let (mut members, mut planes) = (Vec::new(), Vec::new());
        let (mut inside, mut outside) = (EVERYWHERE, Bounds::EMPTY);
        for region in regions {
            (inside, outside) = (inside.intersection(region.inside), outside.union(region.outside));
            let parts = match region.form {
                Form::All(parts) if !region.negated => parts,
                _ => vec![region],
            };
            for mut part in parts {
                match part.planes() {
                    Some(more) => planes.append(more),
                    None => members.push(part),
                }
            }
        }
        if !planes.is_empty() || members.is_empty() {
            members.push(Primitive::Planes(planes).into());
        }
        if members.len() == 1 {
            return Self { inside, outside, ..members.remove(0) };
        }
        // The neediest goes first, where it starts a result instead of joining one.
        members.sort_by_key(|member| std::cmp::Reverse(member.stack_to_join()));
        let stack = members[0].stack.max(members[1].stack_to_join());
        let primitives = members.iter().map(|member| member.primitives).sum();
        Self { form: Form::All(members), negated: false, inside, outside, primitives, stack }
    }

    /// The union.
    pub fn any(regions: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(regions.into_iter().map(Not::not))
    }

    pub fn stack_to_join(&self) -> usize {
        self.stack + usize::from(matches!(self.form, Form::All(_)))
    }

    /// Whether it is all of space but for something in a finite box.
    pub fn is_hole(&self) -> bool {
        self.outside.reach().is_finite()
    }

    /// Its planes, if it is just their intersection.
    fn planes(&mut self) -> Option<&mut Vec<Plane<f64>>> {
        match self.plain()? {
            Primitive::Planes(planes) => Some(planes),
            _ => None,
        }
    }

    fn plain(&mut self) -> Option<&mut Primitive> {
        match &mut self.form {
            Form::Primitive(primitive, None) if !self.negated => Some(primitive),
            _ => None,
        }
    }

    /// The part from `low` to `high` in z. Quadrics take the cut on themselves where they can.
    pub fn between(mut self, low: f64, high: f64) -> Self {
        if self.take_cut(false, low, high) {
            return self;
        }
        let ends = [(low, -1.0), (high, 1.0)];
        let ends = ends.map(|(z, side)| Self::under(Vector3::z() * z, Vector3::z() * side));
        Self::all(ends.into_iter().chain([self]))
    }

    /// Cuts the quadrics that this region, or its complement, lies within.
    /// False if some of it may be left over.
    fn take_cut(&mut self, negate: bool, low: f64, high: f64) -> bool {
        let negate = negate != self.negated;
        match &mut self.form {
            Form::Primitive(primitive, _) => match &mut **primitive {
                Primitive::Quadric(quadric) if !negate => {
                    quadric.low_z = quadric.low_z.max(low);
                    quadric.high_z = quadric.high_z.min(high);
                    true
                }
                _ => false,
            },
            Form::All(members) => {
                let mut cuts = members.iter_mut().map(|part| part.take_cut(negate, low, high));
                if negate { cuts.all(|cut| cut) } else { cuts.any(|cut| cut) }
            }
        }
    }

    /// Moves a region that has not been moved before.
    pub fn place(&mut self, placing: &Placing) {
        (self.inside, self.outside) = (placing.bounds(self.inside), placing.bounds(self.outside));
        match &mut self.form {
            Form::All(members) => members.iter_mut().for_each(|member| member.place(placing)),
            Form::Primitive(primitive, frame) => {
                if *placing != Placing::identity() && !primitive.absorb(placing) {
                    *frame = Some(Box::new(*placing));
                }
            }
        }
    }
}

impl Primitive {
    /// Takes a placing into its own numbers, if they can express it.
    fn absorb(&mut self, placing: &Placing) -> bool {
        match self {
            Self::Planes(planes) => {
                planes.iter_mut().for_each(|plane| *plane = plane.placed(placing));
                true
            }
            Self::Box(cuboid) if placing.axes.iter().filter(|&&term| term != 0.0).count() == 3 => {
                let corners = [cuboid.low, cuboid.high].map(|corner| placing.point(corner));
                let Bounds { low, high } = Bounds::around(corners);
                *cuboid = Cuboid { low, high };
                true
            }
            Self::Quadric(quadric) => quadric.absorb(placing),
            _ => false,
        }
    }
}

impl Plane<f64> {
    pub(crate) fn placed(self, placing: &Placing) -> Self {
        let (rows, Self { normal, offset }) = (placing.rows(), self);
        let gradient = rows[0] * normal.x + rows[1] * normal.y + rows[2] * normal.z;
        let offset = (offset + gradient.dot(&placing.origin)) / norm(gradient);
        Self { normal: gradient / norm(gradient), offset }
    }
}

impl Quadric<f64> {
    pub(crate) fn is_round_cone(&self) -> bool {
        self.sign < 0.0
            && self.scales.x == self.scales.y
            && self.constant == 0.0
            && self.linear == 0.0
    }

    fn absorb(&mut self, placing: &Placing) -> bool {
        let [x, y, z] = placing.rows();
        let (x, y) = (x * self.scales.x, y * self.scales.y);
        let (along_x, along_y) = ((x.x * x.x + y.x * y.x).sqrt(), (x.y * x.y + y.y * y.y).sqrt());
        let rounding = 8.0 * f64::EPSILON;
        let sheared = (x.x * x.y + y.x * y.y).abs() > rounding * along_x * along_y;
        if sheared || [x.z, y.z, z.x, z.y] != [0.0; 4] {
            return false;
        }
        let round = (along_x - along_y).abs() <= rounding * along_x;
        self.scales =
            Vector3::new(along_x, if round { along_x } else { along_y }, self.scales.z * z.z);
        self.linear *= z.z;
        self.centre = placing.point(self.centre);
        let [first, second] = [self.low_z, self.high_z].map(|end| placing.origin.z + end / z.z);
        (self.low_z, self.high_z) = if z.z > 0.0 { (first, second) } else { (second, first) };
        true
    }
}
