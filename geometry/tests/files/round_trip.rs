//! What is written comes back.

use navray_core::algebra::Vector3;
use navray_core::grid::{Binning, Bounds};
use navray_geometry::builtin::{Telescope, ToyDetector};
use navray_geometry::detray::{self, Packing};
use navray_geometry::material::Material;
use navray_geometry::shape::{Annulus, AnyShape, Cylinder, DriftCell, Ring, Straw, Trapezoid};
use navray_geometry::{
    Detector, MapCoordinates, Slab, StoredGrid, SurfaceMaterial, VolumeMaterial,
};
use serde_json::Value;

fn assert_comes_back(detector: &Detector, packing: Packing) {
    let folder = tempfile::tempdir().unwrap();
    detray::write(detector, folder.path(), packing).unwrap();
    assert!(detray::read(folder.path()).unwrap() == *detector, "{} changed", detector.name());
}

#[test]
fn each_surface_keeps_its_own_thickness() {
    let mut parts = ToyDetector::default().build().unwrap().into_builder();
    for (index, surface) in
        (1..).zip(parts.volumes.iter_mut().flat_map(|volume| &mut volume.surfaces))
    {
        surface.material =
            Some(Slab { material: Material::SILICON, thickness: f64::from(index) / 7e3 }.into());
        surface.source = Some(u64::MAX - index as u64);
    }
    assert_comes_back(&parts.build().unwrap(), Packing::Plain);
}

#[test]
fn every_shape_comes_back_on_any_axis() {
    let annulus = Annulus {
        inner_radius: 7.0,
        outer_radius: 30.0,
        min_phi: -0.4,
        max_phi: 0.9,
        mean_phi: 0.7,
        shift_x: -2.0,
        shift_y: 1.0,
    };
    let shapes: [AnyShape; 6] = [
        annulus.into(),
        Cylinder { radius: 15.0, min_z: -20.0, max_z: 10.0 }.into(),
        Ring { inner_radius: 5.0, outer_radius: 25.0 }.into(),
        Trapezoid { half_x_low: 10.0, half_x_high: 30.0, half_y: 20.0 }.into(),
        DriftCell { half_width: 10.0, half_z: 30.0 }.into(),
        Straw { radius: 10.0, half_z: 30.0 }.into(),
    ];
    for axis in [Vector3::z(), -Vector3::z(), Vector3::x(), Vector3::new(1.0, -2.0, 3.0)] {
        for shape in shapes {
            let mut telescope = Telescope::default();
            (telescope.shape, telescope.axis) = (shape, axis);
            assert_comes_back(&telescope.build().unwrap(), Packing::Gzip);
        }
    }
}

#[test]
fn maps_and_grids_come_back_with_every_kind_of_axis() {
    let open = Binning::irregular(vec![-20.0, 1.0, 20.0], Bounds::Open).unwrap();
    let closed = Binning::regular(-20.0, 20.0, 3, Bounds::Closed).unwrap();
    let circular = Binning::regular(-3.0, 3.0, 2, Bounds::Circular).unwrap();
    let slab = |bin: i32| Slab { material: Material::IRON, thickness: bin.into() };
    let mut parts = Telescope::default().build().unwrap().into_builder();
    let world = &mut parts.volumes[0];
    world.surfaces[3].material = Some(SurfaceMaterial::Map {
        axes: [open.clone(), closed.clone()],
        slabs: (0..12).map(slab).collect(),
    });
    world.material = Some(VolumeMaterial::Map {
        coordinates: MapCoordinates::Cylindrical,
        axes: [closed.clone(), circular.clone(), open],
        materials: (0..24)
            .map(|bin| [Material::AIR, Material::VACUUM, Material::LEAD][bin % 5 % 3])
            .collect(),
    });
    world.stored_grids.push(StoredGrid::new(
        1,
        vec![closed, circular],
        (0..6).map(|bin| 0..bin).collect(),
    ));
    assert_comes_back(&parts.build().unwrap(), Packing::Plain);
}

#[test]
fn two_detectors_in_one_folder_are_told_apart_by_their_geometry_files() {
    let folder = tempfile::tempdir().unwrap();
    let written = [("tel", 1.0), ("tel_thick", 2.0)].map(|(name, thickness)| {
        let mut telescope = Telescope::default();
        telescope.thickness = thickness;
        let mut parts = telescope.build().unwrap().into_builder();
        parts.name = name.into();
        let detector = parts.build().unwrap();
        (detray::write(&detector, folder.path(), Packing::Plain).unwrap(), detector)
    });
    for (paths, detector) in written {
        assert_eq!(detray::read(&paths[0]).unwrap(), detector);
    }
    assert!(detray::read(folder.path()).unwrap_err().cause.contains("is a file of the same kind"));
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_detrays_own_files_load_and_come_back() {
    let folders = super::reference_detectors();
    for folder in std::fs::read_dir(folders).unwrap() {
        assert_comes_back(&detray::read(folder.unwrap().path()).unwrap(), Packing::Plain);
    }
}

/// detray reads keys that we do not, so a round trip alone would not show them missing or wrong.
#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_written_documents_equal_detrays_own() {
    let folders = super::reference_detectors();
    for name in ["toy3", "wire", "tel_trapezoid"] {
        let scratch = tempfile::tempdir().unwrap();
        let detector = detray::read(folders.join(name)).unwrap();
        for path in detray::write(&detector, scratch.path(), Packing::Gzip).unwrap() {
            let theirs = folders.join(name).join(path.file_name().unwrap());
            if theirs.exists() {
                let [ours, theirs] = [path, theirs].map(|path| {
                    serde_json::from_slice::<Value>(&navray_io::files::read(&path).unwrap())
                        .unwrap()
                });
                assert_same_document(&ours, &theirs, name);
            }
        }
    }
}

fn assert_same_document(ours: &Value, theirs: &Value, place: &str) {
    match (ours, theirs) {
        _ if place.ends_with(".version") || place.ends_with(".date") => {}
        (Value::Object(ours), Value::Object(theirs)) => {
            assert!(
                ours.keys().eq(theirs.keys()),
                "{place}: keys {:?}",
                ours.keys().collect::<Vec<_>>()
            );
            ours.iter().for_each(|(key, ours)| {
                assert_same_document(ours, &theirs[key], &format!("{place}.{key}"))
            });
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            assert_eq!(ours.len(), theirs.len(), "{place}");
            ours.iter()
                .zip(theirs)
                .for_each(|(ours, theirs)| assert_same_document(ours, theirs, place));
        }
        // The lower bits number detray's transforms in memory.
        _ if place.ends_with(".identifier") => {
            assert_eq!(ours.as_u64().unwrap() >> 27, theirs.as_u64().unwrap() >> 27, "{place}");
        }
        // The molar density is computed anew.
        _ if place.ends_with(".params") => {
            let [ours, theirs] = [ours, theirs].map(|value| value.as_f64().unwrap());
            assert!((ours - theirs).abs() <= 1e-12 * theirs.abs(), "{place}: {ours} for {theirs}");
        }
        _ => assert_eq!(ours, theirs, "{place}"),
    }
}
