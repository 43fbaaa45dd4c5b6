//! The kernel that moves tracks and writes their gensteps.

use navray_core::{DeviceCopy, Kernel, Random, Real, View, ViewMut};
use navray_navigation::actor::{BulkEffects, PathLimit, Sampling};
use navray_navigation::field::AnyField;
use navray_navigation::interaction::Straggling;
use navray_navigation::stepper::RungeKutta;
use navray_navigation::{Outcome, Particle, Start, propagate};
use navray_solids::tree::WorldView;

use super::media::Media;
use super::navigator::ChordNavigator;
use super::radiator::Radiator;
use crate::kernel::photon::streams::{Purpose, derived_seed};
use crate::kernel::source::genstep::Genstep;

kernels! {
    radiate<R> = Radiate<'_, R>;
}

/// What a launch writes: first only counts, and then, with their running sums, only gensteps.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Outputs<'a, R: Real> {
    pub outcomes: ViewMut<'a, Outcome<R>>,
    pub counts: ViewMut<'a, u64>,
    /// Where each track's gensteps begin.
    pub firsts: View<'a, u64>,
    pub gensteps: ViewMut<'a, Genstep>,
    pub genstep_events: ViewMut<'a, u32>,
}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Radiate<'a, R: Real> {
    pub world: WorldView<'a, R>,
    pub media: Media<'a, R>,
    pub stepper: RungeKutta<R, AnyField<'a, R>>,
    pub starts: View<'a, Start<R>>,
    /// One for each start, or none for event 0.
    pub events: View<'a, u32>,
    pub outputs: Outputs<'a, R>,
    pub particle: Particle<R>,
    pub sagitta: R,
    pub path_limit: R,
    pub seed: u64,
    /// The code of the particle when its charge is positive.
    pub positive_pdg: i32,
    pub straggling: Straggling,
    pub material: bool,
    pub simulate: bool,
}

impl<R: Real> Kernel for Radiate<'_, R> {
    /// An event has few tracks, and small blocks spread them over more multiprocessors.
    const BLOCK_THREADS: u32 = 32;

    #[inline(always)]
    fn run(&self, index: u32) {
        let (start, outputs) = (self.starts.at(index), &self.outputs);
        let (mut track, event) =
            (start.free_track(self.particle), self.events.get(index).unwrap_or(0));
        let random = |purpose| Random::new(derived_seed(self.seed, purpose, 0), event, start.id());
        let sampling =
            self.simulate.then_some(Sampling::new(random(Purpose::Deflection), self.straggling));
        let bulk = self.material.then_some(BulkEffects::new(sampling));

        let first = outputs.firsts.get(index).unwrap_or(0) as u32;
        let row = outputs.gensteps.slice(first..outputs.gensteps.len());
        let pdg = if track.qop() < R::ZERO { -self.positive_pdg } else { self.positive_pdg };
        let radiator =
            Radiator::new(self.world, self.media, bulk, random(Purpose::Emission), pdg, row);
        let mut actors = (PathLimit(self.path_limit), radiator);
        propagate(
            &mut track,
            &self.stepper,
            &mut ChordNavigator::new(self.world, self.sagitta),
            &mut actors,
        );

        let gensteps = actors.1.gensteps();
        if outputs.firsts.is_empty() {
            outputs.counts.set(index, gensteps.into());
            outputs.outcomes.set(index, Outcome::of(&track, 0));
        } else {
            (first..first + gensteps)
                .for_each(|genstep| outputs.genstep_events.set(genstep, event));
        }
    }
}
