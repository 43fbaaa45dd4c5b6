//! Turns the cells of launches into the rows of a map.

use navray_core::Record;
use navray_navigation::Status;
use navray_optics::NONE;

use crate::kernel::map::tally::{CELL_WORDS, Keys};
use crate::kernel::sum;

/// One row of a map. A voxel's rows come together, and end with its [`Entry::Voxel`]. One in which
/// no photon was born has none.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
pub struct MapRow {
    /// The weight that was detected, for each photon that was born.
    pub visibility: f64,
    /// Those that were born in the voxel, or those that have the status.
    pub photons: u64,
    /// The standard error of the visibility.
    pub error: f32,
    /// The time of the first detection, in ns; NaN if there was none.
    pub earliest: f32,
    /// Its voxel.
    pub voxel: u32,
    sensor: u32,
    /// A bin of time or, with no sensor, a status.
    bin: u32,
    spare: u32,
}

/// What a [`MapRow`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The light of this sensor.
    Sensor(u32),
    /// That of a sensor in one bin of time.
    TimeBin(u32, u32),
    /// That of all sensors.
    Voxel,
    /// The photons that did not end as usual, but with this status.
    Status(Status),
}

impl MapRow {
    /// What it is about.
    pub fn entry(&self) -> Entry {
        match (self.sensor, self.bin) {
            (NONE, NONE) => Entry::Voxel,
            (NONE, code) => Entry::Status(Status::from_code(code).unwrap_or(Status::Lost)),
            (sensor, NONE) => Entry::Sensor(sensor),
            (sensor, bin) => Entry::TimeBin(sensor, bin),
        }
    }

    /// Whether a map could have it.
    pub(super) fn is_sound(&self) -> bool {
        self.photons > 0 && self.visibility >= 0.0 && self.sensor.cast_signed() >= -1
    }
}

pub(super) type Cell = [u64; CELL_WORDS as usize];

#[derive(Clone, Copy, Default)]
struct Sums {
    weights: i128,
    squares: i128,
    /// As in a cell.
    earliest: u64,
}

impl Sums {
    fn plus(self, other: &Self) -> Self {
        Self {
            weights: self.weights + other.weights,
            squares: self.squares + other.squares,
            earliest: self.earliest.max(other.earliest),
        }
    }

    fn row(&self, voxel: u32, [sensor, bin]: [u32; 2], photons: u64) -> MapRow {
        let (weights, born) = (sum::value(self.weights), photons as f64);
        // For photons of weight 1 this is the binomial error.
        let error = (sum::value(self.squares) - weights * weights / born).max(0.0).sqrt() / born;
        let earliest =
            if self.earliest == 0 { f32::NAN } else { f64::from_bits(!self.earliest) as f32 };
        MapRow {
            visibility: weights / born,
            photons,
            error: error as f32,
            earliest,
            voxel,
            sensor,
            bin,
            spare: 0,
        }
    }
}

/// Gathers the cells of one voxel, from any number of launches.
pub(super) struct VoxelSums {
    layout: Keys,
    photons: u64,
    /// In the order of their keys.
    cells: Vec<(u32, Sums)>,
}

impl VoxelSums {
    pub fn new(layout: Keys, photons: u64) -> Self {
        Self { layout, photons, cells: Vec::new() }
    }

    /// Adds cells whose keys count from `first_key`.
    pub fn add(&mut self, cells: &[Cell], first_key: u64) {
        let is_first = self.cells.is_empty();
        self.cells.extend(cells.iter().map(|&[key, a, b, c, d, earliest]| {
            let sums = Sums { weights: sum::whole([a, b]), squares: sum::whole([c, d]), earliest };
            ((key - first_key) as u32, sums)
        }));
        if !is_first {
            self.cells.sort_by_key(|cell| cell.0);
            self.cells.dedup_by(|next, kept| {
                kept.1 = if next.0 == kept.0 { kept.1.plus(&next.1) } else { kept.1 };
                next.0 == kept.0
            });
        }
    }

    /// Gives the voxel's rows, and begins the next voxel.
    pub fn finish(&mut self, voxel: u32, rows: &mut Vec<MapRow>) {
        let (first_status, per_sensor) = (self.layout.first_status(), self.layout.per_sensor());
        let (lit, statuses) =
            self.cells.split_at(self.cells.partition_point(|it| it.0 < first_status));
        let statuses = statuses
            .iter()
            .map(|(key, sums)| (key - first_status, sum::value(sums.weights) as u64));
        let is_unborn = |status: &(u32, u64)| status.0 == Status::OutsideWorld as u32;
        let born = self.photons - statuses.clone().find(is_unborn).map_or(0, |it| it.1);
        let mut total = Sums::default();
        for bins in lit.chunk_by(|a, b| a.0 / per_sensor == b.0 / per_sensor) {
            let (sensor, all) = (
                bins[0].0 / per_sensor,
                bins.iter().fold(Sums::default(), |all, it| all.plus(&it.1)),
            );
            rows.push(all.row(voxel, [sensor, NONE], born));
            let inside = bins.iter().filter(|bin| bin.0 % per_sensor < per_sensor - 1);
            rows.extend(
                inside.map(|(key, sums)| sums.row(voxel, [sensor, key % per_sensor], born)),
            );
            total = total.plus(&all);
        }
        let faults = statuses.filter(|it| !is_unborn(it));
        rows.extend(faults.map(|(code, count)| Sums::default().row(voxel, [NONE, code], count)));
        rows.extend((born > 0).then(|| total.row(voxel, [NONE; 2], born)));
        self.cells.clear();
    }
}
