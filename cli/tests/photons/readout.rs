//! Channels, and the light of tracks.

use super::*;

const ELECTRONS: &str = "track_id,x,y,z,t,px,py,pz,q
1,0,0,100,0,0,0,0.0005,-1
2,0,300,0,2997.92458,0.0005,0,0,1
3,0,0,9000,0,0,0,1,1
";

#[test]
fn channels_hold_each_events_hits_for_any_batch_size() {
    let scratch = Scratch::new();
    let run = "photons --generate 3000 --first-event 4 --hits hits.csv";
    let summary = scratch.run(&format!("{run} --channels channels.csv"));
    let (hits, channels) = (scratch.rows("hits.csv"), scratch.rows("channels.csv"));
    assert!(channels.len() > 50 && summary["hit_channels"] == channels.len());
    assert_eq!(channels.iter().map(|row| row.number("count")).sum::<f64>(), hits.len() as f64);
    for row in &channels {
        let own = hits.iter().filter(|hit| hit.0["sensor"] == row.0["channel"]);
        let earliest = own.clone().map(|hit| hit.number("time")).fold(f64::INFINITY, f64::min);
        row.assert_near(
            1e-4,
            &[("event", 4.0), ("time", earliest), ("charge", own.count() as f64)],
        );
    }

    scratch.write("pmts.json", r#"{"version": 1, "time_ns": {"mean": -50, "sigma": 1}}"#);
    let run = format!("{run} --electronics pmts.json --readouts 3 --channels");
    scratch.run(&format!("{run} whole.csv --threads 1"));
    scratch.run(&format!("{run} parts.csv --threads 2 --batch-size 700"));
    assert_eq!(scratch.text("whole.csv"), scratch.text("parts.csv"));
    let rows = scratch.rows("whole.csv");
    assert!(rows.len() == 3 * channels.len() && rows.iter().any(|row| row.number("time") < 0.0));
}

#[test]
fn tracks_give_the_photons_of_the_gensteps_that_they_write() {
    let scratch = Scratch::new();
    scratch.write("tracks.csv", ELECTRONS);
    let run = "photons --tracks tracks.csv --particle 11 --field 0,0,-1";
    let summary = scratch.spoilt(&format!("{run} --gensteps-out steps.npy --channels direct.csv"));
    assert_eq!(summary["track_statuses"], serde_json::json!({"stopped": 2, "outside_world": 1}));
    // Each has 0.204 MeV, which gives 2,040 photons.
    assert!((3800..4400).contains(&summary["photons"].as_u64().unwrap()), "{summary}");
    scratch.run("photons --gensteps steps.npy --channels again.csv");
    assert_eq!(scratch.text("direct.csv"), scratch.text("again.csv"));

    scratch.spoilt(&format!("{run} --event-per-track --first-event 7 --channels events.csv"));
    let rows = scratch.rows("events.csv");
    let earliest = |event| {
        let times = rows.iter().filter(|row| row.0["event"] == event).map(|row| row.number("time"));
        times.fold(f64::INFINITY, f64::min)
    };
    assert!((4.0..8.0).contains(&earliest("7")) && (14.0..18.0).contains(&earliest("8")));
}

#[test]
fn bad_readouts_and_tracks_are_refused_and_leave_no_file() {
    let scratch = Scratch::new();
    scratch.write("tracks.csv", ELECTRONS);
    scratch.write(
        "bound.csv",
        "track_id,surface_index,loc0,loc1,phi,theta,qop,time\n0,0,0,0,0,1,1,0\n",
    );
    scratch.write("twice.csv", &ELECTRONS.replace("\n2,", "\n1,"));
    scratch.write("short.json", r#"{"version": 1, "channels": [0, 1]}"#);
    for (options, message) in [
        (
            "--electronics short.json",
            "short.json: the channel map lists 2 sensors, but the geometry has 200",
        ),
        ("--readouts 4000000000", "readouts must be from 1 to"),
        ("--hits out.csv", "two outputs have this name"),
        ("--field 0,0,1", "need --tracks"),
        ("--tracks bound.csv", "bound.csv: these tracks are bound"),
        ("--tracks twice.csv", "twice.csv: track_id 1 comes twice in one event"),
        ("--tracks tracks.csv --generate 5", "cannot be used with"),
        ("--tracks tracks.csv --particle 99", "unknown particle code 99"),
        ("--tracks tracks.csv --sagitta 0", "the sagitta is 0 mm"),
    ] {
        let error = scratch.refusal(&format!("photons --channels out.csv {options}"));
        assert!(error.contains(message) && !scratch.path("out.csv").exists(), "{error}");
    }
}
