//! Fits of simulated tracks are as good as they claim.

use std::f64::consts::TAU;

use navray::fit::{FitStatus, Seed};
use navray::geometry::builtin::WireChamber;
use navray::geometry::shape::Rectangle;
use navray::navigation::{BoundParameters, Covariance, Particle, Target};

use super::*;

fn pull(i: usize, found: &BoundParameters<f32>, covariance: &Covariance<f32>, truth: f64) -> f64 {
    let error = f64::from(found.vector()[i]) - truth;
    let error = if i == 2 { error - TAU * (error / TAU).round() } else { error };
    error / f64::from(covariance[(i, i)]).sqrt()
}

/// Checks the first `parameters` on the target, and χ². All tracks must have been fitted.
#[track_caller]
fn check(fits: &Fits<f32>, parameters: usize, truth: impl Fn(usize) -> [f64; 5], slack: f64) {
    let unfitted = fits.tracks.iter().position(|fit| fit.status != FitStatus::Fitted);
    assert_eq!(unfitted.map(|track| (track, fits.tracks[track].status)), None);
    for i in 0..parameters {
        let tracks = fits.tracks.iter().enumerate();
        let pulls =
            tracks.map(|(track, fit)| pull(i, &fit.parameters, &fit.covariance, truth(track)[i]));
        assert_normal(&format!("parameter {i}"), &Vec::from_iter(pulls), slack);
    }
    let chi2: f64 = fits.tracks.iter().map(|fit| f64::from(fit.chi2)).sum();
    let ndf: f64 = fits.tracks.iter().map(|fit| f64::from(fit.ndf)).sum();
    assert!(
        (chi2 / ndf - 1.0).abs() < 4.5 * (2.0 / ndf).sqrt() + 2.0 * slack,
        "χ² is {chi2} for {ndf}"
    );
}

#[track_caller]
fn check_perigees(sample: &Sample, slack: f64) {
    check(&sample.fit(&sample.candidates()), 5, |track| sample.true_perigee(track), slack);
}

#[test]
fn perigees_states_and_residuals_are_right_in_a_map_with_an_edge() {
    let mut sample =
        Sample::new(toy(), in_field(map()), [0.015, 0.05], gun(4000, "0.5:10", "-3:3"));
    sample.settings.states = true;
    let fits = sample.fit::<f32>(&sample.candidates());
    check(&fits, 5, |track| sample.true_perigee(track), 0.0);

    // One state of each track, since those of one track are not independent.
    let rows = fits.states.iter().enumerate().filter(|(_, row)| row.len() > 3);
    let states = rows.map(|(track, row)| (row[track % row.len()], sample.hits.row(track)));
    let states: Vec<_> =
        states.map(|(state, hits)| (state, hits[state.measurement as usize])).collect();
    for i in 0..5 {
        let pulls = states
            .iter()
            .map(|(it, hit)| pull(i, &it.parameters, &it.covariance, hit.parameters.vector()[i]));
        assert_normal(&format!("state's parameter {i}"), &Vec::from_iter(pulls), 0.0);
    }
    for i in 0..2 {
        let pulls = states.iter().map(|(it, _)| f64::from(it.residuals[i] / it.residual_sigmas[i]));
        assert_normal(&format!("residual {i}"), &Vec::from_iter(pulls), 0.0);
    }
    // The perigee's own z0 is known to a millimetre or so.
    let lag = |(state, hit): &(navray::fit::State<f32>, Hit<f64>)| {
        (f64::from(state.path) - hit.path)
            .abs()
            .max((f64::from(state.parameters.time) - hit.parameters.time).abs())
    };
    assert!(states.iter().filter(|it| lag(it) > 5.0).count() < 40);
}

#[test]
fn stereo_wires_alone_give_all_five_parameters() {
    let chamber = WireChamber::default().build().unwrap();
    let sample =
        Sample::new(chamber, two_tesla(), [0.1, f64::NAN], gun(3000, "0.3:10", "-0.5:0.5"));
    check_perigees(&sample, 0.0);
}

#[test]
fn a_looper_whose_turns_wires_cannot_tell_apart_is_not_called_fitted() {
    let chamber = WireChamber::default().build().unwrap();
    let sample =
        Sample::new(chamber, two_tesla(), [0.1, f64::NAN], gun(30, "0.17:0.2", "0.05:0.1"));
    let fits = sample.fit::<f32>(&sample.candidates()).tracks;
    assert!(fits.iter().any(|fit| fit.status == FitStatus::NotConverged));
    assert!(
        fits.iter().all(|fit| fit.status != FitStatus::Fitted || fit.chi2 < 100.0 * fit.ndf as f32)
    );
}

#[test]
fn crossed_strips_in_a_dipole_give_the_parameters_on_a_plane_outside_the_world() {
    let plane = |i: u32| {
        let across = if i.is_multiple_of(2) { Vector3::y() } else { Vector3::z() };
        let frame = Transform::new(
            Vector3::x() * f64::from(100 + 100 * (i / 2) + 2 * (i % 2)),
            Vector3::x(),
            across,
        );
        Surface::sensitive(frame, Rectangle { half_x: 500.0, half_y: 500.0 })
            .with_material(Slab { material: Material::SILICON, thickness: 0.3 })
    };
    let detector =
        alone(Volume::cuboid("hall", [0.0, -600.0, -600.0], [600.0; 3]), (0..10).map(plane));
    let start = |id: u32| {
        let momentum = Vector3::new(1.0 + f64::from(id % 5), 0.0, 0.2);
        Start::free(id.into(), Vector3::new(1e-3, 10.0, -20.0), 0.0, momentum, -1.0)
    };
    let settings = in_field(MagneticField::Constant(Vector3::z()));
    let mut sample =
        Sample::new(detector, settings, [0.02, f64::NAN], (0..2000).map(start).collect());
    sample.settings.target =
        Target::Plane(Transform::new(Vector3::x() * -1e-3, Vector3::x(), Vector3::y()));
    let truth = |track| {
        let [.., phi, theta, qop] = sample.true_perigee(track);
        [10.0, -20.0, phi, theta, qop]
    };
    check(&sample.fit(&sample.candidates()), 5, truth, 0.0);
}

#[test]
fn a_filled_volume_scatters_and_slows() {
    let detector = barrel(&[100.0, 200.0, 300.0, 400.0, 500.0, 600.0], 0.3, Some(Material::WATER));
    // The simulation's own steps leave its spread 1% short.
    check_perigees(&Sample::new(detector, two_tesla(), [0.05; 2], gun(600, "1:3", "-1:1")), 0.02);
}

#[test]
fn slow_protons_lose_energy() {
    let mut settings = two_tesla();
    settings.particle = Particle::from_pdg(2212).unwrap();
    let detector = barrel(&[50.0, 100.0, 150.0, 200.0, 250.0], 1.0, None);
    let mut sample = Sample::new(detector, settings, [0.02; 2], gun(2000, "0.35:0.5", "-0.5:0.5"));
    sample.hits = sample.hits.iter().map(|row| row[..5].iter().copied()).collect();
    check_perigees(&sample, 0.01);
}

#[test]
fn loopers_are_followed_through_their_turns_in_any_order() {
    let detector = barrel(&[40.0, 80.0, 160.0, 240.0, 320.0], 0.1, None);
    let sample = Sample::new(detector, two_tesla(), [0.02; 2], gun(400, "0.12:0.25", "0.3:0.8"));
    assert!(sample.hits.items().len() > 20 * 400);
    let shuffled =
        sample.changed(|_, row| row.sort_by_key(|it| it.values[0].to_bits().reverse_bits()));
    check(&sample.fit(&shuffled), 5, |track| sample.true_perigee(track), 0.02);
}

#[test]
fn a_cosmic_muon_has_its_perigee_among_its_measurements() {
    let start = |id: u32| {
        let (position, momentum) =
            (Vector3::new(f64::from(id % 40) - 5.0, 500.0, 0.0), Vector3::new(0.0, -4.0, 1.0));
        Start::free(id.into(), position, 0.0, momentum, 1.0)
    };
    let detector = barrel(&[100.0, 200.0, 300.0, 400.0], 3.0, None);
    let sample = Sample::new(detector, two_tesla(), [0.02; 2], (0..2000).map(start).collect());
    let mut candidates = sample.candidates();
    candidates.seeds = sample.starts.iter().map(|&start| Some(Seed::new(start, None))).collect();

    let mut settings = Settings::default();
    (settings.field, settings.target) =
        (sample.settings.field.clone(), Some(sample.settings.target));
    let inner = sample.hits.iter().map(|hits| Start::from_hit(0, &hits[3]));
    let propagator = Propagator::new(&cpu(), &sample.detector, settings).unwrap();
    let perigees = propagator.run(&Vec::from_iter(inner).into()).unwrap().hits;
    let truth =
        |track| std::array::from_fn(|i| perigees.row(track).last().unwrap().parameters.vector()[i]);
    check(&sample.fit(&candidates), 5, truth, 0.0);
}

#[test]
fn with_no_field_the_momentum_is_that_of_the_seed() {
    let sample = Sample::new(toy(), FitSettings::default(), [0.02; 2], gun(2000, "0.5:10", "-3:3"));
    let mut candidates = sample.candidates();
    assert_eq!(sample.fit::<f32>(&candidates).tracks[0].status, FitStatus::BadSeed);
    candidates.seeds = sample.starts.iter().map(|&start| Some(Seed::new(start, None))).collect();
    check(&sample.fit(&candidates), 4, |track| sample.true_perigee(track), 0.0);
}

#[test]
fn a_radiating_electron_has_its_error_in_the_covariance() {
    let mut settings = two_tesla();
    settings.particle = Particle::from_pdg(11).unwrap();
    let sample = Sample::new(toy(), settings, [0.02; 2], gun(2000, "5:10", "-1:1"));
    let fits = sample.fit::<f32>(&sample.candidates());
    let fitted = fits.tracks.iter().enumerate().filter(|(_, fit)| fit.status == FitStatus::Fitted);
    let pulls = fitted.map(|(track, fit)| {
        pull(4, &fit.parameters, &fit.covariance, sample.true_perigee(track)[4])
    });
    // The losses are far from Gaussian, so this only counts the core.
    assert!(pulls.filter(|pull| pull.abs() < 3.0).count() > 1880);
}

#[test]
fn outliers_are_dropped_and_holes_are_counted() {
    let radii = [50.0, 100.0, 150.0, 200.0, 250.0, 300.0, 350.0, 400.0];
    let mut sample =
        Sample::new(barrel(&radii, 0.3, None), two_tesla(), [0.02; 2], gun(2000, "2:10", "-1:1"));
    (sample.settings.outlier_cut, sample.settings.states) = (30.0, true);
    let fits = sample.fit::<f32>(&sample.changed(|track, row| {
        row.remove(1 + track % 6);
        row[track % 7].values[1] += 3.0;
    }));
    check(&fits, 5, |track| sample.true_perigee(track), 0.0);
    for (track, (fit, states)) in fits.tracks.iter().zip(fits.states.iter()).enumerate() {
        assert_eq!(
            [fit.measurements, fit.outliers, fit.holes, fit.ndf],
            [6, 1, 1, 7],
            "track {track}"
        );
        let outlier = states.iter().find(|state| state.is_outlier()).unwrap();
        assert_eq!(outlier.measurement as usize, track % 7);
        assert!((outlier.residuals[1] - 3.0).abs() < 6.0 * outlier.residual_sigmas[1]);
    }
}
