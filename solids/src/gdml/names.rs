//! Looks things up by name, and collects warnings.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use navray_core::files::FileError;

use super::Result;
use super::element::Element;

/// A name as Geant4 shows it: cut at the first `0x`, where its writer appends an address.
pub fn stripped(name: &str) -> String {
    name.split_once("0x").map_or(name, |(start, _)| start).to_owned()
}

/// A text that is short enough for a message.
pub fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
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

pub fn undefined(kind: &str, name: &str, at: &Element) -> FileError {
    at.fault(format_args!("no {kind} named '{}' is defined before this", shortened(name)))
}

/// The first warnings, and a count of the rest.
#[derive(Default)]
pub struct Warnings {
    kept: Vec<String>,
    others: usize,
}

impl Warnings {
    const MOST: usize = 100;

    pub fn add(&mut self, warning: FileError) {
        if self.kept.len() == Self::MOST {
            self.others += 1;
            return;
        }
        let warning = warning.to_string();
        if !self.kept.contains(&warning) {
            self.kept.push(warning);
        }
    }

    pub fn into_list(mut self) -> Vec<String> {
        if self.others > 0 {
            self.kept.push(format!("and {} more warnings", self.others));
        }
        self.kept
    }
}
