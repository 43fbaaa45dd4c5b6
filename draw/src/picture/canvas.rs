//! The lines and text of a picture, from which both formats are made. Lengths are in points, from
//! the top left corner.

use navray_core::algebra::Vector2;
use tiny_skia::{IntSize, Pixmap};

use super::font;
use navray_validation::contours::simplified;

pub type Point = Vector2<f64>;

/// Lines are kept in whole steps, this many to a point. That makes files short, and lets the
/// modules that a view puts in one place be drawn once.
pub const STEPS: f64 = 10.0;

/// Red, green and blue, as `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Colour(pub u32);

impl Colour {
    pub const PAPER: Self = Self(0xffffff);
    pub const INK: Self = Self(0x1c2430);
    pub const MUTED: Self = Self(0x66707e);
    pub const RULE: Self = Self(0xe6e9ee);
    pub const BLUE: Self = Self(0x1f6fd0);
    pub const RED: Self = Self(0xd7263d);
    pub const ORANGE: Self = Self(0xe8710a);

    /// A mixture with this share of `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        let (from, to) = (self.0.to_be_bytes(), other.0.to_be_bytes());
        let mix =
            |i: usize| (f64::from(from[i]) * (1.0 - share) + f64::from(to[i]) * share).round();
        Self(u32::from_be_bytes(std::array::from_fn(|channel| mix(channel) as u8)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub fill: Option<Colour>,
    /// With its width.
    pub stroke: Option<(Colour, f64)>,
    pub opacity: f64,
}

impl Style {
    pub const fn line(colour: Colour, width: f64) -> Self {
        Self { fill: None, stroke: Some((colour, width)), opacity: 1.0 }
    }

    pub const fn area(colour: Colour) -> Self {
        Self { fill: Some(colour), stroke: None, opacity: 1.0 }
    }

    pub const fn filled(self, colour: Colour) -> Self {
        Self { fill: Some(colour), ..self }
    }

    pub const fn faded(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }
}

/// Points in steps. A line with one point is a dot as wide as the stroke, and one that ends where
/// it began is closed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line(pub Vec<[i32; 2]>);

impl Line {
    pub fn open(points: impl IntoIterator<Item = Point>) -> Self {
        let points = simplified(&Vec::from_iter(points), 0.5 / STEPS);
        // Far enough that a clamped line looks the same, and near enough for an f32.
        let step = |value: f64| (value * STEPS).round().clamp(-1e8, 1e8) as i32;
        let mut steps: Vec<_> = points.iter().map(|point| [step(point.x), step(point.y)]).collect();
        steps.dedup();
        Self(steps)
    }

    pub fn closed(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points = Vec::from_iter(points);
        points.extend(points.first().copied());
        Self::open(points)
    }

    pub fn rectangle([a, b]: [Point; 2]) -> Self {
        Self::closed([a, Point::new(b.x, a.y), b, Point::new(a.x, b.y)])
    }

    pub fn circle(centre: Point, radius: f64) -> Self {
        let angles = (0..24).map(|corner| f64::from(corner) * std::f64::consts::TAU / 24.0);
        Self::closed(angles.map(|angle| centre + Point::new(angle.cos(), angle.sin()) * radius))
    }

    pub fn is_closed(&self) -> bool {
        self.0.len() > 2 && self.0.first() == self.0.last()
    }
}

/// Which point of a text's baseline is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that reads upward.
    Upright,
}

#[derive(Clone, Debug)]
pub struct Text {
    pub words: String,
    pub at: Point,
    pub anchor: Anchor,
    pub size: f64,
    pub colour: Colour,
}

/// Pixels, for what is ray-traced.
#[derive(Clone, Debug)]
pub struct Raster(pub Pixmap);

impl Raster {
    /// The colours go row by row from the top left. Neither side may be 0.
    pub fn new([width, height]: [usize; 2], colours: impl Iterator<Item = Colour>) -> Self {
        let bytes = colours.flat_map(|colour| (colour.0 << 8 | 0xff).to_be_bytes()).collect();
        let size = IntSize::from_wh(width as u32, height as u32);
        Self(size.and_then(|size| Pixmap::from_vec(bytes, size)).expect("the colours fill it"))
    }
}

#[derive(Clone, Debug)]
pub enum Item {
    /// Filled by the non-zero rule, so a hole winds against its shape.
    Lines(Vec<Line>, Style),
    Text(Text),
    /// Stretched between two corners.
    Raster([Point; 2], Raster),
    /// What shows between two corners, which are whole points.
    Clipped([Point; 2], Canvas),
}

#[derive(Clone, Debug, Default)]
pub struct Canvas(pub Vec<Item>);

impl Canvas {
    pub fn lines(&mut self, lines: impl IntoIterator<Item = Line>, style: Style) {
        let mut lines: Vec<_> = lines.into_iter().filter(|line| !line.0.is_empty()).collect();
        lines.sort_unstable();
        lines.dedup();
        if !lines.is_empty() {
            self.0.push(Item::Lines(lines, style));
        }
    }

    pub fn dots(&mut self, points: impl IntoIterator<Item = Point>, colour: Colour, width: f64) {
        self.lines(points.into_iter().map(|point| Line::open([point])), Style::line(colour, width));
    }

    pub fn text(&mut self, words: &str, at: Point, anchor: Anchor, size: f64, colour: Colour) {
        self.0.push(Item::Text(Text { words: font::printable(words), at, anchor, size, colour }));
    }
}
