//! What is known of a solid without testing a point of it.

use std::f64::consts::{PI, TAU};

use navray_core::algebra::{Vector2, Vector3, cross, norm};
use navray_geometry::Transform;
use navray_geometry::envelope::Extent;

use crate::host::solid::{Angles, Radii, Solid};
use crate::kernel::bounds::Bounds;
use crate::kernel::csg::SolidRef;

#[derive(Clone, Copy)]
pub struct Shape {
    pub solid: SolidRef,
    pub bounds: Bounds,
    /// The axes of the extent, in the solid's frame. Those of a thin sector or a tilted mesh differ.
    pub axes: Transform,
    pub extent: Extent,
    /// Whether the solid is the whole of its extent.
    pub fills_extent: bool,
    /// Whether no distance from it comes out too long, as a stretched part's can.
    pub is_measurable: bool,
}

impl Shape {
    pub fn new(form: &Solid, solid: SolidRef, is_measurable: bool) -> Self {
        let bounds = form.bounds();
        let upright = (Transform::identity(), extent(form, bounds));
        let turned = of_sector(form).or_else(|| of_corners(form));
        let turned = turned.filter(|(_, extent)| extent.volume() < 0.9 * upright.1.volume());
        let (axes, extent) = turned.unwrap_or(upright);
        Self { solid, bounds, axes, extent, fills_extent: fills_extent(form), is_measurable }
    }
}

/// Along the middle of a sector of less than half a turn.
fn of_sector(solid: &Solid) -> Option<(Transform, Extent)> {
    let mut centred = solid.clone();
    let (Solid::Tube { phi, .. }
    | Solid::Cone { phi, .. }
    | Solid::Sphere { phi, .. }
    | Solid::Polycone { phi, .. }
    | Solid::Polyhedra { phi, .. }) = &mut centred
    else {
        return None;
    };
    if !(phi.width > 0.0 && phi.width < PI) {
        return None;
    }
    let (sin, cos) = (phi.start + phi.width / 2.0).sin_cos();
    phi.start = -phi.width / 2.0;
    let axes = Transform::new(Vector3::zeros(), Vector3::z(), Vector3::new(cos, sin, 0.0));
    Some((axes, extent(&centred, centred.bounds())))
}

/// Along the length of a solid that its corners span.
fn of_corners(solid: &Solid) -> Option<(Transform, Extent)> {
    let corners: Vec<_> = match *solid {
        Solid::Tetrahedron { corners } => corners.into(),
        Solid::Hexahedron { low, high, half_length } => {
            [low.map(|at| at.push(-half_length)), high.map(|at| at.push(half_length))].concat()
        }
        Solid::Tessellated { ref vertices, ref triangles } => {
            triangles.iter().flatten().map(|&index| vertices[index as usize]).collect()
        }
        _ => return None,
    };
    let longest = |of: &dyn Fn(Vector3<f64>) -> Vector3<f64>| {
        let vectors = corners.iter().map(|corner| of(corner - corners[0]));
        vectors.max_by(|a, b| a.dot(a).total_cmp(&b.dot(b)))
    };
    let along = longest(&|offset| offset)?;
    let normal = longest(&|offset| cross(along, offset)).filter(|&normal| norm(normal) > 0.0)?;
    let axes = Transform::new(Vector3::zeros(), along, normal).squared_up();
    Some((axes, Extent::around(corners.iter().map(|&corner| axes.to_local(corner))).filled()))
}

fn fills_extent(solid: &Solid) -> bool {
    let spans = |angles: Angles, whole: f64| angles.width >= whole * (1.0 - f64::EPSILON);
    match *solid {
        Solid::Box { .. } => true,
        Solid::Tube { phi, .. } => spans(phi, TAU),
        Solid::Sphere { phi, theta, .. } => {
            spans(phi, TAU) && theta.start == 0.0 && spans(theta, PI)
        }
        _ => false,
    }
}

fn extent(mut solid: &Solid, Bounds { low, high }: Bounds) -> Extent {
    let mut extent = Extent::cuboid(low, high);
    while let Solid::Subtraction([body, hole]) = solid
        && body.frame == Transform::identity()
    {
        if hole.frame == Transform::identity() && fills_extent(&hole.solid) {
            match *hole.solid {
                Solid::Tube { radii: Radii { inner: 0.0, outer }, half_length, .. }
                    if half_length >= high.z.max(-low.z) =>
                {
                    extent = extent.within_tube([outer, f64::INFINITY]);
                }
                Solid::Sphere { radii: Radii { inner: 0.0, outer }, .. } => {
                    extent = extent.within_shell([outer, f64::INFINITY]);
                }
                _ => {}
            }
        }
        solid = &body.solid;
    }
    let radii_of = |outline: &[Vector2<f64>]| {
        outline.iter().fold([f64::INFINITY, 0.0], |[least, most], point| {
            [least.min(point.x), point.x.max(most)]
        })
    };
    match *solid {
        Solid::Sphere { radii, .. } => extent.within_shell([radii.inner, radii.outer]),
        Solid::Tube { radii, .. } | Solid::CutTube { radii, .. } => {
            extent.within_tube([radii.inner, radii.outer])
        }
        Solid::Cone { low, high, .. } => {
            extent.within_tube([low.inner.min(high.inner), low.outer.max(high.outer)])
        }
        Solid::Torus { radii, swept_radius, .. } => {
            extent.within_tube([swept_radius - radii.outer, swept_radius + radii.outer])
        }
        Solid::Polycone { ref outline, .. } => extent.within_tube(radii_of(outline)),
        Solid::Polyhedra { ref outline, .. } => {
            extent.within_tube([radii_of(outline)[0], f64::INFINITY])
        }
        _ => extent,
    }
}
