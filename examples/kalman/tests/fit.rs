//! The fit against the truth, against a closed form, and on both executors.

use std::f64::consts::FRAC_PI_2;

use navray::core::Pod;
use navray::core::bytemuck::cast_slice;
use navray::prelude::*;
use navray_example_kalman::quality::{Pulls, Quality};
use navray_example_kalman::simulation::{FIELD, Sample, simulate};
use navray_example_kalman::{Candidates, Filter, Fit, Fits, Fitter, Measurement, State};

fn bytes<T: Pod>(records: &[T]) -> &[u8] {
    cast_slice(records)
}

/// Fits on the CPU, and checks that a GPU gives the same bytes.
fn fit<R: Real>(detector: &Detector, tesla: Vector3<f64>, candidates: &Candidates<R>) -> Fits<R> {
    Fit::<R>::check_ptx().unwrap();
    let on = |device| Fitter::new(&device, detector, tesla).unwrap().fit(candidates).unwrap();
    let cpu = on(Device::cpu(2).unwrap());
    if let Some(gpu) = Device::gpu_for_test().map(on) {
        assert!(bytes(&gpu.summaries) == bytes(&cpu.summaries));
        assert!(bytes(gpu.filtered.items()) == bytes(cpu.filtered.items()));
        assert!(bytes(gpu.smoothed.items()) == bytes(cpu.smoothed.items()));
    }
    cpu
}

fn fit_sample<R: Real>(sample: &Sample<R>) -> Fits<R> {
    fit(&sample.detector, FIELD, &sample.candidates)
}

/// Whether `found` is within four standard errors, for a mean of `count` values of this variance.
fn agrees(found: f64, expected: f64, variance: f64, count: f64) -> bool {
    (found - expected).abs() < 4.0 * (variance / count).sqrt()
}

fn are_normal(Pulls { each, joint }: &Pulls) -> bool {
    agrees(joint.mean(), 6.0, 12.0, joint.count)
        && each.iter().all(|pulls| {
            agrees(pulls.mean(), 0.0, 1.0, pulls.count)
                && agrees(pulls.width(), 1.0, 0.5, pulls.count)
        })
}

fn check_quality<R: Real>() {
    let sample = simulate::<R>(30_000).unwrap();
    let quality = Quality::of(&fit_sample(&sample), &sample);
    let Quality { filtered, smoothed, perigee, chi2, degrees_of_freedom, incomplete } = quality;
    assert!(incomplete == 0 && degrees_of_freedom > 8.0 * 30_000.0, "\n{quality}");
    assert!([filtered, smoothed, perigee].iter().all(are_normal), "\n{quality}");
    assert!(agrees(chi2 / degrees_of_freedom, 1.0, 2.0, degrees_of_freedom), "\n{quality}");
}

#[test]
fn pulls_and_chi2_are_right_in_f32() {
    check_quality::<f32>();
}

#[test]
fn pulls_and_chi2_are_right_in_f64() {
    check_quality::<f64>();
}

#[test]
fn f32_differs_from_f64_by_a_small_part_of_the_error() {
    // Loose seeds are the hard case, since the fit then takes small differences of large variances.
    fn loosely<R: Real>() -> Fits<R> {
        let mut sample = simulate::<R>(2000).unwrap();
        for seed in &mut sample.candidates.seeds {
            seed.covariance.upper = seed.covariance.upper.map(|entry| entry * R::of(100.0));
        }
        fit_sample(&sample)
    }
    let (single, double) = (loosely::<f32>(), loosely::<f64>());
    assert_eq!(single.smoothed.offsets(), double.smoothed.offsets());
    for (single, double) in single.smoothed.items().iter().zip(double.smoothed.items()) {
        let difference = single.parameters.cast().vector() - double.parameters.vector();
        for i in 0..6 {
            // At 800 mm an f32 has steps of 0.06 µm, which is 0.4% of the resolution.
            let sigma = double.covariance[(i, i)].sqrt();
            assert!(difference[i].abs() < 0.01 * sigma, "{single:?} {double:?}");
            assert!((f64::from(single.covariance[(i, i)]).sqrt() / sigma - 1.0).abs() < 0.01);
        }
    }
}

/// With no field and no material, y = a + b x, and the fit is that of least squares.
#[test]
fn a_straight_track_gets_the_least_squares_line() {
    let (sigma, seed_sigmas) = (0.02, [1.0, 1.0, 0.01, 0.01, 0.1, 1.0]);
    let points = [(50.0, 0.03), (120.0, -0.01), (300.0, 0.05), (400.0, 0.02), (700.0, 0.09)];
    let mut hall = Volume::tube("hall", [0.0, 1000.0], [-100.0, 100.0]);
    let sensors = points.map(|(x, _)| {
        let facing_x = Transform::new(Vector3::x() * x, Vector3::x(), Vector3::y());
        Surface::sensitive(facing_x, shape::Rectangle { half_x: 10.0, half_y: 10.0 })
    });
    hall.surfaces.splice(..0, sensors);
    let mut builder = DetectorBuilder::new("planes");
    builder.add(hall);

    let along_x = BoundParameters { theta: FRAC_PI_2, qop: 1.0, ..Default::default() };
    let seed =
        State { parameters: along_x, covariance: Covariance::from_sigmas(seed_sigmas), chi2: 0.0 };
    let measured = (0..).zip(points).map(|(i, (_, y))| Measurement::new(i, [y, 0.0], [sigma; 2]));
    let candidates = Candidates {
        seeds: vec![seed],
        routes: Jagged::from_iter([[0, 1, 2, 3, 4]]),
        measurements: Jagged::from_iter([measured]),
    };
    let fits = fit(&builder.build().unwrap(), Vector3::zeros(), &candidates);

    // Checks `state`, at `x`, against the line through the seed and the first `count` points.
    let check = |state: &State<f64>, x: f64, count: usize| {
        let rows = points[..count].iter().map(|&(x, y)| Vector3::new(1.0, x, y) / sigma);
        let prior = Vector3::new(seed_sigmas[0].powi(-2), seed_sigmas[2].powi(-2), 0.0);
        let sums =
            rows.fold(Matrix3::from_diagonal(&prior), |sum, row| sum + row * row.transpose());
        let covariance = sums.fixed_view::<2, 2>(0, 0).try_inverse().unwrap();
        let line = covariance * sums.column(2).xy();
        let lever = Vector2::new(1.0, x);
        for (found, expected) in [
            (state.parameters.loc0, lever.dot(&line)),
            (state.parameters.phi, line.y),
            (state.covariance[(0, 0)], lever.dot(&(covariance * lever))),
            (state.covariance[(2, 2)], covariance[(1, 1)]),
            (state.chi2, sums[(2, 2)] - line.dot(&sums.column(2).xy())),
        ] {
            // The line is not linear in phi, but only by the square of a slope below 1e-3.
            assert!((found / expected - 1.0).abs() < 1e-5, "at {x}: {found} is not {expected}");
        }
    };
    check(&fits.summaries[0].perigee, 0.0, 5);
    for (i, (x, _)) in points.into_iter().enumerate() {
        check(&fits.filtered.row(0)[i], x, i + 1);
        check(&fits.smoothed.row(0)[i], x, 5);
    }
}

#[test]
fn a_bad_candidate_gets_a_status_and_spoils_no_other() {
    let mut sample = simulate::<f32>(8).unwrap();
    let good = fit_sample(&sample);
    let Candidates { seeds, routes, measurements } = &mut sample.candidates;
    let mut new_routes: Vec<_> = routes.iter().map(<[_]>::to_vec).collect();
    let mut rows: Vec<_> = measurements.iter().map(<[_]>::to_vec).collect();

    seeds[0].parameters.qop = f32::NAN;
    rows[1][1].position.x = f32::NAN;
    rows[2][2].covariance *= -1e9;
    rows[3][1].surface = 0;
    // The beam pipe is first on each route.
    new_routes[4][2] = u32::MAX;
    new_routes[5][2] = new_routes[5][1];
    rows[6].clear();
    (*routes, *measurements) = (Jagged::from_iter(new_routes), Jagged::from_iter(rows));

    let fits = fit_sample(&sample);
    let ends: Vec<_> = fits.summaries.iter().map(|fit| (fit.status(), fit.used)).collect();
    use Status::{Aborted, BadStart, NoSuchSurface, ReachedTarget};
    let aborted = [(Aborted, 1), (Aborted, 2), (Aborted, 1)];
    assert_eq!((ends[0], &ends[1..4], ends[4]), ((BadStart, 0), &aborted[..], (NoSuchSurface, 1)));
    assert!(ends[5].0 != ReachedTarget && ends[5].1 == 1, "{:?}", ends[5]);
    assert_eq!(
        (ends[6], fits.summaries[6].perigee),
        ((ReachedTarget, 0), sample.candidates.seeds[6])
    );
    assert_eq!(
        (fits.summaries[7], fits.smoothed.row(7)),
        (good.summaries[7], good.smoothed.row(7))
    );
}

/// Kernel code is plain Rust, so this calls it with no executor.
#[test]
fn the_filter_alone_can_find_its_own_way() {
    let sample = simulate::<f64>(200).unwrap();
    let fits = fit_sample(&sample);
    let detector = sample.detector.upload::<f64, Stock>(&Device::cpu(1).unwrap()).unwrap();
    let (view, stepper) = (detector.view(), RungeKutta::new(ConstantField::new(FIELD)));

    let mut same = 0;
    for (index, seed) in sample.candidates.seeds.iter().enumerate() {
        let (measurements, expected) =
            (sample.candidates.measurements.row(index), fits.filtered.row(index));
        let mut states = vec![*seed; measurements.len()];
        let material = actor::SurfaceInteraction::new(&view.materials, None);
        let mut filter = Filter::new(material, View::new(measurements), ViewMut::new(&mut states));
        let mut track =
            Track::bound(Particle::muon(), &Facet::perigee(Vector3::zeros()), &seed.parameters)
                .with_covariance(seed.covariance);
        let near_misses = NearMisses::within(0.1).and_sigmas(5.0, 20.0);
        let mut navigator = VolumeNavigator::new(&view).with_near_misses(near_misses);
        propagate(&mut track, &stepper, &mut navigator, &mut filter);

        assert!(filter.is_done(), "track {index}: {}", track.status());
        same += u32::from(states.iter().zip(expected).all(|(a, b)| (a.chi2 - b.chi2).abs() < 1e-3));
    }
    // The others were predicted to go through a sensor that they missed, and got its material.
    assert!(same > 160, "{same}");
}
