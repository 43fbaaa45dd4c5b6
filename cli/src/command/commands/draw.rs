//! `navray draw`: pictures of a detector with tracks or photons, or of a volume's grid.

mod bodies;

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use crate::command::detector::DetectorArgument;
use crate::command::field::FieldArguments;
use crate::command::options::Common;
use crate::command::summary::Summary;
use crate::command::tracks::{TrackArguments, check_species};
use crate::geometry::Detector;
use crate::geometry::flat::Stock;
use crate::navigation::field::MagneticField;
use crate::navigation::{MaterialEffects, Particle, Settings};
use crate::validation::picture::{
    BodyView, Format, GridChoice, GridScene, Picture, Scene, TrackPath, Window,
};

#[derive(Args)]
#[command(mut_group("source", |group| group.required(false)))]
#[command(mut_group("generator", |group| group.requires("generate")))]
#[command(mut_arg("detector", |it| it.help(crate::command::detector::WITH_BODIES)))]
pub struct Arguments {
    #[command(flatten)]
    detector: DetectorArgument,
    /// The picture's file: its name ends in .svg or .png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The heading, or '' for none [default: the detector's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// A PNG's pixels for each point of the SVG
    #[arg(long, value_name = "FACTOR", default_value_t = 2.0)]
    scale: f64,
    /// Draw the search grid of the volume with this index, in place of the views
    #[arg(long, value_name = "VOLUME", conflicts_with_all = ["view", "no_portals", "source"])]
    #[arg(conflicts_with_all = ["FieldArguments", "particle", "no_material", "path_limit", "max_tracks"])]
    grid: Option<u32>,
    /// Draw the grid that the detector's files have for that volume
    #[arg(long, requires = "grid")]
    stored: bool,
    /// Show this range of a barrel grid's angle, in radians
    #[arg(long, value_name = "FROM:TO", value_parser = range, requires = "grid")]
    sector: Option<[f64; 2]>,
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    bodies: bodies::Bodies,
    #[command(flatten)]
    motion: Motion,
    #[command(flatten)]
    tracks: TrackArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Views (a range also slices the view along its axis)")]
struct Views {
    /// The panels, out of xy, rz, zx and zy [default: xy,rz, or xy,zx if no volume is a tube];
    /// for GDML and meshes, out of xy, zx, zy and 3d [default: xy,zx,3d]
    #[arg(long, value_name = "VIEW,...", value_delimiter = ',')]
    view: Vec<BodyView>,
    /// Show this range of x
    #[arg(long, value_name = "FROM:TO", value_parser = range)]
    x: Option<[f64; 2]>,
    /// Show this range of y
    #[arg(long, value_name = "FROM:TO", value_parser = range)]
    y: Option<[f64; 2]>,
    /// Show this range of z
    #[arg(long, value_name = "FROM:TO", value_parser = range)]
    z: Option<[f64; 2]>,
    /// Show this range of r, and x and y up to its end
    #[arg(long, value_name = "FROM:TO", value_parser = range)]
    r: Option<[f64; 2]>,
    /// Leave out the portals
    #[arg(long)]
    no_portals: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Motion")]
struct Motion {
    #[command(flatten)]
    field: FieldArguments,
    /// The PDG code of tracks that have none; a track's charge comes from the track [default: 13]
    #[arg(long, value_name = "PDG")]
    particle: Option<i32>,
    /// Ignore material, in which tracks otherwise lose the mean energy
    #[arg(long)]
    no_material: bool,
    /// End a track after this path [default: once it has plainly looped]
    #[arg(long, value_name = "MM")]
    path_limit: Option<f64>,
    /// Draw only the first N tracks
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    max_tracks: u32,
}

impl Views {
    fn window(&self) -> Window {
        let mut window = Window::default();
        (window.x, window.y, window.z, window.r) = (self.x, self.y, self.z, self.r);
        window
    }
}

pub fn run(arguments: &Arguments, common: &Common) -> anyhow::Result<Summary> {
    Format::of(&arguments.out)?;
    if let Some(geometry) = arguments.detector.bodies()? {
        return bodies::run(arguments, &geometry, common);
    }
    let detector = arguments.detector.open()?;
    ensure!(
        arguments.bodies == Default::default(),
        "--at, --from, --no-cut, --see-through and --paths are for GDML files and mesh scenes"
    );
    let summary = Summary::default().with("detector", detector.name());
    let (picture, summary) = match arguments.grid {
        Some(volume) => grid(arguments, &detector, volume, summary)?,
        None => views(arguments, &detector, common.seed, summary)?,
    };
    picture.with_scale(arguments.scale)?.save(&arguments.out)?;
    Ok(summary.with_output("out", Some(&arguments.out)))
}

fn grid(
    arguments: &Arguments,
    detector: &Detector,
    volume: u32,
    summary: Summary,
) -> anyhow::Result<(Picture, Summary)> {
    let choice = if arguments.stored { GridChoice::Stored } else { GridChoice::Search };
    let mut scene = GridScene::new(detector, volume, choice)?;
    (scene.window, scene.sector) = (arguments.views.window(), arguments.sector);
    scene.title = arguments.title.clone().unwrap_or(scene.title);
    let grid = scene.occupancy();
    let summary = summary
        .with_text("bins", grid.bins, format_args!("{} x {}", grid.bins[0], grid.bins[1]))
        .with("empty_bins", grid.empty_bins)
        .with("surfaces", grid.surfaces)
        .with("surfaces_in_no_bin", grid.unlisted)
        .with_text("mean_in_used_bins", grid.mean, format_args!("{:.2}", grid.mean))
        .with("most_in_a_bin", grid.most);
    Ok((scene.draw()?, summary))
}

fn views(
    Arguments { title, views, motion, tracks, .. }: &Arguments,
    detector: &Detector,
    seed: u64,
    summary: Summary,
) -> anyhow::Result<(Picture, Summary)> {
    let mut settings = Settings::default();
    let named = motion.particle.map(Particle::from_pdg).transpose()?;
    (settings.field, settings.particle) =
        (motion.field.open_in(detector)?, named.unwrap_or(settings.particle));
    (settings.path_limit, settings.seed) = (motion.path_limit.unwrap_or(settings.path_limit), seed);
    if motion.no_material {
        settings.material = MaterialEffects::Off;
    }
    let mut source = tracks.open(&settings, detector)?;
    let tracks = source.next(motion.max_tracks as usize)?;
    named.map_or(Ok(()), |particle| check_species(&tracks, particle))?;
    let starts = &tracks.starts;
    let more = !source.next::<f64>(1)?.starts.is_empty();

    let mut scene = Scene::new(detector);
    if !starts.is_empty() {
        scene.tracks = TrackPath::trace_tracks::<Stock>(detector, &settings, &tracks)?;
        scene.caption = caption(starts.len(), more, &settings.field);
    }
    if !views.view.is_empty() {
        let flat = |view: &BodyView| match *view {
            BodyView::Slice(view) => Ok(view),
            _ => anyhow::bail!("the 3d view is for GDML files and mesh scenes"),
        };
        scene.views = views.view.iter().map(flat).collect::<Result<_, _>>()?;
    }
    (scene.window, scene.portals) = (views.window(), !views.no_portals);
    scene.title = title.clone().unwrap_or(scene.title);
    if scene.title.is_empty() {
        scene.caption.clear();
    }

    let unfinished =
        starts.iter().zip(&scene.tracks).filter(|(_, path)| !path.status.is_finished());
    let first = unfinished
        .clone()
        .next()
        .map(|(start, path)| format!("; the first is track {}: {}", start.id(), path.status));
    let unfinished = unfinished.count();
    let summary = summary
        .with("tracks", starts.len())
        .with_text(
            "more_tracks",
            more,
            if more { "yes: raise --max-tracks to draw them" } else { "" },
        )
        .with("hits", scene.tracks.iter().map(|path| path.hits.len()).sum::<usize>())
        .with_text(
            "unfinished",
            unfinished,
            first.map_or(String::new(), |first| format!("{unfinished}{first}")),
        );
    Ok((scene.draw()?, summary))
}

fn caption(count: usize, more: bool, field: &MagneticField) -> String {
    let field = match *field {
        MagneticField::None => "with no field".into(),
        MagneticField::Constant(tesla) => {
            format!("in B = ({}, {}, {}) T", tesla.x, tesla.y, tesla.z)
        }
        MagneticField::Solenoid { central_field, .. } => {
            format!("in a solenoid of {central_field} T")
        }
        _ => "in a field map".into(),
    };
    let (first, plural) = (if more { "The first " } else { "" }, if count == 1 { "" } else { "s" });
    format!("{first}{count} track{plural} {field}")
}

fn range(text: &str) -> anyhow::Result<[f64; 2]> {
    let ends = text
        .split_once(':')
        .and_then(|(from, to)| from.trim().parse().ok().zip(to.trim().parse().ok()));
    let (from, to) =
        ends.ok_or_else(|| anyhow::anyhow!("give two numbers with a colon between them"))?;
    ensure!(from < to, "the first number must be less than the second");
    Ok([from, to])
}
