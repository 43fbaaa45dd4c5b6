//! Which surfaces a track crosses, and where.

use std::f64::consts::{PI, TAU};

use navray_core::algebra::{cross, direction, norm, unit};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_geometry::builtin::{WireChamber, WireShape};
use navray_geometry::shape::{Annulus, Cylinder, DriftCell, Rectangle, Straw};
use navray_geometry::{Mask, Surface, Transform, Volume};
use navray_navigation::field::MagneticField;
use navray_navigation::{Covariance, Particle, Start, Status};

use crate::support::*;

#[test]
fn slow_tracks_have_the_exact_helix_s_hits_across_module_edges_and_overlaps() {
    let starts = spray(300, 0.5, 3.0);
    for (trial, field) in Trial::both(toy()).zip([BZ, xyz(0.3, -0.2, 2.0)]) {
        let traces = trial.in_field(field).run(&starts);
        for (trace, start) in traces.iter().zip(&starts) {
            assert_eq!(trace.status, Status::LeftWorld);
            assert_eq!(trace.sensitive_hits as usize, trace.hits.len());
            assert_follows(trace, &Helix::of(start, field), toy(), trial.pick(3e-4, 1e-4));
        }
        let pairs = traces.iter().flat_map(|trace| trace.hits.windows(2));
        assert!(pairs.filter(|pair| pair[0].volume == pair[1].volume).count() > 100);
    }
}

#[test]
fn tracks_among_wires_have_the_exact_helix_s_hits() {
    for shape in [WireShape::DriftCell, WireShape::Straw] {
        let mut chamber = WireChamber::default();
        (chamber.shape, chamber.layers) = (shape, 4);
        let (detector, starts) = (chamber.build().unwrap(), spray(40, 0.5, 0.8));
        for trial in Trial::both(&detector) {
            for (trace, start) in trial.in_field(BZ).run(&starts).iter().zip(&starts) {
                assert!(trace.hits.len() >= 3);
                assert_follows(trace, &Helix::of(start, BZ), &detector, 1e-3);
            }
        }
    }
}

#[test]
fn a_tighter_tolerance_brings_a_track_nearer_to_the_helix() {
    let (detector, start) = (joined([hall([])]), muon(Point::zeros(), xyz(0.3, 0.1, 0.1)));
    for tolerance in [1e-2, 1e-4, 1e-6, 1e-8] {
        let trial = Trial::new(Double, &detector).in_field(BZ);
        let trace = trial.with(|s| (s.tolerance, s.path_limit) = (tolerance, 1000.0)).one(start);
        assert_at(trace.position, Helix::of(&start, BZ).at(1000.0).0, 2.0 * tolerance);
    }
}

/// A circle of radius 250 mm from the origin reaches 500 mm from it, at y = 500 mm.
#[test]
fn an_almost_tangent_track_crosses_twice_or_not_at_all() {
    let start = muon(Point::zeros(), Point::x() * (250.0 * 2.0 * GEV_PER_TESLA_MM));
    for depth in (-8..=0).flat_map(|power| [1.0, -1.0].map(|sign| sign * 10.0_f64.powi(power))) {
        let reach = 500.0 - depth;
        let wall = Transform::new(Point::y() * reach, Point::y(), Point::x());
        let pipe = Transform::new(Point::y() * (reach + 40.0), xyz(0.2, 0.0, 1.0), Point::x());
        for surface in [
            barrel(reach),
            Surface::sensitive(wall, Rectangle { half_x: 100.0, half_y: 100.0 }),
            Surface::sensitive(pipe, Cylinder { radius: 40.0, min_z: -50.0, max_z: 50.0 }),
        ] {
            let detector = joined([hall([surface])]);
            for trial in Trial::both(&detector) {
                let trace = trial.in_field(BZ).with(|s| s.path_limit = 1500.0).one(start);
                let (count, certain) = (trace.hits.len(), depth.abs() >= 1e-3);
                assert!(trace.status == Status::PathLimit && trace.steps < 100, "{trace:?}");
                assert!(count == 0 || count == 2, "{count} hits at a depth of {depth}");
                assert!(!certain || (count == 2) == (depth > 0.0), "{count} hits at {depth}");
            }
        }
    }
}

#[test]
fn a_looper_has_every_turn_s_hits_until_the_path_limit() {
    let shell = |inner: f64, outer: f64| {
        holding(Volume::tube("shell", [inner, outer], [-1100.0, 1100.0]), [barrel(inner + 30.0)])
    };
    let shells = joined([shell(0.0, 60.0), shell(60.0, 400.0), shell(400.0, 1100.0)]);
    for (detector, pt) in
        [0.03, 0.1, 0.3].map(|pt| (&shells, pt)).into_iter().chain([(toy(), 0.03)])
    {
        let (starts, turn) = (spray(6, pt, 0.0), TAU * pt / (2.0 * GEV_PER_TESLA_MM));
        for trial in Trial::both(detector) {
            let trial =
                trial.in_field(BZ).with(|s| (s.path_limit, s.tolerance) = (5.5 * turn, 1e-6));
            for (trace, start) in trial.run(&starts).iter().zip(&starts) {
                assert_eq!(trace.status, Status::PathLimit);
                assert!(trace.hits.len() >= 22);
                assert_follows(
                    trace,
                    &Helix::of(start, BZ),
                    detector,
                    trial.pick(1e-5, 1e-7) * turn,
                );
            }
        }
    }
}

#[test]
fn a_track_along_the_z_axis_stays_on_it_with_finite_values() {
    let square = Rectangle { half_x: 10.0, half_y: 10.0 };
    let module =
        |z| Surface::sensitive(Transform::at(Point::z() * z), square).with_material(silicon(1.0));
    let modules = [-200.0, -100.0, 100.0, 200.0].map(module);
    let detector = joined([holding(Volume::tube("pipe", [0.0, 50.0], [-300.0, 300.0]), modules)]);
    for trial in Trial::both(&detector) {
        let trial = trial.in_field(BZ).with_material().with_covariance(correlated([0.01; 6]));
        for sign in [1.0, -1.0] {
            let trace =
                trial.with(|s| s.jacobians = true).one(muon(Point::zeros(), Point::z() * sign));
            assert_eq!((trace.status, trace.hits.len()), (Status::LeftWorld, 2));
            assert_at(trace.position, Point::z() * 300.0 * sign, 1e-4);
            for hit in &trace.hits {
                assert_near(hit.parameters[3], 0.5 * PI * (1.0 - sign), 1e-6);
                assert!(Covariance::from_matrix(&hit.covariance).is_valid());
                assert!(largest(hit.jacobian.as_slice()) >= 1.0);
            }
        }
    }
}

#[test]
fn a_neutral_track_goes_straight_through_field_and_material() {
    let start = Start::free(0, Point::zeros(), 0.0, xyz(0.3, 0.4, 0.2), 0.0);
    for trial in Trial::both(toy()) {
        for field in [MagneticField::Constant(BZ), "solenoid:2,300,500".parse().unwrap()] {
            let trial = trial.with_material().with(|s| s.field = field);
            let trace = trial.one(start);
            assert_follows(&trace, &Helix::of(&start, BZ), toy(), trial.pick(1e-4, 1e-9));
            assert_near(trace.qop, 1.0 / norm(xyz(0.3, 0.4, 0.2)), 1e-6);

            let neutron = trial.with(|s| s.particle = Particle::from_pdg(2112).unwrap());
            assert_at(neutron.one(trace.hits[0].restart()).position, trace.position, 1e-3);
        }
    }
}

#[test]
fn a_wire_tells_left_from_right_and_a_restart_there_changes_nothing() {
    let (axis, centre) = (unit(xyz(0.1, -0.2, 1.0)), xyz(100.0, 20.0, 30.0));
    let frame = Transform::new(centre, axis, Point::x());
    for wire in [
        Surface::sensitive(frame, Straw { radius: 2.0, half_z: 100.0 }),
        Surface::sensitive(frame, DriftCell { half_width: 2.0, half_z: 100.0 }),
    ] {
        let detector = joined([hall([wire])]);
        for trial in Trial::both(&detector) {
            for (phi, side) in [(0.3, 1.0), (0.3, -1.0), (-2.5, 1.0), (-2.5, -1.0)] {
                let heading = direction(phi, 1.1);
                let nearest = centre + axis * 7.0 + unit(cross(axis, heading)) * side;
                let trace = trial.one(muon(nearest - heading * 50.0, heading));
                let tolerance = trial.pick(1e-4, 1e-10);
                assert_eq!(trace.surfaces(), [0]);
                assert_near(trace.last().parameters[0], side, tolerance);
                assert_near(trace.last().parameters[1], 7.0, tolerance);

                let again = trial.one(trace.last().restart());
                assert_eq!(again.surfaces(), [0]);
                assert_at(again.last().position, nearest, tolerance);
                assert_near(again.last().parameters[0], side, tolerance);
            }
        }
    }
}

#[test]
fn a_turned_and_shifted_annulus_has_the_mask_of_detray_s_truth_scan() {
    let (mean_phi, shift_x, shift_y) = (0.7, -6.0, 9.0);
    let (inner_radius, outer_radius, min_phi, max_phi) = (40.0, 90.0, -0.3, 0.45);
    let shape =
        Annulus { inner_radius, outer_radius, min_phi, max_phi, mean_phi, shift_x, shift_y };
    let detector = joined([hall([Surface::sensitive(facing_x(50.0), shape)])]);
    let places: Vec<_> = (0..2500).map(|i| [i % 50, i / 50].map(|i| 2.1 * f64::from(i))).collect();
    let starts: Vec<_> = places.iter().map(|&[u, v]| muon(xyz(0.0, u, v), Point::x())).collect();
    for trial in Trial::both(&detector) {
        let traces = trial.run(&starts);
        for (&[u, v], trace) in places.iter().zip(&traces) {
            let (sin, cos) = mean_phi.sin_cos();
            let (x, y) = (u * cos + v * sin, v * cos - u * sin);
            let inside = (min_phi..=max_phi).contains(&y.atan2(x))
                && (inner_radius..=outer_radius).contains(&(x - shift_x).hypot(y - shift_y));
            assert_eq!(trace.hits.len(), usize::from(inside), "at {u}, {v}");
            for hit in &trace.hits {
                assert_near(hit.parameters[0], u.hypot(v), 1e-4);
                assert_near(hit.parameters[1], v.atan2(u), 1e-6);
            }
        }
        assert!(traces.iter().filter(|trace| !trace.hits.is_empty()).count() > 400);
    }
}

#[test]
fn surfaces_that_coincide_are_each_hit_once() {
    // Turning a plane about its normal changes how its crossing is rounded.
    let plane = |i: u32| {
        let normal = unit(xyz(1.0, 0.3, 0.2));
        let across = Transform::new(xyz(300.0, 0.0, 0.0), normal, direction(f64::from(i), 1.0));
        let frame = across.shifted(across.x_axis * f64::from(i % 3) * 37.0);
        Surface::sensitive(frame, Rectangle { half_x: 900.0, half_y: 900.0 })
    };
    let starts: Vec<_> =
        (0..200).map(|i| muon(Point::zeros(), direction(0.003 * f64::from(i), 1.3))).collect();
    for count in 2..=6 {
        for surfaces in [(0..count).map(plane).collect(), vec![barrel(300.0); count as usize]] {
            let detector = joined([hall(surfaces)]);
            for trial in Trial::both(&detector) {
                for trace in trial.in_field(BZ).run(&starts) {
                    let mut surfaces = trace.surfaces();
                    surfaces.sort();
                    assert_eq!(surfaces, (0..count).collect::<Vec<_>>(), "{:?}", trace.surfaces());
                }
            }
        }
    }
}

#[test]
fn a_surface_of_several_masks_is_hit_once_on_any_of_them() {
    let mut cross = square(100.0, 1.0);
    cross.masks = [(30.0, 5.0), (5.0, 30.0)]
        .map(|(half_x, half_y)| Mask::new(Rectangle { half_x, half_y }, None))
        .into();
    let detector = joined([hall([cross])]);
    for trial in Trial::both(&detector) {
        for (y, z, hits) in [(0.0, 0.0, 1), (20.0, 0.0, 1), (0.0, 20.0, 1), (20.0, 20.0, 0)] {
            assert_eq!(trial.one(muon(xyz(0.0, y, z), Point::x())).surfaces(), vec![0; hits]);
        }
    }
}
