//! Tracks that have their own species and events.

use super::{FREE_HEADER, Scratch, column};

const END: &str = "propagate telescope --precision f64 --final-states end.csv --tracks";

#[test]
fn each_track_flies_at_the_speed_of_its_own_code_or_mass() {
    let scratch = Scratch::new();
    let masses = [0.139_570_39, 0.938_272_088, 0.000_510_999];
    for (name, cells) in
        [("pdg", ["211", "2212", "-11"].map(String::from)), ("m", masses.map(|it| it.to_string()))]
    {
        let rows = cells.map(|cell| format!("0,0,0,0,0,0,0,1,1,{cell}\n")).concat();
        scratch.write("tracks.csv", &format!("{FREE_HEADER},{name}\n{rows}"));
        scratch.run(&format!("{END} tracks.csv --no-material"));
        for (end, mass) in scratch.rows("end.csv").iter().zip(masses) {
            end.assert_near(1e-4, &[("t", 501.0 * f64::hypot(mass, 1.0)), ("m", mass)]);
        }
        assert!(
            scratch
                .refusal(&format!("{END} tracks.csv --particle 13"))
                .contains("by its own columns")
        );
    }
    scratch.write("tracks.csv", &format!("{FREE_HEADER},pdg\n0,0,0,0,0,0,0,1,1,22\n"));
    assert!(scratch.refusal(&format!("{END} tracks.csv")).contains("is not the charge"));
}

#[test]
fn the_same_id_in_another_event_gets_other_random_numbers_wherever_its_row_is() {
    let scratch = Scratch::new();
    let ends = |events: &[u64]| {
        let rows =
            String::from_iter(events.iter().map(|event| format!("4,0,0,-0.5,0,0,0,1,1,{event}\n")));
        scratch.write("tracks.csv", &format!("{FREE_HEADER},event_id\n{rows}"));
        scratch.run(&format!("{END} tracks.csv --simulate landau"));
        let rows = scratch.rows("end.csv");
        assert_eq!(column(&rows, "event"), Vec::from_iter(events.iter().map(u64::to_string)));
        Vec::from_iter(rows.iter().map(|row| row.number("x")))
    };
    let three = ends(&[0, 1, 1 << 32]);
    assert!(three[0] != three[1] && three[0] != three[2] && three[1] != three[2]);
    assert_eq!(ends(&[1]), [three[1]]);
}

#[test]
fn acts_s_particle_files_give_their_events_by_their_names() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("run")).unwrap();
    let header = "particle_id,particle_type,process,vx,vy,vz,vt,px,py,pz,m,q";
    for (event, row) in
        [(12, "77,2212,0,1,2,0,5,0,0,1,0.938272,1"), (3, "88,22,0,3,4,0,0,0,0,1,0,0")]
    {
        scratch.write(&format!("run/event{event:09}-particles.csv"), &format!("{header}\n{row}\n"));
    }
    scratch.run(&format!("{END} run --no-material"));
    let ends = scratch.rows("end.csv");
    assert_eq!([column(&ends, "event"), column(&ends, "track_id")], [["3", "12"], ["88", "77"]]);
    ends[0].assert_near(1e-4, &[("x", 3.0), ("t", 501.0), ("q", 0.0)]);
    ends[1].assert_near(1e-3, &[("y", 2.0), ("t", 5.0 + 501.0 * f64::hypot(0.938_272, 1.0))]);
}
