//! Binned material, in the geometry and in both kinds of map.

use std::f64::consts::PI;

use serde_json::{Value, json};

use super::samples::{module_id, slab, tubes};
use super::{Scratch, squares, with_geometry};

/// Along z, through each bin of a module with 2 bins in x and 3 in y.
const THROUGH_BINS: &str = "0,-9,-99,1,0,0,0,10,1\n1,9,-99,1,0,0,0,10,1\n2,-9,0,1,0,0,0,10,1\n\
    3,9,0,1,0,0,0,10,1\n4,-9,99,1,0,0,0,10,1\n5,9,99,1,0,0,0,10,1";

fn axis(value: &str, option: &str, [min, max]: [f64; 2], bins: u32) -> Value {
    json!({"value": value, "option": option, "type": "equidistant", "min": min, "max": max, "bins": bins})
}

/// Bin n is n mm thick, so that the first is vacuum.
fn binned(axes: [Value; 2]) -> Value {
    let data = [0.0, 2.0, 4.0].map(|first| [slab(first), slab(first + 1.0)]);
    json!({"type": "binned", "mapMaterial": true, "binUtility": {"binningdata": axes}, "data": data})
}

fn on_plane() -> Value {
    binned([axis("AxisX", "open", [-150.0, 150.0], 2), axis("AxisY", "open", [-150.0, 150.0], 3)])
}

fn hierarchy_map(mut entry: Value, material: Value) -> String {
    entry["value"] = json!({"material": material});
    json!({"Surfaces": {"acts-geometry-hierarchy-map": {"format-version": 0}, "entries": [entry]}})
        .to_string()
}

/// Holds each track's material, in mm, to `usual` plus its number.
#[track_caller]
fn assert_bins(scratch: &Scratch, options: &str, usual: f64) {
    scratch.run(&format!("scan material acts.json --tracks tracks.csv --out scan.csv {options}"));
    let rows = scratch.rows("scan.csv");
    assert_eq!(rows.len(), 6);
    for row in rows {
        row.assert_near(1e-6, &[("tX0", (usual + row.number("track_id")) / 100.0)]);
    }
}

#[test]
fn a_track_gets_the_slab_of_its_bin_from_the_geometry_or_from_either_map() {
    let mut geometry = squares();
    let scratch = with_geometry(&geometry, THROUGH_BINS);
    scratch.write("old.json", &hierarchy_map(json!({"volume": 2, "sensitive": 1}), on_plane()));
    assert_bins(&scratch, "--material-map old.json", 2.0);

    let material = json!({"kind": "material", "radiation_length": 10, "interaction_length": 40, "relative_atomic_mass": 28, "atomic_number": 14, "molar_density": 0.083, "molar_electron_density": 1.162, "mean_excitation_energy": 173});
    let values =
        [0.0, 0.1, 0.2, 0.3, 0.4, 0.5].map(|cm| json!({"material": material, "thickness": cm}));
    let axes = [("x", 2), ("y", 3)].map(|(direction, bins)| json!({"kind": "equidistant", "bins": bins, "range": [-15, 15], "boundary": "bound", "direction": direction}));
    let map = json!({
        "header": {"format": "acts-material-map", "version": 1, "units": {"length": "cm", "angle": "rad", "energy": "eV", "material_amount": "mol"}},
        "surfaces": [{
            "target": {"kind": "geometry-id", "geometry_id": {"volume": 2, "sensitive": 1}},
            "material": {"kind": "binned", "settings": {"mapping_type": "default", "split_factor": 1}, "binning": {"axes": axes}, "values": values},
        }],
    });
    scratch.write("new.json", &map.to_string());
    assert_bins(&scratch, "--material-map new.json", 2.0);

    let module = geometry["volumes"][1]["surface_id"][0].as_u64().unwrap() as usize;
    geometry["surfaces"][module]["material"] = on_plane();
    assert_bins(&with_geometry(&geometry, THROUGH_BINS), "", 2.0);
}

#[test]
fn a_portal_s_map_is_binned_about_its_own_centre_and_counts_once() {
    let tracks =
        (0..6).map(|bin| format!("{bin},0,0,{},0,0,{},0,1", bin / 2 * 200 - 100, bin % 2 * 2 - 1));
    let scratch = with_geometry(&tubes(), &Vec::from_iter(tracks).join("\n"));
    let axes = [axis("AxisPhi", "closed", [-PI, PI], 2), axis("AxisZ", "open", [-300.0, 300.0], 3)];
    scratch.write("map.json", &hierarchy_map(json!({"volume": 1, "boundary": 2}), binned(axes)));
    assert_bins(&scratch, "--material-map map.json", 3.0);
    scratch.run("validate material acts.json --material-map map.json --generate 200 --field 0,0,2");
}

#[test]
fn a_geometry_without_material_is_not_read_without_the_map_beside_it() {
    let mut geometry = squares();
    geometry["surfaces"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|it| it["material"] = Value::Null);
    let (scratch, line) =
        (with_geometry(&geometry, THROUGH_BINS), "propagate acts.json --tracks tracks.csv");
    scratch.write("other.json", &hierarchy_map(json!({"volume": 9, "sensitive": 1}), on_plane()));
    scratch.run(line);
    scratch.write("map.json", &hierarchy_map(json!({"volume": 2, "sensitive": 1}), on_plane()));
    assert!(scratch.refusal(line).contains("map.json lies beside it"));
    assert_bins(&scratch, "--material-map map.json", 0.0);
    scratch.run("info acts.json");
}

#[test]
fn another_geometry_s_map_and_one_that_is_yet_to_be_filled_are_refused() {
    let scratch = with_geometry(&squares(), THROUGH_BINS);
    let line = "propagate acts.json --tracks tracks.csv --material-map map.json";
    scratch.write("map.json", &hierarchy_map(json!({"volume": 9, "sensitive": 1}), on_plane()));
    assert!(scratch.refusal(line).contains(&format!("vol=9|sen=1 ({})", module_id(8))));
    scratch.write(
        "map.json",
        &hierarchy_map(json!({"volume": 1, "sensitive": 1}), json!({"type": "proto"})),
    );
    assert!(scratch.refusal(line).contains("holds no material"));
}
