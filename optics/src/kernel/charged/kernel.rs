//! The kernel that moves tracks and writes their gensteps.

use navray_core::{DeviceCopy, Kernel, Random, Real, View, ViewMut};
use navray_navigation::actor::{BulkEffects, PathLimit, Sampling};
use navray_navigation::field::AnyField;
use navray_navigation::interaction::Straggling;
use navray_navigation::stepper::RungeKutta;
use navray_navigation::{Outcome, Particle, Start, Track, take_step};
use navray_solids::tree::WorldView;

use super::knock_on::KnockOns;
use super::media::Media;
use super::navigator::ChordNavigator;
use super::radiator::Radiator;
use super::shower::Shower;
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
    /// Each track's photons, and those that its shower would add.
    pub photons: ViewMut<'a, [f64; 2]>,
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
    /// An electron, and a neutral particle to carry a shower on.
    pub secondaries: [Particle<R>; 2],
    pub sagitta: R,
    pub path_limit: R,
    pub seed: u64,
    /// The code of the particle when its charge is positive.
    pub positive_pdg: i32,
    pub straggling: Straggling,
    pub material: bool,
    pub simulate: bool,
    pub primaries_only: bool,
}

/// A track, or an electron that descends from it, with all that moves it.
#[derive(Clone)]
struct Leg<'a, R: Real> {
    track: Track<R>,
    navigator: ChordNavigator<'a, R>,
    radiator: Radiator<'a, R>,
    knock_ons: Option<KnockOns<'a, R>>,
}

impl<R: Real> Kernel for Radiate<'_, R> {
    /// An event has few tracks, and small blocks spread them over more multiprocessors.
    const BLOCK_THREADS: u32 = 32;

    #[inline(always)]
    fn run(&self, index: u32) {
        let (start, outputs) = (self.starts.at(index), &self.outputs);
        let (track, event) = (start.free_track(self.particle), self.events.get(index).unwrap_or(0));
        // The track's own streams have the number 0, and each of its electrons takes the next.
        let random = |purpose, number| {
            Random::new(derived_seed(self.seed, purpose, number), event, start.id())
        };
        let knock_ons =
            |number| KnockOns::new(self.world, self.media, random(Purpose::KnockOn, number));
        let sampling = Sampling::new(random(Purpose::Deflection, 0), self.straggling);
        let bulk = self.material.then_some(BulkEffects::new(self.simulate.then_some(sampling)));
        let has_secondaries = self.material && !self.primaries_only;

        let first = outputs.firsts.get(index).unwrap_or(0) as u32;
        let row = outputs.gensteps.slice(first..outputs.gensteps.len());
        let pdg = if track.qop() < R::ZERO { -self.positive_pdg } else { self.positive_pdg };
        let navigator = ChordNavigator::new(self.world, self.sagitta);
        let emission = random(Purpose::Emission, 0);
        let mut leg = Leg {
            track,
            navigator,
            radiator: Radiator::new(self.world, self.media, bulk, emission, pdg, row),
            knock_ons: has_secondaries.then_some(knock_ons(0)),
        };
        let mut shower = Shower::new(self.world, self.media);
        let has_shower = has_secondaries && outputs.firsts.is_empty();

        // All generations go through one copy of the step's code. A leg waits while its electron
        // runs; an electron's electrons knock on no more.
        let (mut parent, mut grandparent) = (leg.clone(), leg.clone());
        let (mut generation, mut electrons, mut is_beyond) = (0, 0, false);
        let electron_limit = self.path_limit.max(self.world.span());
        let [electron, neutral] = self.secondaries;
        loop {
            let knocked_on = match &mut leg.knock_ons {
                Some(knock_ons) => knock_ons.next(&leg.track, electron),
                None => None,
            };
            if let Some(track) = knocked_on {
                (generation, electrons) = (generation + 1, electrons + 1);
                let sampling =
                    Sampling::new(random(Purpose::Deflection, electrons), Straggling::None);
                let emission = random(Purpose::Emission, electrons);
                let radiator =
                    leg.radiator.for_knock_on(BulkEffects::new(Some(sampling)), emission);
                let knock_ons = (generation < 2).then_some(knock_ons(electrons));
                (grandparent, parent, leg) =
                    (parent, leg, Leg { track, navigator, radiator, knock_ons });
            } else if leg.track.is_alive() {
                let shower = (has_shower && generation == 0).then_some(&mut shower);
                let mut actors = (
                    PathLimit(if generation == 0 { self.path_limit } else { electron_limit }),
                    leg.knock_ons.as_mut(),
                    &mut leg.radiator,
                    shower,
                );
                take_step(&mut leg.track, &self.stepper, &mut leg.navigator, &mut actors);
            } else if generation > 0 {
                parent.radiator.resume_after(&leg.radiator);
                (generation, leg, parent) = (generation - 1, parent, grandparent.clone());
            } else if is_beyond || !outputs.firsts.is_empty() {
                break;
            } else {
                outputs.outcomes.set(index, Outcome::of(&leg.track, 0));
                let Some(track) = shower.beyond(&leg.track, neutral) else { break };
                (leg.track, leg.navigator, is_beyond) = (track, navigator, true);
            }
        }

        let gensteps = leg.radiator.gensteps();
        if outputs.firsts.is_empty() {
            outputs.counts.set(index, gensteps.into());
            outputs.photons.set(index, [leg.radiator.photons() as f64, shower.photons]);
        } else {
            (first..first + gensteps)
                .for_each(|genstep| outputs.genstep_events.set(genstep, event));
        }
    }
}
