//! The truth scan against closed forms and detray, and the navigator against the truth scan.

mod faults;
mod hard_tracks;
mod material;
mod pipeline;
mod random;
mod references;
mod scan;

use navray_core::Real;
use navray_core::algebra::Vector3;
use navray_device::Device;
use navray_geometry::{Detector, DetectorBuilder, Surface, Volume};
use navray_navigation::Start;
use navray_navigation::generator::{Momentum, Polar, TrackGenerator, Values};
use navray_validation::{NavigationReport, Settings, Validator};

const NO_FIELD: [f64; 3] = [0.0; 3];
const SOLENOID: [f64; 3] = [0.0, 0.0, 2.0];

fn cpu() -> Device {
    Device::cpu(1).unwrap()
}

fn in_field(tesla: impl Into<Vector3<f64>>) -> Settings {
    let mut settings = Settings::default();
    settings.field = tesla.into();
    settings
}

/// A negative track.
fn start(position: [f64; 3], momentum: [f64; 3]) -> Start<f64> {
    Start::free(0, position.into(), 0.0, momentum.into(), -1.0)
}

/// Tracks from the origin with these transverse momenta and |eta| up to `eta`.
fn sample(count: u64, pt: &[f64], eta: f64) -> Vec<Start<f64>> {
    let mut generator = TrackGenerator::default();
    generator.momentum = Momentum::Transverse(Values::OneOf(pt.to_vec()));
    generator.polar = Polar::Eta(Values::Between(-eta, eta));
    generator.tracks(0..count).unwrap().starts
}

/// One tube of radius 1 m and length 4 m around these surfaces, which come after its three portals.
fn hall(surfaces: impl IntoIterator<Item = Surface>) -> Detector {
    let (mut builder, mut hall) =
        (DetectorBuilder::new("hall"), Volume::tube("hall", [0.0, 1e3], [-2e3, 2e3]));
    hall.surfaces.extend(surfaces);
    builder.add(hall);
    builder.build().unwrap()
}

fn validate<R: Real>(
    detector: &Detector,
    settings: &Settings,
    starts: &[Start<f64>],
) -> NavigationReport {
    let starts: Vec<Start<R>> = starts.iter().map(Start::cast).collect();
    Validator::new(&cpu(), detector, settings.clone()).unwrap().navigation(&starts).unwrap()
}

/// Returns the reports in `f32` and `f64`.
#[track_caller]
fn assert_sound(
    detector: &Detector,
    settings: &Settings,
    starts: &[Start<f64>],
) -> [NavigationReport; 2] {
    let reports =
        [validate::<f32>(detector, settings, starts), validate::<f64>(detector, settings, starts)];
    for report in &reports {
        assert!(report.faulty.is_empty(), "{:?}\n{}", report.counts, report.faulty[0]);
    }
    reports
}
