//! What `navray photons` writes and says.

use navray::device::Device;
use navray::optics::Genstep;
use navray::optics::source::{Torch, TorchShape};
use serde_json::json;

use super::*;

#[test]
fn the_example_needs_no_files() {
    let summary = Scratch::new().run("photons --generate 2000");
    assert!((100..400).contains(&summary["fates"]["SD"].as_u64().unwrap()), "{summary}");
    assert_eq!(summary["statuses"], json!({"stopped": 2000}));
    assert_eq!(summary["warnings"], json!([]));
    assert_eq!(Scratch::new().run("photons --max-steps 0")["fates"], json!({"TO": 100_000}));
}

#[test]
fn all_outputs_tell_of_the_same_photons() {
    let scratch = Scratch::with_block();
    let summary = scratch.run(
        "photons block.gdml --torch torch.json --out out.npy --seq seq.npy.gz --hits hits.npy \
         --record record.npy --max-record 5 --sensors sensors.csv --weights weights.npy",
    );
    let (photons, record) = (scratch.photons("out.npy"), scratch.photons("record.npy"));
    let hits: Vec<_> = photons.iter().copied().filter(|it| it.sensor() == Some(0)).collect();
    assert!(hits.len().abs_diff(1000) < 90);
    assert_eq!(scratch.photons("hits.npy"), hits);
    assert_eq!(summary["fates"], json!({"SD": hits.len(), "AB": 2000 - hits.len()}));
    let listed = summary["histories"]["commonest"].as_array().unwrap();
    assert!(listed.contains(&json!({"history": "TO BT BT SD", "photons": hits.len()})));
    assert_eq!(
        scratch.text("sensors.csv"),
        "sensor,name,x,y,z,placement,copy,path\n0,sensor,0.0,0.0,300.0,sensor_PV,0,/hall_PV:0/sensor_PV:0\n"
    );
    assert_eq!(scratch.array::<f32>("weights.npy").values, [1.0; 2000]);

    let seq = scratch.array::<u64>("seq.npy.gz");
    assert_eq!(seq.shape, [2000, 2, 2]);
    assert_eq!(scratch.array::<f32>("record.npy").shape, [2000, 5, 4, 4]);
    for (row, (photon, points)) in photons.iter().zip(record.chunks(5)).enumerate() {
        let (history, last) = if photon.sensor().is_some() { (0x7cc3, 3) } else { (0x4c3, 2) };
        assert_eq!((photon.index(), seq.values[4 * row]), (row as u64, history));
        assert_eq!((points[0].latest(), &points[last]), (Some(Flag::Torch), photon));
        assert_eq!(points[last + 1], OpticksPhoton::default());
    }
}

#[test]
fn hits_have_their_events_however_those_are_given() {
    let scratch = Scratch::with_block();
    let torch = Genstep::torch(2000, [0.0; 3], 0.0, Torch::new(TorchShape::Disc, 5.0, 420.0));
    npy::write::<f32>(scratch.path("steps.npy"), &[2, 6, 4], cast_slice(&[torch; 2])).unwrap();
    npy::write::<i64>(scratch.path("events.npy"), &[2], &[5, 6]).unwrap();
    let run = |options: &str| scratch.run(&format!("photons block.gdml {options}"));
    run(
        "--torch torch.json --torch torch.json --first-event 5 --hits files.csv --hit-events e.npy",
    );
    run("--gensteps steps.npy --events events.npy --hits rows.csv");
    run("--torch torch.json --first-event 6 --hits alone.csv");
    assert_eq!(scratch.text("files.csv"), scratch.text("rows.csv"));

    let (both, alone) = (scratch.rows("files.csv"), scratch.rows("alone.csv"));
    let events: Vec<_> = both.iter().map(|hit| hit.number("event")).collect();
    assert_eq!(scratch.array::<f64>("e.npy").values, events);
    let (first, second) = both.split_at(events.partition_point(|&event| event == 5.0));
    assert_ne!(column(first, "x"), column(second, "x"));
    for name in ["event", "index_in_event", "x", "y"] {
        assert_eq!(column(second, name), column(&alone, name));
    }
    let row = 2000.0 + second[0].number("index_in_event");
    let wanted = [("photon", row), ("sensor", 0.0), ("z", 250.0), ("time", 250.0 / 299.792_458)];
    second[0].assert_near(1e-3, &wanted);
}

#[test]
fn files_do_not_depend_on_the_device_the_threads_or_the_batches() {
    let scratch = Scratch::new();
    let files = |options: &str| {
        scratch.run(&format!(
            "photons --generate 1500 --wavelength 380:500 --weighted --out out.npy --seq seq.npy \
             --hits hits.csv --weights weights.npy --record record.npy {options}"
        ));
        ["out.npy", "seq.npy", "hits.csv", "weights.npy", "record.npy"].map(|it| scratch.bytes(it))
    };
    let wanted = files("--threads 1");
    assert!(files("--threads 3 --batch-size 77") == wanted && files("--seed 1") != wanted);
    assert!(Device::gpu_for_test().is_none() || files("--device cuda --batch-size 400") == wanted);
}

#[test]
fn a_replay_names_the_volumes_and_ends_as_the_whole_run_does() {
    let scratch = Scratch::with_block();
    scratch.run("photons block.gdml --torch torch.json --hits hits.npy");
    let hit = scratch.photons("hits.npy")[100];
    let replay =
        scratch.run(&format!("photons block.gdml --torch torch.json --replay {}", hit.index()));
    let points = replay["points"].as_array().unwrap();
    let way: Vec<_> = points.iter().map(|point| json!([point["flag"], point["volume"]])).collect();
    assert_eq!(
        json!(way),
        json!([["TO", "hall"], ["BT", "block"], ["BT", "hall"], ["SD", "hall"]])
    );
    assert_eq!(points[3]["position"][0].as_f64().unwrap() as f32, hit.position[0]);
    assert_eq!(replay["sensor"], 0);
}

#[test]
fn the_limit_on_steps_and_the_hit_mask_are_honoured() {
    let scratch = Scratch::with_block();
    let summary = scratch.run(
        "photons block.gdml --torch torch.json --max-steps 2 --hits hits.csv --hit-mask BT,AB",
    );
    let absorbed = summary["fates"]["AB"].as_u64().unwrap();
    assert_eq!(summary["fates"]["BT"], 2000 - absorbed);
    assert_eq!(summary["statuses"], json!({"stopped": absorbed, "max_steps": 2000 - absorbed}));
    assert_eq!(column(&scratch.rows("hits.csv"), "sensor"), vec![""; absorbed as usize]);
}

#[test]
fn weights_carry_what_absorption_would_take() {
    let scratch = Scratch::with_block();
    let run =
        |options: &str| scratch.run(&format!("photons block.gdml --torch torch.json {options}"));
    for option in ["--weighted", "--chroma-weights"] {
        let summary = run(option);
        assert_eq!(summary["fates"], json!({"SD": 2000}));
        assert!((summary["detected_weight"].as_f64().unwrap() - 1000.0).abs() < 0.01);
    }
}

#[test]
fn a_multifilm_table_replaces_the_upper_half_of_its_surface() {
    let scratch = Scratch::with_block();
    // Type 0 absorbs all light, and type 1 reflects it.
    let table = [[0.0f32; 4].repeat(16), [1.0, 0.0, 1.0, 0.0].repeat(16)].concat();
    npy::write(scratch.path("film.npy"), &[2, 2, 2, 4, 4], &table).unwrap();
    let axes = "wv_low:300\nwv_high:600\naoi_low:-1\naoi_high:1\naoi_sublow:0.7\naoi_subhigh:0.8\n";
    scratch.write("film_meta.txt", axes);
    let fates = |pmt_type| {
        let from_above = "--generate 10 --vertex 0,0,400 --direction 0,0,-1";
        let film = format!("--rules opticks --multifilm cathode=film.npy:{pmt_type}");
        scratch.run(&format!("photons block.gdml {from_above} {film}"))["fates"].clone()
    };
    assert_eq!([fates(0), fates(1)], [json!({"SD": 10}), json!({"MI": 10})]);
}

#[test]
fn shards_join_into_the_whole_run() {
    let scratch = Scratch::with_block();
    let run = |shard: &str| {
        let files = "--out out.npy --seq seq.npy --hits hits.csv";
        scratch.run(&format!(
            "photons block.gdml --torch torch.json --torch torch.json {files} {shard}"
        ));
        let hits = scratch.text("hits.csv").split_once('\n').unwrap().1.to_owned();
        (scratch.photons("out.npy"), scratch.array::<u64>("seq.npy").values, hits)
    };
    let mut joined = (Vec::new(), Vec::new(), String::new());
    for index in 0..3 {
        let (photons, histories, hits) = run(&format!("--shard {index}/3"));
        assert!(photons.len().abs_diff(1333) <= 1);
        joined.0.extend(photons);
        joined.1.extend(histories);
        joined.2 += &hits;
    }
    assert!(joined == run(""));
}

#[test]
fn a_table_of_hits_has_the_time_of_a_late_source_in_full() {
    let scratch = Scratch::with_block();
    scratch.write("late.json", &TORCH.replace("\"radius", "\"time\": 123456789.25, \"radius"));
    let row =
        [[0.0, 0.0, 0.0, 123_456_789.25], [0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 0.0, 420.0], [0.0; 4]];
    npy::write::<f64>(scratch.path("late.npy"), &[1500, 4, 4], &row.concat().repeat(1500)).unwrap();
    for source in ["--torch late.json", "--photons late.npy"] {
        scratch.run(&format!("photons block.gdml {source} --hits hits.csv"));
        let wanted = [("time", 123_456_789.25 + 250.0 / 299.792_458)];
        scratch.rows("hits.csv").last().unwrap().assert_near(1e-5, &wanted);
    }
}

#[test]
fn weights_are_written_or_the_output_is_refused() {
    let scratch = Scratch::with_block();
    scratch.write("heavy.json", &TORCH.replace("\"radius", "\"weight\": 10, \"radius"));
    for source in ["--torch heavy.json", "--torch torch.json --weighted"] {
        for output in ["--hits", "--out"] {
            let line = format!("photons block.gdml {source} {output} rows.npy");
            assert!(scratch.refusal(&line).contains("rows.npy: these photons have weights"));
            scratch.run(&format!("{line} --weights weights.npy"));
        }
    }
    scratch.run("photons block.gdml --torch heavy.json --hits hits.csv --weights weights.npy");
    assert_eq!(scratch.array::<f32>("weights.npy").values, [10.0; 2000]);
    scratch.rows("hits.csv")[0].assert_near(0.0, &[("weight", 10.0)]);
}

#[test]
fn an_optics_file_adds_a_shifter_whose_delay_can_be_fixed() {
    let scratch = Scratch::with_block();
    scratch.write(
        "dye.yaml",
        "version: 1\nmaterials:\n  glass:\n    ABSLENGTH: null\n    WLSTIMECONSTANT: 1000\n    \
         WLSABSLENGTH: {nm: [450, 451], values: [1, 1e12]}\n    WLSCOMPONENT: {nm: [500, 600], values: [1, 1]}",
    );
    let is_fixed = |option: &str| {
        scratch.run(&format!(
            "photons block.gdml --optics dye.yaml --torch torch.json --hits h.csv {option}"
        ));
        let hits = scratch.rows("h.csv");
        assert!(hits.len() > 10 && hits.iter().all(|hit| hit.number("wavelength") >= 500.0));
        hits.iter().all(|hit| (1000.0..1002.0).contains(&hit.number("time")))
    };
    assert!(is_fixed("--shifter-delay fixed") && !is_fixed(""));
}
