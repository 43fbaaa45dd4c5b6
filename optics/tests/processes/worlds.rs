//! Geant4's properties under each set of rules, with the warnings and the refusals.

use navray_geometry::Transform;
use navray_geometry::material::Material as Matter;
use navray_optics::model::{
    Curve, EV_NM, Emitter, Facets, Layer, Material, OpticalModel, Response, Surface,
};
use navray_optics::{Flag, Rules};
use navray_solids::{LogicalVolume, Placement, Property, Solid, Substance, World};

use crate::finishes::finish;
use crate::support::*;

const MIRROR: &str = r#"model="glisur" finish="polished" type="dielectric_metal" value="1""#;

/// A world of the material `name` with a skin. A property is `NAME=values`: one number, or pairs.
fn read(
    rules: Rules,
    name: &str,
    bulk: &[&str],
    style: &str,
    skin: &[&str],
) -> Result<OpticalModel, String> {
    let mut matrices = String::new();
    let [bulk, skin] = [("bulk", bulk), ("skin", skin)].map(|(owner, properties)| {
        let mut tags = String::new();
        for (key, values) in properties.iter().map(|property| property.split_once('=').unwrap()) {
            let columns = if values.contains(' ') { 2 } else { 1 };
            matrices +=
                &format!(r#"<matrix name="{owner}{key}" coldim="{columns}" values="{values}"/>"#);
            tags += &format!(r#"<property name="{key}" ref="{owner}{key}"/>"#);
        }
        tags
    });
    let text = format!(
        r#"<gdml><define>{matrices}</define>
        <materials><material name="{name}" Z="1">{bulk}<D value="1"/><atom value="1"/></material></materials>
        <solids><orb name="ball" r="1"/><opticalsurface name="Skin" {style}>{skin}</opticalsurface>
          <opticalsurface name="Spare" model="LUT" finish="etchedtyvekair" type="dielectric_LUT" value="1"/></solids>
        <structure><volume name="World"><materialref ref="{name}"/><solidref ref="ball"/></volume>
          <skinsurface name="wrap" surfaceproperty="Skin"><volumeref ref="World"/></skinsurface></structure>
        <setup name="Default" version="1"><world ref="World"/></setup></gdml>"#
    );
    let world = navray_solids::gdml::parse(&text, "test.gdml").unwrap();
    OpticalModel::from_world(&world, rules).map_err(|error| error.to_string())
}

fn material(rules: Rules, name: &str, bulk: &[&str]) -> Result<OpticalModel, String> {
    read(rules, name, bulk, MIRROR, &[])
}

fn surface(rules: Rules, style: &str, skin: &[&str]) -> Result<OpticalModel, String> {
    read(rules, "Air", &[], style, skin)
}

fn skin(model: &OpticalModel) -> Response {
    model.surfaces().iter().find(|surface| surface.name == "Skin").unwrap().response.clone()
}

#[test]
fn a_sensor_with_no_reflectivity_is_blind_under_geant4s_rules_and_says_so() {
    let sensor = ["EFFICIENCY=2*eV 0.25 4*eV 0.25"];
    for (rules, detected, warnings) in [(Rules::Geant4, 0.0, 1), (Rules::Opticks, 0.25, 0)] {
        let model = surface(rules, MIRROR, &sensor).unwrap();
        let photons =
            Trial::of(incident(0.0, 0.0)).meet(&pair(rules, [1.0; 2], Some(skin(&model))));
        assert_flags(&photons, &[(Flag::Detected, detected)]);
        assert_eq!(model.warnings().len(), warnings);
        let names_both =
            |text: &String| text.contains("\"Skin\"") && text.contains("--rules opticks");
        assert!(model.warnings().iter().all(names_both));
    }
}

#[test]
fn a_share_of_one_point_is_zero_under_geant4s_rules_and_says_so() {
    let model = surface(Rules::Geant4, MIRROR, &["REFLECTIVITY=2*eV 0.5"]).unwrap();
    assert_eq!(skin(&model), finish(Layer::Opaque, Facets::Flat, None, 0.0).into());
    let warning =
        "surface \"Skin\": REFLECTIVITY has one point, so it is 0, as in Geant4; give it two";
    assert_eq!(model.warnings(), [warning]);
}

#[test]
fn opticks_reflects_as_the_finish_says_and_never_from_a_sensor() {
    let (reflectivity, efficiency) = ("REFLECTIVITY=2*eV 0.75", "EFFICIENCY=2*eV 0.5");
    let ground = MIRROR.replace("polished", "groundfrontpainted");
    for (style, properties, expected) in [
        (MIRROR, &[][..], [0.0, 1.0, 0.0, 0.0]),
        (MIRROR, &[reflectivity], [0.0, 0.25, 0.0, 0.75]),
        (&ground, &[reflectivity], [0.0, 0.25, 0.75, 0.0]),
        (MIRROR, &[reflectivity, efficiency], [0.5, 0.5, 0.0, 0.0]),
    ] {
        let Response::Chances(found) = skin(&surface(Rules::Opticks, style, properties).unwrap())
        else {
            panic!("not four probabilities");
        };
        let curves = [found.detect, found.absorb, found.reflect_diffuse, found.reflect_specular];
        assert_eq!(curves.map(|curve| curve.at(WAVELENGTH)), expected);
    }
}

#[test]
fn models_and_finishes_become_layers_facets_and_lobes() {
    let (tilted, lambertian) = (Facets::SigmaAlpha(0.25), Some([0.0; 3]));
    for (model, name, kind, expected) in [
        ("unified", "polished", "dielectric", finish(Layer::Dielectric, Facets::Flat, None, 1.0)),
        ("unified", "ground", "dielectric", finish(Layer::Dielectric, tilted, lambertian, 1.0)),
        ("glisur", "ground", "metal", finish(Layer::Opaque, Facets::Polish(0.25), None, 1.0)),
        ("glisur", "groundfrontpainted", "metal", finish(Layer::Opaque, Facets::Flat, None, 1.0)),
        (
            "glisur",
            "groundfrontpainted",
            "dielectric",
            finish(Layer::Opaque, Facets::Flat, lambertian, 1.0),
        ),
        // With no RINDEX for its gap.
        (
            "unified",
            "groundbackpainted",
            "dielectric",
            finish(Layer::Opaque, Facets::Flat, None, 0.0),
        ),
    ] {
        let style =
            format!(r#"model="{model}" finish="{name}" type="dielectric_{kind}" value="0.25""#);
        assert_eq!(skin(&surface(Rules::Geant4, &style, &[]).unwrap()), expected.into(), "{style}");
    }
}

#[test]
fn the_type_decides_what_a_look_up_finish_or_model_does() {
    let read = |model, finish, kind| {
        let style = format!(r#"model="{model}" finish="{finish}" type="{kind}" value="0.25""#);
        surface(
            Rules::Geant4,
            &style,
            &["REFLECTIVITY=2*eV 0.5 4*eV 0.5", "TRANSMITTANCE=2*eV 0.25 3*eV 0.25"],
        )
    };
    let (mirror, matt, crossed) =
        (Flag::SpecularReflection, Flag::DiffuseReflection, Flag::Transmitted);
    for (model, finish, kind, shares) in [
        ("glisur", "groundtyvekair", "dielectric_metal", [0.5, 0.0, 0.25]),
        ("unified", "polishedair", "dielectric_metal", [0.0, 0.5, 0.25]),
        ("LUT", "polished", "dielectric_metal", [0.5, 0.0, 0.25]),
        ("DAVIS", "Rough_LUT", "dielectric_metal", [0.0, 0.5, 0.25]),
        ("unified", "groundteflonair", "dielectric_dielectric", [0.0, 0.0, 0.75]),
        ("unified", "polished", "x_ray", [0.0, 0.0, 1.0]),
        ("unified", "polished", "coated", [0.0, 0.0, 1.0]),
    ] {
        let read = read(model, finish, kind).unwrap();
        assert_eq!(read.warnings().is_empty(), kind == "dielectric_metal", "{kind}");
        let photons =
            Trial::of(incident(1.0, 0.0)).meet(&pair(Rules::Geant4, [1.8, 1.0], Some(skin(&read))));
        assert_flags(&photons, &[(mirror, shares[0]), (matt, shares[1]), (crossed, shares[2])]);
    }
    for (finish, kind, cause) in [
        ("polished", "dielectric_dichroic", "dielectric_dichroic is not supported"),
        ("etchedair", "dielectric_LUT", "no table for etchedair"),
        ("ground", "dielectric_LUTDAVIS", "and not ground"),
    ] {
        let error = read("LUT", finish, kind).unwrap_err();
        assert!(error.starts_with("surface \"Skin\"") && error.contains(cause), "{error}");
    }
}

#[test]
fn noise_below_zero_counts_as_zero() {
    let model = surface(Rules::Geant4, MIRROR, &["REFLECTIVITY=2*eV -0.01 3*eV 0.09"]).unwrap();
    assert_eq!(
        model.warnings(),
        ["surface \"Skin\": REFLECTIVITY dips below 0, and counts as 0 there"]
    );
    for (energy, share) in [(2.05, 0.0), (2.5, 0.04)] {
        let trial = Trial { wavelength: EV_NM / energy, ..Trial::of(incident(0.0, 0.0)) };
        let photons = trial.meet(&pair(Rules::Geant4, [1.0; 2], Some(skin(&model))));
        assert_flags(&photons, &[(Flag::SpecularReflection, share)]);
    }
    assert!(surface(Rules::Geant4, MIRROR, &["REFLECTIVITY=2*eV -0.5 3*eV 1"]).is_err());

    let glowing = |least| {
        let spectrum = format!("SCINTILLATIONCOMPONENT1=2*eV {least} 3*eV 100 4*eV {least}");
        material(Rules::Geant4, "Crystal", &[&spectrum]).map(|model| model.materials()[0].clone())
    };
    assert_eq!(glowing(-1).unwrap(), glowing(0).unwrap());
    assert!(glowing(-20).unwrap_err().contains("SCINTILLATIONCOMPONENT1 must be 0 or more"));
}

#[test]
fn an_index_may_end_at_zero_and_light_stays_slower_than_c() {
    let model = material(Rules::Geant4, "Crystal", &["RINDEX=2*eV 1.8 4*eV 1.8 9*eV 0"]).unwrap();
    assert!(model.warnings()[0].contains("falls to 0"));
    let tables = upload::<f64>(&model);
    assert_near(tables.view().refractive_index(0, EV_NM / 6.5), 0.9, 1e-4);
    for energy in [3.0, 6.5, 12.0] {
        assert_near(tables.view().bulk(0, EV_NM / energy).slowness, 1.8 / LIGHT_SPEED, 1e-12);
    }
}

#[test]
fn light_with_no_spectrum_is_refused_naming_the_material() {
    let (shifts, dark) = ("WLSABSLENGTH2=2*eV 1", "WLSCOMPONENT2=2*eV 0 3*eV 0");
    for rules in Rules::ALL {
        for bulk in [&["WLSABSLENGTH=2*eV 1"][..], &[shifts, dark], &["REEMISSIONPROB=2*eV 0.5"]] {
            let error = material(rules, "Dye", bulk).unwrap_err();
            assert!(
                error.starts_with("material \"Dye\"") && error.contains("no spectrum"),
                "{error}"
            );
        }
    }
    let mut cocktail = Material::new("cocktail", flat(1.5));
    cocktail.components = vec![Emitter::new(flat(1.0), flat(0.5), None)];
    assert_eq!(
        OpticalModel::new(Rules::Chroma, vec![cocktail], Vec::new()).unwrap_err().to_string(),
        "material \"cocktail\": re-emitting component 1 emits light, but has no spectrum"
    );
}

#[test]
fn values_out_of_range_are_refused() {
    assert_eq!(
        material(Rules::Geant4, "Odd", &["ABSLENGTH=2*eV 5 3.1*eV -1"]).unwrap_err(),
        "material \"Odd\": the absorption length at 399.9 nm is -1, but must be 0 or more"
    );
    assert!(
        material(Rules::Geant4, "Odd", &["MIEHG=2*eV 5"]).unwrap_err().contains("MIEHG_FORWARD")
    );
    for index in [flat(f64::NAN), Curve::of_wavelength([]), Curve::of_energy([[-1.0, 1.5]])] {
        assert!(
            OpticalModel::new(Rules::Geant4, vec![Material::new("odd", index)], Vec::new())
                .is_err()
        );
    }
    let greedy = vec![Surface::new("greedy", chances([0.5, 0.25, 0.25, 0.25]))];
    assert_eq!(
        OpticalModel::new(Rules::Chroma, Vec::new(), greedy).unwrap_err().to_string(),
        "surface \"greedy\": the greatest sum of its probabilities is 1.25, but must be from 0 to 1"
    );
}

#[test]
fn only_opticks_and_chroma_reemit_and_unused_properties_are_named() {
    let bulk = [
        "ABSLENGTH=2*eV 5 3*eV 5",
        "REEMISSIONPROB=2*eV 0.5 3*eV 0.5",
        "FASTCOMPONENT=2*eV 1 3*eV 1",
        "RINDX=2*eV 1",
    ];
    for (rules, share, warnings) in [(Rules::Geant4, 0.0, 2), (Rules::Opticks, 0.5, 1)] {
        let model = material(rules, "Cocktail", &bulk).unwrap();
        assert_flags(&Trial::of(incident(0.0, 0.0)).fly(&model, 1e6), &[(Flag::Reemitted, share)]);
        assert_eq!(model.warnings().len(), warnings);
        assert!(model.warnings()[warnings - 1].ends_with("rules do not use RINDX"));
    }
}

#[test]
fn a_probability_is_one_from_where_it_passes_that() {
    let model = surface(Rules::Opticks, MIRROR, &["EFFICIENCY=2*eV 0 4*eV 2"]).unwrap();
    let Response::Chances(found) = skin(&model) else { panic!("not four probabilities") };
    for (energy, share) in [(2.5, 0.5), (3.0, 1.0), (3.5, 1.0)] {
        assert_near(found.detect.at(EV_NM / energy), share, 1e-12);
    }
    assert_eq!(
        model.warnings(),
        ["surface \"Skin\": EFFICIENCY counts as 1 where it is above that"]
    );
}

#[test]
fn many_materials_share_one_warning() {
    let mut world = World::default();
    for index in 0..8 {
        let mut substance = Substance::new(format!("m{index}"), Matter::AIR);
        substance.properties.insert("RINDX".into(), Property::Constant(1.0));
        world.substances.push(substance);
        world.volumes.push(LogicalVolume::new("box", Solid::Box { half: [1.0; 3].into() }, index));
    }
    // The last is not placed.
    world.volumes[0].daughters =
        (1..7).map(|i| Placement::new("box", i, Transform::identity())).collect();
    assert_eq!(
        OpticalModel::from_world(&world, Rules::Geant4).unwrap().warnings(),
        [r#"material "m0", "m1", "m2", "m3", "m4" and 2 more: the geant4 rules do not use RINDX"#]
    );
}

#[test]
fn water_scatters_by_its_compressibility() {
    let length = |name| {
        let model = material(Rules::Geant4, name, &["RINDEX=2*eV 1.33 3*eV 1.34"]).unwrap();
        model.materials()[0].scattering_length.at(EV_NM / 3.0)
    };
    // Einstein and Smoluchowski in SI units, with 4.78e-10 / Pa and 283.15 K.
    let (wavelength, n) = (1e-9 * EV_NM / 3.0, 1.34_f64);
    let rate = 8.0 * std::f64::consts::PI.powi(3) / (27.0 * wavelength.powi(4))
        * (1.380_649e-23 * 283.15 * 4.78e-10)
        * ((n * n - 1.0) * (n * n + 2.0)).powi(2);
    assert_near(length("Water"), 1e3 / rate, 1e-4);
    assert_eq!(length("Ice"), f64::INFINITY);
}

#[test]
fn scintillation_has_new_and_old_names() {
    let (blue, red) = ("3*eV 1 3.1*eV 1", "2*eV 1 2.1*eV 1");
    let numbered = format!(
        "SCINTILLATIONCOMPONENT1={blue};SCINTILLATIONCOMPONENT2={red};SCINTILLATIONYIELD1=3;\
         SCINTILLATIONYIELD2=1;SCINTILLATIONTIMECONSTANT1=6;SCINTILLATIONTIMECONSTANT2=1500"
    );
    let older = format!(
        "FASTCOMPONENT={blue};SLOWCOMPONENT={red};YIELDRATIO=0.75;FASTTIMECONSTANT=6;SLOWTIMECONSTANT=1500"
    );
    for names in [numbered, older] {
        let bulk: Vec<_> = names.split(';').chain(["SCINTILLATIONYIELD=50/keV"]).collect();
        let model = material(Rules::Geant4, "Argon", &bulk).unwrap();
        let found = &model.materials()[0].scintillation;
        assert_near(found.photons_per_mev, 50_000.0, 1e-12);
        let components: Vec<_> = found.components.iter().map(|c| [c.share, c.decay_time]).collect();
        assert_eq!(components, [[0.75, 6.0], [0.25, 1500.0]]);
        let tables = upload::<f64>(&model);
        assert_near(tables.view().scintillation_wavelength(0, 1, 0.5), EV_NM / 2.05, 1e-12);
    }
}
