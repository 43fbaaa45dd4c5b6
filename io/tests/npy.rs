//! Arrays as NumPy stores them, and as it does not.

use std::fs;
use std::path::PathBuf;

use navray_io::npy::{self, Writer};
use tempfile::TempDir;

/// A file with these header fields and data, put together by the format's specification.
fn file(folder: &TempDir, descr: &str, fortran: bool, shape: &str, data: &[u8]) -> PathBuf {
    let order = if fortran { "True" } else { "False" };
    let fields = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}");
    let path = folder.path().join("array.npy");
    let header = format!("{fields:<117}\n");
    fs::write(&path, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()).unwrap();
    path
}

#[test]
fn every_scalar_and_byte_order_is_read() {
    let folder = TempDir::new().unwrap();
    let cases: [(&str, &[u8], f64); 9] = [
        ("<f4", &(-1.5f32).to_le_bytes(), -1.5),
        (">f4", &(-1.5f32).to_be_bytes(), -1.5),
        (">f8", &0.1f64.to_be_bytes(), 0.1),
        ("<f2", &0xC100u16.to_le_bytes(), -2.5),
        ("|i1", &[0xFE], -2.0),
        ("|u1", &[0xFE], 254.0),
        ("|b1", &[1], 1.0),
        (">i2", &(-300i16).to_be_bytes(), -300.0),
        ("<u8", &(1u64 << 63).to_le_bytes(), 2f64.powi(63)),
    ];
    for (descr, data, wanted) in cases {
        let path = file(&folder, descr, false, "(1,)", data);
        assert_eq!(npy::read::<f64>(&path).unwrap().values, [wanted], "{descr}");
    }
}

#[test]
fn fortran_order_is_turned_into_c_order() {
    let (folder, stored) = (TempDir::new().unwrap(), Vec::from_iter(0..12));
    let array = npy::read::<u32>(file(&folder, "|u1", true, "(2, 3, 2)", &stored)).unwrap();
    assert_eq!(array.shape, [2, 3, 2]);
    assert_eq!(array.values, [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]);
}

#[test]
fn a_faulty_array_is_refused_with_its_cause() {
    let folder = TempDir::new().unwrap();
    let cases: [(&str, bool, &str, &[u8], &str); 8] = [
        ("|u1", false, "(2, 2)", &[0; 3], "it holds fewer values than the 4 of its shape"),
        ("|u1", true, "(2, 2)", &[0; 3], "it holds fewer values than the 4 of its shape"),
        ("|u1", false, "(2, 2)", &[0; 5], "it holds more values than the 4 of its shape"),
        ("|u1", false, "(4000000000000, 2)", &[0; 2], "it holds fewer values"),
        ("|u1", false, "(4,)", &[0; 4], "shape: found (4,); expected (N, 2)"),
        ("<c8", false, "(1, 2)", &[0; 16], "dtype: found '<c8'; expected integers or floats"),
        ("|i1", false, "(1, 2)", &[1, 0xFF], "value 1: -1 is not a u32"),
        ("<f2", false, "(1, 2)", &[0, 0x38, 0, 0], "value 0: 0.5 is not a u32"),
    ];
    for (descr, fortran, shape, data, cause) in cases {
        let path = file(&folder, descr, fortran, shape, data);
        let error = npy::read_rows::<u32, 2>(&path, &[2]).unwrap_err().to_string();
        assert!(error.contains(&format!("array.npy: {cause}")), "{error}");
    }
}

#[test]
fn a_header_cannot_claim_memory_or_nest_without_end() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("array.npy");
    let refusal = |bytes: &[&[u8]]| {
        fs::write(&path, bytes.concat()).unwrap();
        npy::read::<f32>(&path).unwrap_err().to_string()
    };
    assert!(refusal(&[b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}"]).contains("longer than"));
    assert!(refusal(&[b"\x93NUMPY\x01\x00\x00\xf0", &[b'('; 0xf000]]).contains("longer than"));
    assert!(refusal(&[b"\x93NUMPY\x01\x00\x00\x01", &[b'('; 0x100]]).contains("brackets"));
}

#[test]
fn photons_whose_integers_may_be_bits_are_refused() {
    let folder = TempDir::new().unwrap();
    let open = |descr, data| {
        npy::Reader::open(file(&folder, descr, false, "(1, 4, 4)", data))?.photon_rows()
    };
    assert!(open("<i8", &[0; 128]).is_ok());
    assert!(open("<u4", &[0; 64]).is_err_and(|error| error.to_string().contains("view('f4')")));
}

#[test]
fn a_written_array_has_the_bytes_of_the_specification() {
    let folder = TempDir::new().unwrap();
    let wanted = fs::read(file(&folder, "<u2", false, "(2, 1)", &[1, 0, 2, 1])).unwrap();
    for (name, rows) in [("known.npy", Some(2)), ("counted.npy.gz", None)] {
        let path = folder.path().join(name);
        let mut writer = Writer::<u16>::create(&path, rows, &[1]).unwrap();
        [1u16, 258].into_iter().for_each(|value| writer.append(&[value]).unwrap());
        assert!(!path.exists());
        writer.finish().unwrap();
        assert_eq!(navray_io::files::read(&path).unwrap(), wanted);
    }
    let short = folder.path().join("short.npy");
    assert!(npy::write(&short, &[3], &[1.0f32]).is_err() && !short.exists());
}
