//! Charts of a few curves over one axis.

use super::Picture;
use super::canvas::{Colour, Line, Style};
use super::charts::chart;
use super::plot::{Axis, Key, RIGHT, span};

pub(crate) const COLOURS: [Colour; 5] =
    [Colour::BLUE, Colour::ORANGE, Colour::MUTED, Colour(0x1a9870), Colour(0x9b4dca)];

/// How an axis spaces its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scale {
    Linear,
    Logarithmic,
}

/// How a curve is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stroke {
    /// A line through its points.
    Line,
    /// That, with a dot on each.
    Marked,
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

impl Scale {
    fn of(self, value: f64) -> f64 {
        if self == Self::Linear { value } else { value.log10() }
    }

    /// One that covers these values. If it is logarithmic, it ends at a 1, a 2 or a 5.
    fn axis(self, label: &str, values: impl Iterator<Item = f64>) -> Axis {
        let [low, high] = span(values.map(|value| self.of(value)).filter(|it| it.is_finite()));
        match self {
            Self::Linear => Axis::new(label, [low, high]),
            Self::Logarithmic => {
                let round = |end: f64| {
                    [1.0_f64, 2.0, 5.0, 10.0].map(|it| end.floor() + it.log10()).into_iter()
                };
                let ends = [
                    round(low).rfind(|&it| it <= low + 1e-9),
                    round(high).find(|&it| it >= high - 1e-9),
                ];
                Axis::of_decades(label, ends.map(|end| end.unwrap_or(f64::NAN)))
            }
        }
    }
}

impl Curve {
    fn points(&self, scales: [Scale; 2]) -> Vec<[f64; 2]> {
        let bins = self.x.windows(2).zip(&self.y);
        let all: Vec<_> = match self.stroke {
            Stroke::Line | Stroke::Marked => {
                self.x.iter().zip(&self.y).map(|(&x, &y)| [x, y]).collect()
            }
            Stroke::Steps => bins.flat_map(|(x, &y)| [[x[0], y], [x[1], y]]).collect(),
            Stroke::Dots => bins.map(|(x, &y)| [x[0].midpoint(x[1]), y]).collect(),
        };
        let scaled = |point: [f64; 2]| [0, 1].map(|i| scales[i].of(point[i]));
        all.into_iter()
            .map(scaled)
            .filter(|point| point.iter().all(|value| value.is_finite()))
            .collect()
    }
}

impl Chart {
    pub(crate) fn draw(&self) -> Picture {
        self.draw_on([Scale::Linear; 2])
    }

    pub(crate) fn draw_on(&self, scales: [Scale; 2]) -> Picture {
        let heights = self.curves.iter().flat_map(|own| own.y.clone()).chain([0.0]);
        let ([low, high], [x, y]) = (span(heights.clone()), &self.labels);
        let axes = [
            scales[0].axis(x, self.curves.iter().flat_map(|own| own.x.clone())),
            scales[1].axis(y, heights.chain([high + 0.06 * (high - low)])),
        ];
        let styled =
            self.curves.iter().zip(COLOURS.map(|it| Style::line(it, 1.8)).into_iter().cycle());
        let legend = styled.clone().map(|(own, style)| match own.stroke {
            Stroke::Dots => (Key::Dot(Colour::INK, 4.5), own.name.as_str()),
            _ => (Key::Line(style), own.name.as_str()),
        });
        let legend: Vec<_> = legend
            .filter(|_| self.curves.len() > 1 || self.curves[0].stroke == Stroke::Marked)
            .collect();
        chart(&format!("{y} against {x}"), &legend, axes, RIGHT, |plot, _| {
            plot.rule();
            for ((own, style), colour) in styled.zip(COLOURS.into_iter().cycle()) {
                let points: Vec<_> =
                    own.points(scales).into_iter().map(|it| plot.place(it)).collect();
                match own.stroke {
                    Stroke::Dots => plot.inside.dots(points, Colour::INK, 4.5),
                    _ if points.is_empty() => {}
                    Stroke::Marked => {
                        plot.inside.lines([Line::open(points.clone())], style);
                        plot.inside.dots(points, colour, 5.0);
                    }
                    _ => plot.inside.lines([Line::open(points)], style),
                }
            }
        })
    }
}
