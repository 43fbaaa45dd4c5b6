//! Files in other spellings, and files with faults.

use std::f64::consts::PI;
use std::fs;

use navray_core::algebra::Vector3;
use navray_core::grid::{Binning, Bounds};
use navray_geometry::builtin::Telescope;
use navray_geometry::detray::{self, Packing};
use navray_geometry::material::Material;
use navray_geometry::shape::{ConcentricCylinder, Cylinder, Frame, Hull, Shape};
use navray_geometry::{Detector, DetectorBuilder, Slab, SurfaceMaterial};
use serde_json::{Value, json};

/// Four modules, the last with a map of two bins.
fn sample() -> Detector {
    let mut telescope = Telescope::default();
    telescope.positions = vec![0.0, 50.0, 100.0, 150.0];
    let mut parts = telescope.build().unwrap().into_builder();
    parts.name = "t".into();
    let axes = [2, 1].map(|bins| Binning::regular(-20.0, 20.0, bins, Bounds::Closed).unwrap());
    let slabs = vec![Slab { material: Material::IRON, thickness: 1.0 }; 2];
    parts.volumes[0].surfaces[3].material = Some(SurfaceMaterial::Map { axes, slabs });
    parts.build().unwrap()
}

/// Reads the sample after a change to the data of its geometry, homogeneous material and maps.
fn read_changed(change: impl FnOnce(&mut [Value; 3])) -> Result<Detector, String> {
    let folder = tempfile::tempdir().unwrap();
    let paths = detray::write(&sample(), folder.path(), Packing::Plain).unwrap();
    let mut documents: [Value; 3] =
        [0, 1, 2].map(|i| serde_json::from_slice(&fs::read(&paths[i]).unwrap()).unwrap());
    let mut data = documents.each_mut().map(|document| document["data"].take());
    change(&mut data);
    for ((path, mut document), data) in paths.iter().zip(documents).zip(data) {
        document["data"] = data;
        fs::write(path, format!("\u{feff}{document}")).unwrap();
    }
    fs::write(folder.path().join("digitization.json"), r#"{"entries": []}"#).unwrap();
    let prefix = format!("{}/t_", folder.path().display());
    detray::read(folder.path()).map_err(|error| error.to_string().replace(&prefix, ""))
}

fn rename(object: &mut Value, old: &str, new: &str) {
    object[new] = object.as_object_mut().unwrap().remove(old).unwrap();
}

#[test]
fn old_key_names_and_another_order_give_the_same_detector() {
    let read = read_changed(|[geometry, homogeneous, _]| {
        let surfaces = geometry["volumes"][0]["surfaces"].as_array_mut().unwrap();
        surfaces.reverse();
        for surface in surfaces {
            rename(surface, "identifier", "barcode");
            rename(surface, "masks", "mask");
            surface["mask"] = surface["mask"][0].take();
        }
        rename(&mut homogeneous["volumes"][0], "surface_material", "material_slabs");
    });
    assert_eq!(read, Ok(sample()));
}

#[test]
fn a_cylinder_on_the_z_axis_becomes_concentric_with_its_map_and_another_keeps_its_place() {
    let detector = read_changed(|[geometry, _, maps]| {
        let surfaces = &mut geometry["volumes"][0]["surfaces"];
        for place in [2, 3] {
            surfaces[place]["masks"][0] =
                json!({"shape": 2, "volume_link": 0, "boundaries": [10, -20, 20]});
        }
        surfaces[2]["transform"]["translation"][0] = json!(1);
        let map = &mut maps["grids"][0]["grid_data"][0];
        map["grid_link"]["type"] = json!(4);
        map["axes"][0]["edges"] = json!([-10.0 * PI, 10.0 * PI]);
    })
    .unwrap();
    let [moved, centred] = [2, 3].map(|index| detector.surface(index).unwrap());
    assert_eq!(
        moved.masks[0].shape.get(),
        Some(Cylinder { radius: 10.0, min_z: -20.0, max_z: 20.0 })
    );
    assert_eq!(moved.transform.origin.as_slice(), [1.0, 0.0, 100.0]);
    assert_eq!(
        centred.masks[0].shape.get(),
        Some(ConcentricCylinder { radius: 10.0, min_z: 130.0, max_z: 170.0 })
    );
    let Some(SurfaceMaterial::Map { axes, .. }) = &centred.material else {
        panic!("the map is gone")
    };
    assert_eq!(axes.each_ref().map(Binning::span), [[-PI, PI], [130.0, 170.0]]);
}

#[test]
fn a_fault_is_reported_with_its_file_and_place() {
    let surface = "volumes[0].surfaces[5]";
    let layer = "volumes[0].surface_material[1]";
    let map = "grids[0].grid_data[0]";
    for (file, entry, key, value, message) in [
        (
            0,
            surface,
            "masks/0/volume_link",
            json!(42),
            ": portal leads to volume 42, but there are only 1",
        ),
        (0, surface, "masks/0/shape", json!(13), ".masks[0]: shape 13 is no surface shape"),
        (
            0,
            surface,
            "masks/0/boundaries",
            json!([1]),
            ".masks[0]: shape 5 (rectangle) has 2 boundaries",
        ),
        (
            0,
            surface,
            "masks/0/boundaries/1",
            json!("x"),
            ".masks[0].boundaries[1]: invalid type: string",
        ),
        (0, surface, "masks/0/boundaries/1", json!(-1), ": rectangle [21.0, -1.0]: "),
        (0, surface, "masks", json!([]), ": a surface needs at least one mask"),
        (0, surface, "type", json!(3), ".type: 3 is none of: 0 (portal)"),
        (0, surface, "index_in_coll", json!(0), ".index_in_coll: 0 is taken or out of range"),
        (0, surface, "transform/rotation/0", json!(2), ": a transform must be finite"),
        (1, layer, "surface_idx", json!(10), ".surface_idx: 10 is out of range: there are 10"),
        (1, layer, "surface_idx", json!(0), ": the owner already has material"),
        (1, layer, "material/params/0", json!(0), ".material.params: "),
        (2, map, "owner_link", json!(0), ": the owner already has material"),
        (
            2,
            map,
            "grid_link/type",
            json!(0),
            ".grid_link.type: a map of type 0 cannot lie on a rectangle",
        ),
        (2, map, "axes/0/bins", json!(3), ": the axes have 3 bins, but 2 are listed"),
        (
            2,
            map,
            "axes/0/bins",
            json!(200_000_000),
            ": the axes have 200000000 bins, but 2 are listed",
        ),
        (
            2,
            map,
            "axes/0/edges",
            json!([1, 1]),
            ".axes[0]: an axis's edges must be finite and rise",
        ),
        (
            2,
            map,
            "bins/1/loc_index",
            json!([2, 0]),
            ".bins[1]: there is no bin [2, 0] in a grid of [2, 1]",
        ),
        (2, map, "bins/1/loc_index", json!([0, 0]), ".bins[1]: bin [0, 0] is listed twice"),
    ] {
        let pointer = format!("/{}/{key}", entry.replace(['[', '.'], "/").replace(']', ""));
        let error =
            read_changed(|data| *data[file].pointer_mut(&pointer).unwrap() = value).unwrap_err();
        let name = ["geometry", "homogeneous_material", "material_maps"][file];
        assert!(error.starts_with(&format!("{name}.json: {entry}{message}")), "{pointer}: {error}");
    }
}

#[test]
fn the_models_faults_are_placed_as_the_files_have_them() {
    let reversed = read_changed(|[geometry, _, _]| {
        geometry["volumes"][0]["surfaces"].as_array_mut().unwrap().reverse();
        geometry["volumes"][0]["surfaces"][1]["masks"][0]["volume_link"] = json!(0);
    });
    assert_eq!(
        reversed.unwrap_err(),
        "geometry.json: volumes[0].surfaces[1]: portal leads back into its own volume"
    );
    let negative =
        read_changed(|data| data[1]["volumes"][0]["surface_material"][2]["thickness"] = json!(-1));
    assert!(
        negative
            .unwrap_err()
            .starts_with("homogeneous_material.json: the entry for volume 0, surface 2: ")
    );
    let misspelt =
        read_changed(|data| rename(&mut data[1]["volumes"][0], "surface_material", "slabs"));
    assert!(
        misspelt
            .unwrap_err()
            .starts_with("homogeneous_material.json: volumes[0].slabs: unknown field")
    );
}

#[test]
fn a_missing_or_truncated_file_is_named() {
    for packing in [Packing::Plain, Packing::Gzip] {
        let folder = tempfile::tempdir().unwrap();
        let paths = detray::write(&sample(), folder.path(), packing).unwrap();
        for path in &paths {
            let bytes = fs::read(path).unwrap();
            for length in [0, bytes.len() / 2, bytes.len() - 1] {
                fs::write(path, &bytes[..length]).unwrap();
                assert_eq!(&detray::read(folder.path()).unwrap_err().file, path);
            }
            fs::write(path, bytes).unwrap();
        }
        fs::remove_file(&paths[0]).unwrap();
        assert!(
            detray::read(folder.path())
                .unwrap_err()
                .cause
                .contains("holds no detray geometry file")
        );
    }
}

#[repr(C)]
#[derive(Clone, Copy, navray_core::Record)]
struct Diamond {
    half: f64,
}

impl Shape<f64> for Diamond {
    const NAME: &'static str = "diamond";
    const FRAME: Frame = Frame::Cartesian;

    fn excess(&self, point: Vector3<f64>) -> f64 {
        point.x.abs() + point.y.abs() - self.half
    }

    fn hull(&self) -> Hull<f64> {
        Hull::rectangle(self.half, self.half)
    }
}

#[test]
fn what_the_format_cannot_hold_is_refused_and_nothing_is_written() {
    let refusal = |change: fn(&mut DetectorBuilder)| {
        let (mut parts, scratch) = (sample().into_builder(), tempfile::tempdir().unwrap());
        change(&mut parts);
        let error =
            detray::write(&parts.build().unwrap(), scratch.path().join("out"), Packing::Plain)
                .unwrap_err();
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
        format!("{}: {}", error.place.unwrap_or_default(), error.cause)
    };
    let filled = refusal(|parts| parts.volumes[0].material = Some(Material::AIR.into()));
    assert!(
        filled.starts_with("volumes[0]: detray's files cannot hold homogeneous volume material")
    );
    let tabled = refusal(|parts| {
        parts.volumes[0].surfaces[1].material =
            Some(Slab { material: Material::IRON_WITH_DED, thickness: 1.0 }.into());
    });
    assert!(
        tabled.starts_with("volumes[0].surfaces[1]: detray's files cannot hold a material's own")
    );
    let own_shape =
        refusal(|parts| parts.volumes[0].surfaces[2].masks[0].shape = Diamond { half: 5.0 }.into());
    assert_eq!(
        own_shape,
        "volumes[0].surfaces[2].masks[0]: detray's files cannot hold the shape `diamond`"
    );
    let many = refusal(|parts| {
        parts.volumes = vec![navray_geometry::Volume::tube("", [0.0, 1.0], [0.0, 1.0]); 4096]
    });
    assert!(many.contains("at most 4095 volumes"));
}
