//! `draw`, `validate geometry` and `--report`.

use navray::geometry::DetectorBuilder;
use navray::geometry::builtin::{Telescope, ToyDetector};
use navray::geometry::detray::{self, Packing};
use navray::geometry::shape::Rectangle;
use serde_json::Value;

use crate::Scratch;

/// A folder whose detector `broken` is the toy with the beam pipe's first link cut.
fn with_broken_toy() -> Scratch {
    let (scratch, mut toy) =
        (Scratch::new(), ToyDetector::default().build().unwrap().into_builder());
    let mut masks = toy.volumes[0].surfaces.iter_mut().flat_map(|surface| &mut surface.masks);
    masks.find(|mask| mask.neighbour.is_some()).unwrap().neighbour = None;
    detray::write(&toy.build().unwrap(), scratch.0.path().join("broken"), Packing::Plain).unwrap();
    scratch
}

#[track_caller]
fn assert_page(scratch: &Scratch, name: &str, wanted: &[&str]) {
    let page = scratch.text(name);
    for words in wanted {
        assert!(page.contains(words), "{name} lacks {words}");
    }
    let page = page.replace("http://www.w3.org/2000/svg", "");
    for word in ["http", "src=", "url(", "<script", "NaN"] {
        assert!(!page.contains(word), "{name} has {word}");
    }
}

#[test]
fn draw_shows_the_hits_that_propagate_finds() {
    let (scratch, tracks) = (Scratch::new(), "toy --generate 20 --pt 0.2:2 --field 0,0,2");
    let drawn = scratch.run(&format!("draw {tracks} --out toy.svg"));
    let propagated = scratch.run(&format!("propagate {tracks} --precision f64"));
    assert_eq!(drawn["hits"], propagated["sensitive_hits"]);
    assert_page(
        &scratch,
        "toy.svg",
        &["20 tracks in B = (0, 0, 2) T", "r [mm]", "q &lt; 0", "q &gt; 0"],
    );
    assert!(scratch.text("toy.svg").len() < 100_000);

    let some = scratch.run(&format!("draw {tracks} --max-tracks 5 --scale 0.5 --out toy.png"));
    assert_eq!((&some["tracks"], &some["more_tracks"]), (&5.into(), &true.into()));
    assert!(std::fs::read(scratch.0.path().join("toy.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(scratch.run("draw toy --grid 7 --out grid.svg")["surfaces"], 224);
}

#[test]
fn draw_refuses_what_it_cannot_draw_and_leaves_no_file() {
    let scratch = Scratch::new();
    for (options, cause) in [
        ("--out a.pdf", "a.pdf: a picture's name must end in .svg or .png"),
        ("--out a.svg --view xq", "the views are xy, rz, zx and zy"),
        ("--out a.svg --z 5:1", "must be less than"),
        ("--out a.svg --z 0:inf", "the range of z"),
        ("--out a.png --scale 1000", "the scale must be from 0.25 to 8"),
        ("--out a.svg --pt 1", "--generate"),
        ("--out a.svg --generate 1 --path-limit -1", "the path limit"),
        ("--out a.svg --grid 99", "there is no volume 99"),
        ("--out a.svg --grid 0", "try 1, 3, 5"),
    ] {
        let message = scratch.refusal(&format!("draw toy {options}"));
        assert!(message.contains(cause), "{options}: {message}");
    }
    assert_eq!(std::fs::read_dir(scratch.0.path()).unwrap().count(), 0);
}

#[test]
fn validate_geometry_fails_on_a_fault_and_shows_warnings_without_failing() {
    let scratch = with_broken_toy();
    let output =
        scratch.command("validate geometry broken --json --report page.html").output().unwrap();
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &summary["faults"]), (Some(1), &1.into()));
    assert_eq!(summary["fault_list"][0]["kind"], "wrong link");
    assert_eq!(summary["fault_list"][0]["volume_name"], "beampipe_0");
    assert_page(&scratch, "page.html", &["Failed", "leads out of the world, but volume", "<svg"]);

    let chamber = scratch.command("validate geometry wire-chamber").output().unwrap();
    assert!(
        chamber.status.success()
            && String::from_utf8_lossy(&chamber.stdout).contains("it sticks out by")
    );
    let strict = scratch.command("validate geometry wire-chamber --strict").output().unwrap();
    assert_eq!(strict.status.code(), Some(1));
}

#[test]
fn a_gap_is_measured_whether_or_not_other_commands_refuse_it() {
    let (scratch, mut open) =
        (Scratch::new(), Telescope::default().build().unwrap().into_builder());
    let findings = |name: &str, open: &DetectorBuilder| {
        let folder = scratch.0.path().join(name);
        detray::write(&open.clone().build().unwrap(), folder, Packing::Plain).unwrap();
        let output = scratch.command(&format!("validate geometry {name}")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stdout).unwrap()
    };
    open.volumes[0].surfaces[10].transform.origin.z += 0.5;
    assert!(findings("ajar", &open).contains("its edge is 0.500 mm from"));
    scratch.run("info ajar");

    let lid = &mut open.volumes[0].surfaces[10];
    lid.masks[0].shape = Rectangle { half_x: 1.0, half_y: 1.0 }.into();
    lid.transform = lid.transform.shifted([20.0, 0.0, -0.5].into());
    open.allow_gaps = true;
    assert!(findings("open", &open).contains("gap: surface"));
    assert!(scratch.refusal("info open").contains("gap"));
}

#[test]
fn a_scans_page_has_the_mean_of_its_table() {
    let scratch = Scratch::new();
    scratch.run("scan material toy --generate 1000 --out scan.csv --report scan.html");
    let mean = scratch.rows("scan.csv").iter().map(|row| row.number("sX0")).sum::<f64>() / 1000.0;
    assert_page(
        &scratch,
        "scan.html",
        &[&format!("<dd>{mean:.4}</dd>"), "path / L₀ against φ", "against η and φ"],
    );

    scratch.run("scan material telescope --generate 1 --theta 0 --report axis.html");
    assert_page(&scratch, "axis.html", &["leave out 1 ray along the z axis"]);
    let message = scratch.refusal("scan material toy --generate 1 --out same --report same");
    assert!(message.contains("two outputs have this name"));
}

#[test]
fn the_pages_of_both_comparisons_have_the_verdict_and_the_way_to_replay_a_fault() {
    let scratch = Scratch::new();
    for (check, chart) in
        [("navigation", "distance from the true crossing"), ("material", "path / X₀ against η")]
    {
        let line = format!(
            "validate {check} telescope --generate 9 --theta 0:0.01 --vertex 0,0,9 --report a.html"
        );
        scratch.run(&line);
        assert_page(&scratch, "a.html", &["Passed", "9 tracks", chart]);
        let planted = scratch.command(&format!("{line} --unlist 4")).output().unwrap();
        assert_eq!(planted.status.code(), Some(1));
        assert_page(
            &scratch,
            "a.html",
            &["Failed", "on 9 of 9 tracks", "validate replay", ">fault</text>"],
        );
    }
}
