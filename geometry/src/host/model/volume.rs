//! One volume of a detector.

use navray_core::Jagged;
use navray_core::grid::Binning;

use super::{Surface, VolumeMaterial};
use crate::kernel::kind::SurfaceKind;
use crate::kernel::transform::Transform;

/// A region of space that its portals close, with the surfaces in it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// For people.
    pub name: String,
    /// The frame of its material map and stored grids. The portals alone say where the volume is.
    pub transform: Transform,
    /// Its portals and all else, in any order.
    pub surfaces: Vec<Surface>,
    /// What fills it.
    pub material: Option<VolumeMaterial>,
    /// The search grids that came with it from a file.
    pub stored_grids: Vec<StoredGrid>,
    /// The code for its form that came with it from a file. Navigation does not use it.
    pub stored_form: Option<u32>,
}

impl Volume {
    /// An empty volume, which still needs its portals.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The portals, each with its place in [`surfaces`](Self::surfaces).
    pub fn portals(&self) -> impl Iterator<Item = (usize, &Surface)> + Clone {
        self.surfaces.iter().enumerate().filter(|(_, surface)| surface.kind == SurfaceKind::Portal)
    }
}

/// A surface grid of a detray file, kept so that it can be written back. Such grids list too
/// little to navigate by, so navray builds its own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoredGrid {
    /// detray's code for the grid's coordinates.
    pub code: u32,
    /// The axes.
    pub axes: Vec<Binning>,
    /// Each bin's surfaces, by their places in the volume, with axis 0 running fastest.
    pub bins: Jagged<u32>,
}

impl StoredGrid {
    /// A grid from its parts.
    pub fn new(code: u32, axes: Vec<Binning>, bins: Jagged<u32>) -> Self {
        Self { code, axes, bins }
    }
}
