//! The file of homogeneous material: slabs and rods.

use super::schema::{self, Counted, Layer, LinkCounter, Volumes};
use super::{Fault, each, linked, set_once};
use crate::host::material::Material;
use crate::host::model::{
    Detector, DetectorBuilder, Slab, Surface, SurfaceMaterial, Volume, VolumeMaterial,
};

const SLAB: u32 = 6;
const ROD: u32 = 7;
const FILLING: u32 = 8;

pub fn read(
    data: &Volumes<schema::VolumeMaterial>,
    detector: &mut DetectorBuilder,
) -> Result<(), Fault> {
    each("volumes", &data.volumes, |_, entry| {
        let volume = linked(&mut detector.volumes, "volume_link", entry.volume_link)?;
        for (key, layers) in [
            ("surface_material", &entry.surface_material),
            ("material_slabs", &entry.material_slabs),
            ("material_rods", &entry.material_rods),
        ] {
            each(key, layers, |_, layer| add_layer(layer, volume))?;
        }
        Ok(())
    })
    .map(drop)
}

fn add_layer(layer: &Layer, volume: &mut Volume) -> Result<(), Fault> {
    let slab = read_slab(layer)?;
    let material = match layer.code {
        SLAB => slab.into(),
        ROD => SurfaceMaterial::Rod { material: slab.material, radius: slab.thickness },
        FILLING => return set_once(&mut volume.material, slab.material.into()),
        code => {
            let known = "6 (slab), 7 (rod), 8 (volume material)";
            return Err(Fault::new(format!("{code} is none of: {known}")).under("type"));
        }
    };
    set_once(
        &mut linked(&mut volume.surfaces, "surface_idx", layer.surface_idx)?.material,
        material,
    )
}

pub fn read_slab(layer: &Layer) -> Result<Slab, Fault> {
    // ACTS writes an empty bin with zeros for its material.
    if layer.thickness == 0.0 && layer.material.params[0] == 0.0 {
        return Ok(Slab { material: Material::VACUUM, thickness: 0.0 });
    }
    let material = Material::from_params(layer.material.params)
        .map_err(|cause| Fault::new(cause).under("material.params"))?;
    Ok(Slab { material, thickness: layer.thickness })
}

/// The type of the surface's material link, if its material is homogeneous.
pub fn code(surface: &Surface) -> Option<u32> {
    layer_of(surface).map(|(code, _)| code)
}

fn layer_of(surface: &Surface) -> Option<(u32, Slab)> {
    match *surface.material.as_ref()? {
        SurfaceMaterial::Slab(slab) => Some((SLAB, slab)),
        SurfaceMaterial::Rod { material, radius } => {
            Some((ROD, Slab { material, thickness: radius }))
        }
        SurfaceMaterial::Map { .. } => None,
    }
}

pub fn write(detector: &Detector) -> Result<Counted<Volumes<schema::VolumeMaterial>>, Fault> {
    let mut totals = LinkCounter::default();
    let volumes = each("volumes", detector.volumes(), |volume_link, volume| {
        if let Some(VolumeMaterial::Homogeneous(_)) = volume.material {
            return Err(Fault::new(
                "detray's files cannot hold homogeneous volume material; use a map with one bin",
            ));
        }
        let mut own = LinkCounter::default();
        let layers = each("surfaces", &volume.surfaces, |place, surface| {
            let Some((code, slab)) = layer_of(surface) else { return Ok(None) };
            totals.next(code);
            let index_in_coll = Some(own.next(code).index);
            Ok(Some(Layer { code, index_in_coll, ..write_slab(&slab, place)? }))
        })?;
        Ok(schema::VolumeMaterial {
            volume_link,
            surface_material: layers.into_iter().flatten().collect(),
            material_slabs: Vec::new(),
            material_rods: Vec::new(),
        })
    })?;
    let (slabs, rods) = (totals.count(SLAB), totals.count(ROD));
    let counts = vec![
        ("slab_count", slabs),
        ("rod_count", rods),
        ("slab_surface_count", slabs),
        ("rod_surface_count", rods),
    ];
    Ok(Counted { data: Some(Volumes { volumes }), counts })
}

pub fn write_slab(slab: &Slab, surface_idx: usize) -> Result<Layer, Fault> {
    if slab.material.has_ionisation_data() {
        return Err(Fault::new(
            "detray's files cannot hold a material's own excitation energy or density effect",
        ));
    }
    let material = schema::Material { params: slab.material.params() };
    Ok(Layer { code: SLAB, surface_idx, thickness: slab.thickness, material, index_in_coll: None })
}
