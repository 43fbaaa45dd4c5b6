//! Random sets of linked volumes, with nothing in them yet.

use std::f64::consts::TAU;

use navray_core::algebra::Vector3;
use navray_geometry::shape::{ConcentricCylinder, Cylinder, Rectangle, Trapezoid};
use navray_geometry::{DetectorBuilder, Surface, Transform, Volume};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{HALF_SIZE, transform};

/// The edges of up to `most` intervals from `low` to `high`. Some are far thinner than the rest.
fn edges(low: f64, high: f64, most: usize) -> impl Strategy<Value = Vec<f64>> {
    vec(prop_oneof![6 => 0.2..1.0, 1 => 1e-4..1e-2], 1..=most).prop_map(move |widths: Vec<f64>| {
        let scale = (high - low) / widths.iter().sum::<f64>();
        let inner = widths[1..].iter().scan(low, |edge, width| {
            *edge += width * scale;
            Some(*edge)
        });
        [low].into_iter().chain(inner).chain([high]).collect()
    })
}

fn linked(name: &str, volumes: impl IntoIterator<Item = Volume>) -> DetectorBuilder {
    let mut builder = DetectorBuilder::new(name);
    builder.volumes.extend(volumes);
    builder.link_portals().expect("the volumes do not overlap");
    builder
}

/// Layers of tubes around the z axis, each cut along z in its own way. A layer may be shorter than
/// the others, so the world need not be convex.
pub fn tubes() -> impl Strategy<Value = DetectorBuilder> {
    let layer = prop_oneof![3 => Just(HALF_SIZE), 1 => 0.5 * HALF_SIZE..HALF_SIZE]
        .prop_flat_map(|half_z| edges(-half_z, half_z, 4));
    (edges(0.0, HALF_SIZE, 5), vec(layer, 5)).prop_map(|(radii, layers)| {
        let layers = radii.windows(2).zip(&layers);
        let spans = layers
            .flat_map(|(radii, z)| z.windows(2).map(|z| ([radii[0], radii[1]], [z[0], z[1]])));
        linked("tubes", spans.map(|(radii, z)| Volume::tube("tube", radii, z)))
    })
}

/// A cube cut into slabs along x, each slab into bars along y, and each bar into boxes along z.
pub fn cuboids() -> impl Strategy<Value = DetectorBuilder> {
    let cuts = || edges(-HALF_SIZE, HALF_SIZE, 3);
    (cuts(), vec((cuts(), vec(cuts(), 3)), 3)).prop_map(|(xs, slabs)| {
        let mut boxes = Vec::new();
        for (x, (ys, bars)) in xs.windows(2).zip(&slabs) {
            for (y, zs) in ys.windows(2).zip(bars) {
                let cuboid =
                    |z: &[f64]| Volume::cuboid("box", [x[0], y[0], z[0]], [x[1], y[1], z[1]]);
                boxes.extend(zs.windows(2).map(cuboid));
            }
        }
        linked("cuboids", boxes)
    })
}

/// Rings of prisms around the z axis, with trapezoids or triangles as their ends.
pub fn wedges() -> impl Strategy<Value = DetectorBuilder> {
    (3..9_u32, edges(0.0, HALF_SIZE, 3), 0.0..TAU).prop_map(|(sectors, apothems, first_angle)| {
        let (mut builder, rings) = (DetectorBuilder::new("wedges"), apothems.len() as u32 - 1);
        let (half_angle, z) = (0.5 * TAU / f64::from(sectors), Vector3::z());
        let toward = |angle: f64| Vector3::new(angle.cos(), angle.sin(), 0.0);
        let wall = |centre, normal, half_y, neighbour| {
            Surface::portal(
                Transform::new(centre, normal, z),
                Rectangle { half_x: HALF_SIZE, half_y },
                neighbour,
            )
        };
        for (ring, sector) in
            (0..rings).flat_map(|ring| (0..sectors).map(move |sector| (ring, sector)))
        {
            let index = |ring: u32, sector: u32| ring * sectors + sector % sectors;
            let (near, far) = (apothems[ring as usize], apothems[ring as usize + 1]);
            let angle = first_angle + 2.0 * half_angle * f64::from(sector);
            let (out, middle, half_y) = (toward(angle), 0.5 * (near + far), 0.5 * (far - near));
            let [half_x_low, half_x_high] = [near, far].map(|apothem| apothem * half_angle.tan());

            let mut volume = Volume::new("wedge");
            for end in [-HALF_SIZE, HALF_SIZE] {
                let frame = Transform::new(out * middle + z * end, z, toward(angle - 0.25 * TAU));
                volume.surfaces.push(Surface::portal(
                    frame,
                    Trapezoid { half_x_low, half_x_high, half_y },
                    None,
                ));
            }
            for (side, next) in
                [(angle - half_angle, sector + sectors - 1), (angle + half_angle, sector + 1)]
            {
                let (stretch, normal) = (1.0 / half_angle.cos(), toward(side + 0.25 * TAU));
                volume.surfaces.push(wall(
                    toward(side) * middle * stretch,
                    normal,
                    half_y * stretch,
                    Some(index(ring, next)),
                ));
            }
            let beyond = (ring + 1 < rings).then(|| index(ring + 1, sector));
            volume.surfaces.push(wall(out * far, out, half_x_high, beyond));
            volume.surfaces.extend(
                (ring > 0)
                    .then(|| wall(out * near, out, half_x_low, Some(index(ring - 1, sector)))),
            );
            builder.add(volume);
        }
        builder
    })
}

/// A box or a tube that holds up to three tilted boxes and tubes, and so is not convex.
pub fn nested() -> impl Strategy<Value = DetectorBuilder> {
    const PITCH: f64 = 0.6 * HALF_SIZE;
    // The half diagonal and the shift together stay below half the pitch.
    let sizes = prop::array::uniform3(0.02 * PITCH..0.25 * PITCH);
    (any::<bool>(), vec((0..3, sizes, transform(0.05 * PITCH)), 1..=3)).prop_map(
        |(round, daughters)| {
            let mut builder = DetectorBuilder::new("nested");
            builder.add(match round {
                true => Volume::tube("mother", [0.0, HALF_SIZE], [-HALF_SIZE, HALF_SIZE]),
                false => Volume::cuboid("mother", [-HALF_SIZE; 3], [HALF_SIZE; 3]),
            });
            for (slot, (form, [a, b, c], frame)) in (-1..).zip(daughters) {
                let mut daughter = match form {
                    0 => Volume::cuboid("daughter", [-a, -b, -c], [a, b, c]),
                    1 => Volume::tube("daughter", [0.0, a], [-c, c]),
                    _ => Volume::tube("daughter", [0.9 * a.min(b), a.max(b)], [-c, c]),
                };
                place(&mut daughter, &frame.shifted(Vector3::z() * PITCH * f64::from(slot)));
                let (mut walls, index) = (daughter.surfaces.clone(), builder.volumes.len() as u32);
                walls.iter_mut().for_each(|wall| wall.masks[0].neighbour = Some(index));
                daughter.surfaces.iter_mut().for_each(|wall| wall.masks[0].neighbour = Some(0));
                builder.volumes[0].surfaces.append(&mut walls);
                builder.add(daughter);
            }
            builder
        },
    )
}

/// Moves a volume's surfaces from the global frame into `frame`.
pub(super) fn place(volume: &mut Volume, frame: &Transform) {
    for surface in &mut volume.surfaces {
        let Transform { origin, z_axis, x_axis, .. } = surface.transform;
        surface.transform = Transform::new(
            frame.to_global(origin),
            frame.vector_to_global(z_axis),
            frame.vector_to_global(x_axis),
        );
        for mask in &mut surface.masks {
            if let Some(ConcentricCylinder { radius, min_z, max_z }) = mask.shape.get() {
                mask.shape = Cylinder { radius, min_z, max_z }.into();
            }
        }
    }
}
