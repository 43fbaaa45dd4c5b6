//! The page of an oscillation fit.

use maud::html;

use super::{Chart, Page, Tile, figure};

/// More charts than this in one section would make a page that is slow to open.
const MOST_CHARTS: usize = 400;

/// A part of a page.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    /// What it shows.
    pub heading: String,
    /// A sentence on how to read it.
    pub note: String,
    /// A table's headings and then its rows, if it has one. The first column names the rows.
    pub table: Vec<Vec<String>>,
    /// They follow the table, side by side.
    pub charts: Vec<Chart>,
}

impl Page {
    /// A fit's headline figures and its sections. The verdict is whether it passed, unless it is no
    /// test, and why.
    pub fn analysis(
        fit: &str,
        verdict: (Option<bool>, String),
        figures: Vec<(&'static str, String)>,
        sections: &[Section],
    ) -> Self {
        let body = html! {
            @for Section { heading, note, table, charts } in sections {
                h2 { (heading) }
                p.note { (note) }
                @if let Some((headings, rows)) = table.split_first() {
                    div.scroll { table {
                        tr { @for (i, cell) in headings.iter().enumerate() { th.number[i > 0] { (cell) } } }
                        @for row in rows {
                            tr { @for (i, cell) in row.iter().enumerate() { td.number[i > 0] { (cell) } } }
                        }
                    } }
                }
                div.pair { @for chart in charts.iter().take(MOST_CHARTS) { (figure(&chart.draw())) } }
                @if charts.len() > MOST_CHARTS {
                    p.note { "These are the first " (MOST_CHARTS) " of " (charts.len()) " charts." }
                }
            }
        };
        let tiles = figures.into_iter().map(|(name, value)| Tile::plain(name, value)).collect();
        Self { subject: "Analysis", detector: fit.into(), verdict, tiles, body, facts: Vec::new() }
    }
}
