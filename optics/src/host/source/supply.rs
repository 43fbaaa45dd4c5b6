//! A run's photons in order, handed out a batch at a time.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};

use navray_core::bytemuck;
use navray_device::Device;
use navray_io::files::{Content, FileError};
use navray_io::npy;

use super::generator::{Generation, Input, Steps};
use super::rows::Rows;
use super::torch::read_timed_torch;
use crate::host::error::PhotonError;
use crate::kernel::photon::opticks::OpticksPhoton;
use crate::kernel::source::beam::Beam;
use crate::kernel::source::genstep::{Emission, Genstep, ScintillationLight};
use crate::kernel::source::kernels::Span;

/// Photons to be generated, in order. They belong to event 0 unless told otherwise.
///
/// A photon's random numbers depend only on the seed, its event, and how many photons of that event
/// come before it. So an event's result does not depend on the other events in its run.
#[derive(Debug, Default)]
pub struct Source<'a> {
    parts: VecDeque<Part<'a>>,
    /// How many photons each event has had.
    generated: HashMap<u32, u64>,
    /// The row of the parts' next photon.
    row: u64,
    /// The rows to hand out, if not all.
    wanted: Option<Range<u64>>,
    /// The lowest and the highest event of the photons that were last taken.
    taken_events: Option<[u32; 2]>,
    /// For each run of those photons that has one parent, its first row and that track's id.
    taken_parents: Vec<(u64, i64)>,
    /// The events that its file has.
    own_events: BTreeSet<u32>,
}

#[derive(Debug)]
struct Part<'a> {
    light: Light<'a>,
    events: Events<'a>,
    /// Photons still to come.
    left: u64,
}

#[derive(Debug)]
enum Light<'a> {
    Photons(Rows<'a, OpticksPhoton, f32>),
    /// Photons that a file holds in `f64`, and whose times must stay so.
    WidePhotons(Rows<'a, [f64; 16], f64>),
    Beam(Beam),
    Gensteps(Rows<'a, Genstep, f32>, CurrentGenstep, GenstepSummary),
}

/// What holds for all the gensteps of an array or a file.
#[derive(Debug, Default)]
struct GenstepSummary {
    photons: u64,
    /// Whether one has the scintillation component 0, so that none counts from 1.
    counts_from_zero: bool,
    /// What is added to every time, in ns.
    delay: f64,
    file: Option<PathBuf>,
    /// Each one's parent, if not the 32 bits that it holds.
    track_ids: Vec<i64>,
}

impl GenstepSummary {
    fn add(&mut self, genstep: &Genstep) {
        self.photons += u64::from(genstep.photons);
        self.counts_from_zero |= genstep.photons > 0
            && genstep.scintillation_light().is_some_and(|light| light.component == 0);
    }
}

/// The genstep that the last batch ended in.
#[derive(Debug, Default)]
struct CurrentGenstep {
    genstep: Genstep,
    event: u32,
    done: u32,
    /// How many gensteps have been read, with this one.
    read: u64,
}

#[derive(Debug)]
enum Events<'a> {
    One(u32),
    ByRow(Rows<'a, u32, u32>),
}

impl<'a> Source<'a> {
    fn of(light: Light<'a>, photons: u64) -> Self {
        let part = Part { light, events: Events::One(0), left: photons };
        Self { parts: [part].into(), ..Self::default() }
    }

    /// These photons, as [`input_photon`](crate::source::input_photon) reads them.
    pub fn photons(photons: impl Into<Cow<'a, [OpticksPhoton]>>) -> Self {
        let rows = Rows::of(photons.into());
        let count = rows.left() as u64;
        Self::of(Light::Photons(rows), count)
    }

    /// The photons of an npy file of shape `(N, 4, 4)`, which is read as they are needed. If it
    /// is float64, their times keep all their digits.
    pub fn photon_file(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let open = || npy::Reader::open(path).and_then(|file| Ok((file.photon_rows()?, file)));
        let (count, file) = Content::expect(&[Content::Photons], path, open)?;
        let light = match &*file.dtype() {
            "f8" => Light::WidePhotons(Rows::of_file(file, count)),
            _ => Light::Photons(Rows::of_file(file, count)),
        };
        Ok(Self::of(light, count as u64))
    }

    /// `count` photons of a beam.
    pub fn beam(beam: Beam, count: u64) -> Self {
        Self::of(Light::Beam(beam), count)
    }

    /// The photons of these gensteps, one step after another.
    pub fn gensteps(gensteps: impl Into<Cow<'a, [Genstep]>>) -> Self {
        Self::gensteps_after(gensteps, 0.0)
    }

    fn of_gensteps(rows: Rows<'a, Genstep, f32>, summary: GenstepSummary) -> Self {
        let photons = summary.photons;
        Self::of(Light::Gensteps(rows, CurrentGenstep::default(), summary), photons)
    }

    /// The photons of a [torch's file](crate::files::read_torch), with all the digits of its time.
    pub fn torch_file(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let (genstep, time) = read_timed_torch(path.as_ref())?;
        let mut summary =
            GenstepSummary { delay: time - f64::from(genstep.time), ..GenstepSummary::default() };
        summary.add(&genstep);
        Ok(Self::of_gensteps(Rows::of(vec![genstep].into()), summary))
    }

    /// The photons of the gensteps in an npy file of shape `(N, 6, 4)`. It is read once to count
    /// them and again as they are needed; a pipe's content is kept in memory. If a second array
    /// follows in the file, it has their events.
    pub fn genstep_file(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let open = || {
            let file = npy::Reader::open_labelled(path)?;
            Ok((file.rows_of_shape(&[6, 4])?, file))
        };
        let (count, mut file) = Content::expect(&[Content::Gensteps], path, open)?;
        let once = !path.is_file();
        let mut kept = Vec::new();
        let mut summary = GenstepSummary { file: Some(path.into()), ..GenstepSummary::default() };
        for row in 0..count {
            let mut words = [0.0_f32; 24];
            file.read_into(&mut words)?;
            let genstep: Genstep = bytemuck::cast(words);
            // Its count would be misread too, as about a thousand million.
            if genstep.kind > u32::from(u16::MAX) {
                let cause = format!(
                    "the type is the float {}; the first four words must hold the bits of uint32s, \
                     as set through `gensteps.view('u4')`",
                    f32::from_bits(genstep.kind)
                );
                return Err(FileError::at(path, format!("genstep {row}"), cause));
            }
            summary.add(&genstep);
            kept.extend(once.then_some(genstep));
        }
        let events = file.into_labels()?;
        let rows = match once {
            true => Rows::of(kept.into()),
            false => open().map(|(count, file)| Rows::of_file(file, count))?,
        };
        let mut source = Self::of_gensteps(rows, summary);
        let Some(events) = events else { return Ok(source) };
        source.own_events.extend(&events);
        source.with_events(events).map_err(|cause| FileError::caused_by(path, cause))
    }

    /// The events that its [file](Self::genstep_file) has, if it has any.
    pub fn own_events(&self) -> &BTreeSet<u32> {
        &self.own_events
    }

    /// As [`gensteps`](Self::gensteps) whose times count from `epoch`, in ns. Late light so keeps
    /// the digits that a genstep's `f32` lacks.
    pub fn gensteps_after(gensteps: impl Into<Cow<'a, [Genstep]>>, epoch: f64) -> Self {
        let (gensteps, mut summary) =
            (gensteps.into(), GenstepSummary { delay: epoch, ..GenstepSummary::default() });
        gensteps.iter().for_each(|genstep| summary.add(genstep));
        Self::of_gensteps(Rows::of(gensteps), summary)
    }

    /// As [`gensteps_after`](Self::gensteps_after), with the id of each one's parent in full.
    pub fn gensteps_of_tracks(gensteps: Vec<Genstep>, epoch: f64, track_ids: Vec<i64>) -> Self {
        let mut summary = GenstepSummary { delay: epoch, track_ids, ..GenstepSummary::default() };
        gensteps.iter().for_each(|genstep| summary.add(genstep));
        Self::of_gensteps(Rows::of(gensteps.into()), summary)
    }

    /// Puts all its photons in one event.
    #[must_use]
    pub fn in_event(mut self, event: u32) -> Self {
        self.parts.iter_mut().for_each(|part| part.events = Events::One(event));
        self
    }

    /// Gives each input photon, or each genstep, its event; they may come in any order. This is for
    /// a source that has not been [chained](Self::chain).
    pub fn with_events(self, events: impl Into<Cow<'a, [u32]>>) -> Result<Self, PhotonError> {
        self.with_event_rows(Rows::of(events.into()))
    }

    /// As [`with_events`](Self::with_events), from an npy file of shape `(N,)`.
    pub fn with_event_file(self, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        self.with_event_rows(Rows::open(path, |file| file.rows_of_shape(&[]))?)
            .map_err(|cause| FileError::caused_by(path, cause))
    }

    fn with_event_rows(mut self, events: Rows<'a, u32, u32>) -> Result<Self, PhotonError> {
        let [part] = self.parts.make_contiguous() else { return Err(PhotonError::ChainedEvents) };
        let (rows, what) = match &part.light {
            Light::Gensteps(rows, ..) => (rows.left() as u64, "gensteps"),
            Light::Photons(_) | Light::WidePhotons(_) | Light::Beam(_) => (part.left, "photons"),
        };
        if events.left() as u64 != rows {
            return Err(PhotonError::EventCount { events: events.left() as u64, rows, what });
        }
        part.events = Events::ByRow(events);
        Ok(self)
    }

    /// Its photons, and then those of `next`.
    #[must_use]
    pub fn chain(mut self, next: Self) -> Self {
        self.parts.extend(next.parts);
        self
    }

    /// Just the photons in these rows, with the rows and the random numbers that they have in the
    /// whole source. Chain sources before this.
    #[must_use]
    pub fn only(self, rows: Range<u64>) -> Self {
        let Range { start, end } = self.rows();
        Self { wanted: Some(start.max(rows.start)..end.min(rows.end)), ..self }
    }

    /// No photons yet, and of those that are [appended](Self::append) just these rows.
    pub(crate) fn awaiting(rows: Range<u64>) -> Self {
        Self { wanted: Some(rows), ..Self::default() }
    }

    /// Adds the photons of `next`, once those so far are taken or unwanted. If events never fall,
    /// the counts of the earlier ones are dropped.
    pub(crate) fn append(
        &mut self,
        stream: &Device,
        next: Self,
        events_rise: bool,
    ) -> Result<(), PhotonError> {
        let end = self.parts.iter().fold(self.row, |row, part| row + part.left);
        self.skip_to(stream, end)?;
        if events_rise {
            let last = self.generated.keys().max().copied();
            self.generated.retain(|&event, _| Some(event) == last);
        }
        self.parts = next.parts;
        Ok(())
    }

    /// From the lowest to the highest event of the photons that were last taken.
    pub(crate) fn taken_events(&self) -> [u32; 2] {
        self.taken_events.unwrap_or_default()
    }

    /// The first row and the parent of each run of the photons that were last taken.
    pub(crate) fn taken_parents(&mut self) -> Vec<(u64, i64)> {
        std::mem::take(&mut self.taken_parents)
    }

    /// The rows of its photons in the results.
    pub fn rows(&self) -> Range<u64> {
        let end = self.parts.iter().fold(self.row, |row, part| row.saturating_add(part.left));
        let wanted = self.wanted.clone().unwrap_or(0..end);
        self.row.max(wanted.start)..end.min(wanted.end)
    }

    /// How many photons it has.
    pub fn len(&self) -> u64 {
        let Range { start, end } = self.rows();
        end.saturating_sub(start)
    }

    /// Whether it has no photons.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes that go to the device for each photon, leaving gensteps aside.
    pub(crate) fn bytes_per_photon(&self) -> usize {
        let rows = self
            .parts
            .iter()
            .any(|part| matches!(part.light, Light::Photons(_) | Light::WidePhotons(_)));
        usize::from(rows) * size_of::<OpticksPhoton>()
    }

    /// Takes the next `most` photons, or all that are left.
    pub(crate) fn take(
        &mut self,
        stream: &Device,
        most: u32,
    ) -> Result<Vec<Generation>, PhotonError> {
        let count = self.len().min(most.into()) as u32;
        if count > 0 {
            self.skip_to(stream, self.rows().start)?;
        }
        self.taken_events = None;
        self.advance(stream, count)
    }

    fn skip_to(&mut self, stream: &Device, row: u64) -> Result<(), PhotonError> {
        /// The photons that are passed over at a time.
        const STRIDE: u64 = 1 << 18;
        while self.row < row {
            self.advance(stream, (row - self.row).min(STRIDE) as u32)?;
        }
        Ok(())
    }

    fn advance(
        &mut self,
        stream: &Device,
        mut wanted: u32,
    ) -> Result<Vec<Generation>, PhotonError> {
        let mut generations = Vec::new();
        self.taken_parents.clear();
        while let Some(part) = self.parts.front_mut().filter(|_| wanted > 0) {
            let count = part.left.min(wanted.into()) as u32;
            let (generated, events) = (&mut self.generated, &mut self.taken_events);
            let (row, parents) = (self.row, &mut self.taken_parents);
            let spans = Spans { list: Vec::new(), photons: 0, generated, events, row, parents };
            generations.push(part.take(stream, count, spans)?);
            (wanted, self.row) = (wanted - count, row + u64::from(count));
            if part.left == 0 {
                self.parts.pop_front();
            }
        }
        Ok(generations)
    }
}

impl Part<'_> {
    fn take(
        &mut self,
        stream: &Device,
        count: u32,
        mut spans: Spans,
    ) -> Result<Generation, PhotonError> {
        spans.set_parent(-1);
        let input = match &mut self.light {
            Light::Photons(rows) => {
                self.events.label(count, &mut spans)?;
                let mut staged = stream.host_buffer(count as usize)?;
                rows.read(staged.edit()?)?;
                Input::Photons(staged, stream.buffer(0)?)
            }
            Light::WidePhotons(rows) => {
                self.events.label(count, &mut spans)?;
                let (mut staged, mut times) = (stream.host_buffer(count as usize)?, Vec::new());
                let mut wide = vec![[0.0; 16]; 1024];
                for photons in staged.edit()?.chunks_mut(wide.len()) {
                    rows.read(&mut wide[..photons.len()])?;
                    for (photon, row) in photons.iter_mut().zip(&wide) {
                        *photon = bytemuck::cast(row.map(|value| value as f32));
                        times.push(row[3]);
                    }
                }
                Input::Photons(staged, stream.upload(&times)?)
            }
            Light::Beam(beam) => {
                self.events.label(count, &mut spans)?;
                Input::Beam(*beam)
            }
            Light::Gensteps(rows, current, summary) => {
                let (mut gensteps, mut numbers) = (Vec::new(), Vec::new());
                while spans.photons < count {
                    while current.done == current.genstep.photons {
                        let (genstep, event) = (rows.next()?, self.events.next()?);
                        *current =
                            CurrentGenstep { genstep, event, done: 0, read: current.read + 1 };
                    }
                    let taken = (current.genstep.photons - current.done).min(count - spans.photons);
                    let given = summary.track_ids.get(current.read as usize - 1).copied();
                    spans.set_parent(given.unwrap_or_else(|| current.genstep.parent()));
                    spans.push(current.event, taken, current.done);
                    gensteps.push(current.genstep);
                    numbers.push(current.read - 1);
                    current.done += taken;
                }
                if summary.counts_from_zero {
                    gensteps.iter_mut().for_each(Genstep::count_from_zero);
                }
                let mut lights = gensteps.iter().filter_map(Genstep::scintillation_light);
                let in_doubt = lights.any(|light| light.may_count_from_one());
                Input::Gensteps(Steps {
                    gensteps: stream.upload(&gensteps)?,
                    delay: summary.delay,
                    rows: if in_doubt { numbers } else { Vec::new() },
                    file: summary.file.clone(),
                })
            }
        };
        self.left -= u64::from(count);
        Ok(Generation { input, spans: stream.upload(&spans.list)?, photons: count })
    }
}

impl Events<'_> {
    fn next(&mut self) -> Result<u32, FileError> {
        match self {
            Self::One(event) => Ok(*event),
            Self::ByRow(rows) => rows.next(),
        }
    }

    /// Adds the spans of `count` rows of one photon each.
    fn label(&mut self, count: u32, spans: &mut Spans) -> Result<(), FileError> {
        match self {
            Self::One(event) => spans.push(*event, count, 0),
            Self::ByRow(rows) => {
                let mut events = vec![0; count as usize];
                rows.read(&mut events)?;
                events.chunk_by(u32::eq).for_each(|run| spans.push(run[0], run.len() as u32, 0));
            }
        }
        Ok(())
    }
}

/// The spans of one launch.
struct Spans<'a> {
    list: Vec<Span>,
    photons: u32,
    generated: &'a mut HashMap<u32, u64>,
    events: &'a mut Option<[u32; 2]>,
    /// That of the first photon.
    row: u64,
    parents: &'a mut Vec<(u64, i64)>,
}

impl Spans<'_> {
    /// Names the track that made the photons from here on.
    fn set_parent(&mut self, track_id: i64) {
        if self.parents.last().is_none_or(|last| last.1 != track_id) {
            self.parents.push((self.row + u64::from(self.photons), track_id));
        }
    }

    fn push(&mut self, event: u32, photons: u32, skipped: u32) {
        let [low, high] = self.events.unwrap_or([event; 2]);
        *self.events = Some([low.min(event), high.max(event)]);
        let generated = self.generated.entry(event).or_default();
        self.list.push(Span { item: *generated, slot: self.photons, event, skipped, spare: 0 });
        *generated += u64::from(photons);
        self.photons += photons;
    }
}

impl Genstep {
    /// The id of the track that made it; -1 for a torch.
    fn parent(&self) -> i64 {
        if let Emission::Torch(_) = self.emission() { -1 } else { self.track.into() }
    }

    /// Notes that its scintillation component, if it has one, counts from 0.
    pub(crate) fn count_from_zero(&mut self) {
        if let Emission::Scintillation(step, light) = self.emission() {
            let light = ScintillationLight { from_zero: 1, ..light };
            self.rows =
                bytemuck::cast::<[[u32; 8]; 2], _>([bytemuck::cast(step), bytemuck::cast(light)]);
        }
    }
}
