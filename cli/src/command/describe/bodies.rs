//! The description of a GDML file or a mesh scene.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use navray_device::Device;
use navray_jobs::Summary;
use navray_optics::model::OpticalModel;
use navray_optics::scene::Scene;
use navray_optics::{DeviceGeometry, PhotonGeometry};
use navray_solids::checks::outline;
use navray_solids::{Auxiliary, Bounds, Properties, World};

/// The lines of a list that the text shows; `--json` has them all.
const SHOWN: usize = 40;

/// Adds a list of lines, of which the text shows the first `most`.
pub fn with_lines(summary: Summary, key: &'static str, lines: &[String], most: usize) -> Summary {
    summary.with_text(key, lines, first_lines(lines, most))
}

pub fn first_lines(lines: &[String], most: usize) -> String {
    let text = lines[..lines.len().min(most)].join("\n");
    if lines.len() > most { format!("{text}\nand {} more", lines.len() - most) } else { text }
}

pub fn describe(geometry: &PhotonGeometry) -> anyhow::Result<Summary> {
    let packed = geometry.upload::<f32>(&Device::cpu(1)?)?;
    let summary = Summary::default().with("geometry", geometry.name());
    let mut warnings = geometry.warnings().to_vec();
    let summary = match geometry {
        PhotonGeometry::World(world) => {
            match OpticalModel::from_world(world, geometry.default_rules()) {
                Ok(model) => warnings.extend_from_slice(model.warnings()),
                Err(cause) => warnings.push(format!("photons cannot be run in it: {cause}")),
            }
            describe_world(summary, world, &packed)
        }
        PhotonGeometry::Scene(scene) => describe_scene(summary, scene),
        _ => summary,
    };
    let sensors = packed.sensors();
    let summary = summary.with("sensors", sensors.len());
    let summary = with_counts(summary, "sensors_by_name", sensors.into_iter().map(|it| it.name));
    Ok(with_lines(summary.with("device_bytes", packed.bytes()), "warnings", &warnings, SHOWN))
}

fn describe_world(summary: Summary, world: &World, packed: &DeviceGeometry<f32>) -> Summary {
    let volumes = || world.volumes.iter();
    let mut known = HashSet::new();
    let solids = volumes().filter(|volume| known.insert(Arc::as_ptr(&volume.solid)));
    let mut kinds = BTreeMap::<_, usize>::new();
    solids.for_each(|volume| *kinds.entry(volume.solid.kind_name()).or_default() += 1);
    let summary = summary
        .with("logical_volumes", world.volumes.len())
        .with("placements", volumes().map(|volume| volume.daughters.len()).sum::<usize>())
        .with("placed_volumes", packed.world().map(|placed| placed.volume_count()))
        .with("solids", kinds);
    let summary = with_extent(summary, world.volumes[world.top].solid.bounds());
    let summary = with_lines(summary, "tree", &outline(world), SHOWN);

    let used: HashSet<_> = volumes().map(|volume| volume.substance).collect();
    let materials = world.substances.iter().enumerate().filter(|(index, _)| used.contains(index));
    let materials = materials.map(|(_, it)| format!("{}: {}", it.name, names(&it.properties)));
    let summary = with_lines(summary, "materials", &materials.collect::<Vec<_>>(), SHOWN);

    let mut uses = vec![[0; 2]; world.surfaces.len()];
    volumes().filter_map(|volume| volume.skin).for_each(|surface| uses[surface][0] += 1);
    world.borders.iter().for_each(|border| uses[border.surface][1] += 1);
    let surfaces = world.surfaces.iter().zip(uses).map(|(it, [skins, borders])| {
        let kind = [&*it.model, &it.finish, &it.kind].join(" ");
        format!("{}: {kind}; skins {skins}, borders {borders}; {}", it.name, names(&it.properties))
    });
    let summary = with_lines(summary, "surfaces", &surfaces.collect::<Vec<_>>(), SHOWN);
    let tag = |it: &Auxiliary| format!("{} = {} {}", it.kind, it.value, it.unit).trim().to_owned();
    with_counts(summary, "tags", volumes().flat_map(|volume| &volume.auxiliary).map(tag))
}

fn describe_scene(summary: Summary, scene: &Scene) -> Summary {
    let parts = scene.assembly().parts();
    let sizes = || parts.iter().map(|part| (part.mesh.triangles().len(), part.placements.len()));
    let lines = parts.iter().zip(sizes()).map(|(part, (triangles, copies))| {
        format!("{copies} x {}: {triangles} triangles", part.name)
    });
    let summary =
        summary.with("triangles", sizes().map(|(triangles, _)| triangles).sum::<usize>()).with(
            "placed_triangles",
            sizes().map(|(triangles, copies)| triangles * copies).sum::<usize>(),
        );
    let summary = with_extent(summary, scene.assembly().bounds());
    with_lines(summary, "meshes", &lines.collect::<Vec<_>>(), SHOWN)
        .with("materials", scene.model().materials().iter().map(|it| &it.name).collect::<Vec<_>>())
        .with("surfaces", scene.model().surfaces().iter().map(|it| &it.name).collect::<Vec<_>>())
}

fn names(properties: &Properties) -> String {
    let names: Vec<_> = properties.keys().map(String::as_str).collect();
    if names.is_empty() { "no optical properties".into() } else { names.join(", ") }
}

fn with_extent(summary: Summary, bounds: Bounds) -> Summary {
    summary.with_extent([0, 1, 2].map(|axis| [bounds.low[axis], bounds.high[axis]]))
}

/// Adds how often each name occurs.
fn with_counts(
    summary: Summary,
    key: &'static str,
    names: impl Iterator<Item = String>,
) -> Summary {
    let mut counts = BTreeMap::<_, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let lines: Vec<_> = counts.iter().map(|(name, count)| format!("{count} x {name}")).collect();
    summary.with_text(key, counts, first_lines(&lines, SHOWN))
}
