//! The light that tracks make.

use std::path::Path;

use navray_core::algebra::dot;
use navray_core::bytemuck::{cast_slice, pod_read_unaligned};
use navray_core::units::NS;
use navray_geometry::material::Material;
use navray_io::npy;
use navray_navigation::interaction::{Straggling, effects, stopping_power};
use navray_navigation::{MaterialEffects, Particle, Start, Status};
use navray_optics::charged::{TrackSettings, Tracker};
use navray_optics::source::{Emission, Genstep};
use navray_optics::{Photon, PhotonGeometry, Rules, Setup};
use navray_solids::{Property, Substance};

use super::scenes::*;
use super::*;

/// α/ħc in 1/(mm eV), from α and ħc in eV mm.
const FRANK_TAMM: f64 = 1.0 / 137.035_999 / 197.326_98e-6;
/// At 2, 3 and 4 eV. It has a peak, so that a slow particle's light has a threshold on each side.
const INDICES: [f64; 3] = [1.30, 1.42, 1.34];

fn index(energy: f64) -> f64 {
    let (side, away) = (if energy < 3.0 { INDICES[0] } else { INDICES[2] }, (energy - 3.0).abs());
    INDICES[1] + (side - INDICES[1]) * away
}

/// Photons for each mm and eV.
fn frank_tamm(beta: f64, energy: f64) -> f64 {
    FRANK_TAMM * (1.0 - (beta * index(energy)).powi(-2)).max(0.0)
}

fn momentum_at(beta: f64) -> f64 {
    MUON * beta / (1.0 - beta * beta).sqrt()
}

fn with_material(material: MaterialEffects) -> TrackSettings {
    let mut settings = TrackSettings::default();
    settings.material = material;
    settings
}

fn primaries() -> TrackSettings {
    let mut settings = TrackSettings::default();
    settings.primaries_only = true;
    settings
}

#[test]
fn the_cerenkov_yield_is_frank_and_tamms_with_poisson_counts() {
    let (world, settings) =
        (block(radiator(INDICES), [10.0; 3]), with_material(MaterialEffects::Off));
    for beta in [0.999, 0.8, 0.75, 0.72, 0.706] {
        let light = shine::<f64>(&world, &settings, &along_z(2000, momentum_at(beta)));
        let per_mm = integral(2.0..4.0, |energy| frank_tamm(beta, energy));
        assert_near(f64::from(light.cerenkov().next().unwrap().2.yields[0]) / per_mm, 1.0, 1e-4);
        assert_mean(light.counts(|_| true), 10.0 * per_mm);
        assert_mean(
            light.counts(|_| true).map(|count| (count - 10.0 * per_mm).powi(2)),
            10.0 * per_mm,
        );
    }
    assert!(shine::<f64>(&world, &settings, &along_z(100, momentum_at(0.704))).gensteps.is_empty());

    let doubly_charged =
        Start::free(0, Vector3::zeros(), 0.0, momentum_at(0.8) * Vector3::z(), 2.0);
    let (_, step, light) =
        shine::<f64>(&world, &settings, &[doubly_charged]).cerenkov().next().unwrap();
    assert_near(
        light.yields[1].into(),
        4.0 * integral(2.0..4.0, |energy| frank_tamm(0.8, energy)),
        1e-3,
    );
    assert_eq!((step.pdg, step.charge), (-13, 2.0));
}

#[test]
fn cerenkov_photons_lie_on_the_cone_with_its_spectrum_and_the_tracks_time() {
    let geometry = PhotonGeometry::from(block(radiator(INDICES), [2000.0; 3]));
    let setup = Setup::<f32>::new(&cpu(), &geometry, Rules::Geant4).unwrap();
    let tracker = Tracker::new(&geometry, &setup, &with_material(MaterialEffects::Off)).unwrap();
    let axis = Vector3::new(0.6, 0.0, 0.8);
    for beta in [0.95, 0.74] {
        let start = Start::free(0, Vector3::zeros(), 3.0 * NS, momentum_at(beta) * axis, -1.0);
        let photons = tracker.run(&[start.cast()], &[], 2).unwrap().photons(&setup, 2).unwrap();
        let photons: Vec<_> =
            photons.to_vec().unwrap().iter().map(|photon| photon.restore(0)).collect();
        let energy = |photon: &Photon<f32>| 1_239.842 / f64::from(photon.wavelength);
        for photon in &photons {
            assert_near(
                dot(photon.direction.cast(), axis),
                1.0 / (beta * index(energy(photon))),
                1e-4,
            );
            assert_near(photon.time, 3.0 + dot(photon.position(), axis) / (beta * NS), 1e-4);
        }
        let moment =
            |power| integral(2.0..4.0, |energy| energy.powi(power) * frank_tamm(beta, energy));
        assert_mean(photons.iter().map(energy), moment(1) / moment(0));
        assert_mean(photons.iter().map(|photon| energy(photon).powi(2)), moment(2) / moment(0));
    }
}

#[test]
fn a_stopping_muon_shines_down_to_the_threshold() {
    let world = block(radiator([1.33, 1.33]), [1000.0; 3]);
    let light = shine::<f32>(&world, &primaries(), &along_z(100, momentum_of(MUON, 0.12)));
    let (water, muon) = (Material::WATER.medium::<f64>(), Particle::muon());
    let expected = integral(0.0..0.12, |kinetic| {
        let qop = 1.0 / momentum_of(MUON, kinetic);
        let per_mm = 2.0 * FRANK_TAMM * (1.0 - (muon.inverse_beta(qop) / 1.33).powi(2)).max(0.0);
        per_mm / stopping_power(&water, &muon, qop)
    });
    assert_mean(light.counts(|_| true), expected);
}

/// The electrons' own electrons add about 2%, which is within the error.
#[test]
fn knock_on_electrons_add_the_light_of_their_spectrum_and_change_no_track() {
    const ELECTRON: f64 = 0.510_998_95e-3;
    let world = block(radiator([1.33, 1.33]), [1000.0; 3]);
    let (water, electron) = (Material::WATER.medium::<f64>(), Particle::from_pdg(11).unwrap());
    let (starts, mut settings) = (along_z(3000, 0.3), primaries());
    settings.path_limit = Some(10.0);
    let alone = shine::<f32>(&world, &settings, &starts);
    settings.primaries_only = false;
    let light = shine::<f32>(&world, &settings, &starts);
    let is_own = |genstep: &&Genstep| matches!(genstep.emission(), Emission::Cerenkov(step, _) if step.pdg == 13);
    assert!(
        light.gensteps.iter().filter(is_own).eq(&alone.gensteps)
            && light.outcomes == alone.outcomes
    );

    // Each electron that passes an energy on its way to rest makes the light of that energy.
    let (beta, gamma) = (0.3 / MUON.hypot(0.3), MUON.hypot(0.3) / MUON);
    let most = 2.0 * ELECTRON * (beta * gamma).powi(2) / (1.0 + 2.0 * gamma * ELECTRON / MUON);
    let expected = integral(0.2e-3..most, |kinetic| {
        let passing = 1.0 / kinetic - 1.0 / most - beta * beta * (most / kinetic).ln() / most;
        let qop = 1.0 / momentum_of(ELECTRON, kinetic);
        let per_mm =
            2.0 * FRANK_TAMM * (1.0 - (electron.inverse_beta(qop) / 1.33).powi(2)).max(0.0);
        let loss = effects(&water, &electron, qop, 1.0).energy_loss;
        10.0 * water.xi_per_mm / (beta * beta) * passing * per_mm / loss
    });
    assert_mean(
        light.counts(|it| matches!(it, Emission::Cerenkov(step, _) if step.pdg == 11)),
        expected,
    );
}

fn scintillator(birks: f64, resolution_scale: f64) -> Substance {
    let mut plastic = Substance::new("plastic", Material::POLYSTYRENE);
    let constants = [
        ("SCINTILLATIONYIELD", 5000.0),
        ("SCINTILLATIONYIELD1", 3.0),
        ("SCINTILLATIONYIELD2", 1.0),
        ("SCINTILLATIONTIMECONSTANT1", 2.0),
        ("SCINTILLATIONTIMECONSTANT2", 15.0),
        ("RESOLUTIONSCALE", resolution_scale),
        ("BIRKSCONSTANT", birks),
    ];
    plastic
        .properties
        .extend(constants.map(|(name, value)| (name.into(), Property::Constant(value))));
    for name in ["SCINTILLATIONCOMPONENT1", "SCINTILLATIONCOMPONENT2"] {
        plastic.properties.insert(name.into(), Property::Table(vec![[2.5e-6, 1.0], [3e-6, 1.0]]));
    }
    plastic
}

#[test]
fn a_stopping_proton_scintillates_by_birkss_law_in_each_component() {
    let (plastic, proton) =
        (Material::POLYSTYRENE.medium::<f64>(), Particle::from_pdg(2212).unwrap());
    let mut settings = TrackSettings::default();
    settings.particle = 2212;
    for birks in [0.0, 0.126] {
        let world = block(scintillator(birks, 1.0), [100.0; 3]);
        let light = shine::<f32>(&world, &settings, &along_z(100, momentum_of(proton.mass, 0.02)));
        assert!(light.outcomes.iter().all(|outcome| outcome.status() == Status::Stopped));
        let visible_mev = integral(0.0..20.0, |mev| {
            let qop = 1.0 / momentum_of(proton.mass, 1e-3 * mev);
            1.0 / (1.0 + birks * 1e3 * stopping_power(&plastic, &proton, qop))
        });
        for (component, decay_time, share) in [(0, 2.0, 0.75), (1, 15.0, 0.25)] {
            let counts = light.counts(|emission| {
                matches!(emission, Emission::Scintillation(_, light) if (light.component, light.decay_time) == (component, decay_time))
            });
            assert_mean(counts, 5000.0 * share * visible_mev);
        }
    }
}

#[test]
fn the_resolution_scale_widens_the_counts_and_landau_gives_them_a_tail() {
    let counts = |scale, material| {
        let world = block(scintillator(0.0, scale), [10.0, 10.0, 2.0]);
        shine::<f32>(&world, &with_material(material), &along_z(1001, 1.0)).counts(|_| true)
    };
    let (mean, deviation) = mean_and_deviation(counts(3.0, MaterialEffects::Mean));
    assert_near(deviation / mean.sqrt(), 3.0, 0.27);

    let mut counts: Vec<_> = counts(1.0, MaterialEffects::Simulated(Straggling::Landau)).collect();
    counts.sort_by(f64::total_cmp);
    let (low, median, high) = (counts[100], counts[500], counts[900]);
    assert!(median < mean && high - median > 2.5 * (median - low), "{low} {median} {high}");
}

#[test]
fn light_that_cannot_be_made_is_reported() {
    let mut plastic = scintillator(0.0, 1.0);
    plastic.properties.remove("SCINTILLATIONCOMPONENT1");
    plastic.properties.insert("RINDEX".into(), Property::Table(vec![[3e-6, 1.5]]));
    let geometry = PhotonGeometry::from(block(plastic, [1.0; 3]));
    let setup = Setup::<f32>::new(&cpu(), &geometry, Rules::Geant4).unwrap();
    let tracker = Tracker::new(&geometry, &setup, &TrackSettings::default()).unwrap();
    let [index, spectrum] = tracker.warnings() else { panic!("{:?}", tracker.warnings()) };
    assert!(index.contains("RINDEX") && spectrum.contains("no spectrum"));
}

/// Geant4's muon has secondaries too, so only the light of its own steps is compared.
#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_muon_in_water_has_geant4s_photons_per_mm() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/optics");
    assert!(folder.is_dir(), "there is no {}", folder.display());
    let rows = npy::read::<f32>(folder.join("gen_muon_water_sphere.gensteps.npy")).unwrap().values;
    let gensteps = rows.chunks(24).map(|row| pod_read_unaligned::<Genstep>(cast_slice(row)));
    let gensteps = gensteps.filter(|genstep| genstep.track == 1).collect();
    let geant4 = Light::<f32> { gensteps, outcomes: Vec::new() };

    let world =
        navray_solids::gdml::read(folder.join("geometry/water_sphere_400pmt.gdml")).unwrap();
    let momentum = momentum_of(MUON, 2.0) * Vector3::new(0.1, 0.0, 1.0) / 1.01_f64.sqrt();
    let muon = Start::free(1, Vector3::new(100.0, 50.0, -2200.0), 0.0, momentum, -1.0);
    let ours = shine::<f32>(&world, &primaries(), &[muon]);

    let measure = |light: &Light<f32>| {
        let (mut photons, mut expected, mut length) = (0.0, 0.0, 0.0);
        for (genstep, step, light) in
            light.cerenkov().filter(|(genstep, ..)| genstep.middle().z < 2000.0)
        {
            photons += f64::from(genstep.photons);
            expected += f64::from(step.length * (light.yields[0] + light.yields[1]) / 2.0);
            length += f64::from(step.length);
        }
        println!(
            "{:.3} photons/mm drawn and {:.3} expected, over {length:.0} mm",
            photons / length,
            expected / length
        );
        [photons / length, expected / length]
    };
    let (ours, geant4) = (measure(&ours), measure(&geant4));
    // Each has 250,000 photons, so their ratio is uncertain by 0.3%.
    assert_near(ours[0] / geant4[0], 1.0, 0.01);
    assert_near(ours[1] / geant4[1], 1.0, 0.002);
}
