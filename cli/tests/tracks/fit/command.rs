//! `navray fit` and `navray scan resolution`, as a user runs them.

use crate::{Scratch, column};

const FIT: &str = "fit toy7 --field 0,0,2";
const HEADER: &str = "track_id,surface_index,measured0,measured1,sigma0,sigma1";

/// One whose `hits.csv` has pixels, and strips in the outermost layer of the barrel.
fn simulated(options: &str) -> Scratch {
    let scratch = Scratch::new();
    let toy = navray::geometry::open("toy7").unwrap();
    let is_outer = |it: &navray::geometry::Surface| {
        it.transform.origin.x > 150.0 && it.transform.origin.z.abs() < 100.0
    };
    let volume = toy.surfaces().find(|(_, it)| is_outer(it)).unwrap().0;
    scratch.write("sensors.csv", &format!("volume;sigma0;sigma1\n*;0,01;0,05\n{volume};0,03;\n"));
    scratch.run(&format!(
        "propagate toy7 --field 0,0,2 --generate 200 --pt 1:5 --eta -1:1 --simulate gaussian \
         --resolutions sensors.csv --out hits.csv {options}"
    ));
    scratch
}

#[test]
fn simulated_hits_are_fitted_in_any_order_and_in_shards() {
    let scratch = simulated("--record all --near-miss 1");
    let hits = scratch.rows("hits.csv");
    let count = |sigma: &str| column(&hits, "sigma0").iter().filter(|&&own| own == sigma).count();
    let strips = hits.iter().filter(|row| row.0["sigma0"] == "0.03");
    assert!(
        count("0.03") >= 200
            && strips
                .flat_map(|row| ["sigma1", "measured1"].map(|it| row.number(it)))
                .all(f64::is_nan)
    );

    let summary =
        scratch.run(&format!("{FIT} --measurements hits.csv --out fits.csv --states states.csv"));
    assert_eq!(summary["statuses"]["fitted"], 200);
    assert_eq!(summary["measurements_used"], count("0.01") + count("0.03"));
    assert_eq!(scratch.rows("states.csv").len(), count("0.01") + count("0.03"));
    assert!((summary["chi2_per_ndf"].as_f64().unwrap() - 1.0).abs() < 0.25);

    let text = scratch.text("hits.csv").replace("NaN", "");
    let mut lines: Vec<_> = text.lines().collect();
    lines[1..].sort_by_key(|line| line.bytes().rev().collect::<Vec<_>>());
    scratch.write("shuffled.csv", &lines.join("\r\n"));
    let shard = |shard| {
        scratch.run(&format!("{FIT} --measurements shuffled.csv --shard {shard}/2 --out part.csv"));
        scratch.text("part.csv")
    };
    assert_eq!(shard(0) + shard(1).split_once('\n').unwrap().1, scratch.text("fits.csv"));
}

#[test]
fn earlier_fits_serve_as_seeds() {
    let scratch = simulated("");
    scratch.run(&format!("{FIT} --measurements hits.csv --out first.parquet"));
    scratch.run(&format!("{FIT} --measurements hits.csv --out first.csv --columns c44"));
    let summary = scratch
        .run(&format!("{FIT} --measurements hits.csv --seeds first.parquet --out second.csv"));
    assert_eq!(summary["seeds"], 200);
    // Everything has then been measured twice.
    for (first, second) in scratch.rows("first.csv").iter().zip(scratch.rows("second.csv")) {
        assert!((first.number("c44") / second.number("c44") - 2.0).abs() < 0.05);
    }
}

#[test]
fn a_track_that_was_not_fitted_earlier_has_no_seed() {
    let scratch = simulated("");
    let hits = scratch.text("hits.csv");
    let first = hits.lines().nth(1).unwrap();
    let kept = hits.lines().filter(|&line| line == first || !line.starts_with("0,"));
    scratch.write("some.csv", &Vec::from_iter(kept).join("\n"));
    let earlier = scratch.run(&format!("{FIT} --measurements some.csv --out first.csv"));
    assert_eq!(earlier["statuses"]["too_few_measurements"], 1);
    let summary = scratch.run(&format!("{FIT} --measurements hits.csv --seeds first.csv"));
    assert_eq!((&summary["seeds"], &summary["statuses"]["fitted"]), (&199.into(), &200.into()));
}

#[test]
fn a_row_that_is_repeated_counts_once() {
    let scratch = simulated("");
    let hits = scratch.text("hits.csv");
    scratch.write("twice.csv", &format!("{hits}{}", hits.split_once('\n').unwrap().1));
    let once = scratch.run(&format!("{FIT} --measurements hits.csv --out a.csv"));
    let twice = scratch.run(&format!("{FIT} --measurements twice.csv --out b.csv"));
    assert_eq!(twice["repeated_rows"], once["measurements_used"]);
    assert_eq!(scratch.text("a.csv"), scratch.text("b.csv"));
}

#[test]
fn a_placeholder_far_outside_its_sensor_is_not_fitted() {
    let scratch = simulated("--columns track_id,surface_index,measured0,measured1,sigma0,sigma1");
    let (hits, rows) = (scratch.text("hits.csv"), scratch.rows("hits.csv"));
    let mut lines: Vec<_> = hits.lines().map(String::from).collect();
    let ids = column(&rows, "track_id");
    for last in (0..rows.len()).filter(|&row| ids.get(row + 1) != Some(&ids[row])) {
        lines[last + 1] = lines[last + 1].replacen(&rows[last].0["measured0"], "-999", 1);
    }
    scratch.write("hits.csv", &lines.join("\n"));
    let summary = scratch.spoilt(&format!("{FIT} --measurements hits.csv"));
    assert_eq!(summary["statuses"]["bad_measurement"], 200);
}

#[test]
fn what_cannot_be_fitted_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    scratch.write("good.csv", &format!("{HEADER}\n1,0,0,0,1,1\n1,1,0,0,1,1\n1,2,0,0,1,1\n"));
    scratch.write("text.csv", &format!("{HEADER}\n1,0,0,0,1,1\n1,1,x,0,1,1\n"));
    scratch.write("half.csv", &format!("{HEADER}\n1,0,0,0.5,1,\n"));
    scratch.write("bare.csv", "track_id,surface_index,measured0,measured1\n");
    scratch.write("seeds.csv", &format!("{}\n2,0,0,0,0,0,0,1,1\n", crate::FREE_HEADER));
    scratch.write("some.csv", "volume,sigma0\nnone*,0.1\n");
    let (fit, scan) = ("fit telescope --out a.csv --measurements", "scan resolution telescope");
    for (line, cause) in [
        (format!("{fit} good.csv"), "give --field, --momentum, --seeds or --no-material"),
        (format!("{fit} good.csv --field 0,2,0 --particle 22"), "a neutral particle"),
        (format!("{fit} text.csv --momentum 1"), "line 3"),
        (format!("{fit} half.csv --momentum 1"), "has no sigma1"),
        (format!("{fit} bare.csv --momentum 1"), "sigma0"),
        (format!("{fit} good.csv --momentum 0"), "the momentum in GeV must be from"),
        (format!("{fit} good.csv --seeds seeds.csv"), "no seed has the track_id"),
        (
            format!("{fit} good.csv --momentum 1 --target surface:0"),
            "a perigee, a plane or a cylinder",
        ),
        (format!("{fit} good.csv --momentum 1 --states good.csv"), "overwrite"),
        (scan.into(), "--smear or --resolutions"),
        (format!("{scan} --resolutions some.csv"), "picks none"),
        (format!("{scan} --smear 1,1 --pt 0:5"), "--pt"),
    ] {
        let message = scratch.refusal(&line);
        assert!(message.contains(cause) && !scratch.path("a.csv").exists(), "{line}: {message}");
    }
    scratch.write("lost.csv", &format!("{HEADER}\n1,0,0,0,1,1\n1,1,0,0,1,1\n1,77,0,0,1,1\n"));
    assert_eq!(
        scratch.spoilt(&format!("{fit} lost.csv --momentum 1"))["statuses"]["no_such_surface"],
        1
    );
}

#[test]
fn drift_distances_without_signs_are_refused() {
    let scratch = Scratch::new();
    scratch.run(
        "propagate wire-chamber --field 0,0,2 --generate 20 --eta 0 --smear 0.1,5 --out hits.csv \
         --columns track_id,surface_index,measured0,sigma0",
    );
    let fit = "fit wire-chamber --field 0,0,2 --measurements hits.csv";
    assert_eq!(scratch.run(fit)["statuses"]["fitted"], 20);
    // A track that grazes a wire can get a distance just below 0.
    let wire = &scratch.rows("hits.csv")[0].0["surface_index"];
    let unsigned = scratch.text("hits.csv").replace(",-", ",");
    scratch.write("hits.csv", &format!("{unsigned}20,{wire},-0.05,0.1\n"));
    assert!(scratch.refusal(fit).contains("no drift distance is negative"));
}

#[test]
fn a_scan_gives_a_table_and_a_page() {
    let scratch = Scratch::new();
    let summary = scratch.run(
        "scan resolution toy7 --field 0,0,2 --smear 0.01,0.05 --pt 1:100 --points 3 --eta 0,6 \
         --azimuths 10 --out scan.csv --report scan.html",
    );
    scratch.write("saved.json", &summary.to_string());
    scratch.run("scan resolution --config saved.json --out again.csv");
    assert_eq!(scratch.text("again.csv"), scratch.text("scan.csv"));
    let rows = scratch.rows("scan.csv");
    assert_eq!(column(&rows, "pt"), ["1.0", "1.0", "10.0", "10.0", "100.0", "100.0"]);
    assert_eq!(column(&rows, "fitted"), ["1.0", "0.0"].repeat(3));
    assert!(
        rows[0].number("sigma_d0") > rows[2].number("sigma_d0")
            && rows[1].number("sigma_d0").is_nan()
    );
    let page = scratch.text("scan.html");
    assert!(
        page.matches("<svg").count() >= 8 && page.contains("σ(pT) / pT") && !page.contains("NaN")
    );
}
