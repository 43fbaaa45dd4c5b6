//! Overlaps of known depth.

use navray_solids::checks::{OverlapCheck, OverlapReport, find_overlaps};
use navray_solids::{World, gdml};

/// Places volumes in a tube of radius 50, of which the world has two copies, at x = ∓100.
fn world(placements: &[(&str, &str)]) -> World {
    let volume = |name: &str, content: &str| {
        format!(
            "<volume name='{name}'><materialref ref='G4_AIR'/><solidref ref='{name}'/>{content}</volume>"
        )
    };
    let place = |placements: &[(&str, &str)]| -> String {
        let one = |(name, at): &(_, _)| {
            format!("<physvol><volumeref ref='{name}'/><position {at}/></physvol>")
        };
        placements.iter().map(one).collect()
    };
    let text = format!(
        "<gdml><solids><box name='hall' x='400' y='400' z='400'/><box name='cube' x='20' y='20' z='20'/>
           <tube name='can' rmax='50' z='100' deltaphi='twopi'/><orb name='ball' r='10'/>
           <tube name='wire' rmax='0.01' z='90' deltaphi='twopi'/><box name='block' x='40' y='40' z='20'/>
           <subtraction name='frame'><first ref='block'/><second ref='cube'/></subtraction></solids>
         <structure>{}{}{}</structure><setup name='s'><world ref='hall'/></setup></gdml>",
        ["cube", "ball", "wire", "frame"].map(|name| volume(name, "")).concat(),
        volume("can", &place(placements)),
        volume("hall", &place(&[("can", "x='-100'"), ("can", "x='100'")])),
    );
    gdml::parse(&text, "test.gdml").unwrap()
}

fn report(placements: &[(&str, &str)]) -> OverlapReport {
    find_overlaps(&world(placements), &OverlapCheck::default()).unwrap()
}

#[test]
fn bodies_that_only_touch_pass() {
    let found = report(&[
        ("frame", ""),
        ("cube", ""),
        ("cube", "z='20'"),
        ("ball", "z='40'"),
        ("ball", "x='40'"),
    ]);
    assert_eq!((found.overlaps, found.empty, found.placements), (vec![], vec![], 7));
}

#[test]
fn each_fault_is_found_once_with_nearly_its_depth() {
    for (placements, sibling, depth) in [
        (&[("ball", "x='45'")][..], None, 5.0),
        (&[("wire", "z='5.001'")], None, 0.001),
        // Only one edge pokes out.
        (&[("cube", "x='25.4' y='25.4'")], None, 35.4 * 2_f64.sqrt() - 50.0),
        (&[("ball", ""), ("ball", "y='18'")], Some(1), 2.0),
        (&[("cube", ""), ("cube", "x='19.9' y='19.9' z='19.9'")], Some(1), 0.1),
        (&[("ball", ""), ("ball", "")], Some(1), 10.0),
        (&[("cube", ""), ("wire", "")], Some(1), 10.0),
    ] {
        let found = report(placements).overlaps;
        let [overlap] = &found[..] else { panic!("{placements:?}: {found:?}") };
        assert_eq!((overlap.daughter, overlap.sibling), (0, sibling), "{placements:?}");
        assert!(
            (0.5..=1.000_001).contains(&(overlap.depth / depth)),
            "{placements:?}: {overlap:?}"
        );
        assert!((overlap.global.x - overlap.local.x + 100.0).abs() < 1e-9);
    }
}
