//! Surfaces moved without rebuilding the detector.

use navray_core::Random;
use navray_geometry::{SurfaceKind, Transform};
use navray_navigation::{PropagationError, Propagator, Settings, Tracks};

use crate::support::*;

#[test]
fn a_module_moved_by_1_mm_has_its_hit_moved_in_that_alignment_only() {
    let mut propagator = Propagator::<f32>::new(cpu(), toy(), Settings::default()).unwrap();
    let mut tracks = Tracks::from(vec![muon(Point::zeros(), xyz(0.8, 0.5, 0.4)).cast()]);
    let nominal = propagator.run(&tracks).unwrap();
    let module = nominal.hits.row(0)[1].surface;
    let frame = toy().surface(module).unwrap().transform;
    for (number, shift) in [0.0, 1.0].into_iter().enumerate() {
        let moves = [(module, frame.shifted(frame.y_axis * shift))];
        assert_eq!(propagator.add_alignment(toy(), &moves), Ok(number));
    }
    for (alignment, shift) in [(Some(1), 1.0), (Some(0), 0.0), (None, 0.0)] {
        tracks.alignment = alignment;
        let results = propagator.run(&tracks).unwrap();
        assert_eq!(results.hits.row(0).len(), nominal.hits.row(0).len());
        for (hit, before) in results.hits.row(0).iter().zip(nominal.hits.row(0)) {
            let change = (before.parameters.loc1 - hit.parameters.loc1).into();
            assert_near(change, if hit.surface == module { shift } else { 0.0 }, 1e-4);
        }
    }
}

/// The larger moves take modules across many bins, and out of their volumes.
#[test]
fn no_hit_is_lost_however_far_the_modules_move() {
    let starts = spray(60, 0.7, 3.0);
    for size in [0.5, 8.0, 60.0] {
        let (mut moved, mut moves) = (toy().clone().into_builder(), Vec::new());
        let surfaces = moved.volumes.iter_mut().flat_map(|volume| &mut volume.surfaces);
        for (index, surface) in
            (0..).zip(surfaces).filter(|(_, surface)| surface.kind == SurfaceKind::Sensitive)
        {
            let mut random = Random::new(3, 0, u64::from(index));
            let [shift, tilt, turn] = [0; 3]
                .map(|_| Point::from_fn(|_, _| size * (random.uniform_pair::<f64>()[0] - 0.5)));
            let Transform { origin, z_axis, x_axis, .. } = surface.transform;
            surface.transform =
                Transform::new(origin + shift, z_axis + tilt / 50.0, x_axis + turn / 50.0);
            moves.push((index, surface.transform));
        }
        let moved = moved.build().unwrap();
        for trial in Trial::both(toy()) {
            let traces = Trial { moves: moves.clone(), ..trial.in_field(BZ) }.run(&starts);
            for (trace, start) in traces.iter().zip(&starts) {
                assert_follows(trace, &Helix::of(start, BZ), &moved, 3e-4);
            }
        }
    }
}

#[test]
fn a_module_moved_into_another_volume_keeps_its_index_and_its_material() {
    let module = square(50.0, 10.0).with_material(silicon(5.0));
    let detector =
        joined([holding(bay(-100.0, 100.0), [module]), bay(100.0, 200.0), bay(200.0, 300.0)]);
    for trial in Trial::both(&detector) {
        let (trial, start) = (trial.with_material(), muon(Point::zeros(), Point::x()));
        let nominal = trial.one(start);
        for x in [99.999, 100.0, 100.001, 250.0] {
            let trial = Trial { moves: vec![(0, facing_x(x))], ..trial.clone() };
            let trace = trial.one(start);
            assert_eq!((trace.surfaces(), trace.qop), (vec![0], nominal.qop));
            assert_near(trace.last().path, x, 1e-4);
            assert_near(trial.one(trace.last().restart()).path, 300.0 - x, 1e-4);
        }
    }
}

#[test]
fn a_bad_alignment_is_refused_with_its_cause() {
    let detector = planes(1.0);
    let mut propagator = Propagator::<f64>::new(cpu(), &detector, Settings::default()).unwrap();
    let skewed = Transform { x_axis: Point::z(), ..Transform::identity() };
    for (detector, change, message) in [
        (&detector, (11, facing_x(1.0)), "there is no surface 11: the detector has 11"),
        (
            &detector,
            (5, facing_x(1.0)),
            "volumes[0].surfaces[5]: an alignment cannot move a portal",
        ),
        (
            &detector,
            (1, skewed),
            "volumes[0].surfaces[1]: a transform must be finite, and its axes orthonormal",
        ),
        (
            &joined([hall([square(1.0, 1.0)])]),
            (0, facing_x(1.0)),
            "the alignment was made from another detector than the one on the device",
        ),
    ] {
        assert_eq!(propagator.add_alignment(detector, &[change]).unwrap_err().to_string(), message);
    }
    let mut tracks = Tracks::from(vec![muon(Point::zeros(), Point::x())]);
    tracks.alignment = Some(0);
    assert_eq!(
        propagator.run(&tracks),
        Err(PropagationError::NoSuchAlignment { alignment: 0, count: 0 })
    );
}
