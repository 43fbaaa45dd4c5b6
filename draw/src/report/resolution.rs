//! The page of a scan of resolution.

use maud::{Markup, html};
use navray_geometry::Detector;

use super::material::four_digits;
use super::{Chart, Curve, Page, Stroke, Tile, detector_figure, figure};
use crate::picture::Scene;
use crate::picture::curves::{COLOURS, Scale};

/// A longer table is better read from its file.
const MOST_ROWS: usize = 500;

/// The expected errors at one transverse momentum and pseudorapidity; NaN where there are none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResolutionRow {
    /// In GeV.
    pub pt: f64,
    /// The pseudorapidity.
    pub eta: f64,
    /// In mm.
    pub d0: f64,
    /// In mm.
    pub z0: f64,
    /// That of the transverse momentum, over that momentum.
    pub relative_pt: f64,
    /// The mean number on a track.
    pub measurements: f64,
    /// The share of the tracks that could be fitted.
    pub fitted: f64,
}

type Quantity = fn(&ResolutionRow) -> f64;

/// Each error's heading, its axis's label, and its value in that unit.
const ERRORS: [(&str, &str, Quantity); 3] = [
    ("Transverse impact parameter", "σ(d₀) [µm]", |row| 1e3 * row.d0),
    ("Longitudinal impact parameter", "σ(z₀) [µm]", |row| 1e3 * row.z0),
    ("Transverse momentum", "σ(pT) / pT [%]", |row| 100.0 * row.relative_pt),
];
const PT: Quantity = |row| row.pt;
const ETA: Quantity = |row| row.eta;

impl Page {
    /// The errors of d0, z0 and pT against pT and eta. The `rows` are a grid, in rising order.
    pub fn resolution(detector: &Detector, rows: &[ResolutionRow]) -> Self {
        let distance = |row: &&ResolutionRow| row.eta.abs() + 1e-3 * (row.pt / 10.0).ln().abs();
        let fitted = rows.iter().filter(|row| row.fitted > 0.0);
        let (mut tiles, mut reason) =
            (Vec::new(), "No track has enough measurements to be fitted.".into());
        if let Some(row) = fitted.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            let known = ERRORS.iter().filter(|(.., value)| value(row).is_finite());
            tiles
                .extend(known.map(|(_, label, value)| Tile::plain(label, four_digits(value(row)))));
            tiles.push(Tile::plain("measurements", format!("{:.1}", row.measurements)));
            reason = format!(
                "The errors that a fit has at the perigee, as root mean squares over azimuth and \
                 charge. The headline figures are for pT = {} GeV and η = {}.",
                short(row.pt),
                short(row.eta)
            );
        }
        let body = html! {
            @for (heading, label, value) in ERRORS {
                @if rows.iter().any(|row| value(row).is_finite()) {
                    h2 { (heading) }
                    div.pair { (charts(rows, label, value, Scale::Logarithmic)) }
                }
            }
            h2 { "Measurements" }
            div.pair { (charts(rows, "measurements on a track", |row| row.measurements, Scale::Linear)) }
            @if rows.iter().any(|row| row.fitted < 1.0) {
                h2 { "Tracks that can be fitted" }
                p.note { "The others have too few measurements, and are left out of the errors." }
                div.pair { (charts(rows, "share [%]", |row| 100.0 * row.fitted, Scale::Linear)) }
            }
            h2 { "Detector" }
            (detector_figure(Scene::new(detector)))
            (table(rows))
        };
        Self::new("Resolution", detector, (None, reason), tiles, body)
    }
}

fn short(value: f64) -> String {
    let text = four_digits(value).replace('-', "−");
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

fn distinct(rows: &[ResolutionRow], quantity: Quantity) -> Vec<f64> {
    let mut values: Vec<_> = rows.iter().map(quantity).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

/// A chart against pT and one against eta, unless that has only one value. Each has a curve for some
/// values of the other.
fn charts(rows: &[ResolutionRow], label: &str, value: Quantity, scale: Scale) -> Markup {
    let views = [
        (PT, "pT [GeV]", Scale::Logarithmic, ETA, ["η = ", ""]),
        (ETA, "η", Scale::Linear, PT, ["pT = ", " GeV"]),
    ];
    let charts = views.into_iter().filter(|view| distinct(rows, view.0).len() > 1);
    let charts = charts.map(|(across, name, own_scale, other, [before, after])| {
        let all = distinct(rows, other);
        let curve = |&fixed: &f64| {
            let own = rows.iter().filter(|row| other(row) == fixed);
            let (x, y) = own.map(|row| (across(row), value(row))).unzip();
            Curve { name: format!("{before}{}{after}", short(fixed)), stroke: Stroke::Marked, x, y }
        };
        let stride = (all.len() - 1).div_ceil(COLOURS.len() - 1).max(1);
        let curves = all.iter().step_by(stride).map(curve).collect();
        Chart { labels: [name.into(), label.into()], curves }.draw_on([own_scale, scale])
    });
    html! { @for chart in charts { (figure(&chart)) } }
}

fn table(rows: &[ResolutionRow]) -> Markup {
    let text = |value: f64| if value.is_finite() { four_digits(value) } else { "–".into() };
    html! {
        h2 { "Table" }
        @if rows.len() > MOST_ROWS { p.note { "These are the first " (MOST_ROWS) " of " (rows.len()) " points." } }
        div.scroll { table {
            tr {
                th.number { "pT [GeV]" } th.number { "η" }
                @for (_, label, _) in ERRORS { th.number { (label) } }
                th.number { "measurements" } th.number { "fitted [%]" }
            }
            @for row in rows.iter().take(MOST_ROWS) {
                tr {
                    td.number { (short(row.pt)) } td.number { (short(row.eta)) }
                    @for (_, _, value) in ERRORS { td.number { (text(value(row))) } }
                    td.number { (format!("{:.1}", row.measurements)) }
                    td.number { (format!("{:.1}", 100.0 * row.fitted)) }
                }
            }
        } }
    }
}
