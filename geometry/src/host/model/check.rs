//! The rules that every part of a detector must keep, so that kernels need not check them.

use navray_core::grid::Binning;

use super::{GeometryError, GeometryFault, Surface, SurfaceMaterial, Volume, VolumeMaterial};
use crate::host::shape::AnyShape;
use crate::kernel::kind::SurfaceKind;
use crate::kernel::shape::Frame;
use crate::kernel::transform::Transform;

/// A facet keeps its volume in 24 bits, and a search grid's entry keeps its facet in 30.
const MAX_VOLUMES: usize = (1 << 24) - 1;
const MAX_MASKS: usize = 1 << 28;
/// Each portal mask of a volume is tested against all the others.
const MAX_PORTAL_MASKS: usize = 1 << 12;

pub fn volumes(volumes: &[Volume]) -> Result<(), GeometryError> {
    let masks =
        volumes.iter().flat_map(|volume| &volume.surfaces).map(|surface| surface.masks.len()).sum();
    for (what, count, limit) in
        [("volumes", volumes.len(), MAX_VOLUMES), ("masks", masks, MAX_MASKS)]
    {
        require(count <= limit, || GeometryFault::TooMany { what, count, limit })?;
    }
    require(!volumes.is_empty(), || GeometryFault::NoVolumes)?;
    for (index, this) in volumes.iter().enumerate() {
        volume(this).map_err(|fault| fault.at(index, None))?;
        for (place, surface) in this.surfaces.iter().enumerate() {
            (shapes(surface).and_then(|()| placement(&surface.transform, surface.frame())))
                .and_then(|()| links(surface, index, volumes.len()))
                .and_then(|()| material(surface))
                .map_err(|fault| fault.at(index, Some(place)))?;
        }
    }
    Ok(())
}

fn require(holds: bool, fault: impl FnOnce() -> GeometryFault) -> Result<(), GeometryFault> {
    if holds { Ok(()) } else { Err(fault()) }
}

fn volume(volume: &Volume) -> Result<(), GeometryFault> {
    require(volume.transform.is_rigid(), || GeometryFault::BadTransform)?;
    let count = volume.portals().map(|(_, portal)| portal.masks.len()).sum();
    let (what, limit) = ("portal masks", MAX_PORTAL_MASKS);
    require(count <= limit, || GeometryFault::TooMany { what, count, limit })?;
    if let Some(VolumeMaterial::Map { axes, materials, .. }) = &volume.material {
        bin_count(axes, materials.len())?;
    }
    let count = volume.surfaces.len();
    for grid in &volume.stored_grids {
        bin_count(&grid.axes, grid.bins.rows())?;
        for &surface in grid.bins.items() {
            require((surface as usize) < count, || GeometryFault::DanglingGridEntry {
                surface,
                count,
            })?;
        }
    }
    Ok(())
}

fn bin_count(axes: &[Binning], entries: usize) -> Result<(), GeometryFault> {
    let bins = axes.iter().fold(1_u64, |bins, axis| bins.saturating_mul(axis.bins().into()));
    require(bins == entries as u64, || GeometryFault::BinCount { bins, entries })
}

fn shapes(surface: &Surface) -> Result<(), GeometryFault> {
    let first = surface.masks.first().ok_or(GeometryFault::NoMasks)?.shape;
    let print = |shape: AnyShape| format!("{shape:?}");
    for shape in surface.masks.iter().map(|mask| mask.shape) {
        if let Some(rule) = shape.fault() {
            return Err(GeometryFault::BadShape { shape: print(shape), rule });
        }
        let alike = shape.frame() == first.frame() && shape.radius() == first.radius();
        require(alike, || GeometryFault::MixedMasks(print(first), print(shape)))?;
    }
    Ok(())
}

pub fn placement(transform: &Transform, frame: Frame) -> Result<(), GeometryFault> {
    require(transform.is_rigid() && transform.origin.iter().all(|x| x.abs() <= 1e12), || {
        GeometryFault::BadTransform
    })?;
    require(frame != Frame::ConcentricCylinder || *transform == Transform::identity(), || {
        GeometryFault::MovedConcentricCylinder
    })
}

fn links(surface: &Surface, own: usize, count: usize) -> Result<(), GeometryFault> {
    let portal = surface.kind == SurfaceKind::Portal;
    require(!portal || surface.frame() != Frame::Line, || {
        GeometryFault::WirePortal(surface.masks[0].shape.name())
    })?;
    for target in surface.masks.iter().filter_map(|mask| mask.neighbour) {
        require(portal, || GeometryFault::NotAPortal(target))?;
        require((target as usize) < count, || GeometryFault::DanglingPortal { target, count })?;
        require(target as usize != own, || GeometryFault::PortalToItself)?;
    }
    Ok(())
}

fn material(surface: &Surface) -> Result<(), GeometryFault> {
    let Some(material) = &surface.material else { return Ok(()) };
    let suits = matches!(material, SurfaceMaterial::Rod { .. }) == (surface.frame() == Frame::Line);
    require(suits, || GeometryFault::MisplacedMaterial(surface.masks[0].shape.name()))?;
    let thickness = |value: f64| {
        require(value >= 0.0 && value.is_finite(), || GeometryFault::BadThickness(value))
    };
    match material {
        SurfaceMaterial::Slab(slab) => thickness(slab.thickness),
        SurfaceMaterial::Rod { radius, .. } => thickness(*radius),
        SurfaceMaterial::Map { axes, slabs } => {
            bin_count(axes, slabs.len())?;
            slabs.iter().try_for_each(|slab| thickness(slab.thickness))
        }
    }
}
