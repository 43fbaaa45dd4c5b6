//! Slabs, rods and maps on surfaces and portals, and the tracer's sums.

use std::f64::consts::PI;

use navray_core::algebra::{direction, unit};
use navray_core::grid::{Binning, Bounds};
use navray_geometry::material::Material;
use navray_geometry::shape::{Ring, Straw};
use navray_geometry::{Detector, Surface, SurfaceMaterial, Transform, Volume};
use navray_navigation::actor::Recording;
use navray_navigation::interaction::{Straggling, effects, most_probable_loss};
use navray_navigation::{Covariance, MaterialEffects, Particle, Start, Status, Target};

use crate::support::*;

fn traced(detector: &Detector) -> impl Iterator<Item = Trial<'_>> {
    Trial::both(detector)
        .map(|trial| trial.with(|s| (s.material_totals, s.material_steps) = (true, true)))
}

/// The surface and the length of each material step.
#[track_caller]
fn assert_material_steps(trace: &Trace, expected: &[(u32, f64)]) {
    assert_eq!(
        trace.material_steps.len(),
        expected.len(),
        "{:?} is not {expected:?}",
        trace.material_steps
    );
    for (&([surface, _], [_, length, ..]), expected) in trace.material_steps.iter().zip(expected) {
        assert_eq!(surface, expected.0);
        assert_near(length, expected.1, 1e-4 * expected.1);
    }
}

#[test]
fn a_slanted_slab_takes_energy_and_adds_noise_by_its_path() {
    let (detector, heading) = (planes(2.0), direction(0.4, 1.0));
    let crossing = effects(&Material::SILICON.medium(), &Particle::muon(), -2.0, 2.0 / heading.x);
    for trial in Trial::both(&detector) {
        let trial = trial.with_material().with_covariance(Covariance::default());
        let Record { parameters, covariance, .. } =
            trial.one(muon(Point::zeros(), heading * 0.5)).hits[0];
        let energy = (1.0 / parameters[4]).hypot(MUON);
        assert_near(energy, 0.5_f64.hypot(MUON) - crossing.energy_loss, trial.pick(1e-7, 1e-14));

        let angle = crossing.theta0.powi(2);
        let expected = [0.0, 0.0, angle / 1.0_f64.sin().powi(2), angle, crossing.qop_variance, 0.0];
        for i in 0..6 {
            assert_near(covariance[(i, i)], expected[i], 1e-5 * expected[i]);
        }
    }
}

#[test]
fn the_tracer_adds_up_paths_and_thicknesses_whatever_the_effects() {
    let (detector, heading, matter) = (planes(2.0), direction(0.3, 1.2), Material::SILICON);
    let length = 2.0 / heading.x;
    for trial in traced(&detector) {
        for trial in [trial.with_material(), trial] {
            let trace = trial.one(muon(Point::zeros(), heading));
            let expected =
                [length / matter.x0(), 2.0 / matter.x0(), length / matter.l0(), 2.0 / matter.l0()];
            for i in 0..4 {
                assert_near(trace.material[i], 5.0 * expected[i], 1e-5 * expected[i]);
            }
            assert_material_steps(&trace, &[0, 1, 2, 3, 4].map(|surface| (surface, length)));
            for (&(place, values), hit) in trace.material_steps.iter().zip(&trace.hits) {
                assert_eq!((place[1], values[0]), (0, hit.path));
                assert_near(values[2], expected[0], 1e-7);
                assert_near(values[3], expected[2], 1e-7);
            }
        }
    }
}

#[test]
fn a_rod_counts_by_its_chord() {
    let rod = SurfaceMaterial::Rod { material: Material::TUNGSTEN, radius: 0.5 };
    let straw = Surface::sensitive(Transform::identity(), Straw { radius: 5.0, half_z: 100.0 });
    let detector = joined([hall([straw.with_material(rod)])]);
    for trial in traced(&detector) {
        for (miss, chord) in [(0.0, 1.0), (0.3, 0.8), (-0.4, 0.6), (0.501, 0.0), (-2.0, 0.0)] {
            let trace = trial.with_material().one(muon(xyz(-10.0, miss, 0.0), direction(0.0, 0.8)));
            assert_eq!(trace.surfaces(), [0]);
            assert_material_steps(
                &trace,
                (chord > 0.0).then_some((0, chord / 0.8_f64.sin())).as_slice(),
            );
            assert_eq!(trace.qop < -1.0001, chord > 0.0);
        }
    }
}

#[test]
fn a_map_gives_the_slab_of_the_bin_that_is_crossed() {
    let around = || Binning::regular(-PI, PI, 4, Bounds::Circular).unwrap();
    let uneven = || Binning::irregular(vec![-90.0, -10.0, 20.0, 90.0], Bounds::Closed).unwrap();
    let map = |axes| SurfaceMaterial::Map {
        axes,
        slabs: (1..=12).map(|bin| silicon(f64::from(bin))).collect(),
    };
    let disc = Surface::passive(facing_x(200.0), Ring { inner_radius: 0.0, outer_radius: 200.0 });
    let detector = joined([hall([
        square(100.0, 200.0).with_material(map([regular(-80.0, 80.0, 4), uneven()])),
        disc.with_material(map([regular(0.0, 90.0, 3), around()])),
        barrel(300.0).with_material(map([around(), uneven()])),
    ])]);
    for trial in traced(&detector) {
        for (y, z, bins) in [
            (-50.0, -20.0, [1.0, 2.0, 2.0]),
            (10.0, 15.0, [7.0, 7.0, 7.0]),
            (-5.0, 70.0, [10.0, 12.0, 10.0]),
            (150.0, -150.0, [4.0, 6.0, 3.0]),
        ] {
            let slant = 300.0 / (300.0_f64 * 300.0 - y * y).sqrt();
            let mut expected = vec![(0, bins[0]), (1, bins[1]), (2, bins[2] * slant)];
            expected.retain(|&(surface, _)| surface != 1 || y.hypot(z) < 200.0);
            assert_material_steps(&trial.one(muon(xyz(0.0, y, z), Point::x())), &expected);
        }
    }
}

/// Two tubes, whose portals at r = 100 mm have 1 and 2 mm, and the world's at 200 mm has 4 mm.
fn coated_tubes() -> (Detector, [u32; 2]) {
    let [mut inner, mut outer] =
        [[0.0, 100.0], [100.0, 200.0]].map(|radii| Volume::tube("tube", radii, [-100.0, 100.0]));
    inner.surfaces[0].material = Some(silicon(1.0).into());
    outer.surfaces[0].material = Some(silicon(2.0).into());
    outer.surfaces[1].material = Some(silicon(4.0).into());
    (joined([inner, outer]), [0, 3])
}

#[test]
fn at_a_boundary_only_the_portal_of_the_volume_entered_counts() {
    let (detector, [inner, outer]) = coated_tubes();
    for trial in traced(&detector) {
        let trial = trial.with_material();
        let through = trial.one(muon(xyz(-150.0, 0.0, 0.0), Point::x()));
        assert_material_steps(&through, &[(inner, 1.0), (outer, 2.0)]);
        assert!(through.qop < -1.001);

        let back = trial
            .with(|s| s.backward = true)
            .one(muon(xyz(150.0, 0.0, 0.0), Point::x() / -through.qop));
        assert_material_steps(&back, &[(outer, 2.0), (inner, 1.0)]);
        assert_near(back.qop, -1.0, trial.pick(5e-7, 1e-12));

        // The kernel for covariances alone must agree.
        let lean = trial.with(|s| (s.material_totals, s.material_steps) = (false, false));
        assert_eq!(lean.one(muon(xyz(-150.0, 0.0, 0.0), Point::x())).qop, through.qop);
    }
}

#[test]
fn a_route_through_portals_crosses_the_same_material_as_navigation() {
    let ((detector, _), start) = (coated_tubes(), muon(xyz(-150.0, 0.0, 0.0), Point::x()));
    for trial in traced(&detector) {
        for backward in [false, true] {
            let trial = trial
                .with_material()
                .with(|s| (s.recording, s.backward) = (Recording::All, backward));
            let start = if backward { muon(xyz(150.0, 0.0, 0.0), Point::x()) } else { start };
            let mut found = trial.one(start);
            // A route does not know that the world ends at the last one.
            found.hits.pop();
            let routed = Trial { routes: vec![found.surfaces()], ..trial }.one(start);
            assert_eq!(routed.passages(), found.passages());
            assert_near(routed.material[0], found.material[0], 1e-7);
            assert_near(routed.qop, found.qop, 1e-6);
        }
    }
}

#[test]
fn going_backward_through_a_thick_slab_regains_the_energy() {
    let detector =
        joined([hall([square(100.0, 500.0).with_material(silicon(50.0)), square(300.0, 500.0)])]);
    for trial in Trial::both(&detector) {
        for momentum in [0.2, 0.5, 5.0] {
            let trial = trial.in_field(BZ * momentum).with_material();
            let there = trial.one(muon(Point::zeros(), unit(xyz(1.0, -0.1, 0.2)) * momentum));
            assert!(-1.0 / there.qop < momentum - 0.015);

            let home =
                trial.with(|s| (s.backward, s.target) = (true, Some(Target::Plane(facing_x(0.0)))));
            let back = home.one(there.hits[1].restart());
            assert_near(-1.0 / back.qop, momentum, 1e-6 * momentum);
            assert_at(back.position, Point::zeros(), 1e-3);
            assert_near(back.time, 0.0, 1e-3);
        }
    }
}

#[test]
fn a_slab_that_takes_all_the_energy_stops_the_track_there() {
    for trial in Trial::both(&planes(50.0)) {
        let trace = trial.with_material().one(muon(Point::zeros(), Point::x() * 0.05));
        assert_eq!((trace.status, trace.surfaces()), (Status::Stopped, vec![0]));
        assert_near(trace.path, 100.0, 1e-4);
    }
}

#[test]
fn simulated_losses_have_landau_s_median_and_tail_in_a_slab_and_over_a_volume_s_steps() {
    let (slab, medium) = (planes(1.0), Material::SILICON.medium::<f64>());
    let sheet = joined([bay(-1.0, 100.0), filled(bay(100.0, 101.0), Material::SILICON)]);
    let starts: Vec<_> =
        (0..4000).map(|id| Start::free(id, Point::zeros(), 0.0, Point::x(), 1.0)).collect();
    let (peak, xi) = (
        most_probable_loss(&medium, &Particle::muon(), 1.0, 1.0),
        medium.xi_per_mm * (1.0 + MUON * MUON),
    );
    for trial in Trial::both(&slab).chain(Trial::both(&sheet)) {
        let trial = trial.with(|s| {
            (s.material, s.path_limit) = (MaterialEffects::Simulated(Straggling::Landau), 150.0)
        });
        let traces = trial.run(&starts);
        // Landau's λ peaks at -0.2228, and these shares of it lie below 1.3558 and 11.649.
        for (lambda, share) in [(1.3558, 0.5), (11.649, 0.9)] {
            let least_energy = 1.0_f64.hypot(MUON) - peak - (lambda + 0.2228) * xi;
            let below =
                traces.iter().filter(|trace| (1.0 / trace.qop).hypot(MUON) > least_energy).count();
            assert_near(
                below as f64 / 4000.0,
                share,
                4.0 * (share * (1.0 - share) / 4000.0_f64).sqrt(),
            );
        }
    }
}

#[test]
fn a_track_that_goes_on_from_a_hit_does_not_cross_its_material_again() {
    for trial in Trial::both(&planes(10.0)) {
        let trial = trial.in_field(BZ).with_material();
        let whole = trial.one(muon(Point::zeros(), xyz(1.0, 0.0, 0.2)));
        assert_near(trial.one(whole.hits[2].onward()).qop, whole.qop, 1e-6);
        // Any other bound start is before its surface's material.
        assert!(trial.one(whole.hits[2].restart()).qop < whole.qop - 3e-3);
        let back = trial.with(|s| s.backward = true).one(whole.hits[2].onward());
        assert_near(back.qop, -1.0 / 1.04_f64.sqrt(), 1e-5);
    }
}

#[test]
fn electrons_keep_bethe_and_heitler_s_share_of_their_energy_and_muons_radiate_none() {
    use navray_navigation::interaction::Straggling;
    let starts = Vec::from_iter((0..20_000).map(|id| {
        navray_navigation::Start::free(id, Point::zeros(), 0.0, Point::x() * 100.0, -1.0)
    }));
    for thickness in [0.5, 10.0, 150.0] {
        let detector = joined([hall([square(100.0, 500.0).with_material(silicon(thickness))])]);
        let in_x0 = thickness / 93.7;
        for trial in Trial::both(&detector) {
            let trial = trial.with(|s| {
                s.material = navray_navigation::MaterialEffects::Simulated(Straggling::Gaussian)
            });
            let shares = |code| {
                let trial = trial
                    .with(|s| s.particle = navray_navigation::Particle::from_pdg(code).unwrap());
                let kept =
                    |end: Trace| if end.status == Status::Stopped { 0.0 } else { -0.01 / end.qop };
                Vec::from_iter(trial.run(&starts).into_iter().map(kept))
            };
            // The mean of z^n is (n + 1)^(-t / ln 2).
            let moment = |n: i32| f64::from(n + 1).powf(-in_x0 / 2.0_f64.ln());
            let electrons = shares(11);
            for n in [1, 2] {
                let mean = electrons.iter().map(|z| z.powi(n)).sum::<f64>() / 20_000.0;
                let error = ((moment(2 * n) - moment(n).powi(2)) / 20_000.0).sqrt();
                assert_near(mean, moment(n), 4.0 * error + 1e-5 * thickness);
            }
            assert!(shares(13).iter().all(|&kept| kept > 0.99));
        }
    }
}

#[test]
fn every_hit_restarts_its_track_in_either_sense_at_portals_and_near_misses_too() {
    let (tubes, _) = coated_tubes();
    let aside = joined([hall([
        square(100.0, 5.0).with_material(silicon(10.0)),
        square(200.0, 500.0).with_material(silicon(10.0)),
    ])]);
    for detector in [&tubes, &aside] {
        let trial = Trial::new(Double, detector).with_material().with(|s| {
            s.recording = navray_navigation::actor::Recording::All;
            s.near_misses = navray_navigation::navigator::NearMisses::within(9.0);
        });
        let whole = trial.one(muon(Point::zeros(), xyz(1.0, 0.0, 0.1)));
        assert!(whole.hits.iter().filter(|hit| hit.material_applied == 2).count() >= 2);
        let home = trial.with(|s| {
            (s.backward, s.target) =
                (true, Some(navray_navigation::Target::Perigee(Point::zeros())))
        });
        for hit in &whole.hits {
            assert_near(trial.one(hit.onward()).qop, whole.qop, 1e-9);
            assert_near(home.one(hit.onward()).qop, -1.0 / 1.01_f64.sqrt(), 1e-8);
        }
    }
}
