//! Gives the tracks that make light their events.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use navray_navigation::Tracks;

pub struct Numbering {
    /// The next that is given out.
    next: u32,
    /// Whether they come from the files' own column.
    are_own: Option<bool>,
    /// Within an event, a track's id is what gives it random numbers of its own.
    /// Consecutive ids are kept as one entry, which leads from the first to the last.
    seen: BTreeMap<(u32, u64), u64>,
}

impl Numbering {
    pub fn counting_from(first: u32) -> Self {
        Self { next: first, are_own: None, seen: BTreeMap::new() }
    }

    /// The event of all the tracks of the next file, if they get one together.
    pub fn begin_file(&mut self, are_own: bool, per_track: bool) -> Result<Option<u32>> {
        let is_first = self.are_own.is_none();
        ensure!(
            *self.are_own.get_or_insert(are_own) == are_own,
            "either all files of tracks have a column of events, or none"
        );
        ensure!(
            !(is_first && are_own && self.next > 0),
            "these tracks have their own events; give no --first-event"
        );
        if !are_own {
            self.seen.clear();
        }
        (!are_own && !per_track).then(|| self.next()).transpose()
    }

    fn next(&mut self) -> Result<u32> {
        self.next = self.next.checked_add(1).context("the event numbers have run out")?;
        Ok(self.next - 1)
    }

    pub fn of(&mut self, tracks: &Tracks<f64>, common: Option<u32>) -> Result<Vec<u32>> {
        let mut events = Vec::new();
        for (place, start) in tracks.starts.iter().enumerate() {
            let event = match (common, self.are_own) {
                (Some(event), _) => event,
                (None, Some(true)) => own_event(tracks.events[place])?,
                (None, _) => {
                    events.push(self.next()?);
                    continue;
                }
            };
            ensure!(
                self.is_new(event, start.id()),
                "track_id {} comes twice in one event; give each track its own, or use --event-per-track",
                start.id()
            );
            events.push(event);
        }
        Ok(events)
    }

    /// Notes a track, and tells whether its event had none with this id.
    fn is_new(&mut self, event: u32, id: u64) -> bool {
        match self.seen.range_mut((event, 0)..=(event, id)).next_back() {
            Some((_, last)) if *last >= id => return false,
            Some((_, last)) if *last + 1 == id => *last = id,
            _ => drop(self.seen.insert((event, id), id)),
        }
        true
    }
}

fn own_event(event: u64) -> Result<u32> {
    ensure!(
        event < u32::MAX.into(),
        "the event {event} is too large: that of a photon is below {}",
        u32::MAX
    );
    Ok(event as u32)
}
