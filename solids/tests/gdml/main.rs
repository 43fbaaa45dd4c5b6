//! The GDML reader, against Geant4's answers and on bad input.

mod bad_input;
mod files;
mod geant4;
mod leniency;
mod meaning;
mod meshes;
mod reference;
mod world;

use navray_solids::{World, gdml};

/// A document with each of these parts on a line of its own, from line 2: defines, materials,
/// solids, volumes, and the content of the world. It has a small volume `Cube` and a solid `cube`.
fn document([defines, materials, solids, volumes, content]: [&str; 5]) -> String {
    format!(
        "<gdml><solids><box name='cube' x='2' y='2' z='2'/><box name='hall' x='90' y='90' z='90'/></solids>
         <define><variable name='i' value='0'/>{defines}</define>
         <materials>{materials}</materials>
         <solids>{solids}</solids>
         <structure><volume name='Cube'>{CUBE}</volume>{volumes}
         <volume name='Hall'><materialref ref='G4_AIR'/><solidref ref='hall'/>{content}</volume></structure>
         <setup name='Default' version='1'><world ref='Hall'/></setup></gdml>"
    )
}

const CUBE: &str = "<materialref ref='G4_AIR'/><solidref ref='cube'/>";

fn world(parts: [&str; 5]) -> World {
    gdml::parse(&document(parts), "test.gdml").unwrap()
}

fn refusal(parts: [&str; 5]) -> String {
    gdml::parse(&document(parts), "test.gdml").map(drop).unwrap_err().to_string()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "'{part}' is not in: {text}");
}
