//! Opticks's rules on published detectors, against Geant4 11.4.2 on copies whose sensors reflect
//! nothing. There the two sets of rules coincide.

use std::collections::BTreeMap;
use std::path::Path;

use navray_device::Device;
use navray_optics::{Beam, Flag, PhotonGeometry, Rules, Settings, Setup, Simulation, Source};
use serde_json::Value;

fn compare(case: &str, geometry: &str, count: u64) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/optics");
    assert!(folder.is_dir(), "there is no {}", folder.display());
    let text = std::fs::read_to_string(folder.join(case)).unwrap();
    let case: Value = serde_json::from_str(&text).unwrap();
    let number = |value: &Value| value.as_f64().unwrap_or(0.0);
    let (source, mut beam) = (&case["source"], Beam::default());
    beam.position = [0, 1, 2].map(|k| number(&source["pos"][k])).into();
    beam.axis = [0, 1, 2].map(|k| number(&source["axis"][k])).into();
    beam.wavelengths = [0, 1].map(|k| number(&source["wavelength_nm"][k]));
    (beam.radius, beam.least_cos) = (number(&source["radius"]), number(&source["cos_min"]));

    let geometry = PhotonGeometry::open(folder.join("geometry").join(geometry)).unwrap();
    let setup = Setup::<f32>::new(&Device::cpu(1).unwrap(), &geometry, Rules::Opticks).unwrap();
    let mut settings = Settings::default();
    settings.transport.max_interactions = number(&case["max_interactions"]) as u32;
    settings.histories = true;
    let results = Simulation::new(&setup, settings).run(Source::beam(beam, count)).unwrap();

    let (ours, theirs) = (count as f64, number(&case["photons"]));
    let same_share = |name: &str, found: u64, expected: f64| {
        let pooled = (found as f64 + expected) / (ours + theirs);
        let error = (pooled * (1.0 - pooled) * (1.0 / ours + 1.0 / theirs)).sqrt();
        let (found, expected) = (found as f64 / ours, expected / theirs);
        assert!((found - expected).abs() <= 4.5 * error, "{name}: {found} for {expected}");
    };
    for fate in
        [Flag::BulkAbsorbed, Flag::Detected, Flag::SurfaceAbsorbed, Flag::Missed, Flag::Aborted]
    {
        same_share(
            fate.name(),
            results.totals.tally.fate(fate),
            number(&case["fates"][fate.name()]),
        );
    }
    let mut histories = BTreeMap::new();
    for history in &results.histories {
        let names: Vec<_> = history.flags().map(Flag::name).collect();
        *histories.entry(names.join(" ")).or_insert(0) += 1;
    }
    let common =
        case["histories"].as_object().unwrap().iter().filter(|(history, photons)| {
            number(photons) > 0.002 * theirs && !history.ends_with("..")
        });
    for (history, photons) in common {
        // A history has no room for MI.
        let found = histories.get(history.trim_end_matches(" MI"));
        same_share(history, found.copied().unwrap_or(0), number(photons));
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_ring_imaging_detector_with_mirrors() {
    compare("pfrich_r0.json", "pfrich_min_FINAL.gdml", 100_000);
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_ball_of_wavelength_shifter() {
    compare("wls_test_r0.json", "wls_test.gdml", 100_000);
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_liquid_argon_with_two_shifting_layers() {
    compare("dune_mock_wls_r0.json", "dune_mock_wls_detector_box_r0.gdml", 20_000);
}
