//! `navray propagate`: moves tracks through a detector and writes their hits.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};

use crate::command::detector::DetectorArgument;
use crate::command::field::FieldArguments;
use crate::command::options::{Common, in_precision, numbers};
use crate::command::shard::Shard;
use crate::command::summary::Summary;
use crate::command::tracks::{self, TrackArguments};
use crate::core::Real;
use crate::core::algebra::Vector3;
use crate::geometry::{Detector, GeometryIds, Transform};
use crate::navigation::actor::Recording;
use crate::navigation::files::{Content, read_alignment};
use crate::navigation::interaction::Straggling;
use crate::navigation::navigator::NearMisses;
use crate::navigation::{
    Covariance, MaterialEffects, Particle, Propagator, Settings, Target, Tracks,
};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    detector: DetectorArgument,
    #[command(flatten)]
    tracks: TrackArguments,
    /// Take only the Ith of N equal parts of the tracks, from 0; joined, the parts' rows are the whole run's
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Transport a covariance with these standard deviations, for tracks that have none
    #[arg(long, value_name = "LOC0,LOC1,PHI,THETA,QOP,TIME", value_parser = numbers::<6>)]
    sigmas: Option<[f64; 6]>,
    #[command(flatten)]
    physics: Physics,
    #[command(flatten)]
    course: Course,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
#[command(next_help_heading = "Physics")]
struct Physics {
    #[command(flatten)]
    field: FieldArguments,
    /// Leave the field's gradient out of the Jacobian
    #[arg(long)]
    no_field_gradient: bool,
    /// The PDG code of tracks that have none; a track's charge comes from the track [default: 13]
    #[arg(long, value_name = "PDG")]
    particle: Option<i32>,
    /// A particle that has no code, in place of --particle
    #[arg(long, value_name = "MASS,CHARGE", value_parser = numbers::<2>, conflicts_with = "particle")]
    custom_particle: Option<[f64; 2]>,
    /// Ignore material
    #[arg(long)]
    no_material: bool,
    /// Scatter and lose energy at random, with this distribution of the loss
    #[arg(long, value_name = "LOSS", conflicts_with = "no_material")]
    simulate: Option<Loss>,
    /// The stepper's tolerance
    #[arg(long, value_name = "MM", default_value_t = Settings::default().tolerance)]
    tolerance: f64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Loss {
    Gaussian,
    Landau,
}

#[derive(Args)]
#[command(next_help_heading = "Course")]
struct Course {
    /// Go against the tracks' directions
    #[arg(long)]
    backward: bool,
    /// End at surface:INDEX (or geometry id), plane:X,Y,Z,NX,NY,NZ, cylinder:RADIUS, perigee or perigee:X,Y,Z
    #[arg(long, value_parser = target)]
    target: Option<End>,
    /// Visit just these surfaces, by index or geometry id, in this order; all material still counts
    #[arg(long, value_name = "INDEX,...", value_delimiter = ',')]
    route: Vec<u64>,
    /// Move surfaces by the rows of a CSV file: surface_index or geometry_id, and dx,dy,dz,rx,ry,rz
    #[arg(long, value_name = "FILE")]
    alignment: Option<PathBuf>,
    /// End a track after this path [default: once it has plainly looped]
    #[arg(long, value_name = "MM")]
    path_limit: Option<f64>,
    /// End a track below this momentum
    #[arg(long, value_name = "GEV", default_value_t = Settings::default().momentum_limit)]
    momentum_limit: f64,
    /// End a track after this many steps
    #[arg(long, value_name = "N", default_value_t = Settings::default().step_limit)]
    step_limit: u32,
}

/// A target as the user names it.
#[derive(Clone, Copy)]
enum End {
    /// An index or a geometry id.
    Surface(u64),
    Free(Target),
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct Output {
    /// Write the hits
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Which surfaces give hits; all adds passive ones and portals
    #[arg(long, default_value = "sensitive")]
    record: Record,
    /// Also give hits, marked near_miss, on surfaces missed by less than this
    #[arg(long, value_name = "MM", default_value_t = 0.0)]
    near_miss: f64,
    /// Widen that by this many standard deviations of the track's position, up to LIMIT mm in all
    #[arg(long, value_name = "SIGMAS,LIMIT", value_parser = numbers::<2>)]
    near_miss_sigmas: Option<[f64; 2]>,
    /// Add measured0 and measured1: loc0 and loc1 smeared by Gaussians of these widths
    #[arg(long, value_name = "LOC0,LOC1", value_parser = numbers::<2>)]
    smear: Option<[f64; 2]>,
    /// Add j00..j55: the Jacobian to each hit from the one before
    #[arg(long)]
    jacobians: bool,
    /// Write each track's last state and status
    #[arg(long, value_name = "FILE")]
    final_states: Option<PathBuf>,
    /// Write each piece of material that a track crosses
    #[arg(long, value_name = "FILE")]
    material_steps: Option<PathBuf>,
    /// Write each track's sums of material, as `scan material` does
    #[arg(long, value_name = "FILE")]
    material_totals: Option<PathBuf>,
    /// The most tracks in one launch; results do not depend on it [default: what suits the device]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Record {
    Sensitive,
    All,
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    in_precision!(common, propagate(arguments, common))
}

fn propagate<R: Real>(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    let Arguments { sigmas, physics, course, output, .. } = arguments;
    let mut settings = Settings::default();
    settings.seed = common.seed;
    physics.apply(&mut settings)?;
    let detector = arguments.detector.open()?;
    settings.field = physics.field.open_in(&detector)?;
    let ids = detector.geometry_ids();
    course.apply(&mut settings, &detector, ids.as_ref())?;
    output.apply(&mut settings);

    let source = match arguments.shard {
        Some(shard) => arguments.tracks.open_shard(&settings, &detector, shard)?,
        None => arguments.tracks.open(&settings, &detector)?,
    };
    let mut carried = source.carried();
    ensure!(
        !(sigmas.is_some() && carried.covariances),
        "--sigmas is for tracks without covariances, but these have them"
    );
    ensure!(sigmas.iter().flatten().all(|&sigma| sigma >= 0.0), "--sigmas must not be negative");
    carried.covariances |= sigmas.is_some();
    ensure!(
        carried.covariances || output.near_miss_sigmas.is_none(),
        "--near-miss-sigmas needs covariances, from the tracks or --sigmas"
    );

    let route = course.route.iter().map(|&number| detector.surface_named(ids.as_ref(), number));
    let route = route.collect::<Result<Vec<_>, _>>().context("--route")?;
    let is_named = physics.particle.is_some() || physics.custom_particle.is_some();
    let named = is_named.then_some(settings.particle);
    let mut propagator = Propagator::<R>::new(&common.open_device()?, &detector, settings)?;
    let moves =
        course.alignment.as_ref().map(|path| read_alignment(path, &detector)).transpose()?;
    let alignment = moves.map(|moves| propagator.add_alignment(&detector, &moves)).transpose()?;

    let prepare = |tracks: &mut Tracks<R>| {
        tracks.covariances.extend(sigmas.map(|sigmas| Covariance::from_sigmas(sigmas.map(R::of))));
        tracks.routes = Some(route.clone()).filter(|route| !route.is_empty()).into_iter().collect();
        tracks.alignment = alignment;
        named.map_or(Ok(()), |particle| tracks::check_species(tracks, particle))
    };
    let files = [
        ("out", Content::Hits, output.out.as_deref()),
        ("final_states", Content::FinalStates, output.final_states.as_deref()),
        ("material_steps", Content::MaterialSteps, output.material_steps.as_deref()),
        ("material_totals", Content::MaterialScan, output.material_totals.as_deref()),
    ];
    tracks::stream(&propagator, source, prepare, |_, _| (), (carried, ids), &files, common)
}

impl Physics {
    fn apply(&self, settings: &mut Settings) -> anyhow::Result<()> {
        settings.field_gradient = !self.no_field_gradient;
        settings.particle = match self.custom_particle {
            Some([mass, charge]) => Particle::new(mass, charge),
            None => self.particle.map_or(Ok(settings.particle), Particle::from_pdg)?,
        };
        settings.material = match self.simulate {
            Some(Loss::Gaussian) => MaterialEffects::Simulated(Straggling::Gaussian),
            Some(Loss::Landau) => MaterialEffects::Simulated(Straggling::Landau),
            None if self.no_material => MaterialEffects::Off,
            None => MaterialEffects::Mean,
        };
        settings.tolerance = self.tolerance;
        Ok(())
    }
}

impl Course {
    fn apply(
        &self,
        settings: &mut Settings,
        detector: &Detector,
        ids: Option<&GeometryIds>,
    ) -> anyhow::Result<()> {
        settings.backward = self.backward;
        settings.target = match self.target {
            Some(End::Surface(number)) => {
                Some(Target::Surface(detector.surface_named(ids, number).context("--target")?))
            }
            Some(End::Free(target)) => Some(target),
            None => None,
        };
        settings.path_limit = self.path_limit.unwrap_or(settings.path_limit);
        settings.momentum_limit = self.momentum_limit;
        settings.step_limit = self.step_limit;
        Ok(())
    }
}

impl Output {
    fn apply(&self, settings: &mut Settings) {
        settings.recording = match (&self.out, self.record) {
            (None, _) => Recording::Nothing,
            (_, Record::Sensitive) => Recording::Sensitive,
            (_, Record::All) => Recording::All,
        };
        let [sigmas, limit] = self.near_miss_sigmas.unwrap_or([0.0, self.near_miss]);
        settings.near_misses = NearMisses::within(self.near_miss).and_sigmas(sigmas, limit);
        settings.smearing = self.smear.unwrap_or_default();
        settings.jacobians = self.jacobians;
        settings.material_steps = self.material_steps.is_some();
        settings.material_totals = self.material_totals.is_some();
        settings.batch_size = self.batch_size;
    }
}

fn target(text: &str) -> Result<End, String> {
    match text.strip_prefix("surface:") {
        Some(number) => number
            .parse()
            .map(End::Surface)
            .or(Err("give the surface's index or geometry id".into())),
        None => free_target(text).map(End::Free),
    }
}

fn free_target(text: &str) -> Result<Target, String> {
    let (kind, values) = text.split_once(':').unwrap_or((text, ""));
    match kind {
        "cylinder" => {
            values.parse().map(Target::Cylinder).or(Err("give the cylinder's radius".into()))
        }
        "perigee" if values.is_empty() => Ok(Target::Perigee(Vector3::zeros())),
        "perigee" => numbers::<3>(values).map(|point| Target::Perigee(point.into())),
        "plane" => {
            let [x, y, z, nx, ny, nz] = numbers(values)?;
            let plane = Transform::facing(Vector3::new(x, y, z), Vector3::new(nx, ny, nz));
            plane
                .is_rigid()
                .then_some(Target::Plane(plane))
                .ok_or("the normal must not be zero".into())
        }
        _ => Err("use surface:INDEX, plane, cylinder or perigee".into()),
    }
}
