//! Filled volumes, against the equations of motion solved in tiny steps.

use std::f64::consts::PI;

use navray_core::algebra::{direction, norm, perp, unit};
use navray_core::grid::{Binning, Bounds};
use navray_geometry::flat::NONE;
use navray_geometry::material::Material;
use navray_geometry::{Detector, MapCoordinates, SurfaceKind, Transform, VolumeMaterial};
use navray_navigation::interaction::{effects, stopping_power};
use navray_navigation::{Covariance, Particle, Start, Status, Target};

use crate::support::*;

#[test]
fn a_track_slows_and_curls_as_the_equations_of_motion_say() {
    let electron = Particle::from_pdg(11).unwrap();
    for (particle, material, momentum, length) in [
        (Particle::muon(), Material::IRON, 0.4, 200.0),
        (Particle::muon(), Material::IRON_WITH_DED, 1.2, 400.0),
        (Particle::muon(), Material::ARGON_GAS, 0.05, 500.0),
        (Particle::from_pdg(2212).unwrap(), Material::WATER, 0.6, 150.0),
        (electron, Material::SILICON, 2.0, 150.0),
    ] {
        let (detector, momentum) =
            (joined([filled(hall([]), material)]), direction(0.3, 1.2) * momentum);
        let (position, left, time) = integrate(&particle, &material, &|_| BZ, momentum, length);
        for trial in Trial::both(&detector) {
            let trial = trial
                .in_field(BZ)
                .with_material()
                .with(|s| (s.particle, s.path_limit) = (particle, length));
            let trace = trial.one(muon(Point::zeros(), momentum));
            assert_eq!(trace.status, Status::PathLimit);
            assert_near(-1.0 / trace.qop, norm(left), 3e-4 * norm(left));
            assert_at(trace.position, position, 0.02);
            assert_near(trace.time, time, 0.02);
        }
    }
}

#[test]
fn a_slow_muon_s_variance_of_qop_is_transported_through_iron() {
    let detector = joined([filled(hall([square(150.0, 500.0)]), Material::IRON)]);
    let start = |qop: f64| muon(Point::zeros(), Point::x() / qop);
    for trial in Trial::both(&detector) {
        let exact = Trial::new(Double, &detector).with_material();
        let end = |qop| exact.one(start(qop)).last().parameters[4];
        let growth = (end(2.501) - end(2.499)) / 0.002;
        assert!(growth.abs() > 4.0);

        let variance = |sigma| {
            let trial = trial
                .with_material()
                .with_covariance(Covariance::from_sigmas([0.0, 0.0, 0.0, 0.0, sigma, 0.0]));
            trial.one(start(2.5)).last().covariance[(4, 4)]
        };
        assert_near(
            (variance(0.1) - variance(0.0)).sqrt() / 0.1,
            growth.abs(),
            1e-3 * growth.abs(),
        );
    }
}

#[test]
fn a_track_stops_at_the_end_of_its_range_and_says_so() {
    let (detector, medium) = (joined([filled(hall([]), Material::IRON)]), Material::IRON.medium());
    for momentum in [0.02_f64, 0.3, 1.0] {
        let slice = (momentum.hypot(MUON) - MUON) / 1e5;
        let energies = (0..100_000).map(|i| (f64::from(i) + 0.5) * slice);
        let qops = energies.map(|kinetic| (kinetic * (kinetic + 2.0 * MUON)).powf(-0.5));
        let range: f64 =
            qops.map(|qop| slice / stopping_power(&medium, &Particle::muon(), qop)).sum();
        for trial in Trial::both(&detector) {
            let trial = trial.in_field(BZ).with_material().with_covariance(correlated([1e-3; 6]));
            let trace = trial.one(muon(Point::zeros(), Point::x() * momentum));
            assert!(trace.status == Status::Stopped && trace.steps < 1000, "{trace:?}");
            assert_near(trace.path, range, 1e-3 + 1e-4 * range);
        }
    }
}

#[test]
fn going_backward_through_silicon_and_vacuum_returns_the_start() {
    let detector = joined([
        holding(bay(-100.0, 100.0), [square(0.0, 50.0)]),
        filled(bay(100.0, 150.0), Material::SILICON),
        holding(bay(150.0, 400.0), [square(300.0, 500.0)]),
    ]);
    for trial in Trial::both(&detector) {
        for momentum in [0.15, 0.5, 5.0] {
            let trial = trial.in_field(BZ * momentum).with_material();
            let there = trial.one(muon(Point::zeros(), unit(xyz(1.0, -0.1, 0.2)) * momentum));
            assert!(-1.0 / there.qop < momentum - 0.015);

            let home = trial.with(|s| (s.backward, s.target) = (true, Some(Target::Surface(0))));
            let back = home.one(there.last().restart());
            assert_eq!(back.status, Status::ReachedTarget);
            assert_near(-1.0 / back.qop, momentum, 1e-5 * momentum);
            assert_at(back.position, Point::zeros(), 2e-3);
            assert_near(back.time, 0.0, 2e-3);
        }
    }
}

/// A filled hall with a plane at x = 200 mm, and `cuts` bare ones before it that each end a step.
fn cut_hall(material: &VolumeMaterial, cuts: u32) -> Detector {
    let cut = |i| {
        let mut plane = square(200.0 * f64::from(i) / f64::from(cuts + 1), 500.0);
        plane.kind = SurfaceKind::Passive;
        plane
    };
    let surfaces = [square(200.0, 500.0)].into_iter().chain((1..=cuts).map(cut));
    joined([filled(hall(surfaces), material.clone())])
}

const PALETTE: [Material; 5] =
    [Material::IRON, Material::WATER, Material::VACUUM, Material::LEAD, Material::ALUMINIUM];

fn mapped(coordinates: MapCoordinates, axes: [Binning; 3]) -> VolumeMaterial {
    let bins = axes.iter().map(|axis| axis.bins() as usize).product();
    VolumeMaterial::Map {
        coordinates,
        axes,
        materials: PALETTE.into_iter().cycle().take(bins).collect(),
    }
}

#[test]
fn the_effects_do_not_depend_on_the_steps() {
    let axes = [regular(-7.0, 213.0, 7), regular(-50.0, 50.0, 3), regular(-80.0, 80.0, 4)];
    for material in
        [Material::IRON.into(), Material::AIR.into(), mapped(MapCoordinates::Cartesian, axes)]
    {
        let (whole, cut) = (cut_hall(&material, 0), cut_hall(&material, 97));
        for trial in Trial::both(&whole) {
            for momentum in [0.9, 50.0] {
                let trial =
                    trial.in_field(BZ).with_material().with_covariance(Covariance::default());
                let start = muon(Point::zeros(), direction(0.1, 1.3) * momentum);
                let (few, many) = (trial.one(start), Trial { detector: &cut, ..trial }.one(start));
                assert!(many.steps > 97);
                let (few, many) = (few.last(), many.last());
                assert_near(few.parameters[4], many.parameters[4], 2e-5 / momentum);
                assert_at(few.position, many.position, 3e-3);
                assert_covariance(&few.covariance, &many.covariance, 0.02);
            }
        }
    }
}

#[test]
fn a_thin_filled_volume_acts_as_a_slab_of_its_thickness() {
    let detector = joined([
        filled(bay(0.0, 10.0), Material::SILICON),
        holding(bay(10.0, 20.0), [square(10.0, 50.0)]),
    ]);
    let slab = effects(&Material::SILICON.medium(), &Particle::muon(), -0.2, 10.0);
    for trial in Trial::both(&detector) {
        let trial = trial.with_material().with_covariance(Covariance::default());
        let Record { parameters, covariance, .. } =
            *trial.one(muon(Point::zeros(), Point::x() * 5.0)).last();
        assert_near(5.0 + 1.0 / parameters[4], slab.energy_loss, 1e-3 * slab.energy_loss);
        assert_near(covariance[(3, 3)].sqrt(), slab.theta0, 2e-3 * slab.theta0);
        assert_near(covariance[(4, 4)], slab.qop_variance, 5e-3 * slab.qop_variance);
        // Particle Data Group: the offset is x θ0/√3, less a little for the logarithm in θ0.
        assert_near(covariance[(0, 0)].sqrt() / (10.0 * slab.theta0), 0.56, 0.02);
    }
}

/// The bin along one axis, from its edges alone.
fn bin_of(axis: &Binning, mut value: f64) -> usize {
    let [low, high] = axis.span();
    if axis.bounds() == Bounds::Circular {
        value = low + (value - low).rem_euclid(high - low);
    }
    let edges_below = (0..=axis.cells()).filter(|&edge| axis.edge(edge) <= value).count();
    if axis.bounds() == Bounds::Open {
        edges_below
    } else {
        edges_below.clamp(1, axis.cells() as usize) - 1
    }
}

#[test]
fn the_tracer_finds_each_bin_s_share_of_a_helix() {
    let uneven = |bounds| Binning::irregular(vec![5.0, 20.0, 21.0, 60.0, 130.0], bounds).unwrap();
    let circular = |min, max, cells| Binning::regular(min, max, cells, Bounds::Circular).unwrap();
    let askew = Transform::new(xyz(10.0, -20.0, 5.0), xyz(0.2, 0.1, 1.0), Point::x());
    for (coordinates, frame, axes) in [
        (
            MapCoordinates::Cartesian,
            askew,
            [regular(-90.0, 90.0, 6), uneven(Bounds::Open), circular(0.0, 50.0, 2)],
        ),
        (
            MapCoordinates::Cylindrical,
            askew,
            [uneven(Bounds::Open), circular(-PI, PI, 7), regular(-90.0, 90.0, 4)],
        ),
        (
            MapCoordinates::Cylindrical,
            askew,
            [uneven(Bounds::Closed), regular(-2.0, 2.0, 3), regular(0.0, 1.0, 1)],
        ),
        // The tracks start on this map's axis, and some run along the edge at z = 0.
        (
            MapCoordinates::Cylindrical,
            Transform::identity(),
            [regular(0.0, 200.0, 4), circular(0.0, 1.0, 2), regular(-90.0, 90.0, 2)],
        ),
    ] {
        let mut volume = filled(hall([]), mapped(coordinates, axes.clone()));
        volume.transform = frame;
        let (detector, starts) =
            (joined([volume]), [spray(6, 0.1, 1.0), spray(2, 0.1, 0.0)].concat());
        let radiation_lengths = |start: &Start<f64>| {
            let helix = Helix::of(start, BZ);
            let slice = |i| {
                let local = frame.to_local(helix.at((f64::from(i) + 0.5) * 0.01).0);
                let polar = [perp(local), local.y.atan2(local.x), local.z];
                let values =
                    if coordinates == MapCoordinates::Cartesian { local.into() } else { polar };
                let bin = (0..3)
                    .rev()
                    .fold(0, |bin, i| bin * axes[i].bins() as usize + bin_of(&axes[i], values[i]));
                0.01 * PALETTE[bin % 5].inverse_x0()
            };
            (0..30_000).map(slice).sum::<f64>()
        };
        let expected: Vec<_> = starts.iter().map(radiation_lengths).collect();
        for trial in Trial::both(&detector) {
            let trial = trial.in_field(BZ).with(|s| {
                (s.material_totals, s.material_steps, s.path_limit) = (true, true, 300.0)
            });
            for (trace, &expected) in trial.run(&starts).iter().zip(&expected) {
                // The sum above can misplace each edge by 5 µm, which in lead is 0.001 X0.
                assert_near(trace.material[0], expected, 0.005);
                assert_near(
                    trace.material_steps.iter().map(|step| step.1[2]).sum(),
                    expected,
                    0.005,
                );
                assert!(trace.material_steps.iter().all(|step| step.0 == [NONE, 0]));
                assert!(trace.steps < 150, "{} steps", trace.steps);
            }
        }
    }
}
