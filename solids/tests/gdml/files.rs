//! Encodings, entities and included files.

use std::fs;
use std::path::Path;

use navray_io::files::Output;
use navray_solids::gdml;

use crate::{assert_has, document};

fn with_doctype(entities: &str, content: &str) -> String {
    format!("<!DOCTYPE gdml [{entities}]>{}", document(["", "", "", "", content]))
}

fn refusal(path: &Path, text: &str) -> String {
    gdml::parse(text, path).map(drop).unwrap_err().to_string()
}

#[test]
fn every_encoding_gives_the_same_world() {
    let text =
        document(["", "", "", "", "<physvol name='würfel'><volumeref ref='Cube'/></physvol>"]);
    let utf16 = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("marked.gdml", format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()),
        ("latin.gdml", text.chars().map(|c| c as u8).collect()),
        ("little.gdml", utf16().flat_map(u16::to_le_bytes).collect()),
        ("big.gdml.gz", utf16().flat_map(u16::to_be_bytes).collect()),
    ] {
        let path = folder.path().join(name);
        let mut output = Output::create(&path).unwrap();
        output.append(&bytes).unwrap();
        output.finish().unwrap();
        let world = gdml::read(&path).unwrap();
        assert_eq!(world.volumes[world.top].daughters[0].name, "würfel", "{name}");
    }
}

#[test]
fn lines_are_counted_with_any_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = document(["", "", "<ball/>", "", ""]).replace('\n', ending);
        assert_has(&refusal(Path::new("test.gdml"), &text), "line 4: <ball>");
    }
}

#[test]
fn entities_are_written_out_and_faults_name_their_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let (main, part) = (folder.path().join("main.gdml"), folder.path().join("part.xml"));
    let entities = "<!-- x is in mm --><!ENTITY x '1&plus;2'><!ENTITY plus \"+\">
        <!ENTITY part SYSTEM 'part.xml'><!ENTITY unused SYSTEM 'absent.xml'>";
    let text = with_doctype(entities, "&part;&part;");
    let placement =
        "<?xml version='1.0'?>\n<physvol><volumeref ref='Cube'/>\n<position x='&x;'/></physvol>";
    fs::write(&part, placement).unwrap();
    let world = gdml::parse(&text, &main).unwrap();
    let places = world.volumes[world.top].daughters.iter().map(|it| it.frame.origin.x);
    assert_eq!(places.collect::<Vec<_>>(), [3.0, 3.0]);

    for (content, cause) in [
        (&*placement.replace("&x;", "y"), "part.xml: line 3: <position>: in the expression 'y'"),
        ("\n</volume>", "part.xml: line 2: bad XML"),
        ("<physvol>", "part.xml: line 1: <physvol>: the file ends before this element does"),
        ("&part;", "over the limit of 16 levels of entities"),
    ] {
        fs::write(&part, content).unwrap();
        assert_has(&refusal(&main, &text), cause);
    }
}

#[test]
fn a_placed_file_is_read_once_and_has_its_own_defines() {
    let folder = tempfile::tempdir().unwrap();
    let main = folder.path().join("main.gdml");
    let module = document([""; 5]).replace("all'", "ut'").replace("ube'", "rate'");
    fs::write(folder.path().join("module.gdml"), module).unwrap();
    let content = "<physvol><file name='module.gdml'/></physvol>
        <physvol><file name='./module.gdml' volname='Crate'/></physvol>";
    let world = gdml::parse(&document(["", "", "", "", content]), &main).unwrap();
    let names = world.volumes[world.top].daughters.iter().map(|it| &world.volumes[it.volume].name);
    assert_eq!(names.collect::<Vec<_>>(), ["Hut", "Crate"]);
    assert_eq!(world.warnings, [""; 0]);

    let circular = document(["", "", "", "", "<physvol><file name='main.gdml'/></physvol>"]);
    fs::write(&main, &circular).unwrap();
    assert_has(&refusal(&main, &circular), "line 6: <file> 'main.gdml': this file includes itself");
}

#[test]
fn a_placed_file_is_sought_from_the_top_file_then_its_own_then_the_folders_above() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, name: &str, placed: &str| {
        let content = format!("<physvol><file name='{placed}'/></physvol>");
        let text = document(["", "", "", "", if placed.is_empty() { "" } else { &content }]);
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.replace("Hall", name)).unwrap();
    };
    write("top/main.gdml", "Top", "sub/mid.gdml");
    write("top/sub/mid.gdml", "Mid", "leaf.gdml");
    for (path, name) in
        [("leaf.gdml", "Above"), ("top/sub/leaf.gdml", "Own"), ("top/leaf.gdml", "Beside")]
    {
        write(path, name, "");
        let world = gdml::read(folder.path().join("top/main.gdml")).unwrap();
        assert_eq!(world.volumes[0].name, name);
        let warns = world.warnings.iter().any(|warning| warning.contains("<file>"));
        assert_eq!(warns, name != "Own");
    }
}

#[test]
fn only_relative_paths_are_included() {
    let folder = tempfile::tempdir().unwrap();
    let (main, part) = (folder.path().join("main.gdml"), folder.path().join("part.xml"));
    fs::write(&part, "").unwrap();
    for name in [part.display().to_string(), format!("file://{}", part.display())] {
        let entity = with_doctype(&format!("<!ENTITY part SYSTEM '{name}'>"), "&part;");
        let placed =
            document(["", "", "", "", &format!("<physvol><file name='{name}'/></physvol>")]);
        for text in [entity, placed] {
            assert_has(&refusal(&main, &text), "an included file needs a relative path");
        }
    }
}

#[test]
fn entities_cannot_grow_without_limit() {
    let level = |n: usize| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10));
    let entities = "<!ENTITY e0 ' '>".to_owned() + &(1..12).map(level).collect::<String>();
    for content in ["&e11;", "<auxiliary auxtype='&e11;'/>"] {
        let text = with_doctype(&entities, content);
        assert_has(&refusal(Path::new("test.gdml"), &text), "over the limit of 1000000 uses");
    }

    let folder = tempfile::tempdir().unwrap();
    let long = " ".repeat(1 << 20);
    fs::write(folder.path().join("long.xml"), &long).unwrap();
    for entity in [format!("<!ENTITY long '{long}'>"), "<!ENTITY long SYSTEM 'long.xml'>".into()] {
        let text = with_doctype(&entity, &"&long;".repeat(10));
        assert_has(&refusal(&folder.path().join("main.gdml"), &text), "that entities repeat");
    }
}
