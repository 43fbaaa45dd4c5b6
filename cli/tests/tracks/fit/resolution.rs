//! The scan of resolution, against closed forms and against fits.

use navray::core::units::GEV_PER_TESLA_MM;
use navray::fit::resolution::Scanner;
use navray::navigation::Particle;
use navray::navigation::interaction::effects;

use super::*;

/// Ten intervals of 50 mm.
fn radii() -> Vec<f64> {
    (0..=10).map(|layer| 50.0 + 50.0 * f64::from(layer)).collect()
}

fn scanner(detector: &Detector, settings: FitSettings, sigmas: [f64; 2]) -> Scanner {
    Scanner::new(&cpu(), detector, settings, resolutions(detector, sigmas), Vector3::zeros())
        .unwrap()
}

#[track_caller]
fn assert_close(found: f64, wanted: f64, share: f64) {
    assert!((found / wanted - 1.0).abs() < share, "{found} is not {wanted}");
}

/// Gluckstern, Nucl. Instrum. Meth. 24, 381: N + 1 equally spaced points over a length L.
#[test]
fn without_material_a_plain_barrel_has_gluckstern_s_errors() {
    let (n, length, sigma, pt) = (10.0_f64, 500.0_f64, 0.02, 100.0);
    let mut settings = two_tesla();
    settings.material = false;
    let found =
        scanner(&barrel(&radii(), 0.3, None), settings, [sigma, 0.1]).at(pt, 0.0, 4).unwrap();

    let factor = 720.0 * n.powi(3) / ((n - 1.0) * (n + 1.0) * (n + 2.0) * (n + 3.0));
    let curvature = sigma / length.powi(2) * factor.sqrt();
    assert_close(found.relative_pt, curvature * pt / (2.0 * GEV_PER_TESLA_MM), 1e-3);
    // The mean, the slope and the curvature about the middle, at 300 mm, are independent.
    let spread = length.powi(2) * (n + 2.0) / (12.0 * n);
    let line = (1.0 + 300.0_f64.powi(2) / spread) / (n + 1.0);
    let sag = curvature * (300.0_f64.powi(2) - spread) / 2.0;
    assert_close(found.sigmas[0], (sigma * sigma * line + sag * sag).sqrt(), 1e-3);
    assert_close(found.sigmas[1], 0.1 * line.sqrt(), 1e-3);
    assert_eq!((found.measurements, found.fitted), (11.0, 1.0));
}

/// Each of the N - 1 inner layers measures the turn over one interval, to its scattering angle.
#[test]
fn with_perfect_sensors_the_momentum_is_limited_by_scattering() {
    let (pt, thickness) = (20.0, 0.3);
    let found =
        scanner(&barrel(&radii(), thickness, None), two_tesla(), [1e-6; 2]).at(pt, 0.0, 4).unwrap();
    let angle = effects(&Material::SILICON.medium(), &Particle::muon(), 1.0 / pt, thickness).theta0;
    assert_close(found.relative_pt, angle / (50.0 * 3.0) * pt / (2.0 * GEV_PER_TESLA_MM), 2e-3);
    assert_close(found.sigmas[0], 50.0 * angle * (10.0_f64 / 9.0).sqrt(), 2e-3);
}

#[test]
fn the_scan_gives_the_spread_of_fitted_tracks() {
    for (pt, eta) in [(1.0, 0.3), (10.0, 2.0)] {
        let starts = gun(3000, &pt.to_string(), &eta.to_string()).into_iter().map(|start| {
            let (_, time, momentum, charge) = start.as_free().unwrap();
            Start::free(start.id(), Vector3::zeros(), time, momentum, charge)
        });
        let sample = Sample::new(toy(), in_field(map()), [0.015, 0.05], starts.collect());
        let wanted =
            scanner(&sample.detector, in_field(map()), [0.015, 0.05]).at(pt, eta, 200).unwrap();
        let fits = sample.fit::<f32>(&sample.candidates()).tracks;
        let found: Vec<_> = fits.iter().map(|fit| fit.parameters.cast::<f64>()).collect();
        assert_normal(
            "d0",
            &Vec::from_iter(found.iter().map(|it| it.loc0 / wanted.sigmas[0])),
            0.0,
        );
        assert_normal(
            "z0",
            &Vec::from_iter(found.iter().map(|it| it.loc1 / wanted.sigmas[1])),
            0.0,
        );
        let errors =
            found.iter().map(|it| (pt * it.qop.abs() / it.theta.sin() - 1.0) / wanted.relative_pt);
        assert_normal("pT", &Vec::from_iter(errors), 0.0);
    }
}
