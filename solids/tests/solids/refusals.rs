//! Solids that make no sense are refused, with the cause.

use std::sync::Arc;

use navray_geometry::Transform;
use navray_solids::Solid;
use navray_solids::csg::SolidTable;
use navray_solids::solid::Part;

use crate::zoo::*;

fn refusal(solid: Solid) -> String {
    let error = solid.check().unwrap_err();
    assert_eq!(SolidTable::<f32>::default().add(&Arc::new(solid)), Err(error.clone()));
    error.to_string()
}

#[test]
#[rustfmt::skip]
fn each_message_gives_the_value_and_what_is_accepted() {
    let dented = [0, 0, 9, 0, 2, 2, 0, 9];
    let cases = [
        (cuboid(1.0, -2.0, 1.0), "box: a half length is -2, but must be positive"),
        (orb(f64::NAN), "sphere: the outer radius is NaN, but must be within ±1e15"),
        (tube(3.0, 2.0, 1.0, ALL), "tube: the inner radius is 3, but may be at most the outer one, 2"),
        (tube(1.0, 2.0, 1.0, angles(0.0, 0.0)), "tube: the width of phi is 0, but must be positive"),
        (polycone(&[0, 0, -1, 0, 0, 1], ALL), "polycone: a radius is -1, but must be 0 or more"),
        (polycone(&[1, 0, 1, 5, 1, 9], ALL), "polycone: its outline encloses no area"),
        (prism(points(&[0, 0, 4, 4, 4, 0, 0, 4])), "extrusion: its outline crosses itself on the edge from (0, 0) to (4, 4)"),
        (prism(points(&[0, 0, 4, 4])), "extrusion: it has 2 points, but needs 3 to 10000"),
        (hexahedron(dented, dented), "hexahedron: its section has a dent at (2, 2), but must be convex"),
        (Solid::Polyhedra { outline: points(&[0, 0, 1, 0, 0, 1]), sides: 0, phi: angles(0.0, 1.0) }, "polyhedra: it has 0 sides over 1 rad, but each must span less than pi"),
        (Solid::Union(vec![]), "union: it has no parts, but needs one or more"),
        (Solid::Union(vec![centred(orb(1.0)), centred(orb(0.0))]), "sphere: the outer radius is 0, but must be positive"),
    ];
    for (solid, message) in cases {
        assert_eq!(refusal(solid), message);
    }
}

#[test]
fn an_outline_may_not_cross_itself_at_a_corner() {
    let bow = prism(points(&[0, 0, 2, 2, 6, 6, 6, -2, 2, 2, 0, 4]));
    assert!(refusal(bow).contains("crosses itself"));
}

#[test]
fn a_mesh_must_be_closed() {
    let Solid::Tessellated { vertices, mut triangles } = ring_mesh() else { unreachable!() };
    triangles.pop();
    let open = Solid::Tessellated { vertices: vertices.clone(), triangles: triangles.clone() };
    assert!(refusal(open).contains("not closed"));
    triangles.push([0, 1, 32]);
    assert!(refusal(Solid::Tessellated { vertices, triangles }).contains("vertex 32"));
}

#[test]
fn a_solid_that_doubles_at_each_level_is_refused_at_once() {
    let doubled = (0..200).fold(orb(1.0), |solid, _| {
        Solid::Union(vec![Part { solid: Arc::new(solid), frame: Transform::identity() }; 2])
    });
    assert_eq!(doubled.bounds(), orb(1.0).bounds());
    assert!(refusal(doubled).contains("may have 1000000"));
}
