//! Geant4's surfaces.

use std::f64::consts::PI;

use navray_core::algebra::dot;
use navray_optics::model::{Facets, Finish, Layer, Lobes, Reflectivity};
use navray_optics::{Flag, Photon, Rules};

use crate::support::*;

pub fn finish(layer: Layer, facets: Facets, lobes: Option<[f64; 3]>, reflectivity: f64) -> Finish {
    let mut finish = Finish::default();
    (finish.layer, finish.facets) = (layer, facets);
    finish.lobes = lobes.map(|lobes| lobes.map(flat)).map(|[spike, lobe, backscatter]| Lobes {
        spike,
        lobe,
        backscatter,
    });
    finish.reflectivity = Reflectivity::Given(flat(reflectivity));
    finish
}

fn meet(finish: Finish, indices: [f64; 2], angle: f64, twist: f64) -> Vec<Photon<f64>> {
    let model = pair(Rules::Geant4, indices, Some(finish.into()));
    let photons = Trial::of(incident(angle, twist)).meet(&model);
    for photon in photons.iter().filter(|photon| photon.is_alive()) {
        assert_eq!(dot(photon.direction, normal()) > 0.0, photon.latest() == Flag::Transmitted);
        assert_eq!(photon.interactions(), 1);
    }
    photons
}

fn goes(photon: &Photon<f64>, angle: f64) -> bool {
    dot(photon.direction, incident(angle, 0.0).direction) > 1.0 - 1e-12
}

#[test]
fn only_light_that_is_neither_reflected_nor_transmitted_is_detected() {
    let bare = reflectance([1.5, 1.0], 0.6, 0.5);
    for (layer, facets, lobes, flag, share) in [
        (Layer::Dielectric, Facets::Flat, None, Flag::FresnelReflection, 0.5 * bare),
        (Layer::Dielectric, Facets::Polish(1.0), None, Flag::FresnelReflection, 0.5 * bare),
        (Layer::Opaque, Facets::Flat, None, Flag::SpecularReflection, 0.5),
        (Layer::Opaque, Facets::Flat, Some([0.0; 3]), Flag::DiffuseReflection, 0.5),
        (Layer::Opaque, Facets::Polish(0.5), None, Flag::DiffuseReflection, 0.5),
    ] {
        let mut finish = finish(layer, facets, lobes, 0.5);
        (finish.transmittance, finish.efficiency) = (flat(0.3), flat(0.25));
        let photons = meet(finish, [1.5, 1.0], 0.6, 0.5);
        assert_flags(
            &photons,
            &[(flag, share), (Flag::Detected, 0.05), (Flag::SurfaceAbsorbed, 0.15)],
        );
        assert_share(&photons, |photon| photon.is_alive() && goes(photon, 0.6), 0.3);
    }
}

#[test]
fn the_unified_model_has_a_spike_a_lobe_backscatter_and_a_lambertian_rest() {
    // Beyond the critical angle a dielectric reflects all light, as a metal does.
    for layer in [Layer::Opaque, Layer::Dielectric] {
        let finish = finish(layer, Facets::SigmaAlpha(0.005), Some([0.2, 0.4, 0.1]), 1.0);
        let photons = meet(finish, [2.0, 1.0], 0.8, 0.5);
        assert_flags(&photons, &[(Flag::SpecularReflection, 0.2), (Flag::DiffuseReflection, 0.8)]);
        assert_share(&photons, |photon| goes(photon, PI - 0.8), 0.2);
        assert_share(&photons, |photon| goes(photon, PI + 0.8), 0.1);
        let mean_cos = -0.7 * 0.8_f64.cos() - 0.3 * 2.0 / 3.0;
        assert_mean(&photons, |photon| dot(photon.direction, normal()), mean_cos);
        assert_transverse(&photons);
    }
}

#[test]
fn a_narrow_lobe_is_twice_as_wide_as_the_facets() {
    let finish = finish(Layer::Opaque, Facets::SigmaAlpha(0.01), Some([0.0, 1.0, 0.0]), 1.0);
    let photons = meet(finish, [1.0, 1.0], 0.0, 0.0);
    assert_mean(&photons, |photon| dot(photon.direction, s_axis()).powi(2), 0.02 * 0.02);
}

#[test]
fn rough_faces_between_equal_indices_change_nothing() {
    let photons =
        meet(finish(Layer::Dielectric, Facets::Polish(0.1), None, 1.0), [1.4; 2], 1.2, 0.5);
    assert!(photons.iter().all(|photon| goes(photon, 1.2)));
}

#[test]
fn a_mirror_behind_a_flat_gap_sums_its_reflections() {
    let layer = Layer::BackPainted { gap_index: flat(1.0), matt: false };
    let photons = meet(finish(layer, Facets::Flat, None, 0.8), [1.6, 3.0], 0.55, 0.0);
    let face = reflectance([1.6, 1.0], 0.55, 0.0);
    let back = face + (1.0 - face).powi(2) * 0.8 / (1.0 - 0.8 * face);
    assert_flags(&photons, &[(Flag::FresnelReflection, back), (Flag::SurfaceAbsorbed, 1.0 - back)]);
    assert!(photons.iter().all(|photon| !photon.is_alive() || goes(photon, PI - 0.55)));
    let refracted = (1.6 * 0.55_f64.sin()).asin();
    assert!(flagged(&photons, Flag::SurfaceAbsorbed).iter().all(|photon| goes(photon, refracted)));
}

#[test]
fn matt_paint_behind_a_matched_gap_is_lambertian() {
    let layer = Layer::BackPainted { gap_index: flat(1.5), matt: true };
    let photons = meet(finish(layer, Facets::Flat, None, 0.9), [1.5, 1.0], 0.9, 0.0);
    assert_mean(
        &photons,
        |p| f64::from(p.is_alive()) * dot(p.direction, normal()),
        -0.9 * 2.0 / 3.0,
    );
}

#[test]
fn a_metal_reflects_by_its_complex_index() {
    let (n, k, near) = (0.6_f64, 2.2_f64, 1.33_f64);
    let mut metal = finish(Layer::Opaque, Facets::Flat, None, 1.0);
    metal.reflectivity = Reflectivity::Complex { real: flat(n), imaginary: flat(k) };
    let reflected = |angle, twist, share| {
        let photons = meet(metal.clone(), [near, 1.0], angle, twist);
        assert_flags(
            &photons,
            &[(Flag::SpecularReflection, share), (Flag::SurfaceAbsorbed, 1.0 - share)],
        );
    };
    reflected(0.0, 0.3, ((n - near).powi(2) + k * k) / ((n + near).powi(2) + k * k));

    // At 45°, with a + ib the root of the squared index less near²/2, and Abelès's Rp = Rs².
    let (re, cos) = (n * n - k * k - 0.5 * near * near, near * 0.5_f64.sqrt());
    let size = re.hypot(2.0 * n * k);
    let a = (0.5 * (size + re)).sqrt();
    let s = (size - 2.0 * a * cos + cos * cos) / (size + 2.0 * a * cos + cos * cos);
    reflected(PI / 4.0, 0.0, s);
    reflected(PI / 4.0, PI / 2.0, s * s);
}

#[test]
fn bumps_make_some_reflections_in_the_denser_material_lambertian() {
    let mut bumpy = Finish::default();
    bumpy.roughness = 20e-6;
    let phase = 4.0 * PI * 20.0 * 1.5 * 0.9_f64.cos() / WAVELENGTH;
    let kept = (-phase * phase).exp();
    let photons = meet(bumpy.clone(), [1.5, 1.0], 0.9, 0.0);
    assert_flags(
        &photons,
        &[(Flag::FresnelReflection, kept), (Flag::DiffuseReflection, 1.0 - kept)],
    );
    assert_flags(&meet(bumpy, [1.0, 1.5], 0.9, 0.0), &[(Flag::DiffuseReflection, 0.0)]);
}
