//! The light of energy deposits, and what tracks leave to them.

use super::Scratch;
use super::ball::{BLACK, IN_BALL, assert_within};
use super::scratch::{Row, column};

const OIL: &str = "SCINTILLATIONYIELD: 1000, SCINTILLATIONYIELD1: 3, SCINTILLATIONYIELD2: 1, \
    SCINTILLATIONTIMECONSTANT1: 5, SCINTILLATIONTIMECONSTANT2: 50, \
    SCINTILLATIONCOMPONENT1: {nm: [400, 410], values: [1, 1]}, \
    SCINTILLATIONCOMPONENT2: {nm: [500, 510], values: [1, 1]}";

impl Scratch {
    /// The newborn photons of a table.
    fn births(&self, table: &str) -> Vec<Row> {
        self.write("steps.csv", table);
        self.run(&format!(
            "photons {IN_BALL} --deposits steps.csv --max-steps 0 --hit-mask SI --hits born.csv"
        ));
        self.rows("born.csv")
    }
}

fn of_track(births: &[Row], id: i64) -> impl Iterator<Item = &Row> {
    births.iter().filter(move |row| row.0["track_id"] == id.to_string())
}

#[track_caller]
fn assert_count<T>(found: impl Iterator<Item = T>, mean: f64) {
    assert_within(found.count() as f64, mean.sqrt(), mean);
}

fn is_fast(row: &&Row) -> bool {
    row.number("wavelength") < 450.0
}

#[test]
fn deposits_have_their_yield_components_rise_time_and_parent_in_any_units() {
    let scratch = Scratch::with_ball(&format!("{OIL}, SCINTILLATIONRISETIME1: 3"), BLACK);
    let births = scratch.births(
        "evtid,TrackID,xloc_in_m,y [cm],z (mm),time_in_s,edep/keV\n3,-7,0.1,20,300,1000,16000\n\
         3,5000000000,0,0,0,0,1000\n1,2,1.2,0,0,0,1000\n",
    );
    assert_count(of_track(&births, -7).filter(is_fast), 12_000.0);
    assert_count(of_track(&births, -7).filter(|row| !is_fast(row)), 4000.0);
    assert_count(of_track(&births, 5_000_000_000), 1000.0);
    assert!(births.iter().all(|row| row.number("event") == 3.0), "rock does not scintillate");
    births[0].assert_near(1e-4, &[("x", 100.0), ("y", 200.0), ("z", 300.0)]);
    // The density exp(-t/5) (1 - exp(-t/3)) has the mean 5 + 15/8, and the deviation 5.34.
    let delays: Vec<_> =
        of_track(&births, -7).filter(is_fast).map(|it| it.number("time") - 1e12).collect();
    assert_within(
        delays.iter().sum::<f64>() / delays.len() as f64,
        5.34 / 12_000_f64.sqrt(),
        6.875,
    );
}

#[test]
fn birkss_law_takes_the_steps_length_or_else_the_particles_stopping_power() {
    let scratch = Scratch::new();
    scratch.write_ball(["G4_BGO", OIL], BLACK, None);
    let header = "event,track_id,pdg,x,y,z,t,edep,x_end,y_end,z_end";
    let births = scratch.births(&format!("{header}\n0,1,13,0,0,0,0,10,0.08415,0,0\n"));
    // Geant4's constant for that name is 0.008415 mm/MeV.
    assert_count(births.iter(), 5000.0);
    assert_count(births.iter().filter(|row| row.number("x") < 0.021), 1250.0);

    scratch.write_ball(["G4_BGO", &format!("{OIL}, BIRKSCONSTANT: 0.1")], BLACK, None);
    let points = scratch
        .births("event,track_id,pdg,x,y,z,t,edep\n0,1,2212,0,0,0,0,15\n0,1,2212,0,0,0,0,5\n");
    scratch.write("proton.csv", "track_id,x,y,z,t,px,py,pz,q\n1,0,0,0,0,0,0,0.19476,1\n");
    let line = format!("photons {IN_BALL} --tracks proton.csv --particle 2212 --max-steps 0");
    let tracked = scratch.run(&line)["photons"].as_f64().unwrap();
    assert!(tracked < 15_000.0);
    assert_within(points.len() as f64, (2.0 * tracked).sqrt(), tracked);
}

#[test]
fn particles_have_their_own_yields_in_deposits_and_in_tracks() {
    let own = "ELECTRONSCINTILLATIONYIELD: 2000, ALPHASCINTILLATIONYIELD2: 1, \
               ALPHASCINTILLATIONYIELD: {MeV: [1, 5, 10], values: [100, 1000, 6000]}";
    let scratch = Scratch::with_ball(&format!("{OIL}, {own}"), BLACK);
    let alpha = "1000020040,0,0,0,0";
    let births = scratch.births(&format!(
        "event,track_id,pdg,x,y,z,t,edep\n0,1,{alpha},5\n0,1,{alpha},5\n0,2,{alpha},5\n0,3,2212,0,0,0,0,1\n"
    ));
    assert_count(of_track(&births, 1).filter(is_fast), 3000.0);
    assert_count(of_track(&births, 1), 6000.0);
    assert_count(of_track(&births, 2), 1000.0);
    assert_count(of_track(&births, 3).filter(is_fast), 2000.0);
    let births = scratch
        .births(&format!("event,track_id,pdg,x,y,z,t,edep,kinetic_energy\n0,1,{alpha},2,9\n"));
    assert_count(births.iter(), 2000.0);

    scratch.write("alpha.csv", "track_id,x,y,z,t,px,py,pz,q\n8000000000,0,0,0,0,0,0,0.27322,2\n");
    let line = "--tracks alpha.csv --particle 1000020040 --hits hits.csv";
    scratch.run(&format!("photons {IN_BALL} {line}"));
    assert_count(of_track(&scratch.rows("hits.csv"), 8_000_000_000), 6000.0);
}

#[test]
fn ready_counts_are_kept_exactly() {
    let scratch = Scratch::with_ball(OIL, BLACK);
    let births =
        scratch.births("event,track_id,x,y,z,t,fast_photons,slow_photons\n0,1,0,0,0,0,7,11\n");
    assert_eq!((births.len(), births.iter().filter(is_fast).count()), (18, 7));
    let births = scratch.births("event,track_id,x,y,z,t,edep,photons\n0,1,0,0,0,0,1,4000\n");
    assert_eq!(births.len(), 4000);
    assert_within(births.iter().filter(is_fast).count() as f64, 750_f64.sqrt(), 3000.0);
}

#[test]
fn batches_shards_and_saved_gensteps_give_the_same_hits() {
    let scratch = Scratch::with_ball(&format!("{OIL}, SCINTILLATIONRISETIME2: 9"), BLACK);
    let rows = (0..60).map(|k| format!("{},{k},{k},0,0,{k}1234567.891,0.02\n", k % 7));
    scratch
        .write("steps.csv", &format!("event,track_id,x,y,z,t,edep\n{}", String::from_iter(rows)));
    let line = format!("photons {IN_BALL} --deposits steps.csv --hits hits.csv");
    scratch.assert_same_bytes(
        &line,
        &["--batch-size 13", "--gensteps-out steps.npy"],
        &["hits.csv"],
    );
    let whole = scratch.rows("hits.csv");
    assert!(whole.iter().all(|hit| hit.number("track_id") % 7.0 == hit.number("event")));
    scratch.run(&format!("photons {IN_BALL} --gensteps steps.npy --hits again.csv"));
    assert_eq!(scratch.text("again.csv"), scratch.text("hits.csv"));
    scratch.run(&format!("{line} --shard 1/2"));
    for name in ["time", "track_id"] {
        assert_eq!(
            column(&scratch.rows("hits.csv"), name),
            column(&whole[whole.len() / 2..], name)
        );
    }
}

#[test]
fn bad_deposits_are_refused_by_their_place() {
    let (scratch, header) = (Scratch::with_ball(OIL, BLACK), "event,track_id,x,y,z,t,edep");
    let line = format!("photons {IN_BALL} --deposits steps.csv --hits hits.csv");
    for (table, words) in [
        ("event,track_id,x,y,z,t\n".into(), "no column `edep`"),
        (format!("{header} [mm]\n"), "the unit of `edep [mm]`"),
        (format!("{header},x_end\n"), "no column `y_end`"),
        (
            format!("{header}\n0,1,0,0,0,0,1\n0,1,0,0,0,0,-1\n"),
            "line 3, column edep: `-1` is negative",
        ),
        (format!("{header}\n0,1,0,nan,0,0,1\n"), "line 2, column y"),
        (format!("{header}\n0,1,0,0,0,0,1e9\n"), "line 2: it would make 1.000e12 photons"),
        (format!("{header},photons3\n0,1,0,0,0,0,1,5\n"), "line 2: it has photons of component 3"),
    ] {
        scratch.write("steps.csv", &table);
        scratch.assert_refused(&line, words);
        assert!(!scratch.path("hits.csv").exists());
    }
    scratch.write("steps.csv", &format!("{header}\n0,1,9000,0,0,0,1\n"));
    assert_eq!(scratch.spoilt(&line)["deposit_places"]["outside_world"], 1);
    scratch.assert_refused(&format!("{line} --deposits steps.csv --particle 11"), "need --tracks");
    scratch.write("more.csv", &scratch.text("steps.csv"));
    scratch.assert_refused(&format!("{line} --deposits more.csv"), "steps.csv has event 0 too");
    scratch.write_ball(["oil", "ABSLENGTH: 10"], BLACK, None);
    scratch.assert_refused(&line, "no material has a spectrum");
}

#[test]
fn a_run_is_refused_if_its_showers_would_be_bright() {
    let scratch = Scratch::with_ball(&OIL.replace("1000", "10"), BLACK);
    let tracks =
        |rows: &str| scratch.write("tracks.csv", &format!("track_id,x,y,z,t,px,py,pz,q\n{rows}"));
    let line =
        format!("photons {IN_BALL} --tracks tracks.csv --particle 11 --no-cerenkov --max-steps 0");
    tracks("0,0,0,0,0,0,0,0.1,-1\n");
    scratch.assert_refused(&line, "--deposits");
    scratch.assert_refused(&format!("{line} --shard 1/2"), "--primaries-only");
    assert_eq!(scratch.run(&format!("{line} --primaries-only"))["shower_share"], 0.0);
    // The whole run counts, and not its first tracks.
    let soft = (1..600).map(|id| format!("{id},0,0,0,0,0,0,0.002,-1\n"));
    tracks(&format!("0,0,0,0,0,0,0,0.1,-1\n{}", String::from_iter(soft)));
    assert_eq!(scratch.run(&line)["tracks"], 600);
    // In 10 mm it radiates ten times what it ionises, but that energy leaves the oil.
    tracks("0,0,0,990,0,0,0,1,-1\n");
    scratch.run(&line);
}
