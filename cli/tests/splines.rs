//! The spline commands, run as a user runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

use navray::device::Device;
use serde_json::Value;
use tempfile::TempDir;

const PARAMETERS: &str = "
Systematics:
- Systematic:
    Names: {FancyName: dial}
    Type: Spline
    Error: 2
    ParameterValues: {PreFitValue: 0}
    SplineInformation: {SplineName: my_dial, Mode: [0]}
- Systematic: {Names: {FancyName: flux}, Type: Norm, FlatPrior: true, ParameterValues: {PreFitValue: 1}, KinematicCuts: [{var1: [2, 9]}]}
";

/// A folder with the inputs of a small binned fit. `splines/tests/data/make.C` has the splines.
struct Folder(TempDir);

const BINNED: &str = "binned.root --parameters model.yaml --modes modes.yaml --events events.csv --values values.csv";

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for name in ["binned.root", "monolith.root", "zlib.root"] {
            fs::copy(Path::new("../splines/tests/data").join(name), folder.0.path().join(name))
                .unwrap();
        }
        folder.write("model.yaml", PARAMETERS);
        folder.write(
            "modes.yaml",
            "MaCh3Modes: [QE, DIS]\nQE: {SplineSuffix: qe}\nDIS: {SplineSuffix: dis}",
        );
        folder.write("events.csv", "event,mode,var1,var2,bin,base_weight\n7,0,0,0,0,2\n8,0,2,0,1,1\n9,1,0,0,1,1\n10,0,5,0,-1,1");
        folder.write("values.csv", "vector,flux,dial\nnominal,1,0\nshifted,3,2\n");
        folder.write("data.csv", "bin,data\n0,2\n1,2\n");
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    /// The summary, or the message of a refusal.
    fn run(&self, line: &str) -> Result<Value, String> {
        let device = if line.contains("--device") { "" } else { "--device cpu" };
        let mut navray = Command::new(env!("CARGO_BIN_EXE_navray"));
        navray.args(format!("{line} {device} --json").split_whitespace());
        let done = navray.current_dir(&self.0).output().unwrap();
        match done.status.code() {
            Some(0) => Ok(serde_json::from_slice(&done.stdout).unwrap()),
            Some(2) => Err(String::from_utf8(done.stderr).unwrap()),
            _ => panic!("{line}: {done:?}"),
        }
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Compares a table with one whose rows have spaces between them. Numbers may differ by 1e-6.
    #[track_caller]
    fn expect(&self, name: &str, expected: &str) {
        let text = self.text(name);
        let [found, expected] =
            [text.trim(), expected].map(|table| table.split([',', ' ', '\n']).collect::<Vec<_>>());
        let same = |(a, b): (&&str, &&str)| match (a.parse::<f64>(), b.parse::<f64>()) {
            (Ok(a), Ok(b)) => (a - b).abs() < 1e-6,
            _ => a == b,
        };
        assert!(found.len() == expected.len() && found.iter().zip(&expected).all(same), "{text}");
    }
}

#[test]
fn binned_events_get_splines_and_normalisations() {
    let folder = Folder::new();
    let summary = folder.run(&format!("reweight {BINNED} --out w.csv")).unwrap();
    folder.expect("w.csv", "event,v0,v1 7,1,1.08 8,1,1.12 9,1,1 10,1,3");
    assert_eq!(summary["notes"][0], "1 events are outside the axes, and have no splines");
    folder.run(&format!("reweight {BINNED} --per-spline --out w.csv")).unwrap();
    folder.expect("w.csv", "event,parameter,v0,v1 7,dial,1,1.08 8,dial,1,1.12 10,flux,1,3");

    folder.write("values.csv", "dial\n4\n");
    let summary =
        folder.run(&format!("reweight {BINNED} --extrapolation clamped --out w.csv")).unwrap();
    folder.expect("w.csv", "event,v0 7,1.18 8,1.24 9,1 10,1");
    assert_eq!(summary["notes"][0], "parameters with no values, held at their PreFitValue: flux");
}

#[test]
fn a_likelihood_comes_with_its_prior_gradient_and_histograms() {
    let folder = Folder::new();
    let line = format!(
        "likelihood {BINNED} --idle flux --data data.csv --statistic pearson --prior --precision f64"
    );
    folder
        .run(&format!("{line} --freeze-squares --out l.csv --gradient g.csv --histograms h.csv"))
        .unwrap();
    let nll = 0.16 * 0.16 / 4.32 + 0.12 * 0.12 / 4.24 + 0.5;
    folder.expect("l.csv", &format!("vector,nll nominal,0 shifted,{nll}"));
    let pull = |mc: f64| 0.5 - 2.0 / (mc * mc);
    let slope = 0.16 * pull(2.16) + 0.1 * pull(2.12) + 0.5;
    folder.expect("g.csv", &format!("vector,dial,flux nominal,0,0 shifted,{slope},0"));
    folder.expect(
        "h.csv",
        "vector,bin,mc,w2 nominal,0,2,4 nominal,1,2,2 shifted,0,2.16,4 shifted,1,2.12,2",
    );
}

#[test]
fn a_monolith_takes_its_values_by_position() {
    let folder = Folder::new();
    folder.write("values.csv", "z,y,x\n0.5,7,3\n");
    folder.run("reweight monolith.root --values values.csv --out w.csv").unwrap();
    folder.expect("w.csv", "event,v0 0,5 1,1 2,7");
    folder.write("values.csv", "z,y\n0.5,7\n");
    let refusal =
        folder.run("reweight monolith.root --values values.csv --out none.csv").unwrap_err();
    assert!(refusal.contains("it has 3 parameters, but there are 2 columns"), "{refusal}");
    assert!(!folder.0.path().join("none.csv").exists());
}

#[test]
fn a_prepared_set_stands_for_its_source_until_the_configuration_changes() {
    let folder = Folder::new();
    folder.run("prepare binned.root --parameters model.yaml --modes modes.yaml --out set").unwrap();
    let prepared = BINNED.replace("binned.root", "set");
    folder.run(&format!("reweight {BINNED} --out direct.csv")).unwrap();
    folder.run(&format!("reweight {prepared} --out w.csv")).unwrap();
    assert_eq!(folder.text("w.csv"), folder.text("direct.csv"));
    folder.write("modes.yaml", "MaCh3Modes: [QE]\nQE: {SplineSuffix: ccqe}");
    assert!(
        folder
            .run(&format!("reweight {prepared} --out w.csv"))
            .unwrap_err()
            .contains("mode suffixes")
    );
    assert_eq!(folder.run("info set").unwrap()["splines"], 2);
}

#[test]
fn info_tells_the_kinds_apart() {
    let folder = Folder::new();
    let [tree, monolith, binned] = ["zlib", "monolith", "binned"]
        .map(|name| folder.run(&format!("info {name}.root")).unwrap());
    assert_eq!(
        [&tree["events"], &tree["splines"], &monolith["events"], &binned["splines"]],
        [40, 53, 3, 3]
    );
    assert_eq!(
        (&monolith["kind"], &binned["axes"][0][3]),
        (&"MaCh3 spline monolith".into(), &3.0.into())
    );
}

#[test]
fn info_describes_parameters_modes_and_trees_of_events() {
    let folder = Folder::new();
    let [model, modes] =
        ["model", "modes"].map(|name| folder.run(&format!("info {name}.yaml")).unwrap());
    assert_eq!(
        [&model["splines"][0], &model["normalisations"][0], &model["event_columns"][0]],
        ["dial", "flux", "var1"]
    );
    assert_eq!(modes["suffixes"][1], "dis");
    folder.run(&format!("reweight {BINNED} --out w.root")).unwrap();
    let tree = &folder.run("info w.root").unwrap()["trees"][0];
    assert_eq!((&tree["entries"], &tree["branches"][2]), (&4.into(), &"v1".into()));
}

#[test]
fn outputs_have_the_same_bytes_on_every_device() {
    let folder = Folder::new();
    let gpu = Device::gpu_for_test().map(|_| "cuda");
    for precision in ["f32", "f64"] {
        let outputs = |device: &str| {
            let options = format!("{BINNED} --precision {precision} --device {device}");
            folder.run(&format!("reweight {options} --out w")).unwrap();
            folder
                .run(&format!(
                    "likelihood {options} --data data.csv --idle flux --statistic icecube --out l --gradient g"
                ))
                .unwrap();
            ["w", "l", "g"].map(|name| folder.text(name))
        };
        let first = outputs("cpu --threads 1");
        ["cpu --threads 3"]
            .into_iter()
            .chain(gpu)
            .for_each(|device| assert_eq!(outputs(device), first));
    }
}

#[test]
fn the_benchmark_names_its_results() {
    let summary = Folder::new().run("bench splines --events 300 --all").unwrap();
    let names: Vec<_> =
        summary["results"].as_array().unwrap().iter().map(|result| &result["name"]).collect();
    assert_eq!(names[..3], ["splines/likelihood", "splines/batch64", "splines/gradient"]);
    assert_eq!(names.len(), 8);
}

#[test]
fn values_never_go_to_the_wrong_parameter() {
    let folder = Folder::new();
    folder.write("names.csv", "name,type\nfirst,TSpline3\nidle,Linear\nlast,Linear\n");
    folder.write("values.csv", "last,idel,first\n3,7,0.5\n");
    let refusal =
        folder.run("reweight monolith.root --parameters names.csv --values values.csv --out w.csv");
    assert!(refusal.unwrap_err().contains("column idel is no parameter's name"));

    let dial = |name| {
        format!(
            "- Systematic: {{Names: {{FancyName: {name}}}, Type: Spline, SampleNames: [{name}]}}\n"
        )
    };
    folder.write("two.yaml", &format!("Systematics:\n{}{}", dial("near"), dial("far")));
    folder.write("knots.csv", "event,parameter,knots_x,knots_y\n0,0,0 1,1 2\n0,1,0 1,1 5\n");
    folder.write("values.csv", "near,far\n1,1\n");
    folder
        .run(
            "reweight knots.csv --parameters two.yaml --sample far --values values.csv --out w.csv",
        )
        .unwrap();
    folder.expect("w.csv", "event,v0 0,5");
}

#[test]
fn weights_that_overflow_are_counted() {
    let folder = Folder::new();
    folder.write("values.csv", "z,y,x\n1e30,0,0\n");
    let summary = folder.run("reweight monolith.root --values values.csv --out w.csv").unwrap();
    assert_eq!(summary["not_finite"], 1);
}
