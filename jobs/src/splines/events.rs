//! Gives splines and normalisations to their events.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use navray_core::Real;
use navray_splines::{EventTable, FileKind, Normalisation, SplineFile, SplineSet};

/// The splines of a table's events.
#[non_exhaustive]
pub struct EventSplines<R> {
    /// With an event for each row, and with the normalisations as its last parameters.
    pub set: SplineSet<R>,
    /// What the files had that is not used.
    pub notes: Vec<String>,
}

/// Gives binned splines to events by their modes and kinematics, and each normalisation to those
/// that pass its cuts. With no table, the events are the file's own.
pub fn for_events<R: Real>(
    file: Cow<'_, SplineFile<R>>,
    events: Option<&EventTable>,
    normalisations: &[Normalisation],
) -> Result<EventSplines<R>> {
    let (kind, mut notes) = (file.kind, file.notes.clone());
    let mut set = if let Some(binning) = &file.binning {
        let events =
            events.context("binned splines need --events, with their modes and kinematics")?;
        let cells = events.cells(binning)?;
        if let outside @ 1.. = cells.iter().filter(|cell| cell.is_none()).count() {
            notes.push(format!("{outside} events are outside the axes, and have no splines"));
        }
        file.splines.select(&cells)?
    } else {
        let mut set = file.into_owned().splines;
        if let Some(events) = events {
            // A table of knots has no row for a last event that responds to nothing.
            if kind == FileKind::KnotTable {
                set.add_events(events.numbers().len().saturating_sub(set.events()))?;
            }
            events.check_events(set.events())?;
        }
        set
    };
    for normalisation @ Normalisation { name, cuts, .. } in normalisations {
        let selected = match events {
            Some(events) => {
                events.selected(normalisation).with_context(|| format!("normalisation {name}"))?
            }
            None if cuts.is_empty() => (0..set.events()).collect(),
            None => bail!("normalisation {name} needs --events, for its cuts"),
        };
        set.add_normalisation(name, selected)?;
    }
    Ok(EventSplines { set, notes })
}
