//! Reading and writing field maps.

mod reference;

use std::fs;

use navray_core::Real;
use navray_core::algebra::{Vector3, cast, norm};
use navray_core::grid::{Binning, Bounds};
use navray_core::units::GEV_PER_TESLA_MM;
use navray_device::Device;
use navray_navigation::field::{Field, FieldMap, MagneticField};

/// Reads these bytes as a file; an error's message leaves out the file's name.
fn read(bytes: impl AsRef<[u8]>) -> Result<FieldMap, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let name = format!("{}: ", file.path().display());
    FieldMap::read(&file).map_err(|error| error.to_string().strip_prefix(&name).unwrap().to_owned())
}

fn written(map: &FieldMap) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    map.write_cvf(&file).unwrap();
    fs::read(&file).unwrap()
}

fn regular(min: f64, max: f64, cells: u32) -> Binning {
    Binning::regular(min, max, cells, Bounds::Closed).unwrap()
}

/// A file put together by hand: 2 x 3 x 2 nodes, whose 36 numbers count up from 0.
fn small_cvf() -> Vec<u8> {
    let (head, foot) = (0xC04F_1EAB_u32, 0xC04F_1E70);
    let matrix = [0.5, 0.0, 0.0, 1.0, 0.0, 0.25, 0.0, 0.0, 0.0, 0.0, 0.125, -1.0].map(f32::to_bits);
    let nodes: Vec<_> = (0..36_u8).map(|number| f32::from(number).to_bits()).collect();
    let parts: [&[u32]; 6] = [
        &[head, 0xAB00_0000, head, 0xAB02_0000],
        &matrix,
        &[head, 0xAB02_0010, 2, 0, 3, 0, 2, 0],
        &[head, 0xAB01_0000, 4, 12, 0],
        &nodes,
        &[foot, 0xCB01_0000, foot, 0xCB02_0010, foot, 0xCB02_0000, foot, 0xCB00_0000],
    ];
    parts.concat().into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_covfie_file_is_read_and_written_back_to_the_byte() {
    let map = read(small_cvf()).unwrap();
    assert_eq!(map.axes(), [regular(-2.0, 0.0, 1), regular(0.0, 8.0, 2), regular(8.0, 16.0, 1)]);
    assert_eq!(map.values()[7], Vector3::new(21.0, 22.0, 23.0) / GEV_PER_TESLA_MM);
    assert_eq!(written(&map), small_cvf());
}

#[test]
fn values_that_need_double_precision_keep_it() {
    let axes = [regular(-64.0, 64.0, 2), regular(0.0, 1.0, 1), regular(-8.0, 8.0, 4)];
    let map = FieldMap::sample_cartesian(axes, |point| point.map(f64::cos)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.cvf.gz");
    map.write_cvf(&path).unwrap();
    let Ok(MagneticField::Map(reread)) = path.to_str().unwrap().parse() else {
        panic!("not a map")
    };
    assert_eq!(reread.axes(), map.axes());
    assert!(reread.values().iter().zip(map.values()).all(|(a, b)| norm(a - b) < 1e-15));
}

#[test]
fn a_map_that_covfie_cannot_hold_is_refused_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let error = read(RZ_TABLE).unwrap().write_cvf(folder.path().join("map.cvf")).unwrap_err();
    assert!(error.cause.starts_with("a covfie file needs regular axes in x, y and z"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_damaged_covfie_file_is_refused_with_the_offset() {
    let whole = small_cvf();
    for length in 4..whole.len() {
        assert!(
            read(&whole[..length])
                .unwrap_err()
                .starts_with(&format!("byte {length}: the file ends"))
        );
    }
    let cases = [
        (
            12,
            0xAB01_0000,
            "byte 8: expected the header of a covfie affine layer (C04F1EAB AB020000), found C04F1EAB AB010000",
        ),
        (
            16,
            (-0.5_f32).to_bits(),
            "byte 16: the affine matrix has -0.5, but needs a positive scale",
        ),
        (
            20,
            1_f32.to_bits(),
            "byte 20: the affine matrix has 1, but needs 0, since the grid's axes must be x, y and z",
        ),
        (80, 1, "byte 80: an axis has 1 nodes, but needs from 2 to 2^28"),
        (72, 1 << 28, "byte 72: a map of 1610612736 nodes is too large; the limit is 1073741824"),
        (104, 2, "byte 104: scalars are 2 bytes wide, but must be 4 or 8"),
        (108, 13, "byte 108: the array has 13 nodes, but the grid has 12"),
        (120, f32::NAN.to_bits(), "byte 120: a node's field is NaN, but must be finite"),
        (
            260,
            0,
            "byte 260: expected the footer of a covfie array layer (C04F1E70 CB010000), found 00000000 CB010000",
        ),
    ];
    for (offset, word, message) in cases {
        let mut damaged = whole.clone();
        damaged[offset..][..4].copy_from_slice(&u32::to_le_bytes(word));
        assert_eq!(read(damaged).unwrap_err(), message);
    }
    let longer = [whole, vec![0]].concat();
    assert_eq!(read(longer).unwrap_err(), "byte 292: the field ends here, but the file goes on");
}

/// The largest difference from covfie's look-ups, in tesla.
fn worst_difference<R: Real>(field: &MagneticField, samples: &str) -> f64 {
    let field = field.upload::<R>(&Device::cpu(1).unwrap()).unwrap();
    let differences = samples.lines().skip(1).map(|line| {
        let row: Vec<f64> = line.split(',').map(|word| word.parse().unwrap()).collect();
        let found = field.view().at(cast(Vector3::from_row_slice(&row[..3])));
        norm(cast(found) - Vector3::from_row_slice(&row[3..]) / GEV_PER_TESLA_MM)
    });
    differences.max_by(f64::total_cmp).unwrap()
}

#[test]
#[ignore = "needs the reference answers in ../shared"]
fn reference_covfies_own_file_and_look_ups_are_reproduced() {
    let path = reference::file("solenoid.cvf");
    let map = FieldMap::read(&path).unwrap();
    assert!(written(&map) == fs::read(&path).unwrap());
    let (field, samples) =
        (map.into(), reference::text(&path.with_file_name("solenoid_samples.csv.gz")));
    let worst =
        [worst_difference::<f32>(&field, &samples), worst_difference::<f64>(&field, &samples)];
    println!("largest differences in f32 and f64: {worst:?} T");
    // covfie's weights are `f32`.
    assert!(worst.iter().all(|&tesla| tesla < 2e-6), "{worst:?}");
}

const RZ_TABLE: &str = "0 -10 0 1\n0 10 0 2\n20 -10 0.5 3\n20 10 -0.5 4\n";

#[test]
fn a_table_means_the_same_however_it_is_laid_out() {
    let values = [[0.0, 0.0, 1.0], [0.0, 0.0, 2.0], [0.5, 0.0, 3.0], [-0.5, 0.0, 4.0]];
    let axes = [regular(0.0, 20.0, 1), regular(-10.0, 10.0, 1)];
    let expected = FieldMap::cylindrical(axes, values.map(Vector3::from).to_vec()).unwrap();
    let tables = [
        RZ_TABLE,
        "\u{feff}# A magnet\r\n\r\n20,10,-0.5,4\r\n-0,10,0,2 # on the axis\r\n2e1, -10, .5, 3\r\n0,-10,0,1",
        "\"Bz\";\"Z\";\"note\";\"B_r\";\"R\";\n1;-10;a;0;0;\n2;10;b;0;0;\n3;-10;c;0.5;20;\n4;10;d;-0.5;20;\n;;;;;\n",
        "% r [cm]\tz(m)\tBr/kG\tBz_T\n0\t-0.01\t0\t1\n0\t0.01\t0\t2\n2\t-0.01\t5\t3\n2\t0.01\t-5\t4\n",
        "## Columns: r (cm), z (cm), Br (T), Bz (T)\n0,-1,0,1\n0,1,0,2\n2,-1,0.5,3\n2,1,-0.5,4\n",
    ];
    for table in tables {
        assert_eq!(read(table).as_ref(), Ok(&expected), "{table}");
    }
    let utf16 = format!("\u{feff}{}", RZ_TABLE.replace('\n', "\r"));
    assert_eq!(
        read(utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        Ok(expected)
    );
}

#[test]
fn a_3d_table_keeps_uneven_axes_and_evens_out_rounded_ones() {
    let (xs, ys) = ([0.0, 33.3333, 66.6667, 100.0], [-5.0, 0.0, 20.0]);
    let nodes = [1.0, 0.0]
        .into_iter()
        .flat_map(|z| ys.into_iter().flat_map(move |y| xs.map(|x| (x, y, z))));
    let map = read(nodes.map(|(x, y, z)| format!("{x} {y} {z} {z} {x} {y}\n")).collect::<String>())
        .unwrap();
    let uneven = Binning::irregular(ys.to_vec(), Bounds::Closed).unwrap();
    assert_eq!(map.axes(), [regular(0.0, 100.0, 3), uneven, regular(0.0, 1.0, 1)]);
    assert_eq!(map.values()[11], Vector3::new(1.0, 33.3333, 20.0));
}

#[test]
fn a_faulty_table_is_refused_with_the_line() {
    let changed = |from, to| RZ_TABLE.replacen(from, to, 1);
    let headed = |header| format!("{header}\n{RZ_TABLE}");
    let cases = [
        (String::new(), "there are no lines of numbers"),
        ("r\0 \0z\0".into(), "this is neither a covfie file nor text"),
        (
            changed(" 1\n", " 1 5\n"),
            "line 1: found 5 columns, but expected 6 (x y z Bx By Bz), 4 (r z Br Bz) or a header",
        ),
        (changed(" 2\n", "\n"), "line 2: found 3 columns, but expected 4"),
        (changed("0.5", "nan"), "line 3: column 3 is 'nan', but must be a number such as -1.5e3"),
        (
            changed("0.5", "0,5").replace(' ', ";"),
            "line 3: column 3 is '0,5', but must be a number such as -1.5e3",
        ),
        (changed("20 10", "0 -10"), "line 4: this node was already given in line 1"),
        (
            changed("0 10 0 2\n", ""),
            "the lines do not fill a grid: none has [r, z] = [0.0, 10.0] mm",
        ),
        (
            changed("20 10 -0.5 4\n", ""),
            "the lines do not fill a grid: none has [r, z] = [20.0, 10.0] mm",
        ),
        ("0 1 0 1\n0 2 0 1".into(), "every line has r = 0, but an axis needs two nodes"),
        (
            headed("r[in] z Br Bz"),
            "line 1: the unit of r is 'in', but must be one of mm, cm, m, um, inch",
        ),
        (headed("r z Br Bz z"), "line 1: the header names z twice"),
        (
            headed("a map of a coil"),
            "line 1: expected numbers, a comment after #, units, or a header that names x y z Bx By Bz or r z Br Bz",
        ),
    ];
    for (table, message) in cases {
        assert_eq!(read(table).unwrap_err(), message);
    }
}

#[test]
fn units_in_a_comment_are_used_or_refused_but_never_ignored() {
    let headed = |header| read(format!("{header}\n{RZ_TABLE}"));
    let in_cm = headed("r[cm] z[cm] Br[kG] Bz[kG]").unwrap();
    assert_eq!(headed("# rho[cm] z[cm] Brho[kG] Bz[kG]").unwrap().values(), in_cm.values());
    // The last node is at r = 20, and has Bz = 4.
    for (header, mm, tesla) in [
        ("% r z mf.Br (mT) mf.Bz (mT)", 1.0, 1e-3),
        ("# lengths [cm]\n# of a coil", 10.0, 1.0),
        ("# lengths [mm], fields (T)", 1.0, 1.0),
        ("# units: mm, Gs", 1.0, 1e-4),
        ("# units mm/kG", 1.0, 0.1),
        ("# length: cm\n# Bfield = gauss", 10.0, 1e-4),
        ("# positions are m, fields are kilo gauss", 1000.0, 0.1),
        ("# Field measured in G. Smith's lab\n# (G) version", 1.0, 1.0),
        ("# a coil of 120 cm and 20 kG", 1.0, 1.0),
    ] {
        let map = headed(header).unwrap();
        assert_eq!(
            (map.axes()[0].span()[1], map.values()[3].z),
            (20.0 * mm, 4.0 * tesla),
            "{header}"
        );
    }
    for header in ["# units: mm, Oe", "# field unit = 1e-4 T", "# units: mm, 0.1 T", "# the kG map"]
    {
        assert!(headed(header).unwrap_err().contains("line 1"), "{header}");
    }
    assert!(read(RZ_TABLE.replace('4', "20000")).unwrap_err().contains("too much for tesla"));
}

#[test]
fn the_clamp_that_acts_puts_around_a_covfie_stack_changes_no_value() {
    let plain = small_cvf();
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let corners = words(&[-2.0, 0.0, 8.0, 0.0, 7.0, 16.0].map(f32::to_bits));
    let (head, foot) = (words(&[0xC04F_1EAB, 0xAB02_0002]), words(&[0xC04F_1E70, 0xCB02_0002]));
    let end = plain.len() - 8;
    let clamped = [&plain[..8], &head, &corners, &plain[8..end], &foot, &plain[end..]].concat();
    assert_eq!(read(clamped).unwrap(), read(plain).unwrap());
}

/// Parses a table with these units and mirrors.
fn with_options(
    table: &str,
    units: Option<&str>,
    mirrors: Option<&str>,
) -> Result<FieldMap, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, table).unwrap();
    let mut options = navray_navigation::field::MapOptions::default();
    options.units = units.map(|text| text.parse().unwrap()).unwrap_or_default();
    options.mirrors = mirrors.map(|text| text.parse().unwrap()).unwrap_or_default();
    match options.read(&file).map_err(|error| error.to_string())? {
        MagneticField::Map(map) => Ok(map),
        other => panic!("{other} is no map"),
    }
}

#[test]
fn units_come_from_a_line_of_their_own_or_from_the_user_and_must_agree() {
    let rows = "0 0 0 20\n0 10 0 10\n5 0 0 20\n5 10 5 10\n";
    let wanted = read("r z br bz\n0 0 0 2\n0 100 0 1\n50 0 0 2\n50 100 0.5 1\n").unwrap();
    for head in [
        "r z br bz\ncm cm kG kG\n",
        "# units: cm, kGauss\nr z br bz\n",
        "r z br bz\n[cm] [cm] [kG] [kG]\n",
        "# Lengths in cm\n# Field in kilogauss\nr z br bz\n",
    ] {
        let table = format!("{head}{rows}");
        assert_eq!(read(&table).as_ref(), Ok(&wanted), "{head}");
        assert_eq!(with_options(&table, Some("cm"), None).as_ref(), Ok(&wanted), "{head}");
        assert!(
            with_options(&table, Some("m"), None)
                .unwrap_err()
                .contains("in cm, but the units given")
        );
    }
    assert_eq!(with_options(rows, Some("cm,kG"), None), Ok(wanted));
}

#[test]
fn a_mirror_completes_a_solenoid_and_a_dipole_with_their_own_symmetries() {
    let solenoid = |p: Vector3<f64>| Vector3::new(p.x * p.z, p.y * p.z, 9.0 - p.z * p.z);
    let dipole = |p: Vector3<f64>| Vector3::new(p.x * p.y, 9.0 - p.z * p.z, -2.0 * p.y * p.z);
    for field in [solenoid, dipole] {
        let sample = |low, cells| {
            FieldMap::sample_cartesian([0; 3].map(|_| regular(low, 2.0, cells)), field)
        };
        let octant = sample(0.0, 2).unwrap().mirrored("x,y,z".parse().unwrap());
        assert_eq!(octant.unwrap(), sample(-2.0, 4).unwrap());
        let twice = sample(-2.0, 4).unwrap().mirrored("z".parse().unwrap()).unwrap_err();
        assert!(twice.to_string().contains("both sides already"));
    }
    let slanted =
        with_options("0 0 1 1\n0 1 1 1\n1 0 1 1\n1 1 1 1\n", None, Some("z")).unwrap_err();
    assert!(slanted.contains("neither crosses"), "{slanted}");
}
