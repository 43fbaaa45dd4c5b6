//! Small worlds, and photons to send through them.

use navray_core::algebra::{Vector3, cast, cross, unit};
use navray_core::{Random, Real};
use navray_device::Device;
use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_optics::{
    Flag, History, Photon, Records, Rules, Setup, StoredPhoton, TransportSettings,
};
use navray_solids::{LogicalVolume, OpticalSurface, Placement, Property, Solid, Substance, World};

pub fn at(x: f64, y: f64, z: f64) -> Transform {
    Transform::at(Vector3::new(x, y, z))
}

/// A frame whose axes are along none of the world's.
pub fn tilted(origin: Vector3<f64>) -> Transform {
    Transform::new(origin, Vector3::new(0.3, -0.5, 0.8), Vector3::new(0.9, 0.4, 0.1))
}

/// The frame that is `outer`, moved along its own z axis.
pub fn along(outer: &Transform, z: f64) -> Transform {
    outer.shifted(outer.z_axis * z)
}

pub fn block(x: f64, y: f64, z: f64) -> Solid {
    Solid::Box { half: Vector3::new(x, y, z) }
}

pub fn flat(value: f64) -> Property {
    Property::Table(vec![[1e-6, value], [7e-6, value]])
}

/// A cube of vacuum, as volume 0.
pub fn hall(half: f64) -> World {
    let mut world = World::default();
    let vacuum = substance(&mut world, &[("RINDEX", 1.0)]);
    world.volumes.push(LogicalVolume::new("hall", block(half, half, half), vacuum));
    world
}

pub fn substance(world: &mut World, properties: &[(&str, f64)]) -> usize {
    let mut substance =
        Substance::new(format!("substance {}", world.substances.len()), Material::AIR);
    substance.properties.extend(properties.iter().map(|&(name, value)| (name.into(), flat(value))));
    world.substances.push(substance);
    world.substances.len() - 1
}

pub fn metal(world: &mut World, properties: &[(&str, f64)]) -> usize {
    let mut surface = OpticalSurface::new(format!("surface {}", world.surfaces.len()));
    surface.kind = "dielectric_metal".into();
    surface.properties.extend(properties.iter().map(|&(name, value)| (name.into(), flat(value))));
    world.surfaces.push(surface);
    world.surfaces.len() - 1
}

/// Adds a logical volume, and places it once.
pub fn place(
    world: &mut World,
    mother: usize,
    name: &str,
    solid: Solid,
    substance: usize,
    frame: Transform,
) -> usize {
    let volume = world.volumes.len();
    world.volumes.push(LogicalVolume::new(name, solid, substance));
    world.volumes[mother].daughters.push(Placement::new(name, volume, frame));
    volume
}

pub fn isotropic(random: &mut Random) -> Vector3<f64> {
    let ([x, y], [z, _]) = (random.normal_pair(), random.normal_pair());
    unit(Vector3::new(x, y, z))
}

/// Photons of 400 nm, each from its own start and direction.
pub fn photons<R: Real>(
    count: u64,
    ray: impl Fn(&mut Random) -> (Vector3<f64>, Vector3<f64>),
) -> Vec<StoredPhoton<R>> {
    let photon = |item| {
        let mut random = Random::new(99, 0, item);
        let (start, direction) = ray(&mut random);
        let polarisation = cast(unit(cross(direction, isotropic(&mut random))));
        let (direction, random) = (cast(unit(direction)), Random::new(0, 0, item));
        Photon::new(Flag::Torch, start, direction, polarisation, R::of(400.0), random).store()
    };
    (0..count).map(photon).collect()
}

/// Moves photons on `device` with each limit in turn, and gives their ends and histories.
pub fn transport_on<R: Real>(
    device: &Device,
    world: &World,
    photons: &[StoredPhoton<R>],
    limits: &[u32],
) -> (Vec<StoredPhoton<R>>, Vec<History>) {
    let setup = Setup::<R>::new(device, &world.clone().into(), Rules::Geant4).unwrap();
    let mut histories = device.zeroed(photons.len()).unwrap();
    let mut photons = device.upload(photons).unwrap();
    for &limit in limits {
        let mut settings = TransportSettings::default();
        settings.max_interactions = limit;
        let records = Records { histories: histories.view_mut(), ..Records::NOTHING };
        setup.enqueue_transport(device, photons.view_mut(), &settings, records).unwrap();
    }
    (photons.to_vec().unwrap(), histories.to_vec().unwrap())
}

pub fn transport<R: Real>(
    world: &World,
    photons: &[StoredPhoton<R>],
    limit: u32,
) -> Vec<Photon<R>> {
    let (ends, _) = transport_on(&Device::cpu(1).unwrap(), world, photons, &[limit]);
    ends.iter().map(|photon| photon.restore(0)).collect()
}

/// Asserts that the share of photons with this last flag is within four standard errors.
#[track_caller]
pub fn assert_share<R: Real>(photons: &[Photon<R>], flag: Flag, expected: f64) {
    let count = photons.len() as f64;
    let share = photons.iter().filter(|photon| photon.latest() == flag).count() as f64 / count;
    let error = (expected * (1.0 - expected) / count).sqrt();
    assert!((share - expected).abs() <= 4.0 * error, "{flag}: {share}, for {expected}");
}
