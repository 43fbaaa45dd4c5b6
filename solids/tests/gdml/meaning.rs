//! Expressions, materials and surfaces. Expected values are those of Geant4 11.4.1.

use navray_core::units::EV;
use navray_geometry::material::{G_PER_CM3, State};
use navray_solids::{Property, Solid, World};

use crate::{CUBE, assert_has, world};

fn value_of(defines: &str, expression: &str) -> f64 {
    let content = format!("<physvol><volumeref ref='Cube'/><position x='{expression}'/></physvol>");
    let world = world([defines, "", "", "", &content]);
    world.volumes[world.top].daughters[0].frame.origin.x
}

#[test]
fn expressions_have_clheps_precedence_and_units() {
    let defines = "<constant name='a' value='2'/><quantity name='q' value='a' unit='cm'/>
        <expression name='x'>q &lt; 21</expression><matrix name='row' coldim='3' values='1 2 3'/>
        <matrix name='grid' coldim='2' values='1 2\n3 4 '/><constant name='twopi' value='7'/>";
    for (expression, expected) in [
        ("-2^2", -4.0),
        ("2^3^2", 64.0),
        ("2*-3**2", -18.0),
        ("2^-1*4", 2.0),
        ("6/-2*3", -9.0),
        ("2--3", 5.0),
        ("1&lt;2==1", 1.0),
        ("1||0&amp;&amp;0", 1.0),
        ("", 0.0),
        (" +.5E+1 ", 5.0),
        ("1.e-1", 0.1),
        ("007", 7.0),
        ("0x10", 16.0),
        ("2*e-1", 4.436_563_656_918),
        ("min(a, sqrt (9))*m", 2000.0),
        ("atan2(1,2)", 0.463_647_609),
        ("180*deg/pi", 1.0),
        ("eV", 1e-6),
        ("g/cm3", 6.241_509_074e18),
        ("atm", 632_420_907.0),
        ("ohm", 1.602_176_634e-16),
        ("q+x", 21.0),
        ("row[a+1]", 3.0),
        ("grid[2,1]+grid_0_1", 5.0),
        ("twopi", 7.0),
    ] {
        let found = value_of(defines, expression);
        assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{expression} is {found}");
    }
}

fn materials() -> World {
    let defines = "<matrix name='n' coldim='2' values='3*eV 1 2*eV 2 2*eV 3 1*eV 4'/>
        <matrix name='t' coldim='1' values='2*us'/><quantity name='d' value='1200' unit='kg/m3'/>";
    let materials = "
        <isotope name='U5' Z='92' N='235'><atom value='235.04'/></isotope>
        <isotope name='U8' Z='92' N='238'><atom value='238.05' unit='g/mole'/></isotope>
        <element name='eU'><fraction ref='U5' n='0.9'/><fraction ref='U8' n='0.1'/></element>
        <material name='fuel0x1a2b3c0'><property name='RINDEX' ref='n'/><property name='T0x2' ref='t'/>
            <D value='10.9'/><composite ref='eU' n='1'/><composite ref='O' n='2'/></material>
        <material name='mix'><Dref ref='d'/><fraction ref='G4_WATER' n='0.6'/>
            <fraction ref='fuel0x1a2b3c0' n='0.1'/><fraction ref='Si' n='0.3'/></material>
        <material name='lAr' Z='18' state='liquid'><T value='87'/><MEE value='188' unit='eV'/>
            <D value='1.39'/><atom value='39.95'/></material>";
    let volumes = ["G4_He", "G4_Cf", "G4_STAINLESS-STEEL", "G4_DNA_URACIL"].map(|name| {
        format!("<volume name='{name}'><materialref ref='{name}'/><solidref ref='cube'/></volume>")
    });
    world([defines, materials, "", &volumes.concat(), ""])
}

#[test]
fn materials_have_geant4s_order_and_constants() {
    // The density in g/cm³, I in eV, the temperature, X0 and the interaction length.
    let expected = [
        ("fuel", State::Solid, [10.9, 638.909_622, 293.15, 6.040_250, 168.925_769]),
        ("mix", State::Solid, [1.2, 106.574_182, 293.15, 182.893_054, 735.953_984]),
        ("G4_WATER", State::Liquid, [1.0, 78.0, 293.15, 360.829_775, 753.747_894]),
        ("lAr", State::Liquid, [1.39, 188.0, 87.0, 140.638_852, 860.763_511]),
        ("G4_AIR", State::Gas, [0.001_204_79, 85.7, 293.15, 303_920.7, 710_095.01]),
        ("G4_He", State::Gas, [0.000_166_322, 41.8, 293.15, 5_671_131.4, 3_341_186.0]),
        ("G4_Cf", State::Solid, [10.0, 966.0, 293.15, 5.683_275, 220.803_245]),
        ("G4_STAINLESS-STEEL", State::Solid, [8.0, 282.977_307, 293.15, 17.380_647, 166.780_613]),
        ("G4_DNA_URACIL", State::Solid, [1.0, 72.0, 293.15, 390.409_633, 804.546_88]),
    ];
    let substances = materials().substances;
    assert_eq!(substances.len(), expected.len());
    for (substance, (name, state, numbers)) in substances.iter().zip(expected) {
        let bulk = substance.bulk;
        assert_eq!((&*substance.name, bulk.state()), (name, state));
        let (density, excitation) =
            (bulk.mass_density() / G_PER_CM3, bulk.excitation_energy() / EV);
        let found = [density, excitation, substance.temperature, bulk.x0(), bulk.l0()];
        // Geant4 counts whole nucleons for the interaction length.
        for (index, tolerance) in [1e-9, 1e-5, 1e-9, 1e-4, 1e-2].into_iter().enumerate() {
            assert!((found[index] / numbers[index] - 1.0).abs() < tolerance, "{name}: {found:?}");
        }
    }
}

#[test]
fn properties_are_sorted_by_energy() {
    let properties = &materials().substances[0].properties;
    assert_eq!(properties["RINDEX"].values().collect::<Vec<_>>(), [4.0, 3.0, 2.0, 1.0]);
    assert_eq!(properties["T"], Property::Constant(2000.0));
}

#[test]
fn surfaces_get_names_for_their_numbers() {
    let solids = "<opticalsurface name='s' model='1' finish='5' type='0' value='0.1*2'/>";
    let surface = &world(["", "", solids, "", ""]).surfaces[0];
    let found = [&surface.model, &surface.finish, &surface.kind];
    assert_eq!(found, ["unified", "groundbackpainted", "dielectric_metal"]);
    assert_eq!(surface.value, 0.2);
}

#[test]
fn tags_nest() {
    let content = "<auxiliary auxtype='SensDet' auxvalue='pmt'>
        <auxiliary auxtype='cut' auxvalue='2' auxunit='mm'/></auxiliary>";
    let world = world(["", "", "", "", content]);
    let tag = &world.volumes[world.top].auxiliary[0];
    assert_eq!([&tag.kind, &tag.value, &tag.children[0].unit], ["SensDet", "pmt", "mm"]);
}

#[test]
fn a_division_by_width_fills_its_mother_with_one_shared_volume() {
    let content =
        "<divisionvol axis='kYAxis' width='2' unit='cm'><volumeref ref='Cube'/></divisionvol>";
    let world = world(["", "", "", "", content]);
    let slices = &world.volumes[world.top].daughters;
    let middles: Vec<_> = slices.iter().map(|slice| (slice.volume, slice.frame.origin.y)).collect();
    assert_eq!(middles, [(0, -35.0), (0, -15.0), (0, 5.0), (0, 25.0)]);
    assert_eq!(*world.volumes[0].solid, Solid::Box { half: [45.0, 10.0, 45.0].into() });
}

/// Geant4 11.4.1 is no judge here: its slices all share one rotation, which each lookup changes.
#[test]
fn a_division_in_phi_turns_the_first_slice() {
    let solids = "<tube name='t' rmax='9' z='2' startphi='0.5' deltaphi='4'/>";
    let volumes = "<volume name='T'><materialref ref='G4_AIR'/><solidref ref='t'/>
        <divisionvol axis='kPhi' number='3' offset='1'><volumeref ref='Cube'/></divisionvol></volume>";
    let world = world(["", "", solids, volumes, "<physvol><volumeref ref='T'/></physvol>"]);
    let Solid::Tube { phi, .. } = *world.volumes[0].solid else { panic!("a slice is a tube") };
    assert_eq!((phi.start, phi.width), (0.5, 1.0));
    let axes = world.volumes[1].daughters.iter().map(|slice| slice.frame.x_axis);
    assert_eq!(axes.map(|axis| axis.y.atan2(axis.x) as f32).collect::<Vec<_>>(), [1.0, 2.0, 3.0]);
}

#[test]
fn a_para_that_is_sheared_flat_adds_nothing_to_a_union() {
    let solids = "<para name='p' x='9' y='90' z='9' alpha='pi/2'/>
        <union name='u'><first ref='cube'/><second ref='p'/></union>";
    let world = world(["", "", solids, "", "<solidref ref='u'/>"]);
    assert_eq!(world.volumes[world.top].solid.bounds().reach(), 1.0);
    assert_has(&world.warnings[0], "it holds nothing");
}

#[test]
fn what_geant4_drops_silently_gets_a_warning() {
    let volumes = format!("<volume name='Cube'>{CUBE}</volume>");
    let content =
        "<loop for='i' from='3' to='1' step='-1'><physvol><volumeref ref='Cube'/></physvol></loop>";
    let world = world(["", "", "", &volumes, content]);
    assert!(world.volumes[world.top].daughters.is_empty());
    assert_has(&world.warnings[0], "test.gdml: line 5: <volume> 'Cube': the name is taken");
    assert_has(&world.warnings[1], "test.gdml: line 6: <loop>: it counts down");
}
