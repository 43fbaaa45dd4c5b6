//! The charts of reports: residuals, and material against direction.

use super::Picture;
use super::canvas::{Anchor, Canvas, Colour, Line, Point, Style};
use super::heat::{BAR, Plane, Shades};
use super::plot::{self, Axis, BELOW, Key, LEFT, Plot, RIGHT, TEXT, span};
use navray_validation::Residuals;

const WIDTH: f64 = 660.0;
const HEIGHT: f64 = 320.0;
const PALE: Colour = Colour(0xcfe1f7);
const CURVE: Style = Style::line(Colour::BLUE, 1.8);
const FAULT: Style = Style::line(Colour::RED, 1.6);
/// More rings than this would only hide the chart.
const MOST_RINGS: usize = 500;

/// A picture with one frame, which `fill` draws in.
pub(super) fn chart(
    title: &str,
    legend: &[(Key, &str)],
    axes: [Axis; 2],
    right: f64,
    fill: impl FnOnce(&mut Plot, &mut Canvas),
) -> Picture {
    let mut canvas = Canvas::default();
    let top = plot::heading(&mut canvas, WIDTH, ["", ""], legend);
    let mut plot = Plot::new([LEFT, top], [WIDTH - LEFT - right, HEIGHT], axes);
    fill(&mut plot, &mut canvas);
    if plot.inside.0.is_empty() {
        let middle = plot.corners[0].lerp(&plot.corners[1], 0.5);
        plot.inside.text("nothing to show", middle, Anchor::Middle, TEXT, Colour::MUTED);
    }
    plot.finish(&mut canvas);
    Picture::new([WIDTH, top + HEIGHT + BELOW], title, canvas)
}

/// A histogram with two logarithmic axes. The first bin, which holds the zeros, is only counted.
pub fn residuals(residuals: &Residuals, label: &str, counted: &str) -> Picture {
    let mut bins = residuals.bins();
    let zeros = bins.next().map_or(0, |(_, count)| count);
    let bars: Vec<_> = (bins.filter(|&(_, count)| count > 0))
        .map(|(edges, count)| (edges.map(f64::log10), (count as f64).log10()))
        .collect();
    let [low, high] = span(bars.iter().flat_map(|(edges, _)| *edges));
    let tallest = span(bars.iter().map(|&(_, height)| height))[1].max(1.0);
    let axes = [
        Axis::of_decades(label, [(low - 0.2).floor(), (high + 0.2).ceil()]),
        Axis::of_decades(counted, [-0.3, tallest + 0.4]),
    ];
    let (style, key) = (
        Style::line(Colour::BLUE, 1.0).filled(PALE),
        match zeros {
            0 => counted.into(),
            _ => format!("{counted}, besides {zeros} that agree exactly"),
        },
    );
    chart(label, &[(Key::Patch(style), &key)], axes, RIGHT, |plot, _| {
        let bar = |&([from, to], height): &([f64; 2], f64)| {
            Line::rectangle([plot.place([from, -1.0]), plot.place([to, height])])
        };
        let bars: Vec<_> = bars.iter().map(bar).collect();
        if !bars.is_empty() {
            plot.rule();
        }
        plot.inside.lines(bars, style);
    })
}

/// One track's material, in one unit.
#[derive(Clone, Copy)]
pub struct Ray {
    /// Its pseudorapidity and its azimuth.
    pub direction: [f64; 2],
    pub amount: f64,
    /// The navigator's amount, if the other is the truth's.
    pub compared: Option<f64>,
    pub faulty: bool,
}

const DIRECTIONS: [&str; 2] = ["η", "φ [rad]"];

/// Equal bins over the values of one coordinate of the rays' directions.
struct Bins {
    axis: Axis,
    count: usize,
}

impl Bins {
    fn new(rays: impl Iterator<Item = Ray>, coordinate: usize, count: f64) -> Self {
        let ends = span(rays.map(|ray| ray.direction[coordinate]));
        // Random directions stop just short of the round numbers that they were drawn between.
        let ends = ends.map(|end| {
            let round = end.round();
            if (end - round).abs() < 0.005 * (ends[1] - ends[0]) { round } else { end }
        });
        Self { axis: Axis::new(DIRECTIONS[coordinate], ends), count: count as usize }
    }

    fn of(&self, value: f64) -> Option<usize> {
        let bin = (self.axis.part(value) * self.count as f64) as usize;
        value.is_finite().then_some(bin.min(self.count - 1))
    }

    fn edges(&self) -> Vec<f64> {
        let [low, high] = self.axis.ends;
        (0..=self.count).map(|edge| low + (high - low) * edge as f64 / self.count as f64).collect()
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    amount: f64,
    compared: f64,
    least: f64,
    most: f64,
}

impl Sums {
    fn add(&mut self, ray: Ray) {
        self.least = if self.count == 0.0 { ray.amount } else { self.least.min(ray.amount) };
        self.most = self.most.max(ray.amount);
        self.amount += ray.amount;
        self.compared += ray.compared.unwrap_or(0.0);
        self.count += 1.0;
    }

    fn mean(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.amount / self.count)
    }
}

fn rings(plot: &mut Plot, places: impl Iterator<Item = [f64; 2]>) {
    let places = places.filter(|place| place.iter().all(|value| value.is_finite()));
    let rings: Vec<_> =
        places.take(MOST_RINGS).map(|at| Line::circle(plot.place(at), 4.5)).collect();
    plot.inside.lines(rings, FAULT);
}

/// The mean and the range of the amounts against one `coordinate` of the direction.
pub fn profile(rays: impl Iterator<Item = Ray> + Clone, coordinate: usize, label: &str) -> Picture {
    let count = (rays.clone().count() as f64).sqrt().clamp(5.0, 120.0);
    let bins = Bins::new(rays.clone(), coordinate, count);
    let mut sums = vec![Sums::default(); bins.count];
    for ray in rays.clone() {
        bins.of(ray.direction[coordinate]).into_iter().for_each(|bin| sums[bin].add(ray));
    }
    let faulty = rays.clone().filter(|ray| ray.faulty);
    let faulty = faulty.map(|ray| [ray.direction[coordinate], ray.compared.unwrap_or(ray.amount)]);
    // One ray that grazes a module must not flatten the means.
    let highest_mean = span(sums.iter().filter_map(Sums::mean))[1];
    let highest = span(sums.iter().map(|bin| bin.most))[1].min(4.0 * highest_mean);
    let highest = faulty.clone().map(|[_, amount]| amount).fold(highest, f64::max);
    let axes = [
        bins.axis.clone(),
        Axis::new(label, [0.0, if highest > 0.0 { 1.06 * highest } else { 1.0 }]),
    ];

    let compares = rays.clone().any(|ray| ray.compared.is_some());
    let mut legend = vec![
        (Key::Line(CURVE), if compares { "truth: mean" } else { "mean" }),
        (Key::Patch(Style::area(PALE)), "range"),
    ];
    legend.extend(compares.then_some((Key::Dot(Colour::INK, 4.5), "navigator: mean")));
    legend.extend(faulty.clone().next().map(|_| (Key::Ring(FAULT), "fault")));
    let title = format!("{label} against {}", bins.axis.label);
    chart(&title, &legend, axes, RIGHT, |plot, _| {
        let edges = bins.edges();
        let filled: Vec<_> = edges.windows(2).zip(&sums).collect();
        let runs = filled.split(|(_, bin)| bin.count == 0.0).filter(|run| !run.is_empty());
        let (mut bands, mut curves, mut dots) = (Vec::new(), Vec::new(), Vec::new());
        for run in runs {
            let steps = |height: fn(&Sums) -> f64| -> Vec<Point> {
                let ends =
                    run.iter().flat_map(|(x, bin)| [[x[0], height(bin)], [x[1], height(bin)]]);
                ends.map(|end| plot.place(end)).collect()
            };
            let floor = steps(|bin| bin.least).into_iter().rev();
            bands.push(Line::closed(steps(|bin| bin.most).into_iter().chain(floor)));
            curves.push(Line::open(steps(|bin| bin.amount / bin.count)));
            let compared = steps(|bin| bin.compared / bin.count);
            dots.extend(
                compared.chunks(2).filter(|_| compares).map(|ends| ends[0].lerp(&ends[1], 0.5)),
            );
        }
        if !curves.is_empty() {
            plot.rule();
        }
        plot.inside.lines(bands, Style::area(PALE).faded(0.8));
        plot.inside.lines(curves, CURVE);
        plot.inside.dots(dots, Colour::INK, 3.2);
        rings(plot, faulty);
    })
}

/// The mean amount in each cell of eta and phi.
pub fn map(rays: impl Iterator<Item = Ray> + Clone, label: &str) -> Picture {
    let side = (rays.clone().count() as f64 / 8.0).sqrt().clamp(4.0, 80.0);
    let bins = [(0, 1.25), (1, 0.8)].map(|(i, share)| Bins::new(rays.clone(), i, share * side));
    let mut sums = vec![Sums::default(); bins[0].count * bins[1].count];
    for ray in rays.clone() {
        if let [Some(column), Some(row)] = [0, 1].map(|i| bins[i].of(ray.direction[i])) {
            sums[row * bins[0].count + column].add(ray);
        }
    }
    let highest = span(sums.iter().filter_map(Sums::mean))[1];
    let shades =
        Shades::of_values(Axis::new(label, [0.0, if highest > 0.0 { highest } else { 1.0 }]));
    let axes = bins.each_ref().map(|bins| bins.axis.clone());
    chart(&format!("{label} against η and φ"), &[], axes, BAR + 10.0, |plot, canvas| {
        let mean = |column, row| Sums::mean(&sums[row * bins[0].count + column]);
        shades.paint(plot, Plane::Flat, [&bins[0].edges(), &bins[1].edges()], mean);
        rings(plot, rays.filter(|ray| ray.faulty).map(|ray| ray.direction));
        shades.bar(canvas, plot);
    })
}
