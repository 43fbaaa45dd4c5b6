//! The track commands, run as a user runs them.

mod bad_input;
mod options;
mod pictures;
mod reproducible;
mod tools;
mod validate;

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const FREE_HEADER: &str = "track_id,x,y,z,t,px,py,pz,q";
/// Between the built-in telescope's modules, in mm.
const PITCH: f64 = 500.0 / 9.0;

/// An empty folder to run commands in.
struct Scratch(TempDir);

/// One row of a CSV file.
#[derive(Debug)]
struct Row(HashMap<String, String>);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// One whose `tracks.csv` has these free tracks.
    fn with_tracks(rows: &str) -> Self {
        let scratch = Self::new();
        scratch.write("tracks.csv", &format!("{FREE_HEADER}\n{rows}\n"));
        scratch
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_navray"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        if !line.contains("--device") {
            command.args(["--device", "cpu"]);
        }
        command
    }

    /// The summary of a command that must succeed.
    fn run(&self, line: &str) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The message of a command that must fail with status 2.
    fn refusal(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &[][..]), "{line}");
        String::from_utf8(output.stderr).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(navray::core::files::read(&self.0.path().join(name)).unwrap()).unwrap()
    }

    fn rows(&self, name: &str) -> Vec<Row> {
        let text = self.text(name);
        let mut lines =
            text.lines().map(|line| line.split(',').map(String::from).collect::<Vec<_>>());
        let header = lines.next().unwrap();
        let row = |cells: Vec<_>| {
            assert_eq!(cells.len(), header.len());
            Row(header.iter().cloned().zip(cells).collect())
        };
        lines.map(row).collect()
    }

    /// The hits, in `f64`, of the tracks in `tracks.csv` in the telescope.
    fn telescope_hits(&self, options: &str) -> Vec<Row> {
        self.run(&format!(
            "propagate telescope --tracks tracks.csv --precision f64 --out hits.csv {options}"
        ));
        self.rows("hits.csv")
    }
}

impl Row {
    fn number(&self, column: &str) -> f64 {
        self.0[column].parse().unwrap()
    }

    #[track_caller]
    fn assert_near(&self, tolerance: f64, wanted: &[(&str, f64)]) {
        for &(column, value) in wanted {
            assert!(
                (self.number(column) - value).abs() <= tolerance,
                "{column} is not {value} in {self:?}"
            );
        }
    }
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| &*row.0[name]).collect()
}
