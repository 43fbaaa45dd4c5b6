//! Materials, their table and their mixtures.

use navray_geometry::material::{DensityEffect, G_PER_CM3, Material, Medium, State};
use proptest::prelude::*;

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() <= tolerance, "{found} is not {expected}");
}

/// As detray 0.111.0 writes them.
#[test]
fn detrays_materials_keep_every_bit() {
    #[rustfmt::skip]
    let written = [
        (Material::SILICON_TML, [95.69999694824219, 465.20001220703125, 28.030000686645508, 14.0, 1.301424498867424e21, 8.276846033419222e-5, 0.0]),
        (Material::BERYLLIUM_TML, [352.79998779296875, 407.0, 9.01200008392334, 4.0, 1.0366519284081896e21, 0.00020505991819692483, 0.0]),
        (Material::TUNGSTEN, [3.503999948501587, 99.45999908447266, 183.83999633789062, 74.0, 1.0826505529371245e22, 0.00010498259565087984, 0.0]),
    ];
    for (material, params) in written {
        assert_eq!(material.params(), params);
        assert_eq!(Material::from_params(params), Ok(material));
    }
    #[rustfmt::skip]
    let mixed = [94.98152415629369, 457.34338142714796, 27.925000572204592, 13.9, 1.3226848387411634e21, 8.443688278190967e-5, 3.0];
    assert_eq!(Material::from_params(mixed).unwrap().params(), mixed);
}

#[test]
fn every_table_entry_passes_the_checks_and_has_its_own_name() {
    for (name, material) in Material::TABLE {
        assert_eq!(Material::by_name(&name.to_uppercase()).as_ref(), Ok(material));
        let reread = Material::from_params(material.params()).unwrap();
        assert_eq!(reread == *material, !material.has_ionisation_data(), "{name}");
    }
    let message = Material::by_name("cheese").unwrap_err().to_string();
    assert!(message.starts_with("there is no material named 'cheese'; the names are vacuum, "));
}

/// Tsai's formula, with the Coulomb correction, holds for Z > 4.
#[test]
fn the_elements_radiation_lengths_follow_tsais_formula() {
    let names =
        "graphite aluminium silicon argon_gas argon_liquid titanium iron copper tungsten gold lead";
    for element in names.split(' ').map(|name| Material::by_name(name).unwrap()) {
        let z = element.atomic_number();
        let a2 = (z / 137.036).powi(2);
        let coulomb = a2 * (1.0 / (1.0 + a2) + 0.20206 - 0.0369 * a2 + 0.0083 * a2 * a2);
        let sum =
            z * z * ((184.15 / z.cbrt()).ln() - coulomb) + z * (1194.0 / z.cbrt().powi(2)).ln();
        let grams_per_cm2 = 716.408 * element.atomic_mass() / sum;
        assert_close(element.x0(), 10.0 * grams_per_cm2 * G_PER_CM3 / element.mass_density(), 1e-3);
    }
}

#[test]
fn vacuum_is_all_zeros_however_it_is_written() {
    assert_eq!(Material::VACUUM.medium::<f32>(), Medium::default());
    for length in [f32::MAX.into(), f64::MAX, f64::INFINITY] {
        let vacuum = Material::new(length, length, 0.0, 0.0, 0.0, State::Unknown).unwrap();
        assert_eq!(vacuum.medium::<f64>(), Medium::default());
        assert!(vacuum.params().iter().all(|value| value.is_finite()));
    }
    assert_eq!(Material::mix_by_volume(&[(Material::VACUUM, 1.0)]), Ok(Material::VACUUM));
}

#[test]
fn impossible_numbers_are_refused_by_name() {
    let names =
        ["radiation length", "interaction length", "atomic mass", "atomic number", "mass density"];
    for (slot, name) in names.into_iter().enumerate().chain([(6, "state")]) {
        for value in [-1.0, f64::NAN] {
            let mut params = Material::IRON.params();
            params[slot] = value;
            let message = Material::from_params(params).unwrap_err().to_string();
            assert!(message.starts_with(&format!("a material's {name} is {value}, but must be ")));
        }
    }
    let in_electronvolts = Material::IRON.with_excitation_energy(286.0).unwrap_err();
    assert_eq!(
        in_electronvolts.to_string(),
        "a material's mean excitation energy is 286, but must be from 1e-9 to 1e-5 GeV"
    );
    let effect = Material::IRON_WITH_DED.density_effect().unwrap();
    assert!(Material::IRON.with_density_effect(effect).is_ok());
    assert!(Material::IRON.with_density_effect(DensityEffect { x1: -1.0, ..effect }).is_err());
    assert!(Material::IRON.with_density_effect(DensityEffect { c_bar: -4.3, ..effect }).is_err());
    assert!(Material::mix_by_volume(&[]).is_err());
    assert!(Material::mix_by_volume(&[(Material::IRON, 2.0), (Material::AIR, -1.0)]).is_err());
    assert!(Material::mix_by_mass(&[(Material::IRON, 1.0), (Material::VACUUM, 1.0)]).is_err());
}

#[test]
fn carbon_and_hydrogen_by_mass_make_polystyrene() {
    let parts = [(Material::GRAPHITE, 12.011), (Material::HYDROGEN_LIQUID, 1.008)];
    let (mixed, known) = (Material::mix_by_mass(&parts).unwrap(), Material::POLYSTYRENE);
    let squeeze = known.mass_density() / mixed.mass_density();
    assert_close(mixed.x0(), squeeze * known.x0(), 1e-3);
    assert_close(mixed.l0(), squeeze * known.l0(), 2e-3);
    assert_close(squeeze * mixed.electron_density(), known.electron_density(), 1e-4);
    assert_eq!(mixed.state(), State::Unknown);
}

proptest! {
    /// Everything that the formulas take from a mixture is linear in its parts, to rounding.
    #[test]
    fn a_mixture_acts_as_its_parts_in_layers(
        first in 0..Material::TABLE.len(),
        second in 1..Material::TABLE.len(),
        share in 0.0..0.999,
    ) {
        let parts = [(Material::TABLE[first].1, 7.0 * share), (Material::TABLE[second].1, 7.0 * (1.0 - share))];
        let linear = |material: Material| {
            let medium = material.medium::<f64>();
            [medium.inverse_x0, medium.inverse_l0, medium.xi_per_mm, medium.xi_per_mm * medium.excitation_log]
        };
        let mixed = linear(Material::mix_by_volume(&parts).unwrap());
        for i in 0..mixed.len() {
            let layered = share * linear(parts[0].0)[i] + (1.0 - share) * linear(parts[1].0)[i];
            assert_close(mixed[i], layered, 1e-13);
        }
    }
}
