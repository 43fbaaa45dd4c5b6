//! Light maps, against closed forms and plain runs.

use super::Scratch;
use super::ball::{BLACK, IN_BALL, RADIUS, assert_within};
use super::scratch::column;

const TANK: &str = "map tank --box -700:700,-500:900,0:600 --voxels 5,4,3 --photons-per-voxel 300";

#[test]
fn visibility_and_times_are_those_of_straight_paths() {
    let scratch = Scratch::with_ball("ABSLENGTH: 2000", BLACK);
    let line = "--box 0:0,-450:1350,0:0 --voxels 1,900,1 --photons-per-voxel 40000 --shard 600/900";
    let times = "--time-bins 0:10:5 --times times.csv";
    for more in ["", "--weighted"] {
        scratch.run(&format!("map {IN_BALL} {line} {times} --out map.csv {more}"));
        let [row] = &scratch.rows("map.csv")[..] else {
            panic!("there is one voxel and one sensor")
        };
        let (y, speed) = (751.0_f64, 299.792_458 / 1.5);
        let paths = (0..2000).map(|k| f64::from(k) / 1000.0 - 0.9995);
        let paths = paths.map(|cos| (RADIUS * RADIUS - y * y * (1.0 - cos * cos)).sqrt() - y * cos);
        let light = |from, to| {
            let within = paths.clone().filter(|path| (from..to).contains(&(path / speed)));
            within.map(|path| (-path / 2000.0).exp() / 2000.0).sum::<f64>()
        };
        let (seen, error) = (light(0.0, 99.0), row.number("error"));
        assert_within(row.number("visibility"), error, seen);
        row.assert_near(0.01, &[("voxel", 600.0), ("earliest_time", (RADIUS - y - 1.0) / speed)]);
        let binomial = (seen * (1.0 - seen) / 40_000.0).sqrt();
        assert!(if more.is_empty() {
            (error / binomial - 1.0).abs() < 0.01
        } else {
            error < 0.5 * binomial
        });
        let bins = scratch.rows("times.csv");
        assert_eq!(bins.len(), 5);
        for bin in bins {
            let expected = light(bin.number("time_from"), bin.number("time_to"));
            assert_within(bin.number("visibility"), bin.number("error") + 2e-4, expected);
        }
    }
}

#[test]
fn a_voxel_of_the_tank_agrees_with_a_plain_run_at_each_sensor() {
    let scratch = Scratch::new();
    let grid = "--box 296:300,-401:-399,96:104 --voxels 2,1,4 --shard 5/8";
    scratch.run(&format!("map tank {grid} --photons-per-voxel 100000 --wavelength 350:450 --out map.csv --totals all.csv"));
    scratch.rows("all.csv")[0]
        .assert_near(0.0, &[("voxel", 5.0), ("x", 299.0), ("y", -400.0), ("z", 101.0)]);
    scratch.run("photons tank --vertex 299,-400,101 --generate 100000 --wavelength 350:450 --yields plain.csv");
    let (map, plain) = (scratch.rows("map.csv"), scratch.rows("plain.csv"));
    assert_eq!(column(&map, "sensor"), column(&plain, "sensor"));
    let counts =
        map.iter().zip(&plain).map(|(a, b)| [1e5 * a.number("visibility"), b.number("yield")]);
    assert_within(counts.map(|[a, b]| (a - b).powi(2) / (a + b)).sum(), 20.0, 200.0);
}

#[test]
fn births_keep_to_the_named_volumes_and_to_the_world() {
    let scratch = Scratch::with_ball("ABSLENGTH: 100", BLACK);
    let totals = |options: &str| {
        scratch.run(&format!("map {IN_BALL} {options} --photons-per-voxel 4000 --totals all.csv"));
        scratch.rows("all.csv")
    };
    // Only the last of the three voxels has oil, and light from there goes as exp(-depth / 100).
    let [row] = &totals("--box 0:0,0:0,-2000:-800 --voxels 1,1,3 --inside oil")[..] else {
        panic!()
    };
    row.assert_near(0.0, &[("voxel", 2.0), ("photons", 4000.0)]);
    let same = &totals("--box 0:0,0:0,-1000:-800 --voxels 1,1,1")[0];
    assert_within(row.number("visibility"), 1.5 * row.number("error"), same.number("visibility"));

    let line = "--box 0:0,0:0,-700:-300 --voxels 1,1,4 --inside";
    assert_eq!(column(&totals(&format!("{line} oil")), "voxel"), ["0", "3"]);
    assert_eq!(column(&totals(&format!("{line} bead_p*")), "voxel"), ["1", "2"]);
    assert_eq!(totals(&format!("{line} oil --inside bead")).len(), 4);
    let [row] = &totals("--box 1400:2200,0:0,0:0 --voxels 2,1,1")[..] else { panic!() };
    assert_within(row.number("photons"), 750_f64.sqrt(), 1000.0);
}

#[test]
fn photons_have_the_spectrum_that_is_asked_for() {
    let oil = "SCINTILLATIONYIELD1: 1, SCINTILLATIONYIELD2: 4, \
        SCINTILLATIONCOMPONENT1: {nm: [300, 310], values: [1, 1]}, \
        SCINTILLATIONCOMPONENT2: {nm: [500, 510], values: [1, 1]}";
    let scratch = Scratch::with_ball(
        oil,
        "REFLECTIVITY: 0, EFFICIENCY: {nm: [399.9, 400.1], values: [1, 0]}",
    );
    scratch.write("by_nm.csv", "wavelength,intensity\n700,0\n500,2\n300,0\n");
    scratch.write(
        "by_ev.csv",
        &(0..=50).fold("energy,intensity\n".into(), |text: String, k| {
            format!("{text}{},1\n", 2.0 + 0.04 * f64::from(k))
        }),
    );
    for (option, blue) in [
        ("--scintillator oil", 0.2),
        ("--wavelength 370:470", 0.3),
        ("--spectrum by_nm.csv", 0.125),
        ("--spectrum by_ev.csv", 0.4502),
    ] {
        scratch.run(&format!("map {IN_BALL} --box 0:1,0:1,0:1 --voxels 1,1,1 --photons-per-voxel 20000 --out map.csv {option}"));
        let row = &scratch.rows("map.csv")[0];
        assert_within(row.number("visibility"), row.number("error"), blue);
    }
}

#[test]
fn batches_threads_shards_and_checkpoints_give_the_whole_runs_bytes() {
    let scratch = Scratch::new();
    let map = format!("{TANK} --inside scintillator --weighted --time-bins 0:20:4");
    let line =
        format!("{map} --out map.parquet --times times.csv --totals all.csv --report map.html");
    let files = ["map.parquet", "times.csv", "all.csv", "map.html"];
    scratch.run(&format!("{map} --shard 0/3 --checkpoint parts"));
    scratch.run(&format!(
        "{map} --shard 3/5 --checkpoint parts --batch-size 700 --checkpoint-every 0"
    ));
    // Runs that began together may have done the same voxels.
    scratch.run(&format!("{map} --shard 1/4 --checkpoint others"));
    let part = "0000000015-0000000030.part";
    std::fs::rename(scratch.path("others").join(part), scratch.path("parts").join(part)).unwrap();
    assert_eq!(scratch.run(&format!("{line} --checkpoint parts"))["resumed_voxels"], 42);
    scratch.assert_same_bytes(
        &line,
        &["--batch-size 77 --threads 2", "--checkpoint parts"],
        &files,
    );
    assert!(scratch.text("map.html").contains("z = 300.000 mm"));

    let whole = scratch.text("times.csv");
    let rows_of = |shard| {
        scratch.run(&format!("{map} --shard {shard}/2 --times times.csv"));
        scratch.text("times.csv").split_once('\n').unwrap().1.to_owned()
    };
    assert_eq!(rows_of(0) + &rows_of(1), whole.split_once('\n').unwrap().1);

    scratch.assert_refused(&format!("{line} --checkpoint parts --seed 1"), "a map with seed 0");
    scratch.assert_refused(
        &format!("{line} --checkpoint parts --factor water:ABSLENGTH=2"),
        "optical properties",
    );
    scratch.write(&format!("parts/{part}"), "half a part");
    scratch.assert_refused(&format!("{line} --checkpoint parts"), "this part is damaged");
}

#[test]
fn a_killed_run_goes_on_from_its_checkpoint() {
    let scratch = Scratch::new();
    let line = "map tank --box 0:1,0:1,0:1 --voxels 1000000,1,1 --photons-per-voxel 100 --checkpoint parts";
    let mut run =
        scratch.command(&format!("{line} --batch-size 200 --checkpoint-every 0")).spawn().unwrap();
    while !scratch.path("parts/0000000004-0000000006.part").exists() {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    let start = format!("{line} --shard 0/2000 --out map.csv");
    assert!(scratch.run(&start)["resumed_voxels"].as_u64().unwrap() >= 6);
    let resumed = scratch.text("map.csv");
    scratch.run(&start.replace("--checkpoint parts", ""));
    assert_eq!(scratch.text("map.csv"), resumed);
}

#[test]
fn light_that_outlasts_a_launch_or_overflows_its_cells_is_all_counted() {
    // Between mirrors a photon takes about 500 reflections to be detected.
    let scratch = Scratch::with_ball("RAYLEIGH: 1e9", "REFLECTIVITY: 0.998, EFFICIENCY: 1");
    let line = format!("map {IN_BALL} --box 0:1,0:1,0:1 --out map.csv");
    scratch.run(&format!("{line} --voxels 1,1,1 --photons-per-voxel 100"));
    assert_eq!(column(&scratch.rows("map.csv"), "visibility"), ["1.0"]);
    let summary =
        scratch.run(&format!("{line} --voxels 1,1,1 --photons-per-voxel 100 --max-steps 2"));
    assert!(summary["unfinished_photons"]["max_steps"].as_u64().unwrap() > 90);
    scratch.write_ball(["oil", "RAYLEIGH: 1e9"], BLACK, None);
    assert_eq!(
        scratch.run(&format!("{line} --voxels 20,20,20 --photons-per-voxel 1"))["pairs"],
        8000
    );
}

#[test]
fn bad_maps_are_refused() {
    let scratch = Scratch::new();
    scratch.write("dark.csv", "wavelength,intensity\n400,0\n500,0\n");
    scratch.write("metres.csv", "wavelength,intensity\n4e-7,1\n5e-7,1\n");
    for (more, words) in [
        ("--inside scintilator", "\"scintilator\" matches no volume"),
        ("--inside hall", "no photon was born"),
        ("--scintillator water", "matches no scintillator in the geometry; it has scintillator"),
        ("--spectrum dark.csv", "with light between them"),
        ("--spectrum metres.csv", "line 2, column wavelength"),
        ("--format larsoft", "end its name in .root"),
        ("--times times.csv", "--times needs --time-bins"),
    ] {
        scratch.assert_refused(&format!("{TANK} --out map.csv {more}"), words);
    }
    for (part, other, words) in [
        ("-700:700", "700:-700", "must rise"),
        ("-700:700", "3000:4000", "outside the world"),
        ("-700:700", "700", "X0:X1"),
        ("5,4,3", "5,0,3", "and not 0"),
        ("5,4,3", "5000,4000,3000", "to 2147483647 voxels"),
        ("voxel 300", "voxel 0", "photons, and not 0"),
    ] {
        scratch.assert_refused(&format!("{} --out map.csv", TANK.replace(part, other)), words);
    }
    scratch.assert_refused(TANK, "needs --out");
    assert!(!scratch.path("map.csv").exists());
}

#[test]
fn the_open_water_between_meshes_has_births() {
    let scratch = Scratch::new();
    let at = |x| [[1, 0, 0, x], [0, 1, 0, x], [0, 0, 1, -x]];
    let scene = serde_json::json!({
        "materials": [
            {"name": "glass", "refractive_index": 1.5},
            {"name": "water", "refractive_index": 1.33},
        ],
        "surfaces": [{"name": "cathode", "detect": 1}],
        "meshes": [{
            "vertices": [[0, 0, 0], [90, 0, 0], [0, 90, 0], [0, 0, 90]],
            "triangles": [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]],
            "codes": [0, 1, 0], "placements": [at(-100), at(100)], "sensor": true,
        }],
    });
    scratch.write("scene.json", &scene.to_string());
    let line = "map scene.json --box 0:40,0:40,0:40 --voxels 2,1,1 --photons-per-voxel 2000";
    assert!(scratch.run(&format!("{line} --out all.csv"))["pairs"].as_u64() > Some(0));
    scratch.run(&format!("{line} --inside water --out water.csv"));
    assert_eq!(scratch.text("water.csv"), scratch.text("all.csv"));
    scratch.assert_refused(&format!("{line} --inside glass --out glass.csv"), "no photon was born");
}
