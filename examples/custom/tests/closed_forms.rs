//! Each of this crate's types against a closed form, in both precisions and on both executors.

use std::f64::consts::PI;

use navray::core::bytemuck::cast_slice;
use navray::geometry::builtin::ToyDetector;
use navray::navigation::MaterialEffects;
use navray::prelude::*;
use navray_example_custom::{Beam, Helix, Hexagon, Hexagons, Lens, Pixels, Trigger, telescope};

/// Runs `Beam::send` on the CPU, and checks that a GPU gives the same bytes.
fn send<R: Real, L: Layout, S: Copy>(
    detector: &Detector,
    stepper: S,
    starts: &[Start<f64>],
    needed: u32,
) -> (Vec<Outcome<R>>, Vec<u32>)
where
    for<'a> Beam<'a, R, L, S>: Launch,
{
    Beam::<R, L, S>::check_ptx().unwrap();
    let starts: Vec<_> = starts.iter().map(Start::cast).collect();
    let on = |device: Device| {
        Beam::<R, L, S>::send(&detector.upload(&device).unwrap(), stepper, &starts, needed).unwrap()
    };
    let (outcomes, occupancy) = on(Device::cpu(2).unwrap());
    if let Some(gpu) = Device::gpu_for_test().map(on) {
        assert!(cast_slice::<_, u8>(&gpu.0) == cast_slice::<_, u8>(&outcomes));
        assert_eq!(gpu.1, occupancy);
    }
    (outcomes, occupancy)
}

/// Points spread evenly over a square of this half width in the plane z = 0.
fn points(count: u64, half_width: f64) -> impl Iterator<Item = Vector3<f64>> + Clone {
    (0..count).map(move |id| {
        let [x, y] = Random::new(2, 0, id).uniform_pair().map(|u: f64| 2.0 * u - 1.0);
        Vector3::new(x, y, 0.0) * half_width
    })
}

fn along_z(position: Vector3<f64>) -> Start<f64> {
    Start::free(0, position, 0.0, Vector3::z(), 1.0)
}

/// Where a track from the origin is after `path` mm in 2 T along z, and its direction there.
fn helix(direction: Vector3<f64>, qop: f64, path: f64) -> [Vector3<f64>; 2] {
    let rate = -2.0 * units::GEV_PER_TESLA_MM * qop;
    let (across, first) = (direction.x.hypot(direction.y), direction.y.atan2(direction.x));
    let last = first + rate * path;
    let chord = Vector2::new(last.sin() - first.sin(), first.cos() - last.cos()) * across / rate;
    let heading = Vector3::new(across * last.cos(), across * last.sin(), direction.z);
    [chord.push(direction.z * path), heading]
}

fn hexagons_are_hit_within_six_lines<R: Real>() {
    let detector = telescope(10.0, &[100.0, 200.0, 300.0]).unwrap();
    let starts: Vec<_> = points(5000, 13.0).map(along_z).collect();
    let (outcomes, occupancy) =
        send::<R, Hexagons, _>(&detector, Helix { tesla: R::ZERO }, &starts, 2);

    let mut within = 0;
    for (point, outcome) in points(5000, 13.0).zip(outcomes) {
        let mut normals = (0..6).map(|side| (f64::from(side) + 0.5) * PI / 3.0);
        let hit = normals.all(|angle| point.x * angle.cos() + point.y * angle.sin() < 10.0);
        let expected = if hit { (Status::ReachedTarget, 2) } else { (Status::LeftWorld, 0) };
        assert_eq!((outcome.status(), outcome.sensitive_hits), expected, "{point:?}");
        within += u32::from(hit);
    }
    // The trigger ends the tracks before the third sensor, and does not count portals.
    assert_eq!(occupancy, [within, within, 0, 0, 0, 0]);
}

fn the_lens_focuses_as_its_equations_say<R: Real>() {
    let (strength, distance) = (0.01, 1500.0);
    let stepper = RungeKutta::new(Lens { strength: R::of(strength) });
    let starts: Vec<_> = points(500, 20.0).map(along_z).collect();
    let (outcomes, _) =
        send::<R, Hexagons, _>(&telescope(50.0, &[distance]).unwrap(), stepper, &starts, 1);

    let stiffness = units::GEV_PER_TESLA_MM * strength;
    for (start, outcome) in points(500, 20.0).zip(outcomes) {
        let (end, radius) = (algebra::cast::<R, f64>(outcome.position), start.x.hypot(start.y));
        // A ray near the axis swings about it. The error is of second order in its slope.
        let paraxial = start.xy() * (stiffness.sqrt() * distance).cos();
        assert!((end.xy() - paraxial).amax() < stiffness * radius.powi(3) + 1e-3, "{start:?}");
        // The canonical momentum along z is conserved exactly.
        let gained = 0.5 * stiffness * (end.xy().norm_squared() - radius * radius);
        assert!((outcome.direction.z.to_f64() - 1.0 - gained).abs() < 5e-7, "{start:?}");
    }
}

fn helices_end_where_they_should<R: Real>() {
    let momenta = points(500, 0.15).map(|across| across + Vector3::z() * 0.3);
    let starts = momenta.clone().map(|p| Start::free(0, Vector3::zeros(), 0.0, p, p.x.signum()));
    let detector = telescope(850.0, &[1500.0]).unwrap();
    let (outcomes, _) =
        send::<R, Hexagons, _>(&detector, Helix { tesla: R::TWO }, &starts.collect::<Vec<_>>(), 1);

    for (momentum, outcome) in momenta.zip(outcomes) {
        let (direction, path) = (algebra::unit(momentum), outcome.path.to_f64());
        let [expected, _] = helix(direction, momentum.x.signum() / algebra::norm(momentum), path);
        // The last step's own error, and a few roundings over the whole path.
        let limit = 2e-5 + 8.0 * R::EPSILON.to_f64() * path;
        assert!((algebra::cast(outcome.position) - expected).amax() < limit, "{momentum:?}");
        assert!((expected.z - 1500.0).abs() < limit, "{momentum:?}");
    }
}

#[test]
fn both_layouts_find_the_hits_that_the_stock_kernel_does() {
    let detector = ToyDetector::default().build().unwrap();
    let momenta = points(300, 1.0).map(|p| Vector3::new(p.x, 0.5, 4.0 * p.y));
    let starts: Vec<_> = momenta.map(|p| Start::free(0, Vector3::zeros(), 0.0, p, 1.0)).collect();
    let narrow = send::<f32, Pixels, _>(&detector, Helix { tesla: 2.0 }, &starts, u32::MAX);
    assert!(narrow == send::<f32, Stock, _>(&detector, Helix { tesla: 2.0 }, &starts, u32::MAX));
    let (_, occupancy) = narrow;

    let mut settings = Settings::default();
    (settings.field, settings.material) = ("0,0,2".parse().unwrap(), MaterialEffects::Off);
    let stock = Propagator::new(&Device::cpu(1).unwrap(), &detector, settings).unwrap();
    let mut expected = vec![0; occupancy.len()];
    for hit in stock.run(&starts.into()).unwrap().hits.items() {
        expected[hit.surface as usize] += 1;
    }
    assert!(expected.iter().sum::<u32>() > 1000);
    assert_eq!(occupancy, expected);
}

macro_rules! in_both_precisions {
    ($($test:ident),+) => {$(
        mod $test {
            #[test]
            fn single() {
                super::$test::<f32>();
            }

            #[test]
            fn double() {
                super::$test::<f64>();
            }
        }
    )+};
}

in_both_precisions!(
    hexagons_are_hit_within_six_lines,
    the_lens_focuses_as_its_equations_say,
    helices_end_where_they_should
);

/// Kernel code is plain Rust, so this calls it with no executor.
#[test]
fn the_helix_carries_the_jacobian_of_its_closed_form() {
    let detector = telescope(850.0, &[1500.0]).unwrap();
    let detector = detector.upload::<f64, Hexagons>(&Device::cpu(1).unwrap()).unwrap();
    let (view, mut occupancy) = (detector.view(), [0]);
    let plane = Facet::unbounded(shape::Frame::Cartesian, Transform::identity(), 0.0);
    let start = Vector6::new(3.0, -4.0, 0.7, 0.4, -2.0, 0.0);

    let mut track = Track::bound(Particle::muon(), &plane, &start.into()).with_jacobian();
    let mut trigger = Trigger { needed: 1, hits: 0, occupancy: ViewMut::new(&mut occupancy) };
    propagate(&mut track, &Helix { tesla: 2.0 }, &mut VolumeNavigator::new(&view), &mut trigger);

    let end = |start: Vector6<f64>| {
        let BoundParameters { loc0, loc1, phi, theta, qop, time } = start.into();
        let path = 1500.0 / theta.cos();
        let [shift, heading] = helix(algebra::direction(phi, theta), qop, path);
        let (phi, flight) = (heading.y.atan2(heading.x), path * track.particle().inverse_beta(qop));
        Vector6::new(loc0 + shift.x, loc1 + shift.y, phi, theta, qop, time + flight)
    };
    for (column, found) in track.jacobian().unwrap().column_iter().enumerate() {
        let nudge = Vector6::ith(column, 1e-5);
        let expected = (end(start + nudge) - end(start - nudge)) / 2e-5;
        // The curvature at the end is the cubic's, which is right to 0.05² / 12.
        let agree = |a: f64, b: f64| (a - b).abs() < 3e-4 * b.abs() + 1e-4;
        assert!(found.iter().zip(&expected).all(|(&a, &b)| agree(a, b)), "{found} {expected}");
    }
}

#[test]
fn a_bad_hexagon_and_a_layout_without_hexagons_are_refused() {
    let refusal = telescope(-1.0, &[100.0]).unwrap_err().to_string();
    assert!(refusal.contains("the apothem must be positive"), "{refusal}");

    let detector = telescope(1.0, &[100.0]).unwrap();
    let refusal = detector.upload::<f32, Stock>(&Device::cpu(1).unwrap()).err().unwrap();
    assert!(refusal.to_string().contains(<Hexagon<f32> as Shape<f32>>::NAME), "{refusal}");
}
