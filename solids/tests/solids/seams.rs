//! Beams that run exactly within the faces that volumes share.

use std::f64::consts::TAU;

use navray_core::Real;
use navray_core::algebra::{Vector3, cast};
use navray_device::Device;
use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_solids::solid::{Angles, Radii};
use navray_solids::{LogicalVolume, NONE, Placement, Solid, Substance, World};

const HALL: usize = 0;
const MOTHER: usize = 1;
const PIECE: usize = 2;

fn turned(angle: f64) -> Transform {
    Transform::new(Vector3::zeros(), Vector3::z(), Vector3::new(angle.cos(), angle.sin(), 0.0))
}

/// Copies of a piece, in a mother that they may fill or be far from.
fn assembled(mother: Solid, piece: Solid, frames: Vec<Transform>, frame: Transform) -> World {
    let mut world = World::default();
    world.substances.push(Substance::new("air", Material::AIR));
    let hall = Solid::Box { half: Vector3::repeat(5000.0) };
    world.volumes =
        [hall, mother, piece].map(|solid| LogicalVolume::new("volume", solid, 0)).into();
    world.volumes[HALL].daughters.push(Placement::new("mother", MOTHER, frame));
    let pieces = frames.into_iter().map(|frame| Placement::new("piece", PIECE, frame));
    world.volumes[MOTHER].daughters.extend(pieces);
    world
}

/// The length that a line spends in the pieces, and how often it is in the mother.
fn walk<R: Real>(world: &World, mut point: Vector3<f64>, direction: Vector3<f64>) -> (f64, u32) {
    let world = world.upload::<R>(&Device::cpu(1).unwrap()).unwrap();
    let (view, direction) = (world.view(), cast::<f64, R>(direction));
    let (mut volume, mut length, mut visits) = (view.locate(point, direction), 0.0, 0);
    for _ in 0..100 {
        if volume == NONE {
            return (length, visits);
        }
        let stop = view.trace(volume, point, direction, view.span());
        let face = view.cross(volume, point, direction, stop);
        let logical = view.logical(volume) as usize;
        length += if logical == PIECE { stop.distance } else { 0.0 };
        visits += u32::from(logical == MOTHER && face.beyond != volume);
        point = if face.beyond == volume { face.point } else { face.far_point() };
        volume = face.beyond;
    }
    panic!("stuck at {point:?}");
}

fn frames() -> [Transform; 2] {
    let (origin, axis) = (Vector3::new(700.0, 0.0, -90.0), Vector3::new(0.3, -0.5, 0.8));
    [Transform::identity(), Transform::new(origin, axis, Vector3::x())]
}

/// Sends a beam along each of `seams`, from outside the pieces and from within them.
fn assert_seams_are_closed(
    mother: Solid,
    piece: Solid,
    copies: Vec<Transform>,
    seams: &[f64],
    half: f64,
) {
    let room = Solid::Box { half: Vector3::repeat(90.0) };
    for (mother, most_visits) in [(mother, 0), (room, 2)] {
        for frame in frames() {
            let world = assembled(mother.clone(), piece.clone(), copies.clone(), frame);
            for (&angle, back) in seams.iter().flat_map(|seam| [(seam, 80.0), (seam, 17.3)]) {
                let direction = frame.vector_to_global(turned(angle).x_axis);
                let start = frame.to_global(Vector3::z() * 3.0) - direction * back;
                for (length, visits) in
                    [walk::<f32>, walk::<f64>].map(|walk| walk(&world, start, direction))
                {
                    let what = format!(
                        "{} pieces, at {angle} from {back} mm: {length} mm, {visits} visits",
                        copies.len()
                    );
                    assert!((length - half - back.min(half)).abs() < 1e-3, "{what}");
                    assert!(visits <= most_visits, "{what}");
                }
            }
        }
    }
}

#[test]
fn a_beam_between_slices_of_a_tube_is_in_one_of_them() {
    for count in [2, 3, 4, 6, 8, 12] {
        let width = TAU / f64::from(count);
        let tube =
            |phi| Solid::Tube { radii: Radii { inner: 0.0, outer: 50.0 }, half_length: 20.0, phi };
        let slice = tube(Angles { start: -width / 2.0, width });
        let copies = (0..count).map(|copy| turned((f64::from(copy) + 0.5) * width)).collect();
        let seams: Vec<f64> = (0..2 * count).map(|seam| f64::from(seam) * width / 2.0).collect();
        assert_seams_are_closed(tube(Angles::ALL_PHI), slice, copies, &seams, 50.0);
    }
}

#[test]
fn a_beam_between_turned_blocks_is_in_one_of_them() {
    let block = |half| Solid::Box { half: Vector3::new(half, half, 20.0) };
    let seams: Vec<f64> = (0..4).map(|seam| f64::from(seam) * TAU / 4.0).collect();
    let quarter = |&angle| {
        turned(angle).shifted(turned(angle).vector_to_global(Vector3::new(20.1, 20.1, 0.0)))
    };
    assert_seams_are_closed(
        block(40.2),
        block(20.1),
        seams.iter().map(quarter).collect(),
        &seams,
        40.2,
    );
}
