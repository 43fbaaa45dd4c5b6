//! Fits whose answers are known exactly, and those that have none.

use navray::fit::{Fit, FitStatus, MOST_MEASUREMENTS, Seed};
use navray::geometry::builtin::Telescope;
use navray::geometry::flat::NONE;
use navray::navigation::{BoundParameters, Covariance, Target};

use super::*;

/// The largest difference of a parameter in units of its error, or of an error in units of itself.
fn distance<R: Real>(fit: &Fit<R>, other: &Fit<f64>) -> f64 {
    let each = (0..5).flat_map(|i| {
        let sigma = other.covariance[(i, i)].sqrt();
        let shift = fit.parameters.vector()[i].to_f64() - other.parameters.vector()[i];
        [shift / sigma, fit.covariance[(i, i)].to_f64().sqrt() / sigma - 1.0]
    });
    each.map(f64::abs).max_by(f64::total_cmp).unwrap()
}

fn telescope() -> Fitter<f32> {
    let mut settings = FitSettings::default();
    (settings.material, settings.qop) = (false, Some(1.0));
    settings.target = Target::Plane(Transform::identity());
    Fitter::new(&cpu(), &Telescope::default().build().unwrap(), settings).unwrap()
}

#[test]
fn a_straight_track_along_the_z_axis_gets_the_least_squares_line() {
    let xs = [0.3, -0.1, 0.2, 0.5, 0.1, 0.4, 0.9, 0.2, 0.6, 0.7];
    let points: Vec<_> = (0..10)
        .map(|i| (crate::PITCH * f64::from(i), xs[i as usize], 0.1 + 0.02 * f64::from(i)))
        .collect();
    let sum = |term: fn(f64, f64) -> f64| {
        points.iter().map(|&(z, x, s)| term(z, x) / (s * s)).sum::<f64>()
    };
    let [w, z, zz, x, zx, xx] =
        [|_, _| 1.0, |z, _| z, |z, _| z * z, |_, x| x, |z, x| z * x, |_, x| x * x].map(sum);
    let determinant = w * zz - z * z;
    let (offset, slope) = ((zz * x - z * zx) / determinant, (w * zx - z * x) / determinant);

    let mut candidates = Candidates::default();
    let measure =
        |(surface, &(_, x, sigma))| Measurement::new(surface, [x, 2.0], [sigma; 2]).cast();
    candidates.measurements.push_row((0..).zip(&points).map(measure));
    let fit = telescope().fit(&candidates).unwrap().tracks[0];
    let BoundParameters { loc0, loc1, theta, .. } = fit.parameters;
    let found = [loc0, loc1, theta, fit.covariance[(0, 0)], fit.covariance[(3, 3)], fit.chi2];
    let wanted =
        [offset, 2.0, slope, zz / determinant, w / determinant, xx - offset * x - slope * zx];
    for (found, wanted) in found.into_iter().zip(wanted) {
        assert!((f64::from(found) / wanted - 1.0).abs() < 1e-4, "{found} is not {wanted}");
    }
    assert_eq!((fit.ndf, fit.holes), (16, 0));
}

#[test]
fn a_seed_changes_nothing_in_f32_however_vague_and_wrong_it_is() {
    let sample = Sample::new(toy(), two_tesla(), [0.015, 0.05], gun(300, "0.5:10", "-2.5:2.5"));
    let unseeded = sample.fit::<f64>(&sample.candidates());
    for scale in [1e2, 1e4, 1e6] {
        let seed = |&start: &Start<f64>| {
            let (position, time, p, charge) = start.as_free().unwrap();
            let wrong =
                Start::free(0, position + Vector3::x(), time, p * 1.5 + Vector3::z() * 0.1, charge);
            let sigmas = [1.0, 1.0, 0.03, 0.03, 0.3, 1.0].map(|sigma| sigma * scale);
            Some(Seed::new(wrong, Some(Covariance::from_sigmas(sigmas))))
        };
        let mut candidates = sample.candidates::<f32>();
        candidates.seeds = sample.starts.iter().map(seed).collect();
        for (fit, wanted) in sample.fit(&candidates).tracks.iter().zip(&unseeded.tracks) {
            // A fit's last pass may scale the scattering by a momentum that is 1.5% off.
            assert!(
                distance(fit, wanted) < 0.03 && fit.ndf == wanted.ndf,
                "{fit:?} is not {wanted:?}"
            );
        }
    }
}

#[test]
fn a_fit_of_some_measurements_is_the_prior_for_the_others() {
    let mut settings = two_tesla();
    settings.material = false;
    let detector = barrel(&[50.0, 100.0, 150.0, 200.0, 250.0], 0.3, None);
    let sample = Sample::new(detector, settings, [0.02; 2], gun(50, "1:10", "-1:1"));
    let first = sample.fit::<f64>(&sample.changed(|_, row| row.truncate(4)));
    let mut last = sample.changed::<f32>(|_, row| _ = row.drain(..4));
    let seed = |fit: &Fit<f64>| {
        Some(Seed::new(Start::bound(0, NONE, fit.parameters), Some(fit.covariance)))
    };
    last.seeds = first.tracks.iter().map(seed).collect();
    for (fit, wanted) in
        sample.fit(&last).tracks.iter().zip(sample.fit(&sample.candidates()).tracks)
    {
        assert!(distance(fit, &wanted) < 0.02, "{fit:?} is not {wanted:?}");
    }
}

#[test]
fn a_measurement_s_chi2_is_what_the_fit_loses_without_it() {
    let mut sample = Sample::new(
        barrel(&[50.0, 100.0, 150.0, 200.0, 250.0], 0.5, None),
        two_tesla(),
        [0.01; 2],
        gun(50, "1:2", "-1:1"),
    );
    sample.settings.states = true;
    let whole = sample.fit::<f32>(&sample.candidates());
    let less = sample.fit::<f32>(&sample.changed(|track, row| _ = row.remove(track % 5)));
    for track in 0..50 {
        let (own, lost) = (
            whole.states.row(track)[track % 5].chi2,
            whole.tracks[track].chi2 - less.tracks[track].chi2,
        );
        // The two fits scale the scattering by momenta that differ by a percent or two.
        assert!((own - lost).abs() < 0.05 * whole.tracks[track].chi2 + 0.01, "{own} is not {lost}");
    }
}

#[test]
fn two_strips_on_one_surface_are_a_pixel() {
    let sample = Sample::new(toy(), two_tesla(), [0.02; 2], gun(100, "1:5", "-1:1"));
    let strips = sample.changed::<f32>(|_, row| {
        let halves = |it: &Measurement<f64>| {
            [[0.02, f64::NAN], [f64::NAN, 0.02]]
                .map(|sigmas| Measurement::new(it.surface, it.values, sigmas))
        };
        *row = row.iter().flat_map(halves).collect();
    });
    for (fit, wanted) in
        sample.fit(&strips).tracks.iter().zip(sample.fit(&sample.candidates()).tracks)
    {
        assert!(distance(fit, &wanted) < 0.03, "{fit:?} is not {wanted:?}");
    }
}

#[test]
fn a_bad_track_gets_a_status_and_spoils_no_other() {
    let good: Vec<_> =
        (0..10).map(|surface| Measurement::new(surface, [1.0, 2.0], [0.1; 2])).collect();
    let with = |last| good[..9].iter().copied().chain([last]).collect();
    let cases: [(Vec<Measurement<f32>>, _); 9] = [
        (good.clone(), FitStatus::Fitted),
        (Vec::new(), FitStatus::TooFewMeasurements),
        (good[..1].into(), FitStatus::TooFewMeasurements),
        (
            (0..10).map(|surface| Measurement::of_loc0(surface, 1.0, 0.1)).collect(),
            FitStatus::Underdetermined,
        ),
        (with(Measurement::new(9, [f32::NAN, 2.0], [0.1; 2])), FitStatus::BadMeasurement),
        (with(Measurement::new(9, [1.0, 2.0], [0.1, 0.0])), FitStatus::BadMeasurement),
        (with(Measurement::new(999, [1.0, 2.0], [0.1; 2])), FitStatus::NoSuchSurface),
        (vec![good[0]; MOST_MEASUREMENTS as usize + 1], FitStatus::TooManyMeasurements),
        (good.clone(), FitStatus::Fitted),
    ];
    let mut candidates = Candidates::default();
    candidates.measurements = cases.iter().map(|(row, _)| row.iter().copied()).collect();
    let fits = telescope().fit(&candidates).unwrap().tracks;
    assert_eq!(Vec::from_iter(fits.iter().map(|fit| fit.status)), cases.map(|(_, status)| status));
    assert_eq!(fits[0], fits[8]);
    assert!(fits[1].parameters.loc0.is_nan());
}
