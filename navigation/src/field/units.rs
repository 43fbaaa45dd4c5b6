//! The units of a table of columns, as its own lines or the user state them.

use std::str::FromStr;

use navray_core::units::{CM, M, UM};

use super::FieldError;

/// What a column measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Length,
    Field,
}

/// A unit's symbol, what it measures, and its size in mm or tesla.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub symbol: &'static str,
    pub quantity: Quantity,
    pub size: f64,
}

/// Each unit's symbol, its other spellings in the singular, and its size.
type Spellings = [(&'static str, &'static str, f64)];

const LENGTHS: &Spellings = &[
    ("mm", "millimetre millimeter", 1.0),
    ("cm", "centimetre centimeter", CM),
    ("m", "metre meter", M),
    ("um", "µm micron micrometre micrometer", UM),
    ("inch", "inche", 25.4),
];
const FIELDS: &Spellings = &[
    ("T", "tesla", 1.0),
    ("mT", "millitesla", 1e-3),
    ("kG", "kgauss kilogauss", 0.1),
    ("G", "gauss", 1e-4),
];

impl Quantity {
    fn spellings(self) -> &'static Spellings {
        if self == Self::Length { LENGTHS } else { FIELDS }
    }

    /// The symbols of its units, for a message.
    pub fn symbols(self) -> String {
        self.spellings().iter().map(|unit| unit.0).collect::<Vec<_>>().join(", ")
    }
}

impl Unit {
    /// The unit that a word names, in any letter case, and in brackets or not.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.trim_matches(['[', ']', '(', ')', ' ']).to_lowercase();
        [Quantity::Length, Quantity::Field].into_iter().find_map(|quantity| {
            let is_named = |name: &str| word == name || word.strip_suffix('s') == Some(name);
            let mut units = quantity.spellings().iter();
            let found =
                units.find(|it| word.eq_ignore_ascii_case(it.0) || it.1.split(' ').any(is_named));
            found.map(|&(symbol, _, size)| Self { symbol, quantity, size })
        })
    }
}

/// The units of a table that does not state its own. It parses from `cm,kG`, or from either alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TableUnits([Option<Unit>; 2]);

impl FromStr for TableUnits {
    type Err = FieldError;

    fn from_str(text: &str) -> Result<Self, FieldError> {
        let mut units = Self::default();
        for word in text.split(',') {
            let is_new = |unit: Unit| units.0[unit.quantity as usize].replace(unit).is_none();
            if !Unit::named(word).is_some_and(is_new) {
                let [lengths, fields] = [Quantity::Length, Quantity::Field].map(Quantity::symbols);
                return Err(FieldError::NotUnits { text: text.into(), lengths, fields });
            }
        }
        Ok(units)
    }
}

/// What the lines above a table's numbers say of its units, beside its header.
#[derive(Default)]
pub struct Statements {
    /// A line of nothing but units, which may have one for each column.
    row: Vec<Unit>,
    /// Each unit that a line states, with that line.
    stated: Vec<(Unit, usize)>,
    /// Each that a line with a number names, and which may be that number's alone.
    mentioned: Vec<(Unit, usize)>,
    /// A line that announces a unit, and names none that is known.
    unknown: Option<usize>,
}

impl Statements {
    /// Takes note of a line, and says whether it states a unit.
    pub fn add(&mut self, line: usize, text: &str) -> bool {
        let text = text.to_lowercase();
        let spaced = text.replace(['[', '('], " [").replace([']', ')'], "] ");
        let words = spaced.split(|it: char| it.is_whitespace() || "#%,;:=\"'".contains(it));
        let words: Vec<_> =
            words.map(|it| it.trim_end_matches('.')).filter(|it| !it.is_empty()).collect();
        let row: Option<Vec<_>> = words.iter().map(|it| Unit::named(it)).collect();
        let is_bare = row.is_some();
        if let Some(row) = row.filter(|row| !row.is_empty()) {
            self.row = row;
        }

        let is_number = |word: &str| word.parse::<f64>().is_ok();
        let announces = words.iter().any(|word| word.contains("unit"));
        let before = std::iter::once("").chain(words.iter().copied());
        let units = words.iter().zip(before).filter_map(|(word, before)| {
            let is_marked = word.starts_with('[')
                || before == "in"
                || is_bare
                || announces && !is_number(before);
            Some((Unit::named(word).filter(|_| is_marked)?, line))
        });
        let units: Vec<_> = units.collect();
        if units.is_empty() && (text.contains("unit:") || text.contains("units:")) {
            self.unknown.get_or_insert(line);
        }
        let is_plain =
            announces || !words.iter().any(|word| is_number(word.trim_matches(['[', ']'])));
        let list = if is_plain { &mut self.stated } else { &mut self.mentioned };
        for unit in &units {
            if !list.iter().any(|known| known.0 == unit.0) {
                list.push(*unit);
            }
        }
        is_plain && !units.is_empty()
    }

    /// The size of the unit of the column at `index` of `width`, whose heading may give its `own`.
    pub fn size(
        &self,
        quantity: Quantity,
        [index, width]: [usize; 2],
        own: Option<Unit>,
        given: TableUnits,
    ) -> Result<f64, String> {
        let of_kind = |list: &[(Unit, usize)]| -> Vec<(Unit, usize)> {
            list.iter().copied().filter(|(unit, _)| unit.quantity == quantity).collect()
        };
        let in_row =
            self.row.get(index).filter(|it| self.row.len() == width && it.quantity == quantity);
        let (stated, given) = (of_kind(&self.stated), given.0[quantity as usize]);
        let alone = if let [(unit, _)] = stated[..] { Some(unit) } else { None };
        let advice = "give the columns' units in their headings, or by --field-units";
        match (own.or(in_row.copied()).or(alone), given) {
            (Some(own), Some(given)) if own != given => Err(format!(
                "the file gives column {} in {}, but the units given for it say {}",
                index + 1,
                own.symbol,
                given.symbol
            )),
            (Some(unit), _) | (_, Some(unit)) => Ok(unit.size),
            (None, None) => {
                if let [(first, one), (second, other), ..] = stated[..] {
                    let [first, second] = [first.symbol, second.symbol];
                    return Err(format!(
                        "line {one} states the unit {first}, and line {other} {second}; {advice}"
                    ));
                }
                if let Some((unit, line)) =
                    of_kind(&self.mentioned).iter().find(|it| it.0.size != 1.0)
                {
                    return Err(format!(
                        "line {line} names the unit {}, perhaps not of the columns; {advice}",
                        unit.symbol
                    ));
                }
                match self.unknown {
                    Some(line) => Err(format!(
                        "line {line} states a unit that is none of {}; {advice}",
                        quantity.symbols()
                    )),
                    None => Ok(1.0),
                }
            }
        }
    }
}
