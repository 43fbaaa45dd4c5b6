//! STL and OBJ files.

use navray_io::files::{FileError, Output};
use navray_solids::mesh::Mesh;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, FileError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut file = Output::create(&path)?;
    file.append(bytes.as_ref())?;
    file.finish()?;
    Mesh::read(&path)
}

fn cuboid() -> Mesh {
    Mesh::cuboid([1.0, 2.0, 0.5]).unwrap()
}

fn binary_stl() -> Vec<u8> {
    let mut bytes = format!("{:79}\n", "solid but binary").into_bytes();
    bytes.extend(12_u32.to_le_bytes());
    for corners in (0..12).map(|triangle| cuboid().corners(triangle)) {
        bytes.extend([0; 12]);
        bytes.extend(corners.iter().flatten().flat_map(|&value| (value as f32).to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

/// As two solids without names.
fn text_stl() -> String {
    let facet = |triangle| {
        let corners =
            cuboid().corners(triangle).map(|at| format!("vertex {} {} {}\n", at.x, at.y, at.z));
        format!("facet normal 0 0 0\n outer loop\n{} endloop\nendfacet\n", corners.concat())
    };
    [0..5, 5..12]
        .map(|some| format!("solid\n{}endsolid\n", some.map(facet).collect::<String>()))
        .concat()
}

#[test]
fn every_kind_of_stl_gives_the_welded_mesh() {
    let utf16 =
        format!("\u{feff}{}", text_stl()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let shouted = text_stl().to_uppercase().replace('\n', "\r\n").into_bytes();
    let tabbed = text_stl().replace("solid", "solid a").replace(' ', "\t").replace('\n', "\r");
    for bytes in [binary_stl(), text_stl().into_bytes(), utf16, shouted, tabbed.into_bytes()] {
        assert_eq!(read("a.stl", &bytes).unwrap(), cuboid());
        assert_eq!(read("a.stl.gz", &bytes).unwrap(), cuboid());
    }
}

#[test]
fn obj_polygons_and_objects_become_one_mesh() {
    let pyramid = "mtllib absent.mtl\nv 0 0 0\nv 0 3 0\nv 3 3 0\nv 3 0 0 # base\nvn 0 0 1\no base\n\
        f 1//1 2//1 3//1 4//1\no walls\nusemtl glass\nv 1 1 2\nf 2 1 -1\nf 3 2 5\nf 4 3 5\nf 1 4 5\nl 1 2 3";
    let mesh = read("a.obj", pyramid).unwrap();
    assert_eq!((mesh.vertices().len(), mesh.triangles().len()), (5, 6));
    assert_eq!((mesh.flaws(), mesh.volume()), (vec![], 6.0));
}

#[test]
fn faulty_files_are_refused_with_their_place() {
    let dart = "v 0 0 0\nv 1 0.2 0\nv 2 0 0\nv 1 3 0\n";
    for (bytes, expected) in [
        (binary_stl()[..600].to_vec(), "it would have 684 bytes, not 600"),
        (text_stl().replace("endsolid\n", "").into_bytes(), "facet 5: "),
        (text_stl().trim_end_matches("endsolid\n").into(), "facet 12: "),
        (b"v 0 0 0\n\nv 1 x 0\n".to_vec(), "line 3: "),
        (format!("{dart}f 1 2 9").into_bytes(), "out of bounds"),
        (format!("{dart}f 1 2 -9").into_bytes(), "a.mesh: "),
        (format!("{dart}f 1 2 3\nf 1 2").into_bytes(), "face 1: it has fewer than three"),
        (format!("{dart}f 1 2 3 4").into_bytes(), "face 0: this polygon is not convex"),
        (format!("{dart}v nan 0 0\nf 1 2 5").into_bytes(), "[NaN, 0.0, 0.0] is not within"),
        (Vec::new(), "no triangles"),
    ] {
        let message = read("a.mesh", bytes).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
