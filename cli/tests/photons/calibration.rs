//! Yields and their derivatives, against closed forms and the differences of independent runs.

use std::path::Path;

use serde_json::Value;

use super::Scratch;
use super::ball::{IN_BALL, RADIUS, assert_within};
use super::scratch::column;

const MIRROR: &str = "REFLECTIVITY: 0.6, EFFICIENCY: 0.5";
const TABLES: [&str; 3] = ["oil:ABSLENGTH", "cathode:REFLECTIVITY", "cathode:EFFICIENCY"];

fn derivatives(tables: &[&str]) -> String {
    tables.iter().map(|table| format!(" --derivative {table}")).collect()
}

fn value_and_error(fact: &Value) -> [f64; 2] {
    ["value", "error"].map(|key| fact[key].as_f64().unwrap())
}

/// The share of the light from the middle of a mirror that it detects, with factors on [`TABLES`].
fn seen([length, reflectivity, efficiency]: [f64; 3]) -> f64 {
    let (kept, reflected) = ((-RADIUS / (4000.0 * length)).exp(), 0.6 * reflectivity);
    kept * (1.0 - reflected) * 0.5 * efficiency / (1.0 - reflected * kept * kept)
}

impl Scratch {
    /// Checks `yields.csv` of 40,000 photons against [`seen`] and its derivatives.
    fn assert_seen_at(&self, factors: [f64; 3]) {
        let row = &self.rows("yields.csv")[0];
        assert_within(row.number("yield"), row.number("error"), 4e4 * seen(factors));
        for (k, table) in TABLES.iter().enumerate() {
            let mut raised = factors;
            raised[k] *= 1.0 + 1e-7;
            let [found, error] = ["d_", "error_d_"].map(|it| row.number(&format!("{it}{table}")));
            assert_within(found, error, 4e11 * (seen(raised) - seen(factors)));
            assert!(error < 0.06 * found.abs(), "{row:?}");
        }
    }
}

#[test]
fn derivatives_and_reweighting_agree_with_a_closed_form() {
    let scratch = Scratch::with_ball("ABSLENGTH: 4000", MIRROR);
    let run = format!(
        "photons {IN_BALL} --generate 40000 --scores run.scores --yields yields.csv{}",
        derivatives(&TABLES)
    );
    let factors = [0.7, 1.15, 1.8];
    let options: String =
        TABLES.iter().zip(factors).map(|(table, it)| format!(" --factor {table}={it}")).collect();
    for more in ["--weighted", "--precision f64", ""] {
        scratch.run(&format!("{run} {more}"));
        scratch.assert_seen_at([1.0; 3]);
        let simulated = scratch.text("yields.csv");
        scratch.run("reweight-light run.scores --yields yields.csv");
        assert_eq!(scratch.text("yields.csv"), simulated);
        scratch.run(&format!("reweight-light run.scores --yields yields.csv{options}"));
        scratch.assert_seen_at(factors);
    }
    scratch.run(&format!("{run}{options}"));
    scratch.assert_seen_at(factors);
}

#[test]
fn each_bin_of_time_has_the_derivative_of_its_own_paths() {
    let scratch = Scratch::with_ball("ABSLENGTH: 4000", MIRROR);
    let line = format!("photons {IN_BALL} --generate 5000 --time-bins 0:30:3 --yields yields.csv");
    let summary = scratch.run(&(line + &derivatives(&TABLES)));
    let mut sum = summary["yield_outside_bins"].as_f64().unwrap();
    // The light arrives every 10 ns, after one more reflection and two more radii.
    for (row, reflections) in scratch.rows("yields.csv").iter().zip([0.0, 1.0, 2.0]) {
        let light = row.number("yield");
        row.assert_near(
            0.02,
            &[
                ("time_from", 10.0 * reflections),
                ("d_oil:ABSLENGTH", light * (1.0 + 2.0 * reflections) / 4.0),
                ("d_cathode:REFLECTIVITY", light * (reflections - 0.6 / 0.4)),
                ("error", (light * (1.0 - light / 5000.0)).sqrt()),
            ],
        );
        sum += light;
    }
    assert_eq!(summary["fates"]["SD"].as_f64(), Some(sum));
}

/// Compares each derivative with runs of other seeds at factors of exp(±`step`).
fn assert_differences(scratch: &Scratch, line: &str, tables: &[&str], step: f64) {
    let summary = scratch.run(&format!("{line} --yields yields.csv{}", derivatives(tables)));
    for table in tables {
        let [[below, low], [above, high]] = [(-step, 1), (step, 2)].map(|(log, seed)| {
            let changed =
                format!("{line} --yields yields.csv --seed {seed} --factor {table}={}", log.exp());
            value_and_error(&scratch.run(&changed)["total_yield"])
        });
        let [found, own] = value_and_error(&summary["derivatives"][table]);
        let (difference, error) =
            ((above - below) / (2.0 * step), own.hypot(low.hypot(high) / (2.0 * step)));
        println!("{table}: {found:.1} and {difference:.1} ± {error:.1}");
        assert_within(found, error, difference);
        assert!(found.abs() > 8.0 * error, "{table}: the test is blind");
    }
}

#[test]
fn every_length_has_the_derivative_that_independent_runs_show() {
    let oil = "ABSLENGTH: 1500, RAYLEIGH: 700, MIEHG: 500, MIEHG_FORWARD: 0.3, MIEHG_BACKWARD: 0.8, \
        MIEHG_FORWARD_RATIO: 0.6, WLSABSLENGTH: {nm: [440, 450], values: [1500, 1e6]}, \
        WLSCOMPONENT: {nm: [460, 470], values: [1, 1]}, WLSABSLENGTH2: {nm: [440, 450], values: [1500, 1e6]}, \
        WLSCOMPONENT2: {nm: [600, 610], values: [1, 1]}";
    let scratch = Scratch::with_ball(
        oil,
        "REFLECTIVITY: 0, EFFICIENCY: {nm: [420, 450, 480, 590], values: [0.3, 1, 1, 0]}",
    );
    let tables = ["ABSLENGTH", "RAYLEIGH", "MIEHG", "WLSABSLENGTH", "WLSABSLENGTH2"]
        .map(|it| format!("oil:{it}"));
    let line = format!("photons {IN_BALL} --generate 60000 --weighted");
    assert_differences(&scratch, &line, &tables.each_ref().map(String::as_str), 0.4);
    assert_differences(
        &scratch,
        &format!("{line} --first-scatter forced"),
        &["oil:ABSLENGTH"],
        0.2,
    );
}

#[test]
fn every_kind_of_paint_has_the_derivative_that_independent_runs_show() {
    let scratch = Scratch::new();
    let line = format!("photons {IN_BALL} --generate 20000 --direction 0,0,-1 --cone 0.19");
    for (paint, rules) in [
        (
            "finish: groundbackpainted, type: dielectric_dielectric, value: 0.3, RINDEX: 2.5",
            "geant4",
        ),
        (
            "finish: ground, type: dielectric_metal, value: 0.2, SPECULARLOBECONSTANT: 1, TRANSMITTANCE: 0.2",
            "geant4",
        ),
        ("finish: ground, type: dielectric_metal", "opticks"),
    ] {
        let paint = format!("model: unified, REFLECTIVITY: 0.6, {paint}");
        scratch.write_ball(
            ["oil", "ABSLENGTH: 1e5"],
            "REFLECTIVITY: 0, EFFICIENCY: 0.8",
            Some(&paint),
        );
        assert_differences(
            &scratch,
            &format!("{line} --rules {rules}"),
            &["paint:REFLECTIVITY", "cath*:EFFICIENCY"],
            0.15,
        );
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_derivatives_in_dune_are_those_of_independent_runs() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/real");
    let scratch = Scratch::new();
    for name in ["dune.gdml.gz", "dune_sensors.yaml"] {
        std::fs::copy(folder.join(name), scratch.path(name)).unwrap();
    }
    let line = "photons dune.gdml.gz --optics dune_sensors.yaml --generate 20000 --weighted \
                --vertex 1800,0,6500 --wavelength 128";
    assert_differences(&scratch, line, &["LAr:ABSLENGTH"], 0.4);
}

#[test]
fn no_division_of_a_run_changes_its_bytes() {
    let scratch = Scratch::new();
    let tables = derivatives(&["*:ABSLENGTH", "water:RAYLEIGH", "photocathode:REFLECTIVITY"]);
    let line = format!("photons tank --generate 5000 --weighted --time-bins 0:30:3{tables}");
    let whole = format!("{line} --scores run.scores --yields yields.csv");
    scratch.assert_same_bytes(
        &whole,
        &["--batch-size 333 --threads 2"],
        &["run.scores", "yields.csv"],
    );
    for shard in 0..2 {
        scratch.run(&format!(
            "{} --shard {shard}/2 --scores {shard}.scores",
            line.replace("--time-bins 0:30:3", "")
        ));
    }
    scratch.run("reweight-light 0.scores 1.scores --time-bins 0:30:3 --yields joined.csv");
    assert_eq!(scratch.text("joined.csv"), scratch.text("yields.csv"));
    let line = "reweight-light run.scores --factor water:RAYLEIGH=0.5 --factor photocathode:REFLECTIVITY=2 --yields other.csv";
    scratch.assert_same_bytes(line, &["--threads 2"], &["other.csv"]);
}

#[test]
fn the_splines_of_a_run_predict_its_reweighted_yields() {
    let scratch = Scratch::with_ball("ABSLENGTH: 4000", MIRROR);
    scratch.run(&format!(
        "photons {IN_BALL} --generate 5000 --scores run.scores{}",
        derivatives(&TABLES)
    ));
    let stored = "reweight-light run.scores --time-bins 0:30:3 --scale 1000";
    scratch.run(&format!(
        "{stored} --splines light.set --events events.csv --range oil:ABSLENGTH=0.5:2"
    ));
    let options: String = TABLES
        .iter()
        .zip([0.61, 1.13, 0.9])
        .map(|(table, it)| format!(" --factor {table}={it}"))
        .collect();
    scratch.run(&format!("{stored} --yields yields.csv{options}"));
    let yields = scratch.rows("yields.csv");
    let data = column(&yields, "yield")
        .into_iter()
        .enumerate()
        .map(|(bin, light)| format!("{bin},{light}\n"));
    scratch.write("data.csv", &format!("bin,data\n{}", String::from_iter(data)));
    scratch.write("values.csv", &format!("{}\n0.61,1.13,0.9\n0.612,1.13,0.9\n", TABLES.join(",")));
    scratch.run("likelihood light.set --values values.csv --events events.csv --data data.csv --out nll.csv");
    // With a million counts, these are errors of below 1e-4, and of 2e-3.
    let nll: Vec<_> = scratch.rows("nll.csv").iter().map(|row| row.number("nll")).collect();
    assert!(nll[0] < 0.005 && nll[1] > 1.0, "{nll:?}");
}

#[test]
fn unknown_tables_far_factors_and_bad_runs_are_refused() {
    let scratch = Scratch::with_ball("ABSLENGTH: 4000, RAYLEIGH: 1e9", MIRROR);
    let line = format!("photons {IN_BALL} --generate 2000 --scores run.scores");
    for (more, words) in [
        ("--derivative oli:ABSLENGTH", "\"oli\" matches no material"),
        ("--derivative oil:RINDEX", "would move the light's path"),
        ("--derivative oil:MIEHG", "has such a table"),
        ("--derivative oil:ABSLENGTH --derivative *:ABSLENGTH", "name the same table"),
        ("--derivative oil:ABSLENGTH --factor cathode:EFFICIENCY=2.1", "above 2.0000"),
        ("", "--scores needs --derivative"),
    ] {
        scratch.assert_refused(&format!("{line} {more}"), words);
    }
    scratch.run(&format!("{line} --derivative oil:RAYLEIGH{}", derivatives(&TABLES)));
    for (more, words) in [
        ("--factor cathode:REFLECTIVITY=1.5 --least-share 0.8", "too far to extrapolate"),
        ("--factor oil:ABSLENGTH=0.001", "too far to extrapolate"),
        // No photon has scattered, so their weights are all alike.
        ("--factor oil:RAYLEIGH=1e-5", "too far to extrapolate"),
        ("--range oil:RAYLEIGH=1e-5:1e-4 --splines a.set --events a.csv", "too far to extrapolate"),
        ("--factor cathode:REFLECTIVITY=1.7", "a probability would exceed 1"),
        ("--factor oil:ABSLENGTH=0", "must be above 0"),
        ("--factor oil:MIEHG=2", "the run has no --derivative oil:MIEHG"),
    ] {
        scratch.assert_refused(&format!("reweight-light run.scores {more}"), words);
    }
    std::fs::write(scratch.path("cut.scores"), &scratch.bytes("run.scores")[..5000]).unwrap();
    scratch.assert_refused("reweight-light cut.scores", "cut short");
    scratch.assert_refused("reweight-light run.scores run.scores", "repeats the photons of");
    let mut bytes = scratch.bytes("run.scores");
    // The last photon's time comes before its four scores and the closing record.
    let time = bytes.len() - 6 * 16;
    bytes[time..time + 8].copy_from_slice(&f64::NAN.to_le_bytes());
    std::fs::write(scratch.path("nan.scores"), bytes).unwrap();
    scratch.assert_refused("reweight-light nan.scores", "damaged");
    scratch.assert_refused("reweight-light ball.yaml", "no stored run");
}

#[test]
fn a_reflectivity_is_refused_where_reflections_that_the_run_lacks_would_count() {
    let scratch = Scratch::with_ball("ABSLENGTH: 1e9", MIRROR);
    let table = "cathode:REFLECTIVITY";
    scratch.run(&format!(
        "photons {IN_BALL} --generate 2000 --seed 2 --scores run.scores --derivative {table}"
    ));
    scratch.run(&format!("reweight-light run.scores --factor {table}=1.15"));
    // The weights' variance is infinite from 1 / √0.6 on, though those in the run spread little.
    scratch.assert_refused(&format!("reweight-light run.scores --factor {table}=1.4"), "too far");
}
