//! Fits two samples whose data were made at known values, and finds those values again.
//!
//!     cargo run --release -p navray-splines --example fit

use navray_core::Random;
use navray_device::{Device, DeviceChoice};
use navray_splines::*;

const EVENTS: usize = 50_000;
const BINS: usize = 40;
const KNOTS: [f64; 7] = [-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0];
/// Three shape parameters, then the flux.
const INJECTED: [f64; 4] = [0.7, -1.2, 0.4, 1.08];

/// Events whose response to each parameter depends on their energy, and the bin of each.
fn simulate(seed: u64) -> Result<(SplineSet<f32>, Vec<u32>), SplineError> {
    let parameters =
        ["tilt", "peak", "tail"].map(|name| Parameter::new(name, Interpolation::TSpline3));
    let (mut builder, mut bins) = (SplineSetBuilder::new(EVENTS, &parameters)?, Vec::new());
    for event in 0..EVENTS {
        let [energy, channel] = Random::new(seed, 0, event as u64).uniform_pair::<f64>();
        let peak = (-50.0 * (energy - 0.4).powi(2)).exp();
        let strengths = [0.5 * (energy - 0.5), 0.2 * peak, 0.4 * energy.powi(8)];
        // The peak and the tail each belong to some interaction channels only.
        let responds = [true, channel < 0.7, channel > 0.3];
        for parameter in (0..3).filter(|&parameter| responds[parameter]) {
            builder.add(
                event,
                parameter,
                &KNOTS,
                &KNOTS.map(|x| (strengths[parameter] * x).exp()),
            )?;
        }
        bins.push((energy * BINS as f64) as u32);
    }
    let mut set = builder.finish()?;
    set.add_normalisation("flux", 0..EVENTS)?;
    Ok((set, bins))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The quasi-Newton method of Broyden, Fletcher, Goldfarb and Shanno.
fn minimise(
    likelihood: &mut Likelihood<f32>,
    mut values: Vec<f64>,
) -> Result<Vec<f64>, SplineError> {
    let count = values.len();
    let unit = |i| (0..count).map(|j| if i == j { 1e-4 } else { 0.0 }).collect();
    let mut inverse_hessian: Vec<Vec<f64>> = (0..count).map(unit).collect();
    let mut gradient = likelihood.gradient(&values)?.1.to_vec();
    for _ in 0..100 {
        // One batch tries many lengths of the step.
        let direction: Vec<_> = inverse_hessian.iter().map(|row| -dot(row, &gradient)).collect();
        let lengths = [0.0].into_iter().chain((-8..7).map(|power| 2_f64.powi(power)));
        let along = |length: f64| {
            values.iter().zip(&direction).map(move |(value, step)| value + length * step)
        };
        let trials: Vec<_> = lengths.flat_map(along).collect();
        let nll = likelihood.batch(&trials)?;
        let best =
            (0..nll.len()).fold(0, |best, trial| if nll[trial] < nll[best] { trial } else { best });
        if nll[0] - nll[best] < 1e-6 {
            break;
        }
        let next = &trials[best * count..][..count];
        let next_gradient = likelihood.gradient(next)?.1.to_vec();
        let step: Vec<_> = (0..count).map(|i| next[i] - values[i]).collect();
        let change: Vec<_> = (0..count).map(|i| next_gradient[i] - gradient[i]).collect();
        let mapped: Vec<_> = inverse_hessian.iter().map(|row| dot(row, &change)).collect();
        let (curvature, norm) = (dot(&step, &change), dot(&mapped, &change));
        for (i, j) in (0..count * count).map(|place| (place / count, place % count)) {
            let outer = (1.0 + norm / curvature) * step[i] * step[j];
            inverse_hessian[i][j] +=
                (outer - mapped[i] * step[j] - step[i] * mapped[j]) / curvature;
        }
        (values, gradient) = (next.to_vec(), next_gradient);
    }
    Ok(values)
}

fn fit(device: &Device) -> Result<Vec<(String, f64)>, SplineError> {
    let detectors = [simulate(1)?, simulate(2)?];
    let samples = detectors.each_ref().map(|(set, bins)| Sample::new(set, bins, &[0.0; BINS]));
    let mut likelihood = Likelihood::new(device, &samples, Extrapolation::Linear)?;

    // Asimov data: just what the injected values predict.
    for (sample, histogram) in likelihood.histograms(&INJECTED)?.iter().enumerate() {
        likelihood.set_data(sample, &histogram.iter().map(|bin| bin.sum).collect::<Vec<_>>())?;
    }
    let (names, nominal) = (likelihood.parameters().to_vec(), vec![0.0, 0.0, 0.0, 1.0]);
    likelihood.set_prior(Prior::new(names[..2].to_vec(), vec![0.0; 2], &[4.0, 1.0, 1.0, 4.0])?);
    Ok(names.into_iter().zip(minimise(&mut likelihood, nominal)?).collect())
}

fn main() -> Result<(), SplineError> {
    let device = Device::open(DeviceChoice::Auto, 0)?;
    println!("On {device}:\nparameter  injected  fitted");
    for ((name, fitted), injected) in fit(&device)?.into_iter().zip(INJECTED) {
        println!("{name:<9}  {injected:>8.3}  {fitted:>6.3}");
    }
    Ok(())
}

#[test]
fn the_fit_recovers_the_injected_values() {
    for ((name, fitted), injected) in
        fit(&Device::cpu(2).unwrap()).unwrap().into_iter().zip(INJECTED)
    {
        // The prior pulls a little toward 0.
        assert!((fitted - injected).abs() < 0.01, "{name} is {fitted}");
    }
}
