//! ACTS's bounds, as shapes that keep its local coordinates.

use std::f64::consts::{PI, TAU};

use navray_core::Real;

use super::portals::Spans;
use super::schema;
use crate::host::document::Fault;
use crate::host::model::Surface;
use crate::host::shape::AnyShape;
use crate::kernel::kind::SurfaceKind;
use crate::kernel::shape::{
    Annulus, ConcentricCylinder, Cylinder, Frame, PolarQuadrilateral, Quadrilateral, Rectangle,
    Ring, Straw, Trapezoid,
};

const KNOWN: &str = "RectangleBounds (4 values), TrapezoidBounds (4), DiamondBounds (5) and \
    ConvexPolygonBounds (6 to 128) on a plane; RadialBounds (4), AnnulusBounds (7) and \
    DiscTrapezoidBounds (6) on a disc; CylinderBounds (4 or 6); and LineBounds (2) on a straw";

/// A half angle this near to π is a full turn, even in a file of single precision.
const FULL_TURN: f64 = PI - 1e-6;

pub fn is_concentric(surface: &Surface) -> bool {
    surface.masks.iter().all(|mask| mask.shape.frame() == Frame::ConcentricCylinder)
}

/// The shapes that together are the part of a surface within `spans`.
pub fn read(
    surface: &schema::Surface,
    kind: SurfaceKind,
    spans: Spans,
) -> Result<Vec<AnyShape>, Fault> {
    let cut =
        |axis: usize, [low, high]: [f64; 2]| [low.max(spans[axis][0]), high.min(spans[axis][1])];
    let schema::Bounds { form, values } = &surface.bounds;
    Ok(match (surface.form.as_str(), form.as_str(), &values[..]) {
        ("PlaneSurface", "RectangleBounds", &[min_x, min_y, max_x, max_y]) => {
            vec![rectangle(cut(0, [min_x, max_x]), cut(1, [min_y, max_y]))]
        }
        ("PlaneSurface", "TrapezoidBounds", &[half_x_low, half_x_high, half_y, 0.0]) => {
            vec![Trapezoid { half_x_low, half_x_high, half_y }.into()]
        }
        ("PlaneSurface", "TrapezoidBounds", &[low, high, half_y, angle]) => {
            let corners = [[-low, -half_y], [low, -half_y], [high, half_y], [-high, half_y]];
            vec![Quadrilateral { corners: turned(corners, -angle) }.into()]
        }
        ("PlaneSurface", "DiamondBounds", &[low, middle, high, below, above]) => {
            let right = [[low, -below], [middle, 0.0], [high, above]];
            let left = right.iter().rev().map(|&[x, y]| [-x, y]);
            polygon(right.into_iter().chain(left).collect())
        }
        ("PlaneSurface", "ConvexPolygonBounds" | "TriangleBounds", values)
            if (6..=128).contains(&values.len()) && values.len() % 2 == 0 =>
        {
            polygon(values.as_chunks().0.to_vec())
        }
        ("DiscSurface", "RadialBounds", &[inner, outer, half_phi, mean_phi]) => {
            let [inner_radius, outer_radius] = cut(0, [inner, outer]);
            if half_phi >= FULL_TURN {
                vec![Ring { inner_radius, outer_radius }.into()]
            } else {
                sector([inner_radius, outer_radius], half_phi, mean_phi)
            }
        }
        (
            "DiscSurface",
            "AnnulusBounds",
            &[inner_radius, outer_radius, min_phi, max_phi, mean_phi, shift_x, shift_y],
        ) => vec![
            Annulus { inner_radius, outer_radius, min_phi, max_phi, mean_phi, shift_x, shift_y }
                .into(),
        ],
        ("DiscSurface", "DiscTrapezoidBounds", &[near, far, inner, outer, mean_phi, _]) => {
            let reach = (outer * outer - far * far).sqrt();
            let corners = [[inner, -near], [reach, -far], [reach, far], [inner, near]];
            vec![PolarQuadrilateral { corners: turned(corners, mean_phi) }.into()]
        }
        ("CylinderSurface", "CylinderBounds", &[radius, half_z, half_phi, _, ref bevels @ ..]) => {
            if half_phi < FULL_TURN || bevels.iter().any(|&bevel| bevel != 0.0) {
                return Err(Fault::new("a cylinder must go all the way round, with square ends"));
            }
            let (frame, [min_z, max_z]) = (surface.transform.read(), cut(0, [-half_z, half_z]));
            // A sensitive one keeps its frame, in which ACTS gives its measurements.
            if frame.is_on_z_axis() && kind != SurfaceKind::Sensitive {
                let [min_z, max_z] = [min_z, max_z].map(|z| z + frame.origin.z);
                vec![ConcentricCylinder { radius, min_z, max_z }.into()]
            } else {
                vec![Cylinder { radius, min_z, max_z }.into()]
            }
        }
        ("StrawSurface", "LineBounds", &[radius, half_z]) => vec![Straw { radius, half_z }.into()],
        (surface, ..) => {
            return Err(Fault::new(format!(
                "navray has no shape for a {surface} with {form} of {} values; it reads {KNOWN}",
                values.len()
            )));
        }
    })
}

fn rectangle([min_x, max_x]: [f64; 2], [min_y, max_y]: [f64; 2]) -> AnyShape {
    if (min_x + max_x).abs().max((min_y + max_y).abs()) < 1e-9 {
        return Rectangle { half_x: max_x, half_y: max_y }.into();
    }
    Quadrilateral { corners: [[min_x, min_y], [max_x, min_y], [max_x, max_y], [min_x, max_y]] }
        .into()
}

fn turned(corners: [[f64; 2]; 4], angle: f64) -> [[f64; 2]; 4] {
    let (sin, cos) = Real::sin_cos(angle);
    corners.map(|[x, y]| [cos * x - sin * y, sin * x + cos * y])
}

/// The corners may go round either way, and repeat.
fn polygon(mut corners: Vec<[f64; 2]>) -> Vec<AnyShape> {
    corners.dedup();
    if corners.first() == corners.last() {
        corners.pop();
    }
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    if edges.map(|(from, to)| from[0] * to[1] - from[1] * to[0]).sum::<f64>() < 0.0 {
        corners.reverse();
    }
    Quadrilateral::covering(&corners).into_iter().map(AnyShape::from).collect()
}

/// An annulus ends at phi = ±π, so a sector across there takes two.
fn sector([inner_radius, outer_radius]: [f64; 2], half_phi: f64, mean_phi: f64) -> Vec<AnyShape> {
    let is_met = |mean: &f64| *mean == mean_phi || mean.abs() - half_phi < PI;
    let means = [mean_phi, mean_phi - TAU, mean_phi + TAU].into_iter().filter(is_met);
    let (min_phi, max_phi, shift_x, shift_y) = (-half_phi, half_phi, 0.0, 0.0);
    let annulus = |mean_phi| {
        Annulus { inner_radius, outer_radius, min_phi, max_phi, mean_phi, shift_x, shift_y }.into()
    };
    means.map(annulus).collect()
}
