//! Where and when light is born, and what a side file does to it.

use super::{BLOCK, Scratch};

/// In mm/ns.
const C: f64 = 299.792_458;

#[test]
fn late_tracks_keep_the_times_of_their_light_and_their_own_events() {
    let scratch = Scratch::new();
    let starts = [(7, 1e9), (9, 0.0), (7, 1e6)];
    let rows = (0..)
        .zip(starts)
        .map(|(id, (event, ns))| format!("{id},0,0,0,{},0,0,100,-1,{event}\n", ns * C));
    scratch.write(
        "tracks.csv",
        &format!("track_id,x,y,z,t,px,py,pz,q,event\n{}", String::from_iter(rows)),
    );
    scratch.run(
        "photons --tracks tracks.csv --primaries-only --path-limit 20 --max-steps 0 --hit-mask CK --hits born.csv",
    );
    let mut counts = [0; 3];
    for hit in scratch.rows("born.csv") {
        let start = hit.number("time") - hit.number("z") / C;
        let is_its = |&(event, ns): &(i32, f64)| {
            hit.number("event") == f64::from(event) && (start - ns).abs() < 1e-3
        };
        counts[starts.iter().position(is_its).unwrap_or_else(|| panic!("{hit:?}"))] += 1;
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}

#[test]
fn a_narrow_cone_is_filled_in_single_precision() {
    let scratch = Scratch::new();
    scratch.run("photons --generate 4000 --direction 0,0,1 --cone 0.0002 --max-steps 0 --hit-mask TO --hits born.csv");
    let squares = scratch
        .rows("born.csv")
        .into_iter()
        .map(|hit| hit.number("dx").powi(2) + hit.number("dy").powi(2));
    assert!((squares.sum::<f64>() / 4000.0 / 2e-8 - 1.0).abs() < 0.04);
}

#[test]
fn a_new_index_brings_its_own_speed_and_an_idle_property_is_refused() {
    let scratch = Scratch::new();
    let index = r#"<property name="RINDEX" ref="index"/>"#;
    // A speed of 1 mm/ns.
    let slow = BLOCK.replace(index, &format!(r#"{index}<property name="GROUPVEL" ref="all"/>"#));
    scratch.write("block.gdml", &slow.replace("ABSORPTION", "1e9"));
    let line =
        "photons block.gdml --optics optics.yaml --generate 1 --direction 0,0,1 --hits hits.csv";
    scratch.write("optics.yaml", "version: 1\nmaterials: {'*': {RINDEX: 1.2}}");
    scratch.run(line);
    scratch.rows("hits.csv")[0].assert_near(1e-5, &[("time", 250.0 * 1.2 / C)]);

    let spectrum = "{nm: [400, 500], values: [1, 1]}";
    for [used, idle] in [
        ["SCINTILLATIONCOMPONENT1", "FASTTIMECONSTANT"],
        ["FASTCOMPONENT", "SCINTILLATIONTIMECONSTANT1"],
    ] {
        scratch.write(
            "optics.yaml",
            &format!("version: 1\nmaterials: {{glass: {{{used}: {spectrum}, {idle}: 5}}}}"),
        );
        assert!(scratch.refusal(line).contains(&format!("no effect beside {used}")));
    }
}
