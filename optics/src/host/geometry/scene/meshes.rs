//! The meshes of a scene file.

use std::path::{Path, PathBuf};

use navray_io::npy::{self, Number};
use navray_solids::NONE;
use navray_solids::mesh::{Affine, Mesh, MeshError, Part, Sides};
use serde::Deserialize;

use super::entry::{Fault, ListOr};

/// Rows in the file itself, or the path of an npy array of them.
type Rows<Row> = ListOr<Row, PathBuf>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mesh")]
pub(crate) struct MeshEntry {
    name: Option<String>,
    file: Option<PathBuf>,
    vertices: Option<Rows<[f64; 3]>>,
    triangles: Option<Rows<[u32; 3]>>,
    codes: Rows<i64>,
    scale: Option<f64>,
    placements: Option<Rows<[[f64; 4]; 3]>>,
    #[serde(default)]
    sensor: bool,
}

impl MeshEntry {
    pub(crate) fn part(self, index: usize, folder: &Path) -> Result<Part, Fault> {
        let mesh = match (self.file, self.vertices, self.triangles) {
            (Some(file), None, None) => {
                Mesh::read(folder.join(file)).map_err(|cause| Fault::File("file", cause))?
            }
            (None, Some(vertices), Some(triangles)) => {
                let vertices = triples(folder, "vertices", vertices)?;
                Mesh::new(&vertices, &triples(folder, "triangles", triangles)?)
                    .map_err(in_arrays)?
            }
            _ => {
                return Err(Fault::Value(
                    "file",
                    "give either this, or both vertices and triangles".into(),
                ));
            }
        };
        let mesh = mesh
            .scaled(self.scale.unwrap_or(1.0))
            .map_err(|error| Fault::Value("scale", error.cause))?;

        let codes = match self.codes {
            ListOr::One(file) => array(folder, "codes", &file, &[3])?,
            ListOr::List(codes) => vec![codes.try_into().map_err(|codes| {
                Fault::Value(
                    "codes",
                    format!("{codes:?} is not an inner material, an outer one and a surface"),
                )
            })?],
        };
        let name = self.name.unwrap_or_else(|| format!("meshes[{index}]"));
        let sides: Vec<_> = codes.into_iter().map(sides).collect::<Result<_, _>>()?;
        let mut part = Part::new(name, mesh, Sides::new(0, 0)).with_sides(sides);
        part.sensor = self.sensor;

        let rows: Vec<[f64; 12]> = match self.placements {
            None => return Ok(part),
            Some(ListOr::One(file)) => array(folder, "placements", &file, &[3, 4])?,
            Some(ListOr::List(matrices)) => {
                matrices.into_iter().map(navray_core::bytemuck::cast).collect()
            }
        };
        Ok(part.placed(rows.into_iter().map(Affine::from_rows)))
    }
}

fn in_arrays(MeshError { place, cause, .. }: MeshError) -> Fault {
    let key = if place.starts_with("vertices") { "vertices" } else { "triangles" };
    match place[key.len()..].trim_matches(['[', ']']) {
        "" => Fault::Value(key, cause),
        row => Fault::Value(key, format!("row {row}: {cause}")),
    }
}

fn sides(codes: [i64; 3]) -> Result<Sides, Fault> {
    let index = |code| u32::try_from(code).ok().filter(|&index| index != NONE);
    let surface = if codes[2] == -1 { Some(NONE) } else { index(codes[2]) };
    match (index(codes[0]), index(codes[1]), surface) {
        (Some(inner), Some(outer), Some(surface)) => Ok(Sides { inner, outer, surface }),
        _ => Err(Fault::Value(
            "codes",
            format!("{codes:?} are not indices; only the surface may be -1"),
        )),
    }
}

fn triples<T: Number>(
    folder: &Path,
    key: &'static str,
    rows: Rows<[T; 3]>,
) -> Result<Vec<[T; 3]>, Fault> {
    match rows {
        ListOr::List(rows) => Ok(rows),
        ListOr::One(file) => array(folder, key, &file, &[3]),
    }
}

fn array<T: Number, const LEN: usize>(
    folder: &Path,
    key: &'static str,
    file: &Path,
    row_shape: &[usize],
) -> Result<Vec<[T; LEN]>, Fault> {
    npy::read_rows(folder.join(file), row_shape).map_err(|cause| Fault::File(key, cause))
}
