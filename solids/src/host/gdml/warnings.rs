//! What the reader accepts, but a user should know of.

use std::collections::HashMap;

use navray_io::files::FileError;

/// Warnings, one for each kind, so that a slip that is made a thousand times hides no other.
#[derive(Default)]
pub struct Warnings {
    kinds: Vec<Kind>,
    indices: HashMap<String, usize>,
    /// Those of further kinds.
    others: usize,
}

struct Kind {
    first: FileError,
    /// The next few places.
    places: Vec<String>,
    unlisted: usize,
}

const MOST_KINDS: usize = 1000;
const MOST_PLACES: usize = 5;

impl Warnings {
    pub fn add(&mut self, warning: FileError) {
        let key = without_name(&warning.cause);
        match self.indices.get(&key) {
            Some(&index) => self.kinds[index].repeat(warning),
            None if self.kinds.len() == MOST_KINDS => self.others += 1,
            None => {
                self.indices.insert(key, self.kinds.len());
                self.kinds.push(Kind { first: warning, places: Vec::new(), unlisted: 0 });
            }
        }
    }

    pub fn into_list(self) -> Vec<String> {
        let rest = (self.others > 0).then(|| format!("and {} more warnings", self.others));
        self.kinds.into_iter().map(Kind::message).chain(rest).collect()
    }
}

impl Kind {
    fn repeat(&mut self, FileError { file, place, .. }: FileError) {
        let line = place.as_deref().unwrap_or_default();
        let is_same_file = file == self.first.file;
        let text = if is_same_file { line.into() } else { format!("{} {line}", file.display()) };
        if is_same_file && place == self.first.place || self.places.contains(&text) {
            return;
        }
        if self.places.len() < MOST_PLACES {
            self.places.push(text);
        } else {
            self.unlisted += 1;
        }
    }

    fn message(self) -> String {
        let (first, places) = (self.first, self.places.join(", "));
        match self.unlisted {
            _ if places.is_empty() => first.to_string(),
            0 => format!("{first} (also at {places})"),
            more => format!("{first} (also at {places}, and {more} more times)"),
        }
    }
}

/// `<box>: cause`, for `<box> 'name': cause`.
fn without_name(cause: &str) -> String {
    let named = cause.split_once("> '").filter(|(tag, _)| !tag.contains(' '));
    match named.and_then(|(tag, rest)| Some((tag, rest.split_once("': ")?.1))) {
        Some((tag, rest)) => format!("{tag}>: {rest}"),
        None => cause.into(),
    }
}
