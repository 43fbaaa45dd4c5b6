//! A step through a point of a surface has that surface among its candidates.

use navray_core::Real;
use navray_core::algebra::{cast, perp};
use navray_geometry::builtin::{ToyDetector, WireChamber};
use navray_geometry::flat::SurfaceId;
use navray_geometry::shape::*;
use navray_geometry::{Detector, Surface, SurfaceKind, Transform, Volume};
use proptest::prelude::*;

use crate::{Dice, Point, builder_of, upload};

/// A local point of a shape, drawn from its hull.
fn point_on(shape: &AnyShape, dice: &mut Dice) -> Point {
    let Hull { corners: [a, b, c, d], z, .. } = shape.hull();
    let mut draw = || {
        // Edges are where a grid would lose a surface.
        let [u, v, w] = [0; 3].map(|_| dice.between(-0.3, 1.3).clamp(1e-9, 1.0 - 1e-9));
        let point = a.lerp(&b, u).lerp(&d.lerp(&c, u), v).push(z[0] + w * (z[1] - z[0]));
        shape.radius().map_or(point, |radius| (point.xy() * radius / perp(point)).push(point.z))
    };
    std::iter::repeat_with(&mut draw).find(|&point| shape.excess(point) <= 0.0).unwrap()
}

/// Returns the mean number of candidates of the steps shorter than 10 mm.
fn check_candidates<R: Real>(detector: &Detector, tries: u32, dice: &mut Dice) -> f64 {
    let uploaded = upload::<R>(detector);
    let (view, mut counts) = (uploaded.view(), Vec::new());
    for _ in 0..tries {
        let index = dice.between(0.0, detector.surface_count().into()) as u32;
        let surface = detector.surface(index).unwrap();
        let point = surface.transform.to_global(point_on(&surface.masks[0].shape, dice));
        let Some(volume) = view.locate(cast(point), R::ZERO) else { continue };
        // A surface that only touches another volume need not be listed there.
        let stays = (0..6).all(|i| {
            view.locate(cast(point + Point::ith(i / 2, [1e-3, -1e-3][i % 2])), R::ZERO)
                == Some(volume)
        });
        if surface.kind == SurfaceKind::Portal || !stays {
            continue;
        }
        // A chord that passes the point at the margin's distance.
        let (length, heading) = (10.0_f64.powf(dice.between(-2.0, 2.5)), dice.direction());
        let margin = 1e-3 + length * dice.between(-0.03, 0.03).max(0.0);
        let start =
            point + dice.direction() * (margin - 1e-3) - heading * length * dice.between(0.0, 1.0);
        let ends = [start, start + heading * length].map(cast);

        let record = view.volume(volume);
        let found: Vec<_> = view.candidates(&record, ends, R::of(margin)).collect();
        assert!(
            view.has_surfaces(&record) && found.contains(&SurfaceId::new(index).first_facet()),
            "{index} at {point:?}, {ends:?}"
        );
        counts.extend((length < 10.0).then_some(found.len() as f64));
    }
    assert!(counts.len() > tries as usize / 20);
    counts.iter().sum::<f64>() / counts.len() as f64
}

#[test]
fn in_the_built_in_detectors_a_short_step_has_few_candidates() {
    for detector in [ToyDetector::default().build(), WireChamber::default().build()] {
        let (detector, mut dice) = (detector.unwrap(), Dice::new(3));
        assert!(check_candidates::<f32>(&detector, 20_000, &mut dice) < 6.0);
        assert!(check_candidates::<f64>(&detector, 20_000, &mut dice) < 6.0);
    }
}

fn any_surface(dice: &mut Dice) -> Surface {
    let [small, large] = [dice.between(0.5, 10.0), dice.between(10.0, 60.0)];
    let [min_phi, max_phi, mean_phi] =
        [dice.between(-1.5, -0.1), dice.between(0.1, 1.5), dice.between(-2.0, 2.0)];
    let shapes: [AnyShape; _] = [
        Rectangle { half_x: small, half_y: large }.into(),
        Trapezoid { half_x_low: small, half_x_high: large, half_y: 9.0 }.into(),
        Ring { inner_radius: small, outer_radius: large }.into(),
        Annulus {
            inner_radius: small,
            outer_radius: large + 9.0,
            min_phi,
            max_phi,
            mean_phi,
            shift_x: 3.0,
            shift_y: -4.0,
        }
        .into(),
        Cylinder { radius: small, min_z: -large, max_z: small }.into(),
        Straw { radius: small, half_z: 3.0 * large }.into(),
        DriftCell { half_width: small, half_z: 3.0 * large }.into(),
        ConcentricCylinder { radius: 3.0 * large, min_z: small, max_z: large }.into(),
    ];
    let shape = shapes[dice.between(0.0, 8.0) as usize];
    let concentric = shape.frame() == Frame::ConcentricCylinder;
    Surface::sensitive(if concentric { Transform::identity() } else { dice.frame(190.0) }, shape)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, max_shrink_iters: 0, ..Default::default() })]

    /// The surfaces all belong to the first volume, wherever they lie.
    #[test]
    fn any_shapes_at_any_angles_are_found_in_any_volume_that_they_reach(seed: u64, count in 20..200, tubes: bool) {
        let tube = |radii, z| Volume::tube("tube", radii, z);
        let cuboid = |x: [f64; 2]| Volume::cuboid("box", [x[0], -200.0, -200.0], [x[1], 200.0, 200.0]);
        let mut builder = builder_of(match tubes {
            true => [tube([0.0, 60.0], [-200.0, 200.0]), tube([60.0, 250.0], [-200.0, 170.0]), tube([60.0, 250.0], [170.0, 200.0])],
            false => [[-200.0, -90.0], [-90.0, 90.0], [90.0, 200.0]].map(cuboid),
        });
        let mut dice = Dice::new(seed);
        builder.volumes[0].surfaces.extend((0..count).map(|_| any_surface(&mut dice)));
        let detector = builder.build().unwrap();
        check_candidates::<f32>(&detector, 3000, &mut dice);
        check_candidates::<f64>(&detector, 3000, &mut dice);
    }
}
