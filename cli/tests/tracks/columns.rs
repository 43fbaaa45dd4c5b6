//! The choice of columns.

use super::{Scratch, column};

const RUN: &str = "propagate toy --generate 30 --field 0,0,2 --sigmas 1,1,0.1,0.1,0.1,1";

/// That the table `part` has just these columns of `whole`.
#[track_caller]
fn assert_part(scratch: &Scratch, part: &str, whole: &str, header: &str) {
    assert_eq!(scratch.text(part).lines().next(), Some(header));
    let (part, whole) = (scratch.rows(part), scratch.rows(whole));
    assert!(!whole.is_empty());
    header.split(',').for_each(|name| assert_eq!(column(&part, name), column(&whole, name)));
}

#[test]
fn chosen_columns_come_in_the_order_given_with_the_values_of_the_whole_table() {
    let scratch = Scratch::new();
    scratch.run(&format!("{RUN} --out all.csv --final-states ends.csv --material-steps steps.csv"));
    scratch.run(&format!(
        "{RUN} --out a.csv --final-states b.csv --material-steps c.csv \
         --columns loc1,Track_ID,loc*,c4* --columns final-states:status,pz"
    ));
    assert_part(&scratch, "a.csv", "all.csv", "loc1,track_id,loc0,c44,c45");
    assert_part(&scratch, "b.csv", "ends.csv", "status,pz");
    assert_eq!(scratch.text("c.csv"), scratch.text("steps.csv"));

    scratch.run(&format!("{RUN} --material-steps c.csv --columns sX0"));
    assert_part(&scratch, "c.csv", "steps.csv", "sX0");
    scratch.run("scan material toy --generate 9 --out all.csv");
    scratch.run("scan material toy --generate 9 --out a.csv --columns eta,tX0");
    assert_part(&scratch, "a.csv", "all.csv", "eta,tX0");
}

#[test]
fn a_saved_job_takes_a_list_or_text() {
    let scratch = Scratch::new();
    for columns in ["[z, x]", "'z,x'", "['out:z', x]"] {
        let job = format!(
            "{{job: propagate, detector: toy, generate: 3, out: a.csv, columns: {columns}}}"
        );
        scratch.write("job.yaml", &job);
        scratch.write("again.json", &scratch.run("--config job.yaml").to_string());
        scratch.run("--config again.json --out b.csv");
        assert_part(&scratch, "b.csv", "a.csv", "z,x");
    }
}

#[test]
fn covariances_are_skipped_only_where_that_changes_nothing() {
    let scratch = Scratch::new();
    let kernel = |options: &str| {
        scratch.run(&format!("{RUN} {options} --out all.csv --final-states ends.csv"));
        let outputs = "--out a.csv --final-states b.csv --columns track_id,x,qop";
        let summary = scratch.run(&format!("{RUN} {options} {outputs}"));
        assert_part(&scratch, "a.csv", "all.csv", "track_id,x,qop");
        assert_eq!(scratch.text("b.csv"), scratch.text("ends.csv"));
        summary["kernel"].as_str().unwrap().to_owned()
    };
    assert!(!kernel("--no-material").starts_with("transport"));
    for options in ["", "--simulate landau", "--near-miss-sigmas 3,5"] {
        kernel(options);
    }
}

#[test]
fn a_wrong_choice_is_refused_with_the_known_names_and_leaves_no_file() {
    let scratch = Scratch::new();
    for (options, message) in [
        (
            "--out a.csv --columns x,pt",
            "no column `pt`; in this run there are track_id, surface_index",
        ),
        ("--out a.csv --columns j*", "no column `j*`"),
        ("--out a.csv --final-states b.csv --columns status", "--columns of --out: there is no"),
        (
            "--out a.csv --columns final-states:x",
            "`final-states` is not among this run's tables: out",
        ),
        ("--out a.csv --columns x,,y", "a name is empty"),
        ("--columns x", "--columns needs a table to write"),
    ] {
        let refusal = scratch.refusal(&format!("{RUN} {options}"));
        assert!(refusal.contains(message), "{refusal}");
    }
    assert_eq!(std::fs::read_dir(scratch.0.path()).unwrap().count(), 0);
}
