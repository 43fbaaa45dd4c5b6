//! Bad tracks get a status, and bad files and options a message.

use super::{FREE_HEADER, Scratch, column};

#[test]
fn a_bad_track_gets_a_status_and_the_rest_go_on() {
    let scratch = Scratch::with_tracks(
        "0,0,0,0,0,0,0,1,1\n1,0,0,0,0,0,0,0,1\n2,nan,0,0,0,0,0,1,1\n3,0,0,0,0,inf,0,1,1\n4,0,0,900,0,0,0,1,1\n5,0,0,0,0,0,0,1,0",
    );
    let summary = scratch.spoilt("propagate telescope --tracks tracks.csv --final-states end.csv");
    let wanted =
        ["left_world", "bad_start", "bad_start", "bad_start", "outside_world", "left_world"];
    assert_eq!(column(&scratch.rows("end.csv"), "status"), wanted);
    for (status, count) in summary["statuses"].as_object().unwrap() {
        assert_eq!(*count, wanted.iter().filter(|&name| name == status).count(), "{status}");
    }
    assert_eq!((&summary["tracks"], &summary["first_fault"]["track_id"]), (&6.into(), &1.into()));

    scratch.spoilt("scan material telescope --tracks tracks.csv --out scan.csv");
    let unknown: Vec<_> =
        scratch.rows("scan.csv").iter().map(|row| row.number("sX0").is_nan()).collect();
    assert_eq!(unknown, wanted.map(|status| status != "left_world"));

    scratch.write(
        "tracks.csv",
        "track_id,surface_index,loc0,loc1,phi,theta,qop,time\n0,16,0,0,0,0,1,0\n",
    );
    assert_eq!(
        scratch.spoilt("propagate telescope --tracks tracks.csv")["statuses"]["no_such_surface"],
        1
    );
}

#[test]
fn a_file_with_no_tracks_gives_a_header() {
    let scratch = Scratch::with_tracks("");
    assert!(scratch.telescope_hits("").is_empty());
    assert_eq!(scratch.run("propagate toy --generate 0")["mean_path_mm"], 0.0);
}

#[test]
fn a_fault_late_in_the_file_leaves_no_output_and_spares_an_older_one() {
    let scratch =
        Scratch::with_tracks(&format!("{}1,0,0,0,0,0,O,1,1", "0,0,0,0,0,0,0,1,1\n".repeat(50)));
    scratch.write("hits.csv", "older");
    let message = scratch.refusal("propagate telescope --tracks tracks.csv --batch-size 4 --out hits.csv --final-states end.csv");
    assert_eq!(message, "error: tracks.csv: line 52, column py: `O` is not a number\n");
    assert_eq!(
        (scratch.text("hits.csv"), scratch.0.path().read_dir().unwrap().count()),
        ("older".into(), 2)
    );
}

#[test]
fn bad_files_and_options_are_named() {
    let scratch = Scratch::with_tracks("0,0,0,0,0,0,0,1,1");
    scratch.write("short.csv", "track_id,x,y,z,t,px,py,q\n");
    scratch.write("bound.csv", "track_id,surface_index,loc0,loc1,phi,theta,time\n");
    scratch.write("diagonal.csv", &format!("{FREE_HEADER},c00,c11\n"));
    scratch.write("moves.csv", "surface_index,dx,dy,dz,rx,ry,rz\n12,0,0,0,0,0,0\n");
    for (options, message) in [
        ("", "name the tracks: --tracks or --generate"),
        ("--tracks none.csv", "none.csv: No such file"),
        ("--tracks short.csv", "short.csv: line 1: there is no column `pz`"),
        ("--tracks bound.csv", "bound.csv: line 1: there is no column `qop`"),
        ("--tracks diagonal.csv", "diagonal.csv: line 1: there is no column `c01`"),
        ("--tracks tracks.csv --generate 1", "cannot be used with"),
        ("--tracks tracks.csv --pt 1", "--pt needs --generate"),
        ("--generate -1", "invalid value '-1' for '--generate"),
        ("--generate 1 --p -1", "the momentum in GeV must be from"),
        ("--generate 1 --field 0,2", "0,2"),
        ("--generate 1 --particle 99", "99"),
        ("--generate 1 --tolerance 0", "the tolerance in mm must be from"),
        ("--generate 1 --batch-size 0", "the batch size must be from"),
        ("--generate 1 --target surface:16", "--target: there is no surface 16"),
        ("--generate 1 --target plane:0,0,0,0,0,0", "the normal must not be zero"),
        ("--generate 1 --route 1,16", "--route: there is no surface 16: the detector has only 16"),
        ("--generate 1 --sigmas 1,2", "give 6 numbers"),
        ("--generate 1 --near-miss-sigmas 3,5", "needs covariances"),
        (
            "--generate 1 --alignment moves.csv",
            "moves.csv: line 2, column surface_index: `12` is a portal",
        ),
        ("--generate 1 --out none/hits.csv", "none/hits.csv: "),
        ("--generate 1 --out a.csv --final-states ./a.csv", "two outputs have this name"),
        ("--generate 1 --device tpu", "use auto, cpu, cuda or cuda:N"),
        ("--generate 1 --device cuda:99", "cannot use a GPU"),
    ] {
        let error = scratch.refusal(&format!("propagate telescope {options}"));
        assert!(error.contains(message), "{options}: {error}");
    }
    assert!(
        scratch
            .refusal("propagate nowhere --generate 1")
            .contains("nowhere: there is no such folder")
    );
    assert!(scratch.refusal("propagate . --generate 1").contains("holds no detray geometry file"));
    assert_eq!(scratch.run("info tracks.csv")["kind"], "a table of tracks");
    assert!(scratch.refusal("info moves.csv").contains("moves.csv: this is none of: a GDML file"));
}

#[test]
fn a_summary_that_nobody_reads_is_no_error() {
    let into_closed_pipe = |line| {
        let (_, writer) = std::io::pipe().unwrap();
        let output = Scratch::new().command(line).stdout(writer).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    for line in ["info toy", "propagate toy --generate 1 --json", "--help"] {
        assert_eq!(into_closed_pipe(line), (Some(0), String::new()), "{line}");
    }
}
