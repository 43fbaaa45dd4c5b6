//! Frames with axes, and the heading and the legend above them.

use super::canvas::{Anchor, Canvas, Colour, Item, Line, Point, Style};
use super::font;

pub const TEXT: f64 = 15.0;
/// The margin that a frame's numbers and labels need on its left and below it.
pub const LEFT: f64 = 84.0;
pub const BELOW: f64 = 60.0;
/// The margin at a picture's right edge.
pub const RIGHT: f64 = 28.0;

/// The least and the greatest of the finite `values`.
pub fn span(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold([f64::INFINITY, -f64::INFINITY], |[low, high], it| [low.min(it), high.max(it)])
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub label: String,
    pub ends: [f64; 2],
    /// Whether its values are exponents of ten.
    decades: bool,
}

impl Axis {
    /// Ends that coincide, or that there were no values for, are moved apart.
    pub fn new(label: impl Into<String>, [low, high]: [f64; 2]) -> Self {
        let ends = match high - low {
            length if !length.is_finite() => [-1.0, 1.0],
            length if length > 1e-9 * high.abs().max(1e-9) => [low, high],
            _ => [low - 0.5, high + 0.5].map(|end| end + (end - low) * 1e-6 * low.abs()),
        };
        Self { label: label.into(), ends, decades: false }
    }

    /// An axis whose values are exponents of ten.
    pub fn of_decades(label: impl Into<String>, ends: [f64; 2]) -> Self {
        Self { decades: true, ..Self::new(label, ends) }
    }

    /// 0 at the low end and 1 at the high one.
    pub fn part(&self, value: f64) -> f64 {
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    /// At most about `most` round values with their text, and the unlabelled ones between them.
    pub fn ticks(&self, most: f64) -> Vec<(f64, Option<String>)> {
        if self.decades && self.ends[1] - self.ends[0] <= most / 2.5 {
            return self.digit_ticks();
        }
        let rough = (self.ends[1] - self.ends[0]) / most.max(2.0);
        let rough = if self.decades { rough.max(1.0) } else { rough };
        let decade = 10_f64.powf(rough.log10().floor());
        let choices = [(1.0, 5), (2.0, 4), (5.0, 5)].into_iter();
        let (step, parts) = (choices.map(|(factor, parts)| (factor * decade, parts)))
            .find(|&(step, _)| step >= rough)
            .unwrap_or((10.0 * decade, 5));
        let parts = if self.decades { step as i64 } else { parts };
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let text = |value: f64| match self.decades {
            true => power_of_ten(value.round() as i32),
            false => format!("{value:.decimals$}").replace('-', "−"),
        };
        let [first, last] = self.ends.map(|end| end * parts as f64 / step);
        let numbers = (first - 1e-9).ceil() as i64..=(last + 1e-9).floor() as i64;
        let tick = |number: i64| {
            let value = number as f64 * step / parts as f64;
            (value, (number % parts == 0).then(|| text(value)))
        };
        numbers.map(tick).collect()
    }

    /// One at each digit of each decade, with text at 1, 2 and 5.
    fn digit_ticks(&self) -> Vec<(f64, Option<String>)> {
        let [low, high] = self.ends;
        let tick = |exponent: i32, digit: i32| {
            let text = match exponent {
                -3..=3 => {
                    format!("{digit}e{exponent}").parse::<f64>().ok().map(|it| it.to_string())
                }
                _ => (digit == 1).then(|| power_of_ten(exponent)),
            };
            (
                f64::from(exponent) + f64::from(digit).log10(),
                text.filter(|_| matches!(digit, 1 | 2 | 5)),
            )
        };
        let decades = low.floor() as i32..=high.floor() as i32;
        let all = decades.flat_map(|exponent| (1..10).map(move |digit| tick(exponent, digit)));
        all.filter(|(value, _)| (low - 1e-9..=high + 1e-9).contains(value)).collect()
    }
}

fn power_of_ten(exponent: i32) -> String {
    let raised = |digit: char| {
        digit.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻')
    };
    match exponent {
        0 => "1".into(),
        1 => "10".into(),
        _ => "10".chars().chain(exponent.to_string().chars().map(raised)).collect(),
    }
}

/// A frame and what is drawn in it.
pub struct Plot {
    /// The top left and the bottom right corner.
    pub corners: [Point; 2],
    pub axes: [Axis; 2],
    pub inside: Canvas,
}

impl Plot {
    pub fn new(top_left: [f64; 2], size: [f64; 2], axes: [Axis; 2]) -> Self {
        let corners = [Point::from(top_left), Point::from(top_left) + Point::from(size)];
        Self {
            corners: corners.map(|corner| corner.map(f64::round)),
            axes,
            inside: Canvas::default(),
        }
    }

    pub fn size(&self) -> Point {
        self.corners[1] - self.corners[0]
    }

    /// Where a pair of values is on the canvas.
    pub fn place(&self, values: impl Into<Point>) -> Point {
        let values = values.into();
        let parts = Point::new(self.axes[0].part(values.x), 1.0 - self.axes[1].part(values.y));
        self.corners[0] + self.size().component_mul(&parts)
    }

    /// Whether the box around these points of the canvas meets the frame.
    pub fn shows(&self, points: &[Point]) -> bool {
        (0..2).all(|i| {
            let [low, high] = span(points.iter().map(|point| point[i]));
            low <= self.corners[1][i] + 1.0 && high >= self.corners[0][i] - 1.0
        })
    }

    fn ticks(&self, axis: usize) -> Vec<(f64, Option<String>)> {
        self.axes[axis].ticks(self.size()[axis] / [58.0, 42.0][axis])
    }

    /// Draws faint lines across the frame at the labelled heights.
    pub fn rule(&mut self) {
        let heights = self.ticks(1).into_iter().filter(|(_, text)| text.is_some());
        let line = |(y, _)| Line::open(self.axes[0].ends.map(|x| self.place([x, y])));
        let lines: Vec<_> = heights.map(line).collect();
        self.inside.lines(lines, Style::line(Colour::RULE, 1.0));
    }

    /// Puts the content, the frame, its ticks and its labels on `canvas`.
    pub fn finish(self, canvas: &mut Canvas) {
        let ([low, high], middle) = (self.corners, self.corners[0].lerp(&self.corners[1], 0.5));
        let (mut lines, mut widest) = (vec![Line::rectangle(self.corners)], 0.0_f64);
        let mut write = |words: &str, x, y, anchor, size| {
            canvas.text(words, Point::new(x, y), anchor, size, Colour::INK);
        };
        let reach = |text: &Option<String>| if text.is_some() { 6.0 } else { 3.0 };
        for (value, text) in self.ticks(0) {
            let x = self.place([value, 0.0]).x;
            lines.push(Line::open([high.y, high.y + reach(&text)].map(|y| Point::new(x, y))));
            text.inspect(|text| write(text, x, high.y + 22.0, Anchor::Middle, TEXT - 1.0));
        }
        for (value, text) in self.ticks(1) {
            let y = self.place([0.0, value]).y;
            lines.push(Line::open([low.x, low.x - reach(&text)].map(|x| Point::new(x, y))));
            let Some(text) = text else { continue };
            write(&text, low.x - 9.0, y + 5.0, Anchor::End, TEXT - 1.0);
            widest = widest.max(font::width(&text, TEXT - 1.0));
        }
        write(&self.axes[0].label, middle.x, high.y + 46.0, Anchor::Middle, TEXT + 1.0);
        write(&self.axes[1].label, low.x - 20.0 - widest, middle.y, Anchor::Upright, TEXT + 1.0);
        canvas.0.push(Item::Clipped(self.corners, self.inside));
        canvas.lines(lines, Style::line(Colour::INK, 1.0));
    }
}

/// How a legend shows an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Line(Style),
    Patch(Style),
    /// With its width.
    Dot(Colour, f64),
    Ring(Style),
}

/// Writes a title and a caption, where there are any, and a legend, from the top of a picture of
/// this `width`. Returns the height below them.
pub fn heading(
    canvas: &mut Canvas,
    width: f64,
    [title, caption]: [&str; 2],
    legend: &[(Key, &str)],
) -> f64 {
    let (mut y, max_width) = (6.0, width - LEFT - RIGHT);
    for (words, size, colour) in [(title, 22.0, Colour::INK), (caption, TEXT, Colour::MUTED)] {
        if !words.is_empty() {
            y += size + 9.0;
            canvas.text(
                &font::fitted(words, size, max_width),
                Point::new(LEFT, y),
                Anchor::Start,
                size,
                colour,
            );
        }
    }
    let mut used = f64::INFINITY;
    for &(key, words) in legend {
        let length = 27.0 + font::width(words, TEXT - 1.0);
        if used + length > max_width {
            (used, y) = (0.0, y + 25.0);
        }
        let centre = Point::new(LEFT + used + 10.0, y - 5.0);
        let ends = |x, y| [centre - Point::new(x, y), centre + Point::new(x, y)];
        match key {
            Key::Line(style) => canvas.lines([Line::open(ends(9.0, 0.0))], style),
            Key::Patch(style) => canvas.lines([Line::rectangle(ends(9.0, 6.0))], style),
            Key::Dot(colour, width) => canvas.dots([centre], colour, width),
            Key::Ring(style) => canvas.lines([Line::circle(centre, 6.0)], style),
        }
        canvas.text(
            words,
            Point::new(LEFT + used + 27.0, y),
            Anchor::Start,
            TEXT - 1.0,
            Colour::INK,
        );
        used += length + 22.0;
    }
    y + 14.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, most: f64) -> Vec<String> {
        axis.ticks(most).into_iter().filter_map(|(_, text)| text).collect()
    }

    #[test]
    fn ticks_are_round_and_have_no_negative_zero() {
        assert_eq!(
            labels(Axis::new("", [-0.45, 0.41]), 5.0),
            ["−0.4", "−0.2", "0.0", "0.2", "0.4"]
        );
        assert_eq!(labels(Axis::of_decades("", [-2.0, 1.5]), 8.0), ["10⁻²", "10⁻¹", "1", "10"]);
        assert_eq!(labels(Axis::of_decades("", [-1.0, 0.4]), 8.0), ["0.1", "0.2", "0.5", "1", "2"]);
    }

    #[test]
    fn an_axis_with_one_value_or_none_still_has_ticks() {
        for ends in [[3.0, 3.0], [0.0, 0.0], [1e15, 1e15], span([]), span([f64::NAN])] {
            assert!((2..8).contains(&labels(Axis::new("", ends), 6.0).len()), "{ends:?}");
        }
    }
}
