//! The program, on both executors.

use std::process::Command;

use navray::prelude::*;
use navray_example_kalman::Filtering;

/// What it prints, but for the rate.
fn run(device: &str, precision: &str) -> Vec<String> {
    let mut program = Command::new(env!("CARGO_BIN_EXE_navray-example-kalman"));
    let output = program.args([device, precision, "10000"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().take(7).map(String::from).collect()
}

#[test]
fn pulls_and_chi2_are_right_and_a_gpu_gives_the_same() {
    Filtering::<f32>::check_ptx().unwrap();
    for precision in ["f32", "f64"] {
        let lines = run("cpu", precision);
        let numbers =
            lines.iter().flat_map(|line| line.split(' ').filter_map(|it| it.parse().ok()));
        let wanted = [[0.0, 1.0]; 6].into_iter().flatten().chain([1.0]);
        // That is 4 standard errors of a mean.
        let is_near = |(found, wanted): &(f64, f64)| (found - wanted).abs() < 0.04;
        assert_eq!(numbers.zip(wanted).filter(is_near).count(), 13, "{lines:?}");
        if Device::gpu_for_test().is_some() {
            assert_eq!(run("cuda", precision), lines);
        }
    }
}
