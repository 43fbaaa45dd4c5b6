//! Cerenkov and scintillation light, against their closed forms.

use navray_core::Random;
use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_navigation::Status;
use navray_optics::Flag;
use navray_optics::model::EV_NM;
use navray_optics::source::cerenkov_photon;
use navray_solids::{LogicalVolume, Placement, Property, Solid, Substance, World};

use super::*;

/// The energies of three flat spectra, in eV.
const BANDS: [[f64; 2]; 3] = [[2.0, 2.4], [2.6, 3.0], [3.2, 4.0]];
const DECAY_TIMES: [f32; 3] = [2.0, 15.0, 200.0];

/// A scintillator of index 1.6 within 10 mm of the origin, in a medium of index 1.25 within 100 mm.
fn two_media() -> Setup<f64> {
    let flat = |[low, high]: [f64; 2], value| {
        Property::Table(vec![[low * 1e-6, value], [high * 1e-6, value]])
    };
    let mut world = World::default();
    for (name, index, half) in [("inner", 1.6, 10.0), ("outer", 1.25, 100.0)] {
        let mut substance = Substance::new(name, Material::WATER);
        substance.properties.insert("RINDEX".into(), flat([1.0, 6.0], index));
        let solid = Solid::Box { half: Vector3::repeat(half) };
        world.volumes.push(LogicalVolume::new(name, solid, world.substances.len()));
        world.substances.push(substance);
    }
    for (k, band) in (1..).zip(BANDS) {
        let properties = &mut world.substances[0].properties;
        properties.insert(format!("SCINTILLATIONCOMPONENT{k}"), flat(band, 1.0));
        let decay_time = Property::Constant(DECAY_TIMES[k - 1].into());
        properties.insert(format!("SCINTILLATIONTIMECONSTANT{k}"), decay_time);
    }
    world.volumes[1].daughters.push(Placement::new("inner", 0, Transform::identity()));
    world.top = 1;
    Setup::new(&Device::cpu(1).unwrap(), &world.into(), Rules::Geant4).unwrap()
}

fn cerenkov(
    step: ChargedStep,
    light: CerenkovLight,
    index: impl Fn(f64) -> f64,
) -> Vec<Photon<f64>> {
    let genstep = Genstep::cerenkov(1, [0.0; 3], 5.0, step, light);
    let photon =
        |item| cerenkov_photon(&genstep, &step, &light, &index, Random::new(SEED, 0, item));
    (0..5000).map(photon).collect()
}

#[test]
fn each_cone_has_the_angle_of_the_material_at_the_middle_of_its_step() {
    // Both steps begin in the other material.
    let steps = [(-12.0, 16.0), (8.0, 16.0)].map(|(z, length)| {
        Genstep::cerenkov(2000, [0.0, 0.0, z], 0.0, step([0.0, 0.0, length]), cerenkov_light())
    });
    let photons = born(&two_media(), Source::gensteps(&steps));
    for (cone, index) in photons.chunks(2000).zip([1.6, 1.25]) {
        assert_uniform(cone.iter().map(|photon| turns(photon.direction)), 0.0, 1.0);
        assert_uniform(cone.iter().map(|photon| 1.0 / photon.wavelength), 1.0 / 600.0, 1.0 / 300.0);
        for photon in cone {
            assert_transverse(photon);
            assert_eq!(photon.latest(), Flag::Cerenkov);
            assert!((photon.direction.z - 1.0 / index).abs() < 1e-9);
            assert!(photon.direction.cross(&photon.polarisation).z.abs() < 1e-9);
        }
    }
}

#[test]
fn cerenkov_energies_follow_frank_and_tamm_above_the_threshold() {
    // With e = 600 nm / wavelength, from 1 to 2, this index gives sin²θ = 0.8 (e - 1.5).
    let index = |wavelength: f64| 1.0 / (1.0 - 0.8 * (600.0 / wavelength - 1.5)).sqrt();
    let photons = cerenkov(step([0.0, 0.0, 1.0]), cerenkov_light(), index);
    let energies = photons.iter().map(|photon| 600.0 / photon.wavelength);
    assert_follows(energies, |energy| 4.0 * (energy - 1.5) * (energy - 1.5).abs());
}

#[test]
fn a_step_just_above_the_threshold_shines_and_one_below_is_soon_given_up() {
    // Only the top 2% of the energies shine.
    let index = |wavelength: f64| 1.0 / (1.0 - 0.5 * (600.0 / wavelength - 1.98)).sqrt();
    let light = CerenkovLight { widest_sin_squared: 0.01, ..cerenkov_light() };
    let photons = cerenkov(step([0.0, 0.0, 1.0]), light, index);
    assert!(photons.iter().all(Photon::is_alive));
    let energies = photons.iter().map(|photon| 600.0 / photon.wavelength);
    assert_follows(energies, |energy| ((energy - 1.98) / 0.02).powi(2));

    let looks = std::cell::Cell::new(0);
    let vacuum = |_| {
        looks.update(|looks| looks + 1);
        1.0
    };
    let photons = cerenkov(step([0.0, 0.0, 1.0]), light, vacuum);
    assert!(!photons.iter().any(Photon::is_alive) && looks.get() < 200 * photons.len());
}

#[test]
fn cerenkov_places_follow_the_yield_and_times_the_speed() {
    type Cdf = fn(f64) -> f64;
    let profiles: [([f32; 2], Cdf); 5] = [
        ([3.0, 3.0], |x| x),
        ([1.0, 3.0], |x| (x + x * x) / 2.0),
        ([2.0, -2.0], |x| 1.0 - (1.0 - 2.0 * x) * (1.0 - 2.0 * x).abs()),
        ([-1.0, 1.0], |x| (2.0 * x - 1.0) * (2.0 * x - 1.0).abs()),
        ([0.0, 0.0], |x| x),
    ];
    for (yields, cdf) in profiles {
        // The path is curved, so it is longer than its chord.
        let slowing = ChargedStep { length: 10.0, speed: 280.0, ..step([0.0, 8.0, 0.0]) };
        let light = CerenkovLight { yields, end_speed: 240.0, ..cerenkov_light() };
        let photons = cerenkov(slowing, light, |_| 1.5);
        assert_follows(photons.iter().map(|photon| photon.position().y / 8.0), cdf);
        for photon in photons {
            let share = photon.position().y / 8.0;
            assert!((photon.time - 5.0 - 10.0 * share / (280.0 - 20.0 * share)).abs() < 1e-12);
        }
    }
}

#[test]
fn each_scintillation_component_has_its_own_share_spectrum_and_decay_time() {
    let counts = [3000, 2000, 1000];
    let steps = [0, 1, 2].map(|k| {
        let (slow, light) = (
            ChargedStep { speed: 0.5, ..step([4.0, 0.0, 0.0]) },
            ScintillationLight::new(k as u32, DECAY_TIMES[k]),
        );
        Genstep::scintillation(counts[k], [0.0; 3], 1.0, slow, light)
    });
    let photons = born(&two_media(), Source::gensteps(&steps));
    photons.iter().for_each(assert_transverse);
    assert_uniform(photons.iter().map(|photon| photon.position().x), 0.0, 4.0);
    assert_uniform(photons.iter().map(|photon| photon.direction.z), -1.0, 1.0);
    assert_uniform(photons.iter().map(|photon| turns(photon.direction)), 0.0, 1.0);
    assert_uniform(photons.iter().map(|photon| photon.polarisation.z), -1.0, 1.0);
    for (k, [low, high]) in BANDS.into_iter().enumerate() {
        let energy = |photon: &&Photon<f64>| EV_NM / photon.wavelength;
        let own = || photons.iter().filter(|photon| (low..=high).contains(&energy(photon)));
        assert_eq!(own().count(), counts[k] as usize);
        assert_uniform(own().map(|photon| energy(&photon)), low, high);
        let delays = own().map(|photon| photon.time - 1.0 - photon.position().x / 0.5);
        assert_follows(delays, |delay| 1.0 - (-delay / f64::from(DECAY_TIMES[k])).exp());
    }
}

#[test]
fn a_neutral_particle_scintillates_at_its_end_and_one_at_rest_at_once() {
    let neutral = ChargedStep { charge: 0.0, speed: 2.0, ..step([4.0, 0.0, 0.0]) };
    let at_rest = ChargedStep { speed: 0.0, ..step([0.0; 3]) };
    let prompt = ScintillationLight::new(0, 0.0);
    let steps =
        [neutral, at_rest].map(|step| Genstep::scintillation(1, [0.0; 3], 1.0, step, prompt));
    let photons = born(&two_media(), Source::gensteps(&steps));
    let starts: Vec<_> = photons.iter().map(|photon| (photon.position().x, photon.time)).collect();
    assert_eq!(starts, [(4.0, 3.0), (0.0, 1.0)]);
}

#[test]
fn a_bad_genstep_gives_aborted_photons_and_the_batch_goes_on() {
    let (forward, light) = (step([0.0, 0.0, 1.0]), cerenkov_light());
    let glow = |z, light| Genstep::scintillation(2, [0.0, 0.0, z], 0.0, forward, light);
    let mut unknown = glow(0.0, ScintillationLight::new(0, 1.0));
    unknown.kind = 19;
    let slow = CerenkovLight { inverse_beta: 1.7, ..light };
    let cases = [
        (unknown, Status::BadStart),
        (Genstep::cerenkov(2, [0.0; 3], 0.0, forward, slow), Status::BadStart),
        (Genstep::cerenkov(2, [0.0; 3], 0.0, step([0.0; 3]), light), Status::BadStart),
        (Genstep::cerenkov(2, [f32::NAN; 3], 0.0, forward, light), Status::BadStart),
        (Genstep::cerenkov(2, [500.0; 3], 0.0, forward, light), Status::OutsideWorld),
        (glow(50.0, ScintillationLight::new(0, 1.0)), Status::BadStart),
        (glow(0.0, ScintillationLight::new(3, 1.0)), Status::BadStart),
        (glow(0.0, ScintillationLight::new(0, -1.0)), Status::BadStart),
        (glow(0.0, ScintillationLight::new(0, 1.0)), Status::Alive),
    ];
    let photons = born(&two_media(), Source::gensteps(&cases.map(|case| case.0)));
    assert_eq!(photons.len(), 2 * cases.len());
    for (index, photon) in photons.iter().enumerate() {
        assert_eq!(photon.status(), cases[index / 2].1, "genstep {}", index / 2);
        assert_eq!(photon.latest() == Flag::Aborted, !photon.is_alive());
    }
}

/// As Opticks and Simphony write one, with nothing to say how its component counts.
fn foreign_step(component: u32, decay_time: f32) -> Genstep {
    let light = ScintillationLight::new(component, decay_time);
    let mut genstep = Genstep::scintillation(20, [0.0; 3], 0.0, step([1.0, 0.0, 0.0]), light);
    navray_core::bytemuck::cast_mut::<_, [[u32; 4]; 6]>(&mut genstep)[4][1] = 0;
    genstep
}

#[test]
fn the_decay_time_tells_whether_components_count_from_zero_or_from_one() {
    let setup = two_media();
    let bands = |steps: &[Genstep]| -> Vec<usize> {
        let photons = born(&setup, Source::gensteps(steps));
        let band =
            |photon: &Photon<f64>| BANDS.iter().position(|it| EV_NM / photon.wavelength <= it[1]);
        let mut bands: Vec<_> = photons.iter().map(|photon| band(photon).unwrap()).collect();
        bands.dedup();
        bands
    };
    for (k, decay_time) in DECAY_TIMES.into_iter().enumerate() {
        for first in [0, 1] {
            assert_eq!(bands(&[foreign_step(k as u32 + first, decay_time)]), [k]);
        }
    }
    // A component 0 among them tells too.
    assert_eq!(bands(&[foreign_step(1, 7.0), foreign_step(0, 7.0)]), [1, 0]);

    for unclear in [foreign_step(1, 7.0), foreign_step(3, 7.0)] {
        let steps = [foreign_step(1, 2.0), Genstep::default(), unclear];
        let on_device = setup.device().upload(&steps).unwrap();
        for photons in [
            Photons::new(&setup, Source::gensteps(&steps), SEED),
            Photons::from_device_gensteps(&setup, on_device.view(), navray_core::View::EMPTY, SEED),
        ] {
            assert!(matches!(photons, Err(navray_optics::PhotonError::Component { genstep: 2 })));
        }
    }
}

#[test]
fn photons_inherit_the_weight_of_their_genstep() {
    for (given, weight) in [(0.0, Some(1.0)), (2.5, Some(2.5)), (-1.0, None), (f32::NAN, None)] {
        let step = ChargedStep { weight: given, ..step([1.0, 0.0, 0.0]) };
        let torch = Torch { weight: given, ..Torch::new(TorchShape::Point, 0.0, 400.0) };
        let steps = [
            Genstep::torch(1, [0.0; 3], 0.0, torch),
            Genstep::cerenkov(1, [0.0; 3], 0.0, step, cerenkov_light()),
            Genstep::scintillation(1, [0.0; 3], 0.0, step, ScintillationLight::new(0, 1.0)),
        ];
        let photons = born(&two_media(), Source::gensteps(&steps));
        let found: Vec<_> = photons.iter().map(|it| it.is_alive().then_some(it.weight)).collect();
        assert_eq!(found, [weight; 3]);
    }
}
