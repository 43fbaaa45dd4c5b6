//! Records that are stored only for the lanes of a mask.

use bytemuck::Pod;

use super::{Lane, Lanes};
use crate::kernel::view::View;

/// A record for each lane of a mask, from a long array that is read once.
///
/// The GPU starts its loads when this is made, so make several before using the first. The CPU
/// reads later, eight lanes at a time.
#[derive(Clone, Copy, Debug)]
pub struct Packed<'a, T> {
    mask: u32,
    #[cfg(target_arch = "nvptx64")]
    own: (T, core::marker::PhantomData<&'a T>),
    /// From the first record to the end of the array.
    #[cfg(not(target_arch = "nvptx64"))]
    records: &'a [T],
    #[cfg(not(target_arch = "nvptx64"))]
    advance: u32,
}

impl<'a, T: Pod> Packed<'a, T> {
    /// The records from `first` on. Each lane in `advance` uses one up, so that is `mask` if each
    /// lane has its own and 0 if they share one. Past the end of `records`, the CPU panics and the
    /// GPU takes the last.
    #[inline(always)]
    #[track_caller]
    pub fn load(records: View<'a, T>, first: u32, mask: u32, advance: u32) -> Self {
        #[cfg(target_arch = "nvptx64")]
        {
            // The other lanes read a neighbour's record, which costs less than a branch.
            assert!(!records.is_empty());
            let rank = (advance & ((1 << Lane::played(0).index()) - 1)).count_ones();
            let own = records.at_once((first + rank).min(records.len() - 1));
            Self { mask, own: (own, core::marker::PhantomData) }
        }
        #[cfg(not(target_arch = "nvptx64"))]
        {
            // This thread's next warps go on where these records end, but there are too many such
            // streams for the processor to see that. A fixed count saves a mispredicted branch.
            let (per_line, count) = ((64 / size_of::<T>() as u32).max(1), advance.count_ones());
            let ahead = first.wrapping_add(2 * count + per_line);
            records.prefetch(ahead);
            if count > cpu::FEW {
                (1..24 / per_line)
                    .for_each(|line| records.prefetch(ahead.wrapping_add(line * per_line)));
            }
            let all = records.as_slice().expect("a view of GPU memory was used on the host");
            Self { mask, records: &all[first as usize..], advance }
        }
    }

    /// The `value` of each lane's record, and `absent` in the lanes outside the mask. `value` may be
    /// called for those lanes too, with any record.
    #[inline(always)]
    pub fn map<U: Pod>(&self, absent: U, value: impl Fn(Lane, T) -> U) -> Lanes<U> {
        #[cfg(target_arch = "nvptx64")]
        return Lanes::new(|lane| {
            let present = value(lane, self.own.0);
            if lane.is_in(self.mask) { present } else { absent }
        });
        #[cfg(not(target_arch = "nvptx64"))]
        return cpu::map(self, absent, value);
    }
}

#[cfg(not(target_arch = "nvptx64"))]
mod cpu {
    use super::*;

    /// Up to this many records are quicker one by one.
    pub const FEW: u32 = 2;

    #[inline(always)]
    pub fn map<T: Pod, U: Pod>(
        &Packed { mask, records, advance }: &Packed<'_, T>,
        absent: U,
        value: impl Fn(Lane, T) -> U,
    ) -> Lanes<U> {
        let rank = |lane: u32| (advance & ((1 << lane) - 1)).count_ones() as usize;
        let mut lanes = Lanes::splat(absent);
        let Some(records) = records.first_chunk::<32>().filter(|_| mask.count_ones() > FEW) else {
            lanes.update(
                mask,
                #[inline(always)]
                |lane, own| *own = value(lane, records[rank(lane.0)]),
            );
            return lanes;
        };
        #[cfg(all(target_arch = "x86_64", feature = "std"))]
        if size_of::<T>() == 16 && align_of::<T>() >= 4 && std::is_x86_feature_detected!("avx") {
            // SAFETY: the processor has the feature.
            let [a, b, c, d] = &unsafe { gather_fields(bytemuck::cast_ref(records), advance) };
            return select(
                mask,
                absent,
                #[inline(always)]
                |i| value(Lane(i as u32), bytemuck::cast([a[i], b[i], c[i], d[i]])),
            );
        }
        let mut own = [T::zeroed(); 32];
        for lane in 0..32 {
            own[lane] = records[rank(lane as u32)];
        }
        select(
            mask,
            absent,
            #[inline(always)]
            |i| value(Lane(i as u32), own[i]),
        )
    }

    /// A loop with no branch, which the compiler vectorises.
    #[inline(always)]
    fn select<U: Pod>(mask: u32, absent: U, value: impl Fn(usize) -> U) -> Lanes<U> {
        let mut lanes = Lanes::splat(absent);
        for i in 0..32 {
            let present = value(i);
            lanes.0[i] = core::hint::select_unpredictable(mask & 1 << i != 0, present, absent);
        }
        lanes
    }

    /// Each lane's record, as an array for each of its four fields. The compiler's own way from
    /// records to vectors takes three times as many shuffles.
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    #[target_feature(enable = "avx")]
    #[inline]
    fn gather_fields(records: &[[f32; 4]; 32], advance: u32) -> [[f32; 32]; 4] {
        use core::arch::x86_64::*;
        /// For each mask of eight lanes, the bytes of the records that come before each lane's.
        static OFFSETS: [[u8; 8]; 256] = {
            let (mut offsets, mut place) = ([[0; 8]; 256], 0);
            while place < 256 * 8 {
                let (mask, lane) = (place / 8_usize, place % 8);
                offsets[mask][lane] = 16 * (mask & ((1 << lane) - 1)).count_ones() as u8;
                place += 1;
            }
            offsets
        };
        let mut fields = [[_mm256_setzero_ps(); 4]; 4];
        for quarter in 0..4 {
            let before = (advance & ((1 << (8 * quarter)) - 1)).count_ones() as usize;
            let eight = records[before..][..8].as_ptr().cast::<f32>();
            let offsets = &OFFSETS[(advance >> (8 * quarter)) as usize % 256];
            let record = |lane: usize| eight.wrapping_byte_add(offsets[lane].into());
            // SAFETY: every offset is that of one of the eight records.
            let pair = |lane| unsafe { _mm256_loadu2_m128(record(lane + 4), record(lane)) };
            let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
            let (low, next_low) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let (high, next_high) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            fields[0][quarter] = _mm256_shuffle_ps::<0x44>(low, next_low);
            fields[1][quarter] = _mm256_shuffle_ps::<0xee>(low, next_low);
            fields[2][quarter] = _mm256_shuffle_ps::<0x44>(high, next_high);
            fields[3][quarter] = _mm256_shuffle_ps::<0xee>(high, next_high);
        }
        bytemuck::cast(fields)
    }
}
