//! Scene files.

use std::path::Path;

use navray_io::files::{FileError, Output};
use navray_io::npy;
use navray_optics::model::{Delay, Response};
use navray_optics::scene::{Scene, Sides};
use serde_json::{Value, json};

fn document() -> Value {
    json!({
        "version": 1, "wavelength_start_nm": 300, "wavelength_step_nm": 100,
        "materials": [
            {"name": "eau lourde à 20°", "refractive_index": [1.4, 1.3, 1.2]},
            {"refractive_index": 1.5, "absorption_length": 10, "comp_absorption_length": [10],
             "comp_reemission_prob": [[1, 0.5, 0]], "comp_reemission_wvl_cdf": [[0, 0, 1]],
             "comp_reemission_time_cdf": [[[0, 0], [5, 1]]],
             "scintillation": {"photons_per_mev": 1e4,
                               "components": [{"share": 1, "decay_time": 2, "wvl_cdf": [0, 1, 1]}]}},
        ],
        "surfaces": [
            {"detect": 0.25, "eta": [0, 0, 0]},
            {"model": 1, "eta": 2.7, "k": 1.5, "thickness": 20, "transmissive": true},
            {"model": 2, "absorb": 1, "reemit": 0.9, "reemission_cdf": [0, 0.5, 1]},
            {"model": 3, "dichroic_props": {"angles": [0, 1], "dichroic_reflect": [[1, 0, 0], 0.5],
                                            "dichroic_transmit": [[0, 1, 1], 0.5]}},
        ],
        "meshes": [
            {"name": "tent", "file": "tent.obj", "codes": [1, 0, -1], "scale": 2, "sensor": true,
             "placements": [[[1, 0, 0, 7], [0, 1, 0, 8], [0, 0, 1, 9]]]},
            {"name": "flap", "vertices": "vertices.npy", "triangles": [[0, 1, 2], [1, 0, 3]],
             "codes": "codes.npy", "placements": "placements.npy", "sensor": true},
        ],
    })
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let mut file = Output::create(path)?;
    file.append(bytes)?;
    file.finish()
}

fn read(name: &str, bytes: &[u8]) -> Result<Scene, FileError> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    write(
        &path("tent.obj"),
        b"v 0 0 0\nv 3 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4",
    )?;
    npy::write::<f32>(
        path("vertices.npy"),
        &[4, 3],
        &[0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0., 1.],
    )?;
    npy::write::<i32>(path("codes.npy"), &[2, 3], &[0, 0, 3, 1, 0, 2])?;
    npy::write::<f32>(
        path("placements.npy"),
        &[1, 3, 4],
        &[0., 1., 0., 4., 1., 0., 0., 5., 0., 0., 1., 6.],
    )?;
    write(&path(name), bytes)?;
    Scene::read(path(name))
}

#[test]
fn components_that_do_not_add_up_to_the_absorption_get_a_warning() {
    let warnings = |length: Value| {
        let mut scene = document();
        scene["materials"][1]["comp_absorption_length"] = json!([length]);
        read("scene.json", scene.to_string().as_bytes()).unwrap().model().warnings().join("\n")
    };
    assert_eq!(warnings(json!([10, 10.1, 10])), "");
    assert!(warnings(json!([10, 40, 10])).contains("absorb 0.25 times as much"));
}

#[test]
fn every_key_arrives() {
    let scene = read("scene.json", document().to_string().as_bytes()).unwrap();
    let [tent, flap] = scene.assembly().parts() else { panic!() };
    assert_eq!((tent.mesh.volume(), &tent.sides[..]), (4.0, &[Sides::new(1, 0)][..]));
    assert_eq!(flap.sides, [Sides::new(0, 0).with_surface(3), Sides::new(1, 0).with_surface(2)]);
    let positions: Vec<_> = scene.sensors().iter().map(|sensor| sensor.position).collect();
    assert_eq!(positions, [[7.0, 8.0, 9.0], [4.0, 5.0, 6.0]]);
    assert_eq!(scene.warnings(), ["mesh flap: it is open along 2 edges, first at triangle 1"]);

    let [water, shifter] = scene.model().materials() else { panic!() };
    assert_eq!(water.refractive_index.as_ref().unwrap().at(450.0), 1.25);
    assert_eq!(water.absorption_length.at(450.0), f64::INFINITY);
    assert_eq!(shifter.components[0].photons.at(400.0), 0.5);
    assert_eq!(shifter.components[0].delay, Delay::Cumulative(vec![[0.0, 0.0], [5.0, 1.0]]));
    assert_eq!(shifter.scintillation.components[0].decay_time, 2.0);
    let responses: Vec<_> =
        scene.model().surfaces().iter().map(|surface| &surface.response).collect();
    let [
        Response::Chances(plain),
        Response::Film(film),
        Response::Chances(paint),
        Response::Dichroic(filter),
    ] = responses[..]
    else {
        panic!("{responses:?}")
    };
    assert_eq!((plain.detect.at(400.0), paint.reemit.at(400.0)), (0.25, 0.9));
    assert_eq!((film.eta.at(400.0), film.k.at(400.0), film.thickness), (2.7, 1.5, 20.0));
    assert_eq!((filter.angles[0].transmit.at(325.0), filter.angles[1].angle), (0.25, 1.0));
}

#[test]
fn gzip_and_other_encodings_are_read() {
    let (text, marked) = (document().to_string(), format!("\u{feff}{}", document()));
    for (name, bytes) in [
        ("scene.json.gz", text.clone().into_bytes()),
        ("utf8.json", marked.clone().into_bytes()),
        ("utf16.json", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("latin1.json", text.chars().map(|letter| letter as u8).collect()),
    ] {
        assert_eq!(read(name, &bytes).unwrap().model().materials()[0].name, "eau lourde à 20°");
    }
}

#[test]
fn faults_are_refused_with_their_place() {
    for (entry, key, value, expected) in [
        ("", "version", json!(2), "version: it is 2, but only 1"),
        ("", "wavelength_step_nm", json!(0), "wavelength_step_nm: it must be"),
        ("", "meshes", json!([]), "meshes: there are none"),
        ("/materials/0", "index", json!(1), "materials[0].index: unknown field"),
        ("/materials/0", "refractive_index", json!([1, "a"]), "materials[0].refractive_index[1]: "),
        ("/materials/0", "absorption_length", json!(-1), "20°\": the absorption length is -1"),
        ("/materials/1", "comp_reemission_prob", json!([]), "it has 0 tables for 1 components"),
        ("/materials/1", "comp_reemission_wvl_cdf", json!([0]), "has no spectrum"),
        ("/surfaces/0", "model", json!(4), "surfaces[0].model: 4 is not"),
        ("/surfaces/0", "reemit", json!(1), "surfaces[0].reemit: model 0 does not use it"),
        ("/surfaces/1", "thickness", json!(null), "surfaces[1].thickness: it is missing"),
        ("/surfaces/2", "reemission_cdf", json!([0, 1, 0.5]), "must never fall"),
        ("/meshes/0", "codes", json!([2, 0, -1]), "meshes[0].codes: material 2 is not among the 2"),
        ("/meshes/0", "codes", json!([1, 0, 4]), "meshes[0].codes: surface 4 is not among the 4"),
        ("/meshes/0", "codes", json!([-1, 0, 0]), "meshes[0].codes: [-1, 0, 0] are not indices"),
        ("/meshes/0", "codes", json!("codes.npy"), "meshes[0].codes: there are 2 for 4 triangles"),
        ("/meshes/0", "file", json!("absent.stl"), "absent.stl: "),
        ("/meshes/0", "scale", json!(-1), "meshes[0].scale: -1 is not above 0"),
        ("/meshes/0", "placements", json!("codes.npy"), "meshes[0].placements: "),
        ("/meshes/1", "file", json!("tent.obj"), "meshes[1].file: give either"),
        ("/meshes/1", "triangles", json!([[0, 1, 4]]), "meshes[1].triangles: row 0: vertex 4"),
    ] {
        let mut document = document();
        document.pointer_mut(entry).unwrap()[key] = value;
        let message = read("scene.json", document.to_string().as_bytes()).unwrap_err().to_string();
        assert!(message.contains("scene.json: ") && message.contains(expected), "{message}");
    }
}

/// Python's `Scene.save` of release 0.1.0 wrote it.
#[test]
fn a_scene_of_version_1_still_opens() {
    let scene = Scene::read("tests/data/scene_1.json").unwrap();
    assert_eq!(scene.model().materials()[0].absorption_length.at(450.0), 40_000.0);
    let geometry = navray_optics::PhotonGeometry::from(scene);
    let sensors =
        geometry.upload::<f32>(&navray_device::Device::cpu(1).unwrap()).unwrap().sensors();
    let places: Vec<_> = sensors.iter().map(|sensor| sensor.position).collect();
    assert_eq!(places, [[500.0, 0.0, 0.0], [-500.0, 0.0, 0.0]]);
}
