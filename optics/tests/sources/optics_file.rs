//! Properties, surfaces and sensors from a side file.

use navray_optics::files::OpticsFile;
use navray_optics::model::{EV_NM, Layer, Response};
use navray_optics::{Flag, PhotonGeometry, Simulation};

use super::*;

/// A crystal from z = -10 to 10, with a pad on each end. Nothing has an optical property.
const BARE: &str = r#"<gdml>
  <materials>
    <material name="Air" Z="7"><D value="0.001"/><atom value="14"/></material>
    <material name="Crystal" Z="64"><D value="7"/><atom value="157"/></material>
    <material name="Spare" Z="64"><D value="7"/><atom value="157"/></material>
  </materials>
  <solids>
    <box name="hall" x="99" y="99" z="99"/><box name="bar" x="4" y="4" z="20"/><box name="pad" x="4" y="4" z="2"/>
    <opticalsurface name="foil" model="unified" finish="polished" type="dielectric_metal" value="0"/>
  </solids>
  <structure>
    <volume name="bar"><materialref ref="Crystal"/><solidref ref="bar"/></volume>
    <volume name="pad_top"><materialref ref="G4_Si"/><solidref ref="pad"/><auxiliary auxtype="SensDet" auxvalue="SiPM"/></volume>
    <volume name="pad_low"><materialref ref="G4_Si"/><solidref ref="pad"/></volume>
    <volume name="hall"><materialref ref="Air"/><solidref ref="hall"/>
      <physvol name="bar_pv"><volumeref ref="bar"/></physvol>
      <physvol name="top_pv"><volumeref ref="pad_top"/><position name="a" z="11"/></physvol>
      <physvol name="low_pv"><volumeref ref="pad_low"/><position name="b" z="-11"/></physvol>
    </volume>
    <bordersurface name="b" surfaceproperty="foil"><physvolref ref="bar_pv"/><physvolref ref="top_pv"/></bordersurface>
  </structure>
  <setup name="Default" version="1"><world ref="hall"/></setup>
</gdml>"#;

const CLEAR: &str = "materials: {'*': {RINDEX: 1}}\n";

fn with(optics: &str) -> Result<PhotonGeometry, String> {
    let mut geometry = navray_solids::gdml::parse(BARE, "bare.gdml").unwrap().into();
    let file = OpticsFile::parse(&format!("version: 1\n{optics}"), "side.yaml");
    file.and_then(|file| file.apply(&mut geometry)).map_err(|error| error.to_string())?;
    Ok(geometry)
}

/// The number of sensors, and the share of light along z that each flag ends.
#[track_caller]
fn assert_ends(optics: &str, sensors: usize, ends: &[(Flag, f64)]) {
    const COUNT: f64 = 20_000.0;
    let setup =
        Setup::<f32>::new(&Device::cpu(1).unwrap(), &with(optics).unwrap(), Rules::Geant4).unwrap();
    let mut beam = Beam::default();
    beam.least_cos = 1.0;
    let results =
        Simulation::new(&setup, Settings::default()).run(Source::beam(beam, COUNT as u64));
    let tally = results.unwrap().totals.tally;
    assert_eq!(setup.sensors().len(), sensors);
    for &(flag, share) in ends {
        let found = tally.fate(flag) as f64 / COUNT;
        assert!(
            (found - share).abs() <= 4.5 * (share * (1.0 - share) / COUNT).sqrt(),
            "{flag} {found}"
        );
    }
}

#[test]
fn a_sensor_by_name_or_tag_takes_the_light_whatever_surface_was_there() {
    let murky = "materials: {Crystal: {RINDEX: 1.8, ABSLENGTH: 10}}\n";
    let reaches = (-1.0_f64).exp();
    let ends = [(Flag::Detected, 0.25 * reaches), (Flag::SurfaceAbsorbed, 0.75 * reaches)];
    assert_ends(&format!("{murky}sensors: [{{tag: SiPM, efficiency: 0.25}}]"), 1, &ends);
    assert_ends(&format!("{murky}sensors: [{{volumes: 'pad*', efficiency: 0.25}}]"), 2, &ends);
    let wrapped = "skins: [{volumes: bar, surface: foil}]\nsensors: [{tag: '*', efficiency: 0.25}]";
    assert_ends(&format!("{murky}{wrapped}"), 1, &ends);
}

#[test]
fn surfaces_are_changed_or_made_and_put_on_skins_and_borders() {
    let cathode = "REFLECTIVITY: 0, EFFICIENCY: 0.5";
    assert_ends(&format!("{CLEAR}surfaces: {{'fo*': {{{cathode}}}}}"), 1, &[(Flag::Detected, 0.5)]);
    let new = format!(
        "{CLEAR}surfaces:\n  new: {{model: glisur, finish: polished, type: dielectric_metal, {cathode}}}\n"
    );
    // The foil sends the light down to the other pad.
    assert_ends(
        &format!("{new}skins: [{{volumes: pad_low, surface: new}}]"),
        1,
        &[(Flag::Detected, 0.5)],
    );
    let borders = "borders: [{from: bar_pv, to: top_pv, surface: new}]";
    assert_ends(&format!("{new}{borders}"), 1, &[(Flag::Detected, 0.5), (Flag::Missed, 0.0)]);

    let coated = "surfaces: {foil: {type: coated, COATEDRINDEX: 1.38, COATEDTHICKNESS: 1e-4}}";
    let model = with(coated).unwrap().model(Rules::Geant4).unwrap();
    let Response::Finish(finish) = &model.surfaces()[0].response else { panic!("not Geant4's") };
    assert!(
        matches!(finish.layer, Layer::Coated { thickness, frustrated: true, .. } if (thickness - 100.0).abs() < 1e-9)
    );
}

#[test]
fn tables_have_their_units_later_entries_count_and_null_removes() {
    let crystal = |entries: &str| {
        let model =
            with(&format!("materials: {{{entries}}}")).unwrap().model(Rules::Geant4).unwrap();
        model
            .materials()
            .iter()
            .find(|it| it.name == "Crystal")
            .unwrap()
            .absorption_length
            .at(EV_NM / 3.0)
    };
    let by_wavelength = format!("nm: [{}, {}], values: [30, 10]", EV_NM / 4.0, EV_NM / 2.0);
    for table in
        ["eV: [2, 4], values: [10, 30]", "MeV: [2e-6, 4e-6], values: [10, 30]", &by_wavelength]
    {
        assert!((crystal(&format!("Crystal: {{ABSLENGTH: {{{table}}}}}")) - 20.0).abs() < 1e-9);
    }
    assert_eq!(crystal("Crystal: {ABSLENGTH: 1}, '*l': {ABSLENGTH: 2}"), 2.0);
    assert_eq!(crystal("'*': {ABSLENGTH: 1}, Crystal: {ABSLENGTH: null}"), f64::INFINITY);
}

#[test]
fn a_mistake_is_refused_with_its_place() {
    let patterns: String = (0..1001).map(|_| "{volumes: '*', efficiency: 1},").collect();
    for (optics, cause) in [
        (
            "materials: {Cristal: {}}",
            "materials: \"Cristal\" matches no placed material in the geometry; it has Crystal, ",
        ),
        ("materials: {Spare: {}}", "\"Spare\" matches no placed material"),
        ("materials: {Air: {RINDX: 1}}", "materials.Air.RINDX: there is no such property"),
        ("materials: {Air: {RINDEX: 1, RINDEX: 2}}", "line 2"),
        ("materials: {Air: {ABSLENGTH: 5*m}}", "found \"5*m\"; give plain numbers"),
        ("materials: {Air: {RINDEX: [1, 2]}}", "a table of two lists"),
        ("materials: {Air: {RINDEX: {nm: [1, 2], values: [1]}}}", "1 values at 2 points"),
        ("materials: {Air: {RINDEX: {nm: [1, 3, 2], values: [1, 1, 1]}}}", "rising or in falling"),
        ("materials: {Air: {RINDEX: {nm: [0, 3], values: [1, 1]}}}", "a point at 0"),
        ("materials: {Air: {WLSCOMPONENT: 1}}", "a spectrum must be a table"),
        ("surfaces: {wrap: {REFLECTIVITY: 1}}", "\"wrap\" matches no surface"),
        ("surfaces: {foil: {finish: shiny}}", "surfaces.foil.finish: it must be one of polished,"),
        ("surfaces: {a: {}}\nskins: [{volumes: bar, surface: a}]", "a new one needs a model"),
        ("skins: [{volumes: bar, surface: a}]", "skins[0]: \"a\" matches no surface"),
        (
            "borders: [{from: bar, to: top_pv, surface: foil}]",
            "borders[0]: \"bar\" matches no placement",
        ),
        (
            "sensors: [{volumes: 'pad?top', efficiency: 1}]",
            "sensors[0]: \"pad?top\" matches no placed volume",
        ),
        (
            "sensors: [{tag: PMT, efficiency: 1}]",
            "matches no SensDet tag in the geometry; it has SiPM",
        ),
        ("sensors: [{efficiency: 1}]", "give either volumes or tag"),
        (
            "sensors: [{tag: SiPM, efficiency: 25}]",
            "sensors[0].efficiency: found 25, but it is a share",
        ),
        ("sensor: []", "unknown field `sensor`"),
        (&format!("sensors: [{patterns}]"), "sensors[1000]: at most 1000 names"),
    ] {
        let error = with(optics).unwrap_err();
        assert!(error.starts_with("side.yaml: ") && error.contains(cause), "{error}");
    }
    for (text, cause) in
        [("version: 2\nlenses: []", "found 2, but only 1"), ("materials: {}", "version")]
    {
        assert!(OpticsFile::parse(text, "side.yaml").unwrap_err().to_string().contains(cause));
    }
    let negative = with("materials: {Air: {ABSLENGTH: -5}}").unwrap().model(Rules::Geant4);
    assert!(
        negative.unwrap_err().to_string().starts_with("bare.gdml with side.yaml: material \"Air\"")
    );
}
