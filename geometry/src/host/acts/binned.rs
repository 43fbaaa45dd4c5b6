//! A surface's material as ACTS describes it in any of its formats, and its place on a surface.

use navray_core::Real;
use navray_core::grid::{Binning, Bounds};

use crate::host::document::{Fault, moved};
use crate::host::material::Material;
use crate::host::model::{Slab, Surface, SurfaceMaterial};
use crate::kernel::shape::Frame;
use crate::kernel::transform::Transform;

pub const NOTHING: Slab = Slab { material: Material::VACUUM, thickness: 0.0 };

/// One of a surface's local coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    X,
    Y,
    Z,
    R,
    Phi,
    RPhi,
}

impl Direction {
    /// ACTS has called one direction `binPhi`, `AxisPhi` and `phi`.
    pub fn named(name: &str) -> Result<Self, Fault> {
        let bare = name.trim_start_matches("bin").trim_start_matches("Axis").to_lowercase();
        let all = [Self::X, Self::Y, Self::Z, Self::R, Self::Phi, Self::RPhi];
        let found = all.into_iter().find(|it| format!("{it:?}").to_lowercase() == bare);
        found.ok_or_else(|| Fault::new(format!("`{name}` is no local coordinate of a surface")))
    }
}

pub struct Axis {
    /// With none, it is the surface's coordinate that the other axis leaves.
    pub direction: Option<Direction>,
    pub binning: Binning,
}

/// Slabs over up to two axes, of which the first runs fastest.
pub struct BinnedSlabs {
    axes: Vec<Axis>,
    slabs: Vec<Slab>,
}

impl From<Slab> for BinnedSlabs {
    fn from(slab: Slab) -> Self {
        Self { axes: Vec::new(), slabs: vec![slab] }
    }
}

impl BinnedSlabs {
    pub fn new(axes: Vec<Axis>, slabs: Vec<Slab>) -> Result<Self, Fault> {
        if axes.len() > 2 {
            return Err(Fault::new(format!("a surface has 2 axes, but there are {}", axes.len())));
        }
        match bin_count(&axes) {
            bins if bins == slabs.len() => Ok(Self { axes, slabs }),
            bins => Err(Fault::new(format!(
                "the axes have {bins} bins, but there are {} slabs",
                slabs.len()
            ))),
        }
    }

    /// The material of `surface`, which has the `frame` in ACTS.
    pub fn on(
        &self,
        surface: &Surface,
        frame: &Transform,
    ) -> Result<Option<SurfaceMaterial>, Fault> {
        if self.slabs.iter().all(|&slab| slab == NOTHING) {
            return Ok(None);
        }
        let Some(shape) = surface.masks.first().map(|mask| mask.shape) else { return Ok(None) };
        let own = match shape.frame() {
            Frame::Cartesian => [Direction::X, Direction::Y],
            Frame::Polar => [Direction::R, Direction::Phi],
            Frame::Cylinder | Frame::ConcentricCylinder => [Direction::RPhi, Direction::Z],
            Frame::Line => {
                return Err(Fault::new("a slab cannot lie on a straw, whose material is a rod"));
            }
        };
        if let [slab] = self.slabs[..] {
            return Ok(Some(slab.into()));
        }

        let place_of = |axis: &Axis| match axis.direction {
            None => Ok(None),
            Some(Direction::Phi) if own[0] == Direction::RPhi => Ok(Some(0)),
            Some(direction) => {
                own.iter().position(|&it| it == direction).map(Some).ok_or_else(|| {
                    Fault::new(format!(
                        "a {} has the coordinates {own:?}, not {direction:?}",
                        shape.name()
                    ))
                })
            }
        };
        let places = self.axes.iter().map(place_of).collect::<Result<Vec<_>, _>>()?;
        if matches!(places[..], [Some(first), Some(second)] if first == second) {
            return Err(Fault::new("both axes are along one coordinate"));
        }
        let swapped = places.iter().enumerate().any(|(index, place)| *place == Some(1 - index));
        let mut axes = [self.axes.first(), self.axes.get(1)];
        let mut slabs = self.slabs.clone();
        if swapped {
            let length = self.axes[0].binning.bins() as usize;
            let columns =
                (0..length).flat_map(|column| self.slabs.iter().skip(column).step_by(length));
            slabs = columns.copied().collect();
            axes.reverse();
        }

        let one_bin = || Binning::regular(0.0, 1.0, 1, Bounds::Closed).map_err(Fault::new);
        let [mut first, mut second] =
            [axes[0], axes[1]].map(|axis| axis.map(|it| it.binning.clone()));
        if let (Some(radius), Some(axis)) = (shape.radius(), axes[0]) {
            let radians = if axis.direction == Some(Direction::Phi) { 1.0 } else { 1.0 / radius };
            first = Some(if shape.frame() == Frame::Cylinder {
                moved(&axis.binning, |value| value * radians * radius)?
            } else {
                let turn = Real::atan2(frame.x_axis.y, frame.x_axis.x);
                if turn.abs() > 1e-9
                    && axis.binning.bins() > 1
                    && axis.binning.bounds() != Bounds::Circular
                {
                    return Err(Fault::new(
                        "a cylinder turned about the z axis needs a closed axis of phi",
                    ));
                }
                moved(&axis.binning, |value| value * radians + turn)?
            });
        }
        if let (Frame::ConcentricCylinder, Some(axis)) = (shape.frame(), axes[1]) {
            second = Some(moved(&axis.binning, |z| z + frame.origin.z)?);
        }
        let axes = [first.map_or_else(one_bin, Ok)?, second.map_or_else(one_bin, Ok)?];
        Ok(Some(SurfaceMaterial::Map { axes, slabs }))
    }
}

pub fn bin_count(axes: &[Axis]) -> usize {
    axes.iter().fold(1, |bins, axis| bins.saturating_mul(axis.binning.bins() as usize))
}

/// An axis with equal cells over a `range`, or with these `edges`.
pub fn binning(
    range: Option<([f64; 2], u32)>,
    edges: Option<&[f64]>,
    bounds: Bounds,
) -> Result<Binning, Fault> {
    match (edges, range) {
        (Some(edges), _) => Binning::irregular(edges.to_vec(), bounds).map_err(Fault::new),
        (_, Some(([min, max], cells))) => {
            Binning::regular(min, max, cells, bounds).map_err(Fault::new)
        }
        _ => Err(Fault::new("an axis needs its edges, or its range and its number of bins")),
    }
}

/// ACTS's name for what an axis of a grid does beyond its ends.
pub fn bounds(name: &str) -> Result<Bounds, Fault> {
    match name.to_lowercase().as_str() {
        "open" => Ok(Bounds::Open),
        "bound" => Ok(Bounds::Closed),
        "closed" => Ok(Bounds::Circular),
        _ => Err(Fault::new(format!("the boundary `{name}` is none of: open, bound, closed"))),
    }
}

/// `base` with `finer` cells: in each of its own as in its first if they `repeat`, and otherwise
/// only where they are.
pub fn subdivided(base: &Binning, finer: &Binning, repeat: bool) -> Result<Binning, Fault> {
    const MAX_CELLS: u64 = 1 << 20;
    if u64::from(base.cells()) * u64::from(finer.cells()) > MAX_CELLS {
        return Err(Fault::new(format!("a subdivided axis may have at most {MAX_CELLS} bins")));
    }
    let [low, high] = finer.span();
    let mut edges = Vec::new();
    for (from, to) in (0..base.cells()).map(|cell| (base.edge(cell), base.edge(cell + 1))) {
        edges.push(from);
        if repeat || (from..to).contains(&low.midpoint(high)) {
            edges.extend((1..finer.cells()).map(|cell| from + finer.edge(cell) - low));
        }
    }
    edges.push(base.span()[1]);
    Binning::irregular(edges, base.bounds()).map_err(Fault::new)
}
