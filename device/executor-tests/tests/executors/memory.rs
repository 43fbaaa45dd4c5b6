//! Buffers, arenas and jagged rows.

use std::fmt::Debug;

use navray_core::{Jagged, JaggedViewMut, Pod, View};
use navray_device::{ArenaBuilder, DeviceError, Launch};
use navray_executor_tests::memory::{CountUp, Deal, Mirror, Reduce, SumRows, Wide};

use crate::on_every_device;

fn mirrors<T: Pod + PartialEq + Debug>(make: fn(u32) -> T)
where
    for<'a> Mirror<'a, T>: Launch,
{
    let [first, second] = [0..301, 301..602].map(|range| range.map(make).collect::<Vec<_>>());
    on_every_device(|device| {
        let (source, mut target) = (device.upload(&first)?, device.upload(&second)?);
        let mut former = device.buffer(301)?;
        let kernel =
            Mirror { source: source.view(), target: target.view_mut(), former: former.view_mut() };
        device.launch(&kernel, 301)?;
        assert!(target.to_vec()?.iter().eq(first.iter().rev()));
        assert_eq!(former.to_vec()?, second);
        Ok(())
    });
}

#[test]
fn records_of_every_alignment_are_read_and_written_whole() {
    mirrors(|i| [i as u8, (i >> 8) as u8, !i as u8]);
    mirrors(|i| 101 * i as u16);
    mirrors(|i| [i, !i, 7 * i]);
    mirrors(|i| [i, !i, 7 * i].map(|word| u64::from(word) << 32 | 5));
    mirrors(|i| Wide(std::array::from_fn(|k| 8 * i + k as u32)));
}

#[test]
fn atomics_reduce_every_type_of_integer() {
    macro_rules! check {
        ($($integer:ty),*) => {$(on_every_device(|device| {
            let scrambled = |i: u64| (i.wrapping_mul(0x9e37_79b9_7f4a_7c15) & !0x500) as $integer;
            let values: Vec<_> = (1..=5000).map(scrambled).collect();
            let start = [0, <$integer>::MAX, <$integer>::MIN, 0];
            let (input, mut totals) = (device.upload(&values)?, device.upload(&start)?);
            device.launch(&Reduce { values: input.view(), totals: totals.view_mut() }, 5000)?;
            let expected = values.iter().fold(start, |[sum, low, high, bits], &value| {
                [sum.wrapping_add(value), low.min(value), high.max(value), bits | value]
            });
            assert_eq!(totals.to_vec()?, expected);
            Ok(())
        });)*};
    }
    check!(u32, i32, u64, i64);
}

#[test]
fn a_reused_block_is_cleared_and_copies_keep_their_order() {
    on_every_device(|device| {
        drop(device.upload(&[9_u32; 1000])?);
        let mut first = device.zeroed::<u32>(1000)?;
        assert_eq!(first.to_vec()?, [0; 1000]);

        let (mut staged, mut second) = (device.host_buffer(1000)?, device.buffer(1000)?);
        staged.edit()?.fill(4);
        first.enqueue_write(&staged)?;
        second.enqueue_copy(&first)?;
        first.enqueue_clear()?;
        first.enqueue_read(&mut staged)?;
        assert_eq!((staged.read()?, second.to_vec()?), (&[0; 1000][..], vec![4; 1000]));
        assert!(device.upload::<u32>(&[])?.to_vec()?.is_empty());
        Ok(())
    });
}

#[test]
fn a_buffer_that_cannot_be_had_is_an_error_and_the_next_one_works() {
    on_every_device(|device| {
        assert_eq!(device.buffer::<u8>(1 << 32).err(), Some(DeviceError::TooLong(1 << 32)));
        let petabyte = device.buffer::<[u8; 1 << 20]>(1 << 30);
        assert!(matches!(petabyte, Err(DeviceError::OutOfMemory { .. })));
        assert_eq!(device.upload(&[1_u8])?.to_vec()?, [1]);
        Ok(())
    });
}

#[test]
fn a_kernel_reads_the_arrays_of_an_arena() {
    let rows: Jagged<u32> = (0..200).map(|length| 0..length).collect();
    let mut builder = ArenaBuilder::default();
    builder.push(&[1_u8; 65]);
    let (sections, three) = (builder.push_jagged(&rows), builder.push(&[3_u64]));
    on_every_device(|device| {
        let (arena, mut sums) = (builder.upload(device)?, device.buffer(200)?);
        for (scales, scale) in [(arena.view(three), 3), (View::EMPTY, 1)] {
            let rows = arena.jagged(sections);
            device.launch(&SumRows { rows, scales, sums: sums.view_mut() }, 200)?;
            assert!(sums.to_vec()?.into_iter().eq((0..200).map(|n| scale * (n * n - n) / 2)));
        }
        Ok(())
    });
}

#[test]
fn full_rows_are_refilled_whole() {
    let lengths: Vec<u32> = (0..500).map(|row| row * 7 % 12).collect();
    on_every_device(|device| {
        let fill = |lengths: &[u32], rows: JaggedViewMut<'_, u32>| {
            device.launch(&CountUp { lengths: device.upload(lengths)?.view(), rows }, rows.rows())
        };
        for capacity in [0, 5, 11] {
            let mut buffer = device.jagged_buffer(lengths.iter().map(|_| capacity))?;
            fill(&lengths, buffer.view_mut())?;
            let rows = buffer.into_whole_rows(|full, rows| {
                fill(&full.iter().map(|&row| lengths[row as usize]).collect::<Vec<_>>(), rows)
            })?;
            assert_eq!(rows, lengths.iter().map(|&length| 0..length).collect());
        }

        let mut buffer = device.jagged_buffer([9, 1])?;
        fill(&[2, 2], buffer.view_mut())?;
        let grown = buffer.into_whole_rows(|_, rows| fill(&[3], rows));
        assert_eq!(grown, Err(DeviceError::RowOverflow { row: 1, needed: 3 }));
        Ok(())
    });
}

#[test]
fn many_threads_append_to_a_row_and_a_full_one_tells_its_need() {
    on_every_device(|device| {
        let mut buffer = device.jagged_buffer([4000, 3999, 5000])?;
        device.launch(&Deal(buffer.view_mut()), 12_000)?;
        let sorted = |row: &[u32]| {
            let mut row = row.to_vec();
            row.sort();
            row
        };
        let dealt = |first| Ok((first..12_000).step_by(3).collect());
        assert!(buffer.rows()?.map(|row| row.map(sorted)).eq([dealt(0), Err(4000), dealt(2)]));
        Ok(())
    });
}
