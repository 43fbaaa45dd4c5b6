//! Finds a geometry's items by name or by pattern.

use std::collections::HashMap;

use wildmatch::WildMatchPattern;

/// Each pattern is tried on every name.
const MOST_PATTERNS: usize = 1000;
const LONGEST_PATTERN: usize = 256;

/// Items of one kind under their names, which several may share.
pub struct Names<T> {
    /// Such as `material`.
    kind: &'static str,
    items: HashMap<String, Vec<T>>,
    patterns: usize,
}

impl<T: Copy + Ord> Names<T> {
    /// `kind` is what messages call an item.
    pub fn new<'a>(kind: &'static str, named: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut names = Self { kind, items: HashMap::new(), patterns: 0 };
        named.into_iter().for_each(|(name, item)| names.add(name, item));
        names
    }

    /// Adds an item, or another name for one.
    pub fn add(&mut self, name: &str, item: T) {
        self.items.entry(name.into()).or_default().push(item);
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.items.contains_key(name)
    }

    /// One item or more, in order. A `*` stands for any text.
    pub fn find(&mut self, pattern: &str) -> Result<Vec<T>, String> {
        let mut found = if pattern.contains('*') {
            self.patterns += 1;
            if self.patterns > MOST_PATTERNS || pattern.len() > LONGEST_PATTERN {
                return Err(format!(
                    "at most {MOST_PATTERNS} names of one kind may have a *, each of at most \
                     {LONGEST_PATTERN} bytes"
                ));
            }
            // No name holds the second wildcard, so `?` stands for itself.
            let pattern = WildMatchPattern::<'*', '\0'>::new(pattern);
            let matching = self.items.iter().filter(|(name, _)| pattern.matches(name));
            matching.flat_map(|(_, items)| items).copied().collect()
        } else {
            self.items.get(pattern).cloned().unwrap_or_default()
        };
        found.sort_unstable();
        found.dedup();
        if found.is_empty() { Err(self.lack(pattern)) } else { Ok(found) }
    }

    /// Lists the names that begin most nearly as the pattern does.
    fn lack(&self, pattern: &str) -> String {
        const LISTED: usize = 8;
        let shared = |name: &str| {
            let pairs = name.bytes().zip(pattern.bytes());
            pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
        };
        let mut names: Vec<_> = self.items.keys().map(String::as_str).collect();
        names.sort_by_cached_key(|&name| (std::cmp::Reverse(shared(name)), name));
        let known = match names.len() {
            0 => "it has none".into(),
            1..=LISTED => format!("it has {}", names.join(", ")),
            count => format!("among its {count} are {}", names[..LISTED].join(", ")),
        };
        format!("\"{pattern}\" matches no {} in the geometry; {known}", self.kind)
    }
}
