//! Photons that stay on a device.

use std::collections::HashSet;

use navray_navigation::Status;
use navray_optics::{Flag, PhotonError, StoredPhoton, TransportSettings};

use super::*;

fn propagate(photons: &mut Photons<f32>, setup: &Setup<f32>, max_interactions: u32) {
    let mut settings = TransportSettings::default();
    (settings.seed, settings.max_interactions) = (SEED, max_interactions);
    photons.propagate(setup, &settings).unwrap();
}

fn moved(setup: &Setup<f32>, max_interactions: u32) -> Photons<f32> {
    let mut photons = Photons::new(setup, mixed_source(), SEED).unwrap();
    propagate(&mut photons, setup, max_interactions);
    photons
}

#[track_caller]
fn assert_holds(photons: &Photons<f32>, wanted: &[StoredPhoton<f32>]) {
    assert!(bytes(&photons.to_vec().unwrap()) == bytes(wanted));
}

#[test]
fn paused_photons_go_on_with_the_same_bits() {
    let wanted = moved(&tank(), 1000).to_vec().unwrap();
    for device in Device::all_for_test() {
        let setup = tank_on(&device);
        let mut photons = moved(&setup, 0);
        for limit in [1, 2, 2, 4] {
            propagate(&mut photons, &setup, limit);
            let alive = photons.select(Filter::Alive).unwrap().to_vec().unwrap();
            assert!(alive.iter().all(|photon| photon.restore(0).interactions() == limit));
            assert_eq!(photons.tally().unwrap().status(Status::Alive), alive.len() as u64);
            assert!(!alive.is_empty());
        }
        propagate(&mut photons, &setup, 1000);
        assert_holds(&photons, &wanted);
    }
}

#[test]
fn a_selection_keeps_the_order() {
    type Test = fn(Photon<f32>) -> bool;
    const PAIR: u32 = Flag::Cerenkov.bit() | Flag::Transmitted.bit();
    let filters: [(Filter, Test); 5] = [
        (Filter::WithFlags(PAIR), |photon| (photon.flags() & PAIR).count_ones() == 2),
        (Filter::WithoutFlags(PAIR), |photon| photon.flags() & PAIR == 0),
        (Filter::Latest(Flag::Detected), |photon| photon.sensor() != navray_optics::NONE),
        (Filter::WithFlags(0), |_| true),
        (Filter::Alive, |_| false),
    ];
    for device in Device::all_for_test() {
        let photons = moved(&tank_on(&device), 1000);
        for (filter, test) in filters {
            let mut wanted = photons.to_vec().unwrap();
            wanted.retain(|photon| test(photon.restore(0)));
            assert_eq!(wanted.is_empty(), filter == Filter::Alive);
            assert_holds(&photons.select(filter).unwrap(), &wanted);
            assert_eq!(photons.hits(filter).unwrap().len(), wanted.len());
        }
    }
}

#[test]
fn a_slice_goes_on_as_it_would_have_in_the_whole() {
    for device in Device::all_for_test() {
        let setup = tank_on(&device);
        let mut part = moved(&setup, 1).slice(290..700).unwrap();
        propagate(&mut part, &setup, 1000);
        assert_holds(&part, &moved(&setup, 1000).to_vec().unwrap()[290..700]);
        assert!(part.slice(5..5).unwrap().download().unwrap().is_empty());
    }
}

#[test]
fn every_copy_has_its_photons_state_and_a_stream_of_its_own() {
    for device in Device::all_for_test() {
        let original = moved(&tank_on(&device), 1).slice(295..305).unwrap();
        let copies = original.duplicate(3).unwrap();
        let copies_of_copies = copies.duplicate(2).unwrap();
        let mut streams = HashSet::new();
        for generation in [&original, &copies, &copies_of_copies] {
            let photons = generation.to_vec().unwrap();
            for (copy, first) in photons.iter().zip(original.to_vec().unwrap().iter().cycle()) {
                let (mut copy, first) = (copy.restore(SEED), first.restore(SEED));
                assert!(streams.insert((copy.random.event(), copy.random.item())));
                assert_eq!(copy.random.event(), first.random.event());
                copy.random = first.random;
                assert_eq!(copy.store(), first.store());
            }
        }
        assert_eq!(streams.len(), 10 + 30 + 60);
        assert!(matches!(copies.duplicate(1 << 22), Err(PhotonError::Copies { .. })));
    }
}

#[test]
fn copies_of_one_photon_have_the_fates_of_separate_ones() {
    let (setup, count) = (tank(), 5000);
    let row = OpticksPhoton::input([0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], 405.0);
    let new = |rows| Photons::new(&setup, Source::photons(vec![row; rows]), SEED).unwrap();
    let [a, b] = [new(1).duplicate(count).unwrap(), new(count as usize)].map(|mut photons| {
        propagate(&mut photons, &setup, 1000);
        photons.tally().unwrap().fate(Flag::BulkAbsorbed) as f64
    });
    assert!(b > 200.0 && (a - b).abs() < 4.0 * (a + b).sqrt(), "{a} and {b}");
}

#[test]
fn copies_can_be_events_of_their_own() {
    for device in Device::all_for_test() {
        let source = Source::beam(Beam::default(), 2).in_event(5);
        let photons = Photons::<f32>::new(&tank_on(&device), source, SEED).unwrap();
        let copies = photons.duplicate_as_events(3, 10).unwrap().to_vec().unwrap();
        let events: Vec<u32> = copies.iter().map(|copy| copy.restore(0).random.event()).collect();
        assert_eq!(events, [5, 5, 15, 15, 25, 25]);
    }
}
