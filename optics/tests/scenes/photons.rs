//! Photons in scenes, with the stock processes.

use navray_core::algebra::{Matrix3, Vector3, cast};
use navray_core::{Random, Real, bytemuck};
use navray_device::Device;
use navray_navigation::Status;
use navray_optics::model::{Chances, Curve, Emitter, Material, Spectrum, Surface};
use navray_optics::navigator::Place;
use navray_optics::scene::{Affine, Mesh, Part, Scene, SceneBuilder, Sides};
use navray_optics::{
    Flag, OpticksPhoton, Photon, PhotonGeometry, Records, Rules, Setup, StoredPhoton,
    TransportSettings, Weighting,
};

const COUNT: u64 = 4000;

fn beam<R: Real>(
    start: Vector3<f64>,
    along: Vector3<f64>,
    across: Vector3<f64>,
) -> Vec<StoredPhoton<R>> {
    let photon = |item| {
        Photon::new(
            Flag::Torch,
            start,
            cast(along),
            cast(across),
            R::of(350.0),
            Random::new(0, 0, item),
        )
    };
    (0..COUNT).map(|item| photon(item).store()).collect()
}

/// Moves the photons up to each limit in turn.
fn transport<R: Real>(
    device: &Device,
    scene: &PhotonGeometry,
    photons: &[StoredPhoton<R>],
    weighting: Weighting,
    limits: &[u32],
) -> Vec<StoredPhoton<R>> {
    let setup = Setup::<R>::new(device, scene, Rules::Chroma).unwrap();
    let (mut photons, mut settings) =
        (device.upload(photons).unwrap(), TransportSettings::default());
    for &limit in limits {
        (settings.max_interactions, settings.weighting) = (limit, weighting);
        setup.enqueue_transport(device, photons.view_mut(), &settings, Records::NOTHING).unwrap();
    }
    photons.to_vec().unwrap()
}

fn fates(scene: &PhotonGeometry, photons: &[StoredPhoton<f32>]) -> Vec<Photon<f32>> {
    let photons = transport(&Device::cpu(1).unwrap(), scene, photons, Weighting::default(), &[100]);
    photons.iter().map(|photon| photon.restore(0)).collect()
}

/// A box of material 0 whose walls detect everything.
fn room(mut material: Material, frame: Affine) -> SceneBuilder {
    let mut scene = Scene::builder("room");
    material.name = "air".into();
    let (air, mut walls) = (scene.material(material), Chances::default());
    walls.detect = Curve::constant(1.0);
    let walls = scene.surface(Surface::new("walls", walls));
    let sides = Sides::new(air, air).with_surface(walls);
    scene.add(Part::new("room", Mesh::cuboid([1000.0; 3]).unwrap(), sides).placed([frame]));
    scene
}

fn clear(index: f64) -> Material {
    Material::new("glass", Curve::constant(index))
}

#[test]
fn a_thin_film_re_emits_both_ways_wherever_it_is() {
    // One absorption length of 100 nm for blue light, and none for the green that it emits.
    let mut dye = clear(1.0);
    dye.absorption_length = Curve::of_wavelength([[400.0, 1e-4], [450.0, 1e9]]);
    dye.components = vec![Emitter::new(
        dye.absorption_length.clone(),
        Curve::constant(1.0),
        Spectrum::line(500.0),
    )];
    let tilted = Matrix3::new(0.36, 0.48, -0.8, -0.8, 0.6, 0.0, 0.48, 0.64, 0.6);
    for origin in [Vector3::zeros(), Vector3::new(2e4, -2e4, 1e4)] {
        let frame = Affine { matrix: tilted, origin };
        let mut scene = room(clear(1.0), frame);
        let sides = Sides::new(scene.material(dye.clone()), 0);
        scene.add(
            Part::new("film", Mesh::cuboid([500.0, 500.0, 5e-5]).unwrap(), sides).placed([frame]),
        );
        let (along, start) = (tilted * Vector3::z(), frame.apply(Vector3::new(30.0, 70.0, -900.0)));
        let photons =
            fates(&scene.build().unwrap().into(), &beam(start, along, tilted * Vector3::x()));

        assert!(photons.iter().all(|photon| photon.latest() == Flag::Detected));
        let green: Vec<_> = photons.iter().filter(|photon| photon.wavelength > 450.0).collect();
        let back: Vec<_> =
            green.iter().filter(|photon| photon.direction.dot(&cast(along)) < 0.0).collect();
        // In, emitted, out through the triangle that it came in by, detected.
        assert!(back.iter().all(|photon| photon.interactions() == 4));
        let absorbed = 1.0 - (-1.0_f64).exp();
        for (count, share) in [(green.len(), absorbed), (back.len(), absorbed / 2.0)] {
            let sigma = (share * (1.0 - share) * COUNT as f64).sqrt();
            assert!((count as f64 - share * COUNT as f64).abs() < 4.0 * sigma, "{count}");
        }
    }
}

/// Glass beads along x, the last one mirrored, in air that scatters.
fn beads(scattering_length: f64) -> PhotonGeometry {
    let mut air = clear(1.0);
    air.scattering_length = Curve::constant(scattering_length);
    let mut scene = room(air, Affine::at(Vector3::zeros()));
    let (glass, mut cathode) = (scene.material(clear(1.5)), Chances::default());
    (cathode.detect, cathode.reflect_diffuse) = (Curve::constant(0.25), Curve::constant(0.25));
    let sides = Sides::new(glass, 0).with_surface(scene.surface(Surface::new("cathode", cathode)));
    let mut places = [200.0, 500.0].map(|x| Affine::at(Vector3::x() * x));
    places[1].matrix.m11 = -1.0;
    scene
        .add(Part::new("bead", Mesh::sphere(100.0, 16).unwrap(), sides).placed(places).as_sensor());
    scene.build().unwrap().into()
}

#[test]
fn a_detection_names_its_copy_and_a_photon_outside_is_lost() {
    let scene = beads(f64::INFINITY);
    let photons = fates(&scene, &beam(Vector3::zeros(), Vector3::x(), Vector3::y()));
    let mut counts = [0; 3];
    for photon in photons {
        let sensor = photon.sensor().min(2) as usize;
        let is_at = |x: f64| (photon.position() - Vector3::x() * x).amax() < 100.1;
        assert_eq!(
            [is_at(200.0), is_at(500.0), photon.position().amax() > 999.9],
            [0, 1, 2].map(|at| at == sensor)
        );
        counts[sensor] += 1;
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");

    let lost = fates(&scene, &beam(Vector3::x() * 2000.0, Vector3::x(), Vector3::y()))[0];
    assert_eq!(
        (lost.latest(), lost.status(), lost.interactions()),
        (Flag::Missed, Status::LeftWorld, 1)
    );
}

fn results_are_the_same<R: Real>() {
    let (scene, photons) = (beads(300.0), beam::<R>(Vector3::zeros(), Vector3::x(), Vector3::y()));
    for weighting in [Weighting::default(), Weighting::UNBIASED] {
        let whole = transport(&Device::cpu(1).unwrap(), &scene, &photons, weighting, &[50]);
        for device in Device::all_for_test() {
            let paused = transport(&device, &scene, &photons, weighting, &[1, 3, 50]);
            assert!(
                bytemuck::cast_slice::<_, u8>(&paused) == bytemuck::cast_slice::<_, u8>(&whole)
            );
        }
    }
}

#[test]
fn pauses_and_devices_change_no_byte() {
    results_are_the_same::<f32>();
    results_are_the_same::<f64>();
}

#[test]
fn points_and_rays_find_their_materials() {
    for device in Device::all_for_test() {
        let setup = Setup::<f32>::new(&device, &beads(1e9), Rules::Chroma).unwrap();
        let points = device.upload(&[0.0, 200.0, 500.0, 3000.0].map(|x| [x, 0.0, 0.0])).unwrap();
        let mut places = device.buffer(4).unwrap();
        setup.enqueue_locate(&device, points.view(), places.view_mut()).unwrap();
        let [air, glass] = [0, 1].map(|material| Place { volume: material, material });
        assert_eq!(places.to_vec().unwrap(), [air, glass, glass, Place::NOWHERE]);

        let photon = beam::<f32>(Vector3::zeros(), Vector3::x(), Vector3::y())[0].restore(0);
        let rays = setup.geometry().scan_rays(&[OpticksPhoton::new(&photon, 0)], 9).unwrap();
        let name = |volume| setup.geometry().volume_name(volume).unwrap();
        let segments = rays.segments.items().iter();
        let found: Vec<_> =
            segments.map(|piece| (name(piece.volume), piece.distance as f32)).collect();
        assert_eq!(
            found,
            [("air", 100.0), ("glass", 300.0), ("air", 400.0), ("glass", 600.0), ("air", 1000.0)]
        );
    }
}
