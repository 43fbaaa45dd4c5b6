//! The file of material maps, on surfaces and in volumes.

use std::collections::HashMap;

use navray_core::Real;
use navray_core::grid::{Binning, Bounds};

use super::grids::{counted, read_axes, read_bins, write_grid};
use super::homogeneous::{read_slab, write_slab};
use super::schema::{Counted, Grid, Grids, Layer, LinkCounter};
use super::{Fault, each, linked, set_once};
use crate::host::document::moved;
use crate::host::model::{
    Detector, DetectorBuilder, MapCoordinates, Slab, Surface, SurfaceMaterial, VolumeMaterial,
};
use crate::kernel::shape::Frame;
use crate::kernel::transform::Transform;

const POLAR: u32 = 0;
const CARTESIAN: u32 = 1;
const CUBOID: u32 = 2;
const CONCENTRIC_CYLINDER: u32 = 3;
const CYLINDER: u32 = 4;
const CYLINDER_3D: u32 = 5;

/// `placements` has the cylinders' transforms as the geometry file gives them, by volume and place.
pub fn read(
    data: &Grids<Layer>,
    detector: &mut DetectorBuilder,
    placements: &HashMap<[usize; 2], Transform>,
) -> Result<(), Fault> {
    each("grids", &data.grids, |_, entry| {
        let volume = linked(&mut detector.volumes, "volume_link", entry.volume_link)?;
        each("grid_data", &entry.grid_data, |_, grid| {
            let coordinates = match grid.grid_link.code {
                CUBOID => MapCoordinates::Cartesian,
                CYLINDER_3D => MapCoordinates::Cylindrical,
                _ => {
                    let surface = linked(&mut volume.surfaces, "owner_link", grid.owner_link)?;
                    let placed = placements.get(&[entry.volume_link, grid.owner_link]);
                    let map = surface_map(grid, surface, placed)?;
                    return set_once(&mut surface.material, map);
                }
            };
            let (axes, slabs) = read_map(grid)?;
            let materials = slabs.iter().map(|slab| slab.material).collect();
            set_once(&mut volume.material, VolumeMaterial::Map { coordinates, axes, materials })
        })
    })
    .map(drop)
}

fn read_map<const N: usize>(grid: &Grid<Layer>) -> Result<([Binning; N], Vec<Slab>), Fault> {
    let axes: [_; N] = read_axes(grid)?.try_into().map_err(|axes: Vec<_>| {
        Fault::new(format!("a map of this type has {N} axes, but there are {}", axes.len()))
    })?;
    let bins = read_bins(grid, &axes, 0, |content| match content {
        [layer] => read_slab(layer).map_err(|fault| fault.under("content[0]")),
        _ => Err(Fault::new(format!("a map's bin holds one slab, but this has {}", content.len()))),
    })?;
    Ok((axes, bins.into_iter().flatten().collect()))
}

/// `placed` is a cylinder's transform as the geometry file has it.
fn surface_map(
    grid: &Grid<Layer>,
    surface: &Surface,
    placed: Option<&Transform>,
) -> Result<SurfaceMaterial, Fault> {
    let ([first, second], slabs) = read_map(grid)?;
    let shape = surface.masks[0].shape;
    let radius = shape.radius().unwrap_or(1.0);
    let axes = match (grid.grid_link.code, shape.frame()) {
        (code, frame) if Some(code) == code_of(frame) => [first, second],
        // The cylinder was made concentric, so its map goes from local r phi and z to global phi and z.
        (CYLINDER, Frame::ConcentricCylinder) => {
            let Transform { origin, x_axis, .. } =
                placed.copied().unwrap_or_else(Transform::identity);
            let turn = Real::atan2(x_axis.y, x_axis.x);
            if turn != 0.0 && first.bounds() != Bounds::Circular {
                return Err(Fault::new(
                    "a cylinder turned about the z axis needs a circular first axis",
                ));
            }
            [moved(&first, |arc| arc / radius + turn)?, moved(&second, |z| z + origin.z)?]
        }
        (CONCENTRIC_CYLINDER, Frame::Cylinder) => [moved(&first, |phi| phi * radius)?, second],
        (code, _) => {
            let known = "0 on a ring or annulus, 1 on a rectangle or trapezoid, 3 or 4 on a cylinder, \
                         and 2 or 5 in a volume";
            let cause =
                format!("a map of type {code} cannot lie on a {}; use {known}", shape.name());
            return Err(Fault::new(cause).under("grid_link.type"));
        }
    };
    Ok(SurfaceMaterial::Map { axes, slabs })
}

fn code_of(frame: Frame) -> Option<u32> {
    match frame {
        Frame::Polar => Some(POLAR),
        Frame::Cartesian => Some(CARTESIAN),
        Frame::ConcentricCylinder => Some(CONCENTRIC_CYLINDER),
        Frame::Cylinder => Some(CYLINDER),
        Frame::Line => None,
    }
}

/// The type of the surface's material link, if its material is a map.
pub fn code(surface: &Surface) -> Option<u32> {
    code_of(surface.frame())
        .filter(|_| matches!(surface.material, Some(SurfaceMaterial::Map { .. })))
}

pub fn write(detector: &Detector) -> Result<Counted<Grids<Layer>>, Fault> {
    let mut links = LinkCounter::default();
    let mut write_map = |owner, code, axes: &[Binning], slabs: &[Slab]| {
        let contents = each("material.bins", slabs, |_, slab| Ok(vec![write_slab(slab, owner)?]))?;
        Ok(write_grid(owner, links.next(code), axes, contents))
    };
    let volumes = each("volumes", detector.volumes(), |index, volume| {
        let mut grids = each("surfaces", &volume.surfaces, |place, surface| {
            let (Some(SurfaceMaterial::Map { axes, slabs }), Some(code)) =
                (&surface.material, code(surface))
            else {
                return Ok(None);
            };
            write_map(place, code, axes, slabs).map(Some)
        })?;
        if let Some(VolumeMaterial::Map { coordinates, axes, materials }) = &volume.material {
            let code = match coordinates {
                MapCoordinates::Cartesian => CUBOID,
                MapCoordinates::Cylindrical => CYLINDER_3D,
            };
            // A bin holds a slab in a volume too, and its thickness means nothing.
            let slabs: Vec<_> =
                materials.iter().map(|&material| Slab { material, thickness: 1.0 }).collect();
            grids.push(Some(write_map(index, code, axes, &slabs)?));
        }
        Ok(grids.into_iter().flatten().collect())
    })?;
    Ok(counted(volumes))
}
