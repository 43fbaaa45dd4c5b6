//! The same bytes on every device, with any number of threads and any batch size.

use navray_device::Device;
use navray_geometry::builtin::{Telescope, WireChamber};
use navray_geometry::material::Material;
use navray_geometry::shape::{Annulus, Cylinder};
use navray_geometry::{Detector, MapCoordinates, SurfaceKind, SurfaceMaterial, VolumeMaterial};
use navray_navigation::actor::Recording;
use navray_navigation::field::{Field, FieldMap, MagneticField, Outside, Solenoid};
use navray_navigation::interaction::Straggling;
use navray_navigation::navigator::NearMisses;
use navray_navigation::{MaterialEffects, Particle, Propagator, Start, Target};

use crate::support::*;

/// The toy detector with every kind of material: maps on portals, and gas or a map in the volumes.
pub fn dressed_toy() -> Detector {
    let mut builder = toy().clone().into_builder();
    for (index, volume) in builder.volumes.iter_mut().enumerate() {
        let axes = [regular(0.0, 180.0, 3), regular(-3.0, 3.0, 2), regular(-900.0, 900.0, 2)];
        let materials = [Material::AIR, Material::WATER, Material::VACUUM].repeat(4);
        let map = VolumeMaterial::Map { coordinates: MapCoordinates::Cylindrical, axes, materials };
        volume.material = [None, Some(Material::AIR.into()), Some(map)][index % 3].clone();
        for portal in volume.surfaces.iter_mut().filter(|s| s.kind == SurfaceKind::Portal) {
            let axes = [regular(-3.0, 100.0, 2), regular(-3.0, 3.0, 2)];
            portal.material = Some(SurfaceMaterial::Map {
                axes,
                slabs: [0.1, 0.2, 0.0, 0.3].map(silicon).into(),
            });
        }
    }
    builder.build().unwrap()
}

/// A solenoid's field: in x, y and z with a hard edge, and in r and z with none.
pub fn maps() -> [MagneticField; 2] {
    let solenoid = |point| Solenoid::<f64>::new(2.0, 400.0, 600.0).at(point);
    let (across, along) = (regular(-160.0, 160.0, 8), regular(-700.0, 700.0, 14));
    let cartesian = FieldMap::sample_cartesian([across.clone(), across, along.clone()], solenoid);
    let cylindrical = FieldMap::sample_cylindrical([regular(0.0, 200.0, 8), along], solenoid);
    [(cartesian, Outside::Zero), (cylindrical, Outside::Nearest)]
        .map(|(map, outside)| map.unwrap().with_outside(outside).into())
}

/// The jobs that have kernels of their own in any field.
pub fn tuned<'a>(plain: &Trial<'a>) -> [(&'static str, Trial<'a>); 5] {
    let covariance = plain.with_material().with_covariance(correlated([1e-3; 6]));
    let simulate = |s: &mut navray_navigation::Settings| {
        (s.material, s.smearing) = (MaterialEffects::Simulated(Straggling::Landau), [0.01, 0.05]);
        s.particle = Particle::from_pdg(11).unwrap();
    };
    [
        ("tuned navigation", plain.clone()),
        ("tuned material", plain.with_material()),
        ("tuned simulation", plain.with(simulate)),
        ("tuned simulation and covariance", covariance.with(simulate)),
        ("tuned covariance", covariance),
    ]
}

/// Calls `check` with each stock kernel and each option, and with starts for it, some of them bad.
fn with_every_option(tracks: u64, check: impl Fn(&str, &Trial, &[Start<f64>])) {
    let mut starts = [spray(tracks, 0.7, 3.0), spray(tracks / 8, 0.04, 0.5)].concat();
    let plain = Trial::new(Double, toy()).in_field(BZ).with(|s| s.path_limit = 2000.0);
    let hits = plain.run(&starts);
    starts.extend(hits.iter().take(20).filter_map(|trace| trace.hits.first()).map(Record::restart));
    starts
        .extend([Point::zeros(), BZ * f64::NAN, BZ].map(|momentum| muon(Point::zeros(), momentum)));
    starts.push(muon(BZ * 1e4, BZ));

    let full =
        plain.with_material().with_covariance(correlated([0.02, 0.05, 1e-3, 5e-4, 0.01, 1.0]));
    let (dressed, wires) = (dressed_toy(), WireChamber::default().build().unwrap());
    let traced = Trial {
        detector: &dressed,
        ..full.with(|s| (s.material_totals, s.material_steps) = (true, true))
    };
    let simulated = |straggling| {
        traced.with(|s| {
            (s.material, s.smearing, s.seed) =
                (MaterialEffects::Simulated(straggling), [0.01, 0.05], 7)
        })
    };
    let toward = |target| full.with(|s| (s.target, s.jacobians) = (Some(target), true));
    let within = |field| full.with(|s| (s.field, s.jacobians) = (field, true));
    let [cartesian, cylindrical] = maps();
    let module = hits[0].hits[0].surface;
    let moved = toy().surface(module).unwrap().transform.shifted(xyz(1.0, 2.0, 3.0));
    let routes = (0..starts.len()).map(|i| hits[i % hits.len()].surfaces()).collect();
    let (inner_radius, outer_radius, min_phi, max_phi) = (5.0, 400.0, -2.0, 2.0);
    let annulus = Annulus {
        inner_radius,
        outer_radius,
        min_phi,
        max_phi,
        mean_phi: 0.7,
        shift_x: 1.0,
        shift_y: 2.0,
    };
    let [annuli, pipes] =
        [annulus.into(), Cylinder { radius: 40.0, min_z: -20.0, max_z: 20.0 }.into()].map(
            |shape| {
                let mut telescope = Telescope::default();
                (telescope.shape, telescope.axis) = (shape, xyz(1.0, 0.5, 0.2));
                telescope.build().unwrap()
            },
        );

    for (name, trial) in [
        ("navigation", plain.clone()),
        ("portals", plain.with(|s| s.recording = Recording::All)),
        (
            "limits",
            full.with(|s| {
                (s.momentum_limit, s.step_limit, s.recording) = (0.0399, 20, Recording::Nothing)
            }),
        ),
        ("covariance", full.clone()),
        ("wires", Trial { detector: &wires, ..full.clone() }),
        ("annuli", Trial { detector: &annuli, ..full.clone() }),
        ("cylinders", Trial { detector: &pipes, ..full.clone() }),
        ("alignment", Trial { moves: vec![(module, moved)], ..full.clone() }),
        ("solenoid", within("solenoid:2,400,600".parse().unwrap())),
        ("map in x, y, z", within(cartesian.clone())),
        ("map in r, z", within(cylindrical.clone()).with(|s| s.field_gradient = false)),
        ("surface", toward(Target::Surface(module))),
        ("plane", toward(Target::Plane(facing_x(60.0)))),
        ("cylinder", toward(Target::Cylinder(100.0))),
        ("perigee", toward(Target::Perigee(xyz(1.0, 2.0, 0.0))).with(|s| s.backward = true)),
        ("routes", Trial { routes, ..traced.clone() }),
        (
            "near misses",
            full.with(|s| s.near_misses = NearMisses::within(0.5).and_sigmas(3.0, 4.0)),
        ),
        ("Gauss", simulated(Straggling::Gaussian)),
        ("Landau", simulated(Straggling::Landau)),
        ("electrons", traced.with(|s| s.particle = Particle::from_pdg(11).unwrap())),
        ("backward", traced.with(|s| s.backward = true)),
    ] {
        check(name, &trial, &starts);
    }
    for (detector, field) in
        [toy(), &wires].into_iter().flat_map(|it| [(it, &cartesian), (it, &cylindrical)])
    {
        for (name, trial) in tuned(&Trial { detector, ..plain.with(|s| s.field = field.clone()) }) {
            check(name, &trial, &starts);
        }
    }
}

/// Compares one CPU thread and one batch with `device` and a last batch of one track.
fn assert_same_bytes(device: &Device, tracks: u64) {
    with_every_option(tracks, |name, trial, starts| {
        let batched = trial.with(|s| s.batch_size = Some(starts.len() - 1));
        for (found, expected) in [
            (
                bytes(&batched.results::<f32>(device, starts)),
                bytes(&trial.results::<f32>(cpu(), starts)),
            ),
            (
                bytes(&batched.results::<f64>(device, starts)),
                bytes(&trial.results::<f64>(cpu(), starts)),
            ),
        ] {
            let differing: Vec<_> =
                (0..6).filter(|&output| found[output] != expected[output]).collect();
            assert!(differing.is_empty(), "with {name}, the outputs {differing:?} differ");
        }
    });
}

#[test]
fn results_do_not_depend_on_threads_or_batches() {
    assert_same_bytes(&Device::cpu(3).unwrap(), 160);
}

#[test]
fn the_gpu_gives_the_cpu_s_bytes() {
    if let Some(gpu) = Device::gpu_for_test() {
        assert_same_bytes(&gpu, 4000);
    }
}

#[test]
fn the_stored_ptx_is_built_from_this_source() {
    Propagator::<f32>::check_ptx().unwrap();
    Propagator::<f64>::check_ptx().unwrap();
}

#[test]
fn the_kernels_agree_where_they_do_the_same() {
    let starts = spray(100, 0.7, 3.0);
    let states = |trial: Trial| -> Vec<_> {
        let hits = trial.run(&starts).into_iter().flat_map(|trace| trace.hits);
        hits.map(|hit| (hit.surface, hit.path, hit.parameters)).collect()
    };
    for trial in Trial::both(toy()) {
        let trial = trial.in_field(BZ);
        let (navigated, general) =
            (states(trial.clone()), trial.with(|s| s.material_totals = true));
        assert!(navigated == states(trial.with_covariance(correlated([0.01; 6]))));
        assert!(navigated == states(general.clone()));
        assert!(states(trial.with_material()) == states(general.with_material()));
    }
}

#[test]
fn a_simulated_track_depends_on_its_id_and_the_seed_and_not_on_its_place() {
    let starts = spray(10, 1.0, 2.0);
    for trial in Trial::both(toy()) {
        let trial = trial.with(|s| s.material = MaterialEffects::Simulated(Straggling::Landau));
        let seventh = trial.run(&starts).remove(7);
        let (position, time, momentum, charge) = starts[7].as_free().unwrap();
        assert_eq!(trial.one(starts[7]), seventh);
        assert_ne!(
            trial.one(Start::free(7 + (1 << 32), position, time, momentum, charge)),
            seventh
        );
        assert_ne!(trial.with(|s| s.seed = 1 << 32).one(starts[7]), seventh);
    }
}
