//! A fit's steps on the default device, with a tenth of the standard workload's events.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use navray_benches::splines::{BATCH, Shape, Workload};
use navray_device::{Device, DeviceChoice};

fn splines(criterion: &mut Criterion) {
    let mut shape = Shape::STANDARD;
    shape.events /= 10;
    let workload = Workload::<f32>::new(shape, 0).unwrap();
    let mut likelihood =
        workload.likelihood(&Device::open(DeviceChoice::Auto, 0).unwrap()).unwrap();
    let (mut vector, mut batch) = (workload.steps(1), workload.steps(BATCH));

    let mut group = criterion.benchmark_group("splines");
    group.sample_size(10).throughput(Throughput::Elements(1));
    group.bench_function("likelihood", |runs| runs.iter(|| likelihood.nll(vector()).unwrap()));
    group.bench_function("gradient", |runs| runs.iter(|| likelihood.gradient(vector()).unwrap().0));
    group.throughput(Throughput::Elements(BATCH as u64));
    group.bench_function("batch64", |runs| runs.iter(|| likelihood.batch(batch()).unwrap()[0]));
}

criterion_group!(benches, splines);
criterion_main!(benches);
