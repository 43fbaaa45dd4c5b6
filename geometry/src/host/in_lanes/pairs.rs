//! The candidates of all lanes, as one list.
//!
//! No branch depends on what the bins hold, short of a very long list. The processor can then wait
//! for several lanes' bins at once, and they are seldom in its nearest cache.

use navray_core::Real;
use navray_core::algebra::Componentwise;
use navray_core::lanes::{Integer, LanesIn, MOST_LANES, Wide};

use super::Volumes;
use crate::kernel::flat::search::ALSO_IN_PREVIOUS_ROW;
use crate::kernel::flat::{Accelerators, Chord, DetectorView};

/// This many entries are copied whether they are needed or not.
const BLOCK: usize = 8;

/// Pairs of a lane and a facet. A lane's are in the order of its
/// [`Candidates`](crate::flat::Candidates).
#[derive(Default)]
pub struct Pairs {
    /// Both are longer than `count`, by a vector at least.
    lanes: Vec<u32>,
    facets: Vec<u32>,
    count: usize,
    /// Where each lane's entries of one row of bins lie, with the lane.
    runs: Vec<[u32; 5]>,
}

impl Pairs {
    /// How many there are.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The lanes and the facets from the pair at `first` on. Past the last they mean nothing.
    #[inline(always)]
    pub fn from<W: Wide>(&self, first: usize) -> [W::Integer; 2] {
        let (lanes, facets) = (&self.lanes[first..][..W::LANES], &self.facets[first..][..W::LANES]);
        [W::integers(|pair| lanes[pair] as i32), W::integers(|pair| facets[pair] as i32)]
    }

    /// Lists the [`candidates`](DetectorView::candidates) of the lanes whose bits are `wanted`.
    #[inline(always)]
    pub fn find<R: Real, W: Wide<Scalar = R>>(
        &mut self,
        detector: &DetectorView<'_, R>,
        volumes: &Volumes<W>,
        chord: &Chord<W>,
        mut wanted: u32,
    ) {
        let bins = detector.search_bins;
        let (offsets, entries) = (
            bins.offsets.as_slice().unwrap_or_default(),
            bins.items.as_slice().unwrap_or_default(),
        );
        let ends = [chord.start, chord.start.plus(chord.shift)];
        let mut blocks = volumes.grid.block(Accelerators::ALL, ends, chord.margin);
        let (first_rows, mut most) = (wanted.count_ones() as usize, 0);
        self.runs.clear();
        while wanted != 0 {
            let lists = blocks.lists();
            for lane in LanesIn(wanted) {
                let [full, news, end] = [0, 1, 2].map(|list| lists[list].lane(lane) as usize);
                let run =
                    [offsets[full], offsets[full + 1], offsets[news], offsets[end], lane as u32];
                bins.items.prefetch(run[0]);
                bins.items.prefetch(run[2]);
                most += (run[1] - run[0] + run[3] - run[2]) as usize;
                self.runs.push(run);
            }
            wanted &= W::bits(blocks.next_row());
        }
        if most + MOST_LANES > self.lanes.len() {
            self.grow(most + MOST_LANES);
        }

        let (lanes, facets) = (&mut self.lanes[..], &mut self.facets[..]);
        let (mut count, mut in_first_rows) = (0, 0);
        for (place, &[a, b, c, d, lane]) in self.runs.iter().enumerate() {
            for [first, end] in [[a as usize, b as usize], [c as usize, d as usize]] {
                if end - first <= BLOCK
                    && let Some(block) = entries.get(first..first + BLOCK)
                {
                    facets[count..][..BLOCK].copy_from_slice(block);
                    lanes[count..][..BLOCK].fill(lane);
                } else {
                    facets[count..][..end - first].copy_from_slice(&entries[first..end]);
                    lanes[count..][..end - first].fill(lane);
                }
                count += end - first;
            }
            in_first_rows = if place < first_rows { count } else { in_first_rows };
        }
        // After its first row, a lane has met the flagged entries already.
        facets[..in_first_rows].iter_mut().for_each(|entry| *entry &= !ALSO_IN_PREVIOUS_ROW);
        let mut kept = in_first_rows;
        for place in in_first_rows..count {
            let entry = facets[place];
            (facets[kept], lanes[kept]) = (entry, lanes[place]);
            kept += usize::from(entry & ALSO_IN_PREVIOUS_ROW == 0);
        }
        self.count = kept;
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.lanes.resize(2 * needed, 0);
        self.facets.resize(2 * needed, 0);
    }
}
