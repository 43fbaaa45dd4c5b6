//! Lets cuts jut out of the bodies that they are flush with.
//!
//! A flush cut leaves a skin of no thickness. That is no face, but every point on it would have to
//! be looked at twice to learn so.

use navray_core::algebra::{Vector3, cross};

use super::region::{Form, Primitive, Region};
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::flat::Plane;
use crate::kernel::csg::point::TOLERANCE;

/// The search for a convex body's corners takes the fourth power of its planes.
const MOST_PLANES: usize = 12;

/// Removes those faces of the cuts among `members` that cut nothing from their intersection. Each
/// member is a whole solid, or the complement of one.
pub fn open_flush_cuts(members: &mut [Region]) {
    let Some(body) = members.iter().find(|member| member.inside.reach().is_finite()) else {
        return;
    };
    let corners = hull(body);
    let bounds = Bounds::around(corners.iter().copied());
    let (slack, jut) = (TOLERANCE + 8.0 * f64::EPSILON * bounds.reach(), bounds.size().max());
    let open = |axis: usize, low: &mut f64, high: &mut f64| {
        if *low <= bounds.low[axis] + slack {
            *low = low.min(bounds.low[axis] - jut);
        }
        if *high >= bounds.high[axis] - slack {
            *high = high.max(bounds.high[axis] + jut);
        }
    };
    for cut in members.iter_mut().filter(|member| member.negated && !bounds.is_empty()) {
        let Form::Primitive(primitive, None) = &mut cut.form else { continue };
        match &mut **primitive {
            Primitive::Box(cuboid) => {
                (0..3).for_each(|axis| open(axis, &mut cuboid.low[axis], &mut cuboid.high[axis]));
            }
            Primitive::Quadric(tube) if tube.scales.z == 0.0 && tube.linear == 0.0 => {
                open(2, &mut tube.low_z, &mut tube.high_z);
            }
            Primitive::Planes(planes) => {
                let cuts = |plane: &Plane<f64>| corners.iter().any(|&at| plane.height(at) > slack);
                if planes.iter().any(cuts) {
                    planes.retain(cuts);
                }
            }
            _ => {}
        }
    }
}

/// Points whose convex hull holds a bounded region.
fn hull(body: &Region) -> Vec<Vector3<f64>> {
    if let (Form::Primitive(primitive, None), false) = (&body.form, body.negated)
        && let Primitive::Planes(planes) = &**primitive
        && planes.len() <= MOST_PLANES
    {
        let (mut corners, slack) = (Vec::new(), 1e-9 * body.inside.reach());
        for (index, a) in planes.iter().enumerate() {
            for (index, b) in planes[..index].iter().enumerate() {
                for c in &planes[..index] {
                    let across = [(b, c), (c, a), (a, b)].map(|(p, q)| cross(p.normal, q.normal));
                    let sum = across[0] * a.offset + across[1] * b.offset + across[2] * c.offset;
                    let corner = sum / across[0].dot(&a.normal);
                    let is_on_body = planes.iter().all(|plane| plane.height(corner) <= slack);
                    corners.extend(Some(corner).filter(|it| is_on_body && it.sum().is_finite()));
                }
            }
        }
        return corners;
    }
    body.inside.corners().into()
}
