//! Readers and writers. `tests/data/make.C` says what the ROOT files hold.

use std::fs;
use std::path::{Path, PathBuf};

use navray_splines::*;
use tempfile::{NamedTempFile, TempPath};

use crate::fixtures::*;

pub fn data(name: &str) -> PathBuf {
    Path::new("tests/data").join(name)
}

pub fn scratch(content: &[u8]) -> TempPath {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    fs::write(&path, content).unwrap();
    path
}

fn read(path: &Path) -> Result<SplineFile<f64>, String> {
    SplineFile::read(path, None, None).map_err(|error| error.to_string())
}

#[test]
fn trees_are_read_in_every_compression_and_form() {
    let values = [0.4, 2.5];
    let factor = |event: u32, parameter: u32| {
        let (x, slope) =
            (values[parameter as usize], 0.01 * f64::from(event) - 0.1 * f64::from(parameter));
        if (event + parameter).is_multiple_of(3) { 1.0 } else { 1.0 + x * slope + 0.02 * x * x }
    };
    let expected: Vec<_> = (0..40).map(|event| factor(event, 0) * factor(event, 1)).collect();
    for name in [
        "zlib",
        "lzma",
        "lz4",
        "zstd",
        "unflushed",
        "tspline3",
        "bare",
        "split",
        "split_tspline3",
        "nested",
    ] {
        let file = read(&data(&format!("{name}.root"))).unwrap();
        assert_eq!(
            (file.kind, file.splines.parameters()),
            (FileKind::EventTree, &["a", "b"].map(String::from)[..])
        );
        assert_close(&weights(&file.splines, Extrapolation::Cubic, &values), &expected, 1e-13);
    }
}

#[test]
fn stored_cubics_give_way_to_another_interpolation() {
    let parameters = [Parameter::new("b", Interpolation::Linear)];
    let [graphs, splines] = ["zlib.root", "tspline3.root"]
        .map(|name| SplineFile::<f64>::read(data(name), Some(&parameters), None).unwrap());
    assert_eq!(graphs, splines);
    assert_eq!(graphs.notes, ["branches of no parameter: a"]);
}

#[test]
fn a_monolith_is_read_and_checked_against_its_parameters() {
    let path = data("monolith.root");
    let file = read(&path).unwrap();
    assert_eq!((file.kind, file.splines.parameters().len()), (FileKind::Monolith, 3));
    assert_eq!(
        weights(&file.splines, Extrapolation::Cubic, &[0.5, 7.0, 3.0]),
        [1.25 * 4.0, 1.0, 7.0]
    );

    let mut parameters = ["a", "idle", "b"].map(|name| Parameter::new(name, Interpolation::Linear));
    let refusal = |parameters: &[Parameter]| {
        SplineFile::<f32>::read(&path, Some(parameters), None).unwrap_err().cause
    };
    assert_eq!(
        refusal(&parameters[..2]),
        "it was saved with 3 parameters, but the configuration has 2"
    );
    parameters[0].highest_knot = Some(1.5);
    assert_eq!(
        refusal(&parameters),
        "parameter a was saved with a knot of 2, but the configuration bounds them from -inf to 1.5"
    );
    parameters[2].knots = vec![0.0, 2.0];
    assert_eq!(
        refusal(&parameters),
        "parameter b was saved with knots [0.0, 1.0], but the configuration has [0.0, 2.0]"
    );
}

#[test]
fn what_is_not_supported_is_named() {
    assert!(
        read(&data("tnamed.root"))
            .unwrap_err()
            .contains("sample_sum/a: entry 0: a TClonesArray of class TNamed")
    );
    assert!(
        read(&data("binned.root")).unwrap_err().contains("need both the parameters and the modes")
    );
    let refusal = |file, name, modes: Vec<usize>| {
        let mut parameter = Parameter::new(name, Interpolation::Linear);
        parameter.modes = modes;
        let modes = ["qe".into(), "dis".into()];
        SplineFile::<f32>::read(data(file), Some(&[parameter]), Some(&modes)).unwrap_err().cause
    };
    assert_eq!(
        refusal("zlib.root", "c", vec![]),
        "there is no branch for parameter c; there are: a, b"
    );
    assert!(refusal("zlib.root", "number", vec![]).contains("plain numbers"));
    assert!(
        refusal("binned.root", "my_dial", vec![1]).contains("no spline dev.my_dial.dis.sp.0.0.0")
    );
    assert!(refusal("binned.root", "my_dial", vec![2]).contains("no mode 2"));

    // In the file that is not compressed, the version of each graph follows a mark of its own.
    let mut bytes = fs::read(data("plain.root")).unwrap();
    let mark = b"TGraph;5\0\0\0\x01\0\0\0\0\x01";
    let version =
        bytes.windows(mark.len()).position(|window| window == mark).unwrap() + mark.len() + 5;
    bytes[version] = 9;
    assert!(
        read(&scratch(&bytes))
            .unwrap_err()
            .ends_with("TGraph version 9 is not supported, only 4, 5")
    );
}

#[test]
fn damage_to_a_root_file_never_panics_and_a_cut_is_always_seen() {
    let mut uniform = Uniform::new(1);
    for name in [
        "plain",
        "zlib",
        "lzma",
        "lz4",
        "zstd",
        "unflushed",
        "binned",
        "monolith",
        "split",
        "nested",
        "flattened",
    ] {
        let whole = fs::read(data(&format!("{name}.root"))).unwrap();
        for _ in 0..150 {
            let (mut bytes, place) =
                (whole.clone(), uniform.between(0.0, whole.len() as f64) as usize);
            assert!(SplineContents::of(scratch(&bytes[..place])).is_err());
            bytes[place] ^= 1 << uniform.between(0.0, 8.0) as u8;
            drop(SplineContents::of(scratch(&bytes)));
        }
    }
}

#[test]
fn a_prepared_set_comes_back_whole_and_any_damage_is_seen() {
    let model = Model::new(1, 20, 7, 2);
    let mut set = model.set::<f64>();
    set.append(set.select(&[Some(3), None, Some(3)]).unwrap()).unwrap();
    let path = scratch(b"");
    SplineFile::from(set.clone()).save(&path).unwrap();
    assert_eq!(read(&path).unwrap().splines, set);

    SplineFile::from(model.set::<f64>()).save(&path).unwrap();
    assert_eq!(SplineFile::<f32>::read(&path, None, None).unwrap().splines, model.set());
    let whole = fs::read(&path).unwrap();
    for place in (0..whole.len()).step_by(37) {
        let mut bytes = whole.clone();
        bytes[place] ^= 4;
        assert!(
            read(&scratch(&bytes)).is_err() && read(&scratch(&whole[..place])).is_err(),
            "byte {place}"
        );
    }
    let mut newer = whole;
    newer[16] = 2;
    assert!(read(&scratch(&newer)).unwrap_err().ends_with("version 2 is not supported, only 1"));
}

#[test]
fn knots_and_parameters_come_from_csv() {
    let parameters = scratch(b"parameter,name,type,knots_x\n1,b,linear,0 1\n0,a,Linear,-1 0 1\n");
    let parameters = Configuration::read(&parameters, None).unwrap().splines;
    let read =
        |text: &str| SplineFile::<f64>::read(scratch(text.as_bytes()), Some(&parameters), None);
    let file =
        read("event,parameter,knots_y,knots_x\n2,0,0 1 3,\n0,b,1 2,0 4\n2,1,1 5,\n").unwrap();
    assert_eq!(weights(&file.splines, Extrapolation::Cubic, &[0.5, 2.0]), [1.5, 1.0, 18.0]);
    let error = read("event,parameter,knots_y\n0,a,1 2\n").unwrap_err();
    assert_eq!(
        (error.place.unwrap().as_str(), error.cause.as_str()),
        ("line 2", "3 y values are needed, but there are 2")
    );
    assert!(
        read("event,parameter,knots_y\n0,2,1 2\n")
            .unwrap_err()
            .cause
            .contains("not a parameter's name")
    );
}

const YAML: &str = "
Systematics:
- Systematic:
    Names: {FancyName: dial}
    Type: Spline
    Error: 2
    ParameterValues: {PreFitValue: 1}
    SampleNames: [ND_*]
    StepScale: 0.2
    Correlations: [{flux: 0.5}]
    SplineInformation: {SplineName: maqe, Mode: [0, 2], InterpolationType: Akima, SplineKnotUpBound: 9}
- Systematic:
    Names: {FancyName: flux}
    Type: Norm
    Error: 3
    ParameterValues: {PreFitValue: -1}
    StepScale: {MCMC: 0.2}
    Mode: [1]
    KinematicCuts: [{TrueQ2: [[0, 1], [5, 6]]}]
- Systematic: {Names: {FancyName: scale}, Type: Functional, FlatPrior: True, Error: 1, ParameterValues: {PreFitValue: 0}}
";

#[test]
fn yaml_gives_splines_normalisations_and_the_prior() {
    let path = scratch(YAML.as_bytes());
    let configuration = Configuration::read(&path, Some("ND_FHC")).unwrap();
    let mut dial = Parameter::new("dial", Interpolation::Akima);
    (dial.spline_name, dial.modes, dial.highest_knot) =
        (Some("maqe".into()), vec![0, 2], Some(9.0));
    assert_eq!(configuration.splines, [dial]);
    let unknown = Configuration::read(&path, Some("FD")).unwrap_err();
    assert_eq!(unknown.cause, "sample FD matches none of the SampleNames: ND_*");

    let names = ["dial", "flux", "scale"].map(String::from);
    assert_eq!(
        configuration.prior(&names),
        Prior::new(names[..2].to_vec(), vec![1.0, -1.0], &[4.0, 3.0, 3.0, 9.0])
    );

    let events = scratch(b"event,mode,TrueQ2\n4,1,5.5\n0,1,0\n1,1,1\n2,0,0.5\n3,1,2\n");
    let events = EventTable::read(&events, &["TrueQ2".into()]).unwrap();
    assert_eq!(events.selected(&configuration.normalisations[0].cuts).unwrap(), [1, 4]);
}

#[test]
fn faults_in_yaml_have_a_place() {
    let error = |from, to| {
        Configuration::read(scratch(YAML.replace(from, to).as_bytes()), None)
            .unwrap_err()
            .to_string()
    };
    let line = 1 + YAML.lines().position(|line| line.contains("Akima")).unwrap();
    let unknown = error("Akima", "Bezier");
    assert!(unknown.contains("variant `Bezier`") && unknown.contains(&format!("line {line},")));
    assert!(
        error("Type: Norm", "Type: Nrom").contains("Systematics[1] (flux): Type Nrom is none of")
    );
    assert!(error("FancyName: scale", "FancyName: dial").contains("two parameters are named dial"));
    assert!(
        error("UpBound: 9", "UpBound: 1, SplineKnotLowBound: 2").contains("is not at or below")
    );

    let modes = |text: &str| read_modes(scratch(text.as_bytes())).map_err(|error| error.place);
    assert_eq!(
        modes("MaCh3Modes: [B, A]\nA: {SplineSuffix: a}\nB: {SplineSuffix: b}").unwrap(),
        ["b", "a"]
    );
    assert_eq!(modes("MaCh3Modes: [A]\nA: {Name: a}"), Err(Some("mode 0 (A)".into())));
}

#[test]
fn a_misspelt_or_misplaced_key_is_refused_and_a_foreign_one_noted() {
    let read = |from, to| {
        assert!(YAML.contains(from));
        Configuration::read(scratch(YAML.replace(from, to).as_bytes()), None)
    };
    for (from, to, hint) in [
        ("Mode: [1]", "Modes: [1]", "did you mean Mode?"),
        ("Mode: [0, 2]", "mode: [0, 2]", "did you mean Mode?"),
        ("Mode: [1]", "NeutrinoFlavor: [14]", "did you mean NeutrinoFlavour?"),
        ("KinematicCuts", "Cuts", "did you mean KinematicCuts?"),
        ("SampleNames", "Samples", "did you mean SampleNames?"),
        ("Correlations", "Corelations", "did you mean Correlations?"),
        ("Error: 3", "Eror: 3", "did you mean Error?"),
        ("PreFitValue: -1", "PrefitValue: -1", "did you mean PreFitValue?"),
        ("SplineKnotUpBound", "SplineKnotUpperBound", "SplineKnotUpBound?"),
        ("StepScale: 0.2", "InterpolationType: Linear", "belongs in SplineInformation"),
        ("    KinematicCuts", "  KinematicCuts", "KinematicCuts belongs in Systematic"),
        ("StepScale: 0.2", "TargetNuclei: [12]", "selects no events for a spline"),
        ("[0, 1], [5, 6]", "[1, 0]", "runs backwards"),
        ("[0, 1], [5, 6]", "[1.5]", "one whole number"),
    ] {
        let cause = read(from, to).unwrap_err().cause;
        assert!(cause.contains(hint), "{to}: {cause}");
    }
    let notes = read("StepScale: 0.2", "Comment: from a talk").unwrap().notes;
    assert!(notes[0].ends_with("keys that are not MaCh3's: Comment"));
}

#[test]
fn the_parts_of_a_file_go_by_their_paths() {
    let read = |name: &str| SplineFile::<f64>::read(data(name), None, Some(&["qe".into()]));
    let whole = read("zlib.root").unwrap();
    for name in ["nested.root:near/syst", "nested.root:near/syst/sample_sum"] {
        assert_eq!(read(name).unwrap(), whole);
    }
    assert!(read("nested.root:far").unwrap_err().cause.contains("TTree near/syst/sample_sum"));

    assert!(read("flattened.root").unwrap_err().cause.ends_with("of: muons/0, muons/1"));
    for (channel, expected) in [(0, [1.5, 1.0, 2.5]), (1, [6.5, 1.0, 7.5])] {
        let file = read(&format!("flattened.root:muons/{channel}")).unwrap();
        assert_eq!(file.splines.parameters(), ["dial"]);
        assert_eq!(file.binning.unwrap().axes(), [vec![0.0, 1.0, 2.0, 3.0], vec![0.0, 1.0]]);
        assert_eq!(weights(&file.splines, Extrapolation::Cubic, &[0.5]), expected);
    }
    let changed = [Parameter::new("dial", Interpolation::Akima)];
    let refusal =
        SplineFile::<f64>::read(data("flattened.root:muons/0"), Some(&changed), Some(&[]));
    assert!(refusal.unwrap_err().cause.contains("saved with interpolation \"TSpline3\""));
}

#[test]
fn a_column_of_values_may_hold_anything_until_it_is_used() {
    let vectors = Vectors::read(scratch(b"a,remark,b\n1,checked,2\n3,,nan\n")).unwrap();
    assert_eq!(vectors.values_of(&["a".into()]).unwrap(), [1.0, 3.0]);
    let error = vectors.values_of(&["b".into()]).unwrap_err().to_string();
    assert!(error.ends_with("line 3, column b: `nan` is not a finite number"), "{error}");
}

#[test]
fn faults_in_tables_have_a_place() {
    let events = |text: &str| EventTable::read(scratch(text.as_bytes()), &[]);
    assert_eq!(events("event,bin\n1,-1\n0,2\n").unwrap().bins(3).unwrap(), [2, NO_BIN]);
    let error = events("event,bin\n1,3\n0,2\n").unwrap().bins(3).unwrap_err().to_string();
    assert!(error.ends_with("line 2, column bin: 3 is not a whole number from -1 to 2"), "{error}");
    assert_eq!(events("event,bin\n1,0\n1,0\n").unwrap_err().cause, "1 is there twice");
    assert_eq!(
        events("event,bin\n0,0\n2,0\n").unwrap().check_events(2).unwrap_err().cause,
        "there is no row for event 1"
    );

    let data = |text: &str| read_data(scratch(text.as_bytes())).map_err(|error| error.cause);
    assert_eq!(data("bin,data\n1,2.5\n0,7\n"), Ok(vec![7.0, 2.5]));
    assert_eq!(data("bin,data\n0,1\n2,1\n").unwrap_err(), "there is no row for bin 1");
    assert_eq!(data("bin,data\n0,1\n0,1\n").unwrap_err(), "bin 0 is there twice");
    assert_eq!(data("bin,data\n0,-1\n").unwrap_err(), "`-1` is negative");
}

#[test]
fn a_prior_loses_no_term_silently() {
    let prior = |from: &str, to: &str, names: [&str; 2]| {
        assert!(YAML.contains(from));
        let configuration = Configuration::read(scratch(YAML.replace(from, to).as_bytes()), None);
        configuration.unwrap().prior(&names.map(String::from)).map_err(|error| error.to_string())
    };
    let in_other_case =
        Prior::new(vec!["DIAL".into(), "Flux".into()], vec![1.0, -1.0], &[4.0, 3.0, 3.0, 9.0]);
    assert_eq!(prior("Error: 3", "Error: 3", ["DIAL", "Flux"]).unwrap(), in_other_case.unwrap());
    let scaled =
        Prior::new(vec!["dial".into(), "flux".into()], vec![1.0, -1.0], &[2.0, 0.0, 0.0, 9.0]);
    assert_eq!(prior("{flux: 0.5}", "{dial: 0.5}", ["dial", "flux"]).unwrap(), scaled.unwrap());
    assert_eq!(
        prior("{flux: 0.5}", "{flxu: 0.5}", ["dial", "flux"]).unwrap_err(),
        "the prior of parameter dial: it is correlated with flxu, which is no parameter"
    );
    for (from, to) in [("Error: 3", "Error: -3"), ("Error: 3", "Other: 3"), ("PreFitValue: -1", "")]
    {
        assert_eq!(
            prior(from, to, ["dial", "flux"]).unwrap_err(),
            "the prior of parameter flux: it needs a PreFitValue and a positive Error, or FlatPrior"
        );
    }
}

/// `navray prepare` of release 0.1.0 wrote it from the knots and the parameters beside it.
#[test]
fn a_prepared_set_of_version_1_still_opens() {
    let parameters = Configuration::read(data("version_1.yaml"), None).unwrap().splines;
    let knots = SplineFile::<f32>::read(data("version_1.csv"), Some(&parameters), None).unwrap();
    let prepared = SplineFile::<f32>::read(data("version_1.prepared"), None, None).unwrap();
    assert_eq!(prepared.splines, knots.splines);
}
