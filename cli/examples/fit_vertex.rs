//! Simulates one electron in the built-in tank, and fits its vertex by likelihood. Each hypothesis
//! is simulated afresh on the device, from tracks through light and readout to the likelihood.
//!
//! Run it with `cargo run --release --example fit_vertex [EVENTS_PER_HYPOTHESIS] [SEED]`.

use std::error::Error;
use std::time::Instant;

use navray::core::algebra::Vector3;
use navray::device::{Device, DeviceChoice};
use navray::navigation::Start;
use navray::optics::charged::{TrackSettings, Tracker};
use navray::optics::pdf::{Estimator, Likelihood, Nll, Window};
use navray::optics::readout::{Channels, Distribution, Electronics, Readout};
use navray::optics::{PhotonGeometry, Rules, Setup, TransportSettings, Weighting, builtin};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// In mm.
const TRUE_VERTEX: Vector3<f64> = Vector3::new(310.0, -260.0, 250.0);
/// In GeV: 0.2 MeV of kinetic energy, which makes about 2,000 photons. The fit takes it as known.
const MOMENTUM: Vector3<f32> = Vector3::new(0.0, 0.0, 0.494e-3);
/// How often each simulated event is read out. Weighted photons make every readout different.
const READOUTS: u32 = 16;

struct Detector<'a> {
    setup: &'a Setup<f32>,
    tracker: Tracker<'a, f32>,
    readout: Readout,
}

impl Detector<'_> {
    /// The channels of `events` electrons at `vertex`.
    fn simulate(
        &self,
        vertex: Vector3<f64>,
        events: u32,
        readouts: u32,
        settings: &TransportSettings,
    ) -> Result<Channels> {
        let electrons = vec![Start::free(0, vertex.cast(), 0.0, MOMENTUM, -1.0); events as usize];
        let light = self.tracker.run(&electrons, &Vec::from_iter(0..events), settings.seed)?;
        let mut photons = light.photons(self.setup, settings.seed)?;
        photons.propagate(self.setup, settings)?;
        let mut channels = self.readout.channels(0..events, readouts)?;
        self.readout.enqueue(photons.device(), photons.view(), settings.seed, &mut channels)?;
        Ok(channels)
    }
}

/// The least of `nll` and its uncertainty, by parabolas along each axis. Their points are far
/// apart, so that the noise of the simulated likelihood adds little to that uncertainty.
fn minimise(mut nll: impl FnMut(Vector3<f64>) -> Result<Nll>) -> Result<[Vector3<f64>; 2]> {
    let (mut vertex, mut sigma) = (Vector3::zeros(), Vector3::zeros());
    for step in [400.0, 250.0, 200.0] {
        let (centre, middle) = (vertex, nll(vertex)?);
        println!("at {:4.0?} mm, -ln L = {middle}", centre.as_slice());
        for axis in 0..3 {
            let shift = Vector3::ith(axis, step);
            let (behind, ahead) = (nll(centre - shift)?.value, nll(centre + shift)?.value);
            let bend = (behind + ahead - 2.0 * middle.value).max(1e-9);
            vertex[axis] += step * (0.5 * (behind - ahead) / bend).clamp(-1.0, 1.0);
            let noise = middle.error / bend;
            sigma[axis] = step * (1.0 / bend + 0.5 * noise * noise).sqrt();
        }
    }
    Ok([vertex, sigma])
}

/// The fitted vertex of the event of this seed, and its uncertainty.
fn fit(device: &Device, events: u32, seed: u64) -> Result<[Vector3<f64>; 2]> {
    let geometry = PhotonGeometry::from(builtin::tank());
    let setup = Setup::new(device, &geometry, Rules::Geant4)?;
    let (mut tracks, mut electronics) = (TrackSettings::default(), Electronics::default());
    tracks.particle = 11;
    electronics.time = Distribution::gaussian(0.0, 1.0)?;
    let detector = Detector {
        setup: &setup,
        tracker: Tracker::new(&geometry, &setup, &tracks)?,
        readout: Readout::new(device, &electronics, setup.sensors().len())?,
    };

    let mut settings = TransportSettings::default();
    settings.seed = seed;
    let event = detector.simulate(TRUE_VERTEX, 1, 1, &settings)?;
    println!(
        "{} channels were hit",
        event.read()?.trial(0, 0).filter(|signal| signal.is_hit()).count()
    );

    // All hypotheses share one seed, so that part of their noise cancels.
    (settings.seed, settings.weighting) = (!seed, Weighting::UNBIASED);
    let estimator = Estimator::Kernel { factor: 0.4, least_widths: [0.3, 1.0] };
    let mut likelihood = Likelihood::new(device, &Window::time(-5.0..40.0), estimator)?;
    let (start, mut hypotheses) = (Instant::now(), 0);
    let fitted = minimise(|vertex| {
        hypotheses += 1;
        Ok(likelihood.evaluate(
            &detector.simulate(vertex, events, READOUTS, &settings)?,
            &event,
            0,
            0,
        )?)
    })?;
    println!("{hypotheses} hypotheses of {events} events took {:.2?} on {device}", start.elapsed());
    Ok(fitted)
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let events = arguments.next().map_or(Ok(200), |text| text.parse())?;
    let seed = arguments.next().map_or(Ok(0), |text| text.parse())?;
    let [vertex, sigma] = fit(&Device::open(DeviceChoice::Auto, 0)?, events, seed)?;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        println!(
            "{name} = {:4.0} ± {:.0} mm (true: {})",
            vertex[axis], sigma[axis], TRUE_VERTEX[axis]
        );
    }
    Ok(())
}

#[test]
fn the_fit_recovers_the_vertex_with_the_same_bits_on_every_device() {
    let fits: Vec<_> =
        Device::all_for_test().iter().map(|device| fit(device, 16, 0).unwrap()).collect();
    let [vertex, sigma] = fits[0];
    for axis in 0..3 {
        assert!(sigma[axis] < 70.0, "{sigma}");
        assert!((vertex[axis] - TRUE_VERTEX[axis]).abs() < 3.0 * sigma[axis], "{vertex} ± {sigma}");
    }
    assert!(fits.iter().all(|other| *other == fits[0]));
}
