//! STL and OBJ files.

use std::io::Cursor;
use std::path::Path;

use navray_core::algebra::{Vector3, cross, dot};
use navray_io::files::{self, FileError};

use super::shape::Mesh;

/// Corners, three to a triangle.
type Corners = Vec<[f64; 3]>;

const STL_HEADER_BYTES: usize = 84;
const STL_FACET_BYTES: usize = 50;

impl Mesh {
    /// Reads an STL file, binary or text, or an OBJ file; the content tells which. Coordinates are
    /// taken as mm, and stored normals are not used. All solids or objects become one mesh, with
    /// its triangles in the file's order. A polygon becomes a fan about its first corner.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let mut bytes = files::read(path)?;
        let size_if_binary =
            bytes.get(80..STL_HEADER_BYTES).and_then(|count| count.try_into().ok());
        let size_if_binary = size_if_binary
            .map(|count| STL_HEADER_BYTES + STL_FACET_BYTES * u32::from_le_bytes(count) as usize);
        let corners = if size_if_binary == Some(bytes.len()) {
            // Some programs begin a binary header with the word that marks text.
            bytes[0] = 0;
            stl_solid(path, &bytes, Vec::new())?
        } else {
            let (size, text) = (bytes.len(), files::decode(bytes));
            if text.contains('\0') {
                let expected = size_if_binary.unwrap_or(STL_HEADER_BYTES);
                let cause = format!(
                    "this is not text, and as binary STL it would have {expected} bytes, not {size}"
                );
                return Err(FileError::new(path, cause));
            }
            let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\t', " ");
            let first_word = text.split_whitespace().next().unwrap_or_default();
            if first_word.eq_ignore_ascii_case("solid") {
                stl_text(path, &text)?
            } else {
                obj(path, &text)?
            }
        };
        if corners.is_empty() {
            return Err(FileError::new(path, "it has no triangles, as STL or as OBJ"));
        }
        let indices: Vec<u32> = (0..corners.len() as u32).collect();
        Self::new(&corners, indices.as_chunks().0)
            .map_err(|error| FileError::new(path, &error.cause).with_source(error))
    }
}

/// The library reads only a file's first solid, and only in small letters.
fn stl_text(path: &Path, text: &str) -> Result<Corners, FileError> {
    let (mut corners, mut solid) = (Vec::new(), String::new());
    for line in text.to_ascii_lowercase().lines().map(str::trim).filter(|line| !line.is_empty()) {
        solid.extend([line, " \n"]);
        if line.starts_with("endsolid") {
            corners = stl_solid(path, std::mem::take(&mut solid).as_bytes(), corners)?;
        }
    }
    if solid.is_empty() { Ok(corners) } else { stl_solid(path, solid.as_bytes(), corners) }
}

/// Adds one solid's triangles to `corners`.
fn stl_solid(path: &Path, bytes: &[u8], mut corners: Corners) -> Result<Corners, FileError> {
    let fault = |corners: &Corners, cause| {
        FileError::at(path, format!("facet {}", corners.len() / 3), cause)
    };
    let mut input = Cursor::new(bytes);
    for facet in stl_io::create_stl_reader(&mut input).map_err(|cause| fault(&corners, cause))? {
        let facet = facet.map_err(|cause| fault(&corners, cause))?;
        corners.extend(facet.vertices.map(|vertex| vertex.0.map(f64::from)));
    }
    Ok(corners)
}

fn obj(path: &Path, text: &str) -> Result<Corners, FileError> {
    // Blanking all else keeps the lines' numbers, and makes one object of the file.
    let kept = text.lines().map(|line| {
        let line = line.split('#').next().unwrap_or_default();
        if matches!(line.split_whitespace().next(), Some("v" | "vt" | "vn" | "f")) {
            line
        } else {
            ""
        }
    });
    let text: String = kept.flat_map(|line| [line, "\n"]).chain(["\n"]).collect();
    let mut unread = text.as_bytes();
    let loaded = tobj::load_obj_buf(&mut unread, &Default::default(), |_| Ok(Default::default()));
    let (models, _) = loaded.map_err(|cause| match unread.len() {
        0 => FileError::new(path, cause),
        left => FileError::at(
            path,
            format!("line {}", text[..text.len() - left].lines().count()),
            cause,
        ),
    })?;

    let mut corners = Vec::new();
    for tobj::Model { mesh, .. } in &models {
        let positions = mesh.positions.as_chunks::<3>().0;
        let mut points = mesh.indices.iter().map(|&index| Vector3::from(positions[index as usize]));
        // The library lists no arities if all are 3.
        let all_three = vec![3; mesh.indices.len() / 3];
        let arities = if mesh.face_arities.is_empty() { &all_three } else { &mesh.face_arities };
        for (face, &arity) in arities.iter().enumerate() {
            let polygon: Vec<_> = points.by_ref().take(arity as usize).collect();
            let fan = fan(&polygon)
                .map_err(|cause| FileError::at(path, format!("face {face}"), cause))?;
            corners.extend(fan.into_iter().flatten().map(<[f64; 3]>::from));
        }
    }
    Ok(corners)
}

fn fan(polygon: &[Vector3<f64>]) -> Result<Vec<[Vector3<f64>; 3]>, &'static str> {
    if polygon.len() < 3 {
        return Err("it has fewer than three corners");
    }
    let fan: Vec<_> = polygon[1..].windows(2).map(|edge| [polygon[0], edge[0], edge[1]]).collect();
    let areas = fan.iter().map(|[a, b, c]| cross(b - a, c - a));
    let whole: Vector3<f64> = areas.clone().sum();
    // Corners along one edge are in line only to the digits that files have.
    if areas.into_iter().any(|area| dot(area, whole) < -1e-5 * dot(whole, whole)) {
        return Err("this polygon is not convex; export the mesh as triangles");
    }
    Ok(fan)
}
