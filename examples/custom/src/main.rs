//! `cargo run --release [auto|cpu|cuda]`: sends a broad beam through a lens, and counts the hits on
//! five small sensors. They peak at the focus, 907 mm along.

#![forbid(unsafe_code)]

use std::error::Error;

use navray::prelude::*;
use navray_example_custom::{Beam, Hexagons, Lens, telescope};

fn run() -> Result<(), Box<dyn Error>> {
    let device = Device::open(std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?, 0)?;
    let distances = [300.0, 600.0, 900.0, 1200.0, 1500.0];
    let detector = telescope(5.0, &distances)?.upload::<f32, Hexagons>(&device)?;

    let muon = |id| {
        let [x, y] = Random::new(1, 0, id).normal_pair::<f32>();
        Start::free(id, Vector3::new(x, y, 0.0) * 20.0, 0.0, Vector3::z(), 1.0)
    };
    let starts: Vec<_> = (0..100_000).map(muon).collect();
    let stepper = RungeKutta::new(Lens { strength: 0.01 });
    let (_, occupancy) = Beam::send(&detector, stepper, &starts, 5)?;

    println!("{} muons of 1 GeV, on {device}", starts.len());
    for (distance, hits) in distances.iter().zip(occupancy) {
        println!("{hits:6} hits at {distance:4} mm");
    }
    Ok(())
}

fn main() -> Result<(), String> {
    run().map_err(|cause| cause.to_string())
}
