//! DejaVu Sans, which is part of the program, so that a PNG looks the same on any machine.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};

pub static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the bundled font is sound"));

/// Each character's glyph, and how far it moves the pen in the font's units.
pub fn glyphs(words: &str) -> impl Iterator<Item = (GlyphId, f64)> {
    let glyphs = words.chars().map(|character| FACE.glyph_index(character).unwrap_or_default());
    glyphs.map(|glyph| (glyph, FACE.glyph_hor_advance(glyph).unwrap_or(0).into()))
}

pub fn width(words: &str, size: f64) -> f64 {
    glyphs(words).map(|(_, advance)| advance).sum::<f64>() * size / f64::from(FACE.units_per_em())
}

/// `words`, cut short with an ellipsis if they are wider than `max_width`.
pub fn fitted(words: &str, size: f64, max_width: f64) -> String {
    if width(words, size) <= max_width {
        return words.into();
    }
    let mut used = width("…", size);
    let fits = |character: &char| {
        used += width(character.encode_utf8(&mut [0; 4]), size);
        used <= max_width
    };
    words.chars().take_while(fits).chain(['…']).collect()
}

/// XML has no escape for most control characters, and a name in a file may hold them.
pub fn printable(words: &str) -> String {
    words.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
