//! Arranges sets in tiles on a device. [`Tiles`] describes the result.

use navray_core::warp::LANES;
use navray_core::{Jagged, JaggedView, Real, Zeroable};
use navray_device::{Buffer, Device, DeviceError};

use crate::host::error::SplineError;
use crate::host::interpolation::Extrapolation;
use crate::host::set::{Series, SplineSet, place_of};
use crate::kernel::cubic::Cubic;
use crate::kernel::gradient::Collect;
use crate::kernel::locate::Point;
use crate::kernel::tiles::{self, Entry, Tiles};

/// A set, and the order in which its events go into the tiles.
pub struct Part<'a, R> {
    pub set: &'a SplineSet<R>,
    pub order: Vec<u32>,
}

impl<'a, R: Real> Part<'a, R> {
    pub fn unsorted(set: &'a SplineSet<R>) -> Self {
        Self { set, order: (0..set.events).collect() }
    }

    /// By bin, and within a bin so that events with the same splines are neighbours. Their tiles
    /// then have fewer entries.
    pub fn sorted(set: &'a SplineSet<R>, bins: &[u32]) -> Self {
        // The bin, a bit for each 64th of the series, a hash of the shared splines, and the event.
        let mut keys: Vec<(u32, u64, u32, u32)> =
            bins.iter().zip(0..).map(|(&bin, event)| (bin, 0, 0, event)).collect();
        for (number, series) in set.series.iter().enumerate() {
            let bit = 1 << (63 - number * 64 / set.series.len());
            for (event, spline) in series.responses() {
                let (_, pattern, hash, _) = &mut keys[event as usize];
                *pattern |= bit;
                if series.shared.is_some() {
                    *hash = (hash.rotate_left(5) ^ spline ^ (number as u32) << 20)
                        .wrapping_mul(0x9e37_79b9);
                }
            }
        }
        keys.sort_unstable();
        Self { set, order: keys.into_iter().map(|(.., event)| event).collect() }
    }
}

/// The splines of one or more sets, whose events follow each other through the tiles.
pub struct Layout<R> {
    /// Those of all the sets, in order of appearance.
    pub parameters: Vec<String>,
    pub tiles: u32,
    /// For each series, the number of its first spline and the place of its first cubic.
    pub starts: Buffer<[u32; 2]>,
    pub series: Buffer<tiles::Series>,
    origin_offsets: Buffer<u32>,
    origins: Buffer<f64>,
    entry_offsets: Buffer<u32>,
    entries: Buffer<Entry>,
    cubics: Buffer<Cubic<R>>,
}

/// The entries that [`Collect`] adds up together, and the parameter of each such group.
pub struct Groups {
    pub entries: Jagged<u32>,
    pub parameters: Vec<u32>,
}

impl<R: Real> Layout<R> {
    pub fn new(
        device: &Device,
        parts: &[Part<'_, R>],
        extrapolation: Extrapolation,
    ) -> Result<(Self, Groups), SplineError> {
        let events: usize = parts.iter().map(|part| part.order.len()).sum();
        SplineError::check_count("events", events, SplineSet::<R>::MOST_EVENTS)?;
        let all = parts.iter().flat_map(|part| &part.set.series);
        let cubic_count =
            all.map(|series| series.splines() * origins(series, extrapolation).len()).sum();
        let mut cubics = device.buffer(cubic_count)?;

        let (mut parameters, mut records, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        let (mut all_origins, mut entries) = (Jagged::default(), Vec::new());
        let (mut first_place, mut first_spline, mut first_cubic) = (0, 0, 0);
        let mut rows = Vec::new();
        for Part { set, order } in parts {
            let numbers: Vec<_> =
                set.parameters.iter().map(|name| place_of(name, &mut parameters)).collect();
            let mut places = vec![0; order.len()];
            order
                .iter()
                .zip(first_place..)
                .for_each(|(&event, place)| places[event as usize] = place);
            first_place += order.len() as u32;
            for series in &set.series {
                let origins = origins(series, extrapolation);
                SplineError::check_count("segments", origins.len(), Point::<R>::MOST_SEGMENTS)?;
                let columns =
                    list_entries(series, &places, records.len() as u32, first_cubic, &mut entries);
                transpose(series, &columns, extrapolation, &mut rows);
                cubics.write_at(first_cubic as usize, &rows)?;
                let distinct = if series.shared.is_none() { tiles::Series::DISTINCT } else { 0 };
                records.push(tiles::Series {
                    splines: columns.len() as u32,
                    segments: origins.len() as u32,
                    flags: distinct | if series.floored { tiles::Series::FLOORED } else { 0 },
                    parameter: numbers[series.parameter as usize],
                });
                starts.push([first_spline, first_cubic]);
                all_origins.push_row(origins);
                first_spline += columns.len() as u32;
                first_cubic += rows.len() as u32;
            }
        }
        SplineError::check_count("tile entries", entries.len(), u32::MAX as usize)?;
        let tiles = events.div_ceil(LANES as usize);
        let (offsets, by_tile, groups) = sort_by_tile(&entries, tiles, &records);
        let layout = Self {
            parameters,
            tiles: tiles as u32,
            starts: device.upload(&starts)?,
            series: device.upload(&records)?,
            origin_offsets: device.upload(all_origins.offsets())?,
            origins: device.upload(all_origins.items())?,
            entry_offsets: device.upload(&offsets)?,
            entries: device.upload(&by_tile)?,
            cubics,
        };
        Ok((layout, groups))
    }

    pub fn view(&self) -> Tiles<'_, R> {
        let entries = JaggedView { offsets: self.entry_offsets.view(), items: self.entries.view() };
        Tiles { entries, series: self.series.view(), cubics: self.cubics.view() }
    }

    pub fn origins(&self) -> JaggedView<'_, f64> {
        JaggedView { offsets: self.origin_offsets.view(), items: self.origins.view() }
    }

    pub fn origins_on_host(&self) -> Result<Jagged<f64>, DeviceError> {
        let (offsets, origins) = (self.origin_offsets.to_vec()?, self.origins.to_vec()?);
        Ok(offsets
            .windows(2)
            .map(|row| origins[row[0] as usize..row[1] as usize].to_vec())
            .collect())
    }

    /// The size of the two arrays that grow with the number of splines.
    pub fn bytes(&self) -> usize {
        self.cubics.len() * size_of::<Cubic<R>>() + self.entries.len() * size_of::<Entry>()
    }
}

/// Where each segment's t is 0. Any other extrapolation than MaCh3's is a further segment at each
/// end, so that the kernels need not know of it.
fn origins<R>(series: &Series<R>, extrapolation: Extrapolation) -> Vec<f64> {
    match (&series.knots[..], extrapolation) {
        ([], _) => vec![0.0],
        ([starts @ .., _], Extrapolation::Cubic) => starts.to_vec(),
        (knots, _) => [&knots[..1], knots].concat(),
    }
}

/// Appends a series' entries, each with its tile, and returns the spline of each column.
fn list_entries<R>(
    series: &Series<R>,
    places: &[u32],
    number: u32,
    first_cubic: u32,
    entries: &mut Vec<(u32, Entry)>,
) -> Vec<u32> {
    let distinct = series.shared.is_none();
    let responses = series.responses().map(|(event, spline)| (places[event as usize], spline));
    // The events of an entry are those of one tile, and of one spline too if they share it.
    let entry_of =
        |&(place, spline): &(u32, u32)| (place / LANES, if distinct { 0 } else { spline });
    let mut responses: Vec<_> = responses.collect();
    if distinct {
        responses.sort_unstable_by_key(|&(place, _)| place);
    } else {
        responses.sort_unstable_by_key(entry_of);
    }
    let mut column = 0;
    for members in responses.chunk_by(|a, b| entry_of(a) == entry_of(b)) {
        let (place, spline) = members[0];
        let mask = members.iter().fold(0, |mask, (place, _)| mask | 1 << (place % LANES));
        let first = first_cubic + if distinct { column } else { spline };
        entries.push((place / LANES, Entry { mask, first, series: number }));
        column += members.len() as u32;
    }
    match distinct {
        true => responses.into_iter().map(|(_, spline)| spline).collect(),
        false => (0..series.splines() as u32).collect(),
    }
}

/// Fills `rows` with the cubics of these splines, as \[segment\]\[column\].
fn transpose<R: Real>(
    series: &Series<R>,
    columns: &[u32],
    extrapolation: Extrapolation,
    rows: &mut Vec<Cubic<R>>,
) {
    let (segments, pitch) = (series.segments(), columns.len());
    let last_width = match series.knots[..] {
        [.., before, end] if extrapolation != Extrapolation::Cubic => Some(end - before),
        _ => None,
    };
    let beyond = |cubic: Cubic<R>, t: f64| {
        let cubic = cubic.cast::<f64>();
        let slope = if extrapolation == Extrapolation::Linear { cubic.slope(t) } else { 0.0 };
        Cubic::line(cubic.at(t), slope).cast()
    };
    let extra = usize::from(last_width.is_some());
    rows.resize((segments + 2 * extra) * pitch, Cubic::zeroed());
    for (column, &spline) in columns.iter().enumerate() {
        let cubics = &series.cubics[spline as usize * segments..][..segments];
        for (segment, &cubic) in cubics.iter().enumerate() {
            rows[(segment + extra) * pitch + column] = cubic;
        }
        if let Some(width) = last_width {
            rows[column] = beyond(cubics[0], 0.0);
            rows[(segments + 1) * pitch + column] = beyond(cubics[segments - 1], width);
        }
    }
}

/// Turns entries that are in order of series into a row for each tile, by counting.
fn sort_by_tile(
    entries: &[(u32, Entry)],
    tiles: usize,
    series: &[tiles::Series],
) -> (Vec<u32>, Vec<Entry>, Groups) {
    let mut offsets = vec![0; tiles + 1];
    entries.iter().for_each(|&(tile, _)| offsets[tile as usize + 1] += 1);
    (0..tiles).for_each(|tile| offsets[tile + 1] += offsets[tile]);

    let (mut next, mut sorted) = (offsets.clone(), vec![Entry::zeroed(); entries.len()]);
    let mut groups = Groups { entries: Jagged::default(), parameters: Vec::new() };
    let parameter = |(_, entry): &(u32, Entry)| series[entry.series as usize].parameter;
    let runs = entries.chunk_by(|a, b| parameter(a) == parameter(b));
    for group in runs.flat_map(|run| run.chunks(Collect::<f32>::GROUP)) {
        groups.parameters.push(parameter(&group[0]));
        groups.entries.push_row(group.iter().map(|&(tile, entry)| {
            let place = next[tile as usize];
            (next[tile as usize], sorted[place as usize]) = (place + 1, entry);
            place
        }));
    }
    (offsets, sorted, groups)
}
