//! A tree of volumes on the host, as GDML describes one.

pub(crate) mod check;
pub(crate) mod properties;

use std::sync::Arc;

use navray_geometry::Transform;
use navray_geometry::material::Material;

use self::properties::Properties;
use crate::host::solid::Solid;

/// Volumes within volumes, with their materials and optical surfaces. Links are indices into its
/// lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct World {
    /// What messages call it.
    pub name: String,
    /// The materials.
    pub substances: Vec<Substance>,
    /// The optical surfaces.
    pub surfaces: Vec<OpticalSurface>,
    /// The logical volumes, each of which may be placed many times.
    pub volumes: Vec<LogicalVolume>,
    /// The surfaces between pairs of placements.
    pub borders: Vec<Border>,
    /// The volume that holds all others.
    pub top: usize,
    /// What its reader accepted, but a user should know of.
    pub warnings: Vec<String>,
}

/// A material with its optical properties.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Substance {
    /// Its name.
    pub name: String,
    /// What a charged particle sees.
    pub bulk: Material,
    /// In kelvin.
    pub temperature: f64,
    /// `RINDEX`, `ABSLENGTH` and the like.
    pub properties: Properties,
}

impl Substance {
    /// A material at 293.15 K with no optical properties.
    pub fn new(name: impl Into<String>, bulk: Material) -> Self {
        Self { name: name.into(), bulk, temperature: 293.15, properties: Properties::default() }
    }
}

/// An optical surface, in Geant4's terms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpticalSurface {
    /// Its name.
    pub name: String,
    /// `glisur`, `unified` or another of Geant4's models.
    pub model: String,
    /// `polished`, `groundbackpainted` or another of Geant4's finishes.
    pub finish: String,
    /// `dielectric_metal`, `dielectric_dielectric` or another of Geant4's types.
    pub kind: String,
    /// The polish in the glisur model, and otherwise sigma alpha.
    pub value: f64,
    /// `REFLECTIVITY`, `EFFICIENCY` and the like.
    pub properties: Properties,
    /// Whether, as a skin, it comes before the skin of the volume that light leaves. In Geant4 only
    /// a daughter's does.
    pub prevails: bool,
}

impl OpticalSurface {
    /// A polished glisur surface between dielectrics, with no properties.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            model: "glisur".into(),
            finish: "polished".into(),
            kind: "dielectric_dielectric".into(),
            value: 1.0,
            prevails: false,
            properties: Properties::default(),
        }
    }

    /// Whether it has an `EFFICIENCY` above 0 anywhere.
    pub fn detects(&self) -> bool {
        self.properties
            .get("EFFICIENCY")
            .is_some_and(|found| found.values().any(|value| value > 0.0))
    }
}

/// A solid that is filled with a material and with other volumes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogicalVolume {
    /// Its name.
    pub name: String,
    /// Its shape. Volumes that share one allocation share it on the device too.
    pub solid: Arc<Solid>,
    /// What messages call its shape.
    pub solid_name: String,
    /// Its material.
    pub substance: usize,
    /// The surface that wraps it.
    pub skin: Option<usize>,
    /// The volumes within it.
    pub daughters: Vec<Placement>,
    /// Its tags.
    pub auxiliary: Vec<Auxiliary>,
}

impl LogicalVolume {
    /// A bare, empty volume.
    pub fn new(name: impl Into<String>, solid: impl Into<Arc<Solid>>, substance: usize) -> Self {
        let name = name.into();
        Self {
            solid_name: name.clone(),
            name,
            solid: solid.into(),
            substance,
            skin: None,
            daughters: Vec::new(),
            auxiliary: Vec::new(),
        }
    }
}

/// A volume within another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// Its name.
    pub name: String,
    /// Its copy number.
    pub copy: i32,
    /// The volume that is placed.
    pub volume: usize,
    /// Its frame within its mother's; left-handed if it is reflected.
    pub frame: Transform,
}

impl Placement {
    /// Copy 0 of `volume`.
    pub fn new(name: impl Into<String>, volume: usize, frame: Transform) -> Self {
        Self { name: name.into(), copy: 0, volume, frame }
    }
}

/// Names a placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PlacementId {
    /// That of the top volume.
    Top,
    /// One of a volume's daughters.
    Daughter {
        /// The volume.
        mother: usize,
        /// The place in its list of daughters.
        index: usize,
    },
}

/// A surface that is met on the way from one placement into another, and not on the way back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Border {
    /// The placement that is left.
    pub from: PlacementId,
    /// The placement that is entered.
    pub to: PlacementId,
    /// The surface.
    pub surface: usize,
}

/// A tag on a volume, such as `SensDet`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Auxiliary {
    /// GDML's `auxtype`.
    pub kind: String,
    /// GDML's `auxvalue`.
    pub value: String,
    /// GDML's `auxunit`, or empty.
    pub unit: String,
    /// The tags within it.
    pub children: Vec<Auxiliary>,
}

/// The frame `inner`, which is given within `outer`, in the frame that `outer` is given in.
pub fn frame_within(outer: &Transform, inner: &Transform) -> Transform {
    Transform {
        origin: outer.to_global(inner.origin),
        x_axis: outer.vector_to_global(inner.x_axis),
        y_axis: outer.vector_to_global(inner.y_axis),
        z_axis: outer.vector_to_global(inner.z_axis),
    }
}
