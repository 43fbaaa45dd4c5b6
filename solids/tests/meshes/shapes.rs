//! What is checked of meshes and parts.

use navray_core::algebra::Vector3;
use navray_solids::mesh::{Affine, Assembly, Flaw, Mesh, Part, Sides};

/// A cube whose triangles have been edited.
fn cube(edit: impl FnOnce(&mut Vec<[u32; 3]>)) -> Mesh {
    let cube = Mesh::cuboid([1.0; 3]).unwrap();
    let vertices: Vec<[f64; 3]> = cube.vertices().iter().map(|&vertex| vertex.into()).collect();
    let mut triangles = cube.triangles().to_vec();
    edit(&mut triangles);
    Mesh::new(&vertices, &triangles).unwrap()
}

#[test]
fn built_shapes_are_closed_and_face_out() {
    let (cuboid, ball) = (Mesh::cuboid([1.0, 2.0, 3.0]).unwrap(), Mesh::sphere(2.0, 40).unwrap());
    assert_eq!((cuboid.flaws(), ball.flaws()), (vec![], vec![]));
    assert_eq!(cuboid.volume(), 48.0);
    assert!((ball.volume() / (32.0 / 3.0 * std::f64::consts::PI) - 1.0).abs() < 5e-3);
}

#[test]
fn flaws_are_found() {
    assert_eq!(cube(|all| all.truncate(1)).flaws(), [Flaw::Open { edges: 3, triangle: 0 }]);
    assert_eq!(cube(|all| all[0].swap(0, 1)).flaws(), [Flaw::Miswound { edges: 3, triangle: 0 }]);
    assert_eq!(
        cube(|all| all.iter_mut().for_each(|one| one.swap(0, 1))).flaws(),
        [Flaw::InsideOut]
    );
}

#[test]
fn only_flaws_between_two_materials_are_warned_of() {
    let sheet = |name, inner| Part::new(name, cube(|all| all.truncate(2)), Sides::new(inner, 0));
    let assembly = Assembly::new(vec![sheet("mirror", 0), sheet("lid", 1)]).unwrap();
    assert_eq!(assembly.warnings(), ["mesh lid: it is open along 4 edges, first at triangle 0"]);
}

#[test]
fn faults_are_refused_with_their_place() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, f64::NAN, 0.0]];
    assert_eq!(
        Mesh::new(&corners, &[[0, 1, 3]]).unwrap_err().to_string(),
        "triangles[0]: vertex 3 is not among the 3"
    );
    assert_eq!(Mesh::new(&corners, &[[0, 1, 2]]).unwrap_err().place, "vertices[2]");
    assert_eq!(cube(|_| ()).scaled(0.0).unwrap_err().place, "scale");

    let part = Part::new("", cube(|_| ()), Sides::new(1, 0));
    let place = |part| Assembly::new(vec![part]).unwrap_err().place;
    assert_eq!(place(part.clone().with_sides([Sides::new(1, 0); 5])), "meshes[0].codes");
    let mut flat = Affine::at(Vector3::zeros());
    flat.matrix.m33 = 0.0;
    for bad in [flat, Affine::at(Vector3::repeat(f64::NAN)), Affine::at(Vector3::repeat(1e30))] {
        assert_eq!(place(part.clone().placed([bad])), "meshes[0].placements[0]");
    }
}
