//! What the summary says of one replayed photon.

use navray_core::Real;
use navray_core::algebra::cast;
use navray_optics::{NONE, Point};
use serde::Serialize;

use crate::summary::Summary;

#[derive(Serialize)]
struct Row<'a> {
    flag: &'static str,
    time: f64,
    position: [f64; 3],
    direction: [f64; 3],
    polarisation: [f64; 3],
    wavelength: f64,
    weight: f32,
    volume: Option<&'a str>,
}

/// `points` begins with the photon's birth.
pub fn with_points<R: Real>(summary: Summary, row: u64, points: &[Point<R>]) -> Summary {
    let rows: Vec<_> = points.iter().map(Row::of).collect();
    let header = format!(
        "{:4} {:>10} {:>11} {:>11} {:>11} {:>7} {:>7} {:>7} {:>7} {:>9}  volume",
        "flag", "ns", "x", "y", "z", "dx", "dy", "dz", "nm", "weight"
    );
    let text = rows.iter().fold(header, |text, row| text + "\n" + &row.text());
    let last = points[points.len() - 1].photon;
    summary
        .with("photon", row)
        .with("event", last.random.event())
        .with("index_in_event", last.random.item())
        .with_text("points", rows, text)
        .with("status", last.status().name())
        .with("sensor", Some(last.sensor()).filter(|&sensor| sensor != NONE))
}

impl<'a> Row<'a> {
    fn of<R: Real>(Point { photon, volume, .. }: &'a Point<R>) -> Self {
        Self {
            flag: photon.latest().name(),
            time: photon.time,
            position: photon.position().into(),
            direction: cast::<R, f64>(photon.direction).into(),
            polarisation: cast::<R, f64>(photon.polarisation).into(),
            wavelength: photon.wavelength.to_f64(),
            weight: photon.weight,
            volume: volume.as_deref(),
        }
    }

    fn text(&self) -> String {
        let Self { flag, time, position: [x, y, z], direction: [dx, dy, dz], .. } = self;
        format!(
            "{flag:4} {time:10.4} {x:11.4} {y:11.4} {z:11.4} {dx:7.4} {dy:7.4} {dz:7.4} {:7.2} {:9.3e}  {}",
            self.wavelength,
            self.weight,
            self.volume.unwrap_or("-")
        )
    }
}
