//! Indices, arguments and panics.

use navray_core::{Space, ViewMut};
use navray_device::{Device, DeviceError, Launch};
use navray_executor_tests::launches::{Choice, Echo, FailAtTwo, FailFrom, VisitEnds};
use navray_executor_tests::memory::{Visit, Wide};

use crate::on_every_device;

#[test]
fn the_stored_ptx_is_built_from_this_source() {
    Visit::check_ptx().unwrap();
}

#[test]
fn every_index_runs_once() {
    on_every_device(|device| {
        for count in [0, 1, 127, 128, 129, 100_003] {
            let mut visits = device.zeroed(count + 200)?;
            device.launch(&Visit(visits.view_mut()), count as u32)?;
            assert_eq!(visits.to_vec()?, [vec![1; count], vec![0; 200]].concat());
        }
        Ok(())
    });
}

#[test]
fn the_longest_launch_does_not_wrap_around() -> Result<(), DeviceError> {
    let Some(gpu) = Device::gpu_for_test() else { return Ok(()) };
    let mut visits = gpu.zeroed(2)?;
    gpu.launch(&VisitEnds { last: u32::MAX - 1, visits: visits.view_mut() }, u32::MAX)?;
    assert_eq!(visits.to_vec()?, [1, 1]);
    Ok(())
}

#[test]
fn arguments_of_every_alignment_arrive() {
    on_every_device(|device| {
        let mut heard = device.buffer(2)?;
        let (wide, choices) =
            (Wide([0, 1, 2, 3, 4, 5, 6, 7]), [Choice::Narrow(200), Choice::Broad(0.1)]);
        device
            .launch(&Echo { flag: true, wide, short: -3, choices, heard: heard.view_mut() }, 2)?;
        assert_eq!(heard.to_vec()?, [[1.0, 7.0, -3.0, 200.0], [1.0, 6.0, -3.0, 0.1]]);
        Ok(())
    });
}

#[test]
fn a_panic_names_the_kernel_and_the_place_and_the_next_launch_works() {
    on_every_device(|device| {
        let expected = format!(
            "kernel fail_at_two panicked at device/executor-tests/src/kernel/launches.rs:{}:9",
            FailAtTwo::LINE
        );
        for _ in 0..2 {
            let message = device.launch(&FailAtTwo, 3).unwrap_err().to_string();
            assert!(message.starts_with(&expected), "{message}");
            device.launch(&FailAtTwo, 2)?;
        }
        let message = device.launch(&FailFrom(5), 100_000).unwrap_err().to_string();
        assert!(
            message.starts_with("kernel fail_from panicked at device/executor-tests/"),
            "{message}"
        );
        device.launch(&FailFrom(5), 5)
    });
}

#[test]
fn an_index_outside_a_view_names_the_line_that_used_it() {
    on_every_device(|device| {
        let mut visits = device.zeroed(100)?;
        let message = device.launch(&Visit(visits.view_mut()), 101).unwrap_err().to_string();
        assert!(
            message.contains("visit panicked at device/executor-tests/src/kernel/memory.rs:"),
            "{message}"
        );
        Ok(())
    });
}

#[test]
fn one_wait_clears_the_panics_of_all_queued_kernels() {
    on_every_device(|device| {
        let queued =
            [device.enqueue(&FailAtTwo, 3), device.enqueue(&FailFrom(0), 1), device.wait()];
        assert!(queued.iter().any(Result::is_err));
        device.wait()
    });
}

#[test]
fn a_gpu_refuses_host_memory() {
    let Some(gpu) = Device::gpu_for_test() else { return };
    assert_ne!(gpu.space(), Space::HOST);
    let refusal = gpu.launch(&Visit(ViewMut::new(&mut [0])), 1);
    assert!(matches!(refusal, Err(DeviceError::ForeignView { .. })));
}
