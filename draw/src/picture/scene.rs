//! A detector with tracks and marks, from several sides.

use std::cmp::Ordering;

use navray_core::algebra::Vector3;
use navray_geometry::{Detector, Enclosure, Mask, Surface, SurfaceKind};

use super::canvas::{Anchor, Canvas, Colour, Line, Point, Style};
use super::plot::{self, Axis, BELOW, Key, LEFT, Plot, RIGHT, TEXT};
use super::projection::{COORDINATES, Figure, extent, within_slab};
use super::{Picture, PictureError, TrackPath, View, Window};
use navray_validation::contours::{Outlines, length};

const HEIGHT: f64 = 500.0;
const WIDE: f64 = 740.0;

const SENSOR: Colour = Colour(0x4b5a6b);
const FACE: Style = Style::line(Colour(0xcfd9e4), 0.5).filled(Colour(0xeff3f8));
const CELL: Style = Style::line(Colour(0x9fafc0), 0.5).filled(Colour(0xeff3f8));
const PORTAL: Style = Style::line(Colour(0x9cc7ae), 0.8);
const PASSIVE: Style = Style::line(Colour(0x8c6d46), 1.4);
const CHARGES: [(Option<Ordering>, Colour, &str); 3] = [
    (Some(Ordering::Greater), Colour::ORANGE, "q > 0"),
    (Some(Ordering::Less), Colour::BLUE, "q < 0"),
    (Some(Ordering::Equal), Colour(0x8a56c2), "neutral"),
];

/// A place to point out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// Global, in mm.
    pub position: Vector3<f64>,
    /// Whether it is a fault, or only a warning.
    pub is_fault: bool,
    /// The index of a surface to pick out with it.
    pub surface: Option<u32>,
    /// A few characters beside it.
    pub label: String,
}

impl Mark {
    /// A fault with no surface and no label.
    pub fn at(position: Vector3<f64>) -> Self {
        Self { position, is_fault: true, surface: None, label: String::new() }
    }
}

fn mark_colour(is_fault: bool) -> Colour {
    if is_fault { Colour::RED } else { Colour(0xe0a000) }
}

/// What a picture of a detector shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene<'a> {
    /// The detector.
    pub detector: &'a Detector,
    /// The panels from left to right; by default, xy and rz, or zx if no volume is a tube.
    pub views: Vec<View>,
    /// All of the detector by default.
    pub window: Window,
    /// None by default.
    pub tracks: Vec<TrackPath>,
    /// None by default.
    pub marks: Vec<Mark>,
    /// What the legend calls the marks that are no faults.
    pub warning_name: &'a str,
    /// Whether portals are drawn; they are by default.
    pub portals: bool,
    /// The detector's name by default.
    pub title: String,
    /// A line below the title; none by default.
    pub caption: String,
}

/// One panel in the making.
struct Panel<'a> {
    view: View,
    plot: Plot,
    slab: Option<[f64; 2]>,
    outlines: &'a Outlines,
}

impl<'a> Scene<'a> {
    /// The whole of a detector.
    pub fn new(detector: &'a Detector) -> Self {
        let is_tube = |enclosure: &Enclosure| matches!(enclosure, Enclosure::Tube { .. });
        let side = if detector.enclosures().iter().any(is_tube) { View::Rz } else { View::Zx };
        Self {
            detector,
            views: vec![View::Xy, side],
            window: Window::default(),
            tracks: Vec::new(),
            marks: Vec::new(),
            warning_name: "warning",
            portals: true,
            title: detector.name().into(),
            caption: String::new(),
        }
    }

    /// Fails if there are no views or more than four, or if a range of the window is empty.
    pub fn draw(&self) -> Result<Picture, PictureError> {
        if !(1..=4).contains(&self.views.len()) {
            return Err(PictureError::ViewCount(self.views.len()));
        }
        let (ranges, whole) = (self.window.ranges()?, extent(self.detector));
        let axis = |number: usize| {
            let [low, high] = whole[number];
            let margin = 0.025 * (high - low);
            let padded = [if number == 3 { 0.0 } else { low - margin }, high + margin];
            Axis::new(format!("{} [mm]", COORDINATES[number]), ranges[number].unwrap_or(padded))
        };
        let frames = self.views.iter().map(|&view| (view, view.coordinates().map(axis)));
        let width =
            frames.clone().map(|(view, axes)| LEFT + frame_width(view, &axes) + RIGHT).sum();

        let (mut canvas, outlines) = (Canvas::default(), Outlines::of(self.detector));
        let top = plot::heading(&mut canvas, width, [&self.title, &self.caption], &self.legend());
        let top = top + if self.views.contains(&View::Rz) { 16.0 } else { 0.0 };
        let mut left = LEFT;
        for (view, axes) in frames {
            let plot = Plot::new([left, top], [frame_width(view, &axes), HEIGHT], axes);
            left += plot.size().x + RIGHT + LEFT;
            let slab = view.depth().and_then(|depth| ranges[depth]);
            let mut panel = Panel { view, plot, slab, outlines: &outlines };
            if view == View::Rz {
                panel.pseudorapidities(&mut canvas);
            }
            panel.detector(self.detector, self.portals);
            panel.tracks(&self.tracks);
            panel.marks(self.detector, &self.marks);
            panel.plot.finish(&mut canvas);
        }
        let title = if self.title.is_empty() { self.detector.name() } else { &self.title };
        Ok(Picture::new([width, top + HEIGHT + BELOW], title, canvas))
    }

    fn legend(&self) -> Vec<(Key, &str)> {
        let has = |kind| self.detector.surfaces().any(|(_, surface)| surface.kind == kind);
        let hits = self.tracks.iter().any(|track| !track.hits.is_empty());
        let surfaces = [
            (has(SurfaceKind::Sensitive), Key::Line(Style::line(SENSOR, 2.0)), "sensitive"),
            (has(SurfaceKind::Passive), Key::Line(PASSIVE), "passive"),
            (self.portals, Key::Line(PORTAL), "portal"),
        ];
        let tracks = CHARGES.map(|(sign, colour, name)| {
            let any = self.tracks.iter().any(|track| track.charge.partial_cmp(&0.0) == sign);
            (any, Key::Line(Style::line(colour, 2.0)), name)
        });
        let marks = [(true, "fault"), (false, self.warning_name)].map(|(is_fault, name)| {
            let any = self.marks.iter().any(|mark| mark.is_fault == is_fault);
            (any, Key::Ring(Style::line(mark_colour(is_fault), 2.0)), name)
        });
        let entries =
            surfaces.into_iter().chain(tracks).chain([(hits, Key::Dot(Colour::INK, 5.0), "hit")]);
        entries.chain(marks).filter_map(|(shown, key, name)| shown.then_some((key, name))).collect()
    }
}

/// Both axes have one scale, unless that would make the frame a sliver or a long detector too wide.
fn frame_width(view: View, [across, up]: &[Axis; 2]) -> f64 {
    let aspect = (across.ends[1] - across.ends[0]) / (up.ends[1] - up.ends[0]);
    let true_to_scale = view == View::Xy || aspect < WIDE / HEIGHT;
    if true_to_scale && (0.3..=2.0).contains(&aspect) { (HEIGHT * aspect).round() } else { WIDE }
}

impl Panel<'_> {
    fn figures<'s>(&self, surfaces: impl Iterator<Item = &'s Surface>) -> Vec<Figure> {
        let masks = surfaces.flat_map(|it| it.masks.iter().map(move |mask| (mask, &it.transform)));
        let figure = |(mask, transform): (&Mask, _)| {
            Figure::of(self.outlines.get(&mask.shape), transform, self.view, self.slab)
        };
        masks.filter_map(figure).collect()
    }

    /// The lines of the figures that reach into the frame.
    fn lines<'f>(&self, figures: impl Iterator<Item = &'f Figure>) -> Vec<Line> {
        let mut lines = Vec::new();
        for figure in figures {
            let parts = match figure {
                Figure::Face(loops) | Figure::Cell(loops, _) => loops,
                Figure::Edge(points) | Figure::Shell(points) | Figure::Wire(points) => {
                    std::slice::from_ref(points)
                }
            };
            let line = if matches!(figure, Figure::Wire(_)) { Line::open } else { Line::closed };
            lines.extend(
                parts.iter().filter_map(|points| self.placed(points.iter().copied())).map(line),
            );
        }
        lines
    }

    fn placed(&self, points: impl Iterator<Item = Point>) -> Option<Vec<Point>> {
        let points: Vec<_> = points.map(|point| self.plot.place(point)).collect();
        self.plot.shows(&points).then_some(points)
    }

    /// Where a point is on the canvas, if it is in sight.
    fn spot(&self, point: Vector3<f64>) -> Option<Point> {
        let slab = self.view.depth().zip(self.slab);
        let in_slab = slab.is_none_or(|(depth, [near, far])| (near..=far).contains(&point[depth]));
        Some(self.plot.place(self.view.project(point)))
            .filter(|&at| in_slab && self.plot.shows(&[at]))
    }

    /// Faces are pale and go below, so that they hide nothing.
    fn detector(&mut self, detector: &Detector, portals: bool) {
        let of_kind =
            |kind| self.figures(detector.surfaces().map(|(_, it)| it).filter(|it| it.kind == kind));
        let sensors = of_kind(SurfaceKind::Sensitive);
        let all = |kind| self.lines(of_kind(kind).iter());
        let pick = |wanted: fn(&Figure) -> bool| self.lines(sensors.iter().filter(|it| wanted(it)));
        let edges = pick(|it| matches!(it, Figure::Edge(_)));
        // With nothing in front of them, faces are the subject.
        let face =
            if edges.is_empty() { Style { stroke: Some((SENSOR, 0.8)), ..FACE } } else { FACE };
        let layers = [
            (pick(|it| matches!(it, Figure::Face(_))), face),
            (pick(|it| matches!(it, Figure::Cell(..))), CELL),
            (if portals { all(SurfaceKind::Portal) } else { Vec::new() }, PORTAL),
            (all(SurfaceKind::Passive), PASSIVE),
            (edges, Style::line(SENSOR, 1.0).filled(Colour(0x9aa8b8))),
            (pick(|it| matches!(it, Figure::Shell(_) | Figure::Wire(_))), Style::line(SENSOR, 1.2)),
        ];
        layers.into_iter().for_each(|(lines, style)| self.plot.inside.lines(lines, style));

        // A wire is worth a dot only in a cell that is much larger than the dot.
        let wires = sensors.iter().filter_map(|figure| {
            let Figure::Cell(loops, wire) = figure else { return None };
            let [wire, corner] = [*wire, *loops.first()?.first()?].map(|at| self.plot.place(at));
            (length(corner - wire) > 8.0 && self.plot.shows(&[wire])).then_some(wire)
        });
        let wires: Vec<_> = wires.collect();
        self.plot.inside.dots(wires, Colour(0x8796a8), 2.4);
    }

    fn tracks(&mut self, tracks: &[TrackPath]) {
        // The more tracks, the finer each, from 30 to 1000.
        let crowding = ((tracks.len() as f64 / 30.0).ln() / 3.5).clamp(0.0, 1.0);
        for (sign, colour, _) in CHARGES {
            let own = tracks.iter().filter(|track| track.charge.partial_cmp(&0.0) == sign);
            let parts = own.flat_map(|track| match self.view.depth().zip(self.slab) {
                Some((depth, slab)) => within_slab(&track.points, depth, slab),
                None => vec![track.points.clone()],
            });
            let placed =
                |part: Vec<_>| self.placed(part.into_iter().map(|at| self.view.project(at)));
            let lines: Vec<_> = parts.filter_map(placed).map(Line::open).collect();
            self.plot
                .inside
                .lines(lines, Style::line(colour, 1.3 - crowding).faded(0.9 - 0.3 * crowding));
        }
        let hits = tracks.iter().flat_map(|track| &track.hits);
        let hits: Vec<_> = hits.filter_map(|&hit| self.spot(hit)).collect();
        self.plot.inside.dots(hits, Colour::INK, 4.0 - 2.4 * crowding);
    }

    fn marks(&mut self, detector: &Detector, marks: &[Mark]) {
        for is_fault in [false, true] {
            let (own, colour) =
                (marks.iter().filter(|it| it.is_fault == is_fault), mark_colour(is_fault));
            let figures =
                self.figures(own.clone().filter_map(|mark| detector.surface(mark.surface?)));
            let lines = self.lines(figures.iter());
            self.plot.inside.lines(lines, Style::line(colour, if is_fault { 1.8 } else { 0.8 }));
            // Rings in one place would merge into a blot.
            let mut spots: Vec<Point> = Vec::new();
            for spot in own.filter_map(|mark| self.spot(mark.position)) {
                if spots.iter().all(|other| length(spot - other) > 7.0) {
                    spots.push(spot);
                }
            }
            let radius = if spots.len() > 50 { 4.0 } else { 8.0 };
            let rings = spots.into_iter().map(|spot| Line::circle(spot, radius));
            self.plot.inside.lines(rings, Style::line(colour, radius / 4.0));
        }
        self.labels(marks);
    }

    /// Puts each label at the first corner of its mark that is free and within the frame.
    fn labels(&mut self, marks: &[Mark]) {
        let mut taken: Vec<Point> = Vec::new();
        for mark in marks.iter().filter(|mark| !mark.label.is_empty()) {
            let Some(spot) = self.spot(mark.position) else { continue };
            let corners = [[1.0, -1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
            let [low, high] = self.plot.corners;
            let free = |at: &Point| {
                (at - low).min().min((high - at).min()) > 10.0
                    && taken.iter().all(|other| length(at - other) > 20.0)
            };
            let mut places = corners.into_iter().map(|corner| spot + Point::from(corner) * 13.5);
            let Some(at) = places.find(free) else { continue };
            taken.push(at);
            let colour = mark_colour(mark.is_fault);
            self.plot.inside.dots([at], colour, 20.0);
            self.plot.inside.text(
                &mark.label,
                at + Point::y() * 4.3,
                Anchor::Middle,
                12.0,
                Colour::PAPER,
            );
        }
    }

    /// Faint rays from the origin, named where they leave the top of the frame.
    fn pseudorapidities(&mut self, canvas: &mut Canvas) {
        let (top, [low, high]) = (self.plot.axes[1].ends[1], self.plot.corners);
        let (mut rays, mut named) = (Vec::new(), Vec::new());
        for eta in
            [0.0, 1.0, 2.0, 3.0, 4.0, 0.5, 1.5, 2.5].into_iter().flat_map(|eta: f64| [eta, -eta])
        {
            let end = self.plot.place([top * eta.sinh(), top]);
            let on_top = (low.x + 14.0..high.x - 14.0).contains(&end.x);
            if on_top && named.iter().all(|x: &f64| (x - end.x).abs() > 46.0) {
                named.push(end.x);
                let words =
                    if eta == 0.0 { "η = 0".into() } else { format!("{eta}").replace('-', "−") };
                canvas.text(
                    &words,
                    end - Point::y() * 7.0,
                    Anchor::Middle,
                    TEXT - 2.0,
                    Colour::MUTED,
                );
                rays.push(Line::open([self.plot.place([0.0, 0.0]), end]));
            }
        }
        self.plot.inside.lines(rays, Style::line(Colour::RULE, 1.0));
    }
}
