//! The actor that notes what the probability of a photon's path depends on.

use navray_core::algebra::norm;
use navray_core::{DeviceCopy, Real, Record, View, ViewMut};
use navray_navigation::Actor;
use navray_solids::{NONE, SurfaceId};

use super::actor::OpticalProcesses;
use super::weighting::Weighting;
use crate::kernel::photon::boundary::Boundary;
use crate::kernel::photon::flag::Flag;
use crate::kernel::photon::state::Photon;
use crate::kernel::tables::Tables;
use crate::kernel::tables::records::kind;

/// What one table has done to a detected photon. A factor s on the table makes its path more
/// probable by s^-count exp(amount (1 - 1/s)) for a length, and by s^count (1 - (s - 1) amount)
/// for a surface's share.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Record)]
#[non_exhaustive]
pub struct Score {
    /// For a length, the optical depth. For a reflectivity R, R / (1 - R - T) where it was detected.
    pub amount: f64,
    /// How often it met the table's process.
    pub count: u32,
    spare: u32,
}

/// Which [`Score`] each table adds to, or [`NONE`].
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub struct ScoredTables<'a> {
    /// For each material: Rayleigh scattering, absorption, Mie scattering and its two shifters.
    pub materials: View<'a, [u32; 5]>,
    /// For each surface: its reflectivity and its efficiency.
    pub surfaces: View<'a, [u32; 2]>,
}

/// All [optical processes](OpticalProcesses), with the same bits, and the scores of one photon.
/// Those are of its physical path, so they hold for weighted photons too.
pub struct Scoring<'a, R: Real> {
    processes: OpticalProcesses<'a, R, true>,
    scored: ScoredTables<'a>,
    scores: ViewMut<'a, Score>,
}

impl<'a, R: Real> Scoring<'a, R> {
    /// One that adds to these scores.
    #[inline(always)]
    pub fn new(
        tables: Tables<'a, R>,
        weighting: Weighting,
        scored: ScoredTables<'a>,
        scores: ViewMut<'a, Score>,
    ) -> Self {
        Self { processes: OpticalProcesses::new(tables, weighting), scored, scores }
    }

    #[inline(always)]
    fn add(&self, place: u32, amount: R, count: u32) {
        if place != NONE {
            let old = self.scores.at(place);
            self.scores.set(
                place,
                Score { amount: old.amount + amount.to_f64(), count: old.count + count, spare: 0 },
            );
        }
    }
}

impl<R: Real> Actor<R, Photon<R>> for Scoring<'_, R> {
    #[inline(always)]
    fn before_step(&mut self, photon: &mut Photon<R>) {
        // The photon is known to end, though perhaps after more steps than one launch may take.
        photon.steps = 0;
        self.processes.before_step(photon);
    }

    #[inline(always)]
    fn after_step(&mut self, photon: &mut Photon<R>, mut distance: R) {
        let (tables, material, wavelength) =
            (self.processes.tables, photon.material, photon.wavelength);
        let (end, earlier) = (photon.position, photon.interactions);
        self.processes.after_step(photon, distance);
        if photon.has_retreated() {
            distance = (distance - R::of(norm(end - photon.position))).max(R::ZERO);
        }
        let (places, bulk) =
            (self.scored.materials.at(material.0), tables.bulk(material, wavelength));
        let mut rare = [R::ONE; 3];
        if places[2] & places[3] & places[4] != NONE {
            rare = tables.curves.at(tables.material(material).lengths, wavelength);
        }
        // In the order of `Event`.
        let lengths = [bulk.scattering_length, bulk.absorption_length, rare[0], rare[1], rare[2]];
        for k in 0..5 {
            if places[k] != NONE {
                let has_met =
                    photon.interactions != earlier && self.processes.plan.event as usize == k;
                self.add(places[k], distance / lengths[k], has_met.into());
            }
        }
    }

    #[inline(always)]
    fn at_surface(&mut self, photon: &mut Photon<R>, boundary: &Boundary<R>) {
        photon.reflections = 0;
        self.processes.at_surface(photon, boundary);
        let [reflectivity, efficiency] =
            self.scored.surfaces.get(boundary.surface).unwrap_or([NONE; 2]);
        let is_detected = photon.latest == Flag::Detected;
        if is_detected {
            self.add(efficiency, R::ZERO, 1);
        }
        if reflectivity == NONE {
            return;
        }
        let tables = &self.processes.tables;
        let surface = tables.surface(SurfaceId(boundary.surface));
        if surface.kind == kind::CHANCES {
            let is_reflected =
                matches!(photon.latest, Flag::DiffuseReflection | Flag::SpecularReflection);
            return self.add(reflectivity, R::ZERO, is_reflected.into());
        }
        let [reflect, transmit, _] = tables.curves.at(surface.curves, photon.wavelength);
        let odds = if is_detected { reflect / (R::ONE - reflect - transmit) } else { R::ZERO };
        self.add(reflectivity, odds, photon.reflections);
    }
}
