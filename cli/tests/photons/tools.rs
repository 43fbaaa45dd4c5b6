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
    let said = scratch.refusal("validate photons 1.npy out.npy");
    assert!(said.contains("out.npy: this is an array of photons, not"), "{said}");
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

#[test]
fn replicas_fill_a_mother_of_any_shape() {
    let cone = "<cone name='m' rmax1='10' rmax2='50' z='40' deltaphi='360' aunit='deg'/>";
    let cube = "<box name='m' x='90' y='90' z='90'/>";
    let hexagon = "<polyhedra name='m' numsides='6' deltaphi='360' aunit='deg'>
        <zplane z='-20' rmax='30'/><zplane z='20' rmax='30'/></polyhedra>";
    let scratch = Scratch::new();
    let ray = OpticksPhoton::input([-200.0, 3.0, 15.0], [1.0, 0.0, 0.0], [0.0; 3], 400.0);
    scratch.write_photons("ray.npy", &[ray]);
    let in_cone = 2.0 * (45.0f64.powi(2) - 9.0).sqrt();
    for (mother, axis, number, width, chord) in [
        (cone, "z", 4, "value='10'", in_cone),
        (cone, "x", 12, "value='10'", in_cone),
        (cone, "rho", 5, "value='10'", in_cone),
        (cube, "phi", 3, "value='120' unit='deg'", 90.0),
        (hexagon, "phi", 6, "value='60' unit='deg'", 114.0 / 3f64.sqrt()),
    ] {
        let offset = if axis == "phi" { "<offset value='20' unit='deg'/>" } else { "" };
        let text = format!(
            "<gdml><solids>{mother}<orb name='small' r='1'/><orb name='all' r='500'/></solids><structure>
            <volume name='slice'><materialref ref='G4_AIR'/><solidref ref='small'/></volume>
            <volume name='mother'><materialref ref='G4_AIR'/><solidref ref='m'/>
              <replicavol number='{number}'><volumeref ref='slice'/><replicate_along_axis>
              <direction {axis}='1'/><width {width}/>{offset}</replicate_along_axis></replicavol></volume>
            <volume name='hall'><materialref ref='G4_AIR'/><solidref ref='all'/>
              <physvol><volumeref ref='mother'/></physvol></volume>
            </structure><setup name='Default' version='1'><world ref='hall'/></setup></gdml>"
        );
        scratch.write("cut.gdml", &text);
        scratch.run("scan rays cut.gdml --photons ray.npy --out rays.csv");
        let rows = scratch.rows("rays.csv");
        let in_slices: f64 = (rows.windows(2).filter(|pair| pair[1].0["volume"] == "slice"))
            .map(|pair| pair[1].number("distance_mm") - pair[0].number("distance_mm"))
            .sum();
        assert!((in_slices - chord).abs() < 1e-2, "{axis}: {in_slices} for {chord} in {rows:?}");
    }
}
