//! The CPU executor, with a kernel that has no GPU code. The rest is in `executor-tests`.

use navray_core::{DeviceCopy, Kernel, Space, ViewMut};
use navray_device::{ArenaBuilder, Device, DeviceChoice, DeviceError, Launch};
use proptest::prelude::*;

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
fn device_names_parse_and_a_missing_gpu_is_explained() {
    assert_eq!("cuda:3".parse(), Ok(DeviceChoice::Cuda(3)));
    assert!("cuda:x".parse::<DeviceChoice>().is_err());
    assert!(matches!(Device::cuda(9999), Err(DeviceError::NoGpu(_))));
    assert_eq!(Device::open(DeviceChoice::Auto, 1).unwrap().is_gpu(), Device::cuda(0).is_ok());
}
