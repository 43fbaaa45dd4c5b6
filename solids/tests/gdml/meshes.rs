//! Tessellated solids with cracks are closed, and those with holes refused.

use navray_core::Random;
use navray_core::algebra::{Vector3, unit};
use navray_solids::csg::SolidTable;

use crate::{assert_has, refusal, world};

type Triangle = [Vector3<f64>; 3];

const HALF: Vector3<f64> = Vector3::new(45.3, 35.1, 25.7);

/// A box whose faces are grids, each with the number of cells a side that `cells` gives it.
fn gridded(cells: impl Fn(usize) -> u32) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    for face in 0..6 {
        let (axis, side, count) = (face / 2, if face % 2 == 0 { 1.0 } else { -1.0 }, cells(face));
        let corner = |i: u32, j: u32| {
            let [u, v] = [i, j].map(|step| 2.0 * f64::from(step) / f64::from(count) - 1.0);
            let mut point = Vector3::zeros();
            (point[axis], point[(axis + 1) % 3], point[(axis + 2) % 3]) = (side, u * side, v);
            point.component_mul(&HALF)
        };
        for (i, j) in (0..count * count).map(|cell| (cell / count, cell % count)) {
            triangles.push([corner(i, j), corner(i + 1, j), corner(i + 1, j + 1)]);
            triangles.push([corner(i, j), corner(i + 1, j + 1), corner(i, j + 1)]);
        }
    }
    triangles
}

/// The defines and the solid `s`.
fn written(triangles: &[Triangle]) -> [String; 2] {
    let position = |(n, at): (usize, &Vector3<f64>)| {
        format!("<position name='v{n}' x='{}' y='{}' z='{}'/>", at.x, at.y, at.z)
    };
    let facet = |n| {
        format!(
            "<triangular vertex1='v{}' vertex2='v{}' vertex3='v{}'/>",
            3 * n,
            3 * n + 1,
            3 * n + 2
        )
    };
    let facets: String = (0..triangles.len()).map(facet).collect();
    let defines = triangles.iter().flatten().enumerate().map(position).collect();
    [defines, format!("<tessellated name='s'>{facets}</tessellated>")]
}

/// Asserts that rays to the corners and edges leave where they leave the box. Gives the warnings.
fn assert_is_box(triangles: &[Triangle], tolerance: f64) -> String {
    let [defines, solids] = written(triangles);
    let world = world([&defines, "", &solids, "", "<solidref ref='s'/>"]);
    let mut table = SolidTable::<f64>::default();
    let mesh = table.add(&world.volumes[world.top].solid).unwrap();
    let start = Vector3::new(1.0, 2.0, 3.0);
    for &[a, b, c] in triangles {
        for target in [a, (a + b) / 2.0, (b + c) / 2.0, (a + b + c) / 3.0] {
            let direction = unit(target - start);
            let way = table.view().distance::<true>(mesh, start, direction, true, 1e9);
            assert!((start + direction * way - target).amax() < tolerance, "{target:?}: {way}");
        }
    }
    world.warnings.concat()
}

#[test]
fn t_joints_are_closed() {
    assert_eq!(assert_is_box(&gridded(|face| [1, 2, 3, 5, 7, 4][face]), 1e-9), "");
}

#[test]
fn corners_that_differ_in_their_last_digits_are_joined() {
    for (error, warning) in [(2e-16, ""), (1e-12, ""), (6e-8, "cracks"), (1e-6, "cracks")] {
        let (mut triangles, mut random) = (gridded(|face| 1 + face as u32), Random::new(1, 0, 0));
        for coordinate in triangles.iter_mut().flatten().flatten() {
            *coordinate *= 1.0 + error * (2.0 * random.uniform_pair::<f64>()[0] - 1.0);
        }
        let warnings = assert_is_box(&triangles, 1e-9 + 1e3 * error);
        assert!(
            warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{warnings}"
        );
    }
}

#[test]
fn facets_that_face_inwards_are_turned() {
    let mut triangles = gridded(|face| 2 + face as u32 % 2);
    triangles.iter_mut().step_by(5).for_each(|triangle| triangle.swap(0, 1));
    assert_has(&assert_is_box(&triangles, 1e-9), "face the wrong way");
}

#[test]
fn a_hole_is_refused() {
    let [defines, solids] = written(&gridded(|face| 1 + face as u32)[1..]);
    assert_has(&refusal([&defines, "", &solids, "", ""]), "it is not closed");
}
