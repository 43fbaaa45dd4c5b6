//! Small inputs that broke other programs of this kind.

use navray_splines::*;

use crate::files::{data, scratch};
use crate::fixtures::*;

const VEE: [[f64; 3]; 2] = [[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0]];

#[test]
fn a_spline_that_is_surely_positive_is_positive_throughout_the_range() {
    let (mut uniform, x) = (Uniform::new(5), [-1.0, 0.0, 0.5, 2.0]);
    let parameters = [Parameter::new("p", Interpolation::TSpline3)];
    let mut builder = SplineSetBuilder::<f64>::new(100, &parameters).unwrap();
    builder.add_all(&Vec::from_iter(0..100), 0, &x, &uniform.many(400, -0.2, 2.0)).unwrap();
    let set = builder.finish().unwrap();
    for [low, high] in [[0.1, 0.1], [-0.5, 1.0], [-1.6, -1.2], [2.1, 2.5], [-1.2, 2.2]] {
        let sure = set.surely_positive(&[[low, high]]);
        assert!(sure.contains(&true) && sure.contains(&false));
        let values: Vec<_> = (0..=20).map(|i| low + (high - low) * f64::from(i) / 20.0).collect();
        for beyond in [Extrapolation::Cubic, Extrapolation::Linear, Extrapolation::Clamped] {
            let all = weights(&set, beyond, &values);
            assert!(
                all.iter().zip(sure.iter().cycle()).all(|(&weight, sure)| weight > 0.0 || !sure)
            );
        }
    }
}

#[test]
fn a_bin_after_a_flat_spline_keeps_its_own() {
    let mut parameter = Parameter::new("dial", Interpolation::TSpline3);
    (parameter.spline_name, parameter.modes) = (Some("my_dial".into()), vec![0]);
    let file =
        SplineFile::<f64>::read(data("binned.root"), Some(&[parameter]), Some(&["qe".into()]))
            .unwrap();
    let cells =
        [0.5, 1.0, 2.9, 3.0].map(|x| file.binning.as_ref().unwrap().cell(0, &[x, 0.5]).unwrap());
    let found = weights(&file.splines.select(&cells).unwrap(), Extrapolation::Cubic, &[2.0]);
    assert_close(&found, &[1.08, 1.0, 1.12, 1.0], 1e-14);
}

#[test]
fn the_last_knot_has_its_own_weight() {
    let (x, y) = ([-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0], [1.0, 1.1, 1.05, 1.0, 1.1, 1.2, 4.0]);
    for interpolation in Interpolation::ALL {
        let first = if interpolation == Interpolation::LinearFunc { 5 } else { 0 };
        for extrapolation in [Extrapolation::Cubic, Extrapolation::Linear, Extrapolation::Clamped] {
            let set = one_spline::<f32>(interpolation, &x[first..], &y[first..]);
            assert_close(&weights(&set, extrapolation, &x[first..]), &y[first..], 3e-7);
        }
    }
}

#[test]
fn monotonic_does_not_overshoot_a_cliff() {
    let (x, y) = ([0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [0.0, 0.01, 0.02, 5.0, 5.01, 9.0]);
    let values: Vec<_> = (0..=500).map(|step| f64::from(step) / 100.0).collect();
    let along = |interpolation| {
        weights(&one_spline::<f64>(interpolation, &x, &y), Extrapolation::Cubic, &values)
    };
    assert!(
        along(Interpolation::Monotonic).is_sorted() && !along(Interpolation::TSpline3).is_sorted()
    );
}

#[test]
fn linear_keeps_the_corner_of_a_vee() {
    let set = one_spline::<f32>(Interpolation::Linear, &VEE[0], &VEE[1]);
    assert_eq!(weights(&set, Extrapolation::Cubic, &[-0.5, 0.5]), [0.5, 0.5]);
}

#[test]
fn beyond_its_knots_a_cubic_runs_on_unless_asked_not_to() {
    let set = one_spline::<f32>(Interpolation::TSpline3, &VEE[0], &VEE[1]);
    let beyond = |extrapolation| weights(&set, extrapolation, &[2.0, -3.0, 0.5]);
    assert_eq!(beyond(Extrapolation::default()), [4.0, 9.0, 0.25]);
    assert_eq!(beyond(Extrapolation::Linear), [3.0, 5.0, 0.25]);
    assert_eq!(beyond(Extrapolation::Clamped), [1.0, 1.0, 0.25]);
}

#[test]
fn events_with_different_knots_each_use_their_own() {
    let mut builder =
        SplineSetBuilder::<f32>::new(3, &[Parameter::new("dial", Interpolation::Linear)]).unwrap();
    builder.add(0, 0, &[-1.0, 0.0, 1.0], &[0.5, 1.0, 2.0]).unwrap();
    builder.add(1, 0, &[-2.0, 0.0, 2.0], &[0.5, 1.0, 2.0]).unwrap();
    builder.add(2, 0, &[-1.0, 0.0, 1.0], &[0.0, 1.0, 2.0]).unwrap();
    assert_eq!(
        weights(&builder.finish().unwrap(), Extrapolation::Cubic, &[-0.5]),
        [0.75, 0.875, 0.5]
    );
}

/// The answers are MaCh3 2.4.2's, for squares of 0, 1e-9 and 1e-7.
#[test]
fn data_against_a_vanishing_prediction_is_finite() {
    let predictions = [(0.0, 0.0), (1e-7, 1e-9), (1e-5, 1e-7)];
    let answers = [
        [
            34.834623260915016,
            34.834623260915016,
            34.834623260915016,
            449997.0000049999,
            34.834623260915016,
        ],
        [
            34.834623260915016,
            30.709394852958127,
            13.855293647614976,
            449997.0000049999,
            27.1895629115121,
        ],
        [
            34.834623260915016,
            24.271091613124216,
            13.853489178542945,
            449997.0000049999,
            13.83636496663883,
        ],
    ];
    let set = one_spline::<f64>(Interpolation::LinearFunc, &[0.0, 1.0], &[0.0, 1.0]);
    for ((sum, squares), answers) in predictions.into_iter().zip(answers) {
        assert_close(
            &Statistic::ALL.map(|statistic| statistic.of_bin(3.0, Prediction { sum, squares })),
            &answers,
            1e-12,
        );
        for statistic in Statistic::ALL {
            let found = on_every_device(|device| {
                let sample = Sample::new(&set, &[0], &[3.0]).with_statistic(statistic);
                let mut likelihood =
                    Likelihood::new(device, &[sample], Extrapolation::Cubic).unwrap();
                let (nll, gradient) = likelihood.gradient(&[sum]).unwrap();
                vec![nll, gradient[0]]
            });
            assert_eq!(found[0], statistic.of_bin(3.0, Prediction { sum, squares: sum * sum }));
            assert!(found[1].is_finite());
        }
    }
}

#[test]
fn a_saved_set_refuses_a_changed_configuration() {
    let saved = ["a", "b"].map(|name| Parameter::new(name, Interpolation::Akima));
    let path = scratch(b"");
    SplineFile::<f32>::read(data("zlib.root"), Some(&saved), None).unwrap().save(&path).unwrap();
    let refusal = |change: fn(&mut Vec<Parameter>)| {
        let mut now = saved.to_vec();
        change(&mut now);
        SplineFile::<f32>::read(&path, Some(&now), None).err().map(|error| error.cause)
    };
    assert_eq!(refusal(|now| now.reverse()), None);
    assert_eq!(
        refusal(|now| now[1].interpolation = Interpolation::Linear).unwrap(),
        r#"parameter b: it was saved with interpolation "Akima", but now has "Linear"; prepare the set again"#
    );
    assert!(
        refusal(|now| now[0].highest_knot = Some(2.0))
            .unwrap()
            .contains("upper knot bound none, but now has 2.0")
    );
    assert!(refusal(|now| now[0].modes = vec![1]).unwrap().contains("modes [], but now has [1]"));
    assert!(
        refusal(|now| now.truncate(1))
            .unwrap()
            .contains("parameter b, which the configuration lacks")
    );
    assert!(
        refusal(|now| now.push(Parameter::new("c", Interpolation::Akima)))
            .unwrap()
            .contains("parameter c")
    );
    assert!(SplineFile::<f64>::read(&path, None, None).unwrap_err().cause.contains("saved in f32"));
}
