//! Histograms against a loop over the events, and the gradient against differences.

use navray_analysis::{Analysis, Options, Oscillation};
use navray_device::Device;
use navray_splines::{
    Extrapolation, Interpolation, Parameter, Per, Prediction, Reweighter, SplineFile, Statistic,
};

use crate::fixture::{Event, FLAVOURS, Folder, SPLINES, assert_near, cpu, rich, vectors};

/// The ten bins of the grid and then the three boxes, one event after another.
fn brute_force(channels: &[Vec<Event>], values: &[f64]) -> Vec<Prediction> {
    let &[flux, neutral, scale, ref mixing @ .., tilt, offset, dial] = values else { panic!() };
    let mut parameter = Parameter::new("my_dial", Interpolation::TSpline3);
    parameter.modes = vec![0];
    let file = SplineFile::<f64>::read(SPLINES, Some(&[parameter]), Some(&["qe".into()])).unwrap();
    let mut reweighter = Reweighter::new(&cpu(), &file.splines, Extrapolation::Cubic).unwrap();
    let splines = reweighter.weights(Per::Event, &[dial]).unwrap().to_vec();

    let mut bins = vec![Prediction::default(); 13];
    let mut fill = |bin: usize, weight: f64| {
        bins[bin].sum += weight.max(0.0);
        bins[bin].squares += weight.max(0.0).powi(2);
    };
    for (events, [from, to]) in channels.iter().zip(FLAVOURS) {
        for &Event { energy, measured, angle, score, code, mut weight } in events {
            let tilt = if code <= 2 && angle > 0.2 { tilt } else { 0.0 };
            let x = measured + scale * measured + tilt * (angle - 0.5);
            let y = angle + tilt * energy.sqrt();
            weight *= flux * if code == 3 { neutral } else { 1.0 };
            if code == 1 && energy < 3.0 && (0.0..1.0).contains(&measured) {
                weight *= splines[energy as usize];
            }
            let boxes = [(0.0..1.0, 0.0..0.5), (0.0..0.25, 0.5..1.0), (0.5..1.0, 0.5..1.0)];
            let own = boxes.iter().position(|(across, up)| across.contains(&x) && up.contains(&y));
            own.filter(|_| from == to).into_iter().for_each(|own| fill(10 + own, weight));

            let all = Oscillation::NuFast
                .probabilities(mixing.try_into().unwrap(), energy.copysign(from.into()));
            let probability =
                if code == 3 { (from == to).into() } else { all[1][usize::from(from == to)] };
            if score + offset >= 0.3 && (0.0..1.25).contains(&x) && (0.1..1.0).contains(&y) {
                fill((4.0 * x) as usize + 5 * (2.0 * y) as usize, weight * probability);
            }
        }
    }
    bins
}

#[test]
fn histograms_and_likelihoods_are_those_of_a_loop_over_the_events() {
    let (folder, channels) = rich();
    let mut analysis = folder.open(&cpu()).unwrap();
    let (central, mut all) = (brute_force(&channels, &analysis.central()), vectors(&analysis, 12));
    // Out of bounds, the negative weights are the ones that count.
    all[5][0] = -0.5;
    for values in all {
        let (found, expected) =
            (analysis.histogram(&values).unwrap(), brute_force(&channels, &values));
        let mut nll = 0.0;
        for (bin, (found, mut expected)) in found.into_iter().zip(expected).enumerate() {
            if bin >= 10 {
                expected.squares = central[bin].squares;
            }
            // The sums differ only in their order.
            assert_near(found.sum, expected.sum, 1e-12 * expected.sum);
            assert_near(found.squares, expected.squares, 1e-12 * expected.squares);
            nll += Statistic::BarlowBeeston.of_bin(central[bin].sum, expected);
        }
        assert_near(analysis.sample_nll(&values).unwrap()[0], nll, 1e-9 * (1.0 + nll));
    }
}

#[test]
fn rates_by_channel_add_up_to_each_channels_own_histogram() {
    let (folder, channels) = rich();
    let mut analysis = folder.open(&cpu()).unwrap();
    let values = vectors(&analysis, 2).swap_remove(0);
    let rates = analysis.rates(&values).unwrap();
    for (channel, mode) in (0..3).flat_map(|channel| (0..4).map(move |mode| (channel, mode))) {
        let mut own = vec![Vec::new(); 3];
        own[channel].extend(channels[channel].iter().filter(|event| event.code == mode as u32 + 1));
        let expected: f64 = brute_force(&own, &values)[..10].iter().map(|bin| bin.sum).sum();
        let found = rates.iter().find(|it| (it.sample, it.channel, it.mode) == (0, channel, mode));
        assert_near(found.map_or(0.0, |rate| rate.events), expected, 1e-12 * expected);
    }
}

#[test]
fn the_gradient_is_that_of_differences() {
    let mut analysis = rich().0.open(&cpu()).unwrap();
    for values in vectors(&analysis, 8).into_iter().take(4) {
        let (nll, gradient) = analysis.gradient(&values).unwrap();
        assert_eq!([nll], *analysis.nll(&values).unwrap());
        for (place, own) in analysis.parameters().to_vec().into_iter().enumerate() {
            let is_shift = ["energy_scale", "tilt", "offset"].contains(&own.name.as_str());
            let step = own.error * if is_shift { Options::SHIFT_STEP } else { 1e-4 };
            let mut ends = values.repeat(2);
            ends[place] += step;
            ends[values.len() + place] -= step;
            let (ends, prior) = (analysis.nll(&ends).unwrap(), analysis.prior_nll(&ends).unwrap());
            assert_ne!(ends[0] - prior[0], ends[1] - prior[1], "{} does nothing", own.name);
            let expected = (ends[0] - ends[1]) / (2.0 * step);
            // The difference has an error of the order of its step squared, and of rounding.
            assert_near(gradient[place], expected, 1e-6 * expected.abs() + 1e-7 / own.error);
        }
    }
}

#[test]
fn every_device_and_batch_gives_the_same_bits() {
    let folder = rich().0;
    let bits = |analysis: &mut Analysis, at_once: usize| {
        let all = vectors(analysis, 300);
        let mut numbers = analysis.gradient(&all[77]).unwrap().1;
        all.chunks(at_once)
            .for_each(|batch| numbers.extend(analysis.nll(&batch.concat()).unwrap()));
        numbers.into_iter().map(f64::to_bits).collect::<Vec<_>>()
    };
    let expected = bits(&mut folder.open(&cpu()).unwrap(), 1);
    for device in Device::all_for_test() {
        let mut analysis = folder.open(&device).unwrap();
        assert_eq!(bits(&mut analysis, 37), expected, "{device}");
        assert_eq!(bits(&mut analysis, 300), expected, "{device}");
    }
}

#[test]
fn the_covariance_is_the_inverse_of_the_gradients_differences() {
    let folder = rich().0;
    let mut options = folder.options();
    options.fix = ["energy_scale", "tilt", "offset"].map(String::from).to_vec();
    let mut analysis = Analysis::open(&cpu(), &options).unwrap();
    // Data that no vector fits give weight to the bins' own curvature.
    let data = analysis.data().iter().zip([1.1, 0.9, 1.0].iter().cycle()).map(|(a, b)| a * b);
    analysis.set_data(&data.collect::<Vec<_>>()).unwrap();
    let (minimum, mut free) = (analysis.minimise(&mut || true).unwrap(), analysis.free());
    free.retain(|&place| !minimum.is_at_bound[place]);
    assert!(!minimum.is_linearised && minimum.nll > 0.5, "{minimum:?}");
    for &place in &free {
        let (step, row) = (1e-4 * minimum.errors[place], &minimum.covariance[15 * place..]);
        let [low, high] = [-step, step].map(|step| {
            let mut values = minimum.values.clone();
            values[place] += step;
            analysis.gradient(&values).unwrap().1
        });
        let product: f64 = free.iter().map(|&it| row[it] * (high[it] - low[it])).sum();
        assert_near(product / (2.0 * step), 1.0, 0.01);
    }
}

#[test]
fn the_search_follows_a_shift_as_far_as_its_jumps_allow() {
    let folder = rich().0;
    let mut options = folder.options();
    folder.replace(
        "parameters.yaml",
        "Type: Functional",
        "Type: Functional\n      FlatPrior: true",
    );
    // The first two could mimic the shift. At a shift of 0, many events jump over an edge at once.
    options.fix = ["sin2th_23", "delm2_23", "tilt"].map(String::from).to_vec();
    options.set = vec![("energy_scale".into(), 0.03)];
    let mut analysis = Analysis::open(&cpu(), &options).unwrap();
    let mut truth = analysis.central();
    truth[2] = 0.3;
    let data: Vec<_> = analysis.histogram(&truth).unwrap().iter().map(|bin| bin.sum).collect();
    analysis.set_data(&data).unwrap();
    let minimum = analysis.minimise(&mut || true).unwrap();
    assert!(minimum.is_converged && minimum.nll < 1e-3, "{minimum:?}");
    assert_near(minimum.values[2], 0.3, minimum.errors[2].min(0.1));
}

#[test]
fn a_shift_is_noisy_until_many_simulated_events_stand_for_each_real_one() {
    let fit = |count: u32| {
        let (folder, mut random) = (Folder::small(), navray_core::Random::new(3, count, 0));
        let event = |_| {
            let measured = 2.0 * random.uniform_pair::<f64>()[0].sqrt();
            format!("1.5,{measured},1,{}\n", 1000.0 / f64::from(count))
        };
        let events: String = (0..count).map(event).collect();
        folder.write("events.csv", &format!("energy,measured,code,weight\n{events}"));
        let mut options = folder.options();
        options.fix = ["sin2th_23", "delm2_23"].map(String::from).to_vec();
        Analysis::open(&cpu(), &options).unwrap().minimise(&mut || true).unwrap()
    };
    // The density is in proportion to the energy, so the shift only scales the rate, by its
    // inverse square. The flux's prior, of 0.1, then adds as much as the shift's own, of 0.05.
    let (few, many) = (fit(500), fit(100_000));
    let expected = 0.05 / 2_f64.sqrt();
    assert!(few.noisy == ["energy_scale"] && few.errors[2] < 0.8 * expected, "{few:?}");
    assert!(many.noisy.is_empty(), "{many:?}");
    assert_near(many.errors[2], expected, 0.1 * expected);
}

#[test]
fn the_minimum_is_where_the_data_were_made() {
    let folder = rich().0;
    let mut options = folder.options();
    options.fix = ["energy_scale", "tilt", "offset"].map(String::from).to_vec();
    let mut analysis = Analysis::open(&cpu(), &options).unwrap();
    // These two have flat priors.
    let mut truth = analysis.central();
    (truth[4], truth[7]) = (0.39, 2.6e-3);
    let data: Vec<_> = analysis.histogram(&truth).unwrap().iter().map(|bin| bin.sum).collect();
    analysis.set_data(&data).unwrap();
    let minimum = analysis.minimise(&mut || true).unwrap();
    assert!(minimum.distance.unwrap() < 1e-6 && minimum.nll < 1e-6, "{minimum:?}");
    for place in analysis.free() {
        assert_near(minimum.values[place], truth[place], 0.01 * minimum.errors[place]);
    }
}
