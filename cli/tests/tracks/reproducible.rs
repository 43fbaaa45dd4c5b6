//! The bytes written depend on the inputs and the seed, and on nothing else.

use navray::device::Device;

use super::Scratch;

/// One run for each kernel. The soft tracks loop, so their rows overflow and run again.
const RUNS: [&str; 3] = [
    "toy --generate 1500 --pt 0.05,1,10 --field 0,0,2 --no-material --record all",
    "wire-chamber --generate 700 --eta -1:1 --field 0,0,2 --sigmas 0.1,0.1,1e-3,1e-3,1e-3,1",
    "toy --generate 300 --vertex-spread 0.1,0.1,50 --field solenoid:2,1200,3000 --simulate landau \
     --smear 0.01,0.01 --jacobians --near-miss 0.5 --material-steps steps.csv",
];

/// The hits, the final states, any material steps and the totals of the summary.
fn output(run: &str, options: &str) -> [String; 4] {
    let scratch = Scratch::new();
    scratch.write("steps.csv", "");
    let summary =
        scratch.run(&format!("propagate {run} --out hits.csv.gz --final-states end.csv {options}"));
    let totals = format!("{} {}", summary["statuses"], summary["mean_path_mm"]);
    [scratch.text("hits.csv.gz"), scratch.text("end.csv"), scratch.text("steps.csv"), totals]
}

#[test]
fn threads_and_batches_change_nothing_and_the_seed_does() {
    for run in RUNS {
        let plain = output(run, "--threads 1");
        assert!(plain[0].lines().count() > 1000);
        assert!(plain == output(run, "--threads 3"), "{run}");
        assert!(plain == output(run, "--threads 2 --batch-size 37"), "{run}");
        assert!(plain[0] != output(run, "--seed 1")[0], "{run}");
    }
}

#[test]
fn shards_join_into_the_whole_run() {
    let scratch = Scratch::new();
    let row = |id| format!("{},0,0,0,0,{},1,0.5,-1\n", 900 - id, 0.1 * f64::from(id));
    let rows: String = (0..5).map(row).collect();
    scratch.write("five.csv", &format!("track_id,x,y,z,t,px,py,pz,q\n{rows}"));
    // Seven shards of five tracks leave some with none.
    for (source, count) in
        [("--generate 100", 3), ("--tracks five.csv", 2), ("--tracks five.csv", 7)]
    {
        let rows = |shard: &str| {
            let options = "--field 0,0,2 --simulate landau --out hits.csv";
            scratch.run(&format!("propagate toy {source} {options} {shard}"));
            scratch.text("hits.csv").split_once('\n').unwrap().1.to_owned()
        };
        let joined: String = (0..count).map(|i| rows(&format!("--shard {i}/{count}"))).collect();
        assert!(joined.lines().count() > 15 && joined == rows(""), "{source} in {count}");
    }
    for shard in ["3/3", "0/0", "1", "-1/2"] {
        let message = scratch.refusal(&format!("propagate toy --generate 9 --shard {shard}"));
        assert!(message.contains("with I from 0 to N - 1"), "{message}");
    }
}

#[test]
fn the_gpu_writes_the_bytes_of_the_cpu() {
    let Some(_) = Device::gpu_for_test() else { return };
    for (run, precision) in RUNS.iter().flat_map(|run| [(run, "f32"), (run, "f64")]) {
        let on = |device: &str| output(run, &format!("--precision {precision} --device {device}"));
        assert!(on("cpu") == on("cuda --batch-size 256"), "{run} in {precision}");
    }
}
