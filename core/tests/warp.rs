//! The CPU's side of the warp operations, against plain loops.

use navray_core::warp::{self, Lanes, Packed};
use navray_core::{Pod, View};
use proptest::prelude::*;

fn check_packed<T: Pod>(
    record: fn(u32) -> T,
    number: fn(T) -> u32,
    mask: u32,
    advance: u32,
    spare: u32,
) {
    let records: Vec<_> = (0..3 + 1 + advance.count_ones() + spare).map(record).collect();
    let lanes = Packed::load(View::new(&records), 3, mask, advance).map(0, |_, own| number(own));
    let mut next = 3;
    for lane in 0..32 {
        assert_eq!(lanes.broadcast(lane), next * (mask >> lane & 1), "lane {lane}");
        next += advance >> lane & 1;
    }
}

proptest! {
    #[test]
    fn each_lane_gets_its_own_packed_record(bits: u32, shift in 0..33, shared: bool, spare in 0..40_u32) {
        let mask = (u64::from(bits) >> shift) as u32;
        let advance = if shared { 0 } else { mask };
        check_packed(|i| [i, 2 * i, 4 * i, 8 * i], |[a, b, c, d]| (a + 3 * b + 5 * c + 7 * d) / 83, mask, advance, spare);
        check_packed(|i| [u64::from(i); 4], |record| record[3] as u32, mask, advance, spare);
    }

    #[test]
    fn a_ballot_returns_the_mask_that_it_asks_about(mask: u32) {
        prop_assert_eq!(warp::ballot(|lane| lane.is_in(mask)), mask);
    }
}

#[test]
fn sums_land_in_their_own_lanes() {
    let sums =
        Lanes::sums([1, 2, 3, 4].map(|scale| Lanes::new(|lane| f64::from(scale * lane.index()))));
    assert_eq!(
        [0, 7, 8, 23, 31].map(|lane| sums.broadcast(lane)),
        [496.0, 496.0, 992.0, 1488.0, 1984.0]
    );
}
