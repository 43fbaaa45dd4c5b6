//! Keeps the header in step with the Rust side, by spelling the Rust declarations in C.

use std::collections::BTreeSet;
use std::fs;

use navray_optics::{Flag, NONE};

use crate::in_crate;

/// Opticks's rows are plain words in Rust. The C++ program checks their fields.
const ROWS: [&str; 4] = ["cerenkov", "scintillation", "genstep", "photon"];

/// Each piece of `text` that follows a `start`, up to the next `end`.
fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split_once(end).expect(end).0)
}

fn header() -> String {
    let text = fs::read_to_string(in_crate("include/navray.h")).unwrap();
    text.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code)).collect()
}

fn sources() -> String {
    let files = fs::read_dir(in_crate("src")).unwrap();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn snake_case(name: &str) -> String {
    let mut spelled = String::new();
    for letter in name.chars() {
        spelled.extend(letter.is_uppercase().then_some('_'));
        spelled.push(letter.to_ascii_lowercase());
    }
    spelled[1..].into()
}

fn c_type(rust: &str) -> String {
    let inside = |start| rust.strip_prefix(start).and_then(|rest| rest.strip_suffix('>'));
    if let Some(target) = rust.strip_prefix("*const ").or(inside("Option<&")) {
        return match c_type(target) {
            pointer if pointer.ends_with('*') => format!("{pointer}const*"),
            // Those that change do so behind a lock.
            handle if ["Reweighter", "Likelihood"].contains(&target) => format!("{handle}*"),
            value => format!("const {value}*"),
        };
    }
    if let Some(target) = rust.strip_prefix("*mut ").or(inside("Out<")).or(inside("Owned<")) {
        return format!("{}*", c_type(target));
    }
    match rust {
        "" => "void".into(),
        "c_char" => "char".into(),
        "Text" => "const char*".into(),
        "f32" => "float".into(),
        "f64" => "double".into(),
        "usize" => "size_t".into(),
        "u32" | "u64" => format!("uint{}_t", &rust[1..]),
        "i64" => "int64_t".into(),
        "RunResult" => "navray_result".into(),
        name => format!("navray_{}", snake_case(name)),
    }
}

/// Of fields or arguments.
fn c_declarations(list: &str) -> Vec<String> {
    let declare = |(name, rust): (&str, &str)| match rust.trim().split_once("; ") {
        Some((item, length)) => format!("{} {name}[{length}", c_type(&item[1..])),
        None => format!("{} {name}", c_type(rust.trim())),
    };
    list.split(',').filter_map(|item| item.split_once(": ")).map(declare).collect()
}

fn assert_same(header: BTreeSet<String>, rust: BTreeSet<String>) {
    assert!(!rust.is_empty());
    let (only_c, only_rust) = (&header - &rust, &rust - &header);
    assert!(header == rust, "only in the header: {only_c:#?}\nonly in Rust: {only_rust:#?}");
}

#[test]
fn functions_agree() {
    let (header, sources) = (header(), sources());
    let code: String = header.lines().filter(|line| !line.contains(['#', '{'])).collect();
    // Reading the names of a likelihood's parameters changes nothing.
    let declared = (code.split(';').filter(|statement| statement.contains('('))).map(|statement| {
        squeezed(&statement.replace("const navray_likelihood ", "navray_likelihood"))
    });
    let defined = between(&sources, "extern \"C\" fn ", "{").map(|signature| {
        let (name, rest) = signature.split_once('(').unwrap();
        let (arguments, returned) = rest.split_once(')').unwrap();
        let arguments = c_declarations(arguments).join(",");
        let arguments = if arguments.is_empty() { "void" } else { &arguments };
        let returned = c_type(returned.trim().trim_start_matches("-> "));
        squeezed(&format!("{returned} {name}({arguments})"))
    });
    assert_same(declared.collect(), defined.collect());
}

#[test]
fn structs_agree() {
    let (header, sources) = (header(), sources());
    let declared = (between(&header, "typedef struct ", "\n").filter(|line| line.ends_with('{')))
        .filter(|line| !ROWS.iter().any(|row| *line == format!("navray_{row} {{")))
        .map(|line| squeezed(&format!("{line}{}", between(&header, line, "}").next().unwrap())));
    let defined = between(&sources, "#[repr(C)]", "}").map(|item| {
        let (name, fields) = item.split_once("struct ").unwrap().1.split_once(" {").unwrap();
        squeezed(&format!("{}{{{};", c_type(name), c_declarations(fields).join(";")))
    });
    assert_same(declared.collect(), defined.collect());
}

#[test]
fn constants_agree() {
    let (header, sources) = (header(), sources());
    let declared = (between(&header, "#define NAVRAY_", "\n").map(squeezed))
        .filter(|constant| constant != "H" && !constant.starts_with("GENSTEP_"));
    let mut defined = BTreeSet::from([format!("NONE{NONE:#X}u")]);
    for item in between(&sources, "\npub const ", ";") {
        let (name, value) = (item.split_once(':').unwrap().0, item.split_once("= ").unwrap().1);
        defined.insert(format!("{name}{value}"));
    }
    for flag in Flag::ALL {
        let name = snake_case(&format!("{flag:?}")).to_uppercase();
        defined.insert(format!("FLAG_{name}{}", flag as u32));
    }
    assert_eq!(NONE, navray_splines::NO_BIN);
    assert_same(declared.collect(), defined);
}
