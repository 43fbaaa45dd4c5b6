//! Photons from their sources to their results.

mod batches;
mod events;
mod histories;
mod input;
mod lifetimes;
mod optics_file;
mod steps;
mod torch;

use navray_core::Real;
use navray_core::algebra::{Vector3, norm, unit};
use navray_device::Device;
use navray_optics::source::{CerenkovLight, ChargedStep, ScintillationLight, Torch, TorchShape};
use navray_optics::{
    Beam, Filter, Genstep, OpticksPhoton, Photon, Photons, Rules, Settings, Setup, Source, builtin,
};

const SEED: u64 = 11;
/// The speed of light, in mm/ns.
const C: f32 = 299.792_47;

fn tank_on<R: Real>(device: &Device) -> Setup<R> {
    Setup::new(device, &builtin::tank().into(), Rules::Geant4).unwrap()
}

fn tank<R: Real>() -> Setup<R> {
    tank_on(&Device::cpu(1).unwrap())
}

fn born<R: Real>(setup: &Setup<R>, source: Source<'_>) -> Vec<Photon<R>> {
    let stored = Photons::new(setup, source, SEED).unwrap().to_vec().unwrap();
    stored.iter().map(|photon| photon.restore(SEED)).collect()
}

/// A step of an electron at the speed of light.
fn step(displacement: [f32; 3]) -> ChargedStep {
    let length = norm(displacement.into());
    ChargedStep { displacement, length, pdg: 11, charge: -1.0, weight: 1.0, speed: C }
}

/// Light of 300 to 600 nm at β = 1, for indices up to 2.
fn cerenkov_light() -> CerenkovLight {
    CerenkovLight {
        inverse_beta: 1.0,
        wavelengths: [300.0, 600.0],
        widest_cos: 0.5,
        widest_sin_squared: 0.75,
        yields: [1.0, 1.0],
        end_speed: C,
    }
}

/// Every kind of genstep in the tank, with empty and bad ones among them.
fn mixed_gensteps() -> Vec<Genstep> {
    let along_z = step([0.0, 0.0, 5.0]);
    let kinds = TorchShape::NAMED.into_iter().flat_map(|(_, shape)| {
        let number = shape as u32;
        let start = [10.0 * number as f32, 0.0, 0.0];
        [
            Genstep::torch(20 + number, start, 1.0, Torch::new(shape, 50.0, 430.0)),
            Genstep::default(),
            Genstep::cerenkov(37, start, 2.0, along_z, cerenkov_light()),
            Genstep::scintillation(
                61,
                start,
                3.0,
                along_z,
                ScintillationLight::new(number % 3, 4.0),
            ),
        ]
    });
    kinds.collect()
}

/// Photons in the tank, some of them bad.
fn mixed_photons() -> Vec<OpticksPhoton> {
    let mut photons = Photons::new(&tank::<f32>(), Source::beam(Beam::default(), 300), 5)
        .unwrap()
        .download()
        .unwrap();
    photons[7].time = f32::NAN;
    photons[8].direction = [0.0; 3];
    photons[9].polarisation = [0.0; 3];
    photons[10].position = [1e6; 3];
    photons
}

/// Three events, one of each kind of source.
fn mixed_source() -> Source<'static> {
    Source::photons(mixed_photons())
        .chain(Source::gensteps(mixed_gensteps()).in_event(1))
        .chain(Source::beam(Beam::default(), 1500).in_event(2))
}

fn every_output() -> Settings {
    let mut settings = Settings::default();
    settings.transport.seed = SEED;
    (settings.final_photons, settings.weights, settings.histories) = (true, true, true);
    (settings.points_per_photon, settings.hits) = (4, Some(Filter::DETECTED));
    settings.counted_histories = 1000;
    settings
}

/// Unlike `==`, this finds a NaN equal to itself.
fn bytes<T: navray_core::Pod>(values: &[T]) -> &[u8] {
    navray_core::bytemuck::cast_slice(values)
}

/// The Kolmogorov-Smirnov test; a right sample fails it once in 100,000.
#[track_caller]
fn assert_follows(values: impl IntoIterator<Item = f64>, cdf: impl Fn(f64) -> f64) {
    let mut shares: Vec<_> = values.into_iter().map(cdf).collect();
    shares.sort_by(f64::total_cmp);
    let count = shares.len() as f64;
    assert!(count >= 1000.0);
    for (rank, share) in shares.into_iter().enumerate() {
        let gap = (share - rank as f64 / count).abs();
        assert!(gap * count.sqrt() < 2.5, "off by {gap} at the share {share}");
    }
}

#[track_caller]
fn assert_uniform(values: impl IntoIterator<Item = f64>, low: f64, high: f64) {
    assert_follows(values, |value| (value - low) / (high - low));
}

#[track_caller]
fn assert_near(found: Vector3<f64>, wanted: impl Into<Vector3<f64>>) {
    let wanted = wanted.into();
    assert!(norm(found - wanted) < 1e-9, "{found:?} is not {wanted:?}");
}

/// The direction and the polarisation are unit vectors across each other.
#[track_caller]
fn assert_transverse(photon: &Photon<f64>) {
    let (direction, polarisation) = (photon.direction, photon.polarisation);
    let products = [norm(direction), norm(polarisation), direction.dot(&polarisation)];
    assert!(photon.is_alive());
    assert_near(products.into(), [1.0, 1.0, 0.0]);
}

/// The azimuth about z, in turns from 0 to 1.
fn turns(vector: Vector3<f64>) -> f64 {
    (f64::atan2(vector.y, vector.x) / std::f64::consts::TAU).rem_euclid(1.0)
}
