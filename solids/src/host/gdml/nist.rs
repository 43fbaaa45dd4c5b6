//! NIST's elements and materials, under Geant4's names.

use std::sync::LazyLock;

use navray_geometry::material::State;

use super::composition::{Atom, Composition, Recipe};

struct Row {
    name: &'static str,
    density: f64,
    excitation_ev: f64,
    state: State,
    /// An element's molar mass, or a material's `Z:share` pairs.
    rest: &'static str,
}

/// The elements up to californium come first.
const ELEMENTS: usize = 98;

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let lines = include_str!("nist.txt").lines().filter(|line| !line.starts_with('#'));
    let row = |line: &'static str| {
        let words: Vec<_> = line.splitn(5, ' ').collect();
        let state = match words[3] {
            "s" => State::Solid,
            "l" => State::Liquid,
            _ => State::Gas,
        };
        let [density, excitation_ev] = [words[1], words[2]].map(number);
        Row { name: words[0], density, excitation_ev, state, rest: words[4] }
    };
    lines.map(row).collect()
});

fn number(word: &str) -> f64 {
    word.parse().expect("the table holds numbers")
}

fn atom(z: usize) -> Atom {
    Atom { z: z as f64, molar_mass: number(ROWS[z - 1].rest) }
}

/// The natural element with a symbol such as `Fe`.
pub fn element(symbol: &str) -> Option<Atom> {
    ROWS[..ELEMENTS].iter().position(|row| row.name == symbol).map(|index| atom(index + 1))
}

/// The natural element whose atomic number this rounds to.
pub fn element_near(z: f64) -> Option<Atom> {
    Some(z.round() as usize).filter(|z| (1..=ELEMENTS).contains(z)).map(atom)
}

/// A material of one atom, with the mean excitation energy of the element nearest to it.
pub fn composition(atom: Atom) -> Composition {
    Composition::of(atom, ROWS[(atom.z.round() as usize).clamp(1, ELEMENTS) - 1].excitation_ev)
}

/// The material with a name such as `G4_WATER` or `G4_Fe`.
pub fn material(name: &str) -> Option<Recipe> {
    let symbol = name.strip_prefix("G4_")?;
    let (row, composition) = match element(symbol) {
        Some(atom) => (&ROWS[atom.z as usize - 1], composition(atom)),
        None => {
            let row = ROWS.iter().find(|row| row.name == name)?;
            let pairs = row.rest.split(' ').filter_map(|pair| pair.split_once(':'));
            let parts =
                pairs.map(|(z, share)| (composition(atom(number(z) as usize)), number(share)));
            (row, Composition::by_mass(&parts.collect::<Vec<_>>()))
        }
    };
    Some(Recipe {
        composition,
        density: row.density,
        excitation_ev: Some(row.excitation_ev),
        state: row.state,
        temperature: if symbol == "Galactic" { 2.73 } else { Recipe::ROOM_TEMPERATURE },
    })
}
