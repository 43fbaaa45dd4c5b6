//! One surface of a detector.

use super::SurfaceMaterial;
use crate::host::shape::AnyShape;
use crate::kernel::kind::SurfaceKind;
use crate::kernel::shape::Frame;
use crate::kernel::transform::Transform;

/// One bounded part of a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mask {
    /// The part's outline.
    pub shape: AnyShape,
    /// For a portal, the volume behind this part, or `None` where the world ends.
    pub neighbour: Option<u32>,
}

impl Mask {
    /// A part of a portal, with the volume behind it.
    pub fn new(shape: impl Into<AnyShape>, neighbour: Option<u32>) -> Self {
        Self { shape: shape.into(), neighbour }
    }
}

/// A plane, a cylinder or a wire, cut to one or more masks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// What it is for.
    pub kind: SurfaceKind,
    /// Its frame in global coordinates, not in its volume's.
    pub transform: Transform,
    /// Its parts, which share one frame. Where they overlap, the first one counts.
    pub masks: Vec<Mask>,
    /// What a track crosses here.
    pub material: Option<SurfaceMaterial>,
    /// The experiment's own identifier, such as ACTS's geometry id.
    pub source: Option<u64>,
}

impl Surface {
    /// A surface of any kind, with no material.
    pub fn new(kind: SurfaceKind, transform: Transform, masks: Vec<Mask>) -> Self {
        Self { kind, transform, masks, material: None, source: None }
    }

    /// A surface that measures tracks.
    pub fn sensitive(transform: Transform, shape: impl Into<AnyShape>) -> Self {
        Self::new(SurfaceKind::Sensitive, transform, vec![Mask::new(shape, None)])
    }

    /// A surface that only carries material.
    pub fn passive(transform: Transform, shape: impl Into<AnyShape>) -> Self {
        Self::new(SurfaceKind::Passive, transform, vec![Mask::new(shape, None)])
    }

    /// A portal to one neighbour, or out of the world.
    pub fn portal(
        transform: Transform,
        shape: impl Into<AnyShape>,
        neighbour: Option<u32>,
    ) -> Self {
        Self::new(SurfaceKind::Portal, transform, vec![Mask::new(shape, neighbour)])
    }

    /// The same surface with this material.
    pub fn with_material(self, material: impl Into<SurfaceMaterial>) -> Self {
        Self { material: Some(material.into()), ..self }
    }

    /// The frame of the masks. Panics if there are none, which a [`Detector`](crate::Detector) rules out.
    pub fn frame(&self) -> Frame {
        self.masks[0].shape.frame()
    }
}
