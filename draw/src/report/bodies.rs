//! The page of a check of GDML's volumes or of meshes.

use maud::html;

use super::{Page, Tile, counted, figure};
use crate::picture::Picture;

/// The most findings that are listed.
const LISTED: usize = 500;

impl Page {
    /// The verdict on the geometry of this name, a picture of it, and a sentence for each finding.
    pub fn bodies(
        name: &str,
        picture: &Picture,
        passed: bool,
        [faults, warnings]: [&[String]; 2],
    ) -> Self {
        let body = html! {
            h2 { "Geometry" }
            (figure(picture))
            @for (title, findings) in [("Faults", faults), ("Warnings", warnings)] {
                @if !findings.is_empty() {
                    h2 { (title) }
                    ol { @for finding in findings.iter().take(LISTED) { li { (finding) } } }
                    @if findings.len() > LISTED { p { "and " (findings.len() - LISTED) " more." } }
                }
            }
        };
        let reason = match faults.first() {
            None => "No fault was found.".into(),
            Some(first) => {
                format!("{}. The first: {first}.", counted(faults.len() as u64, "fault"))
            }
        };
        Self {
            subject: "Geometry check",
            detector: name.into(),
            verdict: (Some(passed), reason),
            tiles: vec![
                Tile::faults("faults", faults.len() as u64),
                Tile::warnings("warnings", warnings.len() as u64),
            ],
            body,
            facts: Vec::new(),
        }
    }
}
