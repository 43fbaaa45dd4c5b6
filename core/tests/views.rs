//! Views and jagged rows on the host. CI also runs these under the address and thread sanitizers.

use std::fmt::Debug;
use std::panic::catch_unwind;
use std::thread;

use navray_core::{DeviceCopy, Jagged, JaggedViewMut, Pod, Space, View, ViewMut};
use proptest::prelude::*;

/// Copies `values` backwards through views, into an allocation with no byte to spare.
fn reverses<T: Pod + PartialEq + Debug>(values: &[T]) {
    let mut reversed = vec![T::zeroed(); values.len()].into_boxed_slice();
    let (source, target) = (View::new(values), ViewMut::new(&mut reversed));
    for (index, value) in (0..source.len()).rev().zip(source.iter()) {
        target.set(index, value);
        assert_eq!(target.at(index), value);
    }
    assert!(reversed.iter().eq(values.iter().rev()));
}

#[test]
fn pairs_stay_within_their_view() {
    let values: Box<[u32]> = (0..10).collect();
    let view = View::new(&values);
    assert_eq!(view.pairs_at(2, [0, 4]), [[2, 3], [6, 7]]);
    assert_eq!(view.pairs_at(u32::MAX, [4, 0]), [[8, 9], [4, 5]]);
    assert_eq!(view.pairs_at(3, [8]), [[8, 9]]);
    for offset in [9, u32::MAX] {
        assert!(catch_unwind(|| View::new(&[0_u32; 10]).pairs_at(0, [offset])).is_err());
    }
}

proptest! {
    #[test]
    fn records_of_every_alignment_go_through_whole(values: Vec<([u8; 3], [u16; 3], [u32; 3], u64, u128)>) {
        reverses(&values.iter().map(|value| value.0).collect::<Vec<_>>());
        reverses(&values.iter().map(|value| value.1).collect::<Vec<_>>());
        reverses(&values.iter().map(|value| value.2).collect::<Vec<_>>());
        reverses(&values.iter().map(|value| value.3).collect::<Vec<_>>());
        reverses(&values.iter().map(|value| value.4).collect::<Vec<_>>());
    }

    #[test]
    fn a_view_reaches_exactly_what_a_slice_does(len in 0..6_u32, start in 0..8_u32, end in 0..8_u32) {
        let values: Box<[u32]> = (0..len).collect();
        let view = View::new(&values);
        let part = catch_unwind(|| view.slice(start..end).as_slice()).ok().flatten();
        prop_assert_eq!(part, values.get(start as usize..end as usize));

        let expected = values.get(start as usize).copied();
        prop_assert_eq!(view.get(start), expected);
        prop_assert_eq!(catch_unwind(|| view.at(start)).ok(), expected);
        let mut copy = values.clone();
        let writable = ViewMut::new(&mut copy);
        prop_assert_eq!(catch_unwind(|| writable.fetch_add(start, 1)).ok(), expected);
        prop_assert_eq!(catch_unwind(|| writable.set(start, 0)).is_ok(), expected.is_some());
    }

    #[test]
    fn jagged_rows_come_back(rows in prop::collection::vec(prop::collection::vec(any::<u16>(), 0..5), 0..9)) {
        let jagged: Jagged<u16> = rows.iter().cloned().collect();
        prop_assert!(jagged.iter().eq(&rows));
        let view = jagged.view();
        prop_assert!((0..view.rows()).map(|row| view.row(row).as_slice().unwrap()).eq(&rows));
        prop_assert!(catch_unwind(|| view.row(view.rows())).is_err());
    }
}

#[test]
fn the_host_never_follows_a_view_of_gpu_memory() {
    // SAFETY: the view is never followed.
    let view = unsafe { View::<u32>::from_raw(std::ptr::dangling(), 4, Space::gpu(1)) };
    assert!(view.as_slice().is_none() && catch_unwind(|| view.slice(1..3).at(0)).is_err());
    assert!(view.lives_in(Space::gpu(1)) && !view.lives_in(Space::gpu(0)));
    assert!(!view.lives_in(Space::HOST) && view.slice(2..2).lives_in(Space::HOST));
}

#[test]
fn threads_that_write_one_element_leave_words_of_their_values() {
    let mut values = [[1_u32; 3]];
    let view = ViewMut::new(&mut values);
    thread::scope(|scope| {
        for word in [1, !1] {
            scope.spawn(move || {
                for _ in 0..10_000 {
                    view.set(0, [word; 3]);
                    assert!(view.at(0).iter().all(|word| [1, !1].contains(word)));
                }
            });
        }
    });
}

#[test]
fn a_full_row_counts_on_and_spares_its_neighbours() {
    let (offsets, mut counts, mut items) = ([0, 2, 2, 5], [0; 3], [0_u8; 5]);
    let rows = JaggedViewMut {
        offsets: View::new(&offsets),
        counts: ViewMut::new(&mut counts),
        items: ViewMut::new(&mut items),
    };
    rows.push(2, 7);
    rows.writer(2).push(9);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..1000).for_each(|i| rows.push(i % 2, 1)));
        }
    });
    assert_eq!((counts, items), ([2000, 2000, 1], [1, 1, 9, 0, 0]));
}

#[test]
fn rows_pushed_together_are_those_pushed_one_by_one() {
    // Many are empty, and there are enough items for several threads.
    let rows: Vec<Vec<u32>> = (0..9000).map(|row| (row..row + row * row % 7).collect()).collect();
    let slices: Vec<_> = rows.iter().map(Vec::as_slice).collect();
    let mut together = navray_core::Jagged::default();
    [&slices[..1], &[], &slices[1..10], &slices[10..]]
        .iter()
        .for_each(|part| together.push_rows(part));
    assert!(together == rows.into_iter().collect());
}

#[test]
fn a_view_that_belongs_to_one_stream_lives_in_no_other() {
    let (own, other) = (Space::gpu(0).of_stream(1), Space::gpu(0).of_stream(2));
    // SAFETY: the host never reads a view of a GPU's memory.
    let view = |space| unsafe { View::<u32>::from_raw(std::ptr::dangling(), 4, space) };
    assert!(view(own).lives_in(own) && view(own).slice(1..3).lives_in(own));
    for space in [other, Space::gpu(1).of_stream(1), Space::gpu(0), Space::HOST] {
        assert!(!view(own).slice(1..3).lives_in(space));
    }
    assert!(view(Space::gpu(0)).lives_in(own) && view(Space::gpu(0)).lives_in(other));
    assert!(!view(Space::gpu(1)).lives_in(own) && !view(Space::HOST).lives_in(own));
}
