//! A volume's grid, with the number of surfaces in each bin and the surfaces' outlines.

use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};

use navray_core::algebra::Vector3;
use navray_geometry::{Coordinate, Detector, SurfaceGrid, SurfaceKind, Transform};

use super::canvas::{Canvas, Colour, Line, Point, Style};
use super::heat::{BAR, Plane, Shades};
use super::plot::{self, Axis, BELOW, Key, LEFT, Plot, span};
use super::projection::check_range;
use super::{GridChoice, Picture, PictureError, Window, grid_source};
use navray_validation::contours::{Outlines, edges, length};

const WIDTH: f64 = 940.0;
const HEIGHT: f64 = 620.0;
const UNLISTED: Style = Style::line(Colour::RED, 1.6);

/// What a picture of one volume's grid shows. A barrel is unrolled, and a disc is seen from its face.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GridScene<'a> {
    detector: &'a Detector,
    volume: u32,
    grid: SurfaceGrid,
    /// The frame of the grid's coordinates.
    frame: Transform,
    /// All of the grid by default.
    pub window: Window,
    /// The range of a barrel's angle, in radians; a whole turn by default.
    pub sector: Option<[f64; 2]>,
    /// It names the grid and the volume by default.
    pub title: String,
}

/// How full a grid is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The number of bins along each axis.
    pub bins: [usize; 2],
    /// How many bins list no surface.
    pub empty_bins: usize,
    /// How many surfaces some bin lists.
    pub surfaces: usize,
    /// How many of the volume's sensitive surfaces no bin lists.
    pub unlisted: usize,
    /// The mean number of surfaces in the bins that are not empty.
    pub mean: f64,
    /// The number in the fullest bin.
    pub most: usize,
}

impl<'a> GridScene<'a> {
    /// A grid of the volume with this index. Fails if it has no such grid.
    pub fn new(
        detector: &'a Detector,
        volume: u32,
        choice: GridChoice,
    ) -> Result<Self, PictureError> {
        let (grid, frame) = grid_source::chosen(detector, volume, choice)?;
        let name = &detector.volumes()[volume as usize].name;
        let title = format!("{choice:?} grid of volume {volume}, {name}");
        Ok(Self { detector, volume, grid, frame, window: Window::default(), sector: None, title })
    }

    /// The surfaces that are in some bin, and the volume's sensitive ones that are in none.
    fn surfaces(&self) -> [BTreeSet<u32>; 2] {
        let listed: BTreeSet<u32> = self.grid.bins.items().iter().copied().collect();
        let unlisted = (0..).zip(self.detector.surfaces()).filter(|&(index, (volume, surface))| {
            volume == self.volume
                && surface.kind == SurfaceKind::Sensitive
                && !listed.contains(&index)
        });
        let unlisted = unlisted.map(|(index, _)| index).collect();
        [listed, unlisted]
    }

    /// The figures of the whole grid, whatever the window.
    pub fn occupancy(&self) -> Occupancy {
        let SurfaceGrid { edges, bins, .. } = &self.grid;
        let used = bins.iter().filter(|bin| !bin.is_empty()).count();
        let [surfaces, unlisted] = self.surfaces().map(|set| set.len());
        Occupancy {
            bins: edges.each_ref().map(|edges| edges.len() - 1),
            empty_bins: bins.rows() - used,
            surfaces,
            unlisted,
            mean: bins.items().len() as f64 / used.max(1) as f64,
            most: bins.iter().map(<[u32]>::len).max().unwrap_or(0),
        }
    }

    /// Fails if a range is empty.
    pub fn draw(&self) -> Result<Picture, PictureError> {
        let Occupancy { bins: [columns, rows], surfaces, unlisted, mean, most, .. } =
            self.occupancy();
        let (plane, axes) = self.axes()?;
        let aspect = (axes[0].ends[1] - axes[0].ends[0]) / (axes[1].ends[1] - axes[1].ends[0]);
        let size =
            [if plane == Plane::Polar { HEIGHT * aspect.clamp(0.5, 2.0) } else { WIDTH }, HEIGHT];
        let caption = format!(
            "{surfaces} surfaces in {columns} × {rows} bins; a bin in use lists {mean:.2} on average, {most} at most"
        );
        let outline = Style::line(Colour::INK, 0.7).faded(0.8);
        let mut legend = vec![(Key::Patch(outline), "surface")];
        legend.extend((unlisted > 0).then_some((Key::Patch(UNLISTED), "surface in no bin")));
        let (mut canvas, width) = (Canvas::default(), LEFT + size[0] + BAR);
        let top = plot::heading(&mut canvas, width, [&self.title, &caption], &legend);

        let (mut plot, shades) =
            (Plot::new([LEFT, top], size, axes), Shades::of_counts("surfaces in the bin", most));
        // An unrolled angle may begin anywhere, so all is laid down once for each turn in sight.
        let unrolled = plane == Plane::Flat && self.grid.coordinates[1] == Coordinate::Phi;
        let turns: &[f64] = if unrolled { &[-TAU, 0.0, TAU] } else { &[0.0] };
        for turn in turns {
            let heights: Vec<_> = self.grid.edges[1].iter().map(|edge| edge + turn).collect();
            let edges = [&self.grid.edges[0][..], &heights];
            shades.paint(&mut plot, plane, edges, |column, row| {
                Some(self.grid.bins.row(row * columns + column).len() as f64).filter(|&it| it > 0.0)
            });
            rule_bins(&mut plot, plane, edges);
        }
        let outlines = Outlines::of(self.detector);
        for (surfaces, style) in self.surfaces().into_iter().zip([outline, UNLISTED]) {
            let mut lines = Vec::new();
            for trace in
                surfaces.into_iter().flat_map(|index| traces(self.detector, &outlines, index))
            {
                let points = flatten(&trace, &self.frame, self.grid.coordinates);
                let turned = |turn| Vec::from_iter(points.iter().map(|at| at + Point::y() * turn));
                let copies = turns.iter().map(|&turn| plane.line(&plot, &turned(turn)));
                lines.extend(copies.filter(|line| plot.shows(line)).map(Line::open));
            }
            let crowded = style == outline && lines.len() > 1000;
            plot.inside.lines(lines, if crowded { style.faded(0.35) } else { style });
        }
        shades.bar(&mut canvas, &plot);
        plot.finish(&mut canvas);
        Ok(Picture::new([width, top + HEIGHT + BELOW], &self.title, canvas))
    }

    fn axes(&self) -> Result<(Plane, [Axis; 2]), PictureError> {
        let ranges = self.window.ranges()?;
        check_range('φ', self.sector)?;
        let axis = |coordinate: Coordinate, [low, high]: [f64; 2]| match coordinate {
            Coordinate::Phi => Axis::new("φ [rad]", self.sector.unwrap_or([-PI, PI])),
            _ => {
                let padded = [low - 0.02 * (high - low), high + 0.02 * (high - low)];
                let label = format!("{coordinate:?} [mm]").to_lowercase();
                Axis::new(label, ranges[coordinate as usize].unwrap_or(padded))
            }
        };
        let spans = self.grid.edges.each_ref().map(|edges| span(edges.iter().copied()));
        Ok(match (self.grid.coordinates, spans[0][1]) {
            ([Coordinate::R, _], radius) => {
                (Plane::Polar, [Coordinate::X, Coordinate::Y].map(|it| axis(it, [-radius, radius])))
            }
            (coordinates, _) => (Plane::Flat, [0, 1].map(|i| axis(coordinates[i], spans[i]))),
        })
    }
}

/// Draws the bins' edges along each axis where they are far enough apart to tell.
fn rule_bins(plot: &mut Plot, plane: Plane, edges: [&[f64]; 2]) {
    let ends = edges.map(|edges| span(edges.iter().copied()));
    for i in 0..2 {
        let across = |&edge: &f64| {
            let line = ends[1 - i].map(|end| if i == 0 { [edge, end] } else { [end, edge] });
            plane.line(plot, &line.map(Point::from))
        };
        let lines: Vec<_> = edges[i].iter().map(across).collect();
        let apart = |pair: &[Vec<Point>]| Some(length(pair[1].last()? - pair[0].last()?));
        if lines.windows(2).filter_map(apart).sum::<f64>() > 7.0 * lines.len() as f64 {
            let shown: Vec<_> =
                lines.into_iter().filter(|line| plot.shows(line)).map(Line::open).collect();
            plot.inside.lines(shown, Style::line(Colour::PAPER, 0.8));
        }
    }
}

/// A surface's wires or closed outlines, with enough global points to bend them.
fn traces(detector: &Detector, outlines: &Outlines, index: u32) -> Vec<Vec<Vector3<f64>>> {
    let Some(surface) = detector.surface(index) else { return Vec::new() };
    let trace = |sides: Vec<[Vector3<f64>; 2]>| {
        let parts = (24 / sides.len().max(1) as u32).max(1);
        let along = |[from, to]: [Vector3<f64>; 2]| {
            (0..=parts).map(move |part| from.lerp(&to, f64::from(part) / f64::from(parts)))
        };
        sides.into_iter().flat_map(along).map(|point| surface.transform.to_global(point)).collect()
    };
    let masks = surface.masks.iter().map(|mask| outlines.get(&mask.shape));
    let sides = masks.flat_map(|outline| match outline.wire() {
        Some(wire) => vec![vec![wire]],
        None => outline.loops().map(|points| edges(&points).collect()).collect(),
    });
    sides.map(trace).collect()
}

/// A trace in a grid's coordinates. Its angle runs on past ±π, and does not jump.
fn flatten(trace: &[Vector3<f64>], frame: &Transform, coordinates: [Coordinate; 2]) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for &global in trace {
        let mut point = Point::from(coordinates.map(|it| it.of(frame.to_local(global))));
        if let Some(last) = points.last().filter(|_| coordinates[1] == Coordinate::Phi) {
            point.y -= TAU * ((point.y - last.y) / TAU).round();
        }
        points.push(point);
    }
    points
}
