//! `info`, `validate geometry` and `draw`, for GDML and meshes.

use navray::io::npy;
use navray::optics::OpticksPhoton;
use serde_json::{Value, json};

use crate::Scratch;

/// A tetrahedron of glass in water, with its first `triangles` faces.
fn write_scene(scratch: &Scratch, triangles: usize) {
    let corners = [0.0_f32, 0., 0., 9., 0., 0., 0., 9., 0., 0., 0., 9.];
    let faces = &[0_u32, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3][..3 * triangles];
    npy::write(scratch.path("v.npy"), &[4, 3], &corners).unwrap();
    npy::write(scratch.path("t.npy"), &[triangles, 3], faces).unwrap();
    let scene = json!({
        "materials": [{"name": "water", "refractive_index": 1.33}, {"name": "glass", "refractive_index": 1.5}],
        "meshes": [{"vertices": "v.npy", "triangles": "t.npy", "codes": [1, 0, -1]}],
    });
    scratch.write("scene.json", &scene.to_string());
}

fn failure(scratch: &Scratch, line: &str) -> Value {
    let output = scratch.command(line).arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{line}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn info_describes_gdml_by_its_content() {
    let scratch = Scratch::with_block();
    scratch.write("block.txt", &scratch.text("block.gdml"));
    let info = scratch.run("info block.txt");
    assert_eq!(
        info["tree"],
        json!(["hall: box of vacuum", "  block: box of glass", "  sensor: box of glass"])
    );
    assert_eq!(info["materials"], json!(["vacuum: RINDEX", "glass: ABSLENGTH, RINDEX"]));
    assert_eq!(
        (&info["solids"], &info["sensors_by_name"]),
        (&json!({"box": 2}), &json!({"sensor": 1}))
    );
}

#[test]
fn an_overlap_fails_the_check() {
    let scratch = Scratch::with_block();
    assert_eq!(scratch.run("validate geometry block.gdml --strict")["placements"], 2);
    scratch.write("bad.gdml", &scratch.text("block.gdml").replace("z=\"300\"", "z=\"198\""));
    let found = failure(&scratch, "validate geometry bad.gdml --report page.html");
    assert_eq!(
        (&found["faults"], &found["fault_list"][0]["sibling"]["name"]),
        (&json!(1), &json!("sensor_PV"))
    );
    assert!(scratch.text("page.html").contains("in hall by 2.000 mm"));
    scratch.run("validate geometry bad.gdml --tolerance 2.1");
}

#[test]
fn a_ray_leaves_overlapping_siblings_through_a_face_that_they_share() {
    let scratch = Scratch::with_block();
    scratch.write("bad.gdml", &scratch.text("block.gdml").replace("z=\"300\"", "z=\"198\""));
    let ray = OpticksPhoton::input([-70.0, 3.0, 149.0], [1.0, 0.0, 0.0], [0.0; 3], 420.0);
    scratch.write_photons("ray.npy", &[ray]);
    for precision in ["f32", "f64"] {
        let line =
            format!("scan rays bad.gdml --photons ray.npy --out rays.csv --precision {precision}");
        assert_eq!(scratch.run(&line)["statuses"], json!({"left_world": 1}));
    }
}

#[test]
fn an_open_mesh_fails_the_check() {
    let scratch = Scratch::new();
    write_scene(&scratch, 4);
    assert_eq!(scratch.run("info scene.json")["triangles"], 4);
    assert_eq!(scratch.run("validate geometry scene.json")["faults"], 0);
    scratch.run("draw scene.json --at 1,1,1 --scale 0.25 --out scene.svg");
    assert!(scratch.text("scene.svg").contains(">glass<"));
    write_scene(&scratch, 3);
    let found = failure(&scratch, "validate geometry scene.json").to_string();
    assert!(found.contains("open along 3 edges"), "{found}");
}

#[test]
fn a_slice_shows_what_its_plane_cuts_and_the_paths() {
    let scratch = Scratch::with_block();
    scratch.run("photons block.gdml --torch torch.json --record record.npy");
    for (z, has_glass) in [(100, true), (200, false)] {
        let line = format!("draw block.gdml --view xy --at 0,0,{z} --paths record.npy --out a.svg");
        assert_eq!(scratch.run(&line)["paths"], 200);
        let svg = scratch.text("a.svg");
        assert_eq!(svg.contains(">glass<"), has_glass);
        assert!(svg.contains("detected photon") && svg.contains("200 of 2000 photons"));
    }
}

#[test]
fn draw_refuses_options_of_the_other_kind_of_geometry() {
    let scratch = Scratch::with_block();
    scratch.write_photons("photons.npy", &[crate::along_z()]);
    for (options, cause) in [
        ("block.gdml --view rz", "rz is no plane"),
        ("block.gdml --generate 3", "has no grids, portals, fields or tracks"),
        ("block.gdml --see-through wall", "is named 'wall'"),
        ("block.gdml --paths photons.npy", "photons.npy: this is an array of photons, not"),
        ("absent.gdml", "absent.gdml: No such file"),
        ("telescope --view 3d", "is for GDML files"),
        ("telescope --no-cut", "are for GDML files"),
    ] {
        let message = scratch.refusal(&format!("draw {options} --out a.png"));
        assert!(message.contains(cause), "{message}");
        assert!(!scratch.path("a.png").exists());
    }
}
