//! `cargo run --release [auto|cpu|cuda]`: counts the pairs among a million hits on a square metre
//! that are less than 1 mm apart.

use navray_core::Random;
use navray_core::grid::{Binning, Bounds};
use navray_device::{BinLayout, Device, DeviceError};
use navray_example_grid::{CountNeighbours, Fill};

fn random_hits(count: u64) -> Vec<[f32; 2]> {
    (0..count).map(|hit| Random::new(1, 0, hit).uniform_pair().map(|u: f32| 1000.0 * u)).collect()
}

fn close_pairs(device: &Device, hits: &[[f32; 2]], reach: f32) -> Result<u32, DeviceError> {
    let axis = Binning::regular(0.0, 1000.0, 500, Bounds::Closed)?;
    let grid = device.upload_grid(&[axis.clone(), axis])?;
    let layout = BinLayout::Array { bins: grid.bins(), capacity: 24 };
    let (mut bins, mut counts) =
        (device.bins_buffer(layout, hits.len())?, device.buffer(hits.len())?);
    let hits = device.upload(hits)?;
    let (hits, grid) = (hits.view(), grid.view());

    device.launch(&Fill { hits, grid, bins: bins.view_mut() }, hits.len())?;
    // An overfull bin would be an error here.
    let bins = bins.view()?;
    device.launch(
        &CountNeighbours { hits, grid, bins, reach, counts: counts.view_mut() },
        hits.len(),
    )?;
    Ok((counts.to_vec()?.iter().sum::<u32>() - hits.len()) / 2)
}

fn main() -> Result<(), String> {
    let run = || {
        let device =
            Device::open(std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?, 0)?;
        println!(
            "{} close pairs, on {device}",
            close_pairs(&device, &random_hits(1_000_000), 1.0)?
        );
        Ok(())
    };
    run().map_err(|fault: DeviceError| fault.to_string())
}

#[test]
fn the_grid_finds_the_pairs_that_brute_force_does() {
    let hits = random_hits(3000);
    let close = |[x, y]: [f32; 2], [u, v]: [f32; 2]| (u - x) * (u - x) + (v - y) * (v - y) < 81.0;
    let pairs = (0..hits.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let expected = pairs.filter(|&(i, j)| close(hits[i], hits[j])).count() as u32;
    <Fill as navray_device::Launch>::check_ptx().unwrap();
    for device in Device::all_for_test() {
        assert_eq!(close_pairs(&device, &hits, 9.0), Ok(expected));
    }
}
