//! The most that a file may ask for, so that a faulty one is refused before memory runs out.
//!
//! What a file spells out is counted before it is parsed. What it has repeated shows only on the
//! way, so those limits are low enough to be reached within 1 GB.

use std::borrow::Cow;

/// A greatest count, and what it counts.
#[derive(Clone, Copy)]
pub struct Limit(pub usize, &'static str);

pub const BYTES: Limit = Limit(1 << 30, "bytes of text");
pub const ELEMENTS: Limit = Limit(20_000_000, "elements");
pub const COPIED_BYTES: Limit = Limit(1 << 28, "bytes that loops and copies repeat");
pub const COPIED_ELEMENTS: Limit = Limit(3_000_000, "elements that loops and assemblies repeat");
pub const ENTITY_BYTES: Limit = Limit(1 << 23, "bytes that entities repeat");
pub const ATTRIBUTES: Limit = Limit(64, "attributes on one element");
pub const ELEMENT_DEPTH: Limit = Limit(32, "levels of elements");
pub const ENTITY_DEPTH: Limit = Limit(16, "levels of entities");
pub const ENTITY_USES: Limit = Limit(1_000_000, "uses of entities");
pub const INCLUDE_DEPTH: Limit = Limit(16, "levels of included files");
pub const EXPRESSION_DEPTH: Limit = Limit(200, "levels in an expression");
pub const LOOP_TURNS: Limit = Limit(5_000_000, "turns of a loop, times those of the loops around");
pub const SCALINGS: Limit = Limit(2000, "levels of scaled solids within scaled solids");
pub const SOLID_PARTS: Limit = Limit(1_000_000, "parts in one solid");
pub const VOLUME_DEPTH: Limit = Limit(200, "levels of volumes and assemblies");
pub const PLACEMENTS: Limit = Limit(2_000_000, "placements");
pub const BORDERS: Limit = Limit(5_000_000, "pairs of placements with a border surface");

impl Limit {
    pub fn check(self, count: usize) -> Result<usize, String> {
        let Self(most, what) = self;
        if count <= most { Ok(count) } else { Err(format!("over the limit of {most} {what}")) }
    }
}

/// A running total under a limit.
pub struct Meter {
    limit: Limit,
    used: usize,
}

impl Meter {
    pub fn new(limit: Limit) -> Self {
        Self { limit, used: 0 }
    }

    pub fn spend(&mut self, count: usize) -> Result<(), String> {
        self.used = self.limit.check(self.used.saturating_add(count))?;
        Ok(())
    }

    pub fn left(&self) -> usize {
        self.limit.0 - self.used
    }
}

/// The totals of a file and of those that it includes.
pub struct Budget {
    pub bytes: Meter,
    pub elements: Meter,
    pub copied_bytes: Meter,
    pub copied_elements: Meter,
    pub entity_bytes: Meter,
    pub entity_uses: Meter,
    pub placements: Meter,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            bytes: Meter::new(BYTES),
            elements: Meter::new(ELEMENTS),
            copied_bytes: Meter::new(COPIED_BYTES),
            copied_elements: Meter::new(COPIED_ELEMENTS),
            entity_bytes: Meter::new(ENTITY_BYTES),
            entity_uses: Meter::new(ENTITY_USES),
            placements: Meter::new(PLACEMENTS),
        }
    }
}

/// A text that is short enough for a message.
pub fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}
