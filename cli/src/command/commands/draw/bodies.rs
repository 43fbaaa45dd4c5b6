//! `navray draw` for GDML files and mesh scenes.

use std::path::PathBuf;

use clap::Args;

use super::Arguments;
use crate::command::options::{Common, numbers};
use crate::command::summary::Summary;
use crate::optics::PhotonGeometry;
use crate::validation::picture::{BodyScene, PhotonPath};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "GDML and mesh scenes")]
#[group(conflicts_with_all = ["grid", "no_portals", "Motion", "source"])]
pub struct Bodies {
    /// The point that slices and the cut-away go through [default: the origin, if it is in view]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>)]
    at: Option<[f64; 3]>,
    /// Where the 3d view is seen from, in radians; z is up [default: -0.9,0.45]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = numbers::<2>)]
    from: Option<[f64; 2]>,
    /// Keep the quarter that faces the viewer in the 3d view
    #[arg(long)]
    no_cut: bool,
    /// Make these volumes or materials clear in the 3d view, as volumes with daughters are
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    see_through: Vec<String>,
    /// Draw the photons of this step record, as `navray photons --record` writes it
    #[arg(long, value_name = "FILE.npy")]
    paths: Option<PathBuf>,
    /// Draw only the first N photons [default: 200]
    #[arg(long, value_name = "N", requires = "paths")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    max_paths: Option<u32>,
}

pub fn run(
    arguments: &Arguments,
    geometry: &PhotonGeometry,
    common: &Common,
) -> anyhow::Result<Summary> {
    let Arguments { bodies, views, tracks, motion, .. } = arguments;
    anyhow::ensure!(
        arguments.grid.is_none()
            && !views.no_portals
            && !tracks.is_given()
            && motion.field.open()? == Default::default(),
        "{} has no grids, portals, fields or tracks to draw; --paths draws photons",
        geometry.name()
    );
    let mut scene = BodyScene::new(geometry);
    if !views.view.is_empty() {
        scene.views.clone_from(&views.view);
    }
    (scene.window, scene.at, scene.scale) =
        (views.window(), bodies.at.map(Into::into), arguments.scale);
    (scene.from, scene.cut_away) = (bodies.from.unwrap_or(scene.from), !bodies.no_cut);
    scene.see_through.clone_from(&bodies.see_through);
    scene.title = arguments.title.clone().unwrap_or(scene.title);

    let mut summary = Summary::default().with("geometry", geometry.name());
    if let Some(path) = &bodies.paths {
        let photons;
        (scene.paths, photons) = PhotonPath::read(path, bodies.max_paths.unwrap_or(200) as usize)?;
        let drawn = scene.paths.len();
        if !scene.title.is_empty() {
            scene.caption = format!("The paths of {drawn} of {photons} photons");
        }
        summary = summary.with("paths", drawn).with("more_paths", drawn < photons);
    }
    scene.draw(&common.open_device()?)?.save(&arguments.out)?;
    let summary =
        summary.with_text("warnings", geometry.warnings(), geometry.warnings().join("\n"));
    Ok(summary.with_output("out", Some(&arguments.out)))
}
