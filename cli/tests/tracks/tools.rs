//! `scan material`, `convert`, `info` and `bench tracks`.

use serde_json::json;

use super::{PITCH, Scratch};

#[test]
fn a_scan_adds_up_the_modules_that_a_ray_crosses() {
    // At a slope of 0.1, the ray passes four modules before it reaches their edge at 20 mm.
    let scratch = Scratch::with_tracks("5,0,0,-0.5,0,0,-1,10,1");
    scratch.run(
        "scan material telescope --tracks tracks.csv --out scan.csv --material-steps steps.csv",
    );
    assert!(scratch.text("scan.csv").starts_with("track_id,eta,phi,sX0,tX0,sL0,tL0\n5,"));
    let (slant, in_x0, in_l0) = (0.1_f64.hypot(1.0), 0.08 / 95.7, 0.08 / 465.2);
    let scan = &scratch.rows("scan.csv")[0];
    scan.assert_near(1e-6, &[("eta", 10.0_f64.asinh()), ("phi", -std::f64::consts::FRAC_PI_2)]);
    scan.assert_near(1e-8, &[("sX0", 4.0 * slant * in_x0), ("tX0", 4.0 * in_x0)]);
    scan.assert_near(1e-9, &[("sL0", 4.0 * slant * in_l0), ("tL0", 4.0 * in_l0)]);
    let steps = scratch.rows("steps.csv");
    assert_eq!(steps.len(), 4);
    steps[3].assert_near(1e-4, &[("surface_index", 3.0), ("path", (3.0 * PITCH + 0.5) * slant)]);
    steps[3].assert_near(1e-7, &[("length", 0.08 * slant), ("sX0", slant * in_x0)]);
}

#[test]
fn a_converted_detector_gives_the_same_description_and_hits() {
    let scratch = Scratch::new();
    scratch.run("convert toy --out files --gzip");
    let info = |name: &str| {
        let mut summary = scratch.run(&format!("info {name}"));
        summary["command"].take();
        summary
    };
    let described = info("toy");
    assert_eq!(described["kinds"], json!({"passive": 1, "portal": 89, "sensitive": 3140}));
    assert_eq!(described["extent_mm"], json!([[-180.0, 180.0], [-180.0, 180.0], [-827.5, 827.5]]));
    assert_eq!(described, info("files"));
    assert_eq!(described, info("files/toy_detector_geometry.json.gz"));
    for detector in ["toy", "files"] {
        scratch.run(&format!(
            "propagate {detector} --generate 200 --field 0,0,2 --out {detector}.csv"
        ));
    }
    assert!(scratch.text("toy.csv") == scratch.text("files.csv"));
}

#[test]
fn the_text_summary_names_the_device_and_keeps_out_of_the_data() {
    let scratch = Scratch::new();
    let printed = |options: &str| {
        let output =
            scratch.command(&format!("propagate toy --generate 3 {options}")).output().unwrap();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    let [summary, errors] = printed("--out hits.csv --threads 1");
    assert!(summary.starts_with("device ") && summary.contains(", 1 thread)") && errors.is_empty());
    if cfg!(unix) {
        let [hits, summary] = printed("--out /dev/stdout");
        assert!(hits == scratch.text("hits.csv") && summary.contains("left_world 3"));
    }
}

/// The means are those of a million tracks in detray 0.111.0.
#[test]
fn the_benchmark_has_detrays_checksums() {
    let summary = Scratch::new().run("bench tracks --tracks 4000 --only /sorted");
    let results = summary["results"].as_array().unwrap();
    let wanted = [("toy7", 365.5, 5.218), ("wire", 668.9, 4.757)];
    assert_eq!(results.len(), 4);
    for (pair, (detector, path, hits)) in results.chunks(2).zip(wanted) {
        for (result, mode) in pair.iter().zip(["navigation", "cov"]) {
            assert_eq!(result["name"], format!("tracks/{detector}/{mode}/sorted"));
            assert!(result["per_second"].is_f64() && result["device"].is_string());
            let ratio = |name: &str, value: f64| result["checksum"][name].as_f64().unwrap() / value;
            // About four standard errors of such means over 4000 tracks.
            assert!((ratio("mean_path", path) - 1.0).abs() < 0.06, "{result}");
            assert!((ratio("mean_sensitive_hits", hits) - 1.0).abs() < 0.07, "{result}");
            assert_eq!(result["checksum"]["unfinished"], 0.0);
        }
    }
}

#[test]
fn a_field_map_in_columns_is_described() {
    let scratch = Scratch::new();
    scratch.write("map.txt", "r[cm] z[cm] Br Bz\n0 0 0 2\n0 7 0 2\n5 0 0 2\n5 7 0 2\n");
    assert!(scratch.run("info map.txt").to_string().contains("[[0.0,50.0],[0.0,70.0]]"));
}

#[test]
fn hits_with_rows_for_a_target_can_be_read_as_tracks() {
    let scratch = Scratch::new();
    scratch.run("propagate toy --generate 5 --eta 0.1 --target cylinder:100 --out hits.csv");
    scratch.spoilt("propagate toy --tracks hits.csv --final-states ends.csv");
    assert_eq!(scratch.text("ends.csv").matches("no_such_surface").count(), 5);
}
