//! An example detector that needs no files.

use std::f64::consts::PI;

use navray_core::algebra::Vector3;
use navray_geometry::Transform;
use navray_geometry::material::Material;
use navray_solids::solid::{Angles, Radii};
use navray_solids::{
    LogicalVolume, OpticalSurface, Placement, Properties, Property, Solid, Substance, World,
};

use crate::kernel::photon::state::EV_NM;

/// The name of [`tank`] in commands.
pub const TANK: &str = "tank";

const PMTS: i32 = 200;

/// A ball of liquid scintillator (radius 800 mm) in an acrylic shell (820 mm), in a black tank of
/// water (1,500 mm). Two hundred round PMTs of radius 100 mm stand 1,350 mm from the middle.
///
/// Its properties are round numbers that are typical of such materials, and no real detector's.
pub fn tank() -> World {
    let mut world = World::default();
    world.name = TANK.into();
    let mut add = |name: &str, radius: f64, bulk: Material, properties: Properties| {
        let mut substance = Substance::new(name, bulk);
        substance.properties = properties;
        world.substances.push(substance);
        let radii = Radii { inner: 0.0, outer: radius };
        let ball = Solid::Sphere { radii, phi: Angles::ALL_PHI, theta: Angles::ALL_THETA };
        world.volumes.push(LogicalVolume::new(name, ball, world.volumes.len()));
        world.volumes.len() - 1
    };
    let clear = |index: [f64; 2], absorption: [f64; 3]| {
        Properties::from([
            by_wavelength("RINDEX", &[[250.0, index[0]], [700.0, index[1]]]),
            by_wavelength(
                "ABSLENGTH",
                &[[300.0, absorption[0]], [420.0, absorption[1]], [600.0, absorption[2]]],
            ),
        ])
    };
    let mut water = clear([1.38, 1.33], [2e4, 6e4, 4e3]);
    water.extend([rayleigh(1.5e5)]);
    let mut liquid = clear([1.56, 1.48], [10.0, 1.5e4, 2e4]);
    liquid.extend(scintillation());

    let hall = add("hall", 2000.0, Material::AIR, clear([1.0; 2], [1e9; 3]));
    let tank = add("tank", 1510.0, Material::IRON, Properties::new());
    let water = add("water", 1500.0, Material::WATER, water);
    let shell = add("acrylic", 820.0, Material::POLYSTYRENE, clear([1.55, 1.48], [30.0, 2e3, 4e3]));
    let liquid = add("scintillator", 800.0, Material::POLYSTYRENE, liquid);
    let glass = add("pmt_glass", 100.0, Material::SILICON, clear([1.52, 1.47], [10.0, 1e3, 1e3]));
    let vacuum = add("pmt_vacuum", 97.0, Material::VACUUM, clear([1.0; 2], [1e9; 3]));

    let efficiency = [[280.0, 0.0], [340.0, 0.28], [420.0, 0.3], [500.0, 0.15], [650.0, 0.0]];
    for (volume, name, finish, reflectivity, efficiency) in [
        (tank, "liner", "ground", 0.1, &[[250.0, 0.0], [700.0, 0.0]][..]),
        (vacuum, "photocathode", "polished", 0.15, &efficiency),
    ] {
        let mut surface = OpticalSurface::new(name);
        (surface.model, surface.kind) = ("unified".into(), "dielectric_metal".into());
        (surface.finish, surface.value) = (finish.into(), 0.0);
        surface.properties = Properties::from([
            by_wavelength("REFLECTIVITY", &[[250.0, reflectivity], [700.0, reflectivity]]),
            by_wavelength("EFFICIENCY", efficiency),
        ]);
        world.volumes[volume].skin = Some(world.surfaces.len());
        world.surfaces.push(surface);
    }

    let mut place = |mother: usize, volume: usize, copy: i32, origin: Vector3<f64>| {
        let mut placement =
            Placement::new(&world.volumes[volume].name, volume, Transform::at(origin));
        placement.copy = copy;
        world.volumes[mother].daughters.push(placement);
    };
    for (mother, volume) in
        [(hall, tank), (tank, water), (water, shell), (shell, liquid), (glass, vacuum)]
    {
        place(mother, volume, 0, Vector3::zeros());
    }
    (0..PMTS).for_each(|copy| place(water, glass, copy, 1350.0 * on_spiral(copy)));
    world.top = hall;
    world
}

/// Evenly spread unit vectors: equal steps in z, and the golden angle in azimuth.
fn on_spiral(point: i32) -> Vector3<f64> {
    let cos = 1.0 - f64::from(2 * point + 1) / f64::from(PMTS);
    let azimuth = f64::from(point) * PI * (3.0 - 5f64.sqrt());
    navray_core::algebra::direction(azimuth, navray_core::Real::acos(cos))
}

/// A property from pairs of a wavelength, rising, and the value there.
fn by_wavelength(name: &str, points: &[[f64; 2]]) -> (String, Property) {
    const MEV_PER_EV: f64 = 1e-6;
    let by_energy =
        points.iter().rev().map(|&[wavelength, value]| [MEV_PER_EV * EV_NM / wavelength, value]);
    (name.into(), Property::Table(by_energy.collect()))
}

/// A scattering length of `length` mm at 420 nm that grows with the wavelength's fourth power.
fn rayleigh(length: f64) -> (String, Property) {
    let at = |wavelength: f64| [wavelength, length * (wavelength / 420.0).powi(4)];
    by_wavelength("RAYLEIGH", &[250.0, 300.0, 350.0, 420.0, 500.0, 600.0, 700.0].map(at))
}

fn scintillation() -> Properties {
    let spectrum = [[390.0, 0.0], [405.0, 0.7], [425.0, 1.0], [450.0, 0.5], [520.0, 0.0]];
    let constants = [
        ("SCINTILLATIONYIELD", 10_000.0),
        ("SCINTILLATIONYIELD1", 0.8),
        ("SCINTILLATIONYIELD2", 0.2),
        ("SCINTILLATIONTIMECONSTANT1", 4.0),
        ("SCINTILLATIONTIMECONSTANT2", 20.0),
        ("RESOLUTIONSCALE", 1.0),
    ];
    (constants.into_iter().map(|(name, value)| (name.into(), Property::Constant(value))))
        .chain(["1", "2"].map(|k| by_wavelength(&format!("SCINTILLATIONCOMPONENT{k}"), &spectrum)))
        .chain([rayleigh(2.5e4)])
        .collect()
}
