use navray_readout::pdf::{Estimator, Histograms, Likelihood, Window};
use navray_readout::{Distribution, ReadoutError, Signal};

use super::*;

const FLASH: Flash = Flash { sensors: 6, mean: 1.2, decay: 10.0, weight: 1.0 };
/// One near the window's edge, where the density is highest; one in the middle of a bin; and one
/// that is too late to count.
const TIMES: [f64; 6] = [0.1, 4.5, 12.5, 21.5, 45.0, f64::INFINITY];

fn estimators(neighbours: u32) -> [Estimator; 3] {
    [
        Estimator::Histogram { bins: [40, 3] },
        Estimator::nearest(neighbours),
        Estimator::Kernel { factor: 0.4, least_widths: [0.1, 0.1] },
    ]
}

fn event(device: &Device, charge: f64) -> Channels {
    let signal =
        |time: f64| if time.is_finite() { Signal::hit(time, charge) } else { Signal::NONE };
    Channels::measured(device, &TIMES.map(signal)).unwrap()
}

/// Uniform from 1 to 1.9, so that only one photoelectron gives a charge in that range.
fn uniform_charge() -> Electronics {
    let mut electronics = Electronics::default();
    electronics.charge = Distribution::from_cdf(&[1.0, 1.9], &[0.0, 1.0]).unwrap();
    electronics
}

#[test]
fn histograms_add_up_to_the_closed_form() {
    let (device, window) = (cpu(), Window::time_and_charge(0.0..40.0, 0.5..2.5));
    let mut both = Histograms::new(&device, 6, &window, [8, 2]).unwrap();
    let mut time_alone = Histograms::new(&device, 6, &Window::time(0.0..40.0), [8, 2]).unwrap();
    for seed in 0..2 {
        let simulated = FLASH.channels(&device, &Electronics::default(), seed, 10_000, 1);
        both.add(&simulated).and_then(|()| time_alone.add(&simulated)).unwrap();
    }
    let (both, time_alone) = (both.read().unwrap(), time_alone.read().unwrap());
    assert_eq!(both.trials(), 20_000);
    let check = |count: u64, probability: f64| {
        assert_near(
            count as f64,
            20_000.0 * probability,
            4.0 * (20_000.0 * probability).sqrt() + 1.0,
        );
    };
    for bin in 0..8 {
        let edges = [bin, bin + 1].map(|edge| 5.0 * edge as f64);
        check(time_alone.counts(5)[bin], FLASH.quiet_until(edges[0]) - FLASH.quiet_until(edges[1]));
        // The earliest of n exponential times is exponential, and n times as fast.
        for (n, poisson) in [(1, FLASH.mean), (2, FLASH.mean * FLASH.mean / 2.0)] {
            let [early, late] = edges.map(|edge| (-(n as f64) * edge / FLASH.decay).exp());
            check(both.counts(5)[2 * bin + n - 1], poisson * (-FLASH.mean).exp() * (early - late));
        }
    }
    assert_near(5.0 * time_alone.densities(0).sum::<f64>(), 1.0 - FLASH.quiet_until(40.0), 0.013);
}

#[test]
fn each_estimator_finds_the_density_in_time() {
    let device = cpu();
    let simulated = FLASH.channels(&device, &Electronics::default(), 1, 50_000, 1);
    for estimator in estimators(600) {
        let mut likelihood = Likelihood::new(&device, &Window::time(0.0..40.0), estimator).unwrap();
        let nll = likelihood.evaluate(&simulated, &event(&device, 1.0), 0, 0).unwrap();
        let exact = TIMES
            .map(|time| if time < 40.0 { FLASH.density(time) } else { FLASH.quiet_until(40.0) });
        // The bin at 21.5 ns has 240 hits, and that at 0.1 ns a mean 8% below the density there.
        for ((term, exact), limit) in
            likelihood.terms().unwrap().iter().zip(exact).zip([0.13, 0.12, 0.14, 0.2, 0.03, 0.03])
        {
            assert_near(term.value / exact, 1.0, limit);
            assert_near(term.hit_probability, 1.0 - FLASH.quiet_until(40.0), 0.01);
        }
        assert_near(nll.value, -exact.iter().map(|value| value.ln()).sum::<f64>(), 4.0 * nll.error);
        assert!(nll.floored == 0 && nll.error < 0.1, "{nll}");
    }
}

#[test]
fn each_estimator_finds_the_density_in_time_and_charge() {
    let (device, window) = (cpu(), Window::time_and_charge(0.0..40.0, 1.0..1.9));
    let simulated = FLASH.channels(&device, &uniform_charge(), 2, 50_000, 1);
    let single = FLASH.mean * (-FLASH.mean).exp();
    let exact = TIMES.map(|time| match time < 40.0 {
        true => single * (-time / FLASH.decay).exp() / FLASH.decay / 0.9,
        false => 1.0 - single * (1.0 - (-40.0 / FLASH.decay).exp()),
    });
    for estimator in estimators(300) {
        let mut likelihood = Likelihood::new(&device, &window, estimator).unwrap();
        let nll = likelihood.evaluate(&simulated, &event(&device, 1.05), 0, 0).unwrap();
        assert_near(nll.value, -exact.iter().map(|value| value.ln()).sum::<f64>(), 4.0 * nll.error);
        assert!(nll.error < 0.25, "{estimator:?}: {nll}");
    }
}

#[test]
fn few_neighbours_do_not_bias_a_flat_density() {
    let (device, flash) = (cpu(), Flash { sensors: 2000, mean: 0.5, decay: 0.0, weight: 1.0 });
    let mut electronics = uniform_charge();
    electronics.time = Distribution::from_cdf(&[0.0, 50.0], &[0.0, 1.0]).unwrap();
    let window = Window::time_and_charge(0.0..50.0, 1.0..1.9);
    let mut likelihood = Likelihood::new(&device, &window, Estimator::nearest(5)).unwrap();
    let observed = Channels::measured(&device, &[Signal::hit(2.0, 1.5); 2000]).unwrap();
    likelihood.evaluate(&flash.channels(&device, &electronics, 0, 64, 1), &observed, 0, 0).unwrap();
    let terms = likelihood.terms().unwrap();
    assert_mean(terms.iter().map(|term| term.value), 0.5 * (-0.5_f64).exp() / 45.0);
}

/// The readouts of one event share its photons, and both halves of the channels see the same light,
/// so an error that took either as independent would be far too small.
#[test]
fn the_error_is_the_scatter_over_seeds() {
    let (device, flash) = (cpu(), Flash { sensors: 3, weight: 0.9, ..FLASH });
    let mut electronics = Electronics::default();
    electronics.time = Distribution::gaussian(0.0, 0.3).unwrap();
    let readout = Readout::new(&device, &electronics, 6).unwrap();
    electronics.channels = Some(vec![Some(3), Some(4), Some(5)]);
    let twin = Readout::new(&device, &electronics, 3).unwrap();
    let signals = [Signal::hit(3.0, 1.0), Signal::hit(7.0, 1.0), Signal::NONE].repeat(2);
    let observed = Channels::measured(&device, &signals).unwrap();

    let estimators =
        [Estimator::Histogram { bins: [10, 1] }, Estimator::nearest(150), Estimator::kernel()];
    let mut results = [const { Vec::new() }; 3];
    for seed in 0..200 {
        let (photons, mut simulated) =
            (flash.photons::<f32>(seed, 0..300), readout.channels(0..300, 4).unwrap());
        add(&device, &readout, &photons, seed, &mut simulated);
        add(&device, &twin, &photons, seed, &mut simulated);
        for (estimator, results) in estimators.iter().zip(&mut results) {
            let mut likelihood =
                Likelihood::new(&device, &Window::time(0.0..40.0), *estimator).unwrap();
            results.push(likelihood.evaluate(&simulated, &observed, 0, 0).unwrap());
        }
    }
    for results in results {
        let (_, scatter) = mean_and_deviation(results.iter().map(|nll| nll.value));
        let (error, _) = mean_and_deviation(results.iter().map(|nll| nll.error));
        // A deviation from 200 values is uncertain by 5%.
        assert_near(error / scatter, 1.0, 0.2);
    }
}

#[test]
fn a_signal_without_support_has_the_floor() {
    let device = cpu();
    let bright = Flash { sensors: 2, mean: 50.0, decay: 0.1, weight: 1.0 };
    let simulated = bright.channels(&device, &Electronics::default(), 0, 1, 10);
    let observed = Channels::measured(&device, &[Signal::NONE, Signal::hit(30.0, 1.0)]).unwrap();
    for estimator in [Estimator::Histogram { bins: [40, 1] }, Estimator::kernel()] {
        let mut likelihood = Likelihood::new(&device, &Window::time(0.0..40.0), estimator).unwrap();
        let nll = likelihood.evaluate(&simulated, &observed, 0, 0).unwrap();
        assert_near(nll.value, -(0.05_f64 * 0.05 / 40.0).ln(), 1e-12);
        assert_eq!((nll.floored, nll.error), (2, f64::INFINITY));
    }
}

#[test]
fn every_device_gives_the_same_bytes() {
    let run = |device: &Device| {
        let simulated = FLASH.channels(device, &uniform_charge(), 1, 70, 5);
        let mut results = Vec::new();
        for window in [Window::time(0.0..40.0), Window::time_and_charge(0.0..40.0, 0.0..5.0)] {
            let mut histograms = Histograms::new(device, 6, &window, [10, 4]).unwrap();
            histograms.add(&simulated).unwrap();
            for estimator in estimators(20) {
                let mut likelihood = Likelihood::new(device, &window, estimator).unwrap();
                let nll = likelihood.evaluate(&simulated, &simulated, 3, 2).unwrap();
                results.push((nll, likelihood.terms().unwrap(), histograms.read().unwrap()));
            }
        }
        results
    };
    let expected = run(&cpu());
    Device::all_for_test().iter().for_each(|device| assert_eq!(run(device), expected));
}

#[test]
fn bad_settings_are_refused() {
    let (device, window) = (cpu(), Window::time(0.0..1.0));
    let refused = |window: &Window, estimator| Likelihood::new(&device, window, estimator).is_err();
    assert!(refused(&Window::time(0.0..f64::INFINITY), Estimator::kernel()));
    assert!(refused(&Window::time_and_charge(0.0..1.0, 2.0..2.0), Estimator::kernel()));
    assert!(refused(&window, Estimator::nearest(1)));
    assert!(refused(&window, Estimator::Histogram { bins: [0, 1] }));
    assert!(refused(&window, Estimator::Kernel { factor: 1.0, least_widths: [0.0, 1.0] }));

    let mut likelihood = Likelihood::new(&device, &window, Estimator::kernel()).unwrap();
    let (six, one) = (event(&device, 1.0), Channels::measured(&device, &[Signal::NONE]).unwrap());
    assert_eq!(
        likelihood.evaluate(&six, &one, 0, 0),
        Err(ReadoutError::ChannelCount { found: 1, expected: 6 })
    );
    assert!(matches!(likelihood.evaluate(&six, &six, 0, 1), Err(ReadoutError::NoSuchTrial { .. })));
}
