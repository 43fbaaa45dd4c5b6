//! The page of a validation of navigation.

use maud::{Markup, html};
use navray_geometry::Detector;
use navray_geometry::flat::Stock;
use navray_navigation::field::MagneticField;
use navray_navigation::{MaterialEffects, Settings, Start};

use super::{
    Page, Tile, counted, detector_figure, figure, grouped, millimetres, position_cells,
    position_headings,
};
use crate::picture::{Mark, Scene, TrackPath, charts};
use crate::results::kind_name;
use crate::{Counts, FaultKind, FaultyTrack, NavigationReport, Residuals};

/// The most tracks that are drawn and numbered, and that are listed of each sort.
pub(super) const DRAWN: usize = 8;
const LISTED: usize = 100;

impl Page {
    /// The verdict, the faults on the detector, the residuals, and how to replay each faulty track.
    /// `field` is the one that the tracks went through.
    pub fn navigation(
        detector: &Detector,
        report: &NavigationReport,
        field: &MagneticField,
    ) -> Self {
        let NavigationReport { counts, faulty, undecidable, residuals, .. } = report;
        let mut scene = Scene::new(detector);
        scene.warning_name = "undecidable";
        scene.tracks = paths(detector, field, faulty.iter().map(|track| track.start));
        for (number, track) in (1..).zip(faulty.iter().chain(undecidable)) {
            // What follows a track's first fault is mostly its consequence.
            let real = track.faults.iter().find(|fault| fault.kind != FaultKind::Undecidable);
            scene.marks.extend(real.or(track.faults.first()).map(|fault| Mark {
                position: fault.position,
                is_fault: real.is_some(),
                surface: fault.surface.map(|(surface, ..)| surface).filter(|_| real.is_some()),
                label: if number <= DRAWN { number.to_string() } else { String::new() },
            }));
        }
        let marked = scene.marks.len() as u64;

        let body = html! {
            h2 { "Detector" }
            @if marked > 0 {
                p.note { "The first disagreement on each of " (counted(marked, "track")) " is marked." }
            }
            (detector_figure(scene))
            h2 { "Residuals" }
            div.pair {
                (figure(&charts::residuals(residuals, "distance from the true crossing [mm]", "crossings")))
                (quantiles(residuals, "distance", " mm"))
            }
            (tracks("Faulty tracks", faulty, counts.faulty, 1))
            (tracks("Undecidable tracks", undecidable, counts.undecidable, 1 + faulty.len()))
        };
        let verdict = (Some(report.passed()), reason(counts));
        Self::new("Navigation check", detector, verdict, tiles(counts), body)
    }
}

/// The first few tracks. A detector with its user's own shapes is drawn without them.
pub(super) fn paths(
    detector: &Detector,
    field: &MagneticField,
    starts: impl Iterator<Item = Start<f64>>,
) -> Vec<TrackPath> {
    let (starts, mut settings) = (Vec::from_iter(starts.take(DRAWN)), Settings::default());
    if starts.is_empty() {
        return Vec::new();
    }
    (settings.field, settings.material) = (field.clone(), MaterialEffects::Off);
    TrackPath::trace::<Stock>(detector, &settings, &starts).unwrap_or_default()
}

fn reason(counts: &Counts) -> String {
    let tested = counted(counts.tracks - counts.outside_world, "track");
    match counts.faulty {
        0 if counts.tracks == counts.outside_world => {
            "No track starts in a volume, so nothing was tested.".into()
        }
        0 => format!(
            "The navigator agrees with the truth on all that can be decided along {tested}."
        ),
        faulty => {
            format!("The navigator disagrees with the truth on {} of {tested}.", grouped(faulty))
        }
    }
}

fn tiles(counts: &Counts) -> Vec<Tile> {
    let mut tiles = vec![
        Tile::count("tracks", counts.tracks),
        Tile::count("crossings", counts.crossings),
        Tile::faults("missed", counts.missed),
        Tile::faults("extra", counts.extra),
        Tile::faults("out of order", counts.out_of_order),
        Tile::faults("displaced", counts.displaced),
        Tile::faults("unfinished", counts.unfinished),
        Tile::warnings("undecidable", counts.undecidable),
    ];
    let outside = counts.outside_world;
    tiles.extend((outside > 0).then(|| Tile::warnings("start in no volume", outside)));
    tiles
}

pub(super) fn quantiles(residuals: &Residuals, name: &str, unit: &str) -> Markup {
    let rows = [("50%", 0.5), ("90%", 0.9), ("99%", 0.99), ("99.9%", 0.999), ("all", 1.0)];
    html! {
        table {
            tr { th { "share" } th.number { (name) " at most" } }
            @for (share, fraction) in rows {
                tr { td { (share) } td.number { (format!("{:.1e}", residuals.quantile(fraction))) (unit) } }
            }
        }
    }
}

fn tracks(title: &str, tracks: &[FaultyTrack], count: u64, first_number: usize) -> Markup {
    let listed = &tracks[..tracks.len().min(LISTED)];
    html! {
        @if !listed.is_empty() {
            h2 { (title) }
            @if count > listed.len() as u64 {
                p.note { "These are the first " (listed.len()) " of " (grouped(count)) "." }
            }
            @for (number, track) in (first_number..).zip(listed) {
                details open[number == 1] {
                    summary {
                        (number) ". Track " (track.start.id())
                        @if let Some(first) = track.faults.first() { ": " (first.to_string()) }
                        @if track.faults.len() > 1 { ", and " (track.faults.len() - 1) " more" }
                    }
                    (faults(track))
                    @if !track.replay.is_empty() { pre { (track.replay) } }
                }
            }
        }
    }
}

fn faults(track: &FaultyTrack) -> Markup {
    const ROWS: usize = 12;
    html! {
        div.scroll { table {
            tr { th { "kind" } th { "surface" } th.number { "volume" } th.number { "path [mm]" } (position_headings()) }
            @for fault in track.faults.iter().take(ROWS) {
                tr {
                    td.kind.(if fault.kind == FaultKind::Undecidable { "warning" } else { "fault" }) { (fault.kind.name()) }
                    @match fault.surface {
                        Some((surface, volume, kind)) => { td { (kind_name(kind)) " " (surface) } td.number { (volume) } }
                        None => td colspan="2" { (track.status.name()) },
                    }
                    td.number { (millimetres(fault.path)) }
                    (position_cells(fault.position))
                }
            }
            @if track.faults.len() > ROWS { tr { td colspan="8" { "and " (track.faults.len() - ROWS) " more" } } }
        } }
    }
}
