//! Faults of the machine: each gives a message, and spares the outputs of an earlier run.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::time::Duration;

use crate::scratch::Scratch;

const NAVRAY: &str = env!("CARGO_BIN_EXE_navray");

fn with_older_output() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("out.csv", "older");
    scratch
}

fn files_in(scratch: &Scratch) -> usize {
    fs::read_dir(&scratch.0).unwrap().count()
}

#[track_caller]
fn assert_spared(scratch: &Scratch, run: &Output, message: &str) {
    let said = String::from_utf8_lossy(&run.stderr);
    assert!(said.contains(message), "{said}");
    assert_eq!((&*scratch.text("out.csv"), files_in(scratch)), ("older", 1));
}

/// The command on the CPU, after a shell has run `setup`.
fn after(setup: &str, line: &str, scratch: &Scratch) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" {line} --device cpu --threads 1"), NAVRAY]);
    shell.current_dir(&scratch.0).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

#[test]
fn a_full_disk_under_one_output_changes_no_other() {
    // So little is written that the disk is found full only as the files are finished.
    for line in [
        "propagate toy --generate 2 --out out.csv --final-states /dev/full",
        "propagate toy --generate 2 --out /dev/full --final-states out.csv",
        "photons --generate 2 --hits out.csv --out /dev/full",
        "photons --generate 2 --sensors out.csv --seq /dev/full",
    ] {
        let scratch = with_older_output();
        let run = scratch.command(line).output().unwrap();
        assert_eq!(run.status.code(), Some(2));
        assert_spared(&scratch, &run, "/dev/full: No space left on device");
    }
}

#[test]
fn an_impossible_name_or_a_lost_summary_changes_no_output() {
    let long = "x".repeat(300);
    for (rest, message) in [
        ("--final-states new/", "new/: this names a folder"),
        ("--final-states new/.", "this names a folder"),
        (&format!("--final-states {long}"), "File name too long"),
        ("> /dev/full", "cannot print the summary"),
    ] {
        let (scratch, line) = (with_older_output(), "propagate toy --generate 2 --out out.csv");
        let run = after(":", &format!("{line} {rest}"), &scratch).output().unwrap();
        assert_spared(&scratch, &run, message);
    }
}

#[test]
fn a_log_and_a_link_are_written_through() {
    let scratch = with_older_output();
    let setup = "ln -s new.csv link.csv; exec >> out.csv";
    let line = "propagate toy --generate 1 --out /dev/stdout --final-states link.csv";
    assert!(after(setup, line, &scratch).output().unwrap().status.success());
    assert!(scratch.text("out.csv").starts_with("oldertrack_id,"));
    assert!(scratch.text("new.csv").starts_with("track_id,"));
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error() {
    let scratch = with_older_output();
    let line = "propagate toy --generate 1000 --out out.csv";
    let run = after("ulimit -f 8", line, &scratch).output().unwrap();
    assert_eq!(run.status.code(), Some(2));
    assert_spared(&scratch, &run, "out.csv: File too large");
}

#[test]
fn data_that_nobody_reads_is_an_error() {
    let (scratch, (reader, writer)) = (with_older_output(), std::io::pipe().unwrap());
    let line = "propagate toy --generate 10000 --out /dev/stdout --final-states out.csv";
    let child = scratch.command(line).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    // As `head` does.
    std::io::Read::read_exact(&mut &reader, &mut [0; 100]).unwrap();
    drop(reader);
    let run = child.wait_with_output().unwrap();
    assert_eq!(run.status.code(), Some(2));
    assert_spared(&scratch, &run, "/dev/stdout: Broken pipe");
}

#[test]
fn a_signal_removes_the_drafts_unless_it_was_ignored_from_the_start() {
    // The tests may have been started with SIGINT ignored. A child does not inherit a handler.
    signal_hook::flag::register_conditional_default(2, Arc::new(true.into())).unwrap();
    for (setup, sent, number) in
        [(":", "INT", 2), (":", "USR1", 10), ("trap '' HUP", "HUP TERM", 15)]
    {
        let scratch = with_older_output();
        let line = "propagate toy --generate 1000000000 --out out.csv";
        let mut child = after(setup, line, &scratch).spawn().unwrap();
        while files_in(&scratch) < 2 {
            assert!(child.try_wait().unwrap().is_none(), "it ended before it began to write");
            std::thread::sleep(Duration::from_millis(5));
        }
        let kills = format!("for name in {sent}; do kill -s $name {}; done", child.id());
        assert!(Command::new("sh").args(["-c", &kills]).status().unwrap().success());
        let run = child.wait_with_output().unwrap();
        assert_eq!(run.status.signal(), Some(number));
        assert_spared(&scratch, &run, "error: stopped by SIG");
    }
}

#[test]
fn an_old_driver_is_an_error_for_cuda_and_a_warning_for_auto() {
    let scratch = Scratch::new();
    // A driver for CUDA 11.4 has these, and lacks newer functions.
    scratch.write(
        "cuda.rs",
        r#"#[no_mangle] extern "C" fn cuInit(_: u32) -> i32 { 0 }
           #[no_mangle] extern "C" fn cuGetErrorString(_: i32, _: usize) -> i32 { 1 }
           #[no_mangle] extern "C" fn cuDeviceGetCount(out: &mut i32) -> i32 { *out = 1; 0 }
           #[no_mangle] extern "C" fn cuDriverGetVersion(out: &mut i32) -> i32 { *out = 11040; 0 }"#,
    );
    let mut rustc = Command::new("rustc");
    rustc.args(["cuda.rs", "--crate-type=cdylib"]).current_dir(&scratch.0);
    assert!(rustc.status().unwrap().success());
    for (device, code, start) in [("cuda", 2, "error"), ("auto", 0, "warning: running on the CPU")]
    {
        let mut command = scratch.command(&format!("propagate toy --generate 1 --device {device}"));
        let run = command.env("LD_LIBRARY_PATH", scratch.0.path()).output().unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        assert_eq!(run.status.code(), Some(code));
        assert!(said.starts_with(start) && said.contains("supports CUDA 11.4; update"), "{said}");
    }
}
