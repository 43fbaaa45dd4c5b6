//! ACTS's geometry, geometry ids and material maps, against straight lines.

mod material;
mod samples;

use std::collections::HashSet;
use std::f64::consts::PI;

use serde_json::{Value, json};

use self::samples::{boxes, module_id, tubes};
use super::{Scratch, column};

fn squares() -> Value {
    boxes(["Plane", "Rectangle"], &[-150.0, -150.0, 150.0, 150.0])
}

fn with_geometry(geometry: &Value, tracks: &str) -> Scratch {
    let scratch = Scratch::with_tracks(tracks);
    scratch.write("acts.json", &geometry.to_string());
    scratch
}

#[test]
fn each_kind_of_bounds_holds_the_points_that_its_definition_does() {
    type Inside = fn(f64, f64) -> bool;
    fn turned(x: f64, y: f64, angle: f64) -> (f64, f64) {
        (x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos())
    }
    let cases: [([&str; 2], &[f64], Inside); 9] = [
        (["Plane", "Rectangle"], &[-20.0, 10.0, 90.0, 50.0], |x, y| {
            (-20.0..90.0).contains(&x) && (10.0..50.0).contains(&y)
        }),
        (["Plane", "Trapezoid"], &[20.0, 60.0, 80.0, 0.0], |x, y| {
            y.abs() < 80.0 && x.abs() < 40.0 + y / 4.0
        }),
        (["Plane", "Trapezoid"], &[20.0, 60.0, 80.0, 0.5], |x, y| {
            let (x, y) = turned(x, y, 0.5);
            y.abs() < 80.0 && x.abs() < 40.0 + y / 4.0
        }),
        (["Plane", "Diamond"], &[20.0, 80.0, 40.0, 30.0, 80.0], |x, y| {
            (-30.0..80.0).contains(&y) && x.abs() < f64::min(80.0 + 2.0 * y, 80.0 - y / 2.0)
        }),
        (["Plane", "ConvexPolygon"], &[0.0, 0.0, 90.0, 0.0, 0.0, 45.0], |x, y| {
            x > 0.0 && y > 0.0 && x + 2.0 * y < 90.0
        }),
        (["Disc", "Radial"], &[30.0, 90.0, PI, 0.0], |x, y| (30.0..90.0).contains(&x.hypot(y))),
        (["Disc", "Radial"], &[30.0, 90.0, 0.6, 3.0], |x, y| {
            let (x, y) = turned(x, y, -3.0);
            (30.0..90.0).contains(&x.hypot(y)) && y.atan2(x).abs() < 0.6
        }),
        (["Disc", "Annulus"], &[30.0, 90.0, -0.2, 0.9, 0.0, 0.0, 0.0], |x, y| {
            (30.0..90.0).contains(&x.hypot(y)) && (-0.2..0.9).contains(&y.atan2(x))
        }),
        (["Disc", "DiscTrapezoid"], &[20.0, 60.0, 40.0, 100.0, 1.0, 0.0], |x, y| {
            let (x, y) = turned(x, y, -1.0);
            (40.0..80.0).contains(&x) && y.abs() < x - 20.0
        }),
    ];
    let points = Vec::from_iter(
        (0..1600).map(|i| (f64::from(i % 40) * 5.0 - 99.37, f64::from(i / 40) * 5.0 - 98.71)),
    );
    let tracks = Vec::from_iter(
        points.iter().zip(0..).map(|((x, y), id)| format!("{id},{x},{y},1,0,0,0,10,1")),
    );
    for (form, values, is_inside) in cases {
        let scratch = with_geometry(&boxes(form, values), &tracks.join("\n"));
        scratch.run("propagate acts.json --tracks tracks.csv --out hits.csv");
        let hits = scratch.rows("hits.csv");
        let found =
            HashSet::<usize>::from_iter(hits.iter().map(|hit| hit.number("track_id") as usize));
        let wanted = HashSet::from_iter(
            (0..points.len()).filter(|&id| is_inside(points[id].0, points[id].1)),
        );
        assert!(
            wanted.len() > 50 && found == wanted && hits.len() == 3 * wanted.len(),
            "{form:?} {values:?}"
        );
        for hit in &hits {
            let (x, y) = points[hit.number("track_id") as usize];
            let local = if form[0] == "Disc" { (x.hypot(y), y.atan2(x)) } else { (x, y) };
            hit.assert_near(1e-4, &[("loc0", local.0), ("loc1", local.1)]);
        }
    }
}

#[test]
fn tubes_and_boxes_that_share_portals_pass_each_validation() {
    for geometry in [squares(), tubes()] {
        let scratch = with_geometry(&geometry, "");
        scratch.run("validate geometry acts.json --strict");
        for check in ["navigation", "material"] {
            let tracks = "--generate 300 --p 0.05:1 --vertex 3,4,120 --field 0.3,0,2";
            assert_eq!(scratch.run(&format!("validate {check} acts.json {tracks}"))["faulty"], 0);
        }
    }
}

#[test]
fn a_geometry_id_names_a_surface_in_hits_starts_routes_targets_and_alignments() {
    let scratch = with_geometry(&squares(), "5,1,2,1,0,0,0,10,1");
    let ids = [0, 1, 2].map(|volume| module_id(volume).to_string());
    let hits = |options: &str| {
        scratch.run(&format!("propagate acts.json --out hits.csv {options}"));
        scratch.rows("hits.csv")
    };
    assert_eq!(column(&hits("--tracks tracks.csv"), "geometry_id"), ids);
    let routed = hits(&format!("--tracks tracks.csv --route {},{}", ids[0], ids[2]));
    assert_eq!(column(&routed, "geometry_id"), [&ids[0], &ids[2]]);
    let ended = hits(&format!("--tracks tracks.csv --target surface:{}", ids[1]));
    assert_eq!(column(&ended, "geometry_id"), ids[..2]);

    scratch.write(
        "bound.csv",
        &format!(
            "track_id,geometry_id,loc0,loc1,phi,theta,qop,time\n0,{},3,4,0,0.01,1,0\n",
            ids[1]
        ),
    );
    assert_eq!(column(&hits("--tracks bound.csv"), "geometry_id"), ids[1..]);
    scratch
        .write("moves.csv", &format!("geometry_id,dx,dy,dz,rx,ry,rz\n{},0.5,0,2,0,0,0\n", ids[1]));
    hits("--tracks tracks.csv --alignment moves.csv")[1]
        .assert_near(1e-5, &[("loc0", 0.5), ("z", 152.0)]);

    let unknown = scratch
        .refusal(&format!("propagate acts.json --tracks tracks.csv --route {}", module_id(7)));
    assert!(unknown.contains("no surface has the index or the geometry id"), "{unknown}");
    assert!(scratch.refusal("propagate telescope --tracks bound.csv").contains("geometry ids"));
}

#[test]
fn a_file_of_hits_restarts_its_tracks_past_their_material() {
    let scratch = with_geometry(&squares(), "5,1,2,1,0,0.01,0,0.3,1");
    scratch.run("propagate acts.json --tracks tracks.csv --precision f64 --out hits.csv --final-states one.csv");
    scratch.run("propagate acts.json --tracks hits.csv --precision f64 --final-states three.csv");
    let (wanted, ends) = (scratch.rows("one.csv")[0].number("pz"), scratch.rows("three.csv"));
    assert!(wanted < 0.299 && ends.len() == 3);
    ends.iter().for_each(|end| end.assert_near(1e-9, &[("pz", wanted)]));
}

#[test]
fn a_faulty_geometry_is_refused_with_the_place() {
    let module = squares()["volumes"][1]["surface_id"][0].clone();
    for (pointer, value, wanted) in [
        ("/acts-geometry-volumes/format-version".into(), json!(2), "only 1 is known".to_owned()),
        (
            "/volumes/1/portal_ids/0".into(),
            json!(99),
            "volumes[1].portal_ids[0]: none of the portals".into(),
        ),
        ("/portals/1/along_normal/target_volume_id".into(), json!(2), "portals[1]".into()),
        (
            format!("/surfaces/{module}/bounds/type"),
            json!("EllipseBounds"),
            format!("surfaces[{module}].bounds"),
        ),
        (format!("/surfaces/{module}/material/data/0/0/thickness"), json!(-1), "thickness".into()),
    ] {
        let mut geometry = squares();
        *geometry.pointer_mut(&pointer).unwrap() = value;
        let message = with_geometry(&geometry, "").refusal("info acts.json");
        assert!(message.contains("acts.json") && message.contains(&wanted), "{message}");
    }
}
