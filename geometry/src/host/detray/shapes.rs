//! detray's shape codes and lists of boundaries.

use super::{Fault, schema};
use crate::host::shape::AnyShape;
use crate::kernel::shape::{
    Annulus, ConcentricCylinder, Cylinder, DriftCell, Rectangle, Ring, Shape, Straw, Trapezoid,
};
use crate::kernel::transform::Transform;

const CYLINDER: u32 = 2;
const CONCENTRIC_CYLINDER: u32 = 4;
const TRAPEZOID: u32 = 7;

/// Each shape's name, code and number of boundaries.
const SHAPES: [(&str, u32, usize); 8] = [
    (Annulus::<f64>::NAME, 0, 7),
    (Cylinder::<f64>::NAME, CYLINDER, 3),
    (ConcentricCylinder::<f64>::NAME, CONCENTRIC_CYLINDER, 3),
    (Rectangle::<f64>::NAME, 5, 2),
    (Ring::<f64>::NAME, 6, 2),
    (Trapezoid::<f64>::NAME, TRAPEZOID, 4),
    (DriftCell::<f64>::NAME, 8, 2),
    (Straw::<f64>::NAME, 9, 2),
];

/// The shape of a mask whose surface has this transform. A concentric cylinder takes the
/// transform's z into its bounds.
pub fn read(mask: &schema::Mask, transform: &Transform) -> Result<AnyShape, Fault> {
    Ok(match (mask.shape, &mask.boundaries[..]) {
        (0, &[inner_radius, outer_radius, min_phi, max_phi, mean_phi, shift_x, shift_y]) => {
            Annulus { inner_radius, outer_radius, min_phi, max_phi, mean_phi, shift_x, shift_y }
                .into()
        }
        (CYLINDER | CONCENTRIC_CYLINDER, &[radius, low, high]) if transform.is_on_z_axis() => {
            let [min_z, max_z] = [low, high].map(|z| z + transform.origin.z);
            ConcentricCylinder { radius, min_z, max_z }.into()
        }
        (CYLINDER, &[radius, min_z, max_z]) => Cylinder { radius, min_z, max_z }.into(),
        (CONCENTRIC_CYLINDER, [_, _, _]) => {
            return Err(Fault::new(
                "a concentric cylinder (shape 4) must lie along the z axis; shape 2 can be moved and tilted",
            ));
        }
        (5, &[half_x, half_y]) => Rectangle { half_x, half_y }.into(),
        (6, &[inner_radius, outer_radius]) => Ring { inner_radius, outer_radius }.into(),
        (TRAPEZOID, &[half_x_low, half_x_high, half_y, _]) => {
            Trapezoid { half_x_low, half_x_high, half_y }.into()
        }
        (8, &[half_width, half_z]) => DriftCell { half_width, half_z }.into(),
        (9, &[radius, half_z]) => Straw { radius, half_z }.into(),
        (code, boundaries) => return Err(mismatch(code, boundaries.len())),
    })
}

pub fn is_cylinder(mask: &schema::Mask) -> bool {
    matches!(mask.shape, CYLINDER | CONCENTRIC_CYLINDER)
}

fn mismatch(code: u32, found: usize) -> Fault {
    match SHAPES.iter().find(|shape| shape.1 == code) {
        Some((name, _, count)) => Fault::new(format!(
            "shape {code} ({name}) has {count} boundaries, but there are {found}"
        )),
        None => {
            let known = SHAPES.map(|(name, code, _)| format!("{code} ({name})")).join(", ");
            Fault::new(format!("shape {code} is no surface shape; those are {known}"))
        }
    }
}

pub fn write(shape: &AnyShape, volume_link: u32) -> Result<schema::Mask, Fault> {
    let Some(&(_, code, _)) = SHAPES.iter().find(|known| known.0 == shape.name()) else {
        return Err(Fault::new(format!("detray's files cannot hold the shape `{}`", shape.name())));
    };
    // A stock shape has its fields in the order of detray's boundaries.
    let mut boundaries = shape.parameters().to_vec();
    boundaries.extend(shape.get::<Trapezoid>().map(|trapezoid| 0.5 / trapezoid.half_y));
    Ok(schema::Mask { shape: code, volume_link, boundaries })
}
