//! Input that is unusual or wrong.

use serde_json::json;

use super::*;

#[test]
fn bad_photons_keep_their_rows_and_no_photons_are_no_error() {
    let scratch = Scratch::with_block();
    let bad = OpticksPhoton { wavelength: f32::NAN, ..along_z() };
    scratch.write_photons("in.npy", &[along_z(), bad, along_z()]);
    let summary = scratch.spoilt("photons block.gdml --photons in.npy --out out.npy");
    assert_eq!(summary["statuses"], json!({"stopped": 2, "bad_start": 1}));
    assert_eq!(summary["first_fault"], json!({"photon": 1, "status": "bad_start"}));
    assert_eq!(scratch.photons("out.npy")[1].latest(), Some(Flag::Aborted));

    scratch.write_photons("none.npy", &[]);
    scratch.run("photons block.gdml --photons none.npy --out out.npy --hits hits.npy");
    assert_eq!(
        ["out.npy", "hits.npy"].map(|name| scratch.array::<f32>(name).shape),
        [[0, 4, 4]; 2]
    );
}

#[test]
fn photons_in_double_precision_and_gzip_give_the_same_file() {
    let scratch = Scratch::with_block();
    scratch.run("photons block.gdml --torch torch.json --max-steps 0 --out in.npy");
    let npy::Array { shape, values } = scratch.array::<f64>("in.npy");
    npy::write(scratch.path("wide.npy.gz"), &shape, &values).unwrap();
    scratch.run("photons block.gdml --photons in.npy --out a.npy");
    scratch.run("photons block.gdml --photons wide.npy.gz --out b.npy");
    assert!(scratch.bytes("a.npy") == scratch.bytes("b.npy"));
}

#[test]
fn a_refusal_names_its_cause_and_leaves_no_file() {
    let scratch = Scratch::with_block();
    scratch.write_photons("in.npy", &[along_z(); 10]);
    let whole = scratch.bytes("in.npy");
    std::fs::write(scratch.path("cut.npy"), &whole[..whole.len() - 1]).unwrap();
    npy::write::<f32>(scratch.path("floats.npy"), &[1, 6, 4], &[6.0; 24]).unwrap();
    npy::write::<i32>(scratch.path("events.npy"), &[10], &[-1; 10]).unwrap();
    scratch.write("cube.json", &TORCH.replace("disc", "cube"));
    scratch.write("typo.json", &TORCH.replace("radius", "raduis"));
    scratch.write("minus.json", &TORCH.replace("2000", "-5"));
    scratch.write("degrees.json", &TORCH.replace("\"radius", "\"zenith\": [0, 180], \"radius"));
    scratch.write("light.json", &TORCH.replace("\"radius", "\"weight\": -1, \"radius"));
    scratch.write("side.yaml", "version: 1\nmaterials: {Oil: {RINDEX: 1}}");
    let count_files = || std::fs::read_dir(scratch.path(".")).unwrap().count();
    let before = count_files();
    for (options, cause) in [
        ("", "name a source"),
        ("--photons cut.npy --batch-size 3", "cut.npy: it holds fewer values than the 160"),
        ("--photons torch.json", "torch.json: this is a torch, not an array of photons"),
        ("--gensteps in.npy", "it is for `navray photons --photons FILE`"),
        ("--gensteps events.npy", "events.npy: shape: found (10,); expected (N, 6, 4)"),
        ("--gensteps floats.npy", "floats.npy: genstep 0: the type is the float 6"),
        ("--torch cube.json", "cube.json: torch.type: found `cube`; expected one of disc,"),
        ("--torch light.json", "light.json: torch.weight: must be finite and 0 or more"),
        ("--generate 1 --optics side.yaml", "side.yaml: materials: \"Oil\" matches no placed"),
        ("--torch typo.json", "unknown field `raduis`"),
        ("--torch degrees.json", "degrees.json: torch.zenith: found [0.0, 180.0]; a disc takes"),
        ("--torch minus.json", "minus.json: torch.numphoton: invalid value"),
        ("--torch torch.json --events events.npy", "10 event numbers for 1 gensteps"),
        ("--photons in.npy --events events.npy", "events.npy: value 0: -1 is not a u32"),
        ("--photons in.npy --photons in.npy --first-event 4294967295", "event numbers end at"),
        ("--photons in.npy --torch torch.json", "cannot be used with"),
        ("--photons in.npy --wavelength 400", "cannot be used with"),
        ("--photons in.npy --replay 1", "cannot be used with"),
        ("--photons in.npy --seq ./out.npy", "two outputs have this name"),
        ("--photons in.npy --seq seq.csv", "end its name in .npy or .npy.gz"),
        ("--photons in.npy --seq missing/seq.npy", "missing/seq.npy"),
        ("--photons in.npy --hit-mask SD,XY", "the flags are CK, SI"),
        ("--photons in.npy --weight-threshold 0.1", "--weighted"),
        ("--photons in.npy --multifilm anode=in.npy", "the geometry has no surface \"anode\""),
        ("--photons in.npy --multifilm cathode=in.npy", "in.npy: shape: found [10, 4, 4]"),
        ("--generate 5 --direction 0,0,0", "--direction must not be zero"),
    ] {
        let line =
            format!("photons block.gdml --out out.npy --hits hits.npy --sensors s.csv {options}");
        let message = scratch.refusal(&line);
        assert!(message.contains(cause), "{options}: {message}");
        assert_eq!(count_files(), before, "{options}");
    }
}

#[test]
fn no_output_overwrites_an_input() {
    let scratch = Scratch::with_block();
    scratch.write("kept", "as it was");
    for line in [
        "photons kept --generate 5 --out kept",
        "photons block.gdml --photons kept --seq ./kept",
        "photons block.gdml --generate 5 --multifilm cathode=kept --hits kept",
        "scan rays block.gdml --photons kept --out kept",
        "propagate toy --tracks kept --final-states kept",
        "reweight splines --values kept --out kept",
        "likelihood splines --values v --events e --data kept --out o --gradient kept",
    ] {
        assert!(scratch.refusal(line).contains("would overwrite the input kept"), "{line}");
    }
    assert_eq!(scratch.text("kept"), "as it was");
}

#[test]
fn first_mistakes_are_named_and_opaque_walls_are_not() {
    let scratch = Scratch::with_block();
    let block = scratch.text("block.gdml");
    let warnings = |changes: &[(&str, &str)]| {
        let text = changes.iter().fold(block.clone(), |text, (old, new)| text.replace(old, new));
        scratch.write("changed.gdml", &text);
        scratch.run("photons changed.gdml --torch torch.json --hits h.npy")["warnings"].to_string()
    };
    let wall = (r#""block"><materialref ref="glass""#, r#""block"><materialref ref="G4_Fe""#);
    assert_eq!(warnings(&[wall]), "[]");
    let steel = warnings(&[(r#"ref="vacuum""#, r#"ref="G4_Fe""#)]);
    assert!(
        steel.contains(r#"G4_Fe\": photons are generated"#) && !steel.contains("holds"),
        "{steel}"
    );

    let air = (r#"ref="vacuum""#, r#"ref="G4_AIR""#);
    let blind = (r#"<property name="EFFICIENCY" ref="all"/>"#, "");
    let tag = (r#"name="sensor">"#, r#"name="sensor"><auxiliary auxtype="SensDet" auxvalue="a"/>"#);
    assert_eq!(warnings(&[tag]), "[]");
    for (changes, part) in [
        (&[air][..], r#"G4_AIR\": it has no RINDEX, so it absorbs all light from the volumes"#),
        (&[blind], "has no sensor"),
        (&[blind, tag], r#"sensor\": a SensDet tag makes no sensor"#),
        (&[("*eV", "")], "RINDEX has no point from 0.01 to 1000 eV"),
        (&[("*eV", "e-6*eV")], "ABSLENGTH has no point from"),
    ] {
        let found = warnings(changes);
        assert!(found.contains(part), "{part}: {found}");
    }
}

#[test]
fn an_index_or_a_speed_of_zero_is_refused() {
    let scratch = Scratch::with_block();
    let block = scratch.text("block.gdml");
    for (property, cause) in [("RINDEX", "refractive index is 0"), ("GROUPVEL", "velocity is 0")] {
        let zero = format!(r#""{property}" ref="none""#);
        scratch.write("zero.gdml", &block.replace(r#""RINDEX" ref="index""#, &zero));
        assert!(scratch.refusal("photons zero.gdml --torch torch.json").contains(cause));
    }
}

#[test]
fn a_measured_surface_says_how_to_get_its_missing_data() {
    let scratch = Scratch::with_block();
    for (style, file) in [
        ("finish: groundvm2000glue, type: dielectric_LUT", "GroundVM2000Glue.z"),
        ("finish: etchedtioair, type: dielectric_LUT", "EtchedTiO.z"),
        ("finish: Rough_LUT, type: dielectric_LUTDAVIS", "Rough_LUT.z"),
    ] {
        scratch.write("wrap.yaml", &format!("version: 1\nsurfaces: {{cathode: {{{style}}}}}"));
        let mut command = scratch.command("photons block.gdml --optics wrap.yaml --generate 1");
        command.env_remove("G4REALSURFACEDATA").env_remove("GEANT4_DATA_DIR");
        let unset = command.output().unwrap();
        for output in [unset, command.env("G4REALSURFACEDATA", "nowhere").output().unwrap()] {
            let message = String::from_utf8(output.stderr).unwrap();
            assert_eq!(output.status.code(), Some(2));
            assert!(
                message.contains(file) && message.contains("Set G4REALSURFACEDATA"),
                "{message}"
            );
        }
    }
}
