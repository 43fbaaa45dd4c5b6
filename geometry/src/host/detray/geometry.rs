//! The geometry file: volumes, surfaces and masks.

use std::collections::HashMap;

use navray_core::algebra::Vector3;

use super::schema::{self, Counted, LinkCounter, Volumes};
use super::{Fault, each, homogeneous, maps, shapes};
use crate::host::model::{Detector, DetectorBuilder, Enclosure, Mask, Surface, Volume};
use crate::kernel::kind::SurfaceKind;
use crate::kernel::shape::Frame;
use crate::kernel::transform::Transform;

const OUT_OF_WORLD: u32 = 0xffff;
const NO_SOURCE: u64 = u64::MAX;
const TUBE_FORM: u32 = 0;
const UNKNOWN_FORM: u32 = 5;
/// An identifier has 12 bits for the volume and 21 for the surface, and all ones means none.
const MAX_VOLUMES: usize = (1 << 12) - 1;
const MAX_SURFACES: usize = (1 << 21) - 1;

pub fn read(
    mut detector: DetectorBuilder,
    data: &Volumes<schema::Volume>,
) -> Result<Detector, Fault> {
    check_counts(
        data.volumes.len(),
        data.volumes.iter().map(|volume| volume.surfaces.len()).sum(),
    )?;
    let volumes = each("volumes", &data.volumes, |place, volume| {
        read_volume(volume, volume.index.unwrap_or(place))
    })?;
    detector.volumes = in_order(volumes, "volumes", "index")?;
    detector.build().map_err(|error| {
        let mut fault = Fault::new(error.fault);
        if let Some((place, volume)) = error.volume.and_then(|index| find_volume(data, index)) {
            if let Some((place, _)) = error.surface.and_then(|index| find_surface(volume, index)) {
                fault = fault.under(format_args!("surfaces[{place}]"));
            }
            fault = fault.under(format_args!("volumes[{place}]"));
        }
        fault
    })
}

fn find_volume(data: &Volumes<schema::Volume>, index: usize) -> Option<(usize, &schema::Volume)> {
    data.volumes.iter().enumerate().find(|(place, volume)| volume.index.unwrap_or(*place) == index)
}

fn find_surface(volume: &schema::Volume, index: usize) -> Option<(usize, &schema::Surface)> {
    let mut surfaces = volume.surfaces.iter().enumerate();
    surfaces.find(|(place, surface)| surface.index_in_coll.unwrap_or(*place) == index)
}

/// The cylinders' transforms before any was made concentric, by volume and place in it.
pub fn cylinder_transforms(data: &Volumes<schema::Volume>) -> HashMap<[usize; 2], Transform> {
    let mut transforms = HashMap::new();
    for (place, volume) in data.volumes.iter().enumerate() {
        let index = volume.index.unwrap_or(place);
        for (place, surface) in volume.surfaces.iter().enumerate() {
            if surface.masks.iter().chain(&surface.mask).any(shapes::is_cylinder) {
                let key = [index, surface.index_in_coll.unwrap_or(place)];
                transforms.insert(key, read_transform(&surface.transform));
            }
        }
    }
    transforms
}

fn check_counts(volumes: usize, surfaces: usize) -> Result<(), Fault> {
    if volumes > MAX_VOLUMES || surfaces > MAX_SURFACES {
        return Err(Fault::new(format!(
            "detray's files hold at most {MAX_VOLUMES} volumes and {MAX_SURFACES} surfaces, \
             but the detector has {volumes} and {surfaces}"
        )));
    }
    Ok(())
}

/// Puts each item at the index that it claims.
fn in_order<T>(items: Vec<(usize, T)>, list: &str, key: &str) -> Result<Vec<T>, Fault> {
    let count = items.len();
    let mut slots: Vec<_> = (0..count).map(|_| None).collect();
    for (place, (index, item)) in items.into_iter().enumerate() {
        let Some(slot @ None) = slots.get_mut(index) else {
            let cause =
                format!("{index} is taken or out of range: use each of 0 to {} once", count - 1);
            return Err(Fault::new(cause).under(format_args!("{list}[{place}].{key}")));
        };
        *slot = Some(item);
    }
    Ok(slots.into_iter().flatten().collect())
}

fn read_volume(entry: &schema::Volume, index: usize) -> Result<(usize, Volume), Fault> {
    let surfaces = each("surfaces", &entry.surfaces, |place, surface| {
        Ok((surface.index_in_coll.unwrap_or(place), read_surface(surface, index)?))
    })?;
    let volume = Volume {
        transform: read_transform(&entry.transform),
        surfaces: in_order(surfaces, "surfaces", "index_in_coll")?,
        stored_form: entry.form,
        ..Volume::new(&entry.name)
    };
    Ok((index, volume))
}

fn read_surface(entry: &schema::Surface, volume: usize) -> Result<Surface, Fault> {
    let kind = SurfaceKind::from_code(entry.kind).ok_or_else(|| {
        let known = "0 (portal), 1 (sensitive), 2 (passive)";
        Fault::new(format!("{} is none of: {known}", entry.kind)).under("type")
    })?;
    let mut transform = read_transform(&entry.transform);
    let read_mask = |mask: &schema::Mask| {
        let stays = kind != SurfaceKind::Portal && mask.volume_link as usize == volume;
        let neighbour = (!stays && mask.volume_link != OUT_OF_WORLD).then_some(mask.volume_link);
        Ok(Mask::new(shapes::read(mask, &transform)?, neighbour))
    };
    let mut masks = each("masks", &entry.masks, |_, mask| read_mask(mask))?;
    masks.extend(
        entry.mask.as_ref().map(read_mask).transpose().map_err(|fault| fault.under("mask"))?,
    );
    // A transform that is not rigid stays, for the detector's check to refuse.
    if masks.iter().all(|mask| mask.shape.frame() == Frame::ConcentricCylinder)
        && transform.is_rigid()
    {
        transform = Transform::identity();
    }
    let source = entry.source.filter(|&source| source != NO_SOURCE);
    Ok(Surface { source, ..Surface::new(kind, transform, masks) })
}

fn read_transform(entry: &schema::Transform) -> Transform {
    let axis = |first: usize| Vector3::from_column_slice(&entry.rotation[first..first + 3]);
    Transform {
        origin: entry.translation.into(),
        x_axis: axis(0),
        y_axis: axis(3),
        z_axis: axis(6),
    }
}

pub fn write(detector: &Detector) -> Result<Counted<Volumes<schema::Volume>>, Fault> {
    let (volume_count, surface_count) =
        (detector.volumes().len(), detector.surface_count() as usize);
    check_counts(volume_count, surface_count)?;
    let (mut material_links, mut grid_links) = (LinkCounter::default(), LinkCounter::default());
    let volumes = each("volumes", detector.volumes(), |index, volume| {
        let surfaces = each("surfaces", &volume.surfaces, |place, surface| {
            let code = homogeneous::code(surface).or_else(|| maps::code(surface));
            Ok(schema::Surface {
                identifier: identifier(index, surface.kind, detector.surface_index(index, place)),
                material: code.map(|code| material_links.next(code)),
                index_in_coll: Some(place),
                ..write_surface(surface, index as u32)?
            })
        })?;
        let is_tube = matches!(detector.enclosures()[index], Enclosure::Tube { .. });
        Ok(schema::Volume {
            name: volume.name.clone(),
            index: Some(index),
            form: volume.stored_form.or(Some(if is_tube { TUBE_FORM } else { UNKNOWN_FORM })),
            transform: write_transform(&volume.transform),
            surfaces,
            acc_links: volume.stored_grids.iter().map(|grid| grid_links.next(grid.code)).collect(),
        })
    })?;
    let counts = vec![("volume_count", volume_count), ("surface_count", surface_count)];
    Ok(Counted { data: Some(Volumes { volumes }), counts })
}

/// Each surface has a transform of its own, with the surface's index. The spare bits are all ones.
fn identifier(volume: usize, kind: SurfaceKind, index: u32) -> u64 {
    (volume as u64) << 52
        | (kind as u64) << 48
        | u64::from(index) << 27
        | u64::from(index) << 6
        | 0x3f
}

fn write_surface(surface: &Surface, volume: u32) -> Result<schema::Surface, Fault> {
    if surface.source == Some(NO_SOURCE) {
        return Err(Fault::new("detray's files cannot hold the source 2^64 - 1, which means none"));
    }
    let no_neighbour = if surface.kind == SurfaceKind::Portal { OUT_OF_WORLD } else { volume };
    let masks = each("masks", &surface.masks, |_, mask| {
        shapes::write(&mask.shape, mask.neighbour.unwrap_or(no_neighbour))
    })?;
    Ok(schema::Surface {
        identifier: 0,
        kind: surface.kind as u32,
        source: surface.source.or(Some(NO_SOURCE)),
        transform: write_transform(&surface.transform),
        masks,
        mask: None,
        material: None,
        index_in_coll: None,
    })
}

fn write_transform(transform: &Transform) -> schema::Transform {
    let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
    schema::Transform {
        translation: transform.origin.into(),
        rotation: std::array::from_fn(|i| axes[i / 3][i % 3]),
    }
}
