//! The JSON documents, key for key. Keys that only detray needs are written and not read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Geometry,
    Homogeneous,
    Maps,
    Grids,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Geometry, Self::Homogeneous, Self::Maps, Self::Grids];

    pub fn tag(self) -> &'static str {
        match self {
            Self::Geometry => "geometry",
            Self::Homogeneous => "homogeneous_material",
            Self::Maps => "material_maps",
            Self::Grids => "surface_grids",
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "Data: Deserialize<'de>"))]
pub struct Document<Data> {
    pub header: Header,
    /// `null` in an empty file, but never left out.
    #[serde(deserialize_with = "Option::deserialize")]
    pub data: Option<Data>,
}

/// A document's data, with the counts for its header.
pub struct Counted<Data> {
    pub data: Option<Data>,
    pub counts: Vec<(&'static str, usize)>,
}

impl<Data: Serialize> Document<Data> {
    pub fn text(detector: &str, kind: Kind, content: Counted<Data>) -> (Kind, Vec<u8>) {
        let common = Common {
            version: concat!("navray - ", env!("CARGO_PKG_VERSION")).into(),
            detector: detector.into(),
            // Left empty, so that one detector always gives the same bytes.
            date: String::new(),
            tag: kind.tag().into(),
        };
        let header = Header { common, counts: content.counts.into_iter().collect() };
        let text = serde_json::to_vec_pretty(&Self { header, data: content.data });
        (kind, text.expect("documents are plain data"))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub common: Common,
    #[serde(flatten, skip_deserializing)]
    counts: BTreeMap<&'static str, usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Common {
    #[serde(skip_deserializing)]
    version: String,
    #[serde(default)]
    pub detector: String,
    #[serde(skip_deserializing)]
    date: String,
    pub tag: String,
}

#[derive(Serialize, Deserialize)]
pub struct Volumes<T> {
    pub volumes: Vec<T>,
}

#[derive(Serialize, Deserialize)]
pub struct Volume {
    #[serde(default)]
    pub name: String,
    pub index: Option<usize>,
    #[serde(rename = "type")]
    pub form: Option<u32>,
    pub transform: Transform,
    pub surfaces: Vec<Surface>,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub acc_links: Vec<Link>,
}

#[derive(Serialize, Deserialize)]
pub struct Surface {
    #[serde(skip_deserializing)]
    pub identifier: u64,
    #[serde(rename = "type")]
    pub kind: u32,
    pub source: Option<u64>,
    pub transform: Transform,
    #[serde(default)]
    pub masks: Vec<Mask>,
    /// In place of `masks` in older files.
    #[serde(skip_serializing)]
    pub mask: Option<Mask>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub material: Option<Link>,
    pub index_in_coll: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Transform {
    pub translation: [f64; 3],
    /// The local x, y and z axes in turn.
    pub rotation: [f64; 9],
}

#[derive(Serialize, Deserialize)]
pub struct Mask {
    pub shape: u32,
    pub volume_link: u32,
    pub boundaries: Vec<f64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Link {
    #[serde(rename = "type")]
    pub code: u32,
    #[serde(skip_deserializing)]
    pub index: usize,
}

/// Numbers links as detray stores their targets: from 0 for each type.
#[derive(Default)]
pub struct LinkCounter(BTreeMap<u32, usize>);

impl LinkCounter {
    pub fn next(&mut self, code: u32) -> Link {
        let index = self.count(code);
        self.0.insert(code, index + 1);
        Link { code, index }
    }

    pub fn count(&self, code: u32) -> usize {
        self.0.get(&code).copied().unwrap_or(0)
    }
}

// Every list here is optional, so a misspelt key would otherwise drop material in silence.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VolumeMaterial {
    pub volume_link: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub surface_material: Vec<Layer>,
    /// Older files have this list and the next in place of `surface_material`.
    #[serde(default, skip_serializing)]
    pub material_slabs: Vec<Layer>,
    #[serde(default, skip_serializing)]
    pub material_rods: Vec<Layer>,
}

#[derive(Serialize, Deserialize)]
pub struct Layer {
    #[serde(rename = "type")]
    pub code: u32,
    pub surface_idx: usize,
    pub thickness: f64,
    pub material: Material,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub index_in_coll: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Material {
    pub params: [f64; 7],
}

#[derive(Serialize, Deserialize)]
pub struct Grids<T> {
    pub grids: Vec<VolumeGrids<T>>,
}

#[derive(Serialize, Deserialize)]
pub struct VolumeGrids<T> {
    pub volume_link: usize,
    pub grid_data: Vec<Grid<T>>,
}

#[derive(Serialize, Deserialize)]
pub struct Grid<T> {
    pub owner_link: usize,
    pub grid_link: Link,
    pub axes: Vec<Axis>,
    pub bins: Vec<Bin<T>>,
}

#[derive(Serialize, Deserialize)]
pub struct Axis {
    #[serde(skip_deserializing)]
    pub label: usize,
    pub bounds: u32,
    pub binning: u32,
    pub bins: u32,
    pub edges: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Bin<T> {
    pub loc_index: Vec<u32>,
    pub content: Vec<T>,
}
