//! Results as HTML pages. A page is one file with no scripts, and loads nothing.
//!
//! ```
//! use navray_geometry::builtin::Telescope;
//! use navray_draw::report::Page;
//! use navray_validation::{GeometryCheck, validate_geometry};
//!
//! let telescope = Telescope::default().build()?;
//! let report = validate_geometry(&telescope, &GeometryCheck::default())?;
//! let page = Page::geometry(&telescope, &report).with_fact("run by", "the nightly build");
//! assert!(page.html().contains("Passed"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod bodies;
mod geometry;
mod light_map;
mod material;
mod navigation;
mod resolution;

use std::fmt::Display;
use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use navray_core::algebra::Vector3;
use navray_geometry::Detector;
use navray_io::files::{FileError, Output};

pub use self::analysis::Section;
pub use self::light_map::MapSurvey;
pub use self::material::MaterialSurvey;
pub use self::resolution::ResolutionRow;
pub use crate::picture::curves::{Chart, Curve, Stroke};
use crate::picture::{Picture, Scene};

/// A report for people. Every name and fact in it is escaped.
#[derive(Clone, Debug)]
pub struct Page {
    subject: &'static str,
    detector: String,
    /// Whether it passed, unless it is no test, and why.
    verdict: (Option<bool>, String),
    tiles: Vec<Tile>,
    body: Markup,
    facts: Vec<(String, String)>,
}

/// A headline figure.
#[derive(Clone, Debug)]
struct Tile {
    name: &'static str,
    value: String,
    /// The class that colours it.
    tone: &'static str,
}

impl Tile {
    fn plain(name: &'static str, value: String) -> Self {
        Self { name, value, tone: "plain" }
    }

    fn count(name: &'static str, count: u64) -> Self {
        Self::plain(name, grouped(count))
    }

    fn faults(name: &'static str, count: u64) -> Self {
        Self { tone: if count > 0 { "fault" } else { "plain" }, ..Self::count(name, count) }
    }

    fn warnings(name: &'static str, count: u64) -> Self {
        Self { tone: if count > 0 { "warning" } else { "plain" }, ..Self::count(name, count) }
    }
}

impl Page {
    fn new(
        subject: &'static str,
        detector: &Detector,
        verdict: (Option<bool>, String),
        tiles: Vec<Tile>,
        body: Markup,
    ) -> Self {
        Self { subject, detector: detector.name().into(), verdict, tiles, body, facts: Vec::new() }
    }

    /// The same page with one more line about the run, such as its command or its device.
    pub fn with_fact(mut self, name: impl Display, value: impl Display) -> Self {
        self.facts.push((name.to_string(), value.to_string()));
        self
    }

    /// The whole document.
    pub fn html(&self) -> String {
        let Self { subject, detector, verdict: (passed, reason), tiles, body, facts } = self;
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="generator" content={ "navray " (env!("CARGO_PKG_VERSION")) };
                    link rel="icon" href="data:,";
                    title { (subject) ": " (detector) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (subject) " " span { (detector) } }
                    @match passed {
                        Some(true) => p.verdict.passed { strong { "✓ Passed" } " " (reason) },
                        Some(false) => p.verdict.failed { strong { "✗ Failed" } " " (reason) },
                        None => p.verdict { (reason) },
                    }
                    dl.tiles {
                        @for tile in tiles { div class=(tile.tone) { dt { (tile.name) } dd { (tile.value) } } }
                    }
                    (body)
                    footer {
                        dl {
                            @for (name, value) in facts { dt { (name) } dd { (value) } }
                            dt { "made by" } dd { "navray " (env!("CARGO_PKG_VERSION")) }
                        }
                    }
                }
            }
        };
        page.into_string() + "\n"
    }

    /// Writes the document to a file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let mut output = Output::create_as(path.as_ref(), &[".html", ".htm"])?;
        output.append(self.html().as_bytes())?;
        output.finish()
    }
}

fn figure(picture: &Picture) -> Markup {
    html! { figure { (PreEscaped(picture.svg())) } }
}

/// A scene whose views and window are the default ones.
fn detector_figure(mut scene: Scene<'_>) -> Markup {
    scene.title.clear();
    figure(&scene.draw().expect("the default views and window are sound"))
}

/// The cells of a table's row for a point's x, y, z and r.
fn position_cells(position: Vector3<f64>) -> Markup {
    let values = [position.x, position.y, position.z, position.x.hypot(position.y)];
    html! { @for value in values { td.number { (millimetres(value)) } } }
}

fn position_headings() -> Markup {
    html! { @for name in ["x", "y", "z", "r"] { th.number { (name) " [mm]" } } }
}

fn millimetres(value: f64) -> String {
    format!("{value:.3}").replace("-0.000", "0.000").replace('-', "−")
}

/// A number with a thin space after each thousand.
fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{}\u{202f}{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A count with its noun, which takes an s in the plural.
fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
