//! The CPU executor, and the memory types through it.

use navray_core::{DeviceCopy, JaggedViewMut, Kernel, Space, View, ViewMut};
use navray_device::{ArenaBuilder, Device, DeviceChoice, DeviceError, Launch};
use proptest::prelude::*;

/// Row `i` gets the numbers below `lengths[i]`.
#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
struct CountUp<'a> {
    lengths: View<'a, u32>,
    rows: JaggedViewMut<'a, u32>,
}

impl Kernel for CountUp<'_> {
    fn run(&self, index: u32) {
        let mut row = self.rows.writer(index);
        (0..self.lengths.at(index)).for_each(|number| row.push(number));
    }
}

impl Launch for CountUp<'_> {}

#[repr(C)]
#[derive(Clone, Copy, DeviceCopy)]
struct Visit<'a>(ViewMut<'a, u32>);

impl Kernel for Visit<'_> {
    fn run(&self, index: u32) {
        self.0.fetch_add(index, 1);
    }
}

impl Launch for Visit<'_> {}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn every_index_runs_once(count in 0..20_000_u32, threads in 1..5_usize) {
        let device = Device::cpu(threads)?;
        let mut visits = device.zeroed(count as usize)?;
        device.launch(&Visit(visits.view_mut()), count)?;
        prop_assert_eq!(visits.to_vec()?, vec![1; count as usize]);
    }

    #[test]
    fn full_rows_are_refilled_whole(lengths in prop::collection::vec(0..12_u32, 0..40), capacity in 0..12_u32) {
        let device = Device::cpu(2)?;
        let fill = |lengths: &[u32], rows: JaggedViewMut<'_, u32>| {
            device.launch(&CountUp { lengths: View::new(lengths), rows }, rows.rows())
        };
        let mut buffer = device.jagged_buffer(lengths.iter().map(|_| capacity))?;
        fill(&lengths, buffer.view_mut())?;
        let rows = buffer.into_whole_rows(|full, rows| {
            fill(&full.iter().map(|&row| lengths[row as usize]).collect::<Vec<_>>(), rows)
        })?;
        prop_assert_eq!(rows, lengths.iter().map(|&length| 0..length).collect());
    }
}

#[test]
fn a_panic_names_the_kernel_and_the_place_and_the_next_launch_works() {
    let device = Device::cpu(2).unwrap();
    let mut visits = device.zeroed(100).unwrap();
    let message = device.launch(&Visit(visits.view_mut()), 101).unwrap_err().to_string();
    assert!(message.contains("Visit") && message.contains("tests/cpu.rs:"), "{message}");
    assert!(message.ends_with("index 100 is outside a view of 100 elements"), "{message}");
    assert_eq!(device.launch(&Visit(visits.view_mut()), 100), Ok(()));
}

#[test]
fn a_view_of_another_processor_is_refused() {
    // SAFETY: the view is never followed.
    let foreign = unsafe { ViewMut::from_raw(std::ptr::dangling_mut(), 1, Space::gpu(0)) };
    let refusal = Device::cpu(1).unwrap().launch(&Visit(foreign), 1);
    assert!(matches!(refusal, Err(DeviceError::ForeignView { .. })));
}

#[test]
fn an_arena_keeps_arrays_of_any_size_and_alignment() {
    let mut builder = ArenaBuilder::default();
    let (bytes, none, doubles) =
        (builder.push(&[7_u8; 65]), builder.push::<u32>(&[]), builder.push(&[0.5_f64, 2.0]));
    let arena = builder.upload(&Device::cpu(1).unwrap()).unwrap();
    assert_eq!(arena.view(bytes).as_slice().unwrap(), [7; 65]);
    assert!(arena.view(none).is_empty());
    assert_eq!(arena.view(doubles).as_slice().unwrap(), [0.5, 2.0]);
}

#[test]
fn batches_finish_in_order_on_every_device() {
    for device in Device::gpu_for_test().into_iter().chain(Device::cpu(1)) {
        let (input, mut output) = ((0..1000).collect::<Vec<u32>>(), Vec::new());
        let mut batches = input.chunks(64);
        let start = |stream: &Device| {
            let Some(batch) = batches.next() else { return Ok(None) };
            let mut result = stream.host_buffer(batch.len())?;
            stream.upload(batch)?.enqueue_read(&mut result)?;
            Ok::<_, DeviceError>(Some(result))
        };
        device
            .run_batches(start, |result| {
                result.read().map(|values| output.extend_from_slice(values))
            })
            .unwrap();
        assert_eq!(output, input);
    }
}

#[test]
fn device_names_parse_and_a_missing_gpu_is_explained() {
    assert_eq!("cuda:3".parse(), Ok(DeviceChoice::Cuda(3)));
    assert!("cuda:x".parse::<DeviceChoice>().is_err());
    assert!(matches!(Device::cuda(9999), Err(DeviceError::NoGpu(_))));
    assert_eq!(Device::open(DeviceChoice::Auto, 1).unwrap().is_gpu(), Device::cuda(0).is_ok());
}
