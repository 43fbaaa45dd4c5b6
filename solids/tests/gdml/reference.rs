//! Third-party files, which the repository may not hold.

use std::path::{Path, PathBuf};

use navray_solids::gdml;

fn gdml_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            gdml_files(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "gdml") {
            found.push(path);
        }
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_files_load_unless_geant4_refuses_them() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/optics");
    assert!(folder.is_dir(), "there is no {}", folder.display());
    let faulty = [
        ("PhotoSensor.gdml", "100**m"),
        ("wls.gdml", "</gdml_simple_extension/>"),
        ("planes.gdml", "g/cc"),
    ];
    let mut files = Vec::new();
    gdml_files(&folder, &mut files);
    assert!(!files.is_empty());
    let mut failures = Vec::new();
    for path in files {
        let cause = faulty.iter().find(|(end, _)| path.to_string_lossy().ends_with(end));
        match (gdml::read(&path), cause) {
            (Ok(world), None) => println!("{}: {:#?}", world.name, world.warnings),
            (Err(error), Some((_, cause))) if error.cause.contains(cause) => println!("{error}"),
            (Err(error), _) => failures.push(error.to_string()),
            (Ok(world), Some(_)) => failures.push(format!("{} was accepted", world.name)),
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
