//! Reads corrections to the places of surfaces.

use std::collections::HashSet;
use std::path::Path;

use navray_core::Real;
use navray_core::algebra::{Vector3, cross, dot, norm};
use navray_geometry::shape::Frame;
use navray_geometry::{Detector, SurfaceKind, Transform};
use navray_io::files::FileError;
use navray_io::table::Table;

use super::SURFACE_COLUMNS;
use super::tracks::SurfaceColumns;

const COLUMNS: [&str; 6] = ["dx", "dy", "dz", "rx", "ry", "rz"];
const MAX_SHIFT: f64 = 1e9;
/// A full turn, rounded up. More is a mistake, such as degrees.
const MAX_TURN: f64 = 6.3;

/// Reads `surface_index` or `geometry_id`, and `dx,dy,dz,rx,ry,rz`: a global shift in mm, and a global
/// rotation vector in radians about the surface's own origin. Gives the new transforms, for
/// [`Propagator::add_alignment`](crate::Propagator::add_alignment).
pub fn read_alignment(
    path: impl AsRef<Path>,
    detector: &Detector,
) -> Result<Vec<(u32, Transform)>, FileError> {
    let mut table = Table::open(path.as_ref(), &[&SURFACE_COLUMNS[..], &COLUMNS].concat())?;
    let (names, ids) = (SurfaceColumns::of(&table)?, detector.geometry_ids());
    names.check(&table, ids.as_ref())?;
    let surface = names.id.filter(|_| ids.is_some()).or(names.index).expect("it was checked");
    let [dx, dy, dz, rx, ry, rz] = table.columns(COLUMNS)?;
    let (mut moves, mut seen) = (Vec::new(), HashSet::new());
    while let Some(row) = table.next_row()? {
        let index = names.read(row, ids.as_ref())?;
        let count = detector.surface_count();
        let nominal = (detector.surface(index)).ok_or_else(|| {
            row.cell_error(surface, format!("is not one of the detector's {count} surfaces"))
        })?;
        if nominal.kind == SurfaceKind::Portal || nominal.frame() == Frame::ConcentricCylinder {
            return Err(
                row.cell_error(surface, "is a portal or a concentric cylinder, which cannot move")
            );
        }
        if !seen.insert(index) {
            return Err(row.cell_error(surface, "is listed twice"));
        }
        let within = |column, limit: f64, unit| match row.finite(column)? {
            value if value.abs() <= limit => Ok(value),
            _ => Err(row.cell_error(column, format!("is beyond ±{limit} {unit}"))),
        };
        let length = |column| within(column, MAX_SHIFT, "mm");
        let angle = |column| within(column, MAX_TURN, "radians");
        let shift = Vector3::new(length(dx)?, length(dy)?, length(dz)?);
        let rotation = Vector3::new(angle(rx)?, angle(ry)?, angle(rz)?);
        let Transform { origin, x_axis, y_axis, z_axis } = nominal.transform;
        let [x_axis, y_axis, z_axis] = [x_axis, y_axis, z_axis].map(|axis| rotated(axis, rotation));
        moves.push((index, Transform { origin: origin + shift, x_axis, y_axis, z_axis }));
    }
    Ok(moves)
}

/// Rodrigues' formula, with the maths that gives the same bits everywhere.
fn rotated(vector: Vector3<f64>, rotation: Vector3<f64>) -> Vector3<f64> {
    let angle = norm(rotation);
    if angle == 0.0 {
        return vector;
    }
    let (axis, (sin, cos)) = (rotation / angle, Real::sin_cos(angle));
    vector * cos + cross(axis, vector) * sin + axis * (dot(axis, vector) * (1.0 - cos))
}
