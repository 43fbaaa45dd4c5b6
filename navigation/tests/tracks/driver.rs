//! What the host does: bad starts, bad settings, and rows that need more capacity.

use navray_core::algebra::Vector6;
use navray_core::bytemuck::cast_slice;
use navray_device::Device;
use navray_geometry::Transform;
use navray_geometry::flat::NONE;
use navray_navigation::actor::Recording;
use navray_navigation::field::MagneticField;
use navray_navigation::navigator::NearMisses;
use navray_navigation::*;

use crate::support::*;

#[test]
fn each_bad_start_gets_its_status_and_the_batch_goes_on() {
    let (origin, x, good) =
        (Point::zeros(), Point::x(), Vector6::new(0.0, 0.0, 0.0, 1.5, -1.0, 0.0));
    let bound = |surface, i: usize, value| {
        let mut parameters = good;
        parameters[i] = value;
        Start::bound(0, surface, parameters.into())
    };
    let mut cases = vec![
        (muon(origin, origin), Status::BadStart),
        (bound(0, 4, 0.0), Status::BadStart),
        (muon(x * 2000.1, -x), Status::OutsideWorld),
        (muon(x * 1e30, x), Status::OutsideWorld),
        (bound(0, 0, 3000.0), Status::OutsideWorld),
        (bound(11, 0, 0.0), Status::NoSuchSurface),
        (bound(NONE, 0, 0.0), Status::NoSuchSurface),
        (muon(origin, x), Status::LeftWorld),
    ];
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let spoilt = (0..3).map(|i| Point::ith(i, bad));
        let starts = (spoilt.flat_map(|spoilt| [muon(spoilt, x), muon(origin, x + spoilt)]))
            .chain([Start::free(0, origin, bad, x, 1.0), Start::free(0, origin, 0.0, x, bad)])
            .chain((0..6).map(|i| bound(0, i, bad)));
        cases.extend(starts.map(|start| (start, Status::BadStart)));
    }
    let starts: Vec<_> = cases.iter().map(|case| case.0).collect();
    for trial in Trial::both(&planes(1.0)) {
        let trial = trial.in_field(BZ * 0.1);
        for trial in [trial.with_material(), trial.with(|s| s.jacobians = true), trial] {
            for (trace, (start, status)) in trial.run(&starts).iter().zip(&cases) {
                assert_eq!(trace.status, *status, "{start:?}");
                assert_eq!(trace.hits.len() == 5, *status == Status::LeftWorld);
                assert_eq!(trace.status.is_finished(), *status == Status::LeftWorld);
            }
        }
    }
}

#[test]
fn a_bad_covariance_spoils_only_its_own_track_in_any_batch() {
    let mut settings = Settings::default();
    settings.batch_size = Some(3);
    let propagator = Propagator::<f32>::new(cpu(), &planes(1.0), settings).unwrap();
    let mut tracks = Tracks::from(vec![muon(Point::zeros(), Point::x()).cast(); 4]);
    tracks.covariances = vec![correlated([0.1; 6]).cast(); 4];
    tracks.covariances[0][(1, 4)] = f32::NAN;
    tracks.covariances[1][(5, 5)] = -1.0;
    tracks.covariances[3][(0, 0)] = f32::INFINITY;
    let statuses: Vec<_> =
        propagator.run(&tracks).unwrap().outcomes.iter().map(Outcome::status).collect();
    assert_eq!(statuses, [Status::BadStart, Status::BadStart, Status::LeftWorld, Status::BadStart]);
}

#[test]
fn extreme_momenta_end_with_a_status_in_bounded_steps() {
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ).with_material().with(|s| s.step_limit = 2000);
        for (momentum, status) in
            [(1e-12, Status::StepLimit), (1e-5, Status::StepLimit), (1e12, Status::LeftWorld)]
        {
            assert_eq!(
                trial.one(muon(Point::zeros(), xyz(0.6, 0.0, 0.8) * momentum)).status,
                status
            );
        }
    }
}

#[test]
fn each_bad_setting_is_refused_with_its_range() {
    fn solenoid(central_field: f64, radius: f64, half_length: f64) -> MagneticField {
        MagneticField::Solenoid { central_field, radius, half_length }
    }
    type Change = fn(&mut Settings);
    let cases: [(Change, &str); _] = [
        (|s| s.tolerance = 0.0, "the tolerance in mm must be from 1e-12 to 1, but is 0"),
        (|s| s.tolerance = f64::NAN, "the tolerance in mm must be from 1e-12 to 1, but is NaN"),
        (|s| s.path_limit = -1.0, "the path limit in mm must be from 0 to inf, but is -1"),
        (|s| s.momentum_limit = -1.0, "the momentum limit in GeV must be from 0 to"),
        (|s| s.step_limit = 0, "the step limit must be from 1"),
        (|s| s.step_limit = MAX_STEPS + 1, "the step limit must be from 1"),
        (|s| s.particle = Particle::new(f64::NAN, 1.0), "the particle's mass in GeV must be"),
        (|s| s.particle = Particle::new(1.0, f64::INFINITY), "the particle's charge must be"),
        (|s| s.near_misses = NearMisses::within(-1.0), "the distance of near misses in mm must"),
        (|s| s.near_misses = NearMisses::within(0.0).and_sigmas(-1.0, 1.0), "the sigmas of near"),
        (
            |s| s.near_misses = NearMisses::within(2.0).and_sigmas(3.0, 1.0),
            "the limit of near misses in mm must be from 2 to 1000, but is 1",
        ),
        (|s| s.smearing = [0.1, -0.1], "the smearing must be from 0 to"),
        (|s| s.batch_size = Some(0), "the batch size must be from 1"),
        (
            |s| s.target = Some(Target::Surface(11)),
            "the target surface must be from 0 to 10, but is 11",
        ),
        (|s| s.target = Some(Target::Cylinder(0.0)), "the target's radius in mm must be from"),
        (|s| s.target = Some(Target::Perigee(Point::y() * f64::NAN)), "the perigee's position"),
        (|s| s.target = Some(Target::Plane(Transform::new(BZ, BZ, BZ))), "the target plane's"),
        (|s| s.field = MagneticField::Constant(BZ * f64::NAN), "the field in tesla must be from"),
        (|s| s.field = solenoid(f64::INFINITY, 1.0, 1.0), "the field in tesla must be from"),
        (|s| s.field = solenoid(2.0, 0.0, 1.0), "the solenoid's radius in mm must be from"),
        (|s| s.field = solenoid(2.0, 1.0, -1.0), "the solenoid's half length in mm must be from"),
    ];
    let detector = planes(1.0);
    for (change, message) in cases {
        let mut settings = Settings::default();
        change(&mut settings);
        let error = Propagator::<f32>::new(cpu(), &detector, settings).err().expect(message);
        assert!(error.to_string().starts_with(message), "{error}");
    }
}

#[test]
fn covariances_and_routes_must_number_none_one_or_one_a_track() {
    let propagator = Propagator::<f64>::new(cpu(), &planes(1.0), Settings::default()).unwrap();
    assert_eq!(propagator.run(&Tracks::default()), Ok(Results::default()));

    let mut tracks = Tracks::from(vec![muon(Point::zeros(), Point::x()); 3]);
    tracks.routes = [[0], [1]].into_iter().collect();
    let message = |tracks: &Tracks<f64>| propagator.run(tracks).unwrap_err().to_string();
    assert_eq!(
        message(&tracks),
        "there are 2 routes for 3 tracks; give none, one for all, or one for each"
    );
    tracks.covariances = vec![Covariance::default(); 4];
    assert!(message(&tracks).starts_with("there are 4 covariances for 3 tracks"));
}

#[test]
fn tracks_on_the_device_give_the_same_outcomes_if_the_buffer_holds_them() {
    let mut tracks = Tracks::from(spray(20, 1.0, 2.0));
    tracks.covariances.push(correlated([0.01; 6]));
    let propagator = Propagator::<f64>::new(cpu(), toy(), Settings::default()).unwrap();
    let (starts, covariances) =
        (cpu().upload(&tracks.starts).unwrap(), cpu().upload(&tracks.covariances).unwrap());
    let outcomes = |capacity| {
        let mut outcomes = cpu().buffer(capacity)?;
        propagator.enqueue(starts.view(), covariances.view(), outcomes.view_mut())?;
        Ok(outcomes.to_vec()?)
    };
    assert_eq!(outcomes(20), Ok(propagator.run(&tracks).unwrap().outcomes));
    assert_eq!(outcomes(19), Err(PropagationError::Outcomes { capacity: 19, tracks: 20 }));
}

#[test]
fn rows_that_overflow_come_back_whole() {
    let plane = |i| square(f64::from(i) * 5.0, 500.0).with_material(silicon(0.1));
    let detector = joined([hall((1..=300).map(plane))]);
    let counts = [0, 300, 1, 16, 17, 150];
    let starts =
        counts.map(|count| muon(Point::x() * (1502.0 - 5.0 * f64::from(count)), Point::x()));
    for trial in Trial::both(&detector) {
        let trial = trial.with_material().with_covariance(correlated([0.01; 6]));
        let trial =
            trial.with(|s| (s.jacobians, s.material_steps, s.smearing) = (true, true, [0.1; 2]));
        for (trace, count) in trial.run(&starts).iter().zip(counts) {
            assert_eq!(trace.surfaces(), (300 - count..300).collect::<Vec<_>>());
            assert_eq!(
                trace.material_steps.iter().map(|step| step.0[0]).collect::<Vec<_>>(),
                trace.surfaces()
            );
            for (before, hit) in trace.hits.iter().zip(trace.hits.iter().skip(1)) {
                assert_near(hit.jacobian[(0, 2)], 5.0, 1e-3);
                assert!(hit.covariance[(3, 3)] > before.covariance[(3, 3)]);
            }
        }
        // Cut short, a track fits its row at the first try, and must begin the same.
        let short = trial.with(|s| s.step_limit = 10).one(starts[1]);
        assert_eq!(short.hits, trial.one(starts[1]).hits[..10]);
    }
}

#[test]
fn recording_changes_what_is_listed_but_not_the_outcome() {
    let starts = spray(20, 1.0, 2.0);
    for trial in Trial::both(toy()) {
        let run = |recording| {
            trial.in_field(BZ).with_material().with(|s| s.recording = recording).run(&starts)
        };
        let [nothing, sensitive, all] =
            [Recording::Nothing, Recording::Sensitive, Recording::All].map(run);
        for ((nothing, sensitive), all) in nothing.into_iter().zip(sensitive).zip(all) {
            assert!(all.hits.len() > sensitive.hits.len() + 4);
            assert!(sensitive.hits.iter().all(|hit| all.hits.contains(hit)));
            assert_eq!(nothing, Trace { hits: Vec::new(), ..sensitive });
        }
    }
}

/// A large launch is sorted, and has a kernel of its own.
#[test]
fn large_launches_give_the_bytes_of_small_ones_on_every_device() {
    let mut starts = spray(33_000, 1.0, 3.0);
    // Directions on the edges of the sort's cells, and none at all.
    let odd = [Point::z(), -Point::z(), -Point::x(), Point::zeros(), Point::x() * f64::NAN];
    starts.extend(odd.map(|momentum| muon(Point::zeros(), momentum)));
    starts.push(Start::bound(0, 300, Vector6::new(0.0, 0.0, 9.0, -1.0, -1.0, 0.0).into()));
    let mut tracks = Tracks::<f32>::from(starts.iter().map(Start::cast).collect::<Vec<_>>());
    let own = |track| correlated([1e-3 + 1e-8 * track as f64; 6]).cast();
    tracks.covariances = (0..starts.len()).map(own).collect();

    let bytes = |device: &Device, batch_size| {
        let mut settings = Settings::default();
        (settings.field, settings.batch_size) = (MagneticField::Constant(BZ), Some(batch_size));
        let Results { outcomes, hits, covariances, .. } =
            Propagator::new(device, toy(), settings).unwrap().run(&tracks).unwrap();
        let parts: [&[u8]; 4] = [
            cast_slice(&outcomes),
            cast_slice(hits.offsets()),
            cast_slice(hits.items()),
            cast_slice(covariances.items()),
        ];
        parts.concat()
    };
    let small = bytes(cpu(), 1000);
    for device in Device::all_for_test() {
        assert!(bytes(&device, starts.len()) == small, "on {device}");
    }
}

#[test]
fn results_that_are_used_again_keep_nothing_of_the_run_before() {
    let mut settings = Settings::default();
    (settings.batch_size, settings.jacobians) = (Some(7), true);
    (settings.material_steps, settings.material_totals) = (true, true);
    let propagator = Propagator::<f64>::new(cpu(), toy(), settings).unwrap();
    let (mut first, second) =
        (Tracks::from(spray(30, 1.0, 2.0)), Tracks::from(spray(20, 3.0, 1.0)));
    first.covariances.push(correlated([0.01; 6]));
    let mut results = propagator.run(&first).unwrap();
    propagator.run_into(&second, &mut results).unwrap();
    assert_eq!(Ok(results), propagator.run(&second));
}

#[test]
fn a_stream_hands_over_what_was_done_before_its_source_failed() {
    let propagator =
        navray_navigation::Propagator::<f64>::new(cpu(), toy(), Default::default()).unwrap();
    let (mut asked, mut handed) = (0, Vec::new());
    let next = |_| {
        asked += 1;
        if asked == 3 { Err("a bad row".into()) } else { Ok(Some(spray(asked, 1.0, 1.0).into())) }
    };
    let ended = propagator.stream::<Box<dyn std::error::Error>>(next, |_, results| {
        handed.push(results.outcomes.len());
        Ok(())
    });
    assert_eq!(ended.unwrap_err().to_string(), "a bad row");
    assert_eq!(handed.first(), Some(&1));
}
