//! Saved jobs, and how they agree with the command line.

use std::collections::BTreeSet;
use std::path::Path;

use clap::{Args, Command, FromArgMatches, Subcommand};
use navray_jobs::{Compute, ErrorKind, Job, Task};
use serde_json::{Map, Value};

fn options(job: &Job) -> Map<String, Value> {
    serde_json::from_str(&job.json().unwrap()).unwrap()
}

/// So no front end can have an option, or a default, that the others lack.
#[test]
fn the_keys_and_defaults_of_a_saved_job_are_those_of_the_command() {
    let parser =
        Task::augment_subcommands_for_update(Compute::augment_args(Command::new("navray")));
    for command in parser.get_subcommands() {
        let name = command.get_name();
        let saved = Job::from_json(&format!(r#"{{"job": "{name}"}}"#)).unwrap();
        let arguments = command.get_arguments().chain(parser.get_arguments());
        let spelt = arguments
            .map(|it| it.get_long().map_or(it.get_id().to_string(), |long| long.replace('-', "_")));
        let keys: BTreeSet<_> = spelt.chain(["job", "version"].map(String::from)).collect();
        assert_eq!(keys, options(&saved).keys().cloned().collect(), "{name}");

        let matches = parser.clone().get_matches_from(["navray", name]);
        let mut typed =
            Job { task: saved.task.clone(), compute: Compute::from_arg_matches(&matches).unwrap() };
        typed.task.update_from_arg_matches(&matches).unwrap();
        assert_eq!(options(&typed), options(&saved), "{name}");
    }
}

#[test]
fn a_job_of_version_1_runs_and_its_settings_repeat_it() {
    let job = Job::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/version_1.yaml"));
    let summary = job.unwrap().run(&mut ()).unwrap();
    // Tracks along the field cross all ten planes.
    assert_eq!(summary.value("sensitive_hits"), Some(&200.into()));

    let folder = tempfile::tempdir().unwrap();
    for text in [summary.json(), summary.text_of("settings").unwrap().into()] {
        let path = folder.path().join("again.yaml");
        std::fs::write(&path, &text).unwrap();
        let again = Job::read(&path).unwrap().run(&mut ()).unwrap();
        assert_eq!(again.value("settings"), summary.value("settings"), "{text}");
    }
}

#[test]
fn a_faulty_job_is_refused_with_its_key_and_its_kind() {
    use ErrorKind::{File, Input, Type};
    let cases = [
        (r#""job": "tune""#, Input, "there is no job `tune`; there are: propagate,"),
        (r#""detector": "toy""#, Input, "`job` must name one of"),
        (r#""job": "photons", "version": 2"#, Input, "version: found 2, but only 1 is known"),
        (r#""job": "photons", "max_step": 2"#, Input, "did you mean `max_steps`?"),
        (r#""job": "photons", "max_steps": -2"#, Input, "max_steps: invalid value: integer `-2`"),
        (r#""job": "photons", "weighted": "yes""#, Type, "weighted: invalid type"),
        (r#""job": "photons", "threads": 99999"#, Input, "must be from 0 to 4096"),
        (r#""job": "propagate", "eta": "a:b""#, Input, "eta: `a:b` is no number"),
        (
            r#""job": "propagate", "generate": 1, "device": "cpu""#,
            Input,
            "this job needs `detector`",
        ),
        (r#""job": "photons", "torch": "absent.json", "device": "cpu""#, File, "absent.json: "),
    ];
    for (keys, kind, words) in cases {
        let error =
            Job::from_json(&format!("{{{keys}}}")).and_then(|job| job.run(&mut ())).unwrap_err();
        assert!(error.to_string().contains(words), "{keys}: {error}");
        assert_eq!(error.kind(), kind, "{keys}");
    }
}
