//! Beams, small models and statistical comparisons.

use navray_core::algebra::{Vector3, cast, cross, dot, norm, unit};
use navray_core::{Random, Real};
use navray_device::Device;
use navray_optics::model::{Chances, Curve, Material, OpticalModel, Response, Surface};
use navray_optics::process::Wave;
use navray_optics::process::alone::{Alone, Intersection, Process};
use navray_optics::{DeviceTables, Flag, Photon, Rules, Weighting};

pub const COUNT: u32 = 100_000;
pub const WAVELENGTH: f64 = 420.0;
pub const LIGHT_SPEED: f64 = 299.792_458;
/// Among a few hundred comparisons, one strays this far once in a thousand sets of seeds.
const SIGMAS: f64 = 4.7;

pub fn flat(value: f64) -> Curve {
    Curve::constant(value)
}

/// The normal of every test's boundary, along no axis.
pub fn normal() -> Vector3<f64> {
    Vector3::new(0.36, -0.48, 0.8)
}

/// The unit vector across the plane of incidence of [`incident`] light.
pub fn s_axis() -> Vector3<f64> {
    unit(cross(normal(), Vector3::x()))
}

/// Light at `angle` to the normal, whose polarisation is `twist` from s.
pub fn incident(angle: f64, twist: f64) -> Wave<f64> {
    let direction = normal() * angle.cos() + cross(s_axis(), normal()) * angle.sin();
    let polarisation = s_axis() * twist.cos() + cross(direction, s_axis()) * twist.sin();
    Wave { direction, polarisation }
}

/// Detect, absorb, diffuse and specular.
pub fn chances([detect, absorb, diffuse, specular]: [f64; 4]) -> Chances {
    let mut chances = Chances::default();
    (chances.detect, chances.absorb) = (flat(detect), flat(absorb));
    (chances.reflect_diffuse, chances.reflect_specular) = (flat(diffuse), flat(specular));
    chances
}

pub fn upload<R: Real>(model: &OpticalModel) -> DeviceTables<R> {
    model.upload(&Device::cpu(1).unwrap()).unwrap()
}

pub fn lone(rules: Rules, material: Material) -> OpticalModel {
    OpticalModel::new(rules, vec![material], Vec::new()).unwrap()
}

/// Two clear materials, and perhaps one surface.
pub fn pair(rules: Rules, indices: [f64; 2], surface: Option<Response>) -> OpticalModel {
    let materials = indices.map(|index| Material::new("clear", flat(index)));
    let surfaces = surface.into_iter().map(|response| Surface::new("coat", response));
    OpticalModel::new(rules, materials.into(), surfaces.collect()).unwrap()
}

pub fn photon<R: Real>(wave: Wave<f64>, wavelength: f64, item: u32) -> Photon<R> {
    let (direction, polarisation) = (cast(wave.direction), cast(wave.polarisation));
    let random = Random::new(1, 0, item.into());
    Photon::new(Flag::Torch, Vector3::zeros(), direction, polarisation, R::of(wavelength), random)
}

/// A beam, and what is done to it.
pub struct Trial {
    pub wave: Wave<f64>,
    pub wavelength: f64,
    pub weighting: Weighting,
}

impl Trial {
    pub fn of(wave: Wave<f64>) -> Self {
        Self { wave, wavelength: WAVELENGTH, weighting: Weighting::PLAIN }
    }

    pub fn run<R: Real>(
        &self,
        model: &OpticalModel,
        processes: &[Process],
        intersections: &[Intersection<R>],
    ) -> Vec<Photon<R>> {
        let tables = upload::<R>(model);
        let born = (0..COUNT).map(|item| photon(self.wave, self.wavelength, item).store());
        let mut photons = tables.device().upload(&born.collect::<Vec<_>>()).unwrap();
        let alone = Alone::new(&tables, 1).weighted(self.weighting);
        for &process in processes {
            alone.apply(process, photons.view_mut(), intersections).unwrap();
        }
        photons.to_vec().unwrap().iter().map(|photon| photon.restore(1)).collect()
    }

    /// Through `distance` mm of material 0.
    pub fn fly(&self, model: &OpticalModel, distance: f64) -> Vec<Photon<f64>> {
        self.run(model, &[Process::ToBoundary], &[Intersection::new(distance, normal(), [0, 0])])
    }

    /// At the [`face`] of a model.
    pub fn meet(&self, model: &OpticalModel) -> Vec<Photon<f64>> {
        self.run(model, &[Process::AtBoundary], &[face(model)])
    }
}

/// From material 0 into 1, with surface 0 if there is one.
pub fn face<R: Real>(model: &OpticalModel) -> Intersection<R> {
    let bare = Intersection::new(R::ZERO, cast(normal()), [0, 1]);
    if model.surfaces().is_empty() { bare } else { bare.with_surface(0) }
}

pub fn flagged<R: Real>(photons: &[Photon<R>], flag: Flag) -> Vec<Photon<R>> {
    photons.iter().filter(|photon| photon.latest() == flag).copied().collect()
}

/// The mean of `value` is `expected`, within its standard error and the rounding of a weight.
#[track_caller]
pub fn assert_mean<T>(items: &[T], value: impl Fn(&T) -> f64, expected: f64) {
    assert!(items.len() > 100, "only {} values", items.len());
    let count = items.len() as f64;
    let mean = items.iter().map(&value).sum::<f64>() / count;
    let variance = items.iter().map(|item| (value(item) - mean).powi(2)).sum::<f64>() / count;
    let limit = SIGMAS * (variance / count).sqrt() + 1e-6 * expected.abs() + 1e-12;
    assert!((mean - expected).abs() <= limit, "{mean} for {expected}, beyond {limit}");
}

#[track_caller]
pub fn assert_share<T>(items: &[T], holds: impl Fn(&T) -> bool, expected: f64) {
    assert_mean(items, |item| f64::from(holds(item)), expected);
}

/// The summed weight with each latest flag, over the number of photons.
#[track_caller]
pub fn assert_flags<R: Real>(photons: &[Photon<R>], expected: &[(Flag, f64)]) {
    for &(flag, share) in expected {
        assert_mean(photons, |p| if p.latest() == flag { p.weight.into() } else { 0.0 }, share);
    }
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, relative: f64) {
    let close = (found - expected).abs() <= relative * expected.abs() + 1e-14;
    assert!(close, "{found} for {expected}");
}

#[track_caller]
pub fn assert_parallel(found: Vector3<f64>, expected: Vector3<f64>) {
    assert!(norm(found - unit(expected)) < 1e-9, "{found:?} for {:?}", unit(expected));
}

#[track_caller]
pub fn assert_transverse<R: Real>(photons: &[Photon<R>]) {
    for Photon { direction, polarisation, .. } in photons {
        let errors = [
            norm(*direction) - R::ONE,
            norm(*polarisation) - R::ONE,
            dot(*direction, *polarisation),
        ];
        assert!(errors.iter().all(|error| error.abs() < R::of(1e3) * R::EPSILON), "{errors:?}");
    }
}

/// The mean of `f` from 0 to 1, by the midpoint rule.
pub fn average(f: impl Fn(f64) -> f64) -> f64 {
    (0..20_000).map(|i| f((f64::from(i) + 0.5) / 20_000.0)).sum::<f64>() / 20_000.0
}

/// Fresnel's amplitudes for s and p by his sine and tangent laws, or 1 where reflection is total.
pub fn amplitudes([near, far]: [f64; 2], angle: f64) -> [f64; 2] {
    let refracted = (angle.sin() * near / far).asin();
    let (less, more) = (angle - refracted, angle + refracted);
    if refracted.is_nan() { [1.0; 2] } else { [-less.sin() / more.sin(), less.tan() / more.tan()] }
}

/// The reflectance of [`incident`] light.
pub fn reflectance(indices: [f64; 2], angle: f64, twist: f64) -> f64 {
    let [s, p] = amplitudes(indices, angle);
    (s * twist.cos()).powi(2) + (p * twist.sin()).powi(2)
}
