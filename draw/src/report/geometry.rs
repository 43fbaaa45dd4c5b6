//! The page of a check of geometry.

use maud::{Markup, html};
use navray_geometry::Detector;

use super::{Page, Tile, counted, detector_figure, position_cells, position_headings};
use crate::picture::{Mark, Scene};
use navray_validation::{Finding, FindingGroup, GeometryReport};

/// The most groups whose marks carry their numbers.
const NUMBERED: usize = 30;
/// The most findings that are listed one by one.
const LISTED: usize = 500;

impl Page {
    /// The verdict, and each kind of finding in each volume, in a table and on the detector.
    pub fn geometry(detector: &Detector, report: &GeometryReport) -> Self {
        let [faults, warnings] = [&report.faults, &report.warnings];
        let groups = [faults, warnings].map(|findings| GeometryReport::groups(findings));
        let all = [true, false].into_iter().zip(&groups);
        let all =
            all.flat_map(|(is_fault, groups)| groups.iter().map(move |group| (is_fault, group)));
        let mark = |(number, (is_fault, group)): (usize, (bool, &FindingGroup<'_>))| Mark {
            position: group.worst.position,
            is_fault,
            surface: Some(group.worst.surface),
            label: if number <= NUMBERED { number.to_string() } else { String::new() },
        };
        let mut scene = Scene::new(detector);
        scene.marks = (1..).zip(all).map(mark).collect();

        let body = html! {
            h2 { "Detector" }
            (detector_figure(scene))
            (section("Faults", "fault", faults, &groups[0], 1))
            (section("Warnings", "warning", warnings, &groups[1], 1 + groups[0].len()))
        };
        let reason = match faults.first() {
            None => "The portals close every volume and pair up, no volumes overlap, and no surface is astray.".into(),
            Some(first) => format!(
                "{}. The first is at surface {} of volume {}: {}.",
                counted(faults.len() as u64, "fault"),
                first.surface,
                first.volume,
                first.explanation()
            ),
        };
        let tiles = vec![
            Tile::count("volumes", detector.volumes().len() as u64),
            Tile::count("surfaces", detector.surface_count().into()),
            Tile::faults("faults", faults.len() as u64),
            Tile::warnings("warnings", warnings.len() as u64),
            Tile::plain("tolerance", format!("{} mm", report.tolerance)),
        ];
        Self::new("Geometry check", detector, (Some(report.passed()), reason), tiles, body)
    }
}

fn section(
    title: &str,
    tone: &str,
    findings: &[Finding],
    groups: &[FindingGroup<'_>],
    first_number: usize,
) -> Markup {
    let headings = html! {
        th { "kind" } th { "volume" } th.number { "surface" } (position_headings()) th { "what" }
    };
    let cells = |finding: &Finding| {
        html! {
            td.kind.(tone) { (finding.defect.name()) }
            td { (finding.volume) "\u{a0}" (finding.volume_name) }
            td.number title={ "volumes[" (finding.volume) "].surfaces[" (finding.place) "]" } { (finding.surface) }
            (position_cells(finding.position))
            td.what { (finding.explanation()) }
        }
    };
    html! {
        @if !findings.is_empty() {
            h2 { (title) }
            p.note { "A row gives the worst of its kind in its volume, and its number marks that place above." }
            div.scroll { table {
                tr { th.number { "mark" } th.number { "count" } (headings) }
                @for (number, group) in (first_number..).zip(groups) {
                    tr { td.number { (number) } td.number { (group.count) } (cells(group.worst)) }
                }
            } }
            @if findings.len() > groups.len() {
                details {
                    summary {
                        @if findings.len() > LISTED { "The first " (LISTED) " of " } @else { "All " }
                        (findings.len()) ", one by one"
                    }
                    div.scroll { table {
                        tr { (headings) }
                        @for finding in findings.iter().take(LISTED) { tr { (cells(finding)) } }
                    } }
                }
            }
        }
    }
}
