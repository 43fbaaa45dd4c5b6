//! Weights keep every mean and lower the variance.

use navray_core::algebra::norm;
use navray_device::Device;
use navray_optics::model::{Emitter, Facets, Layer, Material, OpticalModel, Spectrum, Surface};
use navray_optics::process::FirstScatter;
use navray_optics::process::alone::{Intersection, Process};
use navray_optics::{
    Beam, Flag, Photon, Rules, Settings, Setup, Simulation, Source, Weighting, builtin,
};

use crate::bulk::shifter;
use crate::finishes::finish;
use crate::support::*;

fn weighted(weighting: Weighting) -> Trial {
    Trial { weighting, ..Trial::of(incident(0.3, 0.0)) }
}

fn score(photon: &Photon<f64>) -> f64 {
    if photon.latest() == Flag::Detected { photon.weight.into() } else { 0.0 }
}

/// Light that flies 100 mm between meetings with a sensor that reflects.
fn in_cavity(weighting: Weighting, surface: [f64; 4]) -> Vec<Photon<f64>> {
    let mut material = Material::new("murky", flat(1.0));
    material.absorption_length = flat(500.0);
    let surfaces = vec![Surface::new("wall", chances(surface))];
    let model = OpticalModel::new(Rules::Chroma, vec![material], surfaces).unwrap();
    let wall = Intersection::new(100.0, normal(), [0, 0]).with_surface(0);
    weighted(weighting).run(&model, &[Process::Propagate { steps: 60 }], &[wall; 60])
}

#[test]
fn the_yield_and_the_times_in_a_cavity_are_those_of_a_geometric_series() {
    let (through, surface) = ((-0.2_f64).exp(), [0.1, 0.3, 0.2, 0.4]);
    let (first, again) = (0.1 * through, 0.6 * through);
    let (total, leg) = (first / (1.0 - again), 100.0 / LIGHT_SPEED);
    for threshold in [f32::INFINITY, 0.5, 0.05, 0.0] {
        let photons = in_cavity(Weighting::UNBIASED.with_threshold(threshold), surface);
        assert_mean(&photons, score, total);
        assert_mean(&photons, |photon| score(photon) * photon.time, total * leg / (1.0 - again));
        let second_moment =
            photons.iter().map(|p| score(p).powi(2)).sum::<f64>() / f64::from(COUNT);
        assert!(threshold > 1.0 || second_moment < 0.6 * total, "{second_moment} for {total}");
    }
    assert_mean(&in_cavity(Weighting::CHROMA_SHORTCUT, surface), score, first);
}

#[test]
fn no_weight_passes_one_among_sensors_that_reflect_well() {
    let photons = in_cavity(Weighting::UNBIASED, [0.1, 0.0, 0.0, 0.9]);
    assert!(photons.iter().all(|photon| photon.weight <= 1.0 + 2.0 * f32::EPSILON));
    let through = (-0.2_f64).exp();
    assert_mean(&photons, score, 0.1 * through / (1.0 - 0.9 * through));
}

#[test]
fn every_outcome_of_a_surface_keeps_its_mean_weight() {
    let model = pair(Rules::Opticks, [1.0, 1.0], Some(chances([0.2, 0.4, 0.1, 0.25]).into()));
    let expected = [
        (Flag::Detected, 0.2),
        (Flag::DiffuseReflection, 0.1),
        (Flag::SpecularReflection, 0.25),
        (Flag::Transmitted, 0.05),
        (Flag::SurfaceAbsorbed, 0.0),
    ];
    assert_flags(&weighted(Weighting::UNBIASED).meet(&model), &expected);

    let layer = Layer::BackPainted { gap_index: flat(1.0), matt: false };
    let mut painted = finish(layer, Facets::Flat, None, 0.5);
    painted.efficiency = flat(0.4);
    let model = pair(Rules::Geant4, [2.5, 1.0], Some(painted.into()));
    let face = reflectance([2.5, 1.0], 0.3, 0.0);
    let lost = (1.0 - face) * 0.5 / (1.0 - 0.5 * face);
    let expected = [(Flag::Detected, 0.4 * lost), (Flag::FresnelReflection, 1.0 - lost)];
    assert_flags(&weighted(Weighting::UNBIASED).meet(&model), &expected);
}

#[test]
fn emitters_always_emit_a_weighted_photon() {
    let mut material = Material::new("cocktail", flat(1.5));
    material.absorption_length = flat(10.0);
    material.components = vec![Emitter::new(flat(10.0), flat(0.3), Spectrum::line(500.0))];
    material.shifters = vec![shifter(10.0, 0.7)];
    let photons = weighted(Weighting::UNBIASED).fly(&lone(Rules::Opticks, material), 1e6);
    assert_flags(&photons, &[(Flag::Reemitted, 0.5), (Flag::BulkAbsorbed, 0.0)]);
}

#[test]
fn a_forced_and_a_forbidden_first_scatter_add_up_to_the_natural_one() {
    let mut material = Material::new("murky", flat(1.0));
    (material.absorption_length, material.scattering_length) = (flat(100.0), flat(400.0));
    let model = lone(Rules::Geant4, material);
    for base in [Weighting::PLAIN, Weighting::UNBIASED] {
        for room in [1e-3, 120.0] {
            let depth: f64 = room / 80.0;
            let (through, stopped) = ((-depth).exp(), -(-depth).exp_m1());
            let forced = weighted(base.with_first_scatter(FirstScatter::Forced)).fly(&model, room);
            assert!(forced.iter().all(|photon| photon.latest() == Flag::Scattered));
            assert_flags(&forced, &[(Flag::Scattered, 0.2 * stopped)]);
            assert_mean(&forced, |p| norm(p.position()), 80.0 - room * through / stopped);
            assert_mean(&forced, |p| p.time * LIGHT_SPEED - norm(p.position()), 0.0);
        }
        let forbidden =
            weighted(base.with_first_scatter(FirstScatter::Forbidden)).fly(&model, 120.0);
        assert_flags(&forbidden, &[(Flag::Scattered, 0.0), (Flag::Torch, (-1.5_f64).exp())]);
    }
}

/// The weight that each of 30,000 photons leaves in the built-in tank's sensors, and when.
fn in_tank(weighting: Weighting, seed: u64) -> Vec<[f64; 2]> {
    let device = Device::cpu(1).unwrap();
    let setup = Setup::<f32>::new(&device, &builtin::tank().into(), Rules::Geant4).unwrap();
    let mut settings = Settings::default();
    (settings.transport.weighting, settings.transport.seed) = (weighting, seed);
    (settings.final_photons, settings.weights) = (true, true);
    let source = Source::beam(Beam::default(), 30_000);
    let results = Simulation::new(&setup, settings).run(source).unwrap();
    let ends = results.final_photons.iter().zip(results.weights);
    ends.map(|(end, weight)| {
        [f64::from(weight) * f64::from(end.latest() == Some(Flag::Detected)), end.time.into()]
    })
    .collect()
}

#[test]
fn weighted_runs_in_a_detector_have_the_plain_yield_and_time_spectrum() {
    let plain = in_tank(Weighting::PLAIN, 1);
    let mut times: Vec<_> = plain.iter().filter(|end| end[0] > 0.0).map(|end| end[1]).collect();
    times.sort_by(f64::total_cmp);
    let first = |choice, seed| in_tank(Weighting::UNBIASED.with_first_scatter(choice), seed);
    let whole = [in_tank(Weighting::UNBIASED, 2)];
    let halves = [first(FirstScatter::Forced, 3), first(FirstScatter::Forbidden, 4)];
    for runs in [&whole[..], &halves] {
        for since in [0.0, 0.5, 0.8, 0.95].map(|share| times[(share * times.len() as f64) as usize])
        {
            let late = |[weight, time]: [f64; 2]| if time >= since { weight } else { 0.0 };
            let excess =
                |&i: &usize| runs.iter().map(|run| late(run[i])).sum::<f64>() - late(plain[i]);
            assert_mean(&(0..plain.len()).collect::<Vec<_>>(), excess, 0.0);
        }
    }
}
