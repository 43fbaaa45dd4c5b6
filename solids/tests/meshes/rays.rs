//! Rays against triangles and assemblies.

use navray_core::algebra::{Matrix3, Vector3, cast, cross, dot, norm, unit};
use navray_core::{Random, Real};
use navray_device::Device;
use navray_solids::mesh::{Affine, Assembly, Mesh, Part, Sides, Workspace};
use navray_solids::triangle::Ray;

fn in_cube(random: &mut Random) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * random.uniform_pair::<f64>()[0] - 1.0)
}

/// A corner, a point on an edge or a point within one of these triangles.
fn target(triangles: &[[Vector3<f64>; 3]], random: &mut Random) -> Vector3<f64> {
    let [which, kind, ..] = random.words();
    let [a, b, c] = triangles[which as usize % triangles.len()];
    let [v, w] = random.uniform_pair::<f64>();
    [a, a + (b - a) * v, a + (b - a) * v + (c - b) * (v * w)][kind as usize % 3]
}

fn all_corners(mesh: &Mesh) -> Vec<[Vector3<f64>; 3]> {
    (0..mesh.triangles().len()).map(|triangle| mesh.corners(triangle)).collect()
}

fn lines_enter_once_and_leave_once<R: Real>() {
    let mut random = Random::new(2, 0, 0);
    for mesh in [Mesh::cuboid([1.0; 3]).unwrap(), Mesh::sphere(1.0, 6).unwrap()] {
        let triangles = all_corners(&mesh);
        for line in 0..3000 {
            // From the centre, ties on the cube's edges and diagonals are exact.
            let origin = in_cube(&mut random) * [0.0, 0.5][line % 2];
            let ray = Ray::<R>::new(cast(origin), cast(target(&triangles, &mut random) - origin));
            let hits = triangles.iter().map(|corners| ray.hit(corners.map(cast)));
            let mut hits: Vec<_> = hits.filter(|hit| hit.distance.is_finite()).collect();
            hits.sort_by_key(|hit| hit.entering);
            let [out, back] = hits[..] else { panic!("line {line}: {hits:?}") };
            assert!(!out.entering && back.entering && back.distance < R::ZERO);
            assert!((out.distance - R::ONE).abs() < R::of(32.0) * R::EPSILON);
        }
    }
}

#[test]
fn a_line_through_an_edge_or_a_corner_crosses_once() {
    lines_enter_once_and_leave_once::<f32>();
    lines_enter_once_and_leave_once::<f64>();
}

/// Stretched, sheared and mirrored copies that overlap, within a wall that is far larger.
fn heap(centre: Vector3<f64>, random: &mut Random) -> Assembly {
    let mut place = || Affine {
        matrix: Matrix3::from_columns(&[(); 3].map(|()| in_cube(random))),
        origin: centre + in_cube(random) * 30.0,
    };
    let part = |mesh: Result<Mesh, _>| Part::new("", mesh.unwrap(), Sides::new(1, 0));
    let parts = vec![
        part(Mesh::sphere(9.0, 9)).placed([(); 8].map(|()| place())),
        part(Mesh::cuboid([20.0, 5.0, 1e-4])).placed([(); 8].map(|()| place())),
        part(Mesh::sphere(900.0, 8)).placed([Affine::at(centre)]),
    ];
    Assembly::new(parts).unwrap()
}

#[test]
fn the_search_finds_what_brute_force_finds() {
    let (mut random, mut grazes) = (Random::new(3, 0, 0), 0);
    for centre in [Vector3::zeros(), Vector3::new(3e4, -2e4, 1e4)] {
        let assembly = heap(centre, &mut random);
        let (mut triangles, mut owners) = (Vec::new(), Vec::new());
        for (instance, (part, copy)) in assembly.instances().enumerate() {
            let frame = part.placements[copy];
            let placed =
                all_corners(&part.mesh).into_iter().map(|own| own.map(|at| frame.apply(at)));
            triangles.extend(placed);
            owners.resize(triangles.len(), (instance as u32, frame.apply(Vector3::zeros())));
        }
        let (device, mut workspace) =
            (assembly.upload(&Device::cpu(1).unwrap()).unwrap(), Workspace::new());
        for ray in 0..3000 {
            let origin = centre + in_cube(&mut random) * [30.0, 400.0, 1e5][ray % 3];
            // In `f32`, the ray passes its target as closely as the search can resolve.
            let direction = cast::<_, f32>(unit(target(&triangles, &mut random) - origin));
            let exact = Ray::new(origin, cast(direction));
            let distances =
                triangles.iter().map(|&corners| exact.hit(corners).distance).enumerate();
            let mut ahead: Vec<_> = distances.filter(|&(_, distance)| distance > 0.0).collect();
            ahead.sort_by(|a, b| a.1.total_cmp(&b.1));
            let (triangle, distance) = ahead[0];

            let hit = device.view().first_hit(&mut workspace, origin, direction);
            assert_eq!(hit.is_miss(), distance.is_infinite(), "ray {ray}");
            if hit.is_miss() {
                continue;
            }
            // A ray that grazes a body is tilted, and then either meets it or goes on to the next.
            if ahead[1].1 - distance < 2e-7 {
                assert!(
                    ahead[..3].iter().any(|it| (hit.distance - it.1).abs() < 1e-6),
                    "ray {ray}"
                );
                grazes += 1;
                continue;
            }
            let ([a, b, c], (instance, middle)) = (triangles[triangle], owners[triangle]);
            let normal = unit(cross(b - a, c - a));
            let outward = normal * dot(normal, a - middle).signum();
            let cosine = dot(outward, cast(direction));
            assert!(((hit.distance - distance) * cosine).abs() < 1e-9, "ray {ray}");
            assert_eq!((hit.instance, hit.entering), (instance, cosine < 0.0), "ray {ray}");

            let hit_point = device.view().hit_point(hit, origin, direction);
            assert!(dot(hit_point.point - a, normal).abs() < 1e-7);
            assert!(norm(hit_point.normal - outward * cosine.signum()) < 1e-5);
        }
    }
    assert!(grazes < 60, "{grazes}");
}

#[test]
fn more_triangles_at_one_place_than_the_search_has_room_for() {
    let sheets =
        (0..200).map(|copy| Affine::at(Vector3::x() * (f64::from(copy * 77 % 200) * 1e-9)));
    let part = Part::new("", Mesh::cuboid([1.0; 3]).unwrap(), Sides::new(1, 0)).placed(sheets);
    let device = Assembly::new(vec![part]).unwrap().upload(&Device::cpu(1).unwrap()).unwrap();
    let origin = Vector3::new(5.0, 0.2, 0.1);
    let hit = device.view().first_hit(&mut Workspace::new(), origin, -Vector3::<f32>::x());
    assert_eq!(hit.instance * 77 % 200, 199);
}

#[test]
fn nothing_is_hit_in_an_empty_assembly_or_by_a_ray_that_is_not_finite() {
    let ball = Part::new("", Mesh::sphere(1.0, 4).unwrap(), Sides::new(1, 0));
    let nan = Vector3::repeat(f64::NAN);
    for (parts, origin, direction) in [
        (vec![], Vector3::zeros(), Vector3::x()),
        (vec![ball.clone()], nan, Vector3::x()),
        (vec![ball.clone()], Vector3::zeros(), nan),
        (vec![ball], Vector3::zeros(), Vector3::zeros()),
    ] {
        let device = Assembly::new(parts).unwrap().upload(&Device::cpu(1).unwrap()).unwrap();
        assert!(device.view().first_hit(&mut Workspace::new(), origin, direction).is_miss());
    }
}

#[test]
fn bodies_that_touch_share_one_face() {
    let mut random = Random::new(4, 0, 0);
    let turn = Matrix3::new(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);
    let frame = Affine { matrix: turn, origin: Vector3::repeat(2e4) };
    let block = |half, x, sides| {
        let place = Affine { origin: frame.apply(Vector3::x() * x), ..frame };
        Part::new("", Mesh::cuboid([half; 3]).unwrap(), sides).placed([place])
    };
    // Along x: two blocks of 1, a coated sensor of 2, and in that a block of 3, flush with its end.
    let parts = vec![
        block(10.0, -20.0, Sides::new(1, 0)),
        block(10.0, 0.0, Sides::new(1, 0)),
        block(8.0, 18.0, Sides::new(2, 0).with_surface(5)).as_sensor(),
        block(4.0, 22.0, Sides::new(3, 2)),
    ];
    let device = Assembly::new(parts).unwrap().upload(&Device::cpu(1).unwrap()).unwrap();
    let (view, mut workspace) = (device.view(), Workspace::new());
    let forward = [(0, 1, false), (1, 1, false), (1, 2, true), (2, 3, false), (3, 0, true)];
    let mut backward = forward.map(|(near, far, coated)| (far, near, coated));
    backward.reverse();
    for (sense, expected) in [(1.0, forward), (-1.0, backward)].repeat(100) {
        let mut point = frame.apply(Vector3::x() * (-40.0 * sense) + in_cube(&mut random));
        let direction = turn * (Vector3::x() * sense + in_cube(&mut random) * 0.02);
        for (near, far, coated) in expected {
            let hit = view.first_hit(&mut workspace, point, direction);
            let (face, hit_point) = (view.face(hit), view.hit_point(hit, point, direction));
            assert_eq!(
                (face.near, face.far, (face.surface, face.sensor) == (5, 0)),
                (near, far, coated)
            );
            point = hit_point.point + hit_point.normal * face.clearance;
        }
        assert!(view.first_hit(&mut workspace, point, direction).is_miss());
    }
}
