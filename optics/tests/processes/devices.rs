//! Every device and all sizes of the actor give the same bits.

use navray_core::algebra::cast;
use navray_core::bytemuck::{bytes_of, cast_slice};
use navray_core::{Real, View};
use navray_device::Device;
use navray_optics::model::{
    Emitter, Facets, Film, Finish, Layer, Material, Mie, OpticalModel, Reflectivity, Response,
    ScintillationComponent, Spectrum, Surface,
};
use navray_optics::process::alone::{Alone, Draw, Intersection, Process, Table};
use navray_optics::process::{FirstScatter, Polarised};
use navray_optics::{Boundary, Flag, NONE, OpticalProcesses, Photon, Rules, Weighting};

use crate::bulk::shifter;
use crate::coatings::{dichroic, photomultiplier};
use crate::finishes::finish;
use crate::measured;
use crate::support::*;

fn common_materials() -> Vec<Material> {
    let mut water = Material::new("water", flat(1.33));
    (water.absorption_length, water.scattering_length) = (flat(900.0), flat(300.0));
    vec![water, Material::new("glass", flat(1.5))]
}

fn common_surfaces() -> Vec<Surface> {
    let responses: [Response; 5] = [
        chances([0.1, 0.1, 0.2, 0.2]).into(),
        chances([0.1, 0.1, 0.4, 0.4]).into(),
        finish(Layer::Dielectric, Facets::Flat, None, 0.9).into(),
        finish(Layer::Opaque, Facets::Flat, None, 0.9).into(),
        finish(Layer::Opaque, Facets::Flat, Some([0.0; 3]), 0.9).into(),
    ];
    responses.map(|response| Surface::new("common", response)).into()
}

/// One of everything, with the multi-film table first.
fn zoo(rules: Rules) -> OpticalModel {
    let mut materials = common_materials();
    let dye = &mut materials[1];
    dye.absorption_length = flat(400.0);
    dye.mie = Some(Mie { length: flat(300.0), forward: 0.9, backward: 0.3, forward_share: 0.7 });
    dye.shifters = vec![shifter(400.0, 0.9), shifter(900.0, 1.2)];
    dye.components = vec![Emitter::new(flat(800.0), flat(0.5), Spectrum::line(430.0)); 2];
    let spectrum = dye.shifters[0].spectrum.clone();
    dye.scintillation.components =
        vec![ScintillationComponent { share: 1.0, decay_time: 1.0, spectrum }];

    let lobes = Some([0.2, 0.5, 0.1]);
    let mut metal = finish(Layer::Opaque, Facets::SigmaAlpha(0.3), lobes, 1.0);
    metal.reflectivity = Reflectivity::Complex { real: flat(0.6), imaginary: flat(4.0) };
    let mut bumpy = Finish::default();
    bumpy.roughness = 3e-5;
    let mut shifting = chances([0.0, 0.5, 0.0, 0.0]);
    (shifting.reemit, shifting.spectrum) = (flat(0.9), Some(Spectrum::line(440.0)));
    let painted = Layer::BackPainted { gap_index: flat(1.0), matt: true };
    let coated = Layer::Coated { index: flat(1.2), thickness: 90.0, frustrated: true };
    let rare: [Response; 10] = [
        finish(Layer::Dielectric, Facets::Polish(0.5), None, 0.9).into(),
        finish(painted, Facets::SigmaAlpha(0.2), lobes, 0.9).into(),
        metal.into(),
        bumpy.into(),
        shifting.into(),
        Film::new(flat(2.7), flat(0.5), 20.0).into(),
        dichroic().into(),
        finish(coated, Facets::SigmaAlpha(0.2), None, 1.0).into(),
        measured::lut().into(),
        measured::davis().into(),
    ];
    let rare = rare.map(|response| Surface::new("rare", response)).into();
    let surfaces = [photomultiplier().surfaces().to_vec(), common_surfaces(), rare].concat();
    OpticalModel::new(rules, materials, surfaces).unwrap()
}

/// The bytes from every kernel.
fn all_results<R: Real>(device: &Device, model: &OpticalModel, weighting: Weighting) -> Vec<u8> {
    const PHOTONS: u32 = 2000;
    let tables = model.upload::<R>(device).unwrap();
    let (alone, mut bytes) = (Alone::new(&tables, 1).weighted(weighting), Vec::new());
    let (normal, direction, half) = (cast(normal()), cast(incident(1.0, 0.0).direction), R::HALF);
    for draw in [
        Draw::Sequences { blocks: 4 },
        Draw::Gaussian { mean: half, sigma: half },
        Draw::Scintillation { material: 1, component: 0 },
        Draw::Isotropic,
        Draw::Lambertian(normal),
        Draw::FacetOfSigmaAlpha { normal, direction, sigma_alpha: half },
        Draw::FacetOfPolish { normal, direction, polish: half },
    ] {
        bytes.extend(cast_slice(&alone.draw(draw, PHOTONS).unwrap()));
    }
    let places: Vec<_> =
        (-99..99).map(|i| [450.0 + f64::from(i), 0.01 * f64::from(i)].map(R::of)).collect();
    for table in [Table::Material(0), Table::Multifilm(0)] {
        bytes.extend(cast_slice(&alone.look_up(table, &places).unwrap()));
    }

    let born = (0..PHOTONS).map(|item| photon::<R>(incident(0.4, 0.2), 380.0, item).store());
    let mut photons = device.upload(&born.collect::<Vec<_>>()).unwrap();
    let surfaces = model.surfaces().len() as u32;
    let course = |count| -> Vec<_> {
        let bare = Intersection::new(R::of(50.0), normal, [0, 1]);
        (0..count).map(|i| bare.with_surface(i % surfaces)).collect()
    };
    let one_each = course(PHOTONS);
    alone.apply(Process::Hemisphere(Polarised::X), photons.view_mut(), &one_each).unwrap();
    bytes.extend(cast_slice(&alone.states(photons.view(), &one_each).unwrap()));
    alone.apply(Process::Propagate { steps: 4 }, photons.view_mut(), &course(4 * PHOTONS)).unwrap();
    for process in [
        Process::Rayleigh,
        Process::Mie(0.8),
        Process::DiffuseReflection,
        Process::SpecularReflection,
        Process::ToBoundary,
        Process::AtBoundary,
    ] {
        alone.apply(process, photons.view_mut(), &one_each).unwrap();
    }
    let photons = photons.to_vec().unwrap();
    for Photon { direction, polarisation, time, weight, .. } in photons.iter().map(|p| p.restore(1))
    {
        let sum = (direction + polarisation).iter().fold(time, |sum, &part| sum + part.to_f64());
        assert!(sum.is_finite() && weight.is_finite());
    }
    bytes.extend(cast_slice(&photons));
    bytes
}

#[test]
fn every_device_gives_the_same_bytes() {
    let (one_thread, devices) = (Device::cpu(1).unwrap(), Device::all_for_test());
    let forced = Weighting::UNBIASED.with_first_scatter(FirstScatter::Forced);
    for (rules, weighting) in
        Rules::ALL.into_iter().zip([Weighting::PLAIN, forced, Weighting::UNBIASED])
    {
        let model = zoo(rules);
        let on = |device| {
            (
                all_results::<f32>(device, &model, weighting),
                all_results::<f64>(device, &model, weighting),
            )
        };
        let expected = on(&one_thread);
        assert!(devices.iter().all(|device| on(device) == expected), "{rules}");
    }
}

fn wander<const RARE: bool, const ROUGH: bool>(
    processes: OpticalProcesses<'_, f32, RARE, ROUGH>,
    item: u32,
) -> Photon<f32> {
    let mut photon = photon::<f32>(incident(0.4, 0.2), WAVELENGTH, item);
    while photon.is_alive() {
        let step = item + photon.interactions();
        let facing =
            cast(normal()) * navray_core::algebra::dot(photon.direction, cast(normal())).signum();
        let mut boundary = Boundary::between(step % 2, 1 - step % 2, facing);
        boundary.surface = [0, 1, 2, 3, 4, NONE, NONE][step as usize % 7];
        if processes.to_boundary(&mut photon, step % 2, 100.0) {
            let [a, b, c, _] = photon.random.uniform_four();
            processes.at_boundary(&mut photon, &boundary, [a, b, c]);
        }
    }
    photon
}

#[test]
fn the_small_actor_gives_the_bits_of_the_large_one() {
    for rules in Rules::ALL {
        let model = OpticalModel::new(rules, common_materials(), common_surfaces()).unwrap();
        let tables = upload::<f32>(&model);
        assert!(!tables.has_rare());
        for item in 0..3000 {
            let small = wander::<false, false>(
                OpticalProcesses::new(tables.view(), Weighting::PLAIN),
                item,
            );
            let large =
                wander::<true, true>(OpticalProcesses::new(tables.view(), Weighting::PLAIN), item);
            assert_eq!(bytes_of(&small.store()), bytes_of(&large.store()));
        }
    }
}

#[test]
fn the_actor_for_shifters_and_rough_surfaces_gives_the_bits_of_the_large_one() {
    let zoo = zoo(Rules::Geant4);
    // The first four that are not common have facets, back paint, a complex index and bumps.
    let rough = zoo.surfaces().iter().filter(|surface| surface.name == "rare").take(4);
    let surfaces = rough.cloned().chain(common_surfaces()).collect();
    let tables =
        upload::<f32>(&OpticalModel::new(Rules::Geant4, zoo.materials().into(), surfaces).unwrap());
    let mut flags = 0;
    for item in 0..3000 {
        let middling =
            wander::<false, true>(OpticalProcesses::new(tables.view(), Weighting::PLAIN), item);
        let large =
            wander::<true, true>(OpticalProcesses::new(tables.view(), Weighting::PLAIN), item);
        assert_eq!(bytes_of(&middling.store()), bytes_of(&large.store()));
        flags |= large.flags();
    }
    assert!([Flag::Reemitted, Flag::DiffuseReflection].iter().all(|flag| flags & flag.bit() != 0));
}

#[test]
fn each_rare_model_asks_for_the_large_actor() {
    let (zoo, common) = (zoo(Rules::Geant4), common_materials());
    let has_rare = |materials: &[Material], surfaces: &[Surface]| {
        let model = OpticalModel::new(Rules::Geant4, materials.into(), surfaces.into()).unwrap();
        upload::<f32>(&model).has_rare()
    };
    for surface in zoo.surfaces() {
        assert_eq!(has_rare(&common, std::slice::from_ref(surface)), surface.name != "common");
    }
    let (dye, mut each) = (zoo.materials()[1].clone(), [(); 3].map(|()| common[0].clone()));
    (each[0].mie, each[1].shifters, each[2].components) = (dye.mie, dye.shifters, dye.components);
    assert!(each.into_iter().all(|material| has_rare(&[material], &[])));
}

#[test]
fn faulty_arguments_are_errors() {
    let tables = upload::<f64>(&pair(Rules::Geant4, [1.0, 1.5], None));
    let photons = [photon(incident(0.0, 0.0), WAVELENGTH, 0).store(); 3];
    let fault = |intersections: &[_]| {
        Alone::new(&tables, 0).states(View::new(&photons), intersections).unwrap_err().to_string()
    };
    let pane = |normal, sides| Intersection::new(1.0, normal, sides);
    let good = pane(normal(), [0, 1]);
    assert_eq!(fault(&[good; 2]), "2 intersections for 3 photons: give 1 for all, or 1 for each");
    assert_eq!(fault(&[pane(normal(), [2, 0])]), "there is no material 2: the model has 2");
    assert_eq!(fault(&[good.with_surface(0)]), "there is no surface 0: the model has 0");
    assert!(fault(&[pane(normal() * 2.0, [0, 1])]).contains("unit normal"));
}
