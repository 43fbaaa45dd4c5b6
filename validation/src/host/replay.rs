//! One track's steps beside its truth, and the command that shows them.

use std::fmt;

use navray_core::algebra::{Vector3, cast};
use navray_core::{Precision, Real};
use navray_navigation::{BoundParameters, Hit, Passage, Start, Status};

use crate::host::results::{Fault, FaultKind, MaterialRow, TracePoint};
use crate::host::settings::Settings;
use crate::host::truth::TrueTrack;
use crate::kernel::validate::Step;

/// One track, step by step. It prints as a table, with the true crossings among the steps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Replay {
    /// The navigator's steps and the true crossings, in order of path.
    pub events: Vec<Event>,
    /// How the navigator ended the track.
    pub status: Status,
    /// Where the two disagree.
    pub faults: Vec<Fault>,
    /// The material on both sides, if the track started.
    pub material: Option<MaterialRow>,
}

/// The end of one of the navigator's steps, or a crossing of the true track.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The step's number, from 1, and 0 for a bound start. A true crossing has none.
    pub step: Option<u32>,
    /// From the start, in mm.
    pub path: f64,
    /// Global, in mm.
    pub position: Vector3<f64>,
    /// The volume that the step went through, or that of the true crossing's surface.
    pub volume: u32,
    /// The surface there, and how the track meets it.
    pub surface: Option<(TracePoint, Passage)>,
}

impl Event {
    fn on(point: TracePoint, passage: Passage, step: Option<u32>) -> Self {
        let TracePoint { path, position, volume, .. } = point;
        Self { step, path, position, volume, surface: Some((point, passage)) }
    }
}

impl Replay {
    pub(crate) fn new<R: Real>(
        truth: &TrueTrack,
        steps: &[Step<R>],
        hits: &[Hit<R>],
        status: Status,
        faults: Vec<Fault>,
        material: Option<MaterialRow>,
    ) -> Self {
        let hits_before =
            |step: usize| steps.get(step).map_or(hits.len(), |step| step.hits as usize);
        let at_start =
            hits[..hits_before(0)].iter().map(|hit| Event::on(hit.into(), hit.passage(), Some(0)));
        let stepped = steps.iter().enumerate().map(|(index, step)| Event {
            step: Some(index as u32 + 1),
            path: step.path.to_f64(),
            position: cast(step.position),
            volume: step.volume,
            surface: hits[hits_before(index)..hits_before(index + 1)]
                .first()
                .map(|hit| (hit.into(), hit.passage())),
        });
        let crossed = truth
            .crossings
            .iter()
            .map(|crossing| Event::on(crossing.into(), crossing.passage, None));
        let mut events: Vec<Event> = at_start.chain(stepped).chain(crossed).collect();
        events.sort_by(|a, b| a.path.total_cmp(&b.path));
        Self { events, status, faults, material }
    }

    /// Whether the track started, and no disagreement is decidable.
    pub fn passed(&self) -> bool {
        self.material.is_some_and(|row| !row.faulty)
            && self.faults.iter().all(|fault| fault.kind == FaultKind::Undecidable)
    }

    /// The shell command that replays a track, with all the digits of its start.
    pub(crate) fn command<R: Real>(settings: &Settings, start: &Start<f64>) -> String {
        let list = |values: &[f64]| {
            values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(",")
        };
        let mut words =
            vec!["navray validate replay".into(), shell_word(&settings.detector_argument)];
        let map = settings.material_map_argument.as_deref();
        words.extend(map.map(|map| format!("--material-map {}", shell_word(map))));
        if let Some((position, time, momentum, charge)) = start.as_free() {
            let values = [position.as_slice(), &[time], momentum.as_slice(), &[charge]].concat();
            words.push(format!("--free {}", list(&values)));
        }
        if let Some((surface, BoundParameters { loc0, loc1, phi, theta, qop, time })) =
            start.as_bound()
        {
            words.push(format!(
                "--surface {surface} --bound {}",
                list(&[loc0, loc1, phi, theta, qop, time])
            ));
            words.extend(
                (start.with_material_applied(1) == *start).then(|| "--material-applied".into()),
            );
        }
        let options = |settings: &Settings| {
            [
                format!("--field {}", list(settings.field.as_slice())),
                format!(
                    "--custom-particle {}",
                    list(&[settings.particle.mass, settings.particle.charge])
                ),
                format!("--tolerance {:?}", settings.tolerance),
                format!("--path-limit {:?}", settings.path_limit),
                format!("--step-limit {}", settings.step_limit),
            ]
        };
        let usual = options(&Settings::default());
        words.extend(options(settings).into_iter().filter(|option| !usual.contains(option)));
        words.extend(settings.unlisted.map(|surface| format!("--unlist {surface}")));
        words.extend((R::PRECISION == Precision::Double).then(|| "--precision f64".into()));
        words.join(" ")
    }
}

/// A file's name, as one word that a POSIX shell leaves alone and that is no option.
fn shell_word(name: &str) -> String {
    let name = if name.starts_with('-') { format!("./{name}") } else { name.to_owned() };
    match name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-./".contains(letter)) {
        true => name,
        false => format!("'{}'", name.replace('\'', r"'\''")),
    }
}

impl fmt::Display for Replay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:>6} {:>13} {:>13} {:>13} {:>13} volume", "step", "path", "x", "y", "z")?;
        for Event { step, path, position, volume, surface } in &self.events {
            let (step, [x, y, z]) =
                (step.map_or("true".into(), |step| step.to_string()), (*position).into());
            write!(out, "{step:>6} {path:13.6} {x:13.6} {y:13.6} {z:13.6} {volume:6}")?;
            if let Some((point, passage)) = surface {
                let verb = match passage {
                    Passage::Leaving => "leaves by",
                    Passage::Entering => "enters by",
                    _ => "crosses",
                };
                write!(out, "  {verb} {} {}", point.kind, point.surface)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
