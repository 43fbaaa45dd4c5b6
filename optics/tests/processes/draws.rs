//! Random numbers, spectra, directions and facets.

use std::f64::consts::FRAC_PI_2;

use navray_core::Random;
use navray_core::algebra::{Vector3, dot, norm};
use navray_optics::Rules;
use navray_optics::model::{Curve, EV_NM, Material, ScintillationComponent, Spectrum};
use navray_optics::process::alone::{Alone, Draw};

use crate::support::*;

/// From a scintillator whose first spectrum is coarse and whose second is a line.
fn draws(draw: Draw<f64>) -> Vec<[f64; 4]> {
    let coarse = Curve::of_energy([[2.0, 0.0], [3.0, 2.0], [3.5, 6.0]]);
    let mut material = Material::new("scintillator", flat(1.5));
    material.scintillation.components =
        [Spectrum::of_energy_density(&coarse), Some(Spectrum::line(128.0))]
            .map(|spectrum| ScintillationComponent { share: 0.5, decay_time: 1.0, spectrum })
            .into();
    Alone::new(&upload(&lone(Rules::Geant4, material)), 7).draw(draw, COUNT).unwrap()
}

fn vectors(draw: Draw<f64>) -> Vec<Vector3<f64>> {
    let vectors: Vec<_> = draws(draw).iter().map(|&[x, y, z, _]| Vector3::new(x, y, z)).collect();
    assert!(vectors.iter().all(|&vector| (norm(vector) - 1.0).abs() < 1e-14));
    vectors
}

#[test]
fn sequences_are_those_of_the_photons() {
    let found = draws(Draw::Sequences { blocks: 3 });
    let mut fifth = Random::new(7, 0, 5);
    assert_eq!(found[15..18], [(); 3].map(|()| fifth.uniform_four::<f64>()));
    assert_mean(&found, |u| u[0] * u[3], 0.25);
}

#[test]
fn gaussians_have_their_moments() {
    let found = draws(Draw::Gaussian { mean: 5.0, sigma: 0.1 });
    assert_mean(&found, |x| x[0], 5.0);
    assert_mean(&found, |x| (x[1] - 5.0).powi(2), 0.01);
    assert_share(&found, |x| (x[0] - 5.0).abs() < 0.1, 0.682_689);
}

#[test]
fn a_spectrum_is_uniform_in_energy_within_each_trapezoid() {
    let found = draws(Draw::Scintillation { material: 0, component: 0 });
    // The trapezoids' areas are 1 and 2.
    for (energy, share) in [(2.0, 0.0), (2.5, 1.0 / 6.0), (3.0, 1.0 / 3.0), (3.25, 2.0 / 3.0)] {
        assert_share(&found, |x| EV_NM / x[0] < energy, share);
    }
}

#[test]
fn each_component_has_its_own_spectrum_or_none() {
    let of = |component| draws(Draw::Scintillation { material: 0, component });
    assert!(of(1).iter().all(|x| x[0] == 128.0));
    assert!(of(2)[0][0].is_nan() && of(77)[0][0].is_nan());
}

#[test]
fn isotropic_directions_favour_no_axis() {
    let found = vectors(Draw::Isotropic);
    for axis in [normal(), s_axis(), Vector3::z()] {
        assert_share(&found, |&v| dot(v, axis) > 0.4, 0.3);
        assert_mean(&found, |&v| dot(v, axis), 0.0);
    }
}

#[test]
fn lambertian_directions_follow_the_cosine_law_about_any_axis() {
    for axis in [normal(), -normal(), Vector3::z(), -Vector3::z(), Vector3::y()] {
        let found = vectors(Draw::Lambertian(axis));
        assert!(found.iter().all(|&v| dot(v, axis) > 0.0));
        assert_share(&found, |&v| dot(v, axis) < 0.5, 0.25);
        assert_mean(&found, |v| v.x, 2.0 / 3.0 * axis.x);
        assert_mean(&found, |v| v.y * v.y, 0.25 * (1.0 + axis.y * axis.y));
    }
}

#[test]
fn unified_facets_have_geant4s_density_of_tilts() {
    for sigma_alpha in [0.01, 0.1, 0.25, 1.0, 12.0] {
        let draw = Draw::FacetOfSigmaAlpha { normal: normal(), direction: normal(), sigma_alpha };
        let density = |x: f64| {
            let alpha = FRAC_PI_2 * x;
            (-0.5 * (alpha / sigma_alpha).powi(2)).exp() * alpha.sin().min(4.0 * sigma_alpha)
        };
        let mean_tilt = FRAC_PI_2 * average(|x| x * density(x)) / average(density);
        assert_mean(&vectors(draw), |&facet| dot(facet, normal()).acos(), mean_tilt);
    }
}

#[test]
fn glisur_facets_point_into_a_ball() {
    for polish in [0.0, 0.75] {
        let found = vectors(Draw::FacetOfPolish { normal: normal(), direction: normal(), polish });
        // The mean cosine towards a uniform ball of radius r at distance 1 is 1 - r²/5.
        assert_mean(&found, |&facet| dot(facet, normal()), 1.0 - (1.0 - polish).powi(2) / 5.0);
    }
}

#[test]
fn only_facets_that_face_the_light_are_drawn() {
    let (normal, direction) = (normal(), incident(1.5, 0.0).direction);
    for draw in [
        Draw::FacetOfSigmaAlpha { normal, direction, sigma_alpha: 0.3 },
        Draw::FacetOfPolish { normal, direction, polish: 0.2 },
    ] {
        assert!(vectors(draw).iter().all(|&facet| dot(facet, direction) > 0.0));
    }
}
