//! The built-in photon workload under criterion, on a GPU if there is one.

use criterion::{Criterion, Throughput};
use navray_benches::photons::{Case, Workload, standard_count};
use navray_device::{Device, DeviceChoice};

fn main() {
    let device = Device::open(DeviceChoice::Auto, 0).expect("the CPU is always there");
    println!("on {device}");
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let (case, count) = (Case::builtin(), standard_count(&device));
    let mut workload = Workload::<f32>::new(&device, &case, count, 0).unwrap();
    let mut group = criterion.benchmark_group(case.name());
    group.throughput(Throughput::Elements(count.into()));
    group.bench_function("kernels", |bencher| {
        bencher.iter_custom(|runs| (0..runs).map(|_| workload.run_kernels().unwrap()).sum());
    });
    group.bench_function("whole_job", |bencher| bencher.iter(|| workload.run_whole_job().unwrap()));
    group.finish();
    criterion.final_summary();
}
