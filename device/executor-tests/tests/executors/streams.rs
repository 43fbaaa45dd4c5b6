//! Streams, batches and the pools behind them.

use navray_device::{Device, DeviceError, HostBuffer};
use navray_executor_tests::launches::FailFrom;
use navray_executor_tests::memory::{Deal, Visit};

use crate::on_every_device;

/// Adds 1 to each value, in batches.
fn increment(device: &Device, values: &[u32]) -> Result<Vec<u32>, DeviceError> {
    let (mut batches, mut results) = (values.chunks(1000), Vec::new());
    let start = |stream: &Device| {
        let Some(batch) = batches.next() else { return Ok(None) };
        let (mut staged, mut buffer) =
            (stream.host_buffer(batch.len())?, stream.buffer(batch.len())?);
        staged.edit()?.copy_from_slice(batch);
        buffer.enqueue_write(&staged)?;
        stream.enqueue(&Visit(buffer.view_mut()), batch.len() as u32)?;
        buffer.enqueue_read(&mut staged)?;
        Ok(Some(staged))
    };
    let finish = |staged: HostBuffer<u32>| staged.read().map(|batch| results.extend(batch));
    device.run_batches(start, finish).map(|()| results)
}

#[test]
fn batches_finish_in_order() {
    on_every_device(|device| {
        for count in [0, 1, 2000, 50_001] {
            let results = increment(device, &(0..count).collect::<Vec<_>>())?;
            assert!(results.into_iter().eq(1..=count));
        }
        assert!(device.batch_len(100)? > 1000 && device.batch_len(usize::MAX)? == 1);
        Ok(())
    });
}

#[test]
fn warm_work_allocates_nothing() {
    on_every_device(|device| {
        let work = || {
            increment(device, &[0; 4321])?;
            let mut rows = device.jagged_buffer([100; 30])?;
            device.launch(&Deal(rows.view_mut()), 3000)?;
            rows.rows().map(|_| device.allocations())
        };
        let cold = work()?;
        assert!(cold > 0);
        assert_eq!([work()?, work()?], [cold; 2]);
        Ok(())
    });
}

#[test]
fn a_failed_run_of_batches_leaves_no_panic_for_the_next() {
    on_every_device(|device| {
        let start =
            |stream: &Device| stream.enqueue(&FailFrom(0), 1).map(|()| Some(stream.clone()));
        let failure = device.run_batches(start, |stream| stream.wait());
        assert!(matches!(failure, Err(DeviceError::KernelPanic { .. })));
        increment(device, &[0; 4000]).map(drop)
    });
}

#[test]
fn a_panic_is_reported_to_its_own_stream() -> Result<(), DeviceError> {
    let Some(sound) = Device::gpu_for_test() else { return Ok(()) };
    let failing = sound.new_stream()?;
    failing.enqueue(&FailFrom(0), 1)?;
    for _ in 0..100 {
        sound.launch(&FailFrom(1), 1)?;
    }
    assert!(matches!(failing.wait(), Err(DeviceError::KernelPanic { .. })));
    Ok(())
}

#[test]
fn only_its_own_stream_may_use_a_host_buffer() -> Result<(), DeviceError> {
    let Some(own) = Device::gpu_for_test() else { return Ok(()) };
    let (mut visits, mut shared) = (own.host_buffer(100)?, own.zeroed(100)?);
    visits.edit()?.fill(0);
    for other in [own.new_stream()?, Device::cuda(0)?] {
        let refusal = other.enqueue(&Visit(visits.view_mut()), 100);
        assert!(matches!(refusal, Err(DeviceError::ForeignView { .. })));
        other.launch(&Visit(shared.view_mut()), 100)?;
    }
    own.clone().enqueue(&Visit(visits.view_mut()), 100)?;
    assert_eq!((visits.read()?, &shared.to_vec()?[..]), (&[1; 100][..], &[2; 100][..]));
    Ok(())
}

#[test]
fn host_threads_share_a_device() {
    on_every_device(|device| {
        std::thread::scope(|scope| {
            for first in 0..4 {
                scope.spawn(move || {
                    assert_eq!(increment(device, &[first; 5000]), Ok(vec![first + 1; 5000]))
                });
            }
        });
        Ok(())
    });
}

#[test]
fn timed_work_is_done_and_its_panic_is_reported() {
    on_every_device(|device| {
        let mut visits = device.zeroed(1000)?;
        let time = device.time(|| device.enqueue(&Visit(visits.view_mut()), 1000))?;
        assert!(!time.is_zero() && visits.to_vec()? == [1; 1000]);
        assert!(device.time(|| device.enqueue(&FailFrom(0), 1)).is_err());
        Ok(())
    });
}
