//! Finds a table's header, delimiter and decimal mark from its first lines.

use std::io::Read;

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::numbers;

/// On a tie, the earlier one is taken.
const DELIMITERS: [u8; 3] = *b",;\t";
/// How many lines may stand above the header.
const TITLE_LINES: usize = 100;

pub struct Layout {
    pub delimiter: u8,
    pub names: Vec<String>,
    /// From 1.
    pub header_line: u64,
    /// The offset of the byte after the header.
    pub body_start: usize,
    /// Whether the first rows show decimal commas beyond doubt, and no decimal points.
    pub decimal_comma: bool,
}

impl Layout {
    pub fn detect(preview: &[u8], expected: &[&str]) -> Result<Self, String> {
        let (mut best, mut best_score, mut body_start) = (None, (0, 0), 0);
        let lines = preview.split_inclusive(|&byte| byte == b'\n').take(TITLE_LINES + 1);
        for (header_line, line) in (1..).zip(lines) {
            body_start += line.len();
            for delimiter in DELIMITERS {
                let names = names(line, delimiter);
                let known = |name: &&&str| names.iter().any(|own| same_name(own, name));
                let words = names.iter().filter(|name| is_word(name));
                let score = (expected.iter().filter(known).count(), words.count());
                if score > best_score {
                    let decimal_comma = false;
                    best = Some(Self { delimiter, names, header_line, body_start, decimal_comma });
                    best_score = score;
                }
            }
        }
        let mut layout = best.ok_or_else(|| match expected {
            _ if preview.trim_ascii().is_empty() => "the file is empty".to_string(),
            [] => "there is no header line to name the columns".to_string(),
            _ => format!("there is no header line to name the columns ({})", expected.join(", ")),
        })?;
        let shows_decimal = |mark: u8| {
            // Read with the other mark, a number parses only if it has one meaning.
            let proves = |cell: &[u8]| {
                cell.contains(&mark)
                    && numbers::parse(String::from_utf8_lossy(cell).trim(), mark == b'.').is_ok()
            };
            let rows = splitter(layout.delimiter, &preview[layout.body_start..]);
            rows.into_byte_records().flatten().any(|row| row.iter().any(proves))
        };
        layout.decimal_comma = shows_decimal(b',') && !shows_decimal(b'.');
        Ok(layout)
    }
}

/// Splits lines into cells. A carriage return before the line feed stays, as padding does.
pub fn splitter<T: Read>(delimiter: u8, text: T) -> csv::Reader<T> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .terminator(Terminator::Any(b'\n'))
        .from_reader(text)
}

/// The number of cells up to the last one that holds something.
pub fn filled_cells(cells: &ByteRecord) -> usize {
    (0..cells.len()).rfind(|&i| !cells[i].trim_ascii().is_empty()).map_or(0, |last| last + 1)
}

/// Whether two column names are the same but for letter case, with a space for an underscore.
pub fn same_name(a: &str, b: &str) -> bool {
    let plain = |c: char| if c == ' ' { '_' } else { c.to_ascii_lowercase() };
    a.chars().map(plain).eq(b.chars().map(plain))
}

fn names(line: &[u8], delimiter: u8) -> Vec<String> {
    // NumPy writes its header as a comment.
    let line = line.strip_prefix(b"#").unwrap_or(line);
    let cells = splitter(delimiter, line).into_byte_records().flatten().next().unwrap_or_default();
    let filled = cells.iter().take(filled_cells(&cells));
    filled.map(|cell| String::from_utf8_lossy(cell).trim().to_string()).collect()
}

fn is_word(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && cell.parse::<f64>().is_err()
}
