//! Populators and searches from many threads, against a list of lists filled by one.

use navray_core::grid::{Binning, Bounds, GridTable};
use navray_core::{Jagged, Random};
use navray_device::{BinLayout, BinsBuffer, DeviceError, GridBuffer};
use navray_executor_tests::grids::{Offer, Populator, Scatter, Search};
use proptest::prelude::*;

use crate::on_every_device;

const BINS: usize = 4 * 3 * 2;
type Point = [f32; 3];

fn axes() -> [Binning; 3] {
    [
        Binning::regular(-1.0, 1.0, 2, Bounds::Open),
        Binning::regular(0.0, 1.0, 3, Bounds::Circular),
        Binning::irregular(vec![-1.0, 0.5, 1.0], Bounds::Closed),
    ]
    .map(Result::unwrap)
}

fn table() -> GridTable<f32, 3> {
    let mut table = GridTable::default();
    table.push(&axes()).unwrap();
    table
}

/// Offers numbered from 0, in any order, mostly to attach.
fn offers() -> impl Strategy<Value = Vec<Offer<f32>>> {
    let populator = prop_oneof![
        1 => Just(Populator::REPLACE), 2 => Just(Populator::COMPLETE), 9 => Just(Populator::ATTACH)
    ];
    let number = |(number, (point, populator))| Offer { point, number, populator };
    prop::collection::vec((prop::array::uniform3(-2.0..2.0_f32), populator), 0..150)
        .prop_map(move |drawn| (0..).zip(drawn).map(number).collect::<Vec<_>>())
        .prop_shuffle()
}

/// Each bin's entries, or the first overfull bin.
fn model(offers: &[Offer<f32>], capacities: &[u32]) -> Result<Jagged<Point>, DeviceError> {
    let (table, mut offers) = (table(), offers.to_vec());
    offers.sort_by_key(|offer| offer.number);
    let grid = table.view().grid(0);
    let entries = |(bin, &capacity): (u32, &u32)| {
        let given = |populator| {
            let is_here = move |offer: &&Offer<f32>| {
                offer.populator == populator && grid.bin(offer.point) == bin
            };
            offers.iter().filter(is_here).map(|offer| offer.point)
        };
        let mut entries: Vec<Point> = given(Populator::ATTACH).collect();
        let replacement = given(Populator::REPLACE).next_back();
        let needed = entries.len().max(replacement.iter().len()) as u32;
        if needed > capacity {
            return Err(DeviceError::BinOverflow { bin, capacity, needed });
        }
        if let Some(filler) = given(Populator::COMPLETE).next() {
            entries.resize(capacity as usize, filler);
        }
        Ok(replacement.map_or(entries, |point| vec![point]))
    };
    (0..).zip(capacities).map(entries).collect()
}

fn fill(
    grid: &GridBuffer<f32, 3>,
    offers: &[Offer<f32>],
    capacities: &[u32],
) -> Result<BinsBuffer<Point>, DeviceError> {
    let device = grid.device();
    let mut bins = device.bins_buffer(BinLayout::Dynamic { capacities }, offers.len())?;
    let input = device.upload(offers)?;
    let scatter = Scatter { grid: grid.view(), offers: input.view(), bins: bins.view_mut() };
    device.launch(&scatter, offers.len() as u32).map(|()| bins)
}

#[test]
fn bins_agree_with_the_model_in_any_order_and_a_second_pass_fits() {
    on_every_device(|device| {
        let grid = device.upload_grid(&axes())?;
        let capacities = prop::collection::vec(prop_oneof![1 => 0..4_u32, 9 => 8..20_u32], BINS);
        proptest!(|(offers in offers(), capacities in capacities)| {
            let bins = fill(&grid, &offers, &capacities)?;
            let expected = model(&offers, &capacities);
            prop_assert_eq!(bins.view().err(), expected.clone().err());
            prop_assert_eq!(bins.to_jagged(), expected);

            let needs = bins.needs()?;
            prop_assert_eq!(fill(&grid, &offers, &needs)?.to_jagged()?, model(&offers, &needs)?);
        });
        Ok(())
    });
}

#[test]
fn a_search_on_the_device_finds_what_the_model_holds_there() {
    on_every_device(|device| {
        let (grid, table) = (device.upload_grid(&axes())?, table());
        let windows = prop::array::uniform3(prop::array::uniform2(0..3_u32));
        proptest!(ProptestConfig::with_cases(32), |(offers in offers(), window in windows)| {
            let (bins, expected) = (fill(&grid, &offers, &[40; BINS])?, model(&offers, &[40; BINS])?);
            let input = device.upload(&offers)?;
            let mut found = device.jagged_buffer(offers.iter().map(|_| 40 * BINS as u32))?;
            let (grid, bins) = (grid.view(), bins.view()?);
            let search = Search { grid, offers: input.view(), window, bins, found: found.view_mut() };
            device.launch(&search, offers.len() as u32)?;
            for (offer, row) in offers.iter().zip(found.rows()?) {
                let near = table.view().grid(0).bins_around(offer.point, window);
                let held: Vec<_> = near.flat_map(|bin| expected.row(bin as usize)).copied().collect();
                prop_assert_eq!(row, Ok(&held[..]));
            }
        });
        Ok(())
    });
}

/// 20,000 offers in a scrambled order, for 24 bins.
fn crowd(populator: Populator) -> Vec<Offer<f32>> {
    let offer = |place: u32| {
        let [x, y, z, _] =
            Random::new(3, 0, place.into()).words().map(|word| word as f32 / 1e9 - 2.0);
        Offer { point: [x, y, z], number: place * 7919 % 20_000, populator }
    };
    (0..20_000).map(offer).collect()
}

#[test]
fn a_crowd_of_threads_in_few_bins_gives_the_same_result() {
    on_every_device(|device| {
        let grid = device.upload_grid(&axes())?;
        for populator in [Populator::REPLACE, Populator::COMPLETE, Populator::ATTACH] {
            let (offers, capacities) = (crowd(populator), [2000; BINS]);
            assert!(
                fill(&grid, &offers, &capacities)?.to_jagged()? == model(&offers, &capacities)?
            );
        }
        Ok(())
    });
}

#[test]
fn an_overfull_bin_is_named_and_clearing_mends_it() {
    on_every_device(|device| {
        let offers =
            [0, 1].map(|number| Offer { point: [0.5; 3], number, populator: Populator::ATTACH });
        let mut bins = fill(&device.upload_grid(&axes())?, &offers, &[1; BINS])?;
        assert_eq!(
            bins.to_jagged().unwrap_err().to_string(),
            "bin 18 of a grid is overfull: it has room for 1 and was given 2"
        );
        bins.enqueue_clear()?;
        assert!(bins.to_jagged()?.items().is_empty());
        Ok(())
    });
}
