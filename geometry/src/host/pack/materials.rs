//! Gathers a detector's material into tables that hold each medium and slab once.

use std::collections::HashMap;

use navray_core::grid::{Binning, Bounds, GridTable};
use navray_core::{Pod, Real, Zeroable, bytemuck};
use navray_device::{Arena, ArenaBuilder, GridSections, Section};

use crate::host::material::Material;
use crate::host::model::{
    Detector, GeometryError, MapCoordinates, Slab, SurfaceMaterial, Volume, VolumeMaterial,
};
use crate::kernel::flat::materials::{Filling, MAPPED, SlabRecord};
use crate::kernel::flat::{MaterialId, MaterialView, NONE};
use crate::kernel::kind::SurfaceKind;
use crate::kernel::medium::Medium;

#[derive(Clone, Copy)]
pub struct MaterialSections<R: Real> {
    media: Section<Medium<R>>,
    slabs: Section<SlabRecord<R>>,
    maps: GridSections<R, 2>,
    fillings: Section<Filling<R>>,
    filling_grids: GridSections<R, 3>,
    filling_media: Section<MaterialId>,
    on_portals: bool,
}

impl<R: Real> MaterialSections<R> {
    pub fn view<'a>(&self, arena: &'a Arena) -> MaterialView<'a, R> {
        MaterialView {
            media: arena.view(self.media),
            slabs: arena.view(self.slabs),
            maps: arena.grids(self.maps),
            fillings: arena.view(self.fillings),
            filling_grids: arena.grids(self.filling_grids),
            filling_media: arena.view(self.filling_media),
            on_portals: self.on_portals,
        }
    }
}

/// Records, each stored once.
struct Distinct<T> {
    records: Vec<T>,
    places: HashMap<Vec<u8>, u32>,
}

impl<T: Pod> Distinct<T> {
    fn after(records: Vec<T>) -> Self {
        Self { records, places: HashMap::new() }
    }

    fn place(&mut self, record: T) -> u32 {
        *self.places.entry(bytemuck::bytes_of(&record).to_vec()).or_insert_with(|| {
            self.records.push(record);
            self.records.len() as u32 - 1
        })
    }
}

fn slab_record<R: Real>(media: &mut Distinct<Medium<R>>, slab: &Slab) -> SlabRecord<R> {
    SlabRecord {
        thickness: R::of(slab.thickness),
        material: MaterialId::new(media.place(slab.material.medium())),
        spare: 0,
    }
}

/// Returns each surface's link too.
pub fn pack<R: Real>(
    detector: &Detector,
    arena: &mut ArenaBuilder,
) -> Result<(MaterialSections<R>, Vec<u32>), GeometryError> {
    let (mut media, mut maps) = (Distinct::after(Vec::new()), GridTable::default());
    let (mut map_slabs, mut links) = (Vec::new(), vec![NONE; detector.surface_count() as usize]);
    for ((_, surface), link) in detector.surfaces().zip(&mut links) {
        if let Some(SurfaceMaterial::Map { axes, slabs }) = &surface.material {
            *link = MAPPED | maps.push(axes)?;
            map_slabs.extend(slabs.iter().map(|slab| slab_record(&mut media, slab)));
        }
    }
    let mut slabs = Distinct::after(map_slabs);
    for ((_, surface), link) in detector.surfaces().zip(&mut links) {
        let slab = match surface.material {
            Some(SurfaceMaterial::Slab(slab)) => slab,
            Some(SurfaceMaterial::Rod { material, radius }) => Slab { material, thickness: radius },
            Some(SurfaceMaterial::Map { .. }) | None => continue,
        };
        *link = slabs.place(slab_record(&mut media, &slab));
    }

    let (mut fillings, mut filling_grids, mut filling_media) =
        (Vec::new(), GridTable::default(), Vec::new());
    if detector.volumes().iter().any(|volume| volume.material.is_some()) {
        for volume in detector.volumes() {
            let (filling, materials) = filling(volume, &mut filling_grids)?;
            fillings.push(filling);
            filling_media.extend(
                materials.iter().map(|material| MaterialId::new(media.place(material.medium()))),
            );
        }
    }
    let sections = MaterialSections {
        media: arena.push(&media.records),
        slabs: arena.push(&slabs.records),
        maps: arena.push_grids(&maps),
        fillings: arena.push(&fillings),
        filling_grids: arena.push_grids(&filling_grids),
        filling_media: arena.push(&filling_media),
        on_portals: detector
            .surfaces()
            .any(|(_, surface)| surface.kind == SurfaceKind::Portal && surface.material.is_some()),
    };
    Ok((sections, links))
}

/// Returns the material of each bin too.
fn filling<'a, R: Real>(
    volume: &'a Volume,
    grids: &mut GridTable<R, 3>,
) -> Result<(Filling<R>, &'a [Material]), GeometryError> {
    let empty = Filling { transform: volume.transform.cast(), grid: NONE, ..Filling::zeroed() };
    Ok(match &volume.material {
        None => (empty, &[]),
        Some(VolumeMaterial::Homogeneous(material)) => {
            let one_bin = Binning::regular(0.0, 1.0, 1, Bounds::Closed)?;
            let grid = grids.push(&[one_bin.clone(), one_bin.clone(), one_bin])?;
            (Filling { grid, ..empty }, std::slice::from_ref(material))
        }
        Some(VolumeMaterial::Map { coordinates, axes, materials }) => {
            let cylindrical = (*coordinates == MapCoordinates::Cylindrical).into();
            (Filling { grid: grids.push(axes)?, cylindrical, ..empty }, materials)
        }
    })
}
