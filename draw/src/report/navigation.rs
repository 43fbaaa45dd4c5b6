//! The page of a validation of navigation.

use maud::{Markup, html};
use navray_geometry::Detector;
use navray_geometry::flat::Stock;
use navray_navigation::field::MagneticField;
use navray_navigation::{MaterialEffects, Start};

use super::{
    Page, Tile, counted, detector_figure, figure, grouped, millimetres, position_cells,
    position_headings,
};
use crate::picture::{Mark, Scene, TrackPath, charts};
use navray_validation::{
    Counts, Fault, FaultKind, FaultyTrack, NavigationReport, Residuals, Settings,
};

/// The most tracks that are drawn and numbered, and that are listed of each sort.
const DRAWN: usize = 8;
const LISTED: usize = 100;

impl Page {
    /// The verdict, the faults on the detector, the residuals, and how to replay each faulty track.
    /// The `settings` are those of the validation.
    pub fn navigation(detector: &Detector, report: &NavigationReport, settings: &Settings) -> Self {
        let NavigationReport { counts, faulty, undecidable, residuals, .. } = report;
        let mut scene = Scene::new(detector);
        scene.warning_name = "undecidable";
        scene.tracks = paths(detector, settings, faulty.iter().map(|track| track.start));
        for (number, track) in (1..).zip(faulty.iter().chain(undecidable)) {
            scene.marks.extend(cause(track).map(|fault| Mark {
                position: fault.position,
                is_fault: fault.kind != FaultKind::Undecidable,
                surface:
                    fault.surface.map(|(surface, ..)| surface).filter(|_| number <= faulty.len()),
                label: if number <= DRAWN { number.to_string() } else { String::new() },
            }));
        }
        let marked = scene.marks.len() as u64;

        let body = html! {
            h2 { "Detector" }
            @if marked > 0 {
                p.note { "One disagreement is marked for each of " (counted(marked, "track")) "." }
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

/// The fault that is likeliest to have caused a track's others.
fn cause(track: &FaultyTrack) -> Option<&Fault> {
    let rank =
        |fault: &&Fault| (fault.kind != FaultKind::Unpaired, fault.kind == FaultKind::Undecidable);
    track.faults.iter().min_by_key(rank)
}

/// The first few tracks. A detector with its user's own shapes is drawn without them.
pub(super) fn paths(
    detector: &Detector,
    settings: &Settings,
    starts: impl Iterator<Item = Start<f64>>,
) -> Vec<TrackPath> {
    let starts = Vec::from_iter(starts.take(DRAWN));
    if starts.is_empty() {
        return Vec::new();
    }
    let mut motion = navray_navigation::Settings::default();
    (motion.field, motion.material) =
        (MagneticField::Constant(settings.field), MaterialEffects::Off);
    (motion.particle, motion.path_limit) = (settings.particle, settings.path_limit);
    TrackPath::trace::<Stock>(detector, &motion, &starts).unwrap_or_default()
}

fn reason(counts: &Counts) -> String {
    let started = counts.tracks - counts.outside_world - counts.bad_starts;
    let tested = counted(started, "track");
    match counts.faulty {
        0 if started == 0 => "No track starts in a volume, so nothing was tested.".into(),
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
        Tile::faults("unpaired", counts.unpaired),
        Tile::faults("unfinished", counts.unfinished),
        Tile::warnings("undecidable", counts.undecidable),
    ];
    let not_started = counts.outside_world + counts.bad_starts;
    tiles.extend((not_started > 0).then(|| Tile::warnings("not started", not_started)));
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
                        @if let Some(first) = cause(track) { ": " (first.to_string()) }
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
                        Some((surface, volume, kind)) => { td { (kind) " " (surface) } td.number { (volume) } }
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
