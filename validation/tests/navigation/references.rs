//! The truth scan against detray's, and the files of both.

use std::path::{Path, PathBuf};

use navray_core::algebra::norm;
use navray_geometry::builtin::ToyDetector;
use navray_io::table::Table;
use navray_navigation::files::TrackReader;
use navray_validation::{Scanner, TrueTrack, TruthReader, TruthWriter, Validator};

use crate::{NO_FIELD, SOLENOID, cpu, in_field, sample};

const ASKEW: [f64; 3] = [1.0, 0.5, 2.0];
const CASES: [(&str, [f64; 3]); 15] = [
    ("toy3", SOLENOID),
    ("toy7", SOLENOID),
    ("wire", SOLENOID),
    ("straw", SOLENOID),
    ("odd_csv", SOLENOID),
    ("tel_x", SOLENOID),
    ("tel_legacy_0_83", SOLENOID),
    ("tel_annulus", ASKEW),
    ("tel_annulus_shift", ASKEW),
    ("tel_cell", ASKEW),
    ("tel_cylinder", ASKEW),
    ("tel_rectangle", ASKEW),
    ("tel_ring", ASKEW),
    ("tel_straw", ASKEW),
    ("tel_trapezoid", ASKEW),
];

/// The folder of detray's answers, which are kept outside the repository.
fn answers() -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference/tracks");
    assert!(folder.is_dir(), "there is no {}", folder.display());
    folder
}

fn columns<const N: usize>(path: &Path, names: [&str; N]) -> Vec<[f64; N]> {
    let (mut table, mut rows) = (Table::open(path, &names).unwrap(), Vec::new());
    let columns = table.columns(names).unwrap();
    while let Some(row) = table.next_row().unwrap() {
        rows.push(columns.map(|column| row.number(column).unwrap()));
    }
    rows
}

fn read(prefix: &Path, scanner: &Scanner) -> Vec<TrueTrack> {
    TruthReader::open(prefix).unwrap().read(scanner, usize::MAX).unwrap()
}

/// Portals at one place come in either order, so the crossings are compared surface by surface.
fn assert_alike(ours: &TrueTrack, theirs: &TrueTrack, tolerance: f64, case: &str) {
    let [ours, theirs] = [ours, theirs].map(|track| {
        let mut crossings = track.crossings.clone();
        crossings.sort_by_key(|crossing| crossing.surface);
        crossings
    });
    let names = |crossings: &[navray_validation::TrueCrossing]| {
        Vec::from_iter(crossings.iter().map(|at| (at.surface, at.passage, at.neighbour)))
    };
    assert_eq!(names(&ours), names(&theirs), "{case}");
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert!(
            norm(ours.position - theirs.position) * ours.steepness < tolerance,
            "{case}: {ours:?} {theirs:?}"
        );
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_the_scans_reproduce_detrays() {
    let answers = answers();
    for (name, field) in CASES {
        let detector = navray_geometry::open(answers.join("detectors").join(name)).unwrap();
        // detray's helices stop up to 1 µm from a surface.
        for (kind, field, tolerance) in [("ray", NO_FIELD, 1e-8), ("helix", field, 1.1e-3)] {
            let scanner = Scanner::new(&cpu(), &detector, in_field(field)).unwrap();
            let theirs = read(&answers.join(name).join(format!("{kind}_truth")), &scanner);
            let ours =
                scanner.scan(&Vec::from_iter(theirs.iter().map(|track| track.start))).unwrap();
            let sound = columns(
                &answers.join(name).join(format!("{kind}_summary.csv.gz")),
                ["truth_consistent", "missed_portal"],
            );
            assert_eq!(ours.len(), sound.len());
            // Newton's method gives detray a false portal now and then, which its navigator misses.
            for (index, _) in sound.iter().enumerate().filter(|(_, sound)| **sound == [1.0, 0.0]) {
                assert_alike(
                    &ours[index],
                    &theirs[index],
                    tolerance,
                    &format!("{name} {kind} {index}"),
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_written_rows_are_detrays() {
    let answers = answers();
    let folder = tempfile::tempdir().unwrap();
    for name in ["toy3", "wire", "tel_annulus", "tel_cylinder"] {
        let detector = navray_geometry::open(answers.join("detectors").join(name)).unwrap();
        let scanner = Scanner::new(&cpu(), &detector, in_field(NO_FIELD)).unwrap();
        let starts = TrackReader::open(answers.join(name).join("ray_tracks.csv.gz"))
            .unwrap()
            .read::<f64>(1000);
        let mut writer = TruthWriter::create(folder.path().join(name)).unwrap();
        writer.append(&scanner, &scanner.scan(&starts.unwrap().starts).unwrap()).unwrap();
        writer.finish().unwrap();

        let rows = |path: PathBuf| {
            let mut rows = columns(
                &path,
                ["type", "track_id", "status", "volume_link", "loc_0", "loc_1", "path"],
            );
            rows.retain(|row| row[0] != 0.0);
            rows
        };
        let ours = rows(folder.path().join(format!("{name}_intersections.csv")));
        let theirs = rows(answers.join(name).join("ray_truth_intersections.csv.gz"));
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.iter().zip(theirs) {
            assert!(
                (0..7).all(|i| (ours[i] - theirs[i]).abs() < 1e-8),
                "{name}: {ours:?} {theirs:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_the_material_is_detrays() {
    let answers = answers();
    for name in CASES.map(|(name, _)| name).into_iter().chain(["toy3_maps"]) {
        let detector = navray_geometry::open(answers.join("detectors").join(name)).unwrap();
        let starts = TrackReader::open(answers.join(name).join("material_tracks.csv.gz"))
            .unwrap()
            .read(1000);
        let validator = Validator::<f64>::new(&cpu(), &detector, in_field(NO_FIELD)).unwrap();
        let report = validator.material(&starts.unwrap().starts).unwrap();
        let theirs =
            columns(&answers.join(name).join("material_scan.csv.gz"), ["sX0", "tX0", "sL0", "tL0"]);
        assert!(report.passed() && report.rows.len() == theirs.len(), "{name}");
        // With maps, detray's scan takes either portal at a boundary.
        let tolerance = if name.ends_with("maps") { 1e-3 } else { 1e-7 };
        for (row, theirs) in report.rows.iter().zip(theirs) {
            let ours = [
                row.scan.path_in_x0,
                row.scan.thickness_in_x0,
                row.scan.path_in_l0,
                row.scan.thickness_in_l0,
            ];
            assert!(
                (0..4).all(|i| (ours[i] - theirs[i]).abs() <= tolerance * theirs[i]),
                "{name}: {ours:?} {theirs:?}"
            );
        }
    }
}

#[test]
fn files_read_back_and_refuse_what_does_not_fit() {
    let (toy, folder) = (ToyDetector::default().build().unwrap(), tempfile::tempdir().unwrap());
    let (scanner, prefix) =
        (Scanner::new(&cpu(), &toy, in_field(SOLENOID)).unwrap(), folder.path().join("helix"));
    let (tracks, mut writer) =
        (scanner.scan(&sample(30, &[0.5], 3.0)).unwrap(), TruthWriter::create(&prefix).unwrap());
    writer.append(&scanner, &tracks).unwrap();
    writer.finish().unwrap();
    let mut reader = TruthReader::open(&prefix).unwrap();
    assert!(
        [reader.read(&scanner, 7).unwrap(), reader.read(&scanner, 99).unwrap()].concat() == tracks
    );

    let error = |scanner: &Scanner| {
        TruthReader::open(&prefix).unwrap().read(scanner, 99).unwrap_err().to_string()
    };
    let message = error(&Scanner::new(&cpu(), &toy, in_field(NO_FIELD)).unwrap());
    assert!(
        message.contains("helix_track_params.csv: line 3") && message.contains("give the field"),
        "{message}"
    );
    let message = error(&Scanner::new(&cpu(), &crate::hall([]), in_field(SOLENOID)).unwrap());
    assert!(message.contains("the detector has no surface"), "{message}");
    std::fs::write(folder.path().join("helix_track_params.csv"), "track_id,x,y,z,t,px,py,pz,q\n")
        .unwrap();
    assert!(error(&scanner).contains("the other file of the pair ends before this row"));
}
