//! Slices and shaded views of GDML's volumes and of meshes, with the paths of photons.

mod paths;
mod shaded;
mod slice;
mod stage;

use std::collections::BTreeSet;

use navray_core::algebra::Vector3;
use navray_device::Device;
use navray_optics::PhotonGeometry;
use navray_solids::Bounds;

pub use self::paths::PhotonPath;
use self::shaded::Camera;
use self::stage::Stage;
use super::canvas::{Anchor, Canvas, Colour, Item, Line, Point, Raster, Style};
use super::plot::{self, Axis, BELOW, Key, LEFT, Plot, RIGHT, TEXT};
use super::projection::COORDINATES;
use super::{Picture, PictureError, View, Window};

const HEIGHT: f64 = 500.0;
/// The most materials that a legend names.
const LEGEND: usize = 60;
/// The paths of photons that were not detected, and of those that were.
const FATES: [(Colour, &str); 2] = [(Colour(0x1546c8), "photon"), (Colour::RED, "detected photon")];

/// One panel of a [`BodyScene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyView {
    /// The materials in a plane; [`View::Rz`] is no plane.
    Slice(View),
    /// A ray-traced view from outside.
    Shaded,
}

impl std::str::FromStr for BodyView {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        if name.trim().eq_ignore_ascii_case("3d") {
            return Ok(Self::Shaded);
        }
        name.parse().map(Self::Slice).map_err(|_| "the views are xy, rz, zx and zy, and 3d")
    }
}

/// What a picture of a GDML world or a mesh scene shows.
///
/// ```
/// use navray_draw::picture::{BodyScene, BodyView};
///
/// let tank = navray_optics::builtin::tank().into();
/// let mut scene = BodyScene::new(&tank);
/// (scene.views, scene.scale) = (vec![BodyView::Shaded], 0.25);
/// assert!(scene.draw(&navray_device::Device::cpu(1)?)?.png().starts_with(b"\x89PNG"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BodyScene<'a> {
    /// The geometry.
    pub geometry: &'a PhotonGeometry,
    /// The panels from left to right; by default xy, zx and the shaded view.
    pub views: Vec<BodyView>,
    /// By default, all that the top volume holds. The shaded view is cut off at its walls.
    pub window: Window,
    /// The point that slices and the cut-away go through, in mm. By default each coordinate is 0 if
    /// that is in the window, and otherwise the window's middle.
    pub at: Option<Vector3<f64>>,
    /// The azimuth about z and the elevation that the shaded view is seen from, in radians.
    pub from: [f64; 2],
    /// Whether the shaded view lacks the quarter that faces the viewer, as by default.
    pub cut_away: bool,
    /// The volumes and materials that are clear in the shaded view, besides those with daughters.
    pub see_through: Vec<String>,
    /// None by default.
    pub paths: Vec<PhotonPath>,
    /// Points to put a ring around; none by default.
    pub marks: Vec<Vector3<f64>>,
    /// The pixels for each point of the SVG; 2 by default.
    pub scale: f64,
    /// The geometry's name by default.
    pub title: String,
    /// A line below the title; none by default.
    pub caption: String,
}

/// The pixels of a panel, before the legend has fixed its place.
struct Panel {
    size: [f64; 2],
    raster: Raster,
    kind: Kind,
}

enum Kind {
    Slice(View),
    Shaded(Camera),
}

impl<'a> BodyScene<'a> {
    /// The whole of a geometry.
    pub fn new(geometry: &'a PhotonGeometry) -> Self {
        Self {
            geometry,
            views: vec![BodyView::Slice(View::Xy), BodyView::Slice(View::Zx), BodyView::Shaded],
            window: Window::default(),
            at: None,
            from: [-0.9, 0.45],
            cut_away: true,
            see_through: Vec::new(),
            paths: Vec::new(),
            marks: Vec::new(),
            scale: 2.0,
            title: geometry.name().into(),
            caption: String::new(),
        }
    }

    /// Traces the picture's rays on `device`.
    pub fn draw(&self, device: &Device) -> Result<Picture, PictureError> {
        self.check()?;
        let window = self.bounds()?;
        let at = self.at.unwrap_or_else(|| {
            let has_zero = |axis: usize| window.low[axis] < 0.0 && window.high[axis] > 0.0;
            Vector3::from_fn(|axis, _| if has_zero(axis) { 0.0 } else { window.centre()[axis] })
        });
        let stage =
            Stage::new(self.geometry, device, window.reach().max(at.amax()), &self.see_through)?;
        let mut seen = BTreeSet::new();
        let panels = self.views.iter().map(|&view| self.panel(view, &stage, window, at, &mut seen));
        let panels = panels.collect::<Result<Vec<_>, _>>()?;

        let width = panels.iter().map(|panel| panel.margin() + panel.size[0] + RIGHT).sum();
        let mut canvas = Canvas::default();
        let others = format!("and {} more", seen.len().saturating_sub(LEGEND));
        let legend = self.legend(&stage, &seen, &others);
        let top = plot::heading(&mut canvas, width, [&self.title, &self.caption], &legend) + 22.0;
        let height = panels.iter().map(|panel| panel.size[1]).fold(0.0, f64::max);
        let mut left = 0.0;
        for panel in panels {
            let corner = Point::new(left + panel.margin(), top.round());
            left = corner.x + panel.size[0] + RIGHT;
            self.place(panel, corner, window, at, &mut canvas);
        }
        let title = if self.title.is_empty() { self.geometry.name() } else { &self.title };
        Picture::new([width, top + height + BELOW], title, canvas).with_scale(self.scale)
    }

    fn check(&self) -> Result<(), PictureError> {
        let mut numbers = self.at.iter().flatten().chain(&self.from);
        if !(1..=4).contains(&self.views.len()) {
            Err(PictureError::ViewCount(self.views.len()))
        } else if !(0.25..=8.0).contains(&self.scale) {
            Err(PictureError::Scale(self.scale))
        } else if let Some(&number) = numbers.find(|number| !(number.abs() <= 1e9)) {
            Err(PictureError::Viewpoint(number))
        } else {
            Ok(())
        }
    }

    fn bounds(&self) -> Result<Bounds, PictureError> {
        let whole = stage::subject(self.geometry)?;
        let mut bounds = whole.grown(0.02 * whole.size().amax());
        for (axis, range) in self.window.ranges()?[..3].iter().enumerate() {
            [bounds.low[axis], bounds.high[axis]] =
                range.unwrap_or([bounds.low[axis], bounds.high[axis]]);
        }
        Ok(bounds)
    }

    fn panel(
        &self,
        view: BodyView,
        stage: &Stage,
        window: Bounds,
        at: Vector3<f64>,
        seen: &mut BTreeSet<u32>,
    ) -> Result<Panel, PictureError> {
        let pixels = |size: [f64; 2]| size.map(|points| (points * self.scale).round() as usize);
        Ok(match view {
            BodyView::Slice(View::Rz) => return Err(PictureError::NoPlane),
            BodyView::Slice(view) => {
                // Both axes have one scale, unless that would make the frame a sliver.
                let [across, up] = view.coordinates().map(|axis| window.size()[axis]);
                let width = (HEIGHT * across / up).clamp(0.5 * HEIGHT, 1.6 * HEIGHT).round();
                let size = [width, (width * up / across).clamp(0.4 * HEIGHT, HEIGHT).round()];
                let raster = slice::draw(stage, view, window, at, pixels(size), seen)?;
                Panel { size, raster, kind: Kind::Slice(view) }
            }
            BodyView::Shaded => {
                let size = [1.2 * HEIGHT, HEIGHT + 40.0];
                let camera = Camera::new(self.from, window, self.cut_away.then_some(at), size)
                    .fitted(stage)?;
                let raster = camera.draw(stage, pixels(size), seen)?;
                Panel { size, raster, kind: Kind::Shaded(camera) }
            }
        })
    }

    fn legend<'s>(
        &self,
        stage: &'s Stage,
        seen: &BTreeSet<u32>,
        others: &'s str,
    ) -> Vec<(Key, &'s str)> {
        let patch = |colour| Key::Patch(Style::line(Colour::MUTED, 0.6).filled(colour));
        let materials = seen.iter().filter_map(|&material| stage.material(material));
        let mut legend: Vec<_> =
            materials.take(LEGEND).map(|(name, colour)| (patch(colour), name)).collect();
        legend.extend((seen.len() > LEGEND).then_some((Key::Dot(Colour::MUTED, 3.0), others)));
        for (detected, (colour, name)) in [false, true].into_iter().zip(FATES) {
            if self.paths.iter().any(|path| path.detected == detected) {
                legend.push((Key::Line(Style::line(colour, 2.0)), name));
            }
        }
        legend
    }

    fn place(
        &self,
        panel: Panel,
        corner: Point,
        window: Bounds,
        at: Vector3<f64>,
        canvas: &mut Canvas,
    ) {
        let corners = [corner, corner + Point::from(panel.size)];
        let mut inside = Canvas(vec![Item::Raster(corners, panel.raster)]);
        match panel.kind {
            Kind::Slice(view) => {
                let axes = view.coordinates().map(|axis| {
                    Axis::new(
                        format!("{} [mm]", COORDINATES[axis]),
                        [window.low[axis], window.high[axis]],
                    )
                });
                let mut plot = Plot::new(corner.into(), panel.size, axes);
                self.overlay(&mut inside, |point| plot.place(view.project(point)));
                if let Some(depth) = view.depth() {
                    let label = format!("{} = {} mm", COORDINATES[depth], at[depth] as f32)
                        .replace('-', "−");
                    canvas.text(
                        &label,
                        corner - Point::y() * 8.0,
                        Anchor::Start,
                        TEXT,
                        Colour::MUTED,
                    );
                }
                plot.inside = inside;
                plot.finish(canvas);
            }
            Kind::Shaded(camera) => {
                self.overlay(&mut inside, |point| corner + camera.place(point));
                canvas.0.push(Item::Clipped(corners, inside));
                camera.axes(Point::new(corner.x + 30.0, corners[1].y - 25.0), canvas);
            }
        }
    }

    /// Paths and marks lie on top of everything, whatever their depth.
    fn overlay(&self, canvas: &mut Canvas, place: impl Fn(Vector3<f64>) -> Point) {
        for (detected, (colour, _)) in [false, true].into_iter().zip(FATES) {
            let paths = || self.paths.iter().filter(|path| path.detected == detected);
            let lines = paths().map(|path| Line::open(path.points.iter().copied().map(&place)));
            canvas.lines(lines, Style::line(colour, 0.9).faded(if detected { 1.0 } else { 0.6 }));
            canvas.dots(
                paths().filter_map(|path| path.points.last().copied().map(&place)),
                colour,
                3.0,
            );
        }
        let rings = self.marks.iter().map(|&mark| Line::circle(place(mark), 9.0));
        canvas.lines(rings, Style::line(Colour::RED, 2.0));
    }
}

impl Panel {
    /// The margin on its left.
    fn margin(&self) -> f64 {
        if matches!(self.kind, Kind::Slice(_)) { LEFT } else { RIGHT }
    }
}
