//! Histograms, likelihoods and gradients, against plain loops and finite differences.

use navray_core::{Real, View};
use navray_device::Device;
use navray_splines::*;

use crate::fixtures::*;

fn cpu() -> Device {
    Device::cpu(1).unwrap()
}

/// Differences toward larger values, with an error of second order.
fn finite_differences(likelihood: &mut Likelihood<f64>, values: &[f64]) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let mut at = |parameter: usize, steps: f64| {
        let mut moved = values.to_vec();
        moved[parameter] += steps * STEP;
        likelihood.nll(&moved).unwrap()
    };
    (0..values.len())
        .map(|p| (4.0 * at(p, 1.0) - 3.0 * at(p, 0.0) - at(p, 2.0)) / (2.0 * STEP))
        .collect()
}

#[track_caller]
fn assert_exact_gradient(likelihood: &mut Likelihood<f64>, values: &[f64]) -> Vec<f64> {
    let (expected, nll) = (finite_differences(likelihood, values), likelihood.nll(values).unwrap());
    let (with_gradient, gradient) = likelihood.gradient(values).unwrap();
    assert_eq!(with_gradient, nll);
    // Rounding of 1e-13 in -ln L, over the step.
    assert_close(gradient, &expected, 2e-6);
    gradient.to_vec()
}

#[test]
fn histograms_and_likelihoods_are_those_of_a_plain_loop() {
    // From many tiles in a bin to many bins in a tile.
    for bins in [2, 300] {
        let model = Model::new(4, 900, 40, bins);
        let values = model.vectors(1);
        let flat = |bins: Vec<Prediction>| -> Vec<f64> {
            bins.iter().flat_map(|bin| [bin.sum, bin.squares]).collect()
        };
        let found = on_every_device(|device| {
            flat(
                model
                    .likelihood::<f64>(device, Statistic::Poisson)
                    .histograms(&values)
                    .unwrap()
                    .concat(),
            )
        });
        assert_close(&found, &flat(model.histogram(&values)), 1e-13);
        for statistic in Statistic::ALL {
            let found = on_every_device(|device| {
                vec![model.likelihood::<f64>(device, statistic).nll(&values).unwrap()]
            });
            assert_close(&found, &[model.nll(statistic, &values)], 1e-11);
        }
    }
}

fn batches_and_gradients_have_the_same_bits_everywhere<R: Real>() {
    let (model, other) = (Model::new(5, 1500, 37, 45), Model::new(6, 20, 8, 1));
    let cells = Binning::new(vec![(0..=20).map(f64::from).collect()], vec!["qe".into()]).unwrap();
    let mut binned = SplineSetBuilder::<R>::binned(&cells, &other.parameters[..5]).unwrap();
    let mut uniform = Uniform::new(7);
    for (cell, parameter) in (0..100).map(|i| (i % 20, i / 20)) {
        binned.add(cell, parameter, &[-2.0, 0.0, 1.0, 2.0], &uniform.many(4, -0.3, 2.0)).unwrap();
    }
    let sources: Vec<_> =
        (0..1500).map(|event| Some(event % 23).filter(|&cell| cell < 20)).collect();
    let sets = [model.set::<R>(), binned.finish().unwrap().select(&sources).unwrap()];
    let values = model.vectors(64 + 20);
    for (statistic, extrapolation) in
        Statistic::ALL.into_iter().zip([Extrapolation::Cubic, Extrapolation::Linear].repeat(3))
    {
        on_every_device(|device| {
            let samples = sets
                .each_ref()
                .map(|set| Sample::new(set, &model.bins, &model.data).with_statistic(statistic));
            let mut likelihood = Likelihood::new(device, &samples, extrapolation).unwrap();
            let singles: Vec<_> =
                values.chunks(37).map(|vector| likelihood.nll(vector).unwrap()).collect();
            assert!(singles.iter().all(|nll| nll.is_finite()));
            assert_eq!(likelihood.batch(&values).unwrap(), singles);
            assert_eq!(likelihood.batch(&values[..3 * 37]).unwrap(), &singles[..3]);
            [&singles, likelihood.gradient(&values[..37]).unwrap().1].concat()
        });
    }
}

#[test]
fn batches_and_gradients_have_the_same_bits_everywhere_in_f32() {
    batches_and_gradients_have_the_same_bits_everywhere::<f32>();
}

#[test]
fn batches_and_gradients_have_the_same_bits_everywhere_in_f64() {
    batches_and_gradients_have_the_same_bits_everywhere::<f64>();
}

#[test]
fn gradients_equal_finite_differences() {
    let model = Model::new(8, 400, 36, 12);
    let values = model.vectors(1);
    for statistic in Statistic::ALL {
        let mut likelihood = model.likelihood(&cpu(), statistic);
        let exact = assert_exact_gradient(&mut likelihood, &values);
        assert_close(
            model.likelihood::<f32>(&cpu(), statistic).gradient(&values).unwrap().1,
            &exact,
            1e-4,
        );
        likelihood.freeze_squares(&[0.0; 36]).unwrap();
        assert_exact_gradient(&mut likelihood, &values);
    }
}

#[test]
fn gradients_equal_finite_differences_where_weights_are_zero() {
    // At 0, a spline rises from 0, falls to 0 and on, stays at 0, is negative, or is positive.
    let shapes =
        [[-1.0, 0.0, 2.0], [1.0, 0.0, -1.0], [0.0, 0.0, 0.0], [-1.0, -0.5, -0.2], [0.5, 1.0, 1.2]];
    let parameters = ["a", "b", "c"].map(|name| Parameter::new(name, Interpolation::Linear));
    let cells = Binning::new(vec![(0..=125).map(f64::from).collect()], vec!["qe".into()]).unwrap();
    for builder in
        [SplineSetBuilder::new(125, &parameters), SplineSetBuilder::binned(&cells, &parameters)]
    {
        let mut builder = builder.unwrap();
        for (event, parameter) in (0..375).map(|i| (i / 3, i % 3)) {
            let shape = &shapes[event / 5_usize.pow(parameter as u32) % 5];
            builder.add(event, parameter, &[-1.0, 0.0, 1.0], shape).unwrap();
        }
        // Ten events have no spline but a normalisation, and ten more keep the bins off the floor.
        let mut set = builder.finish().unwrap();
        set.add_events(20).unwrap();
        set.add_normalisation("off", 125..135).unwrap();
        let bins: Vec<_> = (0..145).map(|event| event % 3).collect();
        let base: Vec<_> = (0..145).map(|event| f64::from(event % 7) / 4.0).collect();
        for statistic in Statistic::ALL {
            let sample = Sample::new(&set, &bins, &[9.0, 0.0, 30.0])
                .with_weights(&base)
                .with_statistic(statistic);
            let gradient = on_every_device(|device| {
                assert_exact_gradient(
                    &mut Likelihood::new(device, &[sample], Extrapolation::Cubic).unwrap(),
                    &[0.0; 4],
                )
            });
            assert!(gradient.iter().all(|slope| slope.abs() > 1e-3), "{gradient:?}");
        }
    }
}

#[test]
fn gradients_follow_the_extrapolation() {
    let model = Model::new(9, 100, 5, 3);
    let set = model.set();
    for extrapolation in [Extrapolation::Linear, Extrapolation::Clamped] {
        let mut likelihood =
            Likelihood::new(&cpu(), &[Sample::new(&set, &model.bins, &model.data)], extrapolation)
                .unwrap();
        let gradient = assert_exact_gradient(&mut likelihood, &[2.7, -2.7, 0.3, 2.2, -2.2]);
        assert_eq!(gradient[0] == 0.0, extrapolation == Extrapolation::Clamped);
    }
}

#[test]
fn samples_add_up_and_share_parameters_by_name() {
    let (near, mut far) = (Model::new(10, 77, 3, 4), Model::new(11, 50, 2, 6));
    (far.parameters[0].name, far.parameters[1].name) = ("own".into(), "p0".into());
    let sets = [near.set(), far.set()];
    let samples = [
        Sample::new(&sets[0], &near.bins, &near.data).with_weights(&near.base),
        Sample::new(&sets[1], &far.bins, &far.data)
            .with_weights(&far.base)
            .with_statistic(Statistic::IceCube),
    ];
    let mut both = Likelihood::new(&cpu(), &samples, Extrapolation::Cubic).unwrap();
    assert_eq!(both.parameters(), ["p0", "p1", "p2", "own"]);
    let values = [0.3, -1.2, 0.7, 1.9];
    let apart =
        near.nll(Statistic::Poisson, &values[..3]) + far.nll(Statistic::IceCube, &[1.9, 0.3]);
    assert_close(&[both.nll(&values).unwrap()], &[apart], 1e-12);
    assert_eq!(both.histograms(&values).unwrap().iter().map(Vec::len).collect::<Vec<_>>(), [4, 6]);
    assert_exact_gradient(&mut both, &values);
}

#[test]
fn weights_bins_and_data_can_be_replaced_from_host_or_device() {
    let (before, other) = (Model::new(12, 300, 6, 20), Model::new(13, 300, 6, 20));
    let mut after = Model::new(12, 300, 6, 20);
    (after.bins, after.base, after.data) = (other.bins, other.base, other.data);
    let (set, values) = (before.set(), before.vectors(1));
    let found = on_every_device(|device| {
        let sample = Sample::new(&set, &before.bins, &before.data).with_weights(&before.base);
        let mut likelihood = Likelihood::new(device, &[sample; 3], Extrapolation::Cubic).unwrap();
        likelihood.set_bins(1, View::new(&after.bins)).unwrap();
        likelihood.set_weights(1, View::new(&after.base)).unwrap();
        likelihood.set_bins(2, device.upload(&after.bins).unwrap().view()).unwrap();
        likelihood.set_weights(2, device.upload(&after.base).unwrap().view()).unwrap();
        (1..3).for_each(|sample| likelihood.set_data(sample, &after.data).unwrap());
        assert_exact_gradient(&mut likelihood, &values);
        vec![likelihood.nll(&values).unwrap()]
    });
    let nll = |model: &Model| model.nll(Statistic::Poisson, &values);
    assert_close(&found, &[nll(&before) + 2.0 * nll(&after)], 1e-12);
}

#[test]
fn bad_replacements_are_named_and_leave_the_fit_usable() {
    let model = Model::new(14, 50, 2, 4);
    for device in Device::all_for_test() {
        let mut likelihood = model.likelihood::<f64>(&device, Statistic::Poisson);
        let nll = likelihood.nll(&[0.0; 2]).unwrap();
        let (mut bins, mut weights) = (model.bins.clone(), model.base.clone());
        (bins[7], bins[30], weights[9]) = (4, 5, f64::INFINITY);
        assert_eq!(
            likelihood.set_bins(0, View::new(&bins)),
            Err(SplineError::BadBin { sample: 0, event: 7, bins: 4 })
        );
        assert_eq!(
            likelihood.set_weights(0, View::new(&weights)),
            Err(SplineError::BadWeight { sample: 0, event: 9 })
        );
        assert!(
            likelihood.set_bins(0, View::new(&bins[1..])).is_err()
                && likelihood.set_bins(1, View::new(&bins)).is_err()
        );
        assert!(
            likelihood.set_data(0, &[1.0, 1.0, -1.0, 1.0]).is_err()
                && likelihood.nll(&[0.0; 4]).is_err()
        );
        likelihood.set_bins(0, View::new(&model.bins)).unwrap();
        likelihood.set_weights(0, View::new(&model.base)).unwrap();
        assert_eq!(likelihood.nll(&[0.0; 2]), Ok(nll));
    }
}

#[test]
fn frozen_squares_stay_until_they_are_thawed() {
    let (model, statistic) = (Model::new(15, 200, 4, 5), Statistic::BarlowBeeston);
    let (first, second) = ([0.0; 4], model.vectors(1));
    let bins = model.histogram(&first).into_iter().zip(model.histogram(&second)).zip(&model.data);
    let frozen = bins
        .map(|((old, new), &data)| statistic.of_bin(data, Prediction { sum: new.sum, ..old }))
        .sum();
    let found = on_every_device(|device| {
        let mut likelihood = model.likelihood::<f64>(device, statistic);
        likelihood
            .freeze_squares(&second)
            .and_then(|()| likelihood.freeze_squares(&first))
            .unwrap();
        let frozen = likelihood.batch(&second.repeat(20)).unwrap()[19];
        likelihood.thaw_squares().unwrap();
        vec![frozen, likelihood.nll(&second).unwrap()]
    });
    assert_close(&found, &[frozen, model.nll(statistic, &second)], 1e-12);
}

#[test]
fn a_correlated_prior_adds_its_closed_form() {
    let (model, names) =
        (Model::new(16, 60, 2, 3), || ["p1", "outside"].map(String::from).to_vec());
    let mut likelihood = model.likelihood(&cpu(), Statistic::Poisson);
    likelihood.set_prior(Prior::new(names(), vec![1.0, -1.0], &[4.0, 3.0, 3.0, 9.0]).unwrap());
    // Pulls of -0.3 and 0.5, with a correlation of 0.5.
    let prior = (0.09 + 0.25 + 2.0 * 0.5 * 0.3 * 0.5) / (2.0 * (1.0 - 0.25));
    let values = [0.2, 0.4, 0.5];
    assert_close(
        &[likelihood.nll(&values).unwrap()],
        &[model.nll(Statistic::Poisson, &values) + prior],
        1e-13,
    );
    assert_exact_gradient(&mut likelihood, &values);
    for covariance in [[1.0, 2.0, 2.0, 1.0], [1.0, 0.5, 0.1, 1.0], [1.0, f64::NAN, 0.0, 1.0]] {
        assert!(matches!(
            Prior::new(names(), vec![0.0; 2], &covariance),
            Err(SplineError::BadPrior { .. })
        ));
    }
}

#[test]
fn a_large_banded_prior_inverts_its_covariance() {
    // At a deviation of C u, the gradient is u.
    let (count, direction) = (40_usize, Uniform::new(17).many(40, -1.0, 1.0));
    let element =
        |place: usize| (1.0 - (place / count).abs_diff(place % count) as f64 / 13.0).max(0.0);
    let covariance: Vec<_> = (0..count * count).map(element).collect();
    let values: Vec<f64> = covariance
        .chunks(count)
        .map(|row| row.iter().zip(&direction).map(|(c, u)| c * u).sum())
        .collect();
    let mut likelihood = Likelihood::<f32>::new(&cpu(), &[], Extrapolation::Cubic).unwrap();
    likelihood.set_prior(
        Prior::new((0..count).map(|i| i.to_string()).collect(), vec![0.0; count], &covariance)
            .unwrap(),
    );
    assert_close(likelihood.gradient(&values).unwrap().1, &direction, 1e-11);
}

#[test]
fn an_overflow_gives_nan_for_that_vector_alone() {
    let set = one_spline::<f32>(Interpolation::TSpline3, &[-1.0, 0.0, 1.0], &[2.0, 1.0, 2.0]);
    for statistic in Statistic::ALL {
        let found = on_every_device(|device| {
            let sample = Sample::new(&set, &[0], &[3.0]).with_statistic(statistic);
            let mut likelihood = Likelihood::new(device, &[sample], Extrapolation::Cubic).unwrap();
            [likelihood.nll(&[1e30]).unwrap(), likelihood.nll(&[1.0]).unwrap()].to_vec()
        });
        assert!(found[0].is_nan() && found[1].is_finite());
    }
}

#[test]
fn warm_steps_allocate_nothing_and_an_abandoned_one_does_no_harm() {
    let model = Model::new(18, 200, 5, 4);
    let (one, many) = (model.vectors(1), model.vectors(70));
    for device in Device::all_for_test() {
        let mut likelihood = model.likelihood::<f64>(&device, Statistic::Pearson);
        let mut round = || {
            likelihood.set_weights(0, View::new(&model.base)).unwrap();
            drop(likelihood.start(&many).unwrap());
            (likelihood.start_gradient(&one).unwrap().wait().unwrap().nll[0], device.allocations())
        };
        let first = round();
        assert_eq!(round(), first);
        assert_close(&[first.0], &[model.nll(Statistic::Pearson, &one)], 1e-12);
    }
}
