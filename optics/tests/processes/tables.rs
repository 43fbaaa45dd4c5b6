//! Look-ups keep the user's own points.

use navray_optics::Rules;
use navray_optics::model::{Curve, EV_NM, Material};
use navray_optics::process::alone::{Alone, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// Linear between `points`, and constant beyond them.
fn linear(points: &[[f64; 2]], x: f64) -> f64 {
    match points.iter().position(|point| point[0] > x) {
        Some(0) => points[0][1],
        None => points[points.len() - 1][1],
        Some(next) => {
            let ([x0, y0], [x1, y1]) = (points[next - 1], points[next]);
            (y0 * (x1 - x) + y1 * (x - x0)) / (x1 - x0)
        }
    }
}

/// Energies in and far beyond the indexed range, and lengths over twelve decades.
fn lengths() -> impl Strategy<Value = Vec<[f64; 2]>> {
    prop::collection::vec((-1.5..4.0_f64, -4.0..8.0_f64), 1..40).prop_map(|mut logs| {
        logs.sort_by(|a, b| a.0.total_cmp(&b.0));
        logs.iter().map(|(energy, length)| [energy.exp(), 10_f64.powf(*length)]).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn lengths_are_linear_in_energy(absorption in lengths(), scattering in lengths()) {
        let mut material = Material::new("wild", flat(1.5));
        material.absorption_length = Curve::of_energy(absorption.clone());
        material.scattering_length = Curve::of_energy(scattering.clone());
        let tables = upload::<f64>(&lone(Rules::Geant4, material));
        let places: Vec<_> = (0..600).map(|i| [10.0 * 1.0123_f64.powi(i), 0.0]).collect();
        let found = Alone::new(&tables, 0).look_up(Table::Material(0), &places).unwrap();
        for ([wavelength, _], values) in places.into_iter().zip(found) {
            // A rounding of the energy, over the distance to a point, which may be 1e-6 of it.
            assert_near(values[1], linear(&absorption, EV_NM / wavelength), 1e-9);
            assert_near(values[2], linear(&scattering, EV_NM / wavelength), 1e-9);
            assert_eq!(values[0], 1.5);
        }
    }
}

#[test]
fn a_sharp_edge_over_thirteen_decades_survives_single_precision() {
    let points = [[300.0, 1e-4], [400.0, 2e-4], [400.125, 1e9], [500.0, 1e9], [500.0, 3.0]];
    let mut material = Material::new("filter", flat(1.5));
    material.absorption_length = Curve::of_wavelength(points);
    let tables = upload::<f32>(&lone(Rules::Chroma, material));
    for wavelength in [1.0, 350.0, 399.9999, 400.0, 400.0001, 400.1, 499.9999, 500.0, 1e20_f32] {
        let found = tables.view().bulk(0, wavelength).absorption_length;
        assert_near(found.into(), linear(&points, wavelength.into()), 1e-6);
    }
    for odd in [f32::NAN, f32::INFINITY, -1.0, 0.0] {
        assert_eq!(tables.view().refractive_index(0, odd), 1.5);
    }
}

#[test]
fn one_material_may_mix_curves_of_wavelength_and_of_energy() {
    let (by_wavelength, by_energy) = ([[300.0, 10.0], [600.0, 20.0]], [[2.0, 5.0], [4.0, 1.0]]);
    let mut material = Material::new("mixed", None);
    material.absorption_length = Curve::of_wavelength(by_wavelength);
    material.scattering_length = Curve::of_energy(by_energy);
    let tables = upload::<f64>(&lone(Rules::Geant4, material));
    for wavelength in (250..700).map(f64::from) {
        let bulk = tables.view().bulk(0, wavelength);
        assert_near(bulk.absorption_length, linear(&by_wavelength, wavelength), 1e-6);
        assert_near(bulk.scattering_length, linear(&by_energy, EV_NM / wavelength), 1e-12);
    }
}

#[test]
fn light_moves_at_the_group_velocity_except_under_chromas_rules() {
    // n = 1.3 + 0.05 ln E has the group index n + 0.05.
    let index = |energy: f64| 1.3 + 0.05 * energy.ln();
    let energies = (0..200).map(|i| 1.5 + 0.02 * f64::from(i));
    let mut material = Material::new("glass", Curve::of_energy(energies.map(|e| [e, index(e)])));
    let speed = |rules, material: &Material| {
        1.0 / upload::<f64>(&lone(rules, material.clone())).view().bulk(0, EV_NM / 3.0).slowness
    };
    assert_near(speed(Rules::Geant4, &material), LIGHT_SPEED / (index(3.0) + 0.05), 1e-6);
    assert_near(speed(Rules::Chroma, &material), LIGHT_SPEED / index(3.0), 1e-6);
    material.group_velocity = Some(flat(123.0));
    assert_near(speed(Rules::Opticks, &material), 123.0, 1e-15);

    let falling = Material::new("odd", Curve::of_energy([[3.0, 1.5], [4.0, 1.4]]));
    assert_near(speed(Rules::Geant4, &falling), LIGHT_SPEED / 1.5, 1e-12);
    assert_near(speed(Rules::Geant4, &Material::new("void", None)), LIGHT_SPEED, 1e-15);
}
