//! What only a user's own kernel calls.

use navray_core::View;
use navray_core::algebra::{Vector3, Vector6, norm};
use navray_device::Device;
use navray_geometry::Transform;
use navray_geometry::builtin::Telescope;
use navray_geometry::flat::{Facet, Stock};
use navray_geometry::shape::Frame;
use navray_navigation::field::ConstantField;
use navray_navigation::navigator::DirectNavigator;
use navray_navigation::stepper::RungeKutta;
use navray_navigation::{Curve, Particle, Status, Track, propagate};

#[test]
fn a_jacobian_counts_from_the_unbounded_surface_that_the_track_starts_on() {
    let detector = Telescope::default().build().unwrap();
    let detector = detector.upload::<f64, Stock>(&Device::cpu(1).unwrap()).unwrap();
    let (view, last) = (detector.view(), [9]);
    let mut stepper = RungeKutta::new(ConstantField::new(Vector3::new(0.3, 0.0, 2.0)));
    stepper.tolerance = 1e-8;
    let tilted = Transform::new(Vector3::x(), Vector3::new(0.2, 0.1, 1.0), Vector3::y());
    let frames = [Frame::Cartesian, Frame::Polar, Frame::Cylinder, Frame::Line];
    let facets = frames.map(|frame| Facet::unbounded(frame, tilted, 10.0));

    for facet in facets.into_iter().chain([Facet::perigee(Vector3::y())]) {
        let carry = |start: Vector6<f64>| {
            let mut track = Track::bound(Particle::muon(), &facet, &start.into()).with_jacobian();
            let mut navigator = DirectNavigator::new(&view, View::new(&last));
            propagate(&mut track, &stepper, &mut navigator, &mut ());
            assert_eq!(track.status(), Status::ReachedTarget);
            (track.parameters(&view.facet(last[0])).vector(), *track.jacobian().unwrap())
        };
        let start = Vector6::new(3.0, 0.5, 0.7, 0.6, -1.0, 0.0);
        for (column, found) in carry(start).1.column_iter().enumerate() {
            // Central differences, whose own error is of the order of the nudge's square.
            let nudge = Vector6::ith(column, 1e-4);
            let expected = (carry(start + nudge).0 - carry(start - nudge).0) / 2e-4;
            let error = (found - expected).amax() / expected.amax();
            assert!(error < 1e-6, "{:?}: {found} is not {expected}", facet.frame());
        }
    }
}

#[test]
fn a_curve_between_two_points_of_a_circle_stays_as_close_as_it_says() {
    let radius = 1000.0;
    let position =
        |path: f64| Vector3::new((path / radius).cos(), (path / radius).sin(), 0.0) * radius;
    let direction = |path: f64| Vector3::new(-(path / radius).sin(), (path / radius).cos(), 0.0);
    for length in [200.0, -200.0] {
        let (start, directions) = (position(0.0), [0.0, length].map(direction));
        let curve = Curve::between(start, position(length) - start, directions, length);
        let stray = |fraction| norm(curve.position(fraction) - position(fraction * length));
        assert!(stray(1.0) < 1e-12 && norm(curve.direction(1.0) - directions[1]) < 1e-14);
        assert!((stray(0.5) * 384.0 * radius.powi(3) / length.powi(4) - 1.0).abs() < 1e-3);
    }
}
