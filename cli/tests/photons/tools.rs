//! `validate photons` and `bench photons`.

use serde_json::{Value, json};

use super::*;

#[test]
fn validation_passes_another_seed_and_fails_another_absorption_length() {
    let scratch = Scratch::with_block();
    scratch.write_block("darker.gdml", 125.0);
    for (geometry, seed, count) in [("block", 1, 20_000), ("block", 2, 5000), ("darker", 3, 5000)] {
        let beam = format!("--generate {count} --direction 0,0,1 --cone 0.4");
        scratch.run(&format!(
            "photons {geometry}.gdml {beam} --seed {seed} --seq {seed}.npy --out out.npy"
        ));
    }
    let same = scratch.run("validate photons 1.npy 2.npy");
    assert_eq!((&same["passed"], &same["photons"]), (&json!(true), &json!([20_000, 5000])));

    let output = scratch.command("validate photons 1.npy 3.npy --json").output().unwrap();
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &summary["passed"]), (Some(1), &json!(false)));
    assert_eq!(summary["worst"][0]["history"], "TO BT AB");
    assert!(scratch.refusal("validate photons 1.npy out.npy").contains("as in a `seq` file"));
}

#[test]
fn a_benchmark_case_reports_its_share_of_detections() {
    let scratch = Scratch::with_block();
    let source = json!({"seed": 1, "pos": [0, 0, 0], "axis": [0, 0, 2], "radius": 5, "cos_min": 1,
        "pol_turns": null, "wavelength_nm": [420, 420]});
    let case = json!({"geometry": "block.gdml", "max_interactions": 10, "source": source});
    scratch.write("half.json", &case.to_string());
    let result = &scratch.run("bench photons half.json --photons 2000")["results"][0];
    assert_eq!(result["name"], "photons/half");
    assert!((result["checksum"]["detected"].as_f64().unwrap() - 0.5).abs() < 0.045);
    assert!(result["whole_job_per_second"].as_f64().unwrap() > 0.0);
    assert_eq!(scratch.run("bench photons --photons 100")["results"][0]["name"], "photons/tank");
}
