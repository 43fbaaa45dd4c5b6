//! Covariances against Jacobians, closed forms and simulated tracks.

use navray_core::Random;
use navray_core::algebra::{Matrix6, Vector6};
use navray_geometry::Detector;
use navray_geometry::builtin::WireChamber;
use navray_geometry::material::Material;
use navray_navigation::actor::Recording;
use navray_navigation::interaction::Straggling;
use navray_navigation::{Covariance, MaterialEffects, Start, Status, Target};

use crate::support::*;

#[test]
fn a_covariance_moves_by_the_jacobians_whichever_surfaces_are_recorded() {
    let (first, starts) = (correlated([0.02, 0.05, 1e-3, 5e-4, 0.01, 1.0]), spray(20, 1.0, 2.5));
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ).with_covariance(first);
        let fine = trial.with(|s| (s.jacobians, s.recording) = (true, Recording::All));
        for (plain, fine) in trial.run(&starts).iter().zip(fine.run(&starts)) {
            let (mut expected, mut plain) = (first.matrix(), plain.hits.iter().peekable());
            for hit in &fine.hits {
                expected = hit.jacobian * expected * hit.jacobian.transpose();
                assert_covariance(&hit.covariance, &expected, trial.pick(1e-3, 1e-10));
                if let Some(same) = plain.next_if(|same| same.surface == hit.surface) {
                    assert_covariance(&same.covariance, &expected, trial.pick(1e-3, 1e-5));
                }
            }
            assert!(plain.next().is_none());
        }
    }
}

#[test]
fn a_free_start_s_covariance_is_on_the_plane_square_to_it() {
    let (detector, sigmas) = (planes(0.0), [0.1, 0.3, 1e-3, 2e-3, 0.05, 0.5]);
    for trial in Trial::both(&detector) {
        let trial = trial.with_covariance(Covariance::from_sigmas(sigmas));
        let found = trial.one(muon(Point::zeros(), Point::x() * 0.2)).last().covariance;

        // Over 500 mm, y rises with phi and z falls with theta; 1/β is sqrt(1 + (m q/p)²).
        let mut jacobian = Matrix6::identity();
        (jacobian[(0, 2)], jacobian[(1, 3)]) = (500.0, -500.0);
        jacobian[(5, 4)] = 500.0 * -5.0 * MUON * MUON / (5.0 * MUON).hypot(1.0);
        let expected = jacobian * Covariance::from_sigmas(sigmas).matrix() * jacobian.transpose();
        assert_covariance(&found, &expected, trial.pick(1e-5, 1e-12));
    }
}

#[test]
fn variances_from_4e_minus_7_to_9e7_stay_finite_and_positive_semi_definite_in_f32() {
    let (wires, sigmas) =
        (WireChamber::default().build().unwrap(), [4e-7_f64.sqrt(), 9e7_f64.sqrt()]);
    for (detector, max_eta) in [(toy(), 3.0), (&wires, 0.6)] {
        // Each bit gives one parameter the large variance.
        for large in [0b100000, 0b100011, 0b000001, 0b010000, 0b001100, 0b101010] {
            let first = correlated(std::array::from_fn(|i| sigmas[large >> i & 1]));
            let trial = Trial::new(Single, detector).in_field(BZ).with_material();
            let traces = trial.with_covariance(first).run(&spray(30, 1.0, max_eta));
            for hit in traces.iter().flat_map(|trace| &trace.hits) {
                let scale =
                    Matrix6::from_diagonal(&hit.covariance.diagonal().map(|v| v.powf(-0.5)));
                let least = (scale * hit.covariance * scale).symmetric_eigenvalues().min();
                assert!(least >= 0.0, "{least:e} with {large:#b}: {}", hit.covariance);
            }
        }
    }
}

/// Simulates tracks drawn from a covariance on surface 0, and holds their spread on the target to
/// the transported covariance: each parameter, and each of six uncorrelated combinations.
fn assert_pulls(detector: &Detector, target: u32, field: &str, qop: f64, backward: bool) {
    const TRACKS: u64 = 4000;
    let first = correlated([0.02, 0.05, 2e-4, 1e-4, 1e-4, 1.0]);
    let mean = Vector6::new(1.0, 2.0, if backward { 2.9 } else { 0.2 }, 1.1, qop, 0.0);
    let root = first.matrix().cholesky().unwrap();
    let draw = |id| {
        let mut random = Random::new(2, 0, id);
        Start::bound(
            id,
            0,
            (mean + root.l() * Vector6::from_fn(|_, _| random.normal_pair()[0])).into(),
        )
    };
    let starts: Vec<_> = (0..TRACKS).map(draw).collect();
    for trial in Trial::both(detector) {
        let trial = trial.with(|s| {
            (s.field, s.target) = (field.parse().unwrap(), Some(Target::Surface(target)));
            s.backward = backward;
        });
        let expected =
            trial.with_material().with_covariance(first).one(Start::bound(0, 0, mean.into()));
        let Record { parameters, covariance, .. } = expected.last();
        assert!(
            covariance[(3, 3)] > 10.0 * first[(3, 3)] && covariance[(4, 4)] > 2.0 * first[(4, 4)]
        );

        let traces = trial
            .with(|s| s.material = MaterialEffects::Simulated(Straggling::Gaussian))
            .run(&starts);
        assert!(traces.iter().all(|trace| trace.status == Status::ReachedTarget));
        let residuals = traces.iter().map(|trace| residual(trace.last().parameters, *parameters));
        let whiten = covariance.cholesky().unwrap().l().try_inverse().unwrap();
        for i in 0..6 {
            let sigma = covariance[(i, i)].sqrt();
            assert_standard_normal(&format!("pull {i}"), residuals.clone().map(|r| r[i] / sigma));
            assert_standard_normal(&format!("mix {i}"), residuals.clone().map(|r| (whiten * r)[i]));
        }
    }
}

#[test]
fn pulls_after_surface_material_have_mean_0_and_width_1() {
    assert_pulls(&planes(1.5), 4, "0,0,1", -1.25, false);
    assert_pulls(&planes(1.5), 4, "solenoid:1,800,500", 1.25, true);
}

#[test]
fn pulls_after_volume_material_have_mean_0_and_width_1() {
    let detector = joined([
        holding(bay(-100.0, 20.0), [square(0.0, 50.0)]),
        filled(bay(20.0, 120.0), Material::ALUMINIUM),
        holding(filled(bay(120.0, 400.0), Material::WATER), [square(200.0, 500.0)]),
    ]);
    for backward in [false, true] {
        assert_pulls(&detector, detector.surface_index(2, 0), "0,0,1", -0.5, backward);
    }
}

#[test]
fn smearing_moves_only_the_measurements_by_independent_gaussians() {
    let (detector, sigmas) = (planes(0.0), [0.01, 0.2]);
    let starts: Vec<_> =
        (0..1000).map(|id| Start::free(id, Point::zeros(), 0.0, Point::x(), 1.0)).collect();
    for trial in Trial::both(&detector) {
        let plain = trial.in_field(BZ).one(starts[0]);
        assert!(
            plain.hits.iter().all(|hit| hit.measured == [hit.parameters[0], hit.parameters[1]])
        );

        let trial = trial.in_field(BZ).with(|s| s.smearing = sigmas);
        let traces = trial.run(&starts);
        let pull = |trace: &Trace, hit: usize, i: usize| {
            assert_eq!(trace.hits[hit].parameters, plain.hits[hit].parameters);
            (trace.hits[hit].measured[i] - plain.hits[hit].parameters[i]) / sigmas[i]
        };
        for i in 0..2 {
            let all = traces.iter().flat_map(|trace| (0..5).map(move |hit| pull(trace, hit, i)));
            assert_standard_normal("one", all);
        }
        let sums =
            traces.iter().map(|trace| (0..10).map(|k| pull(trace, k / 2, k % 2)).sum::<f64>());
        assert_standard_normal("sum", sums.map(|sum| sum / 10.0_f64.sqrt()));
        assert_ne!(trial.with(|s| s.seed = 1).one(starts[0]), traces[0]);
    }
}
