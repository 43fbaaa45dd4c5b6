//! The geometry document, key for key. Keys that only ACTS's navigation needs are not read.

use navray_core::algebra::Vector3;
use serde::Deserialize;

use super::material::SurfaceMaterial;

#[derive(Deserialize)]
pub struct Geometry {
    #[serde(rename = "acts-geometry-volumes")]
    pub header: Header,
    pub surfaces: Vec<Surface>,
    pub portals: Vec<Portal>,
    pub volumes: Vec<Volume>,
}

#[derive(Deserialize)]
pub struct Header {
    #[serde(rename = "format-version")]
    pub version: u32,
}

#[derive(Deserialize)]
pub struct Surface {
    pub surface_id: u64,
    #[serde(rename = "type")]
    pub form: String,
    pub sensitive: bool,
    pub geo_id: Option<Id>,
    pub transform: Transform,
    pub bounds: Bounds,
    pub material: Option<SurfaceMaterial>,
}

#[derive(Deserialize)]
pub struct Bounds {
    #[serde(rename = "type")]
    pub form: String,
    #[serde(default)]
    pub values: Vec<f64>,
}

#[derive(Deserialize)]
pub struct Portal {
    pub surface_id: u64,
    pub portal_id: u64,
    pub along_normal: Option<Link>,
    pub opposite_normal: Option<Link>,
}

/// What lies on one side of a portal: one volume, or a list of links for its parts.
#[derive(Deserialize)]
pub struct Link {
    pub surface_id: u64,
    pub target_volume_id: Option<u64>,
    /// A grid keeps the links that it was made from.
    #[serde(default, alias = "artifact_links")]
    pub children: Vec<Link>,
}

#[derive(Deserialize)]
pub struct Volume {
    pub volume_id: u64,
    #[serde(default)]
    pub name: String,
    pub geometry_id: Option<Id>,
    pub transform: Transform,
    pub portal_ids: Vec<u64>,
    pub surface_id: Vec<u64>,
}

#[derive(Deserialize)]
pub struct Transform {
    translation: Option<[f64; 3]>,
    /// By rows.
    rotation: Option<[f64; 9]>,
}

impl Transform {
    pub fn read(&self) -> crate::kernel::transform::Transform {
        let origin = self.translation.unwrap_or_default().into();
        let Some(matrix) = self.rotation else {
            return crate::kernel::transform::Transform::at(origin);
        };
        let [x_axis, y_axis, z_axis] =
            [0, 1, 2].map(|i| Vector3::new(matrix[i], matrix[3 + i], matrix[6 + i]));
        crate::kernel::transform::Transform { origin, x_axis, y_axis, z_axis }
    }
}

/// A geometry id, packed or in parts.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a geometry id: a number, or its parts, each within its range")]
pub enum Id {
    Packed(u64),
    Parts(IdParts),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct IdParts {
    volume: u8,
    #[serde(alias = "portal")]
    boundary: u8,
    layer: Bits<12>,
    #[serde(alias = "passive")]
    approach: u8,
    sensitive: Bits<20>,
    extra: u8,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "u64")]
struct Bits<const COUNT: u32>(u64);

impl<const COUNT: u32> TryFrom<u64> for Bits<COUNT> {
    type Error = String;

    fn try_from(value: u64) -> Result<Self, String> {
        if value >> COUNT == 0 {
            Ok(Self(value))
        } else {
            Err(format!("{value} needs over {COUNT} bits"))
        }
    }
}

impl Id {
    pub fn packed(&self) -> u64 {
        match self {
            Self::Packed(id) => *id,
            Self::Parts(parts) => parts.packed(),
        }
    }
}

impl IdParts {
    pub fn packed(&self) -> u64 {
        u64::from(self.volume) << 56
            | u64::from(self.boundary) << 48
            | self.layer.0 << 36
            | u64::from(self.approach) << 28
            | self.sensitive.0 << 8
            | u64::from(self.extra)
    }
}

/// A packed id as ACTS prints it.
pub fn id_text(id: u64) -> String {
    let parts = [
        ("vol", 56, 8),
        ("bnd", 48, 8),
        ("lay", 36, 12),
        ("apr", 28, 8),
        ("sen", 8, 20),
        ("ext", 0, 8),
    ];
    let parts = parts.map(|(name, shift, bits)| (name, id >> shift & ((1 << bits) - 1)));
    let parts = parts.iter().filter(|(_, value)| *value != 0);
    parts.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("|")
}
