//! `navray draw` for GDML files and mesh scenes.

use navray_draw::picture::{BodyScene, PhotonPath};
use navray_jobs::{Compute, Summary};
use navray_optics::PhotonGeometry;

use super::options::Arguments;
use crate::command::common::open_device;

pub fn run(
    arguments: &Arguments,
    geometry: &PhotonGeometry,
    compute: &Compute,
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
    scene.draw(&open_device(compute)?)?.save(&arguments.out)?;
    let summary =
        summary.with_text("warnings", geometry.warnings(), geometry.warnings().join("\n"));
    Ok(summary.with_output("out", Some(&arguments.out)))
}
