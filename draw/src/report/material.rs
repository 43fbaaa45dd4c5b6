//! The pages of a scan and of a validation of material.

use maud::{Markup, html};
use navray_core::Real;
use navray_geometry::Detector;
use navray_navigation::actor::MaterialTotals;
use navray_navigation::{Results, Start};

use super::navigation::{paths, quantiles};
use super::{Page, Tile, counted, detector_figure, figure, grouped};
use crate::picture::charts::{self, Ray};
use crate::picture::{Mark, Scene};
use navray_validation::{MaterialReport, MaterialRow, Residuals, Settings};

/// Each unit's heading and its axis's label.
const UNITS: [(&str, &str); 2] =
    [("Radiation lengths", "path / X₀"), ("Nuclear interaction lengths", "path / L₀")];
/// With fewer rays, a map over both angles is noise.
const RAYS_FOR_A_MAP: usize = 1000;
const LISTED: usize = 20;

/// What [`Page::material_scan`] needs of a scan: 16 bytes for each ray.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialSurvey {
    /// Eta, phi, and the path in the two [`UNITS`].
    rays: Vec<[f32; 4]>,
    unfinished: u64,
}

impl MaterialSurvey {
    /// Adds a batch whose [`material_totals`](navray_navigation::Settings::material_totals) were
    /// asked for. Rays that a fault ended are only counted.
    pub fn add<R: Real>(&mut self, starts: &[Start<R>], results: &Results<R>) {
        for ((start, outcome), totals) in
            starts.iter().zip(&results.outcomes).zip(&results.material_totals)
        {
            if outcome.status().is_finished() {
                let [eta, phi] = start.eta_and_phi();
                self.rays.push(
                    [eta, phi, totals.path_in_x0, totals.path_in_l0].map(|it| it.to_f64() as f32),
                );
            } else {
                self.unfinished += 1;
            }
        }
    }
}

fn in_units(totals: &MaterialTotals<f64>) -> [f64; 2] {
    [totals.path_in_x0, totals.path_in_l0]
}

impl Page {
    /// The radiation and interaction lengths against eta and phi.
    pub fn material_scan(detector: &Detector, survey: &MaterialSurvey) -> Self {
        let rays = |unit: usize| {
            survey.rays.iter().map(|ray| ray.map(f64::from)).map(move |ray| Ray {
                direction: [ray[0], ray[1]],
                amount: ray[2 + unit],
                compared: None,
                faulty: false,
            })
        };
        let count = survey.rays.len() as u64;
        let mut tiles =
            vec![Tile::count("rays", count), Tile::warnings("ended by a fault", survey.unfinished)];
        tiles.extend(amount_tiles(rays));
        let reason = format!(
            "The material that {} cross before they leave the detector.",
            counted(count, "straight ray")
        );
        let body =
            html! { (amounts(rays)) h2 { "Detector" } (detector_figure(Scene::new(detector))) };
        Self::new("Material scan", detector, (None, reason), tiles, body)
    }

    /// The verdict, both sides' material against eta and phi with the faults marked, and their
    /// differences. The `settings` are those of the validation.
    pub fn material(detector: &Detector, report: &MaterialReport, settings: &Settings) -> Self {
        let rows = &report.rows;
        let rays = |unit: usize| {
            rows.iter().map(move |row| Ray {
                direction: [row.eta, row.phi],
                amount: in_units(&row.scan)[unit],
                compared: Some(in_units(&row.navigator)[unit]),
                faulty: row.faulty,
            })
        };
        let mut differences = Residuals::default();
        for row in rows {
            let [truth, found] = [row.scan.path_in_x0, row.navigator.path_in_x0];
            differences.add((found - truth).abs() / truth.max(found).max(f64::MIN_POSITIVE));
        }
        let faulty: Vec<_> = rows.iter().filter(|row| row.faulty).collect();
        let undecidable: Vec<_> = rows.iter().filter(|row| row.undecidable).collect();
        let mut scene = Scene::new(detector);
        scene.tracks = paths(detector, settings, report.faulty_starts.iter().copied());
        let ends = (1..).zip(&scene.tracks).filter_map(|(number, path)| {
            Some(Mark { label: format!("{number}"), ..Mark::at(*path.points.last()?) })
        });
        scene.marks = ends.collect();
        let body = html! {
            h2 { "Detector" }
            @if !scene.marks.is_empty() { p.note { "The first faulty tracks are marked where they end." } }
            (detector_figure(scene))
            (amounts(rays))
            h2 { "Residuals" }
            div.pair {
                (figure(&charts::residuals(&differences, "relative difference of path / X₀", "tracks")))
                (quantiles(&differences, "relative difference", ""))
            }
            (table("Faulty tracks", &faulty))
            @for (number, (row, replay)) in (1..).zip(report.faulty.iter().take(LISTED)) {
                details { summary { (number) ". Replay track " (row.track_id) } pre { (replay) } }
            }
            (table("Undecidable tracks", &undecidable))
        };
        let tested = counted(rows.len() as u64, "track");
        let reason = match faulty.len() as u64 {
            0 if rows.is_empty() => "No track starts in a volume, so nothing was tested.".into(),
            0 => format!("The navigator finds the truth's material along {tested}."),
            count => format!(
                "The navigator's material is not the truth's on {} of {tested}.",
                grouped(count)
            ),
        };
        let mut tiles = vec![
            Tile::count("tracks", rows.len() as u64),
            Tile::faults("faulty", faulty.len() as u64),
            Tile::warnings("undecidable", undecidable.len() as u64),
        ];
        let not_started = report.not_started;
        tiles.extend((not_started > 0).then(|| Tile::warnings("not started", not_started)));
        tiles.extend(amount_tiles(rays));
        Self::new("Material check", detector, (Some(report.passed()), reason), tiles, body)
    }
}

fn amount_tiles<I: Iterator<Item = Ray>>(rays: impl Fn(usize) -> I) -> Vec<Tile> {
    let names = [["mean path / X₀", "largest path / X₀"], ["mean path / L₀", "largest path / L₀"]];
    let tiles = names.into_iter().enumerate().flat_map(|(unit, [mean, largest])| {
        let (count, sum, most) = rays(unit)
            .fold((0.0, 0.0, f64::NAN), |(count, sum, most), ray| {
                (count + 1.0, sum + ray.amount, most.max(ray.amount))
            });
        [(mean, sum / count), (largest, most)]
    });
    let known = tiles.filter(|(_, value)| value.is_finite());
    known.map(|(name, value)| Tile::plain(name, four_digits(value))).collect()
}

pub(super) fn four_digits(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 3.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals.clamp(0.0, 12.0) as usize)
}

fn amounts<I: Iterator<Item = Ray> + Clone>(rays: impl Fn(usize) -> I) -> Markup {
    let along_axis = rays(0).filter(|ray| !ray.direction[0].is_finite()).count() as u64;
    html! {
        @for (unit, (title, label)) in UNITS.into_iter().enumerate() {
            h2 { (title) }
            @if along_axis > 0 {
                p.note { "The charts against η leave out " (counted(along_axis, "ray")) " along the z axis." }
            }
            div.pair { @for angle in 0..2 { (figure(&charts::profile(rays(unit), angle, label))) } }
        }
        @if rays(0).count() >= RAYS_FOR_A_MAP {
            h2 { "Maps" }
            div.pair { @for unit in 0..2 { (figure(&charts::map(rays(unit), UNITS[unit].1))) } }
        }
    }
}

fn table(title: &str, rows: &[&MaterialRow]) -> Markup {
    let headings =
        ["track", "η", "φ [rad]", "truth / X₀", "navigator / X₀", "truth / L₀", "navigator / L₀"];
    html! {
        @if !rows.is_empty() {
            h2 { (title) }
            @if rows.len() > LISTED {
                p.note { "These are the first " (LISTED) " of " (grouped(rows.len() as u64)) "." }
            }
            div.scroll { table {
                tr { @for heading in headings { th.number { (heading) } } }
                @for row in rows.iter().take(LISTED) {
                    @let [truth, found] = [&row.scan, &row.navigator].map(in_units);
                    tr {
                        td.number { (row.track_id) }
                        @for value in [row.eta, row.phi, truth[0], found[0], truth[1], found[1]] {
                            td.number { (format!("{value:.6}").replace('-', "−")) }
                        }
                    }
                }
            } }
        }
    }
}
