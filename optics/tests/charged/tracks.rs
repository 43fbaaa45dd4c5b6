//! How tracks move through a tree of volumes.

use navray_core::Random;
use navray_core::algebra::{norm, perp};
use navray_core::grid::{Binning, Bounds};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_navigation::field::{FieldMap, MagneticField};
use navray_navigation::interaction::stopping_power;
use navray_navigation::{BoundParameters, MaterialEffects, Particle, Start, Status};
use navray_optics::charged::{TrackError, TrackSettings, Tracker};
use navray_optics::{PhotonGeometry, Rules, Setup};
use navray_solids::{LogicalVolume, Placement, Substance};

use super::scenes::*;
use super::*;

#[test]
fn range_and_time_of_flight_are_the_integrals_of_the_stopping_power() {
    let mut settings = TrackSettings::default();
    settings.material = MaterialEffects::Mean;
    let world = block(Substance::new("water", Material::WATER), [2000.0; 3]);
    let outcome = shine::<f32>(&world, &settings, &along_z(1, momentum_of(MUON, 0.2))).outcomes[0];
    assert_eq!(outcome.status(), Status::Stopped);

    let (water, muon) = (Material::WATER.medium::<f64>(), Particle::muon());
    let qop = |kinetic| 1.0 / momentum_of(MUON, kinetic);
    let range = integral(0.0..0.2, |kinetic| 1.0 / stopping_power(&water, &muon, qop(kinetic)));
    let time = integral(0.0..0.2, |kinetic| {
        muon.inverse_beta(qop(kinetic)) / stopping_power(&water, &muon, qop(kinetic))
    });
    assert_near(f64::from(outcome.position.z) / range, 1.0, 2e-4);
    assert_near(f64::from(outcome.time) / time, 1.0, 5e-4);
}

#[test]
fn the_scattering_angle_is_highlands() {
    let world = block(Substance::new("iron", Material::IRON), [100.0, 100.0, 5.0]);
    let outcomes = shine::<f32>(&world, &TrackSettings::default(), &along_z(3000, 10.0)).outcomes;
    assert!(outcomes.iter().all(|outcome| outcome.status() == Status::LeftWorld));
    let thickness = 5.0 / 17.57_f64;
    let theta0 = 13.6e-3 / 10.0 * thickness.sqrt() * (1.0 + 0.038 * thickness.ln());
    let squares = |of: fn(&navray_navigation::Outcome<f32>) -> Vector3<f32>| {
        outcomes.iter().map(move |outcome| f64::from(perp(of(outcome))).powi(2) / 2.0)
    };
    assert_mean(squares(|outcome| outcome.direction), theta0 * theta0);
    // The logarithm makes the early angles smaller than this supposes, by 4% in the variance.
    assert_near(
        mean_and_deviation(squares(|outcome| outcome.position)).0 / (theta0 * 5.0).powi(2) * 3.0,
        0.95,
        0.08,
    );
}

/// A circle of radius 500 mm about the z axis, which passes 36 glass balls that are centred on it.
#[test]
fn a_track_bends_on_its_circle_and_shines_exactly_within_each_body() {
    const RADIUS: f64 = 500.0;
    let mut world = block(Substance::new("vacuum", Material::VACUUM), [1000.0; 3]);
    world.substances.push(radiator([1.5, 1.5]));
    world.volumes.push(LogicalVolume::new("ball", ball(20.0), 1));
    for ball in 0..36 {
        let (sin, cos) = (10.0 * f64::from(ball) + 5.0).to_radians().sin_cos();
        let frame = Transform::at(Vector3::new(RADIUS * cos, RADIUS * sin, 0.0));
        world.volumes[0].daughters.push(Placement::new("ball", 1, frame));
    }
    let axes = [(); 3].map(|()| Binning::regular(-1000.0, 1000.0, 4, Bounds::Closed).unwrap());
    let tesla = Vector3::new(0.0, 0.0, 4.0);
    let map = FieldMap::sample_cartesian(axes, |_| tesla).unwrap();
    let momentum = Vector3::new(0.0, GEV_PER_TESLA_MM * 4.0 * RADIUS, 0.0);
    let start = Start::free(0, Vector3::new(RADIUS, 0.0, 0.0), 0.0, momentum, -1.0);

    for field in [MagneticField::Constant(tesla), map.into()] {
        let mut settings = TrackSettings::default();
        (settings.field, settings.material) = (field, MaterialEffects::Off);
        settings.path_limit = Some(1.5 * std::f64::consts::PI * RADIUS);
        let light = shine::<f32>(&world, &settings, &[start]);
        let outcome = light.outcomes[0];
        assert_eq!(outcome.status(), Status::PathLimit);
        assert_near(norm(outcome.position.cast() - Vector3::new(0.0, -RADIUS, 0.0)), 0.0, 2e-3);

        // A short step at a ball's edge may have no photon, and so no genstep.
        let arc = 4.0 * RADIUS * (10.0 / RADIUS).asin();
        let lit: f64 = light.cerenkov().map(|(_, step, _)| f64::from(step.length)).sum();
        assert_near(lit, 27.0 * arc, 0.05);
        for (genstep, ..) in light.cerenkov() {
            assert_near(perp(genstep.middle()), RADIUS, settings.sagitta + 1e-3);
        }
    }
}

/// Tracks curl through blocks that share faces, edges and corners, and some start on those.
#[test]
fn tracks_never_lose_their_volume() {
    fn check<R: Real>() {
        let mut world = block(Substance::new("vacuum", Material::VACUUM), [40.0; 3]);
        world.substances.push(radiator([1.5, 1.5]));
        let cube = navray_solids::Solid::Box { half: Vector3::repeat(10.0) };
        world.volumes.push(LogicalVolume::new("lit", cube.clone(), 1));
        world.volumes.push(LogicalVolume::new("dark", cube, 0));
        let is_lit = |point: Vector3<f64>| point.amax() < 20.0 && point.product() > 0.0;
        for corner in 0..8 {
            let centre =
                Vector3::from_fn(|axis, _| if corner >> axis & 1 == 0 { -10.0 } else { 10.0 });
            let volume = if is_lit(centre) { 1 } else { 2 };
            world.volumes[0].daughters.push(Placement::new("cube", volume, Transform::at(centre)));
        }
        let starts: Vec<_> = (0..300)
            .map(|id| {
                let mut random = Random::new(5, 0, id);
                let mut draw = |_, _| (5.0 * random.uniform_pair::<f64>()[0]).floor() - 2.0;
                let position = 10.0 * Vector3::from_fn(&mut draw);
                let momentum = Vector3::from_fn(&mut draw);
                let momentum = if momentum == Vector3::zeros() { Vector3::x() } else { momentum };
                Start::free(id, position, 0.0, 3e-3 * momentum, 1.0)
            })
            .collect();
        let mut settings = TrackSettings::default();
        (settings.particle, settings.material) = (11, MaterialEffects::Off);
        (settings.field, settings.path_limit) = ("0,0,1".parse().unwrap(), Some(200.0));
        let light = shine::<R>(&world, &settings, &starts);
        assert!(light.outcomes.iter().all(|outcome| outcome.status().is_finished()));

        let clear =
            |point: &Vector3<f64>| point.iter().all(|x| x.abs().min((x.abs() - 20.0).abs()) > 5e-3);
        let middles: Vec<_> =
            light.gensteps.iter().map(|genstep| genstep.middle()).filter(clear).collect();
        assert!(middles.len() > 5000 && middles.into_iter().all(is_lit));
        let ends =
            light.outcomes.iter().map(|end| (navray_core::algebra::cast(end.position), end.volume));
        for (point, volume) in
            ends.filter(|(point, volume)| clear(point) && *volume != navray_optics::NONE)
        {
            assert_eq!(volume != 0, point.amax() < 20.0);
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn one_bad_track_gets_a_status_and_the_others_go_on() {
    let (origin, forward) = (Vector3::zeros(), Vector3::z());
    let bound = BoundParameters { loc0: 0.0, loc1: 0.0, phi: 0.0, theta: 1.0, qop: 1.0, time: 0.0 };
    let starts = [
        Start::free(0, origin, 0.0, origin, 1.0),
        Start::free(1, 1e4 * forward, 0.0, forward, 1.0),
        Start::bound(2, 0, bound),
        Start::free(3, origin, 0.0, forward, 0.0),
        Start::free(4, origin, f64::NAN, forward, 1.0),
        Start::free(5, origin, 0.0, forward, 1.0),
    ];
    let light =
        shine::<f32>(&block(radiator([1.5, 1.5]), [10.0; 3]), &TrackSettings::default(), &starts);
    use Status::{BadStart, LeftWorld, NoSuchSurface, OutsideWorld};
    let statuses: Vec<_> = light.outcomes.iter().map(|outcome| outcome.status()).collect();
    assert_eq!(statuses, [BadStart, OutsideWorld, NoSuchSurface, LeftWorld, BadStart, LeftWorld]);
    assert!(!light.gensteps.is_empty() && light.gensteps.iter().all(|genstep| genstep.track == 5));
}

#[test]
fn bad_settings_are_refused() {
    let geometry = PhotonGeometry::from(block(radiator([1.5, 1.5]), [10.0; 3]));
    let setup = Setup::<f32>::new(&cpu(), &geometry, Rules::Geant4).unwrap();
    let tracker = |change: fn(&mut TrackSettings)| {
        let mut settings = TrackSettings::default();
        change(&mut settings);
        Tracker::new(&geometry, &setup, &settings)
    };
    assert!(matches!(tracker(|it| it.particle = 99), Err(TrackError::Particle(_))));
    assert!(matches!(tracker(|it| it.sagitta = 0.0), Err(TrackError::Length { .. })));
    assert!(matches!(tracker(|it| it.path_limit = Some(f64::NAN)), Err(TrackError::Length { .. })));
    assert!(matches!(
        tracker(|_| ()).unwrap().run(&[], &[0], 0),
        Err(TrackError::EventCount { .. })
    ));
    assert!(
        tracker(|_| ()).unwrap().run(&[], &[], 0).unwrap().photons(&setup, 0).unwrap().is_empty()
    );
}
