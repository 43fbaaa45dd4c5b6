//! What can be wrong with a detector.

use std::fmt;

use navray_core::grid::BinningError;
use navray_device::DeviceError;

/// A detector that cannot be built or sent to a device. It prints as `place: fault`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub struct GeometryError {
    /// The volume at fault, if one is.
    pub volume: Option<usize>,
    /// The surface at fault, by its place in that volume, if one is.
    pub surface: Option<usize>,
    /// What is wrong.
    pub fault: GeometryFault,
}

/// The cause of a [`GeometryError`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum GeometryFault {
    #[error("a detector needs at least one volume")]
    NoVolumes,
    #[error("a detector holds at most {limit} {what}, but this one has {count}")]
    TooMany { what: &'static str, count: usize, limit: usize },
    #[error("a surface needs at least one mask")]
    NoMasks,
    #[error(
        "the masks of one surface must lie on one plane, cylinder or wire, but these are {0} and {1}"
    )]
    MixedMasks(String, String),
    #[error("{shape}: {rule}")]
    BadShape { shape: String, rule: &'static str },
    #[error("a transform must be finite, and its axes orthonormal")]
    BadTransform,
    #[error(
        "a concentric cylinder's transform must be the identity; use a cylinder to move or tilt it"
    )]
    MovedConcentricCylinder,
    #[error("a portal must be a plane or a cylinder, but this is a {0}")]
    WirePortal(&'static str),
    #[error("portal leads to volume {target}, but there are only {count} volumes")]
    DanglingPortal { target: u32, count: usize },
    #[error("portal leads back into its own volume")]
    PortalToItself,
    #[error("only a portal can lead to another volume, but this surface leads to volume {0}")]
    NotAPortal(u32),
    #[error("the portals do not close the volume: {0}")]
    NotClosed(&'static str),
    #[error(
        "this volume overlaps volume {0}; volumes must lie side by side, not inside one another"
    )]
    Overlap(u32),
    #[error("{0}")]
    BadLayout(&'static str),
    #[error("material must have a finite thickness that is not negative, but this has {0} mm")]
    BadThickness(f64),
    #[error(
        "rods belong on wires, and slabs and maps on planes and cylinders, but this surface is a {0}"
    )]
    MisplacedMaterial(&'static str),
    #[error("a grid with {bins} bins has content for {entries}")]
    BinCount { bins: u64, entries: usize },
    #[error("a stored grid lists surface {surface}, but the volume has only {count} surfaces")]
    DanglingGridEntry { surface: u32, count: usize },
    #[error("the kernel's layout lacks the shape `{0}`, or has another shape of that name")]
    ShapeNotInLayout(&'static str),
    #[error("this volume is no tube around the z axis, and the kernel's layout allows only those")]
    FormNotInLayout,
    #[error("there is no surface {surface}: the detector has {count}")]
    NoSuchSurface { surface: u32, count: u32 },
    #[error("an alignment cannot move a portal")]
    MovedPortal,
    #[error("the alignment was made from another detector than the one on the device")]
    OtherDetector,
    #[error(transparent)]
    Binning(#[from] BinningError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

impl GeometryFault {
    pub(crate) fn at(self, volume: usize, surface: Option<usize>) -> GeometryError {
        GeometryError { volume: Some(volume), surface, fault: self }
    }
}

impl<Fault: Into<GeometryFault>> From<Fault> for GeometryError {
    fn from(fault: Fault) -> Self {
        Self { volume: None, surface: None, fault: fault.into() }
    }
}

impl fmt::Display for GeometryError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.volume, self.surface) {
            (Some(volume), Some(surface)) => {
                write!(out, "volumes[{volume}].surfaces[{surface}]: ")?
            }
            (Some(volume), None) => write!(out, "volumes[{volume}]: ")?,
            _ => {}
        }
        self.fault.fmt(out)
    }
}
