//! The built-in detectors, against the files that detray 0.111.0 wrote of its own.

use navray_core::algebra::Vector3;
use navray_geometry::builtin::{BarrelLayer, Telescope, ToyDetector, WireChamber, WireShape};
use navray_geometry::shape::{Cylinder, Rectangle, Straw};
use navray_geometry::{Detector, Enclosure, GeometryError, Transform, detray, open};

fn numbers(transform: &Transform) -> Vec<f64> {
    [transform.origin, transform.x_axis, transform.y_axis, transform.z_axis]
        .iter()
        .flatten()
        .copied()
        .collect()
}

fn assert_close(ours: &[f64], theirs: &[f64], place: &str) {
    let close =
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(close, "{place}: {ours:?} for {theirs:?}");
}

fn assert_same_layout(ours: &Detector, theirs: &Detector) {
    assert_eq!((ours.name(), ours.surface_count()), (theirs.name(), theirs.surface_count()));
    for (ours, theirs) in ours.volumes().iter().zip(theirs.volumes()) {
        assert_eq!((&ours.name, ours.stored_form), (&theirs.name, theirs.stored_form));
        assert_close(&numbers(&ours.transform), &numbers(&theirs.transform), &ours.name);
    }
    for (index, ((volume, a), (their_volume, b))) in
        ours.surfaces().zip(theirs.surfaces()).enumerate()
    {
        let place = format!("{}, surface {index}", ours.name());
        assert_eq!(
            (volume, a.kind, a.masks.len()),
            (their_volume, b.kind, b.masks.len()),
            "{place}"
        );
        assert_eq!(a.material, b.material, "{place}");
        assert_close(&numbers(&a.transform), &numbers(&b.transform), &place);
        for (a, b) in a.masks.iter().zip(&b.masks) {
            assert_eq!((a.shape.name(), a.neighbour), (b.shape.name(), b.neighbour), "{place}");
            assert_close(a.shape.parameters(), b.shape.parameters(), &place);
        }
    }
}

fn changed<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut parameters = T::default();
    change(&mut parameters);
    parameters
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_layouts_equal_those_of_detrays_files() {
    let folders = super::reference_detectors();
    let straws = changed(|c: &mut WireChamber| {
        (c.shape, c.layers, c.half_z) = (WireShape::Straw, 4, 1000.0)
    });
    let along_x = changed(|t: &mut Telescope| {
        (t.shape, t.axis, t.thickness) =
            (Rectangle { half_x: 60.0, half_y: 40.0 }.into(), Vector3::x(), 0.3);
    });
    let wires = changed(|t: &mut Telescope| {
        (t.shape, t.thickness) = (Straw { radius: 10.0, half_z: 30.0 }.into(), 2.0)
    });
    let cylinders = changed(|t: &mut Telescope| {
        t.shape = Cylinder { radius: 15.0, min_z: -20.0, max_z: 20.0 }.into()
    });
    for (folder, ours) in [
        ("toy3", open("toy").unwrap()),
        ("toy7", open("toy7").unwrap()),
        ("wire", open("wire-chamber").unwrap()),
        ("tel_rectangle", open("telescope").unwrap()),
        ("straw", straws.build().unwrap()),
        ("tel_x", along_x.build().unwrap()),
        ("tel_straw", wires.build().unwrap()),
        ("tel_cylinder", cylinders.build().unwrap()),
    ] {
        assert_same_layout(&ours, &detray::read(folders.join(folder)).unwrap());
    }
}

/// The figures are from detray 0.111.0.
#[test]
fn sizes_equal_detrays() {
    for (name, volumes, surfaces) in
        [("toy", 22, 3230), ("wire-chamber", 11, 1933), ("telescope", 1, 16)]
    {
        let detector = open(name).unwrap();
        assert_eq!((detector.volumes().len(), detector.surface_count()), (volumes, surfaces));
    }
    let Enclosure::Tube { radii, .. } = open("toy7").unwrap().enclosures()[15] else {
        panic!("not a tube")
    };
    assert_close(&radii, &[25.04929204270124, 38.95070795729876], "the first barrel layer");
}

#[test]
fn a_toy_with_any_layers_opens_only_at_the_worlds_faces() {
    for (barrel_layers, endcap_layers) in [(0, 0), (1, 0), (0, 2), (3, 5)] {
        let mut toy = ToyDetector::default();
        toy.barrel_layers = [45.0, 90.0, 150.0]
            .map(|radius| BarrelLayer { radius, phi_modules: 5, z_modules: 3 })
            .into();
        toy.barrel_layers.truncate(barrel_layers);
        toy.endcap_layers = endcap_layers;
        let detector = toy.build().unwrap();
        let Enclosure::Tube { z: [_, end], .. } = detector.enclosures()[0] else {
            panic!("not a tube")
        };
        for (_, portal) in detector.volumes().iter().flat_map(|volume| volume.portals()) {
            for mask in &portal.masks {
                let outermost =
                    mask.shape.radius() == Some(180.0) || portal.transform.origin.z.abs() == end;
                assert_eq!(mask.neighbour.is_none(), outermost, "{portal:?}");
            }
        }
    }
}

#[test]
fn impossible_parameters_are_named() {
    let refusal = |outcome: Result<Detector, GeometryError>| outcome.unwrap_err().to_string();
    for (error, wanted) in [
        (
            refusal(changed(|t: &mut ToyDetector| t.endcap_layers = 8).build()),
            "endcap_layers exceeds",
        ),
        (
            refusal(changed(|t: &mut ToyDetector| t.barrel_layers[1].radius = 40.0).build()),
            "barrel layers must rise",
        ),
        (
            refusal(changed(|t: &mut ToyDetector| t.barrel_half_z = 400.0).build()),
            "within barrel_half_z",
        ),
        (
            refusal(changed(|t: &mut ToyDetector| t.endcap_positions[1] = 610.0).build()),
            "endcap_positions must rise",
        ),
        (
            refusal(changed(|t: &mut ToyDetector| t.radii[0] = 30.0).build()),
            "endcap rings must lie within",
        ),
        (
            refusal(changed(|c: &mut WireChamber| c.half_width = 1e-9).build()),
            "ten million modules",
        ),
        (refusal(changed(|c: &mut WireChamber| c.half_z = f64::NAN).build()), "must be positive"),
        (
            refusal(changed(|t: &mut Telescope| t.axis = Vector3::zeros()).build()),
            "the axis must be",
        ),
        (
            open("toi").unwrap_err().to_string(),
            "toi: there is no such folder or file, and the built-in detectors are toy,",
        ),
    ] {
        assert!(error.contains(wanted), "{error}");
    }
}
