//! A track on a surface.

use navray_core::{DeviceCopy, Real};
use navray_geometry::flat::Facet;

use crate::kernel::status::Status;
use crate::kernel::track::Track;

/// How a track meets a surface.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DeviceCopy)]
#[non_exhaustive]
pub enum Passage {
    /// Within its mask.
    Hit = 0,
    /// Outside its mask. No material is crossed.
    NearMiss = 1,
    /// It is a portal of the volume that the track leaves.
    Leaving = 2,
    /// It is a portal of the volume that the track enters.
    Entering = 3,
    /// It is a target that belongs to no detector.
    Target = 4,
    /// It is on the way between two surfaces of a route. Its material is crossed, but it gives no hit.
    Unlisted = 5,
}

impl Passage {
    /// Whether the surface's material acts. At a boundary only one of the two portals counts: that
    /// of the volume which the particle enters.
    #[inline(always)]
    pub fn has_material<R: Real>(self, track: &Track<R>) -> bool {
        match self {
            Self::Hit | Self::Unlisted => true,
            Self::Entering => !track.is_backward(),
            Self::Leaving => track.is_backward() && track.status() != Status::LeftWorld,
            Self::NearMiss | Self::Target => false,
        }
    }

    /// Whether it acts now, which it does not on a track that starts behind it.
    #[inline(always)]
    pub(crate) fn takes_material<R: Real>(self, track: &Track<R>) -> bool {
        self.has_material(track) && !track.past_start_material
    }

    /// The passage with this code.
    pub fn from_code(code: u32) -> Option<Self> {
        [Self::Hit, Self::NearMiss, Self::Leaving, Self::Entering, Self::Target, Self::Unlisted]
            .get(code as usize)
            .copied()
    }
}

/// A surface that a track is on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Crossing<R: Real> {
    /// The surface, by the mask that the track meets.
    pub facet: Facet<R>,
    /// How it meets it.
    pub passage: Passage,
}

impl<R: Real> Crossing<R> {
    /// A crossing from its parts.
    #[inline(always)]
    pub fn new(facet: Facet<R>, passage: Passage) -> Self {
        Self { facet, passage }
    }
}
