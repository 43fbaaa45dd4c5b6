//! A plane of a light map.

use super::Picture;
use super::charts::chart;
use super::heat::{BAR, Plane, Shades};
use super::plot::Axis;

/// With a larger ratio between the visibilities, their colours go by its logarithm.
const LINEAR_RATIO: f64 = 30.0;

/// The cells between `edges`, whose visibilities are within `range` where they are above 0.
pub fn visibility(
    title: &str,
    labels: [&str; 2],
    edges: [&[f64]; 2],
    range: [f64; 2],
    value: impl Fn(usize, usize) -> Option<f64>,
) -> Picture {
    let is_wide = range[1] > LINEAR_RATIO * range[0];
    let shades = Shades::of_values(match is_wide {
        true => Axis::of_decades("visibility", range.map(f64::log10)),
        false => Axis::new("visibility", range),
    });
    let axes = [0, 1].map(|k| {
        Axis::new(format!("{} [mm]", labels[k]), [edges[k][0], edges[k][edges[k].len() - 1]])
    });
    chart(title, &[], axes, BAR + 24.0, |plot, canvas| {
        let shown =
            |column, row| value(column, row).map(|it| if is_wide { it.log10() } else { it });
        shades.paint(plot, Plane::Flat, edges, shown);
        shades.bar(canvas, plot);
    })
}
