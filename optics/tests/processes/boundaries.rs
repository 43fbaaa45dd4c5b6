//! Bare boundaries, and surfaces of four probabilities.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use navray_core::algebra::{cast, cross, dot};
use navray_optics::model::{Material, OpticalModel, Spectrum};
use navray_optics::process::Polarised;
use navray_optics::process::alone::{Alone, Intersection, Process};
use navray_optics::{Flag, Photon, Rules};

use crate::support::*;

#[test]
fn polarised_hemispheres_reflect_by_fresnels_laws() {
    let twists = [(Polarised::S, 0.0), (Polarised::P, FRAC_PI_2), (Polarised::X, FRAC_PI_4)];
    for (rules, indices) in [(Rules::Geant4, [1.0, 1.5]), (Rules::Chroma, [1.5, 1.33])] {
        for (polarised, twist) in twists {
            let model = pair(rules, indices, None);
            let processes = [Process::Hemisphere(polarised), Process::AtBoundary];
            let photons =
                Trial::of(incident(0.0, 0.0)).run::<f32>(&model, &processes, &[face(&model)]);
            let mean = average(|cos| reflectance(indices, cos.acos(), twist));
            assert_flags(
                &photons,
                &[(Flag::FresnelReflection, mean), (Flag::Transmitted, 1.0 - mean)],
            );
            assert_transverse(&photons);
        }
    }
}

#[test]
fn light_leaves_by_snells_law_with_fresnels_amplitudes() {
    let (indices, angle, twist) = ([1.2, 1.7], 1.1_f64, 0.6_f64);
    let photons = Trial::of(incident(angle, twist)).meet(&pair(Rules::Opticks, indices, None));
    let [s, p] = amplitudes(indices, angle);
    let refracted = (angle.sin() * 1.2 / 1.7).asin();
    // Of the transmitted amplitudes, that of p is larger by 1 / cos(angle - refracted).
    for (flag, to, [s, p]) in [
        (Flag::FresnelReflection, std::f64::consts::PI - angle, [s, p]),
        (Flag::Transmitted, refracted, [(angle - refracted).cos(), 1.0]),
    ] {
        let (photon, expected) =
            (flagged(&photons, flag)[0], incident(to, (p * twist.sin()).atan2(s * twist.cos())));
        assert_parallel(photon.direction, expected.direction);
        assert_parallel(photon.polarisation, expected.polarisation);
    }
}

#[test]
fn brewsters_angle_the_critical_angle_and_normal_incidence() {
    let reflected = |indices, angle, twist, share| {
        let photons = Trial::of(incident(angle, twist)).meet(&pair(Rules::Geant4, indices, None));
        assert_transverse(&photons);
        assert_flags(&photons, &[(Flag::FresnelReflection, share)]);
    };
    reflected([1.0, 1.5], 1.5_f64.atan(), FRAC_PI_2, 0.0);
    reflected([1.5, 1.0], (1.0 / 1.5_f64).asin() + 1e-9, 0.4, 1.0);
    reflected([1.5, 1.5], FRAC_PI_2 - 1e-9, 0.4, 0.0);
    reflected([1.0, 1.5], 0.0, 0.4, 0.04);
    reflected([1.0, 1.5], 1e-4, 0.4, 0.04);
}

#[test]
fn chromas_light_leaves_as_pure_s_or_pure_p() {
    let photons = Trial::of(incident(0.9, 0.5)).meet(&pair(Rules::Chroma, [1.0, 1.5], None));
    let s_share = |photon: &Photon<f64>| dot(photon.polarisation, s_axis()).powi(2);
    assert!(photons.iter().all(|photon| s_share(photon) * (1.0 - s_share(photon)) < 1e-12));
    assert_mean(&photons, s_share, 0.5_f64.cos().powi(2));
}

#[test]
fn a_material_with_no_index_absorbs_and_one_material_is_no_boundary() {
    let materials = vec![Material::new("glass", flat(1.5)), Material::new("steel", None)];
    let outcome = |rules, sides| {
        let model = OpticalModel::new(rules, materials.clone(), Vec::new()).unwrap();
        let face = Intersection::<f64>::new(0.0, normal(), sides);
        Trial::of(incident(0.5, -0.5)).run(&model, &[Process::AtBoundary], &[face])
    };
    for rules in Rules::ALL {
        assert_flags(&outcome(rules, [0, 1]), &[(Flag::SurfaceAbsorbed, 1.0)]);
    }
    assert_flags(&outcome(Rules::Geant4, [1, 0]), &[(Flag::SurfaceAbsorbed, 1.0)]);
    let from_vacuum = reflectance([1.0, 1.5], 0.5, -0.5);
    assert_flags(&outcome(Rules::Opticks, [1, 0]), &[(Flag::FresnelReflection, from_vacuum)]);
    let through = outcome(Rules::Geant4, [0, 0]);
    assert_flags(&through, &[(Flag::Transmitted, 1.0)]);
    assert_parallel(through[0].polarisation, incident(0.5, -0.5).polarisation);
}

#[test]
fn what_four_probabilities_leave_meets_the_bare_boundary() {
    let bare = reflectance([1.0, 1.5], 1.0, 0.3);
    for rules in Rules::ALL {
        for (specular, rest) in [(0.15, 0.25), (0.4, 0.0)] {
            let model = pair(rules, [1.0, 1.5], Some(chances([0.1, 0.2, 0.3, specular]).into()));
            let expected = [
                (Flag::Detected, 0.1),
                (Flag::SurfaceAbsorbed, 0.2),
                (Flag::DiffuseReflection, 0.3),
                (Flag::SpecularReflection, specular),
                (Flag::FresnelReflection, rest * bare),
                (Flag::Transmitted, rest * (1.0 - bare)),
            ];
            assert_flags(&Trial::of(incident(1.0, 0.3)).meet(&model), &expected);
        }
    }
}

#[test]
fn the_state_at_a_boundary_is_seen_from_the_photons_side() {
    let model = pair(Rules::Chroma, [1.25, 1.5], Some(chances([0.125, 0.25, 0.5, 0.0625]).into()));
    let tables = upload::<f64>(&model);
    let both_ways = [0.2, 3.0].map(|angle| photon(incident(angle, 0.0), WAVELENGTH, 0).store());
    let photons = tables.device().upload(&both_ways).unwrap();
    let states = Alone::new(&tables, 0).states(photons.view(), &[face(&model)]).unwrap();
    for (state, indices) in states.iter().zip([[1.25, 1.5], [1.5, 1.25]]) {
        assert_eq!([state.near_index, state.far_index], indices);
        assert_near(state.bulk.slowness, indices[0] / LIGHT_SPEED, 1e-15);
        let found = [state.detect, state.absorb, state.diffuse, state.specular, state.fresnel];
        assert_eq!(found, [0.125, 0.25, 0.5, 0.0625, 0.0625]);
    }
}

#[test]
fn a_mirror_turns_the_polarisation_except_under_chromas_rules() {
    let (trial, after) = (Trial::of(incident(0.7, 0.4)), std::f64::consts::PI - 0.7);
    let mirror = |rules| pair(rules, [1.0, 1.5], Some(chances([0.0, 0.0, 0.0, 1.0]).into()));
    let model = mirror(Rules::Opticks);
    let alone = trial.run(&model, &[Process::SpecularReflection], &[face(&model)]);
    for photon in [alone[0], trial.meet(&model)[0]] {
        assert_parallel(photon.direction, incident(after, 0.0).direction);
        // A conductor reverses the field along its surface, so s changes sign.
        assert_parallel(photon.polarisation, -incident(after, -0.4).polarisation);
    }
    assert_parallel(trial.meet(&mirror(Rules::Chroma))[0].polarisation, trial.wave.polarisation);
}

#[test]
fn diffuse_reflection_follows_the_cosine_law() {
    let trial = Trial::of(incident(0.7, 0.4));
    let paint = |rules| pair(rules, [1.0, 1.5], Some(chances([0.0, 0.5, 0.5, 0.0]).into()));
    let model = paint(Rules::Opticks);
    let alone = trial.run(&model, &[Process::DiffuseReflection], &[face(&model)]);
    let chroma = flagged(&trial.meet(&paint(Rules::Chroma)), Flag::DiffuseReflection);
    for photons in [&alone, &flagged(&trial.meet(&model), Flag::DiffuseReflection), &chroma] {
        assert_transverse(photons);
        assert_mean(photons, |photon| dot(photon.direction, normal()), -2.0 / 3.0);
        assert_mean(photons, |photon| dot(photon.direction, cross(s_axis(), normal())), 0.0);
    }
    // Any polarisation has half of the squared sine along the normal.
    assert_mean(&chroma, |photon| dot(photon.polarisation, normal()).powi(2), 0.25);
}

#[test]
fn grazing_light_leaves_on_the_side_that_its_flag_names() {
    for response in [None, Some(chances([0.0, 0.0, 0.0, 1.0]).into())] {
        let model = pair(Rules::Opticks, [1.5, 1.0], response);
        let tables = upload::<f32>(&model);
        let processes =
            navray_optics::OpticalProcesses::<f32, false>::new(tables.view(), Default::default());
        let mut boundary = navray_optics::Boundary::between(0, 1, cast(normal()));
        boundary.surface = if model.surfaces().is_empty() { navray_optics::NONE } else { 0 };
        for i in -50..200 {
            let mut photon =
                photon::<f32>(incident(FRAC_PI_2 - 2e-9 * f64::from(i), 0.3), WAVELENGTH, 0);
            processes.at_boundary(&mut photon, &boundary, [0.5; 3]);
            assert!(photon.is_alive() && dot(photon.direction, boundary.normal) < 0.0);
        }
    }
}

#[test]
fn a_surface_shifter_emits_a_share_of_what_it_absorbs_to_both_sides() {
    let mut coat = chances([0.0, 0.6, 0.1, 0.1]);
    (coat.reemit, coat.spectrum) = (flat(0.75), Some(Spectrum::line(500.0)));
    let photons =
        Trial::of(incident(0.2, 0.0)).meet(&pair(Rules::Chroma, [1.5, 1.5], Some(coat.into())));
    let expected =
        [(Flag::Reemitted, 0.45), (Flag::SurfaceAbsorbed, 0.15), (Flag::Transmitted, 0.2)];
    assert_flags(&photons, &expected);
    let emitted = flagged(&photons, Flag::Reemitted);
    assert!(emitted.iter().all(|photon| photon.wavelength == 500.0 && photon.time == 0.0));
    assert_share(&emitted, |photon| dot(photon.direction, normal()) > 0.2, 0.4);
}
