//! Looks things up by name.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use navray_io::files::FileError;

use super::Result;
use super::element::Element;
use super::limits::shortened;
use super::warnings::Warnings;

/// A name up to the address that Geant4's writer appends, such as `0x55d0c8a3f2b0`.
pub fn stripped(name: &str) -> String {
    let address = name.match_indices("0x").find(|(at, _)| begins_with_address(&name[at + 2..]));
    name[..address.map_or(name.len(), |(at, _)| at)].to_owned()
}

/// An address has at least six digits, and six decimal ones are more likely a size. One that begins
/// with zeros, and has fewer without them, is a channel's number.
fn begins_with_address(text: &str) -> bool {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_hexdigit).count());
    let least = if digits.bytes().all(|digit| digit.is_ascii_digit()) { 7 } else { 6 };
    // A file that was read and written again has one address after another.
    let is_repeated = digits.ends_with('0') && rest.starts_with('x');
    let ends_word = is_repeated || !rest.starts_with(char::is_alphanumeric);
    let length = digits.trim_start_matches('0').len().saturating_sub(usize::from(is_repeated));
    ends_word && (least..=16).contains(&length)
}

/// A name up to its first `0x`, which is how Geant4 knows materials and their properties.
pub fn stem(name: &str) -> &str {
    name.split_once("0x").map_or(name, |(start, _)| start)
}

/// Things of one kind. As in Geant4, a name that is given twice means the first.
pub struct Names<T>(HashMap<String, T>);

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Names<T> {
    pub fn add(&mut self, name: String, value: T, at: &Element, warnings: &mut Warnings) {
        match self.0.entry(name) {
            Entry::Occupied(_) => warnings.add(at.fault("the name is taken, and means the first")),
            Entry::Vacant(entry) => drop(entry.insert(value)),
        }
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.get(name)
    }

    pub fn find(&self, kind: &str, name: &str, at: &Element) -> Result<&T> {
        self.get(name).ok_or_else(|| undefined(kind, name, at))
    }
}

/// Isotopes, elements or materials. Geant4 finds these by their [`stem`]s.
pub struct Stemmed<T> {
    whole: Names<T>,
    stems: HashMap<String, T>,
}

impl<T> Default for Stemmed<T> {
    fn default() -> Self {
        Self { whole: Names::default(), stems: HashMap::new() }
    }
}

impl<T: Copy> Stemmed<T> {
    pub fn add(&mut self, name: String, value: T, at: &Element, warnings: &mut Warnings) {
        self.stems.entry(stem(&name).into()).or_insert(value);
        self.whole.add(name, value, at, warnings);
    }

    /// The one with this whole name, or else the first with its stem.
    pub fn get(&self, name: &str) -> Option<T> {
        self.whole.get(name).or_else(|| self.stems.get(stem(name))).copied()
    }
}

pub fn undefined(kind: &str, name: &str, at: &Element) -> FileError {
    at.fault(format_args!("no {kind} named '{}' is defined before this", shortened(name)))
}
