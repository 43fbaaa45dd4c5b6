//! Values as colours: cells in a frame, and the bar that explains them.

use super::canvas::{Anchor, Canvas, Colour, Line, Point, Style};
use super::plot::{Axis, Plot, TEXT};

/// The margin that the bar needs on the right of its frame.
pub const BAR: f64 = 112.0;

/// How a pair of values becomes a place in a frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Plane {
    /// They are the frame's own coordinates.
    Flat,
    /// They are a radius and an angle, and the frame has x and y.
    Polar,
}

impl Plane {
    /// The line on the canvas through these pairs of values.
    pub fn line(self, plot: &Plot, points: &[Point]) -> Vec<Point> {
        if self == Self::Flat {
            return points.iter().map(|&point| plot.place(point)).collect();
        }
        let arcs = points.windows(2).flat_map(|pair| {
            let count = ((pair[1].y - pair[0].y).abs() / 0.02).ceil().clamp(1.0, 400.0) as u32;
            (0..=count).map(move |part| pair[0].lerp(&pair[1], f64::from(part) / f64::from(count)))
        });
        arcs.map(|at| plot.place([at.x * at.y.cos(), at.x * at.y.sin()])).collect()
    }
}

/// Equal steps of a value, each with its colour.
pub struct Shades {
    axis: Axis,
    colours: Vec<Colour>,
    counts: bool,
}

impl Shades {
    /// For the whole numbers from 1 to `most`. They are pale, so that lines show on them.
    pub fn of_counts(label: &str, most: usize) -> Self {
        let most = most.max(4);
        let axis = Axis::new(label, [0.5, most as f64 + 0.5]);
        let colours = colours(colorous::YELLOW_GREEN_BLUE, [0.04, 0.66], most.min(48));
        Self { axis, colours, counts: true }
    }

    pub fn of_values(axis: Axis) -> Self {
        Self { axis, colours: colours(colorous::VIRIDIS, [0.0, 1.0], 48), counts: false }
    }

    /// Fills each cell between the `edges` that has a value, which is asked for by column and row.
    pub fn paint(
        &self,
        plot: &mut Plot,
        plane: Plane,
        edges: [&[f64]; 2],
        value: impl Fn(usize, usize) -> Option<f64>,
    ) {
        let count = self.colours.len();
        let shade = |value| ((self.axis.part(value) * count as f64) as usize).min(count - 1);
        let mut cells = vec![Vec::new(); count];
        for (row, y) in edges[1].windows(2).enumerate() {
            let shades: Vec<_> =
                (0..edges[0].len() - 1).map(|column| value(column, row).map(shade)).collect();
            let mut first = 0;
            for run in shades.chunk_by(PartialEq::eq) {
                let x = [edges[0][first], edges[0][first + run.len()]];
                let corners =
                    [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]].map(|[i, j]| Point::new(x[i], y[j]));
                let outline = plane.line(plot, &corners);
                if let Some(shade) = run[0].filter(|_| plot.shows(&outline)) {
                    cells[shade].push(Line::open(outline));
                }
                first += run.len();
            }
        }
        for (cells, &colour) in cells.into_iter().zip(&self.colours) {
            plot.inside.lines(cells, Style::area(colour));
        }
    }

    pub fn bar(&self, canvas: &mut Canvas, plot: &Plot) {
        let (left, bottom, height) = (plot.corners[1].x + 16.0, plot.corners[1].y, plot.size().y);
        let at = |x: f64, part: f64| Point::new(left + x, bottom - part * height);
        let share = 1.0 / self.colours.len() as f64;
        for (step, &colour) in (0..).map(f64::from).zip(&self.colours) {
            let corners = [at(0.0, step * share), at(18.0, (step + 1.0) * share)];
            canvas.lines([Line::rectangle(corners)], Style::area(colour));
        }
        let (mut lines, mut widest) =
            (vec![Line::rectangle([at(0.0, 0.0), at(18.0, 1.0)])], 0.0_f64);
        for (value, text) in self.axis.ticks(height / 42.0) {
            let whole = (value - value.round()).abs() < 1e-9;
            let Some(text) = text.filter(|_| whole || !self.counts) else { continue };
            let text = if self.counts { format!("{value:.0}") } else { text };
            let part = self.axis.part(value);
            lines.push(Line::open([at(18.0, part), at(22.0, part)]));
            canvas.text(
                &text,
                at(26.0, part) + Point::y() * 5.0,
                Anchor::Start,
                TEXT - 1.0,
                Colour::INK,
            );
            widest = widest.max(super::font::width(&text, TEXT - 1.0));
        }
        canvas.lines(lines, Style::line(Colour::INK, 1.0));
        canvas.text(
            &self.axis.label,
            at(46.0 + widest, 0.5),
            Anchor::Upright,
            TEXT + 1.0,
            Colour::INK,
        );
    }
}

fn colours(gradient: colorous::Gradient, [from, to]: [f64; 2], count: usize) -> Vec<Colour> {
    let colour = |step: usize| {
        let found =
            gradient.eval_continuous(from + (to - from) * (step as f64 + 0.5) / count as f64);
        Colour(u32::from_be_bytes([0, found.r, found.g, found.b]))
    };
    (0..count).map(colour).collect()
}
