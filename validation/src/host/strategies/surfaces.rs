//! Random modules and passive surfaces.

use std::f64::consts::PI;

use navray_geometry::material::Material;
use navray_geometry::shape::{
    Annulus, AnyShape, ConcentricCylinder, Cylinder, DriftCell, Frame, Rectangle, Ring, Straw,
    Trapezoid,
};
use navray_geometry::{Slab, Surface, SurfaceMaterial, Transform};
use proptest::prelude::*;

use super::transform;

/// Every stock shape, with sizes of up to `size` mm.
pub fn shape(size: f64) -> impl Strategy<Value = AnyShape> {
    let sizes = prop::array::uniform3(0.02 * size..size);
    (0..8, sizes, prop::array::uniform5(-1.0..1.0_f64)).prop_map(move |(kind, [a, b, c], units)| {
        let (inner_radius, outer_radius) = (a.min(b), a.max(b));
        let (min_z, max_z) = (units[0] * size - c, units[0] * size + c);
        match kind {
            0 => Rectangle { half_x: a, half_y: b }.into(),
            1 => Trapezoid { half_x_low: a, half_x_high: b, half_y: c }.into(),
            2 => {
                Ring { inner_radius: if units[0] > 0.0 { inner_radius } else { 0.0 }, outer_radius }
                    .into()
            }
            3 => Annulus {
                inner_radius,
                outer_radius,
                min_phi: -1.5 * units[0].abs(),
                max_phi: 1.5 * units[1].abs(),
                mean_phi: PI * units[2],
                shift_x: 0.3 * inner_radius * units[3],
                shift_y: 0.3 * inner_radius * units[4],
            }
            .into(),
            4 => Cylinder { radius: a, min_z, max_z }.into(),
            5 => ConcentricCylinder { radius: 2.5 * a, min_z: 2.0 * min_z, max_z: 2.0 * max_z }
                .into(),
            6 => Straw { radius: 0.2 * a, half_z: 2.0 * b }.into(),
            _ => DriftCell { half_width: 0.2 * a, half_z: 2.0 * b }.into(),
        }
    })
}

/// Sensitive and passive surfaces with material, placed within `reach` mm of the origin along each
/// axis.
pub fn surface(reach: f64) -> impl Strategy<Value = Surface> {
    let parts = (shape(0.3 * reach), transform(0.8 * reach), prop::bool::weighted(0.8), 0.05..2.0);
    parts.prop_map(|(shape, transform, sensitive, thickness)| {
        let (transform, material) = match shape.frame() {
            Frame::Line => (
                transform,
                SurfaceMaterial::Rod { material: Material::TUNGSTEN, radius: thickness },
            ),
            frame => (
                if frame == Frame::ConcentricCylinder { Transform::identity() } else { transform },
                Slab { material: Material::SILICON, thickness }.into(),
            ),
        };
        let surface = if sensitive {
            Surface::sensitive(transform, shape)
        } else {
            Surface::passive(transform, shape)
        };
        surface.with_material(material)
    })
}
