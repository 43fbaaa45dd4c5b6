//! Numbers as cells spell them. An error is the rest of a sentence that begins with the cell.

const NOT_A_NUMBER: &str = "is not a number";

/// A number with a decimal point or comma. Where the mark could also group thousands, as in
/// `1,234`, it must be the mark that the file is known to use.
pub fn parse(text: &str, decimal_comma: bool) -> Result<f64, &'static str> {
    if !decimal_comma && let Ok(number) = text.parse() {
        return Ok(number);
    }
    let number = text.replace(',', ".").replace('\u{2212}', "-").parse().or(Err(NOT_A_NUMBER))?;
    if could_group_thousands(text, if decimal_comma { '.' } else { ',' }) {
        return Err("is ambiguous: write numbers with one decimal mark and no thousands separator");
    }
    Ok(number)
}

/// A whole number, which passes through a float only if that cannot have rounded it.
pub fn parse_whole(text: &str, decimal_comma: bool) -> Result<i128, &'static str> {
    if let Ok(whole) = text.parse() {
        return Ok(whole);
    }
    whole(parse(text, decimal_comma)?, f64::MANTISSA_DIGITS)
}

/// The same from a float with this many binary digits.
pub fn whole(number: f64, digits: u32) -> Result<i128, &'static str> {
    match number {
        number if number.fract() != 0.0 => Err("is not a whole number"),
        number if number.abs() < (1_u64 << digits) as f64 => Ok(number as i128),
        _ => Err("may have been rounded: write a large whole number with all its digits"),
    }
}

fn could_group_thousands(text: &str, mark: char) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['+', '-', '\u{2212}']).split_once(mark).is_some_and(|(high, low)| {
        (1..=3).contains(&high.len()) && !high.starts_with('0') && low.len() == 3 && digits(low)
    })
}
