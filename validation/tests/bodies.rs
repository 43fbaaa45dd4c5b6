//! Overlaps of known depth, and pictures of known area.

use navray_device::Device;
use navray_solids::{World, gdml};
use navray_validation::picture::{BodyScene, BodyView, View};
use navray_validation::{OverlapCheck, OverlapReport, find_overlaps};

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

#[test]
fn a_slice_of_a_ball_has_the_area_of_its_circle() {
    let mut world = world(&[("ball", "")]);
    world.substances.push(world.substances[0].clone());
    world.volumes.iter_mut().find(|volume| volume.name == "ball").unwrap().substance = 1;
    let geometry = world.into();
    let mut scene = BodyScene::new(&geometry);
    (scene.views, scene.at, scene.scale) =
        (vec![BodyView::Slice(View::Xy)], Some([0.0, 0.0, 6.0].into()), 1.0);
    (scene.window.x, scene.window.y) = (Some([90.0, 110.0]), Some([-10.0, 10.0]));
    let png = scene.draw(&Device::cpu(1).unwrap()).unwrap().png();
    let pixels = tiny_skia::Pixmap::decode_png(&png).unwrap();
    let blue = pixels.data().chunks(4).filter(|pixel| pixel[..3] == [0x8d, 0xb8, 0xe0]).count();
    // A radius of 8 mm is 200 pixels. The outline takes 0.5% of them, and the legend adds 0.2%.
    assert!((blue as f64 / (std::f64::consts::PI * 200.0 * 200.0) - 1.0).abs() < 0.01, "{blue}");
}
