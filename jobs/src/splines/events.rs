//! Gives splines and normalisations to their events.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail};
use navray_core::Real;
use navray_splines::{
    Configuration, EventTable, FileKind, NO_BIN, Normalisation, Parameter, SplineFile, SplineSet,
    some_of,
};

/// The splines of a table's events.
#[non_exhaustive]
pub struct EventSplines<R> {
    /// With an event for each row, and with the normalisations as its last parameters.
    pub set: SplineSet<R>,
    /// What the files had that is not used.
    pub notes: Vec<String>,
}

/// The columns of events that the file's axes and all cuts need.
pub fn event_columns<R>(file: &SplineFile<R>, configuration: &Configuration) -> Vec<String> {
    let of_splines = file.parameters.iter().flat_map(|own| &own.cuts);
    let of_normalisations = configuration.normalisations.iter().flat_map(|own| &own.cuts);
    EventTable::columns_for(file.binning.as_ref(), of_splines.chain(of_normalisations))
}

/// Gives binned splines to events by their modes and kinematics, and each spline and normalisation
/// to those that pass its cuts. With no table, the events are the file's own.
///
/// Fails if the parameters are of several samples, or if one is left without events, unless it is
/// correlated with another or [may be idle](Configuration::may_be_idle).
pub fn for_events<R: Real>(
    file: Cow<'_, SplineFile<R>>,
    events: Option<&EventTable>,
    configuration: &Configuration,
) -> Result<EventSplines<R>> {
    for_events_excusing(file, events, configuration, &|name| is_correlated(configuration, name))
}

/// As [`for_events`], with the caller's own rule for which parameters may be without events.
pub(super) fn for_events_excusing<R: Real>(
    file: Cow<'_, SplineFile<R>>,
    events: Option<&EventTable>,
    configuration: &Configuration,
    is_excused: &dyn Fn(&str) -> bool,
) -> Result<EventSplines<R>> {
    check_knots(&file, configuration, is_excused)?;
    let (mut notes, parameters) = (file.notes.clone(), file.parameters.clone());
    let names = |idle: Vec<&str>| -> Vec<String> { idle.into_iter().map(String::from).collect() };
    let in_file = names(file.splines.idle_parameters());
    let mut set = with_rows(file, events, &mut notes)?;
    let select = |kind: &str, name: &str, cuts: &[_], all: usize| match events {
        Some(events) => events.selected(cuts).with_context(|| format!("{kind} {name}")),
        None if cuts.is_empty() => Ok((0..all).collect()),
        None => bail!("{kind} {name} needs --events, for its cuts"),
    };
    let before = names(set.idle_parameters());
    let missed = before.iter().filter(|name| !in_file.contains(name)).map(String::as_str);
    let cause = "no event has the mode and the kinematics of any of its splines";
    refuse_idle(missed, cause, configuration, is_excused)?;
    for Parameter { name, cuts, .. } in parameters.iter().filter(|own| !own.cuts.is_empty()) {
        set.restrict(name, &select("spline", name, cuts, set.events())?);
    }
    for Normalisation { name, cuts, .. } in &configuration.normalisations {
        set.add_normalisation(name, select("normalisation", name, cuts, set.events())?)?;
    }
    configuration.check_one_sample(set.parameters())?;

    let idle = set.idle_parameters();
    let cut_off = idle.iter().copied().filter(|&name| before.iter().all(|own| own != name));
    refuse_idle(cut_off, "no event passes its cuts", configuration, is_excused)?;
    if !idle.is_empty() {
        notes.push(format!("parameters that no event responds to: {}", some_of(idle)));
    }
    Ok(EventSplines { set, notes })
}

/// Fails unless the file's splines alone give the right weights, with the normalisations at their
/// `PreFitValue`.
pub fn check_without_events<R: Real>(
    file: &SplineFile<R>,
    configuration: &Configuration,
) -> Result<()> {
    check_knots(file, configuration, &|name| is_correlated(configuration, name))?;
    if let Some(own) = file.parameters.iter().find(|own| !own.cuts.is_empty()) {
        bail!("spline {} needs a table of events, for its cuts", own.name);
    }
    let mut declared =
        configuration.normalisations.iter().filter_map(|own| configuration.declaration(&own.name));
    match declared.find_map(|own| Some((own, own.prefit.filter(|&value| value != 1.0)?))) {
        Some((own, value)) => Err(own
            .fault(format_args!(
                "its PreFitValue is {value}, but it would act as 1 without a table of events"
            ))
            .into()),
        None => Ok(()),
    }
}

/// Such a parameter has a use in a fit without any events.
pub(super) fn is_correlated(configuration: &Configuration, name: &str) -> bool {
    configuration.declaration(name).is_some_and(|own| own.is_correlated)
}

/// Other files say that a parameter has no responses, but a table of knots may have lost them.
pub(super) fn check_knots<R: Real>(
    file: &SplineFile<R>,
    configuration: &Configuration,
    is_excused: &dyn Fn(&str) -> bool,
) -> Result<()> {
    let idle =
        file.splines.idle_parameters().into_iter().filter(|_| file.kind == FileKind::KnotTable);
    refuse_idle(idle, "the table of knots has no row for it", configuration, is_excused)
}

/// Fails for a parameter whose events are all in no bin.
pub(super) fn check_binned<R: Real>(
    set: &SplineSet<R>,
    bins: &[u32],
    configuration: &Configuration,
    is_excused: &dyn Fn(&str) -> bool,
) -> Result<()> {
    let mut is_binned = vec![None; set.parameters().len()];
    for response in set.responses() {
        *is_binned[response.parameter].get_or_insert(false) |= bins[response.event] != NO_BIN;
    }
    let idle = set.parameters().iter().zip(is_binned).filter(|&(_, own)| own == Some(false));
    let idle = idle.map(|(name, _)| name.as_str());
    refuse_idle(idle, "all its events are in bin -1", configuration, is_excused)
}

fn refuse_idle<'a>(
    mut idle: impl Iterator<Item = &'a str>,
    cause: &str,
    configuration: &Configuration,
    is_excused: &dyn Fn(&str) -> bool,
) -> Result<()> {
    let Some(name) = idle.find(|name| !is_excused(name) && !configuration.may_be_idle(name)) else {
        return Ok(());
    };
    let cause = format!("{cause}, so it acts on nothing; if that is meant, name it with --idle");
    Err(match configuration.declaration(name) {
        Some(own) => own.fault(cause).into(),
        None => anyhow!("parameter {name}: {cause}"),
    })
}

/// The file's splines, with an event for each row of the table.
fn with_rows<R: Real>(
    file: Cow<'_, SplineFile<R>>,
    events: Option<&EventTable>,
    notes: &mut Vec<String>,
) -> Result<SplineSet<R>> {
    if let Some(binning) = &file.binning {
        let events =
            events.context("binned splines need --events, with their modes and kinematics")?;
        let (cells, unlisted) = (events.cells(binning)?, events.unlisted(binning));
        if let outside @ 1.. = cells.iter().filter(|cell| cell.is_none()).count() - unlisted {
            notes.push(format!("{outside} events are outside the axes, and have no splines"));
        }
        if unlisted > 0 {
            notes.push(format!(
                "{unlisted} events are of a mode that is not listed, and have no splines"
            ));
        }
        return Ok(file.splines.select(&cells)?);
    }
    let SplineFile { kind, splines: mut set, .. } = file.into_owned();
    if let Some(events) = events {
        // A table of knots has no row for a last event that responds to nothing.
        if kind == FileKind::KnotTable {
            set.add_events(events.numbers().len().saturating_sub(set.events()))?;
        }
        events.check_events(set.events())?;
    }
    Ok(set)
}
