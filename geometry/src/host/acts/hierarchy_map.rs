//! The material map that `MaterialMapJsonConverter` writes: `Surfaces` and `Volumes`, by geometry id.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::entry::{Content, Entry};
use super::material::{Parameters, SurfaceMaterial};
use super::schema::IdParts;
use crate::host::document::{Fault, each};

#[derive(Deserialize)]
pub struct Document {
    #[serde(rename = "Surfaces")]
    surfaces: Map<SurfaceMaterial>,
    #[serde(rename = "Volumes")]
    volumes: Option<Map<VolumeMaterial>>,
}

#[derive(Deserialize)]
struct Map<T> {
    #[serde(rename = "acts-geometry-hierarchy-map")]
    _header: IgnoredAny,
    entries: Vec<Keyed<T>>,
}

#[derive(Deserialize)]
struct Keyed<T> {
    value: Option<Value<T>>,
    #[serde(flatten)]
    id: IdParts,
}

#[derive(Deserialize)]
struct Value<T> {
    material: Option<T>,
}

#[derive(Deserialize)]
struct VolumeMaterial {
    #[serde(rename = "type")]
    form: String,
    #[serde(rename = "mapMaterial")]
    is_mapped: Option<bool>,
    #[serde(default)]
    data: Vec<Parameters>,
}

impl Document {
    pub fn entries(&self) -> Result<Vec<Entry>, Fault> {
        let mut entries = self
            .surfaces
            .entries("Surfaces.entries", |material| Ok(material.read()?.map(Content::Surface)))?;
        if let Some(volumes) = &self.volumes {
            entries.extend(volumes.entries("Volumes.entries", VolumeMaterial::read)?);
        }
        Ok(entries)
    }
}

impl<T> Map<T> {
    fn entries(
        &self,
        key: &str,
        read: impl Fn(&T) -> Result<Option<Content>, Fault>,
    ) -> Result<Vec<Entry>, Fault> {
        let entries = each(key, &self.entries, |place, Keyed { value, id }| {
            let material = value.as_ref().and_then(|value| value.material.as_ref());
            let content =
                material.map_or(Ok(None), &read).map_err(|it| it.under("value.material"))?;
            Ok(content.map(|content| Entry {
                place: format!("{key}[{place}]"),
                id: id.packed(),
                content,
            }))
        })?;
        Ok(entries.into_iter().flatten().collect())
    }
}

impl VolumeMaterial {
    fn read(&self) -> Result<Option<Content>, Fault> {
        match (self.form.as_str(), &self.data[..]) {
            _ if self.is_mapped == Some(false) => Ok(None),
            ("proto", _) => Ok(None),
            ("homogeneous", [material]) => Ok(Some(Content::Volume(material.read()?))),
            (form, _) => Err(Fault::new(format!(
                "a volume's material must be homogeneous, with one entry of data, but this is `{form}`"
            ))),
        }
    }
}
