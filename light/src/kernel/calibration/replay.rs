//! Moves detected photons again from their births, and scores their paths.
//!
//! Few photons are detected, so this costs far less than scoring them all, and the kernels of other
//! runs need know nothing of it.

use core::ops::Range;

use navray_core::{DeviceCopy, Kernel, Real, View, ViewMut, Zeroable, warp};
use navray_navigation::{Navigator, take_step, visit_surface};
use navray_optics::navigator::Navigable;
use navray_optics::process::{Score, ScoredTables, Scoring};
use navray_optics::{Flag, Hit, NONE, StoredPhoton, Straight, Tables, Weighting};
use navray_solids::mesh::AssemblyView;
use navray_solids::tree::WorldView;

kernels! {
    replay_in_world<R> = Replay<'_, R, WorldView<'_, R>>;
    replay_in_scene<R> = Replay<'_, R, AssemblyView<'_>>;
}

/// As in transport, a GPU's thread takes a new photon when its last has ended.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
pub(crate) struct Replay<'a, R: Real, G: Navigable<R>> {
    pub geometry: G,
    pub tables: Tables<'a, R>,
    pub scored: ScoredTables<'a>,
    pub weighting: Weighting,
    pub seed: u64,
    /// Each one's index is its place among the births.
    pub hits: View<'a, Hit>,
    pub births: View<'a, StoredPhoton<R>>,
    /// A row of zeros for each hit.
    pub scores: ViewMut<'a, Score>,
    /// From 0: the hits that a GPU's threads have taken, and those that did not end as before.
    pub counters: ViewMut<'a, u32>,
}

impl<R: Real, G: Navigable<R>> Kernel for Replay<'_, R, G> {
    const BLOCK_THREADS: u32 = if G::HAS_LONG_STEPS { 256 } else { 128 };

    #[inline(always)]
    fn run(&self, _index: u32) {
        self.work(
            #[inline(always)]
            || self.counters.fetch_add(0, 1),
        );
    }

    #[inline(always)]
    fn run_range(&self, mut rows: Range<u32>) {
        self.work(
            #[inline(always)]
            || rows.next().unwrap_or(NONE),
        );
    }
}

impl<R: Real, G: Navigable<R>> Replay<'_, R, G> {
    #[inline(always)]
    fn work(&self, mut next_row: impl FnMut() -> u32) {
        let (hits, width) = (self.hits.len(), self.scores.len() / self.hits.len());
        let mut workspace = G::Workspace::default();
        let mut navigator = self.geometry.navigator(&mut workspace);
        let mut photon = StoredPhoton::<R>::zeroed().restore(self.seed);
        let (mut row, mut is_moving) = (0, false);
        loop {
            if !is_moving && row < hits {
                row = next_row();
                is_moving = row < hits;
                if is_moving {
                    photon =
                        self.births.at(self.hits.at(row).photon.index() as u32).restore(self.seed);
                    navigator.start(&mut photon, false);
                }
            }
            if !(if cfg!(target_arch = "nvptx64") {
                warp::any_in_block(is_moving)
            } else {
                is_moving
            }) {
                return;
            }
            if is_moving {
                let scores = self.scores.slice(row * width..(row + 1) * width);
                let mut scoring = Scoring::new(self.tables, self.weighting, self.scored, scores);
                if let Some(passage) =
                    take_step(&mut photon, &Straight, &mut navigator, &mut scoring)
                {
                    visit_surface(&mut photon, passage, &navigator, &mut scoring);
                }
                let time = self.hits.at(row).time;
                is_moving = photon.is_alive() && photon.time <= time;
                if !is_moving && (photon.time != time || photon.latest() != Flag::Detected) {
                    self.counters.fetch_add(1, 1);
                }
            }
        }
    }
}
