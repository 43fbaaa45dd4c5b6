//! `navray draw`: pictures of a detector with tracks or photons, or of a volume's grid.

mod bodies;
mod options;

use anyhow::ensure;
use navray_draw::picture::{BodyView, Format, GridChoice, GridScene, Picture, Scene, TrackPath};
use navray_geometry::Detector;
use navray_geometry::flat::Stock;
use navray_jobs::tracks::check_species;
use navray_jobs::{Compute, Summary, too_many_faults};
use navray_navigation::field::MagneticField;
use navray_navigation::{MaterialEffects, Particle, Settings, Status};

pub use self::options::Arguments;

pub fn run(arguments: &Arguments, compute: &Compute) -> anyhow::Result<Summary> {
    Format::of(&arguments.out)?;
    if let Some(geometry) = crate::command::geometry::in_place_of(&arguments.detector)? {
        return bodies::run(arguments, &geometry, compute);
    }
    let detector = arguments.detector.open()?;
    ensure!(
        arguments.bodies == Default::default(),
        "--at, --from, --no-cut, --see-through and --paths are for GDML files and mesh scenes"
    );
    let summary = Summary::default().with("detector", detector.name());
    let (picture, summary) = match arguments.grid {
        Some(volume) => grid(arguments, &detector, volume, summary)?,
        None => views(arguments, &detector, compute.seed, summary)?,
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
    let (tracks, more) = if tracks.is_given() {
        let mut source = tracks.open(&settings, detector)?;
        (source.next(motion.max_tracks as usize)?, !source.next::<f64>(1)?.starts.is_empty())
    } else {
        (Vec::new().into(), false)
    };
    named.map_or(Ok(()), |particle| check_species(&tracks, particle))?;
    let starts = &tracks.starts;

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
    let count = |&status: &Status| {
        (status, scene.tracks.iter().filter(|it| it.status == status).count() as u64)
    };
    let failure = too_many_faults("tracks", Status::ALL.iter().map(count));
    Ok((scene.draw()?, summary.with_failure(failure)))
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
