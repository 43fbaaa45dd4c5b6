//! Simulates and filters tracks, and prints how well and how fast.

#![forbid(unsafe_code)]

use std::error::Error;
use std::f64::consts::TAU;
use std::process::ExitCode;

use navray::geometry::builtin::ToyDetector;
use navray::navigation::generator::{Momentum, Polar, TrackGenerator, Values};
use navray::navigation::interaction::Straggling;
use navray::navigation::{Hit, MaterialEffects};
use navray::prelude::*;
use navray_example_kalman::{Filtering, Measurement, Pixels, State};

const USAGE: &str = "usage: navray-example-kalman [auto|cpu|cuda [f32|f64 [TRACKS]]]";
/// In tesla.
const FIELD: Vector3<f64> = Vector3::new(0.0, 0.0, 2.0);
/// The sensors' resolution in local x and y.
const RESOLUTION: [f64; 2] = [15.0 * units::UM, 50.0 * units::UM];

/// The stock propagator stands in for an experiment's data.
fn simulate(
    detector: &Detector,
    starts: &[Start<f64>],
) -> Result<Jagged<Hit<f64>>, Box<dyn Error>> {
    let mut settings = Settings::default();
    settings.field = navray::navigation::field::MagneticField::Constant(FIELD);
    settings.material = MaterialEffects::Simulated(Straggling::Gaussian);
    (settings.recording, settings.smearing) = (actor::Recording::All, RESOLUTION);
    Ok(Propagator::new(&Device::cpu(0)?, detector, settings)?.run(&starts.to_vec().into())?.hits)
}

/// The true perigee, smeared by its covariance.
fn seed<R: Real>(start: &Start<f64>) -> State<R> {
    let truth = start.free_track(Particle::muon()).parameters(&Facet::perigee(Vector3::zeros()));
    let sigmas = [0.1, 0.3, 3e-3, 1e-3, 0.03 * truth.qop.abs(), 0.03 * units::NS];
    let mut random = Random::new(0, 0, start.id());
    let errors = Vector6::from(sigmas.map(|sigma| sigma * random.normal_pair::<f64>()[0]));
    let parameters = BoundParameters::from(truth.vector() + errors).cast();
    State { parameters, covariance: Covariance::from_sigmas(sigmas).cast(), chi2: R::ZERO }
}

fn sensed(hits: &[Hit<f64>]) -> impl Iterator<Item = &Hit<f64>> {
    hits.iter().filter(|hit| hit.kind() == SurfaceKind::Sensitive)
}

fn report<R: Real>(device: &Device, tracks: u32) -> Result<(), Box<dyn Error>> {
    let (detector, mut gun) = (ToyDetector::default().build()?, TrackGenerator::default());
    gun.momentum = Momentum::Transverse(Values::Between(0.5, 10.0));
    gun.polar = Polar::Eta(Values::Between(-2.5, 2.5));
    let starts = gun.tracks(0..tracks.into())?.starts;
    let hits = simulate(&detector, &starts)?;

    // The toy detector's portals have no material, so a route need not list them.
    let on_route = |hit: &Hit<f64>| (hit.kind() != SurfaceKind::Portal).then_some(hit.surface);
    let measure = |hit: &Hit<f64>| Measurement {
        position: hit.measured.map(R::of).into(),
        covariance: Matrix2::from_diagonal(&RESOLUTION.map(|sigma| R::of(sigma * sigma)).into()),
        surface: hit.surface.into(),
    };
    let routes =
        device.upload_jagged(&hits.iter().map(|row| row.iter().filter_map(on_route)).collect())?;
    let measurements =
        device.upload_jagged(&hits.iter().map(|row| sensed(row).map(measure)).collect())?;
    let seeds = device.upload(&Vec::from_iter(starts.iter().map(seed::<R>)))?;
    let (uploaded, mut results) =
        (detector.upload::<R, Pixels>(device)?, device.buffer(starts.len())?);
    let kernel = Filtering {
        detector: uploaded.view(),
        stepper: RungeKutta::new(ConstantField::new(algebra::cast(FIELD))),
        particle: Particle::muon(),
        seeds: seeds.view(),
        routes: routes.view(),
        measurements: measurements.view(),
        results: results.view_mut(),
    };
    // A GPU's driver compiles the kernel at its first launch, which is not what we want to time.
    device.launch(&kernel, tracks)?;
    let time = device.time(|| device.enqueue(&kernel, tracks))?;

    print_pulls(&results.to_vec()?, &hits);
    let (rate, precision) = (f64::from(tracks) / time.as_secs_f64(), std::any::type_name::<R>());
    println!("{rate:.0} tracks a second in {precision}, on {device}");
    Ok(())
}

/// Errors in units of those that the filter claims should have mean 0 and width 1.
fn print_pulls<R: Real>(results: &[State<R>], hits: &Jagged<Hit<f64>>) {
    let pairs = results.iter().zip(hits.iter());
    let pairs = Vec::from_iter(pairs.filter_map(|(state, row)| Some((state, sensed(row).last()?))));
    for (i, name) in ["loc0", "loc1", "phi", "theta", "q/p", "time"].iter().enumerate() {
        let pulls = pairs.iter().map(|(state, hit)| {
            let error = state.parameters.vector()[i].to_f64() - hit.parameters.vector()[i];
            let error = if i == 2 { error - TAU * (error / TAU).round() } else { error };
            error / state.covariance[(i, i)].to_f64().sqrt()
        });
        let mean = pulls.clone().sum::<f64>() / pairs.len() as f64;
        let variance = pulls.map(|pull| (pull - mean).powi(2)).sum::<f64>() / pairs.len() as f64;
        println!("{name:5} {mean:+.3} ± {:.3}", variance.sqrt());
    }
    let chi2: f64 = results.iter().map(|state| state.chi2.to_f64()).sum();
    println!("chi2 per degree of freedom: {}", chi2 / (2 * sensed(hits.items()).count()) as f64);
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
