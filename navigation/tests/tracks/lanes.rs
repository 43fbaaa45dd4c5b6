//! A CPU's vector lanes give each track the bytes that it has alone, whatever shares its vector.

use std::sync::LazyLock;

use navray_core::algebra::direction;
use navray_core::grid::{Binning, Bounds};
use navray_core::lanes::Vectors;
use navray_geometry::builtin::WireChamber;
use navray_geometry::material::Material;
use navray_geometry::shape::{Cylinder, Straw};
use navray_geometry::{Detector, Slab, Surface, Transform, Volume};
use navray_navigation::actor::Recording;
use navray_navigation::field::{Field, FieldMap, MagneticField, Outside, Solenoid};
use navray_navigation::interaction::Straggling;
use navray_navigation::{BoundParameters, MaterialEffects, Particle, Start, Status};
use proptest::prelude::*;

use crate::devices::{dressed_toy, maps, tuned};
use crate::support::*;

/// Modules with mapped portals; wires; and boxes that hold planes, cylinders and a straw.
fn detectors() -> &'static [Detector; 4] {
    static ALL: LazyLock<[Detector; 4]> = LazyLock::new(|| {
        let mut hollow = dressed_toy().into_builder();
        hollow.volumes.iter_mut().for_each(|volume| volume.material = None);
        let lead = Slab { material: Material::LEAD, thickness: 5.0 };
        let tilted = Transform::facing(xyz(400.0, 20.0, 0.0), xyz(0.2, 0.3, 1.0));
        let mut contents: Vec<_> = (1..=6).map(|i| square(40.0 * f64::from(i), 90.0)).collect();
        contents.extend([
            square(40.0, 300.0).with_material(lead),
            Surface::sensitive(tilted, Cylinder { radius: 60.0, min_z: -200.0, max_z: 200.0 }),
            Surface::sensitive(tilted, Straw { radius: 80.0, half_z: 200.0 }),
        ]);
        let barrels = [barrel(30.0), barrel(30.0).with_material(silicon(1.0)), barrel(100.0)];
        [
            hollow.build().unwrap(),
            WireChamber::default().build().unwrap(),
            joined([bay(-300.0, 20.0), holding(bay(20.0, 700.0), contents)]),
            joined([holding(Volume::tube("can", [0.0, 100.0], [-1000.0, 1000.0]), barrels)]),
        ]
    });
    &ALL
}

/// None; two constant ones; maps with and without a jump; and one with uneven axes.
fn fields() -> &'static [MagneticField; 6] {
    static ALL: LazyLock<[MagneticField; 6]> = LazyLock::new(|| {
        let uneven = |edges: &[f64]| Binning::irregular(edges.to_vec(), Bounds::Closed).unwrap();
        let axes = [uneven(&[0.0, 20.0, 90.0, 150.0]), uneven(&[-500.0, -50.0, 0.0, 200.0, 600.0])];
        let map =
            FieldMap::sample_cylindrical(axes, |at| Solenoid::<f64>::new(2.0, 400.0, 600.0).at(at));
        let [cartesian, cylindrical] = maps();
        [
            MagneticField::None,
            MagneticField::Constant(BZ),
            MagneticField::Constant(xyz(0.5, -1.0, 3.0)),
            cartesian,
            cylindrical,
            map.unwrap().with_outside(Outside::Zero).into(),
        ]
    });
    &ALL
}

/// Ordinary tracks, with loopers, tangents, starts on surfaces and bad starts among them.
fn start() -> impl Strategy<Value = Start<f64>> {
    let (phi, theta, charge) =
        (-3.2..3.2, 0.0..3.15, prop::sample::select(vec![-1.0, 1.0, 2.0, 0.0]));
    (0..16, phi, theta, -1.7..2.0_f64, charge, 0..40_u32, -1e-4..1e-4).prop_map(
        |(kind, phi, theta, digits, charge, index, nudge): (_, f64, f64, _, f64, _, f64)| {
            let (momentum, heading) = (10_f64.powf(digits), direction(phi, theta));
            let free = |at, momentum| Start::free(index.into(), at, 0.0, momentum, charge);
            let parameters = BoundParameters {
                loc0: 0.5,
                loc1: 1.0,
                phi,
                theta,
                qop: 1.0 / momentum,
                time: 0.0,
            };
            let (across, origin) = (xyz(heading.x, heading.y, 0.0), Point::zeros());
            match kind {
                0 => Start::bound(0, index, parameters),
                1 => Start::bound(0, index, parameters).with_material_applied(index as i16 % 4 - 1),
                2 => Start::bound(0, u32::MAX - index % 2, parameters),
                // Its circle in 2 T all but touches a radius of 30 mm.
                3 => free(
                    origin,
                    direction(phi, std::f64::consts::FRAC_PI_2) * 0.008_993_773_74 * (1.0 + nudge),
                ),
                4 => free(xyz(-20.0, 30.0 + nudge, 0.0), Point::x() * momentum),
                5 => free(origin, across * 0.02 + Point::z() * nudge),
                6 => free(origin, Point::z() * momentum),
                7 => free(xyz(20.0, 0.0, 0.0), xyz(nudge, heading.y, heading.z) * momentum),
                8 => free(
                    [origin, BZ * 1e5][index as usize % 2],
                    heading * [f64::NAN, 1.0, 0.0, 1e-18][index as usize / 10],
                ),
                _ => free(heading * f64::from(index), heading * momentum),
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, max_shrink_iters: 64, ..ProptestConfig::default() })]

    #[test]
    fn a_mixed_batch_has_the_bytes_of_one_track_at_a_time(
        starts in prop::collection::vec(start(), 1..90),
        (detector, field, effects) in (0..4_usize, 0..6_usize, 0..3_usize),
        [covariance, portals, electrons, limited, smeared, graded] in any::<[bool; 6]>(),
    ) {
        let mut trial = Trial::new(Single, &detectors()[detector]).with(|s| {
            let simulated = MaterialEffects::Simulated(Straggling::Landau);
            s.material = [MaterialEffects::Off, MaterialEffects::Mean, simulated][effects];
            (s.field, s.field_gradient, s.step_limit) = (fields()[field].clone(), graded, 3000);
            s.recording = if portals { Recording::All } else { Recording::Sensitive };
            s.particle = if electrons { Particle::from_pdg(11).unwrap() } else { s.particle };
            s.smearing = [if smeared { 0.01 } else { 0.0 }; 2];
            if limited {
                (s.path_limit, s.momentum_limit, s.step_limit) = (300.0, 0.03, 14);
            }
        });
        trial.covariance = covariance.then(|| correlated([0.02, 0.05, 1e-3, 5e-4, 0.01, 1.0]));
        trial.results_in_any_lanes::<f32>(&starts);
        trial.results_in_any_lanes::<f64>(&starts);
    }
}

#[test]
fn tracks_that_end_in_every_way_share_a_vector() {
    let bad =
        [Start::bound(0, 9999, BoundParameters::default()), muon(BZ * 1e4, BZ), muon(BZ, BZ * 0.0)];
    let too_slow = muon(Point::zeros(), Point::x() * 1e-18);
    let starts = [
        spray(20, 0.03, 1.0),
        bad.into(),
        spray(20, 2.0, 1.0),
        vec![too_slow],
        spray(9, 0.005, 0.0),
    ];
    for trial in Trial::both(&detectors()[2]) {
        let traces = trial.in_field(BZ).with_material().run(&starts.concat());
        let mut statuses: Vec<_> = traces.iter().map(|trace| trace.status).collect();
        statuses.sort();
        statuses.dedup();
        use Status::*;
        assert_eq!(
            statuses,
            [LeftWorld, PathLimit, Stopped, BadStart, OutsideWorld, NoSuchSurface, StepFailed]
        );
    }
}

#[test]
fn the_usual_jobs_run_in_lanes() {
    let expected = if Vectors::up_to(512).is_some() { "in_lanes" } else { "propagate_any" };
    for field in fields() {
        for (name, trial) in tuned(&Trial::new(Single, toy()).with(|s| s.field = field.clone())) {
            assert_eq!(
                trial.results::<f32>(cpu(), &spray(1, 0.7, 3.0)).kernel(),
                Some(expected),
                "{name}"
            );
        }
    }
}
