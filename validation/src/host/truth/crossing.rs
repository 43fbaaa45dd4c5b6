//! What a truth scan finds.

use navray_core::algebra::Vector3;
use navray_geometry::SurfaceKind;
use navray_navigation::Passage;

/// An exact track on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrueCrossing {
    /// The surface's index.
    pub surface: u32,
    /// The mask's place in the surface.
    pub mask: u32,
    /// The index of the surface's volume.
    pub volume: u32,
    /// What the surface is for.
    pub kind: SurfaceKind,
    /// At a portal, whether the track leaves or enters that volume.
    pub passage: Passage,
    /// The volume that a portal's mask names as being behind it.
    pub neighbour: Option<u32>,
    /// From the start, in mm.
    pub path: f64,
    /// Global, in mm.
    pub position: Vector3<f64>,
    /// A unit vector.
    pub direction: Vector3<f64>,
    /// The cosine of the angle of incidence, or for a wire the sine of the angle to it. Moving the
    /// track by d moves the crossing by about d over this.
    pub steepness: f64,
}

impl TrueCrossing {
    /// Whether the track leaves the world here.
    pub fn is_exit(&self) -> bool {
        self.passage == Passage::Leaving && self.neighbour.is_none()
    }
}
