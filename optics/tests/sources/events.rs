//! Results depend on the seed, the event and the place in it, and on nothing else.

use std::num::NonZeroU32;

use navray_core::View;
use navray_navigation::Status;
use navray_optics::{Flag, PhotonError, Results, Simulation};

use super::*;

fn run<R: Real>(setup: &Setup<R>, source: Source<'_>) -> Results {
    Simulation::new(setup, every_output()).run(source).unwrap()
}

fn unnumbered(photons: &[OpticksPhoton]) -> Vec<u8> {
    let mut photons = photons.to_vec();
    photons.iter_mut().for_each(|photon| photon.set_index(0));
    bytes(&photons).to_vec()
}

#[track_caller]
fn assert_same(found: &Results, wanted: &Results) {
    assert!(bytes(&found.final_photons) == bytes(&wanted.final_photons));
    assert!(bytes(&found.points) == bytes(&wanted.points));
    assert!(found.hits == wanted.hits && found.weights == wanted.weights);
    assert!(found.histories == wanted.histories);
    assert_eq!(found.totals, wanted.totals);
}

#[test]
fn every_device_and_batch_size_gives_the_same_bytes() {
    fn check<R: Real>() {
        let wanted = run(&tank::<R>(), mixed_source());
        assert!(wanted.hits.len() > 50);
        for device in Device::all_for_test() {
            let (setup, mut settings) = (tank_on::<R>(&device), every_output());
            for size in [0, 29, 1000] {
                settings.batch_size = NonZeroU32::new(size);
                assert_same(
                    &Simulation::new(&setup, settings).run(mixed_source()).unwrap(),
                    &wanted,
                );
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn an_event_does_not_depend_on_its_company() {
    let setup = tank::<f32>();
    let alone =
        |event| run(&setup, Source::gensteps(mixed_gensteps()).in_event(event)).final_photons;
    let (together, own) = (run(&setup, mixed_source()).final_photons, alone(1));
    assert!(unnumbered(&together[300..][..own.len()]) == unnumbered(&own));
    assert!(unnumbered(&alone(2)) != unnumbered(&own));
}

#[test]
fn events_may_be_interleaved() {
    let (setup, rows) = (tank::<f32>(), mixed_photons());
    let events: Vec<u32> = (0..rows.len() as u32).map(|row| 9 - row % 3).collect();
    let all = run(&setup, Source::photons(&rows).with_events(&events).unwrap());
    let second =
        |photons: &[OpticksPhoton]| photons[1..].iter().step_by(3).copied().collect::<Vec<_>>();
    let alone = run(&setup, Source::photons(second(&rows)).in_event(8));
    assert!(unnumbered(&second(&all.final_photons)) == unnumbered(&alone.final_photons));
    assert!(!all.hits.is_empty());
    for hit in all.hits {
        let row = hit.photon.index();
        assert_eq!((hit.event, hit.index_in_event), (events[row as usize], row / 3));
    }
    let error = Source::photons(&rows).with_events(&events[1..]).unwrap_err();
    assert_eq!(error.to_string(), "there are 299 event numbers for 300 photons; give one for each");
}

#[test]
fn hits_and_totals_are_those_of_the_final_photons() {
    let setup = tank::<f32>();
    // Nearly all photons have the second mask, which overflows the first capacity for hits.
    for flag in [Flag::Detected, Flag::Transmitted] {
        let mut settings = every_output();
        settings.hits = Some(Filter::WithFlags(flag.bit()));
        let results = Simulation::new(&setup, settings).run(mixed_source()).unwrap();
        let (photons, tally) = (&results.final_photons, &results.totals.tally);
        let wanted: Vec<_> = photons.iter().filter(|it| it.flags & flag.bit() != 0).collect();
        assert_eq!(results.hits.iter().map(|hit| &hit.photon).collect::<Vec<_>>(), wanted);
        assert_eq!(results.totals.hits, wanted.len() as u64);
        for fate in Flag::ALL {
            let count = photons.iter().filter(|photon| photon.latest() == Some(fate)).count();
            assert_eq!(tally.fate(fate), count as u64);
        }
        assert_eq!(tally.detected_weight(), tally.fate(Flag::Detected) as f64);
        assert_eq!(tally.first_fault(), Some((7, Status::BadStart)));
        assert_eq!(results.totals.histories.photons(), 1000);
    }
}

#[test]
fn some_rows_of_a_source_are_those_of_the_whole_run() {
    let setup = tank::<f32>();
    let whole = run(&setup, mixed_source());
    for (start, end) in [(0, 10), (250, 700), (2000, 2100)] {
        let part = run(&setup, mixed_source().only(start as u64..end as u64));
        assert!(bytes(&part.final_photons) == bytes(&whole.final_photons[start..end]));
        assert!(bytes(&part.points) == bytes(&whole.points[4 * start..4 * end]));
    }
    assert!(run(&setup, mixed_source().only(1 << 40..1 << 41)).final_photons.is_empty());
}

#[test]
fn a_replay_has_the_points_of_the_whole_run() {
    let (setup, mut settings) = (tank::<f32>(), every_output());
    settings.points_per_photon = 64;
    let simulation = Simulation::new(&setup, settings);
    let whole = simulation.run(mixed_source()).unwrap();
    for row in [0, 340, 500, whole.hits[40].photon.index()] {
        let points = simulation.replay(mixed_source(), row).unwrap();
        let found: Vec<_> =
            points.iter().map(|point| OpticksPhoton::new(&point.photon, row)).collect();
        let recorded = &whole.points[64 * row as usize..][..64];
        assert!(bytes(&found) == bytes(&recorded[..found.len()]));
        assert_eq!(recorded[found.len()].latest(), None);
        assert_eq!(points[0].volume.as_deref(), Some("scintillator"));
    }
    let error = simulation.replay(Source::beam(Beam::default(), 3), 3).unwrap_err();
    assert_eq!(error.to_string(), "there is no photon 3: the rows of the source are 0..3");
}

#[test]
fn gensteps_on_a_device_give_the_photons_that_they_give_from_the_host() {
    let gensteps = mixed_gensteps().repeat(3);
    let events: Vec<u32> = (0..gensteps.len() as u32).map(|step| 4 + step / 5 * 2).collect();
    let from_host = |source| Photons::new(&tank::<f32>(), source, SEED).unwrap().to_vec().unwrap();
    for device in Device::all_for_test() {
        let (setup, steps) = (tank_on::<f32>(&device), device.upload(&gensteps).unwrap());
        let from_device = |events: &[u32]| {
            let events = device.upload(events).unwrap();
            Photons::from_device_gensteps(&setup, steps.view(), events.view(), SEED)?.to_vec()
        };
        let wanted = from_host(Source::gensteps(&gensteps).with_events(&events).unwrap());
        assert!(bytes(&from_device(&events).unwrap()) == bytes(&wanted));
        assert!(
            bytes(&from_device(&[]).unwrap()) == bytes(&from_host(Source::gensteps(&gensteps)))
        );

        let mut falling = events.clone();
        falling[30] = 0;
        assert!(matches!(from_device(&falling), Err(PhotonError::EventOrder { genstep: 30 })));
        assert!(matches!(from_device(&[1]), Err(PhotonError::EventCount { .. })));
        let none = Photons::from_device_gensteps(&setup, View::EMPTY, View::EMPTY, SEED);
        assert!(none.unwrap().is_empty());
    }
}

#[test]
fn a_long_stream_needs_no_more_memory_than_a_short_one() {
    for device in Device::all_for_test() {
        let (setup, mut settings) = (tank_on::<f32>(&device), Settings::default());
        (settings.hits, settings.batch_size) = (Some(Filter::DETECTED), NonZeroU32::new(100));
        let allocations = [1000, 10_000].map(|count| {
            let source = Source::beam(Beam::default(), count);
            let totals =
                Simulation::new(&setup, settings).stream::<PhotonError>(source, |_| Ok(()));
            assert_eq!(totals.unwrap().tally.photons(), count);
            device.allocations()
        });
        assert_eq!(allocations[0], allocations[1]);
    }
}
