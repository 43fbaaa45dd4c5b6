//! Rows whose capacity is learnt, and filled again when they overflow.

use navray_core::{DeviceCopy, Jagged, JaggedViewMut, Kernel, View, ViewMut};
use navray_device::{Capacity, Device, DeviceError, Launch, RowBuffers};

/// Writes each item's two rows, with its two lengths, and counts its runs.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
struct Fill<'a> {
    lengths: View<'a, [u32; 2]>,
    selection: View<'a, u32>,
    runs: ViewMut<'a, u32>,
    first: JaggedViewMut<'a, u32>,
    second: JaggedViewMut<'a, u64>,
}

impl Kernel for Fill<'_> {
    fn run(&self, row: u32) {
        let item = self.selection.get(row).unwrap_or(row);
        let [first, second] = self.lengths.at(item);
        self.runs.fetch_add(item, 1);
        (0..first).for_each(|entry| self.first.push(row, entry + first));
        (0..second).for_each(|entry| self.second.push(row, u64::from(entry + second)));
    }
}

impl Launch for Fill<'_> {}

#[test]
fn an_item_that_overflows_any_output_runs_once_more() -> Result<(), DeviceError> {
    let lengths = [[8, 0], [9, 1], [2, 30], [50, 50], [0, 8], [1, 1], [0, 9]];
    let (device, mut runs) = (Device::cpu(2)?, [0; 7]);
    let all_runs = ViewMut::new(&mut runs);
    let fill = |items: std::ops::Range<u32>| Fill {
        lengths: View::new(&lengths).slice(items.clone()),
        selection: View::EMPTY,
        runs: all_runs.slice(items),
        first: JaggedViewMut::EMPTY,
        second: JaggedViewMut::EMPTY,
    };
    let mut batches = [0..4, 4..6, 6..7].into_iter();
    let (mut firsts, mut seconds, mut unwanted) = <(Jagged<_>, Jagged<_>, Jagged<u8>)>::default();
    let start = |stream: &Device| {
        let Some(items) = batches.next() else { return Ok::<_, DeviceError>(None) };
        let capacities = items.clone().map(|_| 8);
        let mut rows = (
            stream.jagged_buffer([])?,
            stream.jagged_buffer(capacities.clone())?,
            stream.jagged_buffer(capacities)?,
        );
        let (_, first, second) = rows.views_mut();
        stream.enqueue(&Fill { first, second, ..fill(items.clone()) }, first.rows())?;
        rows.enqueue_read()?;
        Ok(Some((items, rows)))
    };
    device.run_batches(start, |(items, mut rows)| {
        rows.rerun_overflowed(|selection, (none, first, second)| {
            assert!(none.rows() == 0 && !selection.is_empty());
            device.enqueue(&Fill { selection, first, second, ..fill(items) }, selection.len())
        })?;
        rows.0.append_to(&mut unwanted)?;
        rows.1.append_to(&mut firsts)?;
        rows.2.append_to(&mut seconds)
    })?;
    assert_eq!(runs, [1, 2, 2, 2, 1, 1, 2]);
    assert_eq!(firsts, lengths.iter().map(|&[len, _]| len..2 * len).collect());
    assert_eq!(seconds, lengths.iter().map(|&[_, len]| (len..2 * len).map(u64::from)).collect());
    assert_eq!(unwanted.rows(), 0);
    Ok(())
}

#[test]
fn an_overflow_that_was_not_run_again_is_an_error() -> Result<(), DeviceError> {
    let mut rows = Device::cpu(1)?.jagged_buffer([1, 1])?;
    (0..3).for_each(|entry| rows.view_mut().push(1, entry));
    let appended = rows.append_to(&mut Jagged::default());
    assert_eq!(appended, Err(DeviceError::RowOverflow { row: 1, needed: 3 }));
    Ok(())
}

#[test]
fn a_second_batch_like_the_first_needs_one_launch() -> Result<(), DeviceError> {
    let (device, capacity) = (Device::cpu(1)?, Capacity::new(0.0, 1.5));
    for expected_launches in [2, 1] {
        let mut launches = 0;
        let rows = capacity.collect_rows(&device, 2, |selection, rows| {
            launches += 1;
            for row in 0..rows.rows() {
                let item = selection.get(row).unwrap_or(row);
                (0..[5, 12][item as usize]).for_each(|_| rows.push(row, item));
            }
            Ok(())
        })?;
        assert_eq!(rows, [vec![0; 5], vec![1; 12]].into_iter().collect());
        assert_eq!(launches, expected_launches);
    }
    Ok(())
}

#[test]
fn a_capacity_follows_the_last_batch_that_had_items() {
    let capacity = Capacity::new(8.0, 1.5);
    assert_eq!((capacity.learnt(), capacity.per_row()), (None, 16));
    capacity.learn(1000, 10);
    capacity.learn(0, 0);
    assert_eq!((capacity.mean(), capacity.per_row()), (100.0, 160));
    capacity.learn(1, 4);
    assert_eq!((capacity.per_row(), capacity.shared_by(8000)), (8, 3000 + 1024));
}
