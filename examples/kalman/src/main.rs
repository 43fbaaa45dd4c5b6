//! Simulates and fits tracks, and prints how well and how fast.

#![forbid(unsafe_code)]

use std::error::Error;
use std::process::ExitCode;

use navray::prelude::*;
use navray_example_kalman::quality::Quality;
use navray_example_kalman::{Fitter, simulation};

const USAGE: &str = "usage: navray-example-kalman [auto|cpu|cuda [f32|f64 [TRACKS]]]";

fn report<R: Real>(device: &Device, tracks: u32) -> Result<(), Box<dyn Error>> {
    let sample = simulation::simulate::<R>(tracks)?;
    let fitter = Fitter::new(device, &sample.detector, simulation::FIELD)?;
    // A GPU's driver compiles the kernel at its first launch, which is not what we want to time.
    fitter.fit(&sample.candidates)?;
    let fits = fitter.fit(&sample.candidates)?;

    println!("{tracks} tracks with {} measurements", sample.candidates.measurements.items().len());
    println!("{}", Quality::of(&fits, &sample));
    let (rate, precision) =
        (f64::from(tracks) / fits.kernel_time.as_secs_f64(), std::any::type_name::<R>());
    println!("{rate:.0} fits a second in {precision}, on {device}");
    Ok(())
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let [device, precision, tracks, surplus] =
        ["auto", "f32", "100000", ""].map(|default| arguments.next().unwrap_or(default.into()));
    match (device.parse(), precision.as_str(), tracks.parse(), surplus.as_str()) {
        (Ok(device), "f32", Ok(tracks @ 1..), "") => {
            report::<f32>(&Device::open(device, 0)?, tracks)
        }
        (Ok(device), "f64", Ok(tracks @ 1..), "") => {
            report::<f64>(&Device::open(device, 0)?, tracks)
        }
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    run()
        .inspect_err(|cause| eprintln!("{cause}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
