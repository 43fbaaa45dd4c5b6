//! The track workloads under criterion, on a GPU if there is one.

use criterion::{Criterion, Throughput};
use navray_benches::tracks::{Case, Workload, standard_count, standard_detectors};
use navray_device::{Device, DeviceChoice};

fn main() {
    let device = Device::open(DeviceChoice::Auto, 0).expect("the CPU is always there");
    println!("on {device}");
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let count = standard_count(&device);
    for (name, detector) in standard_detectors().expect("the defaults are valid") {
        for case in Case::all() {
            let mut workload =
                Workload::<f32>::new(&device, &detector, case, count, 0, None).unwrap();
            let mut group = criterion.benchmark_group(case.name(&name));
            group.throughput(Throughput::Elements(count.into()));
            group.bench_function("kernel", |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| workload.run_kernel().unwrap()).sum());
            });
            group.bench_function("whole_job", |bencher| {
                bencher.iter(|| workload.run_whole_job().unwrap())
            });
        }
    }
    criterion.final_summary();
}
