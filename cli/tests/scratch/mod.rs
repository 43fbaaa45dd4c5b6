//! Runs the command in a folder of its own, and reads what it writes.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// An empty folder to run commands in.
pub struct Scratch(pub TempDir);

/// One row of a CSV file.
#[derive(Debug)]
pub struct Row(pub HashMap<String, String>);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_navray"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        if !line.contains("--device") {
            command.args(["--device", "cpu"]);
        }
        command
    }

    /// The summary of a command that must succeed.
    pub fn run(&self, line: &str) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The summary of a command that must end with status 1, for its many faults.
    #[allow(dead_code, reason = "splines have no faults")]
    pub fn spoilt(&self, line: &str) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains("over 1%"),
            "{line}: {message}"
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The message of a command that must fail with status 2.
    pub fn refusal(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &[][..]), "{line}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(navray::io::files::read(&self.path(name)).unwrap()).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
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
}

impl Row {
    pub fn number(&self, column: &str) -> f64 {
        self.0[column].parse().unwrap()
    }

    #[track_caller]
    pub fn assert_near(&self, tolerance: f64, wanted: &[(&str, f64)]) {
        for &(column, value) in wanted {
            assert!(
                (self.number(column) - value).abs() <= tolerance,
                "{column} is not {value} in {self:?}"
            );
        }
    }
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| &*row.0[name]).collect()
}
