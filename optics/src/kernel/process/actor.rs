//! The actor that joins all processes.

use navray_core::Real;
use navray_navigation::{Actor, Traveller};
use navray_solids::MaterialId;

use super::plan::StepPlan;
use super::weighting::{Weighting, settle_plainly};
use crate::kernel::photon::boundary::Boundary;
use crate::kernel::photon::flight::Flight;
use crate::kernel::photon::state::Photon;
use crate::kernel::tables::Tables;

/// All optical processes, under the rules of its tables.
///
/// A step ends in the bulk or on a boundary, so one block of random numbers serves both. Nothing is
/// kept from one step to the next, and a paused photon goes on with the same bits.
///
/// Without `RARE` it takes fewer registers and gives the same bits, but knows no weights and
/// serves only tables without [`has_rare`](crate::DeviceTables::has_rare). With `ROUGH` alone it
/// adds what most real detectors have: shifters, re-emission, Mie scattering and rough surfaces.
#[derive(Clone, Copy)]
pub struct OpticalProcesses<'a, R: Real, const RARE: bool, const ROUGH: bool = RARE> {
    pub(crate) tables: Tables<'a, R>,
    pub(crate) weighting: Weighting,
    pub(super) plan: StepPlan<R>,
}

impl<'a, R: Real, const RARE: bool, const ROUGH: bool> OpticalProcesses<'a, R, RARE, ROUGH> {
    /// An actor for any number of photons, one step at a time.
    #[inline(always)]
    pub fn new(tables: Tables<'a, R>, weighting: Weighting) -> Self {
        const { assert!(ROUGH || !RARE) };
        Self { tables, weighting, plan: StepPlan::UNPLANNED }
    }

    /// Takes a photon through `material` towards a boundary that is a finite `distance` mm ahead,
    /// and says whether it got there. If not, it has met a process on the way and has its flag.
    #[inline(always)]
    pub fn to_boundary(
        &self,
        photon: &mut Photon<R>,
        material: impl Into<MaterialId>,
        distance: R,
    ) -> bool {
        photon.material = material.into();
        let (plan, earlier) = (self.plan_step(photon), photon.interactions);
        let length = plan.free_path.min(distance);
        photon.follow(
            &Flight { start: photon.position, direction: photon.direction, length },
            R::ONE,
        );
        self.fly(photon, &plan, length);
        photon.interactions == earlier
    }

    /// As [`Weighting::settle`].
    #[inline(always)]
    pub(crate) fn settle(
        &self,
        photon: &mut Photon<R>,
        boundary: &Boundary<R>,
        chances: [R; 2],
        u: R,
    ) -> Option<R> {
        if RARE {
            self.weighting.settle(photon, boundary, chances, u)
        } else {
            settle_plainly(photon, boundary, chances, u)
        }
    }
}

impl<R: Real, const RARE: bool, const ROUGH: bool> Actor<R, Photon<R>>
    for OpticalProcesses<'_, R, RARE, ROUGH>
{
    #[inline(always)]
    fn before_step(&mut self, photon: &mut Photon<R>) {
        self.plan = self.plan_step(photon);
        photon.limit_step(self.plan.free_path);
    }

    #[inline(always)]
    fn after_step(&mut self, photon: &mut Photon<R>, distance: R) {
        if photon.is_alive() {
            self.fly(photon, &self.plan, distance);
        }
    }

    #[inline(always)]
    fn at_surface(&mut self, photon: &mut Photon<R>, boundary: &Boundary<R>) {
        if photon.is_alive() {
            self.at_boundary(photon, boundary, self.plan.u);
        }
    }
}
