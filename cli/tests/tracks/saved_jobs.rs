//! `--config`.

use crate::scratch::Scratch;

const JOB: &str =
    "job: propagate\ndetector: toy\ngenerate: 50\nfield: 0,0,2\nseed: 3\nout: saved.csv\n";

#[test]
fn a_saved_job_and_a_saved_summary_give_the_bytes_of_the_command_line() {
    let scratch = Scratch::new();
    scratch.write("job.yaml", JOB);
    let summary = scratch.run("propagate toy --generate 50 --field 0,0,2 --seed 3 --out typed.csv");
    scratch.write("run.json", &summary.to_string());
    scratch.run("--config job.yaml");
    scratch.run("propagate --config=run.json --out again.csv");
    assert_eq!(scratch.text("saved.csv"), scratch.text("typed.csv"));
    assert_eq!(scratch.text("again.csv"), scratch.text("typed.csv"));
}

#[test]
fn only_the_options_that_are_typed_replace_those_of_the_file() {
    let scratch = Scratch::new();
    scratch.write(
        "job.yaml",
        &format!("{JOB}tolerance: 0.01\nvertex: 0,0,1\nroute: 1,2\nno_material: true\n"),
    );
    let settings = &scratch.run("--seed 0 --config job.yaml --generate 7 --eta -1:1")["settings"];
    assert_eq!((&settings["seed"], &settings["generate"]), (&0.into(), &7.into()));
    assert_eq!((&settings["tolerance"], &settings["no_material"]), (&0.01.into(), &true.into()));
    assert_eq!(settings["eta"], "-1:1");
}

#[test]
fn a_fault_in_a_saved_job_names_the_file() {
    let scratch = Scratch::new();
    scratch.write("job.yaml", JOB);
    scratch.write("typo.yaml", &format!("{JOB}tolerence: 1\n"));
    scratch.write("info.json", &scratch.run("info toy").to_string());
    scratch.write("broken.yaml", "job: propagate\ndetector: [toy\n");
    for (line, words) in [
        (
            "--config typo.yaml",
            "typo.yaml: there is no option `tolerence`; did you mean `tolerance`?",
        ),
        ("info --config job.yaml", "--config cannot be used with info"),
        ("--config info.json", "info.json: only the summary of a job"),
        ("--config job.yaml --out hits.root:mine", "leave out `:TREE`"),
        ("--config broken.yaml", "broken.yaml: "),
        (
            "photons --config job.yaml",
            "job.yaml: this job is propagate, but the command is photons",
        ),
        ("--config job.yaml --out job.yaml", "would overwrite the input job.yaml"),
    ] {
        let said = scratch.refusal(line);
        assert!(said.contains(words), "{line}: {said}");
    }
}

#[test]
fn a_command_that_is_no_job_tells_its_version_its_seed_and_its_line() {
    let summary = Scratch::new().run("validate geometry telescope --seed 4");
    assert_eq!(
        (&summary["version"], &summary["seed"]),
        (&env!("CARGO_PKG_VERSION").into(), &4.into())
    );
    assert_eq!(
        summary["command"],
        "navray validate geometry telescope --seed 4 --device cpu --json"
    );
}
