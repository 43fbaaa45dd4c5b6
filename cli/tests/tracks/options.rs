//! What each option of `navray propagate` does, against straight lines and circles in the telescope.

use super::{PITCH, Scratch, column};

const MUON_MASS: f64 = 0.105_658_375_5;
/// Along the telescope's axis at 10 GeV, from 0.5 mm before its first module.
const ALONG_AXIS: &str = "7,1,2,-0.5,0,0,0,10,-1";

#[test]
fn hits_lie_on_the_circle_that_the_field_gives() {
    let scratch = Scratch::with_tracks("18446744073709551615,0,2,-0.5,3,0,0,10,1");
    let hits = scratch.telescope_hits("--field -2,0,0 --no-material");
    let header = "track_id,surface_index,volume,type,path,x,y,z,loc0,loc1,phi,theta,qop,time,material_applied\n";
    assert!(scratch.text("hits.csv").starts_with(&format!("{header}18446744073709551615,0,0,1,")));
    assert_eq!(hits.len(), 10);
    let radius = 10.0 / (2.0 * 0.299_792_458e-3);
    for (module, hit) in (0..).map(f64::from).zip(&hits) {
        let angle = ((module * PITCH + 0.5) / radius).asin();
        let (path, y) = (radius * angle, 2.0 - radius * (1.0 - angle.cos()));
        let time = 3.0 + path * (MUON_MASS / 10.0).hypot(1.0);
        let wanted = [
            ("surface_index", module),
            ("path", path),
            ("y", y),
            ("loc1", y),
            ("theta", angle),
            ("time", time),
        ];
        hit.assert_near(1e-5, &wanted);
    }
}

#[test]
fn the_particle_sets_the_speed_and_the_generated_charge() {
    let scratch = Scratch::new();
    for (particle, mass, charge) in
        [("--particle -2212", 0.938_272_088, 1.0), ("--custom-particle 3,2", 3.0, 2.0)]
    {
        let generate = "--generate 1 --p 1 --theta 0 --precision f64 --no-material";
        scratch.run(&format!("propagate telescope {generate} {particle} --final-states end.csv"));
        let end = &scratch.rows("end.csv")[0];
        end.assert_near(1e-5, &[("z", 501.0), ("pz", 1.0), ("t", 501.0 * f64::hypot(mass, 1.0))]);
        assert_eq!(end.number("q").abs(), charge);
    }
}

#[test]
fn a_covariance_and_a_jacobian_follow_a_straight_line() {
    let hits = Scratch::with_tracks("0,0,0,-0.5,0,0.1,0,10,1")
        .telescope_hits("--no-material --sigmas 0,0,0,0.001,0,0 --jacobians");
    // x = z tan(theta), and tan(theta) = 0.01.
    let slope_by_theta = 1.0 + 0.01_f64.powi(2);
    let sigma = 500.5 * slope_by_theta * 0.001;
    hits[9].assert_near(
        1e-9,
        &[("c00", sigma * sigma), ("c03", sigma * 0.001), ("c11", 0.0), ("c33", 1e-6)],
    );
    hits[9].assert_near(1e-9, &[("j00", 1.0), ("j03", PITCH * slope_by_theta), ("j30", 0.0)]);
}

#[test]
fn a_row_of_hits_is_a_bound_start_that_gives_the_rest() {
    let scratch = Scratch::with_tracks("7,1,2,-0.5,0,0.1,0.1,10,-1");
    let options = "--field 1,0.5,2 --no-material";
    let first = scratch.telescope_hits(&format!("{options} --sigmas 0.1,0.1,0.01,0.01,0.001,1"));
    let text = scratch.text("hits.csv");
    let lines: Vec<_> = text.lines().collect();
    scratch.write("tracks.csv", &format!("{}\n{}\n", lines[0], lines[5]));

    let onward = scratch.telescope_hits(options);
    assert_eq!(column(&onward, "surface_index"), ["4", "5", "6", "7", "8", "9"]);
    let back = scratch.telescope_hits(&format!("{options} --backward"));
    assert_eq!(column(&back, "surface_index"), ["4", "3", "2", "1", "0"]);
    for (again, before) in [(&onward[5], &first[9]), (&back[4], &first[0])] {
        again.assert_near(
            1e-4,
            &["loc0", "loc1", "time", "c00", "c01", "c55"].map(|name| (name, before.number(name))),
        );
    }
}

#[test]
fn limits_and_targets_end_a_track_where_they_say() {
    let scratch = Scratch::with_tracks("0,-10,3,-0.5,0,0.5,0,10,-1");
    let length = |z: f64| (z + 0.5) * 0.05_f64.hypot(1.0);
    for (options, status, path) in [
        ("", "left_world", length(501.0)),
        ("--path-limit 100", "path_limit", 100.0),
        ("--momentum-limit 10.01249", "momentum_limit", length(0.0)),
        ("--step-limit 2", "step_limit", length(PITCH)),
        ("--target surface:3", "reached_target", length(3.0 * PITCH)),
        ("--target plane:0,0,70,0,0,-1", "reached_target", length(70.0)),
        ("--target cylinder:5", "reached_target", length(119.5)),
        ("--target perigee", "reached_target", length(199.5)),
        ("--target perigee:-5,0,0", "reached_target", length(99.5)),
        ("--route 2,5", "reached_target", length(5.0 * PITCH)),
    ] {
        let run = if status == "step_limit" { Scratch::spoilt } else { Scratch::run };
        let line = "propagate telescope --tracks tracks.csv --precision f64 --final-states end.csv";
        run(&scratch, &format!("{line} {options}"));
        let end = scratch.rows("end.csv");
        assert_eq!(column(&end, "status"), [status], "{options}");
        end[0].assert_near(1e-6, &[("path", path)]);
    }
    assert_eq!(column(&scratch.telescope_hits("--route 2,5"), "surface_index"), ["2", "5"]);
    assert_eq!(
        column(&scratch.telescope_hits("--target cylinder:9"), "surface_index"),
        ["0", "-1"]
    );
}

#[test]
fn portals_and_near_misses_are_recorded_on_request() {
    let scratch = Scratch::with_tracks(ALONG_AXIS);
    assert_eq!(column(&scratch.telescope_hits("--record all"), "type")[9..], ["1", "0"]);

    let outside = Scratch::with_tracks("0,20.5,0,-0.5,0,0,0,10,1");
    assert!(outside.telescope_hits("--near-miss 0.4").is_empty());
    assert_eq!(column(&outside.telescope_hits("--near-miss 0.6"), "near_miss"), ["1"; 10]);
    assert_eq!(outside.telescope_hits("--sigmas 0.3,0.3,0,0,0,0 --near-miss-sigmas 3,5").len(), 10);
}

#[test]
fn an_alignment_moves_and_turns_the_surfaces_that_it_lists() {
    let scratch = Scratch::with_tracks(ALONG_AXIS);
    scratch.write(
        "moves.csv",
        "surface_index,dx,dy,dz,rx,ry,rz\n3,1,0,0.25,0,0,0\n5,0,0,0,0,0,1.5707963267948966\n",
    );
    let hits = scratch.telescope_hits("--alignment moves.csv");
    hits[3].assert_near(1e-9, &[("loc0", 0.0), ("loc1", 2.0), ("z", 3.0 * PITCH + 0.25)]);
    hits[4].assert_near(1e-9, &[("loc0", 1.0), ("loc1", 2.0), ("z", 4.0 * PITCH)]);
    hits[5].assert_near(1e-9, &[("loc0", 2.0), ("loc1", -1.0)]);
}

#[test]
fn simulation_scatters_and_smearing_has_the_widths_given() {
    let scratch = Scratch::new();
    let beam = "propagate telescope --generate 400 --p 1 --theta 0 --out hits.csv --precision f64";
    let width = |name| {
        let rows = scratch.rows("hits.csv");
        (rows.iter().map(|row| row.number(name).powi(2)).sum::<f64>() / rows.len() as f64).sqrt()
    };
    scratch.run(&format!("{beam} --smear 0.01,0.05"));
    // A width from 4000 values is good to 1.1%.
    assert!(
        (width("measured0") / 0.01 - 1.0).abs() < 0.05
            && (width("measured1") / 0.05 - 1.0).abs() < 0.05
    );
    assert_eq!(width("loc0"), 0.0);
    // Highland's formula gives 0.29 mrad a module, so 0.13 mm in the mean square over the ten.
    for loss in ["gaussian", "landau"] {
        scratch.run(&format!("{beam} --simulate {loss}"));
        assert!((0.11..0.15).contains(&width("loc0")), "{}", width("loc0"));
    }
}

#[test]
fn a_short_field_map_is_refused_unless_the_user_says_what_lies_outside() {
    let scratch = Scratch::with_tracks(ALONG_AXIS);
    let node = |i: i32| {
        format!("{},{},{},2,0,0\n", (i & 1) * 60 - 30, (i >> 1 & 1) * 60 - 30, (i >> 2) * 10 - 20)
    };
    scratch.write("map.csv", &format!("x,y,z,bx,by,bz\n{}", (0..8).map(node).collect::<String>()));
    let bent = scratch.telescope_hits("--field 2,0,0")[9].number("y");
    assert!(
        scratch
            .refusal("propagate telescope --tracks tracks.csv --field map.csv")
            .contains("map.csv: the field map does not cover")
    );
    scratch.telescope_hits("--field map.csv --nearest-field-outside")[9]
        .assert_near(1e-4, &[("y", bent)]);
    scratch.telescope_hits("--field map.csv --no-field-outside")[9]
        .assert_near(1e-9, &[("y", 2.0)]);
}
