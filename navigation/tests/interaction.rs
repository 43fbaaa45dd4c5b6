//! Particles and what material does to them.

mod reference;

use std::collections::HashMap;

use navray_core::algebra::{Vector3, cross, direction, dot, norm, unit};
use navray_core::{Random, Real};
use navray_geometry::material::Material;
use navray_navigation::interaction::*;
use navray_navigation::{Particle, UnknownParticle};
use proptest::prelude::*;

const CODES: [i32; 5] = [11, 13, 211, 2212, 1_000_020_040];

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found} is not {expected}");
}

/// Compares every row of a table from detray, and returns how many there are.
fn reproduce<R: Real>(table: &str, tolerance: f64) -> usize {
    let mut lines = table.lines().filter(|line| !line.starts_with('#'));
    let names: Vec<_> = lines.next().unwrap().split(',').collect();
    let rows: Vec<HashMap<_, _>> =
        lines.map(|line| names.iter().copied().zip(line.split(',')).collect()).collect();
    for row in &rows {
        let number = |name| row[name].parse::<f64>().unwrap();
        let medium = Material::by_name(row["material"]).unwrap().medium::<R>();
        let particle = Particle::<R>::from_pdg(row["pdg"].parse().unwrap()).unwrap();
        assert_close(particle.mass.to_f64(), number("mass"), 2e-7);
        let (qop, path) = (R::of(number("charge") / number("p")), R::of(number("path")));
        let found = effects(&medium, &particle, qop, path);
        let mut pairs = vec![
            ("eloss_landau_mpv", most_probable_loss(&medium, &particle, qop, path)),
            ("sigma_qop", found.qop_variance.sqrt()),
            ("sigma_qop", qop_variance(&medium, &particle, qop, path).sqrt()),
            ("theta0", found.theta0),
            ("theta0", highland(&particle, qop, path * medium.inverse_x0)),
        ];
        if number("dedx_bethe") > 0.0 {
            pairs.push(("dedx_bethe", found.energy_loss / path));
            pairs.push(("dedx_total", stopping_power(&medium, &particle, qop)));
        } else {
            // detray lets this slow particle gain energy.
            assert_eq!(qop_after_loss(&particle, qop, found.energy_loss), None);
        }
        for (name, value) in pairs {
            assert!(
                (value.to_f64() / number(name) - 1.0).abs() < tolerance,
                "{name} is {value} in {row:?}"
            );
        }
    }
    rows.len()
}

/// detray's masses and material constants are rounded to `f32`, and some enter to the third power.
const TOLERANCES: [f64; 2] = [3e-7, 1e-6];

#[test]
fn an_excerpt_of_detrays_table_is_reproduced() {
    let table = include_str!("data/interactions.csv");
    assert_eq!(reproduce::<f64>(table, TOLERANCES[0]), 14);
    assert_eq!(reproduce::<f32>(table, TOLERANCES[1]), 14);
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_all_of_detrays_table_is_reproduced() {
    let path = reference::file("interaction_table.csv.gz");
    let table = reference::text(&path);
    assert_eq!(reproduce::<f64>(&table, TOLERANCES[0]), 1728);
    assert_eq!(reproduce::<f32>(&table, TOLERANCES[1]), 1728);
}

#[test]
fn codes_give_masses_and_charges() {
    let particle = |code| Particle::<f64>::from_pdg(code).unwrap();
    assert_eq!(particle(-13), Particle::muon());
    assert_eq!(particle(1_000_010_010), particle(2212));
    assert!(particle(-11).is_electron() && Particle::<f32>::new(0.511e-3, -1.0).is_electron());
    assert!(!particle(13).is_electron() && !particle(22).is_electron());
    // Carbon-12 and lead-208, from their atomic masses less the electrons.
    assert_close(particle(1_000_060_120).mass, 11.1749, 1e-3);
    assert_close(particle(1_000_822_080).mass, 193.687, 1e-3);
    assert_eq!(particle(1_000_822_080).momentum(-0.5), 164.0);
    assert_eq!((particle(22).momentum(0.25), particle(22).inverse_beta(0.25)), (4.0, 1.0));
    assert_close(Particle::<f64>::new(3.0, 2.0).inverse_beta(-0.5), 1.25, 1e-15);
    for code in [0, 1, 21, i32::MIN, 1_000_000_000, 1_000_030_020, 1_010_010_030] {
        assert_eq!(Particle::<f64>::from_pdg(code), Err(UnknownParticle(code)));
    }
}

/// Every result for one crossing.
fn all_results(material: Material, particle: Particle<f32>, qop: f32, path: f32) -> [f32; 7] {
    let (medium, random) = (material.medium(), &mut Random::new(1, 0, 0));
    let Effects { energy_loss, qop_variance, theta0, .. } = effects(&medium, &particle, qop, path);
    [
        energy_loss,
        qop_variance,
        theta0,
        stopping_power(&medium, &particle, qop) * path,
        stopping_power_slope(&medium, &particle, qop).abs() * path,
        most_probable_loss(&medium, &particle, qop, path),
        sample_energy_loss(&medium, &particle, qop, path, Straggling::Landau, random),
    ]
}

const EXTREME_QOPS: [f32; 9] = [0.0, 1e-9, -1e-3, 1.0, -30.0, 1e3, 1e6, -1e20, f32::INFINITY];

#[test]
fn vacuum_no_path_and_no_charge_have_no_effect() {
    let particle = |code| Particle::from_pdg(code).unwrap();
    for qop in EXTREME_QOPS {
        for code in CODES {
            assert_eq!(all_results(Material::VACUUM, particle(code), qop, 100.0), [0.0; 7]);
            assert_eq!(all_results(Material::IRON_WITH_DED, particle(code), qop, 0.0), [0.0; 7]);
        }
        for code in [22, 14, 2112] {
            assert_eq!(all_results(Material::IRON_WITH_DED, particle(code), qop, 100.0), [0.0; 7]);
        }
    }
}

#[test]
fn extreme_momenta_give_finite_losses_and_never_gains() {
    let particles = CODES.map(|code| Particle::from_pdg(code).unwrap());
    for &(name, material) in &Material::TABLE[1..] {
        for particle in particles.into_iter().chain([Particle::new(0.0, 1.0)]) {
            for (qop, path) in EXTREME_QOPS.into_iter().flat_map(|qop| [(qop, 1e-12), (qop, 10.0)])
            {
                let results = all_results(material, particle, qop, path);
                let sensible =
                    results[0] > 0.0 && results.iter().all(|x| (0.0..f32::MAX).contains(x));
                assert!(sensible, "{name}, {particle:?}, {qop}, {path}: {results:?}");
            }
        }
    }
}

/// The Particle Data Group's table for muons in iron gives 1.451 MeV cm²/g at the minimum.
#[test]
fn minimum_ionisation_in_iron_is_the_published_value() {
    let (iron, muon) = (Material::IRON_WITH_DED.medium::<f64>(), Particle::muon());
    let losses = (200..600).map(|mev| stopping_power(&iron, &muon, 1e3 / f64::from(mev)));
    assert_close(losses.fold(f64::MAX, f64::min), 1.451e-3 * 7.874 / 10.0, 5e-3);
}

#[test]
fn a_backward_path_reverses_the_loss_alone() {
    let (silicon, muon) = (Material::SILICON.medium::<f64>(), Particle::muon());
    let mut expected = effects(&silicon, &muon, 0.7, 2.0);
    expected.energy_loss = -expected.energy_loss;
    assert_eq!(effects(&silicon, &muon, 0.7, -2.0), expected);
}

#[test]
fn a_loss_of_the_kinetic_energy_or_more_stops_the_particle() {
    // p = 4, E = 5.
    let particle = Particle::<f64>::new(3.0, 1.0);
    assert!(qop_after_loss(&particle, 0.25, 1.999).is_some());
    for loss in [2.0, 5.0, 9.0, 1e30, f64::NAN] {
        assert_eq!(qop_after_loss(&particle, 0.25, loss), None);
    }
    assert_eq!(qop_after_loss(&particle, 0.3, 0.0), Some(0.3));
}

proptest! {
    #[test]
    fn a_loss_lowers_the_energy_and_a_gain_undoes_it(
        code in prop::sample::select(&CODES[..]),
        momentum in 0.3..100.0_f64,
        share in 0.0..0.9,
    ) {
        let particle = Particle::<f64>::from_pdg(code).unwrap();
        let (qop, energy) = (-particle.charge / momentum, momentum.hypot(particle.mass));
        let loss = share * (energy - particle.mass);
        let after = qop_after_loss(&particle, qop, loss).unwrap();
        assert_close(particle.momentum(after).hypot(particle.mass), energy - loss, 1e-13);
        assert_close(qop_after_loss(&particle, after, -loss).unwrap(), qop, 1e-13);
    }

    #[test]
    fn a_tiny_loss_in_f32_suffers_one_rounding(qop in 1e-3..2e-2_f32, loss in 1e-4..1e-3_f32) {
        let exact = qop_after_loss(&Particle::<f64>::muon(), qop.into(), loss.into()).unwrap();
        let found = qop_after_loss(&Particle::muon(), qop, loss).unwrap();
        prop_assert!((f64::from(found) - exact).abs() <= 0.501 * f64::from(found.next_up() - found));
    }

    #[test]
    fn the_stopping_powers_slope_is_its_finite_difference(
        material in prop::sample::select(vec![Material::TUNGSTEN, Material::AIR, Material::IRON_WITH_DED]),
        code in prop::sample::select(&CODES[..]),
        log_beta_gamma in -5.5..9.0_f64,
    ) {
        let (medium, particle) = (material.medium(), Particle::<f64>::from_pdg(code).unwrap());
        let qop = -particle.charge / (particle.mass * log_beta_gamma.exp());
        prop_assume!(qop.abs() < 9e5);
        let power = |factor: f64| stopping_power(&medium, &particle, qop * factor);
        let difference = (power(1.0 + 1e-6) - power(1.0 - 1e-6)) / 2e-6;
        // Rounding leaves about 1e-16 / 1e-6 of the value.
        let error = qop * stopping_power_slope(&medium, &particle, qop) - difference;
        prop_assert!(error.abs() < 1e-8 * power(1.0), "{error} of {difference}");
    }
}

const SAMPLES: u32 = 40_000;

/// Holds a mean to four standard errors.
#[track_caller]
fn assert_mean(samples: impl Iterator<Item = f64>, expected: f64, variance: f64) {
    let mean = samples.sum::<f64>() / f64::from(SAMPLES);
    let limit = 4.0 * (variance / f64::from(SAMPLES)).sqrt();
    assert!((mean - expected).abs() < limit, "{mean} is not {expected} within {limit}");
}

fn losses<R: Real>(straggling: Straggling) -> impl Iterator<Item = f64> + Clone {
    let (silicon, mut random) = (Material::SILICON.medium::<R>(), Random::new(3, 0, 0));
    let mut sample = move || {
        sample_energy_loss(&silicon, &Particle::muon(), R::ONE, R::TWO, straggling, &mut random)
    };
    (0..SAMPLES).map(move |_| sample().to_f64())
}

#[test]
fn gaussian_losses_have_the_mean_and_variance_of_the_effects() {
    let muon = Particle::<f64>::muon();
    let expected = effects(&Material::SILICON.medium(), &muon, 1.0, 2.0);
    // At p = 1 GeV, d(q/p)/dE is 1/β.
    let sigma = expected.qop_variance.sqrt() / muon.inverse_beta(1.0);
    let pulls =
        losses::<f32>(Straggling::Gaussian).map(|loss| (loss - expected.energy_loss) / sigma);
    assert_mean(pulls.clone(), 0.0, 1.0);
    assert_mean(pulls.map(|pull| pull * pull), 1.0, 2.0);
}

/// Landau's density is defined by its Laplace transform: the mean of exp(-s λ) is s^s.
#[test]
fn landau_losses_have_landaus_laplace_transform() {
    let (silicon, muon) = (Material::SILICON.medium::<f64>(), Particle::muon());
    let xi = silicon.xi_per_mm * 2.0 * muon.inverse_beta(1.0_f64).powi(2);
    let peak = most_probable_loss(&silicon, &muon, 1.0, 2.0);
    let transform = |s: f64| s.powf(s);
    for s in [0.02, 0.3, 1.0] {
        let weight = |loss: f64| (-s * ((loss - peak) / xi - 0.22278)).exp();
        let variance = transform(2.0 * s) - transform(s).powi(2);
        assert_mean(losses::<f32>(Straggling::Landau).map(weight), transform(s), variance);
        assert_mean(losses::<f64>(Straggling::Landau).map(weight), transform(s), variance);
    }
}

#[test]
fn scattering_angles_are_independent_gaussians_about_any_direction() {
    let (theta0, mut random) = (2e-3, Random::new(5, 0, 0));
    for before in [Vector3::z(), -Vector3::z(), Vector3::x(), direction(2.0, 2.5)] {
        let first = unit(cross(before, Vector3::new(1.0, 2.0, 3.0)));
        let second = cross(before, first);
        let after: Vec<Vector3<f64>> =
            (0..SAMPLES).map(|_| scatter(before, theta0, &mut random)).collect();
        assert!(
            after
                .iter()
                .all(|&after| (norm(after) - 1.0).abs() < 1e-15 && dot(after, before) > 0.99)
        );
        let pulls =
            after.iter().map(|&after| (dot(after, first) / theta0, dot(after, second) / theta0));
        assert_mean(pulls.clone().map(|(a, b)| a + b), 0.0, 2.0);
        assert_mean(pulls.clone().map(|(a, b)| a * b), 0.0, 1.0);
        assert_mean(pulls.clone().map(|(a, _)| a * a), 1.0, 2.0);
        assert_mean(pulls.map(|(_, b)| b.powi(4)), 3.0, 96.0);
        assert_eq!(scatter(before, 0.0, &mut random), before);
    }
}
