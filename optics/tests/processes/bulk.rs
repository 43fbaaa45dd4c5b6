//! Absorption, scattering and re-emission.

use navray_core::algebra::{cross, dot, norm};
use navray_optics::model::{Curve, Delay, EV_NM, Emitter, Material, Mie, Spectrum};
use navray_optics::process::alone::{Intersection, Process};
use navray_optics::{Flag, Photon, Rules};

use crate::support::*;

fn beam() -> Trial {
    Trial::of(incident(0.3, 0.7))
}

/// The time that a photon spent other than in flight, in a material of index 1.5.
fn delay(photon: &Photon<f64>) -> f64 {
    photon.time - norm(photon.position()) * 1.5 / LIGHT_SPEED
}

/// A shifter whose light is uniform in energy from 2 to 3 eV.
pub fn shifter(length: f64, photons: f64) -> Emitter {
    let spectrum = Spectrum::of_energy_density(&Curve::of_energy([[2.0, 1.0], [3.0, 1.0]]));
    Emitter::new(flat(length), flat(photons), spectrum)
}

fn shifted(shifters: Vec<Emitter>, energy: f64) -> Vec<Photon<f64>> {
    let mut material = Material::new("dye", flat(1.5));
    material.shifters = shifters;
    Trial { wavelength: EV_NM / energy, ..beam() }.fly(&lone(Rules::Geant4, material), 1e6)
}

#[test]
fn absorption_and_scattering_compete_along_an_exponential_path() {
    let mut material = Material::new("murky", flat(1.5));
    (material.absorption_length, material.scattering_length) = (flat(300.0), flat(100.0));
    let photons = beam().fly(&lone(Rules::Geant4, material), 60.0);
    let through = (-60.0 / 75.0_f64).exp();
    let (absorbed, scattered) = (0.25 * (1.0 - through), 0.75 * (1.0 - through));
    assert_flags(&photons, &[(Flag::BulkAbsorbed, absorbed), (Flag::Scattered, scattered)]);
    assert_mean(&photons, |photon| norm(photon.position()), 75.0 * (1.0 - through));
    assert!(photons.iter().all(|photon| delay(photon).abs() < 1e-14));
    let unturned = |photon: &Photon<f64>| photon.wave() == beam().wave && !photon.is_alive();
    assert!(flagged(&photons, Flag::BulkAbsorbed).iter().all(unturned));
}

#[test]
fn a_clear_material_lets_all_light_through_and_a_black_one_none() {
    let mut material = Material::new("clear", flat(1.0));
    assert_flags(&beam().fly(&lone(Rules::Geant4, material.clone()), 1e20), &[(Flag::Torch, 1.0)]);
    material.absorption_length = flat(0.0);
    assert_flags(&beam().fly(&lone(Rules::Geant4, material), 1e-9), &[(Flag::BulkAbsorbed, 1.0)]);
}

#[test]
fn each_leg_is_timed_with_its_own_speed() {
    let legs =
        [Intersection::new(100.0, normal(), [0, 1]), Intersection::new(50.0, normal(), [1, 1])];
    let model = pair(Rules::Geant4, [1.0, 2.0], None);
    let photons =
        Trial::of(incident(0.0, 0.0)).run(&model, &[Process::Propagate { steps: 2 }], &legs);
    let through: Vec<_> =
        photons.iter().filter(|p| p.flags() & Flag::FresnelReflection.bit() == 0).collect();
    assert_mean(&through, |photon| photon.time, (100.0 + 2.0 * 50.0) / LIGHT_SPEED);
}

#[test]
fn rayleigh_scattering_is_a_dipole_about_a_polarisation_off_every_axis() {
    let (before, mut material) = (beam().wave, Material::new("hazy", flat(1.5)));
    material.scattering_length = flat(1.0);
    let model = lone(Rules::Chroma, material);
    let alone =
        beam().run(&model, &[Process::Rayleigh], &[Intersection::new(0.0, normal(), [0, 0])]);
    for photons in [alone, beam().fly(&model, 1e6)] {
        assert_flags(&photons, &[(Flag::Scattered, 1.0)]);
        assert_transverse(&photons);
        // The density of the cosine to the polarisation is 3 (1 - c²) / 4.
        assert_share(&photons, |p| dot(p.direction, before.polarisation) > 0.5, 5.0 / 32.0);
        assert_mean(&photons, |p| dot(p.direction, before.polarisation).powi(2), 0.2);
        assert_mean(&photons, |p| dot(p.direction, before.direction).powi(2), 0.4);
        assert_mean(&photons, |p| dot(p.polarisation, before.polarisation), 0.0);
        let twist = |p: &Photon<f64>| dot(cross(p.direction, before.polarisation), p.polarisation);
        assert!(photons.iter().all(|photon| twist(photon).abs() < 1e-14));
    }
}

#[test]
fn mie_lobes_have_henyey_and_greensteins_moments() {
    let model = lone(Rules::Geant4, Material::new("clear", flat(1.0)));
    for g in [0.0, 1e-9, 0.6, 0.99, -0.4] {
        let photons =
            beam().run(&model, &[Process::Mie(g)], &[Intersection::new(0.0, normal(), [0, 0])]);
        assert_transverse(&photons);
        // The mean of the nth Legendre polynomial is g^n.
        let cos = |photon: &Photon<f64>| dot(photon.direction, beam().wave.direction);
        assert_mean(&photons, cos, g);
        assert_mean(&photons, |photon| 1.5 * cos(photon).powi(2) - 0.5, g * g);
    }
}

#[test]
fn a_material_mixes_both_mie_lobes_with_rayleigh_scattering() {
    let mut material = Material::new("turbid", flat(1.5));
    material.scattering_length = flat(30.0);
    material.mie =
        Some(Mie { length: flat(10.0), forward: 0.9, backward: 0.5, forward_share: 0.8 });
    let photons = beam().fly(&lone(Rules::Geant4, material), 1e6);
    assert_mean(&photons, |photon| norm(photon.position()), 7.5);
    let mean_cos = 0.75 * (0.8 * 0.9 - 0.2 * 0.5);
    assert_mean(&photons, |photon| dot(photon.direction, beam().wave.direction), mean_cos);
}

#[test]
fn a_shifter_emits_only_redder_light_after_its_delay() {
    let mut dye = shifter(10.0, 1.0);
    dye.delay = Delay::Exponential(7.0);
    let photons = shifted(vec![dye], 2.6);
    assert_flags(&photons, &[(Flag::Reemitted, 1.0)]);
    assert_transverse(&photons);
    assert!(photons.iter().all(|photon| photon.wavelength >= EV_NM / 2.6));
    assert_mean(&photons, |photon| EV_NM / photon.wavelength, 2.3);
    assert_share(&photons, |photon| delay(photon) > 7.0, (-1.0_f64).exp());
    assert_share(&photons, |photon| dot(photon.direction, normal()) > 0.5, 0.25);
    assert_mean(&photons, |photon| dot(photon.polarisation, normal()).powi(2), 1.0 / 3.0);
}

#[test]
fn a_shifter_absorbs_only_light_redder_than_all_its_own() {
    for (energy, absorbed) in [(2.0001, 0.0), (2.0, 0.0), (1.9999, 1.0), (1.5, 1.0), (5.0, 0.0)] {
        assert_flags(&shifted(vec![shifter(1.0, 1.0)], energy), &[(Flag::BulkAbsorbed, absorbed)]);
    }
}

#[test]
fn two_shifters_compete_and_each_has_its_own_yield() {
    let red = Emitter::new(flat(30.0), flat(1.6), Spectrum::line(700.0));
    let photons = shifted(vec![shifter(10.0, 0.8), red], 4.0);
    assert_share(&photons, |photon| photon.wavelength == 700.0, 0.25);
    assert_flags(&photons, &[(Flag::Reemitted, 0.75 * 0.8 + 0.25 * 1.6)]);
}

#[test]
fn components_share_the_absorption_and_have_their_own_spectra_and_delays() {
    let spectrum =
        Spectrum::of_cumulative(&Curve::sampled(300.0, 50.0, &[0.0, 0.0, 0.8, 1.0, 1.0]));
    let mut fluor = Emitter::new(flat(40.0), flat(0.6), spectrum);
    fluor.delay = Delay::Cumulative(vec![[0.0, 0.0], [2.0, 0.5], [10.0, 1.0]]);
    let mut material = Material::new("cocktail", flat(1.5));
    material.absorption_length = flat(10.0);
    let inert = Emitter::new(flat(20.0), flat(0.0), None);
    material.components =
        vec![fluor, inert, Emitter::new(flat(40.0), flat(1.0), Spectrum::line(600.0))];
    let photons = beam().fly(&lone(Rules::Chroma, material), 1e6);
    assert_flags(&photons, &[(Flag::Reemitted, 0.25 * 0.6 + 0.25), (Flag::BulkAbsorbed, 0.6)]);

    let (from_fluor, rest): (Vec<_>, Vec<_>) =
        flagged(&photons, Flag::Reemitted).into_iter().partition(|p| p.wavelength < 600.0);
    assert_mean(&from_fluor, |photon| photon.wavelength, 0.8 * 375.0 + 0.2 * 425.0);
    assert_mean(&from_fluor, delay, 0.5 * 1.0 + 0.5 * 6.0);
    assert_mean(&rest, delay, 0.0);
}

#[test]
fn a_shifter_that_takes_up_its_own_light_loses_none_at_the_edge_of_its_spectrum() {
    fn check<R: navray_core::Real>(density: &[[f64; 2]]) {
        let mut material = Material::new("dye", flat(1.5));
        let spectrum = Spectrum::of_energy_density(&Curve::of_energy(density.iter().copied()));
        material.shifters = vec![Emitter::new(flat(1.0), flat(1.0), spectrum)];
        // Each shift divides the distance to the edge by e.
        let far = [Intersection::new(R::of(1e6), navray_core::algebra::cast(normal()), [0, 0])];
        let photons =
            beam().run::<R>(&lone(Rules::Geant4, material), &[Process::ToBoundary; 60], &far);
        assert!(photons.iter().all(|photon| photon.is_alive() && photon.interactions() == 60));
        assert_mean(&photons, |photon| photon.wavelength.to_f64(), EV_NM / 2.1);
    }
    check::<f32>(&[[2.1, 0.0], [2.5, 0.5], [3.2, 0.0]]);
    check::<f32>(&[[1.7, 0.0], [2.1, 0.0], [2.3, 1.0]]);
    check::<f64>(&[[2.1, 1.0], [2.9, 1.0]]);
}

#[test]
fn a_shifters_delay_can_be_fixed() {
    let (mut material, mut dye) = (Material::new("dye", flat(1.5)), shifter(1.0, 1.0));
    dye.delay = Delay::Exponential(7.0);
    material.shifters = vec![dye];
    let mut model = lone(Rules::Geant4, material);
    model.fix_shifter_delays();
    assert!(beam().fly(&model, 1e6).iter().all(|photon| (delay(photon) - 7.0).abs() < 1e-12));
}
