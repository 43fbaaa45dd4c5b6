//! `navray validate geometry` for GDML files and mesh scenes.

use navray_device::Device;
use navray_draw::picture::BodyScene;
use navray_draw::report::Page;
use navray_jobs::{Compute, Summary};
use navray_optics::PhotonGeometry;
use navray_solids::World;
use navray_solids::checks::{Overlap, OverlapCheck, find_overlaps};
use serde_json::{Value, json};

use super::criteria::Criteria;
use crate::command::describe::bodies::{first_lines, with_lines};
use crate::command::report::Report;

/// The findings that the text shows without `--all`.
const SHOWN: usize = 20;

pub fn run(
    criteria: &Criteria,
    geometry: &PhotonGeometry,
    page: Report,
    compute: &Compute,
) -> anyhow::Result<Summary> {
    let (mut summary, mut scene) =
        (Summary::default().with("geometry", geometry.name()), BodyScene::new(geometry));
    let (faults, records, warnings): (Vec<_>, Vec<_>, Vec<_>) = match geometry {
        PhotonGeometry::World(world) => {
            let mut check = OverlapCheck::default();
            check.tolerance = criteria.tolerance.unwrap_or(check.tolerance);
            (check.points, check.seed) = (criteria.points.unwrap_or(check.points), compute.seed);
            let report = find_overlaps(world, &check)?;
            summary = summary.with("placements", report.placements);
            scene.marks =
                report.overlaps.iter().take(SHOWN).map(|overlap| overlap.global).collect();
            scene.at = scene.marks.first().copied();
            let empty = report.empty.iter().map(|&volume| {
                format!(
                    "no point was found in {}: it is empty or very thin",
                    world.volumes[volume].name
                )
            });
            (
                report.overlaps.iter().map(|it| it.describe(world).to_string()).collect(),
                report.overlaps.iter().map(|it| record(it, world)).collect(),
                empty.chain(world.warnings.iter().cloned()).collect(),
            )
        }
        _ => {
            let unused = criteria.tolerance.is_some() || criteria.points.is_some();
            anyhow::ensure!(
                !unused,
                "the check of meshes is exact, and takes no --tolerance or --points"
            );
            let flaws = geometry.warnings();
            let records = flaws.iter().map(|flaw| json!({"kind": "mesh", "explanation": flaw}));
            (flaws.to_vec(), records.collect(), Vec::new())
        }
    };
    let shown = if criteria.all { usize::MAX } else { SHOWN };
    let summary = summary.with("faults", faults.len()).with("warnings", warnings.len());
    let summary = summary.with_text("fault_list", records, first_lines(&faults, shown));
    let passed = faults.is_empty() && (warnings.is_empty() || !criteria.strict);
    let summary = with_lines(summary, "warning_list", &warnings, shown).with_verdict(passed);
    if !page.is_wanted() {
        return Ok(summary);
    }
    scene.title.clear();
    let picture = scene.draw(&Device::cpu(compute.threads()?)?)?;
    page.finish(summary, || Page::bodies(geometry.name(), &picture, passed, [&faults, &warnings]))
}

fn record(overlap: &Overlap, world: &World) -> Value {
    let mother = &world.volumes[overlap.mother];
    let placement = |index: usize| {
        let placement = &mother.daughters[index];
        json!({"name": placement.name, "copy": placement.copy, "index": index})
    };
    json!({
        "kind": if overlap.sibling.is_some() { "overlap" } else { "protrusion" },
        "mother": mother.name,
        "daughter": placement(overlap.daughter),
        "sibling": overlap.sibling.map(placement),
        "position_mm": <[f64; 3]>::from(overlap.global),
        "position_in_mother_mm": <[f64; 3]>::from(overlap.local),
        "size_mm": overlap.depth,
        "explanation": overlap.describe(world).to_string(),
    })
}
