//! `navray validate navigation`, `material` and `replay`.

use navray::geometry::builtin::ToyDetector;
use navray::geometry::detray::{self, Packing};
use navray::geometry::shape::ConcentricCylinder;
use navray::geometry::{Mask, Surface, SurfaceKind};
use serde_json::Value;

use crate::Scratch;

const SAMPLE: &str = "--generate 200 --pt 0.5,10 --eta -1:1 --field 0,0,2";

/// The summary of a validation that must fail with status 1.
fn failure(scratch: &Scratch, line: &str) -> Value {
    let output = scratch.command(line).arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{line}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The first faulty track names the surface, and its command shows the same faults.
fn assert_named(scratch: &Scratch, arguments: &str, kind: &str, surface: u64) {
    let summary = failure(scratch, &format!("validate navigation {arguments} {SAMPLE}"));
    let track = &summary["faulty_tracks"][0];
    let names_it = |fault: &Value| fault["kind"] == kind && fault["surface"] == surface;
    assert!(track["faults"].as_array().unwrap().iter().any(names_it), "{track}");
    let replay = failure(scratch, &track["replay"].as_str().unwrap()["navray".len()..]);
    assert_eq!(replay["faults"], track["faults"]);
    assert!(replay["trace"].as_array().unwrap().iter().any(|event| event["step"] == 3));
}

#[test]
fn a_sound_detector_passes_and_its_truth_reads_back() {
    let scratch = Scratch::new();
    let scanned = scratch.run(&format!("validate navigation toy {SAMPLE} --write-truth helix"));
    let read = scratch.run("validate navigation toy --truth helix --field 0,0,2");
    for summary in [&scanned, &read] {
        let counts = ["tracks", "missed", "extra", "undecidable", "unfinished"];
        assert_eq!(counts.map(|key| summary[key].as_u64().unwrap()), [200, 0, 0, 0, 0]);
    }
    assert_eq!(scanned["crossings"], read["crossings"]);
    assert_eq!(scratch.run(&format!("validate material toy {SAMPLE}"))["faulty"], 0);
}

#[test]
fn a_module_taken_out_of_its_bin_fails() {
    let (scratch, toy) = (Scratch::new(), ToyDetector::default().build().unwrap());
    scratch.run(&format!("propagate toy {SAMPLE} --no-material --out hits.csv"));
    let hits = std::fs::read_to_string(scratch.0.path().join("hits.csv")).unwrap();
    let module = hits.lines().nth(1).unwrap().split(',').nth(1).unwrap().parse().unwrap();
    assert_eq!(toy.surface(module).unwrap().kind, SurfaceKind::Sensitive);
    assert_named(&scratch, &format!("toy --unlist {module}"), "missed", module.into());
    let summary = failure(&scratch, &format!("validate material toy --unlist {module} {SAMPLE}"));
    assert_eq!(summary["faulty_tracks"][0]["track_id"], 0);
}

#[test]
fn a_wrong_link_and_a_shifted_portal_fail() {
    fn relink(portal: &mut Surface) {
        portal.masks.iter_mut().for_each(|mask| mask.neighbour = Some(1));
    }
    fn shift(portal: &mut Surface) {
        for mask in &mut portal.masks {
            let wall: ConcentricCylinder = mask.shape.get().unwrap();
            mask.shape = ConcentricCylinder { radius: wall.radius - 0.1, ..wall }.into();
        }
    }
    for plant in [relink, shift] {
        let (scratch, mut toy) =
            (Scratch::new(), ToyDetector::default().build().unwrap().into_builder());
        let is_central = |mask: &Mask| {
            mask.shape.get().is_some_and(|wall: ConcentricCylinder| wall.min_z * wall.max_z < 0.0)
        };
        let (wall, _) = toy.volumes[0]
            .portals()
            .find(|(_, portal)| portal.masks.iter().any(is_central))
            .unwrap();
        let is_wall = |surface: &&mut Surface| {
            surface.kind == SurfaceKind::Portal && surface.frame().is_cylinder()
        };
        toy.volumes[0].surfaces.iter_mut().filter(is_wall).for_each(plant);
        detray::write(&toy.build().unwrap(), scratch.0.path().join("bad"), Packing::Plain).unwrap();
        assert_named(&scratch, "bad", "unpaired", wall as u64);
    }
}

#[test]
fn what_cannot_be_checked_is_refused() {
    let refusal =
        |options: &str| Scratch::new().refusal(&format!("validate navigation toy {options}"));
    assert!(
        refusal("--generate 5 --field solenoid:2,900,3000").contains("only in a constant field")
    );
    assert!(refusal("--generate 5 --vertex 9000,0,0").contains("nothing was checked"));
    assert!(refusal("--generate 5 --path-limit inf").contains("the path limit in mm must be from"));
    assert!(refusal("--truth absent").contains("absent_intersections.csv"));
}
