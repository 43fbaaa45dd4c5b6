//! Charts of a few curves over one axis.

use super::Picture;
use super::canvas::{Colour, Line, Style};
use super::charts::chart;
use super::plot::{Axis, Key, RIGHT, span};

const COLOURS: [Colour; 3] = [Colour::BLUE, Colour::ORANGE, Colour::MUTED];

/// How a curve is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stroke {
    /// A line through its points.
    Line,
    /// A histogram. Its x are the edges, and so one more than its y.
    Steps,
    /// A dot in the middle of each of such bins.
    Dots,
}

/// One curve of a [`Chart`].
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// What the legend calls it.
    pub name: String,
    /// How it is drawn.
    pub stroke: Stroke,
    /// Its places along the horizontal axis.
    pub x: Vec<f64>,
    /// Its heights.
    pub y: Vec<f64>,
}

/// Curves on axes that cover them all, and a height of 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// Those of the horizontal and the vertical axis.
    pub labels: [String; 2],
    /// There is a legend if there are several.
    pub curves: Vec<Curve>,
}

impl Curve {
    fn points(&self) -> Vec<[f64; 2]> {
        let bins = self.x.windows(2).zip(&self.y);
        let all: Vec<_> = match self.stroke {
            Stroke::Line => self.x.iter().zip(&self.y).map(|(&x, &y)| [x, y]).collect(),
            Stroke::Steps => bins.flat_map(|(x, &y)| [[x[0], y], [x[1], y]]).collect(),
            Stroke::Dots => bins.map(|(x, &y)| [x[0].midpoint(x[1]), y]).collect(),
        };
        all.into_iter().filter(|point| point.iter().all(|value| value.is_finite())).collect()
    }
}

impl Chart {
    pub(crate) fn draw(&self) -> Picture {
        let [low, high] = span(self.curves.iter().flat_map(|own| own.y.clone()).chain([0.0]));
        let across = span(self.curves.iter().flat_map(|own| own.x.clone()));
        let [x, y] = &self.labels;
        let axes = [Axis::new(x, across), Axis::new(y, [low, high + 0.06 * (high - low)])];
        let styled =
            self.curves.iter().zip(COLOURS.map(|it| Style::line(it, 1.8)).into_iter().cycle());
        let legend = styled.clone().map(|(own, style)| match own.stroke {
            Stroke::Dots => (Key::Dot(Colour::INK, 4.5), own.name.as_str()),
            _ => (Key::Line(style), own.name.as_str()),
        });
        let legend: Vec<_> = legend.filter(|_| self.curves.len() > 1).collect();
        chart(&format!("{y} against {x}"), &legend, axes, RIGHT, |plot, _| {
            plot.rule();
            for (own, style) in styled {
                let points: Vec<_> = own.points().into_iter().map(|it| plot.place(it)).collect();
                match own.stroke {
                    Stroke::Dots => plot.inside.dots(points, Colour::INK, 4.5),
                    _ if points.is_empty() => {}
                    _ => plot.inside.lines([Line::open(points)], style),
                }
            }
        })
    }
}
