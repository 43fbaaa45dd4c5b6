//! Gives the tracks that make light their events.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use navray_navigation::Tracks;

pub struct Numbering {
    /// A range that holds all of them so far.
    pub events: Range<u32>,
    /// Whether they come from the files' own column.
    are_own: Option<bool>,
    /// Within an event, a track's id is what gives it random numbers of its own.
    seen: HashSet<(u32, u64)>,
}

impl Numbering {
    pub fn counting_from(first: u32) -> Self {
        Self { events: first..first, are_own: None, seen: HashSet::new() }
    }

    /// The event of all the tracks of the next file, if they get one together.
    pub fn begin_file(&mut self, are_own: bool, per_track: bool) -> Result<Option<u32>> {
        let is_first = self.are_own.is_none();
        ensure!(
            *self.are_own.get_or_insert(are_own) == are_own,
            "either all files of tracks have a column of events, or none"
        );
        ensure!(
            !(is_first && are_own && self.events.start > 0),
            "these tracks have their own events; give no --first-event"
        );
        (!are_own && !per_track).then(|| self.next()).transpose()
    }

    fn next(&mut self) -> Result<u32> {
        self.events.end =
            self.events.end.checked_add(1).context("the event numbers have run out")?;
        Ok(self.events.end - 1)
    }

    pub fn of(&mut self, tracks: &Tracks<f64>, common: Option<u32>) -> Result<Vec<u32>> {
        let mut events = Vec::new();
        for (place, start) in tracks.starts.iter().enumerate() {
            let event = match (common, self.are_own) {
                (Some(event), _) => event,
                (None, Some(true)) => self.include(tracks.events[place])?,
                (None, _) => {
                    events.push(self.next()?);
                    continue;
                }
            };
            ensure!(
                self.seen.insert((event, start.id())),
                "track_id {} comes twice in one event; give each track its own, or use --event-per-track",
                start.id()
            );
            events.push(event);
        }
        Ok(events)
    }

    fn include(&mut self, event: u64) -> Result<u32> {
        ensure!(
            event < u32::MAX.into(),
            "the event {event} is too large: that of a photon is below {}",
            u32::MAX
        );
        let (event, Range { start, end }) = (event as u32, self.events.clone());
        self.events =
            if start == end { event..event + 1 } else { start.min(event)..end.max(event + 1) };
        Ok(event)
    }
}
