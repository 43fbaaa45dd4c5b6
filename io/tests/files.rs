//! Reading through gzip, and outputs that appear whole or not at all.

use std::fs;
use std::path::Path;

use navray_io::files::{self, FileError, Output};

fn write(path: &Path, bytes: &[u8]) {
    let mut output = Output::create(path).unwrap();
    output.append(bytes).unwrap();
    output.finish().unwrap();
}

#[test]
fn gzip_is_written_by_name_and_read_by_content() {
    let folder = tempfile::tempdir().unwrap();
    let [plain, packed] = ["a.csv", "a.csv.gz"].map(|name| folder.path().join(name));
    for text in [&b""[..], b"\x1f", b"x,y\n"] {
        write(&plain, text);
        write(&packed, text);
        assert_eq!(fs::read(&plain).unwrap(), text);
        assert_eq!([&plain, &packed].map(|path| files::read(path).unwrap()), [text; 2]);
    }
    let member = fs::read(&packed).unwrap();
    assert!(member.starts_with(&[0x1f, 0x8b]));
    fs::write(&plain, member.repeat(2)).unwrap();
    assert_eq!(files::read(&plain).unwrap(), b"x,y\nx,y\n");
}

#[test]
fn a_cut_gzip_file_is_never_read_as_a_shorter_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gz");
    write(&path, b"a line of text\n");
    let whole = fs::read(&path).unwrap();
    for len in 2..whole.len() {
        fs::write(&path, &whole[..len]).unwrap();
        assert_eq!(files::read(&path).unwrap_err().file, path);
    }
}

#[test]
fn an_unfinished_output_spares_the_older_file_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hits.csv");
    write(&path, b"old");
    Output::create(&path).unwrap().append(&[b'x'; 100_000]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn an_output_goes_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["target", "link"].map(|name| folder.path().join(name));
    write(&target, b"old");
    std::os::unix::fs::symlink(&target, &link).unwrap();
    write(&link, b"new");
    assert!(link.is_symlink() && fs::read(&target).unwrap() == b"new");
}

#[test]
fn errors_name_the_file_the_place_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    for path in [&folder.path().join("absent/a.csv"), folder.path()] {
        assert_eq!(files::read(path).unwrap_err().file, path);
        assert_eq!(Output::create(path).unwrap_err().file, path);
    }
    assert_eq!(FileError::new("a.csv", "it is empty").to_string(), "a.csv: it is empty");
    assert_eq!(FileError::at("a.csv", "line 3", "no x").to_string(), "a.csv: line 3: no x");
}

#[test]
fn a_file_past_its_limit_is_refused_whether_packed_or_not() {
    let folder = tempfile::tempdir().unwrap();
    // The second is long enough to be measured before it is unpacked.
    for len in [1 << 20, 65 << 20] {
        let bytes = vec![7; len];
        for path in ["a", "a.gz"].map(|name| folder.path().join(name)) {
            write(&path, &bytes);
            assert!(files::read_within(&path, len as u64).unwrap() == bytes);
            let refusal = files::read_within(&path, len as u64 - (1 << 19)).unwrap_err();
            assert!(refusal.cause.contains(&format!("more than {}.5 MiB", (len >> 20) - 1)));
        }
    }
}

#[cfg(unix)]
#[test]
fn an_output_keeps_the_permissions_of_the_file_it_replaces() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hits.csv");
    write(&path, b"old");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    write(&path, b"new");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_error_tells_missing_from_malformed_and_says_its_cause_once() {
    use std::error::Error;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.json");
    let missing = files::json::read::<u32>(&path).unwrap_err();
    assert!(missing.is_not_found() && !missing.is_permission_denied());
    write(&path, b"[");
    let malformed = files::json::read::<u32>(&path).unwrap_err();
    assert!(malformed.os_error().is_none());
    assert!(malformed.source().is_some_and(|source| source.is::<serde_json::Error>()));
    for error in [missing, malformed] {
        assert_eq!(files::describe(&error), error.to_string());
    }
}
