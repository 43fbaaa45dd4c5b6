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
    ("kG", "kgauss kilogauss kgs", 0.1),
    ("G", "gauss gs", 1e-4),
    ("uT", "µt microtesla", 1e-6),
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

/// Words for what a table holds. Only beside one is a single letter in prose a unit.
const SUBJECTS: &str =
    "b bx by bz br bphi bfield x y z r field length position coordinate distance dimension";
/// What else a line may have that announces units.
const FILLERS: &str = "unit and are in is of for the all magnetic";

fn is_one_of(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| word == it || word.strip_suffix('s') == Some(it))
}

/// What the lines above a table's numbers say of its units, beside its header.
#[derive(Default)]
pub struct Statements {
    /// A line of nothing but units, which may have one for each column.
    row: Vec<Unit>,
    /// Each unit that a line states, with that line.
    stated: Vec<(Unit, usize)>,
    /// Each that a line names in passing, and which may not be that of the columns.
    mentioned: Vec<(Unit, usize)>,
    /// A line that announces units, and has more than known ones.
    unknown: Option<usize>,
}

impl Statements {
    /// Takes note of a line, and says whether it states a unit.
    pub fn add(&mut self, line: usize, text: &str) -> bool {
        let text = text.to_lowercase();
        let joined =
            ["kilo", "milli", "centi", "micro"].iter().fold(text.clone(), |text, prefix| {
                text.replace(&format!("{prefix} "), prefix).replace(&format!("{prefix}-"), prefix)
            });
        let spaced =
            joined.replace(['[', '('], " [").replace([']', ')'], "] ").replace([':', '='], " in ");
        let words = spaced.split(|it: char| it.is_whitespace() || "#%,;/\"'".contains(it));
        let words: Vec<_> =
            words.map(|it| it.trim_end_matches('.')).filter(|it| !it.is_empty()).collect();
        let row: Option<Vec<_>> = words.iter().map(|it| Unit::named(it)).collect();
        let is_bare = row.is_some();
        if let Some(row) = row.filter(|row| !row.is_empty()) {
            self.row = row;
        }

        let is_number = |word: &str| word.trim_matches(['[', ']']).parse::<f64>().is_ok();
        let announces = words.iter().any(|word| is_one_of("unit", word));
        let has_subject = words.iter().any(|word| is_one_of(SUBJECTS, word));
        let is_plain = announces || !words.iter().any(|word| is_number(word));
        let is_known = |word: &&str| {
            Unit::named(word).is_some() || is_one_of(SUBJECTS, word) || is_one_of(FILLERS, word)
        };
        if announces
            && words.windows(2).any(|pair| {
                is_one_of("unit", pair[0]) && (pair[1] == "in" || Unit::named(pair[1]).is_some())
            })
            && !words.iter().all(is_known)
        {
            self.unknown.get_or_insert(line);
        }
        let mut states = false;
        for (place, word) in words.iter().enumerate() {
            let (before, after) = (words[..place].last().unwrap_or(&""), words.get(place + 1));
            let is_clear = word.trim_matches(['[', ']']).len() > 1
                || is_bare
                || announces
                || has_subject && after.is_none_or(is_known);
            // A unit after a number is that number's.
            let Some(unit) = Unit::named(word).filter(|_| is_clear && !is_number(before)) else {
                continue;
            };
            let is_marked =
                word.starts_with('[') || is_one_of("in are is", before) || is_bare || announces;
            let list = if is_marked && is_plain { &mut self.stated } else { &mut self.mentioned };
            if !list.iter().any(|known| known.0 == unit) {
                list.push((unit, line));
            }
            states |= is_marked && is_plain;
        }
        states
    }

    /// The size of the unit of the column at `index` of `width`, whose heading may give its `own`;
    /// `None` if nothing states it.
    pub fn size(
        &self,
        quantity: Quantity,
        [index, width]: [usize; 2],
        own: Option<Unit>,
        given: TableUnits,
    ) -> Result<Option<f64>, String> {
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
            (Some(unit), _) | (_, Some(unit)) => Ok(Some(unit.size)),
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
                    None => Ok(None),
                }
            }
        }
    }
}
