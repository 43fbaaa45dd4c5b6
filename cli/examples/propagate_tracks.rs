//! Sends muons out through the toy detector with their covariances, then back to the perigee.
//!
//! Run it with `cargo run --release --example propagate_tracks`.

use navray::core::algebra::Vector3;
use navray::device::{Device, DeviceChoice};
use navray::geometry::builtin::ToyDetector;
use navray::navigation::{Covariance, Propagator, Settings, Start, Target, Tracks};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, detector) =
        (Device::open(DeviceChoice::Auto, 0)?, ToyDetector::default().build()?);
    let mut settings = Settings::default();
    settings.field = "0,0,2".parse()?;

    let muon =
        |(id, pt)| Start::free(id, Vector3::zeros(), 0.0, Vector3::new(pt, 0.0, 0.4 * pt), -1.0);
    let mut tracks = Tracks::from((0..).zip([0.5, 2.0, 10.0]).map(muon).collect::<Vec<_>>());
    tracks.covariances.push(Covariance::from_sigmas([0.02, 0.05, 1e-4, 1e-4, 1e-3, 1.0]));
    let out = Propagator::<f32>::new(&device, &detector, settings.clone())?.run(&tracks)?;

    let mut last_hits = Tracks::default();
    for (id, (hits, covariances)) in (0..).zip(out.hits.iter().zip(out.covariances.iter())) {
        println!("track {id}:");
        for (hit, covariance) in hits.iter().zip(covariances) {
            let (loc0, sigma) = (hit.parameters.loc0, covariance[(0, 0)].sqrt());
            println!("  surface {:4} at loc0 = {loc0:7.3} ± {sigma:.3} mm", hit.surface);
        }
        last_hits
            .starts
            .extend(hits.last().map(|hit| Start::bound(id, hit.surface, hit.parameters)));
    }

    (settings.backward, settings.target) = (true, Some(Target::Perigee(Vector3::zeros())));
    let back = Propagator::<f32>::new(&device, &detector, settings)?.run(&last_hits)?;
    for (start, outcome) in last_hits.starts.iter().zip(&back.outcomes) {
        let pt = outcome.direction.x.hypot(outcome.direction.y) / outcome.qop.abs();
        println!("track {}: {} with pT = {pt:.4} GeV", start.id(), outcome.status());
    }
    Ok(())
}
