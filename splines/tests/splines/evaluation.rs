//! Weights, against a plain loop.

use navray_device::Device;
use navray_splines::*;

use crate::fixtures::*;

#[test]
fn event_weights_are_the_products_of_their_splines() {
    // More parameters than a warp has lanes, a last tile that is not full, and more than one pass.
    let model = Model::new(1, 101, 70, 5);
    let values = model.vectors(67);
    let expected: Vec<_> = values.chunks(70).flat_map(|vector| model.weights(vector)).collect();
    assert_close(&weights(&model.set::<f64>(), Extrapolation::Cubic, &values), &expected, 1e-13);
    assert_close(&weights(&model.set::<f32>(), Extrapolation::Cubic, &values), &expected, 1e-5);
}

#[test]
fn a_vector_alone_gives_what_it_does_among_others() {
    // On either side of the number of series whose segments the host finds.
    for parameters in [1, 9, 33, 35, 37, 70] {
        let model = Model::new(1, 60, parameters, 5);
        let (set, values) = (model.set::<f32>(), model.vectors(2));
        let alone = weights(&set, Extrapolation::Clamped, &values[parameters..]);
        assert_eq!(alone, weights(&set, Extrapolation::Clamped, &values)[60..]);
    }
}

#[test]
fn each_spline_has_its_own_weight() {
    let model = Model::new(2, 70, 9, 5);
    let (set, values) = (model.set::<f64>(), model.vectors(2));
    let found = on_every_device(|device| {
        let mut reweighter = Reweighter::new(device, &set, Extrapolation::Cubic).unwrap();
        reweighter.start(Per::Spline, &values).unwrap().wait().unwrap().to_vec()
    });
    assert_eq!(model.factors(&values).count(), set.splines());
    for (event, parameter, factor) in model.factors(&values[9..]) {
        let own =
            set.responses().find(|own| (own.event, own.parameter) == (event, parameter)).unwrap();
        assert_close(&[found[set.splines() + own.spline]], &[factor], 1e-14);
    }
}

#[test]
fn weights_can_stay_on_the_device() {
    let model = Model::new(3, 40, 4, 5);
    let found = on_every_device(|device| {
        let mut reweighter = Reweighter::new(device, &model.set(), Extrapolation::Cubic).unwrap();
        let mut buffer = device.buffer(40).unwrap();
        reweighter.enqueue_into(Per::Event, &model.vectors(1), buffer.view_mut()).unwrap();
        buffer.to_vec().unwrap()
    });
    assert_close(&found, &model.weights(&model.vectors(1)), 1e-14);
}

#[test]
fn binned_weights_are_floored_and_event_weights_are_not() {
    let parameters = ["a", "b"].map(|name| Parameter::new(name, Interpolation::Linear));
    let binning = Binning::new(vec![vec![0.0, 1.0]], vec!["qe".into()]).unwrap();
    let builders = [
        SplineSetBuilder::<f32>::new(1, &parameters),
        SplineSetBuilder::binned(&binning, &parameters),
    ];
    let products = builders.map(|builder| {
        let mut builder = builder.unwrap();
        (0..2).for_each(|parameter| builder.add(0, parameter, &[0.0, 1.0], &[1.0, 0.0]).unwrap());
        weights(&builder.finish().unwrap(), Extrapolation::Cubic, &[2.0, 3.0])[0]
    });
    assert_eq!(products, [2.0, 0.0]);
}

#[test]
fn a_cell_holds_its_lower_edges_and_modes_with_one_suffix_share_it() {
    let suffixes = ["qe", "res", "res"].map(String::from).to_vec();
    let binning =
        Binning::new(vec![vec![0.0, 1.0, 4.0], vec![-1.0, 0.0, 1.0, 2.0]], suffixes).unwrap();
    let cell = |mode, values: [f64; 2]| binning.cell(mode, &values).unwrap();
    assert_eq!(
        [cell(0, [0.0, -1.0]), cell(0, [1.0, 1.0]), cell(2, [0.5, 0.0])],
        [Some(0), Some(5), Some(7)]
    );
    assert_eq!([cell(0, [4.0, 0.0]), cell(0, [0.5, -1.1]), cell(0, [f64::NAN, 0.0])], [None; 3]);
    assert_eq!(binning.cell(3, &[0.0, 0.0]), Ok(None));
    assert!(binning.cell(4, &[0.0, 0.0]).is_err() && binning.cell(0, &[0.0]).is_err());
}

#[test]
fn knots_are_bounded_before_they_are_interpolated() {
    let mut parameter = Parameter::new("dial", Interpolation::Linear);
    (parameter.lowest_knot, parameter.highest_knot) = (Some(0.5), Some(2.0));
    let mut builder = SplineSetBuilder::<f64>::new(1, &[parameter]).unwrap();
    builder.add(0, 0, &[-1.0, 0.0, 1.0], &[0.0, 1.0, 9.0]).unwrap();
    assert_eq!(
        weights(&builder.finish().unwrap(), Extrapolation::Cubic, &[-0.5, 0.5, 2.0]),
        [0.75, 1.5, 3.0]
    );
}

#[test]
fn sets_can_be_selected_from_joined_and_normalised() {
    let line = |y| one_spline::<f64>(Interpolation::LinearFunc, &[1.0, 2.0], &[1.0, y]);
    let mut set = line(2.0).select(&[Some(0), None, Some(0)]).unwrap();
    set.append(line(4.0)).unwrap();
    set.add_normalisation("flux", [2, 1, 1]).unwrap();
    assert_eq!((set.parameters(), set.splines()), (&["dial", "flux"].map(String::from)[..], 3));
    // Lines have no ends to be clamped at.
    assert_eq!(weights(&set, Extrapolation::Clamped, &[3.0, 10.0]), [3.0, 10.0, 30.0, 7.0]);
}

#[test]
fn a_set_with_no_splines_or_no_events_has_plain_weights() {
    for events in [0, 3] {
        let builder =
            SplineSetBuilder::<f32>::new(events, &[Parameter::new("idle", Interpolation::Akima)]);
        assert_eq!(
            weights(&builder.unwrap().finish().unwrap(), Extrapolation::Linear, &[1.0]),
            vec![1.0; events]
        );
    }
}

#[test]
fn mistakes_are_named() {
    let parameters = ["a", "b"].map(|name| Parameter::new(name, Interpolation::Linear));
    let mut builder = SplineSetBuilder::<f32>::new(2, &parameters).unwrap();
    let mut add = |event, parameter, x, y| {
        builder.add(event, parameter, &[0.0, x], &[1.0, y]).map_err(|e| e.to_string())
    };
    assert_eq!(
        add(2, 0, 1.0, 1.0).unwrap_err(),
        "there is no event 2: there are 2, numbered from 0"
    );
    assert!(
        add(0, 2, 1.0, 1.0).is_err()
            && add(0, 0, 1.0, f64::NAN).is_err()
            && add(0, 0, 1.0, 1e39).is_err()
    );
    add(1, 1, 1.0, 2.0).and(add(1, 1, 2.0, 2.0)).unwrap();
    assert_eq!(
        builder.finish().unwrap_err().to_string(),
        "event 1 has two splines for parameter b"
    );

    let set = Model::new(1, 5, 2, 1).set::<f32>();
    let mut reweighter =
        Reweighter::new(&Device::cpu(1).unwrap(), &set, Extrapolation::Cubic).unwrap();
    let mut error =
        |values: &[f64]| reweighter.weights(Per::Event, values).unwrap_err().to_string();
    assert_eq!(error(&[0.0; 3]), "3 values do not make whole vectors of 2 parameters");
    assert_eq!(
        error(&[0.0, 0.0, 0.0, f64::NAN]),
        "vector 1 gives parameter p1 the value NaN, which is not finite"
    );
}
