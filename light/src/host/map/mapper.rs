//! Streams the voxels of a map through a device.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::ops::Range;

use navray_core::{Real, ViewMut};
use navray_device::{Buffer, Capacity, Device, DeviceError, HostBuffer, PrefixSums};
use navray_navigation::Status;
use navray_optics::streams::{Purpose, derived_seed};
use navray_optics::{PhotonError, Photons, Records, Setup};

use super::rows::{Cell, MapRow, VoxelSums};
use super::settings::MapSettings;
use crate::host::error::{LightError, require};
use crate::host::with_view;
use crate::kernel::map::births::{Colours, FindPoints, Generate, Slots};
use crate::kernel::map::tally::{CELL_WORDS, FillCells, Keys, MarkCells, STATUSES};
use crate::kernel::time_bins::TimeBins;

const MOST_PHOTONS: u64 = 1 << 40;
/// The most keys of one launch, and the most photons.
const MOST_KEYS: u32 = 1 << 28;
const MOST_SLOTS: u32 = 1 << 26;
/// The points that a confined photon tries before it is left unborn.
const BIRTH_TRIES: u32 = 256;
/// A voxel counts as outside the chosen volumes if none of its probes is inside. It has as many as
/// photons, within these limits.
const PROBES: [u64; 2] = [256, 4096];
const PROBES_PER_THREAD: u32 = 16;
/// The interactions of a GPU's first launch, which ends most detectors' light.
const FIRST_ROUND: u32 = 1024;

/// Makes a map, with memory for two launches however large it is.
///
/// A photon's random numbers depend only on the seed, its voxel and its number there. So any range
/// of voxels has the rows that it has in the whole map.
pub struct Mapper<'a, R: Real> {
    setup: &'a Setup<R>,
    settings: &'a MapSettings,
    layout: Keys,
    inside: Buffer<u32>,
    spectrum: Buffer<[f64; 3]>,
}

/// The photons of one launch: whole voxels, or a part of one.
struct Part {
    voxels: Vec<u32>,
    items: Range<u64>,
    /// All voxels before this are done after it.
    end: u32,
}

/// The voxels that have not been launched.
struct Waiting {
    /// Those that have photons, and how many of the first one's have been launched.
    chosen: VecDeque<u32>,
    launched: u64,
    unprobed: Range<u32>,
}

/// A tally on its way to the host.
struct Cells {
    /// There may be capacity for more than are lit, or for fewer.
    words: HostBuffer<u64>,
    lit: PrefixSums,
}

impl Cells {
    /// `None` if they overflowed.
    fn read(&self) -> Result<Option<&[Cell]>, DeviceError> {
        Ok(self.words.read()?.as_chunks().0.get(..self.lit.total()? as usize))
    }
}

impl<'a, R: Real> Mapper<'a, R> {
    /// Checks the settings, whose volumes and spectrum must be those of this setup's geometry.
    pub fn new(setup: &'a Setup<R>, settings: &'a MapSettings) -> Result<Self, LightError> {
        let (photons, sensors) = (settings.photons_per_voxel, setup.sensors().len() as u64);
        require!(
            (1..=MOST_PHOTONS).contains(&photons),
            "a voxel has from 1 to {MOST_PHOTONS} photons, and not {photons}"
        );
        require!(sensors > 0, "a map needs a sensor, which takes a surface with an efficiency");
        let time_bins = settings.time_bins.unwrap_or(TimeBins::NONE);
        require!(
            sensors * u64::from(time_bins.count() + 1) + u64::from(STATUSES) <= MOST_KEYS.into(),
            "{sensors} sensors with {} bins of time are more than {MOST_KEYS} for each voxel",
            time_bins.count()
        );
        if let Some(bounds) = setup.geometry().world().map(|world| world.bounds()) {
            for (k, (axis, [low, high])) in
                ["x", "y", "z"].iter().zip(settings.grid.ends()).enumerate()
            {
                let (first, last) = (bounds.low[k], bounds.high[k]);
                require!(
                    low < last && first < high,
                    "the box is outside the world, which goes from {first:.1} to {last:.1} mm in {axis}"
                );
            }
        }
        Ok(Self {
            setup,
            settings,
            layout: Keys { sensors: sensors as u32, time_bins },
            inside: setup.device().upload(&settings.inside)?,
            spectrum: setup.device().upload(&settings.spectrum.points)?,
        })
    }

    /// Maps these voxels. `take` gets their rows in order, with the voxel that comes next. It is
    /// also called with no rows while a voxel takes long, and its error ends the run.
    pub fn run<E: From<LightError>>(
        &self,
        voxels: Range<u32>,
        mut take: impl FnMut(&[MapRow], u32) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut failure = None;
        let outcome = self.run_until(voxels, &mut |rows, end| {
            failure = take(rows, end).err();
            failure.is_none()
        });
        match outcome {
            Err(Stop::Failed(error)) => Err(error.into()),
            _ => failure.map_or(Ok(()), Err),
        }
    }

    fn run_until(
        &self,
        voxels: Range<u32>,
        take: &mut dyn FnMut(&[MapRow], u32) -> bool,
    ) -> Result<(), Stop> {
        let mut take =
            |rows: &[MapRow], end| if take(rows, end) { Ok(()) } else { Err(Stop::Asked) };
        let (device, transport) = (self.setup.device(), self.settings.transport);
        let unprobed = voxels.start..voxels.end.min(self.settings.grid.count());
        let mut waiting = Waiting { chosen: VecDeque::new(), launched: 0, unprobed };
        let capacity = Capacity::new(0.125, 1.25);
        let start = |stream: &Device| {
            let Some(part) = self.next_part(stream, &mut waiting)? else { return Ok(None) };
            let mut photons = self.generate(stream, &part)?;
            let mut cells = None;
            // A CPU gains nothing by this, but its first launch goes the same way so that tests cover it.
            if stream.is_gpu() || capacity.learnt().is_none() {
                let mut first = transport;
                first.max_interactions = first.max_interactions.min(FIRST_ROUND);
                self.setup.enqueue_transport(
                    stream,
                    photons.view_mut(),
                    &first,
                    Records::NOTHING,
                )?;
                cells = Some(self.tally(&photons, &part, capacity.shared_by(photons.len()))?);
            }
            Ok(Some((part, photons, cells)))
        };

        let mut sums = VoxelSums::new(self.layout, self.settings.photons_per_voxel);
        let (mut rows, mut done, stride) =
            (Vec::new(), voxels.start, u64::from(self.layout.per_voxel()));
        let alive = u64::from(self.layout.first_status() + Status::Alive as u32);
        let finish = |(part, mut photons, cells): (Part, Photons<R>, Option<Cells>)| {
            let early = cells.as_ref().map(Cells::read).transpose()?.flatten();
            let has_ended = |cells: &[Cell]| cells.iter().all(|cell| cell[0] % stride != alive);
            let mut cells = match (early.is_some_and(has_ended), cells) {
                (true, Some(cells)) => cells,
                _ => {
                    photons.propagate_watched(self.setup, &transport, |_| take(&[], done))?;
                    self.tally(&photons, &part, capacity.shared_by(photons.len()))?
                }
            };
            if cells.read()?.is_none() {
                cells = self.tally(&photons, &part, cells.lit.total()? as usize)?;
            }
            let mut left = cells.read()?.expect("the capacity was their number");
            capacity.learn(left.len(), photons.len());
            rows.clear();
            for (&voxel, first_key) in part.voxels.iter().zip((0..).map(|k| k * stride)) {
                let own = left.iter().take_while(|cell| cell[0] < first_key + stride).count();
                sums.add(left.split_off(..own).unwrap_or_default(), first_key);
                if part.items.end == self.settings.photons_per_voxel {
                    sums.finish(voxel, &mut rows);
                }
            }
            done = part.end;
            take(&rows, done)
        };
        device.run_batches(start, finish)
    }

    fn next_part(
        &self,
        stream: &Device,
        waiting: &mut Waiting,
    ) -> Result<Option<Part>, DeviceError> {
        /// So that a long run of empty voxels is still reported.
        const MOST_PROBINGS: usize = 8;
        let Waiting { chosen, launched, unprobed } = waiting;
        if chosen.is_empty() && (*unprobed).is_empty() {
            return Ok(None);
        }
        // A photon and what is noted of it take about 128 bytes; on a GPU, 16 of them are pinned.
        let suited = stream.batch_len(if stream.is_gpu() { 16 } else { 128 })?;
        let slots = self.settings.batch_size.map_or(suited as u64, |it| it.get().into());
        let (slots, photons) = (slots.min(MOST_SLOTS.into()), self.settings.photons_per_voxel);
        let most_keys = u64::from(MOST_KEYS).min(256 * slots);
        let wanted =
            (slots / photons).min(most_keys / u64::from(self.layout.per_voxel())).max(1) as usize;
        for _ in 0..MOST_PROBINGS {
            if chosen.len() < wanted {
                chosen.extend(self.probe(stream, unprobed, wanted)?);
            }
        }
        let voxels: Vec<_> = chosen.iter().copied().take(wanted).collect();
        let items = *launched..photons.min(*launched + photons.div_ceil(photons.div_ceil(slots)));
        *launched = if items.end == photons || voxels.is_empty() { 0 } else { items.end };
        chosen.drain(..if *launched == 0 { voxels.len() } else { 0 });
        Ok(Some(Part { voxels, items, end: chosen.front().copied().unwrap_or(unprobed.start) }))
    }

    fn slots<'s>(&self, voxels: &'s Buffer<u32>, items: &Range<u64>) -> Slots<'s> {
        Slots {
            grid: self.settings.grid,
            voxels: voxels.view(),
            per_voxel: (items.end - items.start) as u32,
            first_item: items.start,
            seed: derived_seed(self.settings.transport.seed, Purpose::Birthplace, 0),
        }
    }

    /// Takes about `wanted` voxels or more, and gives those that have a part in the chosen volumes.
    fn probe(
        &self,
        stream: &Device,
        unprobed: &mut Range<u32>,
        wanted: usize,
    ) -> Result<Vec<u32>, DeviceError> {
        if self.inside.is_empty() {
            return Ok(unprobed.take(wanted).collect());
        }
        let threads = self.settings.photons_per_voxel.clamp(PROBES[0], PROBES[1])
            / u64::from(PROBES_PER_THREAD);
        let count = if stream.is_gpu() { 1 << 22 } else { 1 << 16 } / threads as usize;
        let voxels: Vec<_> = unprobed.take(count).collect();
        let (listed, mut found) = (stream.upload(&voxels)?, stream.zeroed(voxels.len())?);
        // These streams are those of no photon.
        let slots = self.slots(&listed, &(MOST_PHOTONS..MOST_PHOTONS + threads));
        self.find_points(stream, slots, PROBES_PER_THREAD, ViewMut::EMPTY, found.view_mut())?;
        Ok(voxels.into_iter().zip(found.to_vec()?).filter(|it| it.1 != 0).map(|it| it.0).collect())
    }

    fn find_points(
        &self,
        stream: &Device,
        slots: Slots<'_>,
        tries: u32,
        points: ViewMut<'_, [f64; 3]>,
        found: ViewMut<'_, u32>,
    ) -> Result<(), DeviceError> {
        let (chosen, outer, precision) =
            (self.inside.view(), self.settings.outer, PhantomData::<R>);
        with_view!(self.setup, |geometry| stream.enqueue(
            &FindPoints { geometry, chosen, outer, slots, tries, points, found, precision },
            slots.voxels.len() * slots.per_voxel
        ))
    }

    fn generate(&self, stream: &Device, part: &Part) -> Result<Photons<R>, DeviceError> {
        let voxels = stream.upload(&part.voxels)?;
        let slots = self.slots(&voxels, &part.items);
        let count = part.voxels.len() * slots.per_voxel as usize;
        let mut points = stream.buffer(if self.inside.is_empty() { 0 } else { count })?;
        if !points.is_empty() {
            self.find_points(stream, slots, BIRTH_TRIES, points.view_mut(), ViewMut::EMPTY)?;
        }
        let (mut photons, spectrum) = (stream.buffer(count)?, &self.settings.spectrum);
        let kernel = Generate {
            slots,
            points: points.view(),
            colours: Colours {
                material: spectrum.material,
                shares: spectrum.shares,
                points: self.spectrum.view(),
            },
            tables: self.setup.tables(),
            seed: self.settings.transport.seed,
            photons: photons.view_mut(),
        };
        stream.enqueue(&kernel, count as u32)?;
        Ok(photons.into())
    }

    /// Queues the first `capacity` cells that these photons fall in.
    fn tally(
        &self,
        photons: &Photons<R>,
        part: &Part,
        capacity: usize,
    ) -> Result<Cells, DeviceError> {
        let (stream, count, photons) = (photons.device(), photons.len(), photons.view());
        let words = (part.voxels.len() * self.layout.per_voxel() as usize).div_ceil(64);
        let (mut keys, mut masks, mut counts) =
            (stream.buffer(count)?, stream.zeroed(words)?, stream.zeroed(words)?);
        let mark = MarkCells {
            photons,
            photons_per_voxel: (part.items.end - part.items.start) as u32,
            layout: self.layout,
            keys: keys.view_mut(),
            masks: masks.view_mut(),
            counts: counts.view_mut(),
        };
        stream.enqueue(&mark, count as u32)?;
        let lit = counts.enqueue_prefix_sums()?;
        let mut cells = stream.zeroed(capacity.min(count).min(64 * words) * CELL_WORDS as usize)?;
        let (keys, masks, before) = (keys.view(), masks.view(), lit.before.view());
        stream.enqueue(
            &FillCells { photons, keys, masks, before, cells: cells.view_mut() },
            count as u32,
        )?;
        Ok(Cells { words: cells.enqueue_to_host()?, lit })
    }
}

/// Why a run ends early. It keeps the caller's type of error out of the loop's code.
enum Stop {
    Asked,
    Failed(LightError),
}

impl From<DeviceError> for Stop {
    fn from(error: DeviceError) -> Self {
        Self::Failed(error.into())
    }
}

impl From<PhotonError> for Stop {
    fn from(error: PhotonError) -> Self {
        Self::Failed(error.into())
    }
}
