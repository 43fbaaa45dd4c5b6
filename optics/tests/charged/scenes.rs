//! Small worlds, and the light of tracks in them.

use navray_geometry::material::Material;
use navray_navigation::{Outcome, Start};
use navray_optics::charged::{TrackSettings, Tracker};
use navray_optics::source::{CerenkovLight, ChargedStep, Emission, Genstep};
use navray_optics::{PhotonGeometry, Rules, Setup};
use navray_solids::solid::{Angles, Radii};
use navray_solids::{LogicalVolume, Property, Solid, Substance, World};

use super::*;

/// In GeV.
pub const MUON: f64 = 0.105_658_375_5;

pub fn momentum_of(mass: f64, kinetic: f64) -> f64 {
    (kinetic * (kinetic + 2.0 * mass)).sqrt()
}

/// By the midpoint rule.
pub fn integral(range: Range<f64>, of: impl Fn(f64) -> f64) -> f64 {
    const STEPS: u32 = 20_000;
    let step = (range.end - range.start) / f64::from(STEPS);
    (0..STEPS).map(|i| of(range.start + (f64::from(i) + 0.5) * step) * step).sum()
}

/// Water with these refractive indices, evenly spaced from 2 to 4 eV.
pub fn radiator<const N: usize>(indices: [f64; N]) -> Substance {
    let mut water = Substance::new("radiator", Material::WATER);
    let point = |i: usize| [2e-6 * (1.0 + i as f64 / (N - 1) as f64), indices[i]];
    water.properties.insert("RINDEX".into(), Property::Table((0..N).map(point).collect()));
    water
}

pub fn ball(radius: f64) -> Solid {
    let radii = Radii { inner: 0.0, outer: radius };
    Solid::Sphere { radii, phi: Angles::ALL_PHI, theta: Angles::ALL_THETA }
}

/// A world that is one box.
pub fn block(substance: Substance, half: [f64; 3]) -> World {
    let mut world = World::default();
    world.substances.push(substance);
    world.volumes.push(LogicalVolume::new("block", Solid::Box { half: half.into() }, 0));
    world
}

/// Negative tracks from the origin.
pub fn along_z(count: u64, momentum: f64) -> Vec<Start<f64>> {
    (0..count)
        .map(|id| Start::free(id, Vector3::zeros(), 0.0, momentum * Vector3::z(), -1.0))
        .collect()
}

pub struct Light<R: Real> {
    pub gensteps: Vec<Genstep>,
    pub outcomes: Vec<Outcome<R>>,
}

impl<R: Real> Light<R> {
    pub fn cerenkov(&self) -> impl Iterator<Item = (Genstep, ChargedStep, CerenkovLight)> {
        self.gensteps.iter().filter_map(|genstep| match genstep.emission() {
            Emission::Cerenkov(step, light) => Some((*genstep, step, light)),
            _ => None,
        })
    }

    /// Each track's number of photons in the gensteps that `pick` takes.
    pub fn counts(&self, pick: impl Fn(Emission) -> bool) -> std::vec::IntoIter<f64> {
        let mut counts = vec![0.0; self.outcomes.len()];
        for genstep in self.gensteps.iter().filter(|genstep| pick(genstep.emission())) {
            counts[genstep.track as usize] += f64::from(genstep.photons);
        }
        counts.into_iter()
    }
}

pub fn shine<R: Real>(world: &World, settings: &TrackSettings, starts: &[Start<f64>]) -> Light<R> {
    let geometry = PhotonGeometry::from(world.clone());
    let setup = Setup::<R>::new(&cpu(), &geometry, Rules::Geant4).unwrap();
    let starts: Vec<_> = starts.iter().map(Start::cast).collect();
    let light = Tracker::new(&geometry, &setup, settings).unwrap().run(&starts, &[], 1).unwrap();
    Light { gensteps: light.gensteps.to_vec().unwrap(), outcomes: light.outcomes.to_vec().unwrap() }
}
