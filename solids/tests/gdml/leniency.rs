//! What Geant4 runs is read as it reads it, and each liberty is listed.

use std::sync::Arc;

use navray_core::algebra::Vector3;
use navray_solids::csg::SolidTable;
use navray_solids::{Solid, World, gdml};

use crate::{CUBE, assert_has, document, world};

fn top_solid(solids: &str) -> Arc<Solid> {
    let world = world(["", "", solids, "", "<solidref ref='s'/>"]);
    world.volumes[world.top].solid.clone()
}

#[test]
fn strays_change_nothing_and_are_all_listed_in_one_run() {
    let defines = "<matrix name='a' coldim='1' values='1' unit='cm'/>";
    let solids = "<subtraction name='s'><first ref='hall'/><second ref='cube' x='9'/></subtraction>
        <orb name='o' r='1' units='mm'><position x='1'/></orb>";
    let placement = "<physvol><volumeref ref='Cube'/><position z='10' lunit='cm'/></physvol>\n";
    let content = format!(
        "<solidref ref='s'/><rotation x='1'/><auxiliary auxtype='cut' unit='mm'/>{}",
        placement.repeat(2000)
    );
    let world = world([defines, "", solids, "", &content]);
    let top = &world.volumes[world.top];
    assert!(top.daughters.iter().all(|daughter| daughter.frame.origin.z == 10.0));
    let Solid::Subtraction([_, second]) = &*top.solid else { panic!("it is a subtraction") };
    assert_eq!(second.frame.origin, Vector3::zeros());
    let expected = [
        "line 2: <matrix> 'a': the attribute 'unit' has no effect",
        "line 4: <second>: the attribute 'x' has no effect",
        "line 5: <orb> 'o': the attribute 'units' has no effect",
        "line 5: <position>: within <orb> it has no effect",
        "line 7: <rotation>: within <volume> it has no effect",
        "'lunit' has no effect, as in Geant4 (also at line 8, line 9, line 10, line 11, line 12, and 1994 more",
        "line 7: <auxiliary>: the attribute 'unit' has no effect",
    ];
    assert_eq!(world.warnings.len(), expected.len(), "{:#?}", world.warnings);
    world.warnings.iter().zip(expected).for_each(|(found, part)| assert_has(found, part));
}

#[test]
fn a_unit_is_read_only_where_it_is_used() {
    let solid = top_solid("<box name='s' x='2' y='4' z='6' lunit='cm' aunit='cm'/>");
    assert_eq!(*solid, Solid::Box { half: Vector3::new(10.0, 20.0, 30.0) });
}

#[test]
fn a_stereo_angle_counts_by_its_tangent() {
    for angle in [0.3, -2.0, 6.4, 10.0_f64] {
        let solid = top_solid(&format!("<hype name='s' rmax='3' outst='{angle}' z='20'/>"));
        assert!((solid.bounds().high.x - (10.0 * angle.tan()).hypot(3.0)).abs() < 1e-12);
    }
}

#[test]
fn a_material_with_only_a_z_is_the_natural_element() {
    let materials = "<material name='a' Z='26'><D value='7.874'/></material>";
    let world = world(["", materials, "", "", "<materialref ref='G4_Fe'/>"]);
    let [ours, .., nists] = &world.substances[..] else { panic!("there are several") };
    assert_eq!(ours.bulk.x0(), nists.bulk.x0());
    assert_has(&world.warnings[0], "it has no <atom>");
}

#[test]
fn a_scale_of_nearly_one_is_one() {
    let content = "<physvol><volumeref ref='Cube'/><scale x='1.00003' y='1' z='-1'/></physvol>";
    let world = world(["", "", "", "", content]);
    let frame = world.volumes[world.top].daughters[0].frame;
    assert_eq!((frame.x_axis.x, frame.z_axis.z), (1.0, -1.0));
    assert_has(&world.warnings[0], "only its signs count");
}

#[test]
fn a_name_may_have_spaces_around_it() {
    let content = "<physvol><volumeref ref='Cube'/><position x='pitch'/></physvol>";
    let world = world(["<constant name='pitch ' value='3'/>", "", "", "", content]);
    assert_eq!(world.volumes[world.top].daughters[0].frame.origin.x, 3.0);
}

fn with_setups(setups: &str, volumes: &str) -> World {
    let text = document(["", "", "", volumes, ""]);
    let text = text[..text.find("<setup").unwrap()].replace("<gdml>", &format!("<gdml>{setups}"));
    gdml::parse(&(text + "</gdml>"), "test.gdml").unwrap()
}

#[test]
fn a_setup_may_name_a_later_volume_and_those_not_chosen_any() {
    let setups = "<setup name='Default'><world ref='Cube'/></setup>
        <setup name='Old'><world ref='Gone'/></setup>";
    let world = with_setups(setups, "");
    assert_eq!(world.volumes[world.top].name, "Cube");
}

#[test]
fn an_assembly_as_the_world_gets_a_box_of_vacuum() {
    let volumes =
        "<assembly name='Rig'><physvol><volumeref ref='Cube'/><position x='-99'/></physvol>
        <physvol><volumeref ref='Cube'/><position z='9'/></physvol></assembly>";
    let world = with_setups("<setup name='Default'><world ref='Rig'/></setup>", volumes);
    let top = &world.volumes[world.top];
    assert_eq!((top.daughters.len(), &*world.substances[top.substance].name), (2, "G4_Galactic"));
    assert!((top.solid.bounds().high - Vector3::new(110.0, 1.1, 11.0)).amax() < 1e-9);
    assert_has(&world.warnings[0], "a box of vacuum");
}

#[test]
fn only_an_address_is_stripped_from_a_name() {
    for (name, shown) in [
        ("pmt0x55d0c8a3f2b0", "pmt"),
        ("layer10x1234560", "layer1"),
        ("twice0x1a2b3c00x7f00aa10", "twice"),
        ("glass0xc0ffe0_refl", "glass"),
        ("SiPM_10x10", "SiPM_10x10"),
        ("SiPM_10x100x7f3a2c0012e0", "SiPM_10x10"),
        ("plate_1000x100000", "plate_1000x100000"),
        ("cell_20xenon", "cell_20xenon"),
        ("chan_0x00A001", "chan_0x00A001"),
    ] {
        let volumes = format!("<volume name='{name}'>{CUBE}</volume>");
        let world =
            world(["", "", "", &volumes, &format!("<physvol><volumeref ref='{name}'/></physvol>")]);
        assert_eq!(world.volumes[0].name, shown);
    }
}

#[test]
fn a_material_is_found_with_or_without_its_address() {
    let materials = "<material name='Ice0x1a2b3c0'><D value='0.9'/><fraction n='1' ref='G4_WATER0x2b3c4d0'/></material>";
    let world = world(["", materials, "", "", "<materialref ref='Ice'/>"]);
    assert_eq!(world.substances[world.volumes[world.top].substance].name, "Ice");
}

#[test]
fn a_nist_material_that_is_used_before_its_definition_stays_nists() {
    let materials =
        "<material name='Foam'><D value='0.1'/><fraction n='1' ref='G4_Al0x2705780'/></material>
        <material name='G4_Al0x2705780' Z='13'><D value='9'/><atom value='27'/></material>";
    let world = world(["", materials, "", "", "<materialref ref='G4_Al0x2705780'/>"]);
    let x0 = world.substances[world.volumes[world.top].substance].bulk.x0();
    assert!((x0 - 88.96).abs() < 0.01, "{x0}");
    assert_has(&world.warnings[0], "still means NIST's");
}

#[test]
fn a_chain_of_20_000_subtractions_has_all_its_holes() {
    let solids = "<box name='s_0' x='1e5' y='9' z='1'/><loop for='i' from='1' to='20000' step='1'>
        <subtraction name='s[i+1]'><first ref='s[i]'/><second ref='cube'/><position x='4*i-4e4'/></subtraction>
        </loop><union name='s'><first ref='s_20000'/><second ref='cube'/><position y='50'/></union>";
    let mut table = SolidTable::<f64>::default();
    let plate = table.add(&top_solid(solids)).unwrap();
    for x in (-39_996..=40_000).step_by(202) {
        let start = Vector3::new(x.into(), 0.0, -5.0);
        let way = table.view().distance::<true>(plate, start, Vector3::z(), false, 1e9);
        assert_eq!(way, if x % 4 == 0 { f64::INFINITY } else { 4.5 }, "at {x}");
    }
}
