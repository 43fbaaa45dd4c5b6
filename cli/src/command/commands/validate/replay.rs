//! `navray validate replay`: one track, step by step.

use clap::{ArgGroup, Args};
use navray_core::Real;
use navray_geometry::Detector;
use navray_jobs::{Compute, Summary, in_precision, numbers};
use navray_navigation::{BoundParameters, Start};
use navray_validation::{Event, Fault};
use serde_json::json;

use super::material::row_json;
use super::navigation::fault_json;
use super::setup::Setup;

#[derive(Args)]
#[command(group = ArgGroup::new("start").required(true))]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// The start of a free track
    #[arg(long, value_name = "X,Y,Z,T,PX,PY,PZ,Q", value_parser = numbers::<8>, group = "start")]
    free: Option<[f64; 8]>,
    /// The start of a track on --surface
    #[arg(long, value_name = "LOC0,LOC1,PHI,THETA,QOP,TIME", value_parser = numbers::<6>)]
    #[arg(group = "start", requires = "surface")]
    bound: Option<[f64; 6]>,
    /// The surface of a bound start, by index or geometry id
    #[arg(long, value_name = "INDEX", conflicts_with = "free")]
    surface: Option<u64>,
    /// The start is a hit, which has crossed that surface's material
    #[arg(long, requires = "surface")]
    material_applied: bool,
}

impl Arguments {
    fn start(&self, detector: &Detector) -> anyhow::Result<Start<f64>> {
        if let Some((surface, [loc0, loc1, phi, theta, qop, time])) = self.surface.zip(self.bound) {
            let surface = detector.surface_named(detector.geometry_ids().as_ref(), surface)?;
            let start =
                Start::bound(0, surface, BoundParameters { loc0, loc1, phi, theta, qop, time });
            return Ok(start.with_material_applied(self.material_applied.into()));
        }
        let [x, y, z, time, px, py, pz, charge] = self.free.unwrap_or_default();
        Ok(Start::free(0, [x, y, z].into(), time, [px, py, pz].into(), charge))
    }
}

pub fn run(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    in_precision!(compute, replay(arguments, compute))
}

fn replay<R: Real>(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    let (detector, validator) = arguments.setup.open::<R>(compute)?;
    let replay = validator.replay(arguments.start(&detector)?.cast())?;
    let Some(material) = &replay.material else {
        anyhow::bail!("the track cannot start: {}", replay.status);
    };
    let event_json = |event: &Event| {
        json!({
            "step": event.step,
            "path": event.path,
            "position": event.position.as_slice(),
            "volume": event.volume,
            "surface": event.surface.map(|(point, _)| point.surface),
        })
    };
    let faults: Vec<_> = replay.faults.iter().map(Fault::to_string).collect();
    Ok(Summary::on(validator.scanner().device(), compute.precision)
        .with_text("trace", replay.events.iter().map(event_json).collect::<Vec<_>>(), &replay)
        .with("status", replay.status.name())
        .with_text(
            "faults",
            replay.faults.iter().map(fault_json).collect::<Vec<_>>(),
            faults.join("\n"),
        )
        .with_text("material", row_json(material), material)
        .with_verdict(replay.passed()))
}
