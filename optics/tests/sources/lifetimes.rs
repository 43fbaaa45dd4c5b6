//! Photons that start late, live long, or are trapped.

use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_navigation::Status;
use navray_optics::files::OpticsFile;
use navray_optics::{Flag, PhotonError, PhotonGeometry, Simulation, TransportSettings};
use navray_solids::{LogicalVolume, Placement, Solid, Substance, World};

use super::*;

const INDEX: f64 = 2.0;

/// A lossless bar, 1 mm wide and twice `half` long, in air. It may have a sensor on its far end.
fn bar(half: f64, has_sensor: bool) -> Setup<f32> {
    let mut world = World::default();
    world.substances = ["air", "glass"].map(|name| Substance::new(name, Material::AIR)).into();
    let block = |half: [f64; 3]| Solid::Box { half: half.into() };
    world.volumes = vec![
        LogicalVolume::new("hall", block([9.0, 9.0, half + 9.0]), 0),
        LogicalVolume::new("bar", block([0.5, 0.5, half]), 1),
        LogicalVolume::new("end", block([0.5, 0.5, 1.0]), 1),
    ];
    let mut optics =
        format!("version: 1\nmaterials: {{air: {{RINDEX: 1}}, glass: {{RINDEX: {INDEX}}}}}");
    world.volumes[0].daughters.push(Placement::new("bar", 1, Transform::identity()));
    if has_sensor {
        let frame = Transform { origin: [0.0, 0.0, half + 1.0].into(), ..Transform::identity() };
        world.volumes[0].daughters.push(Placement::new("end", 2, frame));
        optics += "\nsensors: [{volumes: end, efficiency: 1}]";
    }
    let mut geometry = PhotonGeometry::from(world);
    OpticsFile::parse(&optics, "bar").unwrap().apply(&mut geometry).unwrap();
    Setup::new(&Device::cpu(1).unwrap(), &geometry, Rules::Geant4).unwrap()
}

/// It is totally reflected by every face.
fn guided(time: f32) -> OpticksPhoton {
    let row = OpticksPhoton::input([0.1, 0.2, 0.0], [0.8, 0.7, 0.3], [0.0; 3], 420.0);
    OpticksPhoton { time, ..row }
}

fn flight_time(half: f64) -> f64 {
    half * norm(Vector3::new(0.8, 0.7, 0.3)) / 0.3 * INDEX / 299.792_458
}

#[test]
fn a_photon_born_at_a_second_has_the_flight_time_of_one_born_at_zero() {
    let setup = bar(100.0, true);
    let rows = [guided(0.0), guided(1e9)];
    let hits = Simulation::new(&setup, every_output()).run(Source::photons(&rows)).unwrap().hits;
    for (hit, start) in hits.iter().zip([0.0, 1e9]) {
        assert!((hit.time - start - flight_time(100.0)).abs() < 1e-3, "{}", hit.time);
    }
    assert_eq!(hits.len(), 2);
}

#[test]
fn guided_light_is_never_cut_and_the_run_can_be_watched_and_stopped() {
    // Five reflections for each mm, which passes the first test for trapped light.
    let (half, rows) = (220_000.0, [guided(0.0)]);
    let (setup, mut looks) = (bar(half, true), 0);
    let simulation = Simulation::new(&setup, every_output());
    let watch = |_| {
        looks += 1;
        Ok::<_, PhotonError>(())
    };
    let totals = simulation.stream_watched(Source::photons(&rows), watch, |batch| {
        assert!((batch.hits[0].time / flight_time(half) - 1.0).abs() < 1e-2);
        Ok(())
    });
    assert!(totals.unwrap().tally.mean_interactions() > f64::from(1 << 20) && looks > 16);

    let stop = |_| Err(PhotonError::ChainedEvents);
    let stopped = simulation.stream_watched(Source::photons(&rows), stop, |_| panic!("it went on"));
    assert!(matches!(stopped, Err(PhotonError::ChainedEvents)));
}

#[test]
fn trapped_light_ends_with_a_status_and_the_same_bits_in_any_company() {
    let setup = bar(0.5, false);
    let trapped = OpticksPhoton { direction: [0.8, 0.7, 0.75], ..guided(0.0) };
    let rows = [trapped, OpticksPhoton { direction: [0.0, 0.0, 1.0], ..trapped }];
    let results = Simulation::new(&setup, every_output()).run(Source::photons(&rows)).unwrap();
    let tally = results.totals.tally;
    assert_eq!([tally.status(Status::PathLimit), tally.fate(Flag::Missed)], [1, 1]);

    let mut alone = Photons::new(&setup, Source::photons(&rows[..1]), SEED).unwrap();
    let mut settings = every_output().transport;
    for limit in [77, TransportSettings::NO_LIMIT] {
        settings.max_interactions = limit;
        alone.propagate(&setup, &settings).unwrap();
    }
    assert_eq!(alone.download().unwrap()[0], results.final_photons[0]);
    assert_eq!(alone.to_vec().unwrap()[0].restore(SEED).interactions(), 1 << 20);
}
